#include "run/motion_fingerprint.h"

#include "io/tpk/provenance.h"
#include "run/version.h"
#include "scene/fields/fields_hash.h"
#include "scene/schema/schema.h"

Hash fingerprint_program(void) { return hash_text(SOURCES_HASH); }

static Hash hash_physics(const Input *input, bool *is_whole) {
    FieldHashContext hashing = {&input->assets, .only_physics = true};
    Hash motion = fingerprint_program();
    for (size_t i = 0; i < SCENE_TABLE.field_count; i++)
        motion = hash_combine(motion, field_hash(&hashing, &SCENE_TABLE.fields[i], &input->scene));
    *is_whole = !hashing.lacks_physics_file;
    return motion;
}

Hash fingerprint_motion(const Input *input) {
    bool is_whole = false;
    Hash motion = input->is_scene ? hash_physics(input, &is_whole) : (Hash){0};
    // A script can read colours, and act on them.
    for (size_t id = 0; input->scene.script && is_whole && id < input->model.bodies.count; id++)
        motion =
            hash_combine(motion, hash_bytes(&input->model.bodies.items[id].color, sizeof(Vec3)));
    return !is_whole ? (Hash){0} : input->import ? hash_combine(motion, input->imported) : motion;
}

bool fingerprint_needs_run(const Input *input) {
    return !input_has_keyframes(input) && !hash_is_set(fingerprint_motion(input));
}

// Colours are left out, since the scene paints them anew.
static Hash hash_model(const Model *model) {
    Hasher hasher = {0};
    for (size_t id = 0; id < model->bodies.count; id++) {
        const Body *body = &model->bodies.items[id];
        uint32_t codes[] = {body->entry, body->member, body->shape.kind, body->fixed, body->late};
        HASHER_ADD(&hasher, codes);
        HASHER_ADD(&hasher, body->shape.half);
        HASHER_ADD(&hasher, body->mass);
        hasher_add_text(&hasher, body->name);
    }
    return hasher_finish(&hasher);
}

bool fingerprint_find_motion(const Input *input, Hash *motion, Error *error) {
    *motion = fingerprint_motion(input);
    if (hash_is_set(*motion))
        return true;
    TpkProvenance provenance;
    Hash frames;
    bool is_whole;
    if (!tpk_read_provenance(&input->keyframes, &provenance, &frames, error))
        return false;
    *motion = hash_is_set(provenance.motion)
                  ? provenance.motion
                  : hash_combine(hash_combine(frames, hash_model(&input->model)),
                                 hash_physics(input, &is_whole));
    return true;
}
