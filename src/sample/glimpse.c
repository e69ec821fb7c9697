#include "sample/glimpse.h"

#include "base/golden.h"
#include "base/vector.h"

#include <gsl/gsl_statistics_double.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ROWS = 4096 };

/* A deviation of this many robust spreads is beyond any common skewed distribution. */
static const double WILD = 50;

/* So many of the rows are tried. A record has the columns of one that counts, then its number. */
typedef struct terms {
    size_t rows, tries;
} terms;

LSM_INLINE size_t row_tried(const terms *asked, size_t k)
{
    /* Even steps could show only one part of a file that repeats itself. */
    return asked->tries < asked->rows ? lsm_golden_pick(k, asked->tries, asked->rows) : k;
}

static const void *archive_terms(lsm_archive *archive, const lsm_setup *setup, const void *given)
{
    terms *self = lsm_archive_thing(archive, given, sizeof *self);
    (void)setup;
    if (self != NULL) {
        self->rows = lsm_archive_size(archive, self->rows, 1, SIZE_MAX / MOST_ROWS);
        self->tries = lsm_archive_size(archive, self->tries, 1, self->rows);
    }
    return self;
}

static bool start(const void *asked, size_t inputs, lsm_answer *self)
{
    (void)asked;
    self->records.size = (inputs + 3) * sizeof(double);
    return true;
}

/* Fill a record from a row of the whole data. Gives whether it counts. */
LSM_INLINE bool read_row(const lissom_data *data, size_t row, double *values)
{
    const size_t inputs = data->inputs, own = row - data->first_row;
    bool counts = true;

    for (size_t j = 0; j <= inputs; j++) {
        values[j] = lsm_data_value(lsm_data_column_at(data, j), own);
        counts &= lsm_value_counts(values[j], -INFINITY);
    }
    values[inputs + 1] = data->weights.values != NULL ? lsm_data_value(&data->weights, own) : 1;
    values[inputs + 2] = (double)row;
    return counts & lsm_value_counts(values[inputs + 1], 0);
}

LSM_VECTORISED static lissom_status pick(const lsm_job *job, const void *context,
                                         const lsm_sample *sample, lsm_answer *self)
{
    lissom_status status = LISSOM_OK;
    const terms *asked = context;
    const lissom_data *data = sample->data;
    const size_t first = data->first_row, inputs = data->inputs;
    const double before = (double)first * (double)asked->tries / (double)asked->rows;

    for (size_t k = (size_t)lsm_clamp(before - 2, 0, (double)asked->tries); k < asked->tries; k++) {
        size_t row = row_tried(asked, k);
        if (row < first) {
            continue;
        }
        if (row - first >= data->rows) {
            break;
        }
        double *values = lsm_list_push(&self->records);
        if (values == NULL) {
            return lsm_fail_memory(job->error);
        }
        if (!read_row(data, row, values)) {
            lsm_rows_block block = {lsm_matrix_over(values, 1, inputs), values + inputs,
                                    values + inputs + 1, &row};
            LSM_TRY(lsm_rows_sift(job, data, &block));
            self->records.count -= block.x.rows == 0;
        }
    }
out:
    return status;
}

const lsm_question lsm_ask_glimpse = {archive_terms, start, .pick = pick};

static int compare_records(const void *first, const void *second, void *inputs)
{
    const size_t last = *(const size_t *)inputs + 2;
    const double a = ((const double *)first)[last], b = ((const double *)second)[last];
    return (a > b) - (a < b);
}

lissom_status lsm_sample_glimpse(const lsm_job *job, lsm_pool *pool, const lsm_sample *sample,
                                 lsm_matrix *rows)
{
    lissom_status status = LISSOM_OK;
    const lissom_data *data = sample->data;
    const lsm_frame *frame = sample->frame;
    const terms asked = {data->rows, lsm_min(frame->rows, MOST_ROWS) * data->rows / frame->rows};
    size_t inputs = frame->inputs;
    lsm_answer own = {0}, *answer = data->stream != NULL ? &data->stream->glimpse : &own;
    const lsm_list *records = &answer->records;

    if (records->size == 0) {
        LSM_TRY(lsm_sample_ask(job, &(lsm_sample){.data = data}, &lsm_ask_glimpse, &asked, answer));
        if (data->stream != NULL && records->count > 1) {
            qsort_r(records->items, records->count, records->size, compare_records, &inputs);
        }
    }
    *rows = lsm_matrix_new(pool, lsm_min(records->count, MOST_ROWS), inputs + 2);
    LSM_TRY(lsm_pool_check(pool, job));
    for (size_t j = 0; j < inputs + 2; j++) {
        double *column = lsm_column(*rows, j);
        for (size_t i = 0; i < rows->rows; i++) {
            column[i] = ((const double *)records->items)[i * (inputs + 3) + j];
        }
    }
    lsm_rows_rescale(frame,
                     &(lsm_rows_block){lsm_columns(*rows, 0, inputs), lsm_column(*rows, inputs),
                                       lsm_column(*rows, inputs + 1), NULL});
out:
    lsm_answer_free(&own);
    return status;
}

