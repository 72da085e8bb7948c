// Packet and stream BVH traversal find exactly what testing every body finds.
#define TOPPLE_LANES "core/math/lanes_portable.h"
#include "core/math/random.h"
#include "render/trace/kernels/trace_stream.h"
#include "tests/support/check.h"
#include "tests/support/drawing.h"
#include "tests/support/frame_fixture.h"

// Some start far outside the bodies, some run along an axis, and some are inactive or short.
static RayHit random_packet(Random *random, double size, int slices) {
    RayHit ray_hit = {.hits = hits_begin(real_splat(REAL_FAR), mask_all())};
    for (int lane = 0; lane < LANES; lane++) {
        int kind = (int)random_uniform(random, 0, 10);
        Vec3 origin = random_in_box(random, vec3_splat(-size), vec3_splat(size));
        Vec3 direction = kind == 0 ? vec3_axis(lane % 3) : random_direction(random);
        origin = vec3_add_scaled(origin, direction, kind == 1 ? -300 * size : 0);
        real3_set_lane(&ray_hit.rays.origin, lane, origin);
        real3_set_lane(&ray_hit.rays.direction, lane, direction);
        ray_hit.rays.time[lane] = (float)random_uniform(random, 0, 0.999 * slices);
        ray_hit.hits.active[lane] = kind == 2 ? 0 : -1;
        if (kind == 3 || kind == 4)
            ray_hit.hits.distance[lane] = (float)random_uniform(random, 0, size);
    }
    return ray_hit;
}

static HitLanes brute_force_hits(const FrameFixture *fixture, const RayHit *ray_hit) {
    const FrameScene *frame_scene = fixture->frame_scene;
    HitLanes hits = ray_hit->hits;
    for (size_t body = 0; body < fixture->renderer.builder.interpolator.frame.states.count;
         body++) {
        const InstanceShading *shading = &frame_scene->shadings.items[body];
        bool is_basic = shading->kind >= SHAPE_SPHERE && shading->kind <= SHAPE_PLANE;
        test_instance(frame_scene, is_basic ? (ShapeKind)shading->kind : SHAPE_GENERIC,
                      (uint32_t)shading->handle, &ray_hit->rays, CLOSEST_HIT, &hits);
    }
    return hits;
}

static void assert_same_hits(const HitLanes *found, const HitLanes *expected) {
    for (int lane = 0; lane < LANES; lane++) {
        assert_int_equal(found->body[lane], expected->body[lane]);
        assert_near(found->distance[lane], expected->distance[lane], 0);
    }
}

// The crowd lies within `size` of the origin. Takes the JSON of its bodies. Returns whether its
// spheres got a grid.
static bool assert_traced_alike(char *bodies, double size, double shutter) {
    static RayStream stream;
    static RayHit ray_hits[STREAM_PACKETS], closest[STREAM_PACKETS], any[STREAM_PACKETS];
    FrameFixture *fixture = frame_fixture_create(json_text(
        "{'time': {'duration': %g, 'fps': 10}, 'physics': {'collisions': false}, " AT_THE_ORIGIN ","
        " 'render': {" ONE_PIXEL ", 'shutter': %g}, 'bodies': [%s]}",
        shutter / 10, shutter, bodies));
    free(bodies);
    const FrameScene *frame_scene = fixture->frame_scene;
    assert_int_equal(frame_scene->has_motion, shutter > 0);
    Random random = {1};
    unsigned found = 0;
    for (int packets = STREAM_PACKETS; packets > 0; packets /= 5) {
        for (int k = 0; k < packets; k++)
            ray_hits[k] = closest[k] = any[k] =
                random_packet(&random, size, frame_scene->render_scene->slices);
        stream_trace_closest(frame_scene, &frame_scene->opaque, closest, packets, &stream);
        stream_trace_unoccluded(frame_scene, any, packets, &stream);
        for (int k = 0; k < packets; k++) {
            RayHit *ray_hit = &ray_hits[k];
            HitLanes expected = brute_force_hits(fixture, ray_hit), packet_hits = ray_hit->hits;
            trace_accel(frame_scene, &frame_scene->opaque, &ray_hit->rays, &packet_hits);
            assert_same_hits(&packet_hits, &expected);
            assert_same_hits(&closest[k].hits, &expected);
            unsigned unoccluded =
                mask_bits(mask_and_not(ray_hit->hits.active, hits_found(&expected)));
            assert_int_equal(mask_bits(any[k].hits.active), unoccluded);
            assert_int_equal(
                mask_bits(trace_unoccluded(frame_scene, &ray_hit->rays, ray_hit->hits.active,
                                           ray_hit->hits.distance, false)),
                unoccluded);
            assert_int_equal(
                mask_bits(trace_packet_unoccluded(frame_scene, &ray_hit->rays, ray_hit->hits.active,
                                                  ray_hit->hits.distance, false)),
                unoccluded);
            found += mask_count(hits_found(&expected));
        }
    }
    assert_in_range(found, 20,
                    STREAM_RAYS + STREAM_RAYS / 4); // so that the comparison means something
    bool has_grid = frame_scene->opaque.bvhs[ACCEL_SPHERES].grid.is_built;
    frame_fixture_free(fixture);
    return has_grid;
}

