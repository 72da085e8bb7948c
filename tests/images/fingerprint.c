// Simulates and renders a busy scene with the named kernels, and prints a hash of all the states
// and pixels. It needs no library, so it can be cross-compiled to compare processors.
#include "core/geom/shape_data.h"
#include "core/geom/tessellate.h"
#include "core/math/random.h"
#include "physics/simulation.h"
#include "render/renderer.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { BODIES = 40, TICKS = 60, PICTURE_WIDTH = 16, PICTURE_HEIGHT = 8 };

// The same physics for all. The first is the floor's.
#define MATERIAL(...)                                                                              \
    {                                                                                              \
        .friction = 0.5, .restitution = 0.4, .rolling_resistance = 0.02, .color = {0.8, 0.5, 0.3}, \
        .shininess = NAN, .ior = 1.5, __VA_ARGS__                                                  \
    }
#define PATTERN(kind, ...)                                                                         \
    .pattern = &(const Pattern) { kind, {0.2, 0.3, 0.6}, 0.2, 0.1, __VA_ARGS__ }

static const Material MATERIALS[] = {
    MATERIAL(.roughness = 0.5, .specular = 0.3, PATTERN(PATTERN_WOOD, NULL)),
    MATERIAL(.roughness = 0.2, .specular = 0.5, .reflect = 0.3, .variation = 0.4, .bevel = 0.02,
             PATTERN(PATTERN_CHECKER, NULL)),
    MATERIAL(.roughness = 0.3, .metallic = 1, PATTERN(PATTERN_STRIPES, NULL)),
    MATERIAL(.transmission = 1),
    MATERIAL(.roughness = 0.4, .transmission = 0.8, PATTERN(PATTERN_GRID, NULL)),
    MATERIAL(.emission = 3, PATTERN(PATTERN_SPECKLE, NULL)),
    MATERIAL(.bevel = BEVEL_AUTO, PATTERN(PATTERN_IMAGE, "picture")),
};

#define SIZE(width_, height_) .width = (width_), .height = (height_), .occlusion_distance = 0.5
#define SKY(...)                                                                                   \
    { .color = {0.8, 0.9, 1}, .intensity = 0.5, .haze = 20, __VA_ARGS__ }

// They are rendered in turn, at equal steps through the run.
static const struct {
    RenderSettings render;
    Sky sky;
    double aperture;
} RENDER_CASES[] = {
    {{SIZE(161, 91), .mode = MODE_PHONG, .samples = 4, .depth = 3},
     SKY(.backdrop = &(const Backdrop){{0.9, 0.9, 0.9}, {0.3, 0.5, 0.9}, 20})},
    {{SIZE(49, 27), .mode = MODE_PHONG, .samples = 4, .depth = 3, .soft_shadows = SWITCH_ON,
      .ambient_occlusion = SWITCH_ON, .shutter = 1},
     SKY(.type = SKY_GRADIENT, .zenith = {0.2, 0.3, 0.9}),
     0.1},
    {{SIZE(97, 55), .mode = MODE_PATH, .samples = 4, .depth = 6, .tone = TONE_FILMIC},
     SKY(.type = SKY_DAYLIGHT, .clouds = 0.5)},
    {{SIZE(65, 37), .mode = MODE_PATH, .samples = 4, .depth = 6, .bits = 16, .shutter = 1},
     SKY(.type = SKY_MAP, .file = "picture", .rotation = 30),
     0.1},
    {{SIZE(49, 27), .mode = MODE_PATH, .samples = 3, .depth = 6, .bits = 16, .caustics = true,
      .denoise = SWITCH_OFF, .background = BACKGROUND_TRANSPARENT},
     SKY(.type = SKY_UNIFORM)},
};

static uint64_t mix_in(uint64_t hash, const void *data, size_t size) {
    for (size_t i = 0; i < size; i++)
        hash = random_mix(hash + 1 + ((const uint8_t *)data)[i]);
    return hash;
}

