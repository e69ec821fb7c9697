#include "band/freedom.h"

#include "base/vector.h"

enum { EXACT_NODES = 512 };

/*
 * The traces of L^3 and L^4 are taken to follow the power law through those of L and L^2, as they
 * do for a projection and for a Gaussian filter. They are a small part of tr(M^2) when df is of n.
 */
static double from_traces(const lsm_fit *fit)
{
    const double rows = fit->summary->rows, taken = 2 * fit->df - fit->df_squared;
    const double ratio = fmin(1, fit->df_squared / fit->df);
    const double squares = fit->df * (4 * ratio - 4 * pow(ratio, log2(3)) + ratio * ratio);
    return fmin(rows, lsm_square(rows - taken) / (rows - 2 * taken + fmin(squares, taken)));
}

/* Column k of `rows` becomes R l(x, .) at point k. */
static lissom_status whitened_rows(const lsm_job *job, const lsm_fit *fit, lsm_matrix points,
                                   lsm_matrix rows)
{
    lissom_status status = LISSOM_OK;
    const bool spanned = fit->methods->span != NULL;
    lsm_pool pool = {0};
    const lsm_matrix own = spanned ? lsm_matrix_new(&pool, fit->span_size, points.rows) : rows;
    const lsm_matrix span = lsm_matrix_new(&pool, rows.rows, spanned ? fit->span_size : 0);

    LSM_TRY(lsm_pool_check(&pool, job));
    LSM_TRY(fit->methods->evaluate(job, fit, points, LSM_NO_SLOPE, &(lsm_evaluation){.rows = own}));
    if (spanned) {
        LSM_TRY(fit->methods->span(job, fit, 0, span));
        lsm_multiply(job, 1, span, LSM_AS_IS, own, LSM_AS_IS, 0, rows);
    }
    LSM_TRY(lsm_summary_whiten(job, fit->summary, LSM_AS_IS, 0, rows));
out:
    lsm_pool_free(&pool);
    return status;
}

/* From M at all the nodes or, when there are more and all are points, at an even sample of them. */
static lissom_status from_rows(const lsm_job *job, const lsm_fit *fit, double *nu)
{
    lissom_status status = LISSOM_OK;
    const lsm_summary *summary = fit->summary;
    const size_t nodes = summary->nodes.rows, count = lsm_min(nodes, EXACT_NODES);
    size_t chosen[EXACT_NODES];
    lsm_pool pool = {0};
    const lsm_matrix points = lsm_matrix_new(&pool, count, summary->nodes.columns);
    const lsm_matrix rows = lsm_matrix_new(&pool, nodes, count);
    const lsm_matrix residuals = lsm_matrix_new(&pool, count, nodes);
    const lsm_matrix m = lsm_matrix_new(&pool, count, count);
    double trace = 0, diagonal = 0, beside = 0;

    LSM_TRY(lsm_pool_check(&pool, job));
    for (size_t k = 0; k < count; k++) {
        chosen[k] = (2 * k + 1) * nodes / (2 * count);
    }
    lsm_pick_rows(summary->nodes, chosen, points);
    LSM_TRY(whitened_rows(job, fit, points, rows));
    for (size_t k = 0; count < nodes && k < count; k++) {
        lsm_scale(nodes, summary->one[chosen[k]], lsm_column(rows, k));
    }
    lsm_transpose(rows, residuals);
    if (count == nodes) {
        LSM_TRY(lsm_summary_whiten(job, summary, LSM_AS_IS, 0, residuals));
    }
    for (size_t k = 0; k < count; k++) {
        LSM_AT(residuals, k, chosen[k]) -= 1;
    }
    lsm_add_square(job, 1, residuals, LSM_AS_IS, m);
    for (size_t k = 0; k < count; k++) {
        const double *column = &LSM_AT(m, k, k);
        trace += column[0];
        diagonal += lsm_square(column[0]);
        beside += 2 * lsm_dot(count - k - 1, column + 1, column + 1);
    }
    /* On what the summary leaves over, M is the identity. */
    const double rest = summary->rows - (double)nodes, share = (double)nodes / (double)count;
    const double pairs = (double)(nodes - 1) / (double)lsm_max(count - 1, 1);
    *nu = lsm_square(rest + share * trace) / (rest + share * (diagonal + pairs * beside));
out:
    lsm_pool_free(&pool);
    return status;
}

lissom_status lsm_residual_freedom(const lsm_job *job, const lsm_fit *fit, double *nu)
{
    const lsm_summary *summary = fit->summary;
    const bool rough = summary->points == summary->nodes.rows && fit->df > summary->rows / 4;
    if (summary->nodes.rows <= EXACT_NODES || rough) {
        return from_rows(job, fit, nu);
    }
    *nu = from_traces(fit);
    return LISSOM_OK;
}
