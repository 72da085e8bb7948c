// Halves each block for as long as that lowers its estimated cost. Anchors are dear, but the closer
// they are, the fewer bodies move too far between them to be interpolated.
#include "tools/movie/anchor_plan.h"

#include "render/reuse/movers.h"
#include "render/scene/dirty_regions.h"
#include "render/scene/motion_blur.h"

// The run is sampled at this spacing. A span so short is kept, or else every frame is an anchor.
enum { MIN_SPACING = 4, BLOCK_SAMPLES = MAX_ANCHOR_SPACING / MIN_SPACING + 1 };

// Two anchors of 4096 x 2304 pixels take 780 MB.
enum { MAX_ANCHOR_PIXELS = 4096 * 2304 };

// Costs, in frames that are traced in full. The first is that of copying one. A span that would
// cost more than the second for each frame is not worth slowing a frame that is rendered alone.
#define COPY_COST 0.03
#define MAX_USEFUL_COST 0.85

// A pixel of the sky or of fixed bodies costs this share of what a loose body's does.
#define BACKGROUND_COST 0.15
#define INDOOR_COST 0.6

// The area round a mover that is traced too, with its shadow, over its own; for each place of it.
#define SURROUNDINGS 2.5

// Of a body that is too fast to be interpolated, with what it shades, over that of tracing it.
#define MOVER_COST 1.1

// The share of a body's cost for each pixel of parallax, and the most.
#define PARALLAX_COST 0.03
#define MAX_PARALLAX_COST 0.6

// One body at the block's samples.
typedef struct {
    double travel[BLOCK_SAMPLES]; // since the first, m
    double area;                  // in the image, at most; pixels
    double pixel_size, size;      // m
    Pose pose;                    // at the last sample; zero if it is absent
} BodyTrack;

typedef struct {
    const FilmSource *source;
    long frames[BLOCK_SAMPLES];
    View views[BLOCK_SAMPLES];
    BodyTrack *bodies; // by id
} Block;

static bool reuses_frames(const RenderSettings *render) {
    return render->mode == MODE_PATH && switch_is_on(render->denoise, true) &&
           switch_is_on(render->reuse, true) && render->pass == PASS_COLOR &&
           render->width * render->height <= MAX_ANCHOR_PIXELS;
}

long anchor_plan_horizon(const Scene *scene, long frame) {
    return reuses_frames(&scene->render)
               ? (frame + MAX_ANCHOR_SPACING - 1) / MAX_ANCHOR_SPACING * MAX_ANCHOR_SPACING
               : frame;
}

bool anchor_plan_is_used(const Scene *scene, const Model *model) {
    return reuses_frames(&scene->render) && model->bodies.count <= MAX_TRACKED_BODIES;
}

// A still with a camera of its own is no frame of the film, and tracing it is quicker than tracing
// two anchors.
static bool is_planned(const FilmSource *source, long frame) {
    return anchor_plan_is_used(source->render_scene->scene, source->render_scene->model) &&
           source->animation->still < 0 && frame < source->animation->timeline.frames - 1;
}

bool anchor_plan_is_certain(const FilmSource *source, long frame) {
    return frame % MAX_ANCHOR_SPACING == 0 || !is_planned(source, frame);
}

// Roughly, in pixels.
static double area_in_image(const ResolvedSettings *settings, const View *view, Vec3 position,
                            Shape shape) {
    Vec3 offset = vec3_sub(position, view->position);
    double depth = vec3_dot(offset, view->forward), radius = shape_bounding_radius(shape);
    double pixel = pixel_size_at(view, settings, scalar_max(depth, radius));
    if (depth < -radius ||
        fabs(vec3_dot(offset, view->right)) - radius > pixel * settings->width / 2 ||
        fabs(vec3_dot(offset, view->up)) - radius > pixel * settings->height / 2)
        return 0;
    Vec3 half = shape.half;
    double area = shape.kind == SHAPE_SPHERE
                      ? PI * half.x * half.x
                      : 2 * (half.x * half.y + half.y * half.z + half.z * half.x);
    return scalar_min(area / (pixel * pixel), (double)settings->width * settings->height);
}

static void track_body(const Block *block, int sample, const BodyState *state) {
    const RenderScene *render_scene = block->source->render_scene;
    const View *view = &block->views[sample];
    Shape shape = body_state_shape(state, &render_scene->model->bodies.items[state->id]);
    BodyTrack *track = &block->bodies[state->id];
    double radius = shape.kind == SHAPE_PLANE ? view->distance : shape_bounding_radius(shape);
    track->size = shape.kind == SHAPE_PLANE ? 0 : vec3_middle_component(shape.half);
    track->pixel_size = pixel_size_at(view, &render_scene->settings, view->distance);
    if (shape.kind != SHAPE_PLANE)
        track->area = scalar_max(
            track->area, area_in_image(&render_scene->settings, view, state->pose.position, shape));
    if (sample)
        track->travel[sample] =
            track->travel[sample - 1] +
            (pose_is_absent(track->pose)
                 ? 10 * radius
                 : motion_creep(state->pose, track->pose,
                                motion_shows_spin(render_scene, state->id) ? radius : 0));
    track->pose = state->pose;
}

static bool sample_block(Block *block, long first, Interpolator *scratch, Error *error) {
    const CameraAnimation *animation = block->source->animation;
    for (int sample = 0; sample < BLOCK_SAMPLES; sample++) {
        double frame =
            timeline_clamp(&animation->timeline, (double)(first + (long)sample * MIN_SPACING));
        block->frames[sample] = (long)frame;
        block->views[sample] = animation_view(animation, frame);
        if (!interpolator_read_time(scratch, block->source->run, animation_time(animation, frame),
                                    error))
            return false;
        for (size_t i = 0; i < scratch->frame.states.count; i++)
            track_body(block, sample, &scratch->frame.states.items[i]);
    }
    return true;
}

