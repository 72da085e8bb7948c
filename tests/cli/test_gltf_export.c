// `export -o FILE.glb`, played back against tables and closed forms. `make test-gltf` also gives
// such files to Khronos's validator and to Blender.
#include "core/base/path.h"
#include "core/math/random.h"
#include "io/gltf/key_curve.h"
#include "io/image/png_file.h"
#include "tests/support/check.h"
#include "tests/support/glb_player.h"
#include "tests/support/shell.h"
#include "tests/support/sim.h"

#define EVERYTHING "\"$ROOT/tests/gltf/everything.json\""

static GlbFile export_scene(char *json, const char *flags) {
    write_scene("a.json", json);
    shell_ok("topple export a.json -o a.glb %s", flags);
    return glb_file_read("a.glb");
}

static double angle_between(Quat a, Quat b) {
    return 2 * vec3_length(quat_vector_part(quat_mul(a, quat_inverse(b))));
}

// Checks each row of a.csv, and returns how many there are. The file's positions are the table's,
// turned and scaled.
static int check_table(const GlbFile *glb, Quat turn, double metres, double start) {
    shell_ok("grep -v '\"' a.csv | tail -n +2 | cut -d, -f2-10 | tr , ' ' >rows");
    Bytes text = {0};
    Error error;
    assert_ok(path_read_file("rows", SIZE_MAX, &text, &error));
    ARRAY_PUSH(text, 0);
    int rows = 0;
    for (char *at = (char *)text.items; *at; at++, rows++) {
        double time = strtod(at, &at) - start, numbers[7];
        at++;
        int node = glb_node_named(glb, strsep(&at, " "));
        for (int k = 0; k < 7; k++)
            numbers[k] = strtod(at, &at);
        Pose pose = glb_pose_at(glb, node, time);
        assert_vec3_near(
            pose.position,
            vec3_scale(quat_rotate(turn, (Vec3){numbers[0], numbers[1], numbers[2]}), metres),
            0.5e-3);
        assert_below(
            angle_between(pose.orientation,
                          quat_mul(turn, (Quat){numbers[3], numbers[4], numbers[5], numbers[6]})),
            4e-3);
        assert_true(glb_scale_at(glb, node, time).x > 0);
    }
    free(text.items);
    return rows;
}

static void every_kind_of_body_stands_where_the_table_says(void **unused) {
    shell_ok("topple simulate " EVERYTHING " -o a.tpk && topple export a.tpk -o a.csv && "
             "topple export a.tpk -o a.glb --threads 3 && "
             "topple export " EVERYTHING " -o b.glb --threads 1 && cmp a.glb b.glb");
    GlbFile glb = glb_file_read("a.glb");
    assert_true(check_table(&glb, QUAT_IDENTITY, 1, 0) > 900);
    glb_node_named(&glb, "brick \"\u00e9\"");
    // The script's teleport is a jump, and its radius a step.
    int jumper = glb_node_named(&glb, "jumper"), grower = glb_node_named(&glb, "grower");
    assert_near(glb_pose_at(&glb, jumper, 1 / 3. - 1e-4).position.z, 0, 1e-6);
    assert_near(glb_pose_at(&glb, jumper, 1 / 3. - 2e-6).position.z, 1, 1e-6);
    GlbBounds bounds = glb_bounds_at(&glb, grower, 1.02);
    assert_near(bounds.max.x - bounds.min.x, 0.5, 0.002);
    // The shake is once a keyframe, so no keyframe shows it.
    for (int ms = 0; ms < 200; ms++)
        assert_near(glb_pose_at(&glb, glb_node_named(&glb, "shaker"), ms / 1e3).position.y,
                    0.3 + 0.05 * sin(2 * PI * 30 * ms / 1e3), 1e-3);
    // A compound's part is where the scene put it, whatever the centre of mass.
    assert_vec3_near(glb_pose_at(&glb, glb_node_named(&glb, "mallet.parts.0"), 0).position,
                     ((Vec3){0, 1.1, -1.5}), 1e-6);
    glb_file_free(&glb);
}

