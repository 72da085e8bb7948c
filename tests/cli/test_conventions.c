// The conventions of LAMMPS, ASE, i-PI and robotics data sets: periodic images, units, clocks,
// elements and pose files. What a file states is used, and nothing assumed is shown as fact.

#include "core/math/random.h"
#include "core/model/elements.h"
#include "tests/support/check.h"
#include "tests/support/drawing.h"

#define PYTHON "/usr/bin/python3" // the one that has the system's ASE

static void save(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
}

// These fields of the exported table, with a space after each row.
static void assert_exports(const char *input, const char *fields, const char *rows) {
    assert_string_equal(
        shell_ok("topple export %s -o - >rows && tail -n+2 rows | cut -d, -f%s | tr '\\n' ' '",
                 input, fields),
        rows);
}

static void assert_reads(const char *text, const char *fields, const char *rows) {
    save("run", text);
    assert_exports("run", fields, rows);
}

static void assert_refuses(const char *text, const char *message) {
    save("run", text);
    shell_refused("topple check run", message);
}

static const char *info(const char *input) { return shell_ok("topple info %s | tr -s ' '", input); }

// The text in a figure.
static const char *figure_text(const char *command) {
    return shell_ok("topple %s -o a.pdf -q --force >/dev/null && pdftotext a.pdf - | tr '\\n' ' '",
                    command);
}

static void append_snapshot(Bytes *dump, int step, double side, int atoms, const char *columns) {
    text_append(dump,
                "ITEM: TIMESTEP\n%d\nITEM: NUMBER OF ATOMS\n%d\nITEM: BOX BOUNDS pp pp pp\n0 %g\n0 "
                "%g\n0 %g\nITEM: ATOMS id %s\n",
                step, atoms, side, side, side, columns);
}

static Vec3 wrapped(Vec3 point) {
    return (Vec3){point.x - 10 * floor(point.x / 10), point.y - 10 * floor(point.y / 10),
                  point.z - 10 * floor(point.z / 10)};
}

typedef enum { BY_FLAGS, BY_UNWRAPPED, BY_SCALED, BY_VELOCITY, BY_DIRECTION } ImageSource;

static void save_flight(ImageSource source, Vec3 start, Vec3 velocity) {
    static const char *const columns[] = {"x y z ix iy iz", "x y z xu yu zu", "x y z xsu ysu zsu",
                                          "x y z vx vy vz", "x y z vx vy vz"};
    Bytes dump = {0};
    for (int step = 0; step < 4; step++) {
        Vec3 at = vec3_add_scaled(start, velocity, step), inside = wrapped(at);
        Vec3 images = {floor(at.x / 10), floor(at.y / 10), floor(at.z / 10)};
        const Vec3 extras[] = {images, at, vec3_scale(at, 0.1), velocity, velocity};
        if (source != BY_DIRECTION)
            text_append(&dump, "ITEM: TIME\n%d\n", step);
        append_snapshot(&dump, step, 10, 1, columns[source]);
        text_append(&dump, "1 %.12g %.12g %.12g %.12g %.12g %.12g\n", XYZ(inside),
                    XYZ(extras[source]));
    }
    save("a.dump", (char *)dump.items);
    free(dump.items);
}

static void a_fast_atom_takes_the_way_that_the_file_states(void **unused) {
    Random random = {3};
    for (int trial = 0; trial < 25; trial++) {
        ImageSource source = (ImageSource)(trial % 5);
        // A direction alone cannot tell of more than one lap.
        double limit = source == BY_DIRECTION ? 9.5 : 35;
        Vec3 start = random_in_box(&random, vec3_splat(0), vec3_splat(10));
        Vec3 velocity = trial < 5 ? (Vec3){7, 0, 0}
                                  : random_in_box(&random, vec3_splat(-limit), vec3_splat(limit));
        save_flight(source, start, velocity);
        MovieFixture *movie = movie_fixture_create(
            json_text("{'trajectory': {'file': 'a.dump'}, 'render': {'fps': %d}}",
                      source == BY_DIRECTION ? 40 : 4));
        for (int frame = 0; frame <= 12; frame++)
            assert_near(vec3_distance(movie_position(movie, "1", frame),
                                      wrapped(vec3_add_scaled(start, velocity, frame / 4.0))),
                        0, 1e-6);
        movie_fixture_free(movie);
    }
    save_flight(BY_FLAGS, (Vec3){1, 5, 5}, (Vec3){7, 0, 0});
    assert_exports("a.dump", "4,11", "1,7 8,7 5,7 2,7 ");
}

