/* Symmetric matrices in tridiagonal form, and their eigenvalues. */
#include "base/vector.h"
#include "linalg/blas.h"

#include <lapack.h>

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
    const size_t size = self->b.rows, first = index * LSM_TILE;
    const lsm_matrix b = lsm_columns(self->b, first, lsm_min(LSM_TILE, self->b.columns - first));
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
    return lsm_job_for(job, b.rows > 0 ? lsm_pieces(b.columns, LSM_TILE) : 0, reflect_columns,
                       &self);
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
