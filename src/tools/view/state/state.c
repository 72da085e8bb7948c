// Reads and checks the page's state, by field tables like the scene's.
#include "tools/view/state/state.h"

#include "core/base/text_decode.h"
#include "scene/schema/schema_macros.h"

#define STATE_NAME "request"

const char *const STATE_BACKGROUND_NAMES[] = {"sky", "transparent", "white", "studio", NULL};
const char *const STATE_CUT_NAMES[] = {"x", "y", "z", "auto", "none", NULL};
const char *const STATE_QUALITY_NAMES[] = {"quick", "draft", "final", NULL};

// Some fields are of kinds that a scene has none of.
typedef struct {
    ViewState state;
    const cJSON *size, *point, *color_by, *select;
} StateFields;

// Beyond this ratio of its distance from the origin to its size, a view is lost in rounding.
#define MAX_POSE_RATIO 1e10

static bool check_pose(const void *value, const JsonLocation *location, Error *error) {
    const StatePose *pose = value;
    double distance = vec3_distance(pose->position, pose->look_at);
    return (distance >= MIN_VIEW_SIZE && distance * MAX_POSE_RATIO >= vec3_length(pose->look_at)) ||
           FAIL_AT(location, error, "\"position\" and \"look_at\" are the same point");
}

// clang-format off
#define OWNER StatePose
static const Field POSE_FIELDS[] = {
    {KEY("time", NUMBER, time, LOOK, "the time in the run, s"), RANGE(0, 1e12)},
    {KEY("position", VECTOR, position, REQUIRED, "where the camera is"), VIEW_POINT_RANGE},
    {KEY("look_at", VECTOR, look_at, REQUIRED, "the point in the picture's middle"), VIEW_POINT_RANGE},
    {KEY("up", VECTOR, up, NONZERO, "the direction that is up"), SIGNED_RANGE},
    {KEY("projection", CHOICE, projection, LOOK, "the kind of view"), NAMES("perspective", "orthographic")},
    {KEY("fov", NUMBER, fov, LOOK, "the vertical field of view, degrees"), RANGE(0.001, 179)},
    {KEY("view_height", NUMBER, height, LOOK, "of an orthographic picture"), RANGE(0, MAX_VIEW_SIZE)},
};
static const FieldTable POSE_TABLE = TABLE(POSE_FIELDS, check_pose, .time = NAN, .up = UNSET_VECTOR,
                                           .projection = STATE_UNSET, .fov = NAN, .height = NAN);
#undef OWNER

#define OWNER StateCut
static const Field CUT_FIELDS[] = {
    {KEY("axis", CHOICE, axis, REQUIRED, "the plane's normal"), .choices = STATE_CUT_NAMES},
    {KEY("at", NUMBER, at, LOOK, "where it crosses that axis"), VIEW_POINT_RANGE},
    {KEY("flip", BOOL, flip, LOOK, "whether the far side goes")},
};
static const FieldTable CUT_TABLE = TABLE(CUT_FIELDS, NULL, .at = NAN);
#undef OWNER

#define OWNER StateFields
static const Field STATE_FIELDS[] = {
    {KEY("tab", NUMBER, state.tab, LOOK, "the page's own number"), RANGE(0, 1e16)},
    {KEY("frame", INTEGER, state.frame, LOOK, "of the film"), RANGE(0, MAX_FRAMES)},
    {KEY("time", NUMBER, state.time, LOOK, "in the run, s"), RANGE(-1e30, 1e30)},
    {KEY("size", JSON, size, LOOK, "of the picture")},
    {KEY("scale", NUMBER, state.scale, LOOK, "of that size, for all but the final picture"), RANGE(0.001, 1)},
    {KEY("camera", OPTIONAL, state.camera, LOOK, "a still camera"), .table = &POSE_TABLE},
    {KEY("path", LIST, state.path, LOOK, "a moving camera's keys"), .table = &POSE_TABLE},
    {KEY("follow", NAME, state.follow, LOOK, "the body to travel with")},
    {KEY("focus", NUMBER_OR_NAME, state.focus, LOOK, "the body or distance that is sharp"), VIEW_SIZE_RANGE},
    {KEY("mode", CHOICE, state.mode, LOOK, "the lighting model"), .choices = MODE_NAMES},
    {KEY("background", CHOICE, state.background, LOOK, "what is behind"), .choices = STATE_BACKGROUND_NAMES},
    {KEY("color_by", JSON, color_by, LOOK, "an expression")},
    {KEY("select", JSON, select, LOOK, "an expression")},
    {KEY("cut", OPTIONAL, state.cut, LOOK, "a cutting plane"), .table = &CUT_TABLE},
    {KEY("body", INTEGER, state.body, LOOK, "the id of a body to describe"), RANGE(0, INT32_MAX)},
    {KEY("quality", CHOICE, state.quality, LOOK, "of the picture"), .choices = STATE_QUALITY_NAMES},
    {KEY("point", JSON, point, LOOK, "where to pick")},
};
static const FieldTable STATE_TABLE =
    TABLE(STATE_FIELDS, NULL, .state = {.frame = STATE_UNSET, .time = NAN, .width = STATE_UNSET,
                                        .height = STATE_UNSET, .mode = STATE_UNSET, .background = STATE_UNSET,
                                        .body = STATE_UNSET, .x = NAN, .y = NAN});
