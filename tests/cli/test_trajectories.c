// Trajectories as programs write them and as people save them: each is read rightly, or refused.
#include "core/base/output_file.h"
#include "core/math/random.h"
#include "tests/support/check.h"
#include "tests/support/shell.h"

#define BOX "ITEM: BOX BOUNDS pp pp ff\n0 10\n0 10\n0 10\n"
#define HEAD(step, count) "ITEM: TIMESTEP\n" #step "\nITEM: NUMBER OF ATOMS\n" #count "\n"
#define ATOMS(step, count) HEAD(step, count) BOX "ITEM: ATOMS id type x y z radius\n"

#define DUMP                                                                                       \
    ATOMS(0, 0)                                                                                    \
    ATOMS(100, 2)                                                                                  \
    "7 1 1.25 2 3 0.5\n3 2 4 5.5 6 0.25\n" ATOMS(                                                  \
        200, 3) "3 2 4 5.25 6 0.25\n"                                                              \
                "12 1 8 8 8 0.5\n7 1 1.5 2 3 0.5\n" ATOMS(300, 1) "12 1 8 8 7.5 0.5\n"
#define TABLE "time,id,x,y,z\n0,1,1.5,2,3\n0,2,-4,5.25,6\n0.5,1,1.75,2,3\n0.5,2,-4,5,6e-1\n"
#define TABLE_ROWS "0,1,1.5,2,3 0,2,-4,5.25,6 0.5,1,1.75,2,3 0.5,2,-4,5,0.6 "
#define COMMENT "Lattice=\"5 0 0 1 6 0 0 2 7\" Properties=species:S:1:pos:R:3:Radius:R:1:q:R:1 "
#define MOLECULE                                                                                   \
    "2\n" COMMENT "Time=0.5 pbc=\"T T F\"\nO 1.5 2 3 0.7 -0.8\nH 2 2 3 0.3 0.4\n"                  \
    "2\n" COMMENT "Time=1.5 pbc=\"T T F\"\nO 1.5 2.5 3 0.7 -0.8\nH 2 2.5 3 0.3 0.4\n"

static void save(const char *path, const char *text) {
    Error error;
    assert_ok(output_file_save(path, text, strlen(text), &error));
}

// These fields of the exported table, with a space after each row.
static const char *exported(const char *input, const char *fields) {
    return shell_ok("topple export %s -o - 2>said >rows && tail -n+2 rows | cut -d, -f%s |"
                    " tr '\\n' ' '",
                    input, fields);
}

static void assert_reads(const char *text, const char *flags, const char *fields,
                         const char *rows) {
    char input[200];
    snprintf(input, sizeof input, "run %s", flags);
    save("run", text);
    assert_string_equal(exported(input, fields), rows);
}

static void assert_warned(const char *words) { assert_contains(shell_ok("cat said"), words); }

static void assert_refuses(const char *text, const char *message) {
    save("run", text);
    shell_refused("topple import run -o run.tpk", message);
    shell_ok("test ! -e run.tpk");
}

static void bodies_are_matched_by_id_as_counts_change(void **unused) {
    assert_reads(DUMP, "--timestep 0.01", "1-6,17",
                 "1,1,3,4,5.5,6,0.25 1,1,7,1.25,2,3,0.5 2,2,3,4,5.25,6,0.25 2,2,7,1.5,2,3,0.5 "
                 "2,2,12,8,8,8,0.5 3,3,12,8,8,7.5,0.5 ");
    assert_string_equal(exported("run --timestep 0.01", "3,11,12"),
                        "3,0,-0.25 7,0.25,0 3,0,-0.25 7,0.25,0 12,0,0 12,0,0 ");
}

static void scaled_coordinates_follow_a_tilted_cell(void **unused) {
    // The cell has the edges (8,0,0), (2,8,0) and (-1,1.5,6).
    assert_reads(HEAD(0, 1) "ITEM: BOX BOUNDS xy xz yz pp pp pp\n-1 10 2\n0 9.5 -1\n0 6 1.5\n"
                            "ITEM: ATOMS id type xs ys zs\n1 1 0.25 0.5 0.5\n",
                 "", "4-6", "2.5,4.75,3 ");
    assert_reads(HEAD(0, 1) "ITEM: BOX BOUNDS abc origin pp pp pp\n8 0 0 1\n2 8 0 2\n-1 1.5 6 3\n"
                            "ITEM: ATOMS id xsu ysu zsu\n1 1.25 0.5 0.5\n",
                 "", "4-6", "11.5,6.75,6 ");
}

