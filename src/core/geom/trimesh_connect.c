// Mesh repair and adjacency: welds vertices, drops duplicate faces, makes the winding consistent
// and outward, and decides whether the mesh is closed.
#include "core/geom/trimesh.h"

#include "core/base/union_find.h"
#include "core/geom/trimesh_boundary.h"
#include "core/math/random.h"

// Vertices are welded if they agree to about this fraction of the mesh's extent, as floats and six
// typed digits do.
#define WELD_TOLERANCE 0x1p-22

// A mesh with holes is still closed if their area times its extent is under this fraction of its
// volume, which is then known to a third of that.
#define MAX_LEAK 0.01

static Aabb3d vertex_bounds(const Mesh *mesh) {
    Aabb3d bounds = AABB3D_EMPTY;
    for (size_t i = 0; i < mesh->points.count; i++)
        bounds = aabb3d_union(bounds, (Aabb3d){mesh->points.items[i], mesh->points.items[i]});
    return bounds;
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

// For each vertex, the first at the same position. The caller frees the list.
static uint32_t *find_duplicates(const Mesh *mesh) {
    Aabb3d bounds = vertex_bounds(mesh);
    int exponent;
    frexp(vec3_max_component(vec3_sub(bounds.max, bounds.min)) * WELD_TOLERANCE + 1e-30, &exponent);
    double scale = ldexp(1, -exponent);
    size_t size = 16;
    while (size < 2 * mesh->points.count)
        size *= 2;
    uint32_t *slots = memory_new(size, sizeof *slots); // vertices, counted from 1
    uint32_t *duplicates = memory_new(mesh->points.count, sizeof *duplicates);
    for (uint32_t i = 0; i < mesh->points.count; i++) {
        Vec3 cell = cell_of(mesh->points.items[i], scale);
        size_t slot = hash_of(cell) & (size - 1);
        while (slots[slot] &&
               !vec3_is_zero(vec3_sub(cell_of(mesh->points.items[slots[slot] - 1], scale), cell)))
            slot = (slot + 1) & (size - 1);
        slots[slot] = slots[slot] ? slots[slot] : i + 1;
        duplicates[i] = slots[slot] - 1;
    }
    free(slots);
    return duplicates;
}

// Applies a macro to each list that has none, or three items for each triangle.
#define FOR_EACH_CORNER_LIST(mesh, APPLY)                                                          \
    APPLY((mesh)->normals) APPLY((mesh)->uvs[0]) APPLY((mesh)->uvs[1]) APPLY((mesh)->colors)

static void move_triangle(Mesh *mesh, size_t from, size_t to) {
    if (from == to)
        return;
    mesh->triangles.items[to] = mesh->triangles.items[from];
    if (mesh->materials.count)
        mesh->materials.items[to] = mesh->materials.items[from];
#define MOVE(list)                                                                                 \
    if ((list).count)                                                                              \
        memcpy(&(list).items[3 * to], &(list).items[3 * from], 3 * sizeof *(list).items);
    FOR_EACH_CORNER_LIST(mesh, MOVE)
}

static void keep_first_triangles(Mesh *mesh, size_t count) {
    mesh->triangles.count = count;
    mesh->materials.count = mesh->materials.count ? count : 0;
#define KEEP(list) (list).count = (list).count ? 3 * count : 0;
    FOR_EACH_CORNER_LIST(mesh, KEEP)
}

// Drops the triangles that then repeat a vertex, and unused vertices. Returns whether any triangle
// has an area.
static bool weld(Mesh *mesh) {
    uint32_t *duplicates = find_duplicates(mesh),
             *indices = memory_new(mesh->points.count, sizeof *indices);
    Mesh welded = {0};
    size_t kept = 0;
    bool has_area = false;
    for (size_t i = 0; i < mesh->triangles.count; i++) {
        const uint32_t *given = mesh->triangles.items[i].at;
        Triangle triangle = {{duplicates[given[0]], duplicates[given[1]], duplicates[given[2]]}};
        uint32_t *at = triangle.at;
        if (at[0] == at[1] || at[1] == at[2] || at[2] == at[0])
            continue;
        Facet facet = facet_of(mesh->points.items, triangle);
        has_area |= vec3_length(facet_normal(&facet)) > 0;
        for (int k = 0; k < 3; k++) {
            if (!indices[at[k]])
                indices[at[k]] = (uint32_t)ARRAY_PUSH(welded.points, facet.at[k]) + 1;
            at[k] = indices[at[k]] - 1;
        }
        mesh->triangles.items[i] = triangle;
        move_triangle(mesh, i, kept++);
    }
    keep_first_triangles(mesh, kept);
    free(mesh->points.items);
    mesh->points = welded.points;
    free(duplicates);
    free(indices);
    return has_area;
}

static void build_rings(TriMesh *surface) {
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
static void drop_triangles(TriMesh *surface, const uint8_t *is_dropped) {
    Mesh *mesh = &surface->mesh;
    size_t kept = 0;
    for (size_t i = 0; i < mesh->triangles.count; i++)
        if (!is_dropped[i])
            move_triangle(mesh, i, kept++);
    if (kept == mesh->triangles.count)
        return;
    keep_first_triangles(mesh, kept);
    weld(mesh);
    build_rings(surface);
}

static bool is_duplicate_triangle(const TriMesh *surface, uint32_t triangle) {
    const Triangle *triangles = surface->mesh.triangles.items;
    const uint32_t *starts = surface->ring_starts.items, *at = triangles[triangle].at;
    int pivot = 0;
    for (int k = 1; k < 3; k++)
        if (starts[at[k] + 1] - starts[at[k]] < starts[at[pivot] + 1] - starts[at[pivot]])
            pivot = k;
    FOR_EACH_IN_RING(other, surface, at[pivot]) {
        if (*other == triangle) // a ring is in ascending order
            break;
        const uint32_t *others = triangles[*other].at;
        int k = others[0] == at[pivot] ? 0 : others[1] == at[pivot] ? 1 : 2;
        if (others[(k + 1) % 3] == at[(pivot + 1) % 3] &&
            others[(k + 2) % 3] == at[(pivot + 2) % 3])
            return true;
    }
    return false;
}

static void drop_duplicate_triangles(TriMesh *surface) {
    uint8_t *is_dropped = memory_new(surface->mesh.triangles.count, 1);
    for (uint32_t i = 0; i < surface->mesh.triangles.count; i++)
        is_dropped[i] = is_duplicate_triangle(surface, i);
    drop_triangles(surface, is_dropped);
    free(is_dropped);
}

static void flip(Mesh *mesh, uint32_t index) {
    uint32_t *at = mesh->triangles.items[index].at;
    mesh->triangles.items[index] = (Triangle){{at[0], at[2], at[1]}};
#define SWAP(list)                                                                                 \
    if ((list).count) {                                                                            \
        __typeof__(*(list).items) *corners = &(list).items[3 * (size_t)index],                     \
                                  second = corners[1];                                             \
        corners[1] = corners[2];                                                                   \
        corners[2] = second;                                                                       \
    }
    FOR_EACH_CORNER_LIST(mesh, SWAP)
}

// A connected component, as a range of the order in which triangles were visited.
typedef struct {
    size_t first, end;
    double volume;
    Aabb3d bounds;
    uint64_t boundary_hash; // 0 if it has no boundary; negated if it is flipped
} Component;

typedef ARRAY(Component) Components;

static void flip_all(Mesh *mesh, const Indices *order, Component *component) {
    for (size_t i = component->first; i < component->end; i++)
        flip(mesh, order->items[i]);
    component->volume = -component->volume;
    component->boundary_hash = -component->boundary_hash;
}

static uint64_t hash_of_edge(Triangle triangle, int edge) {
    uint64_t from = triangle.at[edge], to = triangle.at[(edge + 1) % 3];
    return random_mix(from << 32 | to) - random_mix(to << 32 | from);
}

// Gives the seed's component the winding that most of it had.
static Component flood_fill(TriMesh *surface, uint32_t seed, uint8_t *visited, Indices *order) {
    Mesh *mesh = &surface->mesh;
    Component component = {.first = ARRAY_PUSH(*order, seed), .bounds = AABB3D_EMPTY};
    visited[seed] = true;
    size_t flipped = 0;
    for (component.end = component.first; component.end < order->count; component.end++) {
        uint32_t triangle = order->items[component.end];
        Facet facet = mesh_facet(mesh, triangle);
        component.volume +=
            vec3_dot(vec3_sub(facet.at[0], mesh->points.items[0]), facet_normal(&facet)) / 6;
        for (int edge = 0; edge < 3; edge++) {
            component.bounds =
                aabb3d_union(component.bounds, (Aabb3d){facet.at[edge], facet.at[edge]});
            EdgeNeighbours neighbours = trimesh_edge_neighbours(surface, triangle, edge);
            if (neighbours.count != 1)
                component.boundary_hash += hash_of_edge(mesh->triangles.items[triangle], edge);
            if (neighbours.count != 1 || visited[neighbours.triangle])
                continue;
            if (neighbours.balance < 0)
                flip(mesh, neighbours.triangle);
            flipped += neighbours.balance < 0;
            visited[neighbours.triangle] = true;
            ARRAY_PUSH(*order, neighbours.triangle);
        }
    }
    if (2 * flipped > component.end - component.first)
        flip_all(mesh, order, &component);
    return component;
}

static void find_components(TriMesh *surface, Indices *order, Components *components) {
    uint8_t *visited = memory_new(surface->mesh.triangles.count, 1);
    order->count = components->count = 0;
    for (uint32_t seed = 0; seed < surface->mesh.triangles.count; seed++) {
        if (visited[seed])
            continue;
        Component component = flood_fill(surface, seed, visited, order);
        ARRAY_PUSH(*components, component);
    }
    free(visited);
}

static uint64_t unsigned_hash(uint64_t hash) { return hash < -hash ? hash : -hash; }

static int compare_boundaries(const void *first, const void *second) {
    const Component *a = first, *b = second;
    if (unsigned_hash(a->boundary_hash) != unsigned_hash(b->boundary_hash))
        return unsigned_hash(a->boundary_hash) < unsigned_hash(b->boundary_hash) ? -1 : 1;
    return (a->first > b->first) - (a->first < b->first);
}

// A non-planar quad leaves a little volume between its two triangulations.
static bool are_back_to_back(const Component *a, const Component *b) {
    double extent = aabb3d_diagonal(a->bounds);
    return a->boundary_hash && a->boundary_hash == -b->boundary_hash &&
           fabs(a->volume + b->volume) <= 0.02 * extent * extent * extent;
}

// Some exporters write every face of a solid twice, back to back. Returns whether this one did.
static bool drop_back_faces(TriMesh *surface, const Indices *order, const Components *components) {
    if (components->count % 2)
        return false;
    Components sorted = {0};
    ARRAY_COPY(sorted, *components);
    qsort(sorted.items, sorted.count, sizeof *sorted.items, compare_boundaries);
    uint8_t *is_dropped = memory_new(order->count, 1);
    bool paired = true;
    for (size_t i = 1; paired && i < sorted.count; i += 2) {
        const Component *back = &sorted.items[i];
        paired =
            are_back_to_back(back - 1, back) &&
            (i == 1 || unsigned_hash(back[-2].boundary_hash) != unsigned_hash(back->boundary_hash));
        for (size_t k = back->first; k < back->end; k++)
            is_dropped[order->items[k]] = true;
    }
    if (paired)
        drop_triangles(surface, is_dropped);
    free(is_dropped);
    free(sorted.items);
    return paired;
}

// A component with a boundary has no volume of its own, so those that touch are merged, like the
// walls of blocks that share faces.
static void merge_open_components(const Mesh *mesh, Indices *order, Components *components) {
    Indices shells = {0};
    union_find_reset(&shells, mesh->points.count);
    const Component *end = components->items + components->count;
    for (const Component *component = components->items; component < end; component++) {
        for (size_t i = component->first; component->boundary_hash && i < component->end; i++) {
            const uint32_t *at = mesh->triangles.items[order->items[i]].at;
            union_find_merge(shells.items, at[0], at[1]);
            union_find_merge(shells.items, at[0], at[2]);
        }
    }
    uint32_t *indices = memory_new(mesh->points.count, sizeof *indices); // counted from 1
    uint32_t *merged_index = memory_new(components->count, sizeof *merged_index);
    Components merged = {0};
    ARRAY_RESERVE(merged, components->count);
    for (const Component *component = components->items; component < end; component++) {
        uint32_t point = mesh->triangles.items[order->items[component->first]].at[0], unshared = 0;
        uint32_t *index =
            component->boundary_hash ? &indices[union_find_root(shells.items, point)] : &unshared;
        if (!*index)
            *index = (uint32_t)ARRAY_PUSH(merged, (Component){.bounds = AABB3D_EMPTY}) + 1;
        Component *whole = &merged.items[merged_index[component - components->items] = *index - 1];
        whole->end += component->end - component->first;
        whole->volume += component->volume;
        whole->bounds = aabb3d_union(whole->bounds, component->bounds);
    }
    for (size_t i = 0, next = 0; i < merged.count; i++) {
        size_t count = merged.items[i].end;
        merged.items[i].first = merged.items[i].end = next;
        next += count;
    }
    Indices before = {0};
    ARRAY_COPY(before, *order);
    for (const Component *component = components->items; component < end; component++)
        for (size_t i = component->first; i < component->end; i++)
            order->items[merged.items[merged_index[component - components->items]].end++] =
                before.items[i];
    free(shells.items);
    free(indices);
    free(merged_index);
    free(before.items);
    free(components->items);
    *components = merged;
}

// Returns whether every edge has as many triangles one way as the other.
static bool find_neighbours(TriMesh *surface) {
    ARRAY_RESIZE(surface->opposite, surface->mesh.triangles.count);
    bool balanced = true;
    for (uint32_t i = 0; i < surface->opposite.count; i++) {
        for (int edge = 0; edge < 3; edge++) {
            EdgeNeighbours neighbours = trimesh_edge_neighbours(surface, i, edge);
            surface->opposite.items[i].at[edge] =
                neighbours.count == 1 ? neighbours.opposite_vertex : NO_VERTEX;
            balanced &= neighbours.balance == 1;
        }
    }
    return balanced;
}

static bool is_cavity(const Components *components, const Component *hollow) {
    for (const Component *solid = components->items; solid < components->items + components->count;
         solid++)
        if (solid->volume > -hollow->volume &&
            vec3_min_component(vec3_min(vec3_sub(hollow->bounds.min, solid->bounds.min),
                                        vec3_sub(solid->bounds.max, hollow->bounds.max))) > 0)
            return true;
    return false;
}

// A component that faces inward is a cavity if it lies within another, and otherwise a mistake.
// Returns whether it flipped any.
static bool orient_outward(Mesh *mesh, const Indices *order, const Components *components,
                           double volume) {
    bool flipped = volume < 0;
    for (size_t i = 0; volume < 0 && i < components->count; i++)
        flip_all(mesh, order, &components->items[i]);
    for (Component *component = components->items;
         component < components->items + components->count; component++) {
        if (component->volume < 0 && !is_cavity(components, component)) {
            flip_all(mesh, order, component);
            flipped = true;
        }
    }
    return flipped;
}

bool trimesh_connect(TriMesh *surface, Mesh *mesh) {
    *surface = (TriMesh){.mesh = *mesh};
    *mesh = (Mesh){0};
    mesh = &surface->mesh;
    if (!weld(mesh))
        return false;
    build_rings(surface);
    drop_duplicate_triangles(surface);
    Indices order = {0};
    Components components = {0};
    find_components(surface, &order, &components);
    if (drop_back_faces(surface, &order, &components))
        find_components(surface, &order, &components);
    bool has_pieces = components.count > 1;
    if (has_pieces)
        merge_open_components(mesh, &order, &components);
    double volume = 0, unsigned_volume = 0;
    for (size_t i = 0; i < components.count; i++) {
        volume += components.items[i].volume;
        unsigned_volume += fabs(components.items[i].volume);
    }
    Aabb3d bounds = vertex_bounds(mesh);
    double extent = aabb3d_diagonal(bounds);
    bool balanced = find_neighbours(surface);
    surface->closed =
        unsigned_volume > 1e-9 * extent * extent * extent &&
        (balanced || trimesh_hole_area(surface) * extent < MAX_LEAK * unsigned_volume);
    surface->doubled = balanced && !surface->closed;
    surface->has_seams = has_pieces && surface->closed;
    if (surface->closed && orient_outward(mesh, &order, &components, volume))
        find_neighbours(surface);
    free(order.items);
    free(components.items);
    return true;
}
