#include "tools/export/atlas.h"

// Texels round each triangle, for filtering.
enum { MARGIN = 3 };

typedef struct {
    CubeFace face;
    Aabb3d bounds; // of its triangles, in texels rightward and downward
    int left, top, width, height;
} AtlasChart;

// What claims a texel: the nearest triangle, or the outermost of those that cover it.
typedef struct {
    float distance, depth;
} Claim;

// Rightward and downward in texels, and outward in the mesh's units.
static Vec3 project(CubeFace face, Vec3 point, double texel) {
    return (Vec3){vec3_dot(point, face.right) / texel, vec3_dot(point, face.down) / texel,
                  vec3_dot(point, face.out)};
}

// On shelves, from the tallest down.
static void pack(AtlasChart *charts, Atlas *atlas) {
    double area = 0, widest = 0;
    for (AtlasChart *chart = charts; chart < charts + CUBE_FACES; chart++) {
        if (aabb3d_is_empty(chart->bounds))
            continue;
        chart->width = (int)ceil(chart->bounds.max.x - chart->bounds.min.x) + 2 * MARGIN;
        chart->height = (int)ceil(chart->bounds.max.y - chart->bounds.min.y) + 2 * MARGIN;
        area += chart->width * chart->height;
        widest = scalar_max(widest, chart->width);
    }
    bool is_placed[CUBE_FACES] = {0};
    for (int placed = 0, left = 0, top = 0; placed < CUBE_FACES; placed++) {
        int next = -1;
        for (int face = 0; face < CUBE_FACES; face++)
            if (!is_placed[face] && (next < 0 || charts[face].height > charts[next].height))
                next = face;
        AtlasChart *chart = &charts[next];
        is_placed[next] = true;
        if (left + chart->width > scalar_max(widest, 1.3 * sqrt(area))) {
            left = 0;
            top = atlas->height;
        }
        chart->left = left;
        chart->top = top;
        left += chart->width;
        atlas->width = left > atlas->width ? left : atlas->width;
        atlas->height = top + chart->height > atlas->height ? top + chart->height : atlas->height;
    }
}

// Returns how far the point lies outside the triangle, and gives the weights of a near point in it.
static double locate(const Vec3 corners[3], double x, double y, double weights[3]) {
    double outside = 0, sum = 0;
    for (int k = 0; k < 3; k++) {
        Vec3 a = corners[(k + 1) % 3], edge = vec3_sub(corners[(k + 2) % 3], a);
        double area = edge.y * (x - a.x) - edge.x * (y - a.y);
        if (area < 0)
            outside = scalar_max(outside, -area / sqrt(edge.x * edge.x + edge.y * edge.y));
        sum += weights[k] = scalar_max(area, 1e-30);
    }
    for (int k = 0; k < 3; k++)
        weights[k] /= sum;
    return outside;
}

// `corners` are in the atlas.
static void rasterize(Atlas *atlas, Claim *claims, const AtlasChart *chart, uint8_t face,
                      double texel, const Vec3 corners[3], const Float3 normals[3]) {
    Vec3 min = vec3_min(vec3_min(corners[0], corners[1]), corners[2]);
    Vec3 max = vec3_max(vec3_max(corners[0], corners[1]), corners[2]);
    int right = (int)scalar_min(max.x + MARGIN + 1, chart->left + chart->width);
    int bottom = (int)scalar_min(max.y + MARGIN + 1, chart->top + chart->height);
    for (int y = (int)scalar_max(min.y - MARGIN, chart->top); y < bottom; y++) {
        for (int x = (int)scalar_max(min.x - MARGIN, chart->left); x < right; x++) {
            size_t at = (size_t)y * (size_t)atlas->width + (size_t)x;
            double w[3], outside = locate(corners, x + 0.5, y + 0.5, w);
            Claim claim = {(float)outside, (float)(w[0] * corners[0].z + w[1] * corners[1].z +
                                                   w[2] * corners[2].z)};
            if (outside > MARGIN ||
                (atlas->faces[at] != NO_FACE &&
                 (claim.distance == claims[at].distance ? claim.depth < claims[at].depth
                                                        : claim.distance > claims[at].distance)))
                continue;
            Vec3 normal = {0};
            for (int k = 0; k < 3; k++)
                normal = vec3_add_scaled(normal, vec3_from(normals[k]), w[k]);
            Vec3 local = {texel * (x + 0.5 - MARGIN - chart->left + chart->bounds.min.x),
                          texel * (y + 0.5 - MARGIN - chart->top + chart->bounds.min.y),
                          claim.depth};
            Mat3 axes = {{chart->face.right, chart->face.down, chart->face.out}};
            atlas->texels[at] = (BakeTexel){float3_from(mat3_apply(&axes, local)),
                                            float3_from(vec3_normalize(normal))};
            atlas->faces[at] = face;
            claims[at] = claim;
        }
    }
}

Atlas atlas_make(const Mesh *mesh, double texel, Uv *uvs) {
    AtlasChart charts[CUBE_FACES];
    for (int face = 0; face < CUBE_FACES; face++)
        charts[face] = (AtlasChart){cube_face(face), AABB3D_EMPTY};
    for (size_t triangle = 0; triangle < mesh->triangles.count; triangle++) {
        AtlasChart *chart = &charts[cube_face_of_triangle(mesh, triangle)];
        for (int k = 0; k < 3; k++) {
            Vec3 point = project(chart->face, mesh_facet(mesh, triangle).at[k], texel);
            chart->bounds = aabb3d_union(chart->bounds, (Aabb3d){point, point});
        }
    }
    Atlas atlas = {0};
    pack(charts, &atlas);
    size_t count = (size_t)atlas.width * (size_t)atlas.height;
    atlas.texels = memory_new(count, sizeof *atlas.texels);
    atlas.faces = memset(memory_new(count, 1), NO_FACE, count);
    Claim *claims = memory_new(count, sizeof *claims);
    for (size_t triangle = 0; triangle < mesh->triangles.count; triangle++) {
        int face = cube_face_of_triangle(mesh, triangle);
        const AtlasChart *chart = &charts[face];
        Vec3 corners[3], shift = {chart->left + MARGIN - chart->bounds.min.x,
                                  chart->top + MARGIN - chart->bounds.min.y, 0};
        for (int k = 0; k < 3; k++) {
            corners[k] =
                vec3_add(project(chart->face, mesh_facet(mesh, triangle).at[k], texel), shift);
            *uvs++ =
                (Uv){(float)(corners[k].x / atlas.width), (float)(corners[k].y / atlas.height)};
        }
        rasterize(&atlas, claims, chart, (uint8_t)face, texel, corners,
                  &mesh->normals.items[3 * triangle]);
    }
    free(claims);
    return atlas;
}
