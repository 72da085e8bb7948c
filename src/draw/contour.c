#include "draw/contour.h"

// A point is dropped if the line then passes within this of it, in cells.
#define TOLERANCE 0.04

// A step from a sample below the level to its neighbour, which is not.
typedef struct {
    int x, y, direction;
} Crossing;

static const int STEP_X[] = {1, 0, -1, 0}, STEP_Y[] = {0, 1, 0, -1};

static double value_at(const Relief *relief, int x, int y) {
    return x < 0 || y < 0 || x >= relief->columns || y >= relief->rows
               ? INFINITY
               : relief->values[(size_t)y * (size_t)relief->columns + (size_t)x];
}

static Point crossing_point(const Relief *relief, double level, Crossing at) {
    int dx = STEP_X[at.direction], dy = STEP_Y[at.direction];
    double own = value_at(relief, at.x, at.y), other = value_at(relief, at.x + dx, at.y + dy);
    double share = isfinite(other) ? (level - own) / (other - own) : 1;
    return (Point){at.x + share * dx, at.y + share * dy};
}

// Through the cell on its left. A saddle is settled by the mean of the cell's corners.
static Crossing next_crossing(const Relief *relief, double level, Crossing at) {
    int out = at.direction, side = (out + 1) % 4;
    int x = at.x + STEP_X[side], y = at.y + STEP_Y[side];
    double beside = value_at(relief, x, y),
           across = value_at(relief, x + STEP_X[out], y + STEP_Y[out]);
    double sum = beside + across + value_at(relief, at.x, at.y) +
                 value_at(relief, at.x + STEP_X[out], at.y + STEP_Y[out]);
    if (across < level && (beside < level || sum / 4 < level))
        return (Crossing){x + STEP_X[out], y + STEP_Y[out], (out + 3) % 4};
    return beside < level ? (Crossing){x, y, out} : (Crossing){at.x, at.y, side};
}

static bool is_straight(const Point *points, size_t first, size_t last) {
    Point a = points[first], b = points[last];
    double dx = b.x - a.x, dy = b.y - a.y, square = dx * dx + dy * dy;
    for (size_t i = first + 1; i < last; i++) {
        double x = points[i].x - a.x, y = points[i].y - a.y;
        double along = square > 0 ? scalar_clamp((x * dx + y * dy) / square, 0, 1) : 0;
        x -= along * dx;
        y -= along * dy;
        if (x * x + y * y > TOLERANCE * TOLERANCE)
            return false;
    }
    return true;
}

static void add_simplified(const Points *loop, Points *loops) {
    enum { LONGEST_SEGMENT = 100 };
    for (size_t first = 0, last; first + 1 < loop->count; first = last) {
        ARRAY_PUSH(*loops, loop->items[first]);
        last = first + 1;
        while (last + 1 < loop->count && last - first < LONGEST_SEGMENT &&
               is_straight(loop->items, first, last + 1))
            last++;
    }
    ARRAY_PUSH(*loops, loop->items[0]);
    ARRAY_PUSH(*loops, (Point){NAN, NAN});
}

void contour_trace(const Relief *relief, double level, Points *loops) {
    size_t columns = (size_t)relief->columns;
    // Every loop has a crossing in direction 0, so only those are searched for and marked.
    bool *passed = memory_new(columns * (size_t)relief->rows, sizeof *passed);
    Points loop = {0};
    loops->count = 0;
    for (int y = 0; y < relief->rows; y++)
        for (int x = 0; x < relief->columns; x++) {
            if (!(value_at(relief, x, y) < level) || value_at(relief, x + 1, y) < level ||
                passed[(size_t)y * columns + (size_t)x])
                continue;
            Crossing at = {x, y, 0};
            loop.count = 0;
            do {
                passed[(size_t)at.y * columns + (size_t)at.x] |= at.direction == 0;
                ARRAY_PUSH(loop, crossing_point(relief, level, at));
                at = next_crossing(relief, level, at);
            } while (at.x != x || at.y != y || at.direction != 0);
            ARRAY_PUSH(loop, crossing_point(relief, level, at));
            add_simplified(&loop, loops);
        }
    free(loop.items);
    free(passed);
}
