#include "run/modifiers/replicate.h"

#include "run/modifiers/faces.h"

#define NO_COPY UINT32_MAX

static uint32_t slots_along(const CellStyle *style, uint64_t wraps, int edge) {
    return (uint32_t)vec3_at(style->replicate, edge) + (style->boundary_atoms && wraps >> edge & 1);
}

double replicas_body_count(const CellStyle *style, uint64_t wraps, const Model *model) {
    double cells = 1, copied = 0;
    for (int edge = 0; edge < 3; edge++)
        cells *= slots_along(style, wraps, edge);
    for (size_t id = 0; id < model->bodies.count; id++)
        copied += body_has_images(&model->bodies.items[id]);
    return (double)model->bodies.count + (cells - 1) * copied;
}

void replicas_build(Replicas *replicas, const CellStyle *style, uint64_t wraps, Model *model) {
    size_t count = (size_t)replicas_body_count(style, wraps, model);
    *replicas = (Replicas){*style, .stored_count = (uint32_t)model->bodies.count,
                           .bodies = memory_new(count, sizeof(Body))};
    for (int edge = 0; edge < 3; edge++)
        replicas->slots[edge] = slots_along(style, wraps, edge);
    for (uint32_t id = 0; id < replicas->stored_count; id++) {
        bool is_copied = body_has_images(&model->bodies.items[id]);
        ARRAY_PUSH(replicas->ranks, is_copied ? (uint32_t)replicas->originals.count : NO_COPY);
        if (is_copied)
            ARRAY_PUSH(replicas->originals, id);
    }
    for (uint32_t id = 0; id < count; id++)
        replicas->bodies[id] = model->bodies.items[replicas_original(replicas, id)];
    model->bodies.items = replicas->bodies;
    model->bodies.count = model->bodies.capacity = count;
}

void replicas_free(Replicas *replicas) {
    free(replicas->originals.items);
    free(replicas->ranks.items);
    free(replicas->bodies);
}

// -1 unless it is a whole number, and so small that its copies' cannot overflow.
static long long number_in(const char *name) {
    enum { MAX_DIGITS = 11 };
    size_t digits = strspn(name, "0123456789");
    return digits && digits <= MAX_DIGITS && !name[digits] ? strtoll(name, NULL, 10) : -1;
}

// Numbers carry on from cell to cell, as with LAMMPS's replicate.
void replicas_name_copies(const Replicas *replicas, Model *model, Arena *arena) {
    Body *bodies = arena_new(arena, model->bodies.count, sizeof *bodies);
    model->bodies.items = memcpy(bodies, model->bodies.items, model->bodies.count * sizeof *bodies);
    long long stride = 0, has_zero = 0;
    for (size_t id = 0; id < replicas->stored_count; id++) {
        long long number = number_in(bodies[id].name);
        stride = number > stride ? number : stride;
        has_zero |= number == 0;
    }
    for (size_t id = replicas->stored_count; id < model->bodies.count; id++) {
        long long slot = 1 + (long long)((id - replicas->stored_count) / replicas->originals.count);
        long long number = number_in(bodies[id].name);
        bodies[id].name =
            number < 0 ? text_format_in_arena(arena, "%s#%lld", bodies[id].name, slot + 1)
                       : text_format_in_arena(arena, "%lld", number + slot * (stride + has_zero));
    }
}

// One of the repeated cells.
typedef struct {
    uint32_t index;
    Vec3 place;
    unsigned beyond; // bit k: it is past the last along edge k, and so holds only boundary atoms
} Slot;

static uint32_t slot_count(const Replicas *replicas) {
    return replicas->slots[0] * replicas->slots[1] * replicas->slots[2];
}

static Slot slot_at(const Replicas *replicas, Vec3 place) {
    Vec3 counts = replicas->style.replicate;
    const uint32_t *slots = replicas->slots;
    return (Slot){(uint32_t)(place.x + slots[0] * (place.y + slots[1] * place.z)), place,
                  (unsigned)((place.x >= counts.x) | (place.y >= counts.y) << 1 |
                             (place.z >= counts.z) << 2)};
}

static Slot slot_numbered(const Replicas *replicas, uint32_t index) {
    const uint32_t *slots = replicas->slots;
    uint32_t row = index / slots[0], layer = row / slots[1];
    return slot_at(replicas, (Vec3){index % slots[0], row % slots[1], layer});
}

// The id of a stored body's copy there, or NO_COPY.
static uint32_t copy_in(const Replicas *replicas, const uint8_t *faces, Slot slot, uint32_t id) {
    uint32_t rank = replicas->ranks.items[id];
    if (!slot.index)
        return id;
    return rank == NO_COPY || (slot.beyond && slot.beyond & ~(unsigned)faces[id])
               ? NO_COPY
               : replicas->stored_count + (slot.index - 1) * (uint32_t)replicas->originals.count +
                     rank;
}

static void find_faces(const Replicas *replicas, const Frame *frame, const Vec3 *anchors,
                       Bytes *faces) {
    Lattice lattice = lattice_of(&frame->cell);
    double margin = replicas->style.boundary_margin + 1e-9;
    ARRAY_RESIZE(*faces, replicas->stored_count);
    for (size_t i = 0; i < frame->states.count; i++) {
        Vec3 at = lattice_fractions(&lattice, anchors[i]);
        unsigned low = (unsigned)((at.x <= margin) | (at.y <= margin) << 1 | (at.z <= margin) << 2);
        faces->items[frame->states.items[i].id] = (uint8_t)(low & frame->cell.wraps);
    }
}

