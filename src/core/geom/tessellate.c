// Surfaces of revolution, box tessellation, and refinement by longest-edge bisection.
#include "core/geom/tessellate.h"

#include "core/geom/ellipsoid.h"
#include "core/geom/shape_data.h"
#include "core/math/random.h"

// Stored runs depend on these.
enum { CONE_SIDES = 48, TUBE_SIDES = 96, FUNNEL_ROWS = 4 };

// A point of the profile that is revolved about the y axis, from the bottom up.
typedef struct {
    double radius, y;
    double outward, upward; // its normal
} ProfilePoint;

typedef ARRAY(ProfilePoint) Profile;

static void add_vertex(Mesh *mesh, Vec3 point, Vec3 normal) {
    ARRAY_PUSH(mesh->normals, float3_from(normal));
    uint32_t last = (uint32_t)ARRAY_PUSH(mesh->points, point);
    if (last % 3 == 2)
        ARRAY_PUSH(mesh->triangles, (Triangle){{last - 2, last - 1, last}});
}

// Each triangle has its own vertices. Those at the poles are degenerate, and welding drops them.
static Mesh revolve(const ProfilePoint *profile, size_t count, int sides) {
    static const int corners[6][2] = {{0, 0}, {1, 1}, {0, 1}, {0, 0}, {1, 0}, {1, 1}};
    Mesh mesh = {0};
    for (const ProfilePoint *low = profile; low + 1 < profile + count; low++) {
        for (int k = 0; k < 6 * sides; k++) {
            const ProfilePoint *at = low + corners[k % 6][0];
            int side = (k / 6 + corners[k % 6][1]) % sides;
            SinCos angle = scalar_sin_cos_turns((double)side / sides);
            add_vertex(&mesh, (Vec3){at->radius * angle.cos, at->y, at->radius * angle.sin},
                       (Vec3){at->outward * angle.cos, at->upward, at->outward * angle.sin});
        }
    }
    return mesh;
}

// The sides lie as far outside the circle as inside it, so the volume is the true cone's.
Mesh tessellate_cone(double radius, double height) {
    Vec3 slope = vec3_normalize((Vec3){height, radius, 0});
    radius *= sqrt(2 * PI / CONE_SIDES / scalar_sin_cos_turns(1.0 / CONE_SIDES).sin);
    const ProfilePoint profile[] = {{0, -height / 2, 0, -1},
                                    {radius, -height / 2, 0, -1},
                                    {radius, -height / 2, slope.x, slope.y},
                                    {0, height / 2, slope.x, slope.y}};
    return revolve(profile, COUNT_OF(profile), CONE_SIDES);
}

// A sloping wall is cut into rows, as long diagonal triangles would have loose bounds.
Mesh tessellate_tube(double bottom_radius, double top_radius, double height, double thickness) {
    Vec3 normal = vec3_normalize((Vec3){height, bottom_radius - top_radius, 0});
    double rim = thickness / normal.x;
    int rows = bottom_radius == top_radius ? 1 : FUNNEL_ROWS;
    Profile profile = {0};
    for (int side = 1; side >= -1; side -= 2) { // up the outside, then down the inside
        double end_radius = side > 0 ? bottom_radius : top_radius, end = -side * height / 2;
        ARRAY_PUSH(profile, (ProfilePoint){end_radius + (side > 0 ? 0 : rim), end, 0, -side});
        ARRAY_PUSH(profile, (ProfilePoint){end_radius + (side > 0 ? rim : 0), end, 0, -side});
        for (int row = 0; row <= rows; row++) {
            double up = (double)(side > 0 ? row : rows - row) / rows;
            double radius = bottom_radius * (1 - up) + top_radius * up + (side > 0 ? rim : 0);
            ARRAY_PUSH(profile, (ProfilePoint){radius, height * (up - 0.5), side * normal.x,
                                               side * normal.y});
        }
    }
    Mesh mesh = revolve(profile.items, profile.count, TUBE_SIDES);
    free(profile.items);
    return mesh;
}

