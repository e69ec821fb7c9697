/* What the rows show before any fit. */
#include "noise/noise.h"

#include "base/vector.h"
#include "sample/glimpse.h"

#include <gsl/gsl_statistics_double.h>

/* From the run of equal values that starts at `first`, to the nearest half as many others. */
static double step_from(size_t count, const double *y, size_t first)
{
    size_t low = first, high = first;
    double step = 0;
    while (high < count && y[high] == y[first]) {
        high++;
    }
    for (size_t wanted = (high - low) / 2; wanted > 0 && (low > 0 || high < count); wanted--) {
        const double below = low > 0 ? y[first] - y[low - 1] : INFINITY;
        const double above = high < count ? y[high] - y[first] : INFINITY;
        step = fmin(below, above);
        low -= below <= above;
        high += below > above;
    }
    return step;
}

lissom_status lsm_inquiry_look(const lsm_job *job, lsm_inquiry *self)
{
    lissom_status status = LISSOM_OK;
    const size_t inputs = lsm_store_frame(self->raw)->inputs;
    lsm_pool pool = {0};
    lsm_matrix rows;

    self->survey =
        (lsm_survey){.inputs = inputs, .groups = LSM_NEW(&self->pool, lsm_groups, inputs)};
    LSM_TRY(lsm_pool_check(&self->pool, job));
    LSM_TRY(lsm_sample_glimpse(job, &pool, lsm_store_sample(self->raw), &rows));
    double *y = lsm_column(rows, inputs);
    /* The sums may cost a pass that outliers would make needless, and a few rows mostly tell. */
    if (inputs == 1 && rows.rows > 1 &&
        !(fabs(gsl_stats_correlation(rows.values, 1, y, 1, lsm_min(rows.rows, 64))) < 0.9999)) {
        LSM_TRY(lsm_evidence_line(job, self->raw, &(lsm_member){0}, &self->straight));
    }
    for (size_t j = 0; j < inputs; j++) {
        lsm_groups_cut(rows.rows, lsm_column(rows, j), &self->survey.groups[j]);
    }
    const size_t run = 2 + rows.rows / 12;
    if (!lsm_may_repeat(rows.rows, y, run)) {
        goto out;
    }
    lsm_sort(rows.rows, y);
    for (size_t i = run; i < rows.rows; i++) {
        /* A code for a missing value repeats itself too, but far from the rest. */
        if (y[i] == y[i - run] && fabs(y[i]) < 20 && (i == run || y[i - run - 1] < y[i])) {
            self->discrete = true;
            self->step = fmax(self->step, step_from(rows.rows, y, i - run));
        }
    }
out:
    lsm_pool_free(&pool);
    return status;
}
