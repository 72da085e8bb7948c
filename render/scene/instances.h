// What is drawn besides a run's plain bodies, or in their place: compounds' parts, decorations,
// soft bodies' skins, and the links of cords. Each such prop is one more body, in a longer copy of
// the cast, so the rest of the ray tracer need not tell them apart.
#pragma once

#include "render/scene/joint_geometry.h"
#include "render/scene/skin.h"

// A Surface's kind is a ShapeKind, or this plus the number of a carving. The rigid ones come first.
enum { KIND_FIRST_CARVED = SHAPE_KINDS };

typedef enum { PROP_PART, PROP_SKIN, PROP_LINK } PropKind;

typedef struct {
    PropKind kind;
    uint32_t owner; // its body's id; for a link, the number of bodies plus that of its joint
    Pose place;     // a part's, in a body of its entry's own size
} Prop;

typedef struct {
    Cord cord;
    uint32_t first_link;                   // among the props
    const SoftBodyDesc *soft_bodies[ENDS]; // NULL unless that end is on a soft body
    Tether tethers[ENDS];
} Rigging;

// A zeroed one has none. It borrows from what it was made from.
typedef struct {
    Scene *scene;   // with an entry for each look; NULL if there are no props
    Model *model;   // likewise
    uint32_t first; // the id of the first prop
    ARRAY(Prop) items;
    ARRAY(Skin) skins;
    ARRAY(Rigging) cords;
    Indices planes;          // entries
    ARRAY(Carving) carvings; // of rigid forms
    Indices kinds;           // by id; empty if each is its shape's
} Props;

void props_make(Props *props, const Scene *scene, const Model *model, bool needs_wide_trees);
void props_free(Props *props);

// About how much memory the skins take in each frame.
size_t props_bytes_a_frame(const Props *props);

// NULL if it is a plain body.
static inline const Prop *props_find(const Props *props, uint32_t id) {
    return id >= props->first && props->items.count ? &props->items.items[id - props->first] : NULL;
}

// Such a body is drawn only through its props.
static inline bool body_has_stand_ins(const Body *body) {
    return body->soft || body->shape.kind == SHAPE_COMPOUND;
}
