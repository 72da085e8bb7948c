#include "run/modifiers/bond_step.h"

#include "run/bonds/cutoffs.h"
#include "run/bonds/styles.h"

bool bond_step_open(BondStep *step, const Run *stored, bool may_draw, bool joins_molecules,
                    const ExecContext *exec, Error *error) {
    static const BondStyle by_elements = {BOND_STYLE_DEFAULTS};
    static const Display undrawn = {.radius_scale = 1, .bonds = &by_elements};
    bool is_wanted = bonds_are_wanted(&stored->desc.scene);
    *step = (BondStep){.is_drawn = may_draw && is_wanted, .joins_molecules = joins_molecules};
    if (!step->is_drawn && !joins_molecules)
        return true;
    if (!is_wanted && cutoffs_angstrom(&stored->desc) == 0)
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

void bond_step_restyle(BondStep *step, RunDesc *shown) {
    shown->model.may_have_bonds = step->is_drawn;
    if (step->is_drawn && bonds_body_opacity(step->bonds) < 1)
        set_opacity(&step->arena, shown, bonds_body_opacity(step->bonds));
}
