// A model's colours, normals and finish, against closed forms, and what the scene does to them.
#include "tests/support/check.h"
#include "tests/support/measures.h"
#include "tests/support/model_fixture.h"

enum { SIDE = 16 };

#define TEXTURED "{" PBR("'baseColorTexture': {'index': 0}") "}"

// Half a step of an 8-bit image, near white.
#define TEXEL_PRECISION 0.006

static Image draw_front(RenderMode mode, const char *keys, const char *bodies) {
    return draw(json_text("{'time': {'duration': 0}, 'render': {'width': %d, 'height': %d, 'mode': "
                          "'%s', 'samples': 64, " LINEAR_OUTPUT "}, " FRONT_VIEW
                          ", %s, 'bodies': [%s]}",
                          SIDE, SIDE, MODE_NAMES[mode], keys, bodies));
}

// It shows its own coordinates.
static Vec3 ramps(double u, double v) { return (Vec3){u, v, 0.25}; }

static double wrap(int texture, double u) {
    return texture == 0   ? u - floor(u)
           : texture == 2 ? scalar_clamp(u, 0, 1)
                          : fabs(u - 2 * round(u / 2));
}

static void assert_shows_uv(const Image *image, int x, int y, double u, double v) {
    assert_vec3_near(light_at(image, x, y), ramps(u, v), 2 * TEXEL_PRECISION);
}

static void coordinates_repeat_clamp_and_mirror(void **unused) {
    write_png("a.png", 128, 96, ramps);
    const int textures[] = {0, 2, 3};
    for (size_t i = 0; i < 2 * COUNT_OF(textures); i++) {
        int texture = textures[i / 2];
        write_model("m.gltf",
                    &(Quad)FRONT_QUAD(.top_left = {-0.5f, 1.5f}, .bottom_right = {1.5f, -0.5f}), 1,
                    json_text("{" PBR("'baseColorTexture': {'index': %d}") "}", texture));
        Image image = draw_front(i % 2 ? MODE_PATH : MODE_PHONG, WHITE_SKY, MODEL("m.gltf"));
        // These pixels are clear of the seams, where a filter rightly mixes the image's sides.
        for (int y = 2; y < SIDE; y += 4)
            for (int x = 1; x < SIDE; x += 4)
                assert_shows_uv(&image, x, y, wrap(texture, -0.5 + 2 * (x + 0.5) / SIDE),
                                wrap(texture, 1.5 - 2 * (y + 0.5) / SIDE));
        image_free(&image);
    }
}

static void a_map_takes_its_own_set_and_transform(void **unused) {
    write_png("a.png", 64, 64, ramps);
    write_panel("m.gltf", json_text("{" PBR(
                              "'baseColorTexture': {'index': 0, 'texCoord': 1, 'extensions': "
                              "{'KHR_texture_transform': {'offset': [0.1, 0.4], 'rotation': 0.5,"
                              " 'scale': [0.5, 0.25]}}}") "}"));
    Image image = draw_front(MODE_PHONG, WHITE_SKY, MODEL("m.gltf"));
    for (int y = 0; y < SIDE; y++) {
        for (int x = 0; x < SIDE; x++) {
            double u = 0.5 * (y + 0.5) / SIDE, v = 0.25 * (x + 0.5) / SIDE;
            assert_shows_uv(&image, x, y, 0.1 + cos(0.5) * u + sin(0.5) * v,
                            0.4 - sin(0.5) * u + cos(0.5) * v);
        }
    }
    image_free(&image);
}

static void an_unsmoothed_map_shows_square_texels(void **unused) {
    write_png("a.png", 2, 2, ramps);
    write_panel("m.gltf", json_text("{" PBR("'baseColorTexture': {'index': 4}") "}"));
    Image image = draw_front(MODE_PHONG, WHITE_SKY, MODEL("m.gltf"));
    assert_shows_uv(&image, SIDE / 2 - 1, SIDE / 2, 0.25, 0.75);
    assert_shows_uv(&image, SIDE / 2, SIDE / 2 - 1, 0.75, 0.25);
    image_free(&image);
}

