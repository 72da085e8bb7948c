#include "io/image/ffmpeg.h"

#include "core/base/memory.h"
#include "core/base/shared_library.h"

Ffmpeg ffmpeg;

#define ROW(name) {#name, (void *)&ffmpeg.name},
static const SharedFunction CODEC_FUNCTIONS[] = {FFMPEG_CODEC_FUNCTIONS(ROW)},
                            FORMAT_FUNCTIONS[] = {FFMPEG_FORMAT_FUNCTIONS(ROW)};

static void silence_log(void) { ffmpeg.av_log_set_level(AV_LOG_QUIET); }

// Only the major versions of the headers are sure to have the same ABI.
static SharedLibrary codecs = {"libavcodec.so." AV_STRINGIFY(LIBAVCODEC_VERSION_MAJOR),
                               CODEC_FUNCTIONS, COUNT_OF(CODEC_FUNCTIONS), silence_log};
static SharedLibrary formats = {"libavformat.so." AV_STRINGIFY(LIBAVFORMAT_VERSION_MAJOR),
                                FORMAT_FUNCTIONS, COUNT_OF(FORMAT_FUNCTIONS)};

static bool load(SharedLibrary *library, const char *purpose, Error *error) {
    return shared_library_load(library, error) ||
           FAIL_PREFIXED(error,
                         "%s needs FFmpeg's %s; install it, or build topple again: ", purpose,
                         library->soname);
}

bool ffmpeg_load_codecs(const char *purpose, Error *error) { return load(&codecs, purpose, error); }

bool ffmpeg_load(Error *error) {
    return load(&codecs, "a movie", error) && load(&formats, "a movie", error);
}
