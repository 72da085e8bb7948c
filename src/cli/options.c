#include "cli/options.h"

#include "base/clock.h"
#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"
#include "batch/batch_file.h"
#include "cli/compare_options.h"
#include "cli/figure_options.h"
#include "cli/import_options.h"
#include "cli/overlay_options.h"
#include "model/input_limits.h"

#include <string.h>

enum { MOST_SHARDS = 10000 };

enum { TRAJECTORY_FLAG = TAKES_SET | OF_TRAJECTORIES };

typedef struct {
    const char *name, *short_name;
    const char *value; // its placeholder; NULL if the flag takes none
    unsigned group;
    ValueParser *parse;
    const char *help;
    size_t member; // of a flag that takes no value: where in Options its bool is
} Option;

#define SETS(flag) .member = offsetof(Options, flag)

static bool take_char(const char **text, char wanted) {
    bool found = **text == wanted;
    *text += found;
    return found;
}

static bool parse_count(const char *text, int least, int most, int *count, Error *error) {
    long value;
    if (!text_take_count(&text, most, &value) || *text || value < least)
        return FAIL(error, "a whole number from %d to %d", least, most);
    *count = (int)value;
    return true;
}

bool options_take_number(const char **text, double *number) {
    char *end;
    *number = strtod(*text, &end);
    bool found = end > *text && isfinite(*number);
    *text = end;
    return found;
}

bool options_parse_choice(const char *text, const char *const *choices, int *index, Error *error) {
    for (*index = 0; choices[*index]; ++*index)
        if (strcmp(text, choices[*index]) == 0)
            return true;
    error_set(error, "%s", choices[--*index]);
    while (*index > 0)
        error_prefix(error, "%s, ", choices[--*index]);
    return FAIL_WITHIN(error, "one of ");
}

static bool parse_output(const char *text, Options *options, Error *error) {
    options->output = text;
    return *text || FAIL(error, "a path");
}

static bool parse_runs(const char *text, Options *options, Error *error) {
    options->runs = text;
    return *text || FAIL(error, "a folder");
}

static bool parse_budget(const char *text, Options *options, Error *error) {
    enum { YEAR = 366 * 86400 };
    return (duration_parse(text, &options->batch.budget) && options->batch.budget <= YEAR) ||
           FAIL(error, "a time of up to a year, such as 8h, 1h30m or 45s");
}

static bool parse_shards(const char *text, Options *options, Error *error) {
    return parse_count(text, 1, MOST_SHARDS, &options->batch.shards, error);
}

static bool parse_set(const char *text, Options *options, Error *error) {
    ARRAY_PUSH(options->overrides, text);
    return strchr(text, '=') || FAIL(error, "PATH=VALUE, such as time.duration=2");
}

static bool parse_size(const char *text, Options *options, Error *error) {
    long width, height;
    if (!size_parse(text, &width, &height))
        return FAIL(error, "WIDTHxHEIGHT, such as 1280x720, each from 1 to %d", MOST_IMAGE_SIDE);
    options->flags.width = (int)width;
    options->flags.height = (int)height;
    return true;
}

static bool parse_samples(const char *text, Options *options, Error *error) {
    return parse_count(text, 1, MOST_SAMPLES, &options->flags.samples, error);
}

static bool parse_mode(const char *text, Options *options, Error *error) {
    int mode;
    options->flags.has_mode = options_parse_choice(text, MODE_NAMES, &mode, error);
    options->flags.mode = (RenderMode)mode;
    return options->flags.has_mode;
}

static bool parse_quality(const char *text, Options *options, Error *error) {
    int quality;
    options->flags.has_quality = options_parse_choice(text, QUALITY_NAMES, &quality, error);
    options->flags.quality = (Quality)quality;
    return options->flags.has_quality;
}

static bool parse_fps(const char *text, Options *options, Error *error) {
    return rate_parse(text, &options->flags.fps) || FAIL(error, RATE_EXPECTED);
}

static bool parse_frame(const char *text, Options *options, Error *error) {
    int frame = 0;
    options->has_frame = parse_count(text, 0, MOST_FRAMES, &frame, error);
    options->first = options->last = frame;
    return options->has_frame;
}