static void factors_maps_and_vertex_colours_multiply(void **unused) {
    write_png("a.png", 64, 64, ramps);
    const VertexColor colors[] = {{{1, 1, 0}, 1}, {{1, 1, 1}, 1}};
    const Quad quads[] = {{{0, 0.5, 0}, {1, 0, 0}, {0, 0.5, 0}, 0, .colors = colors},
                          {{0, -0.5, 0}, {1, 0, 0}, {0, 0.5, 0}, 1}};
    write_model(
        "m.gltf", quads, 2,
        json_text("{" PBR("'baseColorTexture': {'index': 0}, 'baseColorFactor': [0.5, 1, 1, "
                          "1]") "}, {" PBR("'baseColorFactor': [0.1, 0.2, 0.3, 1]") "}"));
    for (RenderMode mode = MODE_PHONG; mode <= MODE_PATH; mode++) {
        Image image = draw_front(mode, WHITE_SKY, MODEL("m.gltf"));
        double u = 10.5 / SIDE, v = 2 * 3.5 / SIDE;
        assert_vec3_near(light_at(&image, 10, 3), ((Vec3){0.5 * u, v, 0.25 * u}), TEXEL_PRECISION);
        assert_vec3_near(light_at(&image, 5, 12), ((Vec3){0.1, 0.2, 0.3}), PIXEL_PRECISION);
        image_free(&image);
    }
}

static void each_side_of_a_doubled_sheet_has_its_own_material(void **unused) {
    for (int front = 0; front < 2; front++) {
        Quad quads[2];
        quads[front] = (Quad)FRONT_QUAD();
        quads[1 - front] = (Quad){.right = {0, 1, 0}, .up = {1, 0, 0}, .material = 1};
        write_model("m.gltf", quads, 2,
                    json_text("{" PBR("'baseColorFactor': [1, 0, 0, 1]") "}, {}"));
        Image image = draw_front(MODE_PHONG, WHITE_SKY, MODEL("m.gltf"));
        assert_vec3_near(mean_light(&image), ((Vec3){1, 0, 0}), PIXEL_PRECISION);
        image_free(&image);
    }
}

static const Vec3 TILT = {0.36, 0.48, 0.8}; // toward the image's right and top

static VertexColor tilted(double u, double v) {
    return (VertexColor){float3_from(vec3_scale(vec3_add(TILT, vec3_splat(1)), 0.5)), 1};
}

// Lambert's law, with a high sun, toward which no bump casts a shadow.
static void assert_normal(const char *bodies, Vec3 normal) {
    const Vec3 suns[] = {{-0.2, 0, 1}, {0, 0.2, 1}, {0.1, -0.2, 1}};
    for (size_t i = 0; i < COUNT_OF(suns); i++) {
        char *keys =
            json_text(BLACK_SKY ", 'lights': [{'direction': %v, 'intensity': 1, 'angle': 0}]",
                      XYZ(vec3_negate(suns[i])));
        Image image = draw_front(i ? MODE_PHONG : MODE_PATH, keys, bodies);
        assert_near(light_at(&image, 6, 9).y, vec3_dot(normal, vec3_normalize(suns[i])), 0.004);
        image_free(&image);
        free(keys);
    }
}

static void normal_maps_follow_their_coordinates(void **unused) {
    write_rgba("a.png", 4, 4, tilted);
    const struct {
        Quad quad;
        Vec3 normal;
    } cases[] = {
        {FRONT_QUAD(), TILT},
        {FRONT_QUAD(.top_left = {1, 0}, .bottom_right = {0, 1}), {-TILT.x, TILT.y, TILT.z}},
        {{.right = {0, 1, 0}, .up = {-1, 0, 0}}, {-TILT.y, TILT.x, TILT.z}},
        {{.right = {-1, 0, 0}, .up = {0, 1, 0}}, {TILT.x, -TILT.y, TILT.z}}, // from behind
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_model("m.gltf", &cases[i].quad, 1,
                    json_text("{'normalTexture': {'index': 0}, " PBR("'roughnessFactor': 1") "}"));
        assert_normal(MODEL("m.gltf"), cases[i].normal);
    }
    write_panel("m.gltf", json_text("{'normalTexture': {'index': 0, 'scale': 0.5}, " PBR(
                              "'roughnessFactor': 1") "}"));
    assert_normal(MODEL("m.gltf"), vec3_normalize((Vec3){TILT.x / 2, TILT.y / 2, TILT.z}));
}

static VertexColor rising(double u, double v) {
    return (VertexColor){float3_from(vec3_splat((256 * u - 0.5) / 255)), 1};
}

