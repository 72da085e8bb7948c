// Copying and linear interpolation of joint and soft-body state.
#include "core/model/joint_soft_state.h"

void joint_soft_clear(JointSoftState *joint_soft) {
    joint_soft->joints.count = joint_soft->nodes.count = 0;
    joint_soft->intermediate_times.count = joint_soft->intermediate_nodes.count = 0;
    joint_soft->elastic_energy = joint_soft->vibration_energy = joint_soft->work = 0;
}

void joint_soft_copy(JointSoftState *to, const JointSoftState *from) {
    joint_soft_clear(to);
    if (from->joints.count)
        ARRAY_COPY(to->joints, from->joints);
    if (from->nodes.count) {
        ARRAY_COPY(to->nodes, from->nodes);
        ARRAY_COPY(to->intermediate_times, from->intermediate_times);
        ARRAY_COPY(to->intermediate_nodes, from->intermediate_nodes);
    }
    to->elastic_energy = from->elastic_energy;
    to->vibration_energy = from->vibration_energy;
    to->work = from->work;
}

static void interpolate_nodes(JointSoftState *joint_soft, double from, const JointSoftState *next,
                              double to, double time) {
    size_t count = joint_soft->nodes.count;
    const Float3 *before = joint_soft->nodes.items, *after = next->nodes.items;
    for (size_t k = 0; k < next->intermediate_times.count; k++) {
        double then = next->intermediate_times.items[k];
        if (then <= time && then > from) {
            before = next->intermediate_nodes.items + k * count;
            from = then;
        } else if (then > time && then < to) {
            after = next->intermediate_nodes.items + k * count;
            to = then;
        }
    }
    float fraction = (float)((time - from) / (to - from));
    for (size_t i = 0; i < count; i++) {
        Float3 a = before[i], b = after[i];
        joint_soft->nodes.items[i] =
            (Float3){a.x + (b.x - a.x) * fraction, a.y + (b.y - a.y) * fraction,
                     a.z + (b.z - a.z) * fraction};
    }
}

void joint_soft_interpolate(JointSoftState *joint_soft, double from, const JointSoftState *next,
                            double to, double time) {
    if (joint_soft->nodes.count == next->nodes.count)
        interpolate_nodes(joint_soft, from, next, to, time);
    joint_soft->intermediate_times.count = joint_soft->intermediate_nodes.count = 0;
    for (size_t i = 0; i < joint_soft->joints.count; i++)
        if (joint_soft_joint(next, i).end <= time)
            joint_soft->joints.items[i] = joint_soft_joint(next, i);
    double fraction = (time - from) / (to - from);
    joint_soft->elastic_energy += (next->elastic_energy - joint_soft->elastic_energy) * fraction;
    joint_soft->vibration_energy +=
        (next->vibration_energy - joint_soft->vibration_energy) * fraction;
    joint_soft->work += (next->work - joint_soft->work) * fraction;
}

void joint_soft_free(JointSoftState *joint_soft) {
    free(joint_soft->joints.items);
    free(joint_soft->nodes.items);
    free(joint_soft->intermediate_times.items);
    free(joint_soft->intermediate_nodes.items);
    *joint_soft = (JointSoftState){0};
}
