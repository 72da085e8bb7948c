#include "run/shapes.h"

#include "core/base/path.h"
#include "run/model_references.h"
#include "scene/build/build_shapes.h"
#include "scene/trajectory.h"

typedef struct {
    AssetResolver resolver;
    const Progress *progress;
} ModelLoader;

// The first releases ignored an OBJ's UVs and colours, and their keyframes must look as they did.
// So later keyframes hold a mark, as a file of this name.
static bool settle_obj_attributes(AssetResolver *resolver, const char *name, bool is_stored,
                                  MeshFile *file, Error *error) {
    Mesh *mesh = &file->mesh;
    if (!path_has_extension(name, ".obj") ||
        !(mesh->uvs[0].count || mesh->colors.count || file->materials.count))
        return true;
    char *mark_name = text_format("%s#attributes", name);
    Asset *mark;
    bool ok = asset_resolver_find(resolver, mark_name, &mark, error);
    if (ok && !mark && !is_stored) {
        mark = asset_resolver_add(resolver, (Asset){.name = mark_name});
        bytes_append(&mark->content, "1", 1);
        return true;
    }
    if (ok && !mark)
        mesh->uvs[0].count = mesh->colors.count = mesh->materials.count = file->materials.count = 0;
    free(mark_name);
    return ok;
}

// Normals count, since a ball rolls on the surface that they describe. A file may be read twice,
// for a hull and for a mesh.
static void record_hashes(Asset *model, const Mesh *mesh, Hash references) {
    const Hash parts[] = {
        model->geometry_hash,
        hash_bytes(mesh->points.items, mesh->points.count * sizeof(Vec3)),
        hash_bytes(mesh->triangles.items, mesh->triangles.count * sizeof(Triangle)),
        hash_bytes(mesh->normals.items, mesh->normals.count * sizeof(Float3)),
    };
    model->geometry_hash = hash_bytes(parts, sizeof parts);
    model->references_hash = hash_combine(model->references_hash, references);
}

// The reader gets a copy, as the file's own bytes are still to be hashed and stored.
static bool read_model(void *context, const char *name, MeshUse use, MeshFile *file, Error *error) {
    ModelLoader *loader = context;
    Asset *asset;
    if (!asset_resolver_fetch(&loader->resolver, name, &asset, error))
        return false;
    ModelReferences references = {&loader->resolver, asset->name, asset->path, loader->progress};
    MeshReferences callbacks = model_references_callbacks(&references);
    Bytes content = {0};
    ARRAY_COPY(content, asset->content);
    bool ok = mesh_read(&content, asset_display_name(asset), use, &callbacks, file, error) &&
              settle_obj_attributes(&loader->resolver, name, !references.path, file, error);
    if (ok) // the assets may have moved
        record_hashes(assets_named(&loader->resolver.source->desc.assets, name), &file->mesh,
                      references.hash);
    free(content.items);
    model_references_free(&references);
    return ok;
}

bool shapes_load(Source *source, const SourceRequest *request, const Progress *progress,
                 Error *error) {
    ModelLoader loader = {{source, request->overrides.count > 0}, progress};
    bool ok = scene_build_shapes(&source->desc.scene,
                                 &(MeshSource){read_model, &loader, request->pool}, error);
    asset_resolver_free(&loader.resolver);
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
    for (size_t id = 0; id < model_whole_count(&source->desc.model); id++) {
        Body *body = &source->desc.model.bodies.items[id];
        if (body->desc_index >= scene->body_descs.count ||
            !matches_desc(body, &scene->body_descs.items[body->desc_index]) ||
            (trajectory_desc_is_mesh(scene, body->desc_index) &&
             !SHAPE_TRAITS[body->shape.kind].has_data))
            return FAIL(error, "%s: damaged: body %zu is not in its scene", source->desc.name, id);
        if (SHAPE_TRAITS[body->shape.kind].has_data)
            body->shape.shape_data = scene->body_descs.items[body->desc_index].shape_data;
    }
    for (size_t i = 0; i < source->desc.model.joints.count; i++)
        if (source->desc.model.joints.items[i].desc_index >= scene->joints.count)
            return FAIL(error, "%s: damaged: joint %zu is not in its scene", source->desc.name, i);
    return true;
}
