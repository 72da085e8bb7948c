#include "io/image/deflate.h"

#include <isa-l/igzip_lib.h>

// ISA-L (2.30 to 2.32) starts a long input by hashing its own state's address by mistake, so about
// one stream in 3000 would differ from run to run. A short first block takes another code path.
enum { FIRST_BLOCK_BYTES = 16 };

static void deflate_block(struct isal_zstream *stream, size_t size, uint16_t flush) {
    stream->avail_in = (uint32_t)size;
    stream->flush = flush;
    if (isal_deflate(stream) != COMP_OK || !stream->avail_out)
        abort(); // only for bad parameters or too little space
}

void deflate_append(uint8_t *data, size_t size, bool is_final, Bytes *output) {
    size_t bound = 2 * size + 1024; // no code is longer than 15 bits
    ARRAY_RESERVE(*output, output->count + bound);
    struct {
        struct isal_zstream stream;
        uint8_t scratch[ISAL_DEF_LVL1_DEFAULT];
    } *state = memory_require(malloc(sizeof *state));
    struct isal_zstream *stream = &state->stream;
    isal_deflate_init(stream);
    stream->level = 1; // on rendered frames, 0 is 10% quicker and 15% larger; 2 is the same as 1
    stream->level_buf = state->scratch;
    stream->level_buf_size = sizeof state->scratch;
    stream->next_in = data;
    stream->next_out = output->items + output->count;
    stream->avail_out = (uint32_t)bound;
    if (size > FIRST_BLOCK_BYTES)
        deflate_block(stream, FIRST_BLOCK_BYTES, SYNC_FLUSH);
    stream->end_of_stream = is_final;
    deflate_block(stream, size - stream->total_in, is_final ? NO_FLUSH : SYNC_FLUSH);
    output->count += stream->total_out;
    free(state);
}

bool deflate_decode(const Bytes *stream, uint8_t *data, size_t size) {
    struct inflate_state *state = memory_require(malloc(sizeof *state));
    isal_inflate_init(state);
    state->next_in = stream->items;
    state->avail_in = (uint32_t)stream->count;
    state->next_out = data;
    state->avail_out = (uint32_t)size;
    bool ok = isal_inflate_stateless(state) == ISAL_DECOMP_OK && !state->avail_out;
    free(state);
    return ok;
}
