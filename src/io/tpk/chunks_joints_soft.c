// Encodes and validates the JOIN, LATT, FLEX and WORK records.
#include "io/tpk/chunks_joints_soft.h"

#include "core/model/input_limits.h"

// None has padding.
typedef struct {
    uint32_t id, nodes, tets, unused;
} TetMeshRecord;

typedef struct {
    uint32_t joints, nodes, earlier, unused;
    double elastic_energy, vibration_energy;
} JointSoftRecord;

typedef struct {
    double force, torque, end;
} JointStateRecord;

#define APPEND_ALL(payload, array)                                                                 \
    ((array).count ? bytes_append(payload, (array).items, (array).count * sizeof *(array).items)   \
                   : (void)0)

// Fills the array from `*at`, and moves that on.
#define TAKE_ALL(array, wanted, at)                                                                \
    (ARRAY_RESIZE(array, wanted),                                                                  \
     memcpy((array).items, *(at), (array).count * sizeof *(array).items),                          \
     *(at) += (array).count * sizeof *(array).items)

static bool is_valid_vector(Vec3 v) { return fabs(v.x) + fabs(v.y) + fabs(v.z) < 1e30; }

void tpk_encode_joints(const Model *model, Bytes *payload) {
    payload->count = 0;
    APPEND_ALL(payload, model->joints);
}

void tpk_encode_tet_mesh(const SoftBodyDesc *soft_desc, Bytes *payload) {
    const TetMesh *tet_mesh = &soft_desc->tet_mesh;
    payload->count = 0;
    bytes_append(payload,
                 &(TetMeshRecord){soft_desc->id, (uint32_t)tet_mesh->nodes.count,
                                  (uint32_t)tet_mesh->tets.count},
                 sizeof(TetMeshRecord));
    APPEND_ALL(payload, tet_mesh->nodes);
    APPEND_ALL(payload, tet_mesh->tets);
}

void tpk_encode_joint_soft(const JointSoftState *joint_soft, Bytes *payload) {
    JointSoftRecord record = {(uint32_t)joint_soft->joints.count,
                              (uint32_t)joint_soft->nodes.count,
                              (uint32_t)joint_soft->intermediate_times.count,
                              0,
                              joint_soft->elastic_energy,
                              joint_soft->vibration_energy};
    payload->count = 0;
    bytes_append(payload, &record, sizeof record);
    for (size_t i = 0; i < joint_soft->joints.count; i++) {
        JointState joint = joint_soft->joints.items[i];
        bytes_append(payload, &(JointStateRecord){joint.force, joint.torque, joint.end},
                     sizeof(JointStateRecord));
    }
    APPEND_ALL(payload, joint_soft->intermediate_times);
    APPEND_ALL(payload, joint_soft->nodes);
    APPEND_ALL(payload, joint_soft->intermediate_nodes);
}

void tpk_encode_work(const JointSoftState *joint_soft, Bytes *payload) {
    size_t efforts = joint_soft->joints.count;
    while (efforts && joint_soft->joints.items[efforts - 1].effort == 0)
        efforts--;
    payload->count = 0;
    if (efforts || joint_soft->work != 0)
        bytes_append(payload, &joint_soft->work, sizeof(double));
    for (size_t i = 0; i < efforts; i++)
        bytes_append(payload, &joint_soft->joints.items[i].effort, sizeof(double));
}

static bool is_valid_joint(const Joint *joint, const Model *model) {
    bool ok = joint->ids[END_BODY] != WORLD_ID && joint->length >= 0 && joint->length < 1e30;
    for (int side = 0; side < JOINT_ENDS; side++) {
        Quat rotation = joint->frames[side].orientation;
        ok = ok && (joint->ids[side] < model->bodies.count || joint->ids[side] == WORLD_ID) &&
             is_valid_vector(joint->frames[side].position) &&
             fabs(quat_dot(rotation, rotation) - 1) < 1e-3;
    }
    return ok;
}

bool tpk_decode_joints(const Bytes *payload, Model *model, Error *error) {
    if (payload->count % sizeof(Joint) || !payload->count || model->joints.count)
        return FAIL(error, "damaged: the joints are not valid");
    const uint8_t *at = payload->items;
    TAKE_ALL(model->joints, payload->count / sizeof(Joint), &at);
    for (size_t i = 0; i < model->joints.count; i++)
        if (!is_valid_joint(&model->joints.items[i], model))
            return FAIL(error, "damaged: joint %zu is not valid", i);
    return true;
}

static bool is_valid_tet_mesh(const TetMesh *tet_mesh) {
    for (size_t i = 0; i < tet_mesh->nodes.count; i++)
        if (!is_valid_vector(tet_mesh->nodes.items[i]))
            return false;
    for (const Tet *tet = tet_mesh->tets.items; tet < tet_mesh->tets.items + tet_mesh->tets.count;
         tet++) {
        for (int k = 0; k < 4; k++)
            if (tet->at[k] >= tet_mesh->nodes.count)
                return false;
        if (!(mat3_determinant(tet_edges(tet_mesh->nodes.items, *tet)) > 1e-60))
            return false;
    }
    return true;
}

