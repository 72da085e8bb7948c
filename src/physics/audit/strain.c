// Principal stretches from the eigenvalues of the right Cauchy-Green tensor.
#include "physics/audit/strain.h"

Strain strain_measure(const SoftBodyDesc *soft_desc, const JointSoftState *joint_soft) {
    if (!joint_soft->nodes.count)
        return (Strain){1, 1, 1, 1};
    const TetMesh *tet_mesh = &soft_desc->tet_mesh;
    Strain strain = {0, INFINITY, INFINITY, 0};
    double rest_volume = 0;
    for (const Tet *tet = tet_mesh->tets.items; tet < tet_mesh->tets.items + tet_mesh->tets.count;
         tet++) {
        Vec3 corners[4];
        for (int k = 0; k < 4; k++) {
            Float3 node = joint_soft->nodes.items[soft_desc->first_node + tet->at[k]];
            corners[k] = vec3_from(node);
        }
        Mat3 rest = tet_edges(tet_mesh->nodes.items, *tet),
             now = tet_edges(corners, (Tet){{0, 1, 2, 3}});
        Mat3 deformation = mat3_mul(now, mat3_invert(rest));
        Quat axes;
        Vec3 squares = mat3_eigen(mat3_mul(mat3_transpose(deformation), deformation), &axes);
        rest_volume += mat3_determinant(rest);
        strain.volume += mat3_determinant(now);
        strain.min_volume = scalar_min(strain.min_volume, mat3_determinant(deformation));
        strain.shortest =
            scalar_min(strain.shortest, sqrt(scalar_max(vec3_min_component(squares), 0)));
        strain.longest = scalar_max(strain.longest, sqrt(vec3_max_component(squares)));
    }
    strain.volume /= rest_volume;
    return strain;
}
