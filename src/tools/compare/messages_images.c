#include "tools/compare/escape.h"
#include "tools/compare/messages.h"

void word_label(Bytes *out, const char *label) { text_append(out, "  %-18s", label); }

const Exhibit *exhibit_of(const Comparison *comparison, const Pair *pair) {
    for (size_t i = 0; i < comparison->exhibit_count; i++)
        if (comparison->exhibits[i].pair == pair)
            return &comparison->exhibits[i];
    return NULL;
}

void word_value(Bytes *out, Measure measure, double value) {
    const MeasureInfo *info = &MEASURE_INFO[measure];
    if (isinf(value))
        text_append(out, "infinite");
    else if (measure == MEASURE_ERROR) // of 16-bit pictures, it need not be whole
        text_append(out, "%.5g", value);
    else
        text_append(out, "%.*f%s", info->decimals, value, info->unit);
}

void word_limit(Bytes *out, const Comparison *comparison, const Pair *pair, Measure measure) {
    const char *side = MEASURE_INFO[measure].higher_is_better ? "under" : "over";
    text_append(out, "%s the limit of %.10g", pair->broken >> measure & 1 ? side : "within",
                thresholds_limit(&comparison->thresholds, measure, &pair->metrics));
}

void word_area(Bytes *out, Area area) {
    if (area.width * area.height == 1)
        text_append(out, "the pixel at x %d, y %d", area.x, area.y);
    else
        text_append(out, "%dx%d pixels at x %d, y %d", area.width, area.height, area.x, area.y);
}

static void word_sightings(Bytes *out, const Sightings *sightings) {
    for (size_t i = 0; i < sightings->count; i++) {
        const char *body = sightings->items[i].body;
        double percent = round(100 * sightings->items[i].share);
        text_append(out, "%s%s", i ? ", " : "", body[strspn(body, "0123456789")] ? "" : "body ");
        escape_plain(out, body);
        text_append(out, percent > 0 ? " (%.0f%%)" : " (under 1%%)", percent);
    }
}

void word_witness(Bytes *out, const Witness *witness) {
    word_sightings(out, &witness->seen);
    text_append(out, "%s",
                !witness->seen.count     ? "only sky"
                : witness->shadows.count ? ", shaded by "
                                         : "");
    word_sightings(out, &witness->shadows);
    text_append(out, ", in frame %ld of ", witness->frame);
    escape_plain(out, witness->run);
}

static void word_measured(Bytes *out, const Comparison *comparison, const Pair *pair) {
    if (!pair->broken) {
        text_append(out, "%s", metrics_differ(&pair->metrics) ? "within the limits" : "identical");
        return;
    }
    for (Measure measure = 0; measure < MEASURES; measure++) {
        if (!(pair->broken >> measure & 1))
            continue;
        text_append(out, "%s%s ", pair->broken & ((1U << measure) - 1) ? "; " : "",
                    MEASURE_INFO[measure].label);
        word_value(out, measure, pair->metrics.values[measure]);
        text_append(out, ", ");
        word_limit(out, comparison, pair, measure);
    }
}

void word_pair(Bytes *out, const Comparison *comparison, const Pair *pair) {
    if (pair->kind == PAIR_MEASURED) {
        word_measured(out, comparison, pair);
    } else if (pair->kind == PAIR_RESIZED) {
        text_append(out, "the size is %dx%d, but the reference's is %dx%d", pair->widths[SIDE_NEW],
                    pair->heights[SIDE_NEW], pair->widths[SIDE_REFERENCE],
                    pair->heights[SIDE_REFERENCE]);
    } else if (pair->kind == PAIR_UNREADABLE) {
        escape_plain(out, pair->problem);
    } else if (comparison->of_folders) {
        text_append(out, "missing from ");
        escape_plain(out, comparison->paths[pair->kind == PAIR_MISSING]);
    } else {
        text_append(out, "there is no reference");
    }
}

void word_details(Bytes *out, const Comparison *comparison, const Pair *pair) {
    if (!metrics_differ(&pair->metrics))
        return;
    word_label(out, "worst region");
    word_area(out, pair->metrics.worst);
    text_append(out, "\n");
    const Exhibit *exhibit = exhibit_of(comparison, pair);
    for (size_t i = 0; exhibit && i < exhibit->witness_count; i++) {
        word_label(out, i ? "" : "bodies there");
        word_witness(out, &exhibit->witnesses[i]);
        text_append(out, "\n");
    }
    for (Measure measure = 0; measure < MEASURES; measure++) {
        word_label(out, MEASURE_INFO[measure].label);
        word_value(out, measure, pair->metrics.values[measure]);
        if (comparison->thresholds.given[measure]) {
            text_append(out, ", ");
            word_limit(out, comparison, pair, measure);
        }
        text_append(out, "\n");
    }
}

static void word_folders(Bytes *out, const Comparison *comparison) {
    size_t frames = comparison->pairs.count, failures = comparison->failures;
    if (failures)
        text_append(out, "%zu of %zu frame%s fail%s", failures, frames, frames == 1 ? "" : "s",
                    failures == 1 ? "s" : "");
    else
        text_append(out, "%zu frame%s %s", frames, frames == 1 ? " is" : "s are",
                    comparison->exhibit_count ? "within the limits" : "identical");
}

void word_pictures(Bytes *out, const Comparison *comparison) {
    if (comparison->of_folders) {
        word_folders(out, comparison);
        return;
    }
    escape_plain(out, comparison->paths[SIDE_NEW]);
    text_append(out, " %s ",
                comparison->counts[PAIR_UNREADABLE] || comparison->counts[PAIR_EXTRA]
                    ? "could not be compared with"
                : comparison->failures      ? "differs from"
                : comparison->exhibit_count ? "is close enough to"
                                            : "is identical to");
    escape_plain(out, comparison->paths[SIDE_REFERENCE]);
}
