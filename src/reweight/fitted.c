#include "reweight/fitted.h"

#include <math.h>

lissom_status lsm_fitted_over(const lsm_job *job, lsm_fit *fit, lsm_fitted *self)
{
    lissom_status status = LISSOM_OK;
    lsm_pool pool = {0};

    *self = (lsm_fitted){.fit = fit};
    const lsm_matrix at_nodes = lsm_matrix_new(&pool, self->fit->summary->nodes.rows, 2);
    LSM_TRY(lsm_pool_check(&pool, job));
    LSM_TRY(self->fit->methods->at_nodes(job, self->fit, lsm_column(at_nodes, 0),
                                         lsm_column(at_nodes, 1)));
    LSM_TRY(lsm_interpolant_build(job, self->fit->summary, at_nodes, &self->interpolant));
out:
    lsm_pool_free(&pool);
    return status;
}

lissom_status lsm_fitted_solve(const lsm_job *job, const lsm_recipe *recipe, lsm_store *store,
                               lsm_accuracy accuracy, lsm_fitted *self)
{
    *self = (lsm_fitted){0};
    const lissom_status status =
        lsm_fit_solve(job, &recipe->spec, store, &recipe->setting, accuracy, &self->fit);
    return status == LISSOM_OK ? lsm_fitted_over(job, self->fit, self) : status;
}

lissom_status lsm_fitted_move(const lsm_job *job, const lsm_summary *summary, lsm_fitted *self)
{
    lissom_status status = LISSOM_OK;
    lsm_pool pool = {0};
    const lsm_matrix at_nodes = lsm_matrix_new(&pool, summary->nodes.rows, 2);

    lsm_interpolant_free(&self->interpolant);
    LSM_TRY(lsm_pool_check(&pool, job));
    LSM_TRY(lsm_fit_values(job, self->fit, summary->nodes, LSM_NO_SLOPE, at_nodes.values));
    LSM_TRY(lsm_interpolant_build(job, summary, at_nodes, &self->interpolant));
out:
    lsm_pool_free(&pool);
    return status;
}

void lsm_fitted_free(lsm_fitted *self)
{
    lsm_interpolant_free(&self->interpolant);
    lsm_fit_close(self->fit);
    self->fit = NULL;
}

lissom_status lsm_fitted_at(const lsm_job *job, const lsm_fitted *self, lsm_matrix x,
                            double *values, double *leverage)
{
    lissom_status status = LISSOM_OK;
    double room[2 * LSM_BLOCK_ROWS];
    const lsm_matrix found = lsm_matrix_over(room, x.rows, leverage != NULL ? 2 : 1);
    size_t absent[LSM_BLOCK_ROWS], count = 0;
    lsm_pool pool = {0};

    lsm_interpolate(&self->interpolant, x, found);
    for (size_t i = 0; i < x.rows; i++) {
        values[i] = room[i];
        absent[count] = i;
        count += isnan(room[i]) != 0;
    }
    for (size_t i = 0; leverage != NULL && i < x.rows; i++) {
        leverage[i] = isnan(room[i]) ? 0 : room[x.rows + i];
    }
    if (count == 0) {
        return LISSOM_OK;
    }
    const lsm_matrix points = lsm_matrix_new(&pool, count, x.columns);
    LSM_TRY(lsm_pool_check(&pool, job));
    lsm_pick_rows(x, absent, points);
    LSM_TRY(lsm_fit_values(job, self->fit, points, LSM_NO_SLOPE, room));
    for (size_t k = 0; k < count; k++) {
        values[absent[k]] = room[k];
    }
out:
    lsm_pool_free(&pool);
    return status;
}
