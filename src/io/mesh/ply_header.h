// A PLY file's header: the layout of its rows.
#pragma once

#include "io/mesh/assimp_input.h"
#include "io/mesh/mesh_lexer.h"

typedef struct {
    const char *name, *alias;
    int size;
    bool is_signed, is_real;
} PlyType;

typedef enum { ROLE_X, ROLE_Y, ROLE_Z, ROLE_CORNERS, ROLE_UVS, ROLE_IMAGE, ROLE_OTHER } PlyRole;

typedef struct {
    const PlyType *type, *count_type; // a list has both
    PlyRole role;
} PlyProperty;

typedef struct {
    MeshToken name;
    double rows;
    size_t first, end; // of its properties
} PlyElement;

typedef struct {
    MeshLexer lexer;
    AssimpInput *input;
    const uint8_t *at, *end; // of a binary file's rows; NULL in a text file
    bool is_big_endian;
    ARRAY(PlyElement) elements;
    ARRAY(PlyProperty) properties;
} PlyFile;

// Fills the lists, and writes the header for assimp without its comments.
bool ply_copy_header(PlyFile *ply);
