// Finds bodies by the whole numbers that another program's files call them.
#pragma once

#include "run/run.h"

#define NO_SUCH_BODY UINT32_MAX

typedef struct {
    uint64_t number;
    uint32_t id;
} NumberedBody;

typedef ARRAY(NumberedBody) BodyNumbers; // by rising number

// A trajectory with no ids has its rows numbered from 1, as LAMMPS sorts an XYZ dump.
BodyNumbers body_numbers_list(const RunDesc *desc);

uint32_t body_numbers_find(const BodyNumbers *numbers, uint64_t number);