// A bond that leaves the supercell comes in on the other side. With boundary atoms, the picture is
// of a finite crystal, and it is left out.
static uint32_t find_partner(const Replicas *replicas, const uint8_t *faces, Vec3 place,
                             uint32_t id) {
    Vec3 slots = {replicas->slots[0], replicas->slots[1], replicas->slots[2]};
    Vec3 laps = vec3_floor(vec3_div(place, slots));
    if (replicas->style.boundary_atoms && !vec3_is_zero(laps))
        return NO_COPY;
    return copy_in(replicas, faces, slot_at(replicas, vec3_sub(place, vec3_mul(laps, slots))), id);
}

static void copy_bonds(const Replicas *replicas, Frame *frame, ReplicaScratch *scratch) {
    Lattice lattice = lattice_of(&frame->cell);
    const uint8_t *faces = scratch->faces.items;
    ARRAY_COPY(scratch->bonds, frame->bonds);
    frame->bonds.count = 0;
    for (size_t i = 0; i < scratch->bonds.count; i++) {
        const Bond *bond = &scratch->bonds.items[i];
        const BodyState *a = frame_find(frame, bond->a), *b = frame_find(frame, bond->b);
        Vec3 span = {bond->span[0], bond->span[1], bond->span[2]}, images = {0, 0, 0};
        if (a && b)
            images = lattice_images(&lattice,
                                    vec3_sub(vec3_add(a->pose.position, span), b->pose.position));
        for (uint32_t index = 0; a && index < slot_count(replicas); index++) {
            Slot slot = slot_numbered(replicas, index);
            Bond copy = *bond;
            copy.a = copy_in(replicas, faces, slot, bond->a);
            if (b)
                copy.b = find_partner(replicas, faces, vec3_add(slot.place, images), bond->b);
            if (copy.a != NO_COPY && (!b || copy.b != NO_COPY))
                ARRAY_PUSH(frame->bonds, copy);
        }
    }
}

// `sides` is ReplicaScratch.faces. A copy that leaves the supercell is left to faces_drop_wrapped.
static void copy_triangles(const Replicas *replicas, Frame *frame, const uint8_t *sides) {
    Lattice lattice = lattice_of(&frame->cell);
    Frame stored = {.faces = frame->faces};
    memset(&frame->faces, 0, sizeof frame->faces);
    for (size_t i = 0; i < stored.faces.count; i++) {
        const SurfaceFace *face = &stored.faces.items[i];
        Vec3 images[3];
        bool has_copies = false;
        for (int k = 0; k < 3; k++) {
            images[k] = faces_edge_images(&lattice, frame_find(frame, face->at[0])->pose.position,
                                          frame_find(frame, face->at[k])->pose.position);
            has_copies |= replicas->ranks.items[face->at[k]] != NO_COPY;
        }
        for (uint32_t index = 0; index < (has_copies ? slot_count(replicas) : 1); index++) {
            Vec3 place = slot_numbered(replicas, index).place;
            SurfaceFace copy = *face;
            for (int k = 0; k < 3; k++)
                copy.at[k] = find_partner(replicas, sides, vec3_add(place, images[k]), face->at[k]);
            if (copy.at[0] != NO_COPY && copy.at[1] != NO_COPY && copy.at[2] != NO_COPY)
                ARRAY_PUSH(frame->faces, copy);
        }
    }
    free(stored.faces.items);
}

static void copy_bodies(const Replicas *replicas, Frame *frame, const uint8_t *faces) {
    size_t states = frame->states.count, crossings = frame->crossings.count;
    for (size_t i = 0; i < crossings; i++)
        frame->crossings.items[i].images =
            vec3_div(frame->crossings.items[i].images, replicas->style.replicate);
    for (uint32_t index = 1; index < slot_count(replicas); index++) {
        Slot slot = slot_numbered(replicas, index);
        Vec3 shift = cell_translation(&frame->cell, slot.place);
        for (size_t i = 0; i < states; i++) {
            uint32_t id = copy_in(replicas, faces, slot, frame->states.items[i].id);
            if (id == NO_COPY)
                continue;
            ARRAY_PUSH(frame->states, frame->states.items[i]);
            BodyState *copy = &frame->states.items[frame->states.count - 1];
            copy->id = id;
            copy->pose.position = vec3_add(copy->pose.position, shift);
        }
        for (size_t i = 0; i < crossings; i++) {
            Crossing crossing = frame->crossings.items[i];
            if ((crossing.id = copy_in(replicas, faces, slot, (uint32_t)crossing.id)) != NO_COPY)
                ARRAY_PUSH(frame->crossings, crossing);
        }
    }
}

void replicas_apply(const Replicas *replicas, Frame *frame, const Vec3 *anchors,
                    ReplicaScratch *scratch) {
    if (replicas->style.boundary_atoms)
        find_faces(replicas, frame, anchors, &scratch->faces);
    copy_bonds(replicas, frame, scratch);
    if (frame->faces.count)
        copy_triangles(replicas, frame, scratch->faces.items);
    copy_bodies(replicas, frame, scratch->faces.items);
    for (int edge = 0; edge < 3; edge++)
        frame->cell.edges[edge] =
            vec3_scale(frame->cell.edges[edge], vec3_at(replicas->style.replicate, edge));
}

void replica_scratch_free(ReplicaScratch *scratch) {
    free(scratch->faces.items);
    free(scratch->bonds.items);
}
