#include "film/director.h"

static bool find_view(const Input *input, View *view, Error *error) {
    Framing framing = framing_begin(&input->scene);
    Sampler sampler = {0};
    bool ok = true;
    // Backward, which leaves the first keyframe in the sampler.
    for (long k = view_needs_run(&input->scene) ? input->keyframe_count : 0; ok && k-- > 0;) {
        ok = sampler_read_keyframe(&sampler, input, (size_t)k, error);
        if (ok)
            framing_add(&framing, &input->cast, &sampler.frame);
    }
    ok = ok && (framing_finish(&framing, &input->cast, &sampler.frame, view, error) ||
                FAIL_WITHIN(error, "%s: ", input->name));
    sampler_free(&sampler);
    return ok;
}

bool director_plan(Director *director, const Input *input, Error *error) {
    director->input = input;
    return find_view(input, &director->home, error);
}

void director_free(Director *director) { *director = (Director){0}; }

double director_time(const Director *director, double frame) {
    return timeline_time(director->input, lround(frame));
}

View director_view(const Director *director, double frame) {
    (void)frame;
    return director->home;
}
