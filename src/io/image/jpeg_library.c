#include "io/image/jpeg_library.h"

#include "core/base/shared_library.h"
#include "io/image/jpeg_file.h"

JpegFunctions jpeg;

#define ROW(name) {"jpeg_" #name, (void *)&jpeg.name},
static const SharedFunction FUNCTIONS[] = {JPEG_FUNCTIONS(ROW)};

static SharedLibrary library = {JPEG_LIB_VERSION >= 80 ? "libjpeg.so.8" : "libjpeg.so.62",
                                FUNCTIONS, COUNT_OF(FUNCTIONS)};

bool jpeg_load_library(Error *error) {
    return shared_library_load(&library, error) ||
           FAIL_PREFIXED(error, "a JPEG needs libjpeg-turbo; install it: ");
}
