// Contacts of two meshes' triangles that do not cross: the local minima of distance between a
// vertex and a face, an edge or a vertex, and between two edges (Merlhiot, 2007). Each vertex and
// edge belongs to one triangle, so that each contact is found once.
#include "physics/collide/mesh_contacts.h"

// Triangles that bend by less than this have no edge between them, rad.
#define FLAT_EDGE 1e-5

static const int NEXT[4] = {1, 2, 0, 1};

static uint32_t wing_vertex(const MeshTriangle *triangle, int edge) {
    return triangle->mesh->surface->opposite.items[triangle->index].at[edge];
}

static Vec3 edge_of(const MeshTriangle *triangle, int edge) {
    return vec3_sub(triangle->facet.at[NEXT[edge]], triangle->facet.at[edge]);
}

void mesh_triangle_load(const MeshInstance *mesh, uint32_t index, MeshTriangle *triangle) {
    const TriMesh *surface = mesh->surface;
    const uint32_t *at = surface->mesh.triangles.items[index].at;
    triangle->mesh = mesh;
    triangle->index = index;
    for (int k = 0; k < 3; k++)
        triangle->facet.at[k] = world_from_mesh(mesh, trimesh_core(surface)[at[k]]);
    triangle->front = vec3_normalize(facet_normal(&triangle->facet));
    triangle->vertices = triangle->edges = 0;
    for (int k = 0; k < 3; k++) {
        triangle->vertices |=
            (unsigned)(surface->rings.items[surface->ring_starts.items[at[k]]] == index) << k;
        uint32_t wing = wing_vertex(triangle, k);
        if (wing < at[NEXT[k + 1]])
            continue;
        Vec3 offset = triangle->wings[k] =
            vec3_sub(wing == NO_VERTEX ? triangle->facet.at[NEXT[k + 1]]
                                       : world_from_mesh(mesh, trimesh_core(surface)[wing]),
                     triangle->facet.at[k]);
        bool is_edge = wing == NO_VERTEX ||
                       rises(offset, vec3_negate(triangle->front), FLAT_EDGE) ||
                       (!surface->closed && rises(offset, triangle->front, FLAT_EDGE)) ||
                       vec3_dot(vec3_cross(edge_of(triangle, k), offset), triangle->front) > 0;
        triangle->edges |= (unsigned)is_edge << k;
    }
}

// One order of the two triangles.
typedef struct {
    const MeshTriangle *own, *other;
    double sign;  // 1 if `own` is the first, else -1
    double range; // the greatest distance between the cores
    ContactQuery query;
    MeshScratch *found;
} TrianglePair;

// For a point of `own`, and the unit direction from it to the other.
static void add_minimum(const TrianglePair *pair, Vec3 point, Vec3 direction, double distance) {
    double skin = mesh_skin(pair->own->mesh), gap = distance - skin - mesh_skin(pair->other->mesh);
    add_contact(pair->found, vec3_add_scaled(point, direction, skin + gap / 2),
                vec3_scale(direction, pair->sign), gap, pair->query);
}

// Whether a vertex is the support point along a unit direction. A corner, unlike a vertex of a flat
// or hollow surface, also counts if the query's rotation could level the edges that rise from it;
// or just those beside `along`, if that is not zero.
static bool vertex_supports(const TrianglePair *pair, const MeshTriangle *triangle, int corner,
                            Vec3 direction, Vec3 along) {
    double angle = FLAT_ANGLE + pair->query.max_rotation;
    if (rises(edge_of(triangle, corner), direction, angle) ||
        rises(vec3_negate(edge_of(triangle, NEXT[corner + 1])), direction, angle))
        return false;
    const TriMesh *surface = triangle->mesh->surface;
    const Mat3 *rotation = &triangle->mesh->rotation;
    const Vec3 *core = trimesh_core(surface);
    Vec3 back = mat3_apply_transposed(
        rotation, vec3_scale(triangle->front, -copysign(1, vec3_dot(triangle->front, direction))));
    direction = mat3_apply_transposed(rotation, direction);
    uint32_t vertex = surface->mesh.triangles.items[triangle->index].at[corner];
    bool is_level = true, is_corner = false;
    FOR_EACH_IN_RING(other, surface, vertex) {
        const uint32_t *at = surface->mesh.triangles.items[*other].at;
        int own = at[0] == vertex ? 0 : at[1] == vertex ? 1 : 2;
        is_corner |= surface->opposite.items[*other].at[own] == NO_VERTEX;
        // Round a closed mesh's vertex, every neighbour comes next in some triangle.
        for (int k = 0; k < (surface->closed ? 1 : 2); k++) {
            Vec3 offset = vec3_sub(core[at[NEXT[own + k]]], core[vertex]);
            is_corner = is_corner || rises(offset, back, SAME_ANGLE);
            if (!rises(offset, direction, SAME_ANGLE))
                continue;
            if (rises(offset, direction, angle) ||
                !(vec3_is_zero(along) ||
                  lie_side_by_side(mat3_apply(rotation, offset), along, pair->query)))
                return false;
            is_level = false;
        }
    }
    return is_level || is_corner;
}