lissom_status lsm_median_deviation(const lsm_job *job, size_t count, const double *x,
                                   double *deviation)
{
    lissom_status status = LISSOM_OK;
    lsm_pool pool = {0};
    double *room = LSM_NEW(&pool, double, count);

    LSM_TRY(lsm_pool_check(&pool, job));
    memcpy(room, x, count * sizeof *x);
    const double median = lsm_median(count, room);
    for (size_t i = 0; i < count; i++) {
        room[i] = fabs(x[i] - median);
    }
    *deviation = lsm_median(count, room);
out:
    lsm_pool_free(&pool);
    return status;
}

lissom_status lsm_frame_steady(const lsm_job *job, const lissom_data *data, lsm_frame *frame)
{
    lissom_status status = LISSOM_OK;
    lsm_frame plain = *frame;
    lsm_pool pool = {0};
    lsm_matrix rows;
    double deviation = 0;

    plain.origin = 0;
    plain.unit = 1;
    LSM_TRY(lsm_sample_glimpse(job, &pool, &(lsm_sample){.data = data, .frame = &plain}, &rows));
    double *y = lsm_column(rows, frame->inputs);
    LSM_TRY(lsm_median_deviation(job, rows.rows, y, &deviation));
    deviation *= LSM_MAD_TO_SIGMA;
    if (deviation > 1e-100 * frame->unit && frame->unit > WILD * deviation) {
        frame->origin = lsm_median(rows.rows, y);
        frame->unit = deviation;
        frame->wild = true;
    }
out:
    lsm_pool_free(&pool);
    return status;
}

/* A range of this many interquartile ranges has a long tail: a million normal values span 7. */
static const double LONG_TAIL = 10;

/* A quarter of the rows within this share of an end is past what the average's own warps reach. */
static const double CROWDED = 3e-4;

/*
 * So many rows fill a tail of this many interquartile ranges, which then takes the knots that a
 * spline needs for the bulk.
 */
static const double FILLING_ROWS = 1e6, FILLED_TAIL = 1000;

/* Bowley's, from -1 to 1. */
static double skewness(double low, double middle, double high)
{
    return high > low ? (high + low - 2 * middle) / (high - low) : 0;
}

/* `x` is sorted, in the units of the axis as it is. */
static void bend(size_t count, double *x, const lsm_frame *frame, lsm_axis *axis)
{
    const bool alone = frame->inputs == 1;
    const double range = lsm_axis_range(axis);
    double q[5];
    for (size_t k = 0; k < 5; k++) {
        q[k] = gsl_stats_quantile_from_sorted_data(x, 1, count,
                                                   (double[]){0.1, 0.25, 0.5, 0.75, 0.9}[k]);
    }
    const double spread = fmax(q[3] - q[1], (q[4] - q[0]) / 8);
    const double inner = skewness(q[1], q[2], q[3]), outer = skewness(q[0], q[2], q[4]);
    /* Ties can level the quartiles. A term has one bandwidth, so for it the deciles count too. */
    const double lean = frame->additive && fabs(outer) > fabs(inner) ? outer : inner;
    const double tenth = lean > 0 ? q[0] : 1 - q[4], quarter = lean > 0 ? q[1] : 1 - q[3];
    const bool decades = fabs(lean) > 0.4 && tenth < spread;
    const bool crowded = decades && tenth > 0 && quarter < CROWDED && quarter < spread / 50;
    const bool filled = (double)frame->rows > FILLING_ROWS && FILLED_TAIL * spread <= 1;
    if (!(spread > 0) ||
        !(alone ? crowded || filled : (decades ? LONG_TAIL / 2 : LONG_TAIL) * spread <= 1)) {
        return;
    }
    axis->centre = !decades ? axis->min + range * q[2] : lean > 0 ? axis->min : axis->max;
    axis->width = range * (crowded   ? fmax(tenth / 2, 1e-15)
                           : decades ? fmax(quarter, spread / 1000)
                                     : spread);
    for (size_t i = 0; i < count; i++) {
        x[i] = lsm_axis_scale(axis, axis->min + range * x[i]);
    }
    axis->spread = gsl_stats_sd(x, 1, count);
}

lissom_status lsm_frame_bend(const lsm_job *job, const lissom_data *data, lsm_frame *frame)
{
    lissom_status status = LISSOM_OK;
    lsm_pool pool = {0};
    lsm_matrix rows;

    LSM_TRY(lsm_sample_glimpse(job, &pool, &(lsm_sample){.data = data, .frame = frame}, &rows));
    for (size_t j = 0; j < frame->inputs && rows.rows > 1; j++) {
        lsm_sort(rows.rows, lsm_column(rows, j));
        bend(rows.rows, lsm_column(rows, j), frame, &frame->input[j]);
    }
out:
    lsm_pool_free(&pool);
    return status;
}
