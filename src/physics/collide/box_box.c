// Box against box, by the separating axis test (SAT) on the 6 face normals and the 9 cross products
// of edges. The axis of maximum separation is the contact normal. For a face, the incident face is
// clipped to the reference face; for two edges, the contact is at their closest points.
#include "physics/collide/closest_points.h"
#include "physics/collide/convex_contacts.h"

// With SAT alone, an edge axis this close to a face's normal (about 4 degrees) is treated as that
// face, since nearly flat contact on a single point would rock.
#define NEARLY_PARALLEL 0.9975

static const int NEXT[4] = {1, 2, 0, 1};

// One box, and the other as it lies in that box's frame.
typedef struct {
    const Convex *box;
    double half[3];
    double offset[3];  // of the other's centre
    double axes[3][3]; // [i][j] is the dot product of its axis i and the other's axis j
    double gaps[3];    // along its axes
    int face;          // the axis with the widest
} BoxFrame;

typedef struct {
    BoxFrame a, b;
    const BoxFrame *reference, *incident;
    double face_gap, edge_gap;
    int edge_a, edge_b;
} BoxPair;

static inline void query_faces(BoxFrame *frame, const Convex *box, const Convex *other) {
    Vec3 between = vec3_sub(other->centre, box->centre);
    frame->box = box;
    UNROLLED
    for (int i = 0; i < 3; i++) {
        const double *row = frame->axes[i];
        frame->half[i] = vec3_at(box->half, i);
        frame->offset[i] = vec3_dot(between, box->axes.column[i]);
        frame->gaps[i] = fabs(frame->offset[i]) - frame->half[i] -
                         vec3_dot(vec3_abs((Vec3){row[0], row[1], row[2]}), other->half);
    }
    int face = frame->gaps[1] > frame->gaps[0];
    frame->face = frame->gaps[2] > frame->gaps[face] ? 2 : face;
}

// Gaps are compared as signed squares, which needs no roots.
static void query_edges(BoxPair *pair) {
    const BoxFrame *a = &pair->a, *b = &pair->b;
    double best = -INFINITY;
    int index = 0;
    UNROLLED
    for (int i = 0; i < 3; i++) {
        UNROLLED
        for (int j = 0; j < 3; j++) {
            int i1 = NEXT[i], i2 = NEXT[i + 1], j1 = NEXT[j], j2 = NEXT[j + 1];
            double u = a->axes[i1][j], v = a->axes[i2][j], square = u * u + v * v;
            double gap = fabs(a->offset[i2] * u - a->offset[i1] * v) - a->half[i1] * fabs(v) -
                         a->half[i2] * fabs(u) - b->half[j1] * fabs(a->axes[i][j2]) -
                         b->half[j2] * fabs(a->axes[i][j1]);
            double rank = square > 1e-8 ? gap * fabs(gap) / square : -INFINITY;
            index = rank > best ? 4 * i + j : index;
            best = scalar_max(rank, best);
        }
    }
    pair->edge_gap = copysign(sqrt(fabs(best)), best);
    pair->edge_a = index / 4;
    pair->edge_b = index % 4;
}

static Vec3 edge_normal(const BoxPair *pair) {
    const Convex *a = pair->a.box, *b = pair->b.box;
    Vec3 cross = vec3_cross(a->axes.column[pair->edge_a], b->axes.column[pair->edge_b]);
    return vec3_scale(
        cross, copysign(1 / vec3_length(cross), vec3_dot(cross, vec3_sub(b->centre, a->centre))));
}

// Sets the manifold's separation, and its normal to the best face's. Fails beyond the margin.
static bool run_sat(BoxPair *pair, const Convex *a, const Convex *b, ContactQuery query,
                    Manifold *manifold) {
    UNROLLED
    for (int i = 0; i < 3; i++) {
        UNROLLED
        for (int j = 0; j < 3; j++)
            pair->a.axes[i][j] = pair->b.axes[j][i] =
                vec3_dot(a->axes.column[i], b->axes.column[j]);
    }
    query_faces(&pair->a, a, b);
    query_faces(&pair->b, b, a);
    // The bias makes ties go the same way each step, which keeps the manifold coherent.
    bool is_a = pair->a.gaps[pair->a.face] >= pair->b.gaps[pair->b.face] - 0.1 * query.slop;
    const BoxFrame *frame = pair->reference = is_a ? &pair->a : &pair->b;
    pair->incident = is_a ? &pair->b : &pair->a;
    manifold->count = 0;
    manifold->normal = vec3_scale(frame->box->axes.column[frame->face],
                                  copysign(1, frame->offset[frame->face]) * (2 * is_a - 1));
    manifold->separation = pair->face_gap = frame->gaps[frame->face];
    if (pair->face_gap > query.margin)
        return false;
    query_edges(pair);
    manifold->separation = scalar_max(pair->face_gap, pair->edge_gap);
    if (pair->edge_gap > query.margin)
        manifold->normal = edge_normal(pair);
    return pair->edge_gap <= query.margin;
}

