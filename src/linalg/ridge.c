#include "linalg/ridge.h"

#include "base/vector.h"

#include <string.h>

double lsm_ridge_centre(lsm_matrix gram, double *mean, double *target, double *level)
{
    const size_t size = gram.rows - 2;
    const double weight = LSM_AT(gram, size, size);

    *level = LSM_AT(gram, size + 1, size) / weight;
    for (size_t k = 0; k < size; k++) {
        mean[k] = LSM_AT(gram, size, k) / weight;
        target[k] = LSM_AT(gram, size + 1, k) - *level * LSM_AT(gram, size, k);
    }
    for (size_t k = 0; k < size; k++) {
        lsm_add_scaled(size - k, -LSM_AT(gram, size, k), mean + k, &LSM_AT(gram, k, k));
    }
    return fmax(0, LSM_AT(gram, size + 1, size + 1) - weight * lsm_square(*level));
}

/* What a fit leaves of the response's `squares`, which rounding must not take down to 0. */
static double resolved(double squares, double left)
{
    return fmax(LSM_RESOLUTION * squares, left);
}

/* From the trace of (G + 1 / gamma)^-1, over gamma. */
static double freedom(size_t size, double shrunk)
{
    return fmax(1, 1 + (double)size - shrunk);
}

lissom_status lsm_ridge_factor(const lsm_job *job, lsm_ridge_fit *self)
{
    lissom_status status = LISSOM_OK;
    const size_t size = self->factor.rows;
    double *w = self->coefficients;
    bool definite = false;

    self->penalised = INFINITY;
    self->log_det = 0;
    for (size_t k = 0; k < size; k++) {
        LSM_AT(self->factor, k, k) += 1 / self->gamma;
    }
    LSM_TRY(lsm_cholesky_large(job, self->factor, &definite));
    if (!definite) {
        goto out;
    }
    lsm_solve_left(job, self->factor, LSM_AS_IS, lsm_matrix_over(w, size, 1));
    self->penalised = resolved(self->squares, self->squares - lsm_dot(size, w, w));
    for (size_t k = 0; k < size; k++) {
        self->log_det += log(self->gamma * lsm_square(LSM_AT(self->factor, k, k)));
    }
out:
    return status;
}

lissom_status lsm_ridge_finish(const lsm_job *job, lsm_ridge_fit *self, lsm_matrix inverse)
{
    const size_t size = self->factor.rows;
    double *w = self->coefficients;
    const lissom_status status = lsm_triangle_inverse(job, self->factor, inverse);

    lsm_solve_left(job, self->factor, LSM_TRANSPOSED, lsm_matrix_over(w, size, 1));
    self->rss = resolved(self->squares, self->penalised - lsm_dot(size, w, w) / self->gamma);
    self->df = freedom(size, lsm_dot(size * size, inverse.values, inverse.values) / self->gamma);
    return status;
}

lissom_status lsm_ridge_reduce(const lsm_job *job, lsm_pool *pool, lsm_matrix gram, lsm_ridge *self)
{
    lissom_status status = LISSOM_OK;
    const size_t size = gram.rows - 2;
    const lsm_matrix room = lsm_matrix_new(pool, size + 1, 8);

    LSM_TRY(lsm_pool_check(pool, job));
    *self = (lsm_ridge){.size = size,
                        .reflectors = lsm_block(gram, 0, 0, size, size),
                        .scales = lsm_column(room, 0),
                        .diagonal = lsm_column(room, 1),
                        .beside = lsm_column(room, 2),
                        .target = lsm_column(room, 3),
                        .mean = lsm_column(room, 4),
                        .inverse_pivots = lsm_column(room, 5),
                        .multipliers = lsm_column(room, 6),
                        .solution = lsm_column(room, 7),
                        .weight = LSM_AT(gram, size, size)};
    self->squares = lsm_ridge_centre(gram, self->mean, self->target, &self->level);
    LSM_TRY(lsm_tridiagonalise(job, self->reflectors, self->diagonal, self->beside, self->scales));
    LSM_TRY(lsm_reflect(job, self->reflectors, self->scales, LSM_TRANSPOSED,
                        lsm_matrix_over(self->target, size, 1)));
out:
    return status;
}

/* Each step waits on the last, so several columns go side by side. */
enum { ABREAST = 8 };

LSM_INLINE void divide(const lsm_ridge *self, size_t count, size_t stride, double *b)
{
    double last[ABREAST] = {0}, next[ABREAST] = {0};
    for (size_t k = 0; k < self->size; k++) {
        const double multiplier = k > 0 ? self->multipliers[k - 1] : 0;
#pragma GCC unroll 8
        for (size_t j = 0; j < count; j++) {
            last[j] = b[j * stride + k] -= multiplier * last[j];
        }
    }
    for (size_t k = self->size; k-- > 0;) {
        const double inverse_pivot = self->inverse_pivots[k], multiplier = self->multipliers[k];
#pragma GCC unroll 8
        for (size_t j = 0; j < count; j++) {
            next[j] = b[j * stride + k] = b[j * stride + k] * inverse_pivot - multiplier * next[j];
        }
    }
}

