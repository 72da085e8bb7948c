// JPEG encoding, for pictures that are shown once and not kept.
#include "io/image/jpeg_file.h"

#include "io/image/jpeg_library.h"

#include <setjmp.h>

typedef struct {
    struct jpeg_compress_struct info; // first, as the callbacks are given its address
    struct jpeg_error_mgr errors;
    struct jpeg_destination_mgr destination;
    jmp_buf on_error;
    Bytes *content;
    Error *error;
} JpegWriter;

static _Noreturn void on_error(j_common_ptr info) {
    JpegWriter *writer = (JpegWriter *)info;
    char message[JMSG_LENGTH_MAX];
    info->err->format_message(info, message);
    error_set(writer->error, "%s", message);
    longjmp(writer->on_error, 1);
}

static void add_room(j_compress_ptr info) {
    enum { STEP = 1 << 16 };
    Bytes *content = ((JpegWriter *)info)->content;
    size_t used = content->count;
    ARRAY_RESERVE(*content, used + STEP);
    content->count = used + STEP;
    info->dest->next_output_byte = content->items + used;
    info->dest->free_in_buffer = STEP;
}

static boolean on_full(j_compress_ptr info) {
    add_room(info);
    return TRUE;
}

static void drop_room(j_compress_ptr info) {
    ((JpegWriter *)info)->content->count -= info->dest->free_in_buffer;
}

static bool compress(JpegWriter *writer, const Image *image, int quality) {
    struct jpeg_compress_struct *info = &writer->info;
    if (setjmp(writer->on_error))
        return false;
    jpeg.CreateCompress(info, JPEG_LIB_VERSION, sizeof *info);
    info->dest = &writer->destination;
    info->image_width = (JDIMENSION)image->width;
    info->image_height = (JDIMENSION)image->height;
    info->input_components = 3;
    info->in_color_space = JCS_RGB;
    jpeg.set_defaults(info);
    jpeg.set_quality(info, quality, TRUE);
    // Subsampled chroma would grey small coloured particles.
    info->comp_info->h_samp_factor = info->comp_info->v_samp_factor = 1;
    jpeg.start_compress(info, TRUE);
    for (int y = 0; y < image->height; y++)
        jpeg.write_scanlines(info, &(JSAMPROW){image_row(image, y)}, 1);
    jpeg.finish_compress(info);
    return true;
}

bool jpeg_encode(const Image *image, int quality, Bytes *content, Error *error) {
    if (!jpeg_load_library(error))
        return false;
    JpegWriter writer = {.destination = {.init_destination = add_room,
                                         .empty_output_buffer = on_full,
                                         .term_destination = drop_room},
                         .content = content,
                         .error = error};
    writer.info.err = jpeg.std_error(&writer.errors);
    writer.errors.error_exit = on_error;
    content->count = 0;
    bool ok = compress(&writer, image, quality);
    jpeg.destroy_compress(&writer.info);
    return ok;
}