static bool parse_frames(const char *text, Options *options, Error *error) {
    options->step = 1;
    options->has_frames =
        text_take_count(&text, MOST_FRAMES, &options->first) && take_char(&text, ':') &&
        text_take_count(&text, MOST_FRAMES, &options->last) &&
        (!take_char(&text, ':') || text_take_count(&text, MOST_FRAMES, &options->step)) && !*text &&
        options->first <= options->last && options->step > 0;
    return options->has_frames ||
           FAIL(error, "A:B or A:B:STEP, such as 0:120:10, with A no more than B and STEP above 0");
}

static bool parse_shard(const char *text, Options *options, Error *error) {
    options->has_shard = text_take_count(&text, MOST_FRAMES, &options->shard) &&
                         take_char(&text, '/') &&
                         text_take_count(&text, MOST_FRAMES, &options->shards) && !*text &&
                         options->shard < options->shards;
    return options->has_shard || FAIL(error, "I/N, such as 0/4, with I from 0 to N-1");
}

static bool parse_preset(const char *text, Options *options, Error *error) {
    int index;
    options->quality.preset = text;
    return options_parse_choice(text, VIDEO_PRESETS, &index, error);
}

static bool parse_codec(const char *text, Options *options, Error *error) {
    int index;
    options->quality.codec = text;
    return options_parse_choice(text, VIDEO_CODECS, &index, error);
}

static bool parse_crf(const char *text, Options *options, Error *error) {
    return parse_count(text, VIDEO_BEST_CRF, VIDEO_WORST_CRF, &options->quality.crf, error);
}

static bool parse_table(const char *text, Options *options, Error *error) {
    int table;
    bool ok = options_parse_choice(text, CSV_TABLE_NAMES, &table, error);
    options->table = (CsvTable)table;
    return ok;
}

static bool parse_threads(const char *text, Options *options, Error *error) {
    return parse_count(text, 1, POOL_MOST_THREADS, &options->threads, error);
}

static bool parse_tolerance(const char *text, Options *options, Error *error) {
    int tolerance;
    bool ok = options_parse_choice(text, TOLERANCE_NAMES, &tolerance, error);
    options->compare.tolerance = (Tolerance)tolerance;
    return ok;
}

