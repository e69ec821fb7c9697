#include "kernel/kernel.h"

#include "base/vector.h"

#include <lissom/data.h>
#include <string.h>

static const lsm_kernel *const kernels[] = {&lsm_gauss,  &lsm_rbf,      &lsm_gauss4,
                                            &lsm_linear, &lsm_matern32, &lsm_matern52};

const lsm_kernel *lsm_kernel_find(const char *name)
{
    for (size_t i = 0; i < sizeof kernels / sizeof kernels[0]; i++) {
        if (strcmp(kernels[i]->name, name) == 0) {
            return kernels[i];
        }
    }
    return NULL;
}

/* Rows whose sums stay in vector registers while the inputs go by. */
enum { LANES = 16 };

LSM_VECTORISED static void sum_squares(lsm_matrix a, const double *centre, const double *scale,
                                       double *s)
{
    size_t first = 0;
    for (; first + LANES <= a.rows; first += LANES) {
        lsm_quad sums[LANES / 4] = {{0}};
        for (size_t j = 0; j < a.columns; j++) {
            const lsm_quad *x = (const lsm_quad *)&LSM_AT(a, first, j);
#pragma GCC unroll 4
            for (size_t q = 0; q < LANES / 4; q++) {
                const lsm_quad u = (x[q] - centre[j]) * scale[j];
                sums[q] += u * u;
            }
        }
#pragma GCC unroll 4
        for (size_t q = 0; q < LANES / 4; q++) {
            ((lsm_quad *)(s + first))[q] = sums[q];
        }
    }
    for (; first < a.rows; first++) {
        double sum = 0;
        for (size_t j = 0; j < a.columns; j++) {
            sum += lsm_square((LSM_AT(a, first, j) - centre[j]) * scale[j]);
        }
        s[first] = sum;
    }
}

void lsm_squared_distances(lsm_matrix a, lsm_matrix b, size_t k, const double *bandwidth, double *s)
{
    double centre[LISSOM_MAX_INPUTS], scale[LISSOM_MAX_INPUTS];
    for (size_t j = 0; j < a.columns; j++) {
        centre[j] = LSM_AT(b, k, j);
        scale[j] = 1 / bandwidth[j];
    }
    sum_squares(a, centre, scale, s);
}

LSM_VECTORISED static double weighted_spread(size_t count, const double *weights, const double *x,
                                             double centre)
{
    lsm_quad sums[LANES / 4] = {{0}};
    size_t first = 0;
    for (; first + LANES <= count; first += LANES) {
#pragma GCC unroll 4
        for (size_t q = 0; q < LANES / 4; q++) {
            const lsm_quad gap = ((const lsm_quad *)(x + first))[q] - centre;
            sums[q] += ((const lsm_quad *)(weights + first))[q] * gap * gap;
        }
    }
    const lsm_quad all = sums[0] + sums[1] + sums[2] + sums[3];
    double sum = all[0] + all[1] + all[2] + all[3];
    for (; first < count; first++) {
        sum += weights[first] * lsm_square(x[first] - centre);
    }
    return sum;
}

/* The derivative of K(s) in log h is -2 u^2 K'(s). */
void lsm_kernel_changes(const lsm_kernel *self, const double *bandwidth, lsm_matrix a, lsm_matrix b,
                        size_t k, size_t count, const lsm_change *changes)
{
    enum { PIECE = 256 };
    double slope[PIECE], pull[PIECE];

    for (size_t first = 0; first < a.rows; first += PIECE) {
        const lsm_matrix piece = lsm_rows(a, first, lsm_min(PIECE, a.rows - first));
        lsm_squared_distances(piece, b, k, bandwidth, slope);
        self->derivative(a.columns, piece.rows, slope);
        for (const lsm_change *change = changes; change < changes + count; change++) {
            lsm_scale_rows(change->weights + first, lsm_matrix_over(slope, piece.rows, 1),
                           lsm_matrix_over(pull, piece.rows, 1));
            for (size_t j = 0; j < a.columns; j++) {
                change->sums[j] -=
                    2 * change->factor / lsm_square(bandwidth[j]) *
                    weighted_spread(piece.rows, pull, lsm_column(piece, j), LSM_AT(b, k, j));
            }
        }
    }
}

typedef struct filling {
    const lsm_kernel *kernel;
    const double *bandwidth;
    lsm_matrix a, b, out;
    int slope;
    size_t batch;
} filling;

static void fill_linear(const filling *self, size_t k, double *column)
{
    lsm_fill(self->a.rows, 0, column);
    for (size_t j = 0; j < self->a.columns; j++) {
        const double b =
            self->slope == LSM_NO_SLOPE ? LSM_AT(self->b, k, j) : self->slope == (int)j;
        lsm_add_scaled(self->a.rows, b / lsm_square(self->bandwidth[j]), lsm_column(self->a, j),
                       column);
    }
}

static void fill_radial(const filling *self, size_t k, double *column)
{
    const lsm_matrix a = self->a;
    lsm_squared_distances(a, self->b, k, self->bandwidth, column);
    if (self->slope == LSM_NO_SLOPE) {
        self->kernel->profile(a.columns, a.rows, column);
        return;
    }
    const size_t j = (size_t)self->slope;
    const double centre = LSM_AT(self->b, k, j), scale = 2 / lsm_square(self->bandwidth[j]);
    self->kernel->derivative(a.columns, a.rows, column);
    for (size_t i = 0; i < a.rows; i++) {
        column[i] *= scale * (centre - LSM_AT(a, i, j));
    }
}

