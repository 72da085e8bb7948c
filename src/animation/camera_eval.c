// The time and the camera at any moment of a planned film.
#include "animation/camera_animation.h"
#include "animation/curve.h"

// A body behind the camera, or at its lens, would blur the picture without limit. So the focus
// stays beyond this share of the distance to the point looked at.
#define NEAREST_FOCUS 0.02

// The marks around a frame. The first or the last is repeated where there are no more.
typedef struct {
    const Mark *marks[4];
    CurvePlace place;
} Leg;

// A cut is made half-way between two frames, so that no open shutter sees both views.
static double reached_at(const Mark *mark) {
    return mark->ease == EASE_CUT ? ceil(mark->frame - 1e-6) - 0.5 : mark->frame;
}

static Leg find_leg(const CameraAnimation *animation, double frame) {
    const Mark *marks = animation->marks.items;
    size_t count = animation->marks.count, before = 0, after = count;
    while (after - before > 1) {
        size_t middle = (before + after) / 2;
        *(reached_at(&marks[middle]) <= frame ? &before : &after) = middle;
    }
    Leg leg = {.place.time = frame};
    for (size_t i = 0; i < 4; i++) {
        size_t index = before + i == 0 ? 0 : before + i - 1;
        leg.marks[i] = &marks[index < count ? index : count - 1];
        leg.place.times[i] = leg.marks[i]->frame;
        if (i > 0)
            leg.place.eases[i - 1] = leg.marks[i]->ease;
    }
    // A cut's own time may come a little before the frame that first shows it.
    if (leg.marks[2]->ease == EASE_CUT)
        leg.place.time = leg.place.times[1];
    return leg;
}

#define BLEND(leg, member)                                                                         \
    curve_value(&(leg)->place,                                                                     \
                (const double[]){(leg)->marks[0]->stance.member, (leg)->marks[1]->stance.member,   \
                                 (leg)->marks[2]->stance.member, (leg)->marks[3]->stance.member})

static CameraPose stance_on(const Leg *leg) {
    return (CameraPose){{BLEND(leg, position.x), BLEND(leg, position.y), BLEND(leg, position.z)},
                        {BLEND(leg, look_at.x), BLEND(leg, look_at.y), BLEND(leg, look_at.z)},
                        {BLEND(leg, up.x), BLEND(leg, up.y), BLEND(leg, up.z)},
                        BLEND(leg, fov),
                        BLEND(leg, height)};
}

// For the instant at which a camera passes through the point that it looks at, it looks the way
// that it did at the mark before.
static View view_on(const CameraAnimation *animation, const Leg *leg, CameraPose stance) {
    CameraPose before = leg->marks[1]->stance;
    Vec3 sight = vec3_sub(before.look_at, before.position);
    if (vec3_distance(stance.position, stance.look_at) <= 1e-12 * vec3_length(sight))
        stance.look_at = vec3_add(stance.position, sight);
    return view_from_pose(&animation->input->scene, stance);
}

// Each mark's focus is measured in the present view, so a pull from body to body ends sharp
// wherever they have gone.
static double focus_on(const CameraAnimation *animation, const Leg *leg, const View *view,
                       double time) {
    double distances[4];
    for (int i = 0; i < 4; i++) {
        const Mark *mark = leg->marks[i];
        distances[i] = mark->focus > 0 ? mark->focus : view->distance;
        if (mark->focus_route != NO_ROUTE) {
            Vec3 body = route_position(&animation->routes.items[mark->focus_route], time);
            distances[i] = scalar_max(vec3_dot(vec3_sub(body, view->position), view->forward),
                                      NEAREST_FOCUS * view->distance);
        }
    }
    return curve_value(&leg->place, distances);
}

double animation_time(const CameraAnimation *animation, double frame) {
    return timeline_time(&animation->timeline, frame);
}

View animation_view(const CameraAnimation *animation, double frame) {
    frame = timeline_clamp(&animation->timeline, frame);
    double time = animation_time(animation, frame);
    Leg leg = find_leg(animation, frame);
    CameraPose stance = stance_on(&leg);
    if (animation->zoom.count) {
        ZoomKey zoom = cell_zoom_at(&animation->zoom, time);
        stance.position = vec3_add_scaled(zoom.centre, stance.position, zoom.scale);
        stance.look_at = vec3_add_scaled(zoom.centre, stance.look_at, zoom.scale);
        stance.height *= zoom.scale;
    }
    Vec3 subject = stance.look_at;
    if (animation->followed != NO_ROUTE)
        subject =
            route_smoothed(&animation->routes.items[animation->followed], time, animation->reach);
    if (animation->travels) {
        stance.position = vec3_add(subject, vec3_sub(stance.position, stance.look_at));
        stance.look_at = subject;
    }
    View view = view_on(animation, &leg, stance);
    if (animation->orbit != 0)
        view =
            view_orbit(view, animation->orbit * frame / (double)(animation->timeline.frames - 1));
    if (animation->followed != NO_ROUTE && !animation->travels) {
        stance.position = view.position;
        stance.look_at = subject;
        view = view_on(animation, &leg, stance);
    }
    view.focus = focus_on(animation, &leg, &view, time);
    return view;
}
