// Union-find in which each node also knows its periodic image relative to its parent's.
#include "run/modifiers/molecules.h"

#include "core/model/bond.h"

// From one atom of a chain to the next, as a fraction of the cell.
#define MAX_CHAIN_STEP 0.45

typedef struct MoleculeNode {
    Vec3 images;
    double mass; // of a root's molecule
    uint32_t parent;
    bool is_network; // of a root
} MoleculeNode;

typedef struct MoleculeMember {
    double molecule;
    uint32_t index;
} MoleculeMember;

int molecules_find_column(const Model *model) {
    static const char *const names[] = {"mol",    "molecule", "mol_id",
                                        "mol-id", "molid",    "molecule_id"};
    int column = -1;
    for (size_t i = 0; column < 0 && i < COUNT_OF(names); i++)
        column = model_find_value(model, names[i]);
    return column;
}

// With path halving. `images` gets the node's, relative to the root.
static uint32_t find_root(MoleculeNode *nodes, uint32_t index, Vec3 *images) {
    *images = vec3_splat(0);
    while (nodes[index].parent != index) {
        MoleculeNode *node = &nodes[index];
        node->images = vec3_add(node->images, nodes[node->parent].images);
        index = node->parent = nodes[node->parent].parent;
        *images = vec3_add(*images, node->images);
    }
    return index;
}

// Records that b, moved by so many edges, lies beside a.
static void join(MoleculeNode *nodes, uint32_t a, uint32_t b, Vec3 images) {
    Vec3 of_a, of_b;
    uint32_t root_a = find_root(nodes, a, &of_a), root_b = find_root(nodes, b, &of_b);
    Vec3 between = vec3_sub(vec3_add(of_a, images), of_b);
    if (root_a == root_b) {
        nodes[root_a].is_network |= !vec3_is_zero(between);
        return;
    }
    bool keeps_a = root_a < root_b;
    uint32_t root = keeps_a ? root_a : root_b;
    MoleculeNode *child = &nodes[keeps_a ? root_b : root_a];
    child->parent = root;
    child->images = keeps_a ? between : vec3_negate(between);
    nodes[root].is_network |= child->is_network;
}

// The value columns by which a solvent's molecules are known; -1 for none.
typedef struct {
    int flag, residue;
} SolventColumns;

// NaN unless the atom is of the solvent.
static double solvent_residue(SolventColumns columns, const Frame *frame, const Model *model,
                              const BodyState *state) {
    return columns.flag >= 0 && columns.residue >= 0 &&
                   frame_value(frame, state, model, (size_t)columns.flag) > 0
               ? frame_value(frame, state, model, (size_t)columns.residue)
               : NAN;
}

// Between snapshots, a solvent's molecules pass through each other, so distances would join them at
// random. They go by their residues.
static void join_by_bonds(MoleculeNode *nodes, const Frame *frame, const Model *model,
                          const Lattice *lattice) {
    SolventColumns solvent = {model_find_value(model, "solvent"), model_find_value(model, "resid")};
    for (uint32_t i = 1; solvent.flag >= 0 && i < frame->states.count; i++) {
        const BodyState *b = &frame->states.items[i], *a = b - 1;
        if (solvent_residue(solvent, frame, model, a) == solvent_residue(solvent, frame, model, b))
            join(nodes, i - 1, i,
                 lattice_images(lattice, vec3_sub(a->pose.position, b->pose.position)));
    }
    for (size_t i = 0; i < frame->bonds.count; i++) {
        const Bond *bond = &frame->bonds.items[i];
        const BodyState *a = frame_find(frame, bond->a), *b = frame_find(frame, bond->b);
        if (!a || !b || !body_has_images(&model->bodies.items[a->id]) ||
            !body_has_images(&model->bodies.items[b->id]) ||
            !isnan(solvent_residue(solvent, frame, model, a)) ||
            !isnan(solvent_residue(solvent, frame, model, b)))
            continue;
        Vec3 end = vec3_add(a->pose.position, (Vec3){bond->span[0], bond->span[1], bond->span[2]});
        join(nodes, (uint32_t)(a - frame->states.items), (uint32_t)(b - frame->states.items),
             lattice_images(lattice, vec3_sub(end, b->pose.position)));
    }
}

