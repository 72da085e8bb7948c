#include "tools/figure/panel_renderer.h"

// In ems of the figure.
#define KEY_WIDTH 6.5
#define CAPTION_SIZE 0.8

bool darkroom_check(Study *study, Error *error) {
    for (size_t i = 0; i < study->cases.count; i++) {
        const Input *input = &study->cases.items[i].input;
        if (!animation_check(input, error))
            return false;
        if (study->request->kind == FIGURE_STROBE && input->scene.render.pass != PASS_COLOR)
            return FAIL(error,
                        "%s: render.pass: a strobe blends its moments, so it cannot hold data",
                        input->name);
    }
    return moments_check(study, error);
}

// Runs that are coloured by one quantity share a key, which stands beside all the pictures.
static bool take_over_key(const Takes *takes) {
    const Scene *first = &takes->items->input->scene;
    for (size_t i = 0; i < takes->count; i++) {
        const Scene *scene = &takes->items[i].input->scene;
        if (!layout_has_color_key(scene) || scene->render.pass != PASS_COLOR ||
            strcmp(scene->render.color_by, first->render.color_by) != 0 ||
            scene->render.color_map != first->render.color_map ||
            (strcmp(scene->render.color_by, "type") == 0 &&
             !takes_match(takes->items, &takes->items[i])))
            return false;
    }
    for (size_t i = 0; i < takes->count; i++)
        takes->items[i].input->scene.overlay.color_bar = SWITCH_OFF;
    return true;
}

// A film's captions are in proportion to its picture, but a figure's must be legible in print.
static void suit_scene(Scene *scene, const Plate *plate, Rect picture) {
    double density = plate->size.density, wanted = scene->overlay.text_scale;
    scene->render.width = (int)lround(picture.width * density);
    scene->render.height = (int)lround(picture.height * density);
    scene->render.shutter = 0;
    // Type grows with the scale in a small picture's proportion at first, and in a large one's
    // past 2.
    double em = wanted * CAPTION_SIZE * plate->em * density;
    scene->overlay.text_scale = 2;
    scene->overlay.text_scale = em > layout_of(scene).em ? 2 : 1e-3;
    scene->overlay.text_scale *= em / layout_of(scene).em;
}

static void share_scales(Darkroom *darkroom, bool shares_key) {
    Captions *first = &darkroom->directors.items->overlay_plan.captions;
    // The first round gathers them all into the first run's, and the second hands that out.
    for (size_t i = 0; i < 2 * darkroom->directors.count; i++) {
        Captions *other =
            &darkroom->directors.items[i % darkroom->directors.count].overlay_plan.captions;
        if (shares_key)
            coloring_share(&first->key, &other->key);
        if (first->arrow_time > 0 && other->arrow_time > 0 &&
            other->scene->overlay.arrow_time == 0 && first->scene->overlay.arrow_time == 0)
            first->arrow_time = other->arrow_time =
                scalar_min(first->arrow_time, other->arrow_time);
    }
}

bool darkroom_open(Darkroom *darkroom, Gallery *gallery, Plate *plate, const Takes *takes,
                   Limits aspects, Error *error) {
    *darkroom = (Darkroom){plate->study->exec};
    bool shares_key = take_over_key(takes);
    gallery->sidebar_width = shares_key ? KEY_WIDTH * plate->em : 0;
    if (!gallery_open(gallery, plate, takes, aspects, error))
        return false;
    for (size_t i = 0; i < takes->count; i++)
        suit_scene(&takes->items[i].input->scene, plate, gallery->panels.items->picture);
    if (!viewpoint_settle(takes, error))
        return false;
    ARRAY_EXTEND(darkroom->directors, takes->count);
    for (size_t i = 0; i < takes->count; i++) {
        CameraAnimation *animation = &darkroom->directors.items[i];
        if (!animation_plan(animation, takes->items[i].input, error))
            return false;
        overlay_plan_warn(&animation->overlay_plan, animation->input, darkroom->exec->progress);
        // Holding bodies still between frames is for films.
        animation->starts.count = 0;
    }
    share_scales(darkroom, shares_key);
    for (size_t i = 0; i < takes->count; i++) {
        Bytes *notes = &plate->study->cases.items[i].notes;
        moments_note(&takes->items[i].moments, notes);
        overlay_plan_describe(&darkroom->directors.items[i].overlay_plan,
                              &takes->items[i].input->scene, notes);
    }
    if (shares_key)
        color_key_draw(plate->sheet.cr, &darkroom->directors.items->overlay_plan.captions.key,
                       gallery->sidebar, (Theme){plate->em, INK, PAPER});
    return true;
}

static void unload(Darkroom *darkroom) {
    exposure_free(&darkroom->exposure);
    if (darkroom->movie_context.input)
        movie_context_free(&darkroom->movie_context);
    free(darkroom->image.pixels.items);
    darkroom->exposure = (FrameRenderer){0};
    darkroom->movie_context = (MovieContext){0};
    darkroom->image = (Image){0};
}

void darkroom_close(Darkroom *darkroom) {
    unload(darkroom);
    for (size_t i = 0; i < darkroom->directors.count; i++)
        animation_free(&darkroom->directors.items[i]);
    free(darkroom->directors.items);
}

void darkroom_load(Darkroom *darkroom, size_t take) {
    const CameraAnimation *animation = &darkroom->directors.items[take];
    unload(darkroom);
    movie_context_begin(&darkroom->movie_context, animation->input, animation, darkroom->exec->cpu);
}

// A film may end up to half a frame before its run does, so the time is not taken through a frame.
bool darkroom_trace(Darkroom *darkroom, double time, Error *error) {
    const CameraAnimation *animation = darkroom->movie_context.animation;
    FrameRenderer *exposure = &darkroom->exposure;
    if (!interpolator_read_time(&exposure->interpolator, animation->input, time, error))
        return false;
    exposure->frame = timeline_frame(&animation->timeline, time);
    View view = animation_view(animation, exposure->frame);
    exposure_shoot(exposure, &darkroom->movie_context, &view, &exposure->interpolator.frame,
                   &darkroom->image);
    return true;
}

bool darkroom_annotate(Darkroom *darkroom, cairo_t *cr, Rect picture, Error *error) {
    cairo.save(cr);
    pen_rectangle(cr, picture);
    cairo.clip(cr);
    cairo.translate(cr, picture.x, picture.y);
    cairo.scale(cr, picture.width / darkroom->image.width, picture.height / darkroom->image.height);
    bool ok = exposure_draw_marks(&darkroom->exposure, &darkroom->movie_context, cr, error);
    exposure_draw_captions(&darkroom->exposure, &darkroom->movie_context, cr);
    cairo.restore(cr);
    return ok;
}
