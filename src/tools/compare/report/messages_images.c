// Messages about image pairs. See messages.h.
#include "core/base/escape.h"
#include "tools/compare/report/messages.h"

void message_label(Bytes *out, const char *label) { text_append(out, "  %-18s", label); }

void message_value(Bytes *out, Metric metric, double value) {
    const MetricInfo *info = &METRIC_INFO[metric];
    if (isinf(value))
        text_append(out, "infinite");
    else if (metric == METRIC_MAX_ERROR) // fractional for 16-bit images
        text_append(out, "%.5g", value);
    else
        text_append(out, "%.*f%s", info->decimals, value, info->unit);
}

void message_limit(Bytes *out, const Comparison *comparison, const ImagePair *pair, Metric metric) {
    const char *side = METRIC_INFO[metric].higher_is_better ? "under" : "over";
    text_append(out, "%s the limit of %.10g", pair->broken >> metric & 1 ? side : "within",
                thresholds_limit(&comparison->thresholds, metric, &pair->metrics));
}

void message_rect(Bytes *out, PixelRect rect) {
    if (rect.width * rect.height == 1)
        text_append(out, "the pixel at x %d, y %d", rect.x, rect.y);
    else
        text_append(out, "%dx%d pixels at x %d, y %d", rect.width, rect.height, rect.x, rect.y);
}

static void put_coverages(Bytes *out, const BodyCoverages *coverages) {
    for (size_t i = 0; i < coverages->count; i++) {
        const char *body = coverages->items[i].body;
        double percent = round(100 * coverages->items[i].fraction);
        text_append(out, "%s%s", i ? ", " : "", body[strspn(body, "0123456789")] ? "" : "body ");
        escape_plain(out, body);
        text_append(out, percent > 0 ? " (%.0f%%)" : " (under 1%%)", percent);
    }
}

void message_region_bodies(Bytes *out, const RegionBodies *pick) {
    put_coverages(out, &pick->visible);
    text_append(out, "%s",
                !pick->visible.count  ? "only sky"
                : pick->shadows.count ? ", shaded by "
                                      : "");
    put_coverages(out, &pick->shadows);
    text_append(out, ", in frame %ld of ", pick->frame);
    escape_plain(out, pick->run_name);
}

static void put_measured(Bytes *out, const Comparison *comparison, const ImagePair *pair) {
    if (!pair->broken) {
        text_append(out, "%s", metrics_differ(&pair->metrics) ? "within the limits" : "identical");
        return;
    }
    for (Metric metric = 0; metric < METRIC_COUNT; metric++) {
        if (!(pair->broken >> metric & 1))
            continue;
        text_append(out, "%s%s ", pair->broken & ((1U << metric) - 1) ? "; " : "",
                    METRIC_INFO[metric].label);
        message_value(out, metric, pair->metrics.values[metric]);
        text_append(out, ", ");
        message_limit(out, comparison, pair, metric);
    }
}

void message_pair(Bytes *out, const Comparison *comparison, const ImagePair *pair) {
    if (pair->kind == PAIR_MEASURED) {
        put_measured(out, comparison, pair);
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

void message_details(Bytes *out, const Comparison *comparison, const ImagePair *pair) {
    if (!metrics_differ(&pair->metrics))
        return;
    message_label(out, "worst region");
    message_rect(out, pair->metrics.worst);
    text_append(out, "\n");
    const WorstPair *worst_pair = comparison_find_worst(comparison, pair);
    for (size_t i = 0; worst_pair && i < worst_pair->pick_count; i++) {
        message_label(out, i ? "" : "bodies there");
        message_region_bodies(out, &worst_pair->picks[i]);
        text_append(out, "\n");
    }
    for (Metric metric = 0; metric < METRIC_COUNT; metric++) {
        message_label(out, METRIC_INFO[metric].label);
        message_value(out, metric, pair->metrics.values[metric]);
        if (comparison->thresholds.given[metric]) {
            text_append(out, ", ");
            message_limit(out, comparison, pair, metric);
        }
        text_append(out, "\n");
    }
}

static void put_folders(Bytes *out, const Comparison *comparison) {
    size_t frames = comparison->pairs.count, failures = comparison->failures;
    if (failures)
        text_append(out, "%zu of %zu frame%s fail%s", failures, frames, frames == 1 ? "" : "s",
                    failures == 1 ? "s" : "");
    else
        text_append(out, "%zu frame%s %s", frames, frames == 1 ? " is" : "s are",
                    comparison->worst_pair_count ? "within the limits" : "identical");
}

void message_images(Bytes *out, const Comparison *comparison) {
    if (comparison->of_folders) {
        put_folders(out, comparison);
        return;
    }
    escape_plain(out, comparison->paths[SIDE_NEW]);
    text_append(out, " %s ",
                comparison->counts[PAIR_UNREADABLE] || comparison->counts[PAIR_EXTRA]
                    ? "could not be compared with"
                : comparison->failures         ? "differs from"
                : comparison->worst_pair_count ? "is close enough to"
                                               : "is identical to");
    escape_plain(out, comparison->paths[SIDE_REFERENCE]);
}
