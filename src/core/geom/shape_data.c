// Mass properties of meshes and compounds, and their distance, ray and support queries.
#include "core/geom/shape_data.h"

#include "core/math/mat3.h"

// Sums of m, m r and m r r^T, with r from some point near the body, which keeps them precise.
typedef struct {
    double mass;
    Vec3 first;
    Mat3 second;
} MassMoments;

static void add_mass(MassMoments *sum, double mass, Vec3 centre, Mat3 covariance) {
    sum->mass += mass;
    sum->first = vec3_add_scaled(sum->first, centre, mass);
    sum->second = mat3_add_scaled(sum->second,
                                  mat3_add_scaled(covariance, mat3_outer(centre, centre), 1), mass);
}

// A triangle or a tetrahedron with n vertices has, about its centroid, the covariance of equal
// masses at its vertices, divided by n + 1.
static void add_simplex(MassMoments *sum, double mass, const Vec3 *corners, int count) {
    Vec3 centre = {0};
    for (int k = 0; k < count; k++)
        centre = vec3_add_scaled(centre, corners[k], 1.0 / count);
    Mat3 covariance = {0};
    for (int k = 0; k < count; k++) {
        Vec3 arm = vec3_sub(corners[k], centre);
        covariance = mat3_add_scaled(covariance, mat3_outer(arm, arm), 1.0 / (count * (count + 1)));
    }
    add_mass(sum, mass, centre, covariance);
}

static MassMoments moments_of_mesh(const TriMesh *surface, double thickness, Vec3 origin) {
    MassMoments sum = {0};
    for (size_t i = 0; i < surface->mesh.triangles.count; i++) {
        Facet facet = mesh_facet(&surface->mesh, i);
        Vec3 corners[4] = {vec3_sub(facet.at[0], origin), vec3_sub(facet.at[1], origin),
                           vec3_sub(facet.at[2], origin)};
        Vec3 normal = facet_normal(&facet);
        if (surface->closed) {
            add_simplex(&sum, vec3_dot(corners[0], normal) / 6, corners, 4);
            continue;
        }
        double volume = vec3_length(normal) / (surface->doubled ? 4 : 2) * thickness;
        add_simplex(&sum, volume, corners, 3);
        normal = vec3_normalize(normal);
        sum.second = mat3_add_scaled(sum.second, mat3_outer(normal, normal),
                                     volume * thickness * thickness / 12);
    }
    return sum;
}

static void set_mass_properties(ShapeData *data, MassMoments sum, Vec3 origin) {
    Vec3 centre = vec3_scale(sum.first, 1 / sum.mass);
    Mat3 covariance =
        mat3_add_scaled(mat3_scale(sum.second, 1 / sum.mass), mat3_outer(centre, centre), -1);
    data->centre = vec3_add(origin, centre);
    data->inertia = mat3_eigen(mat3_inertia_from_covariance(covariance), &data->principal_axes);
    data->inertia = vec3_max(data->inertia, vec3_splat(1e-12 * vec3_max_component(data->inertia)));
}

static ShapeData *from_surface(Mesh *mesh, double thickness, bool keeps_origin, Pool *pool) {
    ShapeData *data = memory_new(1, sizeof *data);
    TriMesh *surface = &data->surface;
    if (!trimesh_connect(surface, mesh)) {
        shape_data_destroy(data);
        return NULL;
    }
    Vec3 *points = surface->mesh.points.items;
    MassMoments sum = moments_of_mesh(surface, thickness, points[0]);
    set_mass_properties(data, sum, points[0]);
    data->volume = sum.mass;
    if (keeps_origin)
        data->centre = vec3_splat(0);
    for (size_t i = 0; i < surface->mesh.points.count; i++) {
        points[i] = vec3_sub(points[i], data->centre);
        data->half = vec3_max(data->half, vec3_abs(points[i]));
        data->bounding_radius = scalar_max(data->bounding_radius, vec3_length(points[i]));
    }
    double padding = surface->closed ? 0 : thickness / 2;
    data->half = vec3_add(data->half, vec3_splat(padding));
    data->bounding_radius += padding;
    trimesh_finish(surface, thickness, data->volume, pool);
    return data;
}

// Whether the surface folds inward at some edge. It rules out most meshes without finding a hull.
static bool has_reflex_edge(const TriMesh *surface, double tolerance) {
    for (size_t i = 0; i < surface->opposite.count; i++) {
        Facet facet = mesh_facet(&surface->mesh, i);
        Vec3 normal = facet_normal(&facet);
        for (int k = 0; k < 3; k++) {
            uint32_t opposite = surface->opposite.items[i].at[k];
            if (opposite == NO_VERTEX)
                continue;
            Vec3 arm = vec3_sub(surface->mesh.points.items[opposite], facet.at[k]);
            Vec3 other_normal = vec3_cross(arm, vec3_sub(facet.at[(k + 1) % 3], facet.at[k]));
            if (vec3_dot(arm, normal) >
                tolerance * (vec3_length(normal) + vec3_length(other_normal)))
                return true;
        }
    }
    return false;
}

// NULL unless the mesh fills its hull.
static Hull *hull_if_convex(const ShapeData *data) {
    const TriMesh *surface = &data->surface;
    double tolerance = 2 * HULL_TOLERANCE * vec3_length(data->half), volume = 0, area = 0;
    if (!surface->closed || has_reflex_edge(surface, tolerance))
        return NULL;
    Hull *hull = hull_from_points(surface->mesh.points.items, surface->mesh.points.count);
    for (uint32_t i = 0; hull && i < hull->edge_count; i++) {
        const HullFace *face = &hull->faces[hull->edges[i].face];
        double swept = vec3_dot(face->normal, vec3_cross(hull->vertices[hull->edges[i].origin],
                                                         hull->vertices[hull_edge_end(hull, i)])) /
                       2;
        area += swept;
        volume += swept * face->offset / 3;
    }
    if (fabs(volume - data->volume) <= 2 * tolerance * area)
        return hull;
    free(hull);
    return NULL;
}

