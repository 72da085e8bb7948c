// The table of quantities, their units, and their evaluation for one body.
#include "animation/series/quantity.h"

static const Quantity QUANTITIES[] = {
    {"energy", "Energy", "J", QUANTITY_ENERGY, 0, 3},
    {"kinetic", "Kinetic energy", "J", QUANTITY_ENERGY, 0, 1},
    {"potential", "Potential energy", "J", QUANTITY_ENERGY, 1, 1},
    {"total", "Total energy", "J", QUANTITY_ENERGY, 2, 1},
    {"momentum", "Momentum", "kg m/s", QUANTITY_MOMENTUM, 0, 3},
    {"angular-momentum", "Angular momentum", "kg m²/s", QUANTITY_ANGULAR_MOMENTUM, 0, 3},
    {"penetration", "Penetration", "mm", QUANTITY_PENETRATION, 0, 1},
    {"position", "Position", "m", QUANTITY_POSITION, 0, 3},
    {"x", "Position x", "m", QUANTITY_POSITION, 0, 1},
    {"y", "Position y", "m", QUANTITY_POSITION, 1, 1},
    {"z", "Position z", "m", QUANTITY_POSITION, 2, 1},
    {"height", "Height", "m", QUANTITY_HEIGHT, 0, 1},
    {"velocity", "Velocity", "m/s", QUANTITY_VELOCITY, 0, 3},
    {"vx", "Velocity x", "m/s", QUANTITY_VELOCITY, 0, 1},
    {"vy", "Velocity y", "m/s", QUANTITY_VELOCITY, 1, 1},
    {"vz", "Velocity z", "m/s", QUANTITY_VELOCITY, 2, 1},
    {"speed", "Speed", "m/s", QUANTITY_SPEED, 0, 1},
    {"spin", "Spin", "rad/s", QUANTITY_SPIN, 0, 1},
    {"radius", "Radius", "m", QUANTITY_RADIUS, 0, 1},
};

static bool check_known(const Quantity *quantity, const Scene *scene, Error *error) {
    if (quantity->kind == QUANTITY_ENERGY && quantity->first_component &&
        !run_has_potential_energy(scene))
        return FAIL(error,
                    "the %s energy is not known, as a trajectory does not state gravity; "
                    "give it, as with --set 'physics.gravity=[0,-9.81,0]'",
                    quantity->name);
    return quantity->kind != QUANTITY_PENETRATION || quantity->units.has_radii ||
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
        const char *column_name = model->values.items[column].name;
        *quantity = (Quantity){column_name, column_name, NULL,           QUANTITY_COLUMN,
                               0,           1,           (size_t)column, run_units(model)};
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
    QuantityKind kind = quantity->kind;
    if (quantity->units.is_si)
        return quantity->si_unit;
    if (kind == QUANTITY_VELOCITY || kind == QUANTITY_SPEED)
        return quantity->units.velocity;
    bool is_length = kind == QUANTITY_POSITION || kind == QUANTITY_HEIGHT ||
                     kind == QUANTITY_RADIUS || kind == QUANTITY_PENETRATION;
    return is_length ? quantity->units.length : NULL;
}

char *quantity_label(const Quantity *quantity) {
    bool is_assumed = quantity->kind < QUANTITY_PENETRATION && !quantity->units.has_masses;
    return text_format("%s%s", quantity->label, is_assumed ? ", masses assumed" : "");
}

const char *quantity_component_name(const Quantity *quantity, int component) {
    static const char *const energies[] = {"kinetic", "potential", "total", "work done"};
    static const char *const axes[] = {"x", "y", "z"};
    return quantity->components == 1
               ? ""
               : (quantity->kind == QUANTITY_ENERGY ? energies : axes)[component];
}

static Vec3 total_of_body(QuantityKind kind, Totals totals) {
    return kind == QUANTITY_ENERGY ? (Vec3){totals.kinetic, totals.potential, totals_energy(totals)}
           : kind == QUANTITY_MOMENTUM ? totals.momentum
                                       : totals.angular_momentum;
}

void quantity_add(const Quantity *quantity, const Scene *scene, const Model *model,
                  const Frame *frame, const BodyState *state, Accumulator *accumulator) {
    const Body *body = &model->bodies.items[state->id];
    BodyState converted;
    if (quantity->units.counter) {
        converted = *state;
        converted.motion = run_units_twist(&quantity->units, state->motion);
        state = &converted;
    }
    Vec3 gravity = scene->physics.gravity, value = {0};
    Vec3 up = vec3_normalize(vec3_is_zero(gravity) ? scene->camera.up : vec3_negate(gravity));
    bool is_by_mass = quantity->kind >= QUANTITY_POSITION && quantity->kind <= QUANTITY_HEIGHT;
    double weight = is_by_mass && body->mass > 0 ? body_state_mass(state, body) : 1;
    switch (quantity->kind) {
    case QUANTITY_POSITION:
        value = state->pose.position;
        break;
    case QUANTITY_VELOCITY:
        value = state->motion.velocity;
        break;
    case QUANTITY_HEIGHT:
        value.x = vec3_dot(state->pose.position, up);
        break;
    case QUANTITY_SPEED:
        value.x = vec3_length(state->motion.velocity);
        break;
    case QUANTITY_SPIN:
        value.x = vec3_length(state->motion.spin);
        break;
    case QUANTITY_RADIUS:
        value.x = body->shape.kind == SHAPE_SPHERE ? state->radius : NAN;
        break;
    case QUANTITY_COLUMN:
        value.x = frame_value(frame, state, model, quantity->column);
        break;
    case QUANTITY_ENERGY:
    case QUANTITY_MOMENTUM:
    case QUANTITY_ANGULAR_MOMENTUM:
        value = total_of_body(quantity->kind, totals_of_body(body, state, gravity));
        break;
    case QUANTITY_PENETRATION: // belongs to a whole frame
        break;
    }
    if (!isnan(value.x))
        *accumulator = (Accumulator){vec3_add_scaled(accumulator->sum, value, weight),
                                     accumulator->weight + weight};
}

double quantity_value(const Quantity *quantity, Accumulator accumulator, int component) {
    if (component == COMPONENT_WORK)
        return accumulator.work;
    double sum = vec3_at(accumulator.sum, quantity->first_component + component);
    return quantity_is_total(quantity) ? sum
           : accumulator.weight > 0    ? sum / accumulator.weight
                                       : NAN;
}
