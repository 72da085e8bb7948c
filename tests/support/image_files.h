// Image files as bytes, and their decoding.
#pragma once

#include "io/image/image_load.h"

Bytes read_bytes(const char *path);

// Decoding must fail, with `cause` in the message. It frees the file.
void assert_image_refused(Bytes file, const char *cause);
