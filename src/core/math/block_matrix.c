// Sparse block LU factorisation without pivoting, in minimum-degree order.
#include "core/math/block_matrix.h"

#include <math.h>
#include <string.h>

#define ELIMINATED UINT32_MAX

static uint64_t *neighbours_of(const BlockMatrix *matrix, uint32_t node) {
    return matrix->adjacency.items + node * matrix->words;
}

static uint64_t bit_of(uint32_t node) { return (uint64_t)1 << node % 64; }

void block_matrix_reset(BlockMatrix *matrix, size_t size) {
    matrix->size = size;
    matrix->words = (size + 63) / 64;
    ARRAY_RESIZE(matrix->adjacency, size * matrix->words);
    memset(matrix->adjacency.items, 0, matrix->adjacency.count * sizeof(uint64_t));
}

void block_matrix_add_edge(BlockMatrix *matrix, uint32_t one, uint32_t other) {
    neighbours_of(matrix, one)[other / 64] |= bit_of(other);
    neighbours_of(matrix, other)[one / 64] |= bit_of(one);
}

static uint32_t degree_of(const BlockMatrix *matrix, uint32_t node) {
    uint32_t degree = 0;
    for (size_t word = 0; word < matrix->words; word++)
        degree += (uint32_t)__builtin_popcountll(neighbours_of(matrix, node)[word]);
    return degree;
}

// Lists the node's row, and adds the fill-in: its neighbours become a clique.
static void eliminate(BlockMatrix *matrix, uint32_t node) {
    const uint64_t *own = neighbours_of(matrix, node);
    matrix->degrees.items[node] = ELIMINATED;
    ARRAY_PUSH(matrix->columns, node);
    for (uint32_t word = 0; word < matrix->words; word++) {
        for (uint64_t bits = own[word]; bits; bits &= bits - 1) {
            uint32_t other = 64 * word + (uint32_t)__builtin_ctzll(bits);
            uint64_t *theirs = neighbours_of(matrix, other);
            for (size_t k = 0; k < matrix->words; k++)
                theirs[k] |= own[k];
            theirs[node / 64] &= ~bit_of(node);
            theirs[other / 64] &= ~bit_of(other);
            matrix->degrees.items[other] = degree_of(matrix, other);
            ARRAY_PUSH(matrix->columns, other);
        }
    }
}

static void sort_row(BlockMatrix *matrix, size_t rank) {
    uint32_t *columns = matrix->columns.items, first = matrix->starts.items[rank];
    const uint32_t *ranks = matrix->ranks.items;
    for (uint32_t i = first + 1; i < matrix->starts.items[rank + 1]; i++) {
        uint32_t node = columns[i], slot = i;
        for (; slot > first && ranks[columns[slot - 1]] > ranks[node]; slot--)
            columns[slot] = columns[slot - 1];
        columns[slot] = node;
    }
}

bool block_matrix_analyze(BlockMatrix *matrix, double max_products) {
    ARRAY_RESIZE(matrix->degrees, matrix->size);
    ARRAY_RESIZE(matrix->ranks, matrix->size);
    ARRAY_RESIZE(matrix->starts, matrix->size + 1);
    uint32_t *degrees = matrix->degrees.items;
    for (uint32_t node = 0; node < matrix->size; node++)
        degrees[node] = degree_of(matrix, node);
    matrix->columns.count = matrix->starts.items[0] = 0;
    matrix->products = 0;
    for (uint32_t rank = 0; rank < matrix->size; rank++) {
        uint32_t next = 0, min_degree = ELIMINATED;
        for (uint32_t node = 0; node < matrix->size; node++) {
            if (degrees[node] < min_degree) {
                min_degree = degrees[node];
                next = node;
            }
        }
        matrix->products += (min_degree + 1.0) * (min_degree + 1.0);
        if (matrix->products > max_products)
            return false;
        matrix->ranks.items[next] = rank;
        eliminate(matrix, next);
        matrix->starts.items[rank + 1] = (uint32_t)matrix->columns.count;
    }
    for (size_t rank = 0; rank < matrix->size; rank++)
        sort_row(matrix, rank);
    ARRAY_RESIZE(matrix->uppers, matrix->columns.count);
    ARRAY_RESIZE(matrix->lowers, matrix->columns.count);
    return true;
}

void block_matrix_zero(BlockMatrix *matrix) {
    memset(matrix->uppers.items, 0, matrix->uppers.count * sizeof(Mat6));
    memset(matrix->lowers.items, 0, matrix->lowers.count * sizeof(Mat6));
}

Mat6 *block_matrix_at(BlockMatrix *matrix, uint32_t row, uint32_t column) {
    bool lower = matrix->ranks.items[column] < matrix->ranks.items[row];
    uint32_t index = matrix->starts.items[matrix->ranks.items[lower ? column : row]];
    while (matrix->columns.items[index] != (lower ? row : column))
        index++;
    return lower ? &matrix->lowers.items[index] : &matrix->uppers.items[index];
}

