// glTF, MTL and PLY against values worked out from their specifications, and the reader's limits.
#include "core/base/subprocess.h"
#include "core/geom/trimesh.h"
#include "core/math/random.h"
#include "tests/support/check.h"
#include "tests/support/mesh_files.h"
#include "tests/support/sim.h"

static Error error;
static MeshFile file;
static Bytes named; // every buffer's and library's content

static const char *find_any(void *unused, ReferenceKind kind, const char *path, Bytes *content,
                            Error *why) {
    *content = named;
    return path;
}

static void set_named(const void *bytes, size_t size) {
    named.count = 0;
    bytes_append(&named, bytes, size);
}

static bool read_bytes(const void *bytes, size_t size, const char *name) {
    Bytes content = {0};
    bytes_append(&content, bytes, size);
    mesh_file_free(&file);
    MeshReferences references = {NULL, find_any, name_any_image, ignore_warning};
    bool ok = mesh_read(&content, name, MESH_WITH_LOOK, &references, &file, &error);
    free(content.items);
    return ok;
}

static bool read_text(const char *text, const char *name) {
    return read_bytes(text, strlen(text), name);
}

static const struct {
    float points[9], normals[9], weights[12], inverse_bind[16];
    uint16_t uvs[6], bad_indices[4];
    uint8_t joints[12];
} BUFFER = {{0, 0, 0, 1, 0, 0, 0, 1, 0},          {0, 0, 1, 0.6F, 0, 0.8F, 0, 0, 1},
            {1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0}, {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, -2, 0, 1},
            {0, 0, 65535, 13107, 0, 65535},       {0, 1, 3}};

#define TRIANGLE "'attributes': {'POSITION': 0, 'NORMAL': 1}"
#define ONE_NODE "{'mesh': 0}"

static char *gltf_text(const char *nodes, const char *primitive, const char *more) {
    set_named(&BUFFER, sizeof BUFFER);
    return json_text(
        "{'asset': {'version': '2.0'}, 'scenes': [{'nodes': [0]}], 'nodes': [%s], "
        "'meshes': [{'primitives': [{%s}], 'weights': [0.25]}], %s "
        "'buffers': [{'uri': 'a.bin', 'byteLength': 216}], "
        "'bufferViews': [{'buffer': 0, 'byteLength': 216}], 'accessors': ["
        "{'bufferView': 0, 'componentType': 5126, 'count': 3, 'type': 'VEC3'}, "
        "{'bufferView': 0, 'byteOffset': 36, 'componentType': 5126, 'count': 3, 'type': 'VEC3'}, "
        "{'bufferView': 0, 'byteOffset': 72, 'componentType': 5126, 'count': 3, 'type': 'VEC4'}, "
        "{'bufferView': 0, 'byteOffset': 120, 'componentType': 5126, 'count': 1, 'type': 'MAT4'}, "
        "{'bufferView': 0, 'byteOffset': 184, 'componentType': 5123, 'count': 3, 'type': 'VEC2', "
        " 'normalized': true}, "
        "{'bufferView': 0, 'byteOffset': 196, 'componentType': 5123, 'count': 3, 'type': "
        "'SCALAR'}, "
        "{'bufferView': 0, 'byteOffset': 204, 'componentType': 5121, 'count': 3, 'type': 'VEC4'}, "
        "{'bufferView': 0, 'componentType': 5125, 'count': 30000003, 'type': 'SCALAR'}]}",
        nodes, primitive, more);
}

static bool read_gltf(const char *nodes, const char *primitive, const char *more) {
    char *text = gltf_text(nodes, primitive, more);
    bool ok = read_text(text, "a.gltf");
    free(text);
    return ok;
}

