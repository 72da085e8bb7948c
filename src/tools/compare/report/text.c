// The text report, for a terminal.
#include "tools/compare/escape.h"
#include "tools/compare/messages.h"
#include "tools/compare/report.h"
#include "tools/compare/update.h"

enum { MAX_LISTED = 5 };

static void list_pair(Bytes *out, const char *label, const Comparison *comparison,
                      const Pair *pair) {
    word_label(out, label);
    escape_plain(out, pair->name);
    text_append(out, ": ");
    message_pair(out, comparison, pair);
    text_append(out, "\n");
}

// A few of each kind, so that many of one cannot hide another.
static void list_failures(Bytes *out, const Comparison *comparison, const Pair *worst) {
    size_t counts[PAIR_KINDS] = {0}, unlisted = 0;
    const char *label = worst ? "also failing" : "failing";
    for (size_t i = 0; i < comparison->pairs.count; i++) {
        const Pair *pair = &comparison->pairs.items[i];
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
        word_label(out, "");
        text_append(out, "and %zu more\n", unlisted);
    }
}

static void put_images(Bytes *out, const Comparison *comparison) {
    const Pair *worst = comparison->exhibit_count ? comparison->exhibits[0].pair : NULL;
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
        const Pair *pair = &comparison->pairs.items[i];
        if (pair->update != update || count++ >= MAX_LISTED)
            continue;
        if (count == 1)
            word_label(out, label);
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

void report_verdict(Findings findings, Bytes *out) {
    const Comparison *comparison = findings.pictures;
    bool was_updated = comparison && comparison->failures && update_has_settled(comparison);
    text_append(out, "%s: ", was_updated ? "UPDATED" : findings_pass(findings) ? "PASS" : "FAIL");
    if (comparison) {
        message_images(out, comparison);
        text_append(out, "\n");
        put_images(out, comparison);
        list_updates(out, comparison, UPDATE_WRITTEN, "accepted");
        list_updates(out, comparison, UPDATE_REMOVED, "removed");
        list_updates(out, comparison, UPDATE_KEPT, "kept");
    }
    if (!findings.runs)
        return;
    text_append(out, "%s", comparison ? "In the runs, " : "");
    word_runs(out, findings.runs);
    text_append(out, "\n");
    word_motion(out, findings.runs);
    word_look(out, findings.runs);
}
