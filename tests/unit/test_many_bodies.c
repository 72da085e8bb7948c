// Parallel BVH builds and parallel reading of long body lists give what the serial ways give.
#include "core/geom/bvh.h"
#include "core/math/random.h"
#include "scene/scene_read.h"
#include "tests/support/check.h"

static void scatter(Bvh *bvh, uint32_t count, int style) {
    Random random = {count};
    for (uint32_t id = 0; id < count; id++) {
        Vec3 even = random_in_box(&random, vec3_splat(-9), vec3_splat(9));
        // Evenly; on a few spots; and ever farther apart, which makes a deep and lopsided tree.
        Vec3 centres[] = {even, {floor(even.x / 6), 0, 0}, {pow(20, even.x), 0, 0}};
        Aabb3d bounds =
            aabb3d_around(centres[style], vec3_splat(style ? 1e-20 : fabs(even.y) / 50));
        ARRAY_PUSH(bvh->items, (BvhItem){aabb_from_aabb3d(bounds), id});
    }
}

static void a_bvh_is_the_same_on_any_threads(void **unused) {
    const uint32_t counts[] = {4095, 4096, 30001};
    for (int trial = 0; trial < 18; trial++) {
        Pool *pool = pool_create(trial % 2 ? 2 : 33);
        Bvh serial = {0}, parallel = {0};
        scatter(&serial, counts[trial / 6], trial % 3);
        scatter(&parallel, counts[trial / 6], trial % 3);
        bvh_build(&serial, trial % 4 < 2 ? 1 : 4);
        bvh_build_parallel(pool, &parallel, trial % 4 < 2 ? 1 : 4);
        assert_int_equal(serial.nodes.count, parallel.nodes.count);
        assert_memory_equal(serial.nodes.items, parallel.nodes.items,
                            serial.nodes.count * sizeof(BvhNode));
        assert_memory_equal(serial.items.items, parallel.items.items,
                            serial.items.count * sizeof(BvhItem));
        bvh_free(&serial);
        bvh_free(&parallel);
        pool_destroy(pool);
    }
}

// The same items as a search of them all, in a tree that is the same on any threads.
static void a_linear_bvh_finds_every_overlap(void **unused) {
    Pool *pool = pool_create(3);
    Indices found = {0};
    for (int style = 0; style < 3; style++) {
        Bvh serial = {0}, parallel = {0}, plain = {0};
        scatter(&serial, 9001, style);
        scatter(&parallel, 9001, style);
        scatter(&plain, 9001, style);
        bvh_build_linear(NULL, &serial, 4);
        bvh_build_linear(pool, &parallel, 4);
        assert_int_equal(serial.nodes.count, parallel.nodes.count);
        assert_memory_equal(serial.nodes.items, parallel.nodes.items,
                            serial.nodes.count * sizeof(BvhNode));
        for (size_t query = 0; query < plain.items.count; query += 97) {
            const Aabb *box = &plain.items.items[query].box;
            size_t expected = 0;
            for (size_t i = 0; i < plain.items.count; i++)
                expected += aabb_overlap(box, &plain.items.items[i].box);
            bvh_query(&parallel, box, &found);
            assert_int_equal(found.count, expected);
            for (size_t i = 0; i < found.count; i++)
                assert_true(aabb_overlap(box, &plain.items.items[found.items[i]].box));
        }
        bvh_free(&serial);
        bvh_free(&parallel);
        bvh_free(&plain);
    }
    free(found.items);
    pool_destroy(pool);
}

enum { BODIES = 5000, ODD_ONE = 4321 };

// One body on each line from the second. `after` follows the list.
static Bytes long_scene(const char *odd_body, const char *after) {
    Bytes text = {0};
    text_append(&text, "{\"materials\": {\"bodies\": {\"friction\": 0.1}}, \"bodies\": [ // [\n");
    const char *materials[] = {"\"bodies\"", "\"steel\"", "{\"density\": 7, /* ], */ }"};
    for (int i = 0; i < BODIES; i++) {
        if (i == ODD_ONE)
            text_append(&text, "%s,\n", odd_body);
        else
            text_append(
                &text,
                "{\"position\": [%d, 0.1, -2e-3], \"name\": \"b],\\\"%d\", \"material\": %s},\n", i,
                i, materials[i % 3]);
    }
    text_append(&text, "]%s}", after);
    return text;
}

static bool read_long(const char *odd_body, const char *after, const char *assignment, Scene *scene,
                      Bytes *canonical, Error *error) {
    Bytes text = long_scene(odd_body, after);
    Pool *pool = pool_create(3);
    bool ok = scene_read_parallel(pool, &text, "long.json", (Overrides){&assignment, 1}, scene,
                                  canonical, error);
    pool_destroy(pool);
    free(text.items);
    return ok;
}

// Setting a key of a body needs the whole tree.
static void a_long_list_reads_as_its_whole_tree_does(void **unused) {
    Bytes large = {0};
    text_append(&large, "{\"generate\": {\"type\": \"grid\", \"count\": [1, 1, 1], \"colors\": [");
    for (int i = 0; i < 500; i++)
        text_append(&large, "[0.%d, 0, 1],", i);
    text_append(&large, "]}}");
    Scene apart, whole;
    Bytes apart_text = {0}, whole_text = {0};
    Error error;
    const char *body = (char *)large.items;
    assert_ok(read_long(body, "", "time.duration=2", &apart, &apart_text, &error));
    assert_ok(read_long(body, ", \"time\": {\"duration\": 2}", "bodies.0.position.0=0", &whole,
                        &whole_text, &error));
    assert_int_equal(apart.body_descs.count, BODIES);
    assert_ok(scene_same_physics(&apart, &whole, &error));
    assert_near(apart.body_descs.items[ODD_ONE].generator->colors.items[499].x, 0.499, 0);
    assert_int_equal(apart_text.count, whole_text.count);
    assert_memory_equal(apart_text.items, whole_text.items, whole_text.count);
    scene_free(&apart);
    scene_free(&whole);
    free(apart_text.items);
    free(whole_text.items);
    free(large.items);
}

static void a_mistake_in_a_long_list_is_placed(void **unused) {
    const char *cases[][3] = {
        {"{\"radius\": -1}", "", "long.json:4323: bodies[4321].radius: expected a number"},
        {"7", "", "long.json:4323: bodies[4321]: expected an object"},
        {"{\"material\": \"stele\"}", "", "long.json:4323: bodies[4321].material: unknown"},
        {"{\"radius\": 1 2}", "", "long.json:4323: invalid JSON"},
        {"{}", ", \"skye\": {}", "long.json:5002: skye: unknown key"},
        {"{}", ", \"bodies\": []", "long.json:5002: bodies: duplicate key"},
        {"{\"radios\": 1}", ", \"skye\": {}", "long.json:4323: bodies[4321].radios: unknown key"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Scene scene;
        Bytes canonical = {0};
        Error error;
        assert_false(read_long(cases[i][0], cases[i][1], "version=1", &scene, &canonical, &error));
        assert_contains(error.message, cases[i][2]);
        assert_null(canonical.items);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_linear_bvh_finds_every_overlap),
        cmocka_unit_test(a_bvh_is_the_same_on_any_threads),
        cmocka_unit_test(a_long_list_reads_as_its_whole_tree_does),
        cmocka_unit_test(a_mistake_in_a_long_list_is_placed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
