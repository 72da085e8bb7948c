// Works out how a mesh's triangles join up, whatever state its exporter left it in.
#include "core/geom/trimesh.h"

#include "core/base/union_find.h"
#include "core/geom/trimesh_boundary.h"
#include "core/math/random.h"

// Points are one if they agree to about this share of the mesh's extent, as floats and six typed
// digits do.
#define WELD_SHARE 0x1p-22

// A mesh with gaps is still a solid if their area times its extent is under this share of its
// volume, which is then known to a third of that.
#define MAX_LEAK 0.01

static Aabb3d aabb3d_of_points(const Mesh *mesh) {
    Aabb3d region = AABB3D_EMPTY;
    for (size_t i = 0; i < mesh->points.count; i++)
        region = aabb3d_union(region, (Aabb3d){mesh->points.items[i], mesh->points.items[i]});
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
    Aabb3d region = aabb3d_of_points(mesh);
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

static void move_triangle(Mesh *mesh, size_t from, size_t to) {
    mesh->triangles.items[to] = mesh->triangles.items[from];
    if (mesh->normals.count)
        memmove(&mesh->normals.items[3 * to], &mesh->normals.items[3 * from], 3 * sizeof(Float3));
}

static void keep_first_triangles(Mesh *mesh, size_t count) {
    mesh->triangles.count = count;
    mesh->normals.count = mesh->normals.count ? 3 * count : 0;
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
        mesh->triangles.items[i] = triangle;
        move_triangle(mesh, i, kept++);
    }
    keep_first_triangles(mesh, kept);
    free(mesh->points.items);
    mesh->points = welded.points;
    free(twins);
    free(numbers);
    return has_area;
}

