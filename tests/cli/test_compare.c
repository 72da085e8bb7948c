// `compare` on pictures and folders: verdicts, reports and updates.
#include "tests/support/check.h"
#include "tests/support/compare_result.h"
#include "tests/support/samples.h"
#include "tests/support/shell.h"

#include <png.h>

// b.png has 50 pixels that are 40 levels brighter.
static void write_pair(void) {
    Image marked = sample_flat(100, 50, 100);
    sample_brighten(&marked, (PixelRect){60, 20, 10, 5}, 40);
    sample_save("a.png", sample_flat(100, 50, 100));
    sample_save("b.png", marked);
}

static void write_folders(void) {
    write_pair();
    shell_ok("mkdir old new && for i in 8 9 10 11; do cp a.png old/f_$i.png; cp a.png "
             "new/f_$i.png; done");
}

static void each_threshold_that_is_given_must_hold(void **unused) {
    write_pair();
    compare_json(0, "a.png a.png");
    assert_true(cJSON_IsNull(result_at("psnr")));
    assert_true(result_number("ssim") == 1 && result_number("flip") == 0);
    assert_true(result_number("max_error") == 0 && result_number("pixels") == 0);
    compare_json(1, "a.png b.png");
    assert_true(result_number("max_error") == 40 && result_number("pixels") == 50);
    assert_near(result_number("psnr"), 10 * log10(255 * 255 / 16.0), 1e-9);
    const char *limits[][2] = {
        {"--max-pixels 50", "--max-pixels 49"},
        {"--max-pixels 1%", "--max-pixels 0.99%"},
        {"--max-error 40", "--max-error 39.9"},
        {"--min-psnr 36", "--min-psnr 36.1"},
        {"--min-ssim 0.9", "--min-ssim 0.999"},
        {"--max-flip 0.1", "--max-flip 0.001"},
        {"--max-region 99", "--tolerance noise"},
        {"--ignore 60,20,10,5", "--ignore 60,20,9,5"},
        {"--tolerance noise --max-region 99", "--max-error 40 --min-psnr 50"}};
    for (size_t i = 0; i < COUNT_OF(limits); i++)
        for (int status = 0; status <= 1; status++)
            assert_int_equal(shell("topple compare a.png b.png %s", limits[i][status])->status,
                             status);
}

// Four greys, which every kind of PNG can hold.
static void write_greys(const char *path, int type, int depth, int interlace) {
    enum { SIDE = 13 };
    FILE *file = fopen(path, "wb");
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, file);
    png_set_IHDR(png, info, SIDE, SIDE, depth, type, interlace, 0, 0);
    png_color palette[] = {{0, 0, 0}, {85, 85, 85}, {170, 170, 170}, {255, 255, 255}};
    if (type == PNG_COLOR_TYPE_PALETTE)
        png_set_PLTE(png, info, palette, COUNT_OF(palette));
    png_write_info(png, info);
    png_set_packing(png);
    int channels = png_get_channels(png, info), bytes = depth == 16 ? 2 : 1;
    int step = type == PNG_COLOR_TYPE_PALETTE ? 1 : depth < 8 ? ((1 << depth) - 1) / 3 : 85;
    uint8_t values[SIDE][SIDE * 8], *rows[SIDE];
    for (int y = 0; y < SIDE; y++) {
        rows[y] = values[y];
        for (int i = 0; i < SIDE * channels * bytes; i++) {
            bool is_alpha = channels % 2 == 0 && i / bytes % channels == channels - 1;
            values[y][i] = is_alpha ? 255 : (i / bytes / channels * y + y) % 4 * step;
        }
    }
    png_write_image(png, rows);
    png_write_end(png, NULL);
    png_destroy_write_struct(&png, &info);
    fclose(file);
}

static void storage_makes_no_difference(void **unused) {
    const int kinds[][2] = {{PNG_COLOR_TYPE_GRAY, 2},       {PNG_COLOR_TYPE_GRAY, 4},
                            {PNG_COLOR_TYPE_GRAY, 16},      {PNG_COLOR_TYPE_PALETTE, 2},
                            {PNG_COLOR_TYPE_PALETTE, 8},    {PNG_COLOR_TYPE_GRAY_ALPHA, 8},
                            {PNG_COLOR_TYPE_RGB_ALPHA, 16}, {PNG_COLOR_TYPE_RGB, 16}};
    write_greys("plain.png", PNG_COLOR_TYPE_RGB, 8, PNG_INTERLACE_NONE);
    for (size_t i = 0; i < 2 * COUNT_OF(kinds); i++) {
        write_greys("other.png", kinds[i / 2][0], kinds[i / 2][1], (int)(i % 2));
        assert_contains(compare_gives(0, "plain.png other.png"), "identical");
    }
    sample_save("long.png", sample_flat(1, 20000, 7));
    compare_gives(0, "long.png long.png");
}

