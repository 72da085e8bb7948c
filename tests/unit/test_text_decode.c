// The text decoder, UTF-8 validation and gzip streams, against RFC 3629 and zlib.
#include "core/base/text_decode.h"
#include "core/math/random.h"
#include "io/trajectory/line_reader.h"
#include "tests/support/check.h"

#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

typedef enum { UTF8, UTF16LE, UTF16BE, ENCODINGS } Encoding;

static uint32_t below(Random *random, size_t limit) {
    return (uint32_t)random_uniform(random, 0, (double)limit);
}

static void append_unit(Bytes *bytes, Encoding encoding, uint32_t unit) {
    ARRAY_PUSH(*bytes, (uint8_t)(encoding == UTF16LE ? unit : unit >> 8));
    ARRAY_PUSH(*bytes, (uint8_t)(encoding == UTF16LE ? unit >> 8 : unit));
}

static void append_code(Bytes *bytes, Encoding encoding, uint32_t code) {
    if (encoding == UTF8) {
        int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
        ARRAY_PUSH(*bytes, (uint8_t)((more ? 0xff80u >> more : 0) | code >> 6 * more));
        while (more--)
            ARRAY_PUSH(*bytes, (uint8_t)(0x80 | (code >> 6 * more & 0x3f)));
    } else if (code < 0x10000) {
        append_unit(bytes, encoding, code);
    } else {
        append_unit(bytes, encoding, 0xd800 + ((code - 0x10000) >> 10));
        append_unit(bytes, encoding, 0xdc00 + (code & 0x3ff));
    }
}

static void assert_same(const Bytes *found, const Bytes *expected) {
    assert_int_equal(found->count, expected->count);
    assert_memory_equal(found->items, expected->items, expected->count);
}

static void text_is_the_same_however_it_is_saved_and_fed(void **unused) {
    static const uint32_t codes[] = {'a', 0xe9, 0x0a0d, 0x7403, 0xfeff, 0x1f3b1, 0x10ffff, '\n'};
    static const char *const line_ends[] = {"\n", "\r\n", "\r"};
    Random random = {1};
    for (int trial = 0; trial < 2000; trial++) {
        Encoding encoding = below(&random, ENCODINGS);
        const char *line_end = line_ends[below(&random, COUNT_OF(line_ends))];
        Bytes file = {0}, expected = {0}, text = {0};
        for (uint32_t boms = below(&random, 3); boms; boms--)
            append_code(&file, encoding, 0xfeff);
        size_t first_feed = file.count + 2;
        for (int i = 0; i < 100; i++) {
            uint32_t code = codes[i ? below(&random, COUNT_OF(codes)) : 0];
            append_code(&expected, UTF8, code);
            if (code != '\n')
                append_code(&file, encoding, code);
            for (const char *at = line_end; code == '\n' && *at; at++)
                append_code(&file, encoding, (uint32_t)*at);
        }
        TextDecoder decoder = {0};
        Error error;
        for (size_t at = 0, size = first_feed; at < file.count;
             at += size, size = below(&random, 6)) {
            size_t start = text.count;
            bytes_append(&text, file.items + at, size < file.count - at ? size : file.count - at);
            assert_ok(text_decoder_feed(&decoder, &text, start, "a", 1, &error));
        }
        assert_int_equal(decoder.pending.count, 0);
        assert_same(&text, &expected);
        assert_ok(text_decode(&file, "a", &error));
        assert_same(&file, &expected);
        text_decoder_free(&decoder);
        free(file.items);
        free(expected.items);
        free(text.items);
    }
}

