/* The radial windows of local smoothers. Inside the library each is 1 at no distance. */
#ifndef LISSOM_KERNEL_WINDOW_H
#define LISSOM_KERNEL_WINDOW_H

#include "kernel/kernel.h"

/* A Gaussian kernel, or else (1 - |u|^power)^exponent within |u| < 1, which has corners. */
typedef struct lsm_window {
    const char *name;
    const lsm_kernel *gaussian;
    int power, exponent;
    bool fourth_order; /* the Gaussian times 1 - |u|^2 / (inputs + 2), and so partly negative */
} lsm_window;

/* NULL if there is none of that name. */
const lsm_window *lsm_window_find(const char *name);

/* Replace each s = |u|^2 by K(s) / K(0), or by its derivative in s. */
void lsm_window_profile(const lsm_window *self, size_t inputs, size_t count, double *s);
void lsm_window_derivative(const lsm_window *self, size_t inputs, size_t count, double *s);

/* K(0) of the window as a density. */
double lsm_window_peak(const lsm_window *self, size_t inputs);

/* For a window with corners: the coefficient of |u|^(power k) in (1 - |u|^power)^exponent. */
double lsm_window_coefficient(int exponent, int k);

#endif