static void sizes_and_missing_frames_fail_under_any_threshold(void **unused) {
    write_folders();
    assert_contains(compare_gives(0, "old new"), "4 frames are identical");
    sample_save("new/f_9.png", sample_flat(50, 100, 100));
    assert_contains(compare_gives(1, "a.png new/f_9.png --max-error 255"), "50x100");
    shell_ok("rm new/f_8.png && mkdir new/deep && cp a.png new/deep/x.PNG && cp b.png new/f_10.png"
             " && touch new/notes.txt new/.hidden.png");
    compare_json(1, "old new --max-error 255");
    const char *statuses[] = {"extra", "missing", "resized", "different", "identical"};
    assert_int_equal(cJSON_GetArraySize(result_at("frames")), COUNT_OF(statuses));
    for (size_t i = 0; i < COUNT_OF(statuses); i++) {
        char path[32];
        snprintf(path, sizeof path, "frames.%zu.status", i);
        assert_string_equal(result_text(path), statuses[i]);
    }
    assert_near(result_number("failures"), 3, 0);
    const char *verdict = compare_gives(1, "old new");
    assert_contains(verdict, "worst frame       f_10.png");
    assert_contains(verdict, "f_8.png: missing from new");
    assert_contains(verdict, "deep/x.PNG: missing from old");
}

static void the_worst_of_many_frames_is_named(void **unused) {
    for (int frame = 0; frame < 30; frame++) {
        char path[32];
        Image image = sample_flat(40, 40, 0);
        snprintf(path, sizeof path, "old/%d.png", frame);
        sample_save(path, sample_copy(&image));
        sample_brighten(&image, (PixelRect){frame, 3, 4, 4}, 100 + frame * 7 % 30);
        snprintf(path, sizeof path, "new/%d.png", frame);
        sample_save(path, image);
    }
    compare_json(1, "old new");
    assert_string_equal(result_text("worst_frame"), "17.png");
    assert_true(result_number("region.x") == 17 && result_number("region.y") == 3);
    shell_ok("for n in 1 5; do topple compare old new --threads $n --json --html $n/r.html"
             " --junit $n/r.xml --heatmap $n/maps >out; mv out $n; done; diff -r 1 5");
    assert_string_equal(shell_ok("ls 1/maps | wc -l"), "30\n");
}

