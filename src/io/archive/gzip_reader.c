// Streaming gzip decompression with ISA-L's inflate. libarchive, which reads the other formats,
// checks neither gzip's CRC nor its length (as of 3.6), and so would pass a damaged file as sound.
#include "io/archive/decompress.h"

#include <isa-l/igzip_lib.h>

// A gzip file is a series of members, each a header, DEFLATE data and a checksum (RFC 1952).
typedef enum { BETWEEN_MEMBERS, IN_HEADER, IN_DATA } GzipPosition;

typedef struct GzipReader {
    GzipPosition position;
    struct inflate_state state;
    struct isal_gzip_header header; // isal_inflate's own is lost if a header spans two blocks
    uint8_t input[STREAM_BLOCK_BYTES];
} GzipReader;

GzipReader *gzip_reader_start(const uint8_t *block, uint32_t size) {
    GzipReader *reader = memory_new(1, sizeof *reader);
    isal_inflate_init(&reader->state);
    reader->state.next_in = memcpy(reader->input, block, size);
    reader->state.avail_in = size;
    return reader;
}

// Returns an ISA-L status, which is negative for damaged data.
static int inflate_step(GzipReader *reader) {
    struct inflate_state *state = &reader->state;
    if (reader->position == IN_DATA) {
        int status = isal_inflate(state);
        if (state->block_state == ISAL_BLOCK_FINISH)
            reader->position = BETWEEN_MEMBERS;
        return status;
    }
    if (reader->position == BETWEEN_MEMBERS) {
        for (; state->avail_in && !*state->next_in; state->avail_in--) // padding, as from a tape
            state->next_in++;
        if (!state->avail_in)
            return ISAL_END_INPUT;
        isal_inflate_reset(state);
        isal_gzip_header_init(&reader->header);
        state->crc_flag = ISAL_GZIP_NO_HDR_VER;
    }
    int status = isal_read_gzip_header(state, &reader->header);
    reader->position = status == ISAL_DECOMP_OK ? IN_DATA : IN_HEADER;
    return status;
}

bool gzip_reader_read(ByteStream *stream, uint8_t *block, uint32_t *size, Error *error) {
    GzipReader *reader = stream->gzip;
    struct inflate_state *state = &reader->state;
    state->next_out = block;
    state->avail_out = STREAM_BLOCK_BYTES;
    for (bool has_input = true; has_input && state->avail_out;) {
        if (!state->avail_in) {
            state->next_in = reader->input;
            if (!byte_stream_read_stored(stream, reader->input, &state->avail_in, error))
                return false;
            has_input = state->avail_in;
        }
        int status = inflate_step(reader);
        if (status < 0)
            return FAIL(error, "%s: its gzip data is damaged: %s", stream->name,
                        status == ISAL_INCORRECT_CHECKSUM ? "the checksum is wrong"
                                                          : "it cannot be unpacked");
    }
    *size = STREAM_BLOCK_BYTES - state->avail_out;
    stream->is_truncated = state->avail_out && reader->position != BETWEEN_MEMBERS;
    return true;
}
