// Probe rays, one at each corner of each cell. They find the optical flow to the anchors, and what
// comparing the anchors cannot: movers, shadows and reflections that pass between the two.
#include "render/interpolate/interpolate.h"
#include "render/interpolate/kernels/probe_cones.h"

// A blended surface may slide over what is behind it by this, in pixels.
#define MAX_LAYER_PARALLAX 0.25f

// The sky is a sphere this many times as far as the focus.
#define SKY_DISTANCE 1e4f

ProbeKernel KERNEL_VARIANT(probe_corners);

KERNEL_INLINE void add_slide(Probes *probes, const Warped *warped, int anchor, Real distance) {
    probes->moves |= warped->moves;
    probes->slide +=
        2 * warped->turn +
        real3_length(real3_from_float3(probes->reprojection->cameras[anchor].position)) / distance;
}

// Stores the flows, and whether both anchors show something else where they lead.
static void store_flows(Probes *probes, Ints x, Ints y, Ints body, int row, int column) {
    const FrameScene *scene = probes->scene;
    const Reprojection *reprojection = probes->reprojection;
    float sky = reprojection->snapshot.camera.focus * (scene->orthographic ? 1 : SKY_DISTANCE);
    Real distance = real_select(probes->found, probes->distance, real_splat(sky));
    Real3 point = real3_add_scaled(probes->rays.origin, probes->rays.direction, distance);
    Ints instance = ints_select(probes->found, body, ints_splat(reprojection->sky));
    Mask hidden = mask_if(reprojection->camera_moves);
    for (int k = 0; k < ANCHORS; k++) {
        Warped warped = warp_to_anchor(scene, reprojection, k, instance, point, mask_all());
        Real2 flow = warped.flow;
        add_slide(probes, &warped, k, distance);
        real_store_unaligned(probe_row(reprojection, row, PROBE_FLOW + 2 * k) + column, flow.x);
        real_store_unaligned(probe_row(reprojection, row, PROBE_FLOW + 2 * k + 1) + column, flow.y);
        for (int i = 0; i < NEIGHBOURHOOD && mask_any(hidden); i++) {
            Ints key =
                (Ints)anchor_light_at(scene, reprojection->pair.anchors[k], x, y, flow, i, &hidden)
                    .field[SURFACE_SPECULAR];
            hidden = mask_and_not(hidden & ints_less(ints_splat(KEY_FIRST_BODY - 1), key),
                                  ints_equal(key_instance(key), warped.instance));
        }
    }
    real_store_unaligned(probe_row(reprojection, row, PROBE_INSTANCE) + column, (Real)instance);
    real_store_unaligned(probe_row(reprojection, row, PROBE_DISTANCE) + column,
                         real_select(probes->found, distance, real_splat(REAL_FAR)));
    real_store_unaligned(probe_row(reprojection, row, PROBE_HIDDEN) + column,
                         real_where(hidden, real_splat(1)));
}

// The lanes in which the layer's flows differ from those that are stored.
KERNEL_INLINE Mask layer_slides(Probes *on_layer, Ints body, int row, int column) {
    const Reprojection *reprojection = on_layer->reprojection;
    Real3 point =
        real3_add_scaled(on_layer->rays.origin, on_layer->rays.direction, on_layer->distance);
    Real parallax = real_splat(0);
    for (int k = 0; k < ANCHORS; k++) {
        Warped warped =
            warp_to_anchor(on_layer->scene, reprojection, k, body, point, on_layer->found);
        add_slide(on_layer, &warped, k, on_layer->distance);
        parallax += real_abs(warped.flow.x -
                             real_load_unaligned(probe_row(reprojection, row, PROBE_FLOW + 2 * k) +
                                                 column)) +
                    real_abs(warped.flow.y -
                             real_load_unaligned(
                                 probe_row(reprojection, row, PROBE_FLOW + 2 * k + 1) + column));
    }
    return on_layer->found & real_less(real_splat(MAX_LAYER_PARALLAX), parallax);
}

// A cell has one flow, that of what is behind its layers. Their light is traced wherever it is
// drawn, so they never need more than to be relit.
static void test_layers(Probes *probes, const Ints pixels[2], Real t_max, int row, int column) {
    Layers layers;
    gather_layers(probes->scene, ALL_LAYERS, &probes->rays, pixels, t_max,
                  below_mode(probes, CELL_RELIGHT), &layers);
    for (const Layer *layer = layers.items; layer < layers.items + layers.count; layer++) {
        Probes on_layer = {probes->rays, .scene = probes->scene,
                           .reprojection = probes->reprojection,
                           .found = layer_is_present(layer) & below_mode(probes, CELL_RELIGHT)};
        if (!mask_any(on_layer.found))
            return;
        on_layer.distance = real_where(on_layer.found, layer->distance);
        probes->needs[CELL_RELIGHT] |= layer_slides(&on_layer, layer->body, row, column);
        on_layer.found = layer_is_in(probes->scene, layer, BLENDING_LIT,
                                     on_layer.found & below_mode(probes, CELL_RELIGHT));
        test_surfaces(&on_layer, layer->body);
        probes->needs[CELL_RELIGHT] |=
            on_layer.found & (on_layer.needs[CELL_RELIGHT] | on_layer.needs[CELL_TRACE]);
    }
}

// A corner past the image's edge moves back into its last pixel.
KERNEL_INLINE Ints clamp_to_pixel(Ints corner, int size, Real *offset) {
    Mask inside = ints_less(corner, ints_splat(size));
    *offset = real_select(inside, real_splat(0.01f), real_splat(0.99f));
    return ints_select(inside, corner, ints_splat(size - 1));
}

void KERNEL_VARIANT(probe_corners)(const FrameScene *scene, const Reprojection *reprojection,
                                   int row) {
    const ResolvedSettings *settings = &scene->render_scene->settings;
    for (int column = 0; column < (int)reprojection->pitch; column += LANES) {
        CameraSample sample = {.lens = {real_splat(0), real_splat(0)},
                               .time = {real_splat(0.5f), real_splat(0)}};
        Ints x = clamp_to_pixel((ints_iota() + column) * CELL_SIDE, settings->width,
                                &sample.pixel.x),
             y = clamp_to_pixel(ints_splat(row * CELL_SIDE), settings->height, &sample.pixel.y);
        Probes probes;
        probes.scene = scene;
        probes.reprojection = reprojection;
        probes.rays = camera_rays(scene, x, y, &sample);
        HitLanes hits = trace_primary(scene, &probes.rays, x, y);
        probes.found = hits_found(&hits);
        probes.distance = real_where(probes.found, hits.distance);
        probes.needs[CELL_RELIGHT] = probes.needs[CELL_TRACE] = probes.moves = mask_none();
        probes.slide = real_splat(0);
        store_flows(&probes, x, y, hits.body, row, column);
        test_surfaces(&probes, hits.body);
        test_camera_cones(&probes);
        if (scene->blended)
            test_layers(&probes, (Ints[]){x, y}, hits.distance, row, column);
        real_store_unaligned(
            probe_row(reprojection, row, PROBE_MODE) + column,
            real_select(probes.needs[CELL_TRACE], real_splat(CELL_TRACE),
                        real_where(probes.needs[CELL_RELIGHT], real_splat(CELL_RELIGHT))));
    }
}
