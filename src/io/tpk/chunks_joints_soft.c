#include "io/tpk/chunks_joints_soft.h"

#include "core/model/input_limits.h"

// Neither has padding.
typedef struct {
    uint32_t id, nodes, tets, unused;
} LatticeRecord;

typedef struct {
    uint32_t joints, nodes, earlier, unused;
    double elastic_energy, wobble_energy;
} FlexRecord;

#define APPEND_ALL(payload, array)                                                                 \
    ((array).count ? bytes_append(payload, (array).items, (array).count * sizeof *(array).items)   \
                   : (void)0)

// Fills the array from `*at`, and moves that on.
#define TAKE_ALL(array, wanted, at)                                                                \
    (ARRAY_RESIZE(array, wanted),                                                                  \
     memcpy((array).items, *(at), (array).count * sizeof *(array).items),                          \
     *(at) += (array).count * sizeof *(array).items)

static bool is_sane(Vec3 v) { return fabs(v.x) + fabs(v.y) + fabs(v.z) < 1e30; }

void tpk_encode_joints(const Cast *cast, Bytes *payload) {
    payload->count = 0;
    APPEND_ALL(payload, cast->joints);
}

void tpk_encode_lattice(const Pulp *pulp, Bytes *payload) {
    const Lattice *lattice = &pulp->lattice;
    payload->count = 0;
    bytes_append(
        payload,
        &(LatticeRecord){pulp->id, (uint32_t)lattice->nodes.count, (uint32_t)lattice->tets.count},
        sizeof(LatticeRecord));
    APPEND_ALL(payload, lattice->nodes);
    APPEND_ALL(payload, lattice->tets);
}

void tpk_encode_flex(const Flex *flex, Bytes *payload) {
    FlexRecord record = {(uint32_t)flex->joints.count,
                         (uint32_t)flex->nodes.count,
                         (uint32_t)flex->earlier_times.count,
                         0,
                         flex->elastic_energy,
                         flex->wobble_energy};
    payload->count = 0;
    bytes_append(payload, &record, sizeof record);
    APPEND_ALL(payload, flex->joints);
    APPEND_ALL(payload, flex->earlier_times);
    APPEND_ALL(payload, flex->nodes);
    APPEND_ALL(payload, flex->earlier_nodes);
}

static bool is_sane_joint(const Joint *joint, const Cast *cast) {
    bool ok = joint->ids[END_BODY] != WORLD_ID && joint->length >= 0 && joint->length < 1e30;
    for (int side = 0; side < ENDS; side++) {
        Quat turn = joint->frames[side].orientation;
        ok = ok && (joint->ids[side] < cast->bodies.count || joint->ids[side] == WORLD_ID) &&
             is_sane(joint->frames[side].position) && fabs(quat_dot(turn, turn) - 1) < 1e-3;
    }
    return ok;
}

bool tpk_decode_joints(const Bytes *payload, Cast *cast, Error *error) {
    if (payload->count % sizeof(Joint) || !payload->count || cast->joints.count)
        return FAIL(error, "damaged: the joints are not valid");
    const uint8_t *at = payload->items;
    TAKE_ALL(cast->joints, payload->count / sizeof(Joint), &at);
    for (size_t i = 0; i < cast->joints.count; i++)
        if (!is_sane_joint(&cast->joints.items[i], cast))
            return FAIL(error, "damaged: joint %zu is not valid", i);
    return true;
}

static bool is_sane_lattice(const Lattice *lattice) {
    for (size_t i = 0; i < lattice->nodes.count; i++)
        if (!is_sane(lattice->nodes.items[i]))
            return false;
    for (const Tet *tet = lattice->tets.items; tet < lattice->tets.items + lattice->tets.count;
         tet++) {
        for (int k = 0; k < 4; k++)
            if (tet->at[k] >= lattice->nodes.count)
                return false;
        if (!(mat3_determinant(tet_edges(lattice->nodes.items, *tet)) > 1e-60))
            return false;
    }
    return true;
}

bool tpk_decode_lattice(const Bytes *payload, Cast *cast, Error *error) {
    LatticeRecord record = {0};
    if (payload->count >= sizeof record)
        memcpy(&record, payload->items, sizeof record);
    Pulp pulp = {record.id, cast_node_count(cast)};
    if (payload->count != sizeof record + record.nodes * sizeof(Vec3) + record.tets * sizeof(Tet) ||
        !record.tets || record.id >= cast->bodies.count || cast->bodies.items[record.id].fixed ||
        (cast->pulps.count && record.id <= cast->pulps.items[cast->pulps.count - 1].id) ||
        pulp.first_node + record.nodes > MOST_SOFT_NODES)
        return FAIL(error, "damaged: a soft body is not valid");
    const uint8_t *at = payload->items + sizeof record;
    TAKE_ALL(pulp.lattice.nodes, record.nodes, &at);
    TAKE_ALL(pulp.lattice.tets, record.tets, &at);
    ARRAY_PUSH(cast->pulps, pulp);
    cast->bodies.items[record.id].soft = true;
    return is_sane_lattice(&pulp.lattice) ||
           FAIL(error, "damaged: the lattice of body %u is not valid", record.id);
}

static bool are_sane_nodes(const Float3 *nodes, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!(fabsf(nodes[i].x) + fabsf(nodes[i].y) + fabsf(nodes[i].z) < 1e12f))
            return false;
    return true;
}

static bool is_sane_flex(const Flex *flex) {
    bool ok = isfinite(flex->elastic_energy + flex->wobble_energy) &&
              are_sane_nodes(flex->nodes.items, flex->nodes.count) &&
              are_sane_nodes(flex->earlier_nodes.items, flex->earlier_nodes.count);
    for (size_t i = 0; i < flex->earlier_times.count; i++)
        ok &= isfinite(flex->earlier_times.items[i]) != 0;
    for (const JointState *joint = flex->joints.items;
         joint < flex->joints.items + flex->joints.count; joint++)
        ok &= isfinite(joint->force + joint->torque) && !isnan(joint->end);
    return ok;
}

bool tpk_decode_flex(const uint8_t *content, size_t size, const Cast *cast, Flex *flex,
                     Error *error) {
    FlexRecord record = {0};
    if (size >= sizeof record)
        memcpy(&record, content, sizeof record);
    size_t earlier_nodes = (size_t)record.earlier * record.nodes;
    if (record.joints != cast->joints.count || record.nodes != cast_node_count(cast) ||
        size != sizeof record + record.joints * sizeof(JointState) +
                    record.earlier * sizeof(double) +
                    (record.nodes + earlier_nodes) * sizeof(Float3))
        return FAIL(error, "damaged: its joints and soft bodies do not match the run's");
    const uint8_t *at = content + sizeof record;
    TAKE_ALL(flex->joints, record.joints, &at);
    TAKE_ALL(flex->earlier_times, record.earlier, &at);
    TAKE_ALL(flex->nodes, record.nodes, &at);
    TAKE_ALL(flex->earlier_nodes, earlier_nodes, &at);
    flex->elastic_energy = record.elastic_energy;
    flex->wobble_energy = record.wobble_energy;
    return is_sane_flex(flex) ||
           FAIL(error, "damaged: the state of a joint or a soft body is not valid");
}