static void thermal_velocities_move_no_atom_across_the_cell(void **unused) {
    Random random = {4};
    Bytes dump = {0};
    for (int step = 0; step < 10; step++) {
        text_append(&dump, "ITEM: TIME\n%d\n", step);
        append_snapshot(&dump, step, 10, 1000, "x y z vx vy vz");
        for (int id = 0; id < 1000; id++) {
            Vec3 at = random_in_box(&random, vec3_splat(4.9), vec3_splat(5.1));
            Vec3 velocity = random_in_box(&random, vec3_splat(-20), vec3_splat(20));
            text_append(&dump, "%d %g %g %g %g %g %g\n", id, XYZ(at), XYZ(velocity));
        }
    }
    save("a.dump", (char *)dump.items);
    free(dump.items);
    shell_ok("topple import a.dump -o a.tpk && ! grep -q WRAP a.tpk");
}

#define CUBE "Lattice=\"10 0 0 0 10 0 0 0 10\" "

static void a_cell_with_no_origin_lies_round_its_atoms(void **unused) {
    save("a.xyz",
         "2\n" CUBE "Time=0\nAr 4.8 0 0\nAr 0 -3 -1\n2\n" CUBE "Time=1\nAr -4.8 0 0\nAr 0 -3 -1\n");
    assert_contains(info("a.xyz"), "import.origin -5,-5,-5 (assumed");
    MovieFixture *movie =
        movie_fixture_create(json_text("{'trajectory': {'file': 'a.xyz'}, 'render': {'fps': 4}}"));
    assert_near(movie_position(movie, "0", 1).x, 4.9, 1e-9);
    assert_near(movie_position(movie, "0", 3).x, -4.9, 1e-9);
    movie_fixture_free(movie);
    save("b.xyz", "1\n" CUBE "Time=0\nAr 12.8 1 1\n1\n" CUBE "Time=1\nAr 3.2 1 1\n");
    assert_contains(info("b.xyz"), "import.origin 3,0,0 (assumed");
    // ASE's molecules often stick out of their cell.
    save("c.xyz", "2\n" CUBE "\nO 0 0 0\nH -0.8 -0.6 0\n");
    assert_null(strstr(info("c.xyz"), "import.origin"));
    shell_ok("sed 's/Time/Origin=\"-5 -5 -5\" &/' a.xyz >d.xyz && topple compare a.xyz d.xyz");
    const Outcome *outcome =
        shell("sed 's/Time/Origin=\"-5 -5 -3\" &/' a.xyz >d.xyz && topple compare a.xyz d.xyz");
    assert_int_equal(outcome->status, 1);
    assert_contains(outcome->out, "a corner of the cell is 2 away");
    assert_contains(
        shell("sed 's/Time/pbc=\"T T F\" &/' d.xyz >e.xyz && topple compare d.xyz e.xyz")->out,
        "other periodic sides");
}

static void slabs_and_wires_are_periodic(void **unused) {
    shell_ok(PYTHON " -c 'import ase, ase.io\n"
                    "for name, cell, pbc in (\"slab\", [[5,0,0], [2,5,0], [0,0,0]], [1,1,0]), "
                    "(\"wire\", [5,0,0], [1,0,0]):\n"
                    " ase.io.write(name + \".xyz\", [ase.Atoms(\"C\", [[x,1,3]], cell=cell, "
                    "pbc=pbc, info={\"time\": t}) for t, x in enumerate([0.5, 5.3])])'");
    assert_exports("slab.xyz", "11", "-0.2 -0.2 ");
    assert_exports("wire.xyz", "11", "-0.2 -0.2 ");
    assert_contains(info("slab.xyz"), "import.periodic x,y (from the file)");
    shell_ok("topple export slab.xyz -o b.xyz && grep -q 'Lattice=\"5 0 0 2 5 0 0 0 0\"' b.xyz && "
             "topple import b.xyz -o b.tpk && topple export b.tpk -o c.xyz && cmp b.xyz c.xyz");
}

