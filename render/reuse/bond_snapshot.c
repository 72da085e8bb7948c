#include "render/reuse/bond_snapshot.h"

// In levels of 8 bits.
enum { MAX_COLOR_CHANGE = 1 };

// Matching takes the square of their number, so a sphere with more always counts as changed.
enum { MAX_MATCHED_HALVES = 32 };

void bond_snapshot_take(BondSnapshot *snapshot, const FrameScene *frame_scene, const Frame *frame) {
    const HalfBonds *bonds = &frame_scene->bonds;
    snapshot->spheres.count = snapshot->halves.count = snapshot->colors.count = 0;
    if (!bonds->count)
        return;
    ARRAY_EXTEND(snapshot->spheres, frame_scene->render_scene->model->bodies.count);
    for (size_t i = 0; i < frame->states.count; i++) {
        BondedSphere sphere = bonds->spheres.items[frame_scene->shadings.items[i].handle / 2];
        if (sphere.count)
            snapshot->spheres.items[frame->states.items[i].id] = sphere;
    }
    ARRAY_RESIZE(snapshot->halves, bonds->count);
    memcpy(snapshot->halves.items, bonds->halves.items, bonds->count * sizeof(HalfBond));
    ARRAY_COPY(snapshot->colors, bonds->colors);
}

#define ARRAYS_EQUAL(a, b)                                                                         \
    ((a).count == (b).count &&                                                                     \
     (!(a).count || memcmp((const void *)(a).items, (const void *)(b).items,                       \
                           (a).count * sizeof *(a).items) == 0))

bool bond_snapshots_are_identical(const BondSnapshot *a, const BondSnapshot *b) {
    return ARRAYS_EQUAL(a->spheres, b->spheres) && ARRAYS_EQUAL(a->halves, b->halves) &&
           ARRAYS_EQUAL(a->colors, b->colors);
}

static bool colors_are_alike(const BondSnapshot *a, size_t in_a, const BondSnapshot *b,
                             size_t in_b) {
    uint32_t first = a->colors.count ? a->colors.items[in_a] : 0,
             second = b->colors.count ? b->colors.items[in_b] : 0;
    bool are_alike = (first & HAS_OWN_COLOR) == (second & HAS_OWN_COLOR);
    for (int shift = 0; shift < 24; shift += 8)
        are_alike &=
            abs((int)(first >> shift & 255) - (int)(second >> shift & 255)) <= MAX_COLOR_CHANGE;
    return are_alike;
}

// From each half in `a` to the one in `b` that is most like it, since their order may change.
static double farthest_match(const BondSnapshot *a, const BondSnapshot *b, uint32_t id) {
    BondedSphere from = bond_snapshot_sphere(a, id), to = bond_snapshot_sphere(b, id);
    double farthest = 0;
    for (size_t i = from.first; i < from.first + from.count; i++) {
        const HalfBond *first = &a->halves.items[i];
        double nearest = FLT_MAX;
        for (size_t k = to.first; k < to.first + to.count; k++) {
            const HalfBond *second = &b->halves.items[k];
            double distance = vec3_distance(vec3_from(first->tip), vec3_from(second->tip)) +
                              fabsf(fabsf(first->radius) - fabsf(second->radius));
            if (distance < nearest && colors_are_alike(a, i, b, k))
                nearest = distance;
        }
        farthest = scalar_max(farthest, nearest);
    }
    return farthest;
}

double bond_snapshots_deformation(const BondSnapshot *a, const BondSnapshot *b, uint32_t id) {
    uint32_t count = bond_snapshot_sphere(a, id).count;
    return count != bond_snapshot_sphere(b, id).count || count > MAX_MATCHED_HALVES
               ? FLT_MAX
               : scalar_max(farthest_match(a, b, id), farthest_match(b, a, id));
}

void bond_snapshot_free(BondSnapshot *snapshot) {
    free(snapshot->spheres.items);
    free(snapshot->halves.items);
    free(snapshot->colors.items);
}
