#include "sample/sample.h"

#include "base/vector.h"

#include <float.h>
#include <stdio.h>
#include <string.h>

enum { PART_ROWS = 150000, FEWEST_ROWS = 3 };

size_t lsm_sample_parts(const lissom_data *data)
{
    const size_t parts = data->rows * data->inputs / PART_ROWS;
    return parts < 2 ? 1 : lsm_min(parts - parts % 2, LSM_MAX_PARTS);
}

typedef struct pass {
    const lsm_sample *sample; /* without a frame, the rows stay in their own units */
    lsm_visitor visitor;
    void *context;
} pass;

/* Copy a stretch of a column. Gives whether every value is finite and above `floor`. */
LSM_VECTORISED static bool fetch(const lsm_data_column *column, size_t first, size_t count,
                                 double floor, double *out)
{
    if (column->stride == 1) {
        memcpy(out, column->values + first, count * sizeof *out);
    } else {
        for (size_t i = 0; i < count; i++) {
            out[i] = lsm_data_value(column, first + i);
        }
    }
    size_t good = 0;
    for (size_t i = 0; i < count; i++) {
        good += (out[i] > floor) & (out[i] <= DBL_MAX);
    }
    return good == count;
}

/* The block's columns lie side by side: the inputs, the response, the weights. */
static const lsm_data_column *column_of(const lissom_data *data, size_t j)
{
    return j < data->inputs    ? &data->input[j]
           : j == data->inputs ? &data->response
                               : &data->weights;
}

/* Close up the rows that count, and refuse values that no fit can take. */
static lissom_status sift(const lsm_job *job, const lissom_data *data, lsm_rows_block *block)
{
    const size_t columns = data->inputs + 2;
    size_t kept = 0;
    for (size_t i = 0; i < block->x.rows; i++) {
        bool counts = block->w[i] > 0;
        if (block->w[i] < 0) {
            return lsm_fail_row(job->error, block->row[i], "column '%s': the weight %g is negative",
                                data->weights.name, block->w[i]);
        }
        for (size_t j = 0; j < columns; j++) {
            const double value = LSM_AT(block->x, i, j);
            if (isinf(value)) {
                return lsm_fail_row(job->error, block->row[i], "column '%s': the value is infinite",
                                    column_of(data, j)->name);
            }
            counts = counts && !isnan(value);
            LSM_AT(block->x, kept, j) = value;
        }
        block->row[kept] = block->row[i];
        kept += counts;
    }
    block->x.rows = kept;
    return LISSOM_OK;
}

LSM_VECTORISED static void rescale(const lsm_frame *frame, const lsm_rows_block *block)
{
    const size_t count = block->x.rows;
    for (size_t j = 0; j < frame->inputs; j++) {
        const lsm_axis axis = frame->input[j];
        double *x = lsm_column(block->x, j);
        const lsm_axis straight = {.min = lsm_axis_bend(&axis, axis.min),
                                   .max = lsm_axis_bend(&axis, axis.max)};
        for (size_t i = 0; axis.width > 0 && i < count; i++) {
            x[i] = lsm_axis_bend(&axis, x[i]);
        }
        for (size_t i = 0; i < count; i++) {
            x[i] = lsm_axis_scale(&straight, x[i]);
        }
    }
    const double origin = frame->origin, per_unit = 1 / frame->unit;
    const double per_weight = 1 / frame->weight_unit;
    for (size_t i = 0; i < count; i++) {
        block->y[i] = (block->y[i] - origin) * per_unit;
        block->w[i] *= per_weight;
    }
}

static lissom_status adjust(const lsm_job *job, const lsm_sample *sample, lsm_rows_block *block)
{
    lissom_status status = LISSOM_OK;
    bool all_count = true;

    if (sample->parent != NULL) {
        LSM_TRY(adjust(job, sample->parent, block));
    }
    if (sample->adjust == NULL || block->x.rows == 0) {
        goto out;
    }
    LSM_TRY(sample->adjust(job, sample->context, block));
    for (size_t i = 0; i < block->x.rows; i++) {
        all_count &= block->w[i] > 0;
    }
    if (!all_count) {
        LSM_TRY(sift(job, sample->data, block));
    }
out:
    return status;
}

