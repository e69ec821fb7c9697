/* Plain loops that the compiler turns into vector code. */
#ifndef LISSOM_BASE_VECTOR_H
#define LISSOM_BASE_VECTOR_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>

#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) &&                            \
    !defined(__SANITIZE_THREAD__)
/* One copy of the function for each instruction set, chosen when the program loads. */
#define LSM_VECTORISED __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
/* glibc's libmvec has these, but declares them only under -ffast-math. */
#pragma omp declare simd notinbranch
double exp(double);
#pragma omp declare simd notinbranch
double log(double);
#else
#define LSM_VECTORISED
#endif

/* For the parts of a vectorised function, which must take on its instruction set. */
#define LSM_INLINE static inline __attribute__((always_inline))

/* exp(-t), with t held below the point where underflow makes it slow. */
#define LSM_DECAY(t) exp((t) < 300 ? -(t) : -300)

/* A sum of squares below this share of the whole is lost in rounding. */
#define LSM_RESOLUTION 1e-14

/* Turns a median absolute deviation into the standard deviation of normal noise. */
#define LSM_MAD_TO_SIGMA 1.483

/* Four doubles that the compiler keeps in a vector register. */
typedef double lsm_quad __attribute__((vector_size(4 * sizeof(double)), aligned(8), may_alias));

/* What comparing two of them gives: all the bits of a lane, or none. */
typedef long long lsm_mask __attribute__((vector_size(sizeof(lsm_quad))));

#define LSM_ALL(x) ((x) - (lsm_quad){0})
#define LSM_CHOOSE(mask, yes, no)                                                                  \
    ((lsm_quad)(((mask) & (lsm_mask)(yes)) | (~(mask) & (lsm_mask)(no))))
#define LSM_POSITIVE(quad) ((lsm_quad)(((quad) > 0) & (lsm_mask)(quad)))

enum { LSM_LANES = 4 };

/* Up to four numbers, with the last repeated in the lanes that are left. */
LSM_INLINE void lsm_quad_load(size_t count, const double *x, lsm_quad *lanes)
{
    *lanes =
        (lsm_quad){x[0], x[count > 1], x[count > 2 ? 2 : count - 1], x[count > 3 ? 3 : count - 1]};
}

static inline double lsm_square(double x)
{
    return x * x;
}

static inline double lsm_clamp(double x, double low, double high)
{
    return x < low ? low : x > high ? high : x;
}

double lsm_dot(size_t count, const double *a, const double *b);

/* sum += factor * x */
void lsm_add_scaled(size_t count, double factor, const double *x, double *sum);
void lsm_scale(size_t count, double factor, double *x);
void lsm_fill(size_t count, double value, double *x);

/* These reorder x, which holds no NaN. The last two cost O(count); ranks count from 0. */
void lsm_sort(size_t count, double *x);
double lsm_select(size_t count, double *x, size_t rank);
double lsm_median(size_t count, double *x);

/*
 * Replace x, none of it negative, by the places that sort it by its leading bits: the last ones
 * give way to the place. That is several times as fast as a sort of records.
 */
void lsm_rough_order(size_t count, double *x);

/* False only if no value occurs more than `times` times. Cost: O(count). */
bool lsm_may_repeat(size_t count, const double *x, size_t times);

#endif
