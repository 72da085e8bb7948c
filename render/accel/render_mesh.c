// Builds and refits a RenderMesh, and interpolates its surface at a hit.
#include "render/accel/render_mesh.h"

#include "core/geom/bvh_bounds.h"

static Facet triangle_at_time(const MeshVertex *vertices, const uint32_t at[3], double t) {
    Facet triangle;
    for (int k = 0; k < 3; k++)
        triangle.at[k] = vec3_add_scaled(vec3_from(vertices[at[k]].position),
                                         vec3_from(vertices[at[k]].velocity), t);
    return triangle;
}

static void set_triangles(RenderMesh *render_mesh) {
    const Mesh *mesh = render_mesh->rest;
    const MeshVertex *vertices = render_mesh->vertices.items;
    ALIGNED_RESIZE(render_mesh->triangles, mesh->triangles.count);
    for (size_t i = 0; i < mesh->triangles.count; i++) {
        const uint32_t *at = mesh->triangles.items[i].at;
        MeshTriangle *triangle = &render_mesh->triangles.items[i];
        *triangle = (MeshTriangle){{at[0], at[1], at[2]}};
        if (render_mesh->segments)
            continue;
        Facet facet = {{vec3_from(vertices[at[0]].position), vec3_from(vertices[at[1]].position),
                        vec3_from(vertices[at[2]].position)}};
        triangle->normal = float3_from(vec3_normalize(facet_normal(&facet)));
    }
}

// Of a ball's least radius to its greatest.
#define MIN_ROUNDNESS 0.97

static bool is_ball(const RenderMesh *mesh) {
    double least = INFINITY, greatest = 0;
    for (size_t i = 0; i < mesh->rest->triangles.count && least >= MIN_ROUNDNESS * greatest; i++) {
        Facet triangle = triangle_at_time(mesh->vertices.items, mesh->triangles.items[i].at, 0);
        Vec3 sum = vec3_add(triangle.at[0], vec3_add(triangle.at[1], triangle.at[2]));
        least = scalar_min(least, vec3_length(sum) / 3);
        greatest = scalar_max(greatest, vec3_length(triangle.at[0]));
    }
    return mesh->closed && least >= MIN_ROUNDNESS * greatest;
}

bool mesh_has_uvs(const Mesh *mesh) {
    const Uv *uvs = mesh->uvs[0].items;
    for (size_t i = 1; i < mesh->uvs[0].count; i++)
        if (uvs[i].u != uvs->u || uvs[i].v != uvs->v)
            return true;
    return false;
}

void render_mesh_build_rigid(RenderMesh *render_mesh, const Mesh *mesh, const Bvh *bvh,
                             bool needs_wide_bvh) {
    render_mesh->rest = mesh;
    render_mesh->bvh = bvh;
    render_mesh->has_uvs = mesh_has_uvs(mesh);
    ALIGNED_RESIZE(render_mesh->vertices, mesh->points.count);
    for (size_t i = 0; i < mesh->points.count; i++)
        render_mesh->vertices.items[i] = (MeshVertex){float3_from(mesh->points.items[i])};
    set_triangles(render_mesh);
    render_mesh->is_ball = is_ball(render_mesh);
    if (needs_wide_bvh)
        wide_bvh_build(&render_mesh->wide, bvh, NULL);
}

static BvhBounds vertex_bounds(const MeshVertex *vertex) {
    BvhVector from, by;
    memcpy(&from, vertex, sizeof from);
    memcpy(&by, (const char *)vertex + offsetof(MeshVertex, velocity), sizeof by);
    return bvh_bounds_union((BvhBounds){from, from}, (BvhBounds){from + by, from + by});
}

void render_mesh_refit(RenderMesh *render_mesh, const Bvh *bvh, const WideBvh *wide) {
    size_t count = render_mesh->rest->points.count;
    const MeshVertex *vertices = render_mesh->vertices.items;
    BvhBounds *boxes = memory_require(malloc(count * sizeof *boxes));
    for (size_t i = 0; i < count; i++) {
        BvhBounds box = vertex_bounds(&vertices[i]);
        for (size_t segment = 1; segment < (size_t)render_mesh->segments; segment++)
            box = bvh_bounds_union(box, vertex_bounds(&vertices[segment * count + i]));
        boxes[i] = box;
    }
    Bvh *refitted = &render_mesh->refitted;
    ARRAY_RESIZE(refitted->items, bvh->items.count);
    ARRAY_COPY(refitted->nodes, bvh->nodes);
    for (size_t i = 0; i < bvh->items.count; i++) {
        BvhItem *item = &refitted->items.items[i];
        item->id = bvh->items.items[i].id;
        const uint32_t *at = render_mesh->rest->triangles.items[item->id].at;
        bvh_bounds_store(
            bvh_bounds_union(boxes[at[0]], bvh_bounds_union(boxes[at[1]], boxes[at[2]])),
            &item->box);
    }
    free(boxes);
    bvh_refit(refitted);
    set_triangles(render_mesh);
    render_mesh->wide.members.count = 0;
    if (wide)
        wide_bvh_refit(&render_mesh->wide, wide, refitted);
}

// Of its box's. Most rays toward the box of a fuller mesh hit it, and those are less noisy.
#define MAX_SPARSE_AREA 0.4

