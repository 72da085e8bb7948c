// Time remapping: the curve from film time to run time, through speed ramps.
#pragma once

#include "core/base/memory.h"

typedef struct {
    double start, end; // in the run, s
    double speed;      // seconds of the run in a second of film
    double ease;       // seconds of film for each change of speed
} Spell;

// A segment of film over which the speed is constant, or eases from one value to another.
typedef struct {
    double film_start, run_start, film_length; // s
    double first_speed, last_speed;
} PacePiece;

typedef struct {
    ARRAY(PacePiece) pieces;
    double film_length; // s
} Pace;

// `whole` is the run, at the film's base speed. Where ramps overlap, the slowest wins. Each
// transition is made on its faster side, so a slow ramp is slow from end to end. The caller frees
// `segments.items`.
Pace pace_make(Spell whole, const Spell *spells, size_t count);

// These are inverses. Beyond the run, they extrapolate at the speed of its nearer end.
double pace_run_time(const Pace *pace, double film_time);
double pace_film_time(const Pace *pace, double run_time);
