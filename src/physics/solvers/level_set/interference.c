// Samples of spheres and boxes against signed distance functions, with edge-edge crossings.
#include "physics/solvers/level_set/interference.h"

#include "core/geom/box.h"
#include "core/geom/box_samples.h"

// As a fraction of the smaller `min_extent`: surfaces nearer than this are flush.
#define FLUSH 4e-3

// The sine of how far a normal may lean out of the normal cone of a corner, an edge or a face.
#define NORMAL_TOLERANCE 0.2

// Edges whose angle has a smaller sine are parallel, and their ends stand for them.
#define PARALLEL 0.02

// One body's samples in another's level set.
typedef struct {
    const RigidBody *sampled, *solid;
    bool solid_is_a;
    SdfQuery query;
    SdfSample *found;
    int *count;
} SampleContext;

// The point and the solid's outward normal are in world space.
static void add_sample(const SampleContext *context, int index, Vec3 point, Vec3 normal,
                       double gap) {
    Vec3 arm = vec3_sub(point, context->sampled->collider.pose.position);
    Vec3 solid_arm = vec3_sub(point, context->solid->collider.pose.position);
    uint32_t feature = 2 * (uint32_t)index + context->solid_is_a;
    context->found[(*context->count)++] =
        context->solid_is_a ? (SdfSample){solid_arm, arm, normal, gap, feature}
                            : (SdfSample){arm, solid_arm, vec3_negate(normal), gap, feature};
}

// A sphere's deepest point is known exactly. Fixed samples would make it roll like a polyhedron.
static void sample_sphere(const SampleContext *context) {
    const Collider *sphere = &context->sampled->collider, *solid = &context->solid->collider;
    Pose frame = solid->pose;
    if (solid->shape.kind == SHAPE_SPHERE)
        frame.orientation = QUAT_IDENTITY;
    double radius = shape_radius(sphere->shape);
    Vec3 centre = pose_body_from_world(frame, sphere->pose.position);
    double gap = shape_distance(solid->shape, centre) - radius;
    if (gap > context->query.margin)
        return;
    // A collision takes the gradient at the time of impact. Otherwise the one halfway along the
    // path predicts the distance at its end to second order.
    Vec3 velocity = quat_unrotate(frame.orientation, vec3_sub(context->sampled->motion.velocity,
                                                              context->solid->motion.velocity));
    double step = context->query.step,
           approach = -vec3_dot(velocity, shape_normal(solid->shape, centre));
    bool collides = approach > context->query.resting_speed && approach * step > gap;
    Vec3 path = vec3_scale(velocity, collides ? scalar_max(gap, 0) / approach : step / 2);
    Vec3 normal = quat_rotate(
        frame.orientation,
        shape_normal(solid->shape, vec3_add(centre, vec3_clamp_length(path, radius / 2))));
    add_sample(context, 0, vec3_add_scaled(sphere->pose.position, normal, -radius), normal, gap);
    // The normal must pass through both centres, or smooth balls would gain spin.
    if (solid->shape.kind == SHAPE_SPHERE) {
        SdfSample *sample = &context->found[*context->count - 1];
        *(context->solid_is_a ? &sample->arm_a : &sample->arm_b) =
            vec3_scale(normal, shape_radius(solid->shape));
    }
}

// Against a plane, no sample is deeper than the corners round it.
static void sample_box_in_plane(const SampleContext *context) {
    const Collider *box = &context->sampled->collider, *plane = &context->solid->collider;
    Vec3 normal = quat_rotate(plane->pose.orientation, PLANE_NORMAL);
    for (int i = 0; i < BOX_CORNERS; i++) {
        Vec3 point = pose_world_from_body(box->pose, vec3_mul(BOX_SAMPLES[i], box->shape.half));
        double gap = shape_distance(plane->shape, pose_body_from_world(plane->pose, point));
        if (gap <= context->query.margin)
            add_sample(context, i, point, normal, gap);
    }
}

// The sampled box, in the local frame of the solid one.
typedef struct {
    Vec3 centre, half, solid_half;
    Mat3 axes;
    Vec3 side; // along each axis, 1 or -1: which of the solid's two faces is toward it
    double flush;
} BoxView;

