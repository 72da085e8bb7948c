// The scene's lights, or the default ones, as KHR_lights_punctual has them.
#include "render/scene/lights.h"
#include "tools/export/exporter.h"

// Of light at 555 nm. Blender divides by it.
#define LUMENS_PER_WATT 683

static void add_cone(cJSON *light, double inner, double outer) {
    cJSON *spot = cJSON_AddObjectToObject(light, "spot");
    outer = scalar_min(outer, PI / 2 - 1e-6);
    cJSON_AddNumberToObject(spot, "innerConeAngle", scalar_min(inner, 0.999 * outer));
    cJSON_AddNumberToObject(spot, "outerConeAngle", outer);
}

// An intensity of 1 is an irradiance of pi. An area light becomes a spot that fades to its horizon.
static uint32_t add_light(Exporter *exporter, const RenderLight *light, const char *name,
                          LightUnits units) {
    bool is_sun = light->kind == LIGHT_SUN, is_area = light->kind == LIGHT_AREA;
    double peak = vec3_max_component(vec3_from(light->color));
    cJSON *json = cJSON_CreateObject();
    json_add_string(json, "name", name);
    json_add_string(json, "type",
                    is_sun                            ? "directional"
                    : is_area || light_is_spot(light) ? "spot"
                                                      : "point");
    if (peak > 0)
        cJSON_AddItemToObject(json, "color",
                              json_vector(vec3_div(vec3_from(light->color), vec3_splat(peak))));
    cJSON_AddNumberToObject(json, "intensity",
                            PI * peak * (units == LIGHT_UNITS_STANDARD ? LUMENS_PER_WATT : 1) *
                                (is_sun ? 1 : exporter->metres * exporter->metres));
    if (is_area)
        add_cone(json, 0, PI / 2);
    else if (light_is_spot(light))
        add_cone(json, light_cone_angles(light).inner, light_cone_angles(light).outer);
    exporter->has_area_lights |= is_area;
    return glb_add(&exporter->glb, GLTF_LIGHTS, json);
}

// A sun has no place, but is put where it is easy to find.
static Pose light_pose(const Exporter *exporter, const RenderLight *light) {
    const View *home = &exporter->animation.reference_view;
    Vec3 position = vec3_from(light->position), forward = vec3_from(light->normal);
    if (light->kind == LIGHT_SUN) {
        forward = vec3_negate(position);
        position =
            vec3_add_scaled(home->position, vec3_add(home->forward, position), home->distance);
    }
    forward = vec3_is_zero(forward) ? vec3_negate(home->world_up) : vec3_normalize(forward);
    return exporter_place(exporter, position, forward, vec3_perpendicular(forward));
}

bool export_lights(Exporter *exporter, LightUnits units, Error *error) {
    const RenderScene *render_scene = &exporter->render_scene;
    Interpolator start = {0};
    RenderLights lights = {0};
    bool ok = interpolator_read_keyframe(&start, exporter->run, 0, error);
    lights_build(&lights, render_scene->scene, &render_scene->home_view, vec3_splat(0));
    lights_add_map_suns(&lights, &render_scene->environment);
    if (ok)
        lights_add_indoor_light(&lights, render_scene, &start.frame, vec3_splat(0));
    for (size_t i = 0; i < lights.count; i++) {
        char *name = text_format("lights.%zu", i);
        cJSON *node =
            node_new(name, (Placement){light_pose(exporter, &lights.items[i]), vec3_splat(1)});
        cJSON_AddNumberToObject(glb_extend(&exporter->glb, node, "KHR_lights_punctual"), "light",
                                add_light(exporter, &lights.items[i], name, units));
        ARRAY_PUSH(exporter->extras, glb_add(&exporter->glb, GLTF_NODES, node));
        free(name);
    }
    free(lights.items);
    interpolator_free(&start);
    return ok;
}
