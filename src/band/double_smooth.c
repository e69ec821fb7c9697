/*
 * Double smoothing (section 6 of the StatLSSVM paper): bias(x) = l(x) . p(X) - p(x), with p an
 * LS-SVM of fourth order, tuned on its own. The corrected estimate has the rows l(x) (I - P) +
 * p(x).
 */
#include "band/bias.h"
#include "base/vector.h"

typedef struct corrected {
    lsm_process process;
    const lsm_fit *fit, *reference; /* on one summary */
    lsm_colour colour;
    lsm_matrix fit_span, reference_span; /* at the nodes, whitened; empty for a fit without one */
    lsm_matrix reference_rows;           /* P, from whitened nodes to the reference's rows */
} corrected;

static lissom_status whiten_span(const lsm_job *job, lsm_pool *pool, const lsm_fit *fit,
                                 lsm_matrix *span)
{
    lissom_status status = LISSOM_OK;
    if (fit->methods->span != NULL) {
        *span = lsm_matrix_new(pool, fit->summary->nodes.rows, fit->span_size);
        LSM_TRY(lsm_pool_check(pool, job));
        LSM_TRY(fit->methods->span(job, fit, 0, *span));
        LSM_TRY(lsm_summary_whiten(job, fit->summary, LSM_AS_IS, 0, *span));
    }
out:
    return status;
}

/* white += the fit's rows on the whitened nodes. `rows` may be overwritten. */
static lissom_status add_rows(const lsm_job *job, const lsm_fit *fit, lsm_matrix span,
                              lsm_matrix rows, lsm_matrix white)
{
    lissom_status status = LISSOM_OK;
    if (span.values != NULL) {
        lsm_multiply(job, 1, span, LSM_AS_IS, rows, LSM_AS_IS, 1, white);
        return LISSOM_OK;
    }
    LSM_TRY(lsm_summary_whiten(job, fit->summary, LSM_AS_IS, 0, rows));
    for (size_t i = 0; i < rows.columns; i++) {
        lsm_add_scaled(rows.rows, 1, lsm_column(rows, i), lsm_column(white, i));
    }
out:
    return status;
}

static lissom_status evaluate(const lsm_job *job, const lsm_process *process, lsm_matrix points,
                              int slope, const lsm_errors *out)
{
    lissom_status status = LISSOM_OK;
    const corrected *self = (const corrected *)process;
    const lsm_fit *fit = self->fit, *reference = self->reference;
    lsm_pool pool = {0};
    const lsm_evaluation own = {.rows = lsm_matrix_new(&pool, fit->span_size, points.rows)};
    const lsm_evaluation other = {.rows = lsm_matrix_new(&pool, reference->span_size, points.rows),
                                  .doubt = out->doubt};

    LSM_TRY(lsm_pool_check(&pool, job));
    LSM_TRY(fit->methods->evaluate(job, fit, points, slope, &own));
    LSM_TRY(reference->methods->evaluate(job, reference, points, slope, &other));
    for (size_t i = 0; i < points.rows; i++) {
        lsm_fill(process->size, 0, lsm_column(out->factor, i));
    }
    LSM_TRY(add_rows(job, fit, self->fit_span, own.rows, out->factor));
    lsm_multiply(job, -1, self->reference_rows, LSM_TRANSPOSED, out->factor, LSM_AS_IS, 1,
                 other.rows);
    LSM_TRY(add_rows(job, reference, self->reference_span, other.rows, out->factor));
    if (out->centre != NULL) {
        lsm_apply(1, out->factor, LSM_TRANSPOSED, fit->summary->response, 0, out->centre);
    }
    LSM_TRY(lsm_colour_apply(job, &self->colour, fit->summary, 0, out->factor));
    lsm_colour_doubt(&self->colour, points, out->doubt);
out:
    lsm_pool_free(&pool);
    return status;
}

/* Both fits are solved on one summary: the fit's own if it has no cells, or else the finest. */
static lissom_status solve_both(const lsm_job *job, const lsm_estimate *estimate,
                                lsm_footing *footing)
{
    lissom_status status = LISSOM_OK;
    static const lsm_spec fourth = {.smoother = &lsm_lssvm, .kernel = "gauss4", .degree = -1};
    const lsm_summary *summary = estimate->fit->summary;
    const lsm_tuning tuning = {.spec = &fourth,
                               .scoring = {.criterion = &lsm_reml, .store = estimate->store},
                               .tune_bandwidths = true,
                               .tune_gamma = true};
    lsm_candidate best = {0};

    if (summary->tally->grain.form == LSM_AXES) {
        LSM_TRY(lsm_store_axes(job, estimate->store, (double[LISSOM_MAX_INPUTS]){0}, &summary));
    } else if (summary->points < summary->nodes.rows) {
        LSM_TRY(lsm_store_summary(job, estimate->store, (double[]){1e-12, 1e-12, 1e-12}, &summary));
    }
    LSM_TRY(lsm_tune(job, &tuning, &best));
    LSM_TRY(lsm_store_single(job, lsm_store_frame(estimate->store), summary, &footing->store));
    LSM_TRY(lsm_fit_solve(job, estimate->spec, footing->store, &estimate->fit->setting, LSM_EXACT,
                          &footing->fits[0]));
    LSM_TRY(lsm_fit_solve(job, &fourth, footing->store, &best.setting, LSM_FOR_BAND,
                          &footing->fits[1]));
out:
    return status;
}

static lissom_status prepare(const lsm_job *job, const lsm_estimate *estimate, int slope,
                             lsm_footing *footing)
{
    lissom_status status = LISSOM_OK;
    corrected *self = LSM_NEW(&footing->pool, corrected, 1);
    lsm_pool pool = {0};

    (void)slope;
    LSM_TRY(lsm_pool_check(&footing->pool, job));
    LSM_TRY(solve_both(job, estimate, footing));
    const lsm_fit *fit = footing->fits[0], *reference = footing->fits[1];
    const lsm_summary *summary = fit->summary;
    const size_t nodes = summary->nodes.rows;
    const lsm_evaluation at_nodes = {.rows = lsm_matrix_new(&pool, reference->span_size, nodes)};

    *self =
        (corrected){.fit = fit, .reference = reference, .colour = lsm_textbook_colour(estimate)};
    self->process = (lsm_process){.evaluate = evaluate,
                                  .size = nodes,
                                  .df = fmax(fit->df, reference->df),
                                  .additive = fit->additive,
                                  .nu = self->colour.nu,
                                  .summary = summary};
    self->reference_rows = lsm_matrix_new(&footing->pool, nodes, reference->span_size);
    LSM_TRY(lsm_pool_check(&pool, job));
    LSM_TRY(lsm_pool_check(&footing->pool, job));
    LSM_TRY(whiten_span(job, &footing->pool, fit, &self->fit_span));
    LSM_TRY(whiten_span(job, &footing->pool, reference, &self->reference_span));
    LSM_TRY(reference->methods->evaluate(job, reference, summary->nodes, LSM_NO_SLOPE, &at_nodes));
    lsm_transpose(at_nodes.rows, self->reference_rows);
    LSM_TRY(lsm_summary_whiten(job, summary, LSM_AS_IS, 0, self->reference_rows));
    footing->process = &self->process;
out:
    lsm_pool_free(&pool);
    return status;
}

const lsm_bias lsm_double_smooth = {"double-smooth", "corrected for bias by double smoothing",
                                    prepare};
