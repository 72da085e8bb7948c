// What a scene asks of bonds and force chains.
#pragma once

#include "core/model/bond.h"
#include "core/model/bond_style.h"
#include "core/model/display.h"
#include "core/model/trajectory.h"
#include "run/run.h"

// These two give NULL if the scene has no such key.
static inline const BondStyle *styles_bonds(const Scene *scene) {
    return scene->display ? scene->display->bonds : NULL;
}

static inline const ForceChainStyle *styles_force_chains(const Scene *scene) {
    return scene->display ? scene->display->force_chains : NULL;
}

// Whether it asks for force chains, and has no file to take them from.
static inline bool styles_use_own_contacts(const Scene *scene) {
    const ForceChainStyle *chains = styles_force_chains(scene);
    return chains && chains->show && bond_style_source(styles_bonds(scene)) != BONDS_FROM_FILE;
}

// Whether they are those that the trajectory lists, as nothing else is asked for.
static inline bool styles_use_stored_bonds(const BondStyle *style, const Model *model) {
    return model->has_stored_bonds && style && bond_style_source(style) == BONDS_FROM_ELEMENTS &&
           style->from == BONDS_UNSET;
}

static inline bool styles_has_given_radii(const RunDesc *desc) {
    return desc->scene.trajectory && desc->scene.trajectory->radius.given;
}

static inline void bond_set_color(Bond *bond, Vec3 color) {
    for (int channel = 0; channel < 3; channel++)
        bond->color[channel] = (uint8_t)(255 * scalar_clamp(vec3_at(color, channel), 0, 1) + 0.5);
    bond->has_color = true;
}

// The periodic edges that keyframes do not mark as such, since they hold LAMMPS's xu in place of x.
static inline uint64_t styles_unwrapped_edges(const Model *model) {
    const Finding *finding = model_finding(model, "unwrapped");
    uint64_t edges = 0;
    for (int edge = 0; finding && edge < 3; edge++)
        edges |= (uint64_t)(strchr(finding->value, 'x' + edge) != NULL) << edge;
    return edges;
}

// LAMMPS gives a two-dimensional run a thin cell that is periodic in z, where nothing bonds.
static inline Cell styles_bonding_cell(const RunDesc *desc, const Frame *frame) {
    Cell cell = frame->cell;
    const Finding *format = cell.wraps ? model_finding(&desc->model, "format") : NULL;
    if (format && strcmp(format->value, FORMAT_NAMES[FORMAT_LAMMPS]) == 0 &&
        desc->scene.trajectory && desc->scene.trajectory->flat == AXIS_Z)
        cell.wraps &= ~(uint64_t)(1 << AXIS_Z);
    return cell;
}
