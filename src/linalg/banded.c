#include "linalg/banded.h"

#include "base/vector.h"

#include <string.h>

/* Splines have this width; with a constant in its place the compiler unrolls every loop. */
enum { NARROW = 4 };

#define INLINE static inline __attribute__((always_inline))

double *lsm_banded_room(lsm_pool *pool, const lsm_banded *self, size_t width)
{
    return LSM_NEW(pool, double, (self->size + self->width) * width);
}

lsm_banded lsm_banded_new(lsm_pool *pool, size_t size, size_t width)
{
    lsm_banded self = {.size = size, .width = width};
    const size_t length = size + width;
    double *room = lsm_banded_room(pool, &self, 3 * width + 4);
    if (room != NULL) {
        self.sums = room;
        self.target = room + length;
        self.coefficients = room + 2 * length;
        self.mean = room + 3 * length;
        self.gram = room + 4 * length;
        self.factor = self.gram + width * length;
        self.inverse = self.factor + width * length;
    }
    return self;
}

INLINE double short_dot(size_t count, const double *a, const double *b)
{
    double sum = 0;
    if (count <= NARROW) {
        for (size_t k = 0; k < count; k++) {
            sum += a[k] * b[k];
        }
        return sum;
    }
#pragma omp simd reduction(+ : sum)
    for (size_t k = 0; k < count; k++) {
        sum += a[k] * b[k];
    }
    return sum;
}

INLINE void forward(const lsm_banded *self, size_t width, size_t first, double *restrict b)
{
    for (size_t j = first; j < self->size; j++) {
        const double *column = self->factor + j * width, value = b[j];
        for (size_t k = 1; k < width; k++) {
            b[j + k] -= column[k] * value;
        }
    }
}

INLINE void backward(const lsm_banded *self, size_t width, double *b)
{
    for (size_t j = self->size; j-- > 0;) {
        const double *column = self->factor + j * width;
        b[j] = b[j] * column[0] - short_dot(width - 1, column + 1, b + j + 1);
    }
}

INLINE bool decompose(lsm_banded *self, size_t width)
{
    const size_t entries = self->size * width;
    const double penalty = 1 / self->gamma;
    double product = 1;

    memcpy(self->factor, self->gram, (entries + width * width) * sizeof(double));
    for (size_t i = 0; i < entries && self->prior != NULL; i++) {
        self->factor[i] += penalty * self->prior[i];
    }
    self->log_det = -self->prior_log_det;
    for (size_t j = 0; j < self->size; j++) {
        double *column = self->factor + j * width;
        const double pivot = column[0] + (self->prior == NULL ? penalty : 0), inverse = 1 / pivot;
        if (!(pivot > 0)) {
            return false;
        }
        for (size_t k = 1; k < width; k++) {
            double *restrict later = column + k * width;
            const double *restrict below = column + k;
            const double multiplier = below[0] * inverse;
            for (size_t i = 0; i < width - k; i++) {
                later[i] -= multiplier * below[i];
            }
        }
        for (size_t k = 1; k < width; k++) {
            column[k] *= inverse;
        }
        column[0] = inverse;
        product *= pivot * self->gamma;
        if (product > 1e100 || product < 1e-100) {
            self->log_det += log(product);
            product = 1;
        }
    }
    self->log_det += log(product);
    return true;
}

INLINE bool solve(lsm_banded *self, size_t width)
{
    const size_t size = self->size;
    double *beta = self->coefficients, *mean = self->mean;
    double sums_sums = 0, sums_target = 0, target_target = 0;

    if (!decompose(self, width)) {
        return false;
    }
    memcpy(beta, self->target, size * sizeof *beta);
    memcpy(mean, self->sums, size * sizeof *mean);
    forward(self, width, 0, beta);
    forward(self, width, 0, mean);
    for (size_t j = 0; j < size; j++) {
        const double inverse = self->factor[j * width];
        sums_sums += mean[j] * mean[j] * inverse;
        sums_target += mean[j] * beta[j] * inverse;
        target_target += beta[j] * beta[j] * inverse;
    }
    self->precision = self->weight - sums_sums;
    if (!(self->precision > 0)) {
        return false;
    }
    self->intercept = (self->total - sums_target) / self->precision;
    self->log_det += log(self->precision / self->weight);
    for (size_t j = 0; j < size; j++) {
        beta[j] -= self->intercept * mean[j];
    }
    backward(self, width, beta);
    backward(self, width, mean);

    const double floor = LSM_RESOLUTION * self->squares;
    self->penalised =
        fmax(floor, self->squares - target_target - self->precision * lsm_square(self->intercept));
    self->rss = fmax(floor, self->penalised - lsm_banded_roughness(self, beta) / self->gamma);
    return true;
}

