#include "run/import_keys.h"

#include "core/base/number_text.h"
#include "io/json/json.h"
#include "io/trajectory/row_check.h"
#include "io/trajectory/snapshot.h"
#include "run/bonds/source_bonds.h"

// A run whose duration is in this range is shown in real time.
#define MIN_REAL_TIME_SECONDS 0.1
#define MAX_REAL_TIME_SECONDS 120

enum { MAX_PLANES = 100 };

// The camera and the lights find planes among the scene's entries, and not among the bodies.
static bool suggest_planes(const Import *import, TextList *keys, Error *error) {
    cJSON *list = cJSON_CreateArray();
    size_t planes = 0;
    for (size_t rank = 0;
         import->defaults.has_non_spheres && rank < import->order.count && planes <= MAX_PLANES;
         rank++) {
        const double *row = raw_first_row(&import->raw, import->order.items[rank]);
        if (row_shape(&import->raw, row).kind != SHAPE_PLANE)
            continue;
        Vec3 rotation = rotation_vector(row_orientation(&import->raw, row));
        Vec3 axis = vec3_is_zero(rotation) ? PLANE_NORMAL : vec3_normalize(rotation);
        char degrees[NUMBER_TEXT_BYTES]; // rounded, so that a right angle is 90
        snprintf(degrees, sizeof degrees, "%.12g", vec3_length(rotation) * 180 / PI);
        cJSON *plane = json_append_object(list);
        json_add_string(plane, "shape", "plane");
        cJSON_AddItemToObject(plane, "position", json_vector(row_position(row)));
        cJSON *axis_angle = cJSON_AddObjectToObject(plane, "rotation");
        cJSON_AddRawToObject(axis_angle, "degrees", degrees);
        cJSON_AddItemToObject(axis_angle, "axis", json_vector(axis));
        planes++;
    }
    if (planes)
        ARRAY_PUSH(*keys, json_assignment("trajectory.planes", list));
    else
        cJSON_Delete(list);
    return planes <= MAX_PLANES ||
           FAIL(error, "%s: more than the limit of %d planes", import->raw.name, MAX_PLANES);
}

// The power of ten that makes a film of 2 to 20 seconds, unless real time will do.
static double default_speed(double duration, bool may_be_seconds) {
    if (duration == 0 || (may_be_seconds && duration >= MIN_REAL_TIME_SECONDS * (1 - 1e-9) &&
                          duration <= MAX_REAL_TIME_SECONDS))
        return 1;
    double tens = 1;
    while (duration > 2 ? duration / tens > 20 : duration * tens < 2)
        tens *= 10;
    return duration > 2 ? tens : 1 / tens;
}

static double run_seconds(const RunClock *clock) {
    return clock->times.items[clock->times.count - 1] - clock->times.items[0];
}

// Where the snapshots come at a rate that suits a film, each is one frame.
static void suggest_playback(const Import *import, TextList *keys) {
    const RunClock *clock = &import->clock;
    double speed = import_keys_speed(import), rate = clock->rate * speed;
    bool is_film_rate =
        !clock->is_real || (rate > 23.9 && rate < 60.1 && fabs(rate - round(rate)) < 0.01);
    ARRAY_PUSH(*keys, text_format("render.fps=%.0f", is_film_rate ? rate : DEFAULT_IMPORT_FPS));
    if (speed != 1)
        ARRAY_PUSH(*keys, text_format("render.speed=%.1g", speed));
}

// A flat grid is a mere outline without the field that it carries.
static void suggest_field(const RawTrajectory *raw, TextList *keys) {
    bool is_grid = raw->source_format && strcmp(raw->source_format, "vtk") == 0 &&
                   connectivity_has(&raw->connectivity, CONNECTIVITY_FACES);
    for (size_t i = 0; is_grid && i < raw->extras.count; i++) {
        if (raw->extras.items[i].kind == EXTRA_NUMBERS) {
            ARRAY_PUSH(*keys, json_assignment("render.color_by",
                                              cJSON_CreateString(raw->extras.items[i].name)));
            return;
        }
    }
}

static void suggest_look(const Import *import, bool is_bare, TextList *keys) {
    const ImportDefaults *defaults = &import->defaults;
    const RawTrajectory *raw = &import->raw;
    bool has_floor = is_bare && !isnan(defaults->floor),
         has_colors = raw->slot[ROLE_R] || raw->slot[ROLE_COLOR];
    if (has_floor)
        ARRAY_PUSH(*keys, text_format("trajectory.floor=%.12g", defaults->floor));
    cJSON *material = cJSON_CreateObject();
    json_add_string(material, "preset", "plastic");
    // A glossy sheet would mirror the sky, and hide its own colours.
    bool has_faces = connectivity_has(&raw->connectivity, CONNECTIVITY_FACES);
    cJSON_AddNumberToObject(material, "roughness", has_faces ? 0.38 : 0.25);
    if (has_faces)
        cJSON_AddNumberToObject(material, "specular", 0.2);
    if (raw->types.names.count <= 1 && !has_colors && !import->has_elements && !defaults->is_robot)
        cJSON_AddNumberToObject(material, "variation", 0.16);
    // A pattern shows how a ball turns.
    if (raw->slot[ROLE_QW] && !defaults->has_non_spheres && !import->has_elements)
        json_add_string(cJSON_AddObjectToObject(material, "pattern"), "type", "checker");
    ARRAY_PUSH(*keys, json_assignment("trajectory.material", material));
    if (source_bonds_suit_import(import))
        ARRAY_PUSH(*keys, text_format("display.bonds={}"));
    if (defaults->is_inverted)
        ARRAY_PUSH(*keys, text_format("camera.up=[0,-1,0]"));
    if (is_bare && defaults->flat != AXIS_UNSET && !has_colors && !raw->types.names.count)
        suggest_field(raw, keys);
    if (defaults->flat != AXIS_UNSET)
        ARRAY_PUSH(*keys, text_format("trajectory.flat=%s", AXIS_NAMES[defaults->flat]));
}

double import_keys_speed(const Import *import) {
    const RunClock *clock = &import->clock;
    return clock->is_real
               ? default_speed(run_seconds(clock), !clock->unit || strcmp(clock->unit, "s") == 0)
               : 1;
}

bool import_keys_suggest(const Import *import, bool is_bare, TextList *keys, Error *error) {
    ARRAY_PUSH(*keys, text_format("trajectory.up=%s", AXIS_NAMES[import->defaults.up]));
    ARRAY_PUSH(*keys, text_format("physics.gravity=[0,0,0]"));
    suggest_look(import, is_bare, keys);
    suggest_playback(import, keys);
    return suggest_planes(import, keys, error);
}
