// Along each edge, a selection with one clear gap is cut there, and has a plain centre of mass.
// Otherwise, as for a droplet in its vapour, the circular mean of the fractional coordinates finds
// the bunch, and the mean offset from there refines it.
#include "run/modifiers/centre.h"

// As a fraction of an edge. An offset beyond this counts less and less, so that the centre does not
// jump when a stray body passes the point opposite.
#define TAPER_START 0.4

enum { GAP_BINS = 64 };

// A gap is clear if it is twice as wide as any other, and wider than chance would leave. `cut` gets
// the fractional coordinate of its middle.
static bool find_gap(const CentreMembers *members, Vec3 origin, Vec3 reciprocal, double *cut) {
    enum { MIN_BINS = 3, MIN_MISSING_MEMBERS = 8 };
    bool is_filled[GAP_BINS] = {0};
    for (size_t i = 0; i < members->count; i++) {
        double fraction = vec3_dot(vec3_sub(members->items[i].anchor, origin), reciprocal);
        is_filled[(int)((fraction - floor(fraction)) * GAP_BINS) % GAP_BINS] = true;
    }
    int widest = 0, second = 0;
    for (int start = 0; start < GAP_BINS; start++) {
        int width = 0;
        while (is_filled[start] && !is_filled[(start + 1 + width) % GAP_BINS])
            width++;
        if (width > widest) {
            second = widest;
            widest = width;
            *cut = (start + 1 + width / 2.0) / GAP_BINS;
        } else if (width > second) {
            second = width;
        }
    }
    // The bins at its ends are half empty.
    return widest >= MIN_BINS && widest >= 2 * second &&
           ((size_t)widest + 1) * members->count >= (size_t)MIN_MISSING_MEMBERS * GAP_BINS;
}

static double mean_from_cut(const CentreMembers *members, Vec3 origin, Vec3 reciprocal, double mass,
                            double cut) {
    double moment = 0;
    for (size_t i = 0; i < members->count; i++) {
        const CentreMember *member = &members->items[i];
        double offset = vec3_dot(vec3_sub(member->anchor, origin), reciprocal) - cut;
        moment += member->weight * (offset - floor(offset));
    }
    return cut + moment / mass;
}

// Of the anchors' fractional coordinates, measured from `origin`. `length` gets the mean resultant
// length: 1 for a point, and near 0 for an even spread.
static double periodic_mean(const CentreMembers *members, Vec3 origin, Vec3 reciprocal, double mass,
                            double *length) {
    SinCos sum = {0, 0};
    for (size_t i = 0; i < members->count; i++) {
        const CentreMember *member = &members->items[i];
        SinCos angle = scalar_sin_cos_turns(vec3_dot(vec3_sub(member->anchor, origin), reciprocal));
        sum = (SinCos){sum.sin + member->weight * angle.sin, sum.cos + member->weight * angle.cos};
    }
    *length = sqrt(sum.sin * sum.sin + sum.cos * sum.cos) / mass;
    double guess = scalar_atan2(sum.sin, sum.cos) / (2 * PI), moment = 0;
    for (size_t i = 0; i < members->count; i++) {
        const CentreMember *member = &members->items[i];
        double offset = vec3_dot(vec3_sub(member->anchor, origin), reciprocal) - guess;
        offset -= floor(offset + 0.5);
        double limit = (0.5 - fabs(offset)) * TAPER_START / (0.5 - TAPER_START);
        moment += member->weight * scalar_clamp(offset, -limit, limit);
    }
    return guess + moment / mass;
}

Centre centre_find(const CentreMembers *members, const Cell *cell, uint64_t edges) {
    Centre centre = {0};
    if (!members->count)
        return centre;
    Vec3 moment = {0, 0, 0}, from_anchors = {0, 0, 0};
    double mass = 0;
    for (size_t i = 0; i < members->count; i++) {
        const CentreMember *member = &members->items[i];
        mass += member->weight;
        moment = vec3_add_scaled(moment, member->position, member->weight);
        from_anchors = vec3_add_scaled(from_anchors, vec3_sub(member->position, member->anchor),
                                       member->weight);
    }
    if (!cell->wraps)
        centre.shift = vec3_add_scaled(cell_point(cell, vec3_splat(0.5)), moment, -1 / mass);
    // Points at random give a length of about 1 / sqrt(count).
    double chance = scalar_clamp(2 / sqrt((double)members->count), 0.05, 0.6);
    for (int edge = 0; edge < 3; edge++) {
        if (!((edges & cell->wraps) >> edge & 1))
            continue;
        Vec3 reciprocal = cell_reciprocal(cell, edge);
        double length = 1, cut = 0;
        double mean = find_gap(members, cell->origin, reciprocal, &cut)
                          ? mean_from_cut(members, cell->origin, reciprocal, mass, cut)
                          : periodic_mean(members, cell->origin, reciprocal, mass, &length);
        mean += vec3_dot(from_anchors, reciprocal) / mass;
        centre.shift = vec3_add_scaled(centre.shift, cell->edges[edge], 0.5 - mean);
        centre.contrast = vec3_add_scaled(centre.contrast, vec3_axis(edge), length / chance);
    }
    return centre;
}
