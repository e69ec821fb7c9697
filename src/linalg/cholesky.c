/* Cholesky factors, and their inverses. */
#include "base/vector.h"
#include "linalg/blas.h"

#include <lapack.h>

lissom_status lsm_cholesky_large(const lsm_job *job, lsm_matrix a, bool *definite)
{
    lissom_status status = LISSOM_OK;
    const int stride = (int)a.stride;

    *definite = true;
    for (size_t first = 0; first < a.rows && *definite; first += LSM_TILE) {
        const size_t count = lsm_min(LSM_TILE, a.rows - first), next = first + count;
        const int size = (int)count;
        int info = 0;
        LAPACK_dpotrf("L", &size, &LSM_AT(a, first, first), &stride, &info);
        *definite = info == 0;
        if (*definite && next < a.rows) {
            const lsm_matrix panel = lsm_block(a, next, first, a.rows - next, count);
            LSM_TRY(lsm_job_report(job, "fitting"));
            lsm_solve_right(job, lsm_block(a, first, first, count, count), LSM_TRANSPOSED, panel);
            lsm_add_square(job, -1, panel, LSM_AS_IS,
                           lsm_block(a, next, next, panel.rows, panel.rows));
        }
    }
out:
    return status;
}

bool lsm_cholesky(const lsm_job *job, lsm_matrix a)
{
    bool definite = false;
    return lsm_cholesky_large(&(lsm_job){.threads = job->threads}, a, &definite) == LISSOM_OK &&
           definite;
}

/* Narrow panels skip most of the zeros, and wide ones suit a large matrix. */
enum { NARROW_PANEL = 24, WIDE_PANEL = 128 };

/*
 * The lower triangle of some columns of l^-1 or, if `squared`, of (l l')^-1. Either's trailing
 * block follows from that of l alone.
 */
static void invert_columns(lsm_matrix l, bool squared, size_t first, size_t end, size_t panel,
                           lsm_matrix inverse)
{
    for (; first < end; first += panel) {
        const size_t size = l.rows - first;
        const lsm_matrix rest = lsm_block(l, first, first, size, size);
        const lsm_matrix part = lsm_block(inverse, first, first, size, lsm_min(panel, end - first));
        lsm_set_identity(part);
        lsm_trsm(CblasLeft, rest, LSM_AS_IS, part);
        if (squared) {
            lsm_trsm(CblasLeft, rest, LSM_TRANSPOSED, part);
        }
    }
}

static lissom_status invert_triangle(const lsm_job *job, void *context, size_t task)
{
    const lsm_matrix *pair = context;
    const size_t size = pair[0].rows, first = task * WIDE_PANEL;
    invert_columns(pair[0], false, first, lsm_min(size, first + WIDE_PANEL),
                   size - first > LSM_TILE ? WIDE_PANEL : NARROW_PANEL, pair[1]);
    return lsm_job_check(job);
}

lissom_status lsm_triangle_inverse(const lsm_job *job, lsm_matrix l, lsm_matrix inverse)
{
    return lsm_job_for(job, lsm_pieces(l.rows, WIDE_PANEL), invert_triangle,
                       (lsm_matrix[]){l, inverse});
}

static void invert_square(const lsm_operation *self, size_t first, size_t count)
{
    invert_columns(self->a, true, first, first + count, NARROW_PANEL, self->c);
}

void lsm_cholesky_inverse(const lsm_job *job, lsm_matrix l, lsm_matrix inverse)
{
    lsm_operation self = {.tile = invert_square, .a = l, .c = inverse};
    lsm_operation_run(job, &self, l.rows, l.rows * l.rows);
    lsm_mirror(inverse);
}

/* Rows of Z21, and their mirror image above Z22. */
static void extend_inverse(const lsm_operation *self, size_t first, size_t count)
{
    const lsm_matrix part = lsm_rows(self->c, first, count);
    lsm_gemm(self, lsm_rows(self->a, first, count), self->b, part);
    lsm_transpose(part, (lsm_matrix){part.columns, count, self->a.stride,
                                     lsm_column(self->a, first) - part.columns});
}

/*
 * From the last panel to the first. With T = L21 L11^-1, Z21 = -Z22 T and
 * Z11 = (L11 L11')^-1 - T' Z21, so nearly all the work is plain products.
 */