static Mesh tessellate_capsule(double radius, double half_length, int sides) {
    Profile profile = {0};
    int rows = sides / 4;
    for (int upper = 0; upper < 2; upper++) {
        for (int row = 0; row <= rows; row++) {
            SinCos latitude = scalar_sin_cos_turns(((double)row / rows + upper - 1) / 4);
            ARRAY_PUSH(profile,
                       (ProfilePoint){radius * latitude.cos,
                                      radius * latitude.sin + (upper ? half_length : -half_length),
                                      latitude.cos, latitude.sin});
        }
    }
    Mesh mesh = revolve(profile.items, profile.count, sides);
    free(profile.items);
    return mesh;
}

static Mesh tessellate_ellipsoid(Vec3 half, int sides) {
    Mesh mesh = tessellate_capsule(1, 0, sides);
    for (size_t i = 0; i < mesh.points.count; i++) {
        mesh.points.items[i] = vec3_mul(mesh.points.items[i], half);
        mesh.normals.items[i] = float3_from(ellipsoid_surface_normal(mesh.points.items[i], half));
    }
    return mesh;
}

static Mesh tessellate_box(Vec3 half) {
    static const double corners[6][2] = {{-1, -1}, {1, -1}, {1, 1}, {-1, -1}, {1, 1}, {-1, 1}};
    Mesh mesh = {0};
    for (int k = 0; k < 36; k++) {
        int axis = k / 12;
        double sign = k / 6 % 2 ? 1 : -1;
        Vec3 normal = vec3_scale(vec3_axis(axis), sign);
        Vec3 point = vec3_add_scaled(normal, vec3_axis((axis + 1) % 3), sign * corners[k % 6][0]);
        point = vec3_add_scaled(point, vec3_axis((axis + 2) % 3), corners[k % 6][1]);
        add_vertex(&mesh, vec3_mul(point, half), normal);
    }
    return mesh;
}

static Mesh copy_mesh(Shape shape) {
    const Mesh *source = &shape.shape_data->surface.mesh;
    Mesh mesh = {0};
    for (size_t i = 0; i < source->points.count; i++)
        ARRAY_PUSH(mesh.points, vec3_scale(source->points.items[i], shape_data_scale(shape)));
    ARRAY_APPEND(mesh.triangles, source->triangles);
    ARRAY_APPEND(mesh.normals, source->normals);
    for (int set = 0; set < MAX_UV_SETS; set++)
        ARRAY_APPEND(mesh.uvs[set], source->uvs[set]);
    ARRAY_APPEND(mesh.colors, source->colors);
    ARRAY_APPEND(mesh.materials, source->materials);
    return mesh;
}

static Mesh tessellate_cylinder(double radius, double half, int sides) {
    const ProfilePoint profile[] = {{0, -half, 0, -1},     {radius, -half, 0, -1},
                                    {radius, -half, 1, 0}, {radius, half, 1, 0},
                                    {radius, half, 0, 1},  {0, half, 0, 1}};
    return revolve(profile, COUNT_OF(profile), sides);
}

Mesh tessellate(Shape shape, int sides) {
    Mesh soup = {0};
    switch (shape.kind) {
    case SHAPE_SPHERE:
    case SHAPE_CAPSULE:
        soup = tessellate_capsule(shape_radius(shape), shape_half_length(shape), sides);
        break;
    case SHAPE_BOX:
        soup = tessellate_box(shape.half);
        break;
    case SHAPE_CYLINDER:
        soup = tessellate_cylinder(shape_radius(shape), shape.half.y, sides);
        break;
    case SHAPE_ELLIPSOID:
        soup = tessellate_ellipsoid(shape.half, sides);
        break;
    case SHAPE_PLANE:
        return soup;
    case SHAPE_CONE:
    case SHAPE_HULL:
    case SHAPE_MESH:
    case SHAPE_TUBE:
    case SHAPE_FUNNEL:
    case SHAPE_COMPOUND:
        return copy_mesh(shape);
    }
    TriMesh welded;
    trimesh_connect(&welded, &soup);
    Mesh mesh = welded.mesh;
    welded.mesh = (Mesh){0};
    trimesh_free(&welded);
    return mesh;
}

// A hash table of the midpoints already added to edges.
typedef struct {
    struct Midpoint {
        uint64_t edge; // 0 for an empty slot
        uint32_t point;
    } * slots;
    size_t size;
} MidpointTable;

