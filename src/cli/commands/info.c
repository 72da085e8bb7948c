// The `info` command: describes a run and audits its physics, or shows a picture's settings.
#include "animation/camera_animation.h"
#include "cli/command.h"
#include "cli/commands/info_import.h"
#include "cli/commands/info_picture.h"
#include "cli/kv_printer.h"
#include "core/base/path.h"
#include "run/audit_run.h"
#include "run/source_run.h"
#include "tools/movie/movie_build.h"

typedef struct {
    GeneralOptions general;
    SourceOptions source;
    bool json, no_audit;
} InfoOptions;

static void print_count(KvPrinter *printer, const char *key, double count, const char *noun) {
    char *unit = text_format("%s%s", noun, count == 1 ? "" : "s");
    kv_measurement(printer, key, count, unit);
    free(unit);
}

static void print_shots(KvPrinter *printer, const Edit *edit) {
    cJSON *list = printer->json ? cJSON_CreateArray() : NULL;
    for (size_t i = 0; i < edit->shots.count; i++) {
        const EditShot *shot = &edit->shots.items[i];
        if (list) {
            cJSON *item = json_append_object(list);
            cJSON_AddNumberToObject(item, "first_frame", (double)shot->first);
            cJSON_AddNumberToObject(item, "frames", (double)shot->frames);
            cJSON_AddNumberToObject(item, "from", shot->from);
            cJSON_AddNumberToObject(item, "to", shot->to);
            continue;
        }
        char *key = text_format("shot_%zu", i),
             *text = text_format("frames %ld to %ld, from %g to %g", shot->first,
                                 shot->first + shot->frames - 1, shot->from, shot->to);
        kv_string(printer, key, text);
        free(key);
        free(text);
    }
    if (list)
        kv_add(printer, "shots", list);
}

static void print_description(KvPrinter *printer, const Source *source, const Edit *edit) {
    static const char *const kinds[] = {[SOURCE_SCENE] = "scene",
                                        [SOURCE_TRAJECTORY] = "trajectory",
                                        [SOURCE_KEYFRAMES] = "keyframes"};
    const Scene *scene = &source->desc.scene;
    size_t moving = 0;
    for (size_t id = 0; id < source->desc.model.bodies.count; id++)
        moving += !body_is_static(&source->desc.model.bodies.items[id]);
    char rate[RATE_TEXT_BYTES];
    rate_to_text(scene_movie_rate(scene), rate);

    printer->key_width = 14;
    kv_string(printer, "kind", kinds[source->kind]);
    kv_flag(printer, "complete", !source->desc.is_truncated);
    kv_number(printer, "bodies", (double)source->desc.model.bodies.count);
    kv_number(printer, "moving_bodies", (double)moving);
    RunUnits units = run_units(&source->desc.model);
    double duration = source->desc.end_time - source->desc.start_time;
    if (units.is_si)
        kv_number(printer, "duration", duration);
    else if (units.counter)
        print_count(printer, "duration", round(duration * units.clock_rate), units.counter);
    else
        kv_measurement(printer, "duration", duration, units.time ? units.time : "");
    kv_number(printer, "keyframes", (double)source->desc.keyframe_count);
    kv_measurement(printer, "keyframe_fps", rate_value(scene->time.fps),
                   units.counter ? "(assumed, for playback)" : "");
    kv_number(printer, "frames", (double)edit->frames);
    kv_number(printer, "fps", rate_value(scene_movie_rate(scene)));
    kv_string(printer, "rate", rate);
    kv_number(printer, "width", scene->render.width);
    kv_number(printer, "height", scene->render.height);
    kv_number(printer, "samples", scene->render.samples);
    kv_string(printer, "mode", MODE_NAMES[scene->render.mode]);
    kv_string(printer, "solver", SOLVER_NAMES[scene->physics.solver]);
    if (edit_has_shots(edit))
        print_shots(printer, edit);
}

typedef struct {
    KvPrinter *printer;
    const Audit *audit;
    RunUnits units;
    bool has_potential;
} AuditReport;

// NaN means that it never happened.
static void print_time(const AuditReport *report, const char *key, double time,
                       const char *if_missing) {
    const RunUnits *units = &report->units;
    if (isnan(time))
        kv_null(report->printer, key, if_missing);
    else
        kv_measurement(report->printer, key, time,
                       units->time              ? units->time
                       : !units->counter        ? ""
                       : *units->counter == 's' ? "(step)"
                                                : "(frame)");
}

// For a quantity that depends on mass.
static const char *mass_unit_label(const RunUnits *units, const char *si_unit) {
    return units->is_si ? si_unit : units->has_masses ? "" : "(masses assumed)";
}

static void print_energy(const AuditReport *report, const char *key, double energy,
                         bool needs_gravity) {
    if (needs_gravity && !report->has_potential)
        kv_null(report->printer, key, "unknown");
    else
        kv_measurement(report->printer, key, energy, mass_unit_label(&report->units, "J"));
}