static void bounces_and_spins_show_between_keyframes(void **unused) {
    GlbFile glb = export_scene(
        json_text("{'time': {'duration': 1, 'fps': 2}, 'bodies': [{'shape': 'plane'}, {'name': "
                  "'ball', 'radius': 0.1, 'position': [0, 0.6, 0], 'spin': [0, 200, 0], "
                  "'material': {'restitution': 1, 'friction': 0}}]}"),
        "");
    int ball = glb_node_named(&glb, "ball");
    double fall = sqrt(2 * 0.5 / 9.81);
    for (int step = 0; step <= 300; step++) {
        double time = fall * step / 100, from_top = fabs(time - 2 * fall * round(time / 2 / fall));
        Pose pose = glb_pose_at(&glb, ball, time);
        assert_near(pose.position.y, 0.6 - 9.81 / 2 * from_top * from_top, 1e-3);
        assert_below(
            angle_between(pose.orientation, quat_from_turns(vec3_axis(1), 200 * time / (2 * PI))),
            0.01);
    }
    glb_file_free(&glb);
}

static void bodies_at_rest_have_no_keys_and_share_a_mesh(void **unused) {
    GlbFile glb = export_scene(
        json_text("{'time': {'duration': 5}, 'bodies': [{'shape': 'plane'}, {'name': 'drop', "
                  "'shape': 'box', 'position': [9, 0.7, 0]}, {'shape': 'box', 'position': [0, 0.5, "
                  "0], 'material': 'plastic', 'generate': {'type': 'grid', 'count': [5, 1, 5], "
                  "'spacing': 1.5, 'colors': ['#ff0000']}}]}"),
        "");
    for (int node = 2; node < 27; node++) {
        assert_int_equal(glb_key_count(&glb, node, NULL), 0);
        assert_int_equal(json_index_at(glb.json, "nodes/%d/mesh", node),
                         json_index_at(glb.json, "nodes/2/mesh"));
    }
    assert_in_range(glb_key_count(&glb, 1, NULL), 5, 20); // it lands within 13 keyframes of 300
    int count, input = json_index_at(json_at(glb.json, "animations/0/samplers/1"), "input");
    assert_near(glb_floats(&glb, input, &count)[1], 5, 0);
    glb_file_free(&glb);
}

static void keys_keep_any_samples_within_the_tolerance(void **unused) {
    enum { SAMPLES = 400 };
    for (uint64_t seed = 1; seed <= 50; seed++) {
        Random random = {seed};
        KeyCurve curve = {CURVE_LINEAR, 1, 0.01};
        float values[SAMPLES], slope = 0;
        for (int i = 0; i < SAMPLES; i++) {
            if (random_uniform(&random, 0, 1) < 0.05)
                slope = seed % 2 && slope != 0 ? 0 : (float)random_uniform(&random, -0.1, 0.1);
            values[i] =
                (i ? values[i - 1] + slope : 0) + (float)random_uniform(&random, -1e-3, 1e-3);
            key_curve_add(&curve, i, &values[i]);
        }
        key_curve_finish(&curve);
        size_t count = key_curve_count(&curve), key = 0;
        assert_in_range(count, 2, SAMPLES / 5);
        for (int i = 0; i < SAMPLES; i++) {
            while (key + 2 < count && key_curve_value(&curve, key + 1)[-1] < (float)i)
                key++;
            const float *a = key_curve_value(&curve, key), *b = key_curve_value(&curve, key + 1);
            double t = scalar_clamp(((float)i - a[-1]) / (b[-1] - a[-1]), 0, 1);
            assert_near(*a + (*b - *a) * t, values[i], 0.01001);
        }
        key_curve_free(&curve);
    }
}

static void emitted_bodies_appear_on_time(void **unused) {
    GlbFile glb = export_scene(
        json_text("{'time': {'duration': 1, 'fps': 2}, 'bodies': [{'radius': 0.05, 'position': [0, "
                  "5, 0], 'generate': {'type': 'emitter', 'count': 1, 'start': 0.2, 'rate': 1, "
                  "'nozzle': 0}}]}"),
        "");
    assert_near(glb_scale_at(&glb, 0, 0.199).x, 0, 0);
    assert_near(glb_scale_at(&glb, 0, 0.2).x, 0.05, 1e-6);
    assert_near(glb_pose_at(&glb, 0, 0.4).position.y, 5 - 9.81 / 2 * 0.04, 1e-3);
    glb_file_free(&glb);
}

// So many are exported in several passes.
static void a_crowd_keeps_its_order_and_its_motion(void **unused) {
    GlbFile glb = export_scene(
        json_text("{'time': {'duration': 0.2, 'fps': 10}, 'bodies': [{'velocity': [1, 0, 0], "
                  "'generate': {'type': 'grid', 'count': [2500, 1, 1], 'spacing': 2}}]}"),
        "");
    assert_int_equal(cJSON_GetArraySize(json_at(glb.json, "animations/0/channels")), 2501);
    assert_in_range(cJSON_GetArraySize(json_at(glb.json, "meshes")), 1, 100);
    for (int node = 0; node < 2500; node += 49)
        assert_vec3_near(glb_pose_at(&glb, node, 0.2).position,
                         ((Vec3){2 * node - 2499 + 0.2, -9.81 / 2 * 0.04, 0}), 1e-3);
    glb_file_free(&glb);
}

