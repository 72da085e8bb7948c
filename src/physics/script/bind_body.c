// The body userdata. Its methods read and write the current frame.
#include "core/model/input_limits.h"
#include "physics/script/bindings.h"

enum { EDIT_CHANGED = 1, EDIT_PAINTED = 2, METHOD_STEPS = 2 };

// The body whose method was called.
typedef struct {
    Script *script;
    const Body *body;
    BodyState *state;
} BodyRef;

static uint32_t id_of_self(lua_State *lua) {
    const Userdata *object = userdata_at(lua, 1, USERDATA_BODY);
    if (!object)
        sandbox_raise(lua, "a body's methods are called with a colon, as in ball:get_mass()");
    sandbox_charge(sandbox_of(lua), METHOD_STEPS);
    return object->id;
}

static const Body *body_of_self(lua_State *lua) {
    return &script_of(lua)->model->bodies.items[id_of_self(lua)];
}

static bool has_broken(const Model *model, uint32_t id) {
    for (size_t i = 0; i < model->pieces.count; i++)
        if (model->pieces.items[i].parent == id)
            return true;
    return false;
}

static BodyRef check_self(lua_State *lua) {
    Script *script = script_of(lua);
    uint32_t id = id_of_self(lua);
    BodyRef self = {script, &script->model->bodies.items[id], frame_find(script->frame, id)};
    if (!self.state && has_broken(script->model, id))
        sandbox_raise(lua, "\"%s\" has broken into pieces; ask is_present() first",
                      self.body->name);
    if (!self.state)
        sandbox_raise(lua, "\"%s\" has not entered the scene yet; ask is_present() first",
                      self.body->name);
    return self;
}

static void record_edit(BodyRef self, Indices *list, uint8_t flag) {
    uint8_t *edit_flags = &self.script->edit_flags[self.state->id];
    if (!(*edit_flags & flag))
        ARRAY_PUSH(*list, self.state->id);
    *edit_flags |= flag;
}

// For a setter.
static BodyRef check_dynamic_self(lua_State *lua, const char *what) {
    BodyRef self = check_self(lua);
    if (self.body->fixed)
        sandbox_raise(lua, "\"%s\" is %s, so its %s cannot be set", self.body->name,
                      self.body->driven ? "driven" : "fixed", what);
    record_edit(self, &self.script->edits.changed, EDIT_CHANGED);
    return self;
}

static double check_number(lua_State *lua, BodyRef self, const char *what, double min, double max) {
    double number = luaL_checknumber(lua, 2);
    if (!(number >= min && number <= max))
        sandbox_raise(lua, "the %s of \"%s\" must be from %g to %g, not %g", what, self.body->name,
                      min, max, isnan(number) ? NAN : number);
    return number;
}

static Vec3 check_vector(lua_State *lua, BodyRef self, const char *what, double max) {
    Vec3 vector = vector_check(lua, 2);
    if (!isfinite(vector.x + vector.y + vector.z) || vec3_max_component(vec3_abs(vector)) > max)
        sandbox_raise(lua,
                      "the %s of \"%s\" must be finite, with no part beyond %g, not (%g, %g, %g)",
                      what, self.body->name, max, vector.x, vector.y, vector.z);
    return vector;
}

static int push_number(lua_State *lua, double number) {
    lua_pushnumber(lua, number);
    return 1;
}

static int get_mass(lua_State *lua) {
    BodyRef self = check_self(lua);
    return push_number(lua, body_state_mass(self.state, self.body));
}

static int set_mass(lua_State *lua) {
    BodyRef self = check_dynamic_self(lua, "mass");
    if (self.body->soft)
        sandbox_raise(lua, "\"%s\" is soft, so its mass cannot be set", self.body->name);
    double mass = check_number(lua, self, "mass", MIN_MASS, MAX_MASS);
    self.state->new_mass = mass == self.body->mass ? 0 : mass;
    return 0;
}

static void check_sphere(lua_State *lua, const Body *body) {
    if (body->shape.kind != SHAPE_SPHERE)
        sandbox_raise(lua, "\"%s\" is %s %s, and only a sphere has a radius", body->name,
                      shape_article(body->shape.kind), SHAPE_NAMES[body->shape.kind]);
}

static int get_radius(lua_State *lua) {
    BodyRef self = check_self(lua);
    check_sphere(lua, self.body);
    return push_number(lua, self.state->radius);
}

