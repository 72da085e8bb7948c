// Looks up the names given with --body.
#include "tools/figure/body_selection.h"

bool body_selection_find(const ParameterSweep *sweep, const RunDesc *desc, BodySelection *selection,
                         Error *error) {
    const StringList *names = &sweep->request->bodies;
    return subjects_find(selection, desc, (Names){names->items, names->count}, error);
}

bool body_selection_has(const BodySelection *selection, const Model *model, uint32_t id) {
    return selection->count ? subjects_have(selection, id)
                            : !body_is_scenery(&model->bodies.items[id]);
}
