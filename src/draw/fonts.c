#include "draw/fonts.h"

#include "core/base/path.h"

#include <unistd.h>

enum { FIRST_KERNED = '!', KERNED = '~' - '!' + 1 };

// cairo changes a face as it draws, so all that measuring needs is read beforehand.
typedef struct {
    FT_Face file, lookup; // cairo has the first; the second is only read
    cairo_font_face_t *face;
    Hash hash;
    float *advances; // by glyph
    float kerning[KERNED][KERNED];
} Font;

typedef enum { REGULAR, BOLD, EAST_ASIAN, FONTS } FontRole;

static const char *const FILES[FONTS] = {"DejaVuSans.ttf", "DejaVuSans-Bold.ttf",
                                         "DroidSansFallbackFull.ttf"};

// Debian, Fedora, Arch, Alpine and openSUSE.
static const char *const FOLDERS[] = {
    "/usr/share/fonts/truetype/dejavu",
    "/usr/share/fonts/truetype/droid",
    "/usr/share/fonts/dejavu-sans-fonts",
    "/usr/share/fonts/google-droid-sans-fonts",
    "/usr/share/fonts/TTF",
    "/usr/share/fonts/dejavu",
    "/usr/share/fonts/droid",
    "/usr/share/fonts/truetype",
};

static FT_Library library;
static Font fonts[FONTS];

// NULL if there is none.
static char *find_file(const char *chosen_folder, const char *name) {
    for (size_t i = 0; i < (chosen_folder ? 1 : COUNT_OF(FOLDERS)); i++) {
        char *path = path_join(chosen_folder ? chosen_folder : FOLDERS[i], name);
        if (access(path, R_OK) == 0)
            return path;
        free(path);
    }
    return NULL;
}

static void read_metrics(Font *font) {
    FT_Face face = font->lookup;
    float em = face->units_per_EM;
    font->advances = memory_new((size_t)face->num_glyphs + 1, sizeof(float));
    for (FT_UInt glyph = 0; glyph < (FT_UInt)face->num_glyphs; glyph++) {
        FT_Fixed advance = 0;
        freetype.Get_Advance(face, glyph, FT_LOAD_NO_SCALE, &advance);
        font->advances[glyph] = (float)advance / em;
    }
    FT_UInt glyphs[KERNED];
    for (FT_ULong i = 0; i < KERNED; i++)
        glyphs[i] = freetype.Get_Char_Index(face, FIRST_KERNED + i);
    for (int i = 0; i < KERNED; i++)
        for (int j = 0; j < KERNED; j++) {
            FT_Vector shift = {0};
            freetype.Get_Kerning(face, glyphs[i], glyphs[j], FT_KERNING_UNSCALED, &shift);
            font->kerning[i][j] = (float)shift.x / em;
        }
}

static bool open_font(Font *font, const char *path, Error *error) {
    if (freetype.New_Face(library, path, 0, &font->file) ||
        freetype.New_Face(library, path, 0, &font->lookup) || !FT_IS_SCALABLE(font->file))
        return FAIL(error, "%s: this is not a font that can be read", path);
    read_metrics(font);
    font->face = cairo.ft_font_face_create_for_ft_face(font->file, FT_LOAD_NO_HINTING);
    Bytes content = {0};
    bool ok = path_read_file(path, SIZE_MAX, &content, error);
    font->hash = hash_bytes(content.items, content.count);
    free(content.items);
    return ok;
}

bool fonts_load(Error *error) {
    if (!library && freetype.Init_FreeType(&library))
        return FAIL(error, "FreeType cannot start");
    const char *folder = getenv("TOPPLE_FONTS");
    folder = folder && *folder ? folder : NULL;
    bool ok = true;
    for (FontRole role = 0; ok && role < FONTS; role++) {
        char *path = find_file(folder, FILES[role]);
        if (path)
            ok = open_font(&fonts[role], path, error);
        else if (role != EAST_ASIAN)
            ok = FAIL(error,
                      "the font %s is not in %s. Install it (Debian's fonts-dejavu-core), or "
                      "set TOPPLE_FONTS to the folder that has it",
                      FILES[role], folder ? folder : FOLDERS[0]);
        free(path);
    }
    return ok;
}

Hash fonts_hash(bool with_fallback) {
    Hash hash = {0};
    for (FontRole role = 0; role < (with_fallback ? FONTS : EAST_ASIAN); role++)
        hash = hash_join(hash, fonts[role].hash);
    return hash;
}

Letter fonts_letter(uint32_t character, bool bold) {
    const FontRole choices[] = {bold ? BOLD : REGULAR, REGULAR, EAST_ASIAN};
    for (size_t i = 0; i < COUNT_OF(choices); i++) {
        const Font *font = &fonts[choices[i]];
        uint32_t index = font->face ? freetype.Get_Char_Index(font->lookup, character) : 0;
        if (index && index < (uint32_t)font->lookup->num_glyphs)
            return (Letter){font->face, index, font->advances[index]};
    }
    return (Letter){fonts[REGULAR].face, 0, fonts[REGULAR].advances[0]};
}

double fonts_kerning(uint32_t first, uint32_t second, bool bold) {
    first -= FIRST_KERNED;
    second -= FIRST_KERNED;
    return first < KERNED && second < KERNED ? fonts[bold ? BOLD : REGULAR].kerning[first][second]
                                             : 0;
}