lissom_status lsm_cholesky_inverse_large(const lsm_job *job, lsm_matrix l, lsm_matrix inverse)
{
    lissom_status status = LISSOM_OK;
    lsm_pool pool = {0};
    const lsm_matrix room = lsm_matrix_new(&pool, l.rows, lsm_min(LSM_TILE, l.rows));

    LSM_TRY(lsm_pool_check(&pool, job));
    for (size_t panel = lsm_pieces(l.rows, LSM_TILE); panel-- > 0;) {
        const size_t first = panel * LSM_TILE, count = lsm_min(LSM_TILE, l.rows - first);
        const size_t next = first + count, rest = l.rows - next;
        const lsm_matrix corner = lsm_block(l, first, first, count, count);
        const lsm_matrix own = lsm_block(inverse, first, first, count, count);
        const lsm_matrix t = lsm_block(room, 0, 0, rest, count);

        LSM_TRY(lsm_job_report(job, "fitting"));
        lsm_cholesky_inverse(job, corner, own);
        if (rest == 0) {
            continue;
        }
        lsm_operation extension = {.tile = extend_inverse,
                                   .a = lsm_block(inverse, next, next, rest, rest),
                                   .b = t,
                                   .c = lsm_block(inverse, next, first, rest, count),
                                   .factor = -1};
        lsm_copy(lsm_block(l, next, first, rest, count), t);
        lsm_solve_right(job, corner, LSM_AS_IS, t);
        lsm_operation_run(job, &extension, rest, rest * count);
        lsm_multiply(job, -1, t, LSM_TRANSPOSED, extension.c, LSM_AS_IS, 1, own);
        lsm_mirror(own);
    }
out:
    lsm_pool_free(&pool);
    return status;
}

/* For a matrix this small LAPACK's calls cost several times its arithmetic. */
enum { TINY = 8 };

/* Rows stay in place while the pivots are chosen, so each step is one update of whole columns. */
LSM_VECTORISED static size_t cholesky_tiny(lsm_matrix a, double floor, size_t *order)
{
    double left[TINY][TINY], factor[TINY][TINY];
    size_t rank = 0;

    for (size_t j = 0; j < TINY; j++) {
        order[j] = j;
        for (size_t i = j; i < TINY; i++) {
            left[j][i] = left[i][j] = LSM_AT(a, i, j);
        }
    }
    for (; rank < TINY; rank++) {
        size_t best = rank;
        for (size_t k = rank + 1; k < TINY; k++) {
            best = left[order[k]][order[k]] > left[order[best]][order[best]] ? k : best;
        }
        const size_t pivot = order[best];
        if (!(left[pivot][pivot] > floor)) {
            break;
        }
        order[best] = order[rank];
        order[rank] = pivot;
        const double scale = 1 / sqrt(left[pivot][pivot]);
        for (size_t i = 0; i < TINY; i++) {
            factor[rank][i] = scale * left[pivot][i];
        }
        for (size_t j = 0; j < TINY; j++) {
#pragma omp simd
            for (size_t i = 0; i < TINY; i++) {
                left[j][i] -= factor[rank][j] * factor[rank][i];
            }
        }
    }
    for (size_t j = 0; j < TINY; j++) {
        for (size_t i = 0; i < TINY; i++) {
            LSM_AT(a, i, j) = j < rank && i >= j ? factor[j][order[i]] : 0;
        }
    }
    return rank;
}

lissom_status lsm_cholesky_pivoted(const lsm_job *job, lsm_matrix a, double floor, size_t *order,
                                   size_t *rank)
{
    if (a.rows == TINY) {
        *rank = cholesky_tiny(a, floor, order);
        return LISSOM_OK;
    }
    lissom_status status = LISSOM_OK;
    lsm_pool pool = {0};
    const int size = (int)a.rows, stride = (int)a.stride;
    int *pivots = LSM_NEW(&pool, int, a.rows), found = 0, info = 0;
    double *work = LSM_NEW(&pool, double, 2 * a.rows);

    LSM_TRY(lsm_pool_check(&pool, job));
    LAPACK_dpstrf("L", &size, a.values, &stride, pivots, &found, &floor, work, &info);
    *rank = (size_t)found;
    for (size_t j = 0; j < a.rows; j++) {
        order[j] = found > 0 ? (size_t)pivots[j] - 1 : j;
        lsm_fill(j, 0, lsm_column(a, j));
    }
out:
    lsm_pool_free(&pool);
    return status;
}
