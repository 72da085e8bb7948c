// Renders the panels of a strip or strobe figure with the ray tracer, and adds their overlays.
#pragma once

#include "tools/figure/panel_grid.h"
#include "tools/movie/frame_renderer.h"

typedef struct {
    const ExecContext *exec;
    ARRAY(CameraAnimation) animations; // by run
    // For the selected run.
    MovieContext movie_context;
    FrameRenderer frame_renderer;
    Image image;
} PanelRenderer;

// Validation of a ray-traced figure that needs no simulation.
bool panel_renderer_check(ParameterSweep *sweep, Error *error);

// Opens the panel grid, adapts each run to its panel, plans their cameras, and draws their shared
// colour key. Close it even on failure.
bool panel_renderer_open(PanelRenderer *renderer, PanelGrid *grid, PageLayout *layout,
                         FigureRuns *runs, Limits aspects, Error *error);
void panel_renderer_close(PanelRenderer *renderer);

// Selects the run to render.
void panel_renderer_select(PanelRenderer *renderer, size_t run_index);

// Renders a time of the selected run into `image`.
bool panel_renderer_render(PanelRenderer *renderer, double time, Error *error);

// Draws that time's overlays, as vector graphics.
bool panel_renderer_draw_overlays(PanelRenderer *renderer, cairo_t *cr, Rect image_rect,
                                  Error *error);
