// Serialises the model and each keyframe into chunks.
#include "io/tpk/writer.h"

#include "io/tpk/chunks_joints_soft.h"
#include "io/tpk/format.h"
#include "io/tpk/imported.h"

#include <float.h>
#include <string.h>

enum {
    BODIES_PER_CHUNK = 1 << 16,
    MAX_BUFFERED_BYTES = 1 << 24,
};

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
        if (assets->files.items[i].content.count &&
            !write_file(writer, &assets->files.items[i], error))
            return false;
    return true;
}

static bool write_bodies(TpkWriter *writer, Error *error) {
    size_t count = writer->model->bodies.count;
    for (size_t id = 0; id < count; id++) {
        const Body *body = &writer->model->bodies.items[id];
        BodyRecord record = {
            .shape = body->shape.kind,
            .flags = (body->fixed ? TPK_FIXED : 0U) | (body->late ? TPK_LATE : 0U) |
                     (body->ghost ? TPK_GHOST : 0U) | (body->driven ? TPK_DRIVEN : 0U),
            .desc_index = body->desc_index,
            .member = body->member,
            .half = body->shape.half,
            .mass = body->mass,
            .inertia = vec3_scale(shape_inertia(body->shape), body->mass),
            .color = body->color,
            .name_bytes = strlen(body->name),
        };
        bytes_append(&writer->payload, &record, sizeof record);
        bytes_append(&writer->payload, body->name, record.name_bytes);
        bool full = id + 1 == count || (id + 1) % BODIES_PER_CHUNK == 0;
        if (full && !flush_payload(writer, CHUNK_BODIES, error))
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
    *writer = (TpkWriter){.file = file, .model = model};
    HeadRecord head = {TPK_VERSION, (uint32_t)scene_ticks(scene) + 1, scene->time.fps.frames,
                       scene->time.fps.seconds, scene->physics.gravity};
    return output_file_write(file, TPK_SIGNATURE, TPK_SIGNATURE_BYTES, error) &&
           write_chunk(writer, CHUNK_HEAD, &head, sizeof head, error) &&
           write_chunk(writer, CHUNK_SCENE, scene_text->items, scene_text->count, error) &&
           write_files(writer, assets, error) && write_bodies(writer, error) &&
           write_joints_and_soft_bodies(writer, error) &&
           write_optional_chunk(writer, CHUNK_VALUES, tpk_encode_value_columns, error) &&
           write_optional_chunk(writer, CHUNK_FINDINGS, tpk_encode_findings, error);
}

// Bit k is set if some body's value in column k is not the default.
static unsigned needed_columns(const Frame *frame, const Model *model) {
    unsigned needed = 0;
    BodyState plain = TPK_DEFAULT_STATE;
    for (size_t i = 0; i < frame->states.count; i++) {
        const BodyState *state = &frame->states.items[i];
        plain.id = (uint32_t)i;
        plain.radius = tpk_default_radius(&model->bodies.items[state->id]);
        UNROLLED for (int k = 0; k < COLUMN_COUNT; k++) {
            if (!(needed >> k & 1) &&
                memcmp((const char *)state + COLUMNS[k].offset,
                       (const char *)&plain + COLUMNS[k].offset, COLUMNS[k].size) != 0)
                needed |= 1U << k;
        }
    }
    return needed;
}

// A frame's payload on its way. Its header needs its checksum first, so one that is too large to
// hold is made twice: once to be summed, and once to be written.
typedef struct {
    TpkWriter *writer;
    Error *error;
    ChunkHeader header;
    bool writing, ok;
} PayloadSpool;

static void flush_spool(PayloadSpool *spool) {
    Bytes *buffer = &spool->writer->payload;
    if (spool->writing) {
        spool->ok = spool->ok && output_file_write(spool->writer->file, buffer->items,
                                                   buffer->count, spool->error);
    } else {
        spool->header.size += buffer->count;
        spool->header.payload_crc =
            tpk_crc_on(spool->header.payload_crc, buffer->items, buffer->count);
    }
    buffer->count = 0;
}

// Returns space for so many more bytes.
static uint8_t *extend(PayloadSpool *spool, size_t size) {
    Bytes *buffer = &spool->writer->payload;
    if (buffer->count > MAX_BUFFERED_BYTES)
        flush_spool(spool);
    ARRAY_RESIZE(*buffer, buffer->count + size);
    return buffer->items + buffer->count - size;
}

static void add(PayloadSpool *spool, const void *data, size_t size) {
    memcpy(extend(spool, size), data, size);
}

static void begin_block(PayloadSpool *spool, uint32_t tag, uint32_t flags, size_t size) {
    add(spool, &(BlockHeader){tag, flags, size}, sizeof(BlockHeader));
}

static inline void add_column(PayloadSpool *spool, const Frame *frame, StateColumn column) {
    enum { BODIES_PER_BLOCK = 4096 };
    const BodyState *states = frame->states.items;
    size_t count = frame->states.count;
    begin_block(spool, column.tag, TPK_REQUIRED, count * column.size);
    for (size_t first = 0; first < count; first += BODIES_PER_BLOCK) {
        size_t end = count - first < BODIES_PER_BLOCK ? count : first + BODIES_PER_BLOCK;
        uint8_t *to = extend(spool, (end - first) * column.size);
        for (size_t i = first; i < end; i++, to += column.size)
            memcpy(to, (const char *)&states[i] + column.offset, column.size);
    }
}

static void add_bounces(PayloadSpool *spool, const Frame *frame) {
    begin_block(spool, BLOCK_BOUNCES, 0, frame->bounces.count * sizeof(BounceRecord));
    for (size_t i = 0; i < frame->bounces.count; i++) {
        const Bounce *bounce = &frame->bounces.items[i];
        BounceRecord record = {bounce->id, bounce->time, bounce->pose, bounce->before,
                               bounce->after};
        add(spool, &record, sizeof record);
    }
}

// An empty block is written too: it says that there were none.
static void add_impacts(PayloadSpool *spool, const Frame *frame) {
    begin_block(spool, BLOCK_IMPACTS, 0, frame->impacts.count * sizeof(ImpactRecord));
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
        add(spool, &record, sizeof record);
    }
}

