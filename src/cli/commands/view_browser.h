// Gets the viewer's page in front of the user.
#pragma once

#include "core/base/progress.h"

#include <sys/types.h>

// Starts $BROWSER, or else the desktop's browser, with no shell. It is the user's, so it is left
// running. Returns its process, or 0 if there is no display or it cannot be started.
pid_t view_browser_open(const char *address, const Progress *progress);

// Reaps it if it has ended, and then makes `*process` 0.
void view_browser_check(pid_t *process, const Progress *progress);

// Gives the command for an SSH tunnel, unless the user is at this machine's own display.
void view_browser_explain_tunnel(int port, const Progress *progress);