static void fill_batch(void *context, size_t index)
{
    const filling *self = context;
    for (size_t k = index * self->batch; k < lsm_min(self->b.rows, (index + 1) * self->batch);
         k++) {
        (self->kernel->profile != NULL ? fill_radial : fill_linear)(self, k,
                                                                    lsm_column(self->out, k));
    }
}

void lsm_kernel_matrix(const lsm_job *job, const lsm_kernel *self, const double *bandwidth,
                       lsm_matrix a, lsm_matrix b, int slope, lsm_matrix out)
{
    filling work = {self, bandwidth, a, b, out, slope, 1 + 65536 / (a.rows + 1)};
    lsm_job_spread(job, lsm_pieces(b.rows, work.batch), fill_batch, &work);
}

void lsm_kernel_widening(const lsm_job *job, const lsm_kernel *self, const double *bandwidth,
                         lsm_matrix x, size_t input, lsm_matrix out)
{
    const double *place = lsm_column(x, input);
    lsm_kernel_matrix(job, self, bandwidth, x, x, (int)input, out);
    for (size_t k = 0; k < x.rows; k++) {
        for (size_t i = 0; i < x.rows; i++) {
            LSM_AT(out, i, k) *= place[i] - place[k];
        }
    }
}

double lsm_kernel_variance(const lsm_kernel *self, const double *bandwidth, lsm_matrix points,
                           size_t i, int slope)
{
    double value = 0;
    if (slope != LSM_NO_SLOPE) {
        if (self->derivative != NULL) {
            self->derivative(points.columns, 1, &value);
        }
        return (self->derivative != NULL ? -2 * value : 1) / lsm_square(bandwidth[slope]);
    }
    if (self->profile != NULL) {
        return 1;
    }
    for (size_t j = 0; j < points.columns; j++) {
        value += lsm_square(LSM_AT(points, i, j) / bandwidth[j]);
    }
    return value;
}

static double unit_peak(size_t inputs)
{
    (void)inputs;
    return 1;
}

/* (x / h) . (x' / h) */
const lsm_kernel lsm_linear = {.name = "linear", .peak = unit_peak};

/* exp(-s / 2) */
LSM_VECTORISED static void gauss_profile(size_t inputs, size_t count, double *s)
{
    (void)inputs;
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        s[i] = LSM_DECAY(s[i] / 2);
    }
}

LSM_VECTORISED static void gauss_derivative(size_t inputs, size_t count, double *s)
{
    (void)inputs;
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        s[i] = -0.5 * LSM_DECAY(s[i] / 2);
    }
}

static double gauss_peak(size_t inputs)
{
    return pow(2 * M_PI, -0.5 * (double)inputs);
}

const lsm_kernel lsm_gauss = {"gauss", gauss_peak, gauss_profile, gauss_derivative, false};
const lsm_kernel lsm_rbf = {"rbf", unit_peak, gauss_profile, gauss_derivative, false};

/* (a + b s) exp(-s / 2) */
LSM_VECTORISED static void damped_line(double a, double b, size_t count, double *s)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        const double held = s[i] < 600 ? s[i] : 600;
        s[i] = (a + b * held) * exp(-held / 2);
    }
}

/* The Gaussian times (d + 2 - s) / 2: of fourth order, and positive definite for every d. */
static void gauss4_profile(size_t inputs, size_t count, double *s)
{
    damped_line(1, -1 / ((double)inputs + 2), count, s);
}

static void gauss4_derivative(size_t inputs, size_t count, double *s)
{
    damped_line(-0.5 - 1 / ((double)inputs + 2), 0.5 / ((double)inputs + 2), count, s);
}

static double gauss4_peak(size_t inputs)
{
    return gauss_peak(inputs) * ((double)inputs + 2) / 2;
}

const lsm_kernel lsm_gauss4 = {"gauss4", gauss4_peak, gauss4_profile, gauss4_derivative, false};

/* (a + b r + c r^2) exp(-r), with r = sqrt(stretch s) */
LSM_VECTORISED static void damped_parabola(double stretch, double a, double b, double c,
                                           size_t count, double *s)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        const double r = sqrt(stretch * s[i] < 9e4 ? stretch * s[i] : 9e4);
        s[i] = (a + r * (b + r * c)) * exp(-r);
    }
}

static void matern32_profile(size_t inputs, size_t count, double *s)
{
    (void)inputs;
    damped_parabola(3, 1, 1, 0, count, s);
}

static void matern32_derivative(size_t inputs, size_t count, double *s)
{
    (void)inputs;
    damped_parabola(3, -1.5, 0, 0, count, s);
}

static void matern52_profile(size_t inputs, size_t count, double *s)
{
    (void)inputs;
    damped_parabola(5, 1, 1, 1.0 / 3, count, s);
}

static void matern52_derivative(size_t inputs, size_t count, double *s)
{
    (void)inputs;
    damped_parabola(5, -5.0 / 6, -5.0 / 6, 0, count, s);
}

const lsm_kernel lsm_matern32 = {"matern32", unit_peak, matern32_profile, matern32_derivative,
                                 true};
const lsm_kernel lsm_matern52 = {"matern52", unit_peak, matern52_profile, matern52_derivative,
                                 true};
