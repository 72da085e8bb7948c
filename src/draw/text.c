#include "draw/text.h"

#include "draw/fonts.h"

enum { REPLACEMENT = 0xfffd };

#define SLANT 0.2

static const cairo_user_data_key_t TRANSCRIPT_KEY;

typedef struct {
    uint32_t code;
    char bytes[5]; // valid UTF-8
} Character;

static Character take_character(const char **text) {
    const uint8_t *at = (const uint8_t *)*text;
    size_t length = text_character_bytes(at, strnlen(*text, 4));
    *text += length ? length : 1;
    Character character = {length > 1 ? at[0] & (0x7fU >> length) : at[0]};
    for (size_t i = 1; i < length; i++)
        character.code = character.code << 6 | (at[i] & 0x3fU);
    uint32_t code = character.code;
    if (!length || (code & 0xfffe) == 0xfffe || (code >= 0xfdd0 && code <= 0xfdef))
        return (Character){REPLACEMENT, "\uFFFD"};
    if (code < ' ' || (code >= 0x7f && code < 0xa0))
        return (Character){' ', " "};
    memcpy(character.bytes, at, length);
    return character;
}

static double width_of_part(const char *text, const char *end, TextStyle style) {
    double width = 0;
    for (uint32_t before = 0; text < end;) {
        uint32_t code = take_character(&text).code;
        width += fonts_kerning(before, code, style.bold) + fonts_letter(code, style.bold).advance;
        before = code;
    }
    return width * style.size;
}

uint32_t lettering_missing(const char *text) {
    while (*text) {
        uint32_t code = take_character(&text).code;
        if (!fonts_letter(code, false).index)
            return code;
    }
    return 0;
}

double lettering_width(const char *text, TextStyle style) {
    return width_of_part(text, text + strlen(text), style);
}

// Letters in a row from one font.
typedef struct {
    cairo_font_face_t *face;
    ARRAY(cairo_glyph_t) glyphs;
    ARRAY(cairo_text_cluster_t) clusters;
    Bytes text;
} Run;

typedef enum { PASS_HALO, PASS_LETTERS } Pass;

static void flush_run(cairo_t *cr, Run *run, TextStyle style, Pass pass) {
    int count = (int)run->glyphs.count;
    if (!count)
        return;
    cairo.set_font_face(cr, run->face);
    if (pass == PASS_HALO) {
        cairo.glyph_path(cr, run->glyphs.items, count);
        pen_set(cr, style.halo_color, 2 * style.halo, DASH_NONE);
        cairo.stroke(cr);
    } else if (cairo.surface_get_type(cairo.get_target(cr)) == CAIRO_SURFACE_TYPE_IMAGE) {
        // As glyphs, cairo would move each letter to a whole pixel.
        cairo.glyph_path(cr, run->glyphs.items, count);
        cairo.fill(cr);
    } else {
        cairo.show_text_glyphs(cr, (const char *)run->text.items, (int)run->text.count,
                               run->glyphs.items, count, run->clusters.items, count, 0);
    }
    run->glyphs.count = run->clusters.count = run->text.count = 0;
}

static void draw_pass(cairo_t *cr, const char *text, TextStyle style, Pass pass) {
    Transcript *transcript = cairo.get_user_data(cr, &TRANSCRIPT_KEY);
    Run run = {0};
    double x = 0;
    pen_color(cr, style.color);
    for (uint32_t before = 0; *text;) {
        Character character = take_character(&text);
        Letter letter = fonts_letter(character.code, style.bold);
        if (!letter.index && transcript)
            transcript->missing = character.code;
        if (letter.face != run.face)
            flush_run(cr, &run, style, pass);
        run.face = letter.face;
        x += style.size * fonts_kerning(before, character.code, style.bold);
        ARRAY_PUSH(run.glyphs, (cairo_glyph_t){letter.index, x, 0});
        ARRAY_PUSH(run.clusters, (cairo_text_cluster_t){(int)strlen(character.bytes), 1});
        text_append(&run.text, "%s", character.bytes);
        x += style.size * letter.advance;
        before = character.code;
    }
    flush_run(cr, &run, style, pass);
    free(run.glyphs.items);
    free(run.clusters.items);
    free(run.text.items);
}

