// Solves each island, moves its bodies, and lets it sleep.
#include "physics/solvers/sequential/islands.h"

#include "physics/solvers/sequential/contact_cache.h"

// A solve that lets bodies sink so far into each other has failed, and is warned of.
#define CRUSHED_SLOPS 2000.0

// A body is still below this share of sqrt(gravity * size), and may sleep after being so for this
// many times sqrt(size / gravity).
#define STILL_SPEED 3e-4
#define STILL_TIME 3

// A body with no moving neighbours is solved exactly, so even a slow drift is real.
#define LONE_STILL_SPEED 1e-6

// A box is slender if it bears so many times its weight through no more than so many contacts.
enum { SLENDER_LOAD = 6, MAX_SLENDER_LINKS = 6 };

// Small islands are dealt out to threads if they have this many links for each.
enum { LINKS_A_HAND = 128, MEMBERS_PER_TASK = 512 };

// One island's share of the arrays.
typedef struct {
    const Sequential *solver;
    Member *members;
    ImpulseBody *bodies;
    Link *links;
    double still_speed;
} View;

static View view_of(const Sequential *solver, const Island *island) {
    const Islands *islands = solver->islands;
    return (View){solver, islands->members.items + island->first_member,
                  islands->bodies.items + island->first_member,
                  islands->links.items + island->first_link,
                  island->member_count > 1 ? STILL_SPEED : LONE_STILL_SPEED};
}

static void describe_members(void *context, Piece piece) {
    const View *view = context;
    for (size_t i = piece.first; i < piece.end; i++) {
        uint32_t id = view->members[i].id;
        const RigidBody *body = body_at(view->solver, id);
        view->bodies[i] = impulse_body(body, latest_orientation(view->solver, id), body->motion);
        view->solver->tracks[id].crowded = false;
    }
}

static void review_link(const Sequential *solver, Link *link) {
    Pair *pair = pair_at(solver, link->pair);
    Contact *contact = link->contact;
    double crushed = -CRUSHED_SLOPS * link->slop;
    bool closed = false, arrived = false;
    for (ContactPoint *point = contact->points; point < contact->points + contact->count; point++) {
        bool was_shallow = point->gap > crushed;
        point->gap += point->parting * solver->step;
        link->crushed |= was_shallow & (point->gap <= crushed);
        closed |= point->closed;
        arrived |= point->closed & (point->arrival > contact->noise);
    }
    link->struck = arrived & !(pair->flags & PAIR_TOUCHING);
    link->impulse = contact->impulse;
    link->loaded = contact->load > contact->noise;
    pair->flags |= (closed ? PAIR_TOUCHING : 0) | (link->loaded ? PAIR_LOADED : 0);
}

static void review_links(void *context, Piece piece) {
    const View *view = context;
    for (size_t i = piece.first; i < piece.end; i++) {
        if (i + 8 < piece.end)
            contact_prefetch(view->links[i + 8].contact);
        review_link(view->solver, &view->links[i]);
    }
}

static void move_member(const Sequential *solver, Member *member, const ImpulseBody *solved,
                        double still_speed) {
    const RigidBody *body = body_at(solver, member->id);
    Mover *mover = &solver->movers[member->id];
    double gravity = solver->world->gravity, step = solver->step;
    // A steady force predicts the next step; a blow does not.
    Vec3 acceleration =
        vec3_scale(vec3_sub(solved->end.velocity, solved->start.velocity), 1 / step);
    member->struck = vec3_dot(acceleration, acceleration) > 9 * gravity * gravity;
    mover->acceleration = member->struck ? vec3_all(0) : acceleration;
    solver->tracks[member->id].falling = gravity == 0;
    member->excess_energy = effort_excess_energy(solver, solved, body->size);
    sequential_move(solver, member->id, solved->mean, solved->end);

    double radius = scalar_max(body->lever, body->size);
    double speed = sqrt(scalar_max(vec3_dot(solved->mean.velocity, solved->mean.velocity),
                                   vec3_dot(body->motion.velocity, body->motion.velocity))) +
                   radius * vec3_length(body->motion.spin);
    mover->still_time = speed * speed < still_speed * still_speed * gravity * body->size
                            ? mover->still_time + step
                            : 0;
    member->drowsy =
        gravity * mover->still_time * mover->still_time > STILL_TIME * STILL_TIME * radius;
}

static void move_members(void *context, Piece piece) {
    const View *view = context;
    for (size_t i = piece.first; i < piece.end; i++)
        move_member(view->solver, &view->members[i], &view->bodies[i], view->still_speed);
}

static void solve_island(const Sequential *solver, Island *island, Workshop *workshop) {
    const World *world = solver->world;
    Pool *pool = world->cpu.pool;
    View view = view_of(solver, island);
    ImpulseProblem problem = {
        view.bodies,          view.links,
        island->member_count, island->link_count,
        .step = solver->step, .fall = vec3_scale(world->physics->gravity, solver->step),
    };
    effort_allot(solver, island, &problem);
    pool_run_pieces(pool, island->member_count, MEMBERS_PER_TASK, describe_members, &view);
    island->solved = impulses_solve(&problem, workshop, world->cpu);
    pool_run_pieces(pool, island->link_count, PAIRS_PER_TASK, review_links, &view);
    pool_run_pieces(pool, island->member_count, MEMBERS_PER_TASK, move_members, &view);
}

typedef struct {
    const Sequential *solver;
    size_t hands;
} Deal;

