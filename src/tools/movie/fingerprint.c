#include "tools/movie/fingerprint.h"

#include "animation/overlay/overlay_plan.h"
#include "core/model/chart_style.h"
#include "draw/fonts.h"
#include "run/version.h"
#include "scene/fields/fields_hash.h"
#include "scene/schema/schema.h"
#include "tools/movie/shot_effects.h"

void fingerprint_add_part(PngStamp *stamp, const char *name, Hash part) {
    size_t used = strlen(stamp->parts);
    snprintf(stamp->parts + used, sizeof stamp->parts - used, "%s%s=%06x", used ? " " : "", name,
             (unsigned)(part.low & 0xffffff));
    stamp->fingerprint = hash_combine(stamp->fingerprint, part);
}

static bool is_ascii(const char *text) {
    while (text && *text && (unsigned char)*text < 0x80)
        text++;
    return !text || !*text;
}

// A colour bar may show any of the run's names, and a chart or a unit any text.
static bool text_is_ascii(const RunDesc *desc) {
    const Scene *scene = &desc->scene;
    const Model *model = &desc->model;
    bool all_ascii = is_ascii(scene->overlay.title);
    if (overlay_has_chart(&scene->overlay) || scene->units || scene->overlay.color_label)
        return false;
    if (!scene->render.color_by && !scene->display)
        return all_ascii;
    all_ascii &= is_ascii(scene->render.color_by);
    for (size_t id = 0; id < model->bodies.count; id++)
        all_ascii &= is_ascii(model->bodies.items[id].name);
    for (size_t k = 0; k < model->values.count; k++) {
        const ValueColumn *column = &model->values.items[k];
        all_ascii &= is_ascii(column->name);
        for (size_t i = 0; i < column->labels.count; i++)
            all_ascii &= is_ascii(column->labels.items[i]);
    }
    return all_ascii;
}

static Hash hash_shot(const ShotDesc *shot) {
    Hash hash = {0};
    for (size_t i = 0; i < SHOT_TABLE.field_count; i++)
        hash = hash_combine(hash, field_hash(&(FieldHashContext){0}, &SHOT_TABLE.fields[i], shot));
    return hash;
}

// `fonts` keeps their hash, which is slow to find.
static Hash hash_shot_with_fonts(const Scene *scene, const ShotDesc *shot, Hash *fonts) {
    if (!shot_effects_have_text(scene, shot))
        return hash_shot(shot);
    *fonts = hash_is_set(*fonts) ? *fonts : fonts_hash(FONTS_TITLES);
    return hash_combine(hash_shot(shot), *fonts);
}

void fingerprint_shots(const Edit *edit, const Scene *scene, Hash *hashes) {
    Hash fonts = {0};
    for (size_t i = 0; i < edit->shots.count; i++) {
        ShotDesc alone = edit_shot_alone(&edit->shots.items[i]);
        hashes[i] = hash_shot_with_fonts(scene, &alone, &fonts);
    }
}

// Leaves the scene with only whether it has shots.
static void take_out_shots(Scene *scene, Hash *all) {
    Hash fonts = {0};
    for (size_t i = 0; i < scene->shots.count; i++)
        *all = hash_combine(*all, hash_shot_with_fonts(scene, &scene->shots.items[i], &fonts));
    scene->shots.items = scene->shots.count ? scene->shots.items : NULL;
    scene->shots.count = 0;
}

bool fingerprint_film(const Source *source, PngStamp *stamp, Error *error) {
    *stamp = (PngStamp){0};
    Scene scene = source->desc.scene;
    scene.render.fps = scene_movie_rate(&scene);
    take_out_shots(&scene, &stamp->shot.hash);
    fingerprint_add_part(stamp, "program", version_hash());
    FieldHashContext hashing = {&source->desc.assets};
    for (size_t i = 0; i < SCENE_TABLE.field_count; i++)
        fingerprint_add_part(stamp, SCENE_TABLE.fields[i].key,
                             field_hash(&hashing, &SCENE_TABLE.fields[i], &scene));
    Hash motion;
    if (!motion_fingerprint_find(source, &motion, error))
        return false;
    fingerprint_add_part(stamp, "motion", motion);
    if (!overlay_plan_has_captions(&scene))
        return true;
    if (!cairo_loader_init(error))
        return false;
    fingerprint_add_part(stamp, "fonts",
                         fonts_hash(text_is_ascii(&source->desc) ? FONTS_PRIMARY : FONTS_FALLBACK));
    return true;
}

char *fingerprint_motion_digits(const PngStamp *stamp) {
    const char *part = strstr(stamp->parts, " motion=");
    return part ? text_format("%.6s", part + strlen(" motion=")) : NULL;
}

static bool is_fonts_part(const char *part) {
    return strncmp(part, "fonts=", strlen("fonts=")) == 0;
}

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
        // A film with no text has no fonts, so they may differ only because the overlay does.
        if (differs && !(names.count && is_fonts_part(part)))
            text_append(&names, "%s%.*s", names.count ? ", " : "", (int)strcspn(part, "= "), part);
        part += length;
    }
    free(others);
    return names.count ? (char *)names.items : text_format("the settings");
}
