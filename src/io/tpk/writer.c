// Serialises the model and each keyframe into chunks.
#include "io/tpk/writer.h"

#include "io/tpk/body_chunks.h"
#include "io/tpk/chunks_joints_soft.h"
#include "io/tpk/format.h"
#include "io/tpk/imported.h"
#include "io/tpk/optional_data.h"
#include "io/tpk/pieces.h"
#include "io/tpk/records.h"
#include "io/tpk/state_groups.h"

#include <float.h>
#include <string.h>

enum { BODIES_PER_CHUNK = 64 * TPK_GROUP_BODIES, MIN_PACKED_SPHERES = 32 };

// A few solid bodies gain nothing by packing, and plain columns are easier for a script to read.
static bool is_worth_packing(const Scene *scene, const Model *model) {
    size_t count = model_whole_count(model), spheres = 0, pieces = 0;
    if (count >= TPK_GROUP_BODIES)
        return true;
    for (const Body *body = model->bodies.items; body < model->bodies.items + count; body++) {
        const Fracture *fracture = body->desc_index < scene->body_descs.count
                                       ? scene->body_descs.items[body->desc_index].fracture
                                       : NULL;
        spheres += body->shape.kind == SHAPE_SPHERE;
        pieces += fracture ? (size_t)fracture->pieces : 0;
    }
    return spheres >= MIN_PACKED_SPHERES || count + pieces >= TPK_GROUP_BODIES;
}

static size_t group_from(size_t first, size_t count) {
    return count - first < TPK_GROUP_BODIES ? count - first : TPK_GROUP_BODIES;
}

bool tpk_write_header(TpkWriter *writer, ChunkHeader header, Error *error) {
    header.header_crc = tpk_crc(&header, offsetof(ChunkHeader, header_crc));
    writer->headers = tpk_hash_header(writer->headers, &header);
    return output_file_write(writer->file, &header, sizeof header, error);
}

static bool write_chunk(TpkWriter *writer, uint32_t tag, const void *payload, size_t size,
                        Error *error) {
    ChunkHeader header = {tag, TPK_REQUIRED, size, .payload_crc = tpk_crc(payload, size)};
    return tpk_write_header(writer, header, error) &&
           output_file_write(writer->file, payload, size, error);
}

static bool flush_payload(TpkWriter *writer, uint32_t tag, Error *error) {
    size_t size = writer->payload.count;
    writer->payload.count = 0;
    return write_chunk(writer, tag, writer->payload.items, size, error);
}

// Not required: a reader that wants only the motion does without it.
static bool write_file(TpkWriter *writer, const Asset *asset, Error *error) {
    const Bytes *content = &asset->content;
    uint64_t name_bytes = strlen(asset->name);
    uint32_t crc = tpk_crc_on(tpk_crc(&name_bytes, sizeof name_bytes), asset->name, name_bytes);
    ChunkHeader header = {CHUNK_FILE, .size = sizeof name_bytes + name_bytes + content->count,
                          .payload_crc = tpk_crc_on(crc, content->items, content->count)};
    return tpk_write_header(writer, header, error) &&
           output_file_write(writer->file, &name_bytes, sizeof name_bytes, error) &&
           output_file_write(writer->file, asset->name, name_bytes, error) &&
           output_file_write(writer->file, content->items, content->count, error);
}

static bool write_files(TpkWriter *writer, const Assets *assets, Error *error) {
    for (size_t i = 0; i < assets->files.count; i++)
        if (assets->files.items[i].content.count && !assets->files.items[i].is_in_model &&
            !write_file(writer, &assets->files.items[i], error))
            return false;
    return true;
}

static bool write_bodies(TpkWriter *writer, Error *error) {
    size_t count = model_whole_count(writer->model);
    for (size_t first = 0, end; first < count; first = end) {
        end = first + group_from(first, count);
        (writer->packs ? tpk_pack_bodies : tpk_encode_bodies)(writer->model->bodies.items + first,
                                                              end - first, &writer->payload);
        if ((end == count || end % BODIES_PER_CHUNK == 0) &&
            !flush_payload(writer, writer->packs ? CHUNK_PACKED_BODIES : CHUNK_BODIES, error))
            return false;
    }
    return true;
}

static bool write_joints_and_soft_bodies(TpkWriter *writer, Error *error) {
    const Model *model = writer->model;
    tpk_encode_joints(model, &writer->payload);
    bool ok = !model->joints.count || flush_payload(writer, CHUNK_JOINTS, error);
    for (size_t i = 0; ok && i < model->soft_bodies.count; i++) {
        tpk_encode_tet_mesh(&model->soft_bodies.items[i], &writer->payload);
        ok = flush_payload(writer, CHUNK_TET_MESH, error);
    }
    return ok;
}

// Not required, and left out if it is empty.
static bool write_optional_chunk(TpkWriter *writer, uint32_t tag,
                                 void (*encode)(const Model *, Bytes *), Error *error) {
    Bytes payload = {0};
    encode(writer->model, &payload);
    ChunkHeader header = {tag, 0, payload.count,
                          .payload_crc = tpk_crc(payload.items, payload.count)};
    bool ok =
        !payload.count || (tpk_write_header(writer, header, error) &&
                           output_file_write(writer->file, payload.items, payload.count, error));
    free(payload.items);
    return ok;
}

