#include "io/video/yuv.h"

DECLARE_KERNEL(YuvKernel, yuv_convert_rows);

void yuv_from_rgb(Isa isa, const Image *image, RowSpan rows, uint8_t *const planes[3],
                  const int strides[3]) {
    for (int y = rows.top - rows.top % 2; y < rows.bottom; y += 2) {
        int below = y + 1 < image->height ? y + 1 : y;
        YuvRows pair = {
            {image_row(image, y), image_row(image, below)},
            {planes[0] + (ptrdiff_t)y * strides[0], planes[0] + (ptrdiff_t)below * strides[0]},
            planes[1] + (ptrdiff_t)y / 2 * strides[1],
            planes[2] + (ptrdiff_t)y / 2 * strides[2]};
        yuv_convert_rows[isa](pair, (size_t)image->width);
    }
}
