// The layouts are those of PKWARE's APPNOTE, sections 4.3 and 4.5.3, and of numpy.lib.format.
#include "io/trajectory/npz_writer.h"

#include "core/base/text.h"
#include "core/base/text_decode.h"

#include <errno.h>
#include <isa-l/crc.h>

enum {
    LOCAL_HEADER_BYTES = 30 + 20, // with its ZIP64 field, but without its name
    ZIP64_VERSION = 45,
    FLUSH_BYTES = 1 << 18,
    NPY_ALIGNMENT = 64,
};

bool npz_writer_open(NpzWriter *writer, const char *path, Error *error) {
    *writer = (NpzWriter){0};
    return output_file_open(&writer->file, path, error);
}

// Little-endian.
static void put(Bytes *bytes, uint64_t value, int size) {
    for (int i = 0; i < size; i++)
        ARRAY_PUSH(*bytes, (uint8_t)(value >> 8 * i));
}

// Returns the size of the items.
static uint64_t put_npy_header(Bytes *bytes, NpzType type, size_t string_length, NpzShape shape) {
    static const char start[] = "\x93NUMPY\x01\x00";
    static const char *const codes[] = {"<f", "<i", "|b", "|u", "<U"};
    size_t width = type == NPZ_STRING                     ? string_length
                   : type == NPZ_BOOL || type == NPZ_BYTE ? 1
                                                          : 8;
    uint64_t size = type == NPZ_STRING ? 4 * width : width;
    Bytes text = {0};
    text_append(&text, "{'descr': '%s%zu', 'fortran_order': False, 'shape': (", codes[type], width);
    for (size_t axis = 0; axis < shape.count; axis++) {
        text_append(&text, "%zu,", shape.lengths[axis]);
        size *= shape.lengths[axis];
    }
    text_append(&text, ")}");
    size_t used = sizeof start - 1 + 2 + text.count + 1;
    text_append(&text, "%*s\n", (int)(-used % NPY_ALIGNMENT), "");
    bytes_append(bytes, start, sizeof start - 1);
    put(bytes, text.count, 2);
    bytes_append(bytes, text.items, text.count);
    free(text.items);
    return size;
}

size_t npz_writer_add(NpzWriter *writer, const char *name, NpzType type, size_t string_length,
                      NpzShape shape) {
    NpzMember member = {text_format("%s.npy", name), string_length ? string_length : 1,
                        writer->end};
    member.data = member.header + LOCAL_HEADER_BYTES + strlen(member.name);
    member.size = put_npy_header(&member.pending, type, member.string_length, shape);
    member.size += member.pending.count;
    writer->end = member.data + member.size;
    return ARRAY_PUSH(writer->members, member);
}

void *npz_writer_append(NpzWriter *writer, size_t array, size_t size) {
    Bytes *pending = &writer->members.items[array].pending;
    size_t start = pending->count;
    ARRAY_RESIZE(*pending, start + size);
    return pending->items + start;
}

// Moves past a character, or past a byte that is not UTF-8.
static uint32_t take_character(const char **text) {
    const uint8_t *at = (const uint8_t *)*text;
    size_t length = *at < 0x80 ? 1 : text_utf8_char_length(at, strnlen(*text, 4));
    *text += length ? length : 1;
    if (length <= 1)
        return length ? *at : 0xfffd;
    uint32_t code = *at & 0x7fu >> length;
    for (size_t i = 1; i < length; i++)
        code = code << 6 | (at[i] & 0x3fu);
    return code;
}

size_t npz_string_length(const char *text) {
    size_t length = 0;
    for (; *text; length++)
        take_character(&text);
    return length;
}

void npz_writer_append_string(NpzWriter *writer, size_t array, const char *text) {
    NpzMember *member = &writer->members.items[array];
    for (size_t i = 0; i < member->string_length; i++)
        put(&member->pending, *text ? take_character(&text) : 0, 4);
}

// Empties the bytes.
static bool write_at(NpzWriter *writer, uint64_t offset, Bytes *bytes, Error *error) {
    OutputFile *file = &writer->file;
    size_t size = bytes->count;
    bytes->count = 0;
    return (fseeko(file->stream, (off_t)offset, SEEK_SET) == 0 ||
            FAIL(error, "%s: cannot write: %s", file->name, strerror(errno))) &&
           output_file_write(file, bytes->items, size, error);
}

