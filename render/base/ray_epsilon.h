// Floating-point error bound for ray intersections.
#pragma once

// The rounding error of an intersection is a few parts in 10^7 of its coordinates. AABBs are
// padded, and ray origins offset from their surface, by this fraction of those coordinates.
#define RAY_EPSILON 1e-6f