/* The trace of the inverse is the derivative of the log determinant, carried along the pivots. */
bool lsm_ridge_solve(lsm_ridge *self, double gamma)
{
    const double penalty = 1 / gamma;
    double carried = 0, derivative = 1, trace = 0, product = 1;

    self->gamma = gamma;
    self->log_det = 0;
    for (size_t k = 0; k < self->size; k++) {
        const double pivot = self->diagonal[k] + penalty - carried;
        if (!(pivot > 0)) {
            return false;
        }
        self->inverse_pivots[k] = 1 / pivot;
        self->multipliers[k] = self->beside[k] * self->inverse_pivots[k];
        carried = self->beside[k] * self->multipliers[k];
        trace += derivative * self->inverse_pivots[k];
        derivative = 1 + lsm_square(self->multipliers[k]) * derivative;
        product *= pivot * gamma;
        if (product > 1e100) {
            self->log_det += log(product);
            product = 1;
        }
    }
    self->log_det += log(product);
    self->df = freedom(self->size, penalty * trace);
    memcpy(self->solution, self->target, self->size * sizeof(double));
    divide(self, 1, 0, self->solution);

    self->penalised =
        resolved(self->squares, self->squares - lsm_dot(self->size, self->target, self->solution));
    self->rss =
        resolved(self->squares,
                 self->penalised - penalty * lsm_dot(self->size, self->solution, self->solution));
    return true;
}

lissom_status lsm_ridge_rotation(const lsm_job *job, const lsm_ridge *self, lsm_matrix rotation)
{
    lsm_set_identity(rotation);
    return lsm_reflect(job, self->reflectors, self->scales, LSM_TRANSPOSED, rotation);
}

LSM_VECTORISED static void divide_columns(const lsm_ridge *self, lsm_matrix b)
{
    size_t j = 0;
    for (; j + ABREAST <= b.columns; j += ABREAST) {
        divide(self, ABREAST, b.stride, lsm_column(b, j));
    }
    for (; j < b.columns; j++) {
        divide(self, 1, 0, lsm_column(b, j));
    }
}

void lsm_ridge_divide(const lsm_ridge *self, lsm_matrix b)
{
    divide_columns(self, b);
}

/* Rounding can leave T slightly indefinite. The least shift that mends that is of the same size. */
void lsm_ridge_root(const lsm_ridge *self, lsm_matrix root)
{
    double largest = 0;
    for (size_t k = 0; k < self->size; k++) {
        largest = fmax(largest, self->diagonal[k]);
    }
    size_t k = 0;
    for (double shift = 1e-18 * largest; k < self->size && shift > 0 && shift < largest;
         shift *= 4) {
        double carried = 0;
        for (k = 0; k < self->size && self->diagonal[k] + shift > carried; k++) {
            LSM_AT(root, k, 0) = sqrt(self->diagonal[k] + shift - carried);
            LSM_AT(root, k, 1) = self->beside[k] / LSM_AT(root, k, 0);
            carried = lsm_square(LSM_AT(root, k, 1));
        }
    }
}

LSM_VECTORISED static void apply_root(lsm_matrix root, double *b)
{
    const double *restrict on = lsm_column(root, 0), *restrict beside = lsm_column(root, 1);
    for (size_t k = 0; k + 1 < root.rows; k++) {
        b[k] = on[k] * b[k] + beside[k] * b[k + 1];
    }
    if (root.rows > 0) {
        b[root.rows - 1] *= on[root.rows - 1];
    }
}

void lsm_ridge_apply_root(lsm_matrix root, double *b)
{
    apply_root(root, b);
}

LSM_VECTORISED static void add_forms(const lsm_ridge *self, lsm_matrix rotated,
                                     double *restrict room, double *restrict forms)
{
    for (size_t k = 0; k < self->size; k++) {
        const double *feature = lsm_column(rotated, k);
        const double multiplier = k > 0 ? self->multipliers[k - 1] : 0;
        const double inverse_pivot = self->inverse_pivots[k];
        for (size_t i = 0; i < rotated.rows; i++) {
            room[i] = feature[i] - multiplier * room[i];
            forms[i] += room[i] * room[i] * inverse_pivot;
        }
    }
}

void lsm_ridge_forms(const lsm_ridge *self, lsm_matrix rotated, double *room, double *forms)
{
    lsm_fill(rotated.rows, 0, room);
    lsm_fill(rotated.rows, 0, forms);
    add_forms(self, rotated, room, forms);
}

void lsm_ridge_shrinkage(const lsm_ridge *self, double *room, double *shrinkage)
{
    memcpy(shrinkage, self->diagonal, self->size * sizeof(double));
    memcpy(room, self->beside, self->size * sizeof(double));
    lsm_tridiagonal_eigenvalues(self->size, shrinkage, room);
    for (size_t k = 0; k < self->size; k++) {
        const double strength = self->gamma * fmax(0, shrinkage[k]);
        shrinkage[k] = strength / (1 + strength);
    }
}
