// Looks up the names given with --body.
#include "tools/figure/body_selection.h"

#include "animation/series/time_series.h"

bool body_selection_find(const ParameterSweep *sweep, const RunDesc *desc, BodySelection *selection,
                         Error *error) {
    const StringList *names = &sweep->request->bodies;
    ARRAY_RESIZE(*selection, names->count);
    for (size_t i = 0; i < names->count; i++)
        if (!time_series_find_body(desc, names->items[i], &selection->items[i], error))
            return false;
    return true;
}

bool body_selection_has(const BodySelection *selection, const Model *model, uint32_t id) {
    for (size_t i = 0; i < selection->count; i++)
        if (target_has(selection->items[i], id))
            return true;
    return !selection->count && !body_is_scenery(&model->bodies.items[id]);
}
