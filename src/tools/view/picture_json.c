#include "tools/view/picture_json.h"

#include "core/base/text_decode.h"
#include "tools/view/state/state_camera.h"

static void add_vector(cJSON *object, const char *key, Vec3 vector) {
    cJSON_AddItemToObject(object, key,
                          isfinite(vec3_length(vector)) ? json_vector(vector) : cJSON_CreateNull());
}

static cJSON *body_json(const ShownBody *body, const Shot *shot) {
    if (!body->exists)
        return cJSON_CreateNull();
    cJSON *json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "id", body->id);
    json_add_string(json, "name", body->name);
    json_add_string(json, "shape", SHAPE_NAMES[body->shape]);
    cJSON_AddBoolToObject(json, "fixed", body->is_fixed);
    cJSON_AddBoolToObject(json, "copy", body->is_copy);
    add_vector(json, "position", body->position);
    add_vector(json, "velocity", body->velocity);
    cJSON_AddNumberToObject(json, "speed", body->speed);
    cJSON_AddNumberToObject(json, "mass", body->is_mass_assumed ? NAN : body->mass);
    add_vector(json, "size", body->size);
    cJSON_AddNumberToObject(json, "radius", body->bounding_radius);
    cJSON *units = cJSON_AddObjectToObject(json, "units");
    json_add_string(units, "length", body->units.length);
    json_add_string(units, "velocity", body->units.velocity);
    json_add_string(units, "mass", body->units.is_si ? "kg" : NULL);
    cJSON *screen = cJSON_AddObjectToObject(json, "screen");
    cJSON_AddNumberToObject(screen, "x", body->x / shot->width);
    cJSON_AddNumberToObject(screen, "y", body->y / shot->height);
    cJSON_AddNumberToObject(screen, "radius", body->radius / shot->height);
    return json;
}

static cJSON *camera_json(const Picture *picture) {
    const View *view = &picture->view;
    CameraPose pose = picture->pose;
    pose.height = 2 * view->half_height * view->distance;
    return state_camera_pose_json(pose, view->orthographic);
}

// `text` is valid UTF-8.
static char *escape_to_ascii(const Bytes *text) {
    Bytes ascii = {0};
    for (size_t at = 0; at < text->count;) {
        size_t length = text_utf8_char_length(text->items + at, text->count - at);
        unsigned code = text->items[at++] & (length > 1 ? 0x7fu >> length : 0x7f);
        for (; length > 1; length--)
            code = code << 6 | (text->items[at++] & 0x3f);
        if (code > 0xffff)
            text_append(&ascii, "\\u%04x\\u%04x", 0xd7c0 + (code >> 10), 0xdc00 | (code & 0x3ff));
        else if (code >= 0x7f)
            text_append(&ascii, "\\u%04x", code);
        else
            text_append(&ascii, "%c", (char)code);
    }
    return (char *)ascii.items;
}

char *picture_json_header(const Picture *picture, const Shot *shot, long revision) {
    cJSON *json = cJSON_CreateObject();
    json_add_string(json, "quality", STATE_QUALITY_NAMES[picture->quality]);
    cJSON_AddBoolToObject(json, "provisional", picture->is_provisional);
    cJSON_AddNumberToObject(json, "revision", (double)revision);
    cJSON_AddNumberToObject(json, "frame", (double)picture->frame);
    cJSON_AddNumberToObject(json, "frames", (double)picture->frames);
    cJSON_AddNumberToObject(json, "time", picture->time);
    cJSON_AddItemToObject(json, "camera", camera_json(picture));
    cJSON_AddItemToObject(json, "body", body_json(&picture->marked, shot));
    Bytes text = {0};
    json_print_and_delete(json, JSON_COMPACT, &text);
    char *header = escape_to_ascii(&text);
    free(text.items);
    return header;
}

cJSON *picture_json_pick(const Pick *pick, const Shot *shot) {
    cJSON *json = cJSON_CreateObject();
    cJSON_AddItemToObject(json, "body", body_json(&pick->body, shot));
    add_vector(json, "point", pick->point);
    cJSON_AddNumberToObject(json, "depth", pick->depth);
    return json;
}

cJSON *picture_json_extent(Aabb3d extent) {
    cJSON *json = cJSON_CreateObject();
    add_vector(json, "min", extent.min);
    add_vector(json, "max", extent.max);
    return json;
}
