// Finds an island's overloaded bodies from the forces of its last solve.
#include "physics/engine/fracture.h"
#include "physics/engine/joints.h"

// Beyond the strain energy at which it fails, a break takes a share of the rest of the blow: less
// if the body snaps than if it is crushed. It is of no more than its own mass carries at that
// speed.
#define SNAPPED_SHARE 0.2
#define CRUSHED_SHARE 0.7

// Of the energy that the blow loses, the share that the pieces fly apart with. Two bodies may break
// each other, so it is under a half.
#define RELEASED_SHARE 0.4

#define NO_LINK UINT32_MAX

// What strikes a body.
typedef struct {
    double energy, speed;
    Vec3 point, normal, impulse; // in world axes; the point is from its centre
} Blow;

// Slower than this, a point is only settling.
static double min_blow_speed(const Engine *engine, const Island *island) {
    return 2 * engine->world->gravity * island->step;
}

// The energy that a point took from the approach, were that stopped, J.
static double point_energy(const Engine *engine, const Island *island,
                           const ConstraintPoint *point) {
    return point->approach > min_blow_speed(engine, island)
               ? point->force[island->problem.kind] * island->problem.duration * point->approach / 2
               : 0;
}

static LoadedBody *find_loaded(const Engine *engine, const Island *island, uint32_t id) {
    IslandLoads *loads = island->loads;
    if (!breakable_at(engine, id))
        return NULL;
    if (is_dynamic(engine, id))
        return &loads->bodies.items[engine->sims[id].slot];
    size_t index = island->members.count;
    while (index < loads->bodies.count && loads->bodies.items[index].id != id)
        index++;
    if (index == loads->bodies.count)
        ARRAY_PUSH(loads->bodies, (LoadedBody){id, NO_LINK, .remaining = 1});
    return &loads->bodies.items[index];
}

static void link_load(IslandLoads *loads, LoadedBody *body, LoadLink link) {
    link.next = body->first_link;
    body->first_link = (uint32_t)ARRAY_PUSH(loads->links, link);
}

static void link_edge(const Engine *engine, const Island *island, uint32_t index) {
    Contact *contact = island->edges.items[index].contact;
    if (!breakable_at(engine, contact->a) && !breakable_at(engine, contact->b))
        return;
    double force = 0, energy = 0;
    FOR_EACH_PATCH(patch, contact) {
        FOR_EACH_POINT(point, &patch->constraint) {
            force += point->force[island->problem.kind] * (1 + patch->constraint.friction);
            energy += point_energy(engine, island, point);
        }
    }
    for (int side = 0; side < 2 && force > 0; side++) {
        LoadedBody *body = find_loaded(engine, island, side ? contact->b : contact->a);
        if (!body)
            continue;
        body->force += force;
        body->energy += energy;
        link_load(island->loads, body, (LoadLink){index, .is_second = side});
    }
}

// On the joint's body. Its base bears the opposite.
static Twist joint_wrench(const Island *island, const JointSim *joint) {
    SolveKind kind = island->problem.kind;
    return twist_add_scaled(constraint_wrench(&joint->main.constraint, kind), joint->spring,
                            kind == SOLVE_END);
}

static void link_joint(const Engine *engine, const Island *island, uint32_t index) {
    const JointSim *joint = &engine->joints.items[island->joints.items[index]];
    for (int side = 0; side < JOINT_ENDS && joint_is_intact(joint); side++) {
        LoadedBody *body = find_loaded(engine, island, joint->def->ids[side]);
        if (!body)
            continue;
        Twist wrench = joint_wrench(island, joint);
        body->force += vec3_length(wrench.velocity) +
                       vec3_length(wrench.spin) / body_at(engine, body->id)->size;
        link_load(island->loads, body,
                  (LoadLink){(uint32_t)island->edges.count + index, .is_second = side == END_BODY});
    }
}

