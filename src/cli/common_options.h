// The values of the flags that belong to no one kind of command.
#pragma once

#include "cli/options.h"

ValueParser common_parse_output, common_parse_runs, common_parse_budget, common_parse_shards,
    common_parse_set, common_parse_size, common_parse_samples, common_parse_mode,
    common_parse_quality, common_parse_fps, common_parse_frame, common_parse_frames,
    common_parse_shard, common_parse_preset, common_parse_codec, common_parse_crf,
    common_parse_table, common_parse_threads, common_parse_tolerance;
