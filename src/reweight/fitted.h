/* A fit at the rows themselves, at the cost of an interpolation for each. */
#ifndef LISSOM_REWEIGHT_FITTED_H
#define LISSOM_REWEIGHT_FITTED_H

#include "sample/interpolate.h"
#include "smoother/smoother.h"

typedef struct lsm_fitted {
    lsm_fit *fit;
    lsm_interpolant interpolant;

    /* A fit does not travel. In an archive this stands in for it where `interpolant` has a gap. */
    lsm_interpolant backdrop;
} lsm_fitted;

/* Solve a recipe on a store, which must outlive the result. Free it also after a failure. */
lissom_status lsm_fitted_solve(const lsm_job *job, const lsm_recipe *recipe, lsm_store *store,
                               lsm_accuracy accuracy, lsm_fitted *self);

/* Interpolate on another summary, of the rows that will be asked for. They then have no leverage.
 */
lissom_status lsm_fitted_move(const lsm_job *job, const lsm_summary *summary, lsm_fitted *self);

/* Take over a finished fit. */
lissom_status lsm_fitted_over(const lsm_job *job, lsm_fit *fit, lsm_fitted *self);
void lsm_fitted_free(lsm_fitted *self);

/*
 * The fit at the rows of a block and, unless `leverage` is NULL, l(x, x). A row that had no part in
 * the fit has no leverage.
 */
lissom_status lsm_fitted_at(const lsm_job *job, const lsm_fitted *self, lsm_matrix x,
                            double *values, double *leverage);

const void *lsm_fitted_archive(lsm_archive *archive, const lsm_setup *setup, const void *given);

#endif
