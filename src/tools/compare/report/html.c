// The HTML report: the worst pairs with their heat maps, charts by frame, and a table of metrics.
#include "core/base/escape.h"
#include "io/image/png_file.h"
#include "tools/compare/images/heat_map.h"
#include "tools/compare/report/html_parts.h"
#include "tools/compare/report/messages.h"
#include "tools/compare/report/report.h"

#include <resolv.h> // b64_ntop

// No more pairs are embedded past this size, so that the page stays easy to send and open.
enum { MAX_EMBEDDED_BYTES = 24 << 20, MAX_ROWS = 1000 };

typedef struct {
    const Comparison *comparison;
    Cpu cpu;
    size_t worst_shown;
    PairBuffers buffers;
    Bytes text; // scratch for text that is yet to be escaped
} HtmlReport;

static void put_base64(Bytes *out, const Bytes *data) {
    size_t length = (data->count + 2) / 3 * 4;
    ARRAY_RESERVE(*out, out->count + length + 1);
    b64_ntop(data->items, data->count, (char *)out->items + out->count, length + 1);
    out->count += length;
}

static void put_image(Bytes *out, const char *role, const Bytes *file) {
    text_append(out, "<img class=\"%s\" alt=\"%s\" src=\"data:image/png;base64,", role, role);
    put_base64(out, file);
    text_append(out, "\">\n");
}

static void put_badge(Bytes *out, bool passes) {
    text_append(out, "<span class=\"badge%s</span>", passes ? "\">PASS" : " fail\">FAIL");
}

static void put_value(Bytes *out, HtmlReport *report, const ImagePair *pair, Metric metric,
                      bool with_limit) {
    text_append(out, "<td%s>", pair->broken >> metric & 1 ? " class=\"fail\"" : "");
    message_value(out, metric, pair->metrics.values[metric]);
    if (with_limit && report->comparison->thresholds.given[metric]) {
        text_append(out, "<small>");
        message_limit(out, report->comparison, pair, metric);
        text_append(out, "</small>");
    }
    text_append(out, "</td>");
}

static void put_viewer(Bytes *out, const HtmlReport *report, const ImagePair *pair,
                       const Bytes *heat) {
    enum { SMALL_WIDTH = 400, MAX_HEIGHT = 700 };
    double width = pair->widths[0], height = pair->heights[0];
    PixelRect region = pair->metrics.worst;
    text_append(out, "<div><div class=\"viewer%s\" style=\"max-width:%.0fpx\">\n",
                width <= SMALL_WIDTH ? " small" : "", ceil(MAX_HEIGHT * width / height));
    put_image(out, "reference", &report->buffers.files[SIDE_REFERENCE]);
    put_image(out, "new", &report->buffers.files[SIDE_NEW]);
    put_image(out, "heat", heat);
    if (region.width)
        text_append(out,
                    "<div class=\"region\" "
                    "style=\"left:%.3f%%;top:%.3f%%;width:%.3f%%;height:%.3f%%\"></div>",
                    100 * region.x / width, 100 * region.y / height, 100 * region.width / width,
                    100 * region.height / height);
    text_append(
        out, "<div class=\"cut\"></div><input type=\"range\" min=\"0\" max=\"100\" "
             "step=\"any\" value=\"50\" autocomplete=\"off\" aria-label=\"the cut between the "
             "pictures\"></div>\n"
             "<div class=\"under\"><span>reference</span><label><input type=\"checkbox\" "
             "autocomplete=\"off\"> "
             "heat map: FLIP from 0<span class=\"ramp\" style=\"background:linear-gradient(90deg");
    for (size_t stop = 0; stop < HEAT_STOPS; stop++)
        text_append(out, ",rgb(%d,%d,%d)", HEAT_COLORS[stop][0], HEAT_COLORS[stop][1],
                    HEAT_COLORS[stop][2]);
    text_append(out, ")\"></span>to 1</label><span>new</span></div></div>\n");
}

