/* The spacings of a design, which are Priestley-Chao's weights. */
#include "base/vector.h"
#include "smoother/local/fit.h"

/* Levels of a grid that are closer than this differ only by rounding. */
static const double SAME_LEVEL = 1e-11;

/* Sort the values, keep one of each, and give their number. */
static size_t find_levels(size_t count, double *values)
{
    size_t levels = 1;
    lsm_sort(count, values);
    for (size_t i = 1; i < count; i++) {
        if (values[i] > values[levels - 1] + SAME_LEVEL) {
            values[levels++] = values[i];
        }
    }
    return levels;
}

lissom_status lsm_design_volumes(const lsm_job *job, const lsm_summary *summary, bool whole,
                                 double *volumes)
{
    lissom_status status = LISSOM_OK;
    const lsm_matrix x = summary->nodes;
    lsm_pool pool = {0};
    double crossings = 1;

    if (x.columns == 1) {
        for (size_t i = 0; i < x.rows; i++) {
            volumes[i] = i > 0 ? x.values[i] - x.values[i - 1] : 0;
        }
        return LISSOM_OK;
    }
    const lsm_matrix levels = lsm_matrix_new(&pool, x.rows, 1);
    LSM_TRY(lsm_pool_check(&pool, job));
    lsm_fill(x.rows, 1, volumes);
    for (size_t j = 0; j < x.columns; j++) {
        lsm_copy(lsm_columns(x, j, 1), levels);
        const size_t count = find_levels(x.rows, levels.values);
        for (size_t i = 0; i < x.rows; i++) {
            const size_t k =
                lsm_count_below(count - 1, levels.values, LSM_AT(x, i, j) - SAME_LEVEL);
            volumes[i] *= k > 0 ? levels.values[k] - levels.values[k - 1] : 0;
        }
        crossings *= (double)count;
    }
    if (whole && crossings > (double)x.rows) {
        LSM_TRY(lsm_fail(job->error, LISSOM_ERROR_DATA,
                         "priestley-chao needs several inputs to form a full grid, but the rows "
                         "hold %zu of the %.0f combinations of their values: use local-poly",
                         x.rows, crossings));
    }
    /* The points that are left stand for the missing ones too. */
    lsm_scale(x.rows, fmax(1, crossings / (double)x.rows), volumes);
out:
    lsm_pool_free(&pool);
    return status;
}
