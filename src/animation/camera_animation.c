// Planning a film's camera. director_view.c plays the plan back.
#include "animation/camera_animation.h"

#include "animation/auto_camera.h"
#include "render/scene/dirty_regions.h"

// Gives the route of the body that a key names, adding it if it is new.
static bool find_route(CameraAnimation *animation, NumberOrName key, int *index, Error *error) {
    const Input *input = animation->input;
    Target subject;
    if (!target_find(&input->scene, &input->model, key, &subject, error))
        return false;
    const Body *body = &input->model.bodies.items[subject.first];
    if (body->shape.kind == SHAPE_PLANE)
        return FAIL(error, "\"%s\" is a plane, which has no middle", body->name);
    for (*index = 0; (size_t)*index < animation->routes.count; ++*index) {
        Target known = animation->routes.items[*index].subject;
        if (known.first == subject.first && known.end == subject.end)
            return true;
    }
    ARRAY_PUSH(animation->routes, (Route){.subject = subject});
    return true;
}

static bool set_focus(CameraAnimation *animation, NumberOrName focus, Mark *mark, Error *error) {
    if (focus.given) {
        mark->focus = focus.number;
        mark->focus_route = NO_ROUTE;
    }
    return !focus.name || find_route(animation, focus, &mark->focus_route, error);
}

static CameraPose stance_after(CameraPose before, const CameraKey *key) {
    return (CameraPose){vec3_or(key->position, before.position),
                        vec3_or(key->look_at, before.look_at), vec3_or(key->up, before.up),
                        number_or(key->fov, before.fov), number_or(key->height, before.height)};
}

// Points that the scene leaves out are still NaN.
static CameraPose first_stance(const Camera *camera) {
    CameraPose stance = camera_pose_of(camera);
    return camera->path.count ? stance_after(stance, camera->path.items) : stance;
}

// Finds the bodies that the camera names, and makes a mark with a focus for each key.
static bool list_marks(CameraAnimation *animation, Error *error) {
    const Input *input = animation->input;
    const Camera *camera = &input->scene.camera;
    animation->followed = NO_ROUTE;
    if (camera->follow.given && !find_route(animation, camera->follow, &animation->followed, error))
        return FAIL_PREFIXED(error, "%s: camera.follow: ", input->name);
    Mark mark = {.focus_route = animation->followed};
    if (!set_focus(animation, camera->focus, &mark, error))
        return FAIL_PREFIXED(error, "%s: camera.focus: ", input->name);
    for (size_t i = 0; i < camera->path.count; i++) {
        const CameraKey *key = &camera->path.items[i];
        if (!set_focus(animation, key->focus, &mark, error))
            return FAIL_PREFIXED(error, "%s: camera.path[%zu].focus: ", input->name, i);
        mark.ease = key->ease == EASE_UNSET ? camera->ease : key->ease;
        ARRAY_PUSH(animation->marks, mark);
    }
    if (!camera->path.count)
        ARRAY_PUSH(animation->marks, mark);
    return true;
}

bool animation_check(const Input *input, Error *error) {
    CameraAnimation animation = {.input = input};
    bool ok = list_marks(&animation, error) && overlay_plan_check(input, error);
    animation_free(&animation);
    return ok;
}

bool animation_needs_whole_run(const Scene *scene) {
    const Camera *camera = &scene->camera;
    CameraPose stance = first_stance(camera);
    bool names_a_body = camera->follow.given || camera->focus.name;
    for (size_t i = 0; i < camera->path.count; i++)
        names_a_body |= camera->path.items[i].focus.name != NULL;
    return names_a_body || !vec3_is_given(stance.position) || !vec3_is_given(stance.look_at) ||
           overlay_plan_needs_whole_run(scene);
}

static bool read_routes(CameraAnimation *animation, Error *error) {
    const Input *input = animation->input;
    if (!routes_read(&animation->routes, input, error))
        return false;
    for (size_t i = 0; i < animation->routes.count; i++)
        if (!animation->routes.items[i].points.count)
            return FAIL(error, "%s: camera: \"%s\" never enters the run", input->name,
                        model_name(&input->model, animation->routes.items[i].subject.first));
    return true;
}