static void add_bodies(Model *model, Frame *frame) {
    Random random = {1};
    for (uint32_t id = 0; id < BODIES; id++) {
        Vec3 half = random_in_box(&random, vec3_splat(0.1), vec3_splat(0.3));
        Shape shape = id % 2 ? shape_sphere(half.x) : (Shape){SHAPE_BOX, half};
        BodyState state = {.id = id, .pose.orientation = QUAT_IDENTITY, .tint = TINT_NONE};
        if (id > 0) {
            state.pose.position = random_in_box(&random, (Vec3){-1, 0.3, -1}, (Vec3){1, 3, 1});
            state.motion.spin = vec3_scale(random_direction(&random), 5);
            state.radius = half.x;
        }
        ARRAY_PUSH(model->bodies, (Body){.name = "body",
                                         .desc_index = id % COUNT_OF(MATERIALS),
                                         .member = id & BODY_MEMBER_MASK,
                                         .fixed = id == 0,
                                         .mass = 1,
                                         .shape = id ? shape : (Shape){.kind = SHAPE_PLANE}});
        ARRAY_PUSH(frame->states, state);
    }
}

// One time sample of motion blur, along each body's velocity.
static void add_time_sample(FrameScene *frame_scene, const RenderScene *render_scene, View view,
                            const Frame *frame, double time) {
    Frame moved = {0};
    for (size_t i = 0; i < frame->states.count; i++) {
        BodyState state = frame->states.items[i];
        state.pose.position = vec3_add_scaled(state.pose.position, state.motion.velocity, time);
        ARRAY_PUSH(moved.states, state);
    }
    for (size_t i = 0; i < frame->joint_soft.nodes.count; i++) {
        Float3 node = frame->joint_soft.nodes.items[i];
        node.x += (float)time * node.y;
        ARRAY_PUSH(moved.joint_soft.nodes, node);
    }
    view.position.x += time;
    frame_scene_add_time_sample(frame_scene, render_scene, &view, &moved);
    frame_free(&moved);
}

static uint64_t hash_image(uint64_t hash, Scene scene, size_t render_case, const Model *model,
                           const Frame *frame, Cpu cpu) {
    Float3 pixels[PICTURE_WIDTH * PICTURE_HEIGHT];
    Random random = {2};
    for (size_t i = 0; i < COUNT_OF(pixels); i++)
        pixels[i] = float3_from(random_in_box(&random, vec3_splat(0), vec3_splat(1)));
    char name[] = "picture";
    Asset asset = {name, .picture = {PICTURE_WIDTH, PICTURE_HEIGHT, pixels}};
    asset.textures[TEXTURE_PICTURE] = texture_from_picture(&asset.picture, NULL);
    Assets assets = {{&asset, 1}};
    scene.render = RENDER_CASES[render_case].render;
    scene.sky = RENDER_CASES[render_case].sky;
    View view = view_from_pose(&scene, (CameraPose){{2, 2, 5}, {0, 0.7, 0}, {0, 1, 0}, 40});
    view.aperture = RENDER_CASES[render_case].aperture;
    view.focus = view.distance;
    RenderScene render_scene;
    FrameScene frame_scene = {0};
    RenderBuffers buffers = {0};
    Image image = {0};
    render_scene_build(&render_scene, &scene, model, &assets, &view, cpu.isa);
    for (int step = 0; render_scene.slices && step <= render_scene.slices; step++)
        add_time_sample(&frame_scene, &render_scene, view, frame, 0.1 * step / render_scene.slices);
    frame_scene_build(&frame_scene, &render_scene, &view, frame, cpu.pool);
    renderer_draw(cpu, &frame_scene, &buffers, &image);
    hash = mix_in(hash, image.pixels.items, image.pixels.count);
    free(image.pixels.items);
    render_buffers_free(&buffers);
    frame_scene_free(&frame_scene);
    render_scene_free(&render_scene);
    free(asset.textures[TEXTURE_PICTURE].texels);
    return hash;
}

static uint64_t hash_soft_motion(uint64_t hash, Scene scene, Model *model, Frame *frame, Cpu cpu) {
    BodyDesc entries[COUNT_OF(MATERIALS)];
    memcpy(entries, scene.body_descs.items, sizeof entries);
    entries[1].soft =
        &(SoftBodyParams){.young = 1e4, .poisson = 0.4, .damping = 0.1, .strain_limit = 0.3};
    scene.body_descs.items = entries;
    Simulation *simulation = simulation_create(&scene, model, frame, cpu);
    Error error;
    for (int tick = 0; tick < 5 && simulation_tick(simulation, frame, &error); tick++)
        for (int id = 0; id < BODIES; id++)
            hash = mix_in(hash, &frame->states.items[id].pose, sizeof(Pose));
    simulation_destroy(simulation);
    return hash;
}

