// Contact points of a mesh's triangle and a convex piece: GJK for the normal, clipping for the
// other points, and tests against the triangle's neighbours to reject internal edges.
#include "physics/collide/convex_contacts.h"
#include "physics/collide/mesh_contacts.h"

// In skins: how far beyond a face or an edge to look for a flush solid of the same mesh.
#define SEAM_REACH 1.5

void load_triangle(const MeshInstance *mesh, uint32_t triangle, ConvexPiece *piece) {
    const TriMesh *surface = mesh->surface;
    Convex *convex = &piece->convex;
    for (int k = 0; k < 3; k++)
        convex->facet.at[k] = world_from_mesh(
            mesh, trimesh_core(surface)[surface->mesh.triangles.items[triangle].at[k]]);
    convex->kind = CONVEX_TRIANGLE;
    convex->radius = mesh_skin(mesh);
    convex->size = mesh->size;
    convex->centre = facet_point(&convex->facet, vec3_splat(1.0 / 3));
    convex->half = vec3_splat(0);
    piece->mesh = mesh;
    piece->triangle = triangle;
}

// Whether a triangle is locally its mesh's support feature in some direction.
typedef enum {
    SUPPORTING,
    BEHIND_CONVEX_EDGE,  // a neighbour is, and they form no valley that the direction leads into
    BEHIND_CONCAVE_EDGE, // a neighbour is, and they do
} FeatureState;

static FeatureState classify_neighbour(FeatureState state, Vec3 offset, Vec3 direction, Vec3 front,
                                       double angle) {
    if (state == BEHIND_CONCAVE_EDGE || !rises(offset, direction, angle))
        return state;
    bool is_in_valley = rises(offset, front, SAME_ANGLE) &&
                        !rises(offset, front, vec3_dot(direction, front) + FLAT_ANGLE);
    return is_in_valley ? BEHIND_CONCAVE_EDGE : BEHIND_CONVEX_EDGE;
}

static FeatureState classify_vertex(const TriMesh *surface, uint32_t vertex, Vec3 direction,
                                    Vec3 front, double angle) {
    const Vec3 *core = trimesh_core(surface);
    FeatureState state = SUPPORTING;
    bool falls_away = false; // somewhere, which rules out a valley
    FOR_EACH_IN_RING(other, surface, vertex) {
        const uint32_t *at = surface->mesh.triangles.items[*other].at;
        int own = (at[1] == vertex) + 2 * (at[2] == vertex);
        // Round a closed mesh's vertex, every neighbour comes next in some triangle.
        for (int k = 1; k < 3 - surface->closed; k++) {
            Vec3 offset = vec3_sub(core[at[(own + k) % 3]], core[vertex]);
            state = classify_neighbour(state, offset, direction, front, angle);
            falls_away |= rises(offset, vec3_negate(front), SAME_ANGLE);
        }
        if (falls_away && state != SUPPORTING)
            return BEHIND_CONVEX_EDGE;
    }
    return state;
}

// To within an angle. The back face of a closed mesh's triangle is never supporting.
static FeatureState classify_feature(const ConvexPiece *piece, Vec3 direction, double angle) {
    if (!piece->mesh)
        return SUPPORTING;
    const TriMesh *surface = piece->mesh->surface;
    direction = mat3_apply_transposed(&piece->mesh->rotation, direction);
    const Vec3 *core = trimesh_core(surface);
    Triangle triangle = surface->mesh.triangles.items[piece->triangle];
    Facet facet = facet_of(core, triangle);
    Vec3 front = vec3_normalize(facet_normal(&facet));
    if (surface->closed && vec3_dot(front, direction) < -FLAT_ANGLE)
        return BEHIND_CONVEX_EDGE;
    front = vec3_dot(front, direction) < 0 ? vec3_negate(front) : front;
    int top = 0;
    for (int k = 1; k < 3; k++)
        top = vec3_dot(vec3_sub(facet.at[k], facet.at[top]), direction) > 0 ? k : top;
    Vec3 support = facet.at[top];
    bool next_ties = !rises(vec3_sub(support, facet.at[(top + 1) % 3]), direction, angle);
    bool previous_ties = !rises(vec3_sub(support, facet.at[(top + 2) % 3]), direction, angle);
    if (vec3_dot(front, direction) > 1 - angle * angle / 2)
        return SUPPORTING;
    if (next_ties || previous_ties) {
        int edge = next_ties ? top : (top + 2) % 3;
        uint32_t opposite = surface->opposite.items[piece->triangle].at[edge];
        Vec3 along = vec3_normalize(vec3_sub(facet.at[(edge + 1) % 3], facet.at[edge]));
        return opposite == NO_VERTEX
                   ? SUPPORTING
                   : classify_neighbour(SUPPORTING,
                                        vec3_reject(vec3_sub(core[opposite], support), along),
                                        direction, front, angle);
    }
    return classify_vertex(surface, triangle.at[top], direction, front, angle);
}