static bool find_first_stance(CameraAnimation *animation, CameraPose *stance, Error *error) {
    const Input *input = animation->input;
    const Camera *camera = &input->scene.camera;
    Brief brief = {.stance = first_stance(camera), .orbit = animation->orbit};
    bool is_automatic = !camera->path.count && !vec3_is_given(brief.stance.position) &&
                        !vec3_is_given(brief.stance.look_at) && brief.stance.height == 0 &&
                        !input->scene.physics.bounds;
    if (animation->followed == NO_ROUTE)
        return scout_stance(input, brief, NULL, 0, stance, is_automatic ? &animation->zoom : NULL,
                            error);
    const Route *route = &animation->routes.items[animation->followed];
    bool placed = vec3_is_given(brief.stance.position);
    brief.travels = animation->travels = switch_is_on(camera->travel, !placed);
    // A camera that only aims has use for a look_at only as the middle of its orbit or its framing.
    bool starts_on_subject = animation->travels ? !placed || !vec3_is_given(brief.stance.look_at)
                                                : placed && animation->orbit == 0;
    Vec3 start = route_smoothed(route, input->start_time, animation->reach);
    if (starts_on_subject && vec3_distance(start, brief.stance.position) != 0)
        brief.stance.look_at = start;
    return scout_stance(input, brief, route, animation->reach, stance, NULL, error);
}

static bool place_marks(CameraAnimation *animation, CameraPose stance, Error *error) {
    const Camera *camera = &animation->input->scene.camera;
    animation->marks.items[0].stance = stance;
    for (size_t i = 0; i < camera->path.count; i++) {
        Mark *mark = &animation->marks.items[i];
        mark->stance = stance = stance_after(stance, &camera->path.items[i]);
        mark->stance.up = vec3_normalize(stance.up);
        mark->frame = timeline_frame(&animation->timeline, camera->path.items[i].time);
        if (vec3_distance(stance.position, stance.look_at) == 0)
            return FAIL(error, "%s: camera.path[%zu]: the camera is at the point that it looks at",
                        animation->input->name, i);
    }
    return true;
}

static bool read_starts(CameraAnimation *animation, Error *error) {
    const Input *input = animation->input;
    if (animation->timeline.frames < 2 || input->model.bodies.count > MAX_TRACKED_BODIES)
        return true;
    Interpolator interpolator = {0};
    bool ok = interpolator_read_keyframe(&interpolator, input, 0, error);
    ARRAY_EXTEND(animation->starts, input->model.bodies.count);
    for (size_t i = 0; ok && i < interpolator.frame.states.count; i++)
        animation->starts.items[interpolator.frame.states.items[i].id] =
            interpolator.frame.states.items[i].pose;
    interpolator_free(&interpolator);
    return ok;
}

bool animation_plan(CameraAnimation *animation, const Input *input, Error *error) {
    *animation = (CameraAnimation){.input = input};
    const Scene *scene = &input->scene;
    if (!list_marks(animation, error) || !timeline_plan(&animation->timeline, input, error) ||
        !read_routes(animation, error) || !read_starts(animation, error))
        return false;
    long last = animation->timeline.frames - 1;
    double seconds = rate_time(scene_movie_rate(scene), last);
    animation->orbit = last ? scene->camera.orbit + scene->camera.orbit_speed * seconds : 0;
    animation->reach = scene->camera.smoothing * scene->render.speed;
    CameraPose stance;
    if (!find_first_stance(animation, &stance, error) || !place_marks(animation, stance, error))
        return false;
    // A long orbit has no middle that is more typical than the view which opens the film.
    animation->home =
        animation_view(animation, fabs(animation->orbit) > 180 ? 0 : (double)last / 2);
    return overlay_plan_build(&animation->overlay_plan, animation, error);
}

void animation_free(CameraAnimation *animation) {
    routes_free(&animation->routes);
    free(animation->marks.items);
    free(animation->zoom.items);
    free(animation->starts.items);
    overlay_plan_free(&animation->overlay_plan);
    timeline_free(&animation->timeline);
    *animation = (CameraAnimation){0};
}
