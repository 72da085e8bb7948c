// What is drawn for a soft body: fine triangles, carried smoothly by its coarse lattice.
#pragma once

#include "core/model/model.h"
#include "render/accel/render_mesh.h"

// Where a point is held in a lattice.
typedef struct {
    Tet tet;
    float weights[4]; // none is negative; they give the nearest point that the tet holds
} Tether;

// The body's own surface, or one of its decorations, at rest in the body's axes.
typedef struct {
    const SoftBodyDesc *soft_desc;
    Shape shape;
    Pose pose;
    Mesh mesh;
    Bvh tree;
    ARRAY(Tether) tethers; // by point
} Skin;

// `place` is the shape's pose in the body, or NULL if it is the body. `most` limits the triangles
// that are made, but a mesh keeps all of its own. `bevel` is its material's.
Skin skin_make(const SoftBodyDesc *soft_desc, Shape body, Shape shape, double bevel,
               const Pose *place, size_t most);
void skin_free(Skin *skin);

// For a point in or near the body.
Tether tether_at(const TetMesh *tet_mesh, Vec3 point);

// Where that point now is. `nodes` are the lattice's own.
Vec3 tether_follow(const Tether *tether, const TetMesh *tet_mesh, const Float3 *nodes, Vec3 point);

// The lattice's nodes at even steps through the shutter's time.
enum { MAX_STRETCHES = 4 };

typedef struct {
    const Float3 *now, *steps[MAX_STRETCHES + 1];
    int stretches; // 0 if `now` will do throughout
    int slices;
} Wobble;

// Returns the half sides of the box about the body's centre that holds it throughout.
Vec3 skin_carve(const Skin *skin, const Wobble *wobble, bool needs_wide_tree, Carving *carving);
