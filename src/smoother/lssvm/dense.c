/*
 * LS-SVM on the whole kernel matrix.
 *
 * With D the roots of the points' weights, M = I + gamma D K D, Z = M^-1, o = D 1 and
 * C = Z - Z o o' Z / (o' Z o), the whitened residuals are C u and the smoother matrix is I - C.
 */
#include "base/vector.h"
#include "smoother/lssvm/paths.h"

#include <string.h>

typedef struct dense {
    lsm_fit fit;
    lsm_pool pool;
    const lsm_kernel *kernel;
    lsm_matrix factor;    /* of M */
    lsm_matrix residuals; /* C */
    double *mean_row;     /* Z o / (o' Z o), whose product with u is the intercept */
    double *errors;       /* C u */
    double *alpha;
    double precision; /* o' Z o */
    double intercept;
} dense;

static void close_fit(lsm_fit *fit)
{
    lsm_pool_free_owner(&((dense *)fit)->pool);
}

static lissom_status at_nodes(const lsm_job *job, lsm_fit *fit, double *fitted, double *leverage)
{
    const dense *self = (const dense *)fit;
    const lsm_summary *summary = fit->summary;
    (void)job;
    for (size_t i = 0; i < summary->points; i++) {
        fitted[i] = (summary->response[i] - self->errors[i]) / summary->one[i];
        leverage[i] = (1 - LSM_AT(self->residuals, i, i)) / lsm_square(summary->one[i]);
    }
    return LISSOM_OK;
}

enum { GRADIENT_COLUMNS = 128 };

typedef struct gradient_sums {
    const dense *fit;
    double per_variance;
    lsm_matrix sums; /* a column a task */
} gradient_sums;

LSM_VECTORISED static double weighted_spread(size_t count, const double *weights, const double *x,
                                             double centre)
{
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < count; i++) {
        sum += weights[i] * lsm_square(x[i] - centre);
    }
    return sum;
}

/* The score moves by the sum of (C - e e' / sigma^2) times the change of M, entry by entry. */
static lissom_status add_gradient(const lsm_job *job, void *context, size_t task)
{
    lissom_status status = LISSOM_OK;
    const gradient_sums *work = context;
    const dense *self = work->fit;
    const lsm_summary *summary = self->fit.summary;
    const size_t size = summary->points, inputs = summary->nodes.columns;
    lsm_pool pool = {0};
    double *pull = LSM_NEW(&pool, double, size);

    LSM_TRY(lsm_pool_check(&pool, job));
    for (size_t k = task * GRADIENT_COLUMNS; k < lsm_min(size, (task + 1) * GRADIENT_COLUMNS);
         k++) {
        const lsm_matrix below = lsm_rows(summary->nodes, k, size - k);
        const double *c = &LSM_AT(self->residuals, k, k), *e = self->errors + k;
        lsm_squared_distances(below, below, 0, self->fit.setting.bandwidth, pull);
        self->kernel->derivative(inputs, below.rows, pull);
        for (size_t i = 0; i < below.rows; i++) {
            pull[i] *= summary->one[k + i] * (c[i] - e[i] * e[0] * work->per_variance);
        }
        for (size_t j = 0; j < inputs; j++) {
            const double *x = lsm_column(below, j);
            LSM_AT(work->sums, j, task) +=
                summary->one[k] * weighted_spread(below.rows, pull, x, x[0]);
        }
    }
out:
    lsm_pool_free(&pool);
    return status;
}

static lissom_status reml_gradient(const lsm_job *job, lsm_fit *fit, double *gradient)
{
    lissom_status status = LISSOM_OK;
    const size_t inputs = fit->summary->nodes.columns;
    const size_t tasks = lsm_pieces(fit->summary->points, GRADIENT_COLUMNS);
    lsm_pool pool = {0};
    gradient_sums work = {(const dense *)fit,
                          (fit->summary->rows - 1) / fmax(fit->penalised, 1e-300),
                          lsm_matrix_new(&pool, inputs, tasks)};

    LSM_TRY(lsm_pool_check(&pool, job));
    LSM_TRY(lsm_job_for(job, tasks, add_gradient, &work));
    for (size_t j = 0; j < inputs; j++) {
        gradient[j] = 0;
        for (size_t task = 0; task < tasks; task++) {
            gradient[j] += LSM_AT(work.sums, j, task);
        }
        gradient[j] *= -4 * fit->setting.gamma / lsm_square(fit->setting.bandwidth[j]);
    }
    gradient[inputs] = fit->df - 1 - (fit->penalised - fit->rss) * work.per_variance;
out:
    lsm_pool_free(&pool);
    return status;
}

static lissom_status finish(const lsm_job *job, lsm_fit *fit)
{
    const lsm_matrix c = ((const dense *)fit)->residuals;
    (void)job;
    fit->span_size = c.rows;
    fit->df_squared = 2 * fit->df - (double)c.rows + lsm_dot(c.rows * c.rows, c.values, c.values);
    return LISSOM_OK;
}

