// Estimates each emissive instance's intensity along the axes, for the light BVH.
#include "render/scene/emitters.h"

#include "render/scene/blending.h"

// A generic shape counts as its bounding box, and a mesh as that with its own area.
static Emitter emitter_of(FrameScene *frame_scene, const BvhItem *item, double radiance) {
    const InstanceTransform *transform = &frame_scene->transforms.items[item->id / 2];
    // In a time slice for which it is absent, an instance has zero size.
    for (int slice = 1; item->id & HANDLE_SLICED && slice < frame_scene->render_scene->slices &&
                        transform->half_x == 0;
         slice++)
        transform++;
    int32_t kind = frame_scene->shadings.items[transform->body].kind;
    Vec3 half = {fabsf(transform->half_x), transform->half_y, transform->half_z},
         areas = vec3_splat(PI * half.x * half.x);
    Aabb3d box = aabb_to_aabb3d(&item->box);
    Vec3 sides = vec3_sub(box.max, box.min);
    if (kind != SHAPE_SPHERE) {
        Vec3 x = vec3_from(transform->axis_x), y = vec3_from(transform->axis_y);
        Vec3 faces = {4 * half.y * half.z, 4 * half.z * half.x, 4 * half.x * half.y};
        areas = mat3_apply(&(Mat3){{vec3_abs(x), vec3_abs(y), vec3_abs(vec3_cross(x, y))}}, faces);
        if (kind >= KIND_FIRST_MESH) {
            const RenderMesh *mesh = frame_scene_mesh(frame_scene, kind);
            double scale = vec3_max_component(half) / mesh->size,
                   area = mesh->area * scale * scale * (mesh->closed ? 0.5 : 1);
            areas = vec3_scale(areas, scalar_min(area / (faces.x + faces.y + faces.z + 1e-30), 1));
            radiance *= mesh->materials ? mesh->radiance : 1;
            frame_scene->light_bvh.has_meshes |= mesh->by_area.inverse_cdf.count > 0;
        }
        // It may turn while the shutter is open, so it is dark along no axis.
        areas = vec3_max(
            areas, vec3_splat((item->id & HANDLE_SLICED ? 0.5 : 0.05) * vec3_max_component(areas)));
    }
    return (Emitter){item->box, vec3_max(vec3_scale(areas, radiance), vec3_splat(1e-60)),
                     vec3_dot(sides, sides) / (kind == SHAPE_SPHERE ? 48 : 12),
                     (uint32_t)transform->body};
}

static void add_emitters(FrameScene *frame_scene, const Bvh *bvh) {
    for (const BvhItem *item = bvh->items.items; item < bvh->items.items + bvh->items.count;
         item++) {
        const InstanceShading *shading =
            &frame_scene->shadings.items[frame_scene->transforms.items[item->id / 2].body];
        double radiance =
            frame_scene->render_scene->materials.table.items[shading->material].emission *
            vec3_dot(vec3_from(shading->color), vec3_splat(1));
        const RenderMesh *mesh =
            shading->kind >= KIND_FIRST_MESH ? frame_scene_mesh(frame_scene, shading->kind) : NULL;
        if (radiance > 0 && (!mesh || !mesh->materials || mesh->radiance > 0))
            ARRAY_PUSH(frame_scene->light_bvh.emitters, emitter_of(frame_scene, item, radiance));
    }
}

void emitters_build(FrameScene *frame_scene, size_t instances, Vec3 camera) {
    const RenderScene *render_scene = frame_scene->render_scene;
    LightBvh *bvh = &frame_scene->light_bvh;
    bvh->emitters.count = 0;
    bvh->has_meshes = false;
    for (size_t k = 0; k < ACCEL_BVHS && render_scene->materials.any_emission &&
                       render_scene->settings.mode == MODE_PATH;
         k++) {
        add_emitters(frame_scene, &frame_scene->opaque.bvhs[k].binary);
        add_emitters(frame_scene, &frame_scene->glass.bvhs[k].binary);
        for (Blending blending = 0; blending < BLENDED_SETS; blending++)
            if (blended_set(frame_scene, blending))
                add_emitters(frame_scene,
                             &blended_set(frame_scene, blending)->opaque.bvhs[k].binary);
    }
    frame_scene->emitter_count = (int)bvh->emitters.count;
    light_bvh_build(bvh, instances, camera);
}