static void imports_are_upright_in_metres_and_wrap_at_once(void **unused) {
    shell_ok("printf 'time,id,x (mm),y (mm),z (mm)\\n-1,a,100,200,300\\n-1,b,0,0,0\\n"
             "0,a,150,200,900\\n1,a,0,0,2000\\n1,b,500,0,0\\n' >t.csv && "
             "topple export t.csv --up z -o a.csv");
    assert_contains(shell("topple export t.csv --up z -o a.glb")->err, "its start, -1, is written");
    GlbFile glb = glb_file_read("a.glb");
    assert_true(check_table(&glb, quat_from_turns(vec3_axis(0), -0.25), 1e-3, -1) >= 5);
    glb_file_free(&glb);
    shell_ok(
        "for s in '0 8' '1 1'; do set -- $s; printf 'ITEM: TIME\\n%%s\\nITEM: TIMESTEP\\n%%s\\n"
        "ITEM: NUMBER OF ATOMS\\n1\\nITEM: BOX BOUNDS pp pp pp\\n0 10\\n0 10\\n0 10\\n"
        "ITEM: ATOMS id type x y z\\n1 1 %%s 5 5\\n' $1 $1 $2; done >t.dump && "
        "topple export t.dump -o a.glb");
    glb = glb_file_read("a.glb");
    assert_near(glb_pose_at(&glb, 0, 0.666).position.x, 9.998, 1e-3);
    assert_near(glb_pose_at(&glb, 0, 0.667).position.x, 0.001, 1e-3);
    glb_file_free(&glb);
}

static void soft_bodies_squash_and_cords_follow_their_ends(void **unused) {
    GlbFile glb = export_scene(
        json_text("{'time': {'duration': 0.6, 'fps': 30}, 'bodies': [{'shape': 'plane'}, {'name': "
                  "'jelly', 'radius': 0.3, 'position': [0, 0.8, 0], 'soft': {'resolution': 4, "
                  "'young': 2e4}}, {'name': 'weight', 'radius': 0.1, 'mass': 1, 'position': [2, 2, "
                  "0]}], 'joints': [{'name': 'coil', 'type': 'spring', 'bodies': ['weight'], "
                  "'anchor': [2, 3, 0], 'stiffness': 40, 'radius': 0.004, 'release': 0.5}]}"),
        "");
    int jelly = glb_node_named(&glb, "jelly"), coil = glb_node_named(&glb, "joints.coil");
    double lowest = 1, flattest = 1;
    for (int step = 0; step < 49; step++) {
        double time = step / 100.;
        GlbBounds bounds = glb_bounds_at(&glb, jelly, time);
        lowest = fmin(lowest, bounds.min.y);
        flattest = fmin(flattest, bounds.max.y - bounds.min.y);
        bounds = glb_bounds_at(&glb, coil, time);
        assert_near(bounds.max.y, 3.004, 0.002);
        assert_near(bounds.min.y, 1.996 - 9.81 / 40 * (1 - cos(sqrt(40) * time)), 0.003);
    }
    assert_near(lowest, 0, 0.04); // rigid, it would sink by 0.14
    assert_below(flattest, 0.5);
    assert_near(glb_scale_at(&glb, coil, 0.51).x, 0, 0);
    glb_file_free(&glb);
}

