#include "tools/export/pose_track.h"

enum { MAX_PIECES = 4096 };

PoseTrack pose_track_make(const Clock *clock, Tolerance tolerance) {
    return (PoseTrack){clock,
                       {CURVE_LINEAR, 3, tolerance.length},
                       {CURVE_ROTATION, 4, tolerance.angle},
                       {CURVE_STEP, 1}};
}

void pose_track_free(PoseTrack *track) {
    key_curve_free(&track->translation);
    key_curve_free(&track->rotation);
    key_curve_free(&track->size);
}

void pose_track_add(PoseTrack *track, double time, Pose pose) {
    Float3 p = float3_from(pose.position);
    Quat q = quat_normalize(pose.orientation);
    double file_time = clock_file_time(track->clock, time);
    key_curve_add(&track->translation, file_time, (float[]){p.x, p.y, p.z});
    key_curve_add(&track->rotation, file_time,
                  (float[]){(float)q.x, (float)q.y, (float)q.z, (float)q.w});
    track->time = time;
    track->pose = pose;
}

void pose_track_resize(PoseTrack *track, double time, double size) {
    const Clock *clock = track->clock;
    double file_time = clock_file_time(clock, time);
    if (track->size.keys.count) {
        float last = key_curve_value(&track->size, key_curve_count(&track->size) - 1)[-1];
        file_time = scalar_max(clock_file_time(clock, time - clock->instant),
                               (double)last + clock->instant * clock->seconds);
    }
    key_curve_add(&track->size, file_time, &(float){(float)size});
}

// Two probes find both an arc and an S-bend.
static bool is_straight(const PoseTrack *track, const Motion *motion, double time, Pose end) {
    static const double fractions[] = {0.31, 0.69};
    for (size_t i = 0; i < COUNT_OF(fractions); i++) {
        double t = fractions[i];
        Pose pose = motion->pose_at(motion->context, track->time + t * (time - track->time));
        Quat turn = quat_mul(quat_nlerp(track->pose.orientation, end.orientation, t),
                             quat_inverse(pose.orientation));
        if (vec3_distance(pose.position, vec3_lerp(track->pose.position, end.position, t)) >
                motion->tolerance.length ||
            2 * vec3_length(quat_vector_part(turn)) > motion->tolerance.angle)
            return false;
    }
    return true;
}

// What is still not straight within a few instants is a jump. Both poses are held beside it, so
// that a viewer whose time is off by rounding finds one or the other.
static void bisect(PoseTrack *track, const Motion *motion, double time, Pose pose) {
    double start = track->time, span = time - start, instant = track->clock->instant;
    if (span < 3 * instant || is_straight(track, motion, time, pose)) {
        pose_track_add(track, time, pose);
    } else if (span < 6.5 * instant) {
        pose_track_add(track, start + span / 3, track->pose);
        pose_track_add(track, time - span / 3, pose);
        pose_track_add(track, time, pose);
    } else {
        bisect(track, motion, start + span / 2, motion->pose_at(motion->context, start + span / 2));
        bisect(track, motion, time, pose);
    }
}

void pose_track_follow(PoseTrack *track, const Motion *motion, double time, Pose pose,
                       double pieces) {
    double start = track->time, most = (time - start) / (4 * track->clock->instant);
    int count = (int)scalar_min(scalar_min(ceil(pieces), most), MAX_PIECES);
    for (int piece = 1; piece < count; piece++) {
        double then = start + (time - start) * piece / count;
        bisect(track, motion, then, motion->pose_at(motion->context, then));
    }
    bisect(track, motion, time, pose);
}

static void scale_from_size(const void *unit_scale, const float *size, float *scale) {
    for (int k = 0; k < 3; k++)
        scale[k] = (float)((double)*size * vec3_at(*(const Vec3 *)unit_scale, k));
}

Placement pose_track_write(PoseTrack *track, Glb *glb, uint32_t node, Vec3 unit_scale) {
    Placement start = {{.orientation = QUAT_IDENTITY}, unit_scale, NO_INDEX};
    if (track->translation.keys.count) {
        const float *p = key_curve_value(&track->translation, 0),
                    *q = key_curve_value(&track->rotation, 0);
        start.pose = (Pose){{p[0], p[1], p[2]}, {q[3], q[0], q[1], q[2]}};
    }
    if (track->size.keys.count)
        start.scale = vec3_scale(unit_scale, *key_curve_value(&track->size, 0));
    if (key_curve_finish(&track->translation)) {
        start.translation_sampler = key_curve_write(glb, &track->translation, NULL);
        glb_animate_node(glb, start.translation_sampler, node, "translation");
    }
    if (key_curve_finish(&track->rotation))
        glb_animate_node(glb, key_curve_write(glb, &track->rotation, NULL), node, "rotation");
    if (key_curve_finish(&track->size))
        glb_animate_node(
            glb,
            key_curve_write(glb, &track->size, &(ValueMap){3, false, scale_from_size, &unit_scale}),
            node, "scale");
    pose_track_free(track);
    return start;
}

cJSON *node_new(const char *name, Placement placement) {
    cJSON *node = cJSON_CreateObject();
    Quat q = placement.pose.orientation;
    json_add_string(node, "name", name);
    if (!vec3_is_zero(placement.pose.position))
        cJSON_AddItemToObject(node, "translation", json_vector(placement.pose.position));
    if (!vec3_is_zero(quat_vector_part(q))) {
        q = quat_normalize(q);
        cJSON_AddItemToObject(node, "rotation",
                              cJSON_CreateDoubleArray((double[]){q.x, q.y, q.z, q.w}, 4));
    }
    if (!vec3_is_zero(vec3_sub(placement.scale, vec3_splat(1))))
        cJSON_AddItemToObject(node, "scale", json_vector(placement.scale));
    return node;
}
