// Sleep. Bodies that touch or are joined sleep together, once all have been still for a while and
// something fixed holds them.
#include "core/base/union_find.h"
#include "physics/solvers/coupled/coupled.h"

// A body is still below this share of sqrt(gravity * size). Nothing would stop a ball that rolls
// freely, and a pendulum may swing very slowly, so for those a slower drift is real.
#define STILL_SHARE 1e-3
#define FREE_STILL_SHARE 1e-6
#define JOINED_STILL_SHARE 5e-5

// For this many times sqrt(size / gravity).
#define STILL_TIMES 2

enum { RESTLESS = 1, GROUNDED = 2 };

static void wake_alone(Coupled *solver, uint32_t id) {
    Actor *actor = &solver->actors[id];
    if (actor->awake || !actor->known)
        return;
    actor->awake = true;
    actor->still_time = 0;
    ARRAY_PUSH(solver->awake, id);
}

void rest_wake(Coupled *solver, uint32_t id) {
    size_t next = solver->awake.count;
    for (wake_alone(solver, id); next < solver->awake.count; next++) {
        FOR_EACH_BOND_OF(index, solver, solver->awake.items[next]) {
            const Bond *bond = &solver->bonds.items[*index];
            for (int side = 0; side < ENDS && bond_holds(bond); side++)
                if (bond->joint->ids[side] != WORLD_ID)
                    wake_alone(solver, bond->joint->ids[side]);
        }
    }
}

// Returns whether it has been still for long enough.
static bool time_stillness(const Coupled *solver, uint32_t id) {
    Actor *actor = &solver->actors[id];
    const RigidBody *body = coupled_body(solver, id);
    double share = actor[0].first_bond < actor[1].first_bond ? JOINED_STILL_SHARE : STILL_SHARE;
    if (SHAPE_TRAITS[body->collider.shape.kind].is_round && body->material->rolling_resistance == 0)
        share = FREE_STILL_SHARE;
    double radius = scalar_max(body->lever, body->size), gravity = solver->world->gravity;
    // The mean motion counts too, as a body that is eased out of an overlap has no other.
    double speed =
        scalar_max(vec3_length(body->motion.velocity) + radius * vec3_length(body->motion.spin),
                   actor->flesh ? actor->flesh->wobble : 0.1 * vec3_length(actor->mean.velocity));
    actor->still_time =
        speed <= share * sqrt(gravity * body->size) ? actor->still_time + solver->step : 0;
    return actor->still_time >= STILL_TIMES * sqrt(body->size / gravity);
}

// `roots` and `marks` are by place in the list of those awake, which `slot` holds meanwhile.
static void link_bodies(Coupled *solver, uint32_t a, uint32_t b, uint8_t mark) {
    if (is_awake(solver, a) && is_awake(solver, b))
        sets_join(solver->roots.items, solver->actors[a].slot, solver->actors[b].slot);
    else
        mark |= GROUNDED;
    solver->marks.items[solver->actors[is_awake(solver, a) ? a : b].slot] |= mark;
}

static void link_all(Coupled *solver) {
    for (size_t i = 0; i < solver->meetings.count; i++) {
        const Pair *pair = coupled_pair(solver, solver->meetings.items[i]);
        link_bodies(solver, pair->a, pair->b, 0);
    }
    for (size_t i = 0; i < solver->joined.count; i++) {
        const Bond *bond = &solver->bonds.items[solver->joined.items[i]];
        bool is_driven = bond->plan->role == ROLE_HAND || bond->plan->role == ROLE_TIE;
        if (bond_holds(bond))
            link_bodies(solver, bond->joint->ids[END_BODY], bond->joint->ids[END_BASE],
                        is_driven ? RESTLESS : 0);
    }
}

static void put_to_sleep(Coupled *solver, uint32_t id) {
    Actor *actor = &solver->actors[id];
    actor->awake = false;
    actor->surprise = 0;
    coupled_body(solver, id)->motion = actor->acceleration = (Twist){0};
    for (size_t i = 0; actor->flesh && i < actor->flesh->count; i++)
        actor->flesh->nodes[i].velocity = vec3_all(0);
}

void rest_settle(Coupled *solver) {
    if (!solver->world->physics->sleep || solver->world->gravity == 0)
        return;
    Indices *awake = &solver->awake;
    bool any_still = false;
    assemble_begin(solver);
    ARRAY_RESIZE(solver->marks, awake->count);
    uint8_t *marks = solver->marks.items;
    for (size_t i = 0; i < awake->count; i++) {
        marks[i] = time_stillness(solver, awake->items[i]) ? 0 : RESTLESS;
        any_still |= !marks[i];
    }
    if (!any_still)
        return;
    sets_reset(&solver->roots, awake->count);
    for (uint32_t i = 0; i < awake->count; i++)
        solver->actors[awake->items[i]].slot = i;
    link_all(solver);
    for (uint32_t i = 0; i < awake->count; i++)
        marks[sets_find(solver->roots.items, i)] |= marks[i];
    size_t kept = 0;
    for (uint32_t i = 0; i < awake->count; i++) {
        solver->actors[awake->items[i]].slot = 0;
        if (marks[sets_find(solver->roots.items, i)] == GROUNDED)
            put_to_sleep(solver, awake->items[i]);
        else
            awake->items[kept++] = awake->items[i];
    }
    awake->count = kept;
}
