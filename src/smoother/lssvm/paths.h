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
 * The summary may be an outline. Cost: rank^3 and, unless the factor is a product, nodes x rank^2.
 */
lissom_status lsm_lssvm_open_factored(const lsm_job *job, const lsm_kernel *kernel, size_t parts,
                                      const lsm_summary *summary, const lsm_setting *setting,
                                      double tolerance, size_t max_rank, lsm_fit **fit);

/* The same of one part, by Cholesky: far quicker for one gamma, and with the derivatives of REML.
 */
lissom_status lsm_lssvm_open_covered(const lsm_job *job, const lsm_kernel *kernel,
                                     const lsm_summary *summary, const lsm_setting *setting,
                                     double tolerance, size_t max_rank, lsm_fit **fit);

/*
 * Cholesky on the whole kernel matrix of an exact summary. Cost: points^3. Two thirds of that are
 * for the inverse, which a band does without: then df is an estimate, and at_nodes does not serve.
 */
lissom_status lsm_lssvm_open_dense(const lsm_job *job, const lsm_kernel *kernel,
                                   const lsm_summary *summary, const lsm_setting *setting,
                                   lsm_accuracy accuracy, lsm_fit **fit);

/*
 * Fixed-size LS-SVM on an exact summary: ridge regression on as many drawn landmarks as the signal
 * needs, up to `max_rank`. Cost: points x rank^2, or rank^3 from saved `sums`, which may be NULL.
 */
lissom_status lsm_lssvm_open_fixed(const lsm_job *job, const lsm_kernel *kernel,
                                   const lsm_summary *summary, const lsm_setting *setting,
                                   size_t max_rank, const lsm_list *sums, lsm_fit **fit);

/* Whether fits opened for tuning have the derivatives of REML. */
bool lsm_lssvm_has_derivatives(const lsm_spec *spec, const lsm_store *store);

/* Whether there are so many inputs that fits are dense or of fixed size. */
bool lsm_lssvm_is_scattered(const lsm_spec *spec, const lsm_store *store);

/*
 * With e the whitened residuals C u, and v_j the change of the rows' covariance with parameter j
 * times e: `out` holds the gradient of the log determinant and the products v' C v, and `pulls` are
 * e' v. Turn them into the score's gradient and its average information.
 */
void lsm_lssvm_inform(const lsm_fit *fit, const double *pulls, lsm_derivatives *out);

#endif
