// Compiles a scene's script, and calls its `update` each tick.
#include "physics/script/script.h"

#include "core/base/text_decode.h"
#include "physics/script/bindings.h"
#include "physics/script/library.h"

// Two lists of the bodies, which are ours and so do not count toward the memory limit.
enum { LIST_BYTES_PER_BODY = 64 };

// Likewise for a piece, with its object and its name.
enum { PIECE_BYTES = 320 };

static int compile(lua_State *lua) {
    const Bytes *source = script_of(lua)->source;
    const char *text = (const char *)source->items;
    size_t skipped = *text == '#' ? strcspn(text, "\n") : 0; // as in "#!/usr/bin/lua"
    if (luaL_loadbufferx(lua, text + skipped, source->count - skipped, "=" SCRIPT_CHUNK, "t") !=
        LUA_OK)
        return lua_error(lua);
    lua_rawseti(lua, LUA_REGISTRYINDEX, SLOT_FILE);
    return 0;
}

static int prepare_to_compile(lua_State *lua) {
    Script *script = script_of(lua);
    library_open(lua);
    vectors_open(lua);
    bodies_open(lua);
    globals_open(lua);
    lua_gc(lua, LUA_GCCOLLECT);
    script->sandbox.baseline_bytes =
        script->sandbox.bytes + LIST_BYTES_PER_BODY * script->model->bodies.count;
    lua_pushcfunction(lua, compile);
    return 1;
}

static bool decode(const ScriptSetup *setup, Bytes *source, Error *error) {
    const Bytes *content = setup->content;
    if (content->count > MAX_SCRIPT_BYTES)
        return FAIL(error, "%s: a script may have at most %d bytes", setup->path, MAX_SCRIPT_BYTES);
    if (content->count && content->items[0] == LUA_SIGNATURE[0])
        return FAIL(error, "%s:1: this is Lua bytecode, and only source text is run", setup->path);
    bytes_append(source, content->items, content->count);
    return text_decode(source, setup->path, error);
}

Script *script_create(const ScriptSetup *setup, Error *error) {
    Script *script = memory_new(1, sizeof *script);
    Bytes source = {0};
    *script = (Script){
        .sandbox = {.path = setup->path,
                    .progress = setup->progress,
                    .limits = setup->limits,
                    .random = {random_mix((uint64_t)setup->scene->script_seed)},
                    .host = script},
        .scene = setup->scene,
        .model = setup->model,
        .source = &source,
        .tick = -1,
        .body_count = setup->model->bodies.count,
        .edits.collisions = setup->scene->physics.collisions,
        .edit_flags = memory_new(setup->model->bodies.count, 1),
    };
    if (setup->model->joints.count)
        script->pose_edits = memory_new(setup->model->bodies.count, sizeof(PoseEdit));
    sandbox_open(&script->sandbox);
    bool ok =
        decode(setup, &source, error) && sandbox_run(&script->sandbox, prepare_to_compile, error);
    script->source = NULL;
    free(source.items);
    if (ok)
        return script;
    script_destroy(script);
    return NULL;
}

static void push_moving_bodies(lua_State *lua) {
    const Script *script = script_of(lua);
    const Frame *frame = script->frame;
    lua_createtable(lua, (int)frame->states.count, 0);
    lua_Integer count = 0;
    for (size_t i = 0; i < frame->states.count; i++) {
        uint32_t id = frame->states.items[i].id;
        if (script->model->bodies.items[id].fixed)
            continue;
        body_push(lua, id);
        lua_rawseti(lua, -2, ++count);
    }
}

static void push_update(lua_State *lua) {
    lua_pushglobaltable(lua);
    lua_pushliteral(lua, "update");
    if (lua_rawget(lua, -2) != LUA_TFUNCTION)
        sandbox_raise(lua,
                      "the script must define a global function: function update(ids, bodies)");
    lua_remove(lua, -2);
    lua_Debug function;
    lua_pushvalue(lua, -1);
    lua_getinfo(lua, ">S", &function);
    sandbox_of(lua)->entry_line = function.linedefined > 0 ? function.linedefined : 1;
}

static int run_file(lua_State *lua) {
    lua_rawgeti(lua, LUA_REGISTRYINDEX, SLOT_FILE);
    lua_call(lua, 0, 0);
    push_update(lua);
    return 0;
}

static int prepare_to_start(lua_State *lua) {
    push_moving_bodies(lua);
    lua_setglobal(lua, "ids");
    lua_rawgeti(lua, LUA_REGISTRYINDEX, SLOT_NAMES);
    lua_setglobal(lua, "bodies");
    lua_pushcfunction(lua, run_file);
    return 1;
}

// What they take is ours, and does not count toward the memory limit.
static void add_new_pieces(lua_State *lua) {
    Script *script = script_of(lua);
    size_t known = script->body_count, count = script->model->bodies.count;
    if (count == known)
        return;
    script->body_count = count;
    script->edit_flags = memory_require(realloc(script->edit_flags, count));
    memory_open_gap(script->edit_flags, known, known, count - known, 1);
    if (script->pose_edits) {
        script->pose_edits = memory_require(realloc(script->pose_edits, count * sizeof(PoseEdit)));
        memory_open_gap(script->pose_edits, known, known, count - known, sizeof(PoseEdit));
    }
    script->sandbox.baseline_bytes += PIECE_BYTES * (count - known);
    bodies_add(lua, known);
}

static int prepare_to_update(lua_State *lua) {
    add_new_pieces(lua);
    push_update(lua);
    push_moving_bodies(lua);
    lua_rawgeti(lua, LUA_REGISTRYINDEX, SLOT_NAMES);
    return 3;
}

static void clear_edits(Script *script, Indices *list) {
    for (size_t i = 0; i < list->count; i++)
        script->edit_flags[list->items[i]] = 0;
    list->count = 0;
}

bool script_run(Script *script, Frame *frame, Error *error) {
    clear_edits(script, &script->edits.changed);
    clear_edits(script, &script->edits.painted);
    script->frame = frame;
    frame->records.count = 0;
    script->tick++;
    library_intercept_pow(&script->sandbox);
    bool ok =
        sandbox_run(&script->sandbox, script->tick ? prepare_to_update : prepare_to_start, error);
    library_intercept_pow(NULL);
    ok = ok && joint_check_edits(script, error);
    if (!ok && script->tick) {
        Error cause = *error;
        error_set(error, "%.1900s (at t = %g s, tick %ld)", cause.message, frame->time,
                  script->tick);
    }
    return ok;
}

const Edits *script_edits(const Script *script) { return &script->edits; }

void script_destroy(Script *script) {
    if (!script)
        return;
    sandbox_close(&script->sandbox);
    free(script->edits.changed.items);
    free(script->edits.painted.items);
    free(script->edit_flags);
    free(script->pose_edits);
    free(script);
}