static lissom_status evaluate(const lsm_job *job, const lsm_fit *fit, lsm_matrix points, int slope,
                              const lsm_evaluation *out)
{
    lissom_status status = LISSOM_OK;
    const dense *self = (const dense *)fit;
    const lsm_summary *summary = fit->summary;
    const size_t size = summary->points;
    const double gamma = fit->setting.gamma, constant = slope == LSM_NO_SLOPE ? 1 : 0;
    lsm_pool pool = {0};
    const lsm_matrix k = lsm_matrix_new(&pool, size, points.rows);

    LSM_TRY(lsm_pool_check(&pool, job));
    lsm_kernel_matrix(job, self->kernel, fit->setting.bandwidth, summary->nodes, points, slope, k);
    if (out->values != NULL) {
        lsm_fill(points.rows, constant * self->intercept, out->values);
        lsm_apply(1, k, LSM_TRANSPOSED, self->alpha, 1, out->values);
    }
    if (out->rows.values == NULL) {
        goto out;
    }
    LSM_TRY(lsm_summary_whiten(job, summary, LSM_AS_IS, 0, k));
    lsm_copy(k, out->rows);
    lsm_solve_left(job, self->factor, LSM_AS_IS, out->rows);
    lsm_solve_left(job, self->factor, LSM_TRANSPOSED, out->rows);
    for (size_t i = 0; i < points.rows; i++) {
        double *row = lsm_column(out->rows, i);
        lsm_scale(size, gamma, row);
        const double explained = lsm_dot(size, row, lsm_column(k, i));
        const double unmet = constant - lsm_dot(size, row, summary->one);
        lsm_add_scaled(size, unmet, self->mean_row, row);
        if (out->doubt != NULL) {
            const double prior =
                lsm_kernel_variance(self->kernel, fit->setting.bandwidth, points, i, slope);
            out->doubt[i] = fmax(0, gamma * (prior - explained) + unmet * unmet / self->precision -
                                        lsm_dot(size, row, row));
        }
        for (size_t node = 0; node < size; node++) {
            row[node] /= summary->one[node];
        }
    }
out:
    lsm_pool_free(&pool);
    return status;
}

static const lsm_fit_methods methods = {.close = close_fit,
                                        .at_nodes = at_nodes,
                                        .reml_gradient = reml_gradient,
                                        .finish = finish,
                                        .evaluate = evaluate};

static void fill_system(const lsm_job *job, const dense *self)
{
    const lsm_summary *summary = self->fit.summary;
    const lsm_matrix m = self->factor;
    lsm_kernel_matrix(job, self->kernel, self->fit.setting.bandwidth, summary->nodes,
                      summary->nodes, LSM_NO_SLOPE, m);
    for (size_t k = 0; k < m.columns; k++) {
        const double scale = self->fit.setting.gamma * summary->one[k];
        for (size_t i = k; i < m.rows; i++) {
            LSM_AT(m, i, k) *= scale * summary->one[i];
        }
        LSM_AT(m, k, k) += 1;
    }
}

static void solve(const lsm_job *job, dense *self, lsm_matrix sides)
{
    lsm_fit *fit = &self->fit;
    const lsm_summary *summary = fit->summary;
    const size_t size = summary->points;

    memcpy(self->mean_row, summary->one, size * sizeof(double));
    memcpy(self->errors, summary->response, size * sizeof(double));
    lsm_solve_left(job, self->factor, LSM_AS_IS, sides);
    self->precision = lsm_dot(size, self->mean_row, self->mean_row);
    self->intercept = lsm_dot(size, self->mean_row, self->errors) / self->precision;
    lsm_add_scaled(size, -self->intercept, self->mean_row, self->errors);
    fit->penalised = summary->leftover + lsm_dot(size, self->errors, self->errors);
    lsm_solve_left(job, self->factor, LSM_TRANSPOSED, sides);
    lsm_scale(size, 1 / self->precision, self->mean_row);
    fit->rss = summary->leftover + lsm_dot(size, self->errors, self->errors);

    lsm_cholesky_inverse(job, self->factor, self->residuals);
    fit->log_det = log(self->precision / summary->weight);
    fit->df = (double)size;
    for (size_t k = 0; k < size; k++) {
        lsm_add_scaled(size, -self->precision * self->mean_row[k], self->mean_row,
                       lsm_column(self->residuals, k));
        self->alpha[k] = fit->setting.gamma * summary->one[k] * self->errors[k];
        fit->log_det += 2 * log(LSM_AT(self->factor, k, k));
        fit->df -= LSM_AT(self->residuals, k, k);
    }
}

lissom_status lsm_lssvm_open_dense(const lsm_job *job, const lsm_kernel *kernel,
                                   const lsm_summary *summary, const lsm_setting *setting,
                                   lsm_fit **fit)
{
    lissom_status status = LISSOM_OK;
    const size_t size = summary->points;
    dense *self = LSM_NEW_OWNER(dense);

    *fit = (lsm_fit *)self;
    if (self == NULL) {
        return lsm_fail_memory(job->error);
    }
    self->fit = (lsm_fit){.methods = &methods,
                          .summary = summary,
                          .setting = *setting,
                          .rank = size,
                          .rss = INFINITY};
    self->kernel = kernel;
    self->factor = lsm_matrix_new(&self->pool, size, size);
    self->residuals = lsm_matrix_new(&self->pool, size, size);
    self->alpha = LSM_NEW(&self->pool, double, size);
    const lsm_matrix sides = lsm_matrix_new(&self->pool, size, 2);
    LSM_TRY(lsm_pool_check(&self->pool, job));
    LSM_TRY(lsm_job_report(job, "fitting"));
    self->mean_row = lsm_column(sides, 0);
    self->errors = lsm_column(sides, 1);
    fill_system(job, self);
    if (lsm_cholesky(job, self->factor)) {
        solve(job, self, sides);
    }
out:
    return status;
}
