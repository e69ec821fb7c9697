/*
 * The additive LS-SVM (section 7 of De Brabanter, Suykens and De Moor 2013): its kernel is a sum of
 * one-input kernels. It is what lsm_lssvm opens on the store of an additive frame.
 */
#ifndef LISSOM_SMOOTHER_ADDITIVE_ADDITIVE_H
#define LISSOM_SMOOTHER_ADDITIVE_ADDITIVE_H

#include "smoother/smoother.h"

lissom_status lsm_additive_open(const lsm_job *job, const lsm_kernel *kernel, lsm_store *store,
                                const lsm_setting *setting, lsm_accuracy accuracy, lsm_fit **fit);

/*
 * One term of a finished fit, less its weighted mean over the rows, as a fit that reads that input
 * alone. It borrows `fit`, lives in `pool` and is not to be closed.
 */
lissom_status lsm_additive_term(const lsm_job *job, lsm_pool *pool, const lsm_fit *fit,
                                size_t input, const lsm_fit **term);

/* Each term's share of the trace of L. With the intercept's 1 they add up to the fit's df. */
lissom_status lsm_additive_df(const lsm_job *job, const lsm_fit *fit, double *df);

/* What at_nodes gives as the leverage on a summary of axes. */
lissom_status lsm_additive_leverage(const lsm_job *job, const lsm_fit *fit, double *leverage);

#endif
