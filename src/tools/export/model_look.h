// A model's own materials, as the ray tracer understands them.
#pragma once

#include "tools/export/exporter.h"

// NULL unless the body wears its model's materials.
const MeshMaterials *model_look_of(const Exporter *exporter, const Body *body);

// The ray tracer draws a model's glass as a second body, but glTF needs only the first.
bool model_look_is_second_layer(const Exporter *exporter, const Body *body);

// With only the maps that are drawn. Under render.color_by that is no more than its cut-outs.
MeshMaterial model_look_material(const MeshMaterials *look, uint32_t index);

// sRGB: what a body's material is multiplied by, before any rule.
Vec3 model_look_body_color(const Exporter *exporter, const Body *body);
