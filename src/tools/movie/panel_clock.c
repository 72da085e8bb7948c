#include "tools/movie/panel_clock.h"

#include "tools/movie/movie_build.h"

static bool have_common_unit(const RunUnits *a, const RunUnits *b) {
    if (a->counter || b->counter)
        return a->counter && b->counter && strcmp(a->counter, b->counter) == 0 &&
               a->clock_rate > 0 && b->clock_rate > 0;
    return !a->time || !b->time || strcmp(a->time, b->time) == 0;
}

ClockMap panel_clock_map(const RunDesc *first, const RunDesc *run) {
    RunUnits from = run_units(&first->model), to = run_units(&run->model);
    if (!have_common_unit(&from, &to)) {
        double scale = run->scene.render.speed / first->scene.render.speed;
        return (ClockMap){run->start_time - scale * first->start_time, scale, false};
    }
    if (!from.counter)
        return (ClockMap){0, 1, true};
    return (ClockMap){(from.clock_start - to.clock_start) / to.clock_rate,
                      from.clock_rate / to.clock_rate, true};
}

void panel_clock_widen(const FilmSources *sources, RunDesc *desc) {
    for (size_t i = 1; i < sources->count; i++) {
        const RunDesc *other = &sources->items[i].desc;
        ClockMap map = panel_clock_map(&sources->items->desc, other);
        desc->start_time =
            scalar_min(desc->start_time, (other->start_time - map.offset) / map.scale);
        desc->end_time = scalar_max(desc->end_time, (other->end_time - map.offset) / map.scale);
    }
}

bool panel_clock_plan(const FilmSources *sources, Edit *edit, Error *error) {
    Source widened = *sources->items; // it only borrows
    panel_clock_widen(sources, &widened.desc);
    return movie_plan_edit(edit, &widened, error);
}
