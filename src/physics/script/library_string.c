// string.find, match, gmatch and gsub, on a matcher that charges its work to the step budget.
#include "physics/script/library.h"
#include "physics/script/pattern.h"

typedef struct {
    const char *start, *end; // end is NULL if nothing matched
} PatternMatch;

static void start_matcher(PatternMatcher *matcher, lua_State *lua, int text, int pattern) {
    size_t text_length, pattern_length;
    matcher->lua = lua;
    matcher->text = luaL_checklstring(lua, text, &text_length);
    matcher->text_end = matcher->text + text_length;
    matcher->pattern = luaL_checklstring(lua, pattern, &pattern_length);
    matcher->pattern_end = matcher->pattern + pattern_length;
    matcher->capture_count = 0;
}

static bool skip_anchor(PatternMatcher *matcher) {
    bool anchored = *matcher->pattern == '^';
    matcher->pattern += anchored;
    return anchored;
}

// From the optional third argument, which counts from 1, or back from the end.
static lua_Integer first_offset(const PatternMatcher *matcher) {
    lua_Integer length = matcher->text_end - matcher->text;
    lua_Integer position = luaL_optinteger(matcher->lua, 3, 1);
    return position > 0                          ? position - 1
           : position == 0 || position < -length ? 0
                                                 : length + position;
}

// An empty match just after the one before does not count.
static PatternMatch search(PatternMatcher *matcher, lua_Integer offset, bool anchored,
                           bool follows_match) {
    for (lua_Integer i = offset; i <= matcher->text_end - matcher->text; i++) {
        const char *start = matcher->text + i, *end = pattern_match(matcher, start);
        if (end && !(follows_match && end == matcher->text + offset))
            return (PatternMatch){start, end};
        if (anchored)
            break;
    }
    return (PatternMatch){0};
}

// With no captures in the pattern, the first is the whole match.
static void push_capture(const PatternMatcher *matcher, PatternMatch match, int index) {
    lua_State *lua = matcher->lua;
    if (index && index >= matcher->capture_count)
        sandbox_raise(lua, "invalid capture index %%%d in a replacement", index + 1);
    Capture capture =
        matcher->capture_count ? matcher->captures[index] : (Capture){match.start, match.end};
    if (!capture.end)
        sandbox_raise(lua, "malformed pattern (a '(' is not closed)");
    if (capture.is_position)
        lua_pushinteger(lua, capture.start - matcher->text + 1);
    else
        lua_pushlstring(lua, capture.start, (size_t)(capture.end - capture.start));
}

static int push_captures(const PatternMatcher *matcher, PatternMatch match, int min_count) {
    int count = matcher->capture_count ? matcher->capture_count : min_count;
    luaL_checkstack(matcher->lua, count, "too many captures");
    for (int i = 0; i < count; i++)
        push_capture(matcher, match, i);
    return count;
}

static bool is_literal(const PatternMatcher *matcher) {
    for (const char *at = matcher->pattern; at < matcher->pattern_end; at++)
        if (*at && strchr("^$*+?.([%-", *at))
            return false;
    return true;
}

static PatternMatch search_literal(const PatternMatcher *matcher, lua_Integer offset) {
    if (offset > matcher->text_end - matcher->text)
        return (PatternMatch){0};
    const char *from = matcher->text + offset;
    size_t length = (size_t)(matcher->pattern_end - matcher->pattern);
    const char *found = memmem(from, (size_t)(matcher->text_end - from), matcher->pattern, length);
    sandbox_charge(sandbox_of(matcher->lua),
                   (uint64_t)((found ? found : matcher->text_end) - from));
    return (PatternMatch){found, found ? found + length : NULL};
}

static int push_nil(lua_State *lua) {
    lua_pushnil(lua);
    return 1;
}

static int string_find(lua_State *lua) {
    PatternMatcher matcher;
    start_matcher(&matcher, lua, 1, 2);
    sandbox_charge(sandbox_of(lua), (uint64_t)(matcher.pattern_end - matcher.pattern));
    lua_Integer offset = first_offset(&matcher);
    PatternMatch found = lua_toboolean(lua, 4) || is_literal(&matcher)
                             ? search_literal(&matcher, offset)
                             : search(&matcher, offset, skip_anchor(&matcher), false);
    if (!found.end)
        return push_nil(lua);
    lua_pushinteger(lua, found.start - matcher.text + 1);
    lua_pushinteger(lua, found.end - matcher.text);
    return 2 + push_captures(&matcher, found, 0);
}

