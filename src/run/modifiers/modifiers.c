// Validates the scene's `display`, and prepares each step that it asks for.
#include "run/modifiers/modifiers.h"

#include "core/model/bond_style.h"
#include "core/model/input_limits.h"
#include "run/bonds/cutoffs.h"
#include "run/bonds/styles.h"
#include "run/frame_stream.h"
#include "run/modifiers/placement.h"
#include "run/modifiers/survey.h"

// The first key that needs a periodic cell, or NULL.
static const char *periodic_key(const CellStyle *style) {
    return style->wrap              ? "wrap"
           : style->unwrap          ? "unwrap"
           : style->whole_molecules ? "whole_molecules"
           : style->boundary_atoms  ? "boundary_atoms"
                                    : NULL;
}

// A simulated run has no cell.
static bool check_cell(const RunDesc *desc, const CellStyle *style, const Cell *cell,
                       Error *error) {
    const char *key = periodic_key(style),
               *advice = desc->scene.trajectory ? "; trajectory.periodic gives it one" : "";
    if (key && !cell->wraps)
        return FAIL(error, "%s: display.cell.%s: the run has no periodic cell%s", desc->name, key,
                    advice);
    if (vec3_max_component(style->replicate) > 1 && !cell_exists(cell))
        return FAIL(error, "%s: display.cell.replicate: the run has no cell to repeat%s",
                    desc->name, advice);
    for (int edge = 0; edge < 3; edge++)
        if (vec3_at(style->replicate, edge) > 1 && vec3_is_zero(cell->edges[edge]))
            return FAIL(error,
                        "%s: display.cell.replicate: the cell's %s edge has no length, so its "
                        "count must be 1",
                        desc->name, (const char *[]){"first", "second", "third"}[edge]);
    bool has_walls = !desc->scene.trajectory;
    for (size_t id = 0; style->center && !cell->wraps && id < desc->model.bodies.count; id++)
        has_walls |= !body_has_images(&desc->model.bodies.items[id]);
    if (style->center && !cell->wraps && has_walls)
        return FAIL(error,
                    "%s: display.cell.center: the run has no periodic cell, and its bodies cannot "
                    "be moved from their surroundings; camera.follow keeps one in the middle",
                    desc->name);
    double count =
        cell_style_has_copies(style) ? replicas_body_count(style, cell->wraps, &desc->model) : 0;
    return count <= MAX_RUN_BODIES ||
           FAIL(error, "%s: display.cell: the copies would make %.0f bodies, but the limit is %d",
                desc->name, count, MAX_RUN_BODIES);
}

static bool compile_selections(ModifierPipeline *pipeline, const RunDesc *desc, Error *error) {
    const Display *display = desc->scene.display;
    return !display ||
           (selection_compile(&pipeline->select, display->select, "display.select", desc, error) &&
            selection_compile(&pipeline->highlight, display->highlight, "display.highlight", desc,
                              error) &&
            selection_compile(&pipeline->centring.selection, pipeline->cell.center,
                              "display.cell.center", desc, error));
}

// Coarse-grained beads with no topology have none.
static bool has_molecules(const RunDesc *desc) {
    return molecules_find_column(&desc->model) >= 0 || desc->model.has_stored_bonds ||
           cutoffs_angstrom(desc) > 0;
}

// A preset gives way to the keys that place bodies, but a crystal keeps its boundary atoms.
static void apply_preset(ModifierPipeline *pipeline) {
    CellStyle *style = &pipeline->cell;
    bool is_crystal =
        style->preset == CELL_PRESET_CRYSTAL || style->preset == CELL_PRESET_MOLECULAR_CRYSTAL;
    bool is_placed = periodic_key(style) || style->center;
    if (style->preset == CELL_PRESET_NONE || style->unwrap || (is_placed && !is_crystal))
        return;
    pipeline->only_preset_moves = !is_placed;
    style->boundary_atoms |= is_crystal;
    style->whole_molecules |=
        style->preset != CELL_PRESET_CRYSTAL && has_molecules(&pipeline->stored);
    if (style->preset == CELL_PRESET_SOLUTE)
        style->center = "not solvent";
}

