// The circular mean of the fractional coordinates finds the bunch, wherever a side cuts it. The
// mean offset from there then gives its true centre of mass.
#include "run/modifiers/centre.h"

// As a fraction of an edge. An offset beyond this counts less and less, so that the centre does not
// jump when a stray body passes the point opposite.
#define TAPER_START 0.4

typedef struct {
    const Frame *frame;
    const Model *model;
    const uint8_t *holds;
    const Vec3 *anchors;
} Members;

// 0 for a body that is not one of them.
static double weight_of(const Members *members, size_t index) {
    const BodyState *state = &members->frame->states.items[index];
    const Body *body = &members->model->bodies.items[state->id];
    return members->holds[index] && body_has_images(body) ? body_weight(state, body) : 0;
}

static double fraction_of(const Members *members, size_t index, Vec3 reciprocal) {
    return vec3_dot(vec3_sub(members->anchors[index], members->frame->cell.origin), reciprocal);
}

// `length` gets the mean resultant length: 1 for a point, and near 0 for an even spread.
static double periodic_mean(const Members *members, Vec3 reciprocal, double mass, double *length) {
    size_t count = members->frame->states.count;
    SinCos sum = {0, 0};
    for (size_t i = 0; i < count; i++) {
        double weight = weight_of(members, i);
        if (weight == 0)
            continue;
        SinCos angle = scalar_sin_cos_turns(fraction_of(members, i, reciprocal));
        sum = (SinCos){sum.sin + weight * angle.sin, sum.cos + weight * angle.cos};
    }
    *length = sqrt(sum.sin * sum.sin + sum.cos * sum.cos) / mass;
    double guess = scalar_atan2(sum.sin, sum.cos) / (2 * PI), moment = 0;
    for (size_t i = 0; i < count; i++) {
        double offset = fraction_of(members, i, reciprocal) - guess;
        offset -= floor(offset + 0.5);
        double limit = (0.5 - fabs(offset)) * TAPER_START / (0.5 - TAPER_START);
        moment += weight_of(members, i) * scalar_clamp(offset, -limit, limit);
    }
    return guess + moment / mass;
}

Centre centre_find(const Frame *frame, const Model *model, const uint8_t *holds,
                   const Vec3 *anchors, uint64_t edges) {
    Members members = {frame, model, holds, anchors};
    Centre centre = {0};
    Vec3 moment = {0, 0, 0}, from_anchors = {0, 0, 0};
    double mass = 0;
    for (size_t i = 0; i < frame->states.count; i++) {
        double weight = weight_of(&members, i);
        Vec3 position = frame->states.items[i].pose.position;
        centre.count += weight > 0;
        mass += weight;
        moment = vec3_add_scaled(moment, position, weight);
        from_anchors = vec3_add_scaled(from_anchors, vec3_sub(position, anchors[i]), weight);
    }
    if (!centre.count)
        return centre;
    const Cell *cell = &frame->cell;
    if (!cell->wraps)
        centre.shift = vec3_add_scaled(cell_point(cell, vec3_splat(0.5)), moment, -1 / mass);
    // Points at random give a length of about 1 / sqrt(count).
    double chance = scalar_clamp(2 / sqrt((double)centre.count), 0.05, 0.6);
    for (int edge = 0; edge < 3; edge++) {
        if (!((edges & cell->wraps) >> edge & 1))
            continue;
        Vec3 reciprocal = cell_reciprocal(cell, edge);
        double length, mean = periodic_mean(&members, reciprocal, mass, &length);
        mean += vec3_dot(from_anchors, reciprocal) / mass;
        centre.shift = vec3_add_scaled(centre.shift, cell->edges[edge], 0.5 - mean);
        centre.contrast = vec3_add_scaled(centre.contrast, vec3_axis(edge), length / chance);
    }
    return centre;
}
