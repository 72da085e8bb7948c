#include "core/base/escape.h"
#include "tools/compare/report/messages.h"

void message_runs(Bytes *out, const RunChange *change) {
    bool look = run_change_in_look(change);
    if (run_change_in_motion(change))
        text_append(out, "the motion changed%s", look ? ", and so did the look" : "");
    else
        text_append(out, look ? "only the look changed" : "the motion and the look are the same");
}

static void append_length(Bytes *out, const char *before, double length, const RunUnits *units,
                          const char *after) {
    text_append(out, "%s %.4g%s%s %s", before, length, units->length ? " " : "",
                units->length ? units->length : "", after);
}

static void append_duration(Bytes *out, double time, const RunUnits *units) {
    const char *unit = units->counter ? units->counter : units->time;
    text_append(out, "%.6g%s%s%s", time, unit ? " " : "", unit ? unit : "",
                units->counter ? "s" : "");
}

static void append_divergence(Bytes *out, const Divergence *event, const RunUnits *units) {
    switch (event->kind) {
    case DIVERGENCE_MOVED:
        append_length(out, "is", event->distance, units, "away");
        break;
    case DIVERGENCE_TURNED:
        text_append(out, "is turned by %.4g degrees", event->degrees);
        if (event->distance > 0)
            append_length(out, " and", event->distance, units, "away");
        break;
    case DIVERGENCE_RESIZED:
        append_length(out, "is", 2 * fabs(event->growth), units,
                      event->growth > 0 ? "larger across" : "smaller across");
        break;
    case DIVERGENCE_RESHAPED:
        text_append(out, "has another shape");
        break;
    case DIVERGENCE_RECOLORED:
        text_append(out, "has another colour");
        break;
    case DIVERGENCE_CELL:
        if (event->distance > 0)
            append_length(out, "a corner of the cell is", event->distance, units, "away");
        else
            text_append(out, "the cell has other periodic sides");
        break;
    default:
        text_append(out, "is only in the %s",
                    event->kind == DIVERGENCE_ADDED ? "new run" : "reference");
    }
}

static void append_event_line(Bytes *out, const char *label, const Divergence *event,
                              const RunUnits *units) {
    if (!event->body && event->kind != DIVERGENCE_CELL)
        return;
    message_label(out, label);
    if (event->body) {
        text_append(out, "body ");
        escape_plain(out, event->body);
        text_append(out, " ");
    }
    append_divergence(out, event, units);
    text_append(out, " in frame %ld (%s", event->frame,
                units->time ? "" : run_units_time_prefix(units));
    text_append(out, units->counter ? "%.12g" : "%.6g", event->time);
    if (units->time)
        text_append(out, " %s", units->time);
    if (event->film_frame != event->frame)
        text_append(out, "; the film's frame %ld", event->film_frame);
    text_append(out, ")\n");
}

static void append_keys_line(Bytes *out, const char *label, const TextList *keys) {
    enum { MAX_SHOWN = 6 };
    if (!keys->count)
        return;
    message_label(out, label);
    for (size_t i = 0; i < keys->count && i < MAX_SHOWN; i++) {
        text_append(out, "%s", i ? ", " : "");
        escape_plain(out, keys->items[i]);
    }
    text_append(out, "%s\n", keys->count > MAX_SHOWN ? " and more" : "");
}

void message_motion(Bytes *out, const RunChange *change) {
    append_event_line(out, "first to diverge", &change->first, &change->units);
    append_event_line(out, "furthest apart", &change->largest, &change->units);
    if (change->diverged) {
        message_label(out, "bodies diverged");
        text_append(out, "%zu of %zu; %zu in that first frame\n", change->diverged, change->bodies,
                    change->diverged_at_first);
    }
    if (change->durations[SIDE_REFERENCE] != change->durations[SIDE_NEW]) {
        message_label(out, "length");
        append_duration(out, change->durations[SIDE_NEW], &change->units);
        text_append(out, ", but the reference lasts ");
        append_duration(out, change->durations[SIDE_REFERENCE], &change->units);
        text_append(out, "\n");
    }
    append_keys_line(out, "physics keys", &change->physics_keys);
}

void message_look(Bytes *out, const RunChange *change) {
    append_event_line(out, "first recoloured", &change->recolored, &change->units);
    append_keys_line(out, "look keys", &change->look_keys);
}
