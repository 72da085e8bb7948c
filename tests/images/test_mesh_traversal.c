// The kernels' hits on capsules, cylinders, meshes and compounds, against the geometry in doubles.
#define TOPPLE_LANES "core/math/lanes_portable.h"
#include "core/geom/shape_data.h"
#include "core/math/random.h"
#include "render/trace/kernels/trace_stream.h"
#include "tests/support/check.h"
#include "tests/support/frame_fixture.h"
#include "tests/support/lathe.h"
#include "tests/support/shell.h"
#include "tests/support/sim.h"

static const char *const SHAPES[] = {
    "'shape': 'capsule', 'radius': 0.4, 'height': 2",
    "'shape': 'cylinder', 'radius': 0.8, 'height': 0.7",
    "'shape': 'cone', 'radius': 0.7, 'height': 1.9",
    "'shape': 'mesh', 'file': 'ring.obj', 'scale': [0.7, 1, 0.5]",
    "'shape': 'mesh', 'file': 'bowl.obj'",
    ("'shape': 'compound', 'parts': [{'shape': 'box', 'size': [1.6, 0.3, 0.5]},"
     " {'shape': 'mesh', 'file': 'ring.obj', 'scale': 0.4, 'position': [0.3, 0.7, 0],"
     " 'rotation': {'axis': [1, 0, 0], 'degrees': 70}}, {'radius': 0.3, 'position': [-0.6, 0, "
     "0.5]}]"),
};

static FrameFixture *fixture_with(char *bodies) {
    FrameFixture *fixture = frame_fixture_create(json_text(
        "{'time': {'duration': 0}, " AT_THE_ORIGIN ", 'render': {" ONE_PIXEL "}, 'bodies': [%s]}",
        bodies));
    free(bodies);
    return fixture;
}

static double true_distance(const FrameFixture *fixture, Vec3 origin, Vec3 direction) {
    const Frame *frame = &fixture->renderer.builder.interpolator.frame;
    double closest = REAL_FAR;
    for (size_t i = 0; i < frame->states.count; i++) {
        Pose pose = frame->states.items[i].pose;
        closest = fmin(closest, shape_ray_cast(fixture->movie->run.desc.model.bodies.items[i].shape,
                                               pose_body_from_world(pose, origin),
                                               quat_unrotate(pose.orientation, direction)));
    }
    return closest;
}

// A coherent packet traverses a mesh's binary BVH, and an incoherent one its wide BVH.
static RayHit random_packet(Random *random, double size, bool coherent) {
    RayHit ray_hit = {.hits = hits_begin(real_splat(REAL_FAR), mask_all())};
    Vec3 shared = random_direction(random);
    for (int lane = 0; lane < LANES; lane++) {
        Vec3 direction = coherent ? shared : random_direction(random);
        Vec3 target = random_in_box(random, vec3_splat(-0.8 * size), vec3_splat(0.8 * size));
        real3_set_lane(
            &ray_hit.rays.origin, lane,
            vec3_add_scaled(target, direction, lane ? -random_uniform(random, 0, 5 * size) : 0));
        real3_set_lane(&ray_hit.rays.direction, lane, direction);
    }
    return ray_hit;
}

// A ray alone in its packet counts as coherent.
static void assert_single_rays_agree(const FrameScene *frame_scene, const RayHit *ray_hit,
                                     const HitLanes *expected) {
    for (int lane = 0; lane < LANES; lane++) {
        HitLanes alone =
            hits_begin(real_splat(REAL_FAR), ints_equal(ints_iota(), ints_splat(lane)));
        trace_accel(frame_scene, &frame_scene->opaque, &ray_hit->rays, &alone);
        assert_int_equal(alone.body[lane], expected->body[lane]);
        assert_near(alone.distance[lane], expected->distance[lane], 0);
    }
}

