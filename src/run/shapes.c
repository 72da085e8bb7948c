#include "run/shapes.h"

#include "io/mesh/mesh_read.h"
#include "run/asset_resolver.h"
#include "scene/build/build_shapes.h"

// The reader gets a copy, as the file's own bytes are still to be hashed and stored.
static bool read_mesh(void *resolver, const char *file, bool needs_faces, Mesh *mesh,
                      Error *error) {
    Asset *asset;
    if (!asset_resolver_fetch(resolver, file, &asset, error))
        return false;
    Bytes content = {0};
    ARRAY_COPY(content, asset->content);
    bool ok = (needs_faces ? mesh_read : mesh_read_points)(&content, asset_display_name(asset),
                                                           mesh, error);
    free(content.items);
    return ok;
}

bool shapes_load(Source *source, const SourceRequest *request, Error *error) {
    AssetResolver resolver = {source, request->overrides.count > 0};
    bool ok = scene_build_shapes(&source->desc.scene,
                                 &(MeshSource){read_mesh, &resolver, request->pool}, error);
    asset_resolver_free(&resolver);
    return ok || FAIL_PREFIXED(error, "%s: ", source->desc.name);
}

static bool matches_desc(const Body *body, const BodyDesc *body_desc) {
    if (body->driven && !body_desc->drive)
        return false;
    // An imported body of a primitive shape may have any description.
    if (!SHAPE_TRAITS[body->shape.kind].has_data && !body->soft)
        return SHAPE_TRAITS[body->shape.kind].is_basic || vec3_min_component(body->shape.half) > 0;
    return body->shape.kind == body_desc->shape && body->soft == (body_desc->soft != NULL) &&
           vec3_max_component(body->shape.half) > 0;
}

bool shapes_bind_model(Source *source, Error *error) {
    const Scene *scene = &source->desc.scene;
    for (size_t id = 0; id < source->desc.model.bodies.count; id++) {
        Body *body = &source->desc.model.bodies.items[id];
        if (body->desc_index >= scene->body_descs.count ||
            !matches_desc(body, &scene->body_descs.items[body->desc_index]))
            return FAIL(error, "%s: damaged: body %zu is not in its scene", source->desc.name, id);
        if (SHAPE_TRAITS[body->shape.kind].has_data)
            body->shape.shape_data = scene->body_descs.items[body->desc_index].shape_data;
    }
    for (size_t i = 0; i < source->desc.model.joints.count; i++)
        if (source->desc.model.joints.items[i].desc_index >= scene->joints.count)
            return FAIL(error, "%s: damaged: joint %zu is not in its scene", source->desc.name, i);
    return true;
}
