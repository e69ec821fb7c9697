#include "linalg/matrix.h"

#include "base/vector.h"

#include <cblas.h>
#include <lapack.h>
#include <pthread.h>
#include <string.h>

enum { TILE = 192 };

/* Below this many multiplications, starting a thread costs more than it saves. */
static const double THREAD_WORTH = 4e6;

/* The library's only process-wide state, because OpenBLAS's thread count is process-wide. */
static pthread_mutex_t hold_lock = PTHREAD_MUTEX_INITIALIZER;
static int holders, hosts_threads;

void lsm_blas_hold(void)
{
    pthread_mutex_lock(&hold_lock);
    if (holders++ == 0) {
        hosts_threads = openblas_get_num_threads();
        openblas_set_num_threads(1);
    }
    pthread_mutex_unlock(&hold_lock);
}

void lsm_blas_release(void)
{
    pthread_mutex_lock(&hold_lock);
    if (--holders == 0) {
        openblas_set_num_threads(hosts_threads);
    }
    pthread_mutex_unlock(&hold_lock);
}

void lsm_copy(lsm_matrix from, lsm_matrix to)
{
    for (size_t j = 0; j < from.columns; j++) {
        memcpy(lsm_column(to, j), lsm_column(from, j), from.rows * sizeof(double));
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

/* One BLAS operation, cut into tiles along a dimension of `extent`. */
typedef struct operation {
    void (*tile)(const struct operation *self, size_t first, size_t count);
    lsm_matrix a, b, c;
    lsm_side a_side, b_side;
    double factor, keep;
    size_t extent, tile_size;
} operation;

static void run_tile(void *context, size_t index)
{
    const operation *self = context;
    const size_t first = index * self->tile_size;
    self->tile(self, first, lsm_min(self->tile_size, self->extent - first));
}

static void run(const lsm_job *job, operation *self, size_t extent, size_t work_each)
{
    if (extent == 0) {
        return;
    }
    if ((double)extent * (double)work_each < THREAD_WORTH) {
        self->tile(self, 0, extent);
        return;
    }
    const size_t tiles = lsm_min(32, 2 * lsm_pieces(extent, 2 * (size_t)TILE));
    self->extent = extent;
    self->tile_size = 8 * lsm_pieces(extent, 8 * tiles);
    lsm_job_spread(job, lsm_pieces(extent, self->tile_size), run_tile, self);
}

static enum CBLAS_TRANSPOSE flag(lsm_side side)
{
    return side == LSM_TRANSPOSED ? CblasTrans : CblasNoTrans;
}

static lsm_side other(lsm_side side)
{
    return side == LSM_TRANSPOSED ? LSM_AS_IS : LSM_TRANSPOSED;
}

static size_t inner_size(lsm_matrix a, lsm_side side)
{
    return side == LSM_TRANSPOSED ? a.rows : a.columns;
}

/* Rows of op(a), in a's own orientation. */
static lsm_matrix rows_of(lsm_matrix a, lsm_side side, size_t first, size_t count)
{
    return side == LSM_TRANSPOSED ? lsm_columns(a, first, count) : lsm_rows(a, first, count);
}

static void gemm(const operation *self, lsm_matrix a, lsm_matrix b, lsm_matrix c)
{
    cblas_dgemm(CblasColMajor, flag(self->a_side), flag(self->b_side), (int)c.rows, (int)c.columns,
                (int)inner_size(a, self->a_side), self->factor, a.values, (int)a.stride, b.values,
                (int)b.stride, self->keep, c.values, (int)c.stride);
}

static void multiply_rows(const operation *self, size_t first, size_t count)
{
    gemm(self, rows_of(self->a, self->a_side, first, count), self->b,
         lsm_rows(self->c, first, count));
}

static void multiply_columns(const operation *self, size_t first, size_t count)
{
    gemm(self, self->a, rows_of(self->b, other(self->b_side), first, count),
         lsm_columns(self->c, first, count));
}

void lsm_multiply(const lsm_job *job, double factor, lsm_matrix a, lsm_side a_side, lsm_matrix b,
                  lsm_side b_side, double keep, lsm_matrix c)
{
    operation self = {.tile = c.rows > c.columns ? multiply_rows : multiply_columns,
                      .a = a,
                      .b = b,
                      .c = c,
                      .a_side = a_side,
                      .b_side = b_side,
                      .factor = factor,
                      .keep = keep};
    run(job, &self, lsm_max(c.rows, c.columns), lsm_min(c.rows, c.columns) * inner_size(a, a_side));
}

void lsm_apply(double factor, lsm_matrix a, lsm_side side, const double *x, double keep, double *y)
{
    if (keep == 0) {
        lsm_fill(inner_size(a, other(side)), 0, y);
    }
    cblas_dgemv(CblasColMajor, flag(side), (int)a.rows, (int)a.columns, factor, a.values,
                (int)a.stride, x, 1, keep == 0 ? 1 : keep, y, 1);
}

static void square_columns(const operation *self, size_t first, size_t count)
{
    const lsm_matrix own = rows_of(self->a, self->a_side, first, count);
    const size_t below = self->c.rows - first - count;
    cblas_dsyrk(CblasColMajor, CblasLower, flag(self->a_side), (int)count,
                (int)inner_size(own, self->a_side), self->factor, own.values, (int)own.stride, 1,
                &LSM_AT(self->c, first, first), (int)self->c.stride);
    if (below > 0) {
        gemm(self, rows_of(self->a, self->a_side, first + count, below), own,
             lsm_block(self->c, first + count, first, below, count));
    }
}

void lsm_add_square(const lsm_job *job, double factor, lsm_matrix a, lsm_side side, lsm_matrix c)
{
    operation self = {.tile = square_columns,
                      .a = a,
                      .c = c,
                      .a_side = side,
                      .b_side = other(side),
                      .factor = factor,
                      .keep = 1};
    run(job, &self, c.rows, c.rows * inner_size(a, side) / 2);
}

static void trsm(enum CBLAS_SIDE where, lsm_matrix l, lsm_side side, lsm_matrix b)
{
    cblas_dtrsm(CblasColMajor, where, CblasLower, flag(side), CblasNonUnit, (int)b.rows,
                (int)b.columns, 1, l.values, (int)l.stride, b.values, (int)b.stride);
}

static void solve_columns(const operation *self, size_t first, size_t count)
{
    trsm(CblasLeft, self->a, self->a_side, lsm_columns(self->c, first, count));
}

void lsm_solve_left(const lsm_job *job, lsm_matrix l, lsm_side side, lsm_matrix b)
{
    operation self = {.tile = solve_columns, .a = l, .c = b, .a_side = side};
    run(job, &self, b.columns, l.rows * l.rows / 2);
}

static void solve_rows(const operation *self, size_t first, size_t count)
{
    trsm(CblasRight, self->a, self->a_side, lsm_rows(self->c, first, count));
}

void lsm_solve_right(const lsm_job *job, lsm_matrix l, lsm_side side, lsm_matrix b)
{
    operation self = {.tile = solve_rows, .a = l, .c = b, .a_side = side};
    run(job, &self, b.rows, l.rows * l.rows / 2);
}

lissom_status lsm_cholesky_large(const lsm_job *job, lsm_matrix a, bool *definite)
{
    lissom_status status = LISSOM_OK;
    const int stride = (int)a.stride;

    *definite = true;
    for (size_t first = 0; first < a.rows && *definite; first += TILE) {
        const size_t count = lsm_min(TILE, a.rows - first), next = first + count;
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

/* A trailing block of the inverse is the inverse of the factor's trailing block's square. */
static void invert_columns(const operation *self, size_t first, size_t count)
{
    enum { PANEL = 24 };
    for (const size_t end = first + count; first < end; first += PANEL) {
        const size_t size = self->a.rows - first;
        const lsm_matrix l = lsm_block(self->a, first, first, size, size);
        const lsm_matrix part = lsm_block(self->c, first, first, size, lsm_min(PANEL, end - first));
        for (size_t j = 0; j < part.columns; j++) {
            lsm_fill(size, 0, lsm_column(part, j));
            LSM_AT(part, j, j) = 1;
        }
        trsm(CblasLeft, l, LSM_AS_IS, part);
        trsm(CblasLeft, l, LSM_TRANSPOSED, part);
    }
}

void lsm_cholesky_inverse(const lsm_job *job, lsm_matrix l, lsm_matrix inverse)
{
    operation self = {.tile = invert_columns, .a = l, .c = inverse};
    run(job, &self, l.rows, l.rows * l.rows);
    lsm_mirror(inverse);
}

/* Rows of Z21, and their mirror image above Z22. */
static void extend_inverse(const operation *self, size_t first, size_t count)
{
    const lsm_matrix part = lsm_rows(self->c, first, count);
    gemm(self, lsm_rows(self->a, first, count), self->b, part);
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
    const lsm_matrix room = lsm_matrix_new(&pool, l.rows, lsm_min(TILE, l.rows));

    LSM_TRY(lsm_pool_check(&pool, job));
    for (size_t panel = lsm_pieces(l.rows, TILE); panel-- > 0;) {
        const size_t first = panel * TILE, count = lsm_min(TILE, l.rows - first);
        const size_t next = first + count, rest = l.rows - next;
        const lsm_matrix corner = lsm_block(l, first, first, count, count);
        const lsm_matrix own = lsm_block(inverse, first, first, count, count);
        const lsm_matrix t = lsm_block(room, 0, 0, rest, count);

        LSM_TRY(lsm_job_report(job, "fitting"));
        lsm_cholesky_inverse(job, corner, own);
        if (rest == 0) {
            continue;
        }
        operation extension = {.tile = extend_inverse,
                               .a = lsm_block(inverse, next, next, rest, rest),
                               .b = t,
                               .c = lsm_block(inverse, next, first, rest, count),
                               .factor = -1};
        lsm_copy(lsm_block(l, next, first, rest, count), t);
        lsm_solve_right(job, corner, LSM_AS_IS, t);
        run(job, &extension, rest, rest * count);
        lsm_multiply(job, -1, t, LSM_TRANSPOSED, extension.c, LSM_AS_IS, 1, own);
        lsm_mirror(own);
    }
out:
    lsm_pool_free(&pool);
    return status;
}

lissom_status lsm_cholesky_pivoted(const lsm_job *job, lsm_matrix a, double floor, size_t *order,
                                   size_t *rank)
{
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

/* LAPACK has it, but its header does not. The last argument is the length of the first. */
void LAPACK_GLOBAL(dlatrd, DLATRD)(const char *triangle, const int *size, const int *columns,
                                   double *a, const int *stride, double *beside, double *scales,
                                   double *work, const int *work_stride, size_t letters);

/* The loop over panels is dsytrd's own. It stands here so that it can be stopped. */
lissom_status lsm_tridiagonalise(const lsm_job *job, lsm_matrix a, double *diagonal, double *beside,
                                 double *scales)
{
    enum { PANEL = 32, UNBLOCKED = 128 };
    lissom_status status = LISSOM_OK;
    lsm_pool pool = {0};
    const int stride = (int)a.stride, panel = PANEL, room = 1;
    double *work = LSM_NEW(&pool, double, a.rows > UNBLOCKED ? PANEL * a.rows : 1);
    int size = (int)a.rows, info = 0;
    size_t first = 0;

    LSM_TRY(lsm_pool_check(&pool, job));
    for (; size > UNBLOCKED; size -= PANEL, first += PANEL) {
        const size_t next = first + PANEL;
        LSM_TRY(lsm_job_check(job));
        LAPACK_GLOBAL(dlatrd, DLATRD)
        ("L", &size, &panel, &LSM_AT(a, first, first), &stride, beside + first, scales + first,
         work, &size, 1);
        cblas_dsyr2k(CblasColMajor, CblasLower, CblasNoTrans, size - PANEL, PANEL, -1,
                     &LSM_AT(a, next, first), stride, work + PANEL, size, 1, &LSM_AT(a, next, next),
                     stride);
        for (size_t j = first; j < next; j++) {
            LSM_AT(a, j + 1, j) = beside[j];
            diagonal[j] = LSM_AT(a, j, j);
        }
    }
    /* With little room LAPACK takes its unblocked form, which is faster for small matrices. */
    LAPACK_dsytrd("L", &size, &LSM_AT(a, first, first), &stride, diagonal + first, beside + first,
                  scales + first, work, &room, &info);
out:
    lsm_pool_free(&pool);
    return status;
}

typedef struct reflection {
    lsm_matrix reflectors, b;
    const double *scales;
    lsm_side side;
} reflection;

static lissom_status reflect_columns(const lsm_job *job, void *context, size_t index)
{
    lissom_status status = LISSOM_OK;
    const reflection *self = context;
    const size_t size = self->b.rows, first = index * TILE;
    const lsm_matrix b = lsm_columns(self->b, first, lsm_min(TILE, self->b.columns - first));
    const int rows = (int)size, columns = (int)b.columns, stride = (int)b.stride;
    const int room = columns > 8 ? 32 * columns + 65 * 64 : columns;
    lsm_pool pool = {0};
    /* LAPACK writes to the reflectors while it works, and other threads may be reading them. */
    const lsm_matrix own = lsm_matrix_new(&pool, size, size);
    double *work = LSM_NEW(&pool, double, (size_t)room);
    int info = 0;

    LSM_TRY(lsm_pool_check(&pool, job));
    lsm_copy(self->reflectors, own);
    LAPACK_dormtr("L", "L", self->side == LSM_TRANSPOSED ? "T" : "N", &rows, &columns, own.values,
                  &rows, self->scales, b.values, &stride, work, &room, &info);
out:
    lsm_pool_free(&pool);
    return status;
}

lissom_status lsm_reflect(const lsm_job *job, lsm_matrix reflectors, const double *scales,
                          lsm_side side, lsm_matrix b)
{
    reflection self = {reflectors, b, scales, side};
    return lsm_job_for(job, b.rows > 0 ? lsm_pieces(b.columns, TILE) : 0, reflect_columns, &self);
}

/* LAPACK's order is rising, so it is given minus the matrix. */
lissom_status lsm_eigen(const lsm_job *job, lsm_matrix a, double *values)
{
    lissom_status status = LISSOM_OK;
    const int size = (int)a.rows, stride = (int)a.stride;
    const int room = 1 + 6 * size + 2 * size * size, places = 3 + 5 * size;
    lsm_pool pool = {0};
    double *work = LSM_NEW(&pool, double, (size_t)room);
    int *order = LSM_NEW(&pool, int, (size_t)places);
    int info = 0;

    LSM_TRY(lsm_pool_check(&pool, job));
    for (size_t j = 0; j < a.columns; j++) {
        lsm_scale(a.rows, -1, lsm_column(a, j));
    }
    LAPACK_dsyevd("V", "L", &size, a.values, &stride, values, work, &room, order, &places, &info);
    lsm_scale(a.rows, -1, values);
    if (info != 0) {
        status = lsm_fail(job->error, LISSOM_ERROR_NUMERIC, "an eigenvalue did not converge");
    }
out:
    lsm_pool_free(&pool);
    return status;
}

void lsm_tridiagonal_eigenvalues(size_t size, double *diagonal, double *beside)
{
    const int count = (int)size;
    int info = 0;
    LAPACK_dsterf(&count, diagonal, beside, &info);
}
