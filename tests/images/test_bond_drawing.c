// Bonds in the ray tracer: closed forms, the same shapes as bodies, and every traversal.
#define TOPPLE_LANES "core/math/lanes_portable.h"
#define TOPPLE_BUILD portable
#include "core/math/random.h"
#include "core/model/bond.h"
#include "render/scene/kernels/camera.h"
#include "render/trace/kernels/trace_grid.h"
#include "tests/support/check.h"
#include "tests/support/drawing.h"
#include "tests/support/frame_fixture.h"

// A scene's first frame, with bonds of the test's own choosing.
typedef struct {
    MovieFixture *movie;
    MovieContext context;
    FrameRenderer renderer;
    Frame frame;
    Image image;
} Stage;

// Takes the JSON.
static Stage *stage_create(char *json) {
    Stage *stage = memory_new(1, sizeof *stage);
    MovieFixture *movie = stage->movie = movie_fixture_create(json);
    movie->run.desc.model.may_have_bonds = true;
    Cpu cpu = {pool_create(1)};
    Error error;
    assert_ok(cpu_choose_isa(NULL, &cpu.isa, &error));
    movie_context_init(&stage->context, &movie->run, &movie->animation, cpu);
    const Frame *first = movie_state(movie, 0);
    ARRAY_COPY(stage->frame.states, first->states);
    return stage;
}

static Vec3 body_at(const Stage *stage, uint32_t id) {
    return stage->frame.states.items[id].pose.position;
}

static Bond *add_stub(Stage *stage, uint32_t a, uint32_t b, Vec3 span, double radius) {
    ARRAY_PUSH(stage->frame.bonds,
               (Bond){a, b, {(float)span.x, (float)span.y, (float)span.z}, (float)radius, NAN});
    return &stage->frame.bonds.items[stage->frame.bonds.count - 1];
}

static Bond *join(Stage *stage, uint32_t a, uint32_t b, double radius) {
    return add_stub(stage, a, b, vec3_sub(body_at(stage, b), body_at(stage, a)), radius);
}

// With motion blur, the shutter is open from the run's start to its end.
static const FrameScene *stage_draw(Stage *stage) {
    const RenderScene *render_scene = &stage->context.render_scene;
    View view = animation_view(&stage->movie->animation, 0);
    for (int k = 0; render_scene->slices && k <= render_scene->slices; k++)
        frame_scene_add_time_sample(&stage->renderer.frame_scene, render_scene, &view,
                                    movie_state(stage->movie, (double)k / render_scene->slices));
    frame_renderer_trace(&stage->renderer, &stage->context, &view, &stage->frame, &stage->image);
    return &stage->renderer.frame_scene;
}

static void stage_free(Stage *stage) {
    image_free(&stage->image);
    frame_free(&stage->frame);
    frame_renderer_free(&stage->renderer);
    movie_context_free(&stage->context);
    pool_destroy(stage->context.cpu.pool);
    movie_fixture_free(stage->movie);
    free(stage);
}

#define STILL "'time': {'duration': 0}, "
#define ONE_STEP "'time': {'duration': 0.1, 'fps': 10}, "
#define NO_FORCES "'physics': {'collisions': false, 'gravity': [0, 0, 0]}, "

typedef struct {
    int32_t body;
    double distance;
    Vec3 normal, color;
} SurfaceSeen;

static SurfaceSeen look(const FrameScene *scene, Vec3 origin, Vec3 direction, double time) {
    Rays rays = {real3_from_float3(float3_from(origin)), real3_from_float3(float3_from(direction)),
                 real_splat((float)time)};
    HitLanes hits = trace_closest(scene, &rays, mask_all());
    if (hits.body[0] == NO_BODY)
        return (SurfaceSeen){NO_BODY};
    SurfaceInteraction si;
    compute_interaction(scene, &rays, hits.distance, hits.body, mask_all(), real_splat(0), &si);
    return (SurfaceSeen){(int32_t)si.shading.id[0], hits.distance[0], real3_lane(&si.normal, 0),
                         real3_lane(&si.color, 0)};
}

