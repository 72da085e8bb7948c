#include "run/modifiers/bond_step.h"

#include "run/bonds/cutoffs.h"
#include "run/bonds/styles.h"

#define COLORED_GRAIN_OPACITY 0.15

bool bond_step_open(BondStep *step, const Run *stored, bool may_draw, bool joins_molecules,
                    const ExecContext *exec, Error *error) {
    static const BondStyle by_elements = {BOND_STYLE_DEFAULTS};
    static const Display undrawn = {.radius_scale = 1, .bonds = &by_elements};
    bool is_wanted = bonds_are_wanted(&stored->desc.scene);
    *step = (BondStep){.is_drawn = may_draw && is_wanted, .joins_molecules = joins_molecules};
    if (!step->is_drawn && !joins_molecules)
        return true;
    if (!is_wanted && !stored->desc.model.has_stored_bonds && cutoffs_angstrom(&stored->desc) == 0)
        return FAIL(error,
                    "%s: display.cell.whole_molecules: nothing says what the molecules are; the "
                    "run needs a column \"mol\", types that are elements, or --bonds",
                    stored->desc.name);
    Run run = *stored;
    run.desc.scene.display = is_wanted ? run.desc.scene.display : &undrawn;
    step->bonds = bonds_create(&run, exec->cpu.pool, exec->progress, error);
    return step->bonds;
}

void bond_step_close(BondStep *step) {
    bonds_destroy(step->bonds);
    arena_free(&step->arena);
}

// A material that gives its own opacity keeps it.
static void set_opacity(Arena *arena, RunDesc *shown, double opacity) {
    size_t count = shown->scene.body_descs.count;
    BodyDesc *descs = arena_new(arena, count, sizeof *descs);
    for (size_t i = 0; i < count; i++)
        descs[i] = shown->scene.body_descs.items[i];
    for (size_t id = 0; id < shown->model.bodies.count; id++) {
        const Body *body = &shown->model.bodies.items[id];
        MaterialChoice *choice = &descs[body->desc_index].choice;
        if (!body_can_bond(body) || !choice->material || choice->material->opacity != 1)
            continue;
        Material *material = arena_new(arena, 1, sizeof *material);
        *material = *choice->material;
        material->opacity = opacity;
        choice->material = material;
    }
    shown->scene.body_descs.items = descs;
}

// Faded bodies are one layer however deep they lie, so chains show through a whole heap. But they
// lose their colours, and a highlight has its own use for them.
void bond_step_restyle(BondStep *step, RunDesc *shown) {
    shown->model.may_have_bonds = step->is_drawn;
    if (!step->is_drawn || !bonds_force_scale(step->bonds))
        return;
    double opacity = styles_force_chains(&shown->scene)->opacity;
    step->fades_bodies = isnan(opacity) && !shown->model.may_fade && !shown->scene.render.color_by;
    shown->model.may_fade |= step->fades_bodies;
    if (!step->fades_bodies)
        set_opacity(&step->arena, shown, number_or(opacity, COLORED_GRAIN_OPACITY));
}

void bond_step_fade(const BondStep *step, const RunDesc *shown, Frame *frame) {
    if (!step->fades_bodies)
        return;
    ARRAY_EXTEND(frame->is_faded, shown->model.bodies.count);
    for (size_t i = 0; i < frame->states.count; i++) {
        uint32_t id = frame->states.items[i].id;
        const Body *body = &shown->model.bodies.items[id];
        const Material *material = body_material(body, &shown->scene);
        frame->is_faded.items[id] = body_can_bond(body) && (!material || material->opacity == 1);
    }
}
