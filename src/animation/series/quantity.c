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

// For variables that no row above has.
static const char *const LABELS[][2] = {
    {"mass", "Mass"},   {"type", "Type"}, {"shape", "Shape"},     {"material", "Material"},
    {"group", "Group"}, {"name", "Name"}, {"element", "Element"}, {"time", "Time"},
};

static const Quantity *find_named(const char *name) {
    for (size_t i = 0; i < COUNT_OF(QUANTITIES); i++)
        if (strcmp(name, QUANTITIES[i].name) == 0)
            return &QUANTITIES[i];
    return NULL;
}

static void describe_variable(const Variable *variable, const Model *model, Quantity *quantity) {
    const Quantity *named = find_named(variable->kind == VARIABLE_TOTAL     ? "total"
                                       : variable->kind == VARIABLE_KINETIC ? "kinetic"
                                                                            : variable->name);
    quantity->label = variable->name;
    quantity->is_categorical |= variable->labels.count > 0;
    if (model_find_value(model, variable->name) >= 0 || variable->kind == VARIABLE_RECORD)
        return;
    for (size_t i = 0; i < COUNT_OF(LABELS); i++)
        quantity->label = strcmp(LABELS[i][0], variable->name) ? quantity->label : LABELS[i][1];
    if (variable->kind == VARIABLE_MASS && !quantity->units.has_masses)
        quantity->label = "Assumed mass";
    if (named) {
        quantity->label = named->label;
        quantity->kind = named->kind;
        quantity->first_component = named->first_component;
    }
}

bool quantity_find_scalar(const char *text, const RunDesc *desc, Quantity *quantity, Error *error) {
    *quantity = (Quantity){text,
                           text,
                           .kind = QUANTITY_EXPRESSION,
                           .components = 1,
                           .units = run_units(&desc->model),
                           .expression = expression_compile(text, desc, error)};
    if (!quantity->expression)
        return false;
    ExpressionTraits traits = expression_traits(quantity->expression);
    quantity->si_unit = traits.si_unit;
    quantity->is_categorical = traits.type == EXPRESSION_TEXT;
    const Variable *variable = expression_variable(quantity->expression);
    if (variable)
        describe_variable(variable, &desc->model, quantity);
    return true;
}

static bool check_known(const Quantity *quantity, const Scene *scene, Error *error) {
    if (quantity->kind == QUANTITY_ENERGY && quantity->first_component)
        return variable_check_potential(scene, quantity->name, error);
    return quantity->kind != QUANTITY_PENETRATION || quantity->units.has_penetration ||
           FAIL(error,
                "the penetration is not known, as the file has no radii; give them with --radius");
}

static bool fail_unknown(const char *name, const RunDesc *desc, Error *error) {
    Bytes list = {0};
    for (size_t i = 0; i < COUNT_OF(QUANTITIES); i++)
        text_append(&list, "%s%s", i ? ", " : "", QUANTITIES[i].name);
    VariableSource source = variable_source(desc);
    StringList names = {0};
    variable_list(&source, &names);
    for (size_t i = 0; i < names.count; i++)
        if (!find_named(names.items[i]))
            text_append(&list, ", %s", names.items[i]);
    error_set(error, "there is no quantity \"%.200s\"; the quantities are %s%s", name, list.items,
              desc->scene.script ? ", and what the script records" : "");
    free((void *)names.items);
    free(list.items);
    return false;
}

bool quantity_find(const char *text, const RunDesc *desc, Quantity *quantity, Error *error) {
    bool is_kinetic = strcmp(text, "energy") == 0 && !run_has_potential_energy(&desc->scene);
    const Quantity *named = find_named(is_kinetic ? "kinetic" : text);
    if (!named)
        return quantity_find_scalar(text, desc, quantity, error) ||
               (!text[strspn(text, "abcdefghijklmnopqrstuvwxyz_")] &&
                fail_unknown(text, desc, error));
    *quantity = *named;
    quantity->units = run_units(&desc->model);
    return check_known(quantity, &desc->scene, error);
}

void quantity_free(Quantity *quantity) {
    expression_free(quantity->expression);
    quantity->expression = NULL;
}

void quantity_values(const Quantity *quantity, const Frame *frame, const BodyState *states,
                     size_t count, double *values) {
    Error ignored;
    if (expression_evaluate(quantity->expression, frame, states, count, values, &ignored))
        return;
    for (size_t i = 0; i < count; i++)
        values[i] = NAN;
}

const char *quantity_unit(const Quantity *quantity) {
    const char *si_unit = quantity->si_unit;
    if (quantity->units.is_si || !si_unit)
        return si_unit;
    return !strcmp(si_unit, "m") || !strcmp(si_unit, "mm") ? quantity->units.length
           : !strcmp(si_unit, "m/s")                       ? quantity->units.velocity
           : !strcmp(si_unit, "s")                         ? quantity->units.time
                                                           : NULL;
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
    if (quantity->units.counter && quantity->kind != QUANTITY_EXPRESSION) {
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
    case QUANTITY_EXPRESSION:
        value.x = expression_value(quantity->expression, frame, state);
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
