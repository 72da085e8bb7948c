// A film's shots and their titles, as a scene describes them. Lengths are in seconds of film.
#pragma once

#include "core/model/scene.h"

enum { MAX_SHOTS = 1000, MAX_TITLES = 100 };

typedef enum { PLACE_UNSET = -1, PLACE_BOTTOM, PLACE_CENTER, PLACE_TOP } TitlePlace;
typedef enum { TITLE_SANS, TITLE_SERIF } TitleFont;

typedef struct {
    const char *text, *subtitle;
    double start, duration, fade;
    TitlePlace place;
    TitleFont font;
    double size;
    Vec3 color, card;
    double shade;
} Title;

typedef struct ShotDesc {
    NumberOrName from, to, body;
    double speed, hold;
    Camera *camera;
    LIST(Title) titles;
    double fade_in, fade_out, dissolve;
    Vec3 fade_color;
} ShotDesc;
