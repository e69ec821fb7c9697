/*
 * LS-SVM's alpha and b: (K + diag(1 / (gamma w))) alpha + b = y, with alpha summing to 0.
 *
 * In exact arithmetic alpha = gamma w e. That takes linear time, but gamma K magnifies any error of
 * the residuals, so it is tried on some rows of the system, and the dense solve steps in if it
 * fails.
 */
#include "base/vector.h"
#include "kernel/kernel.h"
#include "model/model.h"
#include "smoother/lssvm/paths.h"

#include <math.h>
#include <string.h>

enum { PROBES = 128 };

/* In deviations of the response. */
static const double TOLERANCE = 1e-8;

/* The rows of positive weight. Inputs and response are centred. */
typedef struct dual_system {
    lsm_pool pool;
    const lsm_frame *frame;
    const lsm_kernel *kernel;
    double peak, bandwidth[LISSOM_MAX_INPUTS];
    lsm_matrix x;
    double *y, *strength; /* gamma w K(0) */
    double *alpha, b;     /* for a kernel with a peak of 1 */
    size_t *row;
} dual_system;

static lissom_status gather(const lsm_job *job, const lissom_model *model, const lissom_data *data,
                            const lissom_result *residuals, dual_system *self)
{
    const lsm_frame *frame = self->frame = &model->frame;
    const double *weight = lissom_result_find(residuals, "weight");
    const double *residual = lissom_result_find(residuals, "residual");
    size_t count = 0;

    self->kernel = lsm_kernel_find(model->spec.kernel);
    self->peak = self->kernel->peak(frame->additive ? 1 : frame->inputs);
    self->x = lsm_matrix_new(&self->pool, data->rows, frame->inputs);
    self->y = LSM_NEW(&self->pool, double, data->rows);
    self->strength = LSM_NEW(&self->pool, double, data->rows);
    self->alpha = LSM_NEW(&self->pool, double, data->rows);
    self->row = LSM_NEW(&self->pool, size_t, data->rows);
    if (self->pool.failed) {
        return lsm_fail_memory(job->error);
    }
    for (size_t j = 0; j < frame->inputs; j++) {
        self->bandwidth[j] = model->setting.bandwidth[j] * lsm_axis_range(&frame->input[j]);
    }
    const double gamma = lsm_model_gamma(model) * self->peak;
    for (size_t i = 0; i < data->rows; i++) {
        if (weight[i] > 0) {
            for (size_t j = 0; j < frame->inputs; j++) {
                LSM_AT(self->x, count, j) =
                    lsm_data_value(&data->input[j], i) - frame->input[j].mean;
            }
            self->y[count] = lsm_data_value(&data->response, i) - frame->origin;
            self->strength[count] = gamma * weight[i];
            self->alpha[count] = self->strength[count] * residual[i];
            self->row[count++] = i;
        }
    }
    self->x.rows = count;
    return LISSOM_OK;
}

/* Column k of the kernel matrix, from row `first` down. `room` holds a value for each row. */
static void kernel_column(const lsm_job *job, const dual_system *self, size_t first, size_t k,
                          double *room, double *column)
{
    const size_t count = self->x.rows - first;
    const size_t width = self->frame->additive ? 1 : self->x.columns;

    lsm_fill(count, 0, column);
    for (size_t j = 0; j < self->x.columns; j += width) {
        lsm_kernel_matrix(
            job, self->kernel, self->bandwidth + j, lsm_block(self->x, first, j, count, width),
            lsm_block(self->x, k, j, 1, width), LSM_NO_SLOPE, lsm_matrix_over(room, count, 1));
        lsm_add_scaled(count, 1, room, column);
    }
}

static double sum_of(size_t count, const double *values)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += values[i];
    }
    return sum;
}

