// The nodes of an imported surface. A part whose faces and colours never change is one mesh, with
// morph targets. Any other has a mesh for each keyframe, which is shown in its turn.
#include "core/geom/shape_data.h"
#include "core/geom/trimesh_shading.h"
#include "core/math/srgb.h"
#include "render/scene/surface_mesh.h"
#include "render/scene/surface_parts.h"
#include "tools/export/materials.h"

// Of the part's size. Morph targets that stray by more than the second are not used.
#define MORPH_TOLERANCE 5e-4
#define MAX_MORPH_ERROR 3e-3

// The floats that a morph may learn from, and its limits in samples.
enum { SAMPLE_BUDGET = 1 << 25, MIN_SAMPLES = 16, MAX_SAMPLES = 1024 };

typedef struct {
    Exporter *exporter;
    size_t part;
    Interpolator interpolator;
    Indices *faces; // by part
    SurfaceMesh mesh;
    size_t nodes; // so far
} SurfaceWriter;

static bool read_keyframe(SurfaceWriter *writer, long keyframe, Error *error) {
    Exporter *exporter = writer->exporter;
    const RenderScene *render_scene = &exporter->render_scene;
    Frame *frame = &writer->interpolator.frame;
    if (!interpolator_read_keyframe(&writer->interpolator, exporter->run, (size_t)keyframe, error))
        return false;
    overlay_plan_paint(&exporter->animation.overlay_plan, exporter->run, frame);
    surface_parts_divide(&render_scene->extras, frame, writer->faces);
    surface_mesh_build(&writer->mesh, render_scene->scene, render_scene->model, frame,
                       &writer->faces[writer->part], exporter->exec->cpu.pool);
    return progress_update(exporter->exec->progress, "meshing", keyframe + 1,
                           exporter->run->desc.keyframe_count, error);
}

// Of all but where its points are.
static Hash hash_look(const SurfaceMesh *mesh) {
    size_t count = mesh->shape.mesh.triangles.count;
    Hasher hasher = {0};
    if (!count)
        return (Hash){0};
    hasher_add(&hasher, mesh->shape.mesh.triangles.items, count * sizeof(Triangle));
    hasher_add(&hasher, mesh->corners.items, count * sizeof(Triangle));
    hasher_add(&hasher, mesh->ids.items, mesh->ids.count * sizeof *mesh->ids.items);
    hasher_add(&hasher, mesh->paint.vertices.items, mesh->ids.count * sizeof(PaintedVertex));
    return hasher_finish(&hasher);
}

static Vec3 half_extents(const Mesh *mesh) {
    Vec3 half = {0};
    for (size_t i = 0; i < mesh->points.count; i++)
        half = vec3_max(half, vec3_abs(mesh->points.items[i]));
    return half;
}

static void add_targets(Exporter *exporter, const Morph *morph, const TriMesh *rest,
                        Primitives *primitives) {
    Float3 *points = memory_new(morph->size, sizeof *points);
    TriMesh deformed = *rest;
    deformed.mesh = mesh_copy(&rest->mesh);
    for (size_t target = 0; target < morph->targets.count; target++) {
        morph_target_points(morph, target, points);
        for (size_t i = 0; i < morph->size; i++)
            deformed.mesh.points.items[i] = vec3_from(points[i]);
        deformed.mesh.normals.count = 0;
        trimesh_smooth_normals(&deformed, exporter->exec->cpu.pool);
        primitives_add_target(&exporter->glb, primitives, &rest->mesh, &deformed.mesh);
    }
    mesh_free(&deformed.mesh);
    free(points);
}

