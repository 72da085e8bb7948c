// Evaluates a camera animation: key interpolation, zoom, tracking, orbit and focus.
#include "animation/camera_animation.h"
#include "animation/curve.h"
#include "core/model/chart_style.h"
#include "core/model/layout.h"

// A body behind the camera, or at its lens, would blur the picture without limit. So the focus
// distance is at least this fraction of the look-at distance.
#define MIN_FOCUS_FRACTION 0.02

// The keys around a frame. The first or the last is repeated where there are no more.
typedef struct {
    const ResolvedKey *keys[4];
    CurveSpan curve;
} KeySpan;

// `shown` is the middle of the exposure. It decides a cut, so that no open shutter sees both views.
static bool has_arrived(const ResolvedKey *resolved, double frame, double shown) {
    return resolved->ease == EASE_CUT ? resolved->frame - 1e-6 <= shown : resolved->frame <= frame;
}

static KeySpan find_key_span(const CameraAnimation *animation, double frame, double shown) {
    const ResolvedKey *keys = animation->keys.items;
    size_t count = animation->keys.count, before = 0, after = count;
    while (after - before > 1) {
        size_t middle = (before + after) / 2;
        *(has_arrived(&keys[middle], frame, shown) ? &before : &after) = middle;
    }
    KeySpan span = {.curve.time = frame};
    for (size_t i = 0; i < 4; i++) {
        size_t index = before + i == 0 ? 0 : before + i - 1;
        span.keys[i] = &keys[index < count ? index : count - 1];
        span.curve.times[i] = span.keys[i]->frame;
        if (i > 0)
            span.curve.eases[i - 1] = span.keys[i]->ease;
    }
    // A cut's own time may come a little before the frame that first shows it.
    if (span.keys[2]->ease == EASE_CUT)
        span.curve.time = span.curve.times[1];
    return span;
}

#define INTERPOLATE(span, member)                                                                  \
    curve_evaluate(&(span)->curve,                                                                 \
                   (const double[]){(span)->keys[0]->pose.member, (span)->keys[1]->pose.member,    \
                                    (span)->keys[2]->pose.member, (span)->keys[3]->pose.member})

static CameraPose interpolate_pose(const KeySpan *span) {
    return (CameraPose){
        {INTERPOLATE(span, position.x), INTERPOLATE(span, position.y),
         INTERPOLATE(span, position.z)},
        {INTERPOLATE(span, look_at.x), INTERPOLATE(span, look_at.y), INTERPOLATE(span, look_at.z)},
        {INTERPOLATE(span, up.x), INTERPOLATE(span, up.y), INTERPOLATE(span, up.z)},
        INTERPOLATE(span, fov),
        INTERPOLATE(span, height)};
}

// At the instant when a camera passes through its look-at point, it keeps the previous key's
// direction.
static View view_at(const CameraAnimation *animation, const KeySpan *span, CameraPose pose) {
    CameraPose before = span->keys[1]->pose;
    Vec3 direction = vec3_sub(before.look_at, before.position);
    if (vec3_distance(pose.position, pose.look_at) <= 1e-12 * vec3_length(direction))
        pose.look_at = vec3_add(pose.position, direction);
    return view_from_pose(&animation->run->desc.scene, pose);
}

// Each key's focus is measured in the current view, so a focus pull from body to body ends sharp
// wherever they have gone.
static double interpolate_focus(const CameraAnimation *animation, const KeySpan *span,
                                const View *view, double time) {
    double distances[4];
    for (int i = 0; i < 4; i++) {
        const ResolvedKey *resolved = span->keys[i];
        distances[i] = resolved->focus > 0 ? resolved->focus : view->distance;
        if (resolved->focus_path != NO_FOLLOW_PATH) {
            Vec3 body =
                follow_path_position(&animation->follow_paths.items[resolved->focus_path], time);
            distances[i] = scalar_max(vec3_dot(vec3_sub(body, view->position), view->forward),
                                      MIN_FOCUS_FRACTION * view->distance);
        }
    }
    return curve_evaluate(&span->curve, distances);
}

double animation_time(const CameraAnimation *animation, double frame) {
    return timeline_time(&animation->timeline, frame);
}

// Where the camera goes to centre the look-at point in what a chart's panel leaves of the picture;
// or with a negative sign, where it came from.
static Vec3 pan_position(const Scene *scene, const View *view, double sign) {
    if (!overlay_has_chart(&scene->overlay) || !overlay_chart_style(&scene->overlay).panel)
        return view->position;
    return vec3_add_scaled(view->position, view->right,
                           sign * layout_compute(scene).inset_width / scene->render.width *
                               view->half_width * view->distance);
}

// Automatic framing has made room already.
static void pan_for_chart(const Scene *scene, View *view) {
    const Camera *camera = &scene->camera;
    if (vec3_is_given(camera->position) ||
        (camera->path.count && vec3_is_given(camera->path.items->position)))
        view->position = pan_position(scene, view, 1);
}

CameraPose animation_still_pose(const CameraAnimation *animation, const View *view) {
    Vec3 position = pan_position(&animation->run->desc.scene, view, -1);
    return (CameraPose){position, vec3_add_scaled(position, view->forward, view->distance),
                        view->world_up, 360 / PI * precise_atan2(view->half_height, 1),
                        view->orthographic ? 2 * view->half_height * view->distance : 0};
}

static View evaluate(const CameraAnimation *animation, double frame, double shown, double time) {
    KeySpan span = find_key_span(animation, frame, shown);
    CameraPose pose = interpolate_pose(&span);
    if (animation->zoom.count) {
        ZoomKey zoom = cell_zoom_at(&animation->zoom, time);
        pose.position = vec3_add_scaled(zoom.centre, pose.position, zoom.scale);
        pose.look_at = vec3_add_scaled(zoom.centre, pose.look_at, zoom.scale);
        pose.height *= zoom.scale;
    }
    Vec3 subject = pose.look_at;
    if (animation->followed != NO_FOLLOW_PATH)
        subject = follow_path_smoothed(&animation->follow_paths.items[animation->followed], time,
                                       animation->smoothing);
    if (animation->is_tracking) {
        pose.position = vec3_add(subject, vec3_sub(pose.position, pose.look_at));
        pose.look_at = subject;
    }
    View view = view_at(animation, &span, pose);
    if (animation->orbit != 0)
        view =
            view_orbit(view, animation->orbit * frame / (double)(animation->timeline.frames - 1));
    if (animation->followed != NO_FOLLOW_PATH && !animation->is_tracking) {
        pose.position = view.position;
        pose.look_at = subject;
        view = view_at(animation, &span, pose);
    }
    view.focus = interpolate_focus(animation, &span, &view, time);
    pan_for_chart(&animation->run->desc.scene, &view);
    return view;
}

View animation_view(const CameraAnimation *animation, double frame) {
    frame = timeline_clamp(&animation->timeline, frame);
    double shown = floor(frame + 0.5), time = animation_time(animation, frame);
    if (animation->keys.count)
        return evaluate(animation, frame, shown, time);
    const Timeline *uncut = &animation->uncut->timeline;
    return evaluate(animation->uncut, timeline_clamp(uncut, timeline_frame(uncut, time)),
                    timeline_frame(uncut, animation_time(animation, shown)), time);
}
