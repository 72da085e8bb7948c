// OBJ files of surfaces of revolution about the y axis.
#pragma once

// A sphere of radius 1 about the origin, from its bottom up through this fraction of the way to its
// top: a half makes an open bowl. It has so many sides round, and no normals.
void write_globe(const char *path, int sides, double fraction);

// A torus whose tube has radius 0.4, at 1 from the axis.
void write_ring(const char *path, int sides);
