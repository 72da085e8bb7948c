#include "draw/contour.h"

// Of polyline simplification, in cells.
#define TOLERANCE 0.04

// A grid edge from a sample below the level to its neighbour, which is not.
typedef struct {
    int x, y, direction;
} EdgeCrossing;

static const int STEP_X[] = {1, 0, -1, 0}, STEP_Y[] = {0, 1, 0, -1};

static double value_at(const ScalarGrid *grid, int x, int y) {
    return x < 0 || y < 0 || x >= grid->columns || y >= grid->rows
               ? INFINITY
               : grid->values[(size_t)y * (size_t)grid->columns + (size_t)x];
}

static Point crossing_point(const ScalarGrid *grid, double level, EdgeCrossing at) {
    int dx = STEP_X[at.direction], dy = STEP_Y[at.direction];
    double inside = value_at(grid, at.x, at.y), outside = value_at(grid, at.x + dx, at.y + dy);
    double t = isfinite(outside) ? (level - inside) / (outside - inside) : 1;
    return (Point){at.x + t * dx, at.y + t * dy};
}

// Through the cell on its left. A saddle is settled by the mean of the cell's corners.
static EdgeCrossing next_crossing(const ScalarGrid *grid, double level, EdgeCrossing at) {
    int out = at.direction, side = (out + 1) % 4;
    int x = at.x + STEP_X[side], y = at.y + STEP_Y[side];
    double adjacent = value_at(grid, x, y),
           diagonal = value_at(grid, x + STEP_X[out], y + STEP_Y[out]);
    double sum = adjacent + diagonal + value_at(grid, at.x, at.y) +
                 value_at(grid, at.x + STEP_X[out], at.y + STEP_Y[out]);
    if (diagonal < level && (adjacent < level || sum / 4 < level))
        return (EdgeCrossing){x + STEP_X[out], y + STEP_Y[out], (out + 3) % 4};
    return adjacent < level ? (EdgeCrossing){x, y, out} : (EdgeCrossing){at.x, at.y, side};
}

static bool is_straight(const Point *points, size_t first, size_t last) {
    Point a = points[first], b = points[last];
    double dx = b.x - a.x, dy = b.y - a.y, length_squared = dx * dx + dy * dy;
    for (size_t i = first + 1; i < last; i++) {
        double x = points[i].x - a.x, y = points[i].y - a.y;
        double along =
            length_squared > 0 ? scalar_clamp((x * dx + y * dy) / length_squared, 0, 1) : 0;
        x -= along * dx;
        y -= along * dy;
        if (x * x + y * y > TOLERANCE * TOLERANCE)
            return false;
    }
    return true;
}

static void add_simplified(const Points *loop, Points *loops) {
    enum { MAX_SEGMENT_POINTS = 100 };
    for (size_t first = 0, last; first + 1 < loop->count; first = last) {
        ARRAY_PUSH(*loops, loop->items[first]);
        last = first + 1;
        while (last + 1 < loop->count && last - first < MAX_SEGMENT_POINTS &&
               is_straight(loop->items, first, last + 1))
            last++;
    }
    ARRAY_PUSH(*loops, loop->items[0]);
    ARRAY_PUSH(*loops, (Point){NAN, NAN});
}

void contour_trace(const ScalarGrid *grid, double level, Points *loops) {
    size_t columns = (size_t)grid->columns;
    // Every loop has a crossing in direction 0, so only those are searched for and marked.
    bool *visited = memory_new(columns * (size_t)grid->rows, sizeof *visited);
    Points loop = {0};
    loops->count = 0;
    for (int y = 0; y < grid->rows; y++)
        for (int x = 0; x < grid->columns; x++) {
            if (!(value_at(grid, x, y) < level) || value_at(grid, x + 1, y) < level ||
                visited[(size_t)y * columns + (size_t)x])
                continue;
            EdgeCrossing at = {x, y, 0};
            loop.count = 0;
            do {
                visited[(size_t)at.y * columns + (size_t)at.x] |= at.direction == 0;
                ARRAY_PUSH(loop, crossing_point(grid, level, at));
                at = next_crossing(grid, level, at);
            } while (at.x != x || at.y != y || at.direction != 0);
            ARRAY_PUSH(loop, crossing_point(grid, level, at));
            add_simplified(&loop, loops);
        }
    free(loop.items);
    free(visited);
}
