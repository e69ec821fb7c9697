#include "band/normals.h"

#include "base/draws.h"
#include "base/random.h"
#include "base/vector.h"

/* So many more mixtures than a factor is long span all that the directions do. */
enum { SPARE_MIXTURES = 8, FEW_POINTS = 256 };

/* Added to variances of about 1, so that any vectors' products have a Cholesky factor. */
static const double JITTER = 1e-10;

/* Sums of the directions with random signs. One more of them leaves the others as they were. */
static lsm_matrix mix(const lsm_job *job, lsm_pool *pool, lsm_matrix unit)
{
    const lsm_matrix signs = lsm_matrix_new(pool, unit.columns, unit.rows + SPARE_MIXTURES);
    const lsm_matrix mixtures = lsm_matrix_new(pool, unit.rows, signs.columns);

    if (pool->failed) {
        return mixtures;
    }
    for (size_t i = 0; i < signs.rows * signs.columns; i++) {
        signs.values[i] = (double)(int)(lsm_random_bits(0, i / 64) >> i % 64 & 1) - 0.5;
    }
    lsm_multiply(job, 2 / sqrt((double)signs.rows), unit, LSM_AS_IS, signs, LSM_AS_IS, 0, mixtures);
    return mixtures;
}

/*
 * Vectors B that span the directions turn with them, and so does the orthonormal basis B L^-T,
 * where L L' = B'B. The normals are drawn in that basis.
 */
lissom_status lsm_draw_normals(const lsm_job *job, const lsm_process *process, lsm_matrix unit,
                               uint64_t seed, lsm_matrix normals)
{
    if (process->steady) {
        return lsm_normal_draws(job, seed, normals.columns, normals.rows, normals.values);
    }
    lissom_status status = LISSOM_OK;
    lsm_pool pool = {0};
    const lsm_matrix spanning =
        unit.columns > lsm_max(FEW_POINTS, 2 * unit.rows) ? mix(job, &pool, unit) : unit;
    const lsm_matrix root = lsm_matrix_new(&pool, spanning.columns, spanning.columns);
    const lsm_matrix own = lsm_matrix_new(&pool, spanning.columns, normals.columns);

    LSM_TRY(lsm_pool_check(&pool, job));
    for (size_t k = 0; k < root.rows; k++) {
        LSM_AT(root, k, k) = JITTER;
    }
    lsm_add_square(job, 1, spanning, LSM_TRANSPOSED, root);
    if (!lsm_cholesky(job, root)) {
        LSM_TRY(lsm_job_check(job));
        LSM_TRY(lsm_fail(job->error, LISSOM_ERROR_NUMERIC, "the band's errors have no covariance"));
    }
    LSM_TRY(lsm_normal_draws(job, seed, own.columns, own.rows, own.values));
    lsm_solve_left(job, root, LSM_TRANSPOSED, own);
    lsm_multiply(job, 1, spanning, LSM_AS_IS, own, LSM_AS_IS, 0, normals);
out:
    lsm_pool_free(&pool);
    return status;
}
