// The field tables: every key of a scene file, with its kind, range, default and meaning.
#pragma once

#include "scene/fields/fields.h"

// These read into a Scene and a BodyDesc.
extern const FieldTable FRACTURE_TABLE, SCENE_TABLE, BODY_TABLE;

extern const FieldTable ROTATION_TABLE, DRIVE_TABLE, MOTOR_TABLE;
extern const FieldTable JOINT_TABLE, SLING_TABLE, SOFT_TABLE, TRAJECTORY_TABLE, DISPLAY_TABLE;

// Its defaults are a material with no keys.
extern const FieldTable MATERIAL_TABLE;

extern const FieldTable CAMERA_TABLE, RAMP_TABLE, SKY_TABLE, LIGHT_TABLE, RENDER_TABLE,
    OVERLAY_TABLE, SHOT_TABLE;
