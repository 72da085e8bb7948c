// Parses a --set path and its value, and edits the JSON tree.
#include "scene/override.h"

#include "core/base/suggestion.h"
#include "core/base/text.h"
#include "core/base/text_decode.h"
#include "core/model/input_limits.h"
#include "scene/fields/field_values.h"
#include "scene/schema/presets.h"
#include "scene/schema/schema.h"

#include <string.h>

static bool is_step_end(char next) { return !next || next == '.' || next == '['; }

static cJSON *as_override(cJSON *node) {
    json_mark_as_override(node, 0);
    return node;
}

static bool parse_value(const char *text, int tag, cJSON **value, Error *error) {
    // As a file is, since it may be one's contents.
    Bytes copy = {0};
    bytes_append(&copy, text, strlen(text));
    bool parsed =
        text_decode(&copy, "value", error) && json_parse((char *)copy.items, "value", value, error);
    free(copy.items);
    if (!parsed && *text && strchr("[{\"", *text))
        return false;
    // People type .5 and +1, which JSON does not allow.
    char *end;
    double number = strtod(text, &end);
    bool is_number = *text && !*end && !text[strspn(text, "+-.0123456789eE")];
    if (!parsed)
        *value = is_number ? cJSON_CreateNumber(number) : cJSON_CreateString(text);
    json_mark_as_override(*value, tag);
    return true;
}

static const char *name_of(const cJSON *parent, const cJSON *child) {
    return cJSON_IsObject(parent)
               ? child->string
               : cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(child, "name"));
}

// Names may hold dots, so the longest one that the path starts with wins.
static cJSON *match_named_child(const cJSON *parent, const char **path) {
    cJSON *found = NULL;
    size_t longest = 0;
    for (cJSON *child = parent->child; child; child = child->next) {
        const char *name = name_of(parent, child);
        size_t length = name ? strlen(name) : 0;
        if (length > longest && strncmp(*path, name, length) == 0 && is_step_end((*path)[length])) {
            found = child;
            longest = length;
        }
    }
    *path += longest;
    return found;
}

static cJSON *match_indexed_child(const cJSON *list, const char **path) {
    bool bracketed = **path == '[';
    const char *at = *path + bracketed;
    long index;
    if (!text_parse_count(&at, INT32_MAX, &index) || (bracketed && *at++ != ']') ||
        !is_step_end(*at))
        return NULL;
    cJSON *child = cJSON_GetArrayItem(list, (int)index);
    if (child)
        *path = at;
    return child;
}

static bool fail_no_child(const cJSON *parent, const char *step, Error *error) {
    Suggestion suggestion = {.word = step};
    const char *group = NULL;
    for (const cJSON *child = parent->child; child; child = child->next) {
        const char *name = name_of(parent, child);
        if (name)
            suggestion_offer(&suggestion, name);
        if (name && cJSON_HasObjectItem(child, "generate") &&
            strncmp(step, name, strlen(name)) == 0 && step[strlen(name)] == '_')
            group = name;
    }
    const char *list = parent->string ? parent->string : "the list";
    if (group)
        return FAIL(error, "\"%s\" is generated; only its group, \"%s\", can be set", step, group);
    if (suggestion.nearest && !strchr("[0123456789", *step))
        return FAIL(error, "there is no \"%s\" in %s; the nearest name is \"%s\"", step, list,
                    suggestion.nearest);
    return FAIL(error, "there is no \"%s\" in %s, which has %d items, counted from 0", step, list,
                cJSON_GetArraySize(parent));
}

static void set_preset(cJSON *material, const char *name) {
    as_override(cJSON_AddStringToObject(material, "preset", name));
}

// What the schema says of a node: the keys that it may have, or that each of its items may.
typedef struct {
    const FieldTable *table; // NULL if it has none
    bool has_items, is_known;
} SchemaNode;

// Where a path leads, and the outermost node that was added on the way, if any.
typedef struct {
    cJSON *parent, *node;
    cJSON *added_parent, *added;
    SchemaNode schema;
} Destination;

// A new key goes in quotes if it holds a dot or starts with a digit. Returns whether it was so.
static bool resolve_quoted_step(Destination *to, const char **path) {
    const char *end = **path == '"' ? strchr(*path + 1, '"') : NULL;
    if (!end || end == *path + 1 || !is_step_end(end[1]) || !cJSON_IsObject(to->parent))
        return false;
    char *key = text_format("%.*s", (int)(end - *path - 1), *path + 1);
    to->node = cJSON_GetObjectItemCaseSensitive(to->parent, key);
    if (!to->node) {
        to->node = as_override(cJSON_AddObjectToObject(to->parent, key));
        to->added_parent = to->added ? to->added_parent : to->parent;
        to->added = to->added ? to->added : to->node;
    }
    free(key);
    *path = end + 1;
    return true;
}

// Takes one step, and adds the key if it is missing: reading the scene will say if it is valid.
static bool resolve_step(Destination *to, const char **path, Error *error) {
    cJSON *parent = to->parent, **child = &to->node;
    *child = match_named_child(parent, path);
    if (!*child && cJSON_IsArray(parent))
        *child = match_indexed_child(parent, path);
    if (*child || resolve_quoted_step(to, path))
        return true;
    size_t length = **path ? 1 + strcspn(*path + 1, ".[") : 0;
    char *step = text_format("%.*s", (int)length, *path);
    *path += length;
    // A misspelt material would otherwise become a new one that nothing uses.
    bool within_material = **path && parent->string && strcmp(parent->string, "materials") == 0;
    bool ok = true;
    if (!length || *step == '.')
        ok = FAIL(error, "a key is missing from the path");
    else if (cJSON_IsArray(parent) || (within_material && !preset_named(step)))
        ok = fail_no_child(parent, step, error);
    else if (strchr("[0123456789", *step) && parent->string && !parent->child &&
             strcmp(parent->string, "types") != 0) // a trajectory's are often named by numbers
        ok = FAIL(error, "the scene does not give \"%s\", so set the whole of it, as a list",
                  parent->string);
    else
        *child = as_override(cJSON_AddObjectToObject(parent, step));
    if (ok && !to->added) {
        to->added_parent = parent;
        to->added = *child;
    }
    if (ok && within_material)
        set_preset(*child, step);
    free(step);
    return ok;
}