// Sutherland-Hodgman: keeps the part whose x, or y, is at most `limit` when multiplied by `sign`. A
// vertex within `slop` of the limit is kept whole, so that flush faces do not gain and lose points
// through rounding. Two vertices are an edge.
static inline int clip(const Vec3 *polygon, int count, bool is_y, double sign, double limit,
                       double slop, Vec3 *kept) {
    int total = 0;
    for (int i = count - 1, j = 0; j < count && total < MANIFOLD_MAX_POINTS; i = j++) {
        double start = sign * (is_y ? polygon[i].y : polygon[i].x) - limit,
               end = sign * (is_y ? polygon[j].y : polygon[j].x) - limit;
        kept[total] = polygon[i];
        total += start <= slop;
        if (scalar_min(scalar_max(start, end), -scalar_min(start, end)) > slop &&
            (count > 2 || j == 0))
            kept[total++] = vec3_lerp(polygon[i], polygon[j], start / (start - end));
    }
    return total;
}

// The incident face, or its lowest edge or vertex if it slopes too much, along the reference face's
// two sides and above it. Returns how many corners it has.
static int incident_feature(const BoxPair *pair, Slopes slopes, Vec3 *corners) {
    const BoxFrame *frame = pair->reference;
    int w = frame->face, u = NEXT[w], v = NEXT[w + 1];
    const double *row = frame->axes[w];
    double sign = copysign(1, frame->offset[w]);
    int axis = fabs(row[1]) > fabs(row[0]);
    axis = fabs(row[2]) > fabs(row[axis]) ? 2 : axis;
    Vec3 arms[3];
    for (int k = 0; k < 3; k++)
        arms[k] = vec3_scale((Vec3){frame->axes[u][k], frame->axes[v][k], sign * row[k]},
                             copysign(pair->incident->half[k], -sign * row[k]));
    int level = NEXT[axis + (fabs(row[NEXT[axis + 1]]) < fabs(row[NEXT[axis]]))];
    Vec3 centre = {frame->offset[u], frame->offset[v], fabs(frame->offset[w]) - frame->half[w]};
    Vec3 middle = vec3_add(centre, arms[axis]), sum = vec3_add(arms[3 - axis - level], arms[level]),
         difference = vec3_sub(arms[3 - axis - level], arms[level]);
    corners[0] = vec3_add(middle, sum);
    corners[1] = vec3_add(middle, difference);
    corners[2] = vec3_sub(middle, sum);
    corners[3] = vec3_sub(middle, difference);
    return row[axis] * row[axis] >= 1 - slopes.face * slopes.face
               ? 4
               : 1 + (fabs(row[level]) <= slopes.edge);
}

static double side_gap(const BoxFrame *frame) {
    return scalar_max(frame->gaps[NEXT[frame->face]], frame->gaps[NEXT[frame->face + 1]]);
}

// Adds the points in order round the patch, and returns the least gap.
static double clip_to_face(const BoxPair *pair, ContactQuery query, Slopes slopes,
                           Manifold *manifold) {
    const BoxFrame *frame = pair->reference;
    // Boxes that meet only along a border cannot press on each other.
    if (side_gap(frame) > -2 * query.slop)
        return INFINITY;
    int w = frame->face, u = NEXT[w], v = NEXT[w + 1];
    Vec3 buffers[2][MANIFOLD_MAX_POINTS + 2], *polygon = buffers[0];
    int count = incident_feature(pair, slopes, polygon);
    Aabb3d bounds = {polygon[0], polygon[0]};
    for (int k = 1; k < count; k++)
        bounds = aabb3d_union(bounds, (Aabb3d){polygon[k], polygon[k]});
    const double reach[4] = {bounds.max.x, bounds.max.y, -bounds.min.x, -bounds.min.y};
    UNROLLED
    for (int side = 0; side < 4; side++) {
        double limit = frame->half[side % 2 ? v : u];
        if (reach[side] <= limit + query.slop)
            continue;
        Vec3 *kept = buffers[polygon == buffers[0]];
        count = clip(polygon, count, side % 2, side < 2 ? 1 : -1, limit, query.slop, kept);
        polygon = kept;
    }

    const Vec3 *axes = frame->box->axes.column;
    Mat3 basis = {{axes[u], axes[v], vec3_scale(axes[w], copysign(1, frame->offset[w]))}};
    Vec3 origin = vec3_add_scaled(frame->box->centre, basis.column[2], frame->half[w]);
    double least = INFINITY;
    for (const Vec3 *point = polygon; point < polygon + count; point++) {
        Vec3 middle = mat3_apply(&basis, (Vec3){point->x, point->y, point->z / 2});
        manifold_add(manifold, vec3_add(origin, middle), point->z, query.margin);
        least = scalar_min(least, point->z);
    }
    return least;
}