// One body's loads, as they are gathered.
typedef struct {
    const Engine *engine;
    const Island *island;
    Quat to_beam; // from world axes to its principal ones
    Blow blow;
    double hardest; // the energy of the point that gave the blow's normal
} Gathering;

static void add_load(const Gathering *gathering, Vec3 arm, Twist wrench, double sign) {
    Quat turn = gathering->to_beam;
    ARRAY_PUSH(gathering->island->loads->load_case.loads,
               (Load){quat_rotate(turn, arm), quat_rotate(turn, vec3_scale(wrench.velocity, sign)),
                      quat_rotate(turn, vec3_scale(wrench.spin, sign))});
}

static void add_to_blow(Gathering *gathering, const ConstraintPoint *point, Vec3 arm, Vec3 normal) {
    double energy = point_energy(gathering->engine, gathering->island, point);
    Blow *blow = &gathering->blow;
    if (!(energy > 0))
        return;
    blow->energy += energy;
    blow->point = vec3_lerp(blow->point, arm, energy / blow->energy);
    blow->impulse = vec3_add_scaled(blow->impulse, normal, 2 * energy / point->approach);
    if (energy > gathering->hardest) {
        gathering->hardest = energy;
        blow->normal = normal;
        blow->speed = point->approach;
    }
}

static void add_patch(Gathering *gathering, const Constraint *constraint, bool is_second) {
    SolveKind kind = gathering->island->problem.kind;
    double sign = is_second ? 1 : -1;
    Vec3 anchor = is_second ? constraint->arm_b : constraint->arm_a;
    Vec3 normal = vec3_scale(constraint->normal, sign);
    Bearing bearing = {AABB3D_EMPTY, quat_rotate(gathering->to_beam, normal),
                       quat_rotate(gathering->to_beam, anchor),
                       constraint_normal_force(constraint, kind)};
    if (!(bearing.force > 0))
        return;
    FOR_EACH_POINT(point, constraint) {
        if (!point_is_on(point))
            continue;
        Vec3 arm = vec3_add(anchor, point->offset), local = quat_rotate(gathering->to_beam, arm);
        bearing.bounds = aabb3d_union(bearing.bounds, (Aabb3d){local, local});
        add_load(gathering, arm, (Twist){normal}, point->force[kind]);
        add_to_blow(gathering, point, arm, normal);
    }
    add_load(gathering, anchor, (Twist){constraint->friction_force[kind].tangent}, sign);
    ARRAY_PUSH(gathering->island->loads->load_case.bearings, bearing);
}

// Fills the island's load case.
static Blow gather_loads(const Engine *engine, const Island *island, const LoadedBody *body,
                         Quat to_beam) {
    IslandLoads *loads = island->loads;
    Gathering gathering = {engine, island, to_beam};
    loads->load_case.loads.count = loads->load_case.bearings.count = 0;
    for (uint32_t at = body->first_link; at != NO_LINK; at = loads->links.items[at].next) {
        LoadLink link = loads->links.items[at];
        if (link.index < island->edges.count) {
            FOR_EACH_PATCH(patch, island->edges.items[link.index].contact) {
                add_patch(&gathering, &patch->constraint, link.is_second);
            }
            continue;
        }
        const JointSim *joint =
            &engine->joints.items[island->joints.items[link.index - island->edges.count]];
        JointFrame end =
            joint_frame(engine, joint, link.is_second ? END_BODY : END_BASE, engine->now);
        add_load(&gathering, end.arm, joint_wrench(island, joint), link.is_second ? 1 : -1);
    }
    return gathering.blow;
}

// In the principal axes. A steady load starts the cracks where the body bends most, or else where
// it is pressed hardest.
static CrackOrigin find_origin(const LoadCase *load_case, Stress stress) {
    CrackOrigin origin = {.direction = vec3_axis((stress.axis + 1) % 3)};
    double greatest = 0;
    for (size_t i = 0; i < load_case->bearings.count; i++) {
        const Bearing *bearing = &load_case->bearings.items[i];
        if (bearing->force > greatest)
            origin = (CrackOrigin){bearing->centre, bearing->normal};
        greatest = scalar_max(greatest, bearing->force);
    }
    if (stress.bending > stress.splitting) {
        origin.section = vec3_axis(stress.axis);
        origin.point = origin.hinge = vec3_scale(origin.section, stress.station);
    }
    return origin;
}