static int string_match(lua_State *lua) {
    PatternMatcher matcher;
    start_matcher(&matcher, lua, 1, 2);
    bool anchored = skip_anchor(&matcher);
    PatternMatch found = search(&matcher, first_offset(&matcher), anchored, false);
    return found.end ? push_captures(&matcher, found, 1) : push_nil(lua);
}

// Upvalues: the text, the pattern, the offset to go on from, and whether a match ended there.
static int gmatch_iterator(lua_State *lua) {
    PatternMatcher matcher;
    start_matcher(&matcher, lua, lua_upvalueindex(1), lua_upvalueindex(2));
    PatternMatch found = search(&matcher, lua_tointeger(lua, lua_upvalueindex(3)), false,
                                lua_toboolean(lua, lua_upvalueindex(4)));
    if (!found.end)
        return 0;
    lua_pushinteger(lua, found.end - matcher.text);
    lua_replace(lua, lua_upvalueindex(3));
    lua_pushboolean(lua, true);
    lua_replace(lua, lua_upvalueindex(4));
    return push_captures(&matcher, found, 1);
}

static int string_gmatch(lua_State *lua) {
    PatternMatcher matcher;
    start_matcher(&matcher, lua, 1, 2);
    lua_Integer offset = first_offset(&matcher);
    lua_settop(lua, 2);
    lua_pushinteger(lua, offset);
    lua_pushboolean(lua, false);
    lua_pushcclosure(lua, gmatch_iterator, 4);
    return 1;
}

enum { REPLACEMENT = 3 }; // gsub's argument

static void add_range(luaL_Buffer *result, const char *start, const char *end) {
    luaL_addlstring(result, start, (size_t)(end - start));
}

static void add_template(const PatternMatcher *matcher, PatternMatch found, luaL_Buffer *result) {
    size_t length;
    const char *text = lua_tolstring(matcher->lua, REPLACEMENT, &length);
    for (size_t i = 0; i < length; i++) {
        sandbox_charge(sandbox_of(matcher->lua), 1);
        if (text[i] != '%' || text[++i] == '%') {
            luaL_addchar(result, text[i]);
        } else if (text[i] == '0') {
            add_range(result, found.start, found.end);
        } else if (text[i] > '0' && text[i] <= '9') {
            push_capture(matcher, found, text[i] - '1');
            luaL_addvalue(result);
        } else {
            sandbox_raise(matcher->lua, "in a replacement, '%%' needs a digit or '%%' after it");
        }
    }
}

static void add_looked_up(const PatternMatcher *matcher, PatternMatch found, luaL_Buffer *result) {
    lua_State *lua = matcher->lua;
    if (lua_istable(lua, REPLACEMENT)) {
        push_capture(matcher, found, 0);
        lua_gettable(lua, REPLACEMENT);
    } else {
        lua_pushvalue(lua, REPLACEMENT);
        lua_call(lua, push_captures(matcher, found, 1), 1);
    }
    if (lua_isstring(lua, -1)) {
        luaL_addvalue(result);
        return;
    }
    if (lua_toboolean(lua, -1))
        sandbox_raise(lua, "invalid replacement value (a %s)", luaL_typename(lua, -1));
    lua_pop(lua, 1);
    add_range(result, found.start, found.end);
}

static int string_gsub(lua_State *lua) {
    PatternMatcher matcher;
    start_matcher(&matcher, lua, 1, 2);
    bool anchored = skip_anchor(&matcher), is_text = lua_isstring(lua, REPLACEMENT);
    luaL_argexpected(lua,
                     is_text || lua_istable(lua, REPLACEMENT) || lua_isfunction(lua, REPLACEMENT),
                     REPLACEMENT, "string/function/table");
    lua_Integer max_count = luaL_optinteger(lua, 4, LUA_MAXINTEGER), count = 0;
    luaL_Buffer result;
    luaL_buffinit(lua, &result);
    const char *done = matcher.text;
    for (; count < max_count && !(anchored && count); count++) {
        PatternMatch found = search(&matcher, done - matcher.text, anchored, count > 0);
        if (!found.end)
            break;
        add_range(&result, done, found.start);
        (is_text ? add_template : add_looked_up)(&matcher, found, &result);
        done = found.end;
    }
    add_range(&result, done, matcher.text_end);
    luaL_pushresult(&result);
    lua_pushinteger(lua, count);
    return 2;
}

void library_add_patterns(lua_State *lua) {
    static const luaL_Reg functions[] = {{"find", string_find},
                                         {"match", string_match},
                                         {"gmatch", string_gmatch},
                                         {"gsub", string_gsub},
                                         {NULL}};
    sandbox_add_functions(lua, functions);
}