static void errors_name_their_line(void **unused) {
#define FILE_OF(literal) literal, sizeof(literal) - 1
    static const struct {
        const char *content;
        size_t size;
        const char *message;
    } cases[] = {
        {FILE_OF("ab\r\nc\rd\xe9 "), "a:3: byte 0xe9 is not UTF-8"},
        {FILE_OF("ab\r\n\0\n"), "a:2: a zero byte"},
        {FILE_OF("a\0\n\0\0\xd8z\0\n\0"), "a:2: not a text file in UTF-8 or UTF-16"},
        {FILE_OF("\xfe\xff\0a\0\r\0\n\0"), "a:2: the file ends in the middle"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Bytes text = {0};
        Error error;
        bytes_append(&text, cases[i].content, cases[i].size);
        assert_false(text_decode(&text, "a", &error));
        assert_contains(error.message, cases[i].message);
        free(text.items);
    }
}

// The table in section 4 of RFC 3629, without NUL.
static size_t rfc3629_length(const uint8_t *at, size_t size) {
    static const uint8_t rows[][5] = {
        {1, 0x01, 0x7f, 0, 0},       {2, 0xc2, 0xdf, 0x80, 0xbf}, {3, 0xe0, 0xe0, 0xa0, 0xbf},
        {3, 0xe1, 0xec, 0x80, 0xbf}, {3, 0xed, 0xed, 0x80, 0x9f}, {3, 0xee, 0xef, 0x80, 0xbf},
        {4, 0xf0, 0xf0, 0x90, 0xbf}, {4, 0xf1, 0xf3, 0x80, 0xbf}, {4, 0xf4, 0xf4, 0x80, 0x8f},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const uint8_t *row = rows[i];
        bool matches = row[0] <= size && at[0] >= row[1] && at[0] <= row[2];
        for (size_t k = 1; matches && k < row[0]; k++)
            matches = k == 1 ? at[k] >= row[3] && at[k] <= row[4] : at[k] >> 6 == 2;
        if (matches)
            return row[0];
    }
    return 0;
}

static void validation_follows_rfc_3629(void **unused) {
    Random random = {2};
    Bytes text = {0};
    for (uint32_t pair = 0; pair < 0x10000; pair++) {
        for (text.count = 0; below(&random, 16);)
            append_code(&text, UTF8, below(&random, 2) ? 'a' : 0x80u << below(&random, 14));
        size_t start = text.count, valid = start;
        append_unit(&text, UTF16BE, pair);
        bytes_append(&text, "\x80\xbf\x80\x80z", below(&random, 6));
        for (size_t length = 1; length && valid < text.count; valid += length)
            length = rfc3629_length(text.items + valid, text.count - valid);
        assert_int_equal(text_utf8_valid_length(text.items, text.count), valid);
        assert_int_equal(text_utf8_char_length(text.items + start, text.count - start),
                         rfc3629_length(text.items + start, text.count - start));
    }
    free(text.items);
}

// With Z_SYNC_FLUSH the member is left unfinished, as a running job leaves it.
static void append_member(Bytes *file, uint8_t *data, size_t size, int level, int flush) {
    uint8_t extra[] = "BC\2\0xx", name[] = "run.dump", comment[] = "pour";
    gz_header header = {
        .extra = extra, .extra_len = 6, .name = name, .comment = comment, .hcrc = 1};
    z_stream zlib = {0};
    assert_int_equal(deflateInit2(&zlib, level, Z_DEFLATED, 16 + MAX_WBITS, 8, 0), Z_OK);
    deflateSetHeader(&zlib, &header);
    ARRAY_RESERVE(*file, file->count + 2 * size + 100);
    zlib.next_in = data;
    zlib.avail_in = (uInt)size;
    zlib.next_out = file->items + file->count;
    zlib.avail_out = (uInt)(file->capacity - file->count);
    assert_int_equal(deflate(&zlib, flush), flush == Z_FINISH ? Z_STREAM_END : Z_OK);
    file->count += zlib.total_out;
    deflateEnd(&zlib);
}

// Reads the first `size` bytes as a file. `text` has all that was decoded, even if it is cut short.
static bool read_back(const Bytes *file, size_t size, Bytes *text, Error *error) {
    int descriptor = memfd_create("run", 0);
    assert_int_equal(write(descriptor, file->items, size), size);
    char *path = text_format("/proc/self/fd/%d", descriptor);
    free(text->items);
    *text = (Bytes){0};
    LineReader reader;
    bool ok = line_reader_open(&reader, path, &(Progress){0}, error) &&
              line_reader_read_all(&reader, 1 << 24, text, error);
    line_reader_close(&reader);
    free(path);
    close(descriptor);
    return ok;
}

static Bytes random_rows(Random *random, size_t size) {
    Bytes rows = {0};
    while (rows.count < size)
        text_append(&rows, "%u 1 0.5\n", below(random, 1000));
    return rows;
}

static void gzip_members_may_lie_anywhere_in_a_block(void **unused) {
    Random random = {3};
    Bytes rows = random_rows(&random, 100), text = {0};
    Error error;
    for (size_t offset = 0; offset < 400; offset++) {
        Bytes file = {0};
        append_member(&file, rows.items, 10, 6, Z_FINISH);
        ARRAY_EXTEND(file, STREAM_BLOCK_BYTES - offset / 2);
        append_member(&file, rows.items + 10, 50, offset % 2 ? 6 : 0, Z_FINISH);
        append_member(&file, rows.items, 0, 6, Z_FINISH);
        append_member(&file, rows.items + 60, rows.count - 60, 6, Z_FINISH);
        assert_ok(read_back(&file, file.count, &text, &error));
        assert_same(&text, &rows);
        free(file.items);
    }
    free(rows.items);
    free(text.items);
}

static void gzip_is_read_whole_or_reported(void **unused) {
    Random random = {4};
    Bytes rows = random_rows(&random, 5 * STREAM_BLOCK_BYTES), text = {0}, file = {0};
    Error error;
    for (int trial = 0; trial < 60; trial++) {
        rows.count = (1 + below(&random, 4)) * STREAM_BLOCK_BYTES + below(&random, 5) - 2;
        size_t first = below(&random, rows.count);
        file.count = 0;
        append_member(&file, rows.items, first, trial % 4, Z_FINISH);
        size_t second = file.count;
        append_member(&file, rows.items + first, rows.count - first, trial % 3, Z_SYNC_FLUSH);
        assert_false(read_back(&file, file.count, &text, &error));
        assert_contains(error.message, "cut short");
        assert_same(&text, &rows);

        file.count = second;
        append_member(&file, rows.items + first, rows.count - first, trial % 3, Z_FINISH);
        assert_ok(read_back(&file, file.count, &text, &error));
        assert_same(&text, &rows);

        size_t lost = 1 + below(&random, trial % 2 ? 8 : file.count - second - 1);
        assert_false(read_back(&file, file.count - lost, &text, &error));
        assert_contains(error.message, "cut short");
        assert_in_range(text.count, lost <= 8 ? rows.count : first, rows.count);
        assert_memory_equal(text.items, rows.items, text.count);

        file.items[file.count - 1 - below(&random, 8)] ^= 1;
        assert_false(read_back(&file, file.count, &text, &error));
        assert_contains(error.message, "gzip data is damaged");
    }
    free(rows.items);
    free(text.items);
    free(file.items);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_is_the_same_however_it_is_saved_and_fed),
        cmocka_unit_test(errors_name_their_line),
        cmocka_unit_test(validation_follows_rfc_3629),
        cmocka_unit_test(gzip_members_may_lie_anywhere_in_a_block),
        cmocka_unit_test(gzip_is_read_whole_or_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
