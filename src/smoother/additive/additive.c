#include "smoother/additive/additive.h"

#include "base/vector.h"
#include "smoother/lssvm/factored.h"
#include "smoother/lssvm/paths.h"

enum { TUNING_RANK = 1000, MAX_RANK = 3000 };

lissom_status lsm_additive_open(const lsm_job *job, const lsm_kernel *kernel, lsm_store *store,
                                const lsm_setting *setting, lsm_accuracy accuracy, lsm_fit **fit)
{
    lissom_status status = LISSOM_OK;
    const lsm_frame *frame = lsm_store_frame(store);
    const lsm_summary *summary = lsm_store_exact(store);
    const double strength = setting->gamma * (double)frame->rows;
    const double tolerance = accuracy == LSM_EXACT
                                 ? LSM_EXACT_TOLERANCE
                                 : lsm_clamp(0.01 / strength, LSM_EXACT_TOLERANCE, 1e-4);

    if (summary == NULL) {
        double width[LISSOM_MAX_INPUTS];
        for (size_t j = 0; j < frame->inputs; j++) {
            width[j] = lsm_lssvm_cell_share(kernel, 1, strength, accuracy) * setting->bandwidth[j];
        }
        LSM_TRY(lsm_store_axes(job, store, width, &summary));
    }
    LSM_TRY(lsm_lssvm_open_factored(job, kernel, frame->inputs, summary, setting, tolerance,
                                    accuracy == LSM_FOR_TUNING ? TUNING_RANK : MAX_RANK, fit));
    (*fit)->additive = true;
    (*fit)->approximate |= lsm_axes_fall_short(&summary->tally->axes);
out:
    return status;
}

lissom_status lsm_additive_term(const lsm_job *job, lsm_pool *pool, const lsm_fit *fit,
                                size_t input, const lsm_fit **term)
{
    lsm_factored *view = LSM_NEW(pool, lsm_factored, 1);
    if (view == NULL) {
        return lsm_fail_memory(job->error);
    }
    *view = *(const lsm_factored *)fit;
    view->only = &view->parts[input];
    *term = &view->fit;
    return LISSOM_OK;
}

lissom_status lsm_additive_df(const lsm_job *job, const lsm_fit *fit, double *df)
{
    lissom_status status = LISSOM_OK;
    const lsm_factored *self = (const lsm_factored *)fit;
    lsm_pool pool = {0};
    const lsm_matrix divided = lsm_matrix_new(&pool, fit->rank, 1);

    LSM_TRY(lsm_pool_check(&pool, job));
    for (size_t j = 0; j < self->part_count; j++) {
        const lsm_part *part = &self->parts[j];
        df[j] = 0;
        for (size_t k = part->first; k < part->first + part->basis.rank; k++) {
            lsm_copy(lsm_columns(self->rotation, k, 1), divided);
            lsm_ridge_divide(&self->ridge, divided);
            df[j] += 1 - lsm_dot(fit->rank, lsm_column(self->rotation, k), divided.values) /
                             self->ridge.gamma;
        }
        df[j] = fmax(df[j], 0);
    }
out:
    lsm_pool_free(&pool);
    return status;
}

/*
 * l(z, z) is no sum over the inputs, so its values on the axes do not tell it at the rows. Each
 * term's own quadratic form stands in, scaled so that over the rows it adds up to the term's df.
 */
lissom_status lsm_additive_leverage(const lsm_job *job, const lsm_fit *fit, double *leverage)
{
    lissom_status status = LISSOM_OK;
    const lsm_factored *self = (const lsm_factored *)fit;
    const size_t nodes = fit->summary->nodes.rows;
    lsm_pool pool = {0};
    const lsm_matrix features = lsm_matrix_new(&pool, nodes, fit->rank);
    const lsm_matrix rotated = lsm_matrix_new(&pool, nodes, fit->rank);
    double *room = LSM_NEW(&pool, double, nodes), *forms = LSM_NEW(&pool, double, nodes);
    double df[LISSOM_MAX_INPUTS] = {0};

    LSM_TRY(lsm_pool_check(&pool, job));
    LSM_TRY(lsm_additive_df(job, fit, df));
    lsm_fill(nodes, 1 / self->ridge.weight, leverage);
    for (size_t j = 0; j < self->part_count; j++) {
        const lsm_part *part = &self->parts[j];
        const lsm_matrix own = lsm_columns(features, 0, part->basis.rank);
        double total = 0;
        for (size_t k = 0; k < own.columns; k++) {
            lsm_fill(nodes, -self->ridge.mean[part->first + k], lsm_column(own, k));
            lsm_add_scaled(nodes, 1, lsm_column(part->basis.at_candidates, k), lsm_column(own, k));
        }
        lsm_multiply(job, 1, own, LSM_AS_IS, lsm_columns(self->rotation, part->first, own.columns),
                     LSM_TRANSPOSED, 0, rotated);
        lsm_ridge_forms(&self->ridge, rotated, room, forms);
        LSM_TRY(lsm_summary_total(job, fit->summary, forms, &total));
        lsm_add_scaled(nodes, total > 0 ? df[j] / total : 0, forms, leverage);
    }
out:
    lsm_pool_free(&pool);
    return status;
}
