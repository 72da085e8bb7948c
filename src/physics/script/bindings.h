// The Lua bindings: vectors, bodies and a few global functions.
#pragma once

#include "physics/script/sandbox.h"

// The last time that a script set a body's pose.
typedef struct {
    Pose from;
    long tick;
    int line; // 0 if it never was
} PoseEdit;

struct Script {
    Sandbox sandbox; // whose `host` points back here
    const Scene *scene;
    const Model *model;
    size_t body_count; // of the model, that Lua knows of
    Frame *frame;
    const Bytes *source; // while it is compiled
    long tick;
    Edits edits;
    uint8_t *edit_flags;  // by body: which of the edits' lists it is in
    PoseEdit *pose_edits; // by body; NULL if there are no joints
};

static inline Script *script_of(lua_State *lua) { return sandbox_of(lua)->host; }

// Indices in Lua's registry, after those that Lua reserves.
enum { SLOT_FILE = LUA_RIDX_LAST + 8, SLOT_VECTOR_TYPE, SLOT_BODY_TYPE, SLOT_BODIES, SLOT_NAMES };

typedef enum { USERDATA_VECTOR, USERDATA_BODY } UserdataKind;

// Every userdata that a script can reach is one of these.
typedef struct {
    uint64_t serial;
    UserdataKind kind;
    uint32_t id;   // of a body
    Vec3 vector[]; // one, for a vector
} Userdata;

// NULL if the value is something else.
static inline Userdata *userdata_at(lua_State *lua, int index, UserdataKind kind) {
    Userdata *object = lua_touserdata(lua, index);
    return object && object->kind == kind ? object : NULL;
}

// Pushes a metatable that scripts cannot get at. Each function's upvalue is a table of the methods.
void userdata_push_metatable(lua_State *lua, const char *name, const luaL_Reg *metamethods,
                             const luaL_Reg *methods);

// For __index: pushes the method named by the second argument, and says whether there is one.
bool userdata_push_method(lua_State *lua);
_Noreturn void userdata_raise_no_member(lua_State *lua, const char *kind, const luaL_Reg *methods);

void vectors_open(lua_State *lua);

// Returns 1, for a C function to return.
int vector_push(lua_State *lua, Vec3 vector);

// From the arguments that start at `index`: a vector, a table of three numbers, or three numbers.
Vec3 vector_check(lua_State *lua, int index);

// Fills SLOT_BODIES with a list of them by id, and SLOT_NAMES with a table by name.
void bodies_open(lua_State *lua);
void bodies_add(lua_State *lua, size_t first); // the model's, from that id on

// The walls of the bounds are nil.
void body_push(lua_State *lua, uint32_t id);

void globals_open(lua_State *lua);

// Before a body's pose is set.
void joint_check_record_pose(Script *script, const BodyState *state);

// Fails if this tick's moves violate a joint.
bool joint_check_edits(const Script *script, Error *error);