// The same bodies, now also capsules, cylinders and cones, with one soft and two on joints.
static uint64_t hash_generic_shapes(uint64_t hash, Scene scene, Model *model, Frame *frame,
                                    Cpu cpu) {
    Mesh mesh = tessellate_cone(0.2, 0.5);
    ShapeData *cone = shape_data_from_mesh(&mesh, 0.001, NULL);
    for (uint32_t id = 2; id < BODIES; id += 2) {
        Shape rod = {id % 3 ? SHAPE_CAPSULE : SHAPE_CYLINDER, {0.15, 0.3, 0.15}};
        model->bodies.items[id].shape = id % 4 ? shape_with_data(SHAPE_CONE, cone) : rod;
    }
    model->bodies.items[1].soft = true;
    ARRAY_PUSH(model->soft_bodies,
               (SoftBodyDesc){1, 0, tetrahedralize(model->bodies.items[1].shape, 3)});
    hash = hash_soft_motion(hash, scene, model, frame, cpu);
    frame->joint_soft.nodes.count = frame->joint_soft.intermediate_times.count = 0;
    for (size_t i = 0; i < model_node_count(model); i++) {
        Vec3 rest = model->soft_bodies.items->tet_mesh.nodes.items[i];
        ARRAY_PUSH(frame->joint_soft.nodes, float3_from(vec3_scale(rest, 2 + 3 * rest.x)));
    }
    JointDesc joints[] = {{JOINT_ROPE, .radius = 0.03, .choice.material = MATERIALS},
                          {JOINT_SPRING, .radius = 0.02, .choice.material = MATERIALS + 2}};
    scene.joints.items = joints;
    scene.joints.count = COUNT_OF(joints);
    for (uint32_t k = 0; k < COUNT_OF(joints); k++)
        ARRAY_PUSH(model->joints,
                   (Joint){k,
                           0,
                           {k + 1, WORLD_ID},
                           {{.orientation = QUAT_IDENTITY}, {{0, 2, 1}, QUAT_IDENTITY}},
                           4});
    for (size_t render_case = 1; render_case <= 3; render_case++)
        hash = hash_image(hash, scene, render_case, model, frame, cpu);
    shape_data_destroy(cone);
    return hash;
}

int main(int count, char **arguments) {
    Cpu cpu;
    Error error;
    if (count != 2 || !cpu_choose_isa(arguments[1], &cpu.isa, &error)) {
        fputs("usage: fingerprint KERNEL_SET, with one that this processor can run\n", stderr);
        return 2;
    }
    BodyDesc *entries = memory_new(COUNT_OF(MATERIALS), sizeof *entries);
    for (size_t i = 0; i < COUNT_OF(MATERIALS); i++)
        entries[i].choice.material = &MATERIALS[i];
    Light lights[] = {
        {LIGHT_SUN, .direction = {1, -2, -1}, .color = {1, 1, 0.9}, .intensity = 0.6, .angle = 5},
        {LIGHT_POINT, .position = {2, 3, 2}, .color = {1, 0.8, 1}, .intensity = 4, .radius = 0.2},
        {LIGHT_AREA, .position = {-2, 3, 1}, .color = {0.7, 1, 1}, .intensity = 3, .width = 1,
         .height = 2}};
    Scene scene = {
        .time.fps = {60, 1},
        .physics = {.gravity = {0, -9.81, 0}, .collisions = true, .sleep = true},
        .body_descs = {entries, COUNT_OF(MATERIALS)},
        .lights = {lights, COUNT_OF(lights)},
    };
    Model model = {0};
    Frame frame = {0};
    add_bodies(&model, &frame);
    model_assign_colors(&model, &scene);
    cpu.pool = pool_create(2);
    Simulation *simulation = simulation_create(&scene, &model, &frame, cpu);
    uint64_t hash = 0;
    bool ok = true;
    for (size_t tick = 1, step = TICKS / COUNT_OF(RENDER_CASES); ok && tick <= TICKS; tick++) {
        ok = simulation_tick(simulation, &frame, &error);
        for (int id = 0; id < BODIES; id++)
            hash = mix_in(hash, &frame.states.items[id].pose, sizeof(Pose));
        if (tick % step == 0)
            hash = hash_image(hash, scene, tick / step - 1, &model, &frame, cpu);
    }
    hash = hash_generic_shapes(hash, scene, &model, &frame, cpu);
    printf("%016" PRIx64 "\n", hash);
    pool_destroy(cpu.pool);
    simulation_destroy(simulation);
    frame_free(&frame);
    model_free(&model);
    free(entries);
    return !ok;
}
