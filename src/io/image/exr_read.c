// OpenEXR has two C interfaces. The core one keeps 32-bit floats, which a sun may need, but in
// version 3.1 lacks DWA compression and subsampled chroma, and misreads B44. The RGBA one has
// those, and gives half floats, which is what they are made for.
#include "io/image/exr_file.h"

#include "core/base/shared_library.h"
#include "io/image/hdr_file.h"

#include <OpenEXR/ImfCRgbaFile.h>
#include <OpenEXR/openexr.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#define MAX_HALF 65504

#define CORE_FUNCTIONS(X)                                                                          \
    X(decoding_choose_default_routines)                                                            \
    X(decoding_destroy)                                                                            \
    X(decoding_initialize)                                                                         \
    X(decoding_run)                                                                                \
    X(decoding_update)                                                                             \
    X(finish)                                                                                      \
    X(get_channels)                                                                                \
    X(get_compression)                                                                             \
    X(get_data_window)                                                                             \
    X(get_scanlines_per_chunk)                                                                     \
    X(get_storage)                                                                                 \
    X(get_tile_sizes)                                                                              \
    X(read_scanline_chunk_info)                                                                    \
    X(read_tile_chunk_info)                                                                        \
    X(start_read)

#define RGBA_FUNCTIONS(X)                                                                          \
    X(CloseInputFile) X(HalfToFloat) X(InputReadPixels) X(InputSetFrameBuffer) X(OpenInputFile)

static struct {
#define CORE_MEMBER(name) __typeof__(exr_##name) *(name);
#define RGBA_MEMBER(name) __typeof__(Imf##name) *(name);
    CORE_FUNCTIONS(CORE_MEMBER)
    RGBA_FUNCTIONS(RGBA_MEMBER)
} exr;

#define CORE_ROW(name) {"exr_" #name, (void *)&exr.name},
#define RGBA_ROW(name) {"Imf" #name, (void *)&exr.name},
static const SharedFunction CORE_ROWS[] = {CORE_FUNCTIONS(CORE_ROW)},
                            RGBA_ROWS[] = {RGBA_FUNCTIONS(RGBA_ROW)};

// The headers give the soname's version only as the start of a string.
static bool load(SharedLibrary *library, const char *stem, Error *error) {
    char soname[64];
    snprintf(soname, sizeof soname, "%s-%d_%d.so.%.*s", stem, OPENEXR_VERSION_MAJOR,
             OPENEXR_VERSION_MINOR, (int)strcspn(OPENEXR_LIB_VERSION_STRING, "."),
             OPENEXR_LIB_VERSION_STRING);
    return shared_library_load_as(library, soname, error);
}

bool exr_load_libraries(Error *error) {
    static SharedLibrary core = {.functions = CORE_ROWS, COUNT_OF(CORE_ROWS)},
                         rgba = {.functions = RGBA_ROWS, COUNT_OF(RGBA_ROWS)};
    return (load(&core, "libOpenEXRCore", error) && load(&rgba, "libOpenEXR", error)) ||
           FAIL_PREFIXED(error, "an .exr image needs OpenEXR; install it, or build topple again: ");
}

typedef struct {
    const Bytes *content;
    exr_context_t context;
    exr_attr_box2i_t window;
    int width, height;
    exr_storage_t storage;
    const exr_attr_chlist_t *channels;
    int rgb[3]; // indices of channels; in a grey image, all the same
} ExrReader;

static int64_t read_bytes(exr_const_context_t context, void *reader, void *buffer, uint64_t size,
                          uint64_t offset, exr_stream_error_func_ptr_t on_error) {
    (void)context;
    (void)on_error;
    const Bytes *content = ((const ExrReader *)reader)->content;
    if (offset >= content->count)
        return 0;
    size = size < content->count - offset ? size : content->count - offset;
    memcpy(buffer, content->items + offset, size);
    return (int64_t)size;
}

static int64_t file_size(exr_const_context_t context, void *reader) {
    (void)context;
    return (int64_t)((const ExrReader *)reader)->content->count;
}

static void ignore_message(exr_const_context_t context, exr_result_t code, const char *message) {
    (void)context;
    (void)code;
    (void)message;
}