/* Each row of the system gives a value of b. Take the middle; their spread is the error. */
static lissom_status find_constant(const lsm_job *job, dual_system *self, double *spread)
{
    lissom_status status = LISSOM_OK;
    const size_t count = self->x.rows, probes = lsm_min(PROBES, count);
    double *room = LSM_NEW(&self->pool, double, 2 * count), low = INFINITY, high = -INFINITY;

    LSM_TRY(lsm_pool_check(&self->pool, job));
    lsm_add_scaled(count, -sum_of(count, self->alpha) / sum_of(count, self->strength),
                   self->strength, self->alpha);
    for (size_t probe = 0; probe < probes; probe++) {
        const size_t k = probe * count / probes;
        LSM_TRY(lsm_job_report(job, "finding alpha"));
        kernel_column(job, self, 0, k, room, room + count);
        const double b = self->y[k] - self->alpha[k] / self->strength[k] -
                         lsm_dot(count, room + count, self->alpha);
        low = fmin(low, b);
        high = fmax(high, b);
    }
    self->b = (low + high) / 2;
    *spread = high - low;
out:
    return status;
}

/* With A = K + D: b = 1'A^-1 y / 1'A^-1 1. If rounding leaves A indefinite, nothing changes. */
static lissom_status solve_densely(const lsm_job *job, dual_system *self)
{
    lissom_status status = LISSOM_OK;
    const size_t count = self->x.rows;
    const lsm_matrix a = lsm_matrix_new(&self->pool, count, count);
    const lsm_matrix sides = lsm_matrix_new(&self->pool, count, 2);

    LSM_TRY(lsm_pool_check(&self->pool, job));
    double *of_y = lsm_column(sides, 0), *of_one = lsm_column(sides, 1);
    for (size_t k = 0; k < count; k++) {
        LSM_TRY(lsm_job_report(job, "finding alpha"));
        kernel_column(job, self, k, k, of_y, &LSM_AT(a, k, k));
        LSM_AT(a, k, k) += 1 / self->strength[k];
    }
    if (lsm_cholesky(job, a)) {
        memcpy(of_y, self->y, count * sizeof *of_y);
        lsm_fill(count, 1, of_one);
        lsm_solve_left(job, a, LSM_AS_IS, sides);
        lsm_solve_left(job, a, LSM_TRANSPOSED, sides);
        self->b = sum_of(count, of_y) / sum_of(count, of_one);
        memcpy(self->alpha, of_y, count * sizeof *of_y);
        lsm_add_scaled(count, -self->b, of_one, self->alpha);
    }
out:
    return status;
}

/* Only the linear kernel depends on the origin of the inputs. */
static double constant_for_user(const dual_system *self)
{
    double b = self->frame->origin + self->b;
    for (size_t j = 0; self->kernel == &lsm_linear && j < self->x.columns; j++) {
        b -= self->frame->input[j].mean / lsm_square(self->bandwidth[j]) *
             lsm_dot(self->x.rows, lsm_column(self->x, j), self->alpha);
    }
    return b;
}

lissom_status lissom_model_dual(const lissom_model *model, const lissom_data *data,
                                const lissom_options *options, double *alpha, double *b,
                                lissom_error *error)
{
    lissom_status status = LISSOM_OK;
    lsm_call call = lsm_model_call(model, options, error);
    const lsm_job *job = &call.job;
    lissom_result *residuals = NULL;
    dual_system system = {0};
    double spread = 0;

    if (model->groups != NULL || model->automatic || model->spec.smoother != &lsm_lssvm) {
        LSM_TRY(lsm_fail(error, LISSOM_ERROR_USAGE,
                         "only one fit of the smoother lssvm has alpha and b"));
    }
    LSM_TRY(lsm_model_check_rows(job, &model->frame, data));
    LSM_TRY(lissom_model_residuals(model, data, options, &residuals, error));
    LSM_TRY(gather(job, model, data, residuals, &system));
    LSM_TRY(find_constant(job, &system, &spread));
    if (spread > TOLERANCE * model->frame.unit && system.x.rows <= LSM_EXACT_POINTS) {
        LSM_TRY(solve_densely(job, &system));
    }
    lsm_fill(data->rows, 0, alpha);
    for (size_t i = 0; i < system.x.rows; i++) {
        alpha[system.row[i]] = system.alpha[i] / system.peak;
    }
    *b = constant_for_user(&system);
out:
    lissom_result_free(residuals);
    lsm_pool_free(&system.pool);
    return lsm_call_end(&call, status);
}
