// Renders scenes written in a test, and reads back their radiance. It needs a scratch folder.
#pragma once

#include "tests/support/movie_fixture.h"
#include "tests/support/shell.h"
#include "tests/support/sim.h"

// Keys of `render` with which pixels hold the unfiltered radiance, up to white.
#define LINEAR_OUTPUT "'tone': 'none', 'bits': 16, 'denoise': false"

#define WHITE_SKY "'lights': [], 'sky': {'color': '#ffffff', 'intensity': 1}"
#define BLACK_SKY "'sky': {'intensity': 0}"

// The caller frees each image with image_free. `every_way` uses each kernel set, with its own
// number of threads, and fails the test unless all give the same bytes.
Image draw_frame(const MovieFixture *movie, long frame);
Image draw_frame_every_way(const MovieFixture *movie, long frame);

// Renders the scene's first frame. These take the JSON, which comes from json_text.
Image draw(char *json);
Image draw_every_way(char *json);

static inline void image_free(Image *image) { free(image->pixels.items); }

// The sRGB curve and its inverse, from 0 to 1.
double srgb_of(double linear);
double linear_of(double srgb);

Vec3 light_at(const Image *image, int x, int y);
double alpha_at(const Image *image, int x, int y);
Vec3 mean_light(const Image *image);

// Renders the scene, and returns its mean green radiance.
double mean_drawn(char *json);

// Of the stored values, dB.
double image_psnr(const Image *a, const Image *b);

// Radiance at a pixel's centre. `u` and `v` go from 0 to 1, rightward and downward.
typedef Vec3 ImageFunction(double u, double v);

// A Radiance .hdr file. It holds a colour exactly if that is a small integer times a power of two.
void write_map(const char *path, int width, int height, ImageFunction *function);
void write_png(const char *path, int width, int height, ImageFunction *function);
