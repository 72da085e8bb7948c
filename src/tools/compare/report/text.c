// The text report, for a terminal.
#include "core/base/escape.h"
#include "tools/compare/images/update.h"
#include "tools/compare/report/messages.h"
#include "tools/compare/report/report.h"

enum { MAX_LISTED = 5 };

static void list_pair(Bytes *out, const char *label, const Comparison *comparison,
                      const ImagePair *pair) {
    message_label(out, label);
    escape_plain(out, pair->name);
    text_append(out, ": ");
    message_pair(out, comparison, pair);
    text_append(out, "\n");
}

// A few of each kind, so that many of one cannot hide another.
static void list_failures(Bytes *out, const Comparison *comparison, const ImagePair *worst) {
    size_t counts[PAIR_KINDS] = {0}, unlisted = 0;
    const char *label = worst ? "also failing" : "failing";
    for (size_t i = 0; i < comparison->pairs.count; i++) {
        const ImagePair *pair = &comparison->pairs.items[i];
        if (pair_passes(pair) || pair == worst)
            continue;
        if (counts[pair->kind]++ < MAX_LISTED) {
            list_pair(out, label, comparison, pair);
            label = "";
        } else {
            unlisted++;
        }
    }
    if (unlisted) {
        message_label(out, "");
        text_append(out, "and %zu more\n", unlisted);
    }
}

static void put_images(Bytes *out, const Comparison *comparison) {
    const ImagePair *worst = comparison->worst_pair_count ? comparison->worst_pairs[0].pair : NULL;
    if (worst && comparison->failures && pair_passes(worst))
        worst = NULL;
    if (worst && comparison->of_folders) {
        list_pair(out, "worst frame", comparison, worst);
    } else if (worst && worst->kind == PAIR_RESIZED) {
        text_append(out, "  ");
        message_pair(out, comparison, worst);
        text_append(out, "\n");
    }
    if (worst)
        message_details(out, comparison, worst);
    if (comparison->of_folders)
        list_failures(out, comparison, worst);
}

static void list_updates(Bytes *out, const Comparison *comparison, UpdateAction update,
                         const char *label) {
    size_t count = 0;
    for (size_t i = 0; i < comparison->pairs.count; i++) {
        const ImagePair *pair = &comparison->pairs.items[i];
        if (pair->update != update || count++ >= MAX_LISTED)
            continue;
        if (count == 1)
            message_label(out, label);
        text_append(out, "%s", count == 1 ? "" : ", ");
        escape_plain(out, comparison->of_folders ? pair->name : comparison->paths[SIDE_REFERENCE]);
    }
    if (count > MAX_LISTED)
        text_append(out, " and %zu more", count - MAX_LISTED);
    if (count)
        text_append(out, "%s\n",
                    update == UPDATE_KEPT ? " (no new picture; --prune removes such references)"
                                          : "");
}

void report_text(CompareResult result, Bytes *out) {
    const Comparison *comparison = result.images;
    bool was_updated = comparison && comparison->failures && update_all_resolved(comparison);
    text_append(out, "%s: ",
                was_updated                     ? "UPDATED"
                : compare_result_passes(result) ? "PASS"
                                                : "FAIL");
    if (comparison) {
        message_images(out, comparison);
        text_append(out, "\n");
        put_images(out, comparison);
        list_updates(out, comparison, UPDATE_WRITTEN, "accepted");
        list_updates(out, comparison, UPDATE_REMOVED, "removed");
        list_updates(out, comparison, UPDATE_KEPT, "kept");
    }
    if (!result.runs)
        return;
    text_append(out, "%s", comparison ? "In the runs, " : "");
    message_runs(out, result.runs);
    text_append(out, "\n");
    message_motion(out, result.runs);
    message_look(out, result.runs);
}
