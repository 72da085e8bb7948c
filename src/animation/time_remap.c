#include "animation/time_remap.h"

#include "core/math/scalar.h"

#include <stdbool.h>

// A part of the run in which one spell holds, or none.
typedef struct {
    double start, end, speed;
    const Spell *spell;
} Stretch;

typedef ARRAY(Stretch) Stretches;

static Stretch stretch_from(double start, Spell whole, const Spell *spells, size_t count) {
    Stretch stretch = {start, whole.end, whole.speed, NULL};
    for (const Spell *spell = spells; spell < spells + count; spell++) {
        if (spell->end <= start)
            continue;
        stretch.end = scalar_min(stretch.end, spell->start > start ? spell->start : spell->end);
        if (spell->start <= start && (!stretch.spell || spell->speed < stretch.speed)) {
            stretch.spell = spell;
            stretch.speed = spell->speed;
        }
    }
    return stretch;
}

static Stretches divide(Spell whole, const Spell *spells, size_t count) {
    Stretches stretches = {0};
    double time = whole.start;
    do {
        Stretch next = stretch_from(time, whole, spells, count);
        if (stretches.count && stretches.items[stretches.count - 1].speed == next.speed)
            stretches.items[stretches.count - 1].end = next.end;
        else
            ARRAY_PUSH(stretches, next);
        time = next.end;
    } while (time < whole.end);
    return stretches;
}

// The change of speed that a stretch makes room for, toward a slower neighbour.
typedef struct {
    double length; // seconds of film; 0 if there is none
    double speed;  // the neighbour's
} Change;

static Change change_toward(const Stretch *stretch, const Stretch *neighbour) {
    if (!neighbour || neighbour->speed > stretch->speed)
        return (Change){0, 0};
    const Spell *cause = neighbour->spell ? neighbour->spell : stretch->spell;
    return (Change){cause ? cause->ease : 0, neighbour->speed};
}

// Seconds of the run.
static double covered(Change change, double speed) {
    return change.length * (change.speed + speed) / 2;
}

static void add_piece(Pace *pace, double run_start, double length, double first_speed,
                      double last_speed) {
    ARRAY_PUSH(pace->pieces,
               (PacePiece){pace->film_length, run_start, length, first_speed, last_speed});
    pace->film_length += length;
}

static void add_stretch(Pace *pace, Stretch stretch, Change in, Change out) {
    double room = stretch.end - stretch.start, speed = stretch.speed;
    // In a short gap between slow spells, getting back to full speed would be a lurch.
    if (!stretch.spell && in.length > 0 && out.length > 0) {
        double reached = 2 * (room - covered(in, 0) - covered(out, 0)) / (in.length + out.length);
        speed = scalar_clamp(reached, scalar_max(in.speed, out.speed), speed);
    }
    double needed = covered(in, speed) + covered(out, speed);
    if (needed > room) {
        in.length *= room / needed;
        out.length *= room / needed;
    }
    if (in.length > 0)
        add_piece(pace, stretch.start, in.length, in.speed, speed);
    if (needed <= room)
        add_piece(pace, stretch.start + covered(in, speed), (room - needed) / speed, speed, speed);
    if (out.length > 0)
        add_piece(pace, stretch.end - covered(out, speed), out.length, speed, out.speed);
}

Pace pace_make(Spell whole, const Spell *spells, size_t count) {
    Pace pace = {0};
    Stretches stretches = divide(whole, spells, count);
    for (size_t i = 0; i < stretches.count; i++) {
        const Stretch *stretch = &stretches.items[i];
        add_stretch(&pace, *stretch, change_toward(stretch, i > 0 ? stretch - 1 : NULL),
                    change_toward(stretch, i + 1 < stretches.count ? stretch + 1 : NULL));
    }
    free(stretches.items);
    return pace;
}

// The speed follows 3 u^2 - 2 u^3, and this is its integral.
static double run_elapsed(const PacePiece *piece, double elapsed) {
    double steady = elapsed * piece->first_speed, change = piece->last_speed - piece->first_speed;
    if (change == 0 || elapsed <= 0)
        return steady;
    double u = elapsed / piece->film_length;
    return steady + change * piece->film_length * (u < 1 ? u * u * u * (1 - u / 2) : u - 0.5);
}

static const PacePiece *find_piece(const Pace *pace, double time, bool in_run) {
    size_t low = 0, high = pace->pieces.count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        const PacePiece *piece = &pace->pieces.items[middle];
        *((in_run ? piece->run_start : piece->film_start) <= time ? &low : &high) = middle;
    }
    return &pace->pieces.items[low];
}

double pace_run_time(const Pace *pace, double film_time) {
    const PacePiece *piece = find_piece(pace, film_time, false);
    return piece->run_start + run_elapsed(piece, film_time - piece->film_start);
}

double pace_film_time(const Pace *pace, double run_time) {
    enum { HALVINGS = 100 };
    const PacePiece *piece = find_piece(pace, run_time, true);
    double wanted = run_time - piece->run_start;
    if (wanted <= 0 || piece->first_speed == piece->last_speed)
        return piece->film_start + wanted / piece->first_speed;
    double low = 0, high = wanted / scalar_min(piece->first_speed, piece->last_speed);
    for (int i = 0; i < HALVINGS; i++) {
        double middle = (low + high) / 2;
        *(run_elapsed(piece, middle) < wanted ? &low : &high) = middle;
    }
    return piece->film_start + high;
}