static void put_details(Bytes *out, HtmlReport *report, const WorstPair *worst_pair) {
    static const char *const captions[] = {"reference", "new", "FLIP error"};
    const ImagePair *pair = worst_pair->pair;
    text_append(out, "<div>");
    if (metrics_differ(&pair->metrics)) {
        text_append(out, "<div class=\"zooms\">");
        for (size_t i = 0; i < COUNT_OF(captions); i++)
            text_append(out,
                        "<figure><canvas width=\"256\" height=\"256\"></canvas><figcaption>%s"
                        "</figcaption></figure>",
                        captions[i]);
        text_append(out, "</div>\n<p><span class=\"soft\">Worst region:</span> ");
        message_rect(out, pair->metrics.worst);
        for (size_t i = 0; i < worst_pair->pick_count; i++) {
            text_append(out, "<br><span class=\"soft\">Shows:</span> ");
            message_region_bodies(&report->text, &worst_pair->picks[i]);
            html_put_text(out, &report->text);
        }
        text_append(out, "</p>\n");
    }
    text_append(out, "<table>");
    for (Metric metric = 0; metric < METRIC_COUNT; metric++) {
        text_append(out, "<tr><th>%s</th>", METRIC_INFO[metric].label);
        put_value(out, report, pair, metric, true);
        text_append(out, "</tr>\n");
    }
    text_append(out, "</table></div>");
}

static int min_int(int a, int b) { return a < b ? a : b; }

// A square around the worst region, with some context.
static PixelRect zoom_of(const ImagePair *pair) {
    enum { PADDING = 28 };
    PixelRect region = pair->metrics.worst;
    int side = min_int(PADDING + 2 * region.width, min_int(pair->widths[0], pair->heights[0]));
    int x = min_int(region.x + (region.width - side) / 2, pair->widths[0] - side);
    int y = min_int(region.y + (region.height - side) / 2, pair->heights[0] - side);
    return (PixelRect){x < 0 ? 0 : x, y < 0 ? 0 : y, side, side};
}

static bool put_measured(Bytes *out, HtmlReport *report, const WorstPair *worst_pair,
                         Error *error) {
    Image map = {0};
    Bytes heat = {0};
    heat_map_draw(report->comparison, &report->buffers, report->cpu, &map);
    bool ok = png_encode(&map, report->cpu.pool, &heat, error);
    PixelRect zoom = zoom_of(worst_pair->pair);
    text_append(out, "<div class=\"pair\" data-zoom=\"%d %d %d\">", zoom.x, zoom.y, zoom.width);
    put_viewer(out, report, worst_pair->pair, &heat);
    put_details(out, report, worst_pair);
    text_append(out, "</div>");
    free(map.pixels.items);
    free(heat.items);
    return ok;
}

static void put_resized(Bytes *out, const HtmlReport *report, const ImagePair *pair) {
    text_append(out, "<div class=\"sizes\">");
    for (PairSide side = 0; side < SIDES; side++) {
        const char *role = side == SIDE_NEW ? "new" : "reference";
        text_append(out, "<figure>");
        put_image(out, role, &report->buffers.files[side]);
        text_append(out, "<figcaption>%s: %dx%d</figcaption></figure>", role, pair->widths[side],
                    pair->heights[side]);
    }
    text_append(out, "</div>");
}

static bool put_worst_pair(Bytes *out, HtmlReport *report, const WorstPair *worst_pair,
                           Error *error) {
    const ImagePair *pair = worst_pair->pair;
    if (!comparison_load(report->comparison, pair, true, &report->buffers, error))
        return false;
    text_append(out, "<section id=\"worst%zu\"><h2>", report->worst_shown++);
    put_badge(out, pair_passes(pair));
    escape_markup(out, pair->name);
    text_append(out, "</h2>\n");
    if (pair->kind == PAIR_RESIZED)
        put_resized(out, report, pair);
    bool ok = pair->kind == PAIR_RESIZED || put_measured(out, report, worst_pair, error);
    text_append(out, "</section>\n");
    return ok;
}

// The failures, or else the pair that comes nearest to failing.
static bool put_worst_pairs(Bytes *out, HtmlReport *report, Error *error) {
    const Comparison *comparison = report->comparison;
    const ImagePair *first = comparison->pairs.items;
    if (!comparison->worst_pair_count && first->kind == PAIR_MEASURED)
        return put_worst_pair(out, report, &(WorstPair){first}, error);
    bool ok = true;
    for (size_t i = 0; ok && i < comparison->worst_pair_count && out->count < MAX_EMBEDDED_BYTES;
         i++)
        if (i == 0 || !pair_passes(comparison->worst_pairs[i].pair))
            ok = put_worst_pair(out, report, &comparison->worst_pairs[i], error);
    return ok;
}

