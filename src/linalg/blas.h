/* For the files of this folder: BLAS on one tile, and the cutting of work into tiles. */
#ifndef LISSOM_LINALG_BLAS_H
#define LISSOM_LINALG_BLAS_H

#include "linalg/matrix.h"

#include <cblas.h>

enum { LSM_TILE = 192 };

/* One BLAS operation, cut into tiles along a dimension of `extent`. */
typedef struct lsm_operation {
    void (*tile)(const struct lsm_operation *self, size_t first, size_t count);
    lsm_matrix a, b, c;
    lsm_side a_side, b_side;
    double factor, keep;
    size_t extent, tile_size;
} lsm_operation;

/* `work_each` is in multiplications, for each step along the extent. */
void lsm_operation_run(const lsm_job *job, lsm_operation *self, size_t extent, size_t work_each);

/* c = factor op(a) op(b) + keep c, with the operation's sides and scalars. */
void lsm_gemm(const lsm_operation *self, lsm_matrix a, lsm_matrix b, lsm_matrix c);

/* Divide b by op(l), from the left or the right. */
void lsm_trsm(enum CBLAS_SIDE where, lsm_matrix l, lsm_side side, lsm_matrix b);

#endif