// Whether the point, from an edge's start, lies over a neighbour that rises from the edge.
static bool is_in_valley(const MeshTriangle *face, int edge, Vec3 outward, Vec3 point) {
    uint32_t wing = wing_vertex(face, edge);
    if (wing == NO_VERTEX)
        return false;
    Vec3 offset = vec3_sub(world_from_mesh(face->mesh, trimesh_core(face->mesh->surface)[wing]),
                           face->facet.at[edge]);
    double height = vec3_dot(point, face->front),
           rise = vec3_dot(offset, face->front) * copysign(1, height),
           run = vec3_dot(offset, outward);
    return rise > SAME_ANGLE * run && fabs(height) * run >= vec3_dot(point, outward) * rise;
}

bool faces_point(const MeshTriangle *face, Vec3 point, bool may_slide, ContactQuery query) {
    for (int k = 0; k < 3; k++) {
        Vec3 outward = vec3_cross(edge_of(face, k), face->front),
             offset = vec3_sub(point, face->facet.at[k]);
        if (vec3_dot(offset, outward) <= 0)
            continue;
        outward = vec3_normalize(outward);
        double beyond = vec3_dot(offset, outward);
        if (beyond <= query.slop + 10 * FLAT_EDGE * fabs(vec3_dot(offset, face->front)))
            continue;
        if (!may_slide || beyond > query.margin || !is_in_valley(face, k, outward, offset))
            return false;
        may_slide = false;
    }
    return true;
}

static void collide_vertex_face(const TrianglePair *pair, int corner, double height) {
    const MeshTriangle *face = pair->other;
    if (fabs(height) > pair->range || (height < 0 && face->mesh->surface->closed))
        return;
    Vec3 point = pair->own->facet.at[corner], down = vec3_scale(face->front, -copysign(1, height));
    bool may_slide = fabs(height) > pair->range - pair->query.margin;
    if (faces_point(face, point, may_slide, pair->query) &&
        vertex_supports(pair, pair->own, corner, down, vec3_splat(0)))
        add_minimum(pair, point, down, fabs(height));
}

// From an edge's start to the far vertices of its two triangles.
static void edge_wings(const MeshTriangle *triangle, int edge, Vec3 wings[2]) {
    wings[0] = vec3_negate(edge_of(triangle, NEXT[edge + 1]));
    wings[1] = triangle->wings[edge];
}

static void collide_vertex_edge(const TrianglePair *pair, int corner, int index) {
    Vec3 point = pair->own->facet.at[corner], edge = edge_of(pair->other, index), wings[2];
    Vec3 offset = vec3_sub(point, pair->other->facet.at[index]);
    double along = vec3_dot(offset, edge), square = vec3_dot(edge, edge);
    if (along < -1e-6 * square || along > (1 + 1e-6) * square)
        return;
    offset = vec3_add_scaled(offset, edge, -along / square);
    edge_wings(pair->other, index, wings);
    if (vec3_dot(offset, wings[0]) > 0 || vec3_dot(offset, wings[1]) > 0 ||
        vec3_dot(offset, offset) > pair->range * pair->range)
        return;
    double distance = vec3_length(offset);
    Vec3 direction = vec3_scale(offset, -1 / distance);
    if (vertex_supports(pair, pair->own, corner, direction, edge))
        add_minimum(pair, point, direction, distance);
}

static void collide_vertex_vertex(TrianglePair pair, int corner, int other_corner) {
    Vec3 point = pair.own->facet.at[corner],
         offset = vec3_sub(pair.other->facet.at[other_corner], point);
    if (vec3_dot(offset, offset) > pair.range * pair.range)
        return;
    pair.query.max_rotation = SAME_ANGLE - FLAT_ANGLE;
    Vec3 direction = vec3_normalize(offset);
    if (vertex_supports(&pair, pair.own, corner, direction, vec3_splat(0)) &&
        vertex_supports(&pair, pair.other, other_corner, vec3_negate(direction), vec3_splat(0)))
        add_minimum(&pair, point, direction, vec3_length(offset));
}

// The unit vector along a face from its edge, and the sine by which that rises along a direction.
typedef struct {
    Vec3 tangent;
    double slope;
} Flank;