// In pixels, over those samples: how far the background slides, and how far bodies slide over it.
static void camera_motion(const Block *block, int from, int to, double *flow, double *parallax) {
    const ResolvedSettings *settings = &block->source->render_scene->settings;
    *flow = *parallax = 0;
    for (const View *view = block->views + from; view < block->views + to; view++) {
        double scale = view->distance / pixel_size_at(view, settings, view->distance);
        double shift = vec3_distance(view->position, view[1].position) / view->distance,
               zoom = fabs(view[1].half_height * view[1].distance /
                               (view->half_height * view->distance) -
                           1);
        *flow += scale * scalar_max(vec3_distance(view->forward, view[1].forward), shift) +
                 (zoom + vec3_distance(view->up, view[1].up)) * settings->height;
        *parallax += scale * shift / 4;
    }
}

// Of a frame between anchors at those samples.
static double interpolation_cost(const Block *block, int from, int to) {
    const RenderScene *render_scene = block->source->render_scene;
    const ResolvedSettings *settings = &render_scene->settings;
    double flow, parallax, all = 0, fast = 0, mirrors = 0, around = 0;
    camera_motion(block, from, to, &flow, &parallax);
    for (size_t id = 0; id < block->source->run->desc.model.bodies.count; id++) {
        const BodyTrack *track = &block->bodies[id];
        const Body *body = &render_scene->model->bodies.items[id];
        const RenderMaterial *material =
            material_table_at(&render_scene->materials, body->desc_index);
        double travel = track->travel[to] - track->travel[from];
        bool is_fast = travel > max_interpolated_travel(settings, track->size, track->pixel_size),
             is_mirror = material->transmission + material->reflect > 0.5f;
        if (is_fast && (material->emission > 0 || body->shape.kind == SHAPE_PLANE))
            return 1;
        all += body_is_scenery(body) && !is_mirror ? 0 : track->area;
        fast += is_fast ? track->area : 0;
        mirrors += is_mirror && !is_fast ? track->area : 0;
        around += is_fast
                      ? track->area * SURROUNDINGS * scalar_min(1 + travel / (4 * track->size), 3)
                      : 0;
    }
    double pixels = (double)settings->width * settings->height;
    double body_cost = all / (1 + all / pixels), // bodies hide each other
        background_cost = pixels * (render_scene->interior ? INDOOR_COST : BACKGROUND_COST);
    double bodies = all > 0 ? (MOVER_COST * fast + (fast + flow > 0 ? mirrors : 0)) / all : 0;
    bodies += (1 - scalar_min(bodies, 1)) * scalar_min(PARALLAX_COST * parallax, MAX_PARALLAX_COST);
    double background = around / (around + pixels);
    return COPY_COST + 2 * flow / settings->width +
           (bodies * body_cost + background * background_cost) / (body_cost + background_cost);
}

// Sets the bits of the anchors from one sample up to another. Returns the cost of those frames.
static double plan_samples(const Block *block, int from, int to, uint64_t *anchors) {
    long frames = block->frames[to] - block->frames[from];
    uint64_t start = (uint64_t)1 << (block->frames[from] - block->frames[0]), split = 0;
    double split_cost = MAX_USEFUL_COST * (double)frames;
    if (to - from == 1 || !frames)
        split = (start << frames) - start;
    else
        split_cost = plan_samples(block, from, (from + to) / 2, &split) +
                     plan_samples(block, (from + to) / 2, to, &split);
    double cost = 1 + (double)(frames - 1) * interpolation_cost(block, from, to);
    *anchors |= frames && cost <= split_cost ? start : split;
    return frames ? scalar_min(cost, split_cost) : 0;
}

// A block in which the simulation fails has no anchor to end it, so every frame is traced.
static bool plan_block(AnchorPlan *plan, const FilmSource *source, long first,
                       Interpolator *scratch, Error *error) {
    double end =
        (double)(first + MAX_ANCHOR_SPACING) + source->render_scene->scene->render.shutter / 2;
    if (interpolator_fails_before(source->run, animation_time(source->animation, end))) {
        *plan = (AnchorPlan){first, UINT64_MAX};
        return true;
    }
    Block block = {
        source, .bodies = memory_new(source->render_scene->model->bodies.count, sizeof(BodyTrack))};
    *plan = (AnchorPlan){first};
    bool ok = sample_block(&block, first, scratch, error);
    if (ok) {
        plan_samples(&block, 0, BLOCK_SAMPLES - 1, &plan->anchors);
        plan->anchors |= (uint64_t)1 << (block.frames[BLOCK_SAMPLES - 1] - first);
    }
    free(block.bodies);
    return ok;
}

bool anchor_plan_find(AnchorPlan *plan, const FilmSource *source, long frame, Interpolator *scratch,
                      AnchorSpan *span, Error *error) {
    *span = (AnchorSpan){frame, frame + 1};
    long offset = frame % MAX_ANCHOR_SPACING, first = frame - offset;
    if (!is_planned(source, frame))
        return true;
    if ((!plan->anchors || plan->first != first) &&
        !plan_block(plan, source, first, scratch, error))
        return false;
    while (!(plan->anchors >> (span->first - first) & 1))
        span->first--;
    while (!(plan->anchors >> (span->last - first) & 1))
        span->last++;
    return true;
}
