#include "animation/series/subjects.h"

#include "core/base/text_parse.h"

enum { MAX_LISTED = 40 };

static uint32_t item_of(const RunDesc *desc, uint32_t id) {
    return scene_item_of(&desc->scene, desc->model.bodies.items[id].desc_index);
}

// The first id after those that came from the same item of the scene's `bodies`.
static uint32_t group_end(const RunDesc *desc, uint32_t first) {
    uint32_t end = first + 1;
    while (end < desc->model.bodies.count && item_of(desc, end) == item_of(desc, first))
        end++;
    return end;
}

static const char *group_name(const RunDesc *desc, uint32_t first) {
    return desc->scene.body_descs.items[item_of(desc, first)].name;
}

static bool find_one(const RunDesc *desc, const char *name, Target *subject, Error *error) {
    const Model *model = &desc->model;
    if (target_find(&desc->scene, model, (NumberOrName){true, name}, subject, error))
        return true;
    Bytes list = {0};
    text_append(&list, "%s", model->bodies.count ? "the bodies are " : "it has none");
    uint32_t id = 0;
    for (int listed = 0; id < model->bodies.count && listed < MAX_LISTED; listed++) {
        uint32_t end = group_end(desc, id);
        const char *group = group_name(desc, id);
        text_append(&list, "%s", listed ? ", " : "");
        if (end == id + 1)
            text_append(&list, "%s", model_name(model, id));
        else
            text_append(&list, "%s%s%s to %s%s", group ? group : "", group ? " (" : "",
                        model_name(model, id), model_name(model, end - 1), group ? ")" : "");
        id = end;
    }
    if (id < model->bodies.count)
        text_append(&list, " and %zu more", model->bodies.count - id);
    error_set(error, "%s: there is no body \"%.200s\"; %s", desc->name, name, list.items);
    free(list.items);
    return false;
}

bool subjects_add(Subjects *subjects, const RunDesc *desc, const char *names, Error *error) {
    Target subject;
    bool ok = find_one(desc, names, &subject, error);
    if (ok)
        ARRAY_PUSH(*subjects, subject);
    if (ok || !strchr(names, ','))
        return ok;
    TextList list = {0};
    text_parse_list(names, &list);
    ok = true;
    for (size_t i = 0; ok && i < list.count; i++) {
        ok = find_one(desc, list.items[i], &subject, error);
        ARRAY_PUSH(*subjects, subject);
    }
    text_list_free(&list);
    return ok;
}

bool subjects_find(Subjects *subjects, const RunDesc *desc, Names names, Error *error) {
    subjects->count = 0;
    for (size_t i = 0; i < names.count; i++)
        if (!subjects_add(subjects, desc, names.items[i], error))
            return false;
    return true;
}

char *subject_label(const RunDesc *desc, Target subject) {
    if (subject.end == BOUNDS_ID)
        return text_format("%s", "");
    if (subject.end > subject.first + 1) {
        const char *name = group_name(desc, subject.first);
        return name ? text_format("%s", name) : text_format("%u", item_of(desc, subject.first));
    }
    const char *name = model_name(&desc->model, subject.first);
    return text_format("%s%s", name[strspn(name, "0123456789")] ? "" : "body ", name);
}
