// The depth, normal and id AOVs, made from the G-buffer.
#include "render/post/gbuffer.h"
#include "render/post/postprocess.h"

// Odd, so that it is invertible, and it maps neighbouring ids to distinct colours.
#define ID_SCRAMBLE 0x9e3779U

// A pass has one surface for each pixel, and looks through those with less opacity than this.
#define MIN_AOV_OPACITY 0.5f

typedef struct {
    const FrameScene *frame_scene;
    Image *image;
    double far;
} AovJob;

static unsigned quantise(const Image *image, double value) {
    return (unsigned)(scalar_clamp(value, 0, 1) * (image->is_16bit ? UINT16_MAX : UINT8_MAX) + 0.5);
}

static void write_aov_row(const AovJob *job, const GBuffer *gbuffer, int y) {
    RenderPass pass = job->frame_scene->render_scene->scene->render.pass;
    Image image = *job->image;
    int first = gbuffer_index(gbuffer, gbuffer->pixels.left, y);
    size_t at = 3 * ((size_t)y * (size_t)image.width + (size_t)gbuffer->pixels.left);
    for (int i = first; i < first + gbuffer->pixels.width; i++, at += 3) {
        int32_t body = gbuffer->body[i];
        unsigned values[3] = {0};
        if (pass == PASS_DEPTH) {
            values[0] = values[1] = values[2] =
                quantise(&image, body < 0 ? 1 : gbuffer->depth[i] / job->far);
        } else if (body >= 0) {
            uint32_t code = (job->frame_scene->shadings.items[body].id + 1) * ID_SCRAMBLE;
            UNROLLED for (int k = 0; k < 3; k++) values[k] =
                pass == PASS_ID ? code >> (16 - 8 * k) & 255
                                : quantise(&image, 0.5 + 0.5 * gbuffer->normal[k][i]);
        }
        UNROLLED for (size_t k = 0; k < 3; k++) image_set_value(&image, at + k, values[k]);
    }
}

static void write_aov_tile(void *context, const GBuffer *gbuffer) {
    for (int y = 0; y < gbuffer->pixels.height; y++)
        write_aov_row(context, gbuffer, gbuffer->pixels.top + y);
}

void aov_render(Cpu cpu, const FrameScene *frame_scene, double far, Image *image) {
    const RenderScene *render_scene = frame_scene->render_scene;
    RenderPass pass = render_scene->scene->render.pass;
    image->is_16bit =
        pass == PASS_DEPTH || (pass == PASS_NORMAL && render_scene->settings.is_16bit);
    image_reshape(image, render_scene->settings.width, render_scene->settings.height, 3);
    gbuffer_visit(
        cpu, frame_scene,
        (GBufferFormat){1, .has_surfaces = pass == PASS_NORMAL, .min_opacity = MIN_AOV_OPACITY},
        write_aov_tile, &(AovJob){frame_scene, image, far});
}
