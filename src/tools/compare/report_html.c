#include "io/image/png_file.h"
#include "tools/compare/escape.h"
#include "tools/compare/heat_map.h"
#include "tools/compare/messages.h"
#include "tools/compare/page.h"
#include "tools/compare/report.h"

// No more exhibits are added once they pass this, so that the page stays easy to send and open.
enum { MAX_EXHIBIT_BYTES = 24 << 20, MAX_ROWS = 1000 };

typedef struct {
    const Comparison *comparison;
    Cpu cpu;
    size_t exhibits_shown;
    PairBuffers buffers;
    Bytes text; // plain, on its way to becoming markup
} Page;

static void put_base64(Bytes *out, const Bytes *data) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    ARRAY_RESERVE(*out, out->count + data->count / 3 * 4 + 4);
    for (size_t start = 0; start < data->count; start += 3) {
        size_t left = data->count - start;
        uint32_t bits = 0;
        for (size_t i = 0; i < 3; i++)
            bits = bits << 8 | (i < left ? data->items[start + i] : 0);
        for (size_t i = 0; i < 4; i++)
            out->items[out->count++] =
                (uint8_t)(i <= left ? digits[bits >> (18 - 6 * i) & 63] : '=');
    }
}

static void put_picture(Bytes *out, const char *role, const Bytes *file) {
    text_append(out, "<img class=\"%s\" alt=\"%s\" src=\"data:image/png;base64,", role, role);
    put_base64(out, file);
    text_append(out, "\">\n");
}

static void put_badge(Bytes *out, bool passes) {
    text_append(out, "<span class=\"badge%s</span>", passes ? "\">PASS" : " fail\">FAIL");
}

static void put_value(Bytes *out, Page *page, const Pair *pair, Measure measure, bool with_limit) {
    text_append(out, "<td%s>", pair->broken >> measure & 1 ? " class=\"fail\"" : "");
    word_value(out, measure, pair->metrics.values[measure]);
    if (with_limit && page->comparison->thresholds.given[measure]) {
        text_append(out, "<small>");
        word_limit(out, page->comparison, pair, measure);
        text_append(out, "</small>");
    }
    text_append(out, "</td>");
}

