// A soft body's collision surface, and its contacts with other bodies.
//
// Its vertices are tested against the other body. That alone would let a corner slip between them,
// so probe points on the other body's corners and edges are also tested against its triangles.
#pragma once

#include "physics/collide/narrow_phase.h"
#include "physics/soft/soft_body.h"

// A point of the surface, as a weighted sum of up to three of its vertices.
typedef struct {
    Triangle vertices;
    Vec3 barycentrics; // all zero for a rigid body
} SurfacePoint;

typedef struct {
    ContactPoint point; // the soft body is the first
    SurfacePoint sides[2];
    uint32_t feature; // the same from step to step, for the same part of the surface
} SoftContact;

// A zeroed one is empty.
typedef struct {
    ARRAY(SoftContact) contacts;
    ContactSet found;
    Indices deepest, candidates; // scratch
} SoftContacts;

void soft_surface_create(SoftBody *soft, Shape shape);

// These replace the contacts. The surfaces must be up to date, and are only read.
void soft_surface_collide_rigid(const SoftBody *soft, const Collider *other, ContactQuery query,
                                SoftContacts *found);
void soft_surface_collide_soft(const SoftBody *soft, const SoftBody *other, ContactQuery query,
                               SoftContacts *found);

// Appends the point's nodes to the attachment.
void soft_surface_add_weights(const SoftBody *soft, const SurfacePoint *point,
                              Attachment *attachment);

// Updates its vertices and bounds, and optionally its BVH, which all but a plane need.
void soft_surface_update(SoftBody *soft, bool with_bvh);

// The distance is infinite if there is no point within `max_distance`.
ClosestPoint soft_surface_closest_point(const SoftBody *soft, Vec3 point, double max_distance);

// A vertex's outward unit normal.
Vec3 soft_surface_normal(const SoftBody *soft, uint32_t vertex);

void soft_contacts_free(SoftContacts *found);
