#include "draw/fonts.h"

#include "core/base/path.h"

#include <unistd.h>

#define NOTO_SANS(script) "NotoSans" script "-Regular.ttf", "NotoSans" script "-Bold.ttf"

// The primary fonts cover Latin, Greek, Cyrillic, Hebrew and most Arabic.
enum { PRIMARY_FONTS = 2, TITLE_FONTS = 4 };

static const char *const FILES[] = {
    "DejaVuSans.ttf",
    "DejaVuSans-Bold.ttf",
    "DroidSansFallbackFull.ttf",
    NOTO_SANS("Arabic"),
    NOTO_SANS("Devanagari"),
    NOTO_SANS("Bengali"),
    NOTO_SANS("Gujarati"),
    NOTO_SANS("Gurmukhi"),
    NOTO_SANS("Kannada"),
    NOTO_SANS("Malayalam"),
    NOTO_SANS("Oriya"),
    NOTO_SANS("Sinhala"),
    NOTO_SANS("Tamil"),
    NOTO_SANS("Telugu"),
    NOTO_SANS("Thai"),
    NOTO_SANS("Display"),
    "NotoSerifDisplay-Regular.ttf",
    "NotoSerifDisplay-Bold.ttf",
};

// Of the first files.
static const size_t SET_SIZES[FONT_SETS] = {PRIMARY_FONTS, COUNT_OF(FILES) - TITLE_FONTS,
                                            COUNT_OF(FILES)};

// Debian, Fedora, Arch, Alpine and openSUSE.
static const char *const FOLDERS[] = {
    "/usr/share/fonts/truetype/dejavu",
    "/usr/share/fonts/truetype/droid",
    "/usr/share/fonts/truetype/noto",
    "/usr/share/fonts/dejavu-sans-fonts",
    "/usr/share/fonts/google-droid-sans-fonts",
    "/usr/share/fonts/google-noto",
    "/usr/share/fonts/TTF",
    "/usr/share/fonts/dejavu",
    "/usr/share/fonts/droid",
    "/usr/share/fonts/noto",
    "/usr/share/fonts/truetype",
};

static struct {
    FcConfig *config;
    PangoContext *context;
} font_sets[FONT_SETS];

static const char *chosen_folder(void) {
    const char *folder = getenv("TOPPLE_FONTS");
    return folder && *folder ? folder : NULL;
}

// NULL if there is none.
static char *find_file(const char *name) {
    const char *chosen = chosen_folder();
    for (size_t i = 0; i < (chosen ? 1 : COUNT_OF(FOLDERS)); i++) {
        char *path = path_join(chosen ? chosen : FOLDERS[i], name);
        if (access(path, R_OK) == 0)
            return path;
        free(path);
    }
    return NULL;
}

static bool add_font(FcConfig *config, const char *name, Error *error) {
    char *path = find_file(name);
    if (!path)
        return FAIL(error,
                    "the font %s is not in %s. Install it (Debian's fonts-dejavu-core), or set "
                    "TOPPLE_FONTS to the folder that has it",
                    name, chosen_folder() ? chosen_folder() : FOLDERS[0]);
    bool ok = fontconfig.ConfigAppFontAddFile(config, (const FcChar8 *)path) ||
              FAIL(error, "%s: this is not a font that can be read", path);
    free(path);
    return ok;
}

bool fonts_load(Error *error) {
    FcConfig *config = font_sets[0].config = memory_require(fontconfig.ConfigCreate());
    for (size_t i = 0; i < PRIMARY_FONTS; i++)
        if (!add_font(config, FILES[i], error))
            return false;
    // Otherwise Pango would have fontconfig read the machine's settings and scan its fonts.
    return fontconfig.ConfigSetCurrent(config) || FAIL(error, "fontconfig cannot start");
}

Hash fonts_hash(FontSet set) {
    Hash hash = {0};
    Bytes content = {0};
    for (size_t i = 0; i < SET_SIZES[set]; i++) {
        char *path = find_file(FILES[i]);
        Error ignored; // a font that cannot be read is not used either
        content.count = 0;
        if (path)
            path_read_file(path, SIZE_MAX, &content, &ignored);
        hash = hash_combine(hash, hash_bytes(content.items, content.count));
        free(path);
    }
    free(content.items);
    return hash;
}

static PangoContext *create_context(FcConfig *config) {
    PangoFontMap *map = memory_require(pango.cairo_font_map_new_for_font_type(CAIRO_FONT_TYPE_FT));
    pango.fc_font_map_set_config((PangoFcFontMap *)map, config);
    PangoContext *context = pango.font_map_create_context(map);
    glib.object_unref(map);
    // An undetermined language, so that the user's locale chooses no glyphs.
    pango.context_set_language(context, pango.language_from_string("und"));
    pango.context_set_round_glyph_positions(context, false);
    PangoFontDescription *font =
        pango.font_description_from_string("DejaVu Sans " G_STRINGIFY(FONT_EM_PIXELS) "px");
    pango.context_set_font_description(context, font);
    pango.font_description_free(font);
    cairo_font_options_t *options = cairo.font_options_create();
    cairo.font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    cairo.font_options_set_hint_style(options, CAIRO_HINT_STYLE_NONE);
    cairo.font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_OFF);
    pango.cairo_context_set_font_options(context, options);
    cairo.font_options_destroy(options);
    return context;
}

PangoContext *fonts_context(FontSet set) {
    FcConfig **config = &font_sets[set].config;
    if (!*config) {
        *config = memory_require(fontconfig.ConfigCreate());
        Error ignored; // the glyphs of a missing font are reported as missing
        for (size_t i = 0; i < SET_SIZES[set]; i++)
            add_font(*config, FILES[i], &ignored);
    }
    PangoContext **context = &font_sets[set].context;
    if (!*context)
        *context = create_context(*config);
    return *context;
}
