// A pread loop.
#include "core/base/file_read.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

bool file_read_at(int descriptor, uint64_t offset, void *data, size_t size, Error *error) {
    for (size_t done = 0; done < size;) {
        ssize_t got = pread(descriptor, (char *)data + done, size - done, (off_t)(offset + done));
        if (got <= 0)
            return FAIL(error, "cannot read: %s", got ? strerror(errno) : "it ends too soon");
        done += (size_t)got;
    }
    return true;
}