static void solve_small_islands(void *context, size_t hand) {
    const Deal *deal = context;
    const Islands *islands = deal->solver->islands;
    for (size_t i = hand; i < islands->all.count; i += deal->hands)
        if (!impulses_are_shared(islands->all.items[i].member_count))
            solve_island(deal->solver, &islands->all.items[i], islands->hands.items[hand].workshop);
}

// The step has ended, which is the time that it gets.
static void note_impact(const Sequential *solver, const Link *link) {
    const Pair *pair = pair_at(solver, link->pair);
    const Contact *contact = link->contact;
    double speed = 0, points = 0;
    Vec3 arm = vec3_all(0);
    for (const ContactPoint *point = contact->points; point < contact->points + contact->count;
         point++) {
        if (point->closed && point->arrival > contact->noise) {
            speed = scalar_max(speed, point->arrival);
            arm = vec3_lerp(arm, point->arm_a, 1 / ++points);
        }
    }
    Vec3 position = vec3_add(body_at(solver, pair->a)->collider.pose.position, arm);
    world_note_impact(solver->world, (Impact){solver->step_start + solver->step, pair->a, pair->b,
                                              position, contact->normal, speed, contact->impulse});
}

// Rules can grow bodies until nothing could keep them apart.
static void note_crushing(const Sequential *solver, const Contact *contact) {
    double sinking = 0;
    for (int k = 0; k < contact->count; k++)
        sinking = scalar_max(sinking, -contact->points[k].parting);
    if (!solver->world->has_rules)
        world_note_unsolved(solver->world, solver->step_start, sinking);
}

// Returns whether it bears on something fixed.
static bool note_links(const View *view, size_t count) {
    Track *tracks = view->solver->tracks;
    bool supported = false;
    for (const Link *link = view->links; link < view->links + count; link++) {
        if (link->struck)
            note_impact(view->solver, link);
        if (link->crushed)
            note_crushing(view->solver, link->contact);
        bool on_fixed = link->a == FIXED_SLOT || link->b == FIXED_SLOT;
        supported |= on_fixed && link->loaded;
        for (int end = 0; end < 2 && link->loaded; end++) {
            uint32_t slot = end ? link->b : link->a;
            if (slot == FIXED_SLOT)
                continue;
            view->members[slot].loaded_links++;
            view->members[slot].impulses += link->impulse;
            tracks[view->members[slot].id].crowded |= !on_fixed;
        }
    }
    return supported;
}

// The part that writes to what islands share.
static void conclude(const Sequential *solver, const Island *island) {
    View view = view_of(solver, island);
    bool drowsy = note_links(&view, island->link_count) && solver->world->physics->sleep;
    double fall = solver->world->gravity * solver->step, excess_energy = 0;
    for (size_t i = 0; i < island->member_count; i++)
        excess_energy += view.members[i].excess_energy;
    float effort = effort_after(island, excess_energy);
    for (size_t i = 0; i < island->member_count; i++) {
        const Member *member = &view.members[i];
        const RigidBody *body = body_at(solver, member->id);
        Track *track = &solver->tracks[member->id];
        // A lively ball that only lies on another body is as free to be struck as on the ground.
        track->crowded &= !(track->ball && !track->dead && member->loaded_links == 1);
        solver->movers[member->id].effort = effort;
        solver->movers[member->id].slender =
            !track->ball && member->loaded_links <= MAX_SLENDER_LINKS &&
            member->impulses * body->inverse_mass > 2 * SLENDER_LOAD * fall;
        drowsy &= member->drowsy;
        if (member->struck)
            world_note_bounce(
                solver->world,
                (Bounce){member->id, solver->step_start + solver->step, body->collider.pose,
                         falling_motion(solver, view.bodies[i].start, 1), body->motion});
    }
    for (size_t i = 0; drowsy && i < island->member_count; i++) {
        uint32_t id = view.members[i].id;
        body_at(solver, id)->motion = (Twist){{0, 0, 0}, {0, 0, 0}};
        solver->movers[id].acceleration = vec3_all(0);
        solver->tracks[id].asleep = true;
    }
}

void islands_solve(Sequential *solver) {
    if (!solver->links.count)
        return;
    if (!solver->islands)
        solver->islands = memory_new(1, sizeof(Islands));
    Islands *islands = solver->islands;
    islands_form(islands, &solver->links, solver->world);
    size_t small_links = 0;
    for (Island *island = islands->all.items; island < islands->all.items + islands->all.count;
         island++) {
        if (impulses_are_shared(island->member_count))
            solve_island(solver, island, solver->workshop);
        else
            small_links += island->link_count;
    }
    Pool *pool = solver->world->cpu.pool;
    size_t hands = piece_count(small_links, LINKS_A_HAND),
           most_hands = 2 * (size_t)pool_threads(pool);
    hands = hands < most_hands ? hands : most_hands;
    hands = hands < islands->all.count ? hands : islands->all.count;
    while (islands->hands.count < hands)
        ARRAY_PUSH(islands->hands, (Hand){workshop_create()});
    pool_run(pool, hands, solve_small_islands, &(Deal){solver, hands});
    for (size_t i = 0; i < islands->all.count; i++)
        conclude(solver, &islands->all.items[i]);
}

void islands_destroy(Islands *islands) {
    if (!islands)
        return;
    for (size_t i = 0; i < islands->hands.count; i++)
        workshop_destroy(islands->hands.items[i].workshop);
    free(islands->hands.items);
    free(islands->all.items);
    free(islands->members.items);
    free(islands->bodies.items);
    free(islands->links.items);
    free(islands->kin.items);
    free(islands);
}