static lissom_status visit_part(const lsm_job *job, void *context, size_t part)
{
    lissom_status status = LISSOM_OK;
    const pass *self = context;
    const lissom_data *data = self->sample->data;
    const size_t share = lsm_pieces(data->rows, lsm_sample_parts(data)), inputs = data->inputs;
    const size_t end = lsm_min(data->rows, (part + 1) * share);
    lsm_pool pool = {0};
    const lsm_matrix room = lsm_matrix_new(&pool, LSM_BLOCK_ROWS, inputs + 2);
    size_t row[LSM_BLOCK_ROWS];
    bool enough = false;

    LSM_TRY(lsm_pool_check(&pool, job));
    LSM_TRY(lsm_job_report(job, "reading the rows"));
    for (size_t first = part * share; first < end && !enough; first += LSM_BLOCK_ROWS) {
        const size_t count = lsm_min(LSM_BLOCK_ROWS, end - first);
        lsm_rows_block block = {lsm_block(room, 0, 0, count, inputs), lsm_column(room, inputs),
                                lsm_column(room, inputs + 1), row};
        bool clean = true;
        for (size_t j = 0; j <= inputs; j++) {
            clean &= fetch(column_of(data, j), first, count, -INFINITY, lsm_column(room, j));
        }
        if (data->weights.values != NULL) {
            clean &= fetch(&data->weights, first, count, 0, block.w);
        } else {
            lsm_fill(count, 1, block.w);
        }
        for (size_t i = 0; i < count; i++) {
            row[i] = first + i;
        }
        if (!clean) {
            LSM_TRY(sift(job, data, &block));
        }
        if (self->sample->frame != NULL) {
            rescale(self->sample->frame, &block);
        }
        LSM_TRY(adjust(job, self->sample, &block));
        if (block.x.rows > 0) {
            LSM_TRY(self->visitor(job, self->context, part, &block, &enough));
        }
    }
out:
    lsm_pool_free(&pool);
    return status;
}

lissom_status lsm_sample_visit(const lsm_job *job, const lsm_sample *self, lsm_visitor visitor,
                               void *context)
{
    pass work = {self, visitor, context};
    return lsm_job_for(job, lsm_sample_parts(self->data), visit_part, &work);
}

/* A column's extent. The deviation is kept, not its square, which could overflow or vanish. */
typedef struct extent {
    double count, min, max, mean, deviation;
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
    return (extent){(double)count, min, max, min + range * mean,
                    range * sqrt(fmax(0, squares / (double)count - mean * mean))};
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
        self->min = fmin(self->min, more.min);
        self->max = fmax(self->max, more.max);
        self->count += more.count;
    }
}

static lissom_status measure_block(const lsm_job *job, void *context, size_t part,
                                   const lsm_rows_block *block, bool *enough)
{
    const size_t columns = block->x.columns + 2;
    extent *extents = (extent *)context + part * columns;
    (void)job;
    (void)enough;
    for (size_t j = 0; j < columns; j++) {
        merge(&extents[j], measure(block->x.rows, lsm_column(block->x, j)));
    }
    return LISSOM_OK;
}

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
        const char *name = column_of(data, j)->name;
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
    const size_t inputs = data->inputs, columns = inputs + 2, parts = lsm_sample_parts(data);
    lsm_pool pool = {0};
    extent *extents = LSM_NEW(&pool, extent, parts * columns);
    const lsm_sample unscaled = {.data = data};

    LSM_TRY(lsm_pool_check(&pool, job));
    LSM_TRY(lsm_data_check(job, data, true));
    LSM_TRY(lsm_sample_visit(job, &unscaled, measure_block, extents));
    for (size_t i = columns; i < parts * columns; i++) {
        merge(&extents[i % columns], extents[i]);
    }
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
    lsm_pool_free(&pool);
    return status;
}
