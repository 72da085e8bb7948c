// The manifold of two convex shapes, or of a plane and one. Each routine sets its normal,
// separation, points and twist ratio. Beyond the margin, the normal is a separating axis.
#pragma once

#include "physics/collide/patch.h"

// The other shape has no ShapeData.
void collide_with_sphere(const Collider *other, const Collider *sphere, ContactQuery query,
                         Manifold *manifold);

void collide_plane_convex(const Collider *plane, const Convex *convex, ContactQuery query,
                          Manifold *manifold);

// `guess` is a separating axis to start from, or zero.
void collide_convex(const Convex *a, const Convex *b, ContactQuery query, Vec3 guess,
                    Manifold *manifold);

// The closest points, within the margin. Where a round shape all but lies on a face of the other,
// that one is replaced with a copy in `moved`, slid along until it does.
Separation levelled_separation(const Convex *pair[2], ContactQuery query, Vec3 guess,
                               Convex *moved);

// The manifold, from their closest points.
void collide_at_closest(const Convex *a, const Convex *b, const Separation *closest,
                        ContactQuery query, Manifold *manifold);

void collide_boxes(const Convex *a, const Convex *b, ContactQuery query, Manifold *manifold);

// By SAT and clipping alone: every point within the margin, none for boxes that lie corner to
// corner, and no twist ratio.
void collide_boxes_by_sat(const Convex *a, const Convex *b, double margin, double slop,
                          Manifold *manifold);
