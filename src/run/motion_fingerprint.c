#include "run/motion_fingerprint.h"

#include "run/version.h"
#include "scene/fields/fields_hash.h"
#include "scene/schema/schema.h"

static Hash hash_physics(const Source *source, bool *is_complete) {
    FieldHashContext hashing = {&source->desc.assets, .only_physics = true};
    Hash motion = version_hash();
    for (size_t i = 0; i < SCENE_TABLE.field_count; i++)
        motion =
            hash_combine(motion, field_hash(&hashing, &SCENE_TABLE.fields[i], &source->desc.scene));
    *is_complete = !hashing.lacks_physics_file;
    return motion;
}

Hash motion_fingerprint(const Source *source) {
    bool is_complete = false;
    Hash motion = source->kind != SOURCE_KEYFRAMES ? hash_physics(source, &is_complete) : (Hash){0};
    // A script can read colours, and act on them.
    for (size_t id = 0;
         source->desc.scene.script && is_complete && id < model_whole_count(&source->desc.model);
         id++)
        motion = hash_combine(motion,
                              hash_bytes(source->desc.model.bodies.items[id].color, sizeof(Vec3)));
    return !is_complete     ? (Hash){0}
           : source->import ? hash_combine(motion, source->import_hash)
                            : motion;
}

bool motion_fingerprint_needs_run(const Source *source) {
    return !source_has_run(source) && !hash_is_set(motion_fingerprint(source));
}

// Colours are left out, since the scene assigns them again.
static Hash hash_model(const Model *model) {
    Hasher hasher = {0};
    for (size_t id = 0; id < model->bodies.count; id++) {
        const Body *body = &model->bodies.items[id];
        uint32_t codes[] = {body->desc_index, body->member, body->shape.kind, body->fixed,
                            body->late};
        HASHER_ADD(&hasher, codes);
        HASHER_ADD(&hasher, body->shape.half);
        HASHER_ADD(&hasher, body->mass);
        hasher_add_text(&hasher, body->name);
    }
    return hasher_finish(&hasher);
}

bool motion_fingerprint_find(const Source *source, Hash *motion, Error *error) {
    *motion = motion_fingerprint(source);
    if (hash_is_set(*motion))
        return true;
    TpkProvenance provenance;
    Hash frames;
    bool is_complete;
    if (!tpk_read_provenance(&source->tpk, &provenance, &frames, error))
        return false;
    *motion = hash_is_set(provenance.motion)
                  ? provenance.motion
                  : hash_combine(hash_combine(frames, hash_model(&source->desc.model)),
                                 hash_physics(source, &is_complete));
    return true;
}

TpkProvenance motion_fingerprint_provenance(const Source *source) {
    const Assets *assets = &source->desc.assets;
    Hash scene = hash_bytes(source->scene_text.items, source->scene_text.count);
    for (size_t i = 0; i < assets->files.count; i++)
        scene = hash_combine(scene, assets_hash_of(assets, assets->files.items[i].name));
    return (TpkProvenance){version_hash(), motion_fingerprint(source), scene};
}