static CrackOrigin rotate_origin(Quat turn, CrackOrigin origin) {
    return (CrackOrigin){quat_rotate(turn, origin.point), quat_rotate(turn, origin.direction),
                         quat_rotate(turn, origin.section), quat_rotate(turn, origin.hinge)};
}

static Quat world_to_beam(const Engine *engine, uint32_t id) {
    Quat orientation = engine->paths[id].status == BODY_DRIVEN
                           ? drive_at(engine, id, engine->now).pose.orientation
                           : body_at(engine, id)->collider.pose.orientation;
    return quat_inverse(quat_mul(orientation, breakable_at(engine, id)->beam.axes));
}

bool fracture_is_possible(const Engine *engine, uint32_t id, double energy) {
    const Breakable *breakable = breakable_at(engine, id);
    return breakable && energy > stress_min_energy(&breakable->beam, breakable->strength,
                                                   body_at(engine, id)->material->young);
}

static double lost_share(Stress stress) {
    double crushing = 3 * stress.splitting / scalar_max(stress.bending, 3 * stress.splitting);
    return SNAPPED_SHARE + (CRUSHED_SHARE - SNAPPED_SHARE) * crushing;
}

// A jolt that reaches a body through what it already touches has no approach speed, so it counts as
// the flat landing that would change its velocity as much.
static Blow jolt_of(const Engine *engine, const Island *island, uint32_t id) {
    if (!is_dynamic(engine, id))
        return (Blow){0};
    const SolverBody *solved = &island->problem.bodies.items[engine->sims[id].slot];
    double speed = vec3_distance(solved->motion.velocity, solved->start.velocity);
    return speed > min_blow_speed(engine, island)
               ? (Blow){speed * speed / (2 * solved->inverse_mass), speed}
               : (Blow){0};
}

static void check_body(const Engine *engine, const Island *island, LoadedBody *loaded) {
    const Breakable *breakable = breakable_at(engine, loaded->id);
    bool is_steady = island->problem.kind == SOLVE_END;
    Blow jolt = jolt_of(engine, island, loaded->id);
    if (!fracture_is_possible(engine, loaded->id, scalar_max(loaded->energy, jolt.energy)) &&
        !(is_steady && loaded->force * breakable->beam.max_stress_per_force > breakable->strength))
        return;
    const RigidBody *body = body_at(engine, loaded->id);
    IslandLoads *loads = island->loads;
    Quat to_beam = world_to_beam(engine, loaded->id);
    Blow blow = gather_loads(engine, island, loaded, to_beam);
    Stress stress =
        stress_under_loads(&breakable->beam, &loads->load_case, rigid_body_is_fixed(body));
    double toughness =
        stress_energy(&breakable->beam, stress, breakable->strength, body->material->young);
    double flat_toughness = stress_energy(&breakable->beam, (Stress){.splitting = 1},
                                          breakable->strength, body->material->young);
    Overload overload = {{loaded->id, find_origin(&loads->load_case, stress),
                          scalar_max(stress.bending, stress.splitting) / breakable->strength}};
    Breakage *breakage = &overload.breakage;
    if (blow.energy > toughness) {
        double own = engine->world->model->bodies.items[loaded->id].mass * blow.speed * blow.speed;
        double loss = toughness + lost_share(stress) * scalar_min(blow.energy - toughness, own / 2);
        breakage->severity = sqrt(blow.energy / toughness);
        breakage->origin.point = quat_rotate(to_beam, blow.point);
        breakage->origin.direction = quat_rotate(to_beam, blow.normal);
        overload.speed = blow.speed;
        overload.remaining = loaded->remaining = sqrt(1 - loss / blow.energy);
    } else if (jolt.energy > flat_toughness) {
        breakage->severity = sqrt(jolt.energy / flat_toughness);
        overload.speed = jolt.speed;
        overload.remaining = 1;
    } else if (!is_steady || !(breakage->severity > 1)) {
        return;
    }
    breakage->origin = rotate_origin(breakable->beam.axes, breakage->origin);
    ARRAY_PUSH(loads->overloads, overload);
}

