// A file's stored run, and the viewer's pictures of it. It needs a scratch folder.
#pragma once

#include "run/source.h"
#include "tools/view/pictures/pictures.h"

typedef struct {
    Source source;
    Run run;
    Cpu cpu;
    Pictures *pictures;
    Picture picture;
} PictureFixture;

// `assignment` is as for --set, or NULL.
PictureFixture *picture_fixture_open(const char *path, const char *assignment, int threads);
void picture_fixture_free(PictureFixture *fixture);

// The caller frees the image. The fixture's `picture` has the rest.
Image picture_fixture_draw(PictureFixture *fixture, const Shot *shot, PictureQuality quality);

// The scene's camera, standing there.
Camera picture_fixture_camera(const PictureFixture *fixture, Vec3 position, Vec3 look_at);

// Frees `actual`.
void assert_same_pixels(Image actual, const Image *expected, const char *what);
