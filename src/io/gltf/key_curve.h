// An animation curve that keeps only the samples which interpolation cannot stand in for.
//
// Curves are linear or stepped. Cubic ones would need fewer keys, but Blender ignores their
// tangents.
#pragma once

#include "core/math/quat.h"
#include "io/gltf/glb.h"

typedef enum { CURVE_LINEAR, CURVE_ROTATION, CURVE_STEP } CurveKind;

// Set the first three, and zero the rest.
typedef struct {
    CurveKind kind;
    size_t size;       // floats in a value; a rotation's are x, y, z and w
    double tolerance;  // on each of them, or in radians
    ARRAY(float) keys; // each is a time and then a value
    // The least and greatest slopes from the last key but one that pass every sample since.
    double *slopes;
} KeyCurve;

static inline size_t key_curve_count(const KeyCurve *curve) {
    return curve->keys.count / (curve->size + 1);
}

static inline float *key_curve_value(const KeyCurve *curve, size_t key) {
    return curve->keys.items + key * (curve->size + 1) + 1;
}

// Times must rise. A sample that is no later than the last, as a float, is ignored.
void key_curve_add(KeyCurve *curve, double time, const float *value);

// The most that a rotation may turn from key to key, rad. Up to there, Blender's normalised lerp is
// within the tolerance of glTF's slerp.
double key_curve_max_turn(double tolerance);

// Ends the curve, and drops the keys before its first change and after its last. Returns whether it
// changes at all.
bool key_curve_finish(KeyCurve *curve);

void key_curve_free(KeyCurve *curve);

// Turns a key's value into the one that is written.
typedef struct {
    size_t size;     // floats in the result
    bool is_scalars; // they are separate elements, as morph weights are, and not a vector
    void (*apply)(const void *context, const float *value, float *result);
    const void *context;
} ValueMap;

// Returns an animation sampler. The map may be NULL.
uint32_t key_curve_write(Glb *glb, const KeyCurve *curve, const ValueMap *map);

// `path` is "translation", "rotation", "scale" or "weights".
void glb_animate_node(Glb *glb, uint32_t sampler, uint32_t node, const char *path);

// Any other property, such as that of a material, through KHR_animation_pointer.
void glb_animate_property(Glb *glb, uint32_t sampler, const char *list, uint32_t index,
                          const char *property);
