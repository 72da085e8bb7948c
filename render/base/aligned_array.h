// Cache-line-aligned arrays, from which the kernels gather records of eight 32-bit values.
#pragma once

#include "core/base/memory.h"

// A zeroed one is empty; release it with free(array.storage.items).
#define ALIGNED_ARRAY(Type)                                                                        \
    struct {                                                                                       \
        Type *items;                                                                               \
        Bytes storage;                                                                             \
    }

// Earlier contents are lost.
#define ALIGNED_RESIZE(array, count)                                                               \
    ((array).items = bytes_reserve_aligned(&(array).storage, (count) * sizeof *(array).items))
