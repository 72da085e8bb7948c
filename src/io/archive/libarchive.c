#include "io/archive/libarchive.h"

#include "core/base/memory.h"
#include "core/base/shared_library.h"

Libarchive libarchive;

#define ROW(name) {#name, (void *)&libarchive.name},
static const SharedFunction FUNCTIONS[] = {LIBARCHIVE_FUNCTIONS(ROW)};

// Every release of version 3 has this name.
static SharedLibrary library = {"libarchive.so.13", FUNCTIONS, COUNT_OF(FUNCTIONS)};

bool libarchive_load(const char *name, Error *error) {
    return shared_library_load(&library, error) ||
           FAIL_PREFIXED(error, "%s: unpacking it needs %s; install libarchive: ", name,
                         library.soname);
}

const char *libarchive_reason(struct archive *archive) {
    const char *reason = libarchive.archive_error_string(archive);
    return reason ? reason : "it cannot be unpacked";
}
