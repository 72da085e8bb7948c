// A sphere on a mesh that is drawn smooth. Its centre is projected along the interpolated normal
// (Kobbelt, Vorsatz and Seidel, 1999), which is continuous across edges, onto the surface of Phong
// tessellation (Boubekeur and Alexa, 2008), to which that normal is nearly perpendicular.
#include "core/geom/trimesh_boundary.h"
#include "physics/collide/mesh_contacts.h"

// A region stays faceted if its smooth surface would stray visibly from the triangles, as a floor
// that meets a gentle ramp would: by more than these fractions of both the sphere's radius and the
// mesh's size.
#define MAX_BULGE_OF_RADIUS 0.2
#define MAX_BULGE_OF_MESH 0.004

// So does one that would stand out toward the sphere, which would then hit what it is seen to miss,
// by more than this fraction of its radius.
#define MAX_STANDOFF 0.005

// Near a centre of curvature, as in the neck of a funnel, the projection shrinks triangles to less
// than this fraction of their area, and the sphere touches all round.
#define MIN_AREA_RATIO 0.02

// Corner normals that differ by over a degree across an edge make a crease.
#define CREASE_COSINE 0.9998

#define FAR_OUTSIDE (-0.5) // a barycentric coordinate

enum { PROJECTION_STEPS = 3 };

// In the mesh's units.
static double bulge_limit(double radius, double size, double scale) {
    return scalar_max(MAX_BULGE_OF_RADIUS * radius, MAX_BULGE_OF_MESH * size) / scale;
}

bool mesh_is_smooth_for(const Shape *mesh, double radius) {
    double scale = shape_data_scale(*mesh);
    return mesh->shape_data->surface.min_bulge <=
           (mesh->shape_data->hull ? MAX_STANDOFF * radius / scale
                                   : bulge_limit(radius, vec3_max_component(mesh->half), scale));
}

// As seen from the side that the sphere is on.
typedef struct {
    Facet facet, normals;
    Vec3 front;
    double height; // of the sphere's centre
    bool is_back;
} CurvedTriangle;

static Vec3 corner_normal(const Mesh *mesh, uint32_t triangle, uint32_t vertex) {
    const uint32_t *at = mesh->triangles.items[triangle].at;
    size_t corner = at[0] == vertex ? 0 : at[1] == vertex ? 1 : 2;
    return vec3_from(mesh->normals.items[3 * (size_t)triangle + corner]);
}

// Fails behind a closed mesh's triangle.
static bool load_curved(const TriMesh *surface, uint32_t index, Vec3 centre,
                        CurvedTriangle *triangle) {
    triangle->facet = mesh_facet(&surface->mesh, index);
    Vec3 front = vec3_normalize(facet_normal(&triangle->facet));
    double height = vec3_dot(vec3_sub(centre, triangle->facet.at[0]), front);
    triangle->front = vec3_scale(front, copysign(1, height));
    triangle->height = fabs(height);
    triangle->is_back = height < 0;
    for (size_t k = 0; k < 3; k++) {
        Vec3 normal = vec3_from(surface->mesh.normals.items[3 * (size_t)index + k]);
        triangle->normals.at[k] =
            vec3_scale(normal, copysign(1, vec3_dot(normal, triangle->front)));
    }
    return height > 0 || (height < 0 && !surface->closed);
}

// Finds the barycentric coordinates whose normal passes through the centre, by moving the triangle
// along its corners' normals until it holds the centre.
static bool project(const CurvedTriangle *triangle, Vec3 centre, Vec3 *weights) {
    Vec3 flat = facet_normal(&triangle->facet);
    *weights = vec3_splat(1.0 / 3);
    for (int step = 0; step < PROJECTION_STEPS; step++) {
        double cosine = vec3_dot(facet_point(&triangle->normals, *weights), triangle->front);
        Facet moved;
        for (int k = 0; k < 3; k++)
            moved.at[k] =
                vec3_add_scaled(vec3_sub(triangle->facet.at[k], centre), triangle->normals.at[k],
                                triangle->height / scalar_max(cosine, 0.5));
        Vec3 normal = facet_normal(&moved);
        if (vec3_dot(normal, flat) <= MIN_AREA_RATIO * vec3_dot(flat, flat) ||
            vec3_dot(vec3_sub(moved.at[1], moved.at[0]),
                     vec3_sub(triangle->facet.at[1], triangle->facet.at[0])) <= 0)
            return false;
        *weights = vec3_scale((Vec3){vec3_dot(vec3_cross(moved.at[1], moved.at[2]), normal),
                                     vec3_dot(vec3_cross(moved.at[2], moved.at[0]), normal),
                                     vec3_dot(vec3_cross(moved.at[0], moved.at[1]), normal)},
                              1 / vec3_dot(normal, normal));
        if (vec3_min_component(*weights) < FAR_OUTSIDE)
            break;
    }
    return true;
}

// From the flat triangle to the smooth surface: halfway to the corners' tangent planes.
static Vec3 bulge_at(const CurvedTriangle *triangle, Vec3 weights) {
    Vec3 point = facet_point(&triangle->facet, weights), bulge = {0};
    for (int k = 0; k < 3; k++) {
        Vec3 normal = triangle->normals.at[k];
        double depth = vec3_dot(vec3_sub(triangle->facet.at[k], point), normal);
        bulge = vec3_add_scaled(bulge, normal, vec3_at(weights, k) * depth / 2);
    }
    return bulge;
}

