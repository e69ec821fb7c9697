/*
 * The reach of the noise's correlation, after De Brabanter and others (2011): a kernel that is 0 at
 * its centre gives a fit that correlation does not mislead, and so residuals that show it.
 */
#include "base/vector.h"
#include "tune/blocks.h"
#include "tune/tune.h"

enum { MOST_BANDWIDTHS = 200, QUIET_LAGS = 3 };

/* Longer lags than this are tried in steps that grow, so that the cost stays near linear. */
enum { EVERY_LAG = 512 };

/* Bandwidths are compared on about this many values, evenly taken. */
enum { COMPARED_VALUES = 65536 };

/* In bandwidths: where the kernel is cut off. In usual spacings: the narrowest bandwidth. */
static const double REACH = 4.5, NARROWEST = 2;

typedef struct series {
    size_t count;
    double *x, *weight, *mean;
} series;

static series series_new(lsm_pool *pool, size_t room)
{
    series self = {.x = LSM_NEW(pool, double, room)};
    self.weight = LSM_NEW(pool, double, room);
    self.mean = LSM_NEW(pool, double, room);
    return self;
}

/* Join the values within `width` of the first of each run. */
static void merge(const series *given, double width, series *merged)
{
    merged->count = 0;
    for (size_t i = 0; i < given->count; merged->count++) {
        const double start = given->x[i];
        double weight = 0, offset = 0, total = 0;
        for (; i < given->count && given->x[i] - start <= width; i++) {
            weight += given->weight[i];
            offset += given->weight[i] * (given->x[i] - start);
            total += given->weight[i] * given->mean[i];
        }
        merged->x[merged->count] = start + offset / weight;
        merged->weight[merged->count] = weight;
        merged->mean[merged->count] = total / weight;
    }
}

/*
 * Nadaraya-Watson with the kernel u^2 exp(-u^2), where `fitted` is not 0. A value alone takes its
 * neighbours' mean.
 */
LSM_VECTORISED static void smooth(const series *self, double bandwidth, double *fitted)
{
    const double *x = self->x, per_bandwidth = 1 / bandwidth;
    for (size_t i = 0, first = 0, end = 0; i < self->count; i++) {
        double weight = 0, total = 0;
        if (fitted[i] == 0) {
            continue;
        }
        while (first + 1 < i && x[i] - x[first] > REACH * bandwidth) {
            first++;
        }
        while (end < self->count && (end < i + 2 || x[end] - x[i] <= REACH * bandwidth)) {
            end++;
        }
#pragma omp simd reduction(+ : weight, total)
        for (size_t j = first; j < end; j++) {
            const double square = lsm_square((x[j] - x[i]) * per_bandwidth);
            const double share = self->weight[j] * square * LSM_DECAY(square);
            weight += share;
            total += share * self->mean[j];
        }
        fitted[i] = weight > 0 ? total / weight : self->mean[i];
    }
}

/* From run k on: the first of the two runs that x lies between, or nearest to. */
static size_t run_before(const series *runs, size_t k, double x)
{
    while (k + 2 < runs->count && runs->x[k + 1] < x) {
        k++;
    }
    return k;
}

/*
 * sqrt(w) e for one value in each `stride`. The fit is found on runs far shorter than the
 * bandwidth, and interpolated.
 */
static lissom_status find_errors(const lsm_job *job, const series *self, double bandwidth,
                                 size_t stride, double *errors)
{
    lissom_status status = LISSOM_OK;
    lsm_pool pool = {0};
    const double width = bandwidth / (self->count > LSM_EXACT_POINTS ? 6 : 32);
    const size_t room = lsm_min(self->count, (size_t)(1 / width) + 2);
    series runs = series_new(&pool, room);
    double *fitted = LSM_NEW(&pool, double, room);

    LSM_TRY(lsm_pool_check(&pool, job));
    merge(self, width, &runs);
    for (size_t i = 0, k = 0; i < self->count; i += stride) {
        k = run_before(&runs, k, self->x[i]);
        fitted[k] = fitted[k + 1] = 1;
    }
    smooth(&runs, bandwidth, fitted);
    for (size_t i = 0, k = 0; i < self->count; i += stride) {
        k = run_before(&runs, k, self->x[i]);
        const double share = (self->x[i] - runs.x[k]) / (runs.x[k + 1] - runs.x[k]);
        errors[i / stride] = sqrt(self->weight[i]) *
                             (self->mean[i] - fitted[k] - share * (fitted[k + 1] - fitted[k]));
    }
out:
    lsm_pool_free(&pool);
    return status;
}

typedef struct ladder {
    const series *values;
    double bandwidth[MOST_BANDWIDTHS], squares[MOST_BANDWIDTHS];
} ladder;

