#include "base/vector.h"

LSM_VECTORISED static double dot(size_t count, const double *a, const double *b)
{
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < count; i++) {
        sum += a[i] * b[i];
    }
    return sum;
}

double lsm_dot(size_t count, const double *a, const double *b)
{
    return dot(count, a, b);
}

LSM_VECTORISED static void add_scaled(size_t count, double factor, const double *x, double *sum)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        sum[i] += factor * x[i];
    }
}

void lsm_add_scaled(size_t count, double factor, const double *x, double *sum)
{
    add_scaled(count, factor, x, sum);
}

void lsm_scale(size_t count, double factor, double *x)
{
    for (size_t i = 0; i < count; i++) {
        x[i] *= factor;
    }
}

void lsm_fill(size_t count, double value, double *x)
{
    for (size_t i = 0; i < count; i++) {
        x[i] = value;
    }
}
