/* Chebyshev polynomials on a cell, [-1, 1] in each input, and tensors of their coefficients. */
#ifndef LISSOM_SAMPLE_CHEBYSHEV_H
#define LISSOM_SAMPLE_CHEBYSHEV_H

#include "base/vector.h"
#include "linalg/matrix.h"

enum {
    LSM_ORDER = 8,              /* nodes along each side of a cell */
    LSM_ORDER2 = 2 * LSM_ORDER, /* polynomials that span the products of two interpolants */
    LSM_CELL_INPUTS = 3         /* the most inputs that cells serve */
};

/* function(self, inputs, ...) with `inputs` a constant, so that the compiler unrolls each case. */
#define LSM_BY_INPUTS(function, self, inputs, ...)                                                 \
    ((inputs) == 1   ? function(self, 1, __VA_ARGS__)                                              \
     : (inputs) == 2 ? function(self, 2, __VA_ARGS__)                                              \
                     : function(self, 3, __VA_ARGS__))

static inline size_t lsm_power(size_t base, size_t exponent)
{
    size_t power = 1;
    while (exponent-- > 0) {
        power *= base;
    }
    return power;
}

/* T_0(t) .. T_15(t), four at a time by T_(k+4) = 2 T_4 T_k - T_|k-4|. */
static inline __attribute__((always_inline)) void lsm_chebyshev_values(double t,
                                                                       double values[LSM_ORDER2])
{
    const lsm_quad x = {t, t, t, t}, square = x * x, twice_t4 = 2 + 16 * square * (square - 1);
    lsm_quad *out = (lsm_quad *)values;
    const lsm_quad before = ((lsm_quad){1, 0, -1, 0} + x * (lsm_quad){0, -3, 0, 1}) +
                            square * (((lsm_quad){-8, 0, 2, 0} + x * (lsm_quad){0, 4, 0, 0}) +
                                      square * (lsm_quad){8, 0, 0, 0});
    out[0] = ((lsm_quad){1, 0, -1, 0} + x * (lsm_quad){0, 1, 0, -3}) +
             square * ((lsm_quad){0, 0, 2, 0} + x * (lsm_quad){0, 0, 0, 4});
    out[1] = twice_t4 * out[0] - before;
    out[2] = twice_t4 * out[1] - out[0];
    out[3] = twice_t4 * out[2] - out[1];
}

/* Each column of t from the third on becomes the next polynomial, given T_0 and T_1 in the first.
 */
void lsm_chebyshev_extend(lsm_matrix t);

enum { LSM_CUBE_ROWS = 32 };

/* Rows of three inputs, at their places in one cell. */
typedef struct lsm_cube_rows {
    size_t count;
    double place[LSM_CUBE_ROWS][LSM_CELL_INPUTS], w[LSM_CUBE_ROWS], wy[LSM_CUBE_ROWS];
} lsm_cube_rows;

/* Add them to the cell's moments, which are too many to load and store for each row, and empty. */
void lsm_cube_rows_add(lsm_cube_rows *self, double *moments);

/* Root `index` of T_count, rising. */
double lsm_chebyshev_root(size_t count, size_t index);

static inline double lsm_chebyshev_node(size_t index)
{
    return lsm_chebyshev_root(LSM_ORDER, index);
}

/* The square matrix of each polynomial, a column, at each root of the next, a row. */
void lsm_chebyshev_at_roots(lsm_matrix t);

/* Its inverse: the matrix from values at those roots to coefficients. */
void lsm_chebyshev_invert(lsm_matrix t, lsm_matrix map);

/* That matrix for the nodes of a cell: map[k + node * LSM_ORDER]. */
void lsm_chebyshev_transform(double *map);

/* The matrix from moments on one half of a cell (0 or 1) to moments on the whole cell. */
void lsm_chebyshev_widen(size_t size, int half, double *map);

/*
 * Apply a size x size map along one axis of a tensor with `inputs` axes, the first fastest. The
 * size is LSM_ORDER or LSM_ORDER2.
 */
void lsm_tensor_map(size_t size, size_t inputs, size_t axis, const double *map, double *tensor);

#endif
