// Projects box samples and mesh vertices onto the slice, and thins them.
#include "tools/figure/sdf_markers.h"

#include "core/geom/box_samples.h"
#include "core/geom/tessellate.h"

// As fractions of a body's bounding radius.
#define NEAR_PLANE 0.01
#define RESTING_DEPTH 0.002

// More would hide the contours.
enum { MAX_OFF_PLANE = 160, MAX_VERTICES = 600, MAX_BODIES_WITH_VERTICES = 12 };

static Point project(const SdfSlice *slice, Vec3 point) {
    return (Point){vec3_at(point, slice->x_axis), vec3_at(point, slice->y_axis)};
}

static bool is_inside_another(const SdfBodies *bodies, const SdfBody *owner, Vec3 point) {
    double depth = RESTING_DEPTH * shape_bounding_radius(owner->shape);
    for (const SdfBody *other = bodies->items; other < bodies->items + bodies->count; other++)
        if (other != owner && !(owner->fixed && other->fixed) &&
            sdf_body_distance(other, point) < -depth)
            return true;
    return false;
}

static void add_unique(Points *points, size_t first, Point point, double tolerance) {
    for (size_t i = first; i < points->count; i++)
        if (fabs(points->items[i].x - point.x) + fabs(points->items[i].y - point.y) < tolerance)
            return;
    ARRAY_PUSH(*points, point);
}

static void add_shape(const SdfSlice *slice, const SdfBodies *bodies, const SdfBody *body,
                      Shape shape, Pose pose, SdfMarkers *markers) {
    enum { SIDES = 16 };
    double plane_tolerance = NEAR_PLANE * shape_bounding_radius(shape);
    for (size_t i = 0; shape.kind == SHAPE_COMPOUND && i < shape.shape_data->parts.count; i++) {
        Part part = shape_part_in_world(shape, pose, i);
        add_shape(slice, bodies, body, part.shape, part.pose, markers);
    }
    for (int i = 0; shape.kind == SHAPE_BOX && i < BOX_SAMPLE_COUNT; i++) {
        Vec3 point = pose_world_from_body(pose, vec3_mul(BOX_SAMPLES[i], shape.half));
        bool is_near = fabs(vec3_at(point, slice->normal) - slice->offset) <= plane_tolerance;
        SdfMarkerKind kind = is_inside_another(bodies, body, point) ? SDF_MARKER_INSIDE
                             : is_near                              ? SDF_MARKER_SAMPLE
                                                                    : SDF_MARKER_OFF_PLANE;
        add_unique(&markers->kinds[kind], 0, project(slice, point), plane_tolerance);
    }
    if (shape.kind == SHAPE_BOX || shape.kind == SHAPE_COMPOUND)
        return;
    Mesh mesh = tessellate(shape, SIDES);
    Points *vertices = &markers->kinds[SDF_MARKER_VERTEX];
    for (size_t i = 0, first = vertices->count; i < mesh.points.count; i++) {
        Vec3 point = pose_world_from_body(pose, mesh.points.items[i]);
        if (fabs(vec3_at(point, slice->normal) - slice->offset) <= 3 * plane_tolerance)
            add_unique(vertices, first, project(slice, point), 5 * plane_tolerance);
    }
    mesh_free(&mesh);
}

// Drops the projected samples that one in the plane would cover.
static void drop_hidden(SdfMarkers *markers, double tolerance) {
    Points *off = &markers->kinds[SDF_MARKER_OFF_PLANE], *on = &markers->kinds[SDF_MARKER_SAMPLE];
    size_t kept = 0, count = on->count;
    for (size_t i = 0; i < off->count; i++) {
        add_unique(on, 0, off->items[i], tolerance);
        if (on->count > count)
            off->items[kept++] = off->items[i];
        on->count = count;
    }
    off->count = kept > MAX_OFF_PLANE ? 0 : kept;
}

static void crop(Points *points, const SdfSlice *slice) {
    size_t kept = 0;
    for (size_t i = 0; i < points->count; i++) {
        Point at = points->items[i];
        if (at.x > slice->x.low && at.x < slice->x.high && at.y > slice->y.low &&
            at.y < slice->y.high)
            points->items[kept++] = at;
    }
    points->count = kept;
}

SdfMarkers sdf_markers_find(const SdfSlice *slice, const SdfBodies *bodies, double min_size) {
    enum { MAX_MARKED_BODIES = 400 };
    SdfMarkers markers = {0};
    size_t cut_count = 0, small_count = 0;
    for (const SdfBody *body = bodies->items; body < bodies->items + bodies->count; body++)
        if (sdf_slice_cuts(slice, body)) {
            cut_count++;
            small_count += 2 * shape_bounding_radius(body->shape) < min_size;
        }
    for (size_t i = 0;
         cut_count <= MAX_MARKED_BODIES && 2 * small_count <= cut_count && i < bodies->count; i++) {
        const SdfBody *body = &bodies->items[i];
        if (sdf_slice_cuts(slice, body))
            add_shape(slice, bodies, body, body->shape, body->pose, &markers);
    }
    for (SdfMarkerKind kind = 0; kind < SDF_MARKER_KINDS; kind++)
        crop(&markers.kinds[kind], slice);
    drop_hidden(&markers, min_size / 20);
    if (markers.kinds[SDF_MARKER_VERTEX].count > MAX_VERTICES ||
        cut_count > MAX_BODIES_WITH_VERTICES)
        markers.kinds[SDF_MARKER_VERTEX].count = 0;
    return markers;
}

void sdf_markers_free(SdfMarkers *markers) {
    for (SdfMarkerKind kind = 0; kind < SDF_MARKER_KINDS; kind++)
        free(markers->kinds[kind].items);
    *markers = (SdfMarkers){0};
}