static int compare_members(const void *one, const void *other) {
    const MoleculeMember *a = one, *b = other;
    return a->molecule != b->molecule ? (a->molecule > b->molecule) - (a->molecule < b->molecule)
                                      : (a->index > b->index) - (a->index < b->index);
}

static Vec3 gap_between(const BodyState *states, MoleculeMember a, MoleculeMember b) {
    return vec3_sub(states[a.index].pose.position, states[b.index].pose.position);
}

// In a chain each atom takes the image nearest to the one before it, so it may be longer than the
// cell. Atoms in any other order take that nearest to the first.
static void join_molecule(MoleculeNode *nodes, const BodyState *states,
                          const MoleculeMember *members, size_t count, const Lattice *lattice) {
    bool is_chain = true;
    for (size_t i = 1; is_chain && i < count; i++) {
        Vec3 gap = gap_between(states, members[i - 1], members[i]);
        Vec3 step = vec3_sub(lattice_span(lattice, gap), lattice_images(lattice, gap));
        is_chain = vec3_max_component(vec3_abs(step)) < MAX_CHAIN_STEP;
    }
    for (size_t i = 1; i < count; i++) {
        MoleculeMember guide = members[is_chain ? i - 1 : 0];
        join(nodes, guide.index, members[i].index,
             lattice_images(lattice, gap_between(states, guide, members[i])));
    }
}

static void join_by_ids(MoleculeScratch *scratch, const Frame *frame, const Model *model,
                        size_t column, const Lattice *lattice) {
    const BodyState *states = frame->states.items;
    bool is_sorted = true, has_labels = model->values.items[column].labels.count > 0;
    double previous = -INFINITY;
    scratch->members.count = 0;
    for (uint32_t i = 0; i < frame->states.count; i++) {
        double molecule = frame_value(frame, &states[i], model, column);
        if (isnan(molecule) || (molecule == 0 && !has_labels)) // LAMMPS's id for no molecule
            continue;
        is_sorted &= molecule >= previous;
        previous = molecule;
        ARRAY_PUSH(scratch->members, (MoleculeMember){molecule, i});
    }
    MoleculeMember *members = scratch->members.items;
    if (!is_sorted)
        qsort(members, scratch->members.count, sizeof *members, compare_members);
    for (size_t first = 0, end = 0; first < scratch->members.count; first = end) {
        while (end < scratch->members.count && members[end].molecule == members[first].molecule)
            end++;
        join_molecule(scratch->nodes.items, states, members + first, end - first, lattice);
    }
}

void molecules_make_whole(Frame *frame, const Model *model, int column, MoleculeScratch *scratch,
                          Positions *anchors) {
    Lattice lattice = lattice_of(&frame->cell);
    uint32_t count = (uint32_t)frame->states.count;
    ARRAY_RESIZE(scratch->nodes, count);
    ARRAY_RESIZE(*anchors, count);
    MoleculeNode *nodes = scratch->nodes.items;
    for (uint32_t i = 0; i < count; i++)
        nodes[i] = (MoleculeNode){.parent = i};
    if (column < 0)
        join_by_bonds(nodes, frame, model, &lattice);
    else
        join_by_ids(scratch, frame, model, (size_t)column, &lattice);
    // A parent comes before its children, so each node is left pointing at its root.
    for (uint32_t i = 0; i < count; i++) {
        BodyState *state = &frame->states.items[i];
        Vec3 images;
        uint32_t root = find_root(nodes, i, &images);
        if (nodes[root].is_network)
            root = i;
        else
            state->pose.position = lattice_move(&lattice, state->pose.position, images);
        double weight = body_weight(state, &model->bodies.items[state->id]);
        nodes[root].mass += weight;
        anchors->items[root] = root == i ? state->pose.position
                                         : vec3_lerp(anchors->items[root], state->pose.position,
                                                     weight / nodes[root].mass);
    }
    for (uint32_t i = 0; i < count; i++)
        if (!nodes[nodes[i].parent].is_network)
            anchors->items[i] = anchors->items[nodes[i].parent];
}

void molecule_scratch_free(MoleculeScratch *scratch) {
    free(scratch->nodes.items);
    free(scratch->members.items);
}
