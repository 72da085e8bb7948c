#include "tools/figure/viewpoint.h"

#include "animation/action_bounds.h"
#include "animation/framing.h"

// In degrees: a scene's default, which is vertical, and the most that a figure has across.
#define FILM_FOV 40.0
#define WIDEST_FOV 40.0

bool viewpoint_is_free(const Scene *scene) {
    const Camera *camera = &scene->camera;
    return !vec3_is_given(camera->position) && !camera->path.count && !camera->follow.given &&
           camera->orbit == 0 && camera->orbit_speed == 0;
}

Point viewpoint_project(const View *view, Vec3 point) {
    Vec3 offset = vec3_sub(point, view->position);
    double depth = vec3_dot(offset, view->forward);
    if (depth < 1e-3 * view->distance)
        return (Point){NAN, NAN};
    depth = view->orthographic ? view->distance : depth;
    return (Point){0.5 + vec3_dot(offset, view->right) / (2 * depth * view->half_width),
                   0.5 - vec3_dot(offset, view->up) / (2 * depth * view->half_height)};
}

static bool shares_camera(const FigureRun *a, const FigureRun *b) {
    return viewpoint_is_free(&b->input->scene) && takes_match(a, b);
}

typedef struct {
    Shape shape;
    Pose pose;
} Figurine;

// A moment's subjects and scenery, from which a framing learns of cords, decorations and bounds.
typedef struct {
    const Model *model;
    Frame frame;
} Still;

// What one camera must show.
typedef struct {
    ARRAY(Figurine) figurines;
    ARRAY(Still) stills;
    Frame start;
    bool moves;
    Vec3 forward; // zero leaves it to the automatic camera
} Tableau;

static bool add_to_survey(void *survey, const Frame *frame, Error *error) {
    (void)error;
    survey_add(survey, frame);
    return true;
}

static bool is_within(Aabb3d zone, Vec3 point) {
    return aabb3d_is_empty(zone) || aabb3d_distance(zone, point) == 0;
}

static bool has_extras(const Input *input) {
    for (size_t i = 0; i < input->scene.entries.count; i++)
        if (input->scene.entries.items[i].parts.count)
            return true;
    return input->model.joints.count > 0;
}

// Bodies that stray far from the rest are let go, unless they were asked for.
static bool add_take(Tableau *tableau, const FigureRun *take, Error *error) {
    const Input *input = take->input;
    Interpolator interpolator = {0};
    bool ok = interpolator_read_keyframe(&interpolator, input, 0, error);
    ActionBounds survey = survey_begin(&input->scene, &input->model, &interpolator.frame);
    ok = ok && interpolator_scan(input, add_to_survey, &survey, error);
    Aabb3d zone = ok && !take->subjects.count ? survey_zone(&survey) : AABB3D_EMPTY;
    tableau->moves |= ok && survey_saw_motion(&survey);
    free(survey.ranges.items);
    bool keeps_states = has_extras(input);
    const Moments *times = take->framed.count ? &take->framed : &take->moments;
    for (size_t i = 0; ok && i < times->count; i++) {
        ok = interpolator_read_time(&interpolator, input, times->items[i].time, error);
        Still still = {&input->model,
                       {.time = interpolator.frame.time, .cell = interpolator.frame.cell}};
        for (size_t j = 0; ok && j < interpolator.frame.states.count; j++) {
            const BodyState *state = &interpolator.frame.states.items[j];
            Shape shape = state_shape(state, &input->model.bodies.items[state->id]);
            bool is_shown = subjects_have(&take->subjects, &input->model, state->id) &&
                            shape.kind != SHAPE_PLANE && is_within(zone, state->pose.position);
            if (is_shown)
                ARRAY_PUSH(tableau->figurines, (Figurine){shape, state->pose});
            if (keeps_states && (is_shown || input->model.bodies.items[state->id].fixed))
                ARRAY_PUSH(still.frame.states, *state);
        }
        for (size_t j = 0; ok && j < interpolator.frame.joint_soft.joints.count; j++)
            ARRAY_PUSH(still.frame.joint_soft.joints,
                       interpolator.frame.joint_soft.joints.items[j]);
        ARRAY_PUSH(tableau->stills, still);
    }
    interpolator_free(&interpolator);
    return ok;
}

// Motion that keeps to an upright plane is seen best from the side, if nothing is in the way.
static Vec3 side_view(const Input *input, const Tableau *tableau) {
    const double rise = 0.22, flatness = 0.25;
    for (size_t id = 0; id < input->model.bodies.count; id++)
        if (input->model.bodies.items[id].fixed &&
            input->model.bodies.items[id].shape.kind != SHAPE_PLANE)
            return (Vec3){0};
    Vec3 up = vec3_unit(input->scene.camera.up), along = {0},
         usual = framing_begin(&input->scene).forward;
    const Figurine *first = tableau->figurines.items, *end = first + tableau->figurines.count;
    for (const Figurine *figurine = first; figurine < end; figurine++) {
        Vec3 offset = vec3_across(vec3_sub(figurine->pose.position, first->pose.position), up);
        along = vec3_length(offset) > vec3_length(along) ? offset : along;
    }
    Vec3 level = vec3_unit(vec3_cross(up, along));
    for (const Figurine *figurine = first; figurine < end; figurine++)
        if (fabs(vec3_dot(vec3_sub(figurine->pose.position, first->pose.position), level)) +
                shape_reach(figurine->shape, figurine->pose.orientation, level) >
            flatness * vec3_length(along))
            return (Vec3){0};
    // The usual view is from above, unless a plane is in the way.
    if (vec3_is_zero(level) || vec3_dot(usual, up) > -0.1)
        return (Vec3){0};
    return vec3_unit(
        vec3_add_scaled(vec3_scale(level, vec3_dot(level, usual) < 0 ? -1 : 1), up, -rise));
}

