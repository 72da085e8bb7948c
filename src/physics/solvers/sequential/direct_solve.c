// With J the seats' Jacobian, K their stiffnesses and r their shortfalls in speed, the motion u
// that makes those good solves (M + J'KJ) u = J'Kr. The impulses that cause it are KJw, where
// (M + J'KJ) w = Mu. Unlike K(r - Ju), they stay small if the targets contradict each other.
#include "physics/solvers/sequential/direct_solve.h"

// A seat is as stiff as this many times the mass that it bears. So a change is shared among
// points as their loads are, and seldom makes one pull.
#define STIFFNESS 1e7

// A closed point that bears nothing counts as bearing this share of its contact's load.
#define IDLE_SHARE 0.01

// In the speed that gravity adds in a step: a point that parts faster is open, and one that slides
// faster, with its friction at the limit, is left to slide.
#define IDLE_SPEED 1e-3
#define SLIP_SPEED 0.05

// Costs are counted in sweeps. The passes over the seats cost this many, and a sweep costs as much
// for each point as this many block products in each of the two factorisations.
#define MIN_COST 20
#define PRODUCTS_A_POINT 0.25

static const Twist STILL;

static Twist motion_of(const Twist *motions, uint32_t slot) {
    return slot == FIXED_SLOT ? STILL : motions[slot];
}

static Vec3 seat_velocity(const Seat *seat, const Twist *motions) {
    return point_velocity(seat->point, motion_of(motions, seat->link->a),
                          motion_of(motions, seat->link->b));
}

static Vec3 *force_of(const Seat *seat, bool moving) {
    return moving ? &seat->point->moving_force : &seat->point->ending_force;
}

// The impulse with which it answers a relative velocity.
static Vec3 seat_answer(const Seat *seat, Vec3 velocity) {
    Vec3 normal = seat->link->contact->normal;
    return vec3_scale(seat->sticks ? velocity : vec3_scale(normal, vec3_dot(velocity, normal)),
                      seat->stiffness);
}

// Adds a linear and an angular impulse on the second body, and the opposite on the first.
static void add_impulse(Twist *momenta, const Seat *seat, Vec3 impulse, Vec3 twist) {
    const uint32_t slots[2] = {seat->link->a, seat->link->b};
    const Vec3 arms[2] = {seat->point->arm_a, seat->point->arm_b};
    for (int end = 0; end < 2; end++) {
        Twist wrench = {impulse, vec3_add(vec3_cross(arms[end], impulse), twist)};
        if (slots[end] != FIXED_SLOT)
            momenta[slots[end]] = motion_add_scaled(momenta[slots[end]], wrench, end ? 1 : -1);
    }
}

static Twist response(const ImpulseBody *body, Twist momentum) {
    return (Twist){vec3_scale(momentum.velocity, body->inverse_mass),
                   mat3_apply(&body->inverse_inertia, momentum.spin)};
}

static double reduced_mass(const ImpulseProblem *problem, const Link *link) {
    return 1 / ((link->a == FIXED_SLOT ? 0 : problem->bodies[link->a].inverse_mass) +
                (link->b == FIXED_SLOT ? 0 : problem->bodies[link->b].inverse_mass));
}

static Vec3 shortfall(const Seat *seat, const Twist *motions, bool moving) {
    return vec3_sub(vec3_scale(seat->link->contact->normal, moving ? seat->point->target : 0),
                    seat_velocity(seat, motions));
}

static void list_seats(const ImpulseProblem *problem, Balance *balance) {
    balance->seats.count = 0;
    for (const Link *link = problem->links; link < problem->links + problem->link_count; link++)
        for (int k = 0; k < link->contact->count; k++)
            ARRAY_PUSH(balance->seats, (Seat){link, &link->contact->points[k]});
}

