// A model's other files: finding them, guarding them, storing them, and noticing that they change.
#include "tests/support/check.h"
#include "tests/support/shell.h"
#include "tests/support/sim.h"

#define DRAW "topple render --mode phong --size 48x36 --frame 0 --force "
#define PAINT(color, file) "convert -size 4x4 xc:" color " PNG24:" file

static void write_body(const char *body) {
    write_scene("a.json", json_text("{'time': {'duration': 0.05}, 'render': {'mode': 'phong', "
                                    "'width': 48, 'height': 36}, 'bodies': [{%s}]}",
                                    body));
}

static void write_obj_scene(void) {
    shell_ok("mkdir m && printf '%%s\\n' 'mtllib my model.mtl' 'v 0 0 0' 'v 1 0 0' 'v 0 1 0' "
             "'v 0 0 1' 'vt 0 0' 'usemtl a' 'f 1/1 3/1 2/1' 'f 1/1 2/1 4/1' 'f 1/1 4/1 3/1' "
             "'f 2/1 3/1 4/1' >m/a.obj && " PAINT("lime", "'m/my wood.png'"));
    write_body("'shape': 'mesh', 'file': 'm/a.obj'");
}

static void name_texture(const char *path) {
    shell_ok("printf 'newmtl a\\nmap_Kd %%s\\n' '%s' >'m/my model.mtl'", path);
}

// One triangle, with its texture inside if `image` is a data URI.
static void write_gltf_scene(const char *buffer, const char *image) {
    shell_ok("mkdir -p m && python3 -c \"import struct, sys; sys.stdout.buffer.write("
             "struct.pack('<9f', 0, 0, 0, 1, 0, 0, 0, 1, 1))\" >'m/a b.bin'");
    write_scene(
        "m/a.gltf",
        json_text(
            "{'asset': {'version': '2.0'}, 'scenes': [{'nodes': [0]}], 'nodes': [{'mesh': 0}],"
            "'meshes': [{'primitives': [{'attributes': {'POSITION': 0, 'TEXCOORD_0': 1}, "
            "'material': 0}]}], 'materials': [{'pbrMetallicRoughness': {'baseColorTexture': "
            "{'index': 0}}}], 'textures': [{'source': 0}], 'images': [{'uri': '%s'}], "
            "'buffers': [{'uri': '%s', 'byteLength': 36}], "
            "'bufferViews': [{'buffer': 0, 'byteLength': 36}], 'accessors': ["
            "{'bufferView': 0, 'componentType': 5126, 'count': 3, 'type': 'VEC3'}, "
            "{'bufferView': 0, 'componentType': 5126, 'count': 3, 'type': 'VEC2'}]}",
            image, buffer));
    write_body("'shape': 'mesh', 'file': 'm/a.gltf', 'mass': 1");
}

static void assert_draws_silently(const char *input, const char *reference) {
    const Outcome *outcome = shell(DRAW "%s -o b.png && ! differ b.png %s", input, reference);
    check(outcome->status == 0 && !strstr(outcome->err, "warning"), "%s", outcome->err);
}

static void paths_work_as_exporters_write_them(void **unused) {
    write_obj_scene();
    name_texture("my wood.png");
    shell_ok(DRAW "a.json -o a.png");
    const char *const paths[] = {"my%20wood.png",
                                 ".\\MY WOOD.PNG",
                                 "\"my wood.png\"",
                                 "C:\\Users\\Zo\xeb\\maps\\my wood.png",
                                 "file:///no/such/my%20wood.png",
                                 "../../old/my wood.png"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        name_texture(paths[i]);
        assert_draws_silently("a.json", "a.png");
        if (i == 2)
            shell_ok("mkdir m/Textures && mv m/*.png m/Textures");
    }
    shell_ok("topple simulate a.json -o a.tpk && mkdir away && mv a.tpk away && rm -r m");
    assert_draws_silently("away/a.tpk", "a.png");
}

static void a_missing_file_is_named_and_the_model_still_loads(void **unused) {
    write_obj_scene();
    shell_ok(DRAW "a.json -o a.png 2>err && grep 'm/a.obj: cannot find my model.mtl' err && "
                  "topple simulate a.json -o a.tpk && sed -i '/mtl/d' m/a.obj");
    assert_draws_silently("a.json", "a.png");
    assert_draws_silently("a.tpk", "a.png");
    shell_ok("sed -i '1i mtllib my model.mtl\\nusemtl a' m/a.obj");
    name_texture("lost.png");
    shell_ok(DRAW "a.json -o a.png 2>err && test $(grep -c 'cannot find lost.png' err) = 1");
    write_gltf_scene("lost.bin", "my wood.png");
    shell_refused("topple check a.json", "m/a.gltf: cannot find lost.bin");
}