static void list_rings(TriMesh *surface) {
    const Mesh *mesh = &surface->mesh;
    surface->ring_starts.count = 0;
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

// Keeps the triangles that are not marked.
static void drop_triangles(TriMesh *surface, const uint8_t *is_spare) {
    Mesh *mesh = &surface->mesh;
    size_t kept = 0;
    for (size_t i = 0; i < mesh->triangles.count; i++)
        if (!is_spare[i])
            move_triangle(mesh, i, kept++);
    if (kept == mesh->triangles.count)
        return;
    keep_first_triangles(mesh, kept);
    weld(mesh);
    list_rings(surface);
}

static bool repeats_an_earlier(const TriMesh *surface, uint32_t own) {
    const Triangle *triangles = surface->mesh.triangles.items;
    const uint32_t *starts = surface->ring_starts.items, *at = triangles[own].at;
    int hub = 0;
    for (int k = 1; k < 3; k++)
        if (starts[at[k] + 1] - starts[at[k]] < starts[at[hub] + 1] - starts[at[hub]])
            hub = k;
    FOR_EACH_IN_RING(other, surface, at[hub]) {
        if (*other == own) // a ring is in rising order
            break;
        const uint32_t *its = triangles[*other].at;
        int k = its[0] == at[hub] ? 0 : its[1] == at[hub] ? 1 : 2;
        if (its[(k + 1) % 3] == at[(hub + 1) % 3] && its[(k + 2) % 3] == at[(hub + 2) % 3])
            return true;
    }
    return false;
}

static void drop_repeats(TriMesh *surface) {
    uint8_t *is_spare = memory_new(surface->mesh.triangles.count, 1);
    for (uint32_t i = 0; i < surface->mesh.triangles.count; i++)
        is_spare[i] = repeats_an_earlier(surface, i);
    drop_triangles(surface, is_spare);
    free(is_spare);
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
    Aabb3d region;
    uint64_t rim; // a hash of its border: 0 if it has none, and negated if it is turned over
} Patchwork;

typedef ARRAY(Patchwork) Patchworks;

static void flip_all(Mesh *mesh, const Indices *order, Patchwork *piece) {
    for (size_t i = piece->first; i < piece->end; i++)
        flip(mesh, order->items[i]);
    piece->volume = -piece->volume;
    piece->rim = -piece->rim;
}

static uint64_t hash_of_edge(Triangle triangle, int edge) {
    uint64_t from = triangle.at[edge], to = triangle.at[(edge + 1) % 3];
    return random_mix(from << 32 | to) - random_mix(to << 32 | from);
}

// Makes all that joins the seed face the way that most of it did.
static Patchwork spread_from(TriMesh *surface, uint32_t seed, uint8_t *reached, Indices *order) {
    Mesh *mesh = &surface->mesh;
    Patchwork piece = {.first = ARRAY_PUSH(*order, seed), .region = AABB3D_EMPTY};
    reached[seed] = true;
    size_t flipped = 0;
    for (piece.end = piece.first; piece.end < order->count; piece.end++) {
        uint32_t own = order->items[piece.end];
        Facet facet = mesh_facet(mesh, own);
        piece.volume +=
            vec3_dot(vec3_sub(facet.at[0], mesh->points.items[0]), facet_normal(&facet)) / 6;
        for (int edge = 0; edge < 3; edge++) {
            piece.region = aabb3d_union(piece.region, (Aabb3d){facet.at[edge], facet.at[edge]});
            Sharers sharers = trimesh_sharers(surface, own, edge);
            if (sharers.count != 1)
                piece.rim += hash_of_edge(mesh->triangles.items[own], edge);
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

static void find_pieces(TriMesh *surface, Indices *order, Patchworks *pieces) {
    uint8_t *reached = memory_new(surface->mesh.triangles.count, 1);
    order->count = pieces->count = 0;
    for (uint32_t seed = 0; seed < surface->mesh.triangles.count; seed++) {
        if (reached[seed])
            continue;
        Patchwork piece = spread_from(surface, seed, reached, order);
        ARRAY_PUSH(*pieces, piece);
    }
    free(reached);
}

static uint64_t either_way(uint64_t rim) { return rim < -rim ? rim : -rim; }

static int compare_rims(const void *first, const void *second) {
    const Patchwork *a = first, *b = second;
    if (either_way(a->rim) != either_way(b->rim))
        return either_way(a->rim) < either_way(b->rim) ? -1 : 1;
    return (a->first > b->first) - (a->first < b->first);
}

// A quad that is not flat leaves a little volume between its two ways of being cut.
static bool are_back_to_back(const Patchwork *a, const Patchwork *b) {
    double extent = aabb3d_diagonal(a->region);
    return a->rim && a->rim == -b->rim &&
           fabs(a->volume + b->volume) <= 0.02 * extent * extent * extent;
}

// Some exporters write every face of a solid twice, back to back. Returns whether this one did.
static bool drop_backs(TriMesh *surface, const Indices *order, const Patchworks *pieces) {
    if (pieces->count % 2)
        return false;
    Patchworks sorted = {0};
    ARRAY_COPY(sorted, *pieces);
    qsort(sorted.items, sorted.count, sizeof *sorted.items, compare_rims);
    uint8_t *is_spare = memory_new(order->count, 1);
    bool paired = true;
    for (size_t i = 1; paired && i < sorted.count; i += 2) {
        const Patchwork *back = &sorted.items[i];
        paired = are_back_to_back(back - 1, back) &&
                 (i == 1 || either_way(back[-2].rim) != either_way(back->rim));
        for (size_t k = back->first; k < back->end; k++)
            is_spare[order->items[k]] = true;
    }
    if (paired)
        drop_triangles(surface, is_spare);
    free(is_spare);
    free(sorted.items);
    return paired;
}

// A piece with a border has no volume of its own, so those that meet are made one, as the walls of
// blocks that share faces.
static void merge_bordered(const Mesh *mesh, Indices *order, Patchworks *pieces) {
    Indices shells = {0};
    sets_reset(&shells, mesh->points.count);
    const Patchwork *end = pieces->items + pieces->count;
    for (const Patchwork *piece = pieces->items; piece < end; piece++) {
        for (size_t i = piece->first; piece->rim && i < piece->end; i++) {
            const uint32_t *at = mesh->triangles.items[order->items[i]].at;
            sets_join(shells.items, at[0], at[1]);
            sets_join(shells.items, at[0], at[2]);
        }
    }
    uint32_t *numbers = memory_new(mesh->points.count, sizeof *numbers); // counted from 1
    uint32_t *homes = memory_new(pieces->count, sizeof *homes);
    Patchworks merged = {0};
    ARRAY_RESERVE(merged, pieces->count);
    for (const Patchwork *piece = pieces->items; piece < end; piece++) {
        uint32_t point = mesh->triangles.items[order->items[piece->first]].at[0], own = 0;
        uint32_t *number = piece->rim ? &numbers[sets_find(shells.items, point)] : &own;
        if (!*number)
            *number = (uint32_t)ARRAY_PUSH(merged, (Patchwork){.region = AABB3D_EMPTY}) + 1;
        Patchwork *whole = &merged.items[homes[piece - pieces->items] = *number - 1];
        whole->end += piece->end - piece->first;
        whole->volume += piece->volume;
        whole->region = aabb3d_union(whole->region, piece->region);
    }
    for (size_t i = 0, next = 0; i < merged.count; i++) {
        size_t count = merged.items[i].end;
        merged.items[i].first = merged.items[i].end = next;
        next += count;
    }
    Indices before = {0};
    ARRAY_COPY(before, *order);
    for (const Patchwork *piece = pieces->items; piece < end; piece++)
        for (size_t i = piece->first; i < piece->end; i++)
            order->items[merged.items[homes[piece - pieces->items]].end++] = before.items[i];
    free(shells.items);
    free(numbers);
    free(homes);
    free(before.items);
    free(pieces->items);
    *pieces = merged;
}

// Returns whether every edge has as many triangles one way as the other.
static bool find_neighbours(TriMesh *surface) {
    ARRAY_RESIZE(surface->across, surface->mesh.triangles.count);
    bool balanced = true;
    for (uint32_t i = 0; i < surface->across.count; i++) {
        for (int edge = 0; edge < 3; edge++) {
            Sharers sharers = trimesh_sharers(surface, i, edge);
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
    drop_repeats(surface);
    Indices order = {0};
    Patchworks pieces = {0};
    find_pieces(surface, &order, &pieces);
    if (drop_backs(surface, &order, &pieces))
        find_pieces(surface, &order, &pieces);
    if (pieces.count > 1)
        merge_bordered(mesh, &order, &pieces);
    double volume = 0, bulk = 0;
    for (size_t i = 0; i < pieces.count; i++) {
        volume += pieces.items[i].volume;
        bulk += fabs(pieces.items[i].volume);
    }
    Aabb3d region = aabb3d_of_points(mesh);
    double extent = aabb3d_diagonal(region);
    bool balanced = find_neighbours(surface);
    surface->closed = bulk > 1e-9 * extent * extent * extent &&
                      (balanced || trimesh_gap_area(surface) * extent < MAX_LEAK * bulk);
    surface->doubled = balanced && !surface->closed;
    if (surface->closed && face_outward(mesh, &order, &pieces, volume))
        find_neighbours(surface);
    free(order.items);
    free(pieces.items);
    return true;
}