static const Option OPTIONS[] = {
    {"--output", "-o", "PATH", TAKES_OUTPUT, parse_output, "where to write"},
    {"--set", NULL, "PATH=VALUE", TAKES_SET, parse_set,
     "change a scene key, such as bodies.ball.mass=20; may be repeated"},
    {"--size", NULL, "WxH", TAKES_LOOK, parse_size, "the picture's size in pixels"},
    {"--samples", NULL, "N", TAKES_LOOK, parse_samples,
     "rays for each pixel; phong rounds up to 1, 4, 9, 16..."},
    {"--mode", NULL, "MODE", TAKES_LOOK, parse_mode, "the lighting model: phong or path"},
    {"--quality", NULL, "NAME", TAKES_LOOK, parse_quality,
     "draft, good or final: picks the samples, bounces and denoising"},
    {"--background", NULL, "NAME", TAKES_LOOK, overlay_parse_background,
     "white or transparent, with only the shadows on the ground; or sky"},
    {"--outlines", NULL, NULL, TAKES_LOOK, NULL, "ink the bodies' edges", SETS(outlines)},
    {"--color-by", NULL, "NAME", TAKES_LOOK, overlay_parse_color_by,
     "speed, spin, energy, type, an imported column..., with a colour bar"},
    {"--color-range", NULL, "A:B", TAKES_LOOK, overlay_parse_color_range,
     "the colour bar's ends (the whole run's least and greatest)"},
    {"--color-map", NULL, "NAME", TAKES_LOOK, overlay_parse_color_map,
     "viridis, plasma, cividis or coolwarm (viridis)"},
    {"--cut", NULL, "PLANE", TAKES_LOOK, overlay_parse_cut,
     "take away what is before a plane: auto, x, y, z, or such as y=0.5"},
    {"--show", NULL, "LIST", TAKES_LOOK, overlay_parse_show,
     "any of time,scale,axes,bounds,arrows,contacts,trails"},
    {"--title", NULL, "TEXT", TAKES_LOOK, figure_parse_title, "a heading"},
    {"--inset", NULL, "NAME[:BODY]", TAKES_LOOK, overlay_parse_inset,
     "a small plot that advances with the film, such as energy or speed:ball"},
    {"--pass", NULL, "NAME", TAKES_LOOK, overlay_parse_pass,
     "depth, normal or id: data in place of color"},
    {"--fps", NULL, "RATE", TAKES_FPS, parse_fps,
     "the film's frame rate, such as 30 or 30000/1001"},
    {"--frame", NULL, "K", TAKES_RANGE | TAKES_FRAME | TAKES_FIGURE, parse_frame, "only frame K"},
    {"--frames", NULL, "A:B[:STEP]", TAKES_RANGE | TAKES_SERIES | TAKES_FIGURE, parse_frames,
     "only frames A to B, both included"},
    {"--shard", NULL, "I/N", TAKES_RANGE, parse_shard, "only block I, from 0, of N equal blocks"},
    {"--allow-mixed", NULL, NULL, TAKES_SERIES, NULL, "join frames of different runs",
     SETS(allow_mixed)},
    {"--runs", NULL, "DIR", TAKES_RUNS, parse_runs,
     "keep simulations in this folder, and reuse them"},
    {"--dry-run", NULL, NULL, TAKES_BATCH, NULL,
     "check the jobs and estimate time and disk; write nothing", SETS(batch.dry_run)},
    {"--budget", NULL, "TIME", TAKES_BATCH, parse_budget,
     "choose the samples that fill this time, such as 8h"},
    {"--tasks", NULL, NULL, TAKES_BATCH, NULL, "print the work as shell commands, for GNU parallel",
     SETS(batch.tasks)},
    {"--slurm", NULL, NULL, TAKES_BATCH, NULL, "write scripts for a Slurm job array",
     SETS(batch.slurm)},
    {"--submit", NULL, NULL, TAKES_BATCH, NULL, "write those scripts, and submit them with sbatch",
     SETS(batch.submit)},
    {"--shards", NULL, "N", TAKES_BATCH, parse_shards,
     "tasks for each movie (one for every 100 frames)"},
    {"--codec", NULL, "NAME", TAKES_VIDEO, parse_codec,
     "h264 or h265 for .mp4 (h264); vp9 for .webm"},
    {"--preset", NULL, "NAME", TAKES_VIDEO, parse_preset,
     "the encoder's effort, ultrafast to veryslow (veryfast)"},
    {"--crf", NULL, "N", TAKES_VIDEO, parse_crf,
     "the encoder's quality; 1 is the best (h264 18, h265 20, vp9 24)"},
    {"--tolerance", NULL, "NAME", TAKES_COMPARE, parse_tolerance,
     "noise: path-traced noise passes, but one wrong body fails"},
    {"--max-region", NULL, "SCORE", TAKES_COMPARE, compare_parse_region,
     "the worst small region's score"},
    {"--max-pixels", NULL, "N", TAKES_COMPARE, compare_parse_pixels,
     "how many pixels may differ; or a share, such as 0.1%"},
    {"--max-error", NULL, "N", TAKES_COMPARE, compare_parse_error,
     "the largest error in any channel, 0 to 255"},
    {"--min-psnr", NULL, "DB", TAKES_COMPARE, compare_parse_psnr,
     "the least peak signal-to-noise ratio"},
    {"--min-ssim", NULL, "X", TAKES_COMPARE, compare_parse_ssim,
     "the least structural similarity, up to 1"},
    {"--max-flip", NULL, "X", TAKES_COMPARE, compare_parse_flip,
     "the most mean FLIP error, 0 to 1"},
    {"--ignore", NULL, "X,Y,W,H", TAKES_COMPARE, compare_parse_area,
     "leave out this rectangle; may be repeated"},
    {"--run", NULL, "INPUT", TAKES_COMPARE, compare_parse_run,
     "the pictures' run, to name bodies; or the reference's, then the new one"},
    {"--set-new", NULL, "PATH=VALUE", TAKES_COMPARE, compare_parse_new_set,
     "like --set, but only for the second of two runs"},
    {"--max-distance", NULL, "M", TAKES_COMPARE, compare_parse_slack,
     "how far apart two runs' bodies may be, in metres (0)"},
    {"--heatmap", NULL, "PATH", TAKES_COMPARE, compare_parse_heat_map,
     "write the worst frame's errors to a .png, or each failure's to a folder"},
    {"--html", NULL, "FILE.html", TAKES_COMPARE, compare_parse_html,
     "write a report that needs no other file"},
    {"--junit", NULL, "FILE.xml", TAKES_COMPARE, compare_parse_junit, "write JUnit XML"},
    {"--update", NULL, NULL, TAKES_COMPARE, NULL,
     "accept the new pictures that fail as the references", SETS(compare.update)},
    {"--prune", NULL, NULL, TAKES_COMPARE, NULL,
     "with --update, remove every reference that has no new picture", SETS(compare.prune)},
    {"--width", NULL, "LENGTH", TAKES_FIGURE, figure_parse_width,
     "the figure's width, such as 85mm, 6in or 1200px"},
    {"--height", NULL, "LENGTH", TAKES_FIGURE, figure_parse_height,
     "its height (what suits the content)"},
    {"--dpi", NULL, "N", TAKES_FIGURE, figure_parse_dpi, "pixels to a printed inch (300)"},
    {"--font-size", NULL, "POINTS", TAKES_FIGURE, figure_parse_font_size,
     "the printed size of the lettering (8 or 9)"},
    {"--vary", NULL, "PATH=A,B,...", TAKES_FIGURE, figure_parse_variation,
     "compare runs with these values of a scene key; may be repeated"},
    {"--label", NULL, "TEXT", TAKES_FIGURE, figure_parse_label,
     "a run's name in the figure; give one for each"},
    {"--at", NULL, "MOMENTS", TAKES_FIGURE | TAKES_RANGE, figure_parse_moments,
     "such as 0.5,frame:30,75%,before,first-impact+0.1,peak,rest"},
    {"--count", NULL, "N", TAKES_FIGURE, figure_parse_count, "how many moments to choose"},
    {"--per-row", NULL, "N", TAKES_FIGURE, figure_parse_per_row, "panels in a row"},
    {"--time", NULL, "A:B", TAKES_FIGURE, figure_parse_time,
     "the part of the run to show, in seconds"},
    {"--quantity", NULL, "NAMES", TAKES_FIGURE, figure_parse_quantity,
     "plot: energy, momentum, penetration, position, speed, radius..."},
    {"--body", NULL, "NAME", TAKES_FIGURE, figure_parse_body,
     "the body or group to plot, slice, follow or frame; may be repeated"},
    {"--range", NULL, "A:B", TAKES_FIGURE, figure_parse_range,
     "plot: the vertical axis; sdf: the colour scale"},
    {"--slice", NULL, "AXIS[=M]", TAKES_FIGURE, figure_parse_slice,
     "sdf: the plane, such as z=0.5"},
    {"--no-points", NULL, NULL, TAKES_FIGURE, NULL, "sdf: leave out the point samples",
     SETS(figure.no_samples)},
    {"--trajectories", NULL, NULL, TAKES_FIGURE, NULL, "strobe: draw the bodies' paths",
     SETS(figure.trajectories)},
    {"--json", NULL, NULL, TAKES_JSON, NULL, "print one JSON object", SETS(json)},
    {"--no-audit", NULL, NULL, TAKES_NO_AUDIT, NULL, "only describe; a scene is not simulated",
     SETS(no_audit)},
    {"--table", NULL, "NAME", TAKES_TABLE, parse_table,
     "bodies, audit, impacts, joints or soft (bodies)"},
    {"--columns", NULL, "LIST", TRAJECTORY_FLAG, import_parse_columns,
     "a trajectory's columns, such as x=px,y=py; or all of their names"},
    {"--radius", NULL, "R", TRAJECTORY_FLAG, import_parse_radius,
     "its spheres' radius; or each type's, such as 1=0.5,2=0.8"},
    {"--timestep", NULL, "SECONDS", TRAJECTORY_FLAG, import_parse_timestep,
     "the length of its steps, or else of its snapshots"},
    {"--up", NULL, "AXIS", TRAJECTORY_FLAG, import_parse_up, "its axis that is up: x, y or z"},
    {"--quaternion", NULL, "ORDER", TRAJECTORY_FLAG, import_parse_quaternion,
     "the order of its numbered columns: wxyz or xyzw"},
    {"--scale", NULL, "FACTOR", TRAJECTORY_FLAG, import_parse_scale, "multiplies its lengths"},
    {"--format", NULL, "NAME", TRAJECTORY_FLAG, import_parse_format,
     "its format, if that is not clear: lammps, xyz or csv"},
    {"--threads", NULL, "N", TAKES_ALWAYS, parse_threads, "threads to use (every core)"},
    {"--timings", NULL, NULL, TAKES_TIMINGS, NULL, "print the CPU seconds of each stage",
     SETS(timings)},
    {"--force", NULL, NULL, TAKES_OUTPUT, NULL, "redo work that is up to date", SETS(force)},
    {"--quiet", "-q", NULL, TAKES_ALWAYS, NULL, "print no progress, notes or ordinary warnings",
     SETS(quiet)},
    {"--help", "-h", NULL, TAKES_ALWAYS, NULL, "print this help", SETS(help)},
};

