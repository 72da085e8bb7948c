// The files in a zip or tar archive, checked and ready to be read in any order. Those that are not
// stored as they are wait in a scratch file.
#pragma once

#include "core/base/output_file.h"
#include "io/archive/byte_reader.h"

enum { MAX_ARCHIVE_MEMBERS = 1000000 };

typedef struct {
    char *name;      // its path in the archive
    FileRange range; // the descriptor is the archive's
    bool is_cut;
} ArchiveMember;

// A zeroed ArchiveFile is empty.
typedef struct {
    ARRAY(ArchiveMember) members; // regular files only
    bool is_cut;
    FileRange stored; // open if it has a size
    OutputFile unpacked;
} ArchiveFile;

// Whether a file that starts so is one.
bool archive_file_has_signature(const Bytes *start);

// Takes all that is left in the reader, whose block has the signature. Close it even on failure.
bool archive_file_open(ArchiveFile *file, ByteReader *reader, Error *error);
void archive_file_close(ArchiveFile *file);

// The length of a file's name without such endings as .gz, .zip or .tar.xz.
size_t archive_name_length(const char *name);
