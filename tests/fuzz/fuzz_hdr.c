// A Radiance picture.
#include "io/image/hdr_file.h"
#include "tests/fuzz/targets.h"

bool fuzz_hdr(const uint8_t *data, size_t size) {
    Bytes content = fuzz_copy(data, size);
    LinearImage picture = {0};
    Error error = {""};
    bool ok = hdr_has_signature(&content) && hdr_decode(&content, &picture, &error);
    PROMISE(ok || !hdr_has_signature(&content) || *error.message, "a failure has no message");
    for (size_t i = 0; ok && i < (size_t)picture.width * (size_t)picture.height; i++) {
        Float3 pixel = picture.pixels[i];
        PROMISE(pixel.x >= 0 && pixel.y >= 0 && pixel.z >= 0 &&
                    isfinite(pixel.x + pixel.y + pixel.z),
                "pixel %zu is negative or not finite", i);
    }
    free(picture.pixels);
    free(content.items);
    return ok;
}