static bool is_named(const char *name, const char *word, size_t length) {
    return name && strlen(name) == length && strncmp(name, word, length) == 0;
}

// What does the job of a flag that a user may well expect.
static const char *hint_for(const char *word, size_t length, unsigned takes) {
    static const struct {
        const char *name;
        unsigned needs;
        const char *hint;
    } hints[] = {
        {"--duration", TAKES_SET, "use --set time.duration=SECONDS"},
        {"--solver", TAKES_SET, "use --set physics.solver=NAME"},
        {"--seed", TAKES_LOOK, "use --set render.seed=N"},
        {"--resolution", TAKES_LOOK, "use --size WxH"},
        {"--width", TAKES_LOOK, "use --size WxH"},
        {"--height", TAKES_LOOK, "use --size WxH"},
        {"--time", TAKES_RANGE, "use --at SECONDS"},
        {"--frames", TAKES_VIDEO, "give it to topple render, and then to topple encode"},
    };
    for (size_t i = 0; i < COUNT_OF(hints); i++)
        if (is_named(hints[i].name, word, length) && (takes & hints[i].needs))
            return hints[i].hint;
    return NULL;
}

static bool find_option(const char *word, const char *command, unsigned takes, const Option **found,
                        Error *error) {
    size_t length = strcspn(word, "=");
    Suggestion suggestion = {.word = word};
    const char *hint = hint_for(word, length, takes);
    for (const Option *option = OPTIONS; option < OPTIONS + COUNT_OF(OPTIONS); option++) {
        if (is_named(option->name, word, length) || is_named(option->short_name, word, length)) {
            *found = option;
            return (option->group & takes) ||
                   FAIL(error, "%s does not apply to \"%s\"; %s%ssee topple %s --help",
                        option->name, command, hint ? hint : "", hint ? ", or " : "", command);
        }
        if (option->group & takes)
            suggestion_offer(&suggestion, option->name);
    }
    if (hint)
        return FAIL(error, "unknown option %.*s; %s", (int)length, word, hint);
    return FAIL(error, "unknown option %.*s; the nearest is %s. See topple %s --help", (int)length,
                word, suggestion.nearest, command);
}

