// Text shaping and ordering, against what Unicode prescribes for each script.
#include "draw/shaping.h"
#include "draw/text.h"
#include "tests/support/check.h"
#include "tests/support/shell.h"

// Between U+202D and U+202C, text runs from left to right, as it is stored.
#define AS_STORED(text) "\u202d" text "\u202c"

enum { WIDTH = 240, HEIGHT = 64 };

typedef struct {
    uint8_t alpha[HEIGHT][WIDTH];
} AlphaMask;

static AlphaMask rasterize(const char *text, double x, Align align) {
    Error error;
    assert_ok(cairo_loader_init(&error));
    AlphaMask mask = {0};
    cairo_surface_t *surface = cairo.image_surface_create_for_data(
        (uint8_t *)mask.alpha, CAIRO_FORMAT_A8, WIDTH, HEIGHT, WIDTH);
    cairo_t *cr = cairo.create(surface);
    text_draw(cr, text, (Point){x, 44}, (TextStyle){32, FOREGROUND_COLOR, align});
    assert_int_equal(cairo.status(cr), CAIRO_STATUS_SUCCESS);
    cairo.destroy(cr);
    cairo.surface_destroy(surface);
    return mask;
}

static bool look_alike(const char *a, const char *b) {
    AlphaMask first = rasterize(a, 8, ALIGN_LEFT), second = rasterize(b, 8, ALIGN_LEFT);
    return memcmp(&first, &second, sizeof first) == 0;
}

static void hebrew_runs_right_to_left_round_its_numbers(void **unused) {
    assert_true(look_alike("\u05d0\u05d1 12 \u05d2", AS_STORED("\u05d2 12 \u05d1\u05d0")));
    assert_false(look_alike("\u05d0\u05d1", AS_STORED("\u05d0\u05d1")));
}

static void arabic_letters_join(void **unused) {
    // Seen, lam, alef and meem are an initial seen, a final lam-alef and an isolated meem.
    assert_true(look_alike("\u0633\u0644\u0627\u0645", AS_STORED("\ufee1\ufefc\ufeb3")));
}

// The text must be one run.
static int shape(const char *text, PangoGlyph glyphs[8]) {
    Error error;
    assert_ok(cairo_loader_init(&error));
    PangoLayout *layout = shaping_begin(text, FACE_PLAIN, false, SHAPING_ONE_LINE);
    const GSList *runs = pango.layout_get_line_readonly(layout, 0)->runs;
    const PangoGlyphString *string = ((PangoGlyphItem *)runs->data)->glyphs;
    int count = runs->next || shaping_missing_glyph(layout) ? 0 : string->num_glyphs;
    for (int i = 0; i < count && i < 8; i++)
        glyphs[i] = string->glyphs[i].glyph;
    shaping_end();
    return count;
}

static void indic_vowels_move_before_their_consonant_and_conjuncts_form(void **unused) {
    // Devanagari, Bengali, Gurmukhi and Gujarati i; Oriya, Tamil and Malayalam e.
    const char *syllables[][2] = {{"क", "कि"}, {"ক", "কি"}, {"ਕ", "ਕਿ"}, {"ક", "કિ"},
                                  {"କ", "କେ"}, {"க", "கெ"}, {"ക", "കെ"}};
    PangoGlyph alone[8] = {0}, both[8] = {0};
    for (size_t i = 0; i < COUNT_OF(syllables); i++) {
        assert_int_equal(shape(syllables[i][0], alone), 1);
        assert_int_equal(shape(syllables[i][1], both), 2);
        assert_int_equal(both[1], alone[0]);
    }
    assert_int_equal(shape("क्ष", both), 1);
    assert_true(shape("اردو", both) > 0 && shape("ٹھیکہے", both) > 0); // Urdu keeps to one font
}

static void scripts_share_a_baseline(void **unused) {
    AlphaMask alone = rasterize("x", 200, ALIGN_RIGHT);
    const char *texts[] = {"動 x", "क x"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        AlphaMask mixed = rasterize(texts[i], 200, ALIGN_RIGHT);
        for (int y = 0; y < HEIGHT; y++)
            for (int x = 180; x < 200; x++)
                assert_near(mixed.alpha[y][x], alone.alpha[y][x], 25); // a tenth of a pixel
    }
}

static void text_has_no_markup_and_any_bytes_can_be_drawn(void **unused) {
    assert_false(look_alike("<i>&amp;</i>", "&"));
    assert_true(look_alike("a\tb\nc\u2028d", "a b c d"));
    assert_true(look_alike("\xff\xe2\x82.\xef\xbf\xbf", "\ufffd\ufffd\ufffd.\ufffd"));
    assert_int_equal(text_missing_glyph("ok \U00010380", FACE_PLAIN), 0x10380);
    assert_int_equal(text_missing_glyph("ok ×10⁻⁹ µm 球 ก", FACE_PLAIN), 0);
}

static void wrapping_keeps_units_whole_and_text_that_just_fits(void **unused) {
    Error error;
    assert_ok(cairo_loader_init(&error));
    TextStyle style = {8.1};
    TextList lines = text_wrap("Speed (m/s)", style, text_width("Speed (m/s", style));
    assert_int_equal(lines.count, 2);
    assert_string_equal(lines.items[1], "(m/s)");
    text_list_free(&lines);
    for (; style.size < 100; style.size *= 1.07) {
        Rect box = {.width = text_width("Kinetic energy, Total", style)};
        assert_near(text_draw_paragraph(NULL, "Kinetic energy, Total", box, style),
                    LEADING * style.size, 0);
    }
    assert_near(text_draw_paragraph(NULL, "", (Rect){.width = 9}, style), 0, 0);
}

static void the_users_font_settings_and_language_change_nothing(void **unused) {
    shell_ok("echo '<fontconfig><match target=\"font\"><edit name=\"embolden\"><bool>true</bool>"
             "</edit></match><broken' > fonts.conf");
    // Serbian, Marathi and Persian each have their own form of one of these.
    const char *figure = "figure plot \"$ROOT/scenes/ball-lit.json\" --set time.duration=0.1 -q"
                         " --width 300px --title 'б ल ۴ 骨'";
    assert_string_equal(
        shell_ok(
            "for e in png pdf svg; do topple %s -o a.$e && HOME=$PWD/home LANGUAGE=sr:mr:fa"
            " FC_LANG=ja FONTCONFIG_FILE=$PWD/fonts.conf \"$TOPPLE\" %s -o b.$e 2>&1 >/dev/null"
            " && cmp a.$e b.$e || exit 1; done; test ! -e home",
            figure, figure),
        "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hebrew_runs_right_to_left_round_its_numbers),
        cmocka_unit_test(arabic_letters_join),
        cmocka_unit_test(indic_vowels_move_before_their_consonant_and_conjuncts_form),
        cmocka_unit_test(scripts_share_a_baseline),
        cmocka_unit_test(text_has_no_markup_and_any_bytes_can_be_drawn),
        cmocka_unit_test(wrapping_keeps_units_whole_and_text_that_just_fits),
        SCRATCH_TEST(the_users_font_settings_and_language_change_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
