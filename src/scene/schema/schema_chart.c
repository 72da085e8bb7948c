#include "scene/schema/schema_chart.h"

#include "core/model/chart_style.h"
#include "core/model/unit_names.h"
#include "scene/schema/schema_macros.h"

const char *const LOG_AXES_NAMES[] = {"none", "x", "y", "xy", NULL};

static bool check_chart(const void *value, const JsonLocation *location, Error *error) {
    const ChartStyle *style = value;
    return (isnan(style->min) && isnan(style->max)) || style->min < style->max ||
           FAIL_AT(location, error, "give both \"min\" and \"max\", with \"min\" the less");
}

bool check_overlay(const void *value, const JsonLocation *location, Error *error) {
    const Overlay *overlay = value;
    ChartStyle style = overlay_chart_style(overlay);
    if (overlay->inset && overlay->histogram)
        return FAIL_AT(location, error, "give \"inset\" or \"histogram\", not both");
    return !(style.min <= 0 && style.log & (overlay->histogram ? LOG_X : LOG_Y)) ||
           FAIL_AT(location, error, "the chart's range must be above 0 on a logarithmic axis");
}

// clang-format off
#define OWNER ChartStyle
static const Field CHART_FIELDS[] = {
    {KEY("log", CHOICE, log, LOOK, "which axes are logarithmic"), .choices = LOG_AXES_NAMES},
    {KEY("x_label", NAME, x_label, LOOK, "the horizontal axis's whole title")},
    {KEY("y_label", NAME, y_label, LOOK, "the vertical axis's whole title")},
    {KEY("min", NUMBER, min, LOOK, "the low end of the quantity's axis, in the run's units"), RANGE(-1e100, 1e100)},
    {KEY("max", NUMBER, max, LOOK, "its high end"), RANGE(-1e100, 1e100)},
    {KEY("bins", INTEGER, bins, LOOK, "a histogram's number of bins"), RANGE(1, MAX_BINS)},
    {KEY("density", BOOL, density, LOOK, "whether a histogram's bars have a total area of 1")},
    {KEY("panel", BOOL, panel, LOOK, "whether it stands beside the picture, at its full height")},
};
const FieldTable CHART_TABLE = TABLE(CHART_FIELDS, check_chart, .min = NAN, .max = NAN);
#undef OWNER

#define OWNER UnitNames
static const Field UNITS_FIELDS[] = {
    {KEY("length", NAME, length, LOOK, "a known unit, any other name, or a name and its size, such as d=0.02")},
    {KEY("time", NAME, time, LOOK, "likewise for times")},
    {KEY("energy", NAME, energy, LOOK, "and for energies")},
};
const FieldTable UNITS_TABLE = TABLE(UNITS_FIELDS, NULL, NULL);
#undef OWNER
// clang-format on
