// The values of the flags that only `compare` takes. option_table.c lists them all.
#pragma once

#include "cli/options.h"

ValueParser compare_parse_region, compare_parse_pixels, compare_parse_error, compare_parse_psnr,
    compare_parse_ssim, compare_parse_flip, compare_parse_area, compare_parse_run,
    compare_parse_new_set, compare_parse_slack, compare_parse_heat_map, compare_parse_html,
    compare_parse_junit;