static bool gather(const Takes *takes, const FigureRun *leader, Tableau *tableau, Error *error) {
    Interpolator interpolator = {0};
    bool ok = interpolator_read_keyframe(&interpolator, leader->input, 0, error);
    interpolator_keep_only_frame(&interpolator);
    *tableau = (Tableau){.start = interpolator.frame};
    for (size_t i = 0; ok && i < takes->count; i++)
        ok = !shares_camera(leader, &takes->items[i]) || add_take(tableau, &takes->items[i], error);
    if (ok && leader->wants_side_view && tableau->figurines.count)
        tableau->forward = side_view(leader->input, tableau);
    return ok;
}

static void tableau_free(Tableau *tableau) {
    free(tableau->figurines.items);
    for (size_t i = 0; i < tableau->stills.count; i++)
        frame_free(&tableau->stills.items[i].frame);
    free(tableau->stills.items);
    frame_free(&tableau->start);
}

static void add_tableau(Framing *framing, const Model *model, const Tableau *tableau) {
    for (size_t i = 0; i < tableau->figurines.count; i++)
        framing_add_shape(framing, tableau->figurines.items[i].shape,
                          tableau->figurines.items[i].pose);
    for (size_t i = 0; i < tableau->stills.count; i++)
        if (tableau->stills.items[i].model == model)
            framing_add(framing, model, &tableau->stills.items[i].frame);
}

static bool frame_tableau(const Input *input, const Tableau *tableau, int width, int height,
                          Stance *stance, Error *error) {
    Scene scene = input->scene;
    scene.render.width = width;
    scene.render.height = height;
    Brief brief = {stance_of_camera(&scene.camera), .forward = tableau->forward};
    // A wide lens would stretch the balls at a long picture's ends.
    if (scene.camera.fov == FILM_FOV)
        brief.stance.fov = scalar_min(FILM_FOV, WIDEST_FOV * height / width);
    Framing framing = framing_begin_brief(&scene, brief);
    framing.moves = tableau->moves;
    add_tableau(&framing, &input->model, tableau);
    if (framing_revise(&framing, AABB3D_EMPTY, &input->model, &tableau->start))
        add_tableau(&framing, &input->model, tableau);
    return framing_finish(&framing, &input->model, &tableau->start, stance, error) ||
           FAIL_WITHIN(error, "%s: ", input->name);
}

static double field_height(Stance stance) {
    return stance.height > 0
               ? stance.height
               : 2 * stance_slope(stance) * vec3_distance(stance.position, stance.look_at);
}

// The narrowest of the usual shapes in which the action is nearly as large as in the widest.
static bool suit_aspect(const Input *input, const Tableau *tableau, double least, double most,
                        double *aspect, Error *error) {
    static const double usual[] = {3, 2.4, 2, 16.0 / 9, 1.5, 4.0 / 3, 1, 0.75};
    enum { HEIGHT = 1000 };
    double best = NAN;
    for (size_t i = 0; i < COUNT_OF(usual); i++) {
        Stance stance;
        if (usual[i] > most || usual[i] < least)
            continue;
        if (!frame_tableau(input, tableau, (int)(usual[i] * HEIGHT), HEIGHT, &stance, error))
            return false;
        best = number_or(best, field_height(stance));
        if (field_height(stance) > 1.08 * best)
            break;
        *aspect = usual[i];
    }
    return true;
}

bool viewpoint_aspect(const Takes *takes, double least, double most, double *aspect, Error *error) {
    *aspect = 0;
    bool ok = true;
    for (const FigureRun *take = takes->items; ok && take < takes->items + takes->count; take++) {
        const Scene *scene = &take->input->scene;
        double own = (double)scene->render.width / scene->render.height;
        const FigureRun *leader = takes->items;
        while (leader < take && !shares_camera(take, leader))
            leader++;
        if (viewpoint_is_free(scene) && leader < take)
            continue;
        if (viewpoint_is_free(scene)) {
            Tableau tableau;
            ok = gather(takes, take, &tableau, error) &&
                 suit_aspect(take->input, &tableau, least, most, &own, error);
            tableau_free(&tableau);
        }
        *aspect = scalar_max(*aspect, own);
    }
    return ok;
}

static bool place_cameras(const Takes *takes, const FigureRun *leader, Error *error) {
    const RenderSettings *render = &leader->input->scene.render;
    Tableau tableau;
    Stance stance;
    bool ok = gather(takes, leader, &tableau, error) &&
              frame_tableau(leader->input, &tableau, render->width, render->height, &stance, error);
    tableau_free(&tableau);
    for (size_t i = 0; ok && i < takes->count; i++) {
        Camera *camera = &takes->items[i].input->scene.camera;
        if (!shares_camera(leader, &takes->items[i]))
            continue;
        camera->position = stance.position;
        camera->look_at = stance.look_at;
        camera->fov = stance.fov;
        if (camera->projection == leader->input->scene.camera.projection)
            camera->height = stance.height;
    }
    return ok;
}

bool viewpoint_settle(const Takes *takes, Error *error) {
    for (const FigureRun *take = takes->items; take < takes->items + takes->count; take++)
        if (viewpoint_is_free(&take->input->scene) && !place_cameras(takes, take, error))
            return false;
    return true;
}
