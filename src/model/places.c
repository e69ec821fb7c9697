#include "model/places.h"

#include "base/vector.h"
#include "model/times.h"

static const double MAX_GRID_VALUES = 3e7;

/* Far enough that no kernel reaches, and near enough that no square overflows. */
static const double FARTHEST = 1e30;

/* A full grid of many inputs is too large to be of use: each is then walked with the others at
 * their means. */
enum { MAX_FULL_INPUTS = 3 };

static double on_grid(const lsm_axis *axis, double x, size_t steps)
{
    return axis->time != LISSOM_TIME_NONE
               ? lsm_time_snap(axis, x, lsm_axis_range(axis) / (double)(steps - 1))
               : x;
}

static double step_along(const lsm_axis *axis, size_t step, size_t steps)
{
    const double x = axis->min + lsm_axis_range(axis) * (double)step / (double)(steps - 1);
    return step + 1 == steps ? axis->max : step == 0 ? x : on_grid(axis, x, steps);
}

static lissom_status check_grid(const lsm_job *job, size_t steps, size_t inputs, double rows)
{
    return rows * (double)inputs <= MAX_GRID_VALUES
               ? LISSOM_OK
               : lsm_fail(job->error, LISSOM_ERROR_USAGE,
                          "option 'grid': %zu steps along each of %zu inputs make %.3g points; the "
                          "limit is %.3g",
                          steps, inputs, rows, MAX_GRID_VALUES / (double)inputs);
}

static lissom_status make_grid(const lsm_job *job, const lsm_frame *frame, size_t steps,
                               lsm_places *self)
{
    lissom_status status = LISSOM_OK;
    static const size_t usual[] = {200, 40, 12, 50};
    const size_t inputs = frame->inputs;
    const bool full = inputs <= MAX_FULL_INPUTS;

    steps = steps > 0 ? steps : usual[lsm_min(inputs - 1, MAX_FULL_INPUTS)];
    const double rows = full ? pow((double)steps, (double)inputs) : (double)(steps * inputs);
    LSM_TRY(check_grid(job, steps, inputs, rows));
    self->given = lsm_matrix_new(&self->pool, (size_t)rows, inputs);
    for (size_t j = 0, stride = 1; self->given.values != NULL && j < inputs; j++) {
        for (size_t i = 0; i < self->given.rows; i++) {
            LSM_AT(self->given, i, j) =
                full || i / steps == j ? step_along(&frame->input[j], i / stride % steps, steps)
                                       : on_grid(&frame->input[j], frame->input[j].mean, steps);
        }
        stride *= full ? steps : 1;
    }
out:
    return status;
}

static lissom_status copy_points(const lsm_job *job, const lsm_frame *frame, const lissom_data *at,
                                 size_t first, size_t count, lsm_places *self)
{
    lissom_status status = LISSOM_OK;
    if (at->inputs != frame->inputs) {
        return lsm_fail(job->error, LISSOM_ERROR_USAGE, "the model has %zu inputs, not %zu",
                        frame->inputs, at->inputs);
    }
    LSM_TRY(lsm_data_check(job, at, false));
    for (size_t j = 0; j < at->inputs; j++) {
        if (at->input[j].time != frame->input[j].time) {
            return lsm_fail(job->error, LISSOM_ERROR_DATA,
                            "column '%s' holds %s, but the model was fitted to %s",
                            at->input[j].name, lsm_time_kinds[at->input[j].time].contents,
                            lsm_time_kinds[frame->input[j].time].contents);
        }
    }
    self->given = lsm_matrix_new(&self->pool, count, at->inputs);
    for (size_t i = 0; self->given.values != NULL && i < count; i++) {
        for (size_t j = 0; j < at->inputs; j++) {
            LSM_AT(self->given, i, j) = lsm_data_value(&at->input[j], first + i);
            if (isinf(LSM_AT(self->given, i, j))) {
                return lsm_fail_row(job->error, first + i, "column '%s': the value is infinite",
                                    at->input[j].name);
            }
            if (!lsm_time_admits(at->input[j].time, LSM_AT(self->given, i, j))) {
                return lsm_fail_row(job->error, first + i, "column '%s': %s", at->input[j].name,
                                    lsm_time_rule(at->input[j].time));
            }
        }
    }
out:
    return status;
}

static lissom_status scale_points(const lsm_job *job, const lsm_frame *frame, lsm_places *self)
{
    lissom_status status = LISSOM_OK;
    size_t count = 0;

    self->rows = self->given.rows;
    self->points = lsm_matrix_new(&self->pool, self->rows, frame->inputs);
    self->row = LSM_NEW(&self->pool, size_t, self->rows);
    LSM_TRY(lsm_pool_check(&self->pool, job));
    for (size_t i = 0; i < self->rows; i++) {
        bool complete = true;
        for (size_t j = 0; j < frame->inputs; j++) {
            const double x = lsm_axis_scale(&frame->input[j], LSM_AT(self->given, i, j));
            LSM_AT(self->points, count, j) = lsm_clamp(x, -FARTHEST, FARTHEST);
            complete = complete && !isnan(x);
        }
        self->row[count] = i;
        count += complete;
    }
    self->points.rows = count;
out:
    return status;
}

lissom_status lsm_places_of_rows(const lsm_job *job, const lsm_frame *frame, const lissom_data *at,
                                 size_t first, size_t count, lsm_places *self)
{
    *self = (lsm_places){0};
    const lissom_status status = copy_points(job, frame, at, first, count, self);
    return status == LISSOM_OK ? scale_points(job, frame, self) : status;
}

lissom_status lsm_places_gather(const lsm_job *job, const lsm_frame *frame, const lissom_data *at,
                                size_t steps, lsm_places *self)
{
    if (at != NULL) {
        return lsm_places_of_rows(job, frame, at, 0, at->rows, self);
    }
    *self = (lsm_places){0};
    const lissom_status status = make_grid(job, frame, steps, self);
    return status == LISSOM_OK ? scale_points(job, frame, self) : status;
}

lissom_status lsm_places_diagonal(const lsm_job *job, const lsm_frame *frame, size_t steps,
                                  lsm_places *self)
{
    lissom_status status = LISSOM_OK;

    *self = (lsm_places){0};
    LSM_TRY(check_grid(job, steps, frame->inputs, (double)steps));
    self->given = lsm_matrix_new(&self->pool, steps, frame->inputs);
    for (size_t j = 0; self->given.values != NULL && j < frame->inputs; j++) {
        for (size_t i = 0; i < steps; i++) {
            LSM_AT(self->given, i, j) = step_along(&frame->input[j], i, steps);
        }
    }
    LSM_TRY(scale_points(job, frame, self));
out:
    return status;
}
