// The way that one body, or the middle of a group, takes through a run.
#pragma once

#include "run/input.h"
#include "run/target.h"

typedef struct {
    double time;
    Vec3 position, velocity_before, velocity_after;
} RoutePoint;

// Set `subject` in a zeroed Route, then read it. It has no points if the subject never enters.
typedef struct {
    Target subject;
    ARRAY(RoutePoint) points;
    double run_start, run_end;
    bool begun;
} Route;

typedef ARRAY(Route) Routes;

// Takes each along the whole run.
bool routes_read(Routes *routes, const Input *input, Error *error);
void routes_free(Routes *routes);

// Before the subject enters, this is where it will. The route must have a point.
Vec3 route_position(const Route *route, double time);

// Smoothed over `reach` seconds each way. Steady motion comes out exact, up to the run's very ends.
Vec3 route_smoothed(const Route *route, double time, double reach);
