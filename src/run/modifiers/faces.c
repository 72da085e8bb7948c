#include "run/modifiers/faces.h"

#include "run/interpolator.h"
#include "run/modifiers/filter.h"

// Of the cell: the longest edge that is taken through a periodic side, and the shortest.
#define MAX_WRAPPED_EDGE 0.25
#define MIN_WRAPPED_EDGE 1e-6

bool faces_fill(const Run *run, const Model *model, ConnectivityList *list, Frame *frame,
                Error *error) {
    size_t keyframe = interpolator_keyframes_around(run, frame->time).before;
    if (!tpk_read_connectivity(run->tpk, model, CONNECTIVITY_FACES, keyframe, list, error))
        return false;
    const Indices *ids = &list->ids;
    bool has_all = frame->states.count == model->bodies.count;
    SurfaceFace *faces = ARRAY_RESERVE(frame->faces, ids->count / 3);
    size_t count = 0;
    for (size_t i = 0; i < ids->count; i += 3) {
        const uint32_t *at = ids->items + i;
        if (has_all ||
            (frame_find(frame, at[0]) && frame_find(frame, at[1]) && frame_find(frame, at[2])))
            faces[count++] = (SurfaceFace){{at[0], at[1], at[2]}, {NAN, NAN, NAN}};
    }
    frame->faces.count = count;
    return true;
}

Vec3 faces_edge_images(const Lattice *lattice, Vec3 from, Vec3 to) {
    Vec3 span = lattice_span(lattice, vec3_sub(from, to));
    double images[3];
    for (int edge = 0; edge < 3; edge++) {
        double whole = round(vec3_at(span, edge)), rest = fabs(vec3_at(span, edge) - whole);
        images[edge] = rest > MIN_WRAPPED_EDGE && rest < MAX_WRAPPED_EDGE ? whole : 0;
    }
    return (Vec3){images[0], images[1], images[2]};
}

void faces_drop_wrapped(Frame *frame, Bytes *scratch) {
    if (!frame->cell.wraps || !frame->faces.count)
        return;
    Lattice lattice = lattice_of(&frame->cell);
    uint8_t *keeps = memory_new(frame->faces.count, 1);
    for (size_t i = 0; i < frame->faces.count; i++) {
        const uint32_t *at = frame->faces.items[i].at;
        Vec3 first = frame_find(frame, at[0])->pose.position;
        keeps[i] = true;
        for (int k = 1; k < 3; k++)
            keeps[i] &= vec3_is_zero(
                faces_edge_images(&lattice, first, frame_find(frame, at[k])->pose.position));
    }
    frame_keep_faces(frame, keeps, scratch);
    free(keeps);
}