// Rays come from `range` away, to points on the side of the bond between two small balls.
static void assert_side_is_round(const FrameScene *scene, Vec3 from, Vec3 to, double radius,
                                 double range, double time) {
    Random random = {5};
    Vec3 axis = vec3_normalize(vec3_sub(to, from));
    for (int k = 0; k < 100; k++) {
        double share = k == 0 ? 0.5 : random_uniform(&random, 0.35, 0.65);
        Vec3 normal = vec3_normalize(vec3_reject(random_direction(&random), axis));
        Vec3 point = vec3_add_scaled(vec3_lerp(from, to, share), normal, radius);
        Vec3 back = vec3_normalize(vec3_add_scaled(normal, random_direction(&random), 0.6));
        SurfaceSeen seen =
            look(scene, vec3_add_scaled(point, back, range), vec3_negate(back), time);
        double error = 1e-6 * (range + vec3_length(to));
        assert_near(seen.distance, range, error);
        assert_vec3_near(seen.normal, normal, error / radius);
        if (fabs(share - 0.5) > 0.01)
            assert_int_equal(seen.body, share > 0.5);
    }
}

static void a_bond_is_a_true_cylinder_at_any_scale(void **unused) {
    const double scales[] = {1, 1e-5, 1e4}, radii[] = {0.1, 0.002};
    for (size_t i = 0; i < 2 * COUNT_OF(scales); i++) {
        double scale = scales[i / 2];
        Vec3 from = vec3_scale((Vec3){-0.4, 0.1, -3}, scale),
             to = vec3_scale((Vec3){0.5, 0.7, -3.6}, scale);
        Stage *stage = stage_create(json_text("{" STILL AT_THE_ORIGIN ", 'render': {" ONE_PIXEL
                                              "}, 'bodies': [{'radius': %g,"
                                              " 'position': %v}, {'radius': %g, 'position': %v}]}",
                                              0.2 * scale, XYZ(from), 0.15 * scale, XYZ(to)));
        join(stage, 0, 1, radii[i % 2] * scale);
        const FrameScene *scene = stage_draw(stage);
        assert_side_is_round(scene, from, to, radii[i % 2] * scale, scale, 0);
        assert_side_is_round(scene, from, to, radii[i % 2] * scale, 100 * scale, 0);
        stage_free(stage);
    }
}

static void halves_end_flat_and_meet_in_a_ball(void **unused) {
    Stage *stage = stage_create(
        json_text("{" STILL AT_THE_ORIGIN ", 'render': {" ONE_PIXEL "}, 'bodies': [{'radius': 0.01,"
                  " 'position': [0, 0, -5], 'material': {'color': '#ff0000'}}, {'radius': 0.3,"
                  " 'position': [9, 0, -5], 'material': {'color': '#0000ff'}}]}"));
    add_stub(stage, 0, 1, (Vec3){-2, 0, 0}, 0.1); // across a periodic side
    Bond *link = add_stub(stage, 0, BOND_NO_BODY, (Vec3){0, 0, 2}, 0.2);
    link->has_color = true;
    link->color[1] = 128;
    const FrameScene *scene = stage_draw(stage);
    const Vec3 x = {1, 0, 0}, green = {0, linear_of(128 / 255.0), 0};
    const struct {
        Vec3 origin, direction;
        double distance;
        Vec3 color;
    } rays[] = {{{-3, 0.09, -5}, x, 2, {1, 0, 0}},
                {{12, 0, -5.05}, {-1, 0, 0}, 2, {0, 0, 1}},
                {{0, 0, 0}, {0, 0, -1}, 3, green},
                {{0, 0, -6}, {0, 0, 1}, 0.8, green}};
    for (size_t i = 0; i < COUNT_OF(rays); i++) {
        SurfaceSeen seen = look(scene, rays[i].origin, rays[i].direction, 0);
        assert_near(seen.distance, rays[i].distance, 3e-5);
        assert_vec3_near(seen.normal, vec3_negate(rays[i].direction), 1e-5);
        assert_vec3_near(seen.color, rays[i].color, 1e-6);
    }
    assert_int_equal(look(scene, (Vec3){4, 0, 0}, (Vec3){0, 0, -1}, 0).body, NO_BODY);
    stage_free(stage);
}

