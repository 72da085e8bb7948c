// Planning a film's camera. director_view.c plays the plan back.
#include "animation/camera_animation.h"

#include "animation/auto_camera.h"
#include "render/scene/dirty_regions.h"

// Gives the route of the body that a key names, adding it if it is new.
static bool find_route(Director *director, NumberOrName key, int *index, Error *error) {
    const Input *input = director->input;
    Subject subject;
    if (!subject_find(&input->scene, &input->cast, key, &subject, error))
        return false;
    const Body *body = &input->cast.bodies.items[subject.first];
    if (body->shape.kind == SHAPE_PLANE)
        return FAIL(error, "\"%s\" is a plane, which has no middle", body->name);
    for (*index = 0; (size_t)*index < director->routes.count; ++*index) {
        Subject known = director->routes.items[*index].subject;
        if (known.first == subject.first && known.end == subject.end)
            return true;
    }
    ARRAY_PUSH(director->routes, (Route){.subject = subject});
    return true;
}

static bool set_focus(Director *director, NumberOrName focus, Mark *mark, Error *error) {
    if (focus.given) {
        mark->focus = focus.number;
        mark->focus_route = NO_ROUTE;
    }
    return !focus.name || find_route(director, focus, &mark->focus_route, error);
}

static Stance stance_after(Stance before, const CameraKey *key) {
    return (Stance){vec3_or(key->position, before.position), vec3_or(key->look_at, before.look_at),
                    vec3_or(key->up, before.up), number_or(key->fov, before.fov),
                    number_or(key->height, before.height)};
}

// Points that the scene leaves out are still NaN.
static Stance first_stance(const Camera *camera) {
    Stance stance = stance_of_camera(camera);
    return camera->path.count ? stance_after(stance, camera->path.items) : stance;
}

// Finds the bodies that the camera names, and makes a mark with a focus for each key.
static bool list_marks(Director *director, Error *error) {
    const Input *input = director->input;
    const Camera *camera = &input->scene.camera;
    director->followed = NO_ROUTE;
    if (camera->follow.given && !find_route(director, camera->follow, &director->followed, error))
        return FAIL_WITHIN(error, "%s: camera.follow: ", input->name);
    Mark mark = {.focus_route = director->followed};
    if (!set_focus(director, camera->focus, &mark, error))
        return FAIL_WITHIN(error, "%s: camera.focus: ", input->name);
    for (size_t i = 0; i < camera->path.count; i++) {
        const CameraKey *key = &camera->path.items[i];
        if (!set_focus(director, key->focus, &mark, error))
            return FAIL_WITHIN(error, "%s: camera.path[%zu].focus: ", input->name, i);
        mark.ease = key->ease == EASE_LEFT_OUT ? camera->ease : key->ease;
        ARRAY_PUSH(director->marks, mark);
    }
    if (!camera->path.count)
        ARRAY_PUSH(director->marks, mark);
    return true;
}

bool director_check(const Input *input, Error *error) {
    Director director = {.input = input};
    bool ok = list_marks(&director, error) && markup_check(input, error);
    director_free(&director);
    return ok;
}

bool director_needs_whole_run(const Scene *scene) {
    const Camera *camera = &scene->camera;
    Stance stance = first_stance(camera);
    bool names_a_body = camera->follow.given || camera->focus.name;
    for (size_t i = 0; i < camera->path.count; i++)
        names_a_body |= camera->path.items[i].focus.name != NULL;
    return names_a_body || !vec3_is_given(stance.position) || !vec3_is_given(stance.look_at) ||
           markup_needs_whole_run(scene);
}

static bool read_routes(Director *director, Error *error) {
    const Input *input = director->input;
    if (!routes_read(&director->routes, input, error))
        return false;
    for (size_t i = 0; i < director->routes.count; i++)
        if (!director->routes.items[i].points.count)
            return FAIL(error, "%s: camera: \"%s\" never enters the run", input->name,
                        cast_name(&input->cast, director->routes.items[i].subject.first));
    return true;
}

static bool find_first_stance(Director *director, Stance *stance, Error *error) {
    const Input *input = director->input;
    const Camera *camera = &input->scene.camera;
    Brief brief = {.stance = first_stance(camera), .orbit = director->orbit};
    if (director->followed == NO_ROUTE)
        return scout_stance(input, brief, NULL, 0, stance, error);
    const Route *route = &director->routes.items[director->followed];
    bool placed = vec3_is_given(brief.stance.position);
    brief.travels = director->travels = switch_is_on(camera->travel, !placed);
    // A camera that only aims has use for a look_at only as the middle of its orbit or its framing.
    bool starts_on_subject = director->travels ? !placed || !vec3_is_given(brief.stance.look_at)
                                               : placed && director->orbit == 0;
    Vec3 start = route_smoothed(route, input->start_time, director->reach);
    if (starts_on_subject && vec3_distance(start, brief.stance.position) != 0)
        brief.stance.look_at = start;
    return scout_stance(input, brief, route, director->reach, stance, error);
}

static bool place_marks(Director *director, Stance stance, Error *error) {
    const Camera *camera = &director->input->scene.camera;
    director->marks.items[0].stance = stance;
    for (size_t i = 0; i < camera->path.count; i++) {
        Mark *mark = &director->marks.items[i];
        mark->stance = stance = stance_after(stance, &camera->path.items[i]);
        mark->stance.up = vec3_unit(stance.up);
        mark->frame = timeline_frame(&director->timeline, camera->path.items[i].time);
        if (vec3_distance(stance.position, stance.look_at) == 0)
            return FAIL(error, "%s: camera.path[%zu]: the camera is at the point that it looks at",
                        director->input->name, i);
    }
    return true;
}

static bool read_starts(Director *director, Error *error) {
    const Input *input = director->input;
    if (director->timeline.frames < 2 || input->cast.bodies.count > MOST_FOLLOWED_BODIES)
        return true;
    Sampler sampler = {0};
    bool ok = sampler_read_keyframe(&sampler, input, 0, error);
    ARRAY_EXTEND(director->starts, input->cast.bodies.count);
    for (size_t i = 0; ok && i < sampler.frame.states.count; i++)
        director->starts.items[sampler.frame.states.items[i].id] =
            sampler.frame.states.items[i].pose;
    sampler_free(&sampler);
    return ok;
}

bool director_plan(Director *director, const Input *input, Error *error) {
    *director = (Director){.input = input};
    const Scene *scene = &input->scene;
    if (!list_marks(director, error) || !timeline_plan(&director->timeline, input, error) ||
        !read_routes(director, error) || !read_starts(director, error))
        return false;
    long last = director->timeline.frames - 1;
    double seconds = rate_time(scene_film_rate(scene), last);
    director->orbit = last ? scene->camera.orbit + scene->camera.orbit_speed * seconds : 0;
    director->reach = scene->camera.smoothing * scene->render.speed;
    Stance stance;
    if (!find_first_stance(director, &stance, error) || !place_marks(director, stance, error))
        return false;
    // A long orbit has no middle that is more typical than the view which opens the film.
    director->home = director_view(director, fabs(director->orbit) > 180 ? 0 : (double)last / 2);
    return markup_plan(&director->markup, director, error);
}

void director_free(Director *director) {
    routes_free(&director->routes);
    free(director->marks.items);
    free(director->starts.items);
    markup_free(&director->markup);
    timeline_free(&director->timeline);
    *director = (Director){0};
}
