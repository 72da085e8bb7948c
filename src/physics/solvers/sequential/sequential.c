#include "physics/solvers/sequential/sequential.h"

#include "physics/solvers/solver.h"

static void *create(World *world) {
    Sequential *solver = memory_new(1, sizeof *solver);
    size_t count = world->bodies.count;
    solver->world = world;
    solver->tracks = bytes_aligned_room(&solver->track_memory, count * sizeof(Track));
    solver->movers = memory_new(count, sizeof(Mover));
    for (size_t i = 0; i < MAX_BLOWS_AT_ONCE; i++)
        solver->blow_contacts[i] =
            memory_new(1, sizeof(Contact) + MANIFOLD_MAX_POINTS * sizeof(ContactPoint));
    solver->workshop = workshop_create();
    ARRAY_PUSH(solver->detours, (Detour){.time = 0});
    double smallest = INFINITY;
    for (uint32_t i = 0; i < count; i++) {
        const RigidBody *body = body_at(solver, i);
        bool moves = !rigid_body_is_fixed(body), dead = body->material->restitution == 0;
        solver->tracks[i] = (Track){.origin = body->collider.pose.position,
                                    .size = body->size,
                                    .asleep = !moves,
                                    .ball = moves && body->collider.shape.kind == SHAPE_SPHERE,
                                    .falling = moves,
                                    .dead = dead};
        if (moves) {
            solver->movers[i].acceleration = world->physics->gravity;
            solver->may_last |= dead || body->lever > 0;
            smallest = scalar_min(smallest, body->size);
        }
    }
    solver->fall_time = world->gravity > 0 ? sqrt(smallest / world->gravity) : INFINITY;
    return solver;
}

static void destroy(void *state) {
    Sequential *solver = state;
    for (size_t i = 0; i < solver->findings.count; i++) {
        free(solver->findings.items[i].forecasts.items);
        free(solver->findings.items[i].links.items);
        free(solver->findings.items[i].unwanted.items);
    }
    free(solver->findings.items);
    free(solver->track_memory.items);
    free(solver->movers);
    free(solver->detours.items);
    agenda_free(&solver->agenda);
    for (size_t i = 0; i < MAX_BLOWS_AT_ONCE; i++)
        free(solver->blow_contacts[i]);
    free(solver->links.items);
    free(solver->queue.items);
    workshop_destroy(solver->workshop);
    islands_destroy(solver->islands);
    free(solver);
}

size_t sequential_survey(Sequential *solver, size_t items, size_t items_a_piece, PieceTask *task) {
    size_t pieces = piece_count(items, items_a_piece);
    ARRAY_EXTEND(solver->findings, pieces);
    pool_run_pieces(solver->world->cpu.pool, items, items_a_piece, task, solver);
    return pieces;
}

void sequential_move(const Sequential *solver, uint32_t index, Twist mean, Twist end) {
    RigidBody *body = body_at(solver, index);
    const Detour *detour = detour_of(solver, index);
    Pose *pose = &body->collider.pose, start = *pose;
    pose->position =
        vec3_add(pose->position, vec3_add_scaled(detour->shift, mean.velocity, solver->step));
    if (!vec3_is_zero(mean.spin) || !vec3_is_zero(end.spin) || !vec3_is_zero(detour->turn)) {
        Quat latest = latest_orientation(solver, index);
        // What contacts add to the spin counts from the start of the step, not the last impact.
        pose->orientation =
            quat_turn(latest, vec3_scale(vec3_sub(mean.spin, body->motion.spin), detour->time));
        rigid_body_tumble(body, solver->step - detour->time, &pose->orientation, &mean.spin);
        end.spin = rigid_body_carry_spin(body, end.spin, latest, pose->orientation);
    }
    body->motion = end;
    world_confine(solver->world, body);
    solver->movers[index].moved = true;
    if (body->lever > 0) {
        Quat turn = quat_mul(pose->orientation, quat_inverse(start.orientation));
        double chord = 2 * body->lever * vec3_length(quat_vector_part(turn));
        solver->movers[index].travel =
            (float)scalar_min(vec3_distance(pose->position, start.position) + chord, body->size);
    }
}

