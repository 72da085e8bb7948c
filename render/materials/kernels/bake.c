#include "render/materials/bake.h"

#include "render/materials/kernels/relief.h"

static PatternContext context_at(const BakeJob *job, Real3 point, Real3 normal) {
    ShapeKind kind = job->shape.kind;
    bool is_ball = kind == SHAPE_SPHERE || kind == SHAPE_ELLIPSOID;
    bool is_axial = kind == SHAPE_CAPSULE || kind == SHAPE_CYLINDER;
    double scale = job->pattern_size > 0 ? 1 / job->pattern_size : 1;
    Real width = real_splat((float)(job->texel_size * scale)), flat = real_splat(0.9999f);
    Real3 size = real3_abs(normal);
    Mask is_cylindrical =
        kind == SHAPE_CYLINDER ? real_less(size.y, flat) : mask_if(kind == SHAPE_CAPSULE);
    Mask may_be_flat = mask_and_not(mask_if(!is_ball), is_cylindrical);
    return (PatternContext){
        .point = clamp_pattern_point(real3_scale(point, real_splat((float)scale))),
        .filter_width = real3_scale(
            real3_sqrt(real3_max(real3_sub(real3_splat(1), real3_mul(size, size)), real3_splat(0))),
            width),
        .normal = normal,
        .half = real3_from_float3(float3_from(vec3_scale(job->shape.half, scale))),
        .scale = real_splat((float)scale),
        .pixel_width = width,
        .is_sphere = mask_if(is_ball),
        .is_plane = mask_if(kind == SHAPE_PLANE),
        .is_box = mask_if(kind == SHAPE_BOX),
        .is_cylindrical = is_cylindrical,
        .is_axial = mask_if(is_axial),
        .is_flat = {may_be_flat & real_less(flat, size.x), may_be_flat & real_less(flat, size.y),
                    may_be_flat & real_less(flat, size.z)},
        .has_size = mask_if(job->pattern_size > 0),
        .id = (Uints)ints_splat((int32_t)job->id),
        .cone = {real3_scale(normal, real_splat(-1)), width, mask_none()},
    };
}

BakeKernel KERNEL_VARIANT(bake_texels);

void KERNEL_VARIANT(bake_texels)(const BakeJob *job, BakeTexel *texels, size_t count) {
    for (size_t first = 0; first < count; first += LANES) {
        int lanes = count - first < LANES ? (int)(count - first) : LANES;
        Real3 point = real3_splat(0), normal = point;
        for (int lane = 0; lane < LANES; lane++) {
            const BakeTexel *texel = &texels[first + (size_t)(lane < lanes ? lane : 0)];
            real3_set_lane(&point, lane, vec3_from(texel->point));
            real3_set_lane(&normal, lane, vec3_from(texel->normal));
        }
        PatternContext ctx = context_at(job, point, normal);
        Finish finish = material_finish(job->materials, job->material, &ctx,
                                        real3_from_float3(job->color), mask_all());
        for (int lane = 0; lane < lanes; lane++) {
            BakeTexel *texel = &texels[first + (size_t)lane];
            texel->color = float3_from(real3_lane(&finish.color, lane));
            texel->slope = float3_from(real3_lane(&finish.bump.gradient, lane));
            texel->roughness = finish.roughness[lane];
        }
    }
}