static void put_stage(Bytes *out, const Page *page, const Pair *pair, const Bytes *heat) {
    enum { SMALL_WIDTH = 400, MAX_HEIGHT = 700 };
    double width = pair->widths[0], height = pair->heights[0];
    Area spot = pair->metrics.worst;
    text_append(out, "<div><div class=\"stage%s\" style=\"max-width:%.0fpx\">\n",
                width <= SMALL_WIDTH ? " small" : "", ceil(MAX_HEIGHT * width / height));
    put_picture(out, "reference", &page->buffers.files[SIDE_REFERENCE]);
    put_picture(out, "new", &page->buffers.files[SIDE_NEW]);
    put_picture(out, "heat", heat);
    if (spot.width)
        text_append(out,
                    "<div class=\"spot\" "
                    "style=\"left:%.3f%%;top:%.3f%%;width:%.3f%%;height:%.3f%%\"></div>",
                    100 * spot.x / width, 100 * spot.y / height, 100 * spot.width / width,
                    100 * spot.height / height);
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

static void put_findings(Bytes *out, Page *page, const Exhibit *exhibit) {
    static const char *const captions[] = {"reference", "new", "FLIP error"};
    const Pair *pair = exhibit->pair;
    text_append(out, "<div>");
    if (metrics_differ(&pair->metrics)) {
        text_append(out, "<div class=\"zooms\">");
        for (size_t i = 0; i < COUNT_OF(captions); i++)
            text_append(out,
                        "<figure><canvas width=\"256\" height=\"256\"></canvas><figcaption>%s"
                        "</figcaption></figure>",
                        captions[i]);
        text_append(out, "</div>\n<p><span class=\"soft\">Worst region:</span> ");
        word_area(out, pair->metrics.worst);
        for (size_t i = 0; i < exhibit->witness_count; i++) {
            text_append(out, "<br><span class=\"soft\">Shows:</span> ");
            word_witness(&page->text, &exhibit->witnesses[i]);
            page_put(out, &page->text);
        }
        text_append(out, "</p>\n");
    }
    text_append(out, "<table>");
    for (Measure measure = 0; measure < MEASURES; measure++) {
        text_append(out, "<tr><th>%s</th>", MEASURE_INFO[measure].label);
        put_value(out, page, pair, measure, true);
        text_append(out, "</tr>\n");
    }
    text_append(out, "</table></div>");
}

static int least(int a, int b) { return a < b ? a : b; }

// A square round the worst region, with room to see what is near it.
static Area zoom_of(const Pair *pair) {
    enum { OCCLUDERS = 28 };
    Area spot = pair->metrics.worst;
    int side = least(OCCLUDERS + 2 * spot.width, least(pair->widths[0], pair->heights[0]));
    int x = least(spot.x + (spot.width - side) / 2, pair->widths[0] - side);
    int y = least(spot.y + (spot.height - side) / 2, pair->heights[0] - side);
    return (Area){x < 0 ? 0 : x, y < 0 ? 0 : y, side, side};
}

static bool put_measured(Bytes *out, Page *page, const Exhibit *exhibit, Error *error) {
    Image map = {0};
    Bytes heat = {0};
    heat_map_draw(page->comparison, &page->buffers, page->cpu, &map);
    bool ok = png_encode(&map, &heat, error);
    Area zoom = zoom_of(exhibit->pair);
    text_append(out, "<div class=\"exhibit\" data-zoom=\"%d %d %d\">", zoom.x, zoom.y, zoom.width);
    put_stage(out, page, exhibit->pair, &heat);
    put_findings(out, page, exhibit);
    text_append(out, "</div>");
    free(map.pixels.items);
    free(heat.items);
    return ok;
}

static void put_resized(Bytes *out, const Page *page, const Pair *pair) {
    text_append(out, "<div class=\"sizes\">");
    for (PairSide side = 0; side < SIDES; side++) {
        const char *role = side == SIDE_NEW ? "new" : "reference";
        text_append(out, "<figure>");
        put_picture(out, role, &page->buffers.files[side]);
        text_append(out, "<figcaption>%s: %dx%d</figcaption></figure>", role, pair->widths[side],
                    pair->heights[side]);
    }
    text_append(out, "</div>");
}

static bool put_exhibit(Bytes *out, Page *page, const Exhibit *exhibit, Error *error) {
    const Pair *pair = exhibit->pair;
    if (!comparison_load(page->comparison, pair, true, &page->buffers, error))
        return false;
    text_append(out, "<section id=\"worst%zu\"><h2>", page->exhibits_shown++);
    put_badge(out, pair_passes(pair));
    escape_markup(out, pair->name);
    text_append(out, "</h2>\n");
    if (pair->kind == PAIR_RESIZED)
        put_resized(out, page, pair);
    bool ok = pair->kind == PAIR_RESIZED || put_measured(out, page, exhibit, error);
    text_append(out, "</section>\n");
    return ok;
}

// The failures, or else the one pair that comes nearest.
static bool put_exhibits(Bytes *out, Page *page, Error *error) {
    const Comparison *comparison = page->comparison;
    const Pair *first = comparison->pairs.items;
    if (!comparison->exhibit_count && first->kind == PAIR_MEASURED)
        return put_exhibit(out, page, &(Exhibit){first}, error);
    bool ok = true;
    for (size_t i = 0; ok && i < comparison->exhibit_count && out->count < MAX_EXHIBIT_BYTES; i++)
        if (i == 0 || !pair_passes(comparison->exhibits[i].pair))
            ok = put_exhibit(out, page, &comparison->exhibits[i], error);
    return ok;
}

static void put_row(Bytes *out, Page *page, const Pair *pair) {
    const Exhibit *exhibit = exhibit_of(page->comparison, pair);
    size_t link = exhibit ? (size_t)(exhibit - page->comparison->exhibits) : MAX_EXHIBITS;
    text_append(out, "<tr><td%s><a", pair_passes(pair) ? "" : " class=\"fail\"");
    if (link < page->exhibits_shown)
        text_append(out, " href=\"#worst%zu\"", link);
    text_append(out, ">");
    escape_markup(out, pair->name);
    text_append(out, "</a></td>");
    for (Measure measure = 0; pair->kind == PAIR_MEASURED && measure < MEASURES; measure++)
        put_value(out, page, pair, measure, false);
    if (pair->kind != PAIR_MEASURED) {
        text_append(out, "<td colspan=\"%d\">", MEASURES);
        word_pair(&page->text, page->comparison, pair);
        page_put(out, &page->text);
        text_append(out, "</td>");
    }
    text_append(out, "</tr>\n");
}

static void put_table(Bytes *out, Page *page) {
    const Comparison *comparison = page->comparison;
    text_append(out, "<section><h2>Frames, failures first</h2><table><tr><th>frame</th>");
    for (Measure measure = 0; measure < MEASURES; measure++)
        text_append(out, "<th>%s</th>", MEASURE_INFO[measure].label);
    text_append(out, "</tr>\n");
    size_t rows = 0;
    for (int passing = 0; passing < 2; passing++)
        for (size_t i = 0; i < comparison->pairs.count; i++)
            if (pair_passes(&comparison->pairs.items[i]) == passing && rows++ < MAX_ROWS)
                put_row(out, page, &comparison->pairs.items[i]);
    if (rows > MAX_ROWS)
        text_append(out, "<tr><td colspan=\"%d\">and %zu more, which --json lists</td></tr>",
                    MEASURES + 1, rows - MAX_ROWS);
    text_append(out, "</table></section>\n");
}

static void put_heading(Bytes *out, Page *page) {
    const Comparison *comparison = page->comparison;
    text_append(out, "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
                     "<meta name=\"viewport\" content=\"width=device-width\">\n<title>");
    word_pictures(&page->text, comparison);
    page_put(out, &page->text);
    text_append(out, "</title>\n<style>\n%s</style></head><body>\n<h1>", PAGE_STYLE);
    put_badge(out, !comparison->failures);
    word_pictures(&page->text, comparison);
    page_put(out, &page->text);
    text_append(out, "</h1>\n<p><span class=\"soft\">Reference:</span> ");
    escape_markup(out, comparison->paths[SIDE_REFERENCE]);
    text_append(out, " &emsp; <span class=\"soft\">New:</span> ");
    escape_markup(out, comparison->paths[SIDE_NEW]);
    text_append(out, "</p>\n");
}

static void put_runs(Bytes *out, Page *page, const RunChange *change) {
    text_append(out, "<section><h2>In the runs, ");
    word_runs(out, change);
    text_append(out, "</h2><pre>");
    word_motion(&page->text, change);
    word_look(&page->text, change);
    page_put(out, &page->text);
    text_append(out, "</pre></section>\n");
}

bool report_html(Findings findings, Cpu cpu, Bytes *out, Error *error) {
    const Comparison *comparison = findings.pictures;
    Page page = {comparison, cpu};
    // First, since the plots link to as many exhibits as fit.
    Bytes exhibits = {0};
    bool ok = put_exhibits(&exhibits, &page, error);
    put_heading(out, &page);
    if (findings.runs)
        put_runs(out, &page, findings.runs);
    if (comparison->of_folders) {
        text_append(out, "<section><h2>Error by frame</h2>\n");
        page_plot(out, comparison, MEASURE_REGION, page.exhibits_shown);
        page_plot(out, comparison, MEASURE_FLIP, page.exhibits_shown);
        text_append(out, "<span class=\"soft\">Red frames fail. Amber ones are missing, unreadable "
                         "or of another size.</span></section>\n");
    }
    bytes_append(out, exhibits.items, exhibits.count);
    if (comparison->of_folders || !page.exhibits_shown)
        put_table(out, &page);
    text_append(out, "<script>\n%s</script></body></html>\n", PAGE_SCRIPT);
    free(exhibits.items);
    free(page.text.items);
    pair_buffers_free(&page.buffers);
    return ok;
}
