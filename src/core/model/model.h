// The Model: a run's constant data, as in MuJoCo's mjModel. A body's id is its index here.
#pragma once

#include "core/base/text.h"
#include "core/geom/tet_mesh.h"
#include "core/model/joint_soft_state.h"
#include "core/model/scene.h"

// There may be ten million, so it is kept small.
typedef struct {
    const char *name;
    uint32_t desc_index;  // index of its BodyDesc in Scene.body_descs
    uint32_t member : 27; // its number in a generated group, else 0; see BODY_MEMBER_MASK
    bool fixed : 1;       // nothing pushes it
    bool driven : 1;      // it is fixed, and moves as its BodyDesc's drive says
    bool late : 1;        // it is absent at the start, and enters later
    bool soft : 1, ghost : 1;
    Shape shape;       // at the start; rules may change a sphere's radius
    double mass;       // kg; 0 for a plane
    const Vec3 *color; // sRGB, before any rule; bodies share it, and model_assign_colors sets it
} Body;

enum { BODY_MEMBER_MASK = (1 << 27) - 1 };

// A soft body's rest mesh.
typedef struct {
    uint32_t id;
    size_t first_node; // in a JointSoftState's `nodes`
    TetMesh tet_mesh;
} SoftBodyDesc;

// A convex part of a body that has broken; see piece.h. It starts with that body's axes.
typedef struct {
    uint32_t parent, number; // that body's id; which of its pieces this is
    uint32_t point_count;
    double time;                  // of the break, s
    Vec3 whole_half;              // that body's half extents then
    const Vec3 *points;           // its corners, in that body's frame
    struct ShapeData *shape_data; // their hull, whose `centre` is in that frame too
} Piece;

// A per-body, per-keyframe attribute of an imported run, such as a temperature.
typedef struct {
    char *name;      // in lower case
    TextList labels; // if the column is categorical, a value is an index into these
} ValueColumn;

// One thing that an import understood or assumed.
typedef struct {
    const char *topic, *value;
    const char *source; // "file", "given" or "assumed"
    const char *reason; // may be ""
} Finding;

// A zeroed Model is empty.
typedef struct {
    ARRAY(Body) bodies;
    ARRAY(Joint) joints;
    ARRAY(SoftBodyDesc) soft_bodies; // by ascending id
    ARRAY(Piece) pieces;             // by id, from `first_piece`; they are added as bodies break
    uint32_t first_piece;
    ARRAY(ValueColumn) values;
    ARRAY(Finding) findings;
    bool has_driven_bodies;
    bool has_stored_bonds, has_faces; // in any of an import's frames
    // Only in a run that is shown: whether any of its frames may have these.
    bool may_have_bonds, may_fade;
    Arena names; // and colours
} Model;

// The id of the walls of physics.bounds.
#define BOUNDS_ID UINT32_MAX

static inline const char *model_name(const Model *model, uint32_t id) {
    return id == BOUNDS_ID ? "physics.bounds" : model->bodies.items[id].name;
}

// NULL unless the body is a piece.
static inline const Piece *model_piece(const Model *model, uint32_t id) {
    return id - model->first_piece < model->pieces.count
               ? &model->pieces.items[id - model->first_piece]
               : NULL;
}

// The id of the body that it is a piece of, or else its own.
static inline uint32_t model_whole_id(const Model *model, uint32_t id) {
    const Piece *piece = model_piece(model, id);
    return piece ? piece->parent : id;
}

// How many bodies come before the pieces.
static inline size_t model_whole_count(const Model *model) {
    return model->pieces.count ? model->first_piece : model->bodies.count;
}

static inline const Material *body_material(const Body *body, const Scene *scene) {
    return scene->body_descs.items[body->desc_index].choice.material;
}

// Whether it never moves.
static inline bool body_is_static(const Body *body) { return body->fixed && !body->driven; }

// Whether it is background to the action: it is static, or a plane.
static inline bool body_is_scenery(const Body *body) {
    return body_is_static(body) || body->shape.kind == SHAPE_PLANE;
}

// NULL unless it is driven.
static inline const Drive *body_drive(const Body *body, const Scene *scene) {
    return body->driven ? scene->body_descs.items[body->desc_index].drive : NULL;
}

// A driven body's `start` for drive_state, from its pose at any time.
Pose body_start_pose(const Body *body, const Scene *scene, Pose pose, double time);

static inline size_t model_node_count(const Model *model) {
    const SoftBodyDesc *last =
        model->soft_bodies.count ? &model->soft_bodies.items[model->soft_bodies.count - 1] : NULL;
    return last ? last->first_node + last->tet_mesh.nodes.count : 0;
}

// Collision filter: whether two bodies pass through each other, as one is a ghost or a joint holds
// them. With no `joint_soft`, every joint holds. It takes time linear in the joint count.
bool model_filters_pair(const Model *model, const JointSoftState *joint_soft, uint32_t a,
                        uint32_t b);

// The index in `values` of the column with this name, in any letter case, or -1.
int model_find_value(const Model *model, const char *name);

// NULL if there is none on the topic.
const Finding *model_finding(const Model *model, const char *topic);

// Copies the strings.
void model_add_finding(Model *model, Finding finding);

// From the scene's materials.
Vec3 body_color(const Body *body, const Scene *scene);

// Gives that to each body that has none yet.
void model_assign_colors(Model *model, const Scene *scene);

void model_free(Model *model);