static void ipi_gives_its_cell_in_the_comment(void **unused) {
    save("a.xyz", "1\n# CELL(abcABC): 8.0 9.0 10.0 90.0 90.0 90.0 Traj: positions{angstrom} Step: "
                  "0\nO 1 1 1\n");
    assert_contains(shell_ok("topple export a.xyz -o b.xyz && cat b.xyz"),
                    "Lattice=\"8 0 0 0 9 0 0 0 10\"");
    save("a.xyz", "1\n# CELL(abcABC):  8 9 10 70 80 60  Step: 0  Bead: 0 positions{angstrom}  "
                  "cell{atomic_unit}\nO 1 1 1\n");
    assert_string_equal(
        shell_ok("topple export a.xyz -o b.xyz -q >/dev/null && " PYTHON
                 " -c 'import ase.io, ase.units; p = ase.io.read(\"b.xyz\").cell.cellpar();"
                 " print(*(p[:3] / ase.units.Bohr).round(5), *p[3:].round(5))'"),
        "8.0 9.0 10.0 70.0 80.0 60.0\n");
}

static void ellipsoids_follow_ovitos_column_names(void **unused) {
    Bytes dump = {0};
    append_snapshot(
        &dump, 0, 10, 2,
        "x y z c_orient[1] c_orient[2] c_orient[3] c_orient[4] c_shape[1] c_shape[2] c_shape[3]");
    text_append(&dump, "1 3 5 5 0 0 0.6 0.8 3 1 0.5\n2 7 5 5 0 0 0 1 2 2 2\n");
    assert_reads((char *)dump.items, "7-10,17,21-24",
                 "0.8,0,0,0.6,,ellipsoid,6,2,1 1,0,0,0,2,sphere,,, ");
    assert_contains(info("run"), "import.ellipsoids semi-axes (assumed");
    shell_ok("sed s/c_shape/c_diameter/g run >a && sed 's/c_shape.*/shapex shapey shapez/' run >b");
    for (int i = 0; i < 2; i++) {
        assert_exports(i ? "a" : "b", "7-10,17,21-24",
                       "0.8,0,0,0.6,,ellipsoid,3,1,0.5 1,0,0,0,1,sphere,,, ");
        assert_contains(info(i ? "a" : "b"), "import.ellipsoids diameters (assumed");
    }
    free(dump.items);
}

static void save_drift(const char *units) {
    Bytes dump = {0};
    for (int k = 0; k < 3; k++) {
        if (units)
            text_append(&dump, "ITEM: UNITS\n%s\nITEM: TIME\n%d\n", units, 50 * k);
        append_snapshot(&dump, 1000 + 2500 * k, 10, 1, "x y z");
        text_append(&dump, "1 %d 5 5\n", 1 + k);
    }
    save("a.dump", (char *)dump.items);
    free(dump.items);
}

static void a_dump_is_reported_in_its_own_units(void **unused) {
    save_drift("real");
    const char *text = info("a.dump");
    assert_contains(text, "duration 100 fs\n");
    assert_contains(text, "\nframes 301\n");
    assert_null(strstr(text, " J\n"));
    text = figure_text("figure plot a.dump --quantity vx");
    assert_contains(text, "Time (fs)");
    assert_contains(text, "(\u00c5/fs)");
    assert_contains(figure_text("figure strip a.dump --at 50 --mode phong"), " fs");
    save_drift("si");
    assert_contains(info("a.dump"), "\nframes 3001\n");
}

static void an_xyz_comment_may_give_the_unit_of_time(void **unused) {
    save("a.xyz", "1\ntime = 0 fs, E = -1\nO 0 0 0\n1\ntime = 100 fs, E = -1\nO 1 0 0\n");
    assert_contains(info("a.xyz"), "duration 100 fs\n");
    assert_contains(info("a.xyz"), "\nframes 301\n");
    save("a.xyz", "1\ntime=0 h=2\nO 0 0 0\n1\ntime=3 h=2\nO 1 0 0\n");
    assert_contains(info("a.xyz"), "duration 3\n");
    assert_refuses("1\nt = 900 fs\nO 0 0 0\n1\nt = 1 ps\nO 1 0 0\n", "in ps here, but in fs");
}