// Lets the blows that break a body keep part of their speed.
static void soften_edge(const Engine *engine, const Island *island, uint32_t index) {
    Contact *contact = island->edges.items[index].contact;
    double remaining = 1;
    for (int side = 0; side < 2; side++) {
        const LoadedBody *body = find_loaded(engine, island, side ? contact->b : contact->a);
        remaining = body ? scalar_min(remaining, body->remaining) : remaining;
    }
    if (remaining == 1)
        return;
    bool is_struck = false;
    FOR_EACH_PATCH(patch, contact) {
        FOR_EACH_POINT(point, &patch->constraint) {
            if (point_is_on(point) && point->approach > min_blow_speed(engine, island)) {
                point->target -= remaining * point->approach;
                is_struck = true;
            }
        }
    }
    if (is_struck)
        ARRAY_PUSH(island->loads->broken_edges, index);
}

// From what the second solve really took, so that the pieces cannot get more.
static void measure_release(const Engine *engine, const Island *island, Overload *overload) {
    Breakage *breakage = &overload->breakage;
    Blow blow = gather_loads(engine, island, find_loaded(engine, island, breakage->id),
                             world_to_beam(engine, breakage->id));
    breakage->energy = RELEASED_SHARE * blow.energy * (1 + overload->remaining);
    if (engine->paths[breakage->id].status == BODY_STATIC)
        breakage->impulse = blow.impulse;
}

bool fracture_check(const Engine *engine, Island *island, SolveResult *result) {
    if (!engine->breakables)
        return false;
    if (!island->loads)
        island->loads = memory_new(1, sizeof *island->loads);
    IslandLoads *loads = island->loads;
    loads->bodies.count = loads->links.count = 0;
    loads->overloads.count = loads->broken_edges.count = 0;
    FOR_EACH_MEMBER(member, island) {
        ARRAY_PUSH(loads->bodies, (LoadedBody){member->id, NO_LINK, .remaining = 1});
    }
    for (uint32_t i = 0; i < island->edges.count; i++)
        link_edge(engine, island, i);
    for (uint32_t i = 0; i < island->joints.count; i++)
        link_joint(engine, island, i);
    for (size_t i = 0; i < loads->bodies.count; i++)
        if (loads->bodies.items[i].first_link != NO_LINK)
            check_body(engine, island, &loads->bodies.items[i]);
    for (uint32_t i = 0; i < island->edges.count && loads->overloads.count; i++)
        soften_edge(engine, island, i);
    if (!loads->broken_edges.count)
        return false;
    *result = island_solve(engine, island, island->problem.kind);
    for (size_t i = 0; i < loads->overloads.count; i++)
        if (loads->overloads.items[i].speed > 0 && loads->overloads.items[i].remaining < 1)
            measure_release(engine, island, &loads->overloads.items[i]);
    return true;
}

void fracture_release_contacts(const Island *island) {
    const Indices *edges = &island->loads->broken_edges;
    for (size_t i = 0; i < edges->count; i++) {
        FOR_EACH_PATCH(patch, island->edges.items[edges->items[i]].contact) {
            FOR_EACH_POINT(point, &patch->constraint) { point->target = ROW_OFF; }
        }
    }
}

void island_loads_destroy(IslandLoads *loads) {
    if (!loads)
        return;
    free(loads->bodies.items);
    free(loads->links.items);
    free(loads->load_case.loads.items);
    free(loads->load_case.bearings.items);
    free(loads->overloads.items);
    free(loads->broken_edges.items);
    free(loads);
}