// One ball flies straight, and the other falls, so that it has a transform for each time slice.
static void a_blurred_bond_stays_between_its_balls(void **unused) {
    for (int gravity = 0; gravity <= 40; gravity += 40) {
        Stage *stage = stage_create(json_text(
            "{" ONE_STEP AT_THE_ORIGIN
            ", 'physics': {'gravity': [0, %d, 0]}, 'render': {'width': 8,"
            " 'height': 800, 'mode': 'phong', 'shutter': 1}, 'bodies': [{'radius': 0.1, 'position':"
            " [-0.5, 0, -4], 'drive': {'velocity': [0, -4, 1]}}, {'radius': 0.1, 'position': [0.5,"
            " 0, -4], 'velocity': [2, 5, 0]}]}",
            gravity));
        join(stage, 0, 1, 0.05);
        const FrameScene *scene = stage_draw(stage);
        assert_int_equal(scene->shadings.items[1].handle & HANDLE_SLICED, gravity > 0);
        for (int slice = 0; slice < 32; slice += 10) {
            double time = 0.1 * slice / 32;
            assert_side_is_round(scene, (Vec3){-0.5, -4 * time, -4 + time},
                                 (Vec3){0.5 + 2 * time, 5 * time + gravity * time * time / 2, -4},
                                 0.05, 1, slice);
        }
        stage_free(stage);
    }
}

#define MATTE(color) "'fixed': true, 'material': {'color': '" color "'}"
#define PICTURE(render)                                                                            \
    "{" STILL "'camera': {'position': [1, 2, 4], 'look_at': [0, 0.8, 0]}, 'render': {'width': 96," \
    " 'height': 64, %s}, 'bodies': [{'radius': 0.4, 'position': [-1, 0.6, 0], " MATTE(             \
        "#cc3322") "}, {'radius': 0.3, 'position': [1, 0.6, 0], " MATTE("#2244cc") "}, {'shape': " \
                                                                                   "'plane',"      \
                                                                                   " 'material': " \
                                                                                   "{'reflect': "  \
                                                                                   "0.3}}%s]}",    \
        render
#define HALF(x, color)                                                                             \
    ", {'shape': 'cylinder', 'radius': 0.15, 'height': 1, 'position': [" #x ", 0.6, 0],"           \
    " 'rotation': {'axis': [0, 0, 1], 'degrees': 90}, " MATTE(color) "}"

static void a_bond_looks_like_two_cylinder_bodies(void **unused) {
    static const struct {
        const char *render;
        double min_psnr;
    } TRIALS[] = {
        {"'pass': 'depth'", 80},
        {"'pass': 'normal'", 60},
        {"'mode': 'phong', 'ambient_occlusion': true, 'occlusion_distance': 1, 'adaptive': false",
         55},
        {"'mode': 'phong', 'background': 'transparent', 'adaptive': false", 55},
        {"'mode': 'phong', 'cut': {'point': [0, 0.6, 0.05]}, 'adaptive': false", 40},
        {"'samples': 8, 'denoise': false", 50},
        {"'samples': 8", 42}};
    for (size_t i = 0; i < COUNT_OF(TRIALS); i++) {
        Stage *stage = stage_create(json_text(PICTURE(TRIALS[i].render), ""));
        Image bodies =
            draw(json_text(PICTURE(TRIALS[i].render), HALF(-0.5, "#cc3322") HALF(0.5, "#2244cc")));
        stage_draw(stage);
        assert_below(image_psnr(&stage->image, &bodies), 35);
        join(stage, 0, 1, 0.15);
        stage_draw(stage);
        double psnr = image_psnr(&stage->image, &bodies);
        check(psnr > TRIALS[i].min_psnr, "with %s, they agree to %.1f dB", TRIALS[i].render, psnr);
        image_free(&bodies);
        stage_free(stage);
    }
}

// Both ends are out of the picture, so all of its columns are alike. A sphere holds its own half,
// and a box or glass has a hub for it.
static void halves_meet_with_no_seam(void **unused) {
    const char *const ends[] = {"'radius': 0.5, " MATTE("#cc3322"),
                                "'shape': 'box', " MATTE("#cc3322"),
                                "'material': {'color': '#cc3322', 'transmission': 1}"};
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        Stage *stage = stage_create(json_text(
            "{" STILL "'camera': {'position': [0, 0, 9], 'look_at': [0, 0, 0], 'projection':"
            " 'orthographic', 'view_height': 1}, 'render': {'width': 41, 'height': 40, 'mode':"
            " 'phong', 'outlines': true, 'dither': false, 'background': 'white'}, 'lights':"
            " [{'direction': [0, -1, -1]}], 'bodies': [{'position': [-3, 0, 0], %s}, {'position':"
            " [3, 0, 0], %s}]}",
            ends[i], ends[i]));
        join(stage, 0, 1, 0.3);
        stage_draw(stage);
        Vec3 middle = light_at(&stage->image, 20, 20);
        assert_below(2 * middle.y, middle.x);
        assert_below(light_at(&stage->image, 20, 8).x, 0.5 * middle.x); // the outline
        for (int y = 0; y < 40; y++)
            for (int x = 1; x < 41; x++)
                assert_vec3_near(light_at(&stage->image, x, y), light_at(&stage->image, 0, y),
                                 0.01);
        stage_free(stage);
    }
}

