// How a surface scatters light in path mode. docs/materials.md describes the model.
//
// There are four lobes: matte, a coat or metal of microfacets, a perfect mirror, and glass. A
// bounce follows one of them, and light sampling shares the credit with each lobe on its own. The
// matte lobe's results leave out its albedo, so that the denoiser can smooth the light alone.
#pragma once

#include "render/integrators/kernels/light_sampling.h"
#include "render/integrators/kernels/microfacet.h"

// After a rough bounce no surface is smoother than this, or the sun would flash in it at random.
#define BLURRED_ALPHA 0.3f
#define ROUGH_ALPHA 0.1f

// A lamp with no size would leave no highlight in anything smoother.
#define HIGHLIGHT_ALPHA 0.02f

// A reflector that is white head-on has this much of `specular`.
#define WHITE_SPECULAR 12.5f

typedef struct {
    Real3 color;
    Real specular, reflect, roughness, metallic, transmission, ior;
    Ints glass_table;
    Mask inside;  // the viewer is within the body
    Mask blurred; // see BLURRED_ALPHA
} Stuff;

typedef struct {
    Axes axes; // z is the normal
    // At a softened edge a bounce may point into the body, and is folded out again. This is the
    // normal as that fold mirrors it.
    Real3 folded_normal;
    Real3 view;                       // in those axes
    Real3 matte_albedo, gloss_albedo; // gloss is the other three lobes together
    Mask glossy, glassy;
    Real alpha, glass_alpha, eta;
    Real3 head_on, grazing; // the facets' reflectance
    Real mirror, glass;     // those lobes' weights
    Real3 glass_tint;
    Real matte_chance, facet_chance, mirror_chance, glass_chance;
    Real least_glass_reflection; // as a chance
} Scatterer;

KERNEL_INLINE Real bilinear(const Real corners[4], Real2 share) {
    return real_lerp(real_lerp(corners[0], corners[1], share.x),
                     real_lerp(corners[2], corners[3], share.x), share.y);
}

// The two values of an AlbedoCell.
KERNEL_INLINE Real2 albedo_at(const AlbedoCell *cells, Ints first, Real cosine, Real alpha,
                              Mask active) {
    const float last = ALBEDO_STEPS - 1e-3f;
    Real x = real_clamp(real_sqrt(cosine) * ALBEDO_STEPS, 0, last);
    Real y = real_clamp(real_sqrt(alpha) * ALBEDO_STEPS, 0, last);
    Ints column = ints_from_real(x), row = ints_from_real(y);
    Record cell = record_at(cells, first + row * ALBEDO_STEPS + column, active);
    Real2 share = {x - real_from_ints(column), y - real_from_ints(row)};
    return (Real2){bilinear(cell.field, share), bilinear(cell.field + 4, share)};
}

// Adds a reflector to the facets' lobe, and returns its albedo. What facets would lose to each
// other is made up in proportion to the colour (Turquin, "Practical multiple scattering
// compensation for microfacet models", 2019).
KERNEL_INLINE Real add_reflector(Real *head_on, Real *grazing, Real weight, Real own_head_on,
                                 Real own_grazing, Real2 albedo) {
    weight *= 1 + own_head_on * (1 / albedo.x - 1);
    *head_on += weight * own_head_on;
    *grazing += weight * own_grazing;
    return weight * (own_head_on * (albedo.x - albedo.y) + own_grazing * albedo.y);
}