void lettering_append_xml(Bytes *xml, const char *text) {
    while (*text) {
        Character character = take_character(&text);
        uint32_t code = character.code;
        text_append(xml, "%s",
                    code == '<'   ? "&lt;"
                    : code == '>' ? "&gt;"
                    : code == '&' ? "&amp;"
                                  : character.bytes);
    }
}

static void transcribe(cairo_t *cr, const char *text, TextStyle style) {
    Transcript *transcript = cairo.get_user_data(cr, &TRANSCRIPT_KEY);
    if (!transcript)
        return;
    Point origin = {0, 0}, along = {1, 0};
    cairo.user_to_device(cr, &origin.x, &origin.y);
    cairo.user_to_device_distance(cr, &along.x, &along.y);
    text_append(&transcript->svg,
                "<text transform=\"matrix(%.4f %.4f %.4f %.4f %.2f %.2f)\" font-size=\"%.2f\"%s>",
                along.x, along.y, 0 - along.y, along.x, origin.x, origin.y, style.size,
                style.bold ? " font-weight=\"bold\"" : "");
    lettering_append_xml(&transcript->svg, text);
    text_append(&transcript->svg, "</text>\n");
}

void lettering_transcribe(cairo_t *cr, Transcript *transcript) {
    cairo.set_user_data(cr, &TRANSCRIPT_KEY, transcript, NULL);
}

void lettering_draw(cairo_t *cr, const char *text, Point at, TextStyle style) {
    if (!*text || !(style.size > 0))
        return;
    cairo.save(cr);
    cairo.new_path(cr);
    cairo.translate(cr, at.x, at.y);
    if (style.upward)
        cairo.rotate(cr, -PI / 2);
    cairo.translate(cr, -lettering_width(text, style) * (int)style.align / 2, 0);
    cairo_font_options_t *options = cairo.font_options_create();
    cairo.font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    cairo.font_options_set_hint_style(options, CAIRO_HINT_STYLE_NONE);
    cairo.font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_OFF);
    cairo.set_font_options(cr, options);
    cairo.font_options_destroy(options);
    cairo.set_font_matrix(cr, &(cairo_matrix_t){.xx = style.size,
                                                .xy = style.italic ? -SLANT * style.size : 0,
                                                .yy = style.size});
    cairo.set_fill_rule(cr, CAIRO_FILL_RULE_WINDING);
    if (style.halo > 0)
        draw_pass(cr, text, style, PASS_HALO);
    draw_pass(cr, text, style, PASS_LETTERS);
    transcribe(cr, text, style);
    cairo.restore(cr);
}

TextStyle lettering_fit(const char *text, TextStyle style, double width) {
    double natural = lettering_width(text, style);
    if (natural > width)
        style.size *= scalar_max(width, 0) / natural;
    return style;
}

// Where the line that starts here ends. It has at least one character, unless it is empty.
static const char *line_end(const char *text, TextStyle style, double width) {
    const char *end = text, *gap = NULL;
    while (*end && *end != '\n') {
        const char *next = end;
        take_character(&next);
        gap = *end == ' ' && end > text ? end : gap;
        if (end > text && width_of_part(text, next, style) > width * (1 + 1e-9))
            return gap ? gap : end;
        end = next;
    }
    return end;
}

Texts lettering_wrap(const char *text, TextStyle style, double width) {
    Texts lines = {0};
    while (*text) {
        const char *end = line_end(text, style, width);
        ARRAY_PUSH(lines, text_format("%.*s", (int)(end - text), text));
        text = end + (*end == ' ' || *end == '\n');
    }
    return lines;
}

double lettering_paragraph(cairo_t *cr, const char *text, Rect box, TextStyle style) {
    Texts lines = lettering_wrap(text, style, box.width);
    for (size_t i = 0; cr && i < lines.count; i++)
        lettering_draw(cr, lines.items[i],
                       (Point){box.x + box.width * (int)style.align / 2,
                               box.y + style.size * (LEADING * (double)i + 1)},
                       style);
    double height = style.size * LEADING * (double)lines.count;
    texts_free(&lines);
    return height;
}