static void write_obj_panel(const char *material) {
    shell_ok("printf 'mtllib m.mtl\\nv -1 -1 0\\nv 1 -1 0\\nv 1 1 0\\nv -1 1 0\\nvt 0 0\\nvt 1 0\\n"
             "vt 1 1\\nvt 0 1\\nusemtl m\\nf 1/1 2/2 3/3 4/4\\n' >m.obj && "
             "printf 'newmtl m\\nKd 1 1 1\\nKs 0 0 0\\n%s\\n' >m.mtl",
             material);
}

static void a_bump_map_is_told_from_a_normal_map(void **unused) {
    write_rgba("a.png", 4, 4, tilted);
    write_obj_panel("map_Bump a.png");
    assert_normal(MODEL("m.obj"), TILT);
    write_rgba("a.png", 256, 256, rising);
    write_obj_panel("map_Bump -bm 20 a.png");
    assert_normal(MODEL("m.obj"), vec3_normalize((Vec3){-20 * 0.02, 0, 1}));
}

// Rough plastic on the left, and a polished metal on the right.
static VertexColor two_finishes(double u, double v) {
    return (VertexColor){u < 0.5 ? (Float3){0, 1, 0} : (Float3){0, 0, 1}, 1};
}

static void metal_shows_only_where_its_map_says(void **unused) {
    write_rgba("a.png", 64, 64, two_finishes);
    write_panel("m.gltf",
                json_text("{'pbrMetallicRoughness': {'baseColorFactor': [0.5, 0.5, 0.5, 1],"
                          " 'metallicRoughnessTexture': {'index': 0}}, " MATTE "}"));
    for (RenderMode mode = MODE_PHONG; mode <= MODE_PATH; mode++) {
        Image image =
            draw_front(mode, BLACK_SKY ", 'lights': [{'direction': [0, -3, -4], 'intensity': 1}]",
                       MODEL("m.gltf"));
        assert_near(light_at(&image, 3, 8).y, 0.5 * 0.8, 0.002);
        assert_below(light_at(&image, 12, 8).y, 0.01); // the tail of the sun's highlight
        image_free(&image);
    }
}

static Vec3 centre_of(const char *scene_keys, const char *body_keys) {
    MovieFixture *movie = movie_fixture_create(json_text(
        "{'time': {'duration': 0.2, 'fps': 10}, 'physics': {'gravity': [0, 0, 0]}, " FRONT_VIEW
        ", " WHITE_SKY ", 'render': {'width': %d, 'height': %d, 'mode': 'phong', " LINEAR_OUTPUT
        "}, 'bodies': [{'shape': 'mesh', 'file': 'm.gltf'%s}]%s}",
        SIDE, SIDE, body_keys, scene_keys));
    Image image = draw_frame(movie, movie_last_frame(movie));
    Vec3 light = light_at(&image, 11, 3);
    image_free(&image);
    movie_fixture_free(movie);
    return light;
}

static void write_cube(void) {
    Quad quads[6];
    for (int k = 0; k < 6; k++) {
        double sign = k % 2 ? -1 : 1;
        quads[k] = (Quad){vec3_scale(vec3_axis((k / 2 + 2) % 3), sign),
                          vec3_scale(vec3_axis(k / 2), sign), vec3_axis((k / 2 + 1) % 3)};
    }
    write_model("m.gltf", quads, 6, json_text(TEXTURED));
}

