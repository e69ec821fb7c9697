/* The kernels of LS-SVM. Inside the library each is 1 at no distance; its peak goes into gamma. */
#ifndef LISSOM_KERNEL_KERNEL_H
#define LISSOM_KERNEL_KERNEL_H

#include "linalg/matrix.h"

/* In place of an input's number: the function itself, not a slope. */
enum { LSM_NO_SLOPE = -1 };

typedef struct lsm_kernel {
    const char *name;
    double (*peak)(size_t inputs);
    /* Replace each s = |u|^2 by K(s) / K(0), or by its derivative. NULL for the linear kernel. */
    void (*profile)(size_t inputs, size_t count, double *s);
    void (*derivative)(size_t inputs, size_t count, double *s);
    bool rough; /* with few derivatives, and so of high numerical rank */
} lsm_kernel;

extern const lsm_kernel lsm_gauss, lsm_rbf, lsm_gauss4, lsm_linear, lsm_matern32, lsm_matern52;

/* NULL if there is none of that name. */
const lsm_kernel *lsm_kernel_find(const char *name);

/* s[i] = |(a_i - b_k) / h|^2 */
void lsm_squared_distances(lsm_matrix a, lsm_matrix b, size_t k, const double *bandwidth,
                           double *s);

/* out[i, k] = K(a_i, b_k), or its slope along input `slope` of b_k. */
void lsm_kernel_matrix(const lsm_job *job, const lsm_kernel *self, const double *bandwidth,
                       lsm_matrix a, lsm_matrix b, int slope, lsm_matrix out);

/* out[i, k] = dK(x_i, x_k) / d log h, for one input's h. Not for the linear kernel. */
void lsm_kernel_widening(const lsm_job *job, const lsm_kernel *self, const double *bandwidth,
                         lsm_matrix x, size_t input, lsm_matrix out);

/* sums[j] gains factor times the sum over i of weights[i] dK(a_i, b_k) / d log h_j. */
typedef struct lsm_change {
    double factor;
    const double *weights;
    double *sums;
} lsm_change;

/* Several such sums from one pass over the rows of a. Not for the linear kernel. */
void lsm_kernel_changes(const lsm_kernel *self, const double *bandwidth, lsm_matrix a, lsm_matrix b,
                        size_t k, size_t count, const lsm_change *changes);

/* The prior variance, at row i of `points`, of the function or of its slope. */
double lsm_kernel_variance(const lsm_kernel *self, const double *bandwidth, lsm_matrix points,
                           size_t i, int slope);

#endif
