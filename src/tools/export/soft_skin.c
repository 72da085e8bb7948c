#include "tools/export/soft_skin.h"

// For all the skins together, and the limits for one.
enum { TRIANGLE_BUDGET = 50000, MAX_TRIANGLES = 2400, MIN_TRIANGLES = 300 };

Skin soft_skin_make(const Exporter *exporter, const Skin *fine, const Body *body) {
    const Model *model = exporter->render_scene.model;
    bool is_part = body->desc_index >= exporter->run->desc.scene.body_descs.count;
    double triangles = scalar_clamp(TRIANGLE_BUDGET / (double)model->soft_bodies.count,
                                    MIN_TRIANGLES, is_part ? MAX_TRIANGLES / 4 : MAX_TRIANGLES);
    return skin_make(fine->soft_desc, model->bodies.items[fine->soft_desc->id].shape, fine->shape,
                     body_material(body, exporter->render_scene.scene)->bevel,
                     is_part ? &fine->pose : NULL, (size_t)triangles);
}

Mesh soft_skin_deform(const Skin *skin, const Float3 *nodes) {
    RenderMesh deformed = {0};
    skins_deform(skin, 1, &(MotionSteps){nodes}, false, &deformed);
    Mesh mesh = {0};
    ARRAY_COPY(mesh.triangles, skin->mesh.triangles);
    for (size_t i = 0; i < skin->mesh.points.count; i++)
        ARRAY_PUSH(mesh.points, vec3_from(deformed.vertices.items[i].position));
    for (size_t i = 0; i < skin->mesh.normals.count; i++) {
        const Float3 *columns =
            deformed.normal_matrices.items[mesh.triangles.items[i / 3].at[i % 3]].column;
        Mat3 matrix = {{vec3_from(columns[0]), vec3_from(columns[1]), vec3_from(columns[2])}};
        ARRAY_PUSH(mesh.normals,
                   float3_from(mat3_apply(&matrix, vec3_from(skin->mesh.normals.items[i]))));
    }
    render_mesh_free(&deformed);
    return mesh;
}
