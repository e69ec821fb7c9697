/* Chebyshev polynomials on a cell, [-1, 1] in each input, and tensors of their coefficients. */
#ifndef LISSOM_SAMPLE_CHEBYSHEV_H
#define LISSOM_SAMPLE_CHEBYSHEV_H

#include <stddef.h>

enum {
    LSM_ORDER = 8,              /* nodes along each side of a cell */
    LSM_ORDER2 = 2 * LSM_ORDER, /* polynomials that span the products of two interpolants */
    LSM_CELL_INPUTS = 3         /* the most inputs that cells serve */
};

static inline size_t lsm_power(size_t base, size_t exponent)
{
    size_t power = 1;
    while (exponent-- > 0) {
        power *= base;
    }
    return power;
}

/* T_0(t) .. T_(count-1)(t) */
void lsm_chebyshev_values(double t, size_t count, double *values);

/* Node `index` of LSM_ORDER, rising. */
double lsm_chebyshev_node(size_t index);

/* The matrix from values at the nodes to coefficients: map[k + node * LSM_ORDER]. */
void lsm_chebyshev_transform(double *map);

/* The matrix from moments on one half of a cell (0 or 1) to moments on the whole cell. */
void lsm_chebyshev_widen(size_t size, int half, double *map);

/* Apply a size x size map along one axis of a tensor with `inputs` axes, the first fastest. */
void lsm_tensor_map(size_t size, size_t inputs, size_t axis, const double *map, double *tensor);

#endif
