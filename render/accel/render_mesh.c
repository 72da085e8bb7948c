#include "render/accel/render_mesh.h"

#include "render/scene/color.h"

static Facet facet_in(const CarvedPoint *points, const uint32_t at[3], double share) {
    Facet facet;
    for (int k = 0; k < 3; k++)
        facet.at[k] =
            vec3_add_scaled(vec3_from(points[at[k]].place), vec3_from(points[at[k]].drift), share);
    return facet;
}

static void set_facets(Carving *carving) {
    const Mesh *mesh = carving->rest;
    RECORDS_RESIZE(carving->facets, mesh->triangles.count);
    for (size_t i = 0; i < mesh->triangles.count; i++) {
        const uint32_t *at = mesh->triangles.items[i].at;
        Facet facet = facet_in(carving->points.items, at, 0);
        carving->facets.items[i] =
            (CarvedFacet){{at[0], at[1], at[2]}, float3_from(vec3_unit(facet_normal(&facet)))};
    }
}

void carving_set_rigid(Carving *carving, const Mesh *mesh, const Bvh *tree, bool needs_wide_tree) {
    carving->rest = mesh;
    carving->tree = tree;
    RECORDS_RESIZE(carving->points, mesh->points.count);
    for (size_t i = 0; i < mesh->points.count; i++)
        carving->points.items[i] = (CarvedPoint){float3_from(mesh->points.items[i])};
    set_facets(carving);
    if (needs_wide_tree)
        wide_tree_build(&carving->wide, tree, NULL);
}

static Aabb box_of(const CarvedPoint *point) {
    Float3 from = point->place, by = point->drift,
           to = {from.x + by.x, from.y + by.y, from.z + by.z};
    return aabb_union((Aabb){{from.x, from.y, from.z}, {from.x, from.y, from.z}},
                      (Aabb){{to.x, to.y, to.z}, {to.x, to.y, to.z}});
}

void carving_fit(Carving *carving, const Bvh *tree, bool needs_wide_tree) {
    size_t count = carving->rest->points.count;
    Aabb *boxes = memory_new(count, sizeof *boxes);
    for (size_t i = 0; i < count; i++) {
        boxes[i] = box_of(&carving->points.items[i]);
        for (size_t stretch = 1; stretch < (size_t)carving->stretches; stretch++)
            boxes[i] = aabb_union(boxes[i], box_of(&carving->points.items[stretch * count + i]));
    }
    Bvh *own = &carving->refitted;
    ARRAY_COPY(own->items, tree->items);
    ARRAY_COPY(own->nodes, tree->nodes);
    for (BvhItem *item = own->items.items; item < own->items.items + own->items.count; item++) {
        const uint32_t *at = carving->rest->triangles.items[item->id].at;
        item->box = aabb_union(boxes[at[0]], aabb_union(boxes[at[1]], boxes[at[2]]));
    }
    free(boxes);
    bvh_refit(own);
    carving->tree = own;
    set_facets(carving);
    if (needs_wide_tree)
        wide_tree_build(&carving->wide, own, NULL);
}

void carving_free(Carving *carving) {
    wide_tree_free(&carving->wide);
    free(carving->facets.room.items);
    free(carving->points.room.items);
    free(carving->warps.items);
    bvh_free(&carving->refitted);
    *carving = (Carving){0};
}

// Rounding may have put the point a little outside.
static Vec3 shares_of(const Facet *facet, Vec3 facing, Vec3 point) {
    Vec3 a = vec3_sub(facet->at[0], point), b = vec3_sub(facet->at[1], point),
         c = vec3_sub(facet->at[2], point);
    Vec3 areas = {vec3_dot(vec3_cross(b, c), facing), vec3_dot(vec3_cross(c, a), facing),
                  vec3_dot(vec3_cross(a, b), facing)};
    areas = vec3_max(areas, vec3_all(1e-100));
    return vec3_scale(areas, 1 / (areas.x + areas.y + areas.z));
}

static Vec3 warped(const Warp *warp, Vec3 normal) {
    Mat3 matrix = {
        {vec3_from(warp->column[0]), vec3_from(warp->column[1]), vec3_from(warp->column[2])}};
    return vec3_unit(mat3_apply(&matrix, normal));
}

Touch carving_touch(const Carving *carving, uint32_t index, Vec3 point, float time) {
    const Mesh *rest = carving->rest;
    const uint32_t *at = carving->facets.items[index].at;
    float passed = time * carving->stretches_a_slice;
    size_t stretch = (size_t)passed;
    Facet facet =
        facet_in(carving->points.items + stretch * rest->points.count, at, passed - (float)stretch);
    Touch touch = {.facing = carving->stretches ? vec3_unit(facet_normal(&facet))
                                                : vec3_from(carving->facets.items[index].normal)};
    Vec3 shares = shares_of(&facet, touch.facing, point);
    for (int k = 0; k < 3; k++) {
        double share = vec3_at(shares, k);
        Vec3 normal = vec3_from(rest->normals.items[3 * (size_t)index + (size_t)k]);
        if (carving->warps.count) {
            touch.rest_point = vec3_add_scaled(touch.rest_point, rest->points.items[at[k]], share);
            touch.rest_normal = vec3_add_scaled(touch.rest_normal, normal, share);
            normal = warped(&carving->warps.items[at[k]], normal);
        }
        // A file's normals may point to either side.
        double cosine = vec3_dot(normal, touch.facing);
        touch.normal = vec3_add_scaled(touch.normal, normal, cosine < 0 ? -share : share);
        double rise = share * cosine * vec3_dot(vec3_sub(facet.at[k], point), normal);
        touch.bulge[rise < 0] += fabs(rise);
        touch.reach = scalar_max(touch.reach, vec3_greatest(vec3_abs(facet.at[k])));
    }
    const Float3 *normals = &rest->normals.items[3 * (size_t)index];
    touch.is_flat = vec3_dot(vec3_from(normals[0]),
                             vec3_add(vec3_from(normals[1]), vec3_from(normals[2]))) > 2 - 1e-6;
    touch.normal = vec3_unit(vec3_add_scaled(touch.normal, touch.facing, 1e-9));
    if (carving->warps.count) {
        touch.rest_point = pose_body_from_world(carving->rest_pose, touch.rest_point);
        touch.rest_normal =
            quat_unrotate(carving->rest_pose.orientation, vec3_unit(touch.rest_normal));
    } else {
        touch.rest_point = point;
        touch.rest_normal = touch.normal;
    }
    return touch;
}
