/* Leave-one-out cross-validation: the mean of w (e / (1 - L_ii))^2, with no refit. */
#include "base/vector.h"
#include "sample/interpolate.h"
#include "tune/criterion.h"

/* Up to this many rows, a pass over them costs no more than the fit does. */
enum { FEW_ROWS = 5000 };

static double held_out(double squares, double leverage)
{
    return 1 - leverage > 1e-7 ? squares / lsm_square(1 - leverage) : INFINITY;
}

/*
 * Each point and each cell takes the mean leverage of its rows. That is exact for a point whose
 * rows weigh the same, and close for a cell, where leverages are small.
 */
static lissom_status sum_over_nodes(const lsm_job *job, const lsm_summary *summary,
                                    lsm_matrix at_nodes, double *sum)
{
    lissom_status status = LISSOM_OK;
    const lsm_tally *tally = summary->tally;
    double *errors = lsm_column(at_nodes, 0);
    const double *leverages = lsm_column(at_nodes, 1);

    LSM_TRY(lsm_summary_whiten(job, summary, LSM_AS_IS, 0, at_nodes));
    lsm_add_scaled(at_nodes.rows, -1, summary->response, errors);
    for (size_t i = 0; i < summary->points; i++) {
        const lsm_point *point = lsm_list_at(&tally->points, i);
        *sum += held_out(summary->scatter[i] + lsm_square(errors[i]),
                         summary->one[i] * leverages[i] / point->count);
    }
    for (size_t i = 0; i < tally->cells.count; i++) {
        const lsm_cell *cell = lsm_list_at(&tally->cells, i);
        const size_t size = summary->cell_size, first = summary->points + i * size;
        *sum += held_out(summary->scatter[summary->points + i] +
                             lsm_dot(size, errors + first, errors + first),
                         lsm_dot(size, summary->one + first, leverages + first) / cell->count);
    }
out:
    return status;
}

typedef struct row_sums {
    lsm_interpolant at_rows;
    double sums[LSM_MAX_PARTS];
} row_sums;

static lissom_status sum_block(const lsm_job *job, void *context, size_t part,
                               const lsm_rows_block *block, bool *enough)
{
    row_sums *self = context;
    double room[2 * LSM_BLOCK_ROWS], sum = 0;
    const lsm_matrix values = lsm_matrix_over(room, block->x.rows, 2);

    (void)job;
    (void)enough;
    lsm_interpolate(&self->at_rows, block->x, values);
    for (size_t i = 0; i < values.rows; i++) {
        sum += held_out(block->w[i] * lsm_square(block->y[i] - LSM_AT(values, i, 0)),
                        block->w[i] * LSM_AT(values, i, 1));
    }
    self->sums[part] += sum;
    return LISSOM_OK;
}

static lissom_status sum_over_rows(const lsm_job *job, const lsm_sample *sample,
                                   const lsm_summary *summary, lsm_matrix at_nodes, double *sum)
{
    lissom_status status = LISSOM_OK;
    row_sums work = {0};

    LSM_TRY(lsm_interpolant_build(job, summary, at_nodes, &work.at_rows));
    LSM_TRY(lsm_sample_visit(job, sample, sum_block, &work));
    for (size_t part = 0; part < LSM_MAX_PARTS; part++) {
        *sum += work.sums[part];
    }
out:
    lsm_interpolant_free(&work.at_rows);
    return status;
}

static lissom_status loo_score(const lsm_job *job, const lsm_scoring *scoring, lsm_fit *fit,
                               double *score)
{
    lissom_status status = LISSOM_OK;
    const lsm_summary *summary = fit->summary;
    const lsm_sample *sample = lsm_store_sample(scoring->store);
    const bool nodes_are_exact =
        summary->points == summary->nodes.rows &&
        (summary->rows == (double)summary->points || !lsm_store_frame(scoring->store)->weighted);
    lsm_pool pool = {0};
    const lsm_matrix at_nodes = lsm_matrix_new(&pool, summary->nodes.rows, 2);
    double sum = 0;

    LSM_TRY(lsm_pool_check(&pool, job));
    LSM_TRY(fit->methods->at_nodes(job, fit, lsm_column(at_nodes, 0), lsm_column(at_nodes, 1)));
    if (sample != NULL && !nodes_are_exact && summary->tally->grain.form != LSM_BINS &&
        (scoring->final || summary->tally->grain.form == LSM_AXES || summary->rows <= FEW_ROWS)) {
        LSM_TRY(sum_over_rows(job, sample, summary, at_nodes, &sum));
    } else {
        LSM_TRY(sum_over_nodes(job, summary, at_nodes, &sum));
    }
    *score = lsm_loss_score(summary->rows, sum / summary->rows);
out:
    lsm_pool_free(&pool);
    return status;
}

const lsm_criterion lsm_loo = {.name = "loo",
                               .title = "leave-one-out cross-validation",
                               .score = loo_score,
                               .value = lsm_loss_value};