static Modifiers *create(const RunDesc *desc) {
    ModifierPipeline *pipeline = memory_new(1, sizeof *pipeline);
    for (RunView view = 0; view < VIEW_STORED; view++)
        pipeline->views[view] = (Modifiers){pipeline, view};
    pipeline->stored = pipeline->replicated = pipeline->shown = *desc;
    pipeline->cell = scene_cell_style(&desc->scene);
    apply_preset(pipeline);
    return pipeline->views;
}

void modifiers_close(Modifiers *modifiers) {
    if (!modifiers)
        return;
    ModifierPipeline *pipeline = modifiers->pipeline;
    unwrapping_destroy(pipeline->unwrapping);
    bond_step_close(&pipeline->bond_step);
    body_meshes_free(&pipeline->meshes);
    replicas_free(&pipeline->replicas);
    selection_free(&pipeline->centring.selection);
    selection_free(&pipeline->select);
    selection_free(&pipeline->highlight);
    type_styles_close(pipeline->styler);
    free(pipeline);
}

bool modifiers_check(const RunDesc *desc, Error *error) {
    if (!desc->scene.display)
        return true;
    Modifiers *modifiers = create(desc);
    ModifierPipeline *pipeline = modifiers->pipeline;
    bool ok = (desc->scene.trajectory || check_cell(desc, &pipeline->cell, &(Cell){0}, error)) &&
              compile_selections(pipeline, desc, error) && body_meshes_check(desc, error) &&
              type_styles_open(&pipeline->styler, desc, NULL, &pipeline->shown, error);
    modifiers_close(modifiers);
    return ok;
}

static Run view_of(const ModifierPipeline *pipeline, const Run *run, RunView view) {
    const RunDesc *desc = view <= VIEW_BODIES  ? &pipeline->shown
                          : view == VIEW_TABLE ? &pipeline->replicated
                                               : &pipeline->stored;
    Run result = *run;
    result.desc.model = desc->model;
    result.desc.scene.body_descs = desc->scene.body_descs;
    result.desc.has_floor = desc->has_floor;
    result.modifiers = view < VIEW_STORED ? &pipeline->views[view] : NULL;
    return result;
}

Run run_view(const Run *run, RunView view) {
    return run->modifiers && view > run->modifiers->view
               ? view_of(run->modifiers->pipeline, run, view)
               : *run;
}

Run run_without_selection(const Run *run) {
    bool is_stored = run->modifiers && run->modifiers->pipeline->only_preset_moves;
    return run_view(run, is_stored ? VIEW_STORED : VIEW_PLACED);
}

Run run_with_unique_names(const Run *run, Arena *arena) {
    Run named = *run;
    if (run->modifiers && run->modifiers->view <= VIEW_TABLE &&
        run->modifiers->pipeline->replicas.bodies)
        replicas_name_copies(&run->modifiers->pipeline->replicas, &named.desc.model, arena);
    return named;
}

bool run_is_selected(const Run *run) {
    return run->modifiers && run->modifiers->view <= VIEW_MEASURED &&
           run->modifiers->pipeline->select.expression;
}

bool run_is_backdrop(const Run *run, uint32_t id) {
    return run_is_selected(run) && run->modifiers->pipeline->select.excludes_spared &&
           selection_spares(&run->modifiers->pipeline->select, id);
}

const ForceScale *run_force_scale(const Run *run) {
    const BondStep *step = run->modifiers ? &run->modifiers->pipeline->bond_step : NULL;
    return step && step->is_drawn ? bonds_force_scale(step->bonds) : NULL;
}

void runs_share_force_scale(const Run *a, const Run *b) {
    if (run_force_scale(a) && run_force_scale(b))
        bonds_share_force_scale(a->modifiers->pipeline->bond_step.bonds,
                                b->modifiers->pipeline->bond_step.bonds);
}

static bool open_cell(ModifierPipeline *pipeline, const Run *stored, Error *error) {
    const CellStyle *style = &pipeline->cell;
    pipeline->unwrapped = styles_unwrapped_edges(&stored->desc.model);
    if (!style->unwrap && !placement_is_needed(style))
        return true;
    FrameStream stream = {0};
    bool ok = frame_stream_open_keyframe(&stream, stored, 0, error);
    Cell cell = stream.head.cell;
    frame_stream_free(&stream);
    uint64_t wrapped = cell.wraps;
    cell.wraps |= pipeline->unwrapped;
    pipeline->wraps = cell.wraps = cell_valid_wraps(&cell);
    if (!ok || !check_cell(&stored->desc, style, &cell, error) ||
        (style->unwrap && !(pipeline->unwrapping = unwrapping_create(stored, wrapped, error))))
        return false;
    pipeline->unwrapped |= style->unwrap ? wrapped : 0;
    pipeline->resets_origin =
        (style->wrap || style->boundary_atoms) && model_finding(&stored->desc.model, "origin");
    pipeline->molecule_column = molecules_find_column(&stored->desc.model);
    if (cell_style_has_copies(style)) {
        replicas_build(&pipeline->replicas, style, pipeline->wraps, &pipeline->replicated.model);
        pipeline->replicated.has_floor = false; // it is no longer the last body
    }
    return true;
}

