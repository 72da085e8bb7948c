// The ways to fill a planned time series. Each gives values in the run's own units.
#pragma once

#include "animation/series/time_series.h"

// Whether the body counts toward a series of that subject.
static inline bool time_series_includes(const TimeSeries *time_series, const Model *model,
                                        Target subject, uint32_t id) {
    const Body *body = &model->bodies.items[id];
    return target_has(subject, id) && (subject.end != BOUNDS_ID || !body->fixed) &&
           (time_series->quantity.kind != QUANTITY_RADIUS || body->shape.kind == SHAPE_SPHERE);
}

// Updates its count and colour from a frame.
void series_note_bodies(Series *series, const TimeSeries *time_series, const Model *model,
                        const Frame *frame);

// For every source but SERIES_SEPARATION.
bool time_series_read(TimeSeries *time_series, const Run *run, const ExecContext *exec,
                      Error *error);

// The root mean square distance from the bodies of the same names in `reference`, over the times
// that the runs share.
bool time_series_read_separation(TimeSeries *time_series, const Run *run, const Run *reference,
                                 const ExecContext *exec, Error *error);
