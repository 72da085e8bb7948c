// Draws outlines: a disc is splatted at each edge between two G-buffer samples.
#include "render/post/outline.h"

#include "core/model/pixel.h"
#include "render/scene/blending.h"

DECLARE_KERNEL(OutlineEdgeKernel, outline_edges);

enum { SUPERSAMPLING = 2 };

// A body whose radius is under this many line widths would be all outline.
#define MIN_OUTLINED_RADIUS 1.5

#define OUTLINE_GREY 0.08f

// A sample that a disc covers, counted from its edge's first sample.
typedef struct {
    int dx, dy;
    float coverage;
} DiscSample;

typedef ARRAY(DiscSample) Disc;

typedef struct {
    Isa isa;
    Image *image;
    const FrameScene *frame_scene;
    double width; // pixels
    int reach;    // of a disc, in samples
    Disc disc;    // of an edge to the right; transposed, of one below
} OutlineJob;

// In pixels.
static double outline_width_for(const RenderScene *render_scene) {
    double given = render_scene->scene->render.outline_width;
    return given > 0 ? given : scalar_clamp(render_scene->settings.height / 550.0, 1, 16);
}

static Disc make_disc(double radius, int reach) {
    Disc disc = {0};
    for (int dy = -reach; dy <= reach; dy++) {
        for (int dx = -reach; dx <= reach; dx++) {
            double coverage = scalar_min(radius - sqrt((dx - 0.5) * (dx - 0.5) + dy * dy), 1);
            if (coverage > 0)
                ARRAY_PUSH(disc, (DiscSample){dx, dy, (float)coverage});
        }
    }
    return disc;
}

// Each sample keeps its maximum coverage.
static void splat_disc(const Disc *disc, OutlineEdge edge, float *coverage, int pitch) {
    float *first = coverage + edge.row * pitch + edge.column;
    int along = edge.is_below ? pitch : 1, across = edge.is_below ? 1 : pitch;
    for (const DiscSample *sample = disc->items; sample < disc->items + disc->count; sample++) {
        float *current = first + sample->dx * along + sample->dy * across;
        float value = sample->coverage * edge.strength;
        *current = value > *current ? value : *current;
    }
}

// `coverage` starts at the first pixel's first sample.
static void composite_outline(Image *image, SampleRect pixels, const float *coverage, int pitch) {
    for (int y = 0; y < pixels.height; y++) {
        const float *samples = coverage + SUPERSAMPLING * y * pitch;
        for (int x = 0; x < pixels.width; x++, samples += SUPERSAMPLING) {
            float alpha = (samples[0] + samples[1] + samples[pitch] + samples[pitch + 1]) / 4;
            if (alpha == 0)
                continue;
            size_t pixel =
                (size_t)(pixels.top + y) * (size_t)image->width + (size_t)(pixels.left + x);
            FloatRgba line = {
                {OUTLINE_GREY * alpha, OUTLINE_GREY * alpha, OUTLINE_GREY * alpha, alpha}};
            pixel_store(image, pixel, pixel_over(line, pixel_load(image, pixel)));
        }
    }
}

// A line fades with the visibility of its body, but more slowly, since it is thin. The pass for
// lit layers leaves out the other bodies.
static float edge_visibility(const FrameScene *frame_scene, const GBuffer *gbuffer,
                             OutlineEdge edge) {
    int first = edge.row * gbuffer->pitch + edge.column;
    const int samples[] = {first, first + (edge.is_below ? gbuffer->pitch : 1)};
    float visibility = 0;
    for (size_t k = 0; k < COUNT_OF(samples); k++) {
        int32_t body = gbuffer->body[samples[k]];
        if (body >= 0 && (instance_material(frame_scene, (size_t)body)->blending == BLENDING_LIT) ==
                             gbuffer->format.skips_crowds)
            visibility = fmaxf(visibility, gbuffer->visibility[samples[k]]);
    }
    return sqrtf(visibility);
}

static void outline_tile(void *context, const GBuffer *gbuffer) {
    const OutlineJob *job = context;
    OutlineEdges edges = {0};
    if (!gbuffer->is_empty)
        outline_edges[job->isa](job->frame_scene, gbuffer,
                                (float)(MIN_OUTLINED_RADIUS * job->width), &edges);
    if (!edges.count)
        return;
    for (size_t i = 0; job->frame_scene->blended && i < edges.count; i++)
        edges.items[i].strength *= edge_visibility(job->frame_scene, gbuffer, edges.items[i]);
    int pitch = gbuffer->samples.width + 2 * job->reach,
        rows = gbuffer->samples.height + 2 * job->reach;
    float *padded = memory_new((size_t)pitch * (size_t)rows, sizeof *padded);
    float *coverage = padded + job->reach * (pitch + 1);
    for (size_t i = 0; i < edges.count; i++)
        splat_disc(&job->disc, edges.items[i], coverage, pitch);
    composite_outline(job->image, gbuffer->pixels, coverage + gbuffer->format.margin * (pitch + 1),
                      pitch);
    free(padded);
    free(edges.items);
}

void outlines_draw(Cpu cpu, const FrameScene *frame_scene, Image *image) {
    double width = outline_width_for(frame_scene->render_scene);
    double radius = SUPERSAMPLING * width / 2 + 0.5;
    int reach = (int)(radius + 0.5);
    OutlineJob job = {cpu.isa, image, frame_scene, width, reach, make_disc(radius, reach)};
    GBufferFormat format = {SUPERSAMPLING, reach + 1, .has_surfaces = true, .skips_planes = true};
    gbuffer_visit(cpu, frame_scene, format, outline_tile, &job);
    format.min_opacity = FLT_MIN;
    format.skips_crowds = true;
    if (has_lit_layers(frame_scene))
        gbuffer_visit(cpu, frame_scene, format, outline_tile, &job);
    free(job.disc.items);
}