static void add_wording(Options *options, const char *flag, const char *value) {
    Hash *wording = &options->figure.wording;
    *wording = hash_join(*wording, hash_join(hash_text(flag), hash_text(value)));
}

// `value` is NULL if there is none.
static bool apply(const Option *option, const char *value, Options *options, Error *error) {
    if (option->parse && !value)
        return FAIL(error, "%s needs a value: %s", option->name, option->value);
    if (!(option->group & (TAKES_OUTPUT | TAKES_RUNS | TAKES_ALWAYS)))
        add_wording(options, option->name, value ? value : "");
    if (option->group == TAKES_LOOK && option->parse != parse_size &&
        option->parse != figure_parse_title)
        options->picture_flag = option->name;
    if (option->parse)
        return option->parse(value, options, error) ||
               FAIL_WITHIN(error, "%s %.200s: expected ", option->name, value);
    *(bool *)((char *)options + option->member) = true;
    return !value || FAIL(error, "%s takes no value", option->name);
}

static bool add_input(const char *word, const char *command, unsigned takes, Options *options,
                      Error *error) {
    add_wording(options, "", word);
    if (options->input && (takes & TAKES_FIGURE)) {
        ARRAY_PUSH(options->figure.inputs, word);
        return true;
    }
    if (options->second_input)
        return FAIL(error, "\"%s\" takes two inputs, but got a third, \"%s\"", command, word);
    // The shell has expanded a series such as run.*.dump.
    if (options->input && (takes & TAKES_SET) && !(takes & TAKES_COMPARE) &&
        !path_has_extension(options->input, ".json") &&
        !path_has_extension(options->input, ".tpk")) {
        ARRAY_PUSH(options->more_inputs, word);
        return true;
    }
    if (options->input && !(takes & TAKES_COMPARE))
        return FAIL(error, "\"%s\" takes one input, but got \"%s\" and \"%s\"", command,
                    options->input, word);
    *(options->input ? &options->second_input : &options->input) = word;
    return true;
}

