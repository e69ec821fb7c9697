#include "reweight/guide.h"

#include "base/vector.h"
#include "kernel/local.h"
#include "sample/glimpse.h"

#include <gsl/gsl_cdf.h>
#include <string.h>

enum { TRIAL_REACH = 5, END_REACH = 7, LONGEST_REACH = 25 };

/* A residual of this many scales counts as an outlier while the window is chosen. */
static const double FAR = 4;

/* A square root's first step is 2.4 times its second. */
static const double STEEPENING = 3.5;

double lsm_guide_at(const lsm_guide *self, double x)
{
    if (self->count == 1) {
        return self->y[0];
    }
    const size_t k = lsm_knots_below(self->x + 1, self->count - 2, x);
    const double t = lsm_clamp((x - self->x[k]) / (self->x[k + 1] - self->x[k]), 0, 1);
    return (1 - t) * self->y[k] + t * self->y[k + 1];
}

/* Whether the three steps inwards from row `i` go one way, none far steeper than the next. */
static bool continues(const double *x, const double *y, ptrdiff_t i, ptrdiff_t way)
{
    for (ptrdiff_t k = i; k != i + 2 * way; k += way) {
        const double step = (y[k + way] - y[k]) / (y[k + 2 * way] - y[k + way]);
        const double length = (x[k + way] - x[k]) / (x[k + 2 * way] - x[k + way]);
        if (!(length > 0 && isfinite(length) && step > 0 &&
              step < STEEPENING * lsm_clamp(length, 1, 4))) {
            return false;
        }
    }
    return true;
}

/* A median goes flat at an end. Where the rows climb steadily to the end, follow them. */
static void follow_ends(size_t rows, const double *x, const double *y, lsm_guide *self)
{
    for (size_t k = 0; k < END_REACH && k + 3 < rows && continues(x, y, (ptrdiff_t)k, 1); k++) {
        self->y[k] = y[k];
    }
    for (size_t k = 1;
         k <= END_REACH && k + 3 <= rows && continues(x, y, (ptrdiff_t)(rows - k), -1); k++) {
        self->y[self->count - k] = y[rows - k];
    }
}

/* In a sorted window, put one value in the place of another. No branch depends on the data. */
static void slide(size_t count, double *window, double leaving, double entering)
{
    double before = -INFINITY;
    for (size_t k = 0; k + 1 < count; k++) {
        const double kept = window[k + (window[k] >= leaving)];
        const double lesser = kept < entering ? kept : entering;
        window[k] = before > lesser ? before : lesser;
        before = kept;
    }
    window[count - 1] = before > entering ? before : entering;
}

/*
 * At each distinct x, the median of at least 2 reach + 1 rows around it. Tied rows come in
 * together, having no order; near an end the window is longer, so that outliers there are
 * outvoted.
 */
static void run_median(size_t rows, const double *x, const double *y, size_t reach, double *room,
                       lsm_guide *self)
{
    const size_t end_reach = lsm_max(reach, lsm_min(END_REACH, rows / 20));
    size_t last_low = 0, last_high = 0;

    self->count = 0;
    for (size_t start = 0, end; start < rows; start = end) {
        for (end = start + 1; end < rows && x[end] == x[start];) {
            end++;
        }
        const size_t middle = (start + end) / 2;
        const size_t own = lsm_min(middle, rows - 1 - middle) < end_reach ? end_reach : reach;
        const size_t length = lsm_min(rows, 2 * own + 1);
        size_t low = lsm_min(middle > own ? middle - own : 0, rows - length), high = low + length;
        while (low > 0 && x[low - 1] == x[low]) {
            low--;
        }
        while (high < rows && x[high] == x[high - 1]) {
            high++;
        }
        const size_t count = high - low;
        if (low == last_low + 1 && high == last_high + 1) {
            slide(count, room, y[last_low], y[last_high]);
        } else {
            memcpy(room, y + low, count * sizeof *y);
            lsm_sort(count, room);
        }
        last_low = low;
        last_high = high;
        self->x[self->count] = x[start];
        self->y[self->count++] = (room[(count - 1) / 2] + room[count / 2]) / 2;
    }
}

