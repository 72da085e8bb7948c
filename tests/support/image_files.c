#include "tests/support/image_files.h"

#include "core/base/path.h"
#include "tests/support/check.h"

Bytes read_bytes(const char *path) {
    Bytes file = {0};
    Error error;
    assert_ok(path_read_file(path, SIZE_MAX, &file, &error));
    return file;
}

void assert_image_refused(Bytes file, const char *cause) {
    LinearImage picture;
    Error error;
    check(!image_load_linear(&file, &picture, &error), "decoded, despite: %s", cause);
    assert_contains(error.message, cause);
    free(file.items);
}
