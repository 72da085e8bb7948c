// GJK distance (Gilbert, Johnson and Keerthi, 1988): a simplex in the Minkowski difference moves
// toward the origin.
#include "physics/collide/gjk.h"

enum { MAX_ITERATIONS = 64 };

// The point nearest the origin on a face of the simplex that holds its newest vertex.
typedef struct {
    Vec3 point;
    double square;
    int count; // of older vertices
    int indices[2];
    double weights[2];
} Nearest;

static inline Nearest nearest_on_edge(const Simplex *simplex, Vec3 apex, int index) {
    Vec3 edge = vec3_sub(simplex->at[index].point, apex);
    double along = -vec3_dot(apex, edge);
    if (along <= 0)
        return (Nearest){apex, vec3_dot(apex, apex)};
    double weight = scalar_min(along / vec3_dot(edge, edge), 1);
    Vec3 point = vec3_add_scaled(apex, edge, weight);
    return (Nearest){point, vec3_dot(point, point), 1, {index}, {weight}};
}

static Nearest nearest_on_triangle(const Simplex *simplex, Vec3 apex, int i, int j) {
    Vec3 first = vec3_sub(simplex->at[i].point, apex),
         second = vec3_sub(simplex->at[j].point, apex), normal = vec3_cross(first, second);
    Vec3 across = vec3_cross(apex, normal);
    double square = vec3_dot(normal, normal), u = vec3_dot(second, across),
           v = -vec3_dot(first, across);
    if (u > 0 && v > 0 && u + v < square) {
        double inverse = 1 / square, height = vec3_dot(apex, normal);
        return (Nearest){vec3_scale(normal, height * inverse),
                         height * height * inverse,
                         2,
                         {i, j},
                         {u * inverse, v * inverse}};
    }
    Nearest one = nearest_on_edge(simplex, apex, i), other = nearest_on_edge(simplex, apex, j);
    return one.square < other.square ? one : other;
}

// Its count is 3 if the origin is inside.
static Nearest nearest_on_tetrahedron(const Simplex *simplex, Vec3 apex) {
    const MinkowskiPoint *at = simplex->at;
    Nearest best = {.square = INFINITY, .count = 3};
    for (int i = 0, j = 1, k = 2; i < 3; k = i++, j = 3 - i - k) {
        Vec3 normal = vec3_cross(vec3_sub(at[i].point, apex), vec3_sub(at[j].point, apex));
        if (vec3_dot(normal, apex) * vec3_dot(normal, vec3_sub(at[k].point, apex)) < 0)
            continue;
        Nearest nearest = nearest_on_triangle(simplex, apex, i, j);
        best = nearest.square < best.square ? nearest : best;
    }
    return best;
}

static Nearest nearest_on_simplex(const Simplex *simplex, Vec3 apex) {
    return simplex->count == 0   ? (Nearest){apex, vec3_dot(apex, apex)}
           : simplex->count == 1 ? nearest_on_edge(simplex, apex, 0)
           : simplex->count == 2 ? nearest_on_triangle(simplex, apex, 0, 1)
                                 : nearest_on_tetrahedron(simplex, apex);
}

// Keeps the vertices that the nearest point needs. Returns its witness on a.
static Vec3 simplex_update(Simplex *simplex, const Nearest *nearest, MinkowskiPoint apex) {
    MinkowskiPoint kept[2] = {simplex->at[nearest->indices[0]], simplex->at[nearest->indices[1]]};
    Vec3 witness = apex.on_a;
    for (int k = 0; k < nearest->count; k++) {
        simplex->at[k] = kept[k];
        witness = vec3_add_scaled(witness, vec3_sub(kept[k].on_a, apex.on_a), nearest->weights[k]);
    }
    simplex->at[nearest->count] = apex;
    simplex->count = nearest->count + 1;
    return witness;
}

Separation gjk_separation(const Convex *a, const Convex *b, double max_distance, Vec3 guess) {
    Vec3 axis = vec3_normalize(vec3_is_zero(guess) ? vec3_sub(b->centre, a->centre) : guess);
    axis = vec3_is_zero(axis) ? PLANE_NORMAL : axis;
    double tolerance = separation_tolerance(a, b), upper = INFINITY;
    Separation best = {-INFINITY};
    Simplex simplex = {0};
    for (int iteration = 0; iteration < MAX_ITERATIONS && upper > tolerance; iteration++) {
        MinkowskiPoint apex = minkowski_support(a, b, axis);
        double lower = vec3_dot(apex.point, axis);
        if (lower > best.distance)
            best = (Separation){lower, axis, best.witness};
        if (lower > max_distance || upper - best.distance <= tolerance)
            return best;
        Nearest nearest = nearest_on_simplex(&simplex, apex.point);
        if (nearest.count == 3) {
            simplex.at[simplex.count++] = apex;
            break;
        }
        if (nearest.square >= upper * upper) // rounding has stopped it
            break;
        best.witness = simplex_update(&simplex, &nearest, apex);
        upper = sqrt(nearest.square);
        axis = vec3_scale(nearest.point, 1 / (upper + 1e-300));
    }
    bool is_apart = best.distance > 0 && upper > tolerance && simplex.count < 4;
    return is_apart ? best : epa_penetration(a, b, &simplex);
}
