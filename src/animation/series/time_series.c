// Decides what a time series measures and of which bodies, and has it read.
#include "animation/series/shown_units.h"
#include "animation/series/time_series_read.h"
#include "core/model/script_record.h"
#include "run/modifiers/type_styles.h"

enum { MAX_SEPARATE_SERIES = 6 };

static size_t count_bodies(const TimeSeries *time_series, const Model *model, Target subject) {
    size_t count = 0;
    for (uint32_t id = 0; id < model->bodies.count; id++)
        count += time_series_includes(time_series, model, subject, id);
    return count;
}

static void add_series(TimeSeries *time_series, Target subject) {
    ARRAY_PUSH(time_series->series, (Series){.subject = subject, .color.x = NAN});
}

// Whether a series of several bodies is an average, which its label has to say.
static bool is_averaged(const TimeSeries *time_series) {
    return !time_series->statistic && time_series->source != SERIES_OF_STATISTICS &&
           !quantity_is_total(&time_series->quantity);
}

static bool choose_series(TimeSeries *time_series, const RunDesc *desc, Error *error) {
    const Model *model = &desc->model;
    size_t count = count_bodies(time_series, model, TARGET_ANY);
    if (!is_averaged(time_series) || count > MAX_SEPARATE_SERIES || scene_selection(&desc->scene))
        add_series(time_series, TARGET_ANY);
    else
        for (uint32_t id = 0; id < model->bodies.count; id++)
            if (time_series_includes(time_series, model, TARGET_ANY, id))
                add_series(time_series, (Target){id, id + 1});
    return time_series->series.count ||
           FAIL(error, "%s: no moving body has a %s to plot", desc->name, time_series->argument);
}

static bool add_named_series(TimeSeries *time_series, const RunDesc *desc, Names names,
                             Error *error) {
    Subjects subjects = {0};
    bool ok = subjects_find(&subjects, desc, names, error);
    // These belong to the whole run, whichever bodies are named.
    bool is_whole = time_series->quantity.kind == QUANTITY_PENETRATION ||
                    time_series->source == SERIES_OF_FRAME ||
                    time_series->source == SERIES_RECORDED;
    for (size_t i = 0; ok && !is_whole && i < subjects.count; i++) {
        add_series(time_series, subjects.items[i]);
        ok = count_bodies(time_series, &desc->model, subjects.items[i]) ||
             FAIL(error, "%s: \"%s\" is not a sphere, so it has no radius to plot", desc->name,
                  model_name(&desc->model, subjects.items[i].first));
    }
    if (is_whole)
        add_series(time_series, TARGET_ANY);
    free(subjects.items);
    return ok;
}

// For what is no body's quantity. It has its source's text for a name.
static void use_plain_quantity(TimeSeries *time_series, const RunDesc *desc, SeriesSource source) {
    bool is_separation = source == SERIES_SEPARATION;
    time_series->source = source;
    time_series->quantity = (Quantity){
        .name = time_series->argument,
        .label = is_separation ? "Separation" : time_series->argument,
        .si_unit = is_separation ? "m" : NULL,
        .kind = is_separation ? QUANTITY_POSITION : QUANTITY_EXPRESSION,
        .components = 1,
        .units = run_units(&desc->model),
    };
}

static void label_distance(TimeSeries *time_series, const RunDesc *desc) {
    Quantity *quantity = &time_series->quantity;
    Target ends[2];
    if (!quantity->expression || !expression_is_distance(quantity->expression, ends))
        return;
    char *from = subject_label(desc, ends[0]), *to = subject_label(desc, ends[1]);
    quantity->label = time_series->title = text_format("Distance from %s to %s", from, to);
    free(from);
    free(to);
}

static bool find_quantity(TimeSeries *time_series, const RunDesc *desc, bool has_bodies,
                          Error *error) {
    const char *text = time_series->argument;
    Quantity *quantity = &time_series->quantity;
    if (!(time_series->statistic ? quantity_find_scalar : quantity_find)(text, desc, quantity,
                                                                         error)) {
        Error cause = *error;
        if (quantity->kind == QUANTITY_EXPRESSION)
            error_set(error,
                      "%.1800s; a plot also takes distance, separation, count, and the sum, "
                      "mean, min, max, std or count of an expression, such as sum(mass)",
                      cause.message);
        return false;
    }
    label_distance(time_series, desc);
    if (quantity->expression && expression_traits(quantity->expression).type == EXPRESSION_TEXT)
        return FAIL(
            error,
            "\"%s\" is text, so it has no curve; plot such as count(%s == \"NAME\"), or draw "
            "its histogram",
            text, text);
    if (!time_series->statistic && !quantity_is_per_body(quantity))
        time_series->source = expression_traits(quantity->expression).has_statistic
                                  ? SERIES_OF_STATISTICS
                                  : SERIES_OF_FRAME;
    if (quantity->kind == QUANTITY_ENERGY && quantity->components > 1 && !has_bodies)
        quantity->components = COMPONENT_WORK + 1;
    return true;
}

