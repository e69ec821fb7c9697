#include "sample/frame.h"

#include "base/vector.h"

#include <float.h>
#include <stdio.h>

enum { FEWEST_ROWS = 3 };

/* A column's extent. The deviation is kept, not its square, which could overflow or vanish. */
typedef struct extent {
    double count, min, max, mean, deviation;
    double inner; /* above 0 if some value lies between the ends; sought only of the response */
} extent;

LSM_VECTORISED static extent measure(size_t count, const double *x)
{
    double min = x[0], max = x[0], sum = 0, squares = 0;
#pragma omp simd reduction(min : min) reduction(max : max)
    for (size_t i = 0; i < count; i++) {
        min = x[i] < min ? x[i] : min;
        max = x[i] > max ? x[i] : max;
    }
    const double range = max - min, per_range = range > DBL_MIN ? 1 / range : 0;
#pragma omp simd reduction(+ : sum, squares)
    for (size_t i = 0; i < count; i++) {
        const double share = (x[i] - min) * per_range;
        sum += share;
        squares += share * share;
    }
    const double mean = sum / (double)count;
    return (extent){(double)count,
                    min,
                    max,
                    min + range * mean,
                    range * sqrt(fmax(0, squares / (double)count - mean * mean)),
                    0};
}

static bool has_inner(const extent *self, size_t count, const double *x)
{
    bool found = false;
    for (size_t i = 0; i < count && !found; i++) {
        found = (x[i] > self->min) & (x[i] < self->max);
    }
    return found;
}

static void merge(extent *self, extent more)
{
    if (self->count == 0) {
        *self = more;
    } else if (more.count > 0) {
        const double share = more.count / (self->count + more.count), gap = more.mean - self->mean;
        self->deviation =
            hypot(hypot(sqrt(1 - share) * self->deviation, sqrt(share) * more.deviation),
                  sqrt(share * (1 - share)) * gap);
        self->mean += share * gap;
        const double ends[] = {self->min, self->max, more.min, more.max};
        self->min = fmin(self->min, more.min);
        self->max = fmax(self->max, more.max);
        self->inner += more.inner + has_inner(self, 4, ends);
        self->count += more.count;
    }
}

static bool start_extents(const void *terms, size_t inputs, lsm_answer *self)
{
    (void)terms;
    return lsm_answer_start_sums(self, (inputs + 2) * (sizeof(extent) / sizeof(double)));
}

static lissom_status add_extents(const lsm_job *job, const void *terms, const lsm_rows_block *block,
                                 lsm_answer *self)
{
    (void)job;
    (void)terms;
    for (size_t j = 0; j < block->x.columns + 2; j++) {
        extent more = measure(block->x.rows, lsm_column(block->x, j));
        more.inner = j == block->x.columns && has_inner(&more, block->x.rows, block->y);
        merge((extent *)self->sums + j, more);
    }
    return LISSOM_OK;
}

static bool merge_extents(const void *terms, const lsm_answer *more, lsm_answer *self)
{
    (void)terms;
    for (size_t j = 0; j < self->size * sizeof(double) / sizeof(extent); j++) {
        merge((extent *)self->sums + j, ((const extent *)more->sums)[j]);
    }
    return true;
}

const lsm_question lsm_ask_extents = {
    .start = start_extents, .add = add_extents, .merge = merge_extents};

static lissom_status check_extents(const lsm_job *job, const lissom_data *data,
                                   const extent *extents)
{
    const size_t rows = (size_t)extents[0].count;
    if (data->rows == 0) {
        return lsm_fail(job->error, LISSOM_ERROR_DATA, "there is no data");
    }
    if (rows < FEWEST_ROWS) {
        return lsm_fail(job->error, LISSOM_ERROR_DATA,
                        "too few rows: %zu of %zu can be used, and a fit needs at least %d", rows,
                        data->rows, FEWEST_ROWS);
    }
    for (size_t j = 0; j <= data->inputs; j++) {
        const double range = extents[j].max - extents[j].min;
        const char *name = lsm_data_column_at(data, j)->name;
        if (j < data->inputs && range == 0) {
            const double x = extents[j].min;
            const lissom_time time = data->input[j].time;
            lsm_instant_text value = lsm_instant_show(x, time, lsm_detail_of(x, LSM_TO_DAY));
            if (time == LISSOM_TIME_NONE) {
                snprintf(value.text, sizeof value.text, "%.15g", x);
            }
            return lsm_fail(job->error, LISSOM_ERROR_DATA,
                            "column '%s': the input is constant (%s), so it can explain nothing",
                            name, value.text);
        }
        if (range > 1e150 || (range > 0 && range < 1e-150)) {
            return lsm_fail(job->error, LISSOM_ERROR_DATA,
                            "column '%s': the values span %g, outside the limits of 1e-150 to "
                            "1e150; change their unit",
                            name, range);
        }
    }
    return LISSOM_OK;
}

lissom_status lsm_frame_measure(const lsm_job *job, const lissom_data *data, lsm_frame *frame)
{
    lissom_status status = LISSOM_OK;
    const size_t inputs = data->inputs;
    lsm_answer answer = {0};

    LSM_TRY(lsm_data_check(job, data, true));
    LSM_TRY(lsm_sample_ask(job, &(lsm_sample){.data = data}, &lsm_ask_extents, NULL, &answer));
    const extent *extents = (const extent *)answer.sums;
    LSM_TRY(check_extents(job, data, extents));

    const extent y = extents[inputs], w = extents[inputs + 1];
    *frame = (lsm_frame){.inputs = inputs,
                         .rows = (size_t)y.count,
                         .dropped = data->rows - (size_t)y.count,
                         .response = data->response.name,
                         .origin = y.mean,
                         .unit = y.deviation > 0 ? y.deviation : 1,
                         .weight_unit = w.mean,
                         .weighted = w.min < w.max};
    if (y.min < y.max && y.inner == 0) {
        frame->outcomes[0] = y.min + 0.0;
        frame->outcomes[1] = y.max + 0.0;
    }
    for (size_t j = 0; j < inputs; j++) {
        const extent x = extents[j];
        frame->input[j] = (lsm_axis){.name = data->input[j].name,
                                     .time = data->input[j].time,
                                     .min = x.min,
                                     .max = x.max,
                                     .mean = x.mean,
                                     .deviation = x.deviation * sqrt(x.count / (x.count - 1))};
    }
out:
    lsm_answer_free(&answer);
    return status;
}

const void *lsm_frame_archive(lsm_archive *archive, const lsm_setup *setup, const void *given)
{
    lsm_frame *self = lsm_archive_thing(archive, given, sizeof *self);
    if (self == NULL) {
        return NULL;
    }
    self->inputs = setup->inputs;
    for (lsm_axis *axis = self->input; axis < self->input + self->inputs; axis++) {
        lsm_archive_doubles(archive, 1, &axis->min);
        lsm_archive_doubles(archive, 1, &axis->max);
        lsm_archive_doubles(archive, 1, &axis->centre);
        lsm_archive_doubles(archive, 1, &axis->width);
        lsm_archive_check(archive,
                          axis->min < axis->max && isfinite(lsm_axis_scale(axis, axis->max)));
    }
    lsm_archive_doubles(archive, 1, &self->origin);
    lsm_archive_doubles(archive, 1, &self->unit);
    lsm_archive_doubles(archive, 1, &self->weight_unit);
    return self;
}
