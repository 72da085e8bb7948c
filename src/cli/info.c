#include "cli/command.h"
#include "cli/info_import.h"
#include "cli/info_picture.h"
#include "cli/kv_printer.h"
#include "core/base/path.h"
#include "run/audit_run.h"
#include "run/simulate.h"
#include "tools/movie/movie_build.h"

static void print_description(KvPrinter *facts, const Input *input, long frames) {
    const Scene *scene = &input->scene;
    size_t moving = 0;
    for (size_t id = 0; id < input->model.bodies.count; id++)
        moving += !input->model.bodies.items[id].fixed;
    char rate[RATE_TEXT_BYTES];
    rate_to_text(scene_film_rate(scene), rate);

    facts->key_width = 14;
    facts_word(facts, "kind",
               input->import     ? "trajectory"
               : input->is_scene ? "scene"
                                 : "keyframes");
    facts_print(facts, "complete", input_is_whole(input) ? "true" : "false", "");
    facts_number(facts, "bodies", (double)input->model.bodies.count);
    facts_number(facts, "moving_bodies", (double)moving);
    facts_number(facts, "duration", input->end_time - input->start_time);
    facts_number(facts, "keyframes", (double)input->keyframe_count);
    facts_number(facts, "keyframe_fps", rate_value(scene->time.fps));
    facts_number(facts, "frames", (double)frames);
    facts_number(facts, "fps", rate_value(scene_film_rate(scene)));
    facts_word(facts, "rate", rate);
    facts_number(facts, "width", scene->render.width);
    facts_number(facts, "height", scene->render.height);
    facts_number(facts, "samples", scene->render.samples);
    facts_word(facts, "mode", MODE_NAMES[scene->render.mode]);
    facts_word(facts, "solver", SOLVER_NAMES[scene->physics.solver]);
}

static void print_time(KvPrinter *facts, const char *key, double time, const char *if_missing) {
    if (isnan(time))
        facts_missing(facts, key, if_missing);
    else
        facts_measure(facts, key, time, "s");
}

static void print_totals(KvPrinter *facts, const Audit *audit) {
    Totals start = audit->first.totals, end = audit->latest.totals;
    facts_measure(facts, "energy_start", totals_energy(start), "J");
    facts_measure(facts, "energy_end", totals_energy(end), "J");
    facts_measure(facts, "kinetic_energy_start", start.kinetic, "J");
    facts_measure(facts, "kinetic_energy_end", end.kinetic, "J");
    facts_measure(facts, "potential_energy_start", start.potential, "J");
    facts_measure(facts, "potential_energy_end", end.potential, "J");
    facts_measure(facts, "energy_added", audit->latest.energy_added, "J");
    facts_measure(facts, "largest_energy_gain", audit->energy_gain, "J");
    print_time(facts, "largest_energy_gain_time", audit->energy_gain_time, "none");
    facts_vector(facts, "momentum_start", start.momentum, "kg m/s");
    facts_vector(facts, "momentum_end", end.momentum, "kg m/s");
    facts_vector(facts, "angular_momentum_start", start.angular_momentum, "kg m^2/s");
    facts_vector(facts, "angular_momentum_end", end.angular_momentum, "kg m^2/s");
}

// Something that two bodies did, at a time that is NaN if they never did.
static void print_event(KvPrinter *facts, const char *name, double time, const Model *model,
                        uint32_t a, uint32_t b, const char *if_missing) {
    char key[64];
    snprintf(key, sizeof key, "%s_time", name);
    print_time(facts, key, time, if_missing);
    snprintf(key, sizeof key, "%s_bodies", name);
    if (isnan(time))
        facts_missing(facts, key, if_missing);
    else
        facts_names(facts, key, model_name(model, a), model_name(model, b));
}

static void print_impact(KvPrinter *facts, const char *name, const Audit *audit, Impact impact) {
    print_event(facts, name, audit->knows_impacts ? impact.time : NAN, audit->model, impact.a,
                impact.b, audit->knows_impacts ? "none" : "unknown");
}

static void print_audit(KvPrinter *facts, const Audit *audit) {
    facts->key_width = 28;
    print_totals(facts, audit);
    facts_measure(facts, "deepest_penetration", audit->deepest.depth, "m");
    print_event(facts, "deepest_penetration", audit->deepest_time, audit->model, audit->deepest.a,
                audit->deepest.b, "none");
    if (audit->knows_impacts)
        facts_number(facts, "impacts", (double)audit->impacts);
    else
        facts_missing(facts, "impacts", "unknown");
    print_impact(facts, "first_impact", audit, audit->first_impact);
    print_impact(facts, "first_collision", audit, audit->first_collision);
    print_time(facts, "rest_time", audit->rest_time, "never");
}

static bool is_picture(const char *path) { return path_has_extension(path, ".png"); }

static bool run(const Call *call, Error *error) {
    if (is_picture(call->options->input))
        return (!call->options->overrides.count ||
                FAIL(error, "%s: a picture's settings cannot be changed", call->options->input)) &&
               info_print_picture(call->options->input, call->options->json, error);
    bool audits = !call->options->no_audit;
    Input *input = call->input;
    long frames;
    Audit audit = {0};
    bool ok = shoot_check(input, &frames, error) && input_verify(input, error) &&
              (!audits || examine_run(input, NULL, call->exec, &audit, error));
    // Ramps that wait for events make the film's length depend on the run.
    if (ok && !frames)
        ok = (audits || input_simulate(input, NULL, INFINITY, call->exec, error)) &&
             shoot_check(input, &frames, error);
    if (ok) {
        KvPrinter facts = {.json = call->options->json};
        print_description(&facts, input, frames);
        import_account_print(&facts, &input->model);
        if (audits)
            print_audit(&facts, &audit);
        facts_finish(&facts);
    }
    audit_free(&audit);
    return ok;
}

const Command INFO_COMMAND = {
    .name = "info",
    .summary = "describe a run and audit its physics, or show a picture's settings",
    .usage = "INPUT [--json]",
    .description =
        "Prints the counts of bodies and frames, the rates and the size; then the run's energy,\n"
        "momentum, deepest penetration, first impact and time of rest, in SI units. A scene is\n"
        "simulated on the way. For a PNG, it prints the settings that made it.",
    .example = "topple info out/house.tpk --json",
    .takes = TAKES_SET | TAKES_LOOK | TAKES_FPS | TAKES_JSON | TAKES_NO_AUDIT | TAKES_RUNS,
    .reads = READS_MOTION,
    .opens_itself = is_picture,
    .run = run,
};