static void track_body(const Sequential *solver, uint32_t index, Stock *stock) {
    const RigidBody *body = body_at(solver, index);
    Track *track = &solver->tracks[index];
    track->origin = body->collider.pose.position;
    track->velocity = body->motion.velocity;
    stock->sizes += track->size;
    stock->speeds += vec3_length(track->velocity);
    stock->awake += !track->asleep;
    double gravity = solver->world->gravity;
    stock->agitation += track->falling || (solver->movers[index].slender && !track->asleep)
                            ? gravity
                            : scalar_min(vec3_length(solver->movers[index].acceleration), gravity);
}

// Moves the bodies that have no contacts, and readies all of them for the next step.
__attribute__((flatten)) static void finish_bodies(void *state, Piece piece) {
    const Sequential *solver = state;
    Stock stock = {0};
    for (size_t i = piece.first; i < piece.end; i++) {
        uint32_t index = solver->world->moving.items[i];
        RigidBody *body = body_at(solver, index);
        world_prefetch_ahead(solver->world, i);
        Track *track = &solver->tracks[index];
        Mover *mover = &solver->movers[index];
        if (!mover->moved && !track->asleep) {
            sequential_move(solver, index, falling_motion(solver, body->motion, 0.5),
                            falling_motion(solver, body->motion, 1));
            mover->acceleration = solver->world->physics->gravity;
            mover->still_time = 0;
            track->falling = true;
            track->crowded = false;
        }
        mover->detour = 0;
        mover->moved = body->grew = false;
        track->pressed = 0;
        track_body(solver, index, &stock);
    }
    solver->findings.items[piece.index].stock = stock;
}

// Takes in what rules, scripts and emitters have done since the last tick.
static void notice_changes(void *state, Piece piece) {
    const Sequential *solver = state;
    Stock stock = {0};
    for (size_t i = piece.first; i < piece.end; i++) {
        uint32_t index = solver->world->moving.items[i];
        RigidBody *body = body_at(solver, index);
        if (body->resized) {
            solver->tracks[index].size = body->size;
            solver->tracks[index].asleep = body->resized = false;
            solver->movers[index].still_time = 0;
        }
        if (body->scripted) // its points of contact must be found anew
            solver->movers[index].travel = (float)body->size;
        body->scripted = false;
        track_body(solver, index, &stock);
    }
    solver->findings.items[piece.index].stock = stock;
}

static void take_stock(Sequential *solver, PieceTask *task) {
    solver->tracked = solver->world->moving.count;
    size_t pieces = sequential_survey(solver, solver->tracked, BODIES_PER_TASK, task);
    Stock *total = &solver->stock;
    *total = (Stock){0};
    for (size_t i = 0; i < pieces; i++) {
        const Stock *stock = &solver->findings.items[i].stock;
        total->sizes += stock->sizes;
        total->speeds += stock->speeds;
        total->agitation += stock->agitation;
        total->awake += stock->awake;
    }
}

static void advance(void *state) {
    Sequential *solver = state;
    const World *world = solver->world;
    if (world->has_rules || world->scene->script || solver->tracked != world->moving.count)
        take_stock(solver, notice_changes);
    double tick = world->tick_end - world->tick_start, done = 0;
    for (bool last = false; !last && solver->stock.awake; done += solver->step) {
        solver->step_start = world->tick_start + done;
        last = step_plan(solver, tick - done);
        impacts_resolve(solver);
        if (solver->lasting) {
            contacts_gather(solver);
            islands_solve(solver);
        }
        take_stock(solver, finish_bodies);
        solver->detours.count = 1;
        solver->steps_taken++;
    }
}

static void forget_load(void *unused, Pair *pair) {
    (void)unused;
    Contact *contact = pair->contact;
    if (!contact)
        return;
    contact->moving_torque = contact->ending_torque = vec3_all(0);
    for (int i = 0; i < contact->count; i++)
        contact->points[i].moving_force = contact->points[i].ending_force = vec3_all(0);
}

const Solver SEQUENTIAL_SOLVER = {create, advance, destroy, .forget_load = forget_load};
