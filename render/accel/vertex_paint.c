#include "render/accel/vertex_paint.h"

#include "core/math/srgb.h"

void vertex_paint_set_ramp(VertexPaint *paint, ColorMap map) {
    for (int step = 0; step <= RAMP_STEPS; step++)
        paint->ramp[step] =
            float3_from(linear_from_srgb(color_map_at(map, (double)step / RAMP_STEPS)));
}

static Float3 ramp_at(const VertexPaint *paint, double level) {
    double position = scalar_clamp(level, 0, 1) * RAMP_STEPS;
    int step = (int)scalar_min(position, RAMP_STEPS - 1);
    return float3_from(
        vec3_lerp(vec3_from(paint->ramp[step]), vec3_from(paint->ramp[step + 1]), position - step));
}

// Corners of one colour count together, so a border crosses the triangle straight.
static Float3 main_color(const Float3 colors[3], Vec3 barycentrics) {
    double weights[3] = {0};
    for (int k = 0; k < 3; k++)
        for (int other = 0; other < 3; other++)
            if (vec3_is_zero(vec3_sub(vec3_from(colors[k]), vec3_from(colors[other]))))
                weights[k] += vec3_at(barycentrics, other);
    return colors[nearest_corner((Vec3){weights[0], weights[1], weights[2]})];
}

Float3 vertex_paint_at(const VertexPaint *paint, uint32_t triangle, Vec3 barycentrics) {
    const uint32_t *at = paint->corners[triangle].at;
    const PaintedVertex *a = &paint->vertices.items[at[0]], *b = &paint->vertices.items[at[1]],
                        *c = &paint->vertices.items[at[2]];
    double level = vec3_dot(barycentrics, (Vec3){a->level, b->level, c->level});
    if (!isnan(level))
        return ramp_at(paint, level);
    if (a->category != b->category || a->category != c->category)
        return main_color((Float3[]){a->color, b->color, c->color}, barycentrics);
    Vec3 first = vec3_from(a->color);
    return float3_from(vec3_add_scaled(
        vec3_add_scaled(first, vec3_sub(vec3_from(b->color), first), barycentrics.y),
        vec3_sub(vec3_from(c->color), first), barycentrics.z));
}
