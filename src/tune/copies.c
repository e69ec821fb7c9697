/*
 * Rows that are copies of each other. Each would predict its twin, and every criterion would choose
 * to interpolate; so where most rows are copies, the search counts each set once.
 */
#include "base/vector.h"
#include "tune/tune.h"

static bool holds_copies(const lsm_point *point)
{
    return point->count > 1 && point->scatter <= 1e-24 * point->weight;
}

/* A response of a few values, such as 0 and 1, repeats itself by chance. */
static lissom_status is_continuous(const lsm_job *job, const lsm_list *points, bool *continuous)
{
    lissom_status status = LISSOM_OK;
    lsm_pool pool = {0};
    double *means = LSM_NEW(&pool, double, points->count);
    size_t values = 1;

    LSM_TRY(lsm_pool_check(&pool, job));
    for (size_t i = 0; i < points->count; i++) {
        means[i] = ((const lsm_point *)lsm_list_at(points, i))->mean;
    }
    lsm_sort(points->count, means);
    for (size_t i = 1; i < points->count; i++) {
        values += means[i] - means[i - 1] > 1e-12;
    }
    *continuous = values >= 10 && values * values >= points->count;
out:
    lsm_pool_free(&pool);
    return status;
}

lissom_status lsm_without_copies(const lsm_job *job, const lsm_store *store, lsm_store **single)
{
    lissom_status status = LISSOM_OK;
    const lsm_summary *exact = lsm_store_exact(store);
    double copies = 0, other_ties = 0;
    bool continuous = false;
    lsm_tally tally;

    *single = NULL;
    if (exact == NULL || exact->rows == (double)exact->points) {
        return LISSOM_OK;
    }
    for (size_t i = 0; i < exact->points; i++) {
        const lsm_point *point = lsm_list_at(&exact->tally->points, i);
        copies += holds_copies(point) ? point->count : 0;
        other_ties += holds_copies(point) ? 0 : point->count - 1;
    }
    if (copies <= exact->rows / 2 || other_ties > copies / 2) {
        return LISSOM_OK;
    }
    LSM_TRY(is_continuous(job, &exact->tally->points, &continuous));
    if (continuous) {
        /* The weights stay, so that a setting gives the same fit in both stores. */
        LSM_TRY(lsm_tally_thin(job, exact->tally, exact->points, &tally));
        for (size_t i = 0; i < tally.points.count; i++) {
            lsm_point *point = lsm_list_at(&tally.points, i);
            point->count = holds_copies(point) ? 1 : point->count;
        }
        LSM_TRY(lsm_store_adopt(job, lsm_store_frame(store), &tally, 1, single));
    }
out:
    return status;
}