void render_mesh_weigh_triangles(RenderMesh *mesh) {
    const MeshVertex *vertices =
        mesh->vertices.items + (size_t)(mesh->segments / 2) * mesh->rest->points.count;
    ARRAY_RESIZE(mesh->by_area.pmf, mesh->rest->triangles.count);
    double total = 0, squares = 0;
    for (size_t i = 0; i < mesh->by_area.pmf.count; i++) {
        const uint32_t *at = mesh->triangles.items[i].at;
        Vec3 first = vec3_from(vertices[at[0]].position);
        double area =
            vec3_length(vec3_cross(vec3_sub(vec3_from(vertices[at[1]].position), first),
                                   vec3_sub(vec3_from(vertices[at[2]].position), first))) /
            2;
        double radiance =
            mesh->emissions ? vec3_dot(vec3_from(mesh->emissions[i]), vec3_splat(1.0 / 3)) : 1;
        mesh->by_area.pmf.items[i] = (float)(area * radiance);
        total += area * radiance;
        squares += area * radiance * radiance;
    }
    mesh->radiance = total > 0 ? (float)(squares / total) : 0;
    mesh->area = total > 0 ? (float)(total / (squares / total)) : 0;
    Aabb3d box = aabb_to_aabb3d(&mesh->bvh->nodes.items->box);
    Vec3 half = vec3_max(vec3_abs(box.min), vec3_abs(box.max));
    double box_area = 8 * (half.x * half.y + half.y * half.z + half.z * half.x);
    if (!mesh->emissions && total * (mesh->closed ? 1 : 2) > MAX_SPARSE_AREA * box_area)
        mesh->by_area.pmf.count = 0;
    distribution1d_build(&mesh->by_area);
}

void render_mesh_free(RenderMesh *render_mesh) {
    distribution1d_free(&render_mesh->by_area);
    wide_bvh_free(&render_mesh->wide);
    free(render_mesh->triangles.storage.items);
    free(render_mesh->vertices.storage.items);
    free(render_mesh->normal_matrices.items);
    free(render_mesh->tangents);
    bvh_free(&render_mesh->refitted);
    *render_mesh = (RenderMesh){0};
}

// Rounding may have put the point a little outside.
static Vec3 barycentrics_of(const Facet *triangle, Vec3 geometric_normal, Vec3 point) {
    Vec3 a = vec3_sub(triangle->at[0], point), b = vec3_sub(triangle->at[1], point),
         c = vec3_sub(triangle->at[2], point);
    Vec3 areas = {vec3_dot(vec3_cross(b, c), geometric_normal),
                  vec3_dot(vec3_cross(c, a), geometric_normal),
                  vec3_dot(vec3_cross(a, b), geometric_normal)};
    areas = vec3_max(areas, vec3_splat(1e-100));
    return vec3_scale(areas, 1 / (areas.x + areas.y + areas.z));
}

static Vec3 transform_normal(const NormalMatrix *normal_matrix, Vec3 normal) {
    Mat3 matrix = {{vec3_from(normal_matrix->column[0]), vec3_from(normal_matrix->column[1]),
                    vec3_from(normal_matrix->column[2])}};
    return vec3_normalize(mat3_apply(&matrix, normal));
}

MeshInteraction render_mesh_interaction(const RenderMesh *render_mesh, uint32_t index, Vec3 point,
                                        float time) {
    const Mesh *rest = render_mesh->rest;
    const uint32_t *at = render_mesh->triangles.items[index].at;
    float segment_time = time * render_mesh->segments_per_slice;
    size_t segment = (size_t)segment_time;
    Facet triangle = triangle_at_time(render_mesh->vertices.items + segment * rest->points.count,
                                      at, segment_time - (float)segment);
    MeshInteraction interaction = {.geometric_normal =
                                       render_mesh->segments
                                           ? vec3_normalize(facet_normal(&triangle))
                                           : vec3_from(render_mesh->triangles.items[index].normal)};
    Vec3 barycentrics = interaction.barycentrics =
        barycentrics_of(&triangle, interaction.geometric_normal, point);
    for (int k = 0; k < 3; k++) {
        double weight = vec3_at(barycentrics, k);
        Vec3 normal = vec3_from(rest->normals.items[3 * (size_t)index + (size_t)k]);
        if (render_mesh->normal_matrices.count) {
            interaction.rest_point =
                vec3_add_scaled(interaction.rest_point, rest->points.items[at[k]], weight);
            interaction.rest_normal = vec3_add_scaled(interaction.rest_normal, normal, weight);
            normal = transform_normal(&render_mesh->normal_matrices.items[at[k]], normal);
        }
        // A file's normals may point to either side.
        double cosine = vec3_dot(normal, interaction.geometric_normal);
        interaction.normal =
            vec3_add_scaled(interaction.normal, normal, cosine < 0 ? -weight : weight);
        interaction.is_reversed = cosine < 0;
        double rise = weight * cosine * vec3_dot(vec3_sub(triangle.at[k], point), normal);
        interaction.terminator_offset[rise < 0] += fabs(rise);
        interaction.max_coordinate =
            scalar_max(interaction.max_coordinate, vec3_max_component(vec3_abs(triangle.at[k])));
    }
    const Float3 *normals = &rest->normals.items[3 * (size_t)index];
    interaction.is_flat =
        vec3_dot(vec3_from(normals[0]), vec3_add(vec3_from(normals[1]), vec3_from(normals[2]))) >
        2 - 1e-6;
    interaction.normal =
        vec3_normalize(vec3_add_scaled(interaction.normal, interaction.geometric_normal, 1e-9));
    if (render_mesh->normal_matrices.count) {
        interaction.rest_point =
            pose_body_from_world(render_mesh->rest_pose, interaction.rest_point);
        interaction.rest_normal = quat_unrotate(render_mesh->rest_pose.orientation,
                                                vec3_normalize(interaction.rest_normal));
    } else {
        interaction.rest_point = point;
        interaction.rest_normal = interaction.normal;
    }
    return interaction;
}