// Whether the coordinates lie beyond a crease or the mesh's boundary.
static bool is_beyond_crease(const TriMesh *surface, uint32_t triangle, Vec3 weights) {
    const Mesh *mesh = &surface->mesh;
    for (int edge = 0; edge < 3; edge++) {
        if (vec3_at(weights, (edge + 2) % 3) >= 0)
            continue;
        EdgeNeighbours neighbours = trimesh_edge_neighbours(surface, triangle, edge);
        for (int k = 0; k < 2; k++) {
            uint32_t vertex = mesh->triangles.items[triangle].at[(edge + k) % 3];
            if (neighbours.count != 1 ||
                fabs(vec3_dot(corner_normal(mesh, triangle, vertex),
                              corner_normal(mesh, neighbours.triangle, vertex))) < CREASE_COSINE)
                return true;
        }
    }
    return false;
}

typedef struct {
    const MeshInstance *mesh;
    const ConvexPiece *sphere;
    Vec3 centre; // in the mesh's frame
    ContactQuery query;
    MeshScratch *found;
    double least_gap; // of the smooth contacts, within the margin or not
    double distance;  // to the nearest point of the smooth surface, at most
    Vec3 nearest;
} SmoothQuery;

// For a point of the smooth surface, in the mesh's frame.
static void add_smooth_contact(SmoothQuery *smooth, Vec3 point, Vec3 normal) {
    const Convex *sphere = &smooth->sphere->convex;
    double gap = smooth->mesh->scale * vec3_dot(vec3_sub(smooth->centre, point), normal) -
                 sphere->radius - mesh_padding(smooth->mesh);
    normal = mat3_apply(&smooth->mesh->rotation, normal);
    add_contact(smooth->found, vec3_add_scaled(sphere->centre, normal, -sphere->radius - gap / 2),
                normal, gap, smooth->query);
    smooth->least_gap = scalar_min(smooth->least_gap, gap);
}

// As a flat triangle, moved by `bulge` in the mesh's frame.
static void collide_flat(const SmoothQuery *smooth, uint32_t index, Vec3 bulge) {
    MeshInstance moved = *smooth->mesh;
    moved.position = world_from_mesh(&moved, bulge);
    ConvexPiece triangle;
    load_triangle(&moved, index, &triangle);
    collide_triangle(&triangle, smooth->sphere, smooth->query, smooth->found);
}

static Bulge region_bulge(const TriMesh *surface, uint32_t triangle) {
    const uint32_t *at = surface->mesh.triangles.items[triangle].at;
    const Bulge *bulges = surface->bulges.items;
    return bulge_union(bulge_union(bulges[at[0]], bulges[at[1]]), bulges[at[2]]);
}

static void collide_curved(SmoothQuery *smooth, uint32_t index, const CurvedTriangle *triangle,
                           double max_bulge) {
    Vec3 weights;
    bool is_projected = project(triangle, smooth->centre, &weights);
    bool is_inside = is_projected && vec3_min_component(weights) >= -1e-5;
    bool is_at_crease =
        is_projected && !is_inside && is_beyond_crease(smooth->mesh->surface, index, weights);
    if (is_projected && !is_at_crease && vec3_min_component(weights) < FAR_OUTSIDE)
        return;
    Vec3 at = is_inside ? weights : facet_closest_barycentrics(&triangle->facet, smooth->centre);
    Vec3 bulge = bulge_at(triangle, at), point = vec3_add(facet_point(&triangle->facet, at), bulge);
    if (is_inside)
        add_smooth_contact(smooth, point, vec3_normalize(facet_point(&triangle->normals, at)));
    else if (!is_projected || is_at_crease)
        collide_flat(smooth, index, is_at_crease ? bulge : vec3_splat(0));
    double distance = vec3_distance(point, smooth->centre) + max_bulge;
    smooth->nearest = distance < smooth->distance ? point : smooth->nearest;
    smooth->distance = scalar_min(smooth->distance, distance);
}

void collide_smooth_mesh(const MeshInstance *mesh, const ConvexPiece *sphere, ContactQuery query,
                         MeshScratch *found) {
    SmoothQuery smooth = {mesh,    sphere, mesh_from_world(mesh, sphere->convex.centre),
                          query,   found,  INFINITY,
                          INFINITY};
    double limit = bulge_limit(sphere->convex.radius, mesh->size, mesh->scale);
    for (size_t i = 0; i < found->indices.count; i++) {
        uint32_t index = found->indices.items[i];
        Bulge bulge = region_bulge(mesh->surface, index);
        CurvedTriangle triangle;
        bool faces_sphere = load_curved(mesh->surface, index, smooth.centre, &triangle);
        double standoff = mesh->scale * (triangle.is_back ? bulge.back : bulge.front);
        if (bulge_size(bulge) == 0 || bulge_size(bulge) > limit ||
            standoff > MAX_STANDOFF * sphere->convex.radius)
            collide_flat(&smooth, index, vec3_splat(0));
        else if (faces_sphere)
            collide_curved(&smooth, index, &triangle, bulge_size(bulge));
    }
    // Where normals are irregular, the projections can leave a hole, which the nearest point fills.
    for (size_t i = 0; i < found->points.count; i++)
        smooth.least_gap = scalar_min(smooth.least_gap, found->points.items[i].gap);
    double gap = mesh->scale * smooth.distance - sphere->convex.radius - mesh_padding(mesh);
    if (gap < scalar_min(smooth.least_gap, query.margin) - query.slop)
        add_smooth_contact(&smooth, smooth.nearest,
                           vec3_normalize(vec3_sub(smooth.centre, smooth.nearest)));
}