bool options_parse(char *const *words, const char *command, unsigned takes, Options *options,
                   Error *error) {
    *options = (Options){.step = 1, .shards = 1};
    bool only_paths = false;
    for (const char *word; !options->help && (word = *words++);) {
        const Option *option;
        if (only_paths || word[0] != '-' || !word[1]) {
            if (!add_input(word, command, takes, options, error))
                return false;
        } else if (strcmp(word, "--") == 0) {
            only_paths = true;
        } else if (find_option(word, command, takes | TAKES_ALWAYS, &option, error)) {
            const char *equals = strchr(word, '=');
            const char *value = equals ? equals + 1 : option->parse && *words ? *words++ : NULL;
            if (!apply(option, value, options, error))
                return false;
        } else {
            return false;
        }
    }
    overlay_options_finish(options, takes & TAKES_FIGURE);
    for (size_t i = 0; i < options->import_keys.count; i++)
        ARRAY_PUSH(options->overrides, options->import_keys.items[i]);
    bool takes_two = takes & TAKES_COMPARE;
    return options->help || (takes & TAKES_NO_INPUT) ||
           (takes_two ? options->second_input : options->input) ||
           FAIL(error, "\"%s\" needs %s; see topple %s --help", command,
                takes_two ? "two inputs" : "an input", command);
}

void options_free(Options *options) {
    free(options->overrides.items);
    free(options->more_inputs.items);
    texts_free(&options->import_keys);
    texts_free(&options->shorthands);
    figure_request_free(&options->figure);
    free(options->compare.ignored.items);
    free(options->compare.runs.items);
    free(options->compare.new_overrides.items);
}

static bool is_listed_under(const Option *option, unsigned section) {
    bool has_own_section = option->group == TAKES_LOOK || option->group == TRAJECTORY_FLAG;
    return section == (has_own_section ? option->group : 0);
}

static void print_section(const char *heading, unsigned section, unsigned takes, FILE *stream) {
    fputs(heading, stream);
    for (const Option *option = OPTIONS; option < OPTIONS + COUNT_OF(OPTIONS); option++) {
        if (!(option->group & (takes | TAKES_ALWAYS)) || !is_listed_under(option, section))
            continue;
        char usage[40];
        snprintf(usage, sizeof usage, "%s%s%s %s", option->short_name ? option->short_name : "",
                 option->short_name ? ", " : "", option->name, option->value ? option->value : "");
        fprintf(stream, "  %-22s%s\n", usage, option->help);
    }
}

void options_print_help(unsigned takes, FILE *stream) {
    print_section("Options:\n", 0, takes, stream);
    if (takes & TAKES_LOOK)
        print_section("\nOptions for the picture:\n", TAKES_LOOK, takes, stream);
    if (takes & TAKES_SET)
        print_section("\nOptions for an imported trajectory:\n", TRAJECTORY_FLAG, takes, stream);
}
