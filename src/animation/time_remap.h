// The curve from seconds of film to seconds of the run, through spells of slow or fast motion.
#pragma once

#include "core/base/memory.h"

typedef struct {
    double start, end; // in the run, s
    double speed;      // seconds of the run in a second of film
    double ease;       // seconds of film for each change of speed
} Spell;

// A piece of film over which the speed goes smoothly from one value to another, or stays.
typedef struct {
    double film_start, run_start, film_length; // s
    double first_speed, last_speed;
} PacePiece;

typedef struct {
    ARRAY(PacePiece) pieces;
    double film_length; // s
} Pace;

// `whole` is the run, at the film's usual speed. Where spells overlap, the slowest holds. Each
// change of speed is made on its faster side, so a slow spell is slow from end to end. The caller
// frees `pieces.items`.
Pace pace_make(Spell whole, const Spell *spells, size_t count);

// These are inverses. Beyond the run, they go on at the speed of its nearer end.
double pace_run_time(const Pace *pace, double film_time);
double pace_film_time(const Pace *pace, double run_time);
