// Works out how a mesh's triangles join up, whatever state its exporter left it in.
#include "geom/trimesh.h"

#include "math/random.h"

// Points are one if they agree to about this share of the mesh's extent, as floats and six typed
// digits do.
#define WELD_SHARE 0x1p-22

static Region region_of_points(const Mesh *mesh) {
    Region region = REGION_EMPTY;
    for (size_t i = 0; i < mesh->points.count; i++)
        region = region_union(region, (Region){mesh->points.items[i], mesh->points.items[i]});
    return region;
}

static Vec3 cell_of(Vec3 point, double scale) {
    return (Vec3){floor(point.x * scale + 0.5), floor(point.y * scale + 0.5),
                  floor(point.z * scale + 0.5)};
}

static uint64_t hash_of(Vec3 cell) {
    uint64_t words[3];
    memcpy(words, &cell, sizeof words);
    return random_mix(words[0] + random_mix(words[1] + random_mix(words[2])));
}

// For each point, the first that lies in the same place. The caller frees the list.
static uint32_t *find_twins(const Mesh *mesh) {
    Region region = region_of_points(mesh);
    int exponent;
    frexp(vec3_greatest(vec3_sub(region.max, region.min)) * WELD_SHARE + 1e-30, &exponent);
    double scale = ldexp(1, -exponent);
    size_t size = 16;
    while (size < 2 * mesh->points.count)
        size *= 2;
    uint32_t *slots = memory_new(size, sizeof *slots); // points, counted from 1
    uint32_t *twins = memory_new(mesh->points.count, sizeof *twins);
    for (uint32_t i = 0; i < mesh->points.count; i++) {
        Vec3 cell = cell_of(mesh->points.items[i], scale);
        size_t slot = hash_of(cell) & (size - 1);
        while (slots[slot] &&
               !vec3_is_zero(vec3_sub(cell_of(mesh->points.items[slots[slot] - 1], scale), cell)))
            slot = (slot + 1) & (size - 1);
        slots[slot] = slots[slot] ? slots[slot] : i + 1;
        twins[i] = slots[slot] - 1;
    }
    free(slots);
    return twins;
}

// Drops the triangles that then have a corner twice, and the points that none uses. Returns whether
// any has an area.
static bool weld(Mesh *mesh) {
    uint32_t *twins = find_twins(mesh), *numbers = memory_new(mesh->points.count, sizeof *numbers);
    Mesh welded = {0};
    size_t kept = 0;
    bool has_area = false;
    for (size_t i = 0; i < mesh->triangles.count; i++) {
        const uint32_t *given = mesh->triangles.items[i].at;
        Triangle triangle = {{twins[given[0]], twins[given[1]], twins[given[2]]}};
        uint32_t *at = triangle.at;
        if (at[0] == at[1] || at[1] == at[2] || at[2] == at[0])
            continue;
        Facet facet = facet_of(mesh->points.items, triangle);
        has_area |= vec3_length(facet_normal(&facet)) > 0;
        for (int k = 0; k < 3; k++) {
            if (!numbers[at[k]])
                numbers[at[k]] = (uint32_t)ARRAY_PUSH(welded.points, facet.at[k]) + 1;
            at[k] = numbers[at[k]] - 1;
        }
        if (mesh->normals.count)
            memmove(&mesh->normals.items[3 * kept], &mesh->normals.items[3 * i],
                    3 * sizeof(Float3));
        mesh->triangles.items[kept++] = triangle;
    }
    mesh->triangles.count = kept;
    mesh->normals.count = mesh->normals.count ? 3 * kept : 0;
    free(mesh->points.items);
    mesh->points = welded.points;
    free(twins);
    free(numbers);
    return has_area;
}

static void list_rings(TriMesh *surface) {
    const Mesh *mesh = &surface->mesh;
    ARRAY_EXTEND(surface->ring_starts, mesh->points.count + 1);
    ARRAY_RESIZE(surface->rings, 3 * mesh->triangles.count);
    uint32_t *starts = surface->ring_starts.items;
    for (size_t i = 0; i < 3 * mesh->triangles.count; i++)
        starts[mesh->triangles.items[i / 3].at[i % 3]]++;
    for (size_t i = 0; i < mesh->points.count; i++)
        starts[i + 1] += starts[i];
    for (size_t i = 3 * mesh->triangles.count; i-- > 0;)
        surface->rings.items[--starts[mesh->triangles.items[i / 3].at[i % 3]]] = (uint32_t)(i / 3);
}

// The other triangles along an edge.
typedef struct {
    int count;
    int balance;                   // those that run the other way, less those that run the same way
    uint32_t triangle, far_corner; // of one of them
} Sharers;

static Sharers sharers_of(const TriMesh *surface, uint32_t own, int edge) {
    const Triangle *triangles = surface->mesh.triangles.items;
    const uint32_t *starts = surface->ring_starts.items;
    uint32_t from = triangles[own].at[edge], to = triangles[own].at[(edge + 1) % 3];
    uint32_t hub = starts[from + 1] - starts[from] < starts[to + 1] - starts[to] ? from : to;
    Sharers sharers = {0};
    FOR_EACH_IN_RING(other, surface, hub) {
        const uint32_t *at = triangles[*other].at;
        int k = at[0] == from ? 0 : at[1] == from ? 1 : 2;
        bool same = at[(k + 1) % 3] == to, opposite = at[(k + 2) % 3] == to;
        if (*other == own || at[k] != from || !(same || opposite))
            continue;
        sharers = (Sharers){sharers.count + 1, sharers.balance + (same ? -1 : 1), *other,
                            at[(k + (same ? 2 : 1)) % 3]};
    }
    return sharers;
}