static void stiffen_seats(const ImpulseProblem *problem, Balance *balance, bool moving) {
    double fall = vec3_length(problem->fall), to_mass = problem->step / fall;
    Seat *first = balance->seats.items;
    for (const Link *link = problem->links; link < problem->links + problem->link_count; link++) {
        const Contact *contact = link->contact;
        // With no forces to go by, the contacts that face up are taken to bear.
        double level = vec3_dot(contact->normal, problem->fall) / fall;
        double load = problem->cold ? level * level * reduced_mass(problem, link) / IDLE_SHARE : 0;
        for (int k = 0; k < contact->count; k++)
            load += vec3_dot(*force_of(&first[k], moving), contact->normal) * to_mass;
        for (Seat *seat = first; seat < first + contact->count; seat++) {
            Vec3 force = *force_of(seat, moving);
            Vec3 lack = shortfall(seat, balance->motions.items, moving);
            double pressing = vec3_dot(force, contact->normal),
                   limit = contact->grip.friction * pressing;
            bool closed =
                seat->point->closing >= 0 && vec3_dot(lack, contact->normal) >= -IDLE_SPEED * fall;
            seat->stiffness =
                STIFFNESS * scalar_max(pressing * to_mass + (closed ? IDLE_SHARE * load : 0), 0);
            seat->sticks = contact->grip.friction > 0 &&
                           (vec3_length(vec3_across(lack, contact->normal)) < SLIP_SPEED * fall ||
                            vec3_length(vec3_across(force, contact->normal)) < 0.99 * limit);
        }
        first += contact->count;
    }
}

static void add_seat_to_matrix(const Seat *seat, BlockMatrix *matrix) {
    const uint32_t slots[2] = {seat->link->a, seat->link->b};
    const Vec3 arms[2] = {seat->point->arm_a, seat->point->arm_b};
    for (int corner = 0; corner < 4; corner++) {
        int pushed = corner / 2, moved = corner % 2;
        if (slots[pushed] == FIXED_SLOT || slots[moved] == FIXED_SLOT)
            continue;
        Block *block = block_matrix_at(matrix, slots[pushed], slots[moved]);
        for (int column = 0; column < BLOCK_SIDE; column++) {
            Vec3 unit = vec3_scale(vec3_axis(column % 3), pushed == moved ? 1 : -1);
            Vec3 linear = seat_answer(seat, column < 3 ? unit : vec3_cross(unit, arms[moved]));
            Vec3 angular = vec3_cross(arms[pushed], linear);
            for (int axis = 0; axis < 3; axis++) {
                block->at[axis][column] += vec3_at(linear, axis);
                block->at[3 + axis][column] += vec3_at(angular, axis);
            }
        }
    }
}

static bool plan(const ImpulseProblem *problem, Balance *balance, double most_products) {
    block_matrix_start(&balance->matrix, problem->body_count);
    for (const Seat *seat = balance->seats.items;
         seat < balance->seats.items + balance->seats.count; seat++)
        if (seat->link->a != FIXED_SLOT && seat->link->b != FIXED_SLOT)
            block_matrix_join(&balance->matrix, seat->link->a, seat->link->b);
    return block_matrix_plan(&balance->matrix, most_products);
}

static bool factor(const ImpulseProblem *problem, Balance *balance) {
    block_matrix_zero(&balance->matrix);
    for (uint32_t i = 0; i < problem->body_count; i++) {
        Block *block = block_matrix_at(&balance->matrix, i, i);
        balance->inertias.items[i] = mat3_invert_symmetric(&problem->bodies[i].inverse_inertia);
        for (int row = 0; row < 3; row++) {
            block->at[row][row] = 1 / problem->bodies[i].inverse_mass;
            for (int column = 0; column < 3; column++)
                block->at[3 + row][3 + column] =
                    vec3_at(balance->inertias.items[i].column[column], row);
        }
    }
    for (size_t i = 0; i < balance->seats.count; i++)
        if (balance->seats.items[i].stiffness > 0)
            add_seat_to_matrix(&balance->seats.items[i], &balance->matrix);
    return block_matrix_factor(&balance->matrix);
}

// Divides `changes` by the matrix.
static void divide(Balance *balance) {
    _Static_assert(sizeof(Twist) == sizeof(BlockVector), "one is copied as the other");
    size_t bytes = balance->changes.count * sizeof(Twist);
    memcpy(balance->vector.items, balance->changes.items, bytes);
    block_matrix_solve(&balance->matrix, balance->vector.items);
    memcpy(balance->changes.items, balance->vector.items, bytes);
}