static void a_run_with_no_times_is_reported_in_steps(void **unused) {
    save_drift(NULL);
    assert_exports("a.dump", "2,11,26", "1000,0.0004,1000 3500,0.0004,3500 6000,0.0004,6000 ");
    assert_exports("a.dump --table audit", "2,4,18", "1000,,0.0004 3500,,0.0004 6000,,0.0004 ");
    assert_contains(info("a.dump"), "duration 5000 steps\n");
    assert_contains(figure_text("figure plot a.dump --quantity x"), "Step");
    assert_contains(figure_text("figure strip a.dump --at 100% --mode phong"), "step 6000");
    shell_ok("topple export a.dump -o b.csv && topple export a.dump -o b.xyz && grep -q Step=6000 "
             "b.xyz && ! grep Time b.xyz");
    assert_contains(info("b.csv"), "duration 5000 steps\n");
    // The stamp changes with the step, though both runs are played alike.
    shell_ok("sed s/^6000/6001/ a.dump >b.dump && for n in a b; do topple render $n.dump -o $n.png "
             "--frame 2 --size 160x90 --mode phong --show time; done && differ a.png b.png");
}

static void a_capital_t_may_be_a_temperature(void **unused) {
    assert_reads("step,id,x,y,T\n0,1,0,0,300\n1,1,1,0,310\n2,1,2,0,305\n", "2,4", "0,0 1,1 2,2 ");
    assert_reads("t,id,x,y,T\n0,1,0,0,300\n0.5,1,1,0,290\n", "2,4", "0,0 0.5,1 ");
    assert_reads("T,X,Y\n0,0,0\n0.5,1,0\n", "2,4", "0,0 0.5,1 ");
    assert_reads("t (K),frame,x,y\n300,0,0,0\n290,1,1,0\n", "2,4", "0,0 1,1 ");
    assert_refuses("id,T,x,y\n1,300,0,0\n2,310,1,0\n", "may be a time or a temperature");
    assert_refuses("id,x,y,T\n1,0,0,300\n2,1,0,310\n", "may be a time or a temperature");
    assert_refuses("step,id,x,y,t\n0,1,0,0,300\n1,1,1,0,310\n2,1,2,0,305\n",
                   "goes back while the steps go on");
}

static void bodies_with_their_own_times_are_resampled(void **unused) {
    assert_reads("time,id,x,y\n0,1,0,0\n0.01,2,0,1\n0.1,1,1,0\n0.11,2,1,1\n", "2-4,11",
                 "0,1,0,10 0,2,-0.1,10 0.01,1,0.1,10 0.01,2,0,10 0.1,1,1,10 0.1,2,0.9,10 "
                 "0.11,1,1.1,10 0.11,2,1,10 ");
    // Three rates, listed body by body.
    shell_ok(
        "awk 'BEGIN { print \"t,id,x,y\"; for (i = 1; i <= 3; i++) for (t = 0; t <= 60; t += i + "
        "1) print t \",\" i \",\" i * t \",0\" }' >a.csv &&"
        " topple export a.csv -o - | awk -F, 'NR > 1 { n[$2]++; if (($4 - $2 * $3) ^ 2 + ($11 - "
        "$3) ^ 2 > 1e-12) bad = 1 } END { for (t in n) bad += n[t] != 3; exit bad || NR < 100 }'");
    // Uneven samples with a common start and end, and two pairs that each share a clock.
    assert_reads("t,id,x,y\n0,1,0,0\n0,2,0,1\n10,1,10,0\n13,2,13,1\n20,1,20,0\n21,2,21,1\n"
                 "33,1,33,0\n40,2,40,1\n50,1,50,0\n50,2,50,1\n",
                 "4", "0 0 10 10 13 13 20 20 21 21 33 33 40 40 50 50 ");
    assert_reads(
        "t,id,x,y\n0,1,0,0\n0,2,0,1\n1,3,1,2\n1,4,1,3\n4,1,4,0\n4,2,4,1\n5,3,5,2\n5,4,5,3\n", "4",
        "0 0 0 0 1 1 1 1 4 4 4 4 5 5 5 5 ");
    // A body that misses one of its own samples is absent.
    assert_reads("t,id,x,y\n0,1,0,0\n0,2,0,1\n1,1,0,0\n1,2,0,1\n2,1,0,0\n3,1,0,0\n3,2,0,1\n", "2,3",
                 "0,1 0,2 1,1 1,2 2,1 3,1 3,2 ");
}