// Turns `distance`, with two bodies or groups, into its expression.
static bool spell_out_distance(TimeSeries *time_series, const RunDesc *desc, Names names,
                               Error *error) {
    Subjects subjects = {0};
    bool ok = subjects_find(&subjects, desc, names, error) &&
              (subjects.count == 2 ||
               FAIL(error, "%s: a distance needs two bodies, as in distance(A, B)", desc->name));
    Bytes text = {0};
    for (size_t i = 0; ok && i < 2; i++) {
        Target subject = subjects.items[i];
        char *label = subject_label(desc, subject);
        text_append(&text, "%s\"", i ? "\", " : "distance(");
        const char *name =
            subject.end == subject.first + 1 ? model_name(&desc->model, subject.first) : label;
        for (; *name; name++)
            text_append(&text, "%s%c", strchr("\"\\", *name) ? "\\" : "", *name);
        free(label);
    }
    text_append(&text, "\")");
    free(subjects.items);
    free(time_series->argument);
    time_series->argument = (char *)text.items;
    return ok;
}

static bool plan(TimeSeries *time_series, const RunDesc *desc, const ChartRequest *request,
                 size_t run_count, bool is_recorded, Error *error) {
    const char *text = request->quantity;
    bool is_column = model_find_value(&desc->model, text) >= 0;
    if (is_recorded || is_column)
        time_series->argument = text_format("%s", text);
    else
        time_series->statistic = quantity_text_statistic(text, &time_series->argument);
    if (!is_recorded && !is_column && strcmp(text, "distance") == 0 &&
        !spell_out_distance(time_series, desc, request->bodies, error))
        return false;
    if (is_recorded) {
        use_plain_quantity(time_series, desc, SERIES_RECORDED);
    } else if (!is_column && strcmp(text, "separation") == 0) {
        use_plain_quantity(time_series, desc, SERIES_SEPARATION);
        if (run_count < 2)
            return FAIL(error,
                        "%s: separation is between runs, so it needs --vary or a second run; "
                        "within one run, use distance(A, B)",
                        desc->name);
    } else if (time_series->statistic == STATISTIC_COUNT && !*time_series->argument) {
        use_plain_quantity(time_series, desc, SERIES_OF_BODIES);
    } else if (!find_quantity(time_series, desc, request->bodies.count, error)) {
        return FAIL_PREFIXED(error, "%s: ", desc->name);
    }
    time_series->unit = time_series->statistic == STATISTIC_COUNT
                            ? (ReportedUnit){{1}}
                            : reported_unit(desc, &time_series->quantity);
    time_series->time_unit = reported_time_unit(desc);
    return add_named_series(time_series, desc, request->bodies, error) &&
           (time_series->series.count || choose_series(time_series, desc, error));
}

// What a script records is known only once it has run.
bool time_series_check(const RunDesc *desc, const ChartRequest *request, size_t run_count,
                       Error *error) {
    const char *text = request->quantity;
    bool may_be_recorded = desc->scene.script && script_record_name_is_valid(text, strlen(text));
    TimeSeries time_series = {0};
    bool ok = shown_units_check(desc, error) &&
              plan(&time_series, desc, request, run_count, may_be_recorded, error);
    time_series_free(&time_series);
    return ok;
}

static char *series_label(const TimeSeries *time_series, const Series *series, const Run *run) {
    const RunDesc *desc = &run->desc;
    const char *selection = scene_selection(&desc->scene);
    if (time_series->source == SERIES_OF_FRAME || time_series->source == SERIES_RECORDED)
        return text_format("%s", "");
    bool is_any = series->subject.end == BOUNDS_ID;
    char *name = is_any && selection ? text_format("bodies with %s", selection)
                                     : subject_label(desc, series->subject);
    size_t count =
        run->modifiers ? series->count : count_bodies(time_series, &desc->model, series->subject);
    if (!is_averaged(time_series) || (count <= 1 && *name))
        return name;
    const char *average = time_series->source == SERIES_SEPARATION        ? "RMS"
                          : time_series->quantity.kind <= QUANTITY_HEIGHT ? "centre of mass"
                                                                          : "mean";
    char *label = is_any && selection ? text_format("%s of %s", average, name)
                  : is_any            ? text_format("%s of %zu bodies", average, count)
                                      : text_format("%s (%s of %zu)", name, average, count);
    free(name);
    return label;
}

