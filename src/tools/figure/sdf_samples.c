#include "tools/figure/sdf_samples.h"

#include "core/geom/box_samples.h"
#include "core/geom/tessellate.h"

// As shares of a solid's radius.
#define NEAR_PLANE 0.01
#define RESTING_DEPTH 0.002

// More would hide the contours.
enum { MAX_OFF_PLANE = 160, MAX_VERTICES = 600, MAX_WITH_VERTICES = 12 };

static Point project(const Window *window, Vec3 point) {
    return (Point){vec3_at(point, window->across), vec3_at(point, window->upward)};
}

static bool is_inside_another(const Solids *solids, const Solid *own, Vec3 point) {
    double depth = RESTING_DEPTH * shape_outer_radius(own->shape);
    for (const Solid *other = solids->items; other < solids->items + solids->count; other++)
        if (other != own && !(own->fixed && other->fixed) && solid_distance(other, point) < -depth)
            return true;
    return false;
}

static void add_once(Points *points, size_t first, Point point, double apart) {
    for (size_t i = first; i < points->count; i++)
        if (fabs(points->items[i].x - point.x) + fabs(points->items[i].y - point.y) < apart)
            return;
    ARRAY_PUSH(*points, point);
}

static void add_shape(const Window *window, const Solids *solids, const Solid *solid, Shape shape,
                      Pose pose, Specks *specks) {
    enum { SIDES = 16 };
    double near = NEAR_PLANE * shape_outer_radius(shape);
    for (size_t i = 0; shape.kind == SHAPE_COMPOUND && i < shape.shape_data->parts.count; i++) {
        Part part = part_in_world(shape, pose, i);
        add_shape(window, solids, solid, part.shape, part.pose, specks);
    }
    for (int i = 0; shape.kind == SHAPE_BOX && i < BOX_SAMPLE_COUNT; i++) {
        Vec3 point = pose_world_from_body(pose, vec3_mul(BOX_SAMPLES[i], shape.half));
        bool is_near = fabs(vec3_at(point, window->normal) - window->offset) <= near;
        SpeckKind kind = is_inside_another(solids, solid, point) ? SPECK_INSIDE
                         : is_near                               ? SPECK_SAMPLE
                                                                 : SPECK_OFF_PLANE;
        add_once(&specks->kinds[kind], 0, project(window, point), near);
    }
    if (shape.kind == SHAPE_BOX || shape.kind == SHAPE_COMPOUND)
        return;
    Mesh mesh = tessellate(shape, SIDES);
    Points *vertices = &specks->kinds[SPECK_VERTEX];
    for (size_t i = 0, first = vertices->count; i < mesh.points.count; i++) {
        Vec3 point = pose_world_from_body(pose, mesh.points.items[i]);
        if (fabs(vec3_at(point, window->normal) - window->offset) <= 3 * near)
            add_once(vertices, first, project(window, point), 5 * near);
    }
    mesh_free(&mesh);
}

// Drops the projected samples that one in the plane would cover.
static void uncover(Specks *specks, double apart) {
    Points *off = &specks->kinds[SPECK_OFF_PLANE], *on = &specks->kinds[SPECK_SAMPLE];
    size_t kept = 0, count = on->count;
    for (size_t i = 0; i < off->count; i++) {
        add_once(on, 0, off->items[i], apart);
        if (on->count > count)
            off->items[kept++] = off->items[i];
        on->count = count;
    }
    off->count = kept > MAX_OFF_PLANE ? 0 : kept;
}

static void crop(Points *points, const Window *window) {
    size_t kept = 0;
    for (size_t i = 0; i < points->count; i++) {
        Point at = points->items[i];
        if (at.x > window->x.low && at.x < window->x.high && at.y > window->y.low &&
            at.y < window->y.high)
            points->items[kept++] = at;
    }
    points->count = kept;
}

Specks specks_find(const Window *window, const Solids *solids, double least_size) {
    enum { MAX_SOLIDS = 400 };
    Specks specks = {0};
    size_t cut = 0, small = 0;
    for (const Solid *solid = solids->items; solid < solids->items + solids->count; solid++)
        if (window_cuts(window, solid)) {
            cut++;
            small += 2 * shape_outer_radius(solid->shape) < least_size;
        }
    for (size_t i = 0; cut <= MAX_SOLIDS && 2 * small <= cut && i < solids->count; i++) {
        const Solid *solid = &solids->items[i];
        if (window_cuts(window, solid))
            add_shape(window, solids, solid, solid->shape, solid->pose, &specks);
    }
    for (SpeckKind kind = 0; kind < SPECK_KINDS; kind++)
        crop(&specks.kinds[kind], window);
    uncover(&specks, least_size / 20);
    if (specks.kinds[SPECK_VERTEX].count > MAX_VERTICES || cut > MAX_WITH_VERTICES)
        specks.kinds[SPECK_VERTEX].count = 0;
    return specks;
}

void specks_free(Specks *specks) {
    for (SpeckKind kind = 0; kind < SPECK_KINDS; kind++)
        free(specks->kinds[kind].items);
    *specks = (Specks){0};
}