static Vec3 front_of(const ConvexPiece *triangle) {
    return vec3_normalize(facet_normal(&triangle->convex.facet));
}

static bool has_seams(const ConvexPiece *piece) {
    return piece->mesh && piece->mesh->surface->has_seams;
}

// Whether another solid of the mesh lies against the triangle, over a point of its core.
static bool is_buried(const ConvexPiece *piece, Vec3 point) {
    if (!has_seams(piece))
        return false;
    Vec3 probe = vec3_add_scaled(point, front_of(piece), SEAM_REACH * piece->convex.radius);
    return trimesh_contains(piece->mesh->surface, mesh_from_world(piece->mesh, probe));
}

// Whether another solid carries the face on, past the edge that the direction leans over.
static bool is_continued(const ConvexPiece *piece, Vec3 point, Vec3 direction) {
    if (!has_seams(piece))
        return false;
    const TriMesh *surface = piece->mesh->surface;
    Vec3 front = front_of(piece), outward = vec3_reject(direction, front);
    if (vec3_length(outward) < 1e-6)
        return false;
    Vec3 shift = vec3_add_scaled(vec3_normalize(outward), front, -SAME_ANGLE);
    Facet facet = mesh_facet(&surface->mesh, piece->triangle);
    Vec3 edge = facet_point(&facet, facet_closest_barycentrics(&piece->convex.facet, point));
    return trimesh_contains(
        surface, vec3_add_scaled(edge, mat3_apply_transposed(&piece->mesh->rotation, shift),
                                 SEAM_REACH * surface->skin));
}

// One of the two pieces, with their closest points as it sees them.
typedef struct {
    const ConvexPiece *own, *other;
    double sign; // 1 for the first of the pair, else -1
    Separation closest;
    FeatureState state;
    bool is_at_seam;
    Feature feature;
} Side;

static void side_init(Side *side, const ConvexPiece *own, const ConvexPiece *other, double sign,
                      Separation closest, ContactQuery query) {
    side->own = own;
    side->other = other;
    side->sign = sign;
    side->closest = closest;
    side->state = classify_feature(own, closest.normal, SAME_ANGLE);
    side->is_at_seam =
        side->state != BEHIND_CONCAVE_EDGE && is_continued(own, closest.witness, closest.normal);
    side->state = side->is_at_seam ? BEHIND_CONVEX_EDGE : side->state;
    convex_feature(&own->convex, side->is_at_seam ? front_of(own) : closest.normal,
                   slopes_within_reach(query), &side->feature);
}

static void add_point(const Side *side, ManifoldPoint point, Vec3 outward, ContactQuery query,
                      MeshScratch *found) {
    double to_own = point.gap / 2 + side->own->convex.radius,
           to_other = point.gap / 2 + side->other->convex.radius;
    if (!is_buried(side->own, vec3_add_scaled(point.position, outward, -to_own)) &&
        !is_buried(side->other, vec3_add_scaled(point.position, outward, to_other)))
        add_contact(found, point.position, vec3_scale(outward, side->sign), point.gap, query);
}

static bool can_press(const ConvexPiece *piece, Vec3 direction, ContactQuery query) {
    return classify_feature(piece, direction, FLAT_ANGLE + query.max_rotation) == SUPPORTING;
}