static int set_radius(lua_State *lua) {
    BodyRef self = check_dynamic_self(lua, "radius");
    check_sphere(lua, self.body);
    if (self.body->soft)
        sandbox_raise(lua, "\"%s\" is soft, so its radius cannot be set", self.body->name);
    self.state->radius = check_number(lua, self, "radius", MIN_SIZE, MAX_SIZE);
    return 0;
}

static int get_position(lua_State *lua) {
    return vector_push(lua, check_self(lua).state->pose.position);
}
static int get_velocity(lua_State *lua) {
    return vector_push(lua, check_self(lua).state->motion.velocity);
}
static int get_spin(lua_State *lua) { return vector_push(lua, check_self(lua).state->motion.spin); }

static int set_position(lua_State *lua) {
    BodyRef self = check_dynamic_self(lua, "position");
    joint_check_record_pose(self.script, self.state);
    self.state->pose.position = check_vector(lua, self, "position", MAX_SIZE);
    return 0;
}

static int set_velocity(lua_State *lua) {
    BodyRef self = check_dynamic_self(lua, "velocity");
    self.state->motion.velocity = check_vector(lua, self, "velocity", MAX_SIZE);
    return 0;
}

static int set_spin(lua_State *lua) {
    BodyRef self = check_dynamic_self(lua, "spin");
    self.state->motion.spin = check_vector(lua, self, "spin", MAX_SIZE);
    return 0;
}

static int get_orientation(lua_State *lua) {
    Quat rotation = check_self(lua).state->pose.orientation;
    const double components[] = {rotation.w, rotation.x, rotation.y, rotation.z};
    for (size_t i = 0; i < COUNT_OF(components); i++)
        lua_pushnumber(lua, components[i]);
    return COUNT_OF(components);
}

static void apply_orientation(lua_State *lua, BodyRef self, Quat rotation) {
    double square = quat_dot(rotation, rotation);
    if (!(square > 1e-100 && square < 1e100))
        sandbox_raise(lua, "the orientation of \"%s\" must be finite, and not zero",
                      self.body->name);
    joint_check_record_pose(self.script, self.state);
    // One that was only read and written back stays as it is, so the body may sleep.
    self.state->pose.orientation = fabs(square - 1) < 1e-12 ? rotation : quat_normalize(rotation);
}

static int set_orientation(lua_State *lua) {
    BodyRef self = check_dynamic_self(lua, "orientation");
    double w = luaL_checknumber(lua, 2);
    Vec3 vector_part = vector_check(lua, 3);
    apply_orientation(lua, self, (Quat){w, vector_part.x, vector_part.y, vector_part.z});
    return 0;
}

static int set_rotation(lua_State *lua) {
    BodyRef self = check_dynamic_self(lua, "rotation");
    Vec3 axis = vec3_normalize(check_vector(lua, self, "axis", MAX_SIZE));
    double degrees = luaL_checknumber(lua, lua_type(lua, 2) == LUA_TNUMBER ? 5 : 3);
    luaL_argcheck(lua, !vec3_is_zero(axis), 2, "the axis is zero");
    apply_orientation(lua, self, quat_from_turns(axis, degrees / 360));
    return 0;
}

static int get_color(lua_State *lua) {
    BodyRef self = check_self(lua);
    return vector_push(lua, body_state_color(self.state, self.body));
}

static Vec3 check_color(lua_State *lua, BodyRef self) {
    if (lua_type(lua, 2) != LUA_TSTRING)
        return vec3_min(vec3_max(check_vector(lua, self, "colour", MAX_SIZE), vec3_splat(0)),
                        vec3_splat(1));
    const char *text = lua_tostring(lua, 2);
    if (*text != '#' || lua_rawlen(lua, 2) != 7 || strspn(text + 1, "0123456789abcdefABCDEF") != 6)
        sandbox_raise(lua, "a colour is \"#rrggbb\" or three numbers, not \"%.40s\"", text);
    long bits = strtol(text + 1, NULL, 16);
    return vec3_div((Vec3){(double)(bits >> 16), (double)(bits >> 8 & 255), (double)(bits & 255)},
                    vec3_splat(255));
}

static int set_color(lua_State *lua) {
    BodyRef self = check_self(lua);
    self.state->tint = (Tint){.add = check_color(lua, self)};
    record_edit(self, &self.script->edits.painted, EDIT_PAINTED);
    return 0;
}

static int get_restitution(lua_State *lua) {
    return push_number(lua, body_material(body_of_self(lua), script_of(lua)->scene)->restitution);
}

