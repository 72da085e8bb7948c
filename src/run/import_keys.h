// What is guessed about a trajectory becomes keys of its scene, wherever the user gave none. The
// keyframes store that scene, so they render just as the trajectory does.
#pragma once

#include "io/trajectory/import.h"

enum { USUAL_FILM_RATE = 30 };

// Appends each as PATH=VALUE. A bare trajectory has no scene around it.
bool import_suggest_keys(const Import *import, bool is_bare, TextList *keys, Error *error);

// Seconds of the run that suit a second of film.
double import_speed(const Import *import);