/* The rows less the guide, which is a constant or has a point at each of their rising x. */
static void take_residuals(const lsm_guide *self, size_t rows, const double *x, const double *y,
                           double *residuals)
{
    for (size_t i = 0, k = 0; i < rows; i++) {
        k += k + 1 < self->count && self->x[k] < x[i];
        residuals[i] = y[i] - self->y[k];
    }
}

/* The share of the rows that lie far from the guide, on the side that has more of them. */
static double far_share(const lsm_guide *self, size_t rows, const double *x, const double *y,
                        double *room)
{
    double above = 0, below = 0, *residuals = room + rows;

    take_residuals(self, rows, x, y, residuals);
    for (size_t i = 0; i < rows; i++) {
        room[i] = fabs(residuals[i]);
    }
    const double far = FAR * LSM_MAD_TO_SIGMA * lsm_median(rows, room);
    for (size_t i = 0; i < rows; i++) {
        above += residuals[i] > far;
        below += residuals[i] < -far;
    }
    return (fmax(above, below) + 1) / (double)rows;
}

/* Most of the step between two neighbouring values that are both common. `y` is sorted in place. */
static double rounding_scale(size_t rows, double *y)
{
    const size_t common = 1 + rows / 8;
    double step = INFINITY;

    if (!lsm_may_repeat(rows, y, common)) {
        return 0;
    }
    lsm_sort(rows, y);
    for (size_t start = 0, end, last_run = 0; start < rows; last_run = end - start, start = end) {
        for (end = start + 1; end < rows && y[end] == y[start];) {
            end++;
        }
        if (lsm_min(last_run, end - start) > common) {
            step = fmin(step, y[start] - y[start - 1]);
        }
    }
    return isfinite(step) ? 0.7 * step : 0;
}

/* The robust scale of residuals, each times the root of its weight unless `w` is NULL. */
static double scale_of(const lsm_guide *self, size_t count, const double *residuals,
                       const double *w, double *room)
{
    for (size_t i = 0; i < count; i++) {
        room[i] = (w != NULL ? sqrt(w[i]) : 1) * fabs(residuals[i]);
    }
    return fmax(LSM_MAD_TO_SIGMA * lsm_median(count, room), 3 * self->least_scale + 1e-9);
}

/*
 * The largest residual from the guide, in robust scales of its own stretch of rows. Weights tell of
 * the noise but not of the guide's own error, so a row must be far both with them and without.
 */
static double farthest(const lsm_guide *self, size_t rows, const double *x, const double *y,
                       const double *w, bool weighted, double *room)
{
    const size_t stretches = 1 + rows / 60;
    double most = 0, *residuals = room + rows;

    take_residuals(self, rows, x, y, residuals);
    for (size_t k = 0; k < stretches; k++) {
        const size_t first = k * rows / stretches, count = (k + 1) * rows / stretches - first;
        const double plain = scale_of(self, count, residuals + first, NULL, room);
        const double scale =
            weighted ? scale_of(self, count, residuals + first, w + first, room) : plain;
        double largest = 0;
        for (size_t i = first; i < first + count; i++) {
            const double own =
                fabs(residuals[i]) * (weighted ? fmin(1, sqrt(w[i]) * plain / scale) : 1);
            largest = own > largest ? own : largest;
        }
        most = fmax(most, largest / plain);
    }
    return most;
}

/* From the smallest sixth of the second differences of sorted rows, which few outliers reach. */
static double rough_scale(size_t rows, const double *y, const double *w, double *room)
{
    for (size_t i = 1; i + 1 < rows; i++) {
        room[i - 1] =
            fabs(y[i - 1] - 2 * y[i] + y[i + 1]) / sqrt(1 / w[i - 1] + 4 / w[i] + 1 / w[i + 1]);
    }
    return lsm_select(rows - 2, room, (rows - 2) / 6) / gsl_cdf_ugaussian_Pinv(0.5 + 1.0 / 12);
}

/*
 * Without noise, a fit's own small errors would be the outliers. No scale need be finer than both
 * the usual step between sorted rows and a five-hundredth of the response's quartile range.
 */
