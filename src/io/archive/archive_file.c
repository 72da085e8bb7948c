// One pass through an archive with libarchive, which verifies each zip member's CRC.
#include "io/archive/archive_file.h"

#include "core/base/file_read.h"
#include "core/base/text.h"
#include "io/archive/libarchive.h"

#include <locale.h>
#include <unistd.h>

enum { TAR_MAGIC_OFFSET = 257, MEGABYTE = 1 << 20 };

typedef struct {
    ArchiveFile *file;
    ByteStream source; // as it was once read to its end
    struct archive *archive;
    bool is_zip;
    uint64_t position, bytes_unpacked, scratch_bytes;
    bool input_failed, input_ended;
    Error *error;
    uint8_t input[STREAM_BLOCK_BYTES];
} ArchiveScan;

static bool is_zip(const Bytes *start) {
    return start->count >= 4 && (memcmp(start->items, "PK\3\4", 4) == 0 ||
                                 memcmp(start->items, "PK\5\6", 4) == 0); // with no members
}

bool archive_file_has_signature(const Bytes *start) {
    const uint8_t *magic = start->count >= TAR_MAGIC_OFFSET + 8 ? start->items + TAR_MAGIC_OFFSET
                                                                : (const uint8_t *)"        ";
    return is_zip(start) || memcmp(magic, "ustar", 6) == 0 || memcmp(magic, "ustar  ", 8) == 0;
}

static la_ssize_t supply_input(struct archive *archive, void *context, const void **block) {
    (void)archive;
    ArchiveScan *scan = context;
    FileRange stored = scan->file->stored;
    uint64_t left = scan->position < stored.size ? stored.size - scan->position : 0;
    size_t size = left < sizeof scan->input ? left : sizeof scan->input;
    scan->input_ended = !size;
    scan->input_failed = !file_read_at(stored.descriptor, stored.offset + scan->position,
                                       scan->input, size, scan->error);
    scan->position += size;
    *block = scan->input;
    return scan->input_failed ? ARCHIVE_FATAL : (la_ssize_t)size;
}

static la_int64_t seek_input(struct archive *archive, void *context, la_int64_t offset,
                             int whence) {
    (void)archive;
    ArchiveScan *scan = context;
    scan->position = (uint64_t)offset + (whence == SEEK_SET   ? 0
                                         : whence == SEEK_CUR ? scan->position
                                                              : scan->file->stored.size);
    scan->input_ended = false;
    return scan->position <= INT64_MAX ? (la_int64_t)scan->position : ARCHIVE_FATAL;
}

// A failure after asking for more than there is means a cut file, of which the start is kept.
static bool explain_failure(ArchiveScan *scan, const char *member, Error *error) {
    if (scan->input_failed)
        return FAIL_PREFIXED(error, "%s: ", scan->source.name);
    scan->file->is_cut = scan->input_ended;
    const char *reason = libarchive_reason(scan->archive);
    return scan->input_ended ||
           FAIL(error, "%s: the %s archive is damaged%s%.200s: %.*s", scan->source.name,
                scan->is_zip ? "zip" : "tar", *member ? " at " : "", member,
                (int)strcspn(reason, "\n"), reason);
}

static bool report(const ArchiveScan *scan, Error *error) {
    return scan->position < MEGABYTE ||
           progress_update(scan->source.progress, "unpacking MB", (long)(scan->position / MEGABYTE),
                           (long)(scan->file->stored.size / MEGABYTE) + 1, error);
}

// Even data that is left in place is read, for its checksum.
static bool read_data(ArchiveScan *scan, ArchiveMember *member, bool is_in_place, Error *error) {
    for (;;) {
        const void *data;
        size_t size;
        la_int64_t offset;
        int status = libarchive.archive_read_data_block(scan->archive, &data, &size, &offset);
        if (status == ARCHIVE_EOF)
            return true;
        member->is_cut = status != ARCHIVE_OK;
        if (member->is_cut)
            return explain_failure(scan, member->name, error);
        member->range.size += size;
        scan->bytes_unpacked += size;
        scan->scratch_bytes += is_in_place ? 0 : size;
        if (!byte_stream_check_ratio(&scan->source, scan->bytes_unpacked, error) ||
            !(is_in_place || output_file_write(&scan->file->unpacked, data, size, error)) ||
            !report(scan, error))
            return false;
    }
}