static void a_clock_that_restarts_carries_on(void **unused) {
#define ONE(step, x) ATOMS(step, 1) "1 1 " #x " 0 0 1\n"
    assert_reads(ONE(0, 1) ONE(10, 2) ONE(0, 3) ONE(20, 4), "--timestep 0.1", "2,4",
                 "0,1 1,2 2,3 4,4 ");
    assert_warned("run:29: the step goes back");
    assert_reads("ITEM: UNITS\nsi\nITEM: TIME\n2\n" ONE(0, 1) "ITEM: TIME\n2.5\n" ONE(7, 2), "",
                 "2,4", "2,1 2.5,2 ");
}

static void a_file_cut_anywhere_gives_whole_snapshots(void **unused) {
    const char *text = ATOMS(0, 2) "1 1 1 2 3 0.512345\n2 1 4 5 6 0.523456\n" ATOMS(
        10, 2) "2 1 4 5 7 0.534567\n1 1 1 2 4 0.545678\n";
    size_t first = (size_t)(strstr(text + 1, "ITEM: TIMESTEP") - text);
    // Only a cut within the very last number cannot be told from a missing line end.
    for (size_t length = first + 1; length <= strlen(text) - strlen("0.545678\n"); length += 3) {
        char *start = text_format("%.*s", (int)length, text);
        assert_reads(start, "-q", "3,6,17", "1,3,0.512345 2,6,0.523456 ");
        assert_warned("cut short");
        free(start);
    }
    assert_reads(TABLE "1,1,2,2,3\n1,2,-4", "", "2-6", TABLE_ROWS);
    assert_warned("cut short");
    assert_reads("t,id,x,y\n0,1,1,2.12345\n0,2,1,3.1234\n1,1,1,2.2e-", "", "2,5",
                 "0,2.12345 0,3.1234 ");
    assert_warned("using the whole snapshots");
    assert_reads(ATOMS(0, 2) "1 1 1 2 3 0.512345\n2 1 4 5 6 0.52345", "-q", "3,17",
                 "1,0.512345 2,0.52345 ");
    assert_warned("has no line end");
    assert_reads(MOLECULE "2\n" COMMENT "Time=2\nO 1 2 3 0.7 0\n", "", "2", "0.5 0.5 1.5 1.5 ");
    assert_warned("cut short");
}

static void xyz_files_are_read_with_or_without_properties(void **unused) {
    assert_reads(MOLECULE, "", "2-6,17",
                 "0.5,0,1.5,2,3,0.7 0.5,1,2,2,3,0.3 1.5,0,1.5,2.5,3,0.7 1.5,1,2,2.5,3,0.3 ");
    assert_contains(shell_ok("topple info run --json"), "\"periodic\": {\"value\": \"x,y\"");
    assert_reads("1\n\n1 0.5 1D1 -2\n1\nAtoms. Timestep: 50\n1 0.75 10 -2\n", "--radius 2",
                 "1,4-6,17", "0,0.5,10,-2,2 1,0.75,10,-2,2 ");
}

static void quaternions_take_each_formats_order_unless_told(void **unused) {
    const char *dump = HEAD(0, 1) BOX "ITEM: ATOMS id x y z c_q[1] c_q[2] c_q[3] c_q[4]\n"
                                      "1 0 0 0 0.6 0.8 0 0\n";
    assert_reads(dump, "", "7-10", "0.6,0.8,0,0 ");
    assert_reads(dump, "--quaternion xyzw", "7-10", "0,0.6,0.8,0 ");
    assert_reads("1\nProperties=pos:R:3:orientation:R:4\n0 0 0 0.6 0 0 0.8\n", "", "7-10",
                 "0.8,0.6,0,0 ");
}

static void options_say_what_a_file_does_not(void **unused) {
    assert_reads("0 5 1 2\n2 5 3 4\n", "--columns time,id,x,y --scale 0.5 --radius 3", "2-6,17",
                 "0,5,0.5,1,0,3 2,5,1.5,2,0,3 ");
    assert_reads("T (ms),who,east,north,kind\n500,a,1,2,big\n500,b,3,4,small\n",
                 "--columns id=who,x=east,y=north --radius big=2,small=0.5", "2-5,17",
                 "0.5,a,1,2,2 0.5,b,3,4,0.5 ");
    shell_refused("topple check run --columns id=who,x=east,y=north --radius huge=2",
                  "no type \"huge\"");
}

static void a_unit_may_end_a_name(void **unused) {
    assert_reads("time_ms,x_m,Y/m,z m\n0,1,2,3\n500,1,2,4\n", "", "2,4-6", "0,1,2,3 0.5,1,2,4 ");
    assert_reads("Time (msec),x_px,y_px,x,y\n250,1,2,3,4\n", "", "2,4,5", "0.25,3,4 ");
    assert_reads("t,x (px),y (px),x (mm),y (mm)\n0,1,2,3,4\n", "--columns 'x=x (mm),y=y (mm)'",
                 "4,5", "3,4 ");
    assert_refuses("t,x_m,y_mm\n0,1,2\n", "lengths must share one unit");
}