// Seen at a slant, some rays go from inside one half into the other.
static void a_see_through_bond_is_one_layer(void **unused) {
    Stage *stage = stage_create(json_text(
        "{" STILL "'camera': {'position': [6, 0, 6], 'look_at': [0, 0, 0], 'projection':"
        " 'orthographic', 'view_height': 1}, 'render': {'width': 40, 'height': 40, 'mode': 'phong',"
        " 'background': 'transparent'}, 'bodies': [{'position': [-3, 0, 0], 'material': {'opacity':"
        " 0.4}}, {'position': [3, 0, 0], 'material': {'opacity': 0.4}}]}"));
    join(stage, 0, 1, 0.3);
    stage_draw(stage);
    for (int y = 10; y < 30; y++)
        for (int x = 0; x < 40; x++)
            assert_near(alpha_at(&stage->image, x, y), 0.4, 0.005);
    stage_free(stage);
}

static void a_faded_half_loses_its_own_colour(void **unused) {
    Stage *stage = stage_create(json_text(
        "{" STILL
        "'display': {'highlight': 'x < 0'}, 'camera': {'position': [0, 0, 9], 'look_at': [0, 0,"
        " 0], 'projection': 'orthographic', 'view_height': 1}, 'render': {'width': 20, 'height': "
        "20,"
        " 'mode': 'phong', 'background': 'transparent'}, 'bodies': [{'position': [-3, 0, 0], "
        "'material': {'color': '#888888'}},"
        " {'position': [3, 0, 0], 'material': {'color': '#888888'}}]}"));
    ARRAY_COPY(stage->frame.is_faded, stage->movie->interpolator.frame.is_faded);
    Bond *bond = join(stage, 0, 1, 0.3);
    bond->has_color = true;
    bond->color[0] = 255;
    stage_draw(stage);
    Vec3 solid = light_at(&stage->image, 5, 10), faded = light_at(&stage->image, 15, 10);
    assert_near(alpha_at(&stage->image, 5, 10), 1, 0);
    assert_below(alpha_at(&stage->image, 15, 10), 0.6);
    assert_below(solid.y, 0.3 * solid.x);
    assert_below(0.8 * faded.x, faded.y);
    stage_free(stage);
}

enum { LATTICE_SIDE = 14 };

// Its bonds are of many widths, and some are missing, so a ball has from 0 to 6.
static Stage *lattice_create(double shutter) {
    Random random = {2};
    Stage *stage = stage_create(json_text(
        "{" ONE_STEP NO_FORCES AT_THE_ORIGIN ", 'render': {'width': 128, 'height': 128, 'samples':"
        " 1, 'depth': 1, 'denoise': false, 'shutter': %g}, 'lights': [{'direction': [1, -2, -1],"
        " 'angle': 0}], 'bodies': [{'radius': 0.02, 'position': [0, 0, -1.5], 'velocity': [0.1, 0,"
        " 0], 'generate': {'type': 'grid', 'count': [%d, %d, %d], 'spacing': 0.1}}]}",
        shutter, LATTICE_SIDE, LATTICE_SIDE, LATTICE_SIDE));
    for (uint32_t a = 0; a < stage->frame.states.count; a++)
        for (uint32_t b, step = 1; (b = a + step) < stage->frame.states.count; step *= LATTICE_SIDE)
            if (vec3_distance(body_at(stage, a), body_at(stage, b)) < 0.11 &&
                random_uniform(&random, 0, 1) < 0.6)
                join(stage, a, b, random_uniform(&random, 0.002, 0.025));
    return stage;
}

