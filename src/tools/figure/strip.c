// Moments side by side, each with its letter and time. Each run starts a row of its own.
#include "tools/figure/figure.h"
#include "tools/figure/panel_renderer.h"

enum { USUAL_MOMENTS = 4 };

// Every run gets the same times, so that a column compares like with like.
static bool choose_moments(const FigureRequest *request, Takes *takes, Error *error) {
    FigureRun *first = takes->items;
    Story story;
    bool ok = story_read(&story, first->input, &first->subjects, error), is_shared = true;
    for (FigureRun *take = first + 1; ok && take < first + takes->count; take++) {
        Story other;
        ok = story_read(&other, take->input, &take->subjects, error);
        is_shared &= take->input->start_time == first->input->start_time &&
                     take->input->end_time == first->input->end_time;
        if (is_shared) {
            double *rest = &story.times[BEAT_REST], own = other.times[BEAT_REST];
            *rest = isnan(own + *rest) ? NAN : fmax(own, *rest);
            story.settled = scalar_max(story.settled, other.settled);
        }
        moments_spread(take->input, moments_span(request, take->input, &other),
                       request->count ? request->count : USUAL_MOMENTS, &take->moments);
        free(other.progress.items);
    }
    if (ok && (request->count || request->time.is_given || !is_shared ||
               !moments_narrate(first->input, &story, &first->moments)))
        moments_spread(first->input, moments_span(request, first->input, &story),
                       request->count ? request->count : USUAL_MOMENTS, &first->moments);
    free(story.progress.items);
    // One run's events are not the others'.
    for (size_t i = 0; takes->count > 1 && i < first->moments.count; i++)
        first->moments.items[i].event = NULL;
    for (FigureRun *take = first + 1; ok && is_shared && take < first + takes->count; take++) {
        take->moments.count = 0;
        for (size_t i = 0; i < first->moments.count; i++)
            ARRAY_PUSH(take->moments, first->moments.items[i]);
    }
    return ok;
}

static bool find_moments(Study *study, Takes *takes, Error *error) {
    if (!moments_are_named(study->request))
        return choose_moments(study->request, takes, error);
    for (size_t i = 0; i < takes->count; i++)
        if (!moments_named(study, takes->items[i].input, &takes->items[i].moments, error))
            return false;
    return true;
}

// With one moment each, the runs stand side by side and their names go in the captions.
static void list_panels(Plate *plate, const Takes *takes, Gallery *gallery) {
    bool in_rows = false;
    int decimals = 0;
    for (size_t i = 0; i < takes->count; i++) {
        int own = moments_decimals(&takes->items[i].moments);
        decimals = own > decimals ? own : decimals;
        in_rows |= takes->items[i].moments.count > 1;
    }
    for (const FigureRun *take = takes->items; take < takes->items + takes->count; take++)
        for (size_t i = 0; i < take->moments.count; i++) {
            Moment moment = take->moments.items[i];
            const char *label = in_rows ? "" : take->label;
            Panel panel = {
                .letter = plate_panel_letter(plate, gallery->panels.count),
                .caption =
                    study_text(plate->study, "%s%st = %s", label, *label ? ", " : "",
                               moment_text(plate->study, take->input, moment.time, decimals)),
                .remark = moment.event,
                .heading = in_rows && !i ? take->label : NULL,
            };
            ARRAY_PUSH(gallery->panels, panel);
        }
}

static bool draw_take(Plate *plate, Darkroom *darkroom, const FigureRun *take,
                      const Gallery *gallery, size_t *drawn, Error *error) {
    for (size_t i = 0; i < take->moments.count; i++) {
        Rect picture = gallery->panels.items[*drawn].picture;
        if (!darkroom_trace(darkroom, take->moments.items[i].time, error))
            return false;
        pen_image(plate->sheet.cr, &darkroom->image, picture);
        if (!darkroom_annotate(darkroom, plate->sheet.cr, picture, error) ||
            !progress_update(darkroom->exec->progress, "rendering", (long)++*drawn,
                             (long)gallery->panels.count, error))
            return false;
    }
    return true;
}

static bool draw(Plate *plate, Error *error) {
    Takes takes = {0};
    Gallery gallery = {0};
    Darkroom darkroom = {0};
    bool ok = takes_begin(plate->study, &takes, error) && find_moments(plate->study, &takes, error);
    if (ok)
        list_panels(plate, &takes, &gallery);
    ok = ok && (gallery.panels.count > 1 || plate_plan(plate, COLUMN_WIDTH, error)) &&
         darkroom_open(&darkroom, &gallery, plate, &takes, (Limits){true, 0.75, 2}, error);
    for (size_t i = 0, drawn = 0; ok && i < takes.count; i++) {
        darkroom_load(&darkroom, i);
        ok = draw_take(plate, &darkroom, &takes.items[i], &gallery, &drawn, error);
    }
    darkroom_close(&darkroom);
    free(gallery.panels.items);
    takes_free(&takes);
    return ok;
}

const FigureMaker STRIP_MAKER = {PAGE_WIDTH, true, darkroom_check, draw};
