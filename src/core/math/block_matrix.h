// A sparse matrix of 6 x 6 blocks that lie symmetrically, and its LU factors.
#pragma once

#include "core/base/memory.h"

#include <stdbool.h>

enum { BLOCK_SIDE = 6 };

typedef struct {
    double at[BLOCK_SIDE][BLOCK_SIDE];
} Block;

typedef struct {
    double at[BLOCK_SIDE];
} BlockVector;

// Nodes are eliminated in an order that keeps the factors sparse. A node's line lists itself, then
// its neighbours that come later. A zeroed matrix is empty.
typedef struct {
    size_t size, words;    // nodes, and words in each one's set of neighbours
    ARRAY(uint64_t) joins; // those sets
    Indices degrees, ranks;
    Indices starts, columns;     // by rank: where each line's blocks start, and their nodes
    ARRAY(Block) uppers, lowers; // the blocks along each line, and their mirror images
    double products;             // of blocks, in a factorisation
} BlockMatrix;

// To lay a matrix out: start it, join the nodes that have a block between them, then plan.
void block_matrix_start(BlockMatrix *matrix, size_t size);
void block_matrix_join(BlockMatrix *matrix, uint32_t one, uint32_t other);

// Fails if a factorisation would need more than `most` block products.
bool block_matrix_plan(BlockMatrix *matrix, double most);

void block_matrix_zero(BlockMatrix *matrix);

// The two must be the same, or joined.
Block *block_matrix_at(BlockMatrix *matrix, uint32_t line, uint32_t column);

// In place. Fails if a pivot is singular.
bool block_matrix_factor(BlockMatrix *matrix);

// Divides a vector, by node, by the factored matrix.
void block_matrix_solve(const BlockMatrix *matrix, BlockVector *vector);

void block_matrix_free(BlockMatrix *matrix);
