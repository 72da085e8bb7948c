// A soft body's skin, as it is exported.
#pragma once

#include "tools/export/exporter.h"

// Coarser than the ray tracer's, since every morph target repeats its vertices. `body` is the
// skin's own, in the render scene's model.
Skin soft_skin_make(const Exporter *exporter, const Skin *fine, const Body *body);

// Its points and normals when the body's nodes are there.
Mesh soft_skin_deform(const Skin *skin, const Float3 *nodes);