// Returns the facets' albedo. `plastic` loses what its coat reflects.
KERNEL_INLINE Real3 set_facets(Scatterer *s, const Stuff *stuff, Real2 albedo, Real metal,
                               Real *plastic) {
    Real one = real_all(1), head_on = real_all(0), grazing = real_all(0);
    Real coat = real_below(stuff->specular / WHITE_SPECULAR, 1);
    Real white =
        add_reflector(&head_on, &grazing, *plastic, coat, real_below(50 * coat, 1), albedo);
    *plastic = real_above(*plastic - white, 0);
    white += add_reflector(&head_on, &grazing, real_where(stuff->blurred, stuff->reflect), one, one,
                           albedo);
    s->head_on = real3_repeat(head_on);
    s->grazing = real3_repeat(grazing);
    return (Real3){
        white + add_reflector(&s->head_on.x, &s->grazing.x, metal, stuff->color.x, one, albedo),
        white + add_reflector(&s->head_on.y, &s->grazing.y, metal, stuff->color.y, one, albedo),
        white + add_reflector(&s->head_on.z, &s->grazing.z, metal, stuff->color.z, one, albedo)};
}

// What the camera sees first gets a fair share of samples in each lobe, however faint.
KERNEL_INLINE void set_chances(Scatterer *s, Real facets, Real glass, bool is_first) {
    Real matte = real3_greatest(s->matte_albedo), gloss = facets + s->mirror + glass;
    Mask sharp = real_less(s->alpha, real_all(ROUGH_ALPHA)) | real_positive(s->mirror);
    Real least = is_first ? real_select(sharp, real_all(0.5f), real_all(0.25f)) : real_all(0.05f);
    Real chance = real_min(real_max(gloss / (gloss + matte), least), 1 - least);
    chance = real_where(s->glossy, real_select(real_positive(matte), chance, real_all(1)));
    Real scale = real_where(s->glossy, chance / gloss);
    s->matte_chance = 1 - chance;
    s->facet_chance = real_where(s->glossy, facets * scale);
    s->mirror_chance = real_where(s->glossy, s->mirror * scale);
    s->glass_chance = real_where(s->glassy, glass * scale);
    s->least_glass_reflection = real_all(is_first ? 0.25f : 0);
}

// `toward_viewer` must be on the normal's side.
KERNEL_INLINE void scatterer_set(Scatterer *s, const AlbedoCell *albedos, const Stuff *stuff,
                                 Real3 normal, Real3 toward_viewer, bool is_first, Mask active) {
    s->axes = axes_about(normal);
    s->folded_normal = real3_scale(normal, real_all(-1));
    s->glossy = active & real_less(real_all(1e-6f), stuff->specular + stuff->reflect +
                                                        stuff->metallic + stuff->transmission);
    s->glassy = mask_none();
    s->matte_albedo = stuff->color;
    s->gloss_albedo = real3_of(0);
    s->matte_chance = real_all(1);
    if (!mask_any(s->glossy))
        return;
    s->view = into_axes(&s->axes, toward_viewer);
    s->view.z = real_above(s->view.z, 1e-4f);
    s->alpha =
        real_max(alpha_of(stuff->roughness), real_where(stuff->blurred, real_all(BLURRED_ALPHA)));
    s->mirror = real_select(stuff->blurred, real_all(0), stuff->reflect);
    Real metal = (1 - stuff->reflect) * stuff->metallic, rest = 1 - stuff->reflect - metal;
    Real glass = rest * stuff->transmission, plastic = rest - glass;
    Real3 facets = set_facets(
        s, stuff, albedo_at(albedos, ints_all(0), s->view.z, s->alpha, s->glossy), metal, &plastic);
    s->matte_albedo = real3_select(s->glossy, real3_scale(stuff->color, plastic), stuff->color);
    s->gloss_albedo = real3_where(
        s->glossy, real3_max(real3_add(facets, real3_repeat(s->mirror + glass)), real3_of(1e-6f)));
    s->glassy = s->glossy & real_positive(glass);
    if (mask_any(s->glassy)) {
        Real2 albedo = albedo_at(albedos, stuff->glass_table, s->view.z, alpha_of(stuff->roughness),
                                 s->glassy);
        s->eta = real_select(stuff->inside, 1 / stuff->ior, stuff->ior);
        s->glass = glass / real_select(stuff->inside, albedo.y, albedo.x);
        s->glass_alpha = alpha_of(stuff->roughness);
        s->glass_tint = real3_root(stuff->color); // light crosses two surfaces
    }
    set_chances(s, real3_greatest(facets), glass, is_first);
}