static bool open_meshes(ModifierPipeline *pipeline, const Run *stored, Pool *pool, Error *error) {
    return body_meshes_check(&stored->desc, error) &&
           body_meshes_build(&pipeline->meshes, &pipeline->replicated, &pipeline->shown, pool,
                             error) &&
           body_meshes_fit_floor(&pipeline->meshes, stored, &pipeline->stored.scene, error);
}

// A file's bonds say what the molecules are, unless they are contacts. Next best are molecule ids.
static bool open_bonds(ModifierPipeline *pipeline, const Run *stored, RunView view,
                       const ExecContext *exec, Error *error) {
    BondStep *step = &pipeline->bond_step;
    bool has_ids = pipeline->molecule_column >= 0;
    const BondStyle *style = stored->desc.scene.display->bonds;
    bool has_file = bond_style_source(style) == BONDS_FROM_FILE ||
                    styles_use_stored_bonds(style, &stored->desc.model);
    if (!bond_step_open(step, stored, view <= VIEW_BODIES,
                        pipeline->cell.whole_molecules && (has_file || !has_ids), exec, error))
        return false;
    if (step->joins_molecules && has_ids && bonds_force_scale(step->bonds))
        step->joins_molecules = false;
    if (step->joins_molecules)
        pipeline->molecule_column = -1;
    return true;
}

static bool survey(ModifierPipeline *pipeline, const Run *stored, RunView view, Error *error) {
    Run placed = view_of(pipeline, stored, VIEW_PLACED),
        table = view_of(pipeline, stored, VIEW_TABLE);
    const Display *display = stored->desc.scene.display;
    // Until it is put back, the views give every body.
    Selection select = pipeline->select;
    pipeline->select = (Selection){0};
    bool ok = (!pipeline->cell.center || survey_centring(pipeline, &placed, error)) &&
              (!select.expression ||
               survey_selection(&select, "display.select", display->select, &table, error)) &&
              (view != VIEW_PICTURE || !pipeline->highlight.expression ||
               survey_selection(&pipeline->highlight, "display.highlight", display->highlight,
                                &table, error));
    ok = ok && (!select.spared.count || survey_spared(&select, stored, error));
    pipeline->select = select;
    return ok;
}

bool modifiers_open(Modifiers **modifiers, Run *run, RunView view, const ExecContext *exec,
                    Error *error) {
    static const Display plain = {.radius_scale = NAN};
    *modifiers = NULL;
    if (view != VIEW_STORED && run->desc.model.has_faces && !run->desc.scene.display)
        run->desc.scene.display = &plain;
    if (view == VIEW_STORED || !run->desc.scene.display)
        return true;
    *modifiers = create(&run->desc);
    ModifierPipeline *pipeline = (*modifiers)->pipeline;
    if (!open_cell(pipeline, run, error) ||
        !compile_selections(pipeline, &pipeline->replicated, error))
        return false;
    pipeline->shown = pipeline->replicated;
    pipeline->shown.model.may_fade = pipeline->highlight.expression != NULL;
    if (!open_bonds(pipeline, run, view, exec, error))
        return false;
    const BondStep *step = &pipeline->bond_step;
    if (view <= VIEW_BODIES &&
        !type_styles_open(&pipeline->styler, &pipeline->replicated,
                          step->is_drawn ? step->bonds : NULL, &pipeline->shown, error))
        return false;
    bond_step_restyle(&pipeline->bond_step, &pipeline->shown);
    if (view <= VIEW_BODIES && !open_meshes(pipeline, run, exec->cpu.pool, error))
        return false;
    if (!survey(pipeline, run, view, error))
        return false;
    *run = view_of(pipeline, run, view);
    return true;
}
