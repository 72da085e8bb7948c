#include "animation/quantity.h"

static const Quantity QUANTITIES[] = {
    {"energy", "Energy", "J", GAUGE_ENERGY, 0, 3},
    {"kinetic", "Kinetic energy", "J", GAUGE_ENERGY, 0, 1},
    {"potential", "Potential energy", "J", GAUGE_ENERGY, 1, 1},
    {"total", "Total energy", "J", GAUGE_ENERGY, 2, 1},
    {"momentum", "Momentum", "kg m/s", GAUGE_MOMENTUM, 0, 3},
    {"angular-momentum", "Angular momentum", "kg m²/s", GAUGE_ANGULAR_MOMENTUM, 0, 3},
    {"penetration", "Penetration", "mm", GAUGE_PENETRATION, 0, 1},
    {"position", "Position", "m", GAUGE_POSITION, 0, 3},
    {"x", "Position x", "m", GAUGE_POSITION, 0, 1},
    {"y", "Position y", "m", GAUGE_POSITION, 1, 1},
    {"z", "Position z", "m", GAUGE_POSITION, 2, 1},
    {"height", "Height", "m", GAUGE_HEIGHT, 0, 1},
    {"velocity", "Velocity", "m/s", GAUGE_VELOCITY, 0, 3},
    {"vx", "Velocity x", "m/s", GAUGE_VELOCITY, 0, 1},
    {"vy", "Velocity y", "m/s", GAUGE_VELOCITY, 1, 1},
    {"vz", "Velocity z", "m/s", GAUGE_VELOCITY, 2, 1},
    {"speed", "Speed", "m/s", GAUGE_SPEED, 0, 1},
    {"spin", "Spin", "rad/s", GAUGE_SPIN, 0, 1},
    {"radius", "Radius", "m", GAUGE_RADIUS, 0, 1},
};

static bool check_known(const Quantity *quantity, const Scene *scene, Error *error) {
    if (quantity->gauge == GAUGE_ENERGY && quantity->first_part && !run_has_potential_energy(scene))
        return FAIL(error,
                    "the %s energy is not known, as a trajectory does not state gravity; "
                    "give it, as with --set 'physics.gravity=[0,-9.81,0]'",
                    quantity->name);
    return quantity->gauge != GAUGE_PENETRATION || quantity->units.has_radii ||
           FAIL(error,
                "the penetration is not known, as the file has no radii; give them with --radius");
}

bool quantity_find(const char *name, const Scene *scene, const Model *model, Quantity *quantity,
                   Error *error) {
    if (strcmp(name, "energy") == 0 && !run_has_potential_energy(scene))
        name = "kinetic";
    for (size_t i = 0; i < COUNT_OF(QUANTITIES); i++) {
        if (strcmp(name, QUANTITIES[i].name) != 0)
            continue;
        *quantity = QUANTITIES[i];
        quantity->units = run_units(model);
        return check_known(quantity, scene, error);
    }
    int column = model_find_value(model, name);
    if (column >= 0) {
        const char *own = model->values.items[column].name;
        *quantity =
            (Quantity){own, own, NULL, GAUGE_COLUMN, 0, 1, (size_t)column, run_units(model)};
        return true;
    }
    Bytes list = {0};
    for (size_t i = 0; i < COUNT_OF(QUANTITIES); i++)
        text_append(&list, "%s%s", i ? ", " : "", QUANTITIES[i].name);
    for (size_t i = 0; i < model->values.count; i++)
        text_append(&list, ", %s", model->values.items[i].name);
    error_set(error, "there is no quantity \"%.200s\"; the quantities are %s", name, list.items);
    free(list.items);
    return false;
}

const char *quantity_unit(const Quantity *quantity) {
    Gauge gauge = quantity->gauge;
    if (quantity->units.is_si)
        return quantity->si_unit;
    if (gauge == GAUGE_VELOCITY || gauge == GAUGE_SPEED)
        return quantity->units.velocity;
    bool is_length = gauge == GAUGE_POSITION || gauge == GAUGE_HEIGHT || gauge == GAUGE_RADIUS ||
                     gauge == GAUGE_PENETRATION;
    return is_length ? quantity->units.length : NULL;
}

char *quantity_label(const Quantity *quantity) {
    bool is_assumed = quantity->gauge < GAUGE_PENETRATION && !quantity->units.has_masses;
    return text_format("%s%s", quantity->words, is_assumed ? ", masses assumed" : "");
}

const char *quantity_part_name(const Quantity *quantity, int part) {
    static const char *const energies[] = {"kinetic", "potential", "total"};
    static const char *const axes[] = {"x", "y", "z"};
    return quantity->parts == 1 ? "" : (quantity->gauge == GAUGE_ENERGY ? energies : axes)[part];
}

static Vec3 total_of_body(Gauge gauge, Totals totals) {
    return gauge == GAUGE_ENERGY ? (Vec3){totals.kinetic, totals.potential, totals_energy(totals)}
           : gauge == GAUGE_MOMENTUM ? totals.momentum
                                     : totals.angular_momentum;
}

void quantity_add(const Quantity *quantity, const Scene *scene, const Model *model,
                  const Frame *frame, const BodyState *state, Gathering *gathering) {
    const Body *body = &model->bodies.items[state->id];
    BodyState converted;
    if (quantity->units.counter) {
        converted = *state;
        converted.motion = run_units_twist(&quantity->units, state->motion);
        state = &converted;
    }
    Vec3 gravity = scene->physics.gravity, value = {0};
    Vec3 up = vec3_normalize(vec3_is_zero(gravity) ? scene->camera.up : vec3_negate(gravity));
    bool is_by_mass = quantity->gauge >= GAUGE_POSITION && quantity->gauge <= GAUGE_HEIGHT;
    double weight = is_by_mass && body->mass > 0 ? body_state_mass(state, body) : 1;
    switch (quantity->gauge) {
    case GAUGE_POSITION:
        value = state->pose.position;
        break;
    case GAUGE_VELOCITY:
        value = state->motion.velocity;
        break;
    case GAUGE_HEIGHT:
        value.x = vec3_dot(state->pose.position, up);
        break;
    case GAUGE_SPEED:
        value.x = vec3_length(state->motion.velocity);
        break;
    case GAUGE_SPIN:
        value.x = vec3_length(state->motion.spin);
        break;
    case GAUGE_RADIUS:
        value.x = body->shape.kind == SHAPE_SPHERE ? state->radius : NAN;
        break;
    case GAUGE_COLUMN:
        value.x = frame_value(frame, state, model, quantity->column);
        break;
    default:
        value = total_of_body(quantity->gauge, totals_of_body(body, state, gravity));
    }
    if (!isnan(value.x))
        *gathering =
            (Gathering){vec3_add_scaled(gathering->sum, value, weight), gathering->weight + weight};
}

double quantity_value(const Quantity *quantity, Gathering gathering, int part) {
    double sum = vec3_at(gathering.sum, quantity->first_part + part);
    return quantity_is_total(quantity) ? sum : gathering.weight > 0 ? sum / gathering.weight : NAN;
}
