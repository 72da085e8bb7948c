// FEM soft body: lumped masses at the nodes of a mesh of Neo-Hookean tetrahedra, integrated
// explicitly.
//
// Explicit steps give the stated modulus exactly and conserve momentum, and for materials that are
// visibly soft they need be no shorter than the rigid bodies'. Pressure comes from the volume round
// each node (average nodal pressure), since each tet's would lock as Poisson's ratio nears a half
// (Bonet and Burton, 1998). A solver adds the contacts and joints, as impulses at Attachments.
#pragma once

#include "core/base/cpu.h"
#include "core/geom/trimesh.h"
#include "physics/dynamics/rigid_body.h"
#include "physics/soft/tet_batch.h"

// A step changes a tet's strain by at most this much.
#define MAX_STRAIN_PER_STEP 0.05

typedef struct {
    uint32_t node;
    double weight;
} NodeWeight;

// A point of the body, as a weighted sum of nodes.
typedef ARRAY(NodeWeight) Attachment;

// The same, for a point within one tet.
typedef struct {
    size_t count;
    NodeWeight weights[4];
} SurfaceVertex;

typedef struct {
    Float4 min, max;
} SurfaceBox;

typedef struct {
    Mat3 gradients; // column k is that of the shape function of vertex k + 1, at rest
    double volume;
} TetElement;

typedef struct {
    double mass, inverse_mass, volume;
    Vec3 velocity, start_velocity;          // the latter at the start of this step
    Vec3 acceleration, spring_acceleration; // from the body's own stresses, and from springs
    Vec3 unconstrained;                     // in a solve: its velocity with no contacts or joints
    Vec3 solved;                            // and with them
    Vec3 velocity_gain;                     // what this step's end velocity has gained so far
    double dilation;                        // scratch, like the next
    double split_count;
} SoftNode;

typedef struct {
    const TetMesh *tet_mesh;
    const SoftBodyParams *params;
    size_t node_count;
    Vec3 *positions; // in world space
    SoftNode *nodes;
    TetElement *elements;
    TetArrays arrays; // the same, for the kernels
    Bytes array_memory;
    uint32_t *stretched; // scratch: a list of tets
    Quat orientation;    // approximate
    double mass;
    Mat3 shape_inertia;             // per unit mass, in the rest shape's frame, m^2
    double mu, lambda;              // Lame parameters, Pa
    double viscosity;               // Pa s
    double damping_rate;            // of the velocity relative to the rigid motion, 1/s
    double frequency;               // of its fastest vibration at rest, rad/s
    double hardening;               // how many times stiffer than at rest its stiffest tet now is
    double shear_frequency;         // the same, were there no pressure
    double limit_frequency_squared; // of the strain limit's penalty; an upper bound
    double limit_energy;            // likewise, J
    double strain;                  // its greatest, as the norm of F^T F - 1
    double strain_rate;             // likewise, 1/s
    double vibration_speed; // the greatest speed of a node relative to the rigid motion, m/s
    Vec3 holding_torque;    // the integral term of the torque that resists its rolling, N m
    TriMesh surface;        // the collision surface, in world space
    SurfaceVertex *surface_vertices;
    Aabb3d surface_bounds;
    Float4 *surface_points;    // the vertices again, from the bounds' low corner
    SurfaceBox *surface_boxes; // by node of the surface's BVH, likewise; its own are not kept up
    Isa isa;
    bool surface_is_current; // its vertices and bounds are up to date
    bool bvh_is_current;
} SoftBody;

// It borrows the mesh, which must come straight from tetrahedralize, and the parameters.
SoftBody soft_body_create(const TetMesh *tet_mesh, const SoftBodyParams *params, Shape shape,
                          double mass, Isa isa);
void soft_body_free(SoftBody *soft);

// Gives it its rest shape and a rigid motion.
void soft_body_reset(SoftBody *soft, Pose pose, Twist motion);

// Moves it and changes its velocity as a whole, as a script did to its body.
void soft_body_transform(SoftBody *soft, Pose from, Pose to, Twist change, double mass);

// For soft_body_create.
void soft_body_lump_masses(SoftBody *soft);
void soft_body_batch_elements(SoftBody *soft);

// Sets the nodes' accelerations, from their positions and their `solved` velocities.
void soft_body_compute_forces(SoftBody *soft);

// For the strain limit: lists in `stretched` the tets that now have at least `min_strain`, and that
// a step with the `solved` velocities takes beyond `min_stretch` or its inverse. Returns how many.
// A step of 0 is only for soft_body_add_limit_forces.
size_t soft_body_find_stretched(SoftBody *soft, double step, double min_strain, double min_stretch);

// For soft_body_compute_forces: adds those of the tets that are beyond the strain limit.
void soft_body_add_limit_forces(SoftBody *soft);

// The longest step that is stable, and that changes no tet much, s.
double soft_body_max_step(const SoftBody *soft);

// Changes the `unconstrained` and `solved` velocities alike, so that a step with the `solved` ones
// keeps every tet within the strain limit. Returns whether it changed any much.
bool soft_body_limit_strain(SoftBody *soft, double step);

// Damps the non-rigid part of the `unconstrained` velocities. `rolling_torque` resists rolling, N
// m.
void soft_body_damp(SoftBody *soft, double step, double rolling_torque);

// Shape matching: gives the body the pose and the velocity that fit the nodes best, and a bounding
// box.
void soft_body_fit_rigid(SoftBody *soft, RigidBody *body);

double soft_body_elastic_energy(const SoftBody *soft);
double soft_body_kinetic_energy(const SoftBody *soft);

// A point in the rest shape's frame, spread over the nodes round it so that a pull there does not
// tear one out.
Attachment soft_body_attach(const SoftBody *soft, Vec3 point);

static inline Mat3 soft_body_deformation_gradient(const SoftBody *soft, size_t tet) {
    return mat3_mul(tet_edges(soft->positions, soft->tet_mesh->tets.items[tet]),
                    mat3_transpose(soft->elements[tet].gradients));
}

static inline Vec3 attachment_position(const SoftBody *soft, const NodeWeight *weights,
                                       size_t count) {
    Vec3 sum = {0};
    for (size_t i = 0; i < count; i++)
        sum = vec3_add_scaled(sum, soft->positions[weights[i].node], weights[i].weight);
    return sum;
}

// `member` is the offset of one of a SoftNode's vectors.
static inline Vec3 attachment_gather(const SoftBody *soft, const NodeWeight *weights, size_t count,
                                     size_t member) {
    Vec3 sum = {0};
    for (size_t i = 0; i < count; i++)
        sum = vec3_add_scaled(sum,
                              *(const Vec3 *)((const char *)&soft->nodes[weights[i].node] + member),
                              weights[i].weight);
    return sum;
}

// Adds to that vector what the impulse or force gives each node.
static inline void attachment_scatter(SoftBody *soft, const NodeWeight *weights, size_t count,
                                      size_t member, Vec3 impulse) {
    for (size_t i = 0; i < count; i++) {
        SoftNode *node = &soft->nodes[weights[i].node];
        Vec3 *vector = (Vec3 *)((char *)node + member);
        *vector = vec3_add_scaled(*vector, impulse, weights[i].weight * node->inverse_mass);
    }
}
