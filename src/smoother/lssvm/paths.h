/* The ways to solve the LS-SVM system. Each gives the same estimate. */
#ifndef LISSOM_SMOOTHER_LSSVM_PATHS_H
#define LISSOM_SMOOTHER_LSSVM_PATHS_H

#include "smoother/smoother.h"

/* The widest cells, in bandwidths, for a signal of this strength: gamma times the weight. */
double lsm_lssvm_cell_share(const lsm_kernel *kernel, size_t inputs, double strength,
                            lsm_accuracy accuracy);

/*
 * For one input and a Gaussian kernel, accurate up to `strength`, or for the cubic spline.
 * Cost: linear in the nodes.
 */
lissom_status lsm_lssvm_open_banded(const lsm_job *job, bool spline, const lsm_summary *summary,
                                    const lsm_setting *setting, double strength, lsm_fit **fit);

/*
 * Ridge regression on a factor of the kernel, which is of one part or a sum of one an input.
 * Cost: nodes x rank^2.
 */
lissom_status lsm_lssvm_open_factored(const lsm_job *job, const lsm_kernel *kernel, size_t parts,
                                      const lsm_summary *summary, const lsm_setting *setting,
                                      double tolerance, size_t max_rank, lsm_fit **fit);

/* Cholesky on the whole kernel matrix of an exact summary. Cost: points^3. */
lissom_status lsm_lssvm_open_dense(const lsm_job *job, const lsm_kernel *kernel,
                                   const lsm_summary *summary, const lsm_setting *setting,
                                   lsm_fit **fit);

#endif