// A grazing ray may differ, but no more than one in the stream.
static void assert_true_hits(FrameFixture *fixture, double size) {
    static RayStream stream;
    static RayHit ray_hits[STREAM_PACKETS], any[STREAM_PACKETS];
    const FrameScene *frame_scene = fixture->frame_scene;
    Random random = {3};
    for (int k = 0; k < STREAM_PACKETS; k++)
        ray_hits[k] = any[k] = random_packet(&random, size, k % 2);
    stream_trace_closest(frame_scene, &frame_scene->opaque, ray_hits, STREAM_PACKETS, &stream);
    stream_trace_unoccluded(frame_scene, any, STREAM_PACKETS, &stream);
    unsigned found = 0, mismatches = 0;
    for (const RayHit *ray_hit = ray_hits; ray_hit < ray_hits + STREAM_PACKETS; ray_hit++) {
        assert_single_rays_agree(frame_scene, ray_hit, &ray_hit->hits);
        Mask hit = hits_found(&ray_hit->hits);
        assert_int_equal(mask_bits(any[ray_hit - ray_hits].hits.active), mask_bits(~hit));
        found += mask_count(hit);
        for (int lane = 0; lane < LANES; lane++)
            mismatches +=
                fabs(ray_hit->hits.distance[lane] -
                     true_distance(fixture, real3_lane(&ray_hit->rays.origin, lane),
                                   vec3_normalize(real3_lane(&ray_hit->rays.direction, lane)))) >
                2e-5 * size;
    }
    assert_in_range(found, 50, STREAM_RAYS - 20);
    assert_in_range(mismatches, 0, 1);
    frame_fixture_free(fixture);
}

static void write_meshes(void) {
    write_ring("ring.obj", 30);
    write_globe("bowl.obj", 24, 0.5);
}

static void each_shape_is_hit_where_the_geometry_says(void **unused) {
    write_meshes();
    for (size_t i = 0; i < COUNT_OF(SHAPES); i++)
        assert_true_hits(fixture_with(json_text(
                             "{%s, 'position': [0.1, 0.2, 0], 'rotation': {'axis': [1, 2, 3], "
                             "'degrees': 50}}",
                             SHAPES[i])),
                         1);
}

static void so_are_many_scaled_instances_of_shared_meshes(void **unused) {
    write_meshes();
    Bytes text = {0};
    for (size_t i = 0; i < COUNT_OF(SHAPES); i++) {
        char *body = json_text("{%s, 'generate': {'type': 'fill', 'count': 12, 'smallest': 0.4, "
                               "'seed': %d, 'min': [-8, -8, -8], 'max': [8, 8, 8]}}",
                               SHAPES[i], (int)i);
        text_append(&text, "%s%s", i ? ", " : "", body);
        free(body);
    }
    assert_true_hits(fixture_with((char *)text.items), 7);
}

// From inside, at every corner and at the middle of every edge.
static void meshes_are_watertight(void **unused) {
    write_globe("globe.obj", 40, 1);
    const double scales[] = {1, 3e-3, 700};
    for (size_t k = 0; k < COUNT_OF(scales); k++) {
        FrameFixture *fixture = fixture_with(
            json_text("{'shape': 'mesh', 'file': 'globe.obj', 'scale': %g}", scales[k]));
        const Mesh *mesh =
            &fixture->movie->run.desc.model.bodies.items[0].shape.shape_data->surface.mesh;
        Random random = {k};
        for (size_t i = 0; i < mesh->triangles.count; i++) {
            Facet facet = mesh_facet(mesh, i);
            Vec3 origin = vec3_scale(random_direction(&random), i % 2 ? 0.5 * scales[k] : 0);
            Rays rays = {0};
            for (int lane = 0; lane < LANES; lane++) {
                Vec3 target =
                    vec3_lerp(facet.at[lane % 3], facet.at[(lane + 1) % 3], lane < 3 ? 0.5 : 0);
                real3_set_lane(&rays.origin, lane, origin);
                real3_set_lane(&rays.direction, lane, vec3_normalize(vec3_sub(target, origin)));
            }
            assert_false(mask_any(trace_unoccluded(fixture->frame_scene, &rays, mask_all(),
                                                   real_splat(REAL_FAR), true)));
        }
        frame_fixture_free(fixture);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_shape_is_hit_where_the_geometry_says),
        cmocka_unit_test(so_are_many_scaled_instances_of_shared_meshes),
        cmocka_unit_test(meshes_are_watertight),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