KERNEL_INLINE Real3 facet_reflectance(const Scatterer *s, Real3 facet) {
    return real3_lerp(s->head_on, s->grazing, grazing_share(real3_dot(s->view, facet)));
}

KERNEL_INLINE Real reflection_chance(const Scatterer *s, Real reflectance) {
    return real_max(reflectance, s->least_glass_reflection);
}

// What a lobe does with one direction: the function times the cosine, and the density with which a
// bounce would have chosen it.
typedef struct {
    Real3 value;
    Real density;
} Lobe;

KERNEL_INLINE Lobe lobe_where(Mask mask, Real3 value, Real density) {
    return (Lobe){real3_where(mask, value), real_where(mask, density)};
}

KERNEL_INLINE Lobe facet_lobe(const Scatterer *s, Real alpha, Real3 direction) {
    Real3 facet = real3_unit(real3_add(s->view, direction));
    Real density = reflection_density(alpha, s->view, facet);
    return lobe_where(s->glossy & real_positive(direction.z),
                      real3_scale(facet_reflectance(s, facet),
                                  density * unshadowed(alpha, s->view.z, direction.z)),
                      density * s->facet_chance);
}

KERNEL_INLINE Lobe glass_lobe(const Scatterer *s, Real alpha, Real3 direction) {
    Mask back = real_positive(direction.z);
    Real3 facet =
        real3_unit(real3_add_scaled(s->view, direction, real_select(back, real_all(1), s->eta)));
    facet = real3_scale(facet, real_with_sign_of(real_all(1), facet.z));
    Real cosine = real3_dot(s->view, facet), reflectance = glass_reflectance(cosine, s->eta);
    Real chance = reflection_chance(s, reflectance);
    Real density = real_select(back, reflection_density(alpha, s->view, facet),
                               refraction_density(alpha, s->eta, s->view, facet, direction));
    Real3 color =
        real3_select(back, real3_repeat(reflectance), real3_scale(s->glass_tint, 1 - reflectance));
    return lobe_where(s->glassy & real_positive(cosine) & real_positive(density),
                      real3_scale(color, s->glass * density *
                                             unshadowed(alpha, s->view.z, real_abs(direction.z))),
                      density * s->glass_chance * real_select(back, chance, 1 - chance));
}

// For a direction in the world, with the share that is folded onto it.
KERNEL_INLINE Real matte_cosine(const Scatterer *s, Real3 direction) {
    Real cosine = real3_dot(direction, s->axes.z);
    return real_where(real_positive(cosine),
                      cosine + real_above(real3_dot(direction, s->folded_normal), 0));
}

// What the viewer gets from a beam, if nothing is in its way.
typedef struct {
    Real3 matte, gloss;
} Response;

// Only the lanes of `glass_answers` count the glass lobe.
KERNEL_INLINE Response respond(const Scatterer *s, const Beam *beam, Mask glass_answers) {
    Real cosine = matte_cosine(s, beam->direction);
    Real credit = credit_for(beam->density, s->matte_chance * cosine * (1 / FLOAT_PI));
    Response response = {real3_scale(beam->light, cosine * credit), real3_of(0)};
    if (!mask_any(s->glossy))
        return response;
    Real3 direction = into_axes(&s->axes, beam->direction);
    Real least_alpha =
        real_select(real_positive(beam->density), real_all(0), real_all(HIGHLIGHT_ALPHA));
    Lobe lobe = facet_lobe(s, real_max(s->alpha, least_alpha), direction);
    Real3 sum = real3_scale(lobe.value, credit_for(beam->density, lobe.density));
    if (mask_any(s->glassy & glass_answers)) {
        lobe = glass_lobe(s, real_max(s->glass_alpha, least_alpha), direction);
        sum = real3_select(
            glass_answers,
            real3_add_scaled(sum, lobe.value, credit_for(beam->density, lobe.density)), sum);
    }
    response.gloss = real3_mul(real3_scale(sum, real_all(FLOAT_PI)), beam->light);
    return response;
}