static void velocities_are_converted_to_the_positions_unit(void **unused) {
    assert_reads("time,x (mm),y (mm),vx (m/s),vy [cm s^-1],wz (rpm)\n0,0,0,1,2,30\n", "11,12,16",
                 "1000,20,3.14159265359 ");
    assert_reads("time (ms),x (m),y (meters),vx (km/h),vy (m/ms)\n0,0,0,36,1\n", "11,12",
                 "10,1000 ");
    static const char *const speeds[][2] = {
        {"time,x (millimeters),y,vx (meters/second),vy", "1000,1000 "},
        {"time,x (cm),y,vx (ms^-1),vy (mps)", "100,100 "},
        {"time,x (in),y,vx (ft/s),vy (mph)", "12,17.6 "},
        {"time,x (Mm),y,vx (km/s),vy (mm/s)", "0.001,1e-09 "},
        {"time (hour),x (km),y,vx (km/hour),vy (m/s)", "0.000277777777778,0.001 "},
        {"time (ms),x,y,vx (m/ms),vy (m/ms)", "1000,1000 "},
        {"time (Myr),x (pc),y,vx (pc/Myr),vy", "1,1 "},
        {"t (frames),x (px),y,vx (px/frame),vy", "1,1 "},
        {"frame,x (px),y,vx (px/frame),vy", "1,1 "}};
    for (size_t i = 0; i < COUNT_OF(speeds); i++) {
        shell_ok("printf '%s\\n0,0,0,1,1\\n' >run", speeds[i][0]);
        assert_exports("run", "11,12", speeds[i][1]);
    }
    assert_refuses("time,x (mm),y,vx (mm/frame)\n0,0,0,1\n", "in mm and a column of times");
    assert_refuses("time (Myr),x (km),y,vx (km/s)\n0,0,0,1\n", "in km and times in Myr");
    assert_refuses("time,x (px),y (px),vx (m/s)\n0,0,0,1\n",
                   "\"vx\" is in m/s, which cannot be converted");
    assert_refuses("time,x,y,vx (m/s),vy (mm/s)\n0,0,0,1,1\n", "\"vy\" is in mm/s");
}

static void pose_files_give_one_body_from_time_zero(void **unused) {
    const char *fields = "2-10", *rows = "0,0,1,2,3,1,0,0,0 0.005,0,2,2,3,0.6,0,0.8,0 ";
    assert_reads("#timestamp, p_RS_R_x [m], p_RS_R_y [m], p_RS_R_z [m], q_RS_w [], q_RS_x [], "
                 "q_RS_y [], q_RS_z []\n"
                 "1403636580838555648,1,2,3,1,0,0,0\n1403636580843555648,2,2,3,0.6,0,0.8,0\n",
                 fields, rows);
    assert_exports("run --columns time,x,y,z,qw,qx,qy,qz", fields, rows);
#define TUM "1305031098.6659 1 2 3 0 0 0 1\n1305031098.6709 2 2 3 0 0.8 0 0.6\n"
    assert_reads("# ground truth\n# timestamp tx ty tz qx qy qz qw\n" TUM, fields, rows);
    assert_reads(TUM, fields, rows);
    assert_reads("1 0 0 1 0 1 0 2 0 0 1 3\n-0.28 0 0.96 2 0 1 0 2 -0.96 0 -0.28 3\n", fields,
                 "0,0,1,2,3,1,0,0,0 1,0,2,2,3,0.6,0,0.8,0 ");
    assert_reads("1,0,0,1,0,1,0,2,0,0,1,3\n", "4-6", "1,2,3 ");
    // Clocks that count from when the robot was switched on.
    assert_reads("#timestamp,p_RS_R_x,p_RS_R_y\n86400000000000,1,2\n86400005000000,2,2\n", "2,11",
                 "0,200 0.005,200 ");
    assert_reads("# timestamp tx ty\n512.25 1 2\n512.75 2 2\n", "2,11", "0,2 0.5,2 ");
    assert_refuses("0 1 2 3 0 0 0 1\n1 2 2 3 0 0 0 1\n", "--columns time,x,y,z,qx,qy,qz,qw");
    assert_reads("time,x,y\n2e9,0,0\n3e9,1,0\n", "2", "2000000000 3000000000 ");
}

