// The names of the figure kinds.
#include "tools/figure/request.h"

const char *const FIGURE_KIND_NAMES[] = {"strip", "strobe", "plot", "histogram", "sdf", NULL};
