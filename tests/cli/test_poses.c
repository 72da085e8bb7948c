// Logged poses: orientations, meshes, wide tables, ellipsoids, and driven bodies round a
// trajectory.
#include "core/base/output_file.h"
#include "core/base/text.h"
#include "core/math/random.h"
#include "tests/support/check.h"
#include "tests/support/glb_player.h"
#include "tests/support/shell.h"

#define SMALL "--size 96x64 --mode phong --quiet"

// Its origin is at none of its corners, and far from its centre of mass.
static const Vec3 CORNERS[] = {{1, 0, 0}, {3, 0, 0}, {1, 1, 0}, {1, 0, 0.5}};

static void save(const char *path, const char *text) {
    Error error;
    assert_ok(output_file_save(path, text, strlen(text), &error));
}

static void save_wedge(const char *path, double scale, int faces) {
    static const int at[4][3] = {{0, 2, 1}, {0, 1, 3}, {0, 3, 2}, {1, 2, 3}};
    Bytes text = {0};
    text_append(&text, "solid wedge\n");
    for (int face = 0; face < faces; face++) {
        text_append(&text, "facet normal 0 0 0\nouter loop\n");
        for (int k = 0; k < 3; k++) {
            Vec3 point = vec3_scale(CORNERS[at[face][k]], scale);
            text_append(&text, "vertex %g %g %g\n", point.x, point.y, point.z);
        }
        text_append(&text, "endloop\nendfacet\n");
    }
    text_append(&text, "endsolid wedge\n");
    save(path, (char *)text.items);
    free(text.items);
}

static const char *exported(const char *input, const char *fields) {
    return shell_ok("topple export %s -o - 2>said | tail -n+2 | cut -d, -f%s | tr '\\n' ' '", input,
                    fields);
}

static Quat next_quaternion(const char **text) {
    double parts[4];
    for (int k = 0; k < 4; k++) {
        char *end;
        parts[k] = strtod(*text, &end);
        assert_true(end > *text);
        *text = end + 1;
    }
    return (Quat){parts[0], parts[1], parts[2], parts[3]};
}

// Rz(yaw) Ry(pitch) Rx(roll), by rows.
static void textbook_matrix(Vec3 angles, double m[9]) {
    double cr = cos(angles.x), sr = sin(angles.x), cp = cos(angles.y), sp = sin(angles.y),
           cy = cos(angles.z), sy = sin(angles.z);
    const double rows[] = {cy * cp,
                           cy * sp * sr - sy * cr,
                           cy * sp * cr + sy * sr,
                           sy * cp,
                           sy * sp * sr + cy * cr,
                           sy * sp * cr - cy * sr,
                           -sp,
                           cp * sr,
                           cp * cr};
    memcpy(m, rows, sizeof rows);
}

static void angles_and_matrices_give_the_textbook_rotation(void **unused) {
    enum { ROWS = 30 };
    static const struct {
        const char *header;
        double unit;
    } tables[] = {{"roll,pitch,yaw", 1},
                  {"Roll (deg),pitch_deg,yawDegrees", 180 / PI},
                  {"roll[rad],pitch,heading", 1},
                  {"r00,r01,r02,r10,r11,r12,r20,r21,r22"},
                  {"m11,m12,m13,m21,m22,m23,m31,m32,m33"},
                  {"xmat0,xmat1,xmat2,xmat3,xmat4,xmat5,xmat6,xmat7,xmat8"}};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        Random random = {i};
        double m[ROWS][9], unit = tables[i].unit;
        Bytes text = {0};
        text_append(&text, "time,x,y,z,%s\n", tables[i].header);
        for (int row = 0; row < ROWS; row++) {
            Vec3 angles = random_in_box(&random, vec3_splat(-20), vec3_splat(20));
            textbook_matrix(angles, m[row]);
            text_append(&text, "%d,%d,0,0", row, row);
            for (int k = 0; k < (unit > 0 ? 3 : 9); k++)
                text_append(&text, ",%.15f", unit > 0 ? unit * vec3_at(angles, k) : m[row][k]);
            text_append(&text, "\n");
        }
        save("log.csv", (char *)text.items);
        free(text.items);
        const char *rows = exported("log.csv", "7-10");
        for (int row = 0; row < ROWS; row++) {
            Quat rotation = next_quaternion(&rows);
            for (int k = 0; k < 9; k++)
                assert_true(fabs(vec3_at(quat_rotate(rotation, vec3_axis(k % 3)), k / 3) -
                                 m[row][k]) < 1e-9);
        }
    }
}

