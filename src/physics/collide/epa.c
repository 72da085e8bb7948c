// Penetration depth by the expanding polytope algorithm (EPA; van den Bergen, 2001): a polytope
// inside the Minkowski difference grows at the face nearest the origin, until that face is on its
// boundary.
#include "physics/collide/gjk.h"

enum { MAX_VERTICES = 80, MAX_FACES = 2 * MAX_VERTICES };

typedef struct {
    Vec3 normal; // outward
    double offset;
    uint8_t at[3];
} PolytopeFace;

typedef struct {
    int vertex_count, face_count;
    MinkowskiPoint vertices[MAX_VERTICES];
    PolytopeFace faces[MAX_FACES];
} Polytope;

static void add_face(Polytope *polytope, int i, int j, int k) {
    const MinkowskiPoint *at = polytope->vertices;
    Vec3 normal = facet_normal(&(Facet){{at[i].point, at[j].point, at[k].point}});
    double length = vec3_length(normal);
    normal = vec3_scale(normal, 1 / (length + 1e-300));
    if (polytope->face_count < MAX_FACES)
        polytope->faces[polytope->face_count++] =
            (PolytopeFace){normal,
                           length > 0 ? vec3_dot(normal, at[i].point) : INFINITY,
                           {(uint8_t)i, (uint8_t)j, (uint8_t)k}};
}

// Replaces the faces that the point sees with a fan from their horizon.
static void expand(Polytope *polytope, MinkowskiPoint apex, double tolerance) {
    int edges[3 * MAX_FACES], count = 0; // each is 256 times its start, plus its end
    for (int i = polytope->face_count; i-- > 0;) {
        PolytopeFace *face = &polytope->faces[i];
        if (vec3_dot(face->normal, apex.point) - face->offset <= tolerance)
            continue;
        for (int from = 2, to = 0; to < 3; from = to++) {
            int reverse = face->at[to] << 8 | face->at[from], k = 0;
            while (k < count && edges[k] != reverse)
                k++;
            if (k < count)
                edges[k] = edges[--count];
            else
                edges[count++] = face->at[from] << 8 | face->at[to];
        }
        *face = polytope->faces[--polytope->face_count];
    }
    polytope->vertices[polytope->vertex_count] = apex;
    for (int k = 0; k < count; k++)
        add_face(polytope, edges[k] >> 8, edges[k] & 255, polytope->vertex_count);
    polytope->vertex_count++;
}

// Adds vertices until the simplex is a tetrahedron. Where the Minkowski difference is flat, as for
// two segments, it fails and gives the normal.
static bool complete_simplex(const Convex *a, const Convex *b, Simplex *simplex, Vec3 *normal) {
    for (MinkowskiPoint *at = simplex->at; simplex->count < 4; simplex->count++) {
        Vec3 edge = vec3_normalize(vec3_sub(at[simplex->count > 1].point, at[0].point));
        *normal = simplex->count == 3
                      ? vec3_normalize(vec3_cross(edge, vec3_sub(at[2].point, at[0].point)))
                      : vec3_splat(0);
        if (vec3_is_zero(*normal))
            *normal = simplex->count == 1 ? PLANE_NORMAL : vec3_perpendicular(edge);
        MinkowskiPoint low = minkowski_support(a, b, *normal),
                       high = minkowski_support(a, b, vec3_negate(*normal));
        double below = vec3_dot(vec3_sub(at[0].point, low.point), *normal),
               above = vec3_dot(vec3_sub(high.point, at[0].point), *normal);
        if (scalar_max(below, above) <= separation_tolerance(a, b))
            return false;
        at[simplex->count] = below > above ? low : high;
    }
    return true;
}

// The barycentric coordinates of the origin's projection onto the face.
static Vec3 face_weights(const Polytope *polytope, const PolytopeFace *face) {
    Vec3 first = polytope->vertices[face->at[0]].point,
         second = polytope->vertices[face->at[1]].point,
         third = polytope->vertices[face->at[2]].point;
    Vec3 areas = {vec3_dot(vec3_cross(second, third), face->normal),
                  vec3_dot(vec3_cross(third, first), face->normal),
                  vec3_dot(vec3_cross(first, second), face->normal)};
    return vec3_scale(areas, 1 / (areas.x + areas.y + areas.z + 1e-300));
}

// Of the faces that tie for nearest, it takes the one that holds the origin's projection.
static Vec3 find_witness(const Polytope *polytope, double depth, double tolerance) {
    Vec3 witness = polytope->vertices[0].on_a;
    double best = -INFINITY;
    for (int i = 0; i < polytope->face_count; i++) {
        const PolytopeFace *face = &polytope->faces[i];
        if (fabs(face->offset - depth) > tolerance)
            continue;
        Vec3 weights = face_weights(polytope, face);
        if (vec3_min_component(weights) <= best)
            continue;
        best = vec3_min_component(weights);
        const MinkowskiPoint *at = polytope->vertices;
        witness = facet_point(
            &(Facet){{at[face->at[0]].on_a, at[face->at[1]].on_a, at[face->at[2]].on_a}}, weights);
    }
    return witness;
}

// The depth can only grow, so a face that is nearer than `least` is a sliver that rounding has
// turned.
static const PolytopeFace *nearest_face(const Polytope *polytope, double least) {
    const PolytopeFace *nearest = NULL;
    double depth = INFINITY;
    for (const PolytopeFace *face = polytope->faces; face < polytope->faces + polytope->face_count;
         face++) {
        bool is_nearer = face->offset < depth && face->offset >= least;
        nearest = is_nearer ? face : nearest;
        depth = is_nearer ? face->offset : depth;
    }
    return nearest;
}

Separation epa_penetration(const Convex *a, const Convex *b, Simplex *simplex) {
    Separation best = {0, PLANE_NORMAL, simplex->at[0].on_a};
    if (!complete_simplex(a, b, simplex, &best.normal)) {
        best.witness = (a->size < b->size ? a : b)->centre;
        return best;
    }
    Polytope polytope;
    polytope.vertex_count = 4;
    polytope.face_count = 0;
    memcpy(polytope.vertices, simplex->at, sizeof simplex->at);
    const MinkowskiPoint *at = simplex->at;
    bool is_inverted = vec3_dot(facet_normal(&(Facet){{at[0].point, at[1].point, at[2].point}}),
                                vec3_sub(at[3].point, at[0].point)) > 0;
    int left = 1 + is_inverted, right = 2 - is_inverted;
    add_face(&polytope, 0, left, right);
    add_face(&polytope, 0, 3, left);
    add_face(&polytope, left, 3, right);
    add_face(&polytope, right, 3, 0);
    double tolerance = separation_tolerance(a, b), depth = -INFINITY;
    for (best.distance = -INFINITY;;) {
        const PolytopeFace *nearest = nearest_face(&polytope, depth - tolerance);
        if (!nearest)
            break;
        depth = nearest->offset;
        Vec3 axis = vec3_negate(nearest->normal);

        MinkowskiPoint apex = minkowski_support(a, b, axis);
        double lower = vec3_dot(apex.point, axis);
        if (lower > best.distance)
            best = (Separation){lower, axis};
        if (best.distance + depth >= -tolerance || polytope.vertex_count == MAX_VERTICES)
            break;
        expand(&polytope, apex, 1e-3 * tolerance);
    }
    best.witness = find_witness(&polytope, depth, tolerance);
    return best;
}
