// What the steps of a glTF export share. They are declared in the order that they run.
#pragma once

#include "animation/camera_animation.h"
#include "render/scene/render_scene.h"
#include "tools/export/gltf_export.h"
#include "tools/export/morph.h"
#include "tools/export/pose_track.h"

// Of bodies, their parts and cords together.
enum { MAX_EXPORTED_NODES = 1000000 };

// Above this many bodies, none gets a material of its own, and shapes are plainer.
enum { MAX_DETAILED_BODIES = 5000 };

typedef struct {
    Placement placement;
    Tint tint;      // at its first keyframe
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
    CameraAnimation animation;
    RenderScene render_scene;
    Glb glb;
    Clock clock;
    Quat upright;  // from the run's axes to glTF's
    double metres; // in the run's unit of length, or 1 if that is kept
    // A body's id is also its node's index.
    ARRAY(BodyStart) bodies;
    ARRAY(Morph) soft_bodies; // of their nodes, in the model's order
    ARRAY(Cord) cords;
    HashIndex images; // by how they are made from files
    Indices roots;    // nodes in the run's axes and units
    Indices extras;   // nodes in glTF's
    Aabb3d bounds;    // of every position that a body takes
    // What the warnings need to know.
    bool colors_change, lens_changes;
    bool has_area_lights;
} Exporter;

// The radius about the scene's middle that planes and the camera's range must cover.
double exporter_reach(const Exporter *exporter);

// The pose, in glTF's axes and units, of a camera or a light that the run's give. `up` must not be
// along `forward`.
Pose exporter_place(const Exporter *exporter, Vec3 position, Vec3 forward, Vec3 up);

// Animates every body's node, and fills `bodies` and `bounds`.
bool export_body_motion(Exporter *exporter, Error *error);

// Fills `soft_bodies` and `cords`.
bool export_deformations(Exporter *exporter, Error *error);

// Adds the nodes of bodies, parts and cords, with their meshes and materials.
bool export_nodes(Exporter *exporter, Error *error);

void export_camera(Exporter *exporter);
bool export_lights(Exporter *exporter, LightUnits units, Error *error);

// Says what the file does not hold.
void export_warn(const Exporter *exporter);