static void the_likeliest_column_is_the_id(void **unused) {
    assert_reads("time,body,id,x,y\n0,ball,1,0,0\n0,ball,2,1,1\n", "", "3", "1 2 ");
    assert_reads(HEAD(0, 1) "ITEM: ATOMS id type type x y z\n4 1 1 5 6 7\n", "", "3-6", "4,5,6,7 ");
    assert_refuses("2\nProperties=name:S:1:pos:R:3\nH 1 2 3\nH 1 2 4\n", "--columns 'value=name'");
    assert_refuses("when,id,x,y\n0,1,2,3\n1,1,2,4\n", "--columns time=COLUMN");
}

static void columns_that_were_meant_as_more_are_warned_of(void **unused) {
    static const char *const cases[][2] = {
        {"when,x,y\n0,1,2\n1,1,3\n", "all rows are one snapshot"},
        {"t,x,y,z,theta,sx,sy,sz\n0,1,2,3,0.5,1,1,1\n", "\"theta\" does not turn the bodies"},
        {"t,x,y,sx,sy\n0,1,2,1,1\n", "a box needs sz"},
        {"t,x,y,x2,y2\n0,1,2,3,4\n", "a row of its own"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        save("run", cases[i][0]);
        exported("run", "1");
        assert_warned(cases[i][1]);
    }
}

static void a_table_is_the_same_however_it_was_saved(void **unused) {
    static const char *const changes[] = {
        "sed 's/$/\\r/'",
        "tr '\\n' '\\r'",
        "{ printf '\\357\\273\\277'; cat; }",
        "iconv -t UTF-16",
        "iconv -t UTF-16BE | gzip",
        "tr , '\\t'",
        "tr , ' '",
        "tr ,. ';,'",
        "sed 's/[^,]*/\"&\"/g'",
        "sed 's/[^,]*/\"&\"/g; s/\\./,/g'",
        "sed 's/,/ , /g; G'",
        "tr a-z A-Z",
        "{ echo 'Run 3, 12 May'; echo ,,,,; cat; echo ,,,,; }",
        "sed '1s/^/# /'",
        "sed '3{p;s/^/#/}'",
        "{ read -r header; echo $header; sort -t, -k2,2r; }",
    };
    save("a.csv", TABLE);
    shell_ok("topple import a.csv -o a.tpk");
    for (size_t i = 0; i < COUNT_OF(changes); i++)
        shell_ok("cat a.csv | %s | topple import - -o b.tpk --force && cmp a.tpk b.tpk",
                 changes[i]);
}

static void a_series_goes_by_its_numbers(void **unused) {
    shell_ok("mkdir 'é: 5%%' && for step in 0 50 100; do printf 'ITEM: TIMESTEP\\n%%s\\n"
             "ITEM: NUMBER OF ATOMS\\n1\\nITEM: ATOMS id x y z\\n1 %%s 0 0\\n' $step $step |"
             " gzip >\"é: 5%%/run.$step.dump.gz\"; done");
    assert_string_equal(exported("'é: 5%/run.*.dump.gz'", "1,4"), "0,0 1,50 2,100 ");
    assert_string_equal(
        shell_ok("topple import é*/run.* && cp out/run.tpk a.tpk &&"
                 " topple import 'é: 5%%/run.*.gz' --force && cmp a.tpk out/run.tpk"),
        "out/run.tpk\nout/run.tpk\n");
}

static void mistakes_are_named_with_their_line(void **unused) {
    assert_refuses(TABLE "0.5,2,0,0,0\n", "run:6: duplicate id \"2\"");
    assert_refuses(TABLE "0,2,0,0,0\n", "run:6: duplicate id \"2\"");
    assert_refuses(TABLE "1,1,nan,0,0\n", "run:6: x is \"nan\", which is not a finite number");
    assert_refuses(TABLE "1,1,0,1e999,0\n", "run:6: y is \"1e999\"");
    assert_refuses(TABLE "1,1,0,0\n1,2,0,0,0\n", "run:6: a ragged row");
    assert_refuses(TABLE "#DIV/0!,1,0,0,0\n", "run:6: time is \"#DIV/0!\"");
    assert_refuses(TABLE "#N/A,1,0,0,0\n", "run:6: time is \"#N/A\"");
    assert_refuses(TABLE "1,1,\"1,200.75\",0,0\n", "nothing between the thousands");
    assert_refuses(TABLE "1,1,0,,0\n", "run:6: y is empty");
    assert_refuses("time,id,x,y,X\n0,1,1,2,3\n", "run:1: duplicate column \"x\"");
    assert_refuses("time;id;x;y\n0;1;1.5;2\n1;1;1,5;2\n", "run:3: \"1,5\" has a comma");
    assert_refuses("time,id,x,y\n0,1,\"1,500\",2\n", "may separate thousands");
    assert_refuses("time,id,x (m),y (mm)\n0,1,1,2\n", "lengths must share one unit");
    assert_refuses("0,1,1,2,3\n1,1,1,2,3\n", "--columns");
    assert_refuses(ATOMS(0, 2) "1 1 0 0 0 1\n1 1 0 0 0 1\n", "run:11: duplicate id");
    assert_refuses(ATOMS(0, 2) "1 1 0 0 0 1\n" ONE(1, 1), "run:11: the snapshot above should");
    assert_refuses(ATOMS(0, 0), "no bodies");
    assert_refuses("1\n\nC 0 0 0\nC 1 1 1\n", "run:4: expected a count");
    assert_refuses("", "empty");
}

static void limits_are_refused_at_once(void **unused) {
    assert_refuses(ATOMS(0, 99999999999), "limit of 16000000 bodies");
    assert_refuses("99999999999\n\n", "limit of 16000000 bodies");
    assert_refuses("1\nProperties=pos:R:3:a:R:5000\n0 0 0\n", "limit of 1000 columns");
    shell_refused("head -c 2000000 /dev/zero | tr '\\0' a | topple check -",
                  "longer than the limit");
}

// Snapshots with random subsets of the bodies, in a random order.
static void random_dumps_keep_every_position(void **unused) {
    enum { BODIES = 300, SNAPSHOTS = 40 };
    Random random = {5};
    Bytes dump = {0}, expected = {0};
    for (int k = 0; k < SNAPSHOTS; k++) {
        Bytes rows = {0};
        int count = 0, start = (int)random_uniform(&random, 0, BODIES);
        for (int i = 0; i < BODIES; i++) {
            Vec3 at = random_in_box(&random, vec3_splat(-50), vec3_splat(50));
            if (random_uniform(&random, 0, 1) < 0.3)
                continue;
            int id = (start + 7 * i) % BODIES * 1000;
            text_append(&rows, "%d 1 %.9g %.9g %.9g 1\n", id, XYZ(at));
            text_append(&expected, "%d,%d,%.9g,%.9g,%.9g\n", k, id, XYZ(at));
            count++;
        }
        text_append(&dump,
                    "ITEM: TIMESTEP\n%d\nITEM: NUMBER OF ATOMS\n%d\n" BOX
                    "ITEM: ATOMS id type x y z radius\n%s",
                    k, count, (char *)rows.items);
        free(rows.items);
    }
    save("run", (char *)dump.items);
    save("expected", (char *)expected.items);
    shell_ok("topple export run -o - | tail -n+2 | cut -d, -f1,3-6 >found &&"
             " sort -t, -k1,1n -k2,2n expected | cmp - found");
    free(dump.items);
    free(expected.items);
}

static void threads_change_no_byte(void **unused) {
    shell_ok("awk 'BEGIN { print \"t,id,x,y\"; for (t = 0; t < 4; t++) for (i = 0; i < 2500; i++)"
             " print t \",\" i * 7 %% 2500 \",\" i \",\" t * t * i }' >run.csv &&"
             " topple import run.csv -o a.tpk --threads 1 &&"
             " topple import run.csv -o b.tpk --threads 3 && cmp a.tpk b.tpk");
    assert_string_equal(shell_ok("topple export b.tpk -o - | tail -1 | cut -d, -f1,3-5"),
                        "3,2499,357,3213\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(bodies_are_matched_by_id_as_counts_change),
        SCRATCH_TEST(scaled_coordinates_follow_a_tilted_cell),
        SCRATCH_TEST(a_clock_that_restarts_carries_on),
        SCRATCH_TEST(a_file_cut_anywhere_gives_whole_snapshots),
        SCRATCH_TEST(xyz_files_are_read_with_or_without_properties),
        SCRATCH_TEST(quaternions_take_each_formats_order_unless_told),
        SCRATCH_TEST(options_say_what_a_file_does_not),
        SCRATCH_TEST(a_unit_may_end_a_name),
        SCRATCH_TEST(the_likeliest_column_is_the_id),
        SCRATCH_TEST(columns_that_were_meant_as_more_are_warned_of),
        SCRATCH_TEST(a_table_is_the_same_however_it_was_saved),
        SCRATCH_TEST(a_series_goes_by_its_numbers),
        SCRATCH_TEST(mistakes_are_named_with_their_line),
        SCRATCH_TEST(limits_are_refused_at_once),
        SCRATCH_TEST(random_dumps_keep_every_position),
        SCRATCH_TEST(threads_change_no_byte),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
