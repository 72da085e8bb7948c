// A soft body: masses at the nodes of a lattice of Neo-Hookean tetrahedra, stepped explicitly.
//
// Explicit steps give the stated modulus exactly and keep momentum, and for materials that are
// visibly soft they need be no shorter than the rigid bodies'. Pressure comes from the volume round
// each node, not each tet's, which would lock as Poisson's ratio nears a half (Bonet and Burton,
// 1998). A solver adds the contacts and joints, as impulses at Holds.
#pragma once

#include "core/base/cpu.h"
#include "core/geom/trimesh.h"
#include "physics/rigid_body.h"
#include "physics/soft/tet_batch.h"

// A step changes a tet's strain by at most this much.
#define MAX_STRAIN_A_STEP 0.05

typedef struct {
    uint32_t node;
    double weight;
} Share;

// A point of the body, as a weighted sum of nodes.
typedef ARRAY(Share) Hold;

typedef struct {
    Mat3 gradients; // column k is that of the weight of corner k + 1, at rest
    double volume;
} Element;

typedef struct {
    double mass, inverse_mass, volume;
    Vec3 velocity, began;   // the latter when this step did
    Vec3 acceleration, tug; // from the body's own stresses, and from springs
    Vec3 free;              // in a solve: its velocity with no contacts or joints
    Vec3 solved;            // and with them
    Vec3 kept;              // what this step's end velocity has gained so far
    double swelling;        // scratch, like the next
    double crowding;
} Node;

typedef struct {
    const TetMesh *tet_mesh;
    const Softness *softness;
    size_t count; // of nodes
    Vec3 *places; // in the world
    Node *nodes;
    Element *elements;
    Bundle *bundles; // the same, for the kernel
    float *fields;   // the nodes, likewise
    Bytes bundle_room, field_room;
    Quat turn; // about how it is turned
    double mass;
    double shear, bulk;     // Lame's mu and lambda, Pa
    double viscosity;       // Pa s
    double decay;           // of the wobble's velocity, 1/s
    double frequency;       // of its fastest vibration at rest, rad/s
    double hardening;       // how many times stiffer than at rest its stiffest tet now is
    double shear_frequency; // the same, were there no pressure
    double excess_hardening, excess_energy; // of the tets beyond the limit: against shear, and J
    double strain;           // its greatest departure from rest, as the size of F^T F - 1
    double strain_rate;      // likewise, 1/s
    double wobble;           // the greatest speed of a node against the rigid motion, m/s
    Vec3 holding;            // the lasting part of the torque that resists its rolling, N m
    TriMesh hull;            // the surface that collides, in the world
    Embedding *hull_sources; // by point of the hull
    ARRAY(Vec3) hull_normals;
    Isa isa;
    bool hull_is_fitted; // its points and its tree are up to date
    bool tree_is_fitted;
} Flesh;

// It borrows the lattice, which must have just been made, and the softness.
Flesh flesh_create(const TetMesh *tet_mesh, const Softness *softness, Shape shape, double mass,
                   Isa isa);
void flesh_free(Flesh *flesh);

// Gives it its rest shape and a rigid motion.
void flesh_place(Flesh *flesh, Pose pose, Twist motion);

// Moves it and changes its motion as a whole, as a script did to its body.
void flesh_displace(Flesh *flesh, Pose from, Pose to, Twist change, double mass);

// For flesh_create.
void flesh_bundle_elements(Flesh *flesh);

// Sets the nodes' accelerations, from their places and their `solved` velocities.
void flesh_find_forces(Flesh *flesh);

// For flesh_find_forces: adds those of the tets that are beyond the strain limit.
void flesh_resist_excess(Flesh *flesh);

// The longest step that is stable, and that changes no tet much, s.
double flesh_longest_step(const Flesh *flesh);

// Changes the `free` and `solved` velocities alike, so that a step with the `solved` ones
// keeps every tet within the strain limit. Returns whether it changed any much.
bool flesh_limit_strain(Flesh *flesh, double step);

// Slows the `free` velocities' wobble. `braking` is the torque that resists rolling, N m.
void flesh_damp(Flesh *flesh, double step, double braking);

// Gives the body the pose and the motion that fit the nodes best, and a box that holds them.
void flesh_summarise(Flesh *flesh, RigidBody *body);

double flesh_elastic_energy(const Flesh *flesh);
double flesh_kinetic_energy(const Flesh *flesh);

// A point in the rest shape's axes, spread over the nodes round it so that a pull there does not
// tear one out.
Hold flesh_spread_hold(const Flesh *flesh, Vec3 point);

static inline Mat3 flesh_deformation(const Flesh *flesh, size_t tet) {
    return mat3_mul(tet_edges(flesh->places, flesh->tet_mesh->tets.items[tet]),
                    mat3_transpose(flesh->elements[tet].gradients));
}

static inline Vec3 hold_place(const Flesh *flesh, const Share *shares, size_t count) {
    Vec3 sum = {0};
    for (size_t i = 0; i < count; i++)
        sum = vec3_add_scaled(sum, flesh->places[shares[i].node], shares[i].weight);
    return sum;
}

// `member` is the offset of one of a Node's vectors.
static inline Vec3 hold_vector(const Flesh *flesh, const Share *shares, size_t count,
                               size_t member) {
    Vec3 sum = {0};
    for (size_t i = 0; i < count; i++)
        sum = vec3_add_scaled(sum,
                              *(const Vec3 *)((const char *)&flesh->nodes[shares[i].node] + member),
                              shares[i].weight);
    return sum;
}

// Adds to that vector what the impulse or force gives each node.
static inline void hold_push(Flesh *flesh, const Share *shares, size_t count, size_t member,
                             Vec3 push) {
    for (size_t i = 0; i < count; i++) {
        Node *node = &flesh->nodes[shares[i].node];
        Vec3 *vector = (Vec3 *)((char *)node + member);
        *vector = vec3_add_scaled(*vector, push, shares[i].weight * node->inverse_mass);
    }
}