static void a_lone_heading_turns_about_z_and_stays_a_value(void **unused) {
    save("car.csv", "t,x,y,heading (deg),pitch (mm)\n0,0,0,0,5\n1,4,1,180,5\n");
    assert_string_equal(exported("car.csv", "8-10"), "0,0,0 0,0,1 ");
    assert_contains(shell_ok("topple info car.csv | tr -s ' '"), "import.up z");
    shell_ok("topple render car.csv -o a.png --color-by heading " SMALL);
    save("bare.csv", "t,x,y,yaw\n0,0,0,0\n1,4,1,90\n");
    assert_contains(shell_ok("topple info bare.csv 2>&1"), "are read as radians");
    save("both.csv", "t,x,y,qw,qx,qy,qz,yaw\n0,0,0,1,0,0,0,2\n");
    assert_string_equal(exported("both.csv", "7"), "1 ");
}

static void assert_wedge_at(const GlbFile *glb, const char *name, double time, Pose pose,
                            double scale) {
    Vec3 min = vec3_splat(INFINITY), max = vec3_splat(-INFINITY);
    for (size_t k = 0; k < COUNT_OF(CORNERS); k++) {
        Vec3 point = pose_world_from_body(pose, vec3_scale(CORNERS[k], scale));
        min = vec3_min(min, point);
        max = vec3_max(max, point);
    }
    GlbBounds bounds = glb_bounds_at(glb, glb_node_named(glb, name), time);
    if (vec3_distance(bounds.min, min) > 0.01 || vec3_distance(bounds.max, max) > 0.01)
        fail_msg("%s at %g starts at %g %g %g, not %g %g %g", name, time, bounds.min.x,
                 bounds.min.y, bounds.min.z, min.x, min.y, min.z);
}

#define SWING(file)                                                                                \
    "time,name,x,y,z,yaw,mesh\n0,a,0,0,0,0," file "\n0,b,0,0,2,0," file                            \
    "\n1,a,0,0,0,0.8,\n1,b,0,0,3,0,\n2,a,0,0,0,1.6,\n2,b,0,0,4,0,\n"

static Pose swung(double time) {
    return (Pose){{0}, quat_from_turns(vec3_axis(2), 0.8 * time / (2 * PI))};
}

static void a_mesh_turns_about_its_files_origin(void **unused) {
    shell_ok("mkdir -p log/parts");
    save_wedge("log/parts/w.stl", 1, 4);
    save("log/arm.csv", SWING("parts/w.stl"));
    save("scene.json", "{\"trajectory\": {\"file\": \"log/arm.csv\", \"up\": \"y\"}}");
    assert_string_equal(exported("log/arm.csv", "4-6"), "0,0,0 0,0,2 0,0,0 0,0,3 0,0,0 0,0,4 ");
    shell_ok(
        "topple import scene.json -o arm.tpk && rm -r log && topple export arm.tpk -o arm.glb");
    GlbFile glb = glb_file_read("arm.glb");
    for (int quarter = 0; quarter <= 8; quarter++) {
        double time = quarter / 4.0;
        assert_wedge_at(&glb, "a", time, swung(time), 1);
        assert_wedge_at(&glb, "b", time, (Pose){{0, 0, 2 + time}, QUAT_IDENTITY}, 1);
    }
    glb_file_free(&glb);
}

static void millimetres_are_noticed_and_can_be_overruled(void **unused) {
    save_wedge("w.stl", 1000, 3); // it is open, too
    save("arm.csv", SWING("w.stl"));
    assert_contains(shell_ok("topple info arm.csv | tr -s ' '"),
                    "import.mesh_scale 0.001 (assumed");
    shell_ok("topple import arm.csv --up y -o arm.tpk && topple export arm.tpk -o 1.glb && topple "
             "export arm.tpk --mesh-scale 0.002 -o 2.glb");
    for (int scale = 1; scale <= 2; scale++) {
        GlbFile glb = glb_file_read(scale == 1 ? "1.glb" : "2.glb");
        assert_wedge_at(&glb, "a", 1.5, swung(1.5), scale);
        glb_file_free(&glb);
    }
}

