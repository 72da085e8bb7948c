// Island building: union-find over the constraints, then a counting sort.
#include "physics/solvers/sequential/islands.h"

#define NONE UINT32_MAX

static uint32_t find_root(UnionFindNode *nodes, uint32_t body) {
    while (nodes[body].parent != body)
        body = nodes[body].parent = nodes[nodes[body].parent].parent;
    return body;
}

static uint32_t moving_body(const ContactConstraint *constraint) {
    return constraint->a == FIXED_SLOT ? constraint->b : constraint->a;
}

static void union_bodies(UnionFindNode *nodes, const ContactConstraints *constraints) {
    for (const ContactConstraint *constraint = constraints->items;
         constraint < constraints->items + constraints->count; constraint++) {
        uint32_t a = moving_body(constraint), b = constraint->b == FIXED_SLOT ? a : constraint->b;
        nodes[a].slot = nodes[b].slot = 0;
        a = find_root(nodes, a);
        b = find_root(nodes, b);
        nodes[a < b ? b : a].parent = a < b ? a : b;
    }
}

// In the broad phase's order, so that neighbours in space get neighbouring slots.
static void assign_slots(IslandSet *islands, const Indices *order) {
    UnionFindNode *nodes = islands->nodes.items;
    for (size_t i = 0; i < order->count; i++) {
        UnionFindNode *node = &nodes[order->items[i]];
        if (node->slot == NONE)
            continue;
        UnionFindNode *root = &nodes[find_root(nodes, order->items[i])];
        if (root->island == NONE) {
            root->island = (uint32_t)islands->all.count;
            ARRAY_PUSH(islands->all, (Island){.slop = INFINITY});
        }
        node->island = root->island;
        node->slot = islands->all.items[node->island].member_count++;
    }
}

void islands_build(IslandSet *islands, const ContactConstraints *constraints, const World *world) {
    ARRAY_RESIZE(islands->nodes, world->bodies.count);
    UnionFindNode *nodes = islands->nodes.items;
    for (uint32_t id = 0; id < world->bodies.count; id++)
        nodes[id] = (UnionFindNode){id, NONE, NONE};
    union_bodies(nodes, constraints);
    islands->all.count = 0;
    assign_slots(islands, &world->broad_phase.tree.order);

    Island *all = islands->all.items;
    for (size_t i = 0; i < constraints->count && islands->all.count > 1; i++)
        all[nodes[moving_body(&constraints->items[i])].island].constraint_count++;
    uint32_t members = 0, constraint_total = 0;
    for (Island *island = all; island < all + islands->all.count; island++) {
        island->first_member = members;
        island->first_constraint = constraint_total;
        members += island->member_count;
        constraint_total += island->constraint_count;
        island->constraint_count = 0;
    }
    ARRAY_RESIZE(islands->members, members);
    ARRAY_RESIZE(islands->bodies, members);
    for (uint32_t id = 0; id < world->bodies.count; id++)
        if (nodes[id].slot != NONE)
            islands->members.items[all[nodes[id].island].first_member + nodes[id].slot] =
                (IslandBody){id};
    ARRAY_RESIZE(islands->constraints, constraints->count);
    for (const ContactConstraint *constraint = constraints->items;
         constraint < constraints->items + constraints->count; constraint++) {
        Island *island = &all[nodes[moving_body(constraint)].island];
        ContactConstraint *sorted =
            &islands->constraints.items[island->first_constraint + island->constraint_count++];
        *sorted = *constraint;
        sorted->a = constraint->a == FIXED_SLOT ? FIXED_SLOT : nodes[constraint->a].slot;
        sorted->b = constraint->b == FIXED_SLOT ? FIXED_SLOT : nodes[constraint->b].slot;
        island->violation = scalar_max(island->violation, constraint->violation);
        island->slop = scalar_min(island->slop, constraint->slop);
    }
}