static void add_values(PayloadSpool *spool, const Frame *frame) {
    const Model *model = spool->writer->model;
    begin_block(spool, BLOCK_VALUES, 0, frame->states.count * model->values.count * sizeof(double));
    for (size_t i = 0; i < frame->states.count; i++)
        for (size_t k = 0; k < model->values.count; k++)
            add(spool, &(double){frame_value(frame, &frame->states.items[i], model, k)},
                sizeof(double));
}

static void add_joint_soft(PayloadSpool *spool, const JointSoftState *joint_soft) {
    Bytes block = {0};
    if (joint_soft->joints.count || joint_soft->nodes.count) {
        tpk_encode_joint_soft(joint_soft, &block);
        begin_block(spool, BLOCK_JOINT_SOFT, TPK_REQUIRED, block.count);
        add(spool, block.items, block.count);
    }
    tpk_encode_work(joint_soft, &block);
    if (block.count) {
        begin_block(spool, BLOCK_WORK, 0, block.count);
        add(spool, block.items, block.count);
    }
    free(block.items);
}

__attribute__((flatten)) static void add_frame(PayloadSpool *spool, const Frame *frame,
                                               unsigned columns) {
    add(spool, &(uint64_t){frame->states.count}, sizeof(uint64_t));
    UNROLLED for (int k = 0; k < COLUMN_COUNT; k++) {
        if (columns >> k & 1)
            add_column(spool, frame, COLUMNS[k]);
    }
    if (frame->bounces.count)
        add_bounces(spool, frame);
    if (frame->has_impact_records)
        add_impacts(spool, frame);
    add_joint_soft(spool, &frame->joint_soft);
    if (frame->values.count)
        add_values(spool, frame);
    if (frame->is_snapshot) {
        begin_block(spool, BLOCK_SNAPSHOT, 0, sizeof frame->cell);
        add(spool, &frame->cell, sizeof frame->cell);
    }
    if (frame->crossings.count) {
        size_t size = frame->crossings.count * sizeof(Crossing);
        begin_block(spool, BLOCK_CROSSINGS, 0, size);
        add(spool, frame->crossings.items, size);
    }
}

bool tpk_writer_add(TpkWriter *writer, const Frame *frame, Error *error) {
    PayloadSpool spool = {writer, error, {CHUNK_FRAME, TPK_REQUIRED, .time = frame->time}};
    unsigned columns = needed_columns(frame, writer->model);
    add_frame(&spool, frame, columns);
    size_t buffer = writer->payload.count;
    flush_spool(&spool);
    spool.writing = true;
    spool.ok = tpk_write_header(writer, spool.header, error);
    if (buffer == spool.header.size)
        writer->payload.count = buffer;
    else
        add_frame(&spool, frame, columns);
    flush_spool(&spool);
    writer->keyframes++;
    return spool.ok;
}

bool tpk_writer_finish(TpkWriter *writer, Error *error) {
    return write_chunk(writer, CHUNK_END, &writer->keyframes, sizeof writer->keyframes, error);
}

void tpk_writer_free(TpkWriter *writer) {
    free(writer->payload.items);
    *writer = (TpkWriter){0};
}