static BoxView view_box(const SampleContext *context) {
    const Collider *box = &context->sampled->collider, *solid = &context->solid->collider;
    Vec3 centre = pose_body_from_world(solid->pose, box->pose.position);
    // Boxes with one centre must still part in opposite directions.
    double tie = context->solid_is_a ? 1 : -1;
    return (BoxView){
        .centre = centre,
        .half = box->shape.half,
        .solid_half = solid->shape.half,
        .axes =
            quat_to_mat3(quat_mul(quat_inverse(solid->pose.orientation), box->pose.orientation)),
        .side = {copysign(1, centre.x == 0 ? tie : centre.x),
                 copysign(1, centre.y == 0 ? tie : centre.y),
                 copysign(1, centre.z == 0 ? tie : centre.z)},
        .flush = FLUSH * scalar_min(context->sampled->min_extent, context->solid->min_extent),
    };
}

static Vec3 sample_position(const BoxView *view, Vec3 sample) {
    return vec3_add(view->centre, mat3_apply(&view->axes, vec3_mul(sample, view->half)));
}

// Whether the direction, in a box's local frame, is in its normal cone at this sample.
static bool can_face(Vec3 sample, Vec3 direction) {
    for (int axis = 0; axis < 3; axis++) {
        double sign = vec3_at(sample, axis), part = vec3_at(direction, axis);
        if (sign == 0 ? fabs(part) > NORMAL_TOLERANCE : sign * part < -NORMAL_TOLERANCE)
            return false;
    }
    return true;
}

// The face by which a sample leaves the solid, as an axis, or -1 if it has none. That is the
// nearest face, but for two cases. A face must oppose the sample's own surface, or the corners of
// stacked cubes would be pushed out sideways. And where faces tie, it is the one nearest to the
// predicted position, or a sliding block would have a ghost collision at a flush seam.
static int exit_face(const BoxView *view, Vec3 sample, Vec3 point, Vec3 path, Vec3 *heights) {
    *heights = vec3_sub(vec3_mul(point, view->side), view->solid_half);
    Vec3 excess = box_excess(point, view->solid_half);
    Vec3 predicted = vec3_add(*heights, vec3_mul(path, view->side));
    bool opposes[3];
    double nearest = -INFINITY;
    for (int axis = 0; axis < 3; axis++) {
        Vec3 inward = vec3_scale(vec3_axis(axis), -vec3_at(view->side, axis));
        opposes[axis] = can_face(sample, mat3_apply_transposed(&view->axes, inward));
        if (vec3_at(excess, axis) > view->flush && !(opposes[axis] && vec3_at(*heights, axis) > 0))
            return -1;
        if (opposes[axis])
            nearest = scalar_max(nearest, vec3_at(*heights, axis));
    }
    int best = -1;
    for (int axis = 0; axis < 3; axis++)
        if (opposes[axis] && vec3_at(*heights, axis) >= scalar_min(nearest, 0) - view->flush &&
            (best < 0 || vec3_at(predicted, axis) > vec3_at(predicted, best)))
            best = axis;
    return best;
}

static void sample_box(const SampleContext *context, const BoxView *view) {
    const RigidBody *sampled = context->sampled, *solid = context->solid;
    Pose frame = solid->collider.pose;
    // Between convex shapes, corners and crossed edges arrive first. The rest matter in an overlap.
    int count = context->query.separation < -view->flush ? BOX_SAMPLE_COUNT : BOX_CORNERS;
    for (int i = 0; i < count; i++) {
        Vec3 point = sample_position(view, BOX_SAMPLES[i]), heights;
        if (box_distance(point, view->solid_half) > context->query.margin + view->flush)
            continue;
        Vec3 in_world = pose_world_from_body(frame, point);
        Vec3 velocity = vec3_sub(
            twist_velocity_at(sampled->motion, vec3_sub(in_world, sampled->collider.pose.position)),
            twist_velocity_at(solid->motion, vec3_sub(in_world, frame.position)));
        // Two steps, so that a sample which reaches a seam just as this one ends is seen past it.
        Vec3 path = quat_unrotate(frame.orientation, vec3_scale(velocity, 2 * context->query.step));
        int axis = exit_face(view, BOX_SAMPLES[i], point, path, &heights);
        if (axis < 0 || vec3_at(heights, axis) < context->query.separation - view->flush)
            continue;
        add_sample(context, i, in_world,
                   quat_rotate(frame.orientation, vec3_mul(vec3_axis(axis), view->side)),
                   vec3_at(heights, axis));
    }
}

