// Extra instances, drawn besides a run's plain bodies or in their place: compounds' parts,
// decorations, soft bodies' skins, models' translucent layers, hubs for bonds, the parts of an
// imported surface, the links of joints, and a studio's floor. Each is one more body in an extended
// copy of the Model, so the rest of the ray tracer need not tell them apart.
#pragma once

#include "render/accel/hull_planes.h"
#include "render/scene/joint_geometry.h"
#include "render/scene/model_layers.h"
#include "render/scene/skin.h"

// An instance's kind is a ShapeKind, or this plus the index of a mesh. Rigid meshes come first.
// A small hull's is negative: the complement of its index in HullPlanes.
enum { KIND_FIRST_MESH = SHAPE_KINDS };

typedef enum {
    EXTRA_INSTANCE_PART,
    EXTRA_INSTANCE_SKIN,
    // A sphere at a body's centre, for halves of bonds that the body cannot hold itself: force
    // links, which have their own material, and all those of a body that is no sphere, or is of
    // glass.
    EXTRA_INSTANCE_HUB,
    EXTRA_INSTANCE_SURFACE, // see surface_parts.h; its owner is only some body of its material
    EXTRA_INSTANCE_LINK,
    EXTRA_INSTANCE_FLOOR
} ExtraInstanceKind;

typedef struct {
    ExtraInstanceKind kind;
    uint32_t owner;  // its body's id; for a link, the body count plus its joint's index; for a
                     // floor, past those
    Pose local_pose; // a part's, in a body of its BodyDesc's own size; a floor's, in the world
} ExtraInstance;

typedef struct {
    JointGeometry geometry;
    uint32_t first_link;                         // among the extra instances
    const SoftBodyDesc *soft_bodies[JOINT_ENDS]; // NULL unless that end is on a soft body
    SkinWeights bindings[JOINT_ENDS];
} JointInstance;

// The ids of the instances that hold a body's halves of bonds: its own, or its hub's.
typedef struct {
    uint32_t bonds, force_links;
} BondHolders;

// A zeroed one is empty. It borrows from its scene and model.
typedef struct {
    Scene *scene;   // extended with a BodyDesc per appearance; NULL if nothing is added or restyled
    Model *model;   // likewise extended
    uint32_t first; // id of the first extra instance
    ARRAY(ExtraInstance) items;
    ARRAY(Skin) skins;
    uint32_t first_surface, surface_count; // among `items`
    Indices surface_parts; // counted from 1; by BodyDesc, and then by whether the body is fixed
    ARRAY(JointInstance) joints;
    ARRAY(BondHolders) holders; // by id; empty if there is no hub
    Indices planes;             // indices of BodyDescs
    ARRAY(RenderMesh) meshes;   // one per rigid ShapeData that is not in `hulls`
    HullPlanes hulls;
    Indices kinds; // by id; empty if each is just its ShapeKind
    Arena colors;
    LayerTable layers;
} ExtraInstances;

// See View for `floor_height`.
void extras_build(ExtraInstances *extras, const Scene *scene, const Model *model,
                  const Assets *assets, Isa isa, double floor_height, bool needs_wide_bvh);
void extras_free(ExtraInstances *extras);

// About how much memory the skins and surfaces take per frame.
size_t extras_bytes_per_frame(const ExtraInstances *extras);

// NULL for a plain body.
static inline const ExtraInstance *extras_find(const ExtraInstances *extras, uint32_t id) {
    return id >= extras->first && extras->items.count ? &extras->items.items[id - extras->first]
                                                      : NULL;
}

static inline bool extras_is_surface(const ExtraInstances *extras, uint32_t id) {
    return id - extras->first - extras->first_surface < extras->surface_count;
}

static inline bool extra_has_body(const ExtraInstance *extra) {
    return extra->kind == EXTRA_INSTANCE_PART || extra->kind == EXTRA_INSTANCE_SKIN ||
           extra->kind == EXTRA_INSTANCE_HUB;
}

static inline uint32_t extras_bond_holder(const ExtraInstances *extras, uint32_t id,
                                          bool is_force_link) {
    return !extras->holders.count ? id
           : is_force_link        ? extras->holders.items[id].force_links
                                  : extras->holders.items[id].bonds;
}

// Such a body is drawn only through its extra instances.
static inline bool body_is_drawn_as_extras(const Body *body) {
    return body->soft || body->shape.kind == SHAPE_COMPOUND;
}
