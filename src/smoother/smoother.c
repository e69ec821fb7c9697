#include "smoother/smoother.h"

#include "smoother/average/member.h"

#include <math.h>
#include <string.h>

enum { SPAN_NODES = 512 };

static const lsm_smoother *const smoothers[] = {&lsm_lssvm,      &lsm_spline,
                                                &lsm_average,    &lsm_nadaraya_watson,
                                                &lsm_local_poly, &lsm_priestley_chao};

const lsm_smoother *lsm_smoother_find(const char *name)
{
    for (size_t i = 0; i < sizeof smoothers / sizeof smoothers[0]; i++) {
        if (strcmp(smoothers[i]->name, name) == 0) {
            return smoothers[i];
        }
    }
    return NULL;
}

void lsm_fit_close(lsm_fit *self)
{
    if (self != NULL) {
        self->methods->close(self);
    }
}

lissom_status lsm_fit_solve(const lsm_job *job, const lsm_spec *spec, lsm_store *store,
                            const lsm_setting *setting, lsm_accuracy accuracy, lsm_fit **fit)
{
    lissom_status status = LISSOM_OK;
    LSM_TRY(spec->smoother->open(job, spec, store, setting, accuracy, fit));
    /* A fit that is only a means may move its gamma, further each way in turn, until it solves. */
    for (int k = 1; k <= 12 && !isfinite((*fit)->rss) && accuracy != LSM_EXACT &&
                    (*fit)->methods->set_gamma != NULL;
         k++) {
        (*fit)->methods->set_gamma(*fit, setting->gamma * pow(10, k % 2 == 1 ? -k : k), true);
    }
    if (!isfinite((*fit)->rss)) {
        LSM_TRY(lsm_fail(job->error, LISSOM_ERROR_NUMERIC,
                         "the %s system is singular at these parameters: lower gamma",
                         spec->smoother->title));
    }
    LSM_TRY((*fit)->methods->finish(job, *fit));
out:
    return status;
}

double lsm_fit_sigma(const lsm_fit *self)
{
    return sqrt(self->rss / fmax(1e-12, self->summary->rows - 2 * self->df + self->df_squared));
}

typedef struct valuation {
    const lsm_fit *fit;
    lsm_matrix points;
    int slope;
    double *values;
    size_t batch;
} valuation;

static lissom_status evaluate_batch(const lsm_job *job, void *context, size_t index)
{
    lissom_status status = LISSOM_OK;
    const valuation *self = context;
    const size_t first = index * self->batch;
    const lsm_matrix points =
        lsm_rows(self->points, first, lsm_min(self->batch, self->points.rows - first));

    LSM_TRY(lsm_job_report(job, "evaluating"));
    LSM_TRY(self->fit->methods->evaluate(job, self->fit, points, self->slope,
                                         &(lsm_evaluation){.values = self->values + first}));
out:
    return status;
}

lissom_status lsm_fit_values(const lsm_job *job, const lsm_fit *self, lsm_matrix points, int slope,
                             double *values)
{
    valuation work = {self, points, slope, values, lsm_batch_points(self->span_size)};
    return lsm_job_count(job, "evaluating", lsm_pieces(points.rows, work.batch), evaluate_batch,
                         &work);
}

lissom_status lsm_fit_rows(const lsm_job *job, const lsm_fit *fit, lsm_matrix points,
                           double *values, lsm_matrix rows)
{
    lissom_status status = LISSOM_OK;
    const bool spanned = fit->methods->span != NULL;
    lsm_pool pool = {0};
    const lsm_evaluation found = {
        .values = values,
        .rows = spanned ? lsm_matrix_new(&pool, fit->span_size, points.rows) : rows};
    const lsm_matrix room = lsm_matrix_new(&pool, spanned ? SPAN_NODES : 0, fit->span_size);

    LSM_TRY(lsm_pool_check(&pool, job));
    LSM_TRY(fit->methods->evaluate(job, fit, points, LSM_NO_SLOPE, &found));
    for (size_t first = 0; spanned && first < rows.rows; first += SPAN_NODES) {
        const lsm_matrix span = lsm_rows(room, 0, lsm_min(SPAN_NODES, rows.rows - first));
        LSM_TRY(fit->methods->span(job, fit, first, span));
        lsm_multiply(job, 1, span, LSM_AS_IS, found.rows, LSM_AS_IS, 0,
                     lsm_rows(rows, first, span.rows));
    }
out:
    lsm_pool_free(&pool);
    return status;
}
