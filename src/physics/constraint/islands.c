#include "physics/constraint/islands.h"

#include "core/base/union_find.h"

#include <string.h>

#define NO_ROW UINT32_MAX
#define NEARLY 0.999

static uint32_t island_of(Islands *islands, const Row *row) {
    return sets_find(islands->roots.items, row->a ? row->a : row->b);
}

// Whether the row has load, or the bodies' motions would close `share` of its gap.
static bool is_pressed(const Row *row, const Problem *problem, double share) {
    double speed = vec3_dot(row_velocity(row, problem->bodies.items), row->normal);
    return row->bounds || !vec3_is_zero(row->impulse) || row->least_speed >= 0 ||
           speed < share * row->least_speed;
}

// Takes in the rows that have come near to closing. Returns whether any has closed. Unless this is
// the first look, nothing changes if none has.
static bool engage_rows(Islands *islands, const Problem *problem, bool first) {
    uint32_t *roots = islands->roots.items;
    uint8_t *engaged = islands->engaged.items;
    bool any = false;
    for (size_t i = 0; i < problem->rows.count; i++) {
        const Row *row = &problem->rows.items[i];
        if (engaged[i] || (row_leans(row) ? !engaged[i - 1] : !is_pressed(row, problem, 0.25)))
            continue;
        if (!row_leans(row) && (first || is_pressed(row, problem, 1))) {
            islands->changed.items[row->a] = islands->changed.items[row->b] = true;
            any = true;
        }
        engaged[i] = true;
        if (row->a && row->b)
            sets_join(roots, row->a, row->b);
    }
    return any;
}

static void list_rows(Islands *islands, const Problem *problem) {
    for (uint32_t body = 1; body < problem->bodies.count; body++) {
        islands->firsts.items[body] = NO_ROW;
        islands->places.items[body] = 0;
        islands->changed.items[sets_find(islands->roots.items, body)] |=
            islands->changed.items[body];
    }
    for (uint32_t i = (uint32_t)problem->rows.count; i-- > 0;) {
        if (!islands->engaged.items[i])
            continue;
        uint32_t *first = &islands->firsts.items[island_of(islands, &problem->rows.items[i])];
        islands->next.items[i] = *first;
        *first = i;
    }
}

static uint32_t place_of(Islands *islands, const Problem *problem, uint32_t body) {
    if (body && !islands->places.items[body]) {
        islands->places.items[body] = (uint32_t)islands->island.bodies.count;
        ARRAY_PUSH(islands->island.bodies, problem->bodies.items[body]);
        ARRAY_PUSH(islands->members, body);
    }
    return body ? islands->places.items[body] : 0;
}

static bool may_yield(const Row *row) { return row->bounds && row->bounds->leverage > 0; }

static void limit_leverage(Islands *islands) {
    Problem *island = &islands->island;
    double demand = NAN;
    for (size_t i = 0; i < island->rows.count; i++) {
        Row *row = &island->rows.items[i];
        if (!may_yield(row))
            continue;
        if (isnan(demand)) {
            demand = problem_demand(island);
            ARRAY_RESIZE(islands->bounds, island->rows.count);
        }
        Bounds *bounds = &islands->bounds.items[i];
        *bounds = *row->bounds;
        double most = bounds->leverage * demand;
        bounds->low = scalar_max(bounds->low, -most);
        bounds->high = scalar_min(bounds->high, most);
        bounds->across = scalar_min(bounds->across, most);
        row->bounds = bounds;
        row->impulse = vec3_limit(row->impulse, most);
    }
}

// Whether it is at a limit that the row as it was given does not have.
static bool has_yielded(const Row *solved, const Bounds *given) {
    const Bounds *bounds = solved->bounds;
    double along = vec3_dot(solved->impulse, solved->normal) / NEARLY;
    double across = vec3_length(vec3_across(solved->impulse, solved->normal)) / NEARLY;
    return (along > bounds->high && bounds->high < given->high) ||
           (along < bounds->low && bounds->low > given->low) ||
           (across > bounds->across && bounds->across < given->across);
}

static double solve_island(Islands *islands, Problem *problem, uint32_t first, Accuracy accuracy) {
    Problem *island = &islands->island;
    problem_clear(island);
    islands->members.count = 0;
    for (uint32_t i = first; i != NO_ROW; i = islands->next.items[i]) {
        Row row = problem->rows.items[i];
        row.a = place_of(islands, problem, row.a);
        row.b = place_of(islands, problem, row.b);
        ARRAY_PUSH(island->rows, row);
    }
    limit_leverage(islands);
    problem_prepare(island);
    double shortfall = converge(&islands->convergence, island, accuracy);
    const Row *solved = island->rows.items;
    for (uint32_t i = first; i != NO_ROW; i = islands->next.items[i], solved++) {
        Row *row = &problem->rows.items[i];
        row->impulse = solved->impulse;
        row->has_yielded = may_yield(row) && has_yielded(solved, row->bounds);
    }
    for (size_t i = 0; i < islands->members.count; i++)
        problem->bodies.items[islands->members.items[i]].motion =
            island->bodies.items[i + 1].motion;
    return shortfall;
}

double islands_converge(Islands *islands, Problem *problem, Accuracy accuracy) {
    size_t bodies = problem->bodies.count;
    ARRAY_RESIZE(islands->engaged, problem->rows.count);
    ARRAY_RESIZE(islands->next, problem->rows.count);
    sets_reset(&islands->roots, bodies);
    ARRAY_RESIZE(islands->firsts, bodies);
    ARRAY_RESIZE(islands->places, bodies);
    ARRAY_RESIZE(islands->changed, bodies);
    memset(islands->engaged.items, 0, problem->rows.count);
    memset(islands->changed.items, 0, bodies);
    problem_apply_impulses(problem);
    double shortfall = 0;
    for (bool first = true; engage_rows(islands, problem, first); first = false) {
        list_rows(islands, problem);
        for (uint32_t body = 1; body < bodies; body++) {
            uint32_t row = islands->firsts.items[body];
            if (row != NO_ROW && islands->changed.items[body])
                shortfall = scalar_max(shortfall, solve_island(islands, problem, row, accuracy));
            islands->changed.items[body] = false;
        }
    }
    return shortfall;
}

void islands_free(Islands *islands) {
    free(islands->engaged.items);
    free(islands->next.items);
    free(islands->roots.items);
    free(islands->firsts.items);
    free(islands->places.items);
    free(islands->changed.items);
    free(islands->members.items);
    free(islands->bounds.items);
    problem_free(&islands->island);
    convergence_free(&islands->convergence);
    *islands = (Islands){0};
}