static HitLanes test_every_sphere(const Stage *stage, const Rays *rays, HitLanes hits) {
    const FrameScene *scene = &stage->renderer.frame_scene;
    for (size_t i = 0; i < stage->frame.states.count; i++)
        test_instance(scene, SHAPE_SPHERE, (uint32_t)scene->shadings.items[i].handle, rays,
                      CLOSEST_HIT, &hits);
    return hits;
}

static void assert_same_hits(HitLanes found, HitLanes expected) {
    assert_memory_equal(&found.body, &expected.body, sizeof found.body);
    assert_memory_equal(&found.distance, &expected.distance, sizeof found.distance);
}

static void every_traversal_finds_the_same_bonds(void **unused) {
    static RayStream stream;
    static RayHit ray_hits[STREAM_PACKETS], closest[STREAM_PACKETS], any[STREAM_PACKETS];
    for (int shutter = 0; shutter < 2; shutter++) {
        Stage *stage = lattice_create(shutter);
        const FrameScene *scene = stage_draw(stage);
        const RenderLight *sun = scene->lights.items;
        assert_true(scene->opaque.bvhs[ACCEL_SPHERES].grid.is_built && scene->grids->is_built &&
                    sun->grid);
        Random random = {3};
        for (int k = 0; k < STREAM_PACKETS; k++) {
            RayHit *ray_hit = &ray_hits[k];
            ray_hit->hits = hits_begin(real_splat(k % 3 ? REAL_FAR : 0.2f), mask_all());
            for (int lane = 0; lane < LANES; lane++) {
                real3_set_lane(
                    &ray_hit->rays.origin, lane,
                    random_in_box(&random, (Vec3){-0.7, -0.7, -2}, (Vec3){0.7, 0.7, -1}));
                real3_set_lane(&ray_hit->rays.direction, lane,
                               k % 7 ? random_direction(&random) : vec3_axis(lane % 3));
                ray_hit->rays.time[lane] = (float)random_uniform(&random, 0, 31.9 * shutter);
            }
            closest[k] = any[k] = *ray_hit;
        }
        stream_trace_closest(scene, &scene->opaque, closest, STREAM_PACKETS, &stream);
        stream_trace_unoccluded(scene, any, STREAM_PACKETS, &stream);
        unsigned found = 0;
        for (int k = 0; k < STREAM_PACKETS; k++) {
            Rays rays = ray_hits[k].rays;
            HitLanes packet = ray_hits[k].hits, expected = test_every_sphere(stage, &rays, packet);
            trace_accel(scene, &scene->opaque, &rays, &packet);
            assert_same_hits(packet, expected);
            assert_same_hits(closest[k].hits, expected);
            assert_int_equal(mask_bits(any[k].hits.active ^ hits_found(&expected)),
                             mask_bits(mask_all()));
            found += mask_count(hits_found(&expected));

            rays.direction = real3_from_float3(sun->position);
            Real far = real_splat(REAL_FAR);
            assert_int_equal(
                mask_bits(light_visibility(scene, sun, &rays, mask_all(), far).unoccluded),
                mask_bits(trace_unoccluded(scene, &rays, mask_all(), far, false)));
        }
        assert_in_range(found, STREAM_RAYS / 4, STREAM_RAYS - 20);
        for (int k = 0; k < 128 * 128; k += LANES) {
            Ints x = ints_iota() + k % 128, y = ints_splat(k / 128);
            Real half = real_splat(0.5f);
            Rays rays =
                camera_rays(scene, x, y, &(CameraSample){.pixel = {half, half}, .time = {half}});
            assert_same_hits(trace_primary(scene, &rays, x, y),
                             trace_closest(scene, &rays, mask_all()));
        }
        stage_free(stage);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bond_is_a_true_cylinder_at_any_scale),
        cmocka_unit_test(halves_end_flat_and_meet_in_a_ball),
        cmocka_unit_test(a_blurred_bond_stays_between_its_balls),
        cmocka_unit_test(a_bond_looks_like_two_cylinder_bodies),
        cmocka_unit_test(halves_meet_with_no_seam),
        cmocka_unit_test(a_see_through_bond_is_one_layer),
        cmocka_unit_test(a_faded_half_loses_its_own_colour),
        cmocka_unit_test(every_traversal_finds_the_same_bonds),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
