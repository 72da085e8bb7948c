#include "film/exposure.h"

void production_begin(Production *production, const Input *input, const Director *director,
                      Machine machine) {
    *production = (Production){input, director, machine};
}

void production_free(Production *production) { *production = (Production){0}; }

size_t production_bytes_a_frame(const Production *production) {
    enum { BYTES_A_PIXEL = 8, BYTES_A_BODY = 500 };
    const Input *input = production->input;
    size_t pixels = (size_t)input->scene.render.width * (size_t)input->scene.render.height;
    return BYTES_A_PIXEL * pixels + BYTES_A_BODY * input->cast.bodies.count;
}

bool exposure_make(Exposure *exposure, const Production *production, long frame, Image *image,
                   Error *error) {
    const Input *input = production->input;
    double time = director_time(production->director, (double)frame);
    if (!sampler_read_time(&exposure->sampler, input, time, error))
        return false;
    View view = director_view(production->director, (double)frame);
    stage_set(&exposure->stage, &input->scene, &view, &input->cast, &exposure->sampler.frame);
    renderer_draw(production->machine, &exposure->stage, image);
    return true;
}

void exposure_free(Exposure *exposure) {
    sampler_free(&exposure->sampler);
    stage_free(&exposure->stage);
}