static void the_scene_overrides_tints_and_deforms_a_model(void **unused) {
    write_png("a.png", 64, 64, ramps);
    write_cube();
    Vec3 own = ramps(11.5 / SIDE, 3.5 / SIDE), red = {1, 0, 0};
    const struct {
        const char *scene, *body;
        Vec3 color;
    } cases[] = {
        {"", "", own},
        {"", ", 'material': {'color': '#ff0000'}", red},
        {"", ", 'soft': {'resolution': 2}", own},
        {"", ", 'generate': {'type': 'grid', 'count': [1, 1, 1], 'colors': ['#ff0000']}", red},
        {", 'rules': [{'on': 'quiet', 'ticks': 1, 'color': {'toward': '#ff0000', 'by': 1}}]", "",
         red},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_vec3_near(centre_of(cases[i].scene, cases[i].body), cases[i].color, TEXEL_PRECISION);
}

static void a_part_wears_its_own_file(void **unused) {
    write_png("a.png", 64, 64, ramps);
    write_cube();
    Image image = draw_front(MODE_PHONG, WHITE_SKY,
                             "{'shape': 'sphere', 'radius': 0.1, 'decorations': [{'shape': "
                             "'mesh', 'file': 'm.gltf'}]}");
    assert_shows_uv(&image, 11, 3, 11.5 / SIDE, 3.5 / SIDE);
    image_free(&image);
}

static void a_scenes_picture_follows_a_meshs_coordinates_unless_it_has_a_size(void **unused) {
    write_png("a.png", 64, 64, ramps);
    write_model("m.gltf", &(Quad)FRONT_QUAD(.top_left = {1, 0.5f}, .bottom_right = {0, 0}), 1,
                json_text("{}"));
    assert_vec3_near(centre_of("", ", 'material': {'pattern': {'file': 'a.png'}}"),
                     ramps(1 - 11.5 / SIDE, 0.5 - 0.5 * 3.5 / SIDE), TEXEL_PRECISION);
    assert_vec3_near(centre_of("", ", 'material': {'pattern': {'file': 'a.png', 'size': 2}}"),
                     ramps(11.5 / SIDE, 3.5 / SIDE), TEXEL_PRECISION);
}

static void colouring_by_a_quantity_hides_the_files_colours(void **unused) {
    write_png("a.png", 64, 64, ramps);
    write_cube();
    write_scene("a.json",
                json_text("{'bodies': [{'name': 'm', 'shape': 'mesh', 'file': 'm.gltf'}]}"));
    shell_ok("topple render a.json --size 64x48 --color-by speed -o c.png && topple render a.json "
             "--size 64x48 --color-by speed --set bodies.m.material.color=#ff0000 -o b.png && "
             "! differ c.png b.png");
}

static void a_damaged_map_is_named_and_left_out(void **unused) {
    write_png("a.png", 64, 64, ramps);
    write_cube();
    write_scene("a.json", json_text("{'bodies': [" MODEL("m.gltf") "]}"));
    const char *said =
        shell_ok("truncate -s 100 a.png && topple render a.json --size 16x16 -o x.png 2>&1");
    assert_contains(said, "a.png");
    assert_contains(said, "the model is drawn without it");
    assert_null(strstr(shell_ok("topple simulate a.json -o a.tpk 2>&1"), "drawn without"));
}

// Each header claims 8192 by 16384 pixels, and none of them follow.
static void too_many_texels_are_refused_from_the_headers(void **unused) {
    write_obj_panel(
        "map_Kd 1.png\\nmap_Ke 2.png\\nKe 1 1 1\\nmap_Pr 3.png\\nmap_Pm 4.png\\nmap_Bump 5.png");
    write_scene("a.json", json_text("{'bodies': [" MODEL("m.obj") "]}"));
    shell_ok(
        "/usr/bin/python3 -c \"import struct, zlib\nhead = b'IHDR' + struct.pack('>IIBBBBB', "
        "8192, 16384, 8, 2, 0, 0, 0)\nfor k in range(1, 6): open(f'{k}.png', 'wb').write("
        "b'\\x89PNG\\r\\n\\x1a\\n\\0\\0\\0\\r' + head + struct.pack('>II', zlib.crc32(head), k) + "
        "b'IDAT' + bytes(k + 4))\"");
    shell_refused("topple render a.json -o a.png", "671088640 pixels in all");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(coordinates_repeat_clamp_and_mirror),
        SCRATCH_TEST(a_map_takes_its_own_set_and_transform),
        SCRATCH_TEST(an_unsmoothed_map_shows_square_texels),
        SCRATCH_TEST(factors_maps_and_vertex_colours_multiply),
        SCRATCH_TEST(each_side_of_a_doubled_sheet_has_its_own_material),
        SCRATCH_TEST(normal_maps_follow_their_coordinates),
        SCRATCH_TEST(a_bump_map_is_told_from_a_normal_map),
        SCRATCH_TEST(metal_shows_only_where_its_map_says),
        SCRATCH_TEST(the_scene_overrides_tints_and_deforms_a_model),
        SCRATCH_TEST(a_part_wears_its_own_file),
        SCRATCH_TEST(a_scenes_picture_follows_a_meshs_coordinates_unless_it_has_a_size),
        SCRATCH_TEST(colouring_by_a_quantity_hides_the_files_colours),
        SCRATCH_TEST(a_damaged_map_is_named_and_left_out),
        SCRATCH_TEST(too_many_texels_are_refused_from_the_headers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