static void flip(Mesh *mesh, uint32_t index) {
    uint32_t *at = mesh->triangles.items[index].at;
    mesh->triangles.items[index] = (Triangle){{at[0], at[2], at[1]}};
    if (mesh->normals.count) {
        Float3 *normals = &mesh->normals.items[3 * (size_t)index], second = normals[1];
        normals[1] = normals[2];
        normals[2] = second;
    }
}

// Triangles that join up, as a stretch of the order in which they were reached.
typedef struct {
    size_t first, end;
    double volume;
    Region region;
} Patchwork;

typedef ARRAY(Patchwork) Patchworks;

static void flip_all(Mesh *mesh, const Indices *order, Patchwork *piece) {
    for (size_t i = piece->first; i < piece->end; i++)
        flip(mesh, order->items[i]);
    piece->volume = -piece->volume;
}

// Makes all that joins the seed face the way that most of it did.
static Patchwork spread_from(TriMesh *surface, uint32_t seed, uint8_t *reached, Indices *order) {
    Mesh *mesh = &surface->mesh;
    Patchwork piece = {.first = ARRAY_PUSH(*order, seed), .region = REGION_EMPTY};
    reached[seed] = true;
    size_t flipped = 0;
    for (piece.end = piece.first; piece.end < order->count; piece.end++) {
        uint32_t own = order->items[piece.end];
        Facet facet = mesh_facet(mesh, own);
        piece.volume +=
            vec3_dot(vec3_sub(facet.at[0], mesh->points.items[0]), facet_normal(&facet)) / 6;
        for (int edge = 0; edge < 3; edge++) {
            piece.region = region_union(piece.region, (Region){facet.at[edge], facet.at[edge]});
            Sharers sharers = sharers_of(surface, own, edge);
            if (sharers.count != 1 || reached[sharers.triangle])
                continue;
            if (sharers.balance < 0)
                flip(mesh, sharers.triangle);
            flipped += sharers.balance < 0;
            reached[sharers.triangle] = true;
            ARRAY_PUSH(*order, sharers.triangle);
        }
    }
    if (2 * flipped > piece.end - piece.first)
        flip_all(mesh, order, &piece);
    return piece;
}

// Returns whether every edge has as many triangles one way as the other.
static bool find_neighbours(TriMesh *surface) {
    ARRAY_RESIZE(surface->across, surface->mesh.triangles.count);
    bool balanced = true;
    for (uint32_t i = 0; i < surface->across.count; i++) {
        for (int edge = 0; edge < 3; edge++) {
            Sharers sharers = sharers_of(surface, i, edge);
            surface->across.items[i].at[edge] = sharers.count == 1 ? sharers.far_corner : NO_POINT;
            balanced &= sharers.balance == 1;
        }
    }
    return balanced;
}

static bool is_cavity(const Patchworks *pieces, const Patchwork *hollow) {
    for (const Patchwork *solid = pieces->items; solid < pieces->items + pieces->count; solid++)
        if (solid->volume > -hollow->volume &&
            vec3_least(vec3_min(vec3_sub(hollow->region.min, solid->region.min),
                                vec3_sub(solid->region.max, hollow->region.max))) > 0)
            return true;
    return false;
}

// A piece that faces inward is a cavity if it lies within another, and otherwise a mistake. Returns
// whether it turned any.
static bool face_outward(Mesh *mesh, const Indices *order, const Patchworks *pieces,
                         double volume) {
    bool turned = volume < 0;
    for (size_t i = 0; volume < 0 && i < pieces->count; i++)
        flip_all(mesh, order, &pieces->items[i]);
    for (Patchwork *piece = pieces->items; piece < pieces->items + pieces->count; piece++) {
        if (piece->volume < 0 && !is_cavity(pieces, piece)) {
            flip_all(mesh, order, piece);
            turned = true;
        }
    }
    return turned;
}

bool trimesh_connect(TriMesh *surface, Mesh *mesh) {
    *surface = (TriMesh){.mesh = *mesh};
    *mesh = (Mesh){0};
    mesh = &surface->mesh;
    if (!weld(mesh))
        return false;
    list_rings(surface);
    uint8_t *reached = memory_new(mesh->triangles.count, 1);
    Indices order = {0};
    Patchworks pieces = {0};
    double volume = 0, bulk = 0;
    for (uint32_t seed = 0; seed < mesh->triangles.count; seed++) {
        if (reached[seed])
            continue;
        Patchwork piece = spread_from(surface, seed, reached, &order);
        ARRAY_PUSH(pieces, piece);
        volume += piece.volume;
        bulk += fabs(piece.volume);
    }
    Region region = region_of_points(mesh);
    double extent = vec3_distance(region.min, region.max);
    bool balanced = find_neighbours(surface);
    surface->closed = balanced && bulk > 1e-9 * extent * extent * extent;
    surface->doubled = balanced && !surface->closed;
    if (surface->closed && face_outward(mesh, &order, &pieces, volume))
        find_neighbours(surface);
    free(reached);
    free(order.items);
    free(pieces.items);
    return true;
}