// The caller finishes the context, even after a failure.
static bool read_header(ExrReader *reader, Error *error) {
    exr_context_initializer_t setup = EXR_DEFAULT_CONTEXT_INITIALIZER;
    setup.user_data = reader;
    setup.read_fn = read_bytes;
    setup.size_fn = file_size;
    setup.error_handler_fn = ignore_message;
    if (exr.start_read(&reader->context, "image", &setup) ||
        exr.get_data_window(reader->context, 0, &reader->window) ||
        exr.get_storage(reader->context, 0, &reader->storage) ||
        exr.get_channels(reader->context, 0, &reader->channels))
        return FAIL(error, "its header is not valid, or is cut short");
    reader->width = reader->window.max.x - reader->window.min.x + 1;
    reader->height = reader->window.max.y - reader->window.min.y + 1;
    return reader->storage == EXR_STORAGE_SCANLINE || reader->storage == EXR_STORAGE_TILED ||
           FAIL(error, "it is a deep image; save it flat");
}

// -1 if there is none. `layer` is a prefix, of that length.
static int find_channel(const ExrReader *reader, const char *layer, size_t length,
                        const char *name) {
    for (int i = 0; i < reader->channels->num_channels; i++) {
        const char *full = reader->channels->entries[i].name.str;
        if (strncmp(full, layer, length) == 0 && strcmp(full + length, name) == 0)
            return i;
    }
    return -1;
}

static bool choose_layer(ExrReader *reader, const char *layer, size_t length) {
    for (int i = 0; i < 3; i++)
        reader->rgb[i] = find_channel(reader, layer, length, (const char *[]){"R", "G", "B"}[i]);
    return reader->rgb[0] >= 0 && reader->rgb[1] >= 0 && reader->rgb[2] >= 0;
}

// Plain RGB, else luminance, else Blender's combined pass, else the first layer with colours.
static bool choose_channels(ExrReader *reader, Error *error) {
    if (choose_layer(reader, "", 0))
        return true;
    reader->rgb[0] = reader->rgb[1] = reader->rgb[2] =
        reader->channels->num_channels == 1 ? 0 : find_channel(reader, "", 0, "Y");
    if (reader->rgb[0] >= 0)
        return true;
    for (int pass = 0; pass < 2; pass++) {
        for (int i = 0; i < reader->channels->num_channels; i++) {
            const char *name = reader->channels->entries[i].name.str, *dot = strrchr(name, '.');
            if (dot && (pass || strstr(name, "Combined.")) &&
                choose_layer(reader, name, (size_t)(dot + 1 - name)))
                return true;
        }
    }
    return FAIL(error, "it has neither R, G and B channels nor a Y channel");
}

static bool decode_chunk(const ExrReader *reader, const exr_chunk_info_t *chunk,
                         exr_decode_pipeline_t *decoder, Float3 *corner) {
    if ((decoder->channels ? exr.decoding_update : exr.decoding_initialize)(reader->context, 0,
                                                                            chunk, decoder))
        return false;
    for (int i = 0; i < 3; i++) {
        exr_coding_channel_info_t *channel = &decoder->channels[reader->rgb[i]];
        channel->decode_to_ptr = (uint8_t *)corner + (size_t)i * sizeof(float);
        channel->user_data_type = EXR_PIXEL_FLOAT;
        channel->user_bytes_per_element = sizeof(float);
        channel->user_pixel_stride = sizeof *corner;
        channel->user_line_stride = reader->width * (int)sizeof *corner;
    }
    return !exr.decoding_choose_default_routines(reader->context, 0, decoder) &&
           !exr.decoding_run(reader->context, 0, decoder);
}

// Those of the largest mipmap level. If `pixels` is NULL, only checks that all are there.
static bool read_chunks(const ExrReader *reader, Float3 *pixels) {
    bool is_tiled = reader->storage == EXR_STORAGE_TILED;
    int32_t width = reader->width, height = 0;
    bool ok = !(is_tiled ? exr.get_tile_sizes(reader->context, 0, 0, 0, &width, &height)
                         : exr.get_scanlines_per_chunk(reader->context, 0, &height));
    exr_decode_pipeline_t decoder = {0};
    for (int y = 0; ok && y < reader->height; y += height) {
        for (int x = 0; ok && x < reader->width; x += width) {
            exr_chunk_info_t chunk;
            ok = !(is_tiled ? exr.read_tile_chunk_info(reader->context, 0, x / width, y / height, 0,
                                                       0, &chunk)
                            : exr.read_scanline_chunk_info(reader->context, 0,
                                                           reader->window.min.y + y, &chunk));
            if (ok && pixels)
                ok = decode_chunk(reader, &chunk, &decoder,
                                  pixels + (ptrdiff_t)y * reader->width + x);
        }
    }
    exr.decoding_destroy(reader->context, &decoder);
    return ok;
}