bool tpk_writer_begin(TpkWriter *writer, OutputFile *file, const Scene *scene,
                      const Bytes *scene_text, const Assets *assets, const Model *model,
                      Error *error) {
    *writer = (TpkWriter){.file = file, .model = model, .packs = is_worth_packing(scene, model)};
    HeadRecord head = {writer->packs ? TPK_VERSION : TPK_PLAIN_VERSION,
                       (uint32_t)scene_ticks(scene) + 1, scene->time.fps.frames,
                       scene->time.fps.seconds, scene->physics.gravity};
    return output_file_write(file, TPK_SIGNATURE, TPK_SIGNATURE_BYTES, error) &&
           write_chunk(writer, CHUNK_HEAD, &head, sizeof head, error) &&
           write_chunk(writer, CHUNK_SCENE, scene_text->items, scene_text->count, error) &&
           write_files(writer, assets, error) && write_bodies(writer, error) &&
           write_joints_and_soft_bodies(writer, error) &&
           write_optional_chunk(writer, CHUNK_VALUES, tpk_encode_value_columns, error) &&
           write_optional_chunk(writer, CHUNK_FINDINGS, tpk_encode_findings, error);
}

static void add_block(Bytes *payload, uint32_t tag, uint32_t flags, const void *data, size_t size) {
    size_t start = tpk_begin_block(payload);
    bytes_append(payload, data, size);
    tpk_end_block(payload, start, tag, flags);
}

static void add_bounces(Bytes *payload, const Frame *frame) {
    size_t start = tpk_begin_block(payload);
    for (size_t i = 0; i < frame->bounces.count; i++) {
        const Bounce *bounce = &frame->bounces.items[i];
        BounceRecord record = {bounce->id, bounce->time, bounce->pose, bounce->before,
                               bounce->after};
        bytes_append(payload, &record, sizeof record);
    }
    tpk_end_block(payload, start, BLOCK_BOUNCES, 0);
}

// An empty block is written too: it says that there were none.
static void add_impacts(Bytes *payload, const Frame *frame) {
    size_t start = tpk_begin_block(payload);
    for (size_t i = 0; i < frame->impacts.count; i++) {
        const Impact *impact = &frame->impacts.items[i];
        ImpactRecord record = {
            .time = impact->time,
            .a = impact->a,
            .b = impact->b,
            .position = impact->position,
            .normal = float3_from(impact->normal),
            .speed = (float)scalar_min(impact->speed, FLT_MAX),
            .impulse = impact->impulse,
        };
        bytes_append(payload, &record, sizeof record);
    }
    tpk_end_block(payload, start, BLOCK_IMPACTS, 0);
}

static void add_joint_soft(Bytes *payload, const JointSoftState *joint_soft) {
    Bytes block = {0};
    if (joint_soft->joints.count || joint_soft->nodes.count) {
        tpk_encode_joint_soft(joint_soft, &block);
        add_block(payload, BLOCK_JOINT_SOFT, TPK_REQUIRED, block.items, block.count);
    }
    tpk_encode_work(joint_soft, &block);
    if (block.count)
        add_block(payload, BLOCK_WORK, 0, block.items, block.count);
    free(block.items);
}

void tpk_writer_add_states(TpkWriter *writer, const Frame *part) {
    ARRAY_EXTEND(writer->payload, sizeof writer->states);
    for (size_t first = 0; first < part->states.count; first += TPK_GROUP_BODIES)
        tpk_encode_states(part, first, group_from(first, part->states.count), writer->model,
                          writer->packs, &writer->payload);
    writer->states += part->states.count;
    memcpy(writer->payload.items, &writer->states, sizeof writer->states);
}

static bool write_new_pieces(TpkWriter *writer, Error *error) {
    if (writer->pieces == writer->model->pieces.count)
        return true;
    tpk_encode_pieces(writer->model, writer->pieces, &writer->payload);
    writer->pieces = writer->model->pieces.count;
    return flush_payload(writer, CHUNK_PIECES, error);
}

bool tpk_writer_add(TpkWriter *writer, const Frame *frame, Error *error) {
    Bytes *payload = &writer->payload;
    if (!write_new_pieces(writer, error))
        return false;
    tpk_writer_add_states(writer, frame);
    if (frame->bounces.count)
        add_bounces(payload, frame);
    if (frame->has_impact_records) { // as a simulation's has
        add_impacts(payload, frame);
        tpk_add_contact_forces(payload, frame);
    }
    add_joint_soft(payload, &frame->joint_soft);
    tpk_add_records(payload, frame);
    if (frame->is_snapshot)
        add_block(payload, BLOCK_SNAPSHOT, 0, &frame->cell, sizeof frame->cell);
    if (frame->crossings.count)
        add_block(payload, BLOCK_CROSSINGS, 0, frame->crossings.items,
                  frame->crossings.count * sizeof(Crossing));
    ChunkHeader header = {CHUNK_FRAME, TPK_REQUIRED, payload->count, frame->time,
                          tpk_crc(payload->items, payload->count)};
    writer->states = payload->count = 0;
    writer->keyframes++;
    return tpk_write_header(writer, header, error) &&
           output_file_write(writer->file, payload->items, header.size, error);
}

bool tpk_writer_finish(TpkWriter *writer, Error *error) {
    return write_chunk(writer, CHUNK_END, &writer->keyframes, sizeof writer->keyframes, error);
}

void tpk_writer_free(TpkWriter *writer) {
    free(writer->payload.items);
    *writer = (TpkWriter){0};
}
