#include "physics/solvers/sequential/event_queue.h"

#include "core/math/scalar.h"

enum { FORECASTS_A_SLICE = 16 };

static bool is_earlier(const Forecast *a, const Forecast *b) {
    return a->time < b->time || (a->time == b->time && a->order < b->order);
}

static void push(Forecasts *heap, Forecast forecast) {
    size_t hole = heap->count;
    ARRAY_PUSH(*heap, forecast);
    for (; hole > 0 && is_earlier(&forecast, &heap->items[(hole - 1) / 2]); hole = (hole - 1) / 2)
        heap->items[hole] = heap->items[(hole - 1) / 2];
    heap->items[hole] = forecast;
}

static size_t slice_of(const Agenda *agenda, double time) {
    return (size_t)scalar_min(time * agenda->slices_a_second, (double)agenda->slice_ends.count - 1);
}

void agenda_expect(Agenda *agenda, const Forecasts *forecasts) {
    for (size_t i = 0; i < forecasts->count; i++) {
        Forecast forecast = forecasts->items[i];
        forecast.order = (uint32_t)agenda->known.count;
        ARRAY_PUSH(agenda->known, forecast);
    }
}

// A counting sort.
void agenda_begin(Agenda *agenda, double step) {
    const Forecast *known = agenda->known.items;
    size_t count = agenda->known.count, slices = 1 + count / FORECASTS_A_SLICE;
    agenda->made = (uint32_t)count;
    agenda->known.count = agenda->slice_ends.count = agenda->slices_opened = 0;
    agenda->slices_a_second = (double)slices / step;
    ARRAY_EXTEND(agenda->slice_ends, slices);
    ARRAY_RESIZE(agenda->sliced, count);
    uint32_t *next = agenda->slice_ends.items, position = 0;
    for (size_t i = 0; i < count; i++)
        next[slice_of(agenda, known[i].time)]++;
    for (size_t slice = 0; slice < slices; slice++) {
        position += next[slice];
        next[slice] = position - next[slice];
    }
    for (size_t i = 0; i < count; i++)
        agenda->sliced.items[next[slice_of(agenda, known[i].time)]++] = known[i];
}

void agenda_add(Agenda *agenda, Forecast forecast) {
    forecast.order = agenda->made++;
    push(&agenda->heap, forecast);
}

bool agenda_open_slice(Agenda *agenda, Slice *slice) {
    size_t next = agenda->slices_opened;
    if (next == agenda->slice_ends.count ||
        (agenda->heap.count && slice_of(agenda, agenda->heap.items->time) < next))
        return false;
    uint32_t first = next ? agenda->slice_ends.items[next - 1] : 0;
    *slice = (Slice){agenda->sliced.items + first, agenda->slice_ends.items[next] - first};
    for (size_t i = 0; i < slice->count; i++)
        push(&agenda->heap, slice->items[i]);
    agenda->slices_opened++;
    return true;
}

bool agenda_take(Agenda *agenda, Forecast *earliest) {
    if (!agenda->heap.count)
        return false;
    Forecast *heap = agenda->heap.items;
    size_t count = --agenda->heap.count, hole = 0;
    Forecast last = heap[count];
    *earliest = heap[0];
    for (size_t child = 1; child < count; hole = child, child = 2 * hole + 1) {
        child += child + 1 < count && is_earlier(&heap[child + 1], &heap[child]);
        if (!is_earlier(&heap[child], &last))
            break;
        heap[hole] = heap[child];
    }
    heap[hole] = last;
    return true;
}

void agenda_free(Agenda *agenda) {
    free(agenda->known.items);
    free(agenda->sliced.items);
    free(agenda->heap.items);
    free(agenda->slice_ends.items);
}