static bool flush_member(NpzWriter *writer, NpzMember *member, Error *error) {
    uint64_t offset = member->data + member->written;
    member->crc = crc32_gzip_refl(member->crc, member->pending.items, member->pending.count);
    member->written += member->pending.count;
    return write_at(writer, offset, &member->pending, error);
}

bool npz_writer_flush(NpzWriter *writer, Error *error) {
    for (size_t i = 0; i < writer->members.count; i++)
        if (writer->members.items[i].pending.count >= FLUSH_BYTES &&
            !flush_member(writer, &writer->members.items[i], error))
            return false;
    return true;
}

// The local header, or the entry in the central directory.
static void put_zip_header(Bytes *bytes, const NpzMember *member, bool is_central) {
    enum { UTF8_NAME = 1 << 11, FIRST_DAY_OF_1980 = 0x21 };
    uint64_t zip64_bytes = is_central ? 24 : 16;
    put(bytes, is_central ? 0x02014b50 : 0x04034b50, 4);
    if (is_central)
        put(bytes, ZIP64_VERSION, 2);
    put(bytes, ZIP64_VERSION, 2);
    put(bytes, UTF8_NAME, 2);
    put(bytes, 0, 4); // stored, at midnight
    put(bytes, FIRST_DAY_OF_1980, 2);
    put(bytes, member->crc, 4);
    put(bytes, UINT64_MAX, 8); // both sizes are in the ZIP64 field
    put(bytes, strlen(member->name), 2);
    put(bytes, 4 + zip64_bytes, 2);
    if (is_central) {
        put(bytes, 0, 6); // no comment; the first disk; binary
        put(bytes, 0, 4); // no attributes
        put(bytes, UINT32_MAX, 4);
    }
    bytes_append(bytes, member->name, strlen(member->name));
    put(bytes, 1, 2);
    put(bytes, zip64_bytes, 2);
    put(bytes, member->size, 8);
    put(bytes, member->size, 8);
    if (is_central)
        put(bytes, member->header, 8);
}

static void put_directory(Bytes *bytes, const NpzWriter *writer) {
    size_t count = writer->members.count;
    for (size_t i = 0; i < count; i++)
        put_zip_header(bytes, &writer->members.items[i], true);
    uint64_t size = bytes->count;
    put(bytes, 0x06064b50, 4); // the ZIP64 end record
    put(bytes, 44, 8);
    put(bytes, ZIP64_VERSION, 2);
    put(bytes, ZIP64_VERSION, 2);
    put(bytes, 0, 8);
    put(bytes, count, 8);
    put(bytes, count, 8);
    put(bytes, size, 8);
    put(bytes, writer->end, 8);
    put(bytes, 0x07064b50, 4); // its locator
    put(bytes, 0, 4);
    put(bytes, writer->end + size, 8);
    put(bytes, 1, 4);
    put(bytes, 0x06054b50, 4); // the plain end record, which defers to it
    put(bytes, 0, 4);
    put(bytes, UINT32_MAX, 4);
    put(bytes, UINT64_MAX, 8);
    put(bytes, 0, 2);
}

bool npz_writer_commit(NpzWriter *writer, Error *error) {
    Bytes bytes = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < writer->members.count; i++) {
        NpzMember *member = &writer->members.items[i];
        ok = flush_member(writer, member, error);
        put_zip_header(&bytes, member, false);
        ok = ok && write_at(writer, member->header, &bytes, error);
    }
    put_directory(&bytes, writer);
    ok = ok && write_at(writer, writer->end, &bytes, error) &&
         output_file_sync(&writer->file, error) && output_file_commit(&writer->file, error);
    free(bytes.items);
    return ok;
}

void npz_writer_close(NpzWriter *writer) {
    output_file_discard(&writer->file);
    for (size_t i = 0; i < writer->members.count; i++) {
        free(writer->members.items[i].name);
        free(writer->members.items[i].pending.items);
    }
    free(writer->members.items);
}
