/*
 * LS-SVM on the whole kernel matrix.
 *
 * With D the roots of the points' weights, M = I + gamma D K D, Z = M^-1, o = D 1 and
 * C = Z - Z o o' Z / (o' Z o), the whitened residuals are C u and the smoother matrix is I - C.
 */
#include "base/vector.h"
#include "smoother/lssvm/paths.h"

#include <string.h>

enum { PANEL = 64, FEW_POINTS = 1000 };

typedef struct dense {
    lsm_fit fit;
    lsm_pool pool;
    const lsm_kernel *kernel;
    lsm_matrix factor; /* of M */
    lsm_matrix
        residuals;      /* C or, for a fit that only serves a band, an even sample of its columns */
    double *mean_row;   /* Z o / (o' Z o), whose product with u is the intercept */
    double *solved_one; /* L^-1 o, with L the factor */
    double *errors;     /* C u */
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

/* The derivatives' sums over the entries of M, a panel of columns a task. */
typedef struct changing {
    const dense *fit;
    lsm_matrix traces; /* of C dM, a column a task */
    lsm_matrix moved;  /* dM e, a column a point */
} changing;

static lissom_status change_panel(const lsm_job *job, void *context, size_t task)
{
    lissom_status status = LISSOM_OK;
    const changing *work = context;
    const dense *self = work->fit;
    const lsm_summary *summary = self->fit.summary;
    const size_t size = summary->points;
    lsm_pool pool = {0};
    double *weights = LSM_NEW(&pool, double, size);

    LSM_TRY(lsm_pool_check(&pool, job));
    LSM_TRY(lsm_job_report(job, "tuning"));
    for (size_t k = task * PANEL; k < lsm_min(size, (task + 1) * PANEL); k++) {
        const lsm_change changes[] = {
            {self->fit.setting.gamma * summary->one[k], weights, lsm_column(work->traces, task)},
            {summary->one[k], self->alpha, lsm_column(work->moved, k)}};
        for (size_t i = 0; i < size; i++) {
            weights[i] = summary->one[i] * LSM_AT(self->residuals, i, k);
        }
        lsm_kernel_changes(self->kernel, self->fit.setting.bandwidth, summary->nodes,
                           summary->nodes, k, 2, changes);
    }
out:
    lsm_pool_free(&pool);
    return status;
}

static lissom_status reml_derivatives(const lsm_job *job, const lsm_fit *fit, lsm_derivatives *out)
{
    lissom_status status = LISSOM_OK;
    const dense *self = (const dense *)fit;
    const lsm_summary *summary = fit->summary;
    const size_t size = summary->points, inputs = summary->nodes.columns;
    const size_t tasks = lsm_pieces(size, PANEL);
    double pulls[LISSOM_MAX_INPUTS + 1];
    lsm_pool pool = {0};
    changing work = {self, lsm_matrix_new(&pool, inputs, tasks),
                     lsm_matrix_new(&pool, inputs + 1, size)};
    const lsm_matrix projected = lsm_matrix_new(&pool, size, inputs + 1);

    LSM_TRY(lsm_pool_check(&pool, job));
    LSM_TRY(lsm_job_for(job, tasks, change_panel, &work));
    for (size_t task = 0; task < tasks; task++) {
        lsm_add_scaled(inputs, 1, lsm_column(work.traces, task), out->gradient);
    }
    /* For gamma, dM = M - I. */
    out->gradient[inputs] = fit->df - 1;
    for (size_t k = 0; k < size; k++) {
        LSM_AT(work.moved, inputs, k) =
            summary->response[k] - self->intercept * summary->one[k] - self->errors[k];
    }
    lsm_multiply(job, 1, self->residuals, LSM_AS_IS, work.moved, LSM_TRANSPOSED, 0, projected);
    lsm_multiply(job, 1, work.moved, LSM_AS_IS, projected, LSM_AS_IS, 0, out->information);
    lsm_apply(1, work.moved, LSM_AS_IS, self->errors, 0, pulls);
    lsm_lssvm_inform(fit, pulls, out);
out:
    lsm_pool_free(&pool);
    return status;
}

static lissom_status finish(const lsm_job *job, lsm_fit *fit)
{
    const lsm_matrix c = ((const dense *)fit)->residuals;
    (void)job;
    fit->span_size = c.rows;
    fit->df_squared =
        2 * fit->df - (double)c.rows +
        (double)c.rows / (double)c.columns * lsm_dot(c.rows * c.columns, c.values, c.values);
    return LISSOM_OK;
}

/* The kernel between the nodes and the points, and unless `values` is NULL the fit there. */
static void reach(const lsm_job *job, const dense *self, lsm_matrix points, int slope, lsm_matrix k,
                  double *values)
{
    lsm_kernel_matrix(job, self->kernel, self->fit.setting.bandwidth, self->fit.summary->nodes,
                      points, slope, k);
    if (values != NULL) {
        lsm_fill(points.rows, slope == LSM_NO_SLOPE ? self->intercept : 0, values);
        lsm_apply(1, k, LSM_TRANSPOSED, self->alpha, 1, values);
    }
}

/* Replace k by L^-1 D k, and unless `variance` is NULL find the posterior's. */
static lissom_status explain(const lsm_job *job, const dense *self, lsm_matrix points, int slope,
                             lsm_matrix k, double *unmet, double *variance)
{
    lissom_status status = LISSOM_OK;
    const lsm_setting *setting = &self->fit.setting;

    LSM_TRY(lsm_summary_whiten(job, self->fit.summary, LSM_AS_IS, 0, k));
    lsm_solve_left(job, self->factor, LSM_AS_IS, k);
    for (size_t i = 0; i < points.rows; i++) {
        const double *z = lsm_column(k, i);
        unmet[i] = (slope == LSM_NO_SLOPE) - setting->gamma * lsm_dot(k.rows, z, self->solved_one);
        if (variance != NULL) {
            const double prior =
                lsm_kernel_variance(self->kernel, setting->bandwidth, points, i, slope);
            variance[i] = setting->gamma * fmax(0, prior - setting->gamma * lsm_dot(k.rows, z, z)) +
                          lsm_square(unmet[i]) / self->precision;
        }
    }
out:
    return status;
}

static lissom_status posterior_variance(const lsm_job *job, const lsm_fit *fit, lsm_matrix points,
                                        int slope, double *values, double *variance)
{
    lissom_status status = LISSOM_OK;
    const dense *self = (const dense *)fit;
    lsm_pool pool = {0};
    const lsm_matrix k = lsm_matrix_new(&pool, fit->summary->points, points.rows);
    double *unmet = LSM_NEW(&pool, double, points.rows);

    LSM_TRY(lsm_pool_check(&pool, job));
    reach(job, self, points, slope, k, values);
    LSM_TRY(explain(job, self, points, slope, k, unmet, variance));
out:
    lsm_pool_free(&pool);
    return status;
}

static lissom_status evaluate(const lsm_job *job, const lsm_fit *fit, lsm_matrix points, int slope,
                              const lsm_evaluation *out)
{
    lissom_status status = LISSOM_OK;
    const dense *self = (const dense *)fit;
    const lsm_summary *summary = fit->summary;
    const size_t size = summary->points;
    const bool has_rows = out->rows.values != NULL;
    lsm_pool pool = {0};
    const lsm_matrix k = has_rows ? out->rows : lsm_matrix_new(&pool, size, points.rows);
    double *unmet = LSM_NEW(&pool, double, points.rows);

    LSM_TRY(lsm_pool_check(&pool, job));
    reach(job, self, points, slope, k, out->values);
    if (!has_rows) {
        goto out;
    }
    LSM_TRY(explain(job, self, points, slope, k, unmet, out->doubt));
    lsm_solve_left(job, self->factor, LSM_TRANSPOSED, k);
    for (size_t i = 0; i < points.rows; i++) {
        double *row = lsm_column(k, i);
        lsm_scale(size, fit->setting.gamma, row);
        lsm_add_scaled(size, unmet[i], self->mean_row, row);
        if (out->doubt != NULL) {
            out->doubt[i] = fmax(0, out->doubt[i] - lsm_dot(size, row, row));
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
                                        .reml_derivatives = reml_derivatives,
                                        .finish = finish,
                                        .evaluate = evaluate,
                                        .variance = posterior_variance};

static lissom_status fill_panel(const lsm_job *job, void *context, size_t task)
{
    const dense *self = context;
    const lsm_summary *summary = self->fit.summary;
    const size_t first = task * PANEL, rows = summary->points - first;
    const lsm_matrix m = lsm_block(self->factor, first, first, rows, lsm_min(PANEL, rows));
    const double *one = summary->one + first;

    lsm_kernel_matrix(job, self->kernel, self->fit.setting.bandwidth,
                      lsm_rows(summary->nodes, first, rows),
                      lsm_rows(summary->nodes, first, m.columns), LSM_NO_SLOPE, m);
    for (size_t k = 0; k < m.columns; k++) {
        const double scale = self->fit.setting.gamma * one[k];
        for (size_t i = k; i < rows; i++) {
            LSM_AT(m, i, k) *= scale * one[i];
        }
        LSM_AT(m, k, k) += 1;
    }
    return lsm_job_report(job, "fitting");
}

/* The point that column k of `residuals` belongs to. */
static size_t point_of(lsm_matrix c, size_t k)
{
    return (2 * k + 1) * c.rows / (2 * c.columns);
}

static lissom_status find_residuals(const lsm_job *job, dense *self)
{
    lissom_status status = LISSOM_OK;
    const lsm_matrix c = self->residuals;
    double trace = 0;

    if (c.columns == c.rows) {
        LSM_TRY(lsm_cholesky_inverse_large(job, self->factor, c));
    } else {
        for (size_t k = 0; k < c.columns; k++) {
            LSM_AT(c, point_of(c, k), k) = 1;
        }
        lsm_solve_left(job, self->factor, LSM_AS_IS, c);
        lsm_solve_left(job, self->factor, LSM_TRANSPOSED, c);
    }
    for (size_t k = 0; k < c.columns; k++) {
        lsm_add_scaled(c.rows, -self->precision * self->mean_row[point_of(c, k)], self->mean_row,
                       lsm_column(c, k));
        trace += LSM_AT(c, point_of(c, k), k);
    }
    self->fit.df = (double)c.rows - trace * (double)c.rows / (double)c.columns;
out:
    return status;
}

static lissom_status solve(const lsm_job *job, dense *self, lsm_matrix sides)
{
    lissom_status status = LISSOM_OK;
    lsm_fit *fit = &self->fit;
    const lsm_summary *summary = fit->summary;
    const size_t size = summary->points;

    memcpy(self->mean_row, summary->one, size * sizeof(double));
    memcpy(self->errors, summary->response, size * sizeof(double));
    lsm_solve_left(job, self->factor, LSM_AS_IS, sides);
    memcpy(self->solved_one, self->mean_row, size * sizeof(double));
    self->precision = lsm_dot(size, self->mean_row, self->mean_row);
    self->intercept = lsm_dot(size, self->mean_row, self->errors) / self->precision;
    lsm_add_scaled(size, -self->intercept, self->mean_row, self->errors);
    fit->penalised = summary->leftover + lsm_dot(size, self->errors, self->errors);
    lsm_solve_left(job, self->factor, LSM_TRANSPOSED, sides);
    lsm_scale(size, 1 / self->precision, self->mean_row);
    fit->rss = summary->leftover + lsm_dot(size, self->errors, self->errors);

    fit->log_det = log(self->precision / summary->weight);
    for (size_t k = 0; k < size; k++) {
        self->alpha[k] = fit->setting.gamma * summary->one[k] * self->errors[k];
        fit->log_det += 2 * log(LSM_AT(self->factor, k, k));
    }
    LSM_TRY(find_residuals(job, self));
out:
    return status;
}

lissom_status lsm_lssvm_open_dense(const lsm_job *job, const lsm_kernel *kernel,
                                   const lsm_summary *summary, const lsm_setting *setting,
                                   lsm_accuracy accuracy, lsm_fit **fit)
{
    lissom_status status = LISSOM_OK;
    const size_t size = summary->points;
    dense *self = LSM_NEW_OWNER(dense);
    bool definite = false;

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
    self->residuals = lsm_matrix_new(&self->pool, size,
                                     accuracy == LSM_FOR_BAND && size > FEW_POINTS ? PANEL : size);
    self->alpha = LSM_NEW(&self->pool, double, size);
    self->solved_one = LSM_NEW(&self->pool, double, size);
    const lsm_matrix sides = lsm_matrix_new(&self->pool, size, 2);
    LSM_TRY(lsm_pool_check(&self->pool, job));
    self->mean_row = lsm_column(sides, 0);
    self->errors = lsm_column(sides, 1);
    LSM_TRY(lsm_job_for(job, lsm_pieces(size, PANEL), fill_panel, self));
    LSM_TRY(lsm_cholesky_large(job, self->factor, &definite));
    LSM_TRY(definite ? solve(job, self, sides) : LISSOM_OK);
out:
    return status;
}
