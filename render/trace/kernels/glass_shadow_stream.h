// Shadow rays through glass as a stream, for rays from scattered points, which packets serve badly.
#pragma once

#include "render/trace/kernels/glass_shadow.h"
#include "render/trace/kernels/trace_stream.h"

// Sets each packet's glass_transmittance, for the active rays up to their hits' distances.
// `emitted_shares` are those of their lights, by packet, or NULL if all are 1.
KERNEL_FUNCTION void stream_glass_transmittance(const FrameScene *scene, const RayHit *shadows,
                                                const Real *emitted_shares, int packets,
                                                RayStream *stream, Real3 *transmittances) {
    RayHit ray_hits[STREAM_PACKETS];
    GlassShadow states[STREAM_PACKETS];
    int owners[STREAM_PACKETS], count = 0; // of the packets that are still on their way
    for (int packet = 0; packet < packets; packet++) {
        transmittances[packet] = real3_splat(1);
        const HitLanes *hits = &shadows[packet].hits;
        if (scene->glass.is_empty || !mask_any(hits->active))
            continue;
        states[packet] = glass_shadow_begin(hits->distance, emitted_shares ? emitted_shares[packet]
                                                                           : real_splat(1));
        ray_hits[count] = (RayHit){shadows[packet].rays, hits_begin(hits->distance, hits->active)};
        owners[count++] = packet;
    }
    for (int crossings = 0; count; crossings++) {
        stream_trace_closest(scene, &scene->glass, ray_hits, count, stream);
        int kept = 0;
        for (int i = 0; i < count; i++) {
            int packet = owners[i];
            Mask active = cross_glass(scene, &shadows[packet].rays, &ray_hits[i].hits, crossings,
                                      &ray_hits[i].rays, &states[packet]);
            transmittances[packet] = states[packet].transmittance;
            if (!mask_any(active))
                continue;
            ray_hits[kept] = (RayHit){ray_hits[i].rays, hits_begin(states[packet].t_max, active)};
            owners[kept++] = packet;
        }
        count = kept;
    }
}
