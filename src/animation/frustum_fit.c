#include "animation/frustum_fit.h"

#include "core/model/layout.h"

double frustum_viewpoint_step(const Framing *framing) {
    double sweep = scalar_clamp(framing->constraints.orbit, -360, 360);
    return framing->viewpoints > 1 ? sweep / (framing->viewpoints - 1) : 0;
}

View frustum_view(const Framing *framing, int viewpoint) {
    CameraPose pose = framing->constraints.pose;
    pose = (CameraPose){{0, 0, 0}, framing->forward, pose.up, pose.fov, 0};
    return view_orbit(view_from_pose(framing->scene, pose),
                      viewpoint * frustum_viewpoint_step(framing));
}

// How far toward one side the action may extend, in normalised device coordinates, if it fills that
// fraction of what the captions leave.
static double side_extent(const Framing *framing, int side, double fill) {
    const Scene *scene = framing->scene;
    OverlayLayout layout = layout_compute(scene);
    const double margins[FRUSTUM_SIDES] = {layout.left, layout.right, layout.bottom, layout.top};
    double size = side < BOTTOM ? scene->render.width : scene->render.height;
    double own = margins[side] / size, opposite = margins[side ^ 1] / size;
    return opposite - own + fill * (1 - own - opposite);
}

void frustum_look_along(Framing *framing, Vec3 forward) {
    framing->forward = forward;
    framing->region = AABB3D_EMPTY;
    for (int row = 0; row < framing->viewpoints + framing->narrow_frusta; row++) {
        View view = frustum_view(framing, row);
        double fill = framing->narrow_frusta ? FILL * (NARROW_FRUSTA - row) / NARROW_FRUSTA : FILL;
        for (int side = 0; side < FRUSTUM_SIDES; side++) {
            Vec3 outward = vec3_scale(side < BOTTOM ? view.right : view.up, side % 2 ? 1 : -1);
            double slope = side_extent(framing, side, fill) *
                           (side < BOTTOM ? view.half_width : view.half_height);
            Vec3 normal =
                vec3_add_scaled(outward, view.forward, is_orthographic(framing) ? 0 : -slope);
            framing->planes[row][side] = (FrustumPlane){vec3_normalize(normal), -INFINITY};
        }
    }
}

// What a camera that looks at the point needs to keep the action inside one side plane from every
// viewpoint: its distance or, if orthographic, half its height, m.
static double required_distance(const Framing *framing, int side, Vec3 point) {
    View view = frustum_view(framing, 0);
    double extent = side_extent(framing, side, FILL);
    double gain = !is_orthographic(framing)
                      ? -vec3_dot(view.forward, framing->planes[0][side].normal)
                  : side < BOTTOM ? extent * view.half_width / view.half_height
                                  : extent;
    double max = -INFINITY;
    for (int viewpoint = 0; viewpoint < framing->viewpoints; viewpoint++) {
        const FrustumPlane *at = &framing->planes[viewpoint][side];
        max = scalar_max(max, (at->support - vec3_dot(point, at->normal)) / gain);
    }
    return max;
}

// Slides the point along an axis until opposite side planes need the same distance.
static Vec3 balance(const Framing *framing, int side, Vec3 point, Vec3 axis) {
    double stride = aabb3d_diagonal(framing->region);
    Vec3 moved = vec3_add_scaled(point, axis, stride);
    double here =
        required_distance(framing, side + 1, point) - required_distance(framing, side, point);
    double there =
        required_distance(framing, side + 1, moved) - required_distance(framing, side, moved);
    return here > there ? vec3_lerp(point, moved, here / (here - there)) : point;
}

static double max_required_distance(const Framing *framing, Vec3 point) {
    double max = 0;
    for (int side = 0; side < FRUSTUM_SIDES; side++)
        max = scalar_max(max, required_distance(framing, side, point));
    return max;
}

// Splits the slack along an axis evenly in the picture. It finds the narrowest frustum that would
// hold the action, and slides the point to suit that one.
static Vec3 centre_on_axis(const Framing *framing, int side, Vec3 point, Vec3 axis) {
    Vec3 camera = vec3_add_scaled(point, framing->forward, -max_required_distance(framing, point));
    double shift = 0, slack = 0;
    for (int row = 0; row <= framing->narrow_frusta; row++) {
        const FrustumPlane *low = &framing->planes[row][side], *high = low + 1;
        double min_shift =
            (high->support - vec3_dot(camera, high->normal)) / vec3_dot(axis, high->normal);
        double max_shift =
            (low->support - vec3_dot(camera, low->normal)) / vec3_dot(axis, low->normal);
        double middle = (min_shift + max_shift) / 2;
        if (max_shift <= min_shift) {
            double fraction = slack > 0 ? slack / (slack + min_shift - max_shift) : 0;
            return vec3_add_scaled(point, axis, shift + (middle - shift) * fraction);
        }
        shift = middle;
        slack = max_shift - min_shift;
    }
    return point;
}

Vec3 frustum_fit_look_at(const Framing *framing) {
    Vec3 point = aabb3d_centre(framing->region);
    View view = frustum_view(framing, 0);
    if (vec3_is_given(framing->constraints.pose.position))
        return point;
    if (framing->viewpoints == 1) {
        point = balance(framing, BOTTOM, balance(framing, LEFT, point, view.right), view.up);
        return centre_on_axis(framing, BOTTOM, centre_on_axis(framing, LEFT, point, view.right),
                              view.up);
    }
    // Only a shift along the orbit's axis is the same from every viewpoint.
    return vec3_dot(view.up, view.world_up) > 0.5 ? balance(framing, BOTTOM, point, view.world_up)
                                                  : point;
}

// An orthographic near plane must lie in front of the action, and clear of the scene's planes.
static double orthographic_distance(const Framing *framing, const Occluders *occluders,
                                    double half_height) {
    // This many half heights back, a floor seen from the usual angle is below the picture's edge.
    enum { MIN_SETBACK = 3 };
    Aabb3d action = framing->region;
    double depth =
        vec3_distance(occluders->target, aabb3d_centre(action)) + aabb3d_diagonal(action) / 2;
    double distance = scalar_max(depth, MIN_SETBACK * half_height);
    for (int viewpoint = 0; viewpoint < framing->viewpoints; viewpoint++) {
        View view = frustum_view(framing, viewpoint);
        Vec3 across = vec3_scale(view.right, half_height * view.half_width / view.half_height);
        distance = scalar_max(
            distance, occluders_orthographic_setback(occluders, vec3_negate(view.forward), across,
                                                     vec3_scale(view.up, half_height)));
    }
    return distance / FILL;
}

void frustum_fit_position(const Framing *framing, const Occluders *occluders, CameraPose *pose) {
    double distance = max_required_distance(framing, pose->look_at);
    if (is_orthographic(framing)) {
        pose->height = pose->height > 0 ? pose->height : 2 * distance;
        distance = orthographic_distance(framing, occluders, pose->height / 2);
    }
    // In a room that is closed on every side, part of the run is better than a wall's back.
    for (int viewpoint = 0; viewpoint < framing->viewpoints; viewpoint++)
        distance = occluders_clearance(
            occluders, vec3_negate(frustum_view(framing, viewpoint).forward), distance);
    pose->position = vec3_add_scaled(pose->look_at, framing->forward, -distance);
}