static void replace(cJSON *parent, cJSON *old, cJSON *new) {
    cJSON_free(new->string);
    new->string = old->string;
    old->string = NULL;
    cJSON_ReplaceItemViaPointer(parent, old, new);
}

// Such as "material" or "tile_material".
static bool names_material(const char *key) {
    const char *underscore = strrchr(key, '_');
    return strcmp(underscore ? underscore + 1 : key, "material") == 0;
}

// A body that names its material gets its own copy, so that a change stays with that body.
static cJSON *with_own_material(const cJSON *scene, cJSON *parent, cJSON *node) {
    if (!cJSON_IsString(node) || !node->string || !names_material(node->string))
        return node;
    const cJSON *materials = cJSON_GetObjectItemCaseSensitive(scene, "materials");
    const cJSON *named = cJSON_GetObjectItemCaseSensitive(materials, node->valuestring);
    if (!named && !preset_named(node->valuestring))
        return node;
    cJSON *copy = named ? cJSON_Duplicate(named, true) : cJSON_CreateObject();
    if (!named)
        set_preset(copy, node->valuestring);
    if (json_override_tag(node))
        copy->valueint = node->valueint; // the override that named it still counts
    replace(parent, node, copy);
    return copy;
}

static SchemaNode child_schema(SchemaNode parent, const cJSON *object, const cJSON *child) {
    const FieldTable *table = parent.table;
    if (parent.has_items)
        return (SchemaNode){table,
                            .is_known = child->child || json_line(child) != JSON_FROM_OVERRIDE};
    const Field *field = table && child->string ? fields_find(table, object, child->string) : NULL;
    if (!field)
        return (SchemaNode){0};
    bool is_list =
        field->kind == FIELD_LIST && (!(field->flags & SINGULAR) || cJSON_IsArray(child));
    return (SchemaNode){field->table, is_list || field->kind == FIELD_MAP, true};
}

static bool resolve_path(cJSON *scene, const char *path, Destination *to, Error *error) {
    *to = (Destination){.parent = scene, .schema = {&SCENE_TABLE}};
    const char *rest = path;
    for (int depth = 0; depth < MAX_NESTING; depth++) {
        if (!resolve_step(to, &rest, error))
            return false;
        to->schema = child_schema(to->schema, to->parent, to->node);
        if (!*rest)
            return true;
        to->parent = with_own_material(scene, to->parent, to->node);
        if (!cJSON_IsObject(to->parent) && !cJSON_IsArray(to->parent))
            return FAIL(error, "%.*s is a single value, with no parts to set", (int)(rest - path),
                        path);
        rest += *rest == '.';
    }
    return FAIL(error, "too deeply nested");
}

// A key that resolve_step has just added, and that no scene has there. Null is left in its place,
// for the reader to refuse with a suggestion.
static bool is_misspelt(const cJSON *node, SchemaNode schema) {
    return cJSON_IsObject(node) && !node->child && json_line(node) == JSON_FROM_OVERRIDE &&
           node->string && !schema.is_known;
}

bool override_apply(cJSON *scene, const char *assignment, int tag, OverrideOutcome *outcome,
                    Error *error) {
    const char *equals = strchr(assignment, '=');
    if (text_utf8_valid_length((const uint8_t *)assignment, strlen(assignment)) !=
        strlen(assignment))
        return FAIL(error, "--set: this is not UTF-8 text");
    if (!equals)
        return FAIL(error, "--set %s: expected PATH=VALUE, such as time.duration=2", assignment);
    char *path = text_format("%.*s", (int)(equals - assignment), assignment);
    cJSON *value = NULL;
    Destination to;
    bool ok = parse_value(equals + 1, tag, &value, error) && resolve_path(scene, path, &to, error);
    free(path);
    if (ok && cJSON_IsNull(value) && !is_misspelt(to.node, to.schema)) {
        // An empty object that was added on the way could itself turn something on, as `cut` does.
        *outcome = to.added ? OVERRIDE_NOTHING_TO_REMOVE : OVERRIDE_REMOVED;
        cJSON_Delete(to.added ? cJSON_DetachItemViaPointer(to.added_parent, to.added)
                              : cJSON_DetachItemViaPointer(to.parent, to.node));
    } else if (ok) {
        *outcome = OVERRIDE_SET;
        replace(to.parent, to.node, value);
        value = NULL;
    }
    cJSON_Delete(value);
    return ok || FAIL_PREFIXED(error, "--set %.300s: ", assignment);
}

bool override_key_exists(const cJSON *scene, const char *assignment) {
    char *path = text_format("%.*s", (int)strcspn(assignment, "="), assignment);
    const char *rest = path;
    const cJSON *node = match_named_child(scene, &rest);
    while (node && *rest) {
        rest += *rest == '.';
        node = match_named_child(node, &rest);
    }
    free(path);
    return node;
}