static void an_import_has_no_potential_energy_unless_given_gravity(void **unused) {
    write_scene("a.json", json_text("{'bodies': [{'mass': 2, 'position': [0, 9, 0]}], 'physics': "
                                    "{'gravity': [0, -10, 0]}, 'time': {'duration': 1}}"));
    shell_ok("topple export a.json -o a.csv");
    const char *text = info("a.csv");
    assert_contains(text, "\nkinetic_energy_end 100\n");
    assert_contains(text, "\nenergy_end unknown\n");
    assert_contains(text, "\nlargest_energy_gain unknown\n");
    assert_contains(shell_ok("topple export a.csv --table audit -o - | tail -1"),
                    ",1,1,100,,,,0,-20,");
    text = figure_text("figure plot a.csv");
    assert_contains(text, "Kinetic energy");
    assert_null(strstr(text, "total"));
    shell_refused("topple figure plot a.csv --quantity total", "does not state gravity");
    assert_contains(info("a.csv --set 'physics.gravity=[0,-10,0]'"), "\nenergy_end 180\n");
    shell_ok("cut -d, -f1-16 a.csv >b.csv");
    assert_contains(info("b.csv"), "\nkinetic_energy_end 50 (masses assumed)\n");
    assert_contains(info("b.csv"), "\ndeepest_penetration unknown\n");
}

static void columns_may_come_and_go(void **unused) {
#define PLAIN "1\nProperties=species:S:1:pos:R:3"
    save("a.xyz", PLAIN "\nO 0 0 0\n" PLAIN ":q:R:1:radius:R:1\nO 0 0 1 -0.8 2\n" PLAIN
                        ":w:R:1\nO 0 0 2 7\n");
    assert_exports("a.xyz", "6,17", "0,0.66 1,2 2,0.66 ");
    shell_ok("topple export a.xyz -o b.xyz && topple export b.xyz -o c.xyz && cmp b.xyz c.xyz");
    assert_string_equal(shell_ok("awk '/^O/ { print $(NF - 1), $NF }' b.xyz"),
                        "nan nan\n-0.8 nan\nnan 7\n");
    // Enough rows to reach the scratch file.
    shell_ok("awk 'BEGIN { for (k = 0; k < 3; k++) { print 9000; print \"\"; for (i = 0; i < 9000; "
             "i++) print \"X\", i, k, 0, k == 1 ? i : \"\" } }' >d.xyz &&"
             " topple export d.xyz -o e.xyz");
    assert_string_equal(shell_ok("awk '$2 == 8999 { print $3, $NF }' e.xyz"),
                        "0 nan\n1 8999\n2 nan\n");
}

static void every_element_has_ases_colour_radius_and_weight(void **unused) {
    shell_ok(PYTHON " -c 'import ase.data as d; print(118); print(); [print(s, 3 * z, 0, 0) for z, "
                    "s in enumerate(d.chemical_symbols) if z]' >a.xyz &&"
                    " topple export a.xyz -o b.xyz && " PYTHON
                    " -c 'import ase.io, ase.data as d, ase.data.colors as c, numpy as n; a = "
                    "ase.io.read(\"b.xyz\");"
                    " assert list(a.numbers) == list(range(1, 119)) and n.allclose(a.get_masses(), "
                    "d.atomic_masses[1:], rtol=1e-4);"
                    " assert n.allclose(a.arrays[\"color\"][:109], c.jmol_colors[1:], atol=0.003) "
                    "and n.allclose(a.arrays[\"radius\"][:96], d.covalent_radii[1:97])'");
    assert_reads("2\n\nC 0 0 0\nC 1.4 0 0\n", "17,18", "0.76,0.564705882353 0.76,0.564705882353 ");
    assert_reads("2\nin nanometres\nO 0 0 0\nH 0.097 0 0\n", "17", "0.066 0.031 ");
    static const char *const labels[][2] = {{"FE", "Fe"}, {"Fe2+", "Fe"}, {"CA", "C"}, {"Ca", "Ca"},
                                            {"OW", "O"},  {"C_3", "C"},   {"CL", "Cl"}};
    for (size_t i = 0; i < COUNT_OF(labels); i++)
        assert_string_equal(element_find(labels[i][0])->symbol, labels[i][1]);
    assert_reads("type,x,y\nA,0,0\nB,10,0\nC,20,0\n", "17", "0.8 0.8 0.8 ");
}

