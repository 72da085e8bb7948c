#include "tools/compare/escape.h"
#include "tools/compare/messages.h"

void word_runs(Bytes *out, const RunChange *change) {
    bool look = run_change_in_look(change);
    if (run_change_in_motion(change))
        text_append(out, "the motion changed%s", look ? ", and so did the look" : "");
    else
        text_append(out, look ? "only the look changed" : "the motion and the look are the same");
}

static void word_deed(Bytes *out, const Divergence *event) {
    switch (event->kind) {
    case DIVERGENCE_MOVED:
        text_append(out, "is %.4g m away", event->distance);
        break;
    case DIVERGENCE_TURNED:
        text_append(out, "is turned by %.4g degrees", event->degrees);
        if (event->distance > 0)
            text_append(out, " and %.4g m away", event->distance);
        break;
    case DIVERGENCE_RESIZED:
        text_append(out, "is %.4g m %s across", 2 * fabs(event->growth),
                    event->growth > 0 ? "larger" : "smaller");
        break;
    case DIVERGENCE_RESHAPED:
        text_append(out, "has another shape");
        break;
    case DIVERGENCE_RECOLORED:
        text_append(out, "has another colour");
        break;
    default:
        text_append(out, "is only in the %s",
                    event->kind == DIVERGENCE_ADDED ? "new run" : "reference");
    }
}

static void word_event(Bytes *out, const char *label, const Divergence *event) {
    if (!event->body)
        return;
    word_label(out, label);
    text_append(out, "body ");
    escape_plain(out, event->body);
    text_append(out, " ");
    word_deed(out, event);
    text_append(out, " in frame %ld (%.6g s", event->frame, event->time);
    if (event->film_frame != event->frame)
        text_append(out, "; the film's frame %ld", event->film_frame);
    text_append(out, ")\n");
}

static void word_keys(Bytes *out, const char *label, const Texts *keys) {
    enum { MAX_SHOWN = 6 };
    if (!keys->count)
        return;
    word_label(out, label);
    for (size_t i = 0; i < keys->count && i < MAX_SHOWN; i++) {
        text_append(out, "%s", i ? ", " : "");
        escape_plain(out, keys->items[i]);
    }
    text_append(out, "%s\n", keys->count > MAX_SHOWN ? " and more" : "");
}

void word_motion(Bytes *out, const RunChange *change) {
    word_event(out, "first to diverge", &change->first);
    word_event(out, "furthest apart", &change->largest);
    if (change->diverged) {
        word_label(out, "bodies diverged");
        text_append(out, "%zu of %zu; %zu in that first frame\n", change->diverged, change->bodies,
                    change->diverged_at_first);
    }
    if (change->durations[SIDE_REFERENCE] != change->durations[SIDE_NEW]) {
        word_label(out, "length");
        text_append(out, "%.6g s, but the reference lasts %.6g s\n", change->durations[SIDE_NEW],
                    change->durations[SIDE_REFERENCE]);
    }
    word_keys(out, "physics keys", &change->physics_keys);
}

void word_look(Bytes *out, const RunChange *change) {
    word_event(out, "first recoloured", &change->recolored);
    word_keys(out, "look keys", &change->look_keys);
}