static void a_flag_gives_keyframes_a_mesh(void **unused) {
    save_wedge("w.stl", 10, 4);
    save("log.csv", "time,id,type,x,y,z,yaw\n0,1,car,0,0,0,0\n0,a.b,van,5,0,0,0\n1,1,car,0,0,0,0."
                    "8\n1,a.b,van,6,0,0,0\n");
    shell_ok("topple import log.csv --up y -o log.tpk && topple export log.tpk -o log.glb --mesh "
             "car=w.stl --mesh a.b=w.stl --mesh-scale 0.1 "
             "--mesh-offset a.b=0,2,0 --mesh-rotation a.b=90,0,90");
    GlbFile glb = glb_file_read("log.glb");
    assert_wedge_at(&glb, "1", 0.5, swung(0.5), 1);
    assert_wedge_at(&glb, "a.b", 1, (Pose){{6, 2, 0}, {0.5, 0.5, 0.5, 0.5}}, 1);
    glb_file_free(&glb);
    shell_refused("topple render log.tpk --mesh cab=w.stl", "the nearest is \"car\"");
    shell_refused("topple render log.tpk --mesh-scale 2", "no body has a mesh");
    shell_refused("topple render log.tpk --mesh-scale car=2", "has no mesh of its own");
}

// The floor, too, must end up in the same place.
static void a_flag_and_a_column_draw_the_same(void **unused) {
    save_wedge("w.stl", 1, 4);
    save("named.csv", "time,x,y,z,yaw,mesh\n0,0,0,1,0,w.stl\n1,4,1,1,1,w.stl\n");
    shell_ok("cut -d, -f1-5 named.csv >bare.csv && topple render named.csv -o a.png --at 0.5 " SMALL
             " && topple render bare.csv --mesh w.stl -o b.png --at 0.5 " SMALL
             " && ! differ a.png b.png");
}

static void a_changed_mesh_is_drawn_again(void **unused) {
    save_wedge("w.stl", 1, 4);
    save("arm.csv", SWING("w.stl"));
    shell_ok("topple render arm.csv -o frames --frames 0:1 " SMALL " && cp -r frames old");
    save_wedge("w.stl", 1.5, 4);
    shell_ok("topple render arm.csv -o frames --frames 0:1 " SMALL
             " && differ $(ls old/*.png | head -1) $(ls frames/*.png | head -1)");
}

static void exports_import_again_with_their_meshes(void **unused) {
    save_wedge("w.stl", 1000, 4);
    save("arm.csv", SWING("w.stl"));
    shell_ok("mkdir out && topple export arm.csv -o out/a.csv && topple export out/a.csv -o "
             "out/b.csv && cmp out/a.csv out/b.csv");
    assert_contains(shell_ok("cat out/a.csv"), ",../w.stl,0.001\n");
    shell_ok("topple export arm.csv -o out/a.xyz");
    assert_contains(exported("out/a.xyz", "21,26,27"), "mesh,w.stl,0.001 ");
}

static void bad_meshes_are_refused_by_name(void **unused) {
    save("arm.csv", SWING("gone.stl"));
    shell_refused("topple info arm.csv", "gone.stl");
    shell_ok("topple info arm.csv --columns value=mesh");
    save("arm.csv", "time,x,y,mesh\n0,0,0,a.stl\n1,1,0,b.stl\n");
    shell_refused("topple info arm.csv", "arm.csv:3: \"0\" changes its mesh");
    save("arm.csv", "time,x,y,mesh\n0,0,0,1\n1,1,0,2\n");
    shell_ok("topple info arm.csv");
}

