// One instance in a frame and in its two anchors, and how much it changes between them.
#pragma once

#include "render/reuse/anchor.h"
#include "render/scene/motion_blur.h"

typedef struct {
    const InstanceSnapshot *now, *anchored[ANCHORS];
    bool shows_spin;
} InstanceHistory;

static inline InstanceHistory instance_history(const RenderScene *render_scene,
                                               const SceneSnapshot *now, const AnchorPair *pair,
                                               uint32_t id) {
    return (InstanceHistory){&now->instances.items[id],
                             {&pair->anchors[0]->snapshot.instances.items[id],
                              &pair->anchors[1]->snapshot.instances.items[id]},
                             motion_shows_spin(render_scene, id)};
}

static inline bool instance_is_present(const InstanceSnapshot *instance) {
    return !pose_is_absent(instance->pose);
}

// The farthest that a point of it is from where that anchor has it, m.
static inline double history_travel(const InstanceHistory *history, int anchor) {
    const InstanceSnapshot *from = history->now, *to = history->anchored[anchor];
    if (!instance_is_present(from) || !instance_is_present(to))
        return instance_is_present(from) || instance_is_present(to) ? FLT_MAX : 0;
    double radius = from->is_sphere ? from->half.x : vec3_length(from->half);
    return motion_creep(to->pose, from->pose, history->shows_spin ? radius : 0) +
           vec3_distance(from->half, to->half);
}

// About the angle that it turns from one anchor to the other, by way of this frame; rad.
static inline double history_turn(const InstanceHistory *history) {
    double turn = 0;
    for (int k = 0; k < ANCHORS && history->shows_spin; k++)
        turn += motion_creep((Pose){.orientation = history->anchored[k]->pose.orientation},
                             (Pose){.orientation = history->now->pose.orientation}, 1);
    return turn;
}

// How far its colour is from the anchors', blended with that weight on the later.
static inline double history_color_error(const InstanceHistory *history, double weight) {
    Vec3 blend = vec3_lerp(vec3_from(history->anchored[0]->color),
                           vec3_from(history->anchored[1]->color), weight);
    return vec3_max_component(vec3_abs(vec3_sub(vec3_from(history->now->color), blend)));
}
