#include "cli/command.h"
#include "core/base/number_text.h"
#include "core/base/text.h"
#include "run/simulate.h"
#include "tools/movie/movie_build.h"

static bool run(const Call *call, Error *error) {
    const Input *input = call->input;
    long frames;
    if (!shoot_check(input, &frames, error) || !input_verify(input, error))
        return false;
    if (input->is_scene)
        input_warn_of_overlap(input, call->exec);
    char count[NUMBER_TEXT_BYTES];
    snprintf(count, sizeof count, "%ld", frames);
    if (!call->options->quiet)
        printf("%s: %s (bodies: %zu, frames: %s)\n", input->name,
               input_is_whole(input) ? "ok" : "cut short",
               input->model.bodies.count - input->has_floor,
               frames ? count : "known once it is simulated");
    return true;
}

const Command CHECK_COMMAND = {
    .name = "check",
    .summary = "validate a scene without simulating it",
    .usage = "INPUT",
    .description = "Checks every key of a scene, runs its generators and warns of overlaps. For\n"
                   "keyframes, it reads the whole file and tests its checksums.",
    .example = "topple check house.json",
    .takes = TAKES_SET | TAKES_LOOK | TAKES_FPS,
    .reads = READS_RUN,
    .run = run,
};
