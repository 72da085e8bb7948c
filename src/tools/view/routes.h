// The viewer's protocol: what each request that has passed the guards is answered with.
//
//     GET  (a page file)     from PAGE_FILES
//     GET  status?after=N    the session, once its serial number is not N; see session/status.c
//     POST picture           an image, described in the header Topple-Picture; 204 if superseded
//     POST pick              the body at the state's `point`
//     POST extent            the bounds of the frame's bodies
//     POST commands          the render and movie commands, and the camera, as text to copy
//
// Each POST carries a whole state (state/state.c), so the server keeps none for a page. A refusal
// is {"error", "field"}.
#pragma once

#include "tools/view/http/http_server.h"
#include "tools/view/jobs.h"

// `queue` is a ViewJobQueue.
HttpHandler view_routes_answer;
