#include "tools/export/cord.h"

#include "render/scene/extra_poses.h"

// The last point's x is the radius times this, so that a change of thickness counts for enough.
#define RADIUS_WEIGHT 8

bool cord_points(Cord *cord, const RenderScene *render_scene, const Frame *frame, Pose *pose,
                 Float3 *points) {
    const JointGeometry *geometry = &cord->joint->geometry;
    Pose ends[JOINT_ENDS];
    Vec3 world[MAX_JOINT_LINKS + 1];
    if (!joint_instance_ends(cord->joint, render_scene->model, frame, ends))
        return false;
    double radius = joint_geometry_points(geometry, render_scene->scene,
                                          &render_scene->extras.planes, ends, world);
    Vec3 span = vec3_sub(ends[END_BODY].position, ends[END_BASE].position);
    if (quat_dot(cord->axes, cord->axes) == 0)
        cord->axes = link_orientation(span);
    // A coil turns with its base, and its points start there.
    Quat axes = geometry->turns
                    ? quat_mul(ends[END_BASE].orientation, link_orientation(vec3_axis(0)))
                    : cord->axes;
    *pose = (Pose){ends[END_BASE].position,
                   quat_mul(axes, link_orientation(quat_unrotate(axes, span)))};
    for (int k = 0; k <= geometry->links; k++)
        points[k] = float3_from(
            pose_body_from_world(*pose, world[geometry->turns ? k : geometry->links - k]));
    points[geometry->links + 1] = (Float3){(float)(RADIUS_WEIGHT * radius), 0, 0};
    return true;
}

// A ring round each point, and one of no radius beyond each end. Each ring is turned from the y
// axis by itself, since frames that were carried along would twist differently in each target.
Mesh cord_mesh(const Float3 *points, size_t count, int sides) {
    size_t last = count - 2;
    double radius = (double)points[count - 1].x / RADIUS_WEIGHT;
    Mesh mesh = {0};
    ARRAY(Float3) normals = {0};
    for (size_t ring = 0; ring <= last + 2; ring++) {
        size_t at = ring == 0 ? 0 : ring > last ? last : ring - 1;
        Quat axes = link_orientation(vec3_sub(vec3_from(points[at < last ? at + 1 : at]),
                                              vec3_from(points[at ? at - 1 : at])));
        for (int side = 0; side < sides; side++) {
            SinCos angle = scalar_sin_cos_turns((double)side / sides);
            Vec3 normal = quat_rotate(axes, ring == at + 1 ? (Vec3){angle.cos, 0, angle.sin}
                                                           : (Vec3){0, ring ? 1 : -1, 0});
            ARRAY_PUSH(normals, float3_from(normal));
            uint32_t a = (uint32_t)ARRAY_PUSH(
                mesh.points, vec3_add_scaled(vec3_from(points[at]), normal, radius));
            uint32_t b = a - (uint32_t)side + (uint32_t)((side + 1) % sides), row = (uint32_t)sides;
            if (ring > 1)
                ARRAY_PUSH(mesh.triangles, (Triangle){{a - row, b, b - row}});
            if (ring > 0 && ring < last + 2)
                ARRAY_PUSH(mesh.triangles, (Triangle){{a - row, a, b}});
        }
    }
    for (size_t i = 0; i < 3 * mesh.triangles.count; i++)
        ARRAY_PUSH(mesh.normals, normals.items[mesh.triangles.items[i / 3].at[i % 3]]);
    free(normals.items);
    return mesh;
}
