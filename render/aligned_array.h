// Arrays that the kernels gather from, eight numbers at a time. They start on a cache line.
#pragma once

#include "core/base/memory.h"

// A zeroed one is empty; release it with free(records.room.items).
#define RECORDS(Type)                                                                              \
    struct {                                                                                       \
        Type *items;                                                                               \
        Bytes room;                                                                                \
    }

// Earlier contents are lost.
#define RECORDS_RESIZE(records, count)                                                             \
    ((records).items = bytes_aligned_room(&(records).room, (count) * sizeof *(records).items))