static uint32_t edge_midpoint(MidpointTable *midpoints, Mesh *mesh, uint32_t a, uint32_t b) {
    uint64_t edge = a < b ? (uint64_t)a << 32 | b : (uint64_t)b << 32 | a;
    size_t slot = random_mix(edge) % midpoints->size;
    while (midpoints->slots[slot].edge && midpoints->slots[slot].edge != edge)
        slot = (slot + 1) % midpoints->size;
    if (!midpoints->slots[slot].edge) {
        Vec3 point = vec3_scale(vec3_add(mesh->points.items[a], mesh->points.items[b]), 0.5);
        midpoints->slots[slot] = (struct Midpoint){edge, (uint32_t)ARRAY_PUSH(mesh->points, point)};
    }
    return midpoints->slots[slot].point;
}

// Gives the last triangle the corners of `index`, and then both of them the middle of that edge.
// A corner is `size` floats.
static void split_corners(void *corners, size_t size, size_t index, size_t last, size_t from) {
    float *own = (float *)corners + 3 * size * index, *other = (float *)corners + 3 * size * last;
    size_t to = (from + 1) % 3;
    memcpy(other, own, 3 * size * sizeof *own);
    for (size_t k = 0; k < size; k++)
        other[from * size + k] = own[to * size + k] =
            (own[from * size + k] + own[to * size + k]) / 2;
}

static void split_attributes(Mesh *mesh, size_t index, size_t from) {
    size_t count = mesh->triangles.count;
    for (int set = 0; set < MAX_UV_SETS; set++) {
        if (!mesh->uvs[set].count)
            continue;
        ARRAY_RESIZE(mesh->uvs[set], 3 * count);
        split_corners(mesh->uvs[set].items, 2, index, count - 1, from);
    }
    if (mesh->colors.count) {
        ARRAY_RESIZE(mesh->colors, 3 * count);
        split_corners(mesh->colors.items, 4, index, count - 1, from);
    }
    if (mesh->materials.count)
        ARRAY_PUSH(mesh->materials, mesh->materials.items[index]);
}

// Bisects its longest edge, if that is too long. Returns whether it did.
static bool split_triangle(Mesh *mesh, size_t index, double max_edge, MidpointTable *midpoints) {
    Facet facet = mesh_facet(mesh, index);
    int from = -1;
    for (int k = 0; k < 3; k++) {
        double length = vec3_distance(facet.at[k], facet.at[(k + 1) % 3]);
        from = length > max_edge ? k : from;
        max_edge = scalar_max(max_edge, length);
    }
    if (from < 0)
        return false;
    int to = (from + 1) % 3;
    Triangle other = mesh->triangles.items[index];
    other.at[from] = mesh->triangles.items[index].at[to] =
        edge_midpoint(midpoints, mesh, other.at[from], other.at[to]);
    ARRAY_PUSH(mesh->triangles, other);
    split_attributes(mesh, index, (size_t)from);
    ARRAY_RESIZE(mesh->normals, 3 * mesh->triangles.count);
    Float3 *normals = &mesh->normals.items[3 * index],
           *new_normals = &mesh->normals.items[mesh->normals.count - 3];
    memcpy(new_normals, normals, 3 * sizeof *normals);
    new_normals[from] = normals[to] = float3_from(
        vec3_normalize((Vec3){normals[from].x + normals[to].x, normals[from].y + normals[to].y,
                              normals[from].z + normals[to].z}));
    return true;
}

// Every edge that is too long gets bisected in both of its triangles, sooner or later. Each pass
// goes all the way to its length, so stopping after one leaves no cracks.
void mesh_refine(Mesh *mesh, double max_edge, size_t max_triangles) {
    double length = max_edge;
    for (size_t i = 0; i < 3 * mesh->triangles.count; i++) {
        Facet facet = mesh_facet(mesh, i / 3);
        while (vec3_distance(facet.at[i % 3], facet.at[(i + 1) % 3]) > 2 * length)
            length *= 2;
    }
    for (bool more = true; more && 4 * mesh->triangles.count <= max_triangles; length /= 2) {
        MidpointTable midpoints = {.size = 32 * mesh->triangles.count};
        midpoints.slots = memory_new(midpoints.size, sizeof *midpoints.slots);
        for (size_t i = 0; i < mesh->triangles.count; i++)
            while (split_triangle(mesh, i, length, &midpoints))
                continue;
        free(midpoints.slots);
        more = length > max_edge;
    }
}