static void the_camera_and_lights_are_as_described(void **unused) {
    GlbFile glb = export_scene(
        json_text("{'time': {'duration': 2}, 'bodies': [{'fixed': true}], 'camera': {'position': "
                  "[0, 3, 4], 'look_at': [0, 0, 0], 'fov': 30, 'orbit': 360}, 'render': {'speed': "
                  "0.5}, 'lights': [{'type': 'sun', 'direction': [3, -4, 0], 'intensity': 2, "
                  "'color': '#ff0000'}, {'type': 'spot', 'position': [1, 2, 3], 'angle': 40}]}"),
        "--size 400x200 --light-units unitless");
    for (int step = 0; step <= 32; step++) {
        double time = step / 16.;
        Pose pose = glb_pose_at(&glb, glb_node_named(&glb, "camera"), time);
        assert_vec3_near(pose.position, ((Vec3){4 * sin(PI * time), 3, 4 * cos(PI * time)}), 2e-3);
        assert_vec3_near(pose_world_from_body(pose, (Vec3){0, 0, -5}), vec3_splat(0), 3e-3);
        assert_near(quat_rotate(pose.orientation, vec3_axis(1)).y, 0.8, 1e-3);
    }
    assert_near(json_number_at(glb.json, "cameras/0/perspective/yfov"), PI / 6, 1e-6);
    assert_near(json_number_at(glb.json, "cameras/0/perspective/aspectRatio"), 2, 1e-9);
    const cJSON *lights = json_at(glb.json, "extensions/KHR_lights_punctual/lights");
    assert_near(json_number_at(lights, "0/intensity"), 2 * PI, 1e-6);
    assert_near(json_number_at(lights, "0/color/1"), 0, 0);
    assert_near(json_number_at(lights, "1/spot/outerConeAngle"), PI / 9, 1e-5);
    Pose sun = glb_pose_at(&glb, glb_node_named(&glb, "lights.0"), 0);
    assert_vec3_near(quat_rotate(sun.orientation, (Vec3){0, 0, -5}), ((Vec3){3, -4, 0}), 1e-5);
    glb_file_free(&glb);
}

// A picture keeps its file, and a checker's texture has its colours at the right vertices.
static void textures_are_passed_through_or_baked(void **unused) {
    shell_ok("convert -size 8x8 gradient:red-blue picture.jpg");
    GlbFile glb = export_scene(
        json_text("{'time': {'duration': 0}, 'bodies': [{'material': {'color': '#ff0000', "
                  "'pattern': {'type': 'checker', 'color': '#0000ff'}}}, {'shape': 'box', "
                  "'position': [2, 0, 0], 'material': {'pattern': {'file': 'picture.jpg'}}}, "
                  "{'position': [4, 0, 0], 'material': 'ice'}]}"),
        "");
    Bytes original = {0};
    Error error;
    assert_ok(path_read_file("picture.jpg", SIZE_MAX, &original, &error));
    const char *key = "pbrMetallicRoughness/baseColorTexture";
    Bytes file = glb_texture_file(&glb, json_at(glb_material_of(&glb, 1), "%s", key));
    assert_int_equal(file.count, original.count);
    assert_memory_equal(file.items, original.items, file.count);
    Image image = {0};
    file = glb_texture_file(&glb, json_at(glb_material_of(&glb, 0), "%s", key));
    assert_ok(png_decode(&file, SIZE_MAX, &image, &error));
    const cJSON *attributes = json_at(glb.json, "meshes/0/primitives/0/attributes");
    int count, checked = 0;
    const float *p = glb_floats(&glb, json_index_at(attributes, "POSITION"), &count),
                *uv = glb_floats(&glb, json_index_at(attributes, "TEXCOORD_0"), &count);
    for (int i = 0; i < count; i++, p += 3, uv += 2) {
        if (vec3_min_component(vec3_abs((Vec3){p[0], p[1], p[2]})) < 0.04)
            continue;
        const uint8_t *pixel = image_row(&image, (int)(uv[1] * (float)image.height)) +
                               3 * (ptrdiff_t)(uv[0] * (float)image.width);
        assert_memory_equal(pixel, p[0] * p[1] * p[2] > 0 ? "\xff\0\0" : "\0\0\xff", 3);
        checked++;
    }
    assert_true(checked > 1000);
    assert_near(json_number_at(glb_material_of(&glb, 2), "extensions/KHR_materials_ior/ior"), 1.31,
                1e-6);
    free(image.pixels.items);
    free(original.items);
    glb_file_free(&glb);
}

