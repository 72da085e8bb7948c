// The chunk layout of a .tpk keyframe file, shared by its reader and writer.
#pragma once

#include "core/base/hash.h"
#include "core/model/frame.h"
#include "io/tpk/byte_cursor.h"

// Values are copied to and from the file as they lie in memory.
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "keyframes are little-endian");

#define TPK_SIGNATURE "\x89TPK\r\n\x1a\n"
#define TPK_TAG(a, b, c, d) ((a) | (b) << 8 | (c) << 16 | (d) << 24)

enum {
    TPK_SIGNATURE_BYTES = 8,
    TPK_PLAIN_VERSION = 1,
    TPK_VERSION = 2, // adds packed bodies and states
    TPK_GROUP_BODIES = 1024,
    TPK_REQUIRED = 1,
    TPK_PACKED = 2,
    TPK_FIXED = 1,
    TPK_LATE = 2,
    TPK_GHOST = 4,
    TPK_DRIVEN = 8,
};

enum {
    CHUNK_HEAD = TPK_TAG('H', 'E', 'A', 'D'),
    CHUNK_SCENE = TPK_TAG('S', 'C', 'E', 'N'),
    CHUNK_FILE = TPK_TAG('F', 'I', 'L', 'E'),
    CHUNK_BODIES = TPK_TAG('B', 'O', 'D', 'Y'),
    CHUNK_PACKED_BODIES = TPK_TAG('B', 'P', 'A', 'K'),
    CHUNK_VALUES = TPK_TAG('V', 'A', 'L', 'S'),
    CHUNK_FINDINGS = TPK_TAG('O', 'R', 'I', 'G'),
    CHUNK_FRAME = TPK_TAG('F', 'R', 'A', 'M'),
    CHUNK_PROVENANCE = TPK_TAG('S', 'E', 'A', 'L'),
    CHUNK_END = TPK_TAG('D', 'O', 'N', 'E'),
};

// None of these structs has padding.

typedef struct {
    uint32_t tag, flags;
    uint64_t size; // of the payload that follows
    double time;   // a frame's; otherwise 0
    uint32_t payload_crc, header_crc;
} ChunkHeader;

typedef struct {
    uint32_t version, planned_keyframes;
    int32_t rate_frames, rate_seconds;
    Vec3 gravity;
} HeadRecord;

// The name follows it.
typedef struct {
    uint32_t shape, flags, desc_index, member;
    Vec3 half;
    double mass;
    Vec3 inertia, color;
    uint64_t name_bytes;
} BodyRecord;

typedef struct {
    uint32_t tag, flags;
    uint64_t size;
} BlockHeader;

typedef struct {
    uint64_t id;
    double time;
    Pose pose;
    Twist before, after;
} BounceRecord;

typedef struct {
    double time;
    uint32_t a, b;
    Vec3 position;
    Float3 normal;
    float speed;
    double impulse; // masses span more than floats do
} ImpactRecord;

// A frame's payload is its count of bodies, then blocks. Most blocks are columns of BodyState.
typedef struct {
    uint32_t tag;
    size_t offset, size; // within BodyState
} StateColumn;

enum {
    COLUMN_COUNT = 8,
    BLOCK_GROUP = TPK_TAG('G', 'R', 'U', 'P'),
    BLOCK_BOUNCES = TPK_TAG('B', 'N', 'C', 'E'),
    BLOCK_IMPACTS = TPK_TAG('I', 'M', 'P', 'S'),
    BLOCK_VALUES = TPK_TAG('V', 'A', 'L', 'U'),
    BLOCK_SNAPSHOT = TPK_TAG('S', 'N', 'A', 'P'),
    BLOCK_CROSSINGS = TPK_TAG('W', 'R', 'A', 'P'),
};

// The ids come first, since the other columns' defaults depend on them.
static const StateColumn COLUMNS[COLUMN_COUNT] = {
    {TPK_TAG('I', 'D', 'E', 'N'), offsetof(BodyState, id), sizeof(uint32_t)},
    {TPK_TAG('P', 'O', 'S', 'N'), offsetof(BodyState, pose.position), sizeof(Vec3)},
    {TPK_TAG('Q', 'U', 'A', 'T'), offsetof(BodyState, pose.orientation), sizeof(Quat)},
    {TPK_TAG('V', 'E', 'L', 'O'), offsetof(BodyState, motion.velocity), sizeof(Vec3)},
    {TPK_TAG('S', 'P', 'I', 'N'), offsetof(BodyState, motion.spin), sizeof(Vec3)},
    {TPK_TAG('R', 'A', 'D', 'I'), offsetof(BodyState, radius), sizeof(double)},
    {TPK_TAG('T', 'I', 'N', 'T'), offsetof(BodyState, tint), sizeof(Tint)},
    {TPK_TAG('M', 'A', 'S', 'S'), offsetof(BodyState, new_mass), sizeof(double)},
};

// What a body has in each column that a frame leaves out, but for its id and its radius.
#define TPK_DEFAULT_STATE ((BodyState){.pose.orientation = QUAT_IDENTITY, .tint = TINT_NONE})

static inline double tpk_default_radius(const Body *body) {
    return body->shape.kind == SHAPE_SPHERE ? shape_radius(body->shape) : 0;
}

static inline bool tpk_is_valid_vector(Vec3 v) { return fabs(v.x) + fabs(v.y) + fabs(v.z) < 1e100; }

static inline bool tpk_is_valid_twist(Twist motion) {
    return tpk_is_valid_vector(motion.velocity) && tpk_is_valid_vector(motion.spin);
}

static inline bool tpk_is_valid_orientation(Quat q) { return fabs(quat_dot(q, q) - 1) < 1e-3; }

static inline bool tpk_is_valid_pose(Pose pose) {
    return tpk_is_valid_vector(pose.position) && tpk_is_valid_orientation(pose.orientation);
}

// A block's content is appended between these two. The first returns where the block starts.
size_t tpk_begin_block(Bytes *payload);
void tpk_end_block(Bytes *payload, size_t start, uint32_t tag, uint32_t flags);

// Returns the next block's content, or NULL if it is not all there.
const uint8_t *tpk_take_block(ByteCursor *cursor, BlockHeader *block);

// Carries on from the checksum of the bytes before.
uint32_t tpk_crc_on(uint32_t crc, const void *data, size_t size);

static inline uint32_t tpk_crc(const void *data, size_t size) { return tpk_crc_on(0, data, size); }

static inline Hash tpk_hash_header(Hash before, const ChunkHeader *header) {
    return hash_combine(before, hash_bytes(header, sizeof *header));
}
