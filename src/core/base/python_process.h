// Finds and starts Python so that it runs nothing from the current folder.
#pragma once

#include "core/base/text.h"

#include <sys/types.h>

// The Pythons that exist, of those that TOPPLE_PYTHON lists or else the usual ones, in order.
TextList python_candidates(void);

// Runs `python -m module` in the folder, which also becomes its TMPDIR. It gets the descriptors as
// 3, 4 and so on; one of -1 is skipped. Its standard error is added to PYTHON_LOG there. It is
// killed if the calling thread ends. Returns its id, or -1 with errno set.
pid_t python_start(const char *python, const char *module, const char *folder,
                   const int *descriptors, int count);

// Waits for its end, and returns its status as waitpid gives it.
int python_finish(pid_t child, bool kills);

#define PYTHON_LOG "log.txt"