LSM_VECTORISED static bool solve_any(lsm_banded *self)
{
    return self->width == NARROW ? solve(self, NARROW) : solve(self, self->width);
}

bool lsm_banded_solve(lsm_banded *self, double gamma)
{
    self->gamma = gamma;
    return solve_any(self);
}

/* image = S v, for the width x width block of a symmetric band that starts at `block`. */
INLINE void block_times(size_t count, size_t width, const double *block, const double *v,
                        double *restrict image)
{
    for (size_t k = 0; k < count; k++) {
        image[k] = 0;
    }
    for (size_t k = 0; k < count; k++) {
        const double *column = block + k * width;
        image[k] += short_dot(count - k, column, v + k);
        for (size_t i = 1; i < count - k; i++) {
            image[k + i] += column[i] * v[k];
        }
    }
}

INLINE void invert(lsm_banded *self, size_t width)
{
    double trace = 0;
    for (size_t j = self->size; j-- > 0;) {
        const double *l = self->factor + j * width;
        double *column = self->inverse + j * width, image[LSM_WIDEST_BAND];
        block_times(width - 1, width, column + width, l + 1, image);
        for (size_t k = 1; k < width; k++) {
            column[k] = -image[k - 1];
        }
        column[0] = l[0] + short_dot(width - 1, l + 1, image);
        trace += self->prior == NULL ? column[0]
                                     : 2 * short_dot(width, column, self->prior + j * width) -
                                           column[0] * self->prior[j * width];
    }
    trace += lsm_banded_roughness(self, self->mean) / self->precision;
    self->df = fmax(1, 1 + (double)self->size - trace / self->gamma);
}

LSM_VECTORISED static void invert_any(lsm_banded *self)
{
    self->width == NARROW ? invert(self, NARROW) : invert(self, self->width);
}

void lsm_banded_invert(lsm_banded *self)
{
    invert_any(self);
}

LSM_VECTORISED static void divide(const lsm_banded *self, size_t first, double *b)
{
    if (self->width == NARROW) {
        forward(self, NARROW, first, b);
        backward(self, NARROW, b);
    } else {
        forward(self, self->width, first, b);
        backward(self, self->width, b);
    }
}

void lsm_banded_divide(const lsm_banded *self, size_t first, double *b)
{
    divide(self, first, b);
}

double lsm_banded_roughness(const lsm_banded *self, const double *a)
{
    if (self->prior == NULL) {
        return lsm_dot(self->size, a, a);
    }
    double sum = 0;
    for (size_t j = 0; j < self->size; j++) {
        const double *column = self->prior + j * self->width;
        double row = column[0] * a[j];
        for (size_t k = 1; k < self->width; k++) {
            row += 2 * column[k] * a[j + k];
        }
        sum += row * a[j];
    }
    return fmax(0, sum);
}

INLINE double covariance(const lsm_banded *self, size_t first, size_t count, const double *a,
                         double a_constant, const double *b, double b_constant)
{
    double sum = 0;
    for (size_t k = 0; k < count; k++) {
        const double *column = self->inverse + (first + k) * self->width;
        const double along_b = short_dot(count - k, column, b + k);
        sum += a[k] * (along_b - column[0] * b[k]) +
               b[k] * (a == b ? along_b : short_dot(count - k, column, a + k));
    }
    return sum + (a_constant - short_dot(count, a, self->mean + first)) *
                     (b_constant - short_dot(count, b, self->mean + first)) / self->precision;
}

LSM_VECTORISED static double covariance_any(const lsm_banded *self, size_t first, size_t count,
                                            const double *a, double a_constant, const double *b,
                                            double b_constant)
{
    return count == NARROW ? covariance(self, first, NARROW, a, a_constant, b, b_constant)
                           : covariance(self, first, count, a, a_constant, b, b_constant);
}

double lsm_banded_covariance(const lsm_banded *self, size_t first, size_t count, const double *a,
                             double a_constant, const double *b, double b_constant)
{
    return covariance_any(self, first, count, a, a_constant, b, b_constant);
}