// The edge along `axis` that lies furthest in `direction`.
static Segment support_edge(const BoxFrame *frame, int axis, Vec3 direction) {
    const Vec3 *axes = frame->box->axes.column;
    Vec3 middle = frame->box->centre;
    for (int k = 0; k < 2; k++) {
        int side = NEXT[axis + k];
        middle = vec3_add_scaled(middle, axes[side],
                                 copysign(frame->half[side], vec3_dot(axes[side], direction)));
    }
    return (Segment){middle, axes[axis], frame->half[axis]};
}

static Separation edge_to_edge(const BoxPair *pair, Vec3 normal) {
    Segment a = support_edge(&pair->a, pair->edge_a, normal),
            b = support_edge(&pair->b, pair->edge_b, vec3_negate(normal));
    return segment_to_segment(&a, &b);
}

void collide_boxes_by_sat(const Convex *a, const Convex *b, double margin, double slop,
                          Manifold *manifold) {
    BoxPair pair;
    ContactQuery query = {margin, 0, slop};
    if (!run_sat(&pair, a, b, query, manifold))
        return;
    bool prefer_edges = pair.edge_gap > pair.face_gap + slop;
    Vec3 normal = prefer_edges ? edge_normal(&pair) : manifold->normal;
    if (vec3_dot(normal, manifold->normal) > NEARLY_PARALLEL)
        clip_to_face(&pair, query, (Slopes){1, 1}, manifold);
    if (!prefer_edges || manifold->count > 0)
        return;
    Separation edges = edge_to_edge(&pair, normal);
    manifold->normal = normal;
    manifold_add(manifold, vec3_add_scaled(edges.witness, edges.normal, edges.distance / 2),
                 pair.edge_gap, margin);
}

static void finish_face(Manifold *manifold, double slop) {
    if (manifold->count <= 4) {
        manifold_measure_twist(manifold);
        return;
    }
    ManifoldPoint points[MANIFOLD_MAX_POINTS];
    memcpy(points, manifold->points, sizeof points);
    manifold_reduce(manifold, points, (size_t)manifold->count, 0, slop);
}

// Whether the boxes are square to each other, and meet only along a border, like diagonal bricks.
static bool are_flush(const BoxPair *pair, double slop) {
    const double *row = pair->reference->axes[pair->reference->face];
    return fabs(side_gap(pair->reference)) < 2 * slop &&
           vec3_max_component(vec3_abs((Vec3){row[0], row[1], row[2]})) > 1 - 1e-8;
}

void collide_boxes(const Convex *a, const Convex *b, ContactQuery query, Manifold *manifold) {
    BoxPair pair;
    if (!run_sat(&pair, a, b, query, manifold) || are_flush(&pair, query.slop))
        return;
    double allowance = 0.2 * query.slop + separation_tolerance(a, b);
    Vec3 normal = manifold->normal;
    if (pair.edge_gap > pair.face_gap + allowance) {
        normal = edge_normal(&pair);
        Separation edges = edge_to_edge(&pair, normal);
        if (edges.distance <= fabs(pair.edge_gap) + separation_tolerance(a, b)) {
            collide_at_closest(a, b, &(Separation){pair.edge_gap, normal, edges.witness}, query,
                               manifold);
            return;
        }
    } else {
        double least = clip_to_face(&pair, query, slopes_within_reach(query), manifold);
        if (least <= pair.face_gap + 5 * allowance) {
            finish_face(manifold, query.slop);
            return;
        }
    }
    // Off a corner, the closest points lie along none of the axes.
    collide_convex(a, b, query, normal, manifold);
}