#undef OWNER
// clang-format on

static void remove_nulls(cJSON *node) {
    for (cJSON *child = node->child, *next; child; child = next) {
        next = child->next;
        if (cJSON_IsNull(child) && child->string)
            cJSON_Delete(cJSON_DetachItemViaPointer(node, child));
        else
            remove_nulls(child);
    }
}

static void spell_out_no_cut(cJSON *tree) {
    if (!cJSON_IsFalse(cJSON_GetObjectItemCaseSensitive(tree, "cut")))
        return;
    cJSON *cut = cJSON_CreateObject();
    json_add_string(cut, "axis", STATE_CUT_NAMES[CUT_NONE]);
    cJSON_ReplaceItemInObjectCaseSensitive(tree, "cut", cut);
}

static bool read_pair(const cJSON *node, double min, double max, double pair[2]) {
    bool ok = cJSON_IsArray(node) && cJSON_GetArraySize(node) == 2;
    for (int i = 0; ok && i < 2; i++) {
        pair[i] = cJSON_GetNumberValue(cJSON_GetArrayItem(node, i));
        ok = pair[i] >= min && pair[i] <= max;
    }
    return ok;
}

static bool read_size(const JsonLocation *root, ViewState *state, Error *error) {
    JsonLocation at = location_of_key(root, "size");
    double size[2];
    if (!at.node)
        return true;
    if (!read_pair(at.node, MIN_STATE_SIDE, MAX_STATE_SIDE, size) || size[0] != floor(size[0]) ||
        size[1] != floor(size[1]) || size[0] * size[1] > MAX_STATE_PIXELS)
        return FAIL_AT(&at, error,
                       "expected two whole numbers from %d to %d, which make at most %d pixels",
                       MIN_STATE_SIDE, MAX_STATE_SIDE, MAX_STATE_PIXELS);
    state->width = (int)size[0];
    state->height = (int)size[1];
    return true;
}

static bool read_point(const JsonLocation *root, ViewState *state, Error *error) {
    JsonLocation at = location_of_key(root, "point");
    double point[2] = {NAN, NAN};
    if (at.node && !read_pair(at.node, 0, 1, point))
        return FAIL_AT(&at, error, "expected two numbers from 0 to 1");
    state->x = point[0];
    state->y = point[1];
    return true;
}

// It goes into commands that are pasted into a terminal, so it has no control characters.
static bool read_expression(const JsonLocation *root, const char *key, const char **expression,
                            Arena *arena, Error *error) {
    JsonLocation at = location_of_key(root, key);
    const char *text = cJSON_GetStringValue(at.node);
    size_t length = 0;
    while (text && (unsigned char)text[length] >= ' ' && text[length] != '\x7f')
        length++;
    if (at.node && (!text || text[length] || length > MAX_STATE_EXPRESSION_BYTES))
        return FAIL_AT(&at, error, "expected an expression of at most %d bytes, on one line",
                       MAX_STATE_EXPRESSION_BYTES);
    *expression = text ? arena_copy_text(arena, text, length) : NULL;
    return true;
}

static int compare_times(const void *a, const void *b) {
    double first = ((const StatePose *)a)->time, second = ((const StatePose *)b)->time;
    return (first > second) - (first < second);
}