// Labels the series and converts their values. Says whether there are any.
static bool finish(TimeSeries *time_series, const Run *run) {
    const Scene *scene = &run->desc.scene;
    double size = time_series->unit.base.size;
    bool has_values = false;
    for (size_t i = 0; i < time_series->series.count; i++) {
        Series *series = &time_series->series.items[i];
        series->label = series_label(time_series, series, run);
        bool is_whole_run =
            series->subject.end == BOUNDS_ID && series->count > 1 && !scene_selection(scene);
        if (is_whole_run || scene->render.color_by)
            series->color.x = NAN;
        for (int component = 0; component < time_series->quantity.components; component++)
            for (size_t k = 0; k < series->components[component].count; k++) {
                double *value = &series->components[component].items[k].y;
                *value /= size;
                has_values |= !isnan(*value);
            }
    }
    time_series->min_span /= size;
    return has_values;
}

static bool fail_with_records(const TextList *names, Error *error) {
    Bytes list = {0};
    for (size_t i = 0; i < names->count; i++)
        text_append(&list, "%s%s", i ? ", " : "", names->items[i]);
    Error cause = *error;
    error_set(error, "%.1300s; the script records %.700s", cause.message,
              names->count ? (char *)list.items : "nothing");
    free(list.items);
    return false;
}

// The run is measured without its styles, but a curve takes the colour that they give its body.
static bool read_points(TimeSeries *time_series, const Run *run, const Run *first,
                        const ExecContext *exec, Error *error) {
    RunDesc styled = run->desc;
    time_series->drawn = &styled.model;
    bool ok = (!styled.scene.display ||
               type_styles_open(&time_series->styler, &run->desc, NULL, &styled, error)) &&
              (time_series->source == SERIES_SEPARATION
                   ? time_series_read_separation(time_series, run, first, exec, error)
                   : time_series_read(time_series, run, exec, error));
    type_styles_close(time_series->styler);
    time_series->styler = NULL;
    time_series->drawn = NULL;
    return ok;
}

static bool measure(TimeSeries *time_series, ChartRuns runs, size_t index,
                    const ChartRequest *request, const ExecContext *exec, Error *error) {
    const Run *run = runs.runs[index];
    TextList records = {0};
    bool is_recorded;
    bool is_read = time_series_find_record(run, request->quantity, &records, &is_recorded, error);
    bool ok = is_read && plan(time_series, &run->desc, request, runs.count, is_recorded, error);
    bool is_separation = time_series->source == SERIES_SEPARATION;
    time_series->label = chart_runs_label(runs, index);
    time_series->is_reference = is_separation && !index;
    if (ok)
        ok = is_read = read_points(time_series, run, *runs.runs, exec, error);
    if (ok && !finish(time_series, run))
        ok = is_separation
                 ? FAIL(error, "%s: it shares no moving body's name, or no time, with %s",
                        run->desc.name, runs.runs[0]->desc.name)
                 : FAIL(error, "%s: \"%s\" never has a value%s", run->desc.name, request->quantity,
                        scene_selection(&run->desc.scene) ? " among the selected bodies" : "");
    if (!ok && is_read && run->desc.scene.script && !is_separation)
        fail_with_records(&records, error);
    text_list_free(&records);
    return ok;
}

bool time_series_measure(TimeSeriesList *list, ChartRuns runs, const ChartRequest *request,
                         const ExecContext *exec, Error *error) {
    ARRAY_EXTEND(*list, runs.count);
    for (size_t i = 0; i < runs.count; i++)
        if (!measure(&list->items[i], runs, i, request, exec, error))
            return false;
    return true;
}

void time_series_free(TimeSeries *time_series) {
    for (size_t i = 0; i < time_series->series.count; i++) {
        free(time_series->series.items[i].label);
        for (int component = 0; component < MAX_COMPONENTS; component++)
            free(time_series->series.items[i].components[component].items);
    }
    free(time_series->series.items);
    quantity_free(&time_series->quantity);
    free(time_series->argument);
    free(time_series->title);
    *time_series = (TimeSeries){0};
}

void time_series_list_free(TimeSeriesList *list) {
    for (size_t i = 0; i < list->count; i++)
        time_series_free(&list->items[i]);
    free(list->items);
}