// In place, by Gauss-Jordan elimination. The masses on the diagonal make row exchanges needless.
static bool invert(Mat6 *block) {
    for (int k = 0; k < BLOCK_DIM; k++) {
        double scale = 1 / block->at[k][k], pivot_row[BLOCK_DIM];
        if (!isfinite(scale))
            return false;
        block->at[k][k] = 1;
        for (int j = 0; j < BLOCK_DIM; j++)
            pivot_row[j] = scale * block->at[k][j];
        for (int i = 0; i < BLOCK_DIM; i++) {
            double factor = block->at[i][k];
            block->at[i][k] = 0;
            for (int j = 0; j < BLOCK_DIM; j++)
                block->at[i][j] -= factor * pivot_row[j];
        }
        memcpy(block->at[k], pivot_row, sizeof pivot_row);
    }
    return true;
}

// The sum is written out so that it vectorises.
static void subtract_product(Mat6 *restrict block, const Mat6 *left, const Mat6 *right) {
    const double(*a)[BLOCK_DIM] = left->at, (*b)[BLOCK_DIM] = right->at;
    for (int i = 0; i < BLOCK_DIM; i++)
        for (int j = 0; j < BLOCK_DIM; j++)
            block->at[i][j] -= a[i][0] * b[0][j] + a[i][1] * b[1][j] + a[i][2] * b[2][j] +
                               a[i][3] * b[3][j] + a[i][4] * b[4][j] + a[i][5] * b[5][j];
}

// Each pivot is replaced by minus its inverse, and the blocks below it are divided by it.
bool block_matrix_factor(BlockMatrix *matrix) {
    Mat6 *uppers = matrix->uppers.items, *lowers = matrix->lowers.items;
    const uint32_t *starts = matrix->starts.items, *columns = matrix->columns.items;
    for (size_t rank = 0; rank < matrix->size; rank++) {
        uint32_t pivot = starts[rank], end = starts[rank + 1];
        for (int i = 0; i < BLOCK_DIM; i++)
            for (int j = 0; j < BLOCK_DIM; j++)
                uppers[pivot].at[i][j] = -uppers[pivot].at[i][j];
        if (!invert(&uppers[pivot]))
            return false;
        for (uint32_t i = pivot + 1; i < end; i++) {
            Mat6 divided = {0};
            subtract_product(&divided, &lowers[i], &uppers[pivot]);
            lowers[i] = divided;
        }
        for (uint32_t i = pivot + 1; i < end; i++) {
            uint32_t target = starts[matrix->ranks.items[columns[i]]];
            subtract_product(&uppers[target], &lowers[i], &uppers[i]);
            for (uint32_t k = i + 1; k < end; k++) {
                while (columns[target] != columns[k])
                    target++;
                subtract_product(&uppers[target], &lowers[i], &uppers[k]);
                subtract_product(&lowers[target], &lowers[k], &uppers[i]);
            }
        }
    }
    return true;
}

static void subtract_matvec(Vec6 *restrict vector, const Mat6 *block, const Vec6 *of) {
    const double(*a)[BLOCK_DIM] = block->at, *x = of->at;
    for (int i = 0; i < BLOCK_DIM; i++)
        vector->at[i] -= a[i][0] * x[0] + a[i][1] * x[1] + a[i][2] * x[2] + a[i][3] * x[3] +
                         a[i][4] * x[4] + a[i][5] * x[5];
}

void block_matrix_solve(const BlockMatrix *matrix, Vec6 *vector) {
    const uint32_t *starts = matrix->starts.items, *columns = matrix->columns.items;
    for (size_t rank = 0; rank < matrix->size; rank++)
        for (uint32_t i = starts[rank] + 1; i < starts[rank + 1]; i++)
            subtract_matvec(&vector[columns[i]], &matrix->lowers.items[i],
                            &vector[columns[starts[rank]]]);
    for (size_t rank = matrix->size; rank-- > 0;) {
        Vec6 *own = &vector[columns[starts[rank]]], rest = *own;
        for (uint32_t i = starts[rank] + 1; i < starts[rank + 1]; i++)
            subtract_matvec(&rest, &matrix->uppers.items[i], &vector[columns[i]]);
        *own = (Vec6){0};
        subtract_matvec(own, &matrix->uppers.items[starts[rank]], &rest);
    }
}

void block_matrix_free(BlockMatrix *matrix) {
    free(matrix->adjacency.items);
    free(matrix->degrees.items);
    free(matrix->ranks.items);
    free(matrix->starts.items);
    free(matrix->columns.items);
    free(matrix->uppers.items);
    free(matrix->lowers.items);
    *matrix = (BlockMatrix){0};
}
