#include "run/source_memo.h"

#include "core/model/display.h"
#include "io/trajectory/import.h"
#include "run/interpolator.h"
#include "run/shapes.h"
#include "run/source_import.h"
#include "scene/fields/fields_hash.h"
#include "scene/schema/schema.h"

#include <fcntl.h>

void source_memo_free(SourceMemo *memo) {
    free(memo->text.items);
    text_list_free(&memo->import.suggestions);
    assets_free(&memo->import.embedded);
    *memo = (SourceMemo){0};
}

bool source_memo_recall_text(const SourceMemo *memo, Bytes *text) {
    if (!memo || !memo->earlier_text || !memo->earlier_text->count)
        return false;
    ARRAY_COPY(*text, *memo->earlier_text);
    return true;
}

void source_memo_keep_text(SourceMemo *memo, const Bytes *text) {
    if (memo)
        ARRAY_COPY(memo->text, *text);
}

static Hash hash_physics(const Scene *scene, const Assets *assets) {
    FieldHashContext hashing = {assets, .only_physics = true};
    Hash hash = {0};
    for (size_t i = 0; i < SCENE_TABLE.field_count; i++)
        hash = hash_combine(hash, field_hash(&hashing, &SCENE_TABLE.fields[i], scene));
    return hash;
}

void source_memo_keep_draft(SourceMemo *memo, const Scene *draft, Axis up, bool is_bare) {
    if (!memo)
        return;
    // A field's hash has a file's content, which is not read yet, in place of its name.
    const Assets none = {0};
    Hasher hasher = {hash_physics(draft, &none)};
    hasher_add_text(&hasher, draft->trajectory->file);
    hasher_add_text(&hasher, draft->trajectory->topology);
    int choices[] = {up, is_bare, draft->display && draft->display->meshes.count};
    HASHER_ADD(&hasher, choices);
    memo->import = (ImportMemo){is_bare, up, hasher_finish(&hasher)};
}

static void copy_texts(TextList *to, const TextList *from) {
    for (size_t i = 0; i < from->count; i++)
        ARRAY_PUSH(*to, text_format("%s", from->items[i]));
}

static void copy_files(Assets *to, const Assets *from) {
    for (size_t i = 0; i < from->files.count; i++) {
        Asset asset = {.name = text_format("%s", from->files.items[i].name)};
        ARRAY_COPY(asset.content, from->files.items[i].content);
        ARRAY_PUSH(to->files, asset);
    }
}

void source_memo_keep_import(SourceMemo *memo, const Source *source, const TextList *suggestions) {
    if (!memo)
        return;
    memo->import.physics = hash_physics(&source->desc.scene, &source->desc.assets);
    copy_texts(&memo->import.suggestions, suggestions);
    if (source->import)
        copy_files(&memo->import.embedded, &source->import->raw.embedded);
}

static bool fail_unsuited(SourceMemo *memo, Error *error) {
    memo->needs_import = true;
    return FAIL(error, "%s: this change needs the trajectory to be imported again",
                memo->imported->desc.name);
}

bool source_memo_recall_import(SourceMemo *memo, Source *source, TextList *suggestions,
                               Error *error) {
    copy_files(&source->desc.assets, &memo->earlier_import->embedded);
    copy_texts(suggestions, &memo->earlier_import->suggestions);
    return hash_equal(memo->import.settings, memo->earlier_import->settings) ||
           fail_unsuited(memo, error);
}

typedef struct {
    const BodyDesc *types;
    size_t count;
} TypeEntries;

static TypeEntries type_entries(const RunDesc *desc, size_t scene_entries) {
    return (TypeEntries){desc->scene.body_descs.items + scene_entries + 1,
                         model_types(&desc->model)->count};
}

static Vec3 type_color(TypeEntries entries, size_t index) {
    return entries.types[index].choice.material->color;
}

// A body that changes its type takes that type's colour into the keyframes.
static bool lacks_type_colors(void *context, const Frame *frame, Error *error) {
    const TypeEntries *entries = context;
    for (size_t i = 0; i < frame->states.count; i++) {
        Tint tint = frame->states.items[i].tint;
        for (size_t k = 0; vec3_is_zero(tint.keep) && k < entries->count; k++)
            if (vec3_distance(tint.add, type_color(*entries, k)) < 1e-6)
                return FAIL(error, "a body changes its type");
    }
    return true;
}

static bool holds_outdated_colors(const SourceMemo *memo, const RunDesc *desc,
                                  size_t scene_entries) {
    Run earlier = source_peek_run(memo->imported);
    TypeEntries old = type_entries(&earlier.desc, scene_entries),
                new = type_entries(desc, scene_entries);
    bool is_recolored = false;
    for (size_t k = 0; old.count > 1 && k < old.count; k++)
        is_recolored |= vec3_distance(type_color(old, k), type_color(new, k)) != 0;
    Switch *changes = &memo->earlier_import->bodies_change_type;
    Error unused;
    if (is_recolored && *changes == SWITCH_UNSET)
        *changes =
            interpolator_scan(&earlier, lacks_type_colors, &old, &unused) ? SWITCH_OFF : SWITCH_ON;
    return is_recolored && *changes == SWITCH_ON;
}

bool source_memo_recall_run(SourceMemo *memo, Source *source, Error *error) {
    if (!hash_equal(memo->import.physics, memo->earlier_import->physics))
        return fail_unsuited(memo, error);
    const Source *imported = memo->imported;
    RunDesc *desc = &source->desc;
    size_t scene_entries = desc->scene.body_descs.count;
    desc->keyframe_count = imported->desc.keyframe_count;
    desc->start_time = imported->desc.start_time;
    desc->end_time = imported->desc.end_time;
    desc->is_truncated = imported->desc.is_truncated;
    if (!tpk_reader_open(&source->tpk, fcntl(imported->tpk.descriptor, F_DUPFD_CLOEXEC, 0),
                         desc->name, error) ||
        !tpk_read_model(&source->tpk, &desc->model, error) ||
        !source_import_restore(source, error) || !shapes_bind_model(source, error))
        return false;
    model_assign_colors(&desc->model, &desc->scene);
    return !holds_outdated_colors(memo, desc, scene_entries) || fail_unsuited(memo, error);
}
