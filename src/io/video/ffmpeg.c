#include "io/video/ffmpeg.h"

#include "core/base/memory.h"

#include <dlfcn.h>

Ffmpeg ffmpeg;

typedef enum { AVUTIL, AVCODEC, AVFORMAT, LIBRARY_COUNT } FfmpegLibrary;

// Only the major versions of the headers are sure to have the same ABI.
static const char *const SONAMES[LIBRARY_COUNT] = {
    [AVUTIL] = "libavutil.so." AV_STRINGIFY(LIBAVUTIL_VERSION_MAJOR),
    [AVCODEC] = "libavcodec.so." AV_STRINGIFY(LIBAVCODEC_VERSION_MAJOR),
    [AVFORMAT] = "libavformat.so." AV_STRINGIFY(LIBAVFORMAT_VERSION_MAJOR),
};

static const struct {
    FfmpegLibrary library;
    const char *name;
    void *member;
} FUNCTIONS[] = {
#define ROW(library, name) {library, #name, (void *)&ffmpeg.name},
    FFMPEG_FUNCTIONS(ROW)
#undef ROW
};

static bool fail_to_load(FfmpegLibrary library, Error *error) {
    return FAIL(error, "a movie needs FFmpeg's %s; install it, or build topple again: %s",
                SONAMES[library], dlerror());
}

bool ffmpeg_load(Error *error) {
    static bool is_loaded;
    if (is_loaded)
        return true;
    void *handles[LIBRARY_COUNT];
    for (FfmpegLibrary library = 0; library < LIBRARY_COUNT; library++) {
        handles[library] = dlopen(SONAMES[library], RTLD_LAZY);
        if (!handles[library])
            return fail_to_load(library, error);
    }
    for (size_t i = 0; i < COUNT_OF(FUNCTIONS); i++) {
        void *address = dlsym(handles[FUNCTIONS[i].library], FUNCTIONS[i].name);
        if (!address)
            return fail_to_load(FUNCTIONS[i].library, error);
        memcpy(FUNCTIONS[i].member, (const void *)&address, sizeof address);
    }
    ffmpeg.av_log_set_level(AV_LOG_QUIET);
    is_loaded = true;
    return true;
}
