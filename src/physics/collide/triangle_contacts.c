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

static bool has_higher_neighbour(const TriMesh *surface, uint32_t vertex, Vec3 direction,
                                 double angle) {
    const Vec3 *core = trimesh_core(surface);
    FOR_EACH_IN_RING(other, surface, vertex) {
        for (int k = 0; k < 3; k++)
            if (rises(vec3_sub(core[surface->mesh.triangles.items[*other].at[k]], core[vertex]),
                      direction, angle))
                return true;
    }
    return false;
}

// Whether a triangle is locally its mesh's support feature in a direction, to within an angle. The
// back of a closed mesh's never is.
static bool is_supporting(const ConvexPiece *piece, Vec3 direction, double angle) {
    if (!piece->mesh)
        return true;
    const TriMesh *surface = piece->mesh->surface;
    direction = mat3_apply_transposed(&piece->mesh->rotation, direction);
    const Vec3 *core = trimesh_core(surface);
    Triangle triangle = surface->mesh.triangles.items[piece->triangle];
    Facet facet = facet_of(core, triangle);
    double facing = vec3_dot(vec3_normalize(facet_normal(&facet)), direction);
    if (surface->closed && facing < -FLAT_ANGLE)
        return false;
    if (fabs(facing) > 1 - angle * angle / 2)
        return true;
    int top = 0;
    for (int k = 1; k < 3; k++)
        top = vec3_dot(vec3_sub(facet.at[k], facet.at[top]), direction) > 0 ? k : top;
    Vec3 support = facet.at[top];
    bool next_ties = !rises(vec3_sub(support, facet.at[(top + 1) % 3]), direction, angle);
    if (!next_ties && rises(vec3_sub(support, facet.at[(top + 2) % 3]), direction, angle))
        return !has_higher_neighbour(surface, triangle.at[top], direction, angle);
    int edge = next_ties ? top : (top + 2) % 3;
    uint32_t opposite = surface->opposite.items[piece->triangle].at[edge];
    Vec3 along = vec3_normalize(vec3_sub(facet.at[(edge + 1) % 3], facet.at[edge]));
    return opposite == NO_VERTEX ||
           !rises(vec3_reject(vec3_sub(core[opposite], support), along), direction, angle);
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
    bool supports, is_at_seam;
    Feature feature;
} Side;