// The morph may be NULL.
static uint32_t write_mesh(SurfaceWriter *writer, const Morph *morph) {
    Exporter *exporter = writer->exporter;
    const ExtraInstances *extras = &exporter->render_scene.extras;
    const SurfaceMesh *source = &writer->mesh;
    bool is_faded = surface_part_is_faded(extras, writer->part),
         is_painted = !source->has_one_color && !is_faded;
    Mesh mesh = mesh_copy(&source->shape.mesh);
    for (size_t i = 0; is_painted && i < 3 * mesh.triangles.count; i++)
        ARRAY_PUSH(mesh.colors, (VertexColor){vertex_paint_at(&source->paint, (uint32_t)(i / 3),
                                                              vec3_axis((int)(i % 3))),
                                              1});
    Vec3 half = half_extents(&mesh);
    exporter->bounds = aabb3d_union(exporter->bounds, aabb3d_around(source->centre, half));
    ShapeData data = {.surface.closed = source->shape.closed};
    TextureSet no_textures = {0};
    Surface surface = {.shape = {SHAPE_MESH, half, &data},
                       .primitives = primitives_write(&exporter->glb, &mesh),
                       .textures = &no_textures};
    mesh_free(&mesh);
    cJSON *json = cJSON_CreateObject();
    json_add_string(json, "name", "surface");
    if (morph && morph->targets.count) {
        add_targets(exporter, morph, &source->shape, &surface.primitives);
        cJSON_AddItemToObject(json, "weights", morph_first_weights(morph));
    }
    cJSON *primitive = cJSON_Duplicate(surface.primitives.items[0].json, true);
    const Body *body =
        &extras->model->bodies.items[extras->first + extras->first_surface + writer->part];
    cJSON_AddNumberToObject(
        primitive, "material",
        material_write(exporter, &surface, 0, body,
                       is_painted ? vec3_splat(1) : srgb_from_linear(source->mean_color), is_faded,
                       &(KeyCurve){0}));
    cJSON_AddItemToArray(cJSON_AddArrayToObject(json, "primitives"), primitive);
    primitives_free(&surface.primitives);
    return glb_add(&exporter->glb, GLTF_MESHES, json);
}

static uint32_t write_node(SurfaceWriter *writer, Placement placement, uint32_t mesh) {
    char *name = text_format("surface.%zu", writer->nodes++);
    cJSON *json = node_new(name, placement);
    free(name);
    cJSON_AddNumberToObject(json, "mesh", mesh);
    uint32_t node = glb_add(&writer->exporter->glb, GLTF_NODES, json);
    ARRAY_PUSH(writer->exporter->roots, node);
    return node;
}

static void take_points(const SurfaceMesh *mesh, Vec3 origin, Float3 *points) {
    for (size_t i = 0; i < mesh->shape.mesh.points.count; i++)
        points[i] =
            float3_from(vec3_add(mesh->shape.mesh.points.items[i], vec3_sub(mesh->centre, origin)));
}

// The first keyframe has been read. `fits` is set if the morph follows them all.
static bool fit_morph(SurfaceWriter *writer, Morph *morph, bool *fits, Error *error) {
    const Exporter *exporter = writer->exporter;
    const SurfaceMesh *mesh = &writer->mesh;
    size_t count = mesh->shape.mesh.points.count;
    Hash look = hash_look(mesh);
    Vec3 origin = mesh->centre;
    double size = 2 * vec3_length(half_extents(&mesh->shape.mesh));
    Float3 *points = memory_new(count, sizeof *points);
    take_points(mesh, origin, points);
    *morph = morph_make(
        points, count, MORPH_TOLERANCE * size,
        (size_t)scalar_clamp(SAMPLE_BUDGET / (3 * (double)count), MIN_SAMPLES, MAX_SAMPLES));
    bool ok = true;
    *fits = true;
    for (int pass = 0; ok && *fits && pass < 2; pass++) {
        for (long k = 0; ok && *fits && k < exporter->run->desc.keyframe_count; k++) {
            ok = read_keyframe(writer, k, error);
            if (!ok || !(*fits = hash_equal(look, hash_look(mesh))))
                break;
            take_points(mesh, origin, points);
            if (pass)
                morph_follow(morph,
                             clock_file_time(&exporter->clock, writer->interpolator.frame.time),
                             points);
            else
                morph_learn(morph, points);
        }
        if (!pass && ok && *fits)
            morph_fit(morph);
    }
    *fits &= morph->error <= MAX_MORPH_ERROR * size;
    free(points);
    return ok;
}

