// Phong mode's blended surfaces: each layer before a ray's hit is shaded, and they are composited
// front to back.
#pragma once

#include "render/integrators/kernels/crowd_shading.h"
#include "render/integrators/kernels/phong_shading.h"

// A layer's reflection with less throughput than this shows only the sky's mean.
#define MIN_LAYER_REFLECTION 2e-3f

// A layer with more weight than this has an outline that needs antialiasing.
#define MIN_EDGE_WEIGHT 0.015f

enum { MAX_REFLECTED_SURFACES = 4 };

KERNEL_FUNCTION Real3 shade_packet(PhongPacket *packet, PhongRays *node, const HitLanes *hits,
                                   PhongHit *hit) {
    return shade_rays(packet, node, hits, hit);
}

// What a layer's mirror shows. It follows one ray, which at glass takes the stronger way, and it
// shades the layers on its way as a crowd's.
KERNEL_FUNCTION Real3 trace_layer_reflection(const PhongPacket *primary, PhongRays node,
                                             PhongHit *hit) {
    PhongPacket packet = *primary;
    const FrameScene *scene = packet.scene;
    const RenderScene *render_scene = scene->render_scene;
    Real3 sum = real3_splat(0);
    for (int surface = 0; mask_any(hit->spawns) && node.bounce++ < render_scene->settings.depth;
         surface++) {
        Mask transmits = real_less(real3_sum(hit->reflected), real3_sum(hit->transmitted));
        node.throughput = real3_mul(
            node.throughput,
            real3_select(transmits, real3_scale(hit->transmitted, radiance_scale(&hit->si)),
                         hit->reflected));
        Real importance = real3_max_component(node.throughput);
        Mask active = hit->spawns & real_less(real_splat(MIN_LAYER_REFLECTION), importance) &
                      mask_if(surface < MAX_REFLECTED_SURFACES);
        sum = real3_add(
            sum, real3_where(mask_and_not(hit->spawns, active),
                             real3_mul(node.throughput,
                                       real3_from_float3(render_scene->environment.ambient))));
        if (!mask_any(active))
            break;
        Real3 direction =
            real3_select(transmits, transmitted_direction(&hit->si, node.rays.direction),
                         real3_normalize(hit->mirror.direction));
        node.rays = (Rays){offset_ray_origin(&hit->si, transmits), direction, node.rays.time};
        HitLanes hits = trace_closest(scene, &node.rays, active);
        add_secondary_bounds(&packet, &node.rays, &hits);
        Layers layers;
        gather_layers(scene, ALL_LAYERS, &node.rays, NULL, hits.distance,
                      active & real_less(real_splat(MIN_CROWD_THROUGHPUT), importance), &layers);
        shade_as_crowd(scene, &node.rays, &layers, node.path_length, &node.throughput, &sum);
        sum = real3_add(sum, shade_packet(&packet, &node, &hits, hit));
    }
    return sum;
}

KERNEL_INLINE Real3 shade_lit_layer(PhongPacket *packet, PhongRays node, const Layer *layer,
                                    Real weight, Mask active) {
    node.throughput = real3_scale(node.throughput, weight);
    HitLanes hits = {layer->distance, ints_select(active, layer->body, ints_splat(NO_BODY)),
                     active};
    PhongHit hit;
    Real3 value = shade_packet(packet, &node, &hits, &hit);
    return mask_any(hit.spawns) ? real3_add(value, trace_layer_reflection(packet, node, &hit))
                                : value;
}

// Returns what the layers before the hits add to their samples, and takes them out of the rays'
// throughput. The frame must have blended instances.
KERNEL_FUNCTION Real3 shade_phong_layers(PhongPacket *packet, PhongRays *node,
                                         const HitLanes *hits) {
    const FrameScene *scene = packet->scene;
    bool is_primary = node->bounce == 0;
    Layers layers;
    gather_layers(scene, ALL_LAYERS, &node->rays,
                  is_primary ? (Ints[]){packet->x, packet->y} : NULL, hits->distance, hits->active,
                  &layers);
    if (!layers.count)
        return real3_splat(0);
    Segment segment = segment_through(scene, &node->rays, node->path_length, packet->grid, &layers);
    Real transmittance = real_splat(1);
    Real3 sum = real3_splat(0);
    for (const Layer *layer = layers.items; layer < layers.items + layers.count; layer++) {
        Real weight = layer_weight(layer, &transmittance);
        Mask active = real_positive(weight), lit = layer_is_in(scene, layer, BLENDING_LIT, active),
             rest = mask_and_not(active, lit);
        if (mask_any(lit))
            sum = real3_add(sum, shade_lit_layer(packet, *node, layer, weight, lit));
        if (mask_any(rest))
            sum = real3_select(rest,
                               real3_add_scaled(sum,
                                                real3_mul(shade_crowd_layer(&segment, layer, rest),
                                                          node->throughput),
                                                weight),
                               sum);
        if (is_primary)
            packet->light_bits ^= ints_select(
                real_less(real_splat(MIN_EDGE_WEIGHT), weight),
                (Ints)((Uints)(layer->body + 1) * 0x9e3779b1U >> 2 << 1), ints_splat(0));
    }
    if (is_primary) {
        packet->layer_coverage = 1 - transmittance;
        if (scene->render_scene->settings.transparent) // there is no sky behind them
            transmittance = real_where(hits_found(hits), transmittance);
    }
    node->throughput = real3_scale(node->throughput, transmittance);
    return sum;
}

// Like shade_rays, with the layers before the hits.
KERNEL_INLINE Real3 shade_layered_rays(PhongPacket *packet, PhongRays *node, const HitLanes *hits,
                                       PhongHit *hit) {
    Real3 layers = real3_splat(0);
    if (__builtin_expect(packet->scene->blended != NULL, 0)) {
        PhongRays copy = *node; // so that the caller's can stay in registers
        HitLanes found = *hits;
        layers = shade_phong_layers(packet, &copy, &found);
        node->throughput = copy.throughput;
    }
    return real3_add(layers, shade_rays(packet, node, hits, hit));
}