static void a_material_overrides_the_file_only_if_it_has_a_look(void **unused) {
    write_obj_scene();
    name_texture("my wood.png");
    shell_ok(DRAW "a.json -o own.png");
    write_body("'shape': 'mesh', 'file': 'm/a.obj', 'material': {'density': 20}");
    assert_draws_silently("a.json", "own.png");
    write_body("'shape': 'mesh', 'file': 'm/a.obj', 'material': {'color': '#c02020'}");
    shell_ok(DRAW "a.json -o red.png && differ own.png red.png && rm m/*.mtl");
    assert_draws_silently("a.json", "red.png");
}

static void a_model_cannot_put_other_files_in_keyframes(void **unused) {
    write_obj_scene();
    shell_ok("echo 'BM: a private note, as long as the buffer' >note && mkfifo m/pipe.png && "
             "ln -s ../note m/link.png && ln -s ../note m/link.bin && ln -s ../note m/link.mtl");
    const char *const paths[] = {"../note", "link.png", "pipe.png"};
    for (size_t i = 0; i <= COUNT_OF(paths); i++) {
        if (i < COUNT_OF(paths))
            name_texture(paths[i]);
        else
            shell_ok("sed -i '1s/.*/mtllib link.mtl/' m/a.obj");
        shell_ok("topple simulate a.json -o a.tpk 2>err && grep 'left out' err && "
                 "! grep private a.tpk");
    }
    write_gltf_scene("link.bin", "my wood.png");
    shell_refused("topple check a.json", "a buffer's name must end in .bin");
    write_gltf_scene("../../note.bin", "my wood.png");
    shell_refused("cp note note.bin && mkdir s && mv a.json m s && topple check s/a.json",
                  "a buffer must be in or under");
}

// Whether each of a film, a figure and a batch is made again after the change, and simulated.
static void assert_noticed(const char *change, bool simulates) {
    const char *make = "topple movie a.json -o out/a.gif && topple batch b.json && "
                       "topple figure strip a.json --at 0 --width 100px -o out/strip.png";
    shell_ok(
        "(%s) && rm -rf old && cp -r out old && topple simulate a.json -o a.tpk && %s && %s && "
        "! cmp out/a.gif old/a.gif && differ out/strip.png old/strip.png && "
        "differ $(find out -name still.png) $(find old -name still.png)",
        make, change, make);
    const Outcome *outcome = shell("topple simulate a.json -o a.tpk");
    assert_contains(outcome->err, simulates ? "the physics changed" : "only the look changed");
}

static void resuming_notices_every_file(void **unused) {
    write_obj_scene();
    name_texture("new.png");
    write_scene("b.json", json_text("{'jobs': [{'name': 'still', 'type': "
                                    "'still', 'frame': 0, 'input': 'a.json'}]}"));
    assert_noticed(PAINT("blue", "m/new.png"), false);
    assert_noticed(PAINT("red", "m/new.png"), false);
    assert_noticed("printf 'newmtl a\\nKd 0 1 1\\n' >'m/my model.mtl'", false);
    write_gltf_scene("a%20b.bin", "new.png");
    assert_noticed("printf '\\000\\000\\000\\100' | dd of='m/a b.bin' bs=4 seek=3 conv=notrunc",
                   true);
}

static void an_embedded_image_is_stored_once(void **unused) {
    char *uri = text_format("data:image/png;base64,%s",
                            shell_ok("convert -size 4x4 xc:red PNG24:- | base64 -w0"));
    write_gltf_scene("a b.bin", uri);
    free(uri);
    shell_ok(DRAW
             "a.json -o a.png && topple simulate a.json -o a.tpk && ! grep IHDR a.tpk && rm -r m");
    assert_draws_silently("a.tpk", "a.png");
}

static void assimp_is_loaded_only_for_a_model(void **unused) {
    write_obj_scene();
    shell_ok("LD_DEBUG=files topple check a.json 2>&1 | grep -c libassimp");
    write_body("'shape': 'box'");
    shell_ok("! LD_DEBUG=files " DRAW "a.json -o a.png 2>&1 | grep libassimp");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(paths_work_as_exporters_write_them),
        SCRATCH_TEST(a_missing_file_is_named_and_the_model_still_loads),
        SCRATCH_TEST(a_material_overrides_the_file_only_if_it_has_a_look),
        SCRATCH_TEST(a_model_cannot_put_other_files_in_keyframes),
        SCRATCH_TEST(resuming_notices_every_file),
        SCRATCH_TEST(an_embedded_image_is_stored_once),
        SCRATCH_TEST(assimp_is_loaded_only_for_a_model),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
