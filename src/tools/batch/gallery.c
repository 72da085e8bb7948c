#include "tools/batch/gallery.h"

#include "core/base/clock.h"
#include "core/base/escape.h"
#include "core/base/path.h"
#include "tools/movie/frame_folder.h"

#include <ctype.h>

static const char STYLE[] =
    ":root{color-scheme:light dark;--page:#f5f6f8;--card:#fff;--text:#1c222b;--soft:#626c7a;\n"
    " --rule:#dde1e7;--fail:#cf3631;--warn:#9a6200}\n"
    "@media(prefers-color-scheme:dark){:root{--page:#12151a;--card:#1c2129;--text:#e6e9ee;\n"
    " --soft:#97a1b0;--rule:#323a46;--fail:#f0645d;--warn:#e0a94a}}\n"
    "body{margin:0 auto;padding:28px 24px;max-width:1500px;background:var(--page);\n"
    " color:var(--text);font:14px/1.5 system-ui,sans-serif;overflow-wrap:anywhere}\n"
    "h1{font-size:22px;margin:0}h2{font-size:17px;margin:28px 0 10px}a{color:inherit}\n"
    "p{margin:6px 0 0}.soft,th{color:var(--soft);font-weight:400}\n"
    ".failed{color:var(--fail)}.warning{color:var(--warn)}\n"
    "section{display:grid;grid-template-columns:repeat(auto-fill,minmax(320px,1fr));gap:16px}\n"
    "figure{margin:0;overflow:hidden;background:var(--card);border:1px solid var(--rule);\n"
    " border-radius:10px}figcaption{padding:10px 14px 12px}\n"
    "video,img{display:block;width:100%;height:auto;background:#fff}\n"
    ".blank{display:grid;place-items:center;aspect-ratio:16/9;background:var(--rule);\n"
    " font-size:16px}\n"
    "table{width:100%;border-collapse:collapse}th{text-align:left}\n"
    "td{text-align:right;font-weight:600}td small{display:block;font-weight:400}\n";

// Always relative, and with nothing that a browser could take for a scheme, a query or markup.
static void append_link(Bytes *out, const char *attribute, const char *path) {
    text_append(out, " %s=\"", attribute);
    for (const unsigned char *at = (const unsigned char *)path; *at; at++)
        text_append(out, isalnum(*at) || strchr("./-_=,", *at) ? "%c" : "%%%02X", *at);
    text_append(out, "\"");
}

static void append_element(Bytes *out, const char *start, const char *text, const char *end) {
    text_append(out, "%s", start);
    escape_markup(out, text);
    text_append(out, "%s", end);
}

static bool has_output(const Job *job) {
    return job->status == JOB_DONE || job->status == JOB_UP_TO_DATE;
}

static void append_preview(Bytes *out, const Job *job) {
    if (!has_output(job)) { // a file of that name would be an older run's
        const char *status = JOB_STATUS_NAMES[job->status];
        text_append(out, "<div class=\"blank %s\">%s</div>", status, status);
    } else if (job->entry->type == JOB_MOVIE && !path_has_extension(job->file, ".gif")) {
        char *poster = frame_path(job->folder, job->frames / 2);
        text_append(out, "<video controls loop muted preload=\"none\"");
        append_link(out, "poster", poster);
        append_link(out, "src", job->file);
        text_append(out, "></video>");
        free(poster);
    } else {
        text_append(out, "<a");
        append_link(out, "href", job->file);
        bool is_table = path_has_extension(job->file, ".csv");
        if (is_table || path_has_extension(job->file, ".pdf")) {
            text_append(out, " class=\"blank\">%s</a>", is_table ? "CSV" : "PDF");
            return;
        }
        text_append(out, "><img loading=\"lazy\"");
        append_link(out, "src", job->file);
        append_element(out, " alt=\"", job->name, "\"></a>");
    }
}

static void append_parameter(Bytes *out, const SweepParameter *parameter) {
    const char *json = parameter->json;
    bool is_plain_text = *json == '"' && !strchr(json, '\\');
    char *value = text_format("%.*s", (int)strlen(json) - 2 * is_plain_text, json + is_plain_text);
    append_element(out, "<tr><th>", parameter->path, "</th>");
    append_element(out, "<td>", parameter->label ? parameter->label : value, "");
    if (parameter->label)
        append_element(out, "<small class=\"soft\">", value, "</small>");
    text_append(out, "</td></tr>");
    free(value);
}

static void append_details(Bytes *out, const Job *job) {
    text_append(out, "<p class=\"soft\"><a");
    if (has_output(job))
        append_link(out, "href", job->file);
    append_element(out, ">", job->file, "</a>");
    if (job->entry->type != JOB_FIGURE)
        text_append(out, "<br>%d&times;%d, %s, %d sample%s", job->width, job->height,
                    MODE_NAMES[job->mode], job_samples(job), job_samples(job) == 1 ? "" : "s");
    if (job->entry->type == JOB_MOVIE && job->frames)
        text_append(out, ", %ld frames", job->frames);
    if (job->entry->type == JOB_STILL && job->frame != FRAME_UNKNOWN)
        text_append(out, ", frame %ld", job->frame);
    text_append(out, "</p>");
}

static void append_card(Bytes *out, const Job *job) {
    text_append(out, "<figure>");
    append_preview(out, job);
    text_append(out, "<figcaption><table>");
    for (size_t i = 0; i < job->parameters.count; i++)
        append_parameter(out, &job->parameters.items[i]);
    text_append(out, "</table>");
    append_details(out, job);
    if (job->error)
        append_element(out, "<p class=\"failed\">", job->error, "</p>");
    for (size_t i = 0; i < job->warnings.count; i++)
        append_element(out, "<p class=\"warning\">", job->warnings.items[i], "</p>");
    text_append(out, "</figcaption></figure>\n");
}

void gallery_html(const Batch *batch, Bytes *out) {
    text_append(out, "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
                     "<meta name=\"viewport\" content=\"width=device-width\">\n");
    append_element(out, "<title>", batch->title, "</title>\n");
    text_append(out, "<style>\n%s</style>\n", STYLE);
    append_element(out, "<h1>", batch->title, "</h1>\n");
    text_append(out, "<p class=\"%s\">", batch_count(batch, JOB_FAILED) ? "failed" : "soft");
    batch_format_counts(batch, out);
    text_append(out, " &middot; <a href=\"" BATCH_LOG "\">log</a> &middot; <a href=\"" BATCH_RESULT
                     "\">JSON</a></p>\n");
    // A sweep has a section to itself. Single jobs in a row share one.
    for (const Job *job = batch->jobs.items; job < batch->jobs.items + batch->jobs.count; job++) {
        bool is_first = job == batch->jobs.items;
        if (is_first ||
            (job[-1].entry != job->entry && (job[-1].parameters.count || job->parameters.count))) {
            append_element(out, is_first ? "<h2>" : "</section>\n<h2>",
                           job->parameters.count ? job->stem : "", "</h2>\n<section>\n");
        }
        append_card(out, job);
    }
    text_append(out, "</section>\n</html>\n");
}
