// Both ways through the trees find exactly what trying every body finds.
#define TOPPLE_LANES "core/math/lanes_portable.h"
#include "core/math/random.h"
#include "render/accel/kernels/trace_stream.h"
#include "tests/support/check.h"
#include "tests/support/drawing.h"
#include "tests/support/staging.h"

// Some start far outside the crowd, some run along an axis, and some are idle or short.
static Flight random_flight(Random *random, double size, int slices) {
    Flight flight = {.hits = hits_within(real_all(REAL_FAR), mask_all())};
    for (int lane = 0; lane < LANES; lane++) {
        int kind = (int)random_between(random, 0, 10);
        Vec3 origin = random_in_box(random, vec3_all(-size), vec3_all(size));
        Vec3 direction = kind == 0 ? vec3_axis(lane % 3) : random_direction(random);
        origin = vec3_add_scaled(origin, direction, kind == 1 ? -300 * size : 0);
        real3_set_lane(&flight.rays.origin, lane, origin);
        real3_set_lane(&flight.rays.direction, lane, direction);
        flight.rays.time[lane] = (float)random_between(random, 0, 0.999 * slices);
        flight.hits.searching[lane] = kind == 2 ? 0 : -1;
        if (kind == 3 || kind == 4)
            flight.hits.distance[lane] = (float)random_between(random, 0, size);
    }
    return flight;
}

static Hits hits_on_every_body(const Staging *staging, const Flight *flight) {
    const FrameScene *stage = staging->stage;
    Hits hits = flight->hits;
    for (size_t body = 0; body < staging->exposure.interpolator.frame.states.count; body++) {
        const Surface *surface = &stage->surfaces.items[body];
        try_body(stage, (ShapeKind)surface->kind, (uint32_t)surface->handle, &flight->rays,
                 FIND_NEAREST, &hits);
    }
    return hits;
}

static void assert_same_hits(const Hits *found, const Hits *expected) {
    for (int lane = 0; lane < LANES; lane++) {
        assert_int_equal(found->body[lane], expected->body[lane]);
        assert_near(found->distance[lane], expected->distance[lane], 0);
    }
}

// The crowd lies within `size` of the origin. Takes the JSON of its bodies.
static void assert_traced_alike(char *bodies, double size, double shutter) {
    static Traffic traffic;
    static Flight flights[WAVE_PACKETS], nearest[WAVE_PACKETS], any[WAVE_PACKETS];
    Staging *staging = staging_make(json_text(
        "{'time': {'duration': %g, 'fps': 10}, 'physics': {'collisions': false}, " AT_THE_ORIGIN ","
        " 'render': {" ONE_PIXEL ", 'shutter': %g}, 'bodies': [%s]}",
        shutter / 10, shutter, bodies));
    free(bodies);
    const FrameScene *stage = staging->stage;
    assert_int_equal(stage->anything_moves, shutter > 0);
    Random random = {1};
    unsigned found = 0;
    for (int packets = WAVE_PACKETS; packets > 0; packets /= 5) {
        for (int k = 0; k < packets; k++)
            flights[k] = nearest[k] = any[k] =
                random_flight(&random, size, stage->render_scene->slices);
        scatter_nearest(stage, &stage->solid, nearest, packets, &traffic);
        scatter_any(stage, any, packets, &traffic);
        for (int k = 0; k < packets; k++) {
            Flight *flight = &flights[k];
            Hits expected = hits_on_every_body(staging, flight), together = flight->hits;
            trace_troupe(stage, &stage->solid, &flight->rays, &together);
            assert_same_hits(&together, &expected);
            assert_same_hits(&nearest[k].hits, &expected);
            unsigned clear = mask_bits(mask_without(flight->hits.searching, hits_found(&expected)));
            assert_int_equal(mask_bits(any[k].hits.searching), clear);
            assert_int_equal(mask_bits(trace_clear(stage, &flight->rays, flight->hits.searching,
                                                   flight->hits.distance, false)),
                             clear);
            found += mask_count(hits_found(&expected));
        }
    }
    assert_in_range(found, 20, WAVE_RAYS + WAVE_RAYS / 4); // so that the comparison means something
    staging_free(staging);
}

// Spheres and turned boxes that overlap freely, of widely different sizes.
static char *crowd(int count, double size, double speed) {
    Random random = {(uint64_t)count};
    Bytes text = {0};
    for (int i = 0; i < count; i++) {
        Vec3 place = random_in_box(&random, vec3_all(-size), vec3_all(size));
        Vec3 axis = random_direction(&random),
             sides = random_in_box(&random, vec3_all(0.1), vec3_all(3));
        sides = vec3_scale(sides, size / sqrt(count) * (i % 200 < 2 ? 2 : 0.7));
        char *shape = i % 2 ? json_text("'radius': %g", sides.x / 2)
                            : json_text("'shape': 'box', 'size': %v", XYZ(sides));
        char *body = json_text("{%s, 'position': %v, 'rotation': {'axis': %v, 'degrees': %d}, "
                               "'velocity': %v, 'spin': %v}",
                               shape, XYZ(place), XYZ(axis), i % 3 * 40,
                               XYZ(vec3_scale(axis, speed * size)), XYZ(vec3_scale(axis, speed)));
        text_append(&text, "%s%s", i ? ", " : "", body);
        free(body);
        free(shape);
    }
    return (char *)text.items;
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

// Every ray then visits every node, which fills the lists.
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

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(crowds_of_any_number),
        cmocka_unit_test(crowds_of_any_size),
        cmocka_unit_test(crowds_in_motion),
        cmocka_unit_test(thousands_of_bodies_in_one_place),
        cmocka_unit_test(a_lattice_of_touching_boxes),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
