/*
 * Column-major matrices, and BLAS and LAPACK on them.
 *
 * BLAS runs on one thread. Large products are cut into tiles whose shape depends on the matrices
 * alone and are shared among the job's threads, so that every bit of a result is the same on any
 * number of threads.
 */
#ifndef LISSOM_LINALG_MATRIX_H
#define LISSOM_LINALG_MATRIX_H

#include "base/pool.h"

/* A view: it owns nothing, and is passed by value. */
typedef struct lsm_matrix {
    size_t rows, columns, stride;
    double *values;
} lsm_matrix;

typedef enum lsm_side { LSM_AS_IS, LSM_TRANSPOSED } lsm_side;

static inline lsm_matrix lsm_matrix_over(double *values, size_t rows, size_t columns)
{
    return (lsm_matrix){rows, columns, lsm_max(rows, 1), values};
}

static inline lsm_matrix lsm_matrix_new(lsm_pool *pool, size_t rows, size_t columns)
{
    return lsm_matrix_over(lsm_pool_take(pool, lsm_max(rows, 1), columns * sizeof(double)), rows,
                           columns);
}

static inline double *lsm_column(lsm_matrix a, size_t column)
{
    return a.values + column * a.stride;
}

#define LSM_AT(a, row, column) ((a).values[(column) * (a).stride + (row)])

static inline lsm_matrix lsm_rows(lsm_matrix a, size_t first, size_t count)
{
    return (lsm_matrix){count, a.columns, a.stride, a.values + first};
}

static inline lsm_matrix lsm_columns(lsm_matrix a, size_t first, size_t count)
{
    return (lsm_matrix){a.rows, count, a.stride, lsm_column(a, first)};
}

static inline lsm_matrix lsm_block(lsm_matrix a, size_t row, size_t column, size_t rows,
                                   size_t columns)
{
    return lsm_columns(lsm_rows(a, row, rows), column, columns);
}

/* Hold OpenBLAS to one thread until the matching release; the host's setting then returns. */
void lsm_blas_hold(void);
void lsm_blas_release(void);

void lsm_copy(lsm_matrix from, lsm_matrix to);
void lsm_transpose(lsm_matrix from, lsm_matrix to);

/* Ones on the diagonal and zeros elsewhere. It has no more columns than rows. */
void lsm_set_identity(lsm_matrix a);

/* Row i of `to` becomes row chosen[i] of `from`. */
void lsm_pick_rows(lsm_matrix from, const size_t *chosen, lsm_matrix to);

/* Row i of `to` becomes factors[i] times that of `from`. They may be the same matrix. */
void lsm_scale_rows(const double *factors, lsm_matrix from, lsm_matrix to);

/* Copy the lower triangle over the upper. */
void lsm_mirror(lsm_matrix a);

/* c = factor op(a) op(b) + keep c */
void lsm_multiply(const lsm_job *job, double factor, lsm_matrix a, lsm_side a_side, lsm_matrix b,
                  lsm_side b_side, double keep, lsm_matrix c);

/* y = factor op(a) x + keep y */
void lsm_apply(double factor, lsm_matrix a, lsm_side side, const double *x, double keep, double *y);

/* The lower triangle of c gains factor op(a) op(a)'. */
void lsm_add_square(const lsm_job *job, double factor, lsm_matrix a, lsm_side side, lsm_matrix c);

/* b = op(l)^-1 b and b = b op(l)^-1, for a lower triangle l. */
void lsm_solve_left(const lsm_job *job, lsm_matrix l, lsm_side side, lsm_matrix b);
void lsm_solve_right(const lsm_job *job, lsm_matrix l, lsm_side side, lsm_matrix b);

/* The lower triangle of a becomes l, with l l' = a. False if a is not positive definite. */
bool lsm_cholesky(const lsm_job *job, lsm_matrix a);

/* The whole of (l l')^-1. */
void lsm_cholesky_inverse(const lsm_job *job, lsm_matrix l, lsm_matrix inverse);

/* The same two, for a matrix so large that the work must report its progress and may be stopped. */
lissom_status lsm_cholesky_large(const lsm_job *job, lsm_matrix a, bool *definite);
lissom_status lsm_cholesky_inverse_large(const lsm_job *job, lsm_matrix l, lsm_matrix inverse);

/* l^-1, in a matrix whose upper triangle is 0 already. */
lissom_status lsm_triangle_inverse(const lsm_job *job, lsm_matrix l, lsm_matrix inverse);

/*
 * Pivoted Cholesky of a semi-definite matrix, given by its lower triangle, down to pivots of
 * `floor`. The first `rank` columns of a become the factor of the rows and columns in `order`.
 */
lissom_status lsm_cholesky_pivoted(const lsm_job *job, lsm_matrix a, double floor, size_t *order,
                                   size_t *rank);

/* a = q t q'. The lower triangle of a becomes the reflectors of q, with their `scales`. */
lissom_status lsm_tridiagonalise(const lsm_job *job, lsm_matrix a, double *diagonal, double *beside,
                                 double *scales);

/* b = op(q) b, for the q of lsm_tridiagonalise. */
lissom_status lsm_reflect(const lsm_job *job, lsm_matrix reflectors, const double *scales,
                          lsm_side side, lsm_matrix b);

/* The lower triangle of a small symmetric matrix gives way to its eigenvectors, largest first. */
lissom_status lsm_eigen(const lsm_job *job, lsm_matrix a, double *values);

/* The eigenvalues of a tridiagonal matrix replace its diagonal; `beside` is lost. */
void lsm_tridiagonal_eigenvalues(size_t size, double *diagonal, double *beside);

#endif