/* No value has a part in its own fit, so the residuals are already those of leave-one-out. */
static lissom_status try_bandwidth(const lsm_job *job, void *context, size_t index)
{
    lissom_status status = LISSOM_OK;
    ladder *self = context;
    lsm_pool pool = {0};
    const size_t stride = lsm_pieces(self->values->count, COMPARED_VALUES);
    const size_t count = lsm_pieces(self->values->count, stride);
    double *errors = LSM_NEW(&pool, double, count);

    LSM_TRY(lsm_pool_check(&pool, job));
    LSM_TRY(lsm_job_report(job, "finding the lag"));
    LSM_TRY(find_errors(job, self->values, self->bandwidth[index], stride, errors));
    self->squares[index] = lsm_dot(count, errors, errors);
out:
    lsm_pool_free(&pool);
    return status;
}

static lissom_status find_best_errors(const lsm_job *job, const series *self, double *errors)
{
    lissom_status status = LISSOM_OK;
    const double step = self->count > LSM_EXACT_POINTS ? 1.4 : 1.1;
    ladder work = {.values = self};
    size_t count = 1, best = 0;

    for (size_t i = 1; i < self->count; i++) {
        errors[i - 1] = self->x[i] - self->x[i - 1];
    }
    work.bandwidth[0] = fmax(1e-8, NARROWEST * lsm_median(self->count - 1, errors));
    for (; count < MOST_BANDWIDTHS && work.bandwidth[count - 1] < 0.5; count++) {
        work.bandwidth[count] = step * work.bandwidth[count - 1];
    }
    LSM_TRY(lsm_job_for(job, count, try_bandwidth, &work));
    for (size_t k = 1; k < count; k++) {
        best = work.squares[k] < work.squares[best] ? k : best;
    }
    LSM_TRY(find_errors(job, self, work.bandwidth[best], 1, errors));
out:
    return status;
}

/* The first of three lags in a row whose autocorrelation is within 1.96 / sqrt(n); at most n / 10.
 */
static size_t first_quiet_lag(size_t count, double *errors)
{
    double mean = 0;
    for (size_t i = 0; i < count; i++) {
        mean += errors[i] / (double)count;
    }
    for (size_t i = 0; i < count; i++) {
        errors[i] -= mean;
    }
    const double limit = 1.96 / sqrt((double)count) * lsm_dot(count, errors, errors);
    size_t start = 1;
    for (size_t lag = 1, quiet = 0; quiet < QUIET_LAGS && start < count / 10;) {
        const bool correlated = fabs(lsm_dot(count - lag, errors, errors + lag)) > limit;
        lag += 1 + lag / EVERY_LAG;
        quiet = correlated ? 0 : quiet + 1;
        start = correlated ? lag : start;
    }
    return lsm_min(start, count / 10);
}

/* Take out of each point's response what the other inputs add to it, by a fit tuned with REML. */
static lissom_status remove_others(const lsm_job *job, const lsm_blocks *blocks,
                                   const lsm_scoring *scoring, double *response)
{
    lissom_status status = LISSOM_OK;
    const lsm_frame *frame = lsm_store_frame(scoring->store);
    const lsm_matrix x = blocks->points->nodes;
    lsm_pool pool = {0};
    const lsm_matrix centred = lsm_matrix_new(&pool, x.rows, x.columns);
    double *fitted = LSM_NEW(&pool, double, x.rows);
    lsm_fit *fit = NULL;

    LSM_TRY(lsm_pool_check(&pool, job));
    LSM_TRY(lsm_usual_fit(job, scoring->store, &fit));
    LSM_TRY(lsm_fit_values(job, fit, x, LSM_NO_SLOPE, fitted));
    lsm_add_scaled(x.rows, -1, fitted, response);
    lsm_copy(x, centred);
    for (size_t j = 1; j < x.columns; j++) {
        lsm_fill(x.rows, lsm_axis_scale(&frame->input[j], frame->input[j].mean),
                 lsm_column(centred, j));
    }
    LSM_TRY(lsm_fit_values(job, fit, centred, LSM_NO_SLOPE, fitted));
    lsm_add_scaled(x.rows, 1, fitted, response);
out:
    lsm_fit_close(fit);
    lsm_pool_free(&pool);
    return status;
}

lissom_status lsm_blocks_find_lag(const lsm_job *job, const lsm_blocks *self,
                                  const lsm_scoring *scoring, size_t *lag)
{
    lissom_status status = LISSOM_OK;
    const lsm_matrix x = self->points->nodes;
    lsm_pool pool = {0};
    series groups = series_new(&pool, self->groups);
    double *room = LSM_NEW(&pool, double, x.rows);

    *lag = 0;
    LSM_TRY(lsm_pool_check(&pool, job));
    if (self->groups < 10) {
        goto out;
    }
    lsm_add_scaled(x.rows, 1, self->mean, room);
    if (x.columns > 1) {
        LSM_TRY(remove_others(job, self, scoring, room));
    }
    merge(&(series){x.rows, x.values, self->weight, room}, 0, &groups);
    LSM_TRY(find_best_errors(job, &groups, room));
    *lag = first_quiet_lag(groups.count, room);
out:
    lsm_pool_free(&pool);
    return status;
}