// Sets `motions` to what the forces give as they stand.
static void apply_forces(const ImpulseProblem *problem, Balance *balance, bool moving) {
    Twist *motions = balance->motions.items;
    memset(motions, 0, problem->body_count * sizeof *motions);
    for (size_t i = 0; i < balance->seats.count; i++) {
        const Seat *seat = &balance->seats.items[i];
        const Contact *contact = seat->link->contact;
        Vec3 torque = moving ? contact->moving_torque : contact->ending_torque;
        add_impulse(motions, seat, *force_of(seat, moving),
                    seat->point == contact->points ? torque : vec3_all(0));
    }
    for (size_t i = 0; i < problem->body_count; i++) {
        const ImpulseBody *body = &problem->bodies[i];
        motions[i] = motion_add_scaled(body->start, response(body, motions[i]), problem->step);
        motions[i].velocity = vec3_add_scaled(motions[i].velocity, problem->fall, moving ? 0.5 : 1);
    }
}

// Sets each seat's change, within its friction cone.
static void find_changes(const ImpulseProblem *problem, Balance *balance, bool moving) {
    Seat *first = balance->seats.items, *end = first + balance->seats.count;
    Twist *changes = balance->changes.items;
    memset(changes, 0, problem->body_count * sizeof *changes);
    for (const Seat *seat = first; seat < end; seat++)
        add_impulse(changes, seat,
                    seat_answer(seat, shortfall(seat, balance->motions.items, moving)),
                    vec3_all(0));
    divide(balance);
    for (size_t i = 0; i < problem->body_count; i++)
        changes[i] = (Twist){vec3_scale(changes[i].velocity, 1 / problem->bodies[i].inverse_mass),
                             mat3_apply(&balance->inertias.items[i], changes[i].spin)};
    divide(balance);
    for (Seat *seat = first; seat < end; seat++) {
        const Contact *contact = seat->link->contact;
        Vec3 old = vec3_scale(*force_of(seat, moving), problem->step);
        Vec3 wanted = vec3_add(old, seat_answer(seat, seat_velocity(seat, changes)));
        double pressing = scalar_max(vec3_dot(wanted, contact->normal), 0);
        Vec3 friction =
            vec3_limit(vec3_across(wanted, contact->normal), contact->grip.friction * pressing);
        seat->change = vec3_sub(vec3_add_scaled(friction, contact->normal, pressing), old);
    }
}

// The cones may have spoilt the changes, so they are taken only as far as they help.
static void take_changes(const ImpulseProblem *problem, Balance *balance, bool moving) {
    const Seat *first = balance->seats.items, *end = first + balance->seats.count;
    Twist *momenta = balance->changes.items;
    memset(momenta, 0, problem->body_count * sizeof *momenta);
    double slope = 0, square = 0;
    for (const Seat *seat = first; seat < end; seat++) {
        add_impulse(momenta, seat, seat->change, vec3_all(0));
        slope += vec3_dot(seat->change, shortfall(seat, balance->motions.items, moving));
    }
    for (size_t i = 0; i < problem->body_count; i++)
        square += motion_dot(momenta[i], response(&problem->bodies[i], momenta[i]));
    if (!(slope > 0 && square > 0 && square < INFINITY))
        return;
    double share = scalar_min(slope / square, 1);
    for (const Seat *seat = first; seat < end; seat++)
        *force_of(seat, moving) =
            vec3_add_scaled(*force_of(seat, moving), seat->change, share / problem->step);
}

double balance_begin(const ImpulseProblem *problem, Balance *balance, double most_cost) {
    ARRAY_RESIZE(balance->motions, problem->body_count);
    ARRAY_RESIZE(balance->changes, problem->body_count);
    ARRAY_RESIZE(balance->vector, problem->body_count);
    ARRAY_RESIZE(balance->inertias, problem->body_count);
    list_seats(problem, balance);
    double sweep = PRODUCTS_A_POINT * (double)balance->seats.count;
    return plan(problem, balance, (most_cost - MIN_COST) * sweep)
               ? MIN_COST + balance->matrix.products / sweep
               : INFINITY;
}

void balance_forces(const ImpulseProblem *problem, Balance *balance) {
    for (int moving = 0; moving < 2; moving++) {
        apply_forces(problem, balance, moving);
        stiffen_seats(problem, balance, moving);
        if (!factor(problem, balance))
            return;
        find_changes(problem, balance, moving);
        take_changes(problem, balance, moving);
    }
}

void balance_free(Balance *balance) {
    block_matrix_free(&balance->matrix);
    free(balance->seats.items);
    free(balance->motions.items);
    free(balance->changes.items);
    free(balance->vector.items);
    free(balance->inertias.items);
}
