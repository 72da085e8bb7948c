// Overlay margins, estimated from the font size.
#include "core/model/layout.h"

#include "core/model/chart_style.h"

#include "core/model/display.h"

#include <strings.h>

// In ems.
#define ROW_HEIGHT 2.5
#define MEAN_GLYPH_WIDTH 0.62

// No margin takes more of the picture than this.
#define MAX_MARGIN_FRACTION 0.42

// A small picture gets larger type than in proportion, so that it can still be read.
static double em_for(const Scene *scene) {
    double width = scene->render.width, height = scene->render.height;
    double side = scalar_min(height, 0.75 * width);
    double scale = scene->overlay.text_scale;
    return scalar_clamp(scale * side / 32, scalar_min(10 * scale, side / 16), side / 11);
}

static double top_in_ems(const Overlay *overlay, double width_in_ems) {
    if (!overlay->title)
        return overlay->time ? ROW_HEIGHT : 0;
    double glyphs = 0, available = width_in_ems - (overlay->time ? 10 : 2);
    for (const char *at = overlay->title; *at; at++)
        glyphs += *at == '\n' ? available * 2 : (*at & 0xc0) != 0x80;
    return ROW_HEIGHT + (glyphs * MEAN_GLYPH_WIDTH * TITLE_SIZE > available ? 1.6 : 0);
}

bool color_by_shows_molecules(const Scene *scene) {
    static const char *const names[] = {"mol",
                                        "molid",
                                        "mol_id",
                                        "mol-id",
                                        "molecule",
                                        "molecule_id",
                                        "molecule_identifier",
                                        "resid",
                                        "res_id",
                                        "resnum",
                                        "residue",
                                        "residuenumbers",
                                        "chain",
                                        "chain_id",
                                        "cluster",
                                        "c_cluster"};
    const RenderSettings *render = &scene->render;
    for (size_t i = 0; render->color_by && i < COUNT_OF(names); i++)
        if (strcasecmp(render->color_by, names[i]) == 0)
            return isnan(render->color_min) && isnan(render->color_max);
    return false;
}

OverlayLayout layout_compute(const Scene *scene) {
    const Overlay *overlay = &scene->overlay;
    double em = em_for(scene), width = scene->render.width, height = scene->render.height;
    OverlayLayout layout = {.em = em};
    if (layout_has_color_key(scene))
        layout.key_width = scalar_min(8 * em, 0.3 * width);
    bool has_panel = overlay_has_chart(overlay) && overlay_chart_style(overlay).panel;
    if (has_panel) {
        layout.inset_width = MAX_MARGIN_FRACTION * width;
    } else if (overlay_has_chart(overlay)) {
        layout.inset_width = scalar_min(18 * em, 0.39 * width);
        layout.inset_height = scalar_min(0.7 * layout.inset_width, MAX_MARGIN_FRACTION * height);
    }
    layout.left = overlay->axes ? AXES_SIDE * em : 0;
    layout.right = scalar_max(layout.key_width, layout.inset_width);
    layout.bottom = overlay->scale_bar || overlay->arrows ? ROW_HEIGHT * em : 0;
    if (height > width) {
        layout.bottom = scalar_max(layout.bottom, scalar_max(layout.left, layout.inset_height));
        layout.left = 0;
        layout.right = layout.key_width;
    }
    // Beside a panel, the colour key goes on the left.
    if (has_panel) {
        layout.left = scalar_max(layout.left, layout.key_width);
        layout.right = layout.inset_width;
    }
    layout.top = top_in_ems(overlay, (width - has_panel * layout.inset_width) / em) * em;
    return layout;
}

Cell layout_bounds_cell(const Scene *scene, const Frame *frame) {
    const Aabb3d *bounds = scene->physics.bounds;
    if (!bounds)
        return frame->cell;
    Vec3 size = vec3_sub(bounds->max, bounds->min);
    return (Cell){bounds->min, {{.x = size.x}, {.y = size.y}, {.z = size.z}}};
}
