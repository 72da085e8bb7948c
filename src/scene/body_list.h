// Streams a long list of bodies one item at a time, so that its JSON tree is never held, and
// threads can share it.
#pragma once

#include "core/base/pool.h"
#include "core/model/scene.h"
#include "io/json/json.h"

// Gives the scene the scan's items as its BodyDescs, or fails if any is not valid. If `canonical`
// is not NULL, it receives the list as canonical JSON.
bool body_list_read(Pool *pool, const JsonScan *scan, Scene *scene, Bytes *canonical);
