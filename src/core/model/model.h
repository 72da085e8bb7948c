// The cast of a run: what never changes about each body. A body's id is its index here.
#pragma once

#include "core/base/text.h"
#include "core/geom/tet_mesh.h"
#include "core/model/joint_soft_state.h"
#include "core/model/scene.h"

typedef struct {
    const char *name;
    uint32_t entry;  // the item of the scene's `bodies` that it came from
    uint32_t member; // its number in a generated group, else 0
    Shape shape;     // at the start; rules may change a sphere's radius
    bool fixed;
    bool late; // it is absent at the start, and enters later
    bool soft, ghost;
    double mass; // kg; 0 for a plane
    Vec3 color;  // sRGB, before any rule
} Body;

// What fills a soft body.
typedef struct {
    uint32_t id;
    size_t first_node; // in a frame's
    Lattice lattice;
} Pulp;

// Something that an imported run gives for each body in each keyframe, such as a temperature.
typedef struct {
    char *name;   // in lower case
    Texts labels; // if the source had words, a value is an index into these
} ValueColumn;

// One thing that an import understood or assumed.
typedef struct {
    const char *topic, *value;
    const char *source; // "file", "given" or "assumed"
    const char *reason; // may be ""
} Finding;

// A zeroed Cast is empty.
typedef struct {
    ARRAY(Body) bodies;
    ARRAY(Joint) joints;
    ARRAY(Pulp) pulps; // by rising id
    ARRAY(ValueColumn) values;
    ARRAY(Finding) findings;
    Arena names;
} Cast;

// Stands for the walls of physics.bounds.
#define BOUNDS_ID UINT32_MAX

static inline const char *cast_name(const Cast *cast, uint32_t id) {
    return id == BOUNDS_ID ? "physics.bounds" : cast->bodies.items[id].name;
}

static inline const Material *body_material(const Body *body, const Scene *scene) {
    return scene->entries.items[body->entry].choice.material;
}

static inline size_t cast_node_count(const Cast *cast) {
    const Pulp *last = cast->pulps.count ? &cast->pulps.items[cast->pulps.count - 1] : NULL;
    return last ? last->first_node + last->lattice.nodes.count : 0;
}

// Whether two bodies pass through each other, as one is a ghost or a joint holds them. With no
// `flex`, every joint holds. It goes through all the joints.
bool cast_lets_overlap(const Cast *cast, const Flex *flex, uint32_t a, uint32_t b);

// The index in `values` of the column with this name, in any letter case, or -1.
int cast_find_value(const Cast *cast, const char *name);

// Copies the texts.
void cast_add_finding(Cast *cast, Finding finding);

// Sets every body's colour from the scene's materials.
void cast_paint(Cast *cast, const Scene *scene);

void cast_free(Cast *cast);