typedef struct {
    Real3 direction; // in the scatterer's axes
    Real3 weight;    // the lobe's value over its density; 0 if the light is lost
    Real density;    // 0 for the mirror
    Mask matte, mirror, glass;
} Rebound;

KERNEL_INLINE void rebound_take(Rebound *rebound, Mask mask, Real3 direction, Real3 weight,
                                Real density) {
    rebound->direction = real3_select(mask, direction, rebound->direction);
    rebound->weight = real3_select(mask, weight, rebound->weight);
    rebound->density = real_select(mask, density, rebound->density);
}

KERNEL_INLINE void rebound_from_facets(const Scatterer *s, Real2 random, Mask mask,
                                       Rebound *rebound) {
    Real3 facet = visible_facet(s->alpha, s->view, random), direction = reflected(s->view, facet);
    Real kept =
        real_where(real_positive(direction.z), unshadowed(s->alpha, s->view.z, direction.z));
    rebound_take(rebound, mask, direction,
                 real3_scale(facet_reflectance(s, facet), kept / s->facet_chance),
                 reflection_density(s->alpha, s->view, facet) * s->facet_chance);
}

KERNEL_INLINE void rebound_from_glass(const Scatterer *s, Real2 random, Real choice,
                                      Rebound *rebound) {
    Real alpha = s->glass_alpha;
    Real3 facet = visible_facet(alpha, s->view, random);
    Real reflectance = glass_reflectance(real3_dot(s->view, facet), s->eta);
    Real chance = reflection_chance(s, reflectance);
    Mask back = real_less(choice, chance);
    Real3 direction =
        real3_select(back, reflected(s->view, facet), refracted(s->view, facet, s->eta));
    Real3 color =
        real3_select(back, real3_repeat(reflectance), real3_scale(s->glass_tint, 1 - reflectance));
    Real rise = real_select(back, direction.z, -direction.z);
    Real kept = real_where(real_positive(rise), unshadowed(alpha, s->view.z, rise));
    chance = s->glass_chance * real_select(back, chance, 1 - chance);
    Real density = real_select(back, reflection_density(alpha, s->view, facet),
                               refraction_density(alpha, s->eta, s->view, facet, direction));
    rebound_take(rebound, rebound->glass, direction, real3_scale(color, s->glass * kept / chance),
                 density * chance);
}

// `choice` picks the lobe, and is read only if some lane is glossy.
KERNEL_INLINE Rebound rebound_from(const Scatterer *s, Real2 random, Real2 choice) {
    Real3 direction = by_cosine(random);
    Rebound rebound = {direction,
                       real3_repeat(1 / s->matte_chance),
                       s->matte_chance * direction.z * (1 / FLOAT_PI),
                       mask_all(),
                       mask_none(),
                       mask_none()};
    if (!mask_any(s->glossy))
        return rebound;
    Mask gloss = s->glossy & real_less(choice.x, 1 - s->matte_chance);
    rebound.matte = mask_without(mask_all(), gloss);
    rebound.glass = gloss & real_less(choice.x, s->glass_chance);
    rebound.mirror = mask_without(gloss, rebound.glass) &
                     real_less(choice.x, s->glass_chance + s->mirror_chance);
    Mask facets = mask_without(gloss, rebound.glass | rebound.mirror);
    if (mask_any(facets))
        rebound_from_facets(s, random, facets, &rebound);
    if (mask_any(rebound.glass))
        rebound_from_glass(s, random, choice.y, &rebound);
    if (mask_any(rebound.mirror))
        rebound_take(&rebound, rebound.mirror, (Real3){-s->view.x, -s->view.y, s->view.z},
                     real3_repeat(s->mirror / s->mirror_chance), real_all(0));
    return rebound;
}