ShapeData *shape_data_from_mesh(Mesh *mesh, double thickness, Pool *pool) {
    ShapeData *data = from_surface(mesh, thickness, false, pool);
    if (data)
        data->hull = hull_if_convex(data);
    return data;
}

// Its unit is not known, so a sheet's thickness follows from its size.
ShapeData *shape_data_about_origin(Mesh *mesh, Pool *pool) {
    Aabb3d bounds = AABB3D_EMPTY;
    for (size_t i = 0; i < mesh->points.count; i++)
        bounds = aabb3d_union(bounds, (Aabb3d){mesh->points.items[i], mesh->points.items[i]});
    return from_surface(mesh, 1e-6 * aabb3d_diagonal(bounds), true, pool);
}

static ShapeData *from_points(const Vec3 *points, size_t count, bool keeps_origin) {
    Hull *hull = hull_from_points(points, count);
    if (!hull)
        return NULL;
    Mesh mesh = hull_mesh(hull);
    ShapeData *data = from_surface(&mesh, 0, keeps_origin, NULL);
    if (data && data->surface.closed) {
        hull_translate(hull, vec3_negate(data->centre));
        data->hull = hull;
        return data;
    }
    if (data)
        shape_data_destroy(data);
    free(hull);
    return NULL;
}

ShapeData *shape_data_from_points(const Vec3 *points, size_t count) {
    return from_points(points, count, false);
}

ShapeData *shape_data_hull_about_origin(const Vec3 *points, size_t count) {
    return from_points(points, count, true);
}

ShapeData *shape_data_from_parts(const Part *parts, size_t count) {
    ShapeData *data = memory_new(1, sizeof *data);
    MassMoments sum = {0};
    Vec3 origin = parts[0].pose.position;
    for (const Part *part = parts; part < parts + count; part++) {
        Vec3 inertia = shape_inertia(part->shape);
        Vec3 covariance = vec3_sub(vec3_splat(vec3_dot(inertia, vec3_splat(0.5))), inertia);
        Quat axes = quat_mul(part->pose.orientation, shape_principal_axes(part->shape));
        add_mass(&sum, part->mass, vec3_sub(part->pose.position, origin),
                 mat3_from_eigen(axes, covariance));
        data->volume += shape_volume(part->shape);
    }
    set_mass_properties(data, sum, origin);
    for (size_t i = 0; i < count; i++) {
        Part part = parts[i];
        part.pose.position = vec3_sub(part.pose.position, data->centre);
        Aabb3d box = shape_bounds(part.shape, part.pose);
        data->half = vec3_max(data->half, vec3_max(vec3_negate(box.min), box.max));
        data->bounding_radius =
            scalar_max(data->bounding_radius,
                       vec3_length(part.pose.position) + shape_bounding_radius(part.shape));
        ARRAY_PUSH(data->parts, part);
    }
    data->bounding_radius = scalar_min(data->bounding_radius, vec3_length(data->half));
    return data;
}

void shape_data_destroy(ShapeData *data) {
    trimesh_free(&data->surface);
    free(data->parts.items);
    free(data->hull);
    free(data);
}

double shape_data_distance(Shape shape, Vec3 point, Vec3 *normal) {
    double scale = shape_data_scale(shape), min_distance = INFINITY;
    if (!shape.shape_data->parts.count)
        return scale *
               trimesh_distance(&shape.shape_data->surface, vec3_scale(point, 1 / scale), normal);
    *normal = PLANE_NORMAL;
    for (size_t i = 0; i < shape.shape_data->parts.count; i++) {
        Part part = shape_part(shape, i);
        Vec3 local = pose_body_from_world(part.pose, point);
        double distance = shape_distance(part.shape, local);
        if (distance < min_distance) {
            min_distance = distance;
            *normal = quat_rotate(part.pose.orientation, shape_normal(part.shape, local));
        }
    }
    return min_distance;
}

double shape_data_ray_cast(Shape shape, Vec3 origin, Vec3 unit_direction) {
    double scale = shape_data_scale(shape), first = INFINITY;
    if (!shape.shape_data->parts.count)
        return scale * trimesh_ray_cast(&shape.shape_data->surface, vec3_scale(origin, 1 / scale),
                                        unit_direction)
                           .first;
    for (size_t i = 0; i < shape.shape_data->parts.count; i++) {
        Part part = shape_part(shape, i);
        first =
            scalar_min(first, shape_ray_cast(part.shape, pose_body_from_world(part.pose, origin),
                                             quat_unrotate(part.pose.orientation, unit_direction)));
    }
    return first;
}

double shape_data_support(Shape shape, Vec3 direction) {
    const TriMesh *surface = &shape.shape_data->surface;
    if (shape.kind == SHAPE_HULL) {
        const Hull *hull = shape.shape_data->hull;
        return shape_data_scale(shape) *
               vec3_dot(hull->vertices[hull_support_vertex(hull, direction, 0)], direction);
    }
    if (!shape.shape_data->parts.count)
        return shape_data_scale(shape) *
               (trimesh_support(surface, direction) + (surface->closed ? 0 : surface->skin));
    double furthest = -INFINITY;
    for (size_t i = 0; i < shape.shape_data->parts.count; i++) {
        Part part = shape_part(shape, i);
        furthest =
            scalar_max(furthest, vec3_dot(part.pose.position, direction) +
                                     shape_support(part.shape, part.pose.orientation, direction));
    }
    return furthest;
}