static void print_totals(const AuditReport *report) {
    const Audit *audit = report->audit;
    Totals start = audit->first.totals, end = audit->latest.totals;
    print_energy(report, "energy_start", totals_energy(start), true);
    print_energy(report, "energy_end", totals_energy(end), true);
    print_energy(report, "kinetic_energy_start", start.kinetic, false);
    print_energy(report, "kinetic_energy_end", end.kinetic, false);
    print_energy(report, "potential_energy_start", start.potential, true);
    print_energy(report, "potential_energy_end", end.potential, true);
    print_energy(report, "energy_added", audit->latest.energy_added, true);
    print_energy(report, "work", audit->latest.work, false);
    print_energy(report, "largest_energy_gain", audit->energy_gain, true);
    print_time(report, "largest_energy_gain_time",
               report->has_potential ? audit->energy_gain_time : NAN,
               report->has_potential ? "none" : "unknown");
    const char *linear = mass_unit_label(&report->units, "kg m/s");
    const char *angular = mass_unit_label(&report->units, "kg m^2/s");
    kv_vector(report->printer, "momentum_start", start.momentum, linear);
    kv_vector(report->printer, "momentum_end", end.momentum, linear);
    kv_vector(report->printer, "angular_momentum_start", start.angular_momentum, angular);
    kv_vector(report->printer, "angular_momentum_end", end.angular_momentum, angular);
}

// Something that two bodies did, at a time that is NaN if they never did.
static void print_event(const AuditReport *report, const char *name, bool is_known, double time,
                        uint32_t a, uint32_t b) {
    const Model *model = report->audit->model;
    const char *if_missing = is_known ? "none" : "unknown";
    char key[64];
    snprintf(key, sizeof key, "%s_time", name);
    print_time(report, key, is_known ? time : NAN, if_missing);
    snprintf(key, sizeof key, "%s_bodies", name);
    if (!is_known || isnan(time))
        kv_null(report->printer, key, if_missing);
    else
        kv_name_pair(report->printer, key, model_name(model, a), model_name(model, b));
}

static void print_audit(KvPrinter *printer, const RunDesc *desc, const Audit *audit) {
    AuditReport report = {printer, audit, run_units(&desc->model),
                          run_has_potential_energy(&desc->scene)};
    printer->key_width = 28;
    print_totals(&report);
    if (report.units.has_penetration)
        kv_measurement(printer, "deepest_penetration", audit->deepest.depth,
                       report.units.length ? report.units.length : "");
    else
        kv_null(printer, "deepest_penetration", "unknown");
    print_event(&report, "deepest_penetration", report.units.has_penetration, audit->deepest_time,
                audit->deepest.a, audit->deepest.b);
    if (audit->has_impact_records)
        kv_number(printer, "impacts", (double)audit->impacts);
    else
        kv_null(printer, "impacts", "unknown");
    Impact impact = audit->first_impact, collision = audit->first_collision;
    print_event(&report, "first_impact", audit->has_impact_records, impact.time, impact.a,
                impact.b);
    print_event(&report, "first_collision", audit->has_impact_records, collision.time, collision.a,
                collision.b);
    print_time(&report, "rest_time", audit->rest_time, "never");
}

static bool execute(Call *call, void *values, Error *error) {
    InfoOptions *options = values;
    if (path_has_extension(command_input(call), ".png"))
        return (!source_options_finish(&options->source).count ||
                FAIL(error, "%s: a picture's settings cannot be changed", command_input(call))) &&
               info_picture_print(command_input(call), options->json, error);
    if (!command_open_source(call, &options->source, USE_MOTION, error))
        return false;
    bool audits = !options->no_audit;
    Source *source = &call->source;
    Edit edit = {0};
    Run run;
    Audit audit = {0};
    bool ok = animation_check(&source->desc, error) && movie_plan_edit(&edit, source, error) &&
              source_verify(source, error) &&
              (!audits || (source_run(source, &call->exec, &run, error) &&
                           audit_run(&run, NULL, &call->exec, &audit, error)));
    // Ramps and shots that wait for events make the film's length depend on the run.
    if (ok && !edit.frames) {
        edit_free(&edit);
        ok = source_run(source, &call->exec, &run, error) && movie_plan_edit(&edit, source, error);
    }
    if (ok) {
        KvPrinter printer = {.json = options->json};
        print_description(&printer, source, &edit);
        info_import_print(&printer, &source->desc.model);
        if (audits)
            print_audit(&printer, &source->desc, &audit);
        kv_finish(&printer);
    }
    edit_free(&edit);
    audit_free(&audit);
    return ok;
}

static const Option AUDIT[] = {
    {"--no-audit", NULL, "only describe; a scene is not simulated", NULL,
     offsetof(InfoOptions, no_audit)},
};
static const OptionTable AUDIT_OPTIONS = OPTION_TABLE(AUDIT, NULL);

static const OptionGroup GROUPS[] = {
    LOOK_GROUP(InfoOptions),
    SOURCE_GROUPS(InfoOptions),
    FPS_GROUP(InfoOptions),
    {&RUNS_OPTIONS},
    {&JSON_OPTIONS, offsetof(InfoOptions, json)},
    {&AUDIT_OPTIONS},
    {0},
};

const Command INFO_COMMAND = {
    .name = "info",
    .summary = "describe a run and audit its physics, or show a picture's settings",
    .usage = "INPUT [--json]",
    .description =
        "Prints the counts of bodies and frames, the rates and the size; then the run's energy,\n"
        "momentum, deepest penetration, first impact and time of rest, in SI units or a\n"
        "trajectory's own. A scene is simulated on the way. For a PNG, it prints its settings.",
    .example = "topple info out/house.tpk --json",
    .inputs = INPUTS_SERIES,
    .options_size = sizeof(InfoOptions),
    .groups = GROUPS,
    .execute = execute,
};
