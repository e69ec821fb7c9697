#include "sample/glimpse.h"

#include "base/vector.h"

#include <gsl/gsl_statistics_double.h>
#include <string.h>

enum { MOST_ROWS = 4096 };

/* A deviation of this many robust spreads is beyond any common skewed distribution. */
static const double WILD = 50;

lissom_status lsm_sample_glimpse(const lsm_job *job, lsm_pool *pool, const lsm_sample *sample,
                                 lsm_matrix *rows)
{
    lissom_status status = LISSOM_OK;
    const lissom_data *data = sample->data;
    const lsm_frame *frame = sample->frame;
    const size_t inputs = frame->inputs, wanted = lsm_min(frame->rows, MOST_ROWS);
    const size_t tries = frame->rows <= MOST_ROWS ? data->rows : wanted * data->rows / frame->rows;
    size_t kept = 0;

    *rows = lsm_matrix_new(pool, wanted, inputs + 2);
    LSM_TRY(lsm_pool_check(pool, job));
    for (size_t k = 0; k < tries && kept < wanted; k++) {
        /* The offset keeps a file that repeats itself from showing one part only. */
        const double offset = tries < data->rows ? fmod((double)k * 0.6180339887498949, 1) : 0.5;
        const size_t row = (size_t)(((double)k + offset) * (double)data->rows / (double)tries);
        const double w = data->weights.values != NULL ? lsm_data_value(&data->weights, row) : 1;
        double sum = (lsm_data_value(&data->response, row) - frame->origin) / frame->unit;
        LSM_AT(*rows, kept, inputs) = sum;
        LSM_AT(*rows, kept, inputs + 1) = w / frame->weight_unit;
        for (size_t j = 0; j < inputs; j++) {
            sum += LSM_AT(*rows, kept, j) =
                lsm_axis_scale(&frame->input[j], lsm_data_value(&data->input[j], row));
        }
        kept += w > 0 && !isnan(sum);
    }
    rows->rows = kept;
out:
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

/* `x` is sorted, in the units of the axis as it is. */
static void bend(size_t count, double *x, bool alone, lsm_axis *axis)
{
    const double range = lsm_axis_range(axis);
    double q[5];
    for (size_t k = 0; k < 5; k++) {
        q[k] = gsl_stats_quantile_from_sorted_data(x, 1, count,
                                                   (double[]){0.1, 0.25, 0.5, 0.75, 0.9}[k]);
    }
    const double spread = fmax(q[3] - q[1], (q[4] - q[0]) / 8), lean = q[3] + q[1] - 2 * q[2];
    const double tenth = lean > 0 ? q[0] : 1 - q[4], quarter = lean > 0 ? q[1] : 1 - q[3];
    const bool decades = fabs(lean) > 0.4 * (q[3] - q[1]) && tenth < spread;
    const bool crowded = decades && tenth > 0 && quarter < CROWDED && quarter < spread / 50;
    if (!(spread > 0) || !(alone ? crowded : (decades ? LONG_TAIL / 2 : LONG_TAIL) * spread <= 1)) {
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
        bend(rows.rows, lsm_column(rows, j), frame->inputs == 1, &frame->input[j]);
    }
out:
    lsm_pool_free(&pool);
    return status;
}