static bool read_half_rows(const ExrReader *reader, ImfInputFile *file, Float3 *pixels) {
    ImfRgba *row = memory_new((size_t)reader->width, sizeof *row);
    bool ok = exr.InputSetFrameBuffer(file, row - reader->window.min.x, 1, 0);
    for (int y = reader->window.min.y; ok && y <= reader->window.max.y; y++) {
        ok = exr.InputReadPixels(file, y, y);
        for (int x = 0; x < reader->width; x++)
            *pixels++ = (Float3){exr.HalfToFloat(row[x].r), exr.HalfToFloat(row[x].g),
                                 exr.HalfToFloat(row[x].b)};
    }
    free(row);
    return ok;
}

// The RGBA interface takes only a path.
static bool read_halves(const ExrReader *reader, Float3 *pixels) {
    int descriptor = memfd_create("image", MFD_CLOEXEC);
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    bool ok = write(descriptor, reader->content->items, reader->content->count) ==
              (ssize_t)reader->content->count;
    ImfInputFile *file = ok ? exr.OpenInputFile(path) : NULL;
    ok = file && read_half_rows(reader, file, pixels);
    if (file)
        exr.CloseInputFile(file);
    close(descriptor);
    return ok;
}

// Infinity is a sun that was too bright for a half float.
static float valid_radiance(float value) {
    return !(value > 0)           ? 0
           : isinf(value)         ? MAX_HALF
           : value < MAX_RADIANCE ? value
                                  : (float)MAX_RADIANCE;
}

static bool read_pixels(const ExrReader *reader, LinearImage *picture, Error *error) {
    exr_compression_t compression = EXR_COMPRESSION_NONE;
    exr.get_compression(reader->context, 0, &compression);
    bool needs_halves = compression == EXR_COMPRESSION_B44 || compression == EXR_COMPRESSION_B44A ||
                        compression == EXR_COMPRESSION_DWAA ||
                        compression == EXR_COMPRESSION_DWAB ||
                        find_channel(reader, "", 0, "RY") >= 0;
    const char *red = reader->channels->entries[reader->rgb[0]].name.str;
    if (needs_halves && strcmp(red, "R") != 0 && strcmp(red, "Y") != 0)
        return FAIL(error,
                    "it has layers and DWA or B44 compression; save it with only one of those");
    if (!read_chunks(reader, NULL))
        return FAIL(error, "the file is cut short, or its table of contents is not valid");
    size_t count = (size_t)reader->width * (size_t)reader->height;
    Float3 *pixels = memory_new(count, sizeof *pixels);
    if (!(needs_halves ? read_halves(reader, pixels) : read_chunks(reader, pixels))) {
        free(pixels);
        return FAIL(error, "its pixels do not decompress");
    }
    bool is_grey = !needs_halves && reader->rgb[0] == reader->rgb[2];
    for (Float3 *pixel = pixels; pixel < pixels + count; pixel++)
        *pixel = (Float3){valid_radiance(is_grey ? pixel->z : pixel->x),
                          valid_radiance(is_grey ? pixel->z : pixel->y), valid_radiance(pixel->z)};
    *picture = (LinearImage){reader->width, reader->height, pixels};
    return true;
}

bool exr_read_size(const Bytes *content, LinearImage *picture, Error *error) {
    ExrReader reader = {content};
    bool ok = read_header(&reader, error);
    *picture = (LinearImage){reader.width, reader.height};
    exr.finish(&reader.context);
    return ok;
}

bool exr_decode(const Bytes *content, LinearImage *picture, Error *error) {
    ExrReader reader = {content};
    bool ok = read_header(&reader, error) && choose_channels(&reader, error) &&
              read_pixels(&reader, picture, error);
    exr.finish(&reader.context);
    return ok;
}