static double finest_scale(size_t rows, const double *y, double *room)
{
    for (size_t i = 1; i < rows; i++) {
        room[i - 1] = fabs(y[i] - y[i - 1]);
    }
    const double step = lsm_select(rows - 1, room, rows / 6);
    memcpy(room, y, rows * sizeof *y);
    const double lower = lsm_select(rows, room, rows / 4);
    return fmin(step, (lsm_select(rows, room, 3 * rows / 4) - lower) / 500);
}

/* The columns are x, y and w. `room` is for twice the rows. */
static void sort_rows(lsm_matrix rows, double *room)
{
    const double *x = rows.values;
    double *order = room + rows.rows;

    memcpy(order, x, rows.rows * sizeof *x);
    lsm_rough_order(rows.rows, order);
    for (size_t i = 1; i < rows.rows; i++) {
        const double own = order[i];
        size_t k = i;
        for (; k > 0 && x[(size_t)order[k - 1]] > x[(size_t)own]; k--) {
            order[k] = order[k - 1];
        }
        order[k] = own;
    }
    for (size_t j = 0; j < rows.columns; j++) {
        double *column = lsm_column(rows, j);
        memcpy(room, column, rows.rows * sizeof *room);
        for (size_t i = 0; i < rows.rows; i++) {
            column[i] = room[(size_t)order[i]];
        }
    }
}

lissom_status lsm_guide_build(const lsm_job *job, lsm_pool *pool, const lsm_sample *sample,
                              double wanted, lsm_guide *self)
{
    lissom_status status = LISSOM_OK;
    const size_t inputs = sample->frame->inputs;
    lsm_pool passing = {0};
    lsm_matrix glimpse;

    LSM_TRY(lsm_sample_glimpse(job, &passing, sample, &glimpse));
    const size_t rows = glimpse.rows;
    double *x = lsm_column(glimpse, 0), *y = lsm_column(glimpse, inputs);
    double *w = lsm_column(glimpse, inputs + 1), *room = LSM_NEW(&passing, double, 2 * rows);
    *self = (lsm_guide){
        .count = 1, .x = LSM_NEW(pool, double, rows + 1), .y = LSM_NEW(pool, double, rows + 1)};
    LSM_TRY(lsm_pool_check(&passing, job));
    LSM_TRY(lsm_pool_check(pool, job));
    memcpy(room, w, rows * sizeof *w);
    self->most_weight = inputs > 1 && sample->frame->weighted ? lsm_median(rows, room) : INFINITY;
    memcpy(room, y, rows * sizeof *y);
    self->least_scale = rounding_scale(rows, room);
    if (inputs > 1 || rows < 3) {
        memcpy(room, y, rows * sizeof *y);
        self->y[0] = lsm_median(rows, room);
        self->farthest = farthest(self, rows, x, y, w, sample->frame->weighted, room);
        goto out;
    }
    sort_rows(glimpse, room);
    self->least_scale = fmax(self->least_scale, rough_scale(rows, y, w, room) / 5);
    self->least_scale = fmax(self->least_scale, finest_scale(rows, y, room));
    run_median(rows, x, y, lsm_min(TRIAL_REACH, 1 + rows / 8), room, self);
    follow_ends(rows, x, y, self);
    self->farthest = farthest(self, rows, x, y, w, sample->frame->weighted, room);
    if (self->farthest < wanted) {
        goto out;
    }
    const double share = fmin(0.4, far_share(self, rows, x, y, room));
    unsigned reach = rows >= 60 ? 3 : 2;
    /* Outliers must be unlikely to make a majority of any window by chance. */
    while (reach < lsm_min(LONGEST_REACH, rows / 10) &&
           (double)rows * gsl_cdf_binomial_Q(reach, share, 2 * reach + 1) > 0.03) {
        reach++;
    }
    run_median(rows, x, y, reach, room, self);
    /* Where outliers are common, some line up by chance. */
    if (share < 0.06 + 4 / (double)rows) {
        follow_ends(rows, x, y, self);
    }
out:
    lsm_pool_free(&passing);
    return status;
}