static void damage_and_mistakes_are_never_a_pass(void **unused) {
    write_folders();
    shell_ok("head -c -20 a.png >cut.png; : >empty.png; mkdir none void; cp cut.png new/only.png;"
             " mkdir piped; mkfifo piped/x.png");
    const char *cases[][2] = {
        {"cut.png cut.png", "cut.png: damaged"},
        {"a.png empty.png --max-error 255", "empty"},
        {"a.png absent.png", "absent.png: cannot open"},
        {"old new --junit r.xml", "new/only.png: damaged"},
        {"piped piped", "pipe"},
        {"none void", "nothing to compare"},
        {"a.png a.png --ignore 0,0,100,50", "nothing to compare"},
        {"a.png old", "old is a folder"},
        {"a.png x.json", "x.json is a run"},
        {"a.png", "two inputs"},
        {"a.png a.png a.png", "a third"},
        {"a.png b.png --min-ssim 99", "from -1 to 1"},
        {"a.png b.png --max-flip nan", "from 0 to 1"},
        {"a.png b.png --max-pixels 0.5", "a count"},
        {"a.png b.png --ignore 1,2,3", "X,Y,WIDTH,HEIGHT"},
        {"a.png b.png --tolerance loose", "noise"},
        {"a.png b.png --frame 3", "--run"},
        {"a.png b.png --prune", "--update"},
        {"a.png b.png --html a.png", ".html"},
        {"a.png b.png --heatmap ./a.png", "would overwrite"},
        {"old new --heatmap nowhere/../old/maps/", "would overwrite"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *command = text_format("topple compare %s", cases[i][0]);
        shell_refused(command, cases[i][1]);
        free(command);
    }
    assert_contains(shell_ok("cat r.xml"), "tests=\"5\" failures=\"0\" errors=\"1\"");
    shell_ok("cmp a.png old/f_8.png");
}

static void names_stay_text_in_every_report(void **unused) {
    write_pair();
    shell_ok("mkdir '<old>' new; name=$(printf '<img x=\"&\">\\033\\377\\n\\303\\251.png');"
             " cp a.png \"<old>/$name\"; cp b.png \"new/$name\"");
    assert_contains(compare_gives(1, "'<old>' new --html r.html --junit r.xml"),
                    "<img x=\"&\">\\x1b\\xff\\x0a\xc3\xa9.png");
    const char *escaped = "&#60;img x=&#34;&#38;&#34;&#62;\\x1b\\xff&#10;\xc3\xa9.png";
    const char *reports[] = {"r.xml", "r.html"};
    for (size_t i = 0; i < COUNT_OF(reports); i++) {
        const char *text = shell_ok("cat %s", reports[i]);
        assert_contains(text, escaped);
        assert_true(!strstr(text, "<img x") && !strstr(text, "<old>") &&
                    !strpbrk(text, "\033\377"));
    }
    compare_json(1, "'<old>' new");
    assert_string_equal(result_text("worst_frame"), "<img x=\"&\">\033\\xff\n\xc3\xa9.png");
}

static void the_page_holds_its_pictures_and_the_map_shows_the_fault(void **unused) {
    write_folders();
    shell_ok("cp b.png new/f_9.png");
    compare_gives(1, "old new --html r.html --heatmap map.png");
    const char *page = shell_ok("cat r.html");
    assert_contains(page, "type=\"range\"");
    assert_contains(page, "<a href=\"#worst0\"><rect class=\"fail\"");
    assert_null(strstr(page, "http"));
    shell_ok("for role in reference new heat; do grep \"<img class=.$role\" r.html |"
             " sed 's/.*base64,//; s/\".*//' | base64 -d >$role.png; done;"
             " cmp reference.png a.png && cmp new.png b.png && topple compare heat.png map.png");
    Image map = read_image("map.png");
    assert_true(map.width == 100 && map.height == 50);
    assert_true(image_row(&map, 22)[3 * 65] > 150 && image_row(&map, 22)[3 * 10] < 40);
    free(map.pixels.items);
}

static void updating_accepts_the_new_and_spares_the_rest(void **unused) {
    write_folders();
    shell_ok(
        "cp b.png new/f_9.png; rm new/f_11.png; cp b.png new/added.png; cp a.png old/logo.png;"
        " echo mine >old/notes.txt; cp -r old before; head -c 60 a.png >new/z.png; mkdir none");
    shell_refused("topple compare old new --update", "no reference was updated");
    shell_refused("topple compare old none --update --prune", "nothing to accept");
    shell_refused("topple compare old/notes.txt a.png --update", "notes.txt: damaged");
    shell_ok("diff -r old before && rm new/z.png");
    assert_contains(compare_gives(1, "old new --update"), "kept              f_11.png, logo.png");
    assert_string_equal(shell_ok("cmp old/f_9.png b.png && LC_ALL=C ls -A old"),
                        "added.png\nf_10.png\nf_11.png\nf_8.png\nf_9.png\nlogo.png\nnotes.txt\n");
    assert_contains(compare_gives(0, "old new --update --prune"), "UPDATED");
    assert_string_equal(shell("diff -r old new")->out, "Only in old: notes.txt\n");

    compare_gives(0, "a.png b.png --update --max-error 40");
    compare_gives(1, "a.png b.png");
    shell_ok("topple compare first/one.png b.png --update && cmp first/one.png b.png");
    shell_ok("topple compare fresh new --update && diff -r fresh new");
    shell_ok("cp -r new fresh/inner && topple compare fresh fresh/inner --update --prune &&"
             " diff -r new fresh/inner");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(each_threshold_that_is_given_must_hold),
        SCRATCH_TEST(storage_makes_no_difference),
        SCRATCH_TEST(sizes_and_missing_frames_fail_under_any_threshold),
        SCRATCH_TEST(the_worst_of_many_frames_is_named),
        SCRATCH_TEST(damage_and_mistakes_are_never_a_pass),
        SCRATCH_TEST(names_stay_text_in_every_report),
        SCRATCH_TEST(the_page_holds_its_pictures_and_the_map_shows_the_fault),
        SCRATCH_TEST(updating_accepts_the_new_and_spares_the_rest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
