#include "film/fingerprint.h"

#include "figure/fonts.h"
#include "film/markup.h"
#include "film/version.h"
#include "keyframes/seal.h"
#include "scene/fields_hash.h"
#include "scene/schema.h"

Hash fingerprint_program(void) { return hash_text(SOURCES_HASH); }

static Hash hash_physics(const Input *input, bool *is_whole) {
    FieldHashing hashing = {&input->assets, .only_physics = true};
    Hash motion = fingerprint_program();
    for (size_t i = 0; i < SCENE_TABLE.field_count; i++)
        motion = hash_join(motion, field_hash(&hashing, &SCENE_TABLE.fields[i], &input->scene));
    *is_whole = !hashing.lacks_physics_file;
    return motion;
}

Hash fingerprint_motion(const Input *input) {
    bool is_whole = false;
    Hash motion = input->is_scene ? hash_physics(input, &is_whole) : (Hash){0};
    // A script can read colours, and act on them.
    for (size_t id = 0; input->scene.script && is_whole && id < input->cast.bodies.count; id++)
        motion = hash_join(motion, hash_bytes(&input->cast.bodies.items[id].color, sizeof(Vec3)));
    return !is_whole ? (Hash){0} : input->import ? hash_join(motion, input->imported) : motion;
}

bool fingerprint_needs_run(const Input *input) {
    return !input_has_keyframes(input) && !hash_is_set(fingerprint_motion(input));
}

// Colours are left out, since the scene paints them anew.
static Hash hash_cast(const Cast *cast) {
    Hasher hasher = {0};
    for (size_t id = 0; id < cast->bodies.count; id++) {
        const Body *body = &cast->bodies.items[id];
        uint32_t codes[] = {body->entry, body->member, body->shape.kind, body->fixed, body->late};
        HASHER_ADD(&hasher, codes);
        HASHER_ADD(&hasher, body->shape.half);
        HASHER_ADD(&hasher, body->mass);
        hasher_add_text(&hasher, body->name);
    }
    return hasher_finish(&hasher);
}

// What made the motion, if that is known, or else the keyframes themselves.
static bool find_motion(const Input *input, Hash *motion, Error *error) {
    *motion = fingerprint_motion(input);
    if (hash_is_set(*motion))
        return true;
    TpkSeal seal;
    Hash frames;
    bool is_whole;
    if (!tpk_read_seal(&input->keyframes, &seal, &frames, error))
        return false;
    *motion = hash_is_set(seal.motion) ? seal.motion
                                       : hash_join(hash_join(frames, hash_cast(&input->cast)),
                                                   hash_physics(input, &is_whole));
    return true;
}

static void add_part(PngStamp *stamp, const char *name, Hash part) {
    size_t used = strlen(stamp->parts);
    snprintf(stamp->parts + used, sizeof stamp->parts - used, "%s%s=%06x", used ? " " : "", name,
             (unsigned)(part.low & 0xffffff));
    stamp->fingerprint = hash_join(stamp->fingerprint, part);
}

static bool is_ascii(const char *text) {
    while (text && *text && (unsigned char)*text < 0x80)
        text++;
    return !text || !*text;
}

// A colour bar or an inset may show any of the run's names.
static bool letters_only_ascii(const Input *input) {
    const Scene *scene = &input->scene;
    const Cast *cast = &input->cast;
    bool is_plain = is_ascii(scene->overlay.title);
    if (!scene->render.color_by && !scene->overlay.inset)
        return is_plain;
    for (size_t id = 0; id < cast->bodies.count; id++)
        is_plain &= is_ascii(cast->bodies.items[id].name);
    for (size_t k = 0; k < cast->values.count; k++) {
        const ValueColumn *column = &cast->values.items[k];
        is_plain &= is_ascii(column->name);
        for (size_t i = 0; i < column->labels.count; i++)
            is_plain &= is_ascii(column->labels.items[i]);
    }
    return is_plain;
}

bool fingerprint_film(const Input *input, PngStamp *stamp, Error *error) {
    *stamp = (PngStamp){0};
    Scene scene = input->scene;
    scene.render.fps = scene_film_rate(&scene);
    add_part(stamp, "program", fingerprint_program());
    FieldHashing hashing = {&input->assets};
    for (size_t i = 0; i < SCENE_TABLE.field_count; i++)
        add_part(stamp, SCENE_TABLE.fields[i].key,
                 field_hash(&hashing, &SCENE_TABLE.fields[i], &scene));
    Hash motion;
    if (!find_motion(input, &motion, error))
        return false;
    add_part(stamp, "motion", motion);
    if (!markup_has_captions(&scene))
        return true;
    if (!drawing_load(error))
        return false;
    add_part(stamp, "fonts", fonts_hash(!letters_only_ascii(input)));
    return true;
}

static bool is_of_fonts(const char *part) { return strncmp(part, "fonts=", strlen("fonts=")) == 0; }

char *fingerprint_differences(const PngStamp *a, const PngStamp *b) {
    Bytes names = {0};
    char *others = text_format(" %s ", b->parts);
    for (const char *part = a->parts; *part; part += strspn(part, " ")) {
        int length = (int)strcspn(part, " ");
        char *wanted = text_format(" %.*s ", length, part);
        bool differs = !strstr(others, wanted);
        free(wanted);
        // Another version may hash the same scene otherwise.
        if (differs && part == a->parts) {
            text_append(&names, "topple's version");
            break;
        }
        // A film with no lettering has no fonts, so they may differ only because the overlay does.
        if (differs && !(names.count && is_of_fonts(part)))
            text_append(&names, "%s%.*s", names.count ? ", " : "", (int)strcspn(part, "= "), part);
        part += length;
    }
    free(others);
    return names.count ? (char *)names.items : text_format("the settings");
}