// Clips the other piece to this one's face. At a seam, the face reaches over the groove between the
// two solids' cores.
static void add_face_contacts(const Side *side, ContactQuery query, MeshScratch *found) {
    Vec3 normal = side->feature.normal, down = vec3_negate(normal);
    if (classify_feature(side->own, normal, FLAT_ANGLE) != SUPPORTING ||
        !can_press(side->other, down, query))
        return;
    Feature incident;
    convex_feature(&side->other->convex, down, slopes_within_reach(query), &incident);
    Patch patch;
    patch_clear(&patch);
    ContactQuery reach = query;
    reach.slop += side->is_at_seam ? SEAM_REACH * side->own->convex.radius : 0;
    patch_clip(&patch, &side->feature, &incident, normal, reach);
    double radii = side->own->convex.radius + side->other->convex.radius;
    for (int k = 0; k < patch.count; k++)
        if (patch.points[k].gap > -radii ||
            side->closest.distance <= 0) // else it is behind the face
            add_point(side, patch.points[k], normal, query, found);
    found->rim_area += patch.rim_area;
}

// A body that slides toward the far side of a concave edge hits it before it is the closest
// feature, so it needs a speculative point.
static void add_concave_edge_contact(const Side *side, ContactQuery query, MeshScratch *found) {
    if (side->state != BEHIND_CONCAVE_EDGE || side->closest.distance <= 0)
        return;
    Vec3 normal = front_of(side->own), point = separation_flipped(side->closest).witness;
    normal = vec3_scale(normal, copysign(1, vec3_dot(normal, side->closest.normal)));
    double radius = side->other->convex.radius,
           gap = vec3_dot(vec3_sub(point, side->closest.witness), normal) - radius -
                 side->own->convex.radius;
    if (gap > 0 && can_press(side->other, vec3_negate(normal), query))
        add_point(side, (ManifoldPoint){vec3_add_scaled(point, normal, -radius - gap / 2), gap},
                  normal, query, found);
}

// If the axis of minimum penetration is an internal edge's, a triangle's face normal is used.
static Separation avoid_internal_edges(const ConvexPiece *a, const ConvexPiece *b,
                                       Separation deepest) {
    Vec3 middle = vec3_add_scaled(deepest.witness, deepest.normal, deepest.distance / 2);
    Separation best = deepest;
    double widest = -INFINITY;
    bool is_supporting = true;
    for (int k = 0; k < 1 + (b->mesh != NULL); k++) {
        const ConvexPiece *piece = k ? b : a;
        Vec3 outward = vec3_scale(deepest.normal, 1 - 2 * k);
        is_supporting &= classify_feature(piece, outward, FLAT_ANGLE) == SUPPORTING &&
                         !is_continued(piece, middle, outward);
        Vec3 normal = vec3_scale(front_of(piece), 1 - 2 * k);
        for (int side = piece->mesh->surface->closed; side < 2; side++) {
            double distance = separation_along(&a->convex, &b->convex, normal);
            if (distance > widest) {
                // The witness of the other piece stays where it is, and is measured from this one's
                // plane.
                Vec3 on_a = k ? deepest.witness : piece->convex.centre,
                     on_b = k ? piece->convex.centre : separation_flipped(deepest).witness;
                double gap = scalar_min(vec3_dot(vec3_sub(on_b, on_a), normal), 0);
                best = (Separation){gap, normal, k ? on_a : vec3_add_scaled(on_b, normal, -gap)};
                widest = distance;
            }
            normal = vec3_negate(normal);
        }
    }
    return is_supporting ? deepest : best;
}

static double alignment(const Side *side) {
    return side->feature.count > 2 ? vec3_dot(side->feature.normal, side->closest.normal) : -1;
}

// Adds both ends of edges that lie side by side, as of a log on a rail, or else the closest point.
static void add_edge_contacts(const Side *side, size_t before, ContactQuery query,
                              MeshScratch *found) {
    const Convex *a = &side->own->convex, *b = &side->other->convex;
    Vec3 normal = side->closest.normal;
    Patch patch;
    patch_clear(&patch);
    if (found->points.count == before && b->kind != CONVEX_POINT) {
        Slopes slopes = {0, slopes_within_reach(query).edge};
        Feature first, second;
        convex_feature(a, normal, slopes, &first);
        convex_feature(b, vec3_negate(normal), slopes, &second);
        if (first.count == 2 && second.count == 2)
            patch_add_edges(&patch, &first, &second, normal, vec3_splat(0), query);
    }
    bool has_closest = false;
    for (size_t i = before; i < found->points.count; i++)
        has_closest |= found->points.items[i].gap <=
                       side->closest.distance - a->radius - b->radius + query.slop;
    if (!has_closest)
        patch_add_closest(&patch, a, b, &side->closest, query);
    for (int k = 0; k < patch.count; k++)
        add_point(side, patch.points[k], normal, query, found);
}