static void nodes_place_and_mirror_a_mesh_exactly(void **unused) {
    assert_ok(read_gltf("{'mesh': 0, 'translation': [1e7, 0, 0], 'children': [1]}, "
                        "{'mesh': 0, 'translation': [0.001, 0, 0], 'scale': [2, 1, -1]}",
                        TRIANGLE, ""));
    assert_int_equal(file.mesh.triangles.count, 2);
    assert_int_equal(file.materials.count, 0);
    Facet mirrored = mesh_facet(&file.mesh, 1);
    assert_vec3_near(mirrored.at[2], ((Vec3){1e7 + 2.001, 0, 0}), 1e-8);
    assert_vec3_near(facet_normal(&mirrored), ((Vec3){0, 0, -2}), 1e-8);
    assert_vec3_near(vec3_from(file.mesh.normals.items[5]), vec3_normalize((Vec3){0.3, 0, -0.8}),
                     1e-6);
}

static void skins_and_morphs_take_their_default_pose(void **unused) {
    assert_ok(read_gltf(ONE_NODE, TRIANGLE ", 'targets': [{'POSITION': 1}]", ""));
    assert_vec3_near(file.mesh.points.items[1], ((Vec3){1.15, 0, 0.2}), 1e-6);
    // The skinned node's own scale does not count, but its joint inherits it.
    assert_ok(read_gltf("{'mesh': 0, 'skin': 0, 'scale': [3, 3, 3], 'children': [1]}, "
                        "{'translation': [0, 5, 0]}",
                        "'attributes': {'POSITION': 0, 'JOINTS_0': 6, 'WEIGHTS_0': 2}",
                        "'skins': [{'joints': [1], 'inverseBindMatrices': 3}],"));
    assert_vec3_near(file.mesh.points.items[1], ((Vec3){3, 9, 0}), 1e-6);
}

static void a_gltf_material_keeps_its_extensions(void **unused) {
    assert_ok(read_gltf(
        ONE_NODE, "'attributes': {'POSITION': 0, 'TEXCOORD_0': 4, 'COLOR_0': 1}, 'material': 1",
        "'images': [{'uri': 'a.png'}], 'textures': [{'source': 0, 'sampler': 0}], "
        "'samplers': [{'wrapS': 33071, 'wrapT': 33648, 'magFilter': 9728}], "
        "'materials': [{}, {'name': 'lamp shade', 'alphaMode': 'MASK', 'alphaCutoff': 0.25, "
        "'emissiveFactor': [1, 0.5, 0], 'extensions': {"
        "'KHR_materials_emissive_strength': {'emissiveStrength': 4}, "
        "'KHR_materials_transmission': {'transmissionFactor': 0.5}}, "
        "'pbrMetallicRoughness': {'metallicRoughnessTexture': {'index': 0}, 'baseColorTexture': "
        "{'index': 0, 'extensions': {'KHR_texture_transform': "
        "{'offset': [0.5, 1], 'scale': [2, 3], 'rotation': 1.5707963267948966}}}}}], "
        "'extensionsUsed': ['KHR_texture_transform', 'KHR_materials_transmission'],"));
    assert_int_equal(file.materials.count, 1);
    const MeshMaterial *material = file.materials.items;
    assert_string_equal(material->name, "lamp shade");
    assert_vec3_near(material->emission, ((Vec3){4, 2, 0}), 0);
    assert_near(material->transmission + material->alpha_cutoff, 0.75, 0);
    const TextureMap *alpha = &material->maps[MAP_ALPHA];
    assert_string_equal(alpha->image, "a.png");
    assert_true(alpha->channel == 3 && material->maps[MAP_ROUGHNESS].channel == 1 &&
                material->maps[MAP_METALLIC].channel == 2 && material->alpha_mode == ALPHA_MASK);
    assert_true(alpha->wrap_u == WRAP_CLAMP && alpha->wrap_v == WRAP_MIRROR && alpha->is_nearest);
    const float rows[2][3] = {{0, 3, 0.5F}, {-2, 0, 1}};
    for (int i = 0; i < 6; i++)
        assert_near(alpha->transform[i / 3][i % 3], rows[i / 3][i % 3], 1e-6);
    assert_near(file.mesh.uvs[0].items[1].u, 1, 1e-6);
    assert_near(file.mesh.uvs[0].items[1].v, 0.2, 1e-6);
    assert_near(file.mesh.colors.items[1].rgb.x, 0.6, 1e-6);
    assert_near(file.mesh.colors.items[1].alpha, 1, 0);
}