static void a_wide_table_reads_like_a_long_one(void **unused) {
    static const char *const headers[] = {
        "time,a_x,a_y,a_yaw,a_vel_x,a_tip_x,a_tip_y,a_tip_z",
        "t;a.pos.x (m);a.pos.y (m);a.yaw;a.vx;a_tip.pos.x (m);a_tip.pos.y (m);a_tip.pos.z (m)",
        "time,x_a,y_a,yaw_a,vx_a,x_a_tip,y_a_tip,z_a_tip"};
    for (size_t i = 0; i < COUNT_OF(headers); i++) {
        shell_ok("printf '%s\\n0,1,2,0,7,3,4,5\\n1,1,3,0,8,,,\\n' | tr , '%c' >wide.csv",
                 headers[i], i == 1 ? ';' : ',');
        assert_string_equal(exported("wide.csv", "2-6,11"),
                            "0,a,1,2,0,7 0,a_tip,3,4,5,0 1,a,1,3,0,8 ");
        shell_ok("! grep warning said");
    }
    save("pendulum.csv", "x1 y1 x2 y2\n0 1 0 2\n1 0 2 0\n");
    assert_string_equal(exported("pendulum.csv", "1,3-5"), "0,1,0,1 0,2,0,2 1,1,1,0 1,2,2,0 ");
    save("sheet.csv", "t,a_x,a_y\n#note\n0,1,2\n#DIV/0!,2,3\n");
    shell_refused("topple info sheet.csv", "sheet.csv:4: t is \"#DIV/0!\"");
    save("units.csv", "t,a_x,a_y,a_yaw,b_x,b_y,b_z\nms,m,m,deg,m,m,m\n500,1,2,180,3,4,5\n");
    assert_string_equal(exported("units.csv", "2,3,6,10"), "0.5,a,0,1 0.5,b,5,0 ");
    shell_refused("sed s/deg,m/deg,mm/ units.csv | topple info -", "must share one unit");
    save("ragged.csv", "t,a_x,a_y\n0,1,2\n1,2\n2,3,4\n");
    shell_refused("topple info ragged.csv", "ragged.csv:3: a ragged row");
}

static void one_bodys_vectors_are_not_several_bodies(void **unused) {
    static const char *const headers[] = {
        "p_x,p_y,p_z,q_x,q_y,q_z,q_w,v_x,v_y,v_z", "p.x,p.y,p.z,q.x,q.y,q.z,q.w,vx,vy,vz",
        "x,y,z,rot_x,rot_y,rot_z,rot_w,vx,vy,vz",
        "tf.translation.x,tf.translation.y,tf.translation.z,tf.rotation.x,tf.rotation.y,"
        "tf.rotation.z,tf.rotation.w,vx,vy,vz"};
    for (size_t i = 0; i < COUNT_OF(headers); i++) {
        shell_ok("printf 't,%s\\n0,1,2,3,0,0,1,0,7,8,9\\n' >a.csv", headers[i]);
        assert_string_equal(exported("a.csv", "4-11"), "1,2,3,0,0,0,1,7 ");
    }
    save("b.csv", "t,p_x,p_y,q_x,q_y\n0,1,2,3,4\n");
    assert_string_equal(exported("b.csv", "3-5"), "p,1,2 q,3,4 ");
    save("c.csv", "t,x,y,rot_x,rot_y,rot_z,q0,q1,q2,q3\n0,1,2,4,5,6,0,1,0,0\n");
    assert_string_equal(exported("c.csv", "7-10"), "0,1,0,0 ");
    shell_ok("topple figure plot c.csv --quantity rot_x -o x.csv");
    save("d.csv", "t,px,py,q_x,q_y,q_z,q_w\n0,1,2,0,0,0,1\n");
    shell_refused("topple info d.csv", "--columns");
}

// Ten rods in a row, `spacing` apart, with these columns.
static void save_rods(const char *columns, const char *cells, double spacing) {
    Bytes text = {0};
    text_append(&text,
                "ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n10\nITEM: BOX BOUNDS pp pp pp\n0 50\n0 "
                "50\n0 50\nITEM: ATOMS id x y z %s\n",
                columns);
    for (int id = 1; id <= 10; id++)
        text_append(&text, "%d %g 5 5 %s\n", id, spacing * id, cells);
    save("rods.dump", (char *)text.items);
    free(text.items);
}