static void side_init(Side *side, const ConvexPiece *own, const ConvexPiece *other, double sign,
                      Separation closest, ContactQuery query) {
    side->own = own;
    side->other = other;
    side->sign = sign;
    side->closest = closest;
    side->is_at_seam = is_continued(own, closest.witness, closest.normal);
    side->supports = !side->is_at_seam && is_supporting(own, closest.normal, SAME_ANGLE);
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

// Clips the other piece to this one's face. At a seam, the face reaches over the groove between the
// two solids' cores.
static void add_face_contacts(const Side *side, ContactQuery query, MeshScratch *found) {
    Vec3 normal = side->feature.normal, down = vec3_negate(normal);
    if (!is_supporting(side->own, normal, FLAT_ANGLE) ||
        !is_supporting(side->other, down, FLAT_ANGLE + query.max_rotation))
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

// A convex shape's lowest point above a triangle's plane, on the side that the normal points to.
typedef struct {
    Vec3 normal, point;
    double height, gap; // between the cores, and between the surfaces
} Lowest;

static Lowest lowest_above(const ConvexPiece *a, const Convex *b, double side) {
    Vec3 normal = vec3_scale(front_of(a), side), point = convex_support(b, vec3_negate(normal));
    double height = vec3_dot(vec3_sub(point, a->convex.centre), normal);
    return (Lowest){normal, point, height, height - a->convex.radius - b->radius};
}

// A point that slides down toward a concave edge hits the face beyond before that is the closest
// feature, so it needs a speculative contact there.
static void add_lowest(const ConvexPiece *a, const Convex *b, Lowest lowest, ContactQuery query,
                       MeshScratch *found) {
    MeshTriangle face = {a->mesh, a->triangle, .facet = a->convex.facet, front_of(a)};
    if (faces_point(&face, lowest.point, lowest.gap > 0, query) &&
        !is_buried(a, vec3_add_scaled(lowest.point, lowest.normal, -lowest.height)))
        add_contact(found,
                    vec3_add_scaled(lowest.point, lowest.normal, -b->radius - lowest.gap / 2),
                    lowest.normal, lowest.gap, query);
}

// If the axis of minimum penetration is an internal edge's, a triangle's face normal is used.
static Separation avoid_internal_edges(const ConvexPiece *a, const ConvexPiece *b,
                                       Separation deepest) {
    Vec3 middle = vec3_add_scaled(deepest.witness, deepest.normal, deepest.distance / 2);
    Separation best = deepest;
    double widest = -INFINITY;
    bool both_support = true;
    for (int k = 0; k < 1 + (b->mesh != NULL); k++) {
        const ConvexPiece *piece = k ? b : a;
        Vec3 outward = vec3_scale(deepest.normal, 1 - 2 * k);
        both_support &=
            is_supporting(piece, outward, FLAT_ANGLE) && !is_continued(piece, middle, outward);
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
    return both_support ? deepest : best;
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

// On a hollow side, only the face can be touched, which needs no GJK.
static void collide_hollow(const ConvexPiece *a, const Convex *b, Lowest lowest, ContactQuery query,
                           MeshScratch *found) {
    Feature face, incident;
    Patch patch;
    patch_clear(&patch);
    convex_feature(b, vec3_negate(lowest.normal), slopes_within_reach(query), &incident);
    if (incident.count > 1) {
        convex_feature(&a->convex, lowest.normal, slopes_within_reach(query), &face);
        patch_clip(&patch, &face, &incident, lowest.normal, query);
    }
    if (!patch.count)
        add_lowest(a, b, lowest, query, found);
    for (int k = 0; k < patch.count; k++)
        add_contact(found, patch.points[k].position, lowest.normal, patch.points[k].gap, query);
    found->rim_area += patch.rim_area;
}

// For a convex shape whose centre is on this side. Returns whether the triangle has no other
// contacts.
static bool collide_face(const ConvexPiece *a, const Convex *b, double side, ContactQuery query,
                         MeshScratch *found) {
    const TriMesh *surface = a->mesh->surface;
    if (side < 0 && surface->closed) // what is wholly behind it cannot touch it first
        return lowest_above(a, b, side).height > b->radius;
    Lowest lowest = lowest_above(a, b, side);
    if (lowest.height <= 0 || lowest.gap > query.margin)
        return lowest.height > 0;
    bool is_hollow =
        trimesh_cones(surface)->hollow_sides[a->triangle] & (side > 0 ? HOLLOW_FRONT : HOLLOW_BACK);
    if (is_hollow)
        collide_hollow(a, b, lowest, query, found);
    else if (lowest.gap > 0)
        add_lowest(a, b, lowest, query, found);
    return is_hollow;
}

void collide_triangle(const ConvexPiece *a, const ConvexPiece *b, ContactQuery query,
                      MeshScratch *found) {
    double range = a->convex.radius + b->convex.radius + query.margin;
    Vec3 front = facet_normal(&a->convex.facet);
    double height = vec3_dot(vec3_sub(b->convex.centre, a->convex.centre), front);
    if (!b->mesh && collide_face(a, &b->convex, copysign(1, height), query, found))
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

    size_t before = found->points.count;
    const Side *reference =
        first.is_at_seam || alignment(&first) >= alignment(&second) - 1e-12 ? &first : &second;
    if (reference->feature.count > 2)
        add_face_contacts(reference, query, found);
    if (overlap || (first.supports && second.supports))
        add_edge_contacts(&first, before, query, found);
}