static void a_bad_gltf_is_refused(void **unused) {
    assert_false(read_gltf(ONE_NODE, TRIANGLE ", 'indices': 5", ""));
    assert_contains(error.message, "a.gltf: cannot read it: a face names a vertex");
    assert_false(read_gltf(ONE_NODE, TRIANGLE ", 'indices': 7", ""));
    assert_contains(error.message, "at most 10000000 triangles, not 10000001");
    assert_false(
        read_gltf(ONE_NODE, TRIANGLE, "'extensionsRequired': ['EXT_meshopt_compression'],"));
    assert_contains(error.message, "requires the extension EXT_meshopt_compression");
    assert_false(read_gltf("{'mesh': 0, 'children': [0]}", TRIANGLE, ""));
    assert_contains(error.message, "recursive");
    // Each node has the next as its child twice, which makes 2^40 triangles.
    Bytes nodes = {0};
    for (int i = 1; i <= 40; i++)
        text_append(&nodes, "{'children': [%d, %d]}, ", i, i);
    text_append(&nodes, ONE_NODE);
    assert_false(read_gltf((char *)nodes.items, TRIANGLE, ""));
    assert_contains(error.message, "its nodes may place at most");
    free(nodes.items);
}

static void a_glb_is_read_only_if_it_is_whole(void **unused) {
    char *text = gltf_text(ONE_NODE, TRIANGLE, "");
    *strstr(text, "uri") = '_'; // the buffer is then the file's own
    uint32_t size = (uint32_t)strlen(text);
    const uint32_t header[] = {0x46546c67, 2, 28 + size + sizeof BUFFER, size, 0x4e4f534a};
    Bytes glb = {0};
    bytes_append(&glb, header, sizeof header);
    bytes_append(&glb, text, size);
    bytes_append(&glb, (uint32_t[]){sizeof BUFFER, 0x4e4942}, 8);
    bytes_append(&glb, &BUFFER, sizeof BUFFER);
    assert_ok(read_bytes(glb.items, glb.count, "a.glb"));
    assert_vec3_near(mesh_facet(&file.mesh, 0).at[2], ((Vec3){0, 1, 0}), 0);
    for (size_t cut = 0; cut < glb.count; cut++)
        assert_false(read_bytes(glb.items, cut, "a.glb"));
    assert_contains(error.message, "cut short");
    free(glb.items);
    free(text);
}

static void an_mtl_is_read_as_blender_means_it(void **unused) {
    const char mtl[] =
        "# Blender MTL File\r\nnewmtl Material #1\r\n\tNs 640\r\n\tKd .8 .8 .8\r\n"
        "\tKa 0,25\r\n\tillum 3\r\n\tmap_Kd -s 2 4 -o 0.5 0.25 0 -clamp on a b.png\r\n"
        "\tmap_Bump -bm 0.5 n.png\r\n\tmap_d a b.png\r\n"
        "newmtl b\r\nKd 1 0 0\r\nKe 0 2 0\r\nd 0.25\r\nTr 0.25\r\nPr 0.125\r\nPm 1\r\n";
    set_named(mtl, strlen(mtl));
    assert_ok(read_text("mtllib sub\\a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt .25 0.75\nf 1 2 3\n"
                        "usemtl Material #1\nf 1/1 2/1 3/1\nusemtl b\nf 1 2 3\n"
                        "usemtl Material #1\nf 1 2 3\n",
                        "a.obj"));
    assert_memory_equal(file.mesh.materials.items, ((uint32_t[]){0, 1, 2, 1}), 16);
    assert_memory_equal(&file.mesh.uvs[0].items[3], (&(Uv){0.25F, 0.25F}), sizeof(Uv));
    const MeshMaterial *first = &file.materials.items[1], *second = first + 1;
    assert_vec3_near(first->base_color, vec3_splat(1), 0);
    assert_vec3_near(((Vec3){first->roughness, first->metallic, first->normal_scale}),
                     ((Vec3){0.2, 0.25, 0.5}), 1e-9);
    const TextureMap *color = &first->maps[MAP_BASE_COLOR];
    assert_string_equal(color->image, "sub\\a b.png");
    assert_string_equal(first->maps[MAP_NORMAL].image, "sub\\n.png");
    assert_memory_equal(color->transform, ((float[]){2, 0, 0.5F, 0, 4, -3.25F}), 24);
    assert_true(color->wrap_v == WRAP_CLAMP && first->alpha_mode == ALPHA_MASK);
    assert_vec3_near(vec3_add(second->base_color, second->emission), ((Vec3){1, 2, 0}), 0);
    assert_vec3_near(((Vec3){second->roughness, second->metallic, second->alpha}),
                     ((Vec3){0.125, 1, 0.25}), 0);
    assert_ok(read_text("mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl c\nf 1 2 3\n", "a.obj"));
    assert_int_equal(file.materials.count, 0);
    assert_ok(read_text("v 0 0 0\nv 1 0 0 0.5 0 1\nv 0 1 0\nf 1 2 3\n", "a.obj"));
    assert_vec3_near(vec3_from(file.mesh.colors.items[1].rgb), ((Vec3){0.21404, 0, 1}), 1e-5);
    assert_vec3_near(vec3_from(file.mesh.colors.items[2].rgb), vec3_splat(1), 1e-6);
}

