#include "sample/chebyshev.h"

#include "base/vector.h"

LSM_VECTORISED static void recur(lsm_matrix t)
{
    for (size_t k = 2; k < t.columns; k++) {
        const double *x = lsm_column(t, 1), *last = lsm_column(t, k - 1),
                     *older = lsm_column(t, k - 2);
        double *next = lsm_column(t, k);
#pragma omp simd
        for (size_t i = 0; i < t.rows; i++) {
            next[i] = 2 * x[i] * last[i] - older[i];
        }
    }
}

void lsm_chebyshev_extend(lsm_matrix t)
{
    recur(t);
}

typedef double polynomials[LSM_CUBE_ROWS][LSM_ORDER2];

/* Eight quads of a slab stay in registers while the rows go by. */
LSM_INLINE void add_cube(size_t count, size_t size, const double *w, polynomials *t, double *tensor)
{
    const size_t quads = size / 4, lines = 8 / quads;
    for (size_t c = 0; c < size; c++) {
        lsm_quad scaled[LSM_CUBE_ROWS][LSM_ORDER2 / 4];
        for (size_t i = 0; i < count; i++) {
            for (size_t a = 0; a < quads; a++) {
                scaled[i][a] = w[i] * t[2][i][c] * ((const lsm_quad *)t[0][i])[a];
            }
        }
        for (size_t b = 0; b < size; b += lines) {
            lsm_quad sums[8] = {{0}}, *slab = (lsm_quad *)(tensor + (c * size + b) * size);
            for (size_t i = 0; i < count; i++) {
#pragma GCC unroll 8
                for (size_t k = 0; k < 8; k++) {
                    sums[k] += t[1][i][b + k / quads] * scaled[i][k % quads];
                }
            }
#pragma GCC unroll 8
            for (size_t k = 0; k < 8; k++) {
                slab[k] += sums[k];
            }
        }
    }
}

LSM_VECTORISED static void add_cubes(const lsm_cube_rows *self, double *moments)
{
    _Alignas(64) polynomials t[LSM_CELL_INPUTS];
    for (size_t i = 0; i < self->count; i++) {
        for (size_t j = 0; j < LSM_CELL_INPUTS; j++) {
            lsm_chebyshev_values(self->place[i][j], t[j][i]);
        }
    }
    add_cube(self->count, LSM_ORDER2, self->w, t, moments);
    add_cube(self->count, LSM_ORDER, self->wy, t, moments + lsm_power(LSM_ORDER2, LSM_CELL_INPUTS));
}

void lsm_cube_rows_add(lsm_cube_rows *self, double *moments)
{
    if (self->count > 0) {
        add_cubes(self, moments);
    }
    self->count = 0;
}

double lsm_chebyshev_root(size_t count, size_t index)
{
    return -cos(M_PI * ((double)index + 0.5) / (double)count);
}

void lsm_chebyshev_at_roots(lsm_matrix t)
{
    for (size_t i = 0; i < t.rows; i++) {
        LSM_AT(t, i, 0) = 1;
        LSM_AT(t, i, 1) = lsm_chebyshev_root(t.rows, i);
    }
    recur(t);
}

void lsm_chebyshev_invert(lsm_matrix t, lsm_matrix map)
{
    const double scale = 2 / (double)t.rows;
    for (size_t i = 0; i < t.rows; i++) {
        for (size_t k = 0; k < t.rows; k++) {
            LSM_AT(map, k, i) = (k == 0 ? scale / 2 : scale) * LSM_AT(t, i, k);
        }
    }
}

void lsm_chebyshev_transform(double *map)
{
    double room[LSM_ORDER * LSM_ORDER];
    const lsm_matrix t = lsm_matrix_over(room, LSM_ORDER, LSM_ORDER);
    lsm_chebyshev_at_roots(t);
    lsm_chebyshev_invert(t, lsm_matrix_over(map, LSM_ORDER, LSM_ORDER));
}

/* Row k holds the coefficients in t of T_k((t + s) / 2), s = -1 or 1, by the recurrence in k. */
void lsm_chebyshev_widen(size_t size, int half, double *map)
{
    const double shift = half ? 1 : -1;
    lsm_fill(size * size, 0, map);
    map[0] = 1;
    map[1] = shift / 2;
    map[1 + size] = 0.5;
    for (size_t k = 2; k < size; k++) {
        for (size_t j = 0; j < k; j++) {
            const double last = map[k - 1 + j * size];
            map[k + j * size] += shift * last - map[k - 2 + j * size];
            map[k + (j + 1) * size] += last / 2;
            map[k + (j == 0 ? 1 : j - 1) * size] += last / 2;
        }
    }
}

LSM_INLINE void map_lines(size_t size, size_t total, size_t stride, const double *map,
                          double *tensor)
{
    for (size_t slab = 0; slab < total; slab += stride * size) {
        for (double *line = tensor + slab; line < tensor + slab + stride; line++) {
            lsm_quad image[LSM_ORDER2 / 4] = {{0}};
            for (size_t j = 0; j < size; j++) {
                for (size_t k = 0; k < size / 4; k++) {
                    image[k] += ((const lsm_quad *)(map + j * size))[k] * line[j * stride];
                }
            }
            for (size_t k = 0; k < size; k++) {
                line[k * stride] = image[k / 4][k % 4];
            }
        }
    }
}

LSM_VECTORISED static void map_any(size_t size, size_t total, size_t stride, const double *map,
                                   double *tensor)
{
    size == LSM_ORDER ? map_lines(LSM_ORDER, total, stride, map, tensor)
                      : map_lines(LSM_ORDER2, total, stride, map, tensor);
}

void lsm_tensor_map(size_t size, size_t inputs, size_t axis, const double *map, double *tensor)
{
    map_any(size, lsm_power(size, inputs), lsm_power(size, axis), map, tensor);
}