static int is_present(lua_State *lua) {
    lua_pushboolean(lua, frame_find(script_of(lua)->frame, id_of_self(lua)) != NULL);
    return 1;
}

static const luaL_Reg METHODS[] = {{"get_mass", get_mass},
                                   {"set_mass", set_mass},
                                   {"get_pos", get_position},
                                   {"set_pos", set_position},
                                   {"get_vel", get_velocity},
                                   {"set_vel", set_velocity},
                                   {"get_radius", get_radius},
                                   {"set_radius", set_radius},
                                   {"get_color", get_color},
                                   {"set_color", set_color},
                                   {"get_spin", get_spin},
                                   {"set_spin", set_spin},
                                   {"get_orientation", get_orientation},
                                   {"set_orientation", set_orientation},
                                   {"set_rotation", set_rotation},
                                   {"get_restitution", get_restitution},
                                   {"is_present", is_present},
                                   {NULL}};

static void push_whole(lua_State *lua) {
    const Piece *piece = model_piece(script_of(lua)->model, id_of_self(lua));
    if (piece)
        body_push(lua, piece->parent);
    else
        lua_pushnil(lua);
}

static int index_body(lua_State *lua) {
    if (userdata_push_method(lua))
        return 1;
    const Body *body = body_of_self(lua);
    const char *key = lua_type(lua, 2) == LUA_TSTRING ? lua_tostring(lua, 2) : "";
    if (strcmp(key, "name") == 0)
        lua_pushstring(lua, body->name);
    else if (strcmp(key, "shape") == 0)
        lua_pushstring(lua, SHAPE_NAMES[body->shape.kind]);
    else if (strcmp(key, "fixed") == 0)
        lua_pushboolean(lua, body->fixed);
    else if (strcmp(key, "driven") == 0)
        lua_pushboolean(lua, body->driven);
    else if (strcmp(key, "soft") == 0)
        lua_pushboolean(lua, body->soft);
    else if (strcmp(key, "piece_of") == 0)
        push_whole(lua);
    else
        userdata_raise_no_member(lua, "body", METHODS);
    return 1;
}

static int newindex_body(lua_State *lua) {
    sandbox_raise(lua, "a body is changed only by its methods, as in ball:set_mass(2)");
}

static int body_tostring(lua_State *lua) {
    lua_pushstring(lua, body_of_self(lua)->name);
    return 1;
}

void bodies_open(lua_State *lua) {
    static const luaL_Reg metamethods[] = {{"__index", index_body},
                                           {"__newindex", newindex_body},
                                           {"__tostring", body_tostring},
                                           {NULL}};
    const Model *model = script_of(lua)->model;
    userdata_push_metatable(lua, "body", metamethods, METHODS);
    lua_rawseti(lua, LUA_REGISTRYINDEX, SLOT_BODY_TYPE);
    lua_createtable(lua, (int)model->bodies.count, 0);
    lua_rawseti(lua, LUA_REGISTRYINDEX, SLOT_BODIES);
    lua_createtable(lua, 0, (int)model->bodies.count);
    lua_rawseti(lua, LUA_REGISTRYINDEX, SLOT_NAMES);
    bodies_add(lua, 0);
}

void bodies_add(lua_State *lua, size_t first) {
    const Model *model = script_of(lua)->model;
    lua_rawgeti(lua, LUA_REGISTRYINDEX, SLOT_BODY_TYPE);
    int type = lua_gettop(lua), by_id = type + 1, by_name = type + 2;
    lua_rawgeti(lua, LUA_REGISTRYINDEX, SLOT_BODIES);
    lua_rawgeti(lua, LUA_REGISTRYINDEX, SLOT_NAMES);
    for (uint32_t id = (uint32_t)first; id < model->bodies.count; id++) {
        Userdata *object = sandbox_new_userdata(lua, sizeof *object);
        object->kind = USERDATA_BODY;
        object->id = id;
        lua_pushvalue(lua, type);
        lua_setmetatable(lua, -2);
        lua_pushvalue(lua, -1);
        lua_rawseti(lua, by_id, (lua_Integer)id + 1);
        lua_pushstring(lua, model->bodies.items[id].name);
        lua_insert(lua, -2);
        lua_rawset(lua, by_name);
    }
    lua_pop(lua, 3);
}

void body_push(lua_State *lua, uint32_t id) {
    lua_rawgeti(lua, LUA_REGISTRYINDEX, SLOT_BODIES);
    lua_rawgeti(lua, -1, (lua_Integer)id + 1);
    lua_remove(lua, -2);
}
