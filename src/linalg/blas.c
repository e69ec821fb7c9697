/* Products and triangular solves. */
#include "linalg/blas.h"

#include "base/vector.h"

#include <pthread.h>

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

static void run_tile(void *context, size_t index)
{
    const lsm_operation *self = context;
    const size_t first = index * self->tile_size;
    self->tile(self, first, lsm_min(self->tile_size, self->extent - first));
}

void lsm_operation_run(const lsm_job *job, lsm_operation *self, size_t extent, size_t work_each)
{
    if (extent == 0) {
        return;
    }
    if ((double)extent * (double)work_each < THREAD_WORTH) {
        self->tile(self, 0, extent);
        return;
    }
    const size_t tiles = lsm_min(32, 2 * lsm_pieces(extent, 2 * (size_t)LSM_TILE));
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

void lsm_gemm(const lsm_operation *self, lsm_matrix a, lsm_matrix b, lsm_matrix c)
{
    cblas_dgemm(CblasColMajor, flag(self->a_side), flag(self->b_side), (int)c.rows, (int)c.columns,
                (int)inner_size(a, self->a_side), self->factor, a.values, (int)a.stride, b.values,
                (int)b.stride, self->keep, c.values, (int)c.stride);
}

static void multiply_rows(const lsm_operation *self, size_t first, size_t count)
{
    lsm_gemm(self, rows_of(self->a, self->a_side, first, count), self->b,
             lsm_rows(self->c, first, count));
}

static void multiply_columns(const lsm_operation *self, size_t first, size_t count)
{
    lsm_gemm(self, self->a, rows_of(self->b, other(self->b_side), first, count),
             lsm_columns(self->c, first, count));
}

void lsm_multiply(const lsm_job *job, double factor, lsm_matrix a, lsm_side a_side, lsm_matrix b,
                  lsm_side b_side, double keep, lsm_matrix c)
{
    lsm_operation self = {.tile = c.rows > c.columns ? multiply_rows : multiply_columns,
                          .a = a,
                          .b = b,
                          .c = c,
                          .a_side = a_side,
                          .b_side = b_side,
                          .factor = factor,
                          .keep = keep};
    lsm_operation_run(job, &self, lsm_max(c.rows, c.columns),
                      lsm_min(c.rows, c.columns) * inner_size(a, a_side));
}

void lsm_apply(double factor, lsm_matrix a, lsm_side side, const double *x, double keep, double *y)
{
    if (keep == 0) {
        lsm_fill(inner_size(a, other(side)), 0, y);
    }
    cblas_dgemv(CblasColMajor, flag(side), (int)a.rows, (int)a.columns, factor, a.values,
                (int)a.stride, x, 1, keep == 0 ? 1 : keep, y, 1);
}

static void square_columns(const lsm_operation *self, size_t first, size_t count)
{
    const lsm_matrix own = rows_of(self->a, self->a_side, first, count);
    const size_t below = self->c.rows - first - count;
    cblas_dsyrk(CblasColMajor, CblasLower, flag(self->a_side), (int)count,
                (int)inner_size(own, self->a_side), self->factor, own.values, (int)own.stride, 1,
                &LSM_AT(self->c, first, first), (int)self->c.stride);
    if (below > 0) {
        lsm_gemm(self, rows_of(self->a, self->a_side, first + count, below), own,
                 lsm_block(self->c, first + count, first, below, count));
    }
}

void lsm_add_square(const lsm_job *job, double factor, lsm_matrix a, lsm_side side, lsm_matrix c)
{
    lsm_operation self = {.tile = square_columns,
                          .a = a,
                          .c = c,
                          .a_side = side,
                          .b_side = other(side),
                          .factor = factor,
                          .keep = 1};
    lsm_operation_run(job, &self, c.rows, c.rows * inner_size(a, side) / 2);
}

void lsm_trsm(enum CBLAS_SIDE where, lsm_matrix l, lsm_side side, lsm_matrix b)
{
    cblas_dtrsm(CblasColMajor, where, CblasLower, flag(side), CblasNonUnit, (int)b.rows,
                (int)b.columns, 1, l.values, (int)l.stride, b.values, (int)b.stride);
}

static void solve_columns(const lsm_operation *self, size_t first, size_t count)
{
    lsm_trsm(CblasLeft, self->a, self->a_side, lsm_columns(self->c, first, count));
}

void lsm_solve_left(const lsm_job *job, lsm_matrix l, lsm_side side, lsm_matrix b)
{
    lsm_operation self = {.tile = solve_columns, .a = l, .c = b, .a_side = side};
    lsm_operation_run(job, &self, b.columns, l.rows * l.rows / 2);
}

static void solve_rows(const lsm_operation *self, size_t first, size_t count)
{
    lsm_trsm(CblasRight, self->a, self->a_side, lsm_rows(self->c, first, count));
}

void lsm_solve_right(const lsm_job *job, lsm_matrix l, lsm_side side, lsm_matrix b)
{
    lsm_operation self = {.tile = solve_rows, .a = l, .c = b, .a_side = side};
    lsm_operation_run(job, &self, b.rows, l.rows * l.rows / 2);
}
