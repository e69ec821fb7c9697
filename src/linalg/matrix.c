/* Copies of matrices. */
#include "linalg/matrix.h"

#include "base/vector.h"

#include <cblas.h>
#include <string.h>

void lsm_copy(lsm_matrix from, lsm_matrix to)
{
    for (size_t j = 0; j < from.columns; j++) {
        memcpy(lsm_column(to, j), lsm_column(from, j), from.rows * sizeof(double));
    }
}

void lsm_set_identity(lsm_matrix a)
{
    for (size_t j = 0; j < a.columns; j++) {
        lsm_fill(a.rows, 0, lsm_column(a, j));
        LSM_AT(a, j, j) = 1;
    }
}

void lsm_transpose(lsm_matrix from, lsm_matrix to)
{
    if (from.rows > 0 && from.columns > 0) {
        cblas_domatcopy(CblasColMajor, CblasTrans, (int)from.rows, (int)from.columns, 1,
                        from.values, (int)from.stride, to.values, (int)to.stride);
    }
}

void lsm_pick_rows(lsm_matrix from, const size_t *chosen, lsm_matrix to)
{
    for (size_t j = 0; j < to.columns; j++) {
        for (size_t i = 0; i < to.rows; i++) {
            LSM_AT(to, i, j) = LSM_AT(from, chosen[i], j);
        }
    }
}

LSM_VECTORISED static void scale_rows(const double *factors, lsm_matrix from, lsm_matrix to)
{
    for (size_t j = 0; j < from.columns; j++) {
        const double *source = lsm_column(from, j);
        double *target = lsm_column(to, j);
#pragma omp simd
        for (size_t i = 0; i < from.rows; i++) {
            target[i] = factors[i] * source[i];
        }
    }
}

void lsm_scale_rows(const double *factors, lsm_matrix from, lsm_matrix to)
{
    scale_rows(factors, from, to);
}

void lsm_mirror(lsm_matrix a)
{
    for (size_t first = 0; first < a.rows; first += 16) {
        for (size_t i = first + 1; i < a.rows; i++) {
            for (size_t j = first; j < lsm_min(i, first + 16); j++) {
                LSM_AT(a, j, i) = LSM_AT(a, i, j);
            }
        }
    }
}