static bool add_member(ArchiveScan *scan, struct archive_entry *entry, Error *error) {
    ArchiveFile *file = scan->file;
    const char *name = libarchive.archive_entry_pathname(entry);
    if (libarchive.archive_entry_filetype(entry) != AE_IFREG || !name)
        return true;
    if (libarchive.archive_entry_is_encrypted(entry) ||
        libarchive.archive_entry_sparse_count(entry))
        return FAIL(error, "%s: %.200s is %s in it; unpack the archive first", scan->source.name,
                    name, scan->is_zip ? "encrypted" : "a sparse file");
    if (file->members.count == MAX_ARCHIVE_MEMBERS)
        return FAIL(error, "%s: more than the limit of %d files in an archive", scan->source.name,
                    MAX_ARCHIVE_MEMBERS);
    // The format's name is the library's only word on how a zip member is stored.
    bool is_in_place =
        !scan->is_zip || strstr(libarchive.archive_format_name(scan->archive), "uncompressed");
    if (!is_in_place && !file->unpacked.stream && !output_file_open_scratch(&file->unpacked, error))
        return false;
    uint64_t start = (uint64_t)libarchive.archive_filter_bytes(scan->archive, 0);
    FileRange range = is_in_place
                          ? (FileRange){file->stored.descriptor, file->stored.offset + start}
                          : (FileRange){fileno(file->unpacked.stream), scan->scratch_bytes};
    size_t index = ARRAY_PUSH(file->members, (ArchiveMember){text_format("%s", name), range});
    return read_data(scan, &file->members.items[index], is_in_place, error);
}

static bool read_members(ArchiveScan *scan, Error *error) {
    (scan->is_zip ? libarchive.archive_read_support_format_zip
                  : libarchive.archive_read_support_format_tar)(scan->archive);
    libarchive.archive_read_set_seek_callback(scan->archive, seek_input);
    if (libarchive.archive_read_open(scan->archive, scan, NULL, supply_input, NULL) != ARCHIVE_OK)
        return explain_failure(scan, "", error);
    while (!scan->file->is_cut) {
        struct archive_entry *entry;
        int status = libarchive.archive_read_next_header(scan->archive, &entry);
        if (status == ARCHIVE_EOF) {
            // A tar archive ends with empty records, and a zip with its directory.
            scan->file->is_cut = scan->input_ended && !scan->is_zip;
            return true;
        }
        // Of a zip, a warning says that its two copies of a header disagree.
        bool is_sound = status == ARCHIVE_OK || (status == ARCHIVE_WARN && !scan->is_zip);
        if (!(is_sound ? add_member(scan, entry, error) : explain_failure(scan, "", error)))
            return false;
    }
    return true;
}

bool archive_file_open(ArchiveFile *file, ByteReader *reader, Error *error) {
    *file = (ArchiveFile){0};
    bool has_zip_signature = is_zip(reader->block);
    FileRange stored;
    if (!libarchive_load(reader->stream->name, error) ||
        !byte_reader_take_range(reader, UINT64_MAX, &stored, error))
        return false;
    file->stored = stored;
    ArchiveScan *scan = memory_new(1, sizeof *scan);
    scan->file = file;
    scan->source = *reader->stream;
    scan->is_zip = has_zip_signature;
    scan->error = error;
    // It converts names to the locale's encoding, and fails on those that "C" cannot spell.
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0), before = uselocale(utf8);
    scan->archive = memory_require(libarchive.archive_read_new());
    bool ok = read_members(scan, error) &&
              (!file->unpacked.stream || output_file_flush(&file->unpacked, error));
    libarchive.archive_read_free(scan->archive);
    uselocale(before);
    if (utf8)
        freelocale(utf8);
    free(scan);
    file->is_cut |= reader->stream->is_truncated;
    return ok;
}

void archive_file_close(ArchiveFile *file) {
    for (size_t i = 0; i < file->members.count; i++)
        free(file->members.items[i].name);
    free(file->members.items);
    if (file->stored.size)
        close(file->stored.descriptor);
    output_file_discard(&file->unpacked);
    *file = (ArchiveFile){0};
}

size_t archive_name_length(const char *name) {
    static const char *const endings[] = {".gz",  ".bz2", ".xz",  ".zst", ".zstd",
                                          ".zip", ".tgz", ".txz", ".tar"};
    size_t length = strlen(name);
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        size_t ending = strlen(endings[i]);
        if (length > ending && strncasecmp(name + length - ending, endings[i], ending) == 0)
            length -= ending;
    }
    return length;
}