#define PLY_ELEMENTS                                                                               \
    "element vertex 3\nproperty uchar red\nproperty double x\nproperty double y\n"                 \
    "comment between\nproperty double z\nelement note 1\nproperty short level\n"                   \
    "element face 2\nproperty list uchar uint8 vertex_indices\n"
#define PLY_TEXT                                                                                   \
    "ply\r\nformat ascii 1.0\r\n" PLY_ELEMENTS "property list uchar float texcoord\nend_header\n"  \
    "10 500000.001 0 0\n\n255 500001 0 0\n0 500000 1 0\n-7\n"                                      \
    "3 0 1 2 6 0 0 1 0 0 1\n3 2 1 0 6 .5 .25 0 0 0 0"

static void a_ply_keeps_its_digits_and_its_seams(void **unused) {
    assert_ok(read_text(PLY_TEXT, "a.ply"));
    assert_near(mesh_facet(&file.mesh, 1).at[2].x, 500000.001, 0);
    assert_memory_equal(&file.mesh.uvs[0].items[2], ((Uv[]){{0, 0}, {0.5F, 0.75F}}),
                        2 * sizeof(Uv));
    assert_near(file.mesh.colors.items[1].rgb.x, 1, 1e-6);
    for (size_t cut = 0; cut < strlen(PLY_TEXT); cut++)
        check(!read_bytes(PLY_TEXT, cut, "a.ply"), "read %zu bytes", cut);
    assert_contains(error.message, "a.ply:21: expected a number, but the file ends");
    for (int is_big = 0; is_big < 2; is_big++) {
        Bytes ply = {0};
        text_append(&ply, "ply\nformat binary_%s_endian 1.0\n" PLY_ELEMENTS "end_header\n",
                    is_big ? "big" : "little");
        const double coordinates[] = {500000.001, 0, 0, 500001, 0, 0, 500000, 1, 0};
        for (size_t i = 0; i < sizeof coordinates; i++) {
            bytes_append(&ply, "\n", i % 24 == 0); // a colour that looks like a line's end
            bytes_append(&ply, (const char *)coordinates + (is_big ? i ^ 7 : i), 1);
        }
        bytes_append(&ply, "..\3\0\1\2\3\2\1\0", 10);
        assert_ok(read_bytes(ply.items, ply.count, "a.ply"));
        assert_near(mesh_facet(&file.mesh, 1).at[2].x, 500000.001, 0);
        assert_near(file.mesh.colors.items[0].rgb.x, 10 / 255.0 / 12.92, 1e-7);
        assert_false(read_bytes(ply.items, ply.count - 1, "a.ply"));
        assert_contains(error.message, "a.ply: face 2: the file ends");
        ply.items[ply.count - 1] = 3;
        assert_false(read_bytes(ply.items, ply.count, "a.ply"));
        assert_contains(error.message, "face 2: there is no vertex 3");
        free(ply.items);
    }
}