// On a hollow side, only the face can be touched, which needs no GJK. Fails if the two cores may
// cross, or the side is not hollow.
static bool collide_hollow(const ConvexPiece *a, const Convex *b, double side, ContactQuery query,
                           MeshScratch *found) {
    const TriMesh *surface = a->mesh->surface;
    if (!(surface->hollow_sides.items[a->triangle] & (side > 0 ? HOLLOW_FRONT : HOLLOW_BACK)) ||
        (side < 0 && surface->closed))
        return false;
    Vec3 front = front_of(a), normal = vec3_scale(front, side),
         lowest = convex_support(b, vec3_negate(normal));
    double height = vec3_dot(vec3_sub(lowest, a->convex.centre), normal),
           gap = height - a->convex.radius - b->radius;
    if (gap > query.margin || height <= 0)
        return height > 0;
    Feature face, incident;
    Patch patch;
    patch_clear(&patch);
    convex_feature(b, vec3_negate(normal), slopes_within_reach(query), &incident);
    if (incident.count > 1) {
        convex_feature(&a->convex, normal, slopes_within_reach(query), &face);
        patch_clip(&patch, &face, &incident, normal, query);
    }
    if (!patch.count &&
        faces_point(&(MeshTriangle){a->mesh, a->triangle, .facet = a->convex.facet, front}, lowest,
                    gap > 0, query))
        add_contact(found, vec3_add_scaled(lowest, normal, -b->radius - gap / 2), normal, gap,
                    query);
    for (int k = 0; k < patch.count; k++)
        add_contact(found, patch.points[k].position, normal, patch.points[k].gap, query);
    found->rim_area += patch.rim_area;
    return true;
}

void collide_triangle(const ConvexPiece *a, const ConvexPiece *b, ContactQuery query,
                      MeshScratch *found) {
    double range = a->convex.radius + b->convex.radius + query.margin;
    Vec3 front = facet_normal(&a->convex.facet);
    double height = vec3_dot(vec3_sub(b->convex.centre, a->convex.centre), front);
    if (!b->mesh && collide_hollow(a, &b->convex, copysign(1, height), query, found))
        return;
    // Nothing that is wholly behind a closed mesh's triangle can touch it first.
    if (height < 0 && a->mesh->surface->closed &&
        vec3_dot(vec3_sub(convex_support(&b->convex, front), a->convex.centre), front) <
            -b->convex.radius * vec3_length(front))
        return;
    const Convex *pair[2] = {&a->convex, &b->convex};
    ConvexPiece moved;
    Separation closest =
        levelled_separation(pair, query, vec3_scale(front, copysign(1, height)), &moved.convex);
    moved.mesh = NULL;
    b = pair[1] == &moved.convex ? &moved : b;
    if (closest.distance > range)
        return;
    bool overlap = closest.distance <= 0;
    if (overlap)
        closest = avoid_internal_edges(a, b, closest);
    if (vec3_is_zero(closest.normal)) // a degenerate triangle
        return;
    Side first, second;
    side_init(&first, a, b, 1, closest, query);
    side_init(&second, b, a, -1, separation_flipped(closest), query);
    add_concave_edge_contact(&first, query, found);
    add_concave_edge_contact(&second, query, found);
    size_t before = found->points.count;
    const Side *reference =
        first.is_at_seam || alignment(&first) >= alignment(&second) - 1e-12 ? &first : &second;
    if (reference->feature.count > 2)
        add_face_contacts(reference, query, found);
    if (overlap || (first.state == SUPPORTING && second.state == SUPPORTING))
        add_edge_contacts(&first, before, query, found);
}