bool tpk_decode_tet_mesh(const Bytes *payload, Model *model, Error *error) {
    TetMeshRecord record = {0};
    if (payload->count >= sizeof record)
        memcpy(&record, payload->items, sizeof record);
    SoftBodyDesc soft_desc = {record.id, model_node_count(model)};
    if (payload->count != sizeof record + record.nodes * sizeof(Vec3) + record.tets * sizeof(Tet) ||
        !record.tets || record.id >= model->bodies.count || model->bodies.items[record.id].fixed ||
        (model->soft_bodies.count &&
         record.id <= model->soft_bodies.items[model->soft_bodies.count - 1].id) ||
        soft_desc.first_node + record.nodes > MAX_SOFT_NODES)
        return FAIL(error, "damaged: a soft body is not valid");
    const uint8_t *at = payload->items + sizeof record;
    TAKE_ALL(soft_desc.tet_mesh.nodes, record.nodes, &at);
    TAKE_ALL(soft_desc.tet_mesh.tets, record.tets, &at);
    ARRAY_PUSH(model->soft_bodies, soft_desc);
    model->bodies.items[record.id].soft = true;
    return is_valid_tet_mesh(&soft_desc.tet_mesh) ||
           FAIL(error, "damaged: the tet mesh of body %u is not valid", record.id);
}

static bool are_valid_nodes(const Float3 *nodes, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!(fabsf(nodes[i].x) + fabsf(nodes[i].y) + fabsf(nodes[i].z) < 1e12f))
            return false;
    return true;
}

static bool is_valid_joint_soft(const JointSoftState *joint_soft) {
    bool ok =
        isfinite(joint_soft->elastic_energy + joint_soft->vibration_energy) &&
        are_valid_nodes(joint_soft->nodes.items, joint_soft->nodes.count) &&
        are_valid_nodes(joint_soft->intermediate_nodes.items, joint_soft->intermediate_nodes.count);
    for (size_t i = 0; i < joint_soft->intermediate_times.count; i++)
        ok &= isfinite(joint_soft->intermediate_times.items[i]) != 0;
    for (const JointState *joint = joint_soft->joints.items;
         joint < joint_soft->joints.items + joint_soft->joints.count; joint++)
        ok &= isfinite(joint->force + joint->torque) && !isnan(joint->end);
    return ok;
}

bool tpk_decode_joint_soft(const uint8_t *content, size_t size, const Model *model,
                           JointSoftState *joint_soft, Error *error) {
    JointSoftRecord record = {0};
    if (size >= sizeof record)
        memcpy(&record, content, sizeof record);
    size_t intermediate_nodes = (size_t)record.earlier * record.nodes;
    if (record.joints != model->joints.count || record.nodes != model_node_count(model) ||
        size != sizeof record + record.joints * sizeof(JointStateRecord) +
                    record.earlier * sizeof(double) +
                    (record.nodes + intermediate_nodes) * sizeof(Float3))
        return FAIL(error, "damaged: its joints and soft bodies do not match the run's");
    const uint8_t *at = content + sizeof record;
    ARRAY_RESIZE(joint_soft->joints, record.joints);
    for (size_t i = 0; i < record.joints; i++, at += sizeof(JointStateRecord)) {
        JointStateRecord joint;
        memcpy(&joint, at, sizeof joint);
        joint_soft->joints.items[i] = (JointState){joint.force, joint.torque, joint.end};
    }
    TAKE_ALL(joint_soft->intermediate_times, record.earlier, &at);
    TAKE_ALL(joint_soft->nodes, record.nodes, &at);
    TAKE_ALL(joint_soft->intermediate_nodes, intermediate_nodes, &at);
    joint_soft->elastic_energy = record.elastic_energy;
    joint_soft->vibration_energy = record.vibration_energy;
    return is_valid_joint_soft(joint_soft) ||
           FAIL(error, "damaged: the state of a joint or a soft body is not valid");
}

bool tpk_decode_work(const uint8_t *content, size_t size, JointSoftState *joint_soft,
                     Error *error) {
    size_t count = size / sizeof(double);
    bool ok = size % sizeof(double) == 0 && count >= 1 && count <= 1 + joint_soft->joints.count;
    for (size_t i = 0; ok && i < count; i++) {
        double *value = i == 0 ? &joint_soft->work : &joint_soft->joints.items[i - 1].effort;
        memcpy(value, content + i * sizeof *value, sizeof *value);
        ok = isfinite(*value);
    }
    return ok || FAIL(error, "damaged: the work or a motor's effort is not valid");
}
