#include "run/shapes.h"

#include "io/mesh/mesh_read.h"
#include "run/asset_resolver.h"
#include "scene/build/build_shapes.h"

// The reader gets a copy, as the file's own bytes are still to be hashed and stored.
static bool read_mesh(void *search, const char *file, Mesh *mesh, Error *error) {
    Asset *asset;
    if (!named_file_fetch(search, file, &asset, error))
        return false;
    Bytes content = {0};
    ARRAY_COPY(content, asset->content);
    bool ok = mesh_read(&content, asset_whereabouts(asset), mesh, error);
    free(content.items);
    return ok;
}

bool shapes_complete_scene(Input *input, const InputRequest *request, Error *error) {
    FileSearch search = {input, request->overrides.count > 0};
    bool ok =
        scene_build_shapes(&input->scene, &(MeshSource){read_mesh, &search, request->pool}, error);
    file_search_free(&search);
    return ok || FAIL_PREFIXED(error, "%s: ", input->name);
}

static bool suits_entry(const Body *body, const BodyDesc *entry) {
    if (!SHAPE_TRAITS[body->shape.kind].has_data &&
        !body->soft) // an imported one may have any entry
        return SHAPE_TRAITS[body->shape.kind].is_basic || vec3_min_component(body->shape.half) > 0;
    return body->shape.kind == entry->shape && body->soft == (entry->soft != NULL) &&
           vec3_max_component(body->shape.half) > 0;
}

bool shapes_complete_model(Input *input, Error *error) {
    const Scene *scene = &input->scene;
    for (size_t id = 0; id < input->model.bodies.count; id++) {
        Body *body = &input->model.bodies.items[id];
        if (body->entry >= scene->entries.count ||
            !suits_entry(body, &scene->entries.items[body->entry]))
            return FAIL(error, "%s: damaged: body %zu is not in its scene", input->name, id);
        if (SHAPE_TRAITS[body->shape.kind].has_data)
            body->shape.shape_data = scene->entries.items[body->entry].shape_data;
    }
    for (size_t i = 0; i < input->model.joints.count; i++)
        if (input->model.joints.items[i].desc_index >= scene->joints.count)
            return FAIL(error, "%s: damaged: joint %zu is not in its scene", input->name, i);
    return true;
}
