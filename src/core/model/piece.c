#include "core/model/piece.h"

#include "core/base/text.h"
#include "core/geom/shape_data.h"

// A piece's facets of a round surface are within this fraction of its radius of it, and their
// normals within this cosine.
#define MAX_FACET_DEPTH 0.02
#define MIN_FACET_COSINE 0.98

bool model_add_piece(Model *model, Piece piece, double mass) {
    piece.shape_data = shape_data_from_points(piece.points, piece.point_count);
    if (!piece.shape_data)
        return false;
    Vec3 *points = arena_new(&model->names, piece.point_count, sizeof *points);
    piece.points = memcpy(points, piece.points, piece.point_count * sizeof *points);
    const Piece *last = model->pieces.count ? &model->pieces.items[model->pieces.count - 1] : NULL;
    piece.number = last && last->parent == piece.parent ? last->number + 1 : 0;
    if (!last)
        model->first_piece = (uint32_t)model->bodies.count;
    Body whole = model->bodies.items[piece.parent];
    ARRAY_PUSH(model->pieces, piece);
    // In a table, "3.0" would be read as the body 3, and "3.10" as "3.1".
    const char *prefix = whole.name[strspn(whole.name, "0123456789")] ? "" : "body";
    ARRAY_PUSH(model->bodies, (Body){.name = text_format_in_arena(&model->names, "%s%s.%u", prefix,
                                                                  whole.name, piece.number),
                                     .desc_index = whole.desc_index,
                                     .member = whole.member,
                                     .late = true,
                                     .shape = shape_with_data(SHAPE_HULL, piece.shape_data),
                                     .mass = mass,
                                     .color = whole.color});
    return true;
}

void model_drop_pieces(Model *model) {
    if (model->pieces.count)
        model->bodies.count = model->first_piece;
    while (model->pieces.count)
        shape_data_destroy(model->pieces.items[--model->pieces.count].shape_data);
}

bool piece_face_is_broken(const Model *model, const Piece *piece, uint32_t face) {
    const Hull *hull = piece->shape_data->hull;
    const HullFace *own = &hull->faces[face];
    Vec3 middle = piece->shape_data->centre;
    for (uint32_t i = 0; i < own->count; i++)
        middle = vec3_add_scaled(middle, hull->vertices[hull->edges[own->first + i].origin],
                                 1.0 / own->count);
    Shape whole = piece_whole_shape(model, piece);
    double depth = -shape_distance(whole, middle);
    if (!SHAPE_TRAITS[whole.kind].is_round)
        return depth > 8 * HULL_TOLERANCE * vec3_length(whole.half);
    if (whole.kind == SHAPE_CYLINDER && fabs(own->normal.y) > 1 - HULL_TOLERANCE)
        return fabs(middle.y) < (1 - 8 * HULL_TOLERANCE) * whole.half.y;
    Vec3 outward = whole.kind == SHAPE_CYLINDER ? (Vec3){middle.x, 0, middle.z} : middle;
    return vec3_length(outward) < (1 - MAX_FACET_DEPTH) * shape_radius(whole) ||
           vec3_dot(own->normal, vec3_normalize(outward)) < MIN_FACET_COSINE;
}

const Bounce *frame_find_break(const Frame *frame, uint32_t id) {
    size_t after = 0;
    for (size_t end = frame->bounces.count; after < end;) {
        size_t middle = (after + end) / 2;
        if (frame->bounces.items[middle].id <= id)
            after = middle + 1;
        else
            end = middle;
    }
    return after && frame->bounces.items[after - 1].id == id ? &frame->bounces.items[after - 1]
                                                             : NULL;
}