static void an_ellipsoids_columns_are_read_so_that_they_fit(void **unused) {
    save_rods("c_shape[1] c_shape[2] c_shape[3]", "1 1 3", 2.1);
    assert_contains(exported("rods.dump", "21-24"), "ellipsoid,2,2,6 ");
    save_rods("c_shape[1] c_shape[2] c_shape[3]", "1 1 3", 1.05);
    assert_contains(exported("rods.dump", "21-24"), "ellipsoid,1,1,3 ");
    static const char *const cells[] = {"1 0 0 0", "0 0 0 1", "0.6 0 0 0.8", "0 0 0.8 0.6"};
    for (size_t i = 0; i < 2 * COUNT_OF(cells); i++) {
        save_rods(i % 2 ? "c_q[1] c_q[2] c_q[3] c_q[4]"
                        : "c_orient[1] c_orient[2] c_orient[3] c_orient[4]",
                  cells[i / 2], 2);
        assert_contains(exported("rods.dump", "7-10"), i < 4 ? "1,0,0,0 " : "0.6,0,0,0.8 ");
    }
    save("rod.xyz", "1\nProperties=species:S:1:pos:R:3:orientation:R:4:aspherical_shape:R:3\nA 0 0 "
                    "0 0 0 0.6 0.8 1 2 3\n");
    assert_string_equal(exported("rod.xyz", "7-10,21-24"), "0.8,0,0,0.6,ellipsoid,2,4,6 ");
}

// The drive counts in the file's times, or else in its steps, from 0.
static void a_drum_turns_on_the_trajectorys_clock(void **unused) {
    for (int has_times = 0; has_times < 2; has_times++) {
        shell_ok("printf '%s,x,y,z\\n100,0,0,0\\n110,0,1,0\\n120,0,2,0\\n' >run.csv",
                 has_times ? "time" : "step");
        save("drum.json", "{\"trajectory\": {\"file\": \"run.csv\", \"up\": \"y\"}, \"bodies\": "
                          "[{\"name\": \"drum\", \"shape\": \"tube\","
                          "\"drive\": {\"velocity\": [0.01, 0, 0], \"spin\": [0, 0, 0.4], "
                          "\"shake\": {\"amplitude\": [0, 0, 1], \"frequency\": 0.13}}}]}");
        shell_ok("topple import drum.json -o drum.tpk --force && topple export drum.tpk -o "
                 "drum.glb --force");
        GlbFile glb = glb_file_read("drum.glb");
        const char *rows = shell_ok("topple export drum.tpk -o - | grep drum | cut -d, -f7-10");
        for (int clock = 100; clock <= 120; clock++) {
            Quat wanted = quat_from_turns(vec3_axis(2), 0.4 * clock / (2 * PI));
            Pose pose = glb_pose_at(&glb, glb_node_named(&glb, "drum"),
                                    has_times ? clock : (clock - 100) / 100.0);
            assert_true(vec3_distance(pose.position,
                                      (Vec3){0.01 * clock, 0, sin(2 * PI * 0.13 * clock)}) < 0.02);
            assert_true(fabs(quat_dot(pose.orientation, wanted)) > 0.9999);
            if (clock % 10 == 0)
                assert_true(fabs(quat_dot(next_quaternion(&rows), wanted)) > 1 - 1e-9);
        }
        glb_file_free(&glb);
        shell_ok("topple render drum.json -o a.png --frame 1 " SMALL
                 " && topple render drum.tpk -o b.png --frame 1 " SMALL " && ! differ a.png b.png");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(angles_and_matrices_give_the_textbook_rotation),
        SCRATCH_TEST(a_lone_heading_turns_about_z_and_stays_a_value),
        SCRATCH_TEST(a_mesh_turns_about_its_files_origin),
        SCRATCH_TEST(millimetres_are_noticed_and_can_be_overruled),
        SCRATCH_TEST(a_flag_gives_keyframes_a_mesh),
        SCRATCH_TEST(a_flag_and_a_column_draw_the_same),
        SCRATCH_TEST(a_changed_mesh_is_drawn_again),
        SCRATCH_TEST(exports_import_again_with_their_meshes),
        SCRATCH_TEST(bad_meshes_are_refused_by_name),
        SCRATCH_TEST(one_bodys_vectors_are_not_several_bodies),
        SCRATCH_TEST(a_wide_table_reads_like_a_long_one),
        SCRATCH_TEST(an_ellipsoids_columns_are_read_so_that_they_fit),
        SCRATCH_TEST(a_drum_turns_on_the_trajectorys_clock),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
