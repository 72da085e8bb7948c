// Job names for the values of a parameter sweep.
#pragma once

#include "io/json/json.h"

// Such as "restitution=0.8", for value number `index` of one of the sweep's keys. It needs no
// quoting in a shell. The caller frees it.
char *job_name_part(const cJSON *sweep, const cJSON *axis, const cJSON *value, int index);

// A swept input's name, or else its stem, with as much of its path as tells it from the others. The
// caller frees it.
char *job_name_of_input(const cJSON *inputs, const cJSON *value);
