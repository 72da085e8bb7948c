// Union-find over the links, then a counting sort.
#include "physics/solvers/sequential/islands.h"

#define NONE UINT32_MAX

static uint32_t find_root(Kin *kin, uint32_t body) {
    while (kin[body].parent != body)
        body = kin[body].parent = kin[kin[body].parent].parent;
    return body;
}

static uint32_t moving_end(const Link *link) { return link->a == FIXED_SLOT ? link->b : link->a; }

static void join_bodies(Kin *kin, const Links *links) {
    for (const Link *link = links->items; link < links->items + links->count; link++) {
        uint32_t a = moving_end(link), b = link->b == FIXED_SLOT ? a : link->b;
        kin[a].slot = kin[b].slot = 0;
        a = find_root(kin, a);
        b = find_root(kin, b);
        kin[a < b ? b : a].parent = a < b ? a : b;
    }
}

// In the broad phase's order, so that neighbours in space get neighbouring slots.
static void number_members(Islands *islands, const Indices *order) {
    Kin *kin = islands->kin.items;
    for (size_t i = 0; i < order->count; i++) {
        Kin *own = &kin[order->items[i]];
        if (own->slot == NONE)
            continue;
        Kin *root = &kin[find_root(kin, order->items[i])];
        if (root->island == NONE) {
            root->island = (uint32_t)islands->all.count;
            ARRAY_PUSH(islands->all, (Island){.slop = INFINITY});
        }
        own->island = root->island;
        own->slot = islands->all.items[own->island].member_count++;
    }
}

void islands_form(Islands *islands, const Links *links, const World *world) {
    ARRAY_RESIZE(islands->kin, world->bodies.count);
    Kin *kin = islands->kin.items;
    for (uint32_t id = 0; id < world->bodies.count; id++)
        kin[id] = (Kin){id, NONE, NONE};
    join_bodies(kin, links);
    islands->all.count = 0;
    number_members(islands, &world->broad.tree.order);

    Island *all = islands->all.items;
    for (size_t i = 0; i < links->count && islands->all.count > 1; i++)
        all[kin[moving_end(&links->items[i])].island].link_count++;
    uint32_t members = 0, linked = 0;
    for (Island *island = all; island < all + islands->all.count; island++) {
        island->first_member = members;
        island->first_link = linked;
        members += island->member_count;
        linked += island->link_count;
        island->link_count = 0;
    }
    ARRAY_RESIZE(islands->members, members);
    ARRAY_RESIZE(islands->bodies, members);
    for (uint32_t id = 0; id < world->bodies.count; id++)
        if (kin[id].slot != NONE)
            islands->members.items[all[kin[id].island].first_member + kin[id].slot] = (Member){id};
    ARRAY_RESIZE(islands->links, links->count);
    for (const Link *link = links->items; link < links->items + links->count; link++) {
        Island *island = &all[kin[moving_end(link)].island];
        Link *sorted = &islands->links.items[island->first_link + island->link_count++];
        *sorted = *link;
        sorted->a = link->a == FIXED_SLOT ? FIXED_SLOT : kin[link->a].slot;
        sorted->b = link->b == FIXED_SLOT ? FIXED_SLOT : kin[link->b].slot;
        island->urge = scalar_max(island->urge, link->urge);
        island->slop = scalar_min(island->slop, link->slop);
    }
}