// Spheres and turned boxes that overlap freely, of widely different sizes.
static char *crowd(int count, double size, double speed) {
    Random random = {(uint64_t)count};
    Bytes text = {0};
    for (int i = 0; i < count; i++) {
        Vec3 position = random_in_box(&random, vec3_splat(-size), vec3_splat(size));
        Vec3 axis = random_direction(&random),
             sides = random_in_box(&random, vec3_splat(0.1), vec3_splat(3));
        sides = vec3_scale(sides, size / sqrt(count) * (i % 200 < 2 ? 2 : 0.7));
        char *shape = i % 2 ? json_text("'radius': %g", sides.x / 2)
                            : json_text("'shape': 'box', 'size': %v", XYZ(sides));
        char *body = json_text("{%s, 'position': %v, 'rotation': {'axis': %v, 'degrees': %d}, "
                               "'velocity': %v, 'spin': %v}",
                               shape, XYZ(position), XYZ(axis), i % 3 * 40,
                               XYZ(vec3_scale(axis, speed * size)), XYZ(vec3_scale(axis, speed)));
        text_append(&text, "%s%s", i ? ", " : "", body);
        free(body);
        free(shape);
    }
    return (char *)text.items;
}

// Each hull has its own number of faces, and a packet's rays may each test another.
static void crowds_of_hulls_and_ellipsoids(void **unused) {
    Random random = {7};
    for (int shutter = 0; shutter < 2; shutter++) {
        Bytes text = {0};
        for (int i = 0; i < 120; i++) {
            Vec3 at = random_in_box(&random, vec3_splat(-1), vec3_splat(1));
            text_append(&text,
                        "%s{'position': [%g, %g, %g], 'velocity': [1, 0, 0], 'spin': [1, 2, 3], "
                        "'shape': %s",
                        i ? ", " : "", at.x, at.y, at.z,
                        i % 3 ? "'hull', 'scale': 0.15, 'points': "
                              : "'ellipsoid', 'size': [0.4, 0.1, 0.2");
            for (int k = 0; i % 3 && k < 4 + i * 2 / 3; k++) {
                at = random_direction(&random);
                text_append(&text, "%s[%g, %g, %g]", k ? ", " : "[", at.x, at.y, at.z);
            }
            text_append(&text, "]}");
        }
        assert_traced_alike((char *)text.items, 1, shutter);
    }
}

static void crowds_of_any_number(void **unused) {
    const int counts[] = {3, 16, 18, 34, 300, 5000};
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        assert_traced_alike(crowd(counts[i], 1, 0), 1, 0);
}

static void crowds_of_any_size(void **unused) {
    assert_traced_alike(crowd(2200, 2e-3, 0), 2e-3, 0);
    assert_traced_alike(crowd(2200, 1e4, 0), 1e4, 0);
}

static void crowds_in_motion(void **unused) {
    assert_traced_alike(crowd(40, 1, 10), 1, 1);
    assert_traced_alike(crowd(2200, 1, 4), 1, 1);
}

// Every ray then visits every node, which fills the queues.
static void thousands_of_bodies_in_one_place(void **unused) {
#define STACKED "'fixed': true, 'generate': {'type': 'grid', 'count': [%d, 1, 1], 'spacing': 0}"
    assert_traced_alike(json_text("{'radius': 0.8, " STACKED
                                  "}, {'shape': 'box', 'size': [1.3, 1.3, 1.3], " STACKED "}",
                                  5000, 1100),
                        1, 0);
}

// Rays along the axes run between the faces of these.
static void a_lattice_of_touching_boxes(void **unused) {
    assert_traced_alike(
        json_text("{'shape': 'box', 'size': [0.125, 0.125, 0.125], 'fixed': true,"
                  " 'generate': {'type': 'grid', 'count': [12, 12, 12], 'spacing': 0.125}}"),
        1, 0);
}

// A hollow ball of small spheres. A few are large, a few far out, and some in one overfull cell.
static char *cloud(double size, double speed) {
    Random random = {3};
    Bytes text = {0};
    for (int i = 0; i < 4000; i++) {
        Vec3 direction = random_direction(&random);
        double distance = i % 499 == 0 ? 9 : i % 67 == 0 ? 0.7 : random_uniform(&random, 0.6, 1);
        double radius = i % 701 == 1 ? 0.2 : random_uniform(&random, 0.002, 0.03);
        Vec3 at = vec3_scale(i % 67 ? direction : vec3_axis(0), distance * size);
        text_append(&text, "%s{'radius': %g, 'position': [%g, %g, %g], 'velocity': [%g, %g, 0]}",
                    i ? ", " : "", radius * size, at.x, at.y, at.z, speed * direction.z,
                    speed * direction.x);
    }
    return (char *)text.items;
}

static void even_crowds_of_spheres_in_their_grid(void **unused) {
    const double sizes[] = {1, 2e-3, 1e4};
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        assert_true(assert_traced_alike(cloud(sizes[i], 0), sizes[i], 0));
    assert_true(assert_traced_alike(cloud(1, 1), 1, 1));
    const int rows[] = {1, 8};
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        assert_true(assert_traced_alike(json_text("{'radius': 0.02, 'fixed': true, 'generate': "
                                                  "{'type': 'grid', 'count': [48, %d, 48]}}",
                                                  rows[i]),
                                        1, 0));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(crowds_of_any_number),
        cmocka_unit_test(crowds_of_hulls_and_ellipsoids),
        cmocka_unit_test(crowds_of_any_size),
        cmocka_unit_test(crowds_in_motion),
        cmocka_unit_test(even_crowds_of_spheres_in_their_grid),
        cmocka_unit_test(thousands_of_bodies_in_one_place),
        cmocka_unit_test(a_lattice_of_touching_boxes),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
