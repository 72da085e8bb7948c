#include "core/model/joint_soft_state.h"

void flex_clear(Flex *flex) {
    flex->joints.count = flex->nodes.count = 0;
    flex->earlier_times.count = flex->earlier_nodes.count = 0;
    flex->elastic_energy = flex->wobble_energy = 0;
}

void flex_copy(Flex *to, const Flex *from) {
    flex_clear(to);
    if (from->joints.count)
        ARRAY_COPY(to->joints, from->joints);
    if (from->nodes.count) {
        ARRAY_COPY(to->nodes, from->nodes);
        ARRAY_COPY(to->earlier_times, from->earlier_times);
        ARRAY_COPY(to->earlier_nodes, from->earlier_nodes);
    }
    to->elastic_energy = from->elastic_energy;
    to->wobble_energy = from->wobble_energy;
}

static void advance_nodes(Flex *flex, double from, const Flex *next, double to, double time) {
    size_t count = flex->nodes.count;
    const Float3 *before = flex->nodes.items, *after = next->nodes.items;
    for (size_t k = 0; k < next->earlier_times.count; k++) {
        double then = next->earlier_times.items[k];
        if (then <= time && then > from) {
            before = next->earlier_nodes.items + k * count;
            from = then;
        } else if (then > time && then < to) {
            after = next->earlier_nodes.items + k * count;
            to = then;
        }
    }
    float share = (float)((time - from) / (to - from));
    for (size_t i = 0; i < count; i++) {
        Float3 a = before[i], b = after[i];
        flex->nodes.items[i] = (Float3){a.x + (b.x - a.x) * share, a.y + (b.y - a.y) * share,
                                        a.z + (b.z - a.z) * share};
    }
}

void flex_advance_toward(Flex *flex, double from, const Flex *next, double to, double time) {
    if (flex->nodes.count == next->nodes.count)
        advance_nodes(flex, from, next, to, time);
    flex->earlier_times.count = flex->earlier_nodes.count = 0;
    for (size_t i = 0; i < flex->joints.count; i++)
        if (flex_joint(next, i).end <= time)
            flex->joints.items[i] = flex_joint(next, i);
    double share = (time - from) / (to - from);
    flex->elastic_energy += (next->elastic_energy - flex->elastic_energy) * share;
    flex->wobble_energy += (next->wobble_energy - flex->wobble_energy) * share;
}

void flex_free(Flex *flex) {
    free(flex->joints.items);
    free(flex->nodes.items);
    free(flex->earlier_times.items);
    free(flex->earlier_nodes.items);
    *flex = (Flex){0};
}
