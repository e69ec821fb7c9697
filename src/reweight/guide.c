#include "reweight/guide.h"

#include "base/vector.h"
#include "kernel/local.h"
#include "sample/glimpse.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sort_double.h>

enum { TRIAL_REACH = 5, LONGEST_REACH = 25 };

/* A residual of this many scales counts as an outlier while the window is chosen. */
static const double FAR = 4;

double lsm_guide_at(const lsm_guide *self, double x)
{
    if (self->count == 1) {
        return self->y[0];
    }
    const size_t k = lsm_knots_below(self->x + 1, self->count - 2, x);
    const double t = lsm_clamp((x - self->x[k]) / (self->x[k + 1] - self->x[k]), 0, 1);
    return (1 - t) * self->y[k] + t * self->y[k + 1];
}

/*
 * At each distinct x, the median of at least 2 reach + 1 rows around it. Tied rows come in
 * together, having no order; near an end the window keeps its length, so that outliers there are
 * outvoted.
 */
static void run_median(size_t rows, const double *x, const double *y, size_t reach, double *room,
                       lsm_guide *self)
{
    const size_t length = lsm_min(rows, 2 * reach + 1);
    self->count = 0;
    for (size_t start = 0, end; start < rows; start = end) {
        for (end = start + 1; end < rows && x[end] == x[start];) {
            end++;
        }
        const size_t middle = (start + end) / 2;
        size_t low = lsm_min(middle > reach ? middle - reach : 0, rows - length),
               high = low + length;
        while (low > 0 && x[low - 1] == x[low]) {
            low--;
        }
        while (high < rows && x[high] == x[high - 1]) {
            high++;
        }
        for (size_t i = low; i < high; i++) {
            room[i - low] = y[i];
        }
        self->x[self->count] = x[start];
        self->y[self->count++] = lsm_median(high - low, room);
    }
}

/* The share of the rows that lie far from the guide, on the side that has more of them. */
static double far_share(const lsm_guide *self, size_t rows, const double *x, const double *y,
                        double *room)
{
    double above = 0, below = 0;
    for (size_t i = 0; i < rows; i++) {
        room[i] = fabs(y[i] - lsm_guide_at(self, x[i]));
    }
    const double far = FAR * LSM_MAD_TO_SIGMA * lsm_median(rows, room);
    for (size_t i = 0; i < rows; i++) {
        above += y[i] - lsm_guide_at(self, x[i]) > far;
        below += y[i] - lsm_guide_at(self, x[i]) < -far;
    }
    return (fmax(above, below) + 1) / (double)rows;
}

lissom_status lsm_guide_build(const lsm_job *job, lsm_pool *pool, const lsm_sample *sample,
                              lsm_guide *self)
{
    lissom_status status = LISSOM_OK;
    const size_t inputs = sample->frame->inputs;
    lsm_pool passing = {0};
    lsm_matrix glimpse;

    LSM_TRY(lsm_sample_glimpse(job, &passing, sample, &glimpse));
    const size_t rows = glimpse.rows;
    double *x = lsm_column(glimpse, 0), *y = lsm_column(glimpse, inputs);
    double *room = lsm_column(glimpse, inputs + 1);
    *self = (lsm_guide){1, LSM_NEW(pool, double, rows + 1), LSM_NEW(pool, double, rows + 1)};
    LSM_TRY(lsm_pool_check(pool, job));
    if (inputs > 1 || rows < 3) {
        self->y[0] = lsm_median(rows, y);
        goto out;
    }
    gsl_sort2(x, 1, y, 1, rows);
    run_median(rows, x, y, lsm_min(TRIAL_REACH, 1 + rows / 8), room, self);
    const double share = fmin(0.4, far_share(self, rows, x, y, room));
    unsigned reach = 2;
    /* Outliers must be unlikely to make a majority of any window by chance. */
    while (reach < lsm_min(LONGEST_REACH, rows / 10) &&
           (double)rows * gsl_cdf_binomial_Q(reach, share, 2 * reach + 1) > 0.03) {
        reach++;
    }
    run_median(rows, x, y, reach, room, self);
out:
    lsm_pool_free(&passing);
    return status;
}
