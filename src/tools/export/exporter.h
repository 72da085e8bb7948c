// What the steps of a glTF export share. They are declared in the order that they run.
#pragma once

#include "animation/shot_animation.h"
#include "render/scene/render_scene.h"
#include "tools/export/gltf_export.h"
#include "tools/export/morph.h"
#include "tools/export/pose_track.h"

// Of bodies, their parts and cords together.
enum { MAX_EXPORTED_NODES = 1000000 };

// Viewers take minutes to open more nodes of bonds than this.
enum { MAX_BOND_NODES = 250000 };

// Above this many bodies, none gets a material of its own, and shapes are plainer.
enum { MAX_DETAILED_BODIES = 5000 };

typedef struct {
    uint32_t node; // NO_INDEX if no keyframe shows it
    Placement placement;
    Tint tint;      // at its first keyframe
    bool is_faded;  // likewise
    KeyCurve tints; // `keep` and then `add`; empty unless it changes
} BodyStart;

typedef struct {
    const JointInstance *joint;
    Quat axes; // at the start, for a cord that is not a coil
    PoseTrack track;
    Morph morph; // of the points along it, in its node's frame; see cord_points
} Cord;

typedef struct {
    const Run *run;
    const ExecContext *exec;
    CameraAnimation animation; // of the film with no shots
    Edit edit;                 // only if it has any
    ARRAY(ShotAnimation) shots;
    RenderScene render_scene;
    Glb glb;
    Clock clock;
    Quat upright;             // from the run's axes to glTF's
    double metres;            // in the run's unit of length, or 1 if that is kept
    ARRAY(BodyStart) bodies;  // by id
    size_t shown_count;       // of those, which are the first nodes
    ARRAY(Morph) soft_bodies; // of their nodes, in the model's order
    ARRAY(Cord) cords;
    HashIndex images; // by how they are made from files
    Indices roots;    // nodes in the run's axes and units
    Indices extras;   // nodes in glTF's
    Aabb3d bounds;    // of every position that a body takes
    // What the warnings need to know.
    bool colors_change, fading_changes, lens_changes;
    bool has_area_lights, has_too_many_bonds;
} Exporter;

// Whether an extra instance is a part or a skin of a body that has a node.
static inline bool exporter_shows_part(const Exporter *exporter, const ExtraInstance *extra) {
    return extra_has_body(extra) && extra->kind != EXTRA_INSTANCE_HUB &&
           exporter->bodies.items[extra->owner].node != NO_INDEX;
}

// The radius about the scene's middle that planes and the camera's range must cover.
double exporter_reach(const Exporter *exporter);

// The pose, in glTF's axes and units, of a camera or a light that the run's give. `up` must not be
// along `forward`.
Pose exporter_place(const Exporter *exporter, Vec3 position, Vec3 forward, Vec3 up);

// Makes `bodies`, and numbers the nodes of those that are ever shown.
bool export_find_shown(Exporter *exporter, Error *error);

// Animates those nodes, and fills `bodies` and `bounds`.
bool export_body_motion(Exporter *exporter, Error *error);

// Fills `soft_bodies` and `cords`.
bool export_deformations(Exporter *exporter, Error *error);

// Adds the nodes of bodies, parts and cords, with their meshes and materials.
bool export_nodes(Exporter *exporter, Error *error);

// Adds those of bonds and force links.
bool export_bonds(Exporter *exporter, Error *error);

// Adds those of a surface whose faces a trajectory lists.
bool export_imported_surface(Exporter *exporter, Error *error);

void export_camera(Exporter *exporter);
bool export_lights(Exporter *exporter, LightUnits units, Error *error);

// Says what the file does not hold.
void export_warn(const Exporter *exporter);