// OBJ keeps its maps apart, where glTF packs them. The export is then drawn as a model itself.
static void a_model_survives_a_round_trip(void **unused) {
    shell_ok(
        "convert -size 16x16 gradient:red-blue color.jpg && "
        "convert -size 8x8 xc:white -fill black -draw 'rectangle 0,0 2,4' alpha.png && "
        "convert -size 32x32 radial-gradient: bump.png && "
        "convert -size 4x4 gradient:gray30-white rough.png && "
        "printf 'newmtl leaf\\nKd 1 1 1\\nmap_Kd -s 2 1 1 -o 0.25 0 0 color.jpg\\nmap_d -s 2 1 1 "
        "-o 0.25 0 0 alpha.png\\n"
        "map_bump bump.png\\nPr 1\\nmap_Pr rough.png\\nnewmtl glow\\nKd 0 0.2 0\\nKe 0 0.5 0\nd "
        "0.6\\n' "
        ">m.mtl && "
        "printf 'mtllib m.mtl\\nv -1 -1 0\\nv 1 -1 0\\nv 1 1 0\\nv -1 1 0\\nvt 0 0\\nvt 1 0\\n"
        "vt 1 1\\nvt 0 1\\nusemtl leaf\\nf 1/1 2/2 3/3\\nusemtl glow\\nf 1/1 3/3 4/4\\n' >m.obj");
    GlbFile glb = export_scene(
        json_text(
            "{'time': {'duration': 0}, 'bodies': [{'shape': 'mesh', 'file': 'm.obj', 'fixed': "
            "true}], 'camera': {'position': [0.5, 0.5, 4], 'look_at': [0, 0, 0]}, 'render': "
            "{'width': 96, 'height': 96}}"),
        "");
    assert_int_equal(cJSON_GetArraySize(json_at(glb.json, "meshes/0/primitives")), 2);
    assert_int_equal(cJSON_GetArraySize(json_at(glb.json, "meshes")), 1);
    glb_file_free(&glb);
    shell_ok("topple render a.json -o a.png && topple render a.json --set bodies.0.file=a.glb -o "
             "b.png");
    Image a = read_image("a.png"), b = read_image("b.png");
    double difference = 0;
    for (size_t i = 0; i < a.pixels.count; i++)
        difference += abs(a.pixels.items[i] - b.pixels.items[i]) / (double)a.pixels.count;
    assert_below(difference, 1);
    free(a.pixels.items);
    free(b.pixels.items);
}

static void warnings_name_only_what_this_run_loses(void **unused) {
    write_scene("a.json", json_text("{'time': {'duration': 0.2}, 'bodies': [{}]}"));
    assert_null(strstr(shell("topple export a.json -o a.glb")->err, "warning"));
    const Outcome *outcome = shell("topple export a.json -o a.glb --color-by speed --cut x --set "
                                   "sky.type=daylight");
    assert_int_equal(outcome->status, 0);
    assert_contains(outcome->err, ": the sky and its light, the cut and the colour bar\n");
    assert_contains(outcome->err, "KHR_animation_pointer show changes of colour;");
    shell_ok("grep -q /materials/0/pbrMetallicRoughness/baseColorFactor a.glb");
}

static void wrong_requests_are_refused(void **unused) {
    write_scene("a.json", json_text("{'time': {'duration': 0}, 'bodies': [{}]}"));
    shell_refused("topple export a.json -o a.gltf", "must end in .csv, .xyz, .npz or .glb");
    shell_refused("topple export a.json -o a.glb --table audit", "glTF holds no tables");
    shell_refused("topple export a.json -o a.csv --color-by speed", "need -o FILE.glb");
    shell_refused("topple export a.json -o a.glb --set time.duration=100 --set "
                  "'bodies.0.generate={\"type\": \"grid\", \"count\": [101, 100, 100]}'",
                  "limit is 1000000");
    write_scene("b.json", json_text("{'time': {'duration': 5, 'fps': 1}, 'physics': {'gravity': "
                                    "[0, 0, 0], 'collisions': false}, "
                                    "'bodies': [{'spin': [0, 2500, 0], 'generate': {'type': "
                                    "'grid', 'count': [40, 40, 40], 'spacing': 3}}]}"));
    shell_refused("topple export b.json -o a.glb", "over glTF's limit of 4 GB");
    shell_ok("test ! -e a.glb && test ! -e a.csv");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(every_kind_of_body_stands_where_the_table_says),
        SCRATCH_TEST(bounces_and_spins_show_between_keyframes),
        SCRATCH_TEST(bodies_at_rest_have_no_keys_and_share_a_mesh),
        cmocka_unit_test(keys_keep_any_samples_within_the_tolerance),
        SCRATCH_TEST(emitted_bodies_appear_on_time),
        SCRATCH_TEST(a_crowd_keeps_its_order_and_its_motion),
        SCRATCH_TEST(imports_are_upright_in_metres_and_wrap_at_once),
        SCRATCH_TEST(soft_bodies_squash_and_cords_follow_their_ends),
        SCRATCH_TEST(the_camera_and_lights_are_as_described),
        SCRATCH_TEST(textures_are_passed_through_or_baked),
        SCRATCH_TEST(a_model_survives_a_round_trip),
        SCRATCH_TEST(warnings_name_only_what_this_run_loses),
        SCRATCH_TEST(wrong_requests_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