// An octahedron's faces, wound at random, with repeats and slivers. Each attribute spells out its
// corner's position.
static void attributes_follow_their_corners_through_repair(void **unused) {
    Random random = {1};
    for (int trial = 0; trial < 200; trial++) {
        Mesh mesh = {0};
        for (uint32_t i = 0; i < 24; i++) {
            uint32_t octant = i * 5 % 8, first = (uint32_t)mesh.points.count;
            bool is_sliver = i < 8 && random_uniform(&random, 0, 1) < 0.3;
            bool is_flipped = random_mix((uint64_t)trial << 8 | octant) % 2;
            for (int k = 0; k < 3; k++) {
                int axis = is_sliver ? 0 : is_flipped ? 2 - k : k;
                Float3 at = float3_from(vec3_scale(vec3_axis(axis), octant >> axis & 1 ? 1 : -1));
                ARRAY_PUSH(mesh.points, vec3_from(at));
                ARRAY_PUSH(mesh.uvs[0], (Uv){at.x, at.y});
                ARRAY_PUSH(mesh.uvs[1], (Uv){at.z, (float)octant});
                ARRAY_PUSH(mesh.colors, (VertexColor){at, 1});
            }
            ARRAY_PUSH(mesh.triangles, (Triangle){{first, first + 1, first + 2}});
            ARRAY_PUSH(mesh.materials, octant);
        }
        TriMesh surface;
        assert_true(trimesh_connect(&surface, &mesh) && surface.closed);
        mesh = surface.mesh;
        assert_true(mesh.materials.count == 8 && mesh.uvs[1].count == 24);
        for (size_t i = 0; i < 24; i++) {
            Vec3 at = mesh_facet(&mesh, i / 3).at[i % 3];
            Uv first = mesh.uvs[0].items[i], second = mesh.uvs[1].items[i];
            assert_vec3_near(((Vec3){first.u, first.v, second.u}), at, 0);
            assert_vec3_near(vec3_from(mesh.colors.items[i].rgb), at, 0);
            assert_int_equal(mesh.materials.items[i / 3], (uint32_t)second.v);
        }
        trimesh_free(&surface);
    }
}

static bool spin(void *unused, Error *why) {
    for (volatile bool forever = true; forever;)
        continue;
    return true;
}

static bool take_a_gigabyte(void *unused, Error *why) {
    void *volatile block = memory_new(1, 1 << 30);
    free(block);
    return true;
}

static void send_nothing(void *unused, Channel *channel) {}

static void a_child_is_held_to_its_limits(void **unused) {
    assert_false(subprocess_run(&(Subprocess){spin, send_nothing, NULL, {1e8, 1}}, &error));
    assert_contains(error.message, "it takes over 1 s");
    assert_false(
        subprocess_run(&(Subprocess){take_a_gigabyte, send_nothing, NULL, {1e8, 9}}, &error));
    assert_ok(subprocess_run(&(Subprocess){take_a_gigabyte, send_nothing, NULL, {2e9, 9}}, &error));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nodes_place_and_mirror_a_mesh_exactly),
        cmocka_unit_test(skins_and_morphs_take_their_default_pose),
        cmocka_unit_test(a_gltf_material_keeps_its_extensions),
        cmocka_unit_test(a_bad_gltf_is_refused),
        cmocka_unit_test(a_glb_is_read_only_if_it_is_whole),
        cmocka_unit_test(an_mtl_is_read_as_blender_means_it),
        cmocka_unit_test(a_ply_keeps_its_digits_and_its_seams),
        cmocka_unit_test(attributes_follow_their_corners_through_repair),
        cmocka_unit_test(a_child_is_held_to_its_limits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
