#include "cli/options/meshes.h"

#include "core/base/text.h"
#include "core/model/display.h"
#include "io/json/json.h"

#include <unistd.h>

// "NAME=VALUE", or a value for every mesh.
typedef struct {
    const char *name, *value;
    int name_length;
} NamedValue;

static NamedValue split_name(const char *text) {
    const char *equals = strchr(text, '=');
    return equals && equals > text && access(text, F_OK) != 0
               ? (NamedValue){text, equals + 1, (int)(equals - text)}
               : (NamedValue){EVERY_MESH, text, 1};
}

static bool add_key(TextList *sets, NamedValue named, const char *key, cJSON *value) {
    char *path = text_format("display.meshes.\"%.*s\".%s", named.name_length, named.name, key);
    ARRAY_PUSH(*sets, json_assignment(path, value));
    free(path);
    return true;
}

static bool read_vector(const char *text, Vec3 *vector) {
    return option_take_number(&text, &vector->x) && option_take_char(&text, ',') &&
           option_take_number(&text, &vector->y) && option_take_char(&text, ',') &&
           option_take_number(&text, &vector->z) && !*text;
}

bool option_parse_mesh(const Option *option, const char *text, void *member, Error *error) {
    (void)option;
    NamedValue named = split_name(text);
    return *named.value ? add_key(member, named, "file", cJSON_CreateString(named.value))
                        : FAIL(error, "a model, such as car.glb or link1=link1.stl");
}

bool option_parse_mesh_scale(const Option *option, const char *text, void *member, Error *error) {
    (void)option;
    NamedValue named = split_name(text);
    double scale;
    return option_take_number(&named.value, &scale) && !*named.value && scale > 0
               ? add_key(member, named, "scale", cJSON_CreateNumber(scale))
               : FAIL(error, "a number above 0, such as 0.001 or link1=0.001");
}

bool option_parse_mesh_offset(const Option *option, const char *text, void *member, Error *error) {
    (void)option;
    NamedValue named = split_name(text);
    Vec3 offset;
    return read_vector(named.value, &offset)
               ? add_key(member, named, "offset", json_vector(offset))
               : FAIL(error, "x,y,z, such as 0,0,-0.3 or car=1.4,0,0");
}

bool option_parse_mesh_rotation(const Option *option, const char *text, void *member,
                                Error *error) {
    (void)option;
    NamedValue named = split_name(text);
    Vec3 degrees;
    if (!read_vector(named.value, &degrees))
        return FAIL(error, "roll,pitch,yaw in degrees, such as 90,0,90 or car=0,0,180");
    Quat turn = QUAT_IDENTITY;
    for (int axis = 0; axis < 3; axis++)
        turn = quat_mul(quat_from_turns(vec3_axis(axis), fmod(vec3_at(degrees, axis), 360) / 360),
                        turn);
    Vec3 axis = quat_vector_part(turn);
    // A whole turn, unlike none, overrules the rotation that all meshes have.
    double angle = vec3_is_zero(axis) ? 360 : scalar_atan2(vec3_length(axis), turn.w) * 360 / PI;
    cJSON *rotation = cJSON_CreateObject();
    cJSON_AddItemToObject(rotation, "axis",
                          json_vector(vec3_is_zero(axis) ? vec3_axis(1) : vec3_normalize(axis)));
    cJSON_AddNumberToObject(rotation, "degrees", angle);
    return add_key(member, named, "rotation", rotation);
}