static Vec3 edge_midpoint(int edge) { return BOX_SAMPLES[BOX_CORNERS + edge]; }

// A box's edges along an axis that can face this way. There are at most two.
static int facing_edges(int axis, Vec3 direction, int edges[4]) {
    int count = 0;
    for (int edge = 4 * axis; edge < 4 * axis + 4; edge++)
        if (can_face(edge_midpoint(edge), direction))
            edges[count++] = edge;
    return count;
}

// Edges can cross between any two fixed samples. So an edge has one more, which slides to where it
// passes an edge of the solid. The level set has a crease there, and of its gradients the one at
// right angles to both edges is the normal.
static void sample_edge_crossings(const SampleContext *context, const BoxView *view, int axis,
                                  int solid_axis) {
    Vec3 along = view->axes.column[axis], solid_along = vec3_axis(solid_axis);
    Vec3 normal = vec3_cross(along, solid_along);
    double sine_squared = vec3_dot(normal, normal), cosine = vec3_dot(along, solid_along);
    if (sine_squared < PARALLEL * PARALLEL)
        return;
    normal = vec3_scale(normal, copysign(1 / sqrt(sine_squared), vec3_dot(normal, view->centre)));
    Vec3 inward = mat3_apply_transposed(&view->axes, vec3_negate(normal));
    double overlap = vec3_dot(vec3_abs(normal), view->solid_half) +
                     vec3_dot(vec3_abs(inward), view->half) - vec3_dot(normal, view->centre);
    // No edge that leans by less than NORMAL_TOLERANCE can make up for more than this.
    if (overlap + context->query.separation >
        2 * NORMAL_TOLERANCE *
            (vec3_max_component(view->half) + vec3_max_component(view->solid_half)))
        return;
    int edges[4], solid_edges[4];
    int count = facing_edges(axis, inward, edges);
    int solid_count = facing_edges(solid_axis, normal, solid_edges);
    for (int i = 0; i < count; i++) {
        Vec3 middle = sample_position(view, edge_midpoint(edges[i]));
        for (int k = 0; k < solid_count; k++) {
            Vec3 offset =
                vec3_sub(middle, vec3_mul(edge_midpoint(solid_edges[k]), view->solid_half));
            double gap = vec3_dot(offset, normal);
            if (gap > context->query.margin || gap < context->query.separation - view->flush)
                continue;
            double slide =
                (cosine * vec3_dot(offset, solid_along) - vec3_dot(offset, along)) / sine_squared;
            Vec3 point = vec3_add_scaled(middle, along, slide);
            if (fabs(slide) > vec3_at(view->half, axis) - view->flush ||
                fabs(vec3_at(point, solid_axis)) >
                    vec3_at(view->solid_half, solid_axis) - view->flush)
                continue;
            Pose frame = context->solid->collider.pose;
            add_sample(context, BOX_SAMPLE_COUNT + BOX_EDGES * edges[i] + solid_edges[k],
                       pose_world_from_body(frame, point), quat_rotate(frame.orientation, normal),
                       gap);
        }
    }
}

int interference_find(const RigidBody *a, const RigidBody *b, SdfQuery query,
                      SdfSample found[MAX_SAMPLES_PER_PAIR]) {
    int count = 0;
    SampleContext b_in_a = {b, a, true, query, found, &count},
                  a_in_b = {a, b, false, query, found, &count};
    ShapeKind kind_a = a->collider.shape.kind, kind_b = b->collider.shape.kind;
    if (kind_a == SHAPE_SPHERE || kind_b == SHAPE_SPHERE) {
        sample_sphere(kind_b == SHAPE_SPHERE ? &b_in_a : &a_in_b);
    } else if (kind_a == SHAPE_PLANE || kind_b == SHAPE_PLANE) {
        sample_box_in_plane(kind_a == SHAPE_PLANE ? &b_in_a : &a_in_b);
    } else {
        BoxView view_of_a = view_box(&a_in_b), view_of_b = view_box(&b_in_a);
        sample_box(&a_in_b, &view_of_a);
        sample_box(&b_in_a, &view_of_b);
        for (int axis = 0; axis < 3; axis++)
            for (int solid_axis = 0; solid_axis < 3; solid_axis++)
                sample_edge_crossings(&b_in_a, &view_of_b, axis, solid_axis);
    }
    return count;
}
