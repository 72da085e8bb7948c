#include "base/text.h"
#include "cli/command.h"
#include "film/timeline.h"

typedef struct {
    bool json;
    int printed;
} Printer;

// Words here are the program's own, so none needs escaping.
static void print_fact(Printer *printer, const char *key, const char *value, bool is_word) {
    const char *quote = is_word ? "\"" : "";
    if (printer->json)
        printf("%s\"%s\": %s%s%s", printer->printed++ ? ", " : "{", key, quote, value, quote);
    else
        printf("%-14s%s\n", key, value);
}

static void print_number(Printer *printer, const char *key, double number) {
    char text[NUMBER_TEXT_BYTES];
    text_from_number(number, text);
    print_fact(printer, key, text, false);
}

static bool run(const Call *call, Error *error) {
    const Input *input = call->input;
    const Scene *scene = &input->scene;
    FrameRange film;
    if (!timeline_whole_film(input, &film, error) || !input_verify(input, error))
        return false;
    size_t moving = 0;
    for (size_t id = 0; id < input->cast.bodies.count; id++)
        moving += !input->cast.bodies.items[id].fixed;
    char rate[RATE_TEXT_BYTES];
    rate_to_text(scene_film_rate(scene), rate);

    Printer printer = {.json = call->options->json};
    print_fact(&printer, "kind", input->is_scene ? "scene" : "keyframes", true);
    print_fact(&printer, "complete", input_is_whole(input) ? "true" : "false", false);
    print_number(&printer, "bodies", (double)input->cast.bodies.count);
    print_number(&printer, "moving_bodies", (double)moving);
    print_number(&printer, "duration", input->end_time - input->start_time);
    print_number(&printer, "keyframes", (double)input->keyframe_count);
    print_number(&printer, "keyframe_fps", rate_value(scene->time.fps));
    print_number(&printer, "frames", (double)film.count);
    print_number(&printer, "fps", rate_value(scene_film_rate(scene)));
    print_fact(&printer, "rate", rate, true);
    print_number(&printer, "width", scene->render.width);
    print_number(&printer, "height", scene->render.height);
    print_number(&printer, "samples", scene->render.samples);
    print_fact(&printer, "mode", MODE_NAMES[scene->render.mode], true);
    if (printer.json)
        puts("}");
    return true;
}

const Command INFO_COMMAND = {
    .name = "info",
    .summary = "describe a scene or its keyframes",
    .usage = "INPUT [--json]",
    .description =
        "Prints the counts of bodies, keyframes and film frames, the rates and the size.",
    .example = "topple info out/house.tpk --json",
    .takes = TAKES_SET | TAKES_LOOK | TAKES_FPS | TAKES_JSON,
    .reads = READS_RUN,
    .run = run,
};