static bool try_morph(SurfaceWriter *writer, bool *is_written, Error *error) {
    Glb *glb = &writer->exporter->glb;
    if (!read_keyframe(writer, 0, error))
        return false;
    if (!writer->mesh.shape.mesh.triangles.count)
        return true;
    Morph morph;
    bool ok = fit_morph(writer, &morph, is_written, error) && read_keyframe(writer, 0, error);
    if (ok && *is_written) {
        morph_finish(&morph, glb);
        uint32_t node =
            write_node(writer, (Placement){{writer->mesh.centre, QUAT_IDENTITY}, vec3_splat(1)},
                       write_mesh(writer, &morph));
        if (morph.targets.count)
            glb_animate_node(glb, morph.sampler, node, "weights");
    }
    morph_free(&morph);
    return ok;
}

typedef struct {
    Hash hash; // unset if the part has no faces
    uint32_t mesh;
    Vec3 centre;
    double from; // the time at which it appears
} ShownMesh;

// It is hidden again from `until`, unless that is infinite.
static void write_shown(SurfaceWriter *writer, const ShownMesh *shown, double until) {
    Exporter *exporter = writer->exporter;
    double start = exporter->run->desc.start_time;
    if (!hash_is_set(shown->hash))
        return;
    PoseTrack track = pose_track_make(&exporter->clock, (Tolerance){0});
    pose_track_add(&track, start, (Pose){shown->centre, QUAT_IDENTITY});
    pose_track_resize(&track, start, shown->from <= start);
    if (shown->from > start)
        pose_track_resize(&track, shown->from, 1);
    if (isfinite(until))
        pose_track_resize(&track, until, 0);
    Glb *glb = &exporter->glb;
    write_node(writer, pose_track_write(&track, glb, glb->lists[GLTF_NODES].count, vec3_splat(1)),
               shown->mesh);
}

// As in a picture, each is shown while it is the nearest.
static bool write_snapshots(SurfaceWriter *writer, Error *error) {
    const Run *run = writer->exporter->run;
    const SurfaceMesh *mesh = &writer->mesh;
    ShownMesh shown = {0};
    for (long k = 0; k < run->desc.keyframe_count; k++) {
        if (!read_keyframe(writer, k, error) || !glb_check(&writer->exporter->glb, error))
            return false;
        Hash hash = hash_look(mesh);
        if (hash_is_set(hash))
            hash = hash_combine(hash_combine(hash, mesh->geometry),
                                hash_bytes(&mesh->centre, sizeof mesh->centre));
        if (hash_equal(hash, shown.hash))
            continue;
        const ChunkLocation *keyframe = &run->tpk->keyframes.items[k];
        double time = k ? (keyframe[-1].time + keyframe->time) / 2 : keyframe->time;
        write_shown(writer, &shown, time);
        shown = (ShownMesh){hash, hash_is_set(hash) ? write_mesh(writer, NULL) : NO_INDEX,
                            mesh->centre, time};
    }
    write_shown(writer, &shown, INFINITY);
    return true;
}

bool export_imported_surface(Exporter *exporter, Error *error) {
    size_t parts = exporter->render_scene.extras.surface_count;
    if (!parts)
        return true;
    SurfaceWriter writer = {exporter, .faces = memory_new(parts, sizeof(Indices))};
    bool ok = true;
    for (; ok && writer.part < parts; writer.part++) {
        bool is_written = false;
        ok = (exporter->run->tpk->remeshings.count || try_morph(&writer, &is_written, error)) &&
             (is_written || write_snapshots(&writer, error));
    }
    for (size_t part = 0; part < parts; part++)
        free(writer.faces[part].items);
    free(writer.faces);
    surface_mesh_free(&writer.mesh);
    interpolator_free(&writer.interpolator);
    return ok && glb_check(&exporter->glb, error);
}
