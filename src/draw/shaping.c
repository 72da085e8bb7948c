#include "draw/shaping.h"

#include "core/base/text.h"
#include "core/math/scalar.h"
#include "draw/fonts.h"

enum { UNITS_PER_EM = FONT_EM_PIXELS * PANGO_SCALE, CACHE_SIZE = 1024 };

static GMutex lock;

// Direct-mapped.
static struct {
    Hash key;
    PangoLayout *layout;
} cache[CACHE_SIZE];

// Returns the code point at *text and moves past it. An invalid byte gives a value past Unicode.
static gunichar next_character(const char **text) {
    gunichar code = glib.utf8_get_char_validated(*text, -1);
    *text += code > 0x10ffff ? 1 : code >= 0x10000 ? 4 : code >= 0x800 ? 3 : code >= 0x80 ? 2 : 1;
    return code;
}

void shaping_sanitize(const char *text, bool keep_newlines, Bytes *clean) {
    while (*text) {
        const char *start = text;
        gunichar code = next_character(&text);
        bool is_control =
            code < ' ' || (code >= 0x7f && code < 0xa0) || code == 0x2028 || code == 0x2029;
        if (code > 0x10ffff || (code & 0xfffe) == 0xfffe || (code >= 0xfdd0 && code <= 0xfdef))
            bytes_append(clean, "\uFFFD", strlen("\uFFFD"));
        else if (is_control && !(code == '\n' && keep_newlines))
            bytes_append(clean, " ", 1);
        else
            bytes_append(clean, start, (size_t)(text - start));
    }
    text_append(clean, "%s", "");
}

static void set_attribute(PangoAttrList *list, PangoAttribute *attribute, size_t start,
                          size_t end) {
    attribute->start_index = (guint)start;
    attribute->end_index = (guint)end;
    pango.attr_list_change(list, attribute);
}

static PangoAttrList *create_attributes(const char *text, Typeface face, bool bold, FontSet set) {
    PangoAttrList *list = pango.attr_list_new();
    pango.attr_list_change(list, pango.attr_insert_hyphens_new(false));
    if (face != FACE_PLAIN)
        pango.attr_list_change(list, pango.attr_family_new(typeface_families(face)));
    if (bold)
        pango.attr_list_change(list, pango.attr_weight_new(PANGO_WEIGHT_BOLD));
    for (const char *at = text; *at;) {
        size_t start = (size_t)(at - text);
        gunichar code = next_character(&at);
        size_t end = (size_t)(at - text);
        // A unit such as m/s stays on one line.
        if (code == '/' && *at && *at != ' ' && *at != '\n')
            set_attribute(list, pango.attr_allow_breaks_new(false), start, end + 1);
        // DejaVu lacks some of Urdu's letters, and a joined word must not mix two fonts.
        if (set != FONTS_PRIMARY &&
            ((code >= 0x600 && code < 0x700) || (code >= 0x750 && code < 0x780)))
            set_attribute(list, pango.attr_family_new(FONT_ARABIC_FAMILY), start, end);
    }
    return list;
}

// From 1.50 Pango aligns a line's runs on its first script's baseline, which lifts Latin letters
// after Chinese ones. These fonts are all drawn for one alphabetic baseline.
static void share_baseline(PangoLayout *layout) {
#if PANGO_VERSION_CHECK(1, 50, 0)
    for (GSList *lines = pango.layout_get_lines_readonly(layout); lines; lines = lines->next)
        for (GSList *runs = ((PangoLayoutLine *)lines->data)->runs; runs; runs = runs->next)
            ((PangoGlyphItem *)runs->data)->y_offset = 0;
#else
    (void)layout;
#endif
}

// `width` is in Pango's units, or -1.
static PangoLayout *create_layout(const char *text, Typeface face, bool bold, int width,
                                  FontSet set) {
    Bytes clean = {0};
    shaping_sanitize(text, width >= 0, &clean);
    PangoLayout *layout = pango.layout_new(fonts_context(set));
    pango.layout_set_text(layout, (const char *)clean.items, -1);
    PangoAttrList *attributes = create_attributes((const char *)clean.items, face, bold, set);
    pango.layout_set_attributes(layout, attributes);
    pango.attr_list_unref(attributes);
    pango.layout_set_wrap(layout, PANGO_WRAP_WORD_CHAR);
    pango.layout_set_width(layout, width);
    free(clean.items);
    share_baseline(layout);
    if (set != FONTS_PRIMARY || !shaping_missing_glyph(layout))
        return layout;
    glib.object_unref(layout);
    return create_layout(text, face, bold, width, FONTS_FALLBACK);
}

PangoLayout *shaping_begin(const char *text, Typeface face, bool bold, double wrap_width) {
    // Rounded, so that text wraps to its own measured width without a break.
    int width = wrap_width < 0 ? -1 : (int)(scalar_min(wrap_width, 1e5) * UNITS_PER_EM + 1e-3);
    Hash key = hash_combine(hash_text(text), (Hash){2 * (uint64_t)face + bold, (uint64_t)width});
    size_t slot = key.low % CACHE_SIZE;
    glib.mutex_lock(&lock);
    if (!hash_equal(cache[slot].key, key)) {
        if (cache[slot].layout)
            glib.object_unref(cache[slot].layout);
        cache[slot].layout = create_layout(text, face, bold, width,
                                           face == FACE_PLAIN ? FONTS_PRIMARY : FONTS_TITLES);
        cache[slot].key = key;
    }
    return cache[slot].layout;
}

void shaping_end(void) { glib.mutex_unlock(&lock); }

double shaping_line_width(PangoLayoutLine *line) {
    PangoRectangle logical;
    pango.layout_line_get_extents(line, NULL, &logical);
    return (double)logical.width / UNITS_PER_EM;
}

uint32_t shaping_missing_glyph(PangoLayout *layout) {
    for (GSList *lines = pango.layout_get_lines_readonly(layout); lines; lines = lines->next)
        for (GSList *runs = ((PangoLayoutLine *)lines->data)->runs; runs; runs = runs->next) {
            const PangoGlyphString *glyphs = ((PangoGlyphItem *)runs->data)->glyphs;
            for (int i = 0; i < glyphs->num_glyphs; i++)
                if (glyphs->glyphs[i].glyph & PANGO_GLYPH_UNKNOWN_FLAG)
                    return glyphs->glyphs[i].glyph & ~PANGO_GLYPH_UNKNOWN_FLAG;
        }
    return 0;
}
