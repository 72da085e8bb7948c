// Composites the shadow catcher, outlines and white background.
#include "render/post/postprocess.h"

#include "render/post/outline.h"
#include "render/post/shadow_catcher.h"

bool postprocess_is_needed(const RenderScene *render_scene) {
    return render_scene->settings.hides_planes || render_scene->settings.on_white ||
           render_scene->scene->render.outlines;
}

void postprocess(Cpu cpu, const FrameScene *frame_scene, const Image *traced, Image *image) {
    image_copy(image, traced);
    shadow_catcher_composite(cpu, frame_scene, image);
    if (frame_scene->render_scene->scene->render.outlines)
        outlines_draw(cpu, frame_scene, image);
    if (frame_scene->render_scene->settings.on_white)
        image_composite_on_white(image);
    if (postprocess_is_needed(frame_scene->render_scene))
        image_bleed_alpha(image);
}