static void atoms_and_periodic_lattices_have_no_floor(void **unused) {
#define LAYER "A 0 0 0\nA 0 2 0\nA 2 0 0\nA 2 2 0\nA 4 0 0\nA 4 2 0\nA 2 2 2\n"
    save("a.xyz", "7\n\n" LAYER);
    assert_contains(info("a.xyz"), "import.floor");
    shell_ok("sed s/A/C/ a.xyz >b.xyz");
    assert_null(strstr(info("b.xyz"), "import.floor"));
    save("c.xyz", "7\n" CUBE "pbc=\"T T F\"\n" LAYER);
    assert_null(strstr(info("c.xyz"), "import.floor"));
}

static void ase_reads_an_exports_masses_and_velocities(void **unused) {
    save("a.csv",
         "time,id,x,y,z,type,mass\n0,1,0,0,0,A,3\n0,2,1,0,0,B,5\n1,1,0,2,0,A,3\n1,2,1,0,4,B,5\n");
    assert_string_equal(
        shell_ok("topple export a.csv -o a.xyz >/dev/null && " PYTHON
                 " -c 'import ase.io; a = ase.io.read(\"a.xyz\");"
                 " print(*a.get_masses(), *a.get_velocities().flat, *a.arrays[\"type\"])'"),
        "3.0 5.0 0.0 2.0 0.0 0.0 0.0 4.0 A B\n");
}

static void what_was_assumed_stays_so_through_xyz(void **unused) {
    save("a.csv", "time,x,y\n0,0,0\n1,2,0\n");
    shell_ok("topple export a.csv -o a.xyz && " PYTHON
             " -c 'import ase.io; assert ase.io.read(\"a.xyz\").get_masses() == 1'");
    assert_contains(info("a.xyz"), "\nkinetic_energy_end 2 (masses assumed)\n");
    assert_contains(info("a.xyz"), "\ndeepest_penetration unknown\n");
}

static void ases_momenta_give_the_velocities(void **unused) {
    shell_ok(PYTHON " -c 'import ase, ase.io; ase.io.write(\"a.xyz\", ase.Atoms(\"OH\", [[0,0,0], "
                    "[1,0,0]], velocities=[[2,0,0], [-3,0,0]]))'");
    assert_exports("a.xyz", "11", "2 -3 ");
}

static void odd_names_survive_an_export(void **unused) {
    write_scene("a.json",
                json_text("{'time': {'duration': 0.1}, 'bodies': [{'name': 'nan'}, {'name': 'Inf', "
                          "'position': [2, 0, 0]}, {'name': 'N/A', 'position': [4, 0, 0]}]}"));
    shell_ok("topple export a.json -o a.csv && topple export a.json -o a.xyz && topple export "
             "a.csv -o - | cmp - a.csv && topple export a.xyz -o - | cmp - a.csv");
}

