// What plots and histograms share: their requests, their tables' rows, and a column of panels.
#pragma once

#include "animation/series/chart_request.h"
#include "tools/figure/page_layout.h"

enum { MAX_PANELS = 8 };

// The first columns of every table.
#define TABLE_START "quantity,run,"

typedef ARRAY(Chart) Charts;

// Those of --quantity, each for a panel.
TextList chart_figure_quantities(const FigureRequest *request);

// The number of panels, their labels and the range.
bool chart_figure_check(const FigureRequest *request, size_t panels, Error *error);

// For one of the panels. It borrows from the request and the list.
ChartRequest chart_figure_request(const FigureRequest *request, const TextList *quantities,
                                  size_t panel);

// Starts a row with the columns of TABLE_START.
void chart_figure_begin_row(Bytes *table, const char *quantity, const char *run);

void chart_figure_warn(const ParameterSweep *sweep, const TextList *warnings);

// Opens the page, draws the charts one above another, and reports their warnings. If they share the
// x axis, only the last labels it.
bool chart_figure_draw(PageLayout *layout, const Charts *charts, bool shares_x, Error *error);

void charts_free(Charts *charts);