static void put_row(Bytes *out, HtmlReport *report, const ImagePair *pair) {
    const WorstPair *worst_pair = comparison_find_worst(report->comparison, pair);
    size_t link =
        worst_pair ? (size_t)(worst_pair - report->comparison->worst_pairs) : MAX_WORST_PAIRS;
    text_append(out, "<tr><td%s><a", pair_passes(pair) ? "" : " class=\"fail\"");
    if (link < report->worst_shown)
        text_append(out, " href=\"#worst%zu\"", link);
    text_append(out, ">");
    escape_markup(out, pair->name);
    text_append(out, "</a></td>");
    for (Metric metric = 0; pair->kind == PAIR_MEASURED && metric < METRIC_COUNT; metric++)
        put_value(out, report, pair, metric, false);
    if (pair->kind != PAIR_MEASURED) {
        text_append(out, "<td colspan=\"%d\">", METRIC_COUNT);
        message_pair(&report->text, report->comparison, pair);
        html_put_text(out, &report->text);
        text_append(out, "</td>");
    }
    text_append(out, "</tr>\n");
}

static void put_table(Bytes *out, HtmlReport *report) {
    const Comparison *comparison = report->comparison;
    text_append(out, "<section><h2>Frames, failures first</h2><table><tr><th>frame</th>");
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        text_append(out, "<th>%s</th>", METRIC_INFO[metric].label);
    text_append(out, "</tr>\n");
    size_t rows = 0;
    for (int passing = 0; passing < 2; passing++)
        for (size_t i = 0; i < comparison->pairs.count; i++)
            if (pair_passes(&comparison->pairs.items[i]) == passing && rows++ < MAX_ROWS)
                put_row(out, report, &comparison->pairs.items[i]);
    if (rows > MAX_ROWS)
        text_append(out, "<tr><td colspan=\"%d\">and %zu more, which --json lists</td></tr>",
                    METRIC_COUNT + 1, rows - MAX_ROWS);
    text_append(out, "</table></section>\n");
}

static void put_heading(Bytes *out, HtmlReport *report) {
    const Comparison *comparison = report->comparison;
    text_append(out, "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
                     "<meta name=\"viewport\" content=\"width=device-width\">\n<title>");
    message_images(&report->text, comparison);
    html_put_text(out, &report->text);
    text_append(out, "</title>\n<style>\n%s</style></head><body>\n<h1>", HTML_STYLE);
    put_badge(out, !comparison->failures);
    message_images(&report->text, comparison);
    html_put_text(out, &report->text);
    text_append(out, "</h1>\n<p><span class=\"soft\">Reference:</span> ");
    escape_markup(out, comparison->paths[SIDE_REFERENCE]);
    text_append(out, " &emsp; <span class=\"soft\">New:</span> ");
    escape_markup(out, comparison->paths[SIDE_NEW]);
    text_append(out, "</p>\n");
}

static void put_runs(Bytes *out, HtmlReport *report, const RunChange *change) {
    text_append(out, "<section><h2>In the runs, ");
    message_runs(out, change);
    text_append(out, "</h2><pre>");
    message_motion(&report->text, change);
    message_look(&report->text, change);
    html_put_text(out, &report->text);
    text_append(out, "</pre></section>\n");
}

bool report_html(CompareResult result, Cpu cpu, Bytes *out, Error *error) {
    const Comparison *comparison = result.images;
    HtmlReport report = {comparison, cpu};
    // First, since the charts link to as many of these as fit.
    Bytes sections = {0};
    bool ok = put_worst_pairs(&sections, &report, error);
    put_heading(out, &report);
    if (result.runs)
        put_runs(out, &report, result.runs);
    if (comparison->of_folders) {
        text_append(out, "<section><h2>Error by frame</h2>\n");
        html_chart(out, comparison, METRIC_REGION, report.worst_shown);
        html_chart(out, comparison, METRIC_FLIP, report.worst_shown);
        text_append(out, "<span class=\"soft\">Red frames fail. Amber ones are missing, unreadable "
                         "or of another size.</span></section>\n");
    }
    bytes_append(out, sections.items, sections.count);
    if (comparison->of_folders || !report.worst_shown)
        put_table(out, &report);
    text_append(out, "<script>\n%s</script></body></html>\n", HTML_SCRIPT);
    free(sections.items);
    free(report.text.items);
    pair_buffers_free(&report.buffers);
    return ok;
}