static bool sort_path(const JsonLocation *root, ViewState *state, Error *error) {
    JsonLocation at = location_of_key(root, "path");
    StatePose *keys = state->path.items;
    if (state->path.count > MAX_STATE_PATH_KEYS)
        return FAIL_AT(&at, error, "more than the limit of %d keys", MAX_STATE_PATH_KEYS);
    for (size_t i = 0; i < state->path.count; i++)
        if (isnan(keys[i].time))
            return FAIL_AT(&at, error, "each key needs a \"time\"");
    if (state->path.count)
        qsort(keys, state->path.count, sizeof *keys, compare_times);
    for (size_t i = 1; i < state->path.count; i++)
        if (keys[i].time == keys[i - 1].time)
            return FAIL_AT(&at, error, "two keys have the time %g", keys[i].time);
    return true;
}

static bool read_tree(cJSON *tree, ViewState *state, Error *error) {
    JsonLocation root = {.node = tree, .key = STATE_NAME};
    if (!cJSON_IsObject(tree))
        return FAIL_AT(&root, error, "expected an object, {...}");
    remove_nulls(tree);
    spell_out_no_cut(tree);
    StateFields fields;
    Arena arena = {0};
    bool ok = fields_read(&STATE_TABLE, &root, &fields, &arena, error);
    *state = fields.state;
    state->arena = arena;
    return ok && read_size(&root, state, error) && read_point(&root, state, error) &&
           read_expression(&root, "color_by", &state->color_by, &state->arena, error) &&
           read_expression(&root, "select", &state->select, &state->arena, error) &&
           sort_path(&root, state, error);
}

bool view_state_read(ViewState *state, Bytes *text, Error *error) {
    *state = (ViewState){0};
    cJSON *tree = NULL;
    bool ok = (text->count <= MAX_STATE_BYTES ||
               FAIL(error, STATE_NAME ": larger than the limit of %d bytes", MAX_STATE_BYTES)) &&
              text_decode(text, STATE_NAME, error) &&
              json_parse((char *)text->items, STATE_NAME, &tree, error) &&
              read_tree(tree, state, error);
    cJSON_Delete(tree);
    return ok;
}

void view_state_free(ViewState *state) { arena_free(&state->arena); }

const char *view_state_field_at_fault(const Error *error) {
    static const char *const scene_keys[][2] = {
        {"display.select", "select"}, {"color_by", "color_by"},  {"color-by", "color_by"},
        {"camera.follow", "follow"},  {"camera.focus", "focus"}, {"camera.path", "path"},
        {"render.cut", "cut"},        {"camera", "camera"},
    };
    const char *message = error->message, *key = strstr(message, ": ");
    bool is_of_reading = key && strncmp(message, STATE_NAME ":", strlen(STATE_NAME ":")) == 0;
    for (size_t i = 0; is_of_reading && i < COUNT_OF(STATE_FIELDS); i++) {
        size_t length = strlen(STATE_FIELDS[i].key);
        if (strncmp(key + 2, STATE_FIELDS[i].key, length) == 0 && strchr(":.[", key[2 + length]))
            return STATE_FIELDS[i].key;
    }
    for (size_t i = 0; !is_of_reading && i < COUNT_OF(scene_keys); i++)
        if (strstr(message, scene_keys[i][0]))
            return scene_keys[i][1];
    return NULL;
}

int view_state_background_of(const RenderSettings *render, const Sky *sky) {
    return render->background == BACKGROUND_SKY && sky->type == SKY_STUDIO
               ? STATE_STUDIO
               : (int)render->background;
}

StateCut view_state_cut_of(const RenderSettings *render) {
    const Cut *cut = render->cut;
    if (!cut)
        return (StateCut){CUT_NONE, NAN};
    for (int axis = 0; axis < 3; axis++)
        if (fabs(vec3_at(cut->normal, axis)) == vec3_length(cut->normal))
            return (StateCut){axis, vec3_at(cut->point, axis), cut->flip};
    return (StateCut){CUT_AUTO, NAN, cut->flip};
}

bool view_state_changes_cut(const ViewState *state, const RenderSettings *render) {
    const StateCut *cut = state->cut, own = view_state_cut_of(render);
    return cut && (cut->axis != own.axis || cut->flip != own.flip ||
                   (cut->at != own.at && !(isnan(cut->at) && isnan(own.at))));
}

Cut view_state_plane_of(const StateCut *cut) {
    return cut->axis == CUT_AUTO ? (Cut){vec3_splat(NAN), vec3_splat(NAN), cut->flip}
                                 : (Cut){vec3_splat(cut->at), vec3_axis(cut->axis), cut->flip};
}