static void other_formats_are_named(void **unused) {
    shell_ok(PYTHON " -c 'import ase.build, ase.io; a = ase.build.bulk(\"NaCl\", \"rocksalt\", "
                    "5.6, cubic=True)\n"
                    "for name, form in dict(pdb=\"proteindatabank\", gro=\"gromacs\", cif=\"cif\", "
                    "data=\"lammps-data\", vasp=\"vasp\", cube=\"cube\", xsf=\"xsf\", "
                    "cfg=\"cfg\").items(): ase.io.write(name, a, form)'");
    setenv("TOPPLE_PYTHON", "/nonexistent", 1); // the error then names the format
    shell_refused("topple check pdb", "this is a PDB file");
    shell_refused("topple check - <gro", "this is a GROMACS GRO file");
    shell_refused("sed 's/$/\\r/' gro | topple check -", "this is a GROMACS GRO file");
    shell_refused("topple check vasp", "this is a VASP");
    shell_refused("topple check cube", "this is a Gaussian cube");
    shell_refused("topple check xsf", "this is an XSF");
    shell_refused("topple check cfg", "this is an AtomEye");
    assert_refuses("@<TRIPOS>MOLECULE\nwater\n", "this is a MOL2");
    shell_refused("topple check cif", "this is a CIF file");
    shell_refused("topple check data", "this is a LAMMPS data file");
    assert_refuses("# vtk DataFile Version 3.0\nx y z\nASCII\n", "this is a VTK file");
    assert_refuses("<?xml version=\"1.0\"?>\n<robot name=\"arm\">\n</robot>\n", "this is a URDF");
    shell_refused(
        "printf '# vtk DataFile Version 3.0\\n\\nBINARY\\n\\0\\1\\0' >a && topple check a",
        "this is a VTK file");
    shell_refused("printf 'T\\0\\0\\0CORD' >a.dcd && topple check a.dcd", "this is a DCD");
    unsetenv("TOPPLE_PYTHON");
}

static void the_camera_follows_a_cell_that_shrinks(void **unused) {
    Bytes dump = {0};
    for (int k = 0; k < 2; k++) {
        append_snapshot(&dump, k, k ? 10 : 100, 2, "xs ys zs radius");
        text_append(&dump, "1 0.1 0.1 0.1 0.5\n2 0.9 0.9 0.9 0.5\n");
    }
    save("a.dump", (char *)dump.items);
    free(dump.items);
    double heights[2];
    for (int k = 0; k < 2; k++)
        heights[k] =
            strtod(shell_ok("topple render a.dump -o a.png --frame %d --size 64x36 --mode phong "
                            ">/dev/null && topple info a.png | sed -n 's/^shown.view_height//p'",
                            k),
                   NULL);
    check(heights[0] > 80 && heights[1] > 8 && heights[1] < heights[0] / 6, "heights of %g and %g",
          heights[0], heights[1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_fast_atom_takes_the_way_that_the_file_states),
        SCRATCH_TEST(thermal_velocities_move_no_atom_across_the_cell),
        SCRATCH_TEST(a_cell_with_no_origin_lies_round_its_atoms),
        SCRATCH_TEST(slabs_and_wires_are_periodic),
        SCRATCH_TEST(ipi_gives_its_cell_in_the_comment),
        SCRATCH_TEST(ellipsoids_follow_ovitos_column_names),
        SCRATCH_TEST(a_dump_is_reported_in_its_own_units),
        SCRATCH_TEST(an_xyz_comment_may_give_the_unit_of_time),
        SCRATCH_TEST(a_run_with_no_times_is_reported_in_steps),
        SCRATCH_TEST(a_capital_t_may_be_a_temperature),
        SCRATCH_TEST(bodies_with_their_own_times_are_resampled),
        SCRATCH_TEST(velocities_are_converted_to_the_positions_unit),
        SCRATCH_TEST(pose_files_give_one_body_from_time_zero),
        SCRATCH_TEST(an_import_has_no_potential_energy_unless_given_gravity),
        SCRATCH_TEST(columns_may_come_and_go),
        SCRATCH_TEST(every_element_has_ases_colour_radius_and_weight),
        SCRATCH_TEST(atoms_and_periodic_lattices_have_no_floor),
        SCRATCH_TEST(ase_reads_an_exports_masses_and_velocities),
        SCRATCH_TEST(what_was_assumed_stays_so_through_xyz),
        SCRATCH_TEST(ases_momenta_give_the_velocities),
        SCRATCH_TEST(odd_names_survive_an_export),
        SCRATCH_TEST(other_formats_are_named),
        SCRATCH_TEST(the_camera_follows_a_cell_that_shrinks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
