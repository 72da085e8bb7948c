// A structurally symmetric sparse matrix of 6 x 6 blocks, and its LU factors.
#pragma once

#include "core/base/memory.h"

#include <stdbool.h>

enum { BLOCK_DIM = 6 };

typedef struct {
    double at[BLOCK_DIM][BLOCK_DIM];
} Mat6;

typedef struct {
    double at[BLOCK_DIM];
} Vec6;

// Nodes are eliminated in minimum-degree order, to limit fill-in. A node's row lists itself, then
// its neighbours that are eliminated later. A zeroed matrix is empty.
typedef struct {
    size_t size, words; // nodes, and words in each one's adjacency bit set
    ARRAY(uint64_t) adjacency;
    Indices degrees, ranks;     // by node; a rank is a place in the elimination order
    Indices starts, columns;    // by rank: where each row's blocks start, and their nodes
    ARRAY(Mat6) uppers, lowers; // each row's blocks, and those at the transposed positions
    double products;            // of blocks, in a factorisation
} BlockMatrix;

// The sparsity pattern: reset it, then add an edge for each off-diagonal pair of blocks.
void block_matrix_reset(BlockMatrix *matrix, size_t size);
void block_matrix_add_edge(BlockMatrix *matrix, uint32_t one, uint32_t other);

// Symbolic factorisation. Fails if the numeric one would need more block products than this.
bool block_matrix_analyze(BlockMatrix *matrix, double max_products);

void block_matrix_zero(BlockMatrix *matrix);

// The two must be the same, or share an edge.
Mat6 *block_matrix_at(BlockMatrix *matrix, uint32_t row, uint32_t column);

// Numeric factorisation, in place. Fails if a pivot is singular.
bool block_matrix_factor(BlockMatrix *matrix);

// Forward and back substitution, in place. The vector is indexed by node.
void block_matrix_solve(const BlockMatrix *matrix, Vec6 *vector);

void block_matrix_free(BlockMatrix *matrix);
