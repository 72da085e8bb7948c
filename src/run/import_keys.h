// Turns the defaults inferred from a trajectory into scene keys, wherever the user gave none. The
// keyframes store that scene, so they render just as the trajectory does.
#pragma once

#include "io/trajectory/import.h"

enum { DEFAULT_IMPORT_FPS = 30 };

// Appends each as PATH=VALUE. A bare trajectory has no scene around it.
bool import_keys_suggest(const Import *import, bool is_bare, TextList *keys, Error *error);

// The default playback speed: seconds of the run for each second of film.
double import_keys_speed(const Import *import);