// Keeps the steeper flank. Fails if the edge is a valley.
static bool find_flanks(const MeshTriangle *triangle, int index, Vec3 direction, Flank *steepest) {
    Vec3 wings[2], along = vec3_normalize(edge_of(triangle, index));
    edge_wings(triangle, index, wings);
    double sum = 0;
    for (int k = 0; k < 2; k++) {
        Vec3 tangent = vec3_normalize(vec3_reject(wings[k], along));
        double slope = vec3_dot(tangent, direction);
        *steepest = slope > steepest->slope ? (Flank){tangent, slope} : *steepest;
        sum += slope;
    }
    return sum <= 0 || wing_vertex(triangle, index) == NO_VERTEX;
}

static bool flank_rises(const MeshTriangle *triangle, int index, Vec3 direction, double angle) {
    return rises(triangle->wings[index], direction, angle) ||
           rises(edge_of(triangle, NEXT[index + 1]), vec3_negate(direction), angle);
}

// Where a face rises from one of the edges, by no more than rotation could level, the normal is
// that face's.
static void collide_edges(const TrianglePair *pair, int i, int j) {
    Vec3 first = edge_of(pair->own, i), second = edge_of(pair->other, j),
         across = vec3_cross(first, second);
    Vec3 offset = vec3_sub(pair->other->facet.at[j], pair->own->facet.at[i]),
         lever = vec3_cross(offset, across);
    double square = vec3_dot(across, across), s = -vec3_dot(second, lever),
           t = -vec3_dot(first, lever);
    if (!(s > 0 && s < square && t > 0 && t < square) ||
        square < 1e-14 * vec3_dot(first, first) * vec3_dot(second, second))
        return;
    double scale = 1 / sqrt(square), height = vec3_dot(offset, across) * scale,
           angle = FLAT_ANGLE + pair->query.max_rotation;
    Vec3 direction = vec3_scale(across, copysign(scale, height));
    Flank steepest = {0};
    if (fabs(height) > pair->range || flank_rises(pair->own, i, direction, angle) ||
        flank_rises(pair->other, j, vec3_negate(direction), angle) ||
        !find_flanks(pair->own, i, direction, &steepest) ||
        !find_flanks(pair->other, j, vec3_negate(direction), &steepest) || steepest.slope > angle)
        return;
    add_minimum(pair, vec3_add_scaled(pair->own->facet.at[i], first, s / square),
                vec3_normalize(vec3_reject(direction, steepest.tangent)), fabs(height));
}

// With the other's face, its edges, and those of its vertices whose bits are set.
static void collide_vertices_of(const TrianglePair *pair, const double heights[3],
                                unsigned others) {
    for (int corner = 0; corner < 3; corner++) {
        if (!(pair->own->vertices >> corner & 1))
            continue;
        collide_vertex_face(pair, corner, heights[corner]);
        for (int k = 0; k < 3; k++) {
            if (pair->other->edges >> k & 1)
                collide_vertex_edge(pair, corner, k);
            if (others >> k & 1)
                collide_vertex_vertex(*pair, corner, k);
        }
    }
}

// Whether an edge, whose ends have these heights above the other triangle, passes through it.
static bool pierces(const TrianglePair *pair, const double heights[3]) {
    for (int i = 0; i < 3; i++) {
        double start = heights[i], end = heights[NEXT[i]];
        if (start * end > 0)
            continue;
        Vec3 point = vec3_add_scaled(pair->own->facet.at[i], edge_of(pair->own, i),
                                     start / (start - end + 1e-300));
        int k = 0;
        while (k < 3 && vec3_dot(vec3_cross(edge_of(pair->other, k),
                                            vec3_sub(point, pair->other->facet.at[k])),
                                 pair->other->front) >= 0)
            k++;
        if (k == 3)
            return true;
    }
    return false;
}

bool collide_triangles_apart(const MeshTriangle *a, const MeshTriangle *b, ContactQuery query,
                             MeshScratch *found) {
    double range = mesh_skin(a->mesh) + mesh_skin(b->mesh) + query.margin, heights[2][3],
           distance = -INFINITY;
    const TrianglePair pairs[2] = {{a, b, 1, range, query, found}, {b, a, -1, range, query, found}};
    for (int side = 0; side < 2; side++) {
        const MeshTriangle *own = pairs[side].own, *other = pairs[side].other;
        for (int k = 0; k < 3; k++)
            heights[side][k] =
                vec3_dot(vec3_sub(own->facet.at[k], other->facet.at[0]), other->front);
        Vec3 all = {heights[side][0], heights[side][1], heights[side][2]};
        distance =
            scalar_max(distance, scalar_max(vec3_min_component(all), -vec3_max_component(all)));
        if (distance > range)
            return true;
    }
    if (distance <= 0 && (pierces(&pairs[0], heights[0]) || pierces(&pairs[1], heights[1])))
        return false;
    collide_vertices_of(&pairs[0], heights[0], b->vertices);
    collide_vertices_of(&pairs[1], heights[1], 0);
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3 && a->edges >> i & 1; j++)
            if (b->edges >> j & 1)
                collide_edges(pairs, i, j);
    return true;
}
