// What the page is told about a picture, and about the bodies in it.
#pragma once

#include "io/json/json.h"
#include "tools/view/pictures/pictures.h"

// In ASCII, as an HTTP header must be. The caller frees it.
char *picture_json_header(const Picture *picture, const Shot *shot, long revision);

// The caller deletes these.
cJSON *picture_json_pick(const Pick *pick, const Shot *shot);
cJSON *picture_json_extent(Aabb3d extent);
