#include "reweight/robust.h"

#include "base/vector.h"

#include <string.h>

static double huber_weight(double size, double constant)
{
    return size <= constant ? 1 : constant / size;
}

static double hampel_weight(double size, double constant)
{
    (void)constant;
    return lsm_clamp((3 - size) / (3 - 2.5), 0, 1);
}

static double logistic_weight(double size, double constant)
{
    (void)constant;
    return size > 1e-8 ? tanh(size) / size : 1;
}

static double myriad_weight(double size, double constant)
{
    return 1 / (1 + lsm_square(size / constant));
}

const lsm_weight_function lsm_huber = {"huber", huber_weight, 0.7, 2};
const lsm_weight_function lsm_hampel = {"hampel", hampel_weight, 0, 0};
const lsm_weight_function lsm_logistic = {"logistic", logistic_weight, 0, 0};
const lsm_weight_function lsm_myriad = {"myriad", myriad_weight, 1.4, 4};

static const lsm_weight_function *const functions[] = {&lsm_huber, &lsm_hampel, &lsm_logistic,
                                                       &lsm_myriad};

enum { FUNCTIONS = sizeof functions / sizeof functions[0] };

void lsm_robust_archive(lsm_archive *archive, lsm_robust *self)
{
    size_t k = 0;
    while (k < FUNCTIONS && functions[k] != self->function) {
        k++;
    }
    self->function = functions[lsm_archive_size(archive, k, 0, FUNCTIONS - 1)];
    lsm_archive_doubles(archive, 1, &self->constant);
    lsm_archive_doubles(archive, 1, &self->scale);
    lsm_archive_doubles(archive, 1, &self->reject);
    lsm_archive_doubles(archive, 1, &self->mean_slope);
}

const lsm_weight_function *lsm_weight_function_find(const char *name)
{
    for (size_t i = 0; i < FUNCTIONS; i++) {
        if (strcmp(functions[i]->name, name) == 0) {
            return functions[i];
        }
    }
    return NULL;
}

double lsm_robust_weight(const lsm_robust *self, double r)
{
    const double size = fabs(r), weight = self->function->weight(size, self->constant);
    return self->reject > 0 ? weight * lsm_clamp(3 - 3 * size / self->reject, 0, 1) : weight;
}

enum { CONSTANTS = 4 };

/* psi' is taken over this step each way, which evens out the corners of psi. */
static const double STEP = 0.25;

/* Below this mean slope the estimate has broken down, and its variance would be without bound. */
static const double LEAST_SLOPE = 0.15;

static void take_means(lsm_robust *self, size_t count, const double *r, const double *times)
{
    double rows = 0, weight = 0, slope = 0, square = 0, slope_square = 0;

    for (size_t i = 0; i < count; i++) {
        const double own = lsm_robust_weight(self, r[i]), above = r[i] + STEP, below = r[i] - STEP;
        rows += times[i];
        weight += times[i] * own;
        square += times[i] * lsm_square(own * r[i]);
        const double rise =
            above * lsm_robust_weight(self, above) - below * lsm_robust_weight(self, below);
        slope += times[i] * rise;
        slope_square += times[i] * rise * rise;
    }
    self->mean_weight = weight / rows;
    self->mean_slope = fmax(LEAST_SLOPE, slope / rows / (2 * STEP));
    self->variance = square / rows / lsm_square(self->mean_slope);
    self->slope_scatter =
        fmax(0, slope_square / rows / lsm_square(2 * STEP * self->mean_slope) - 1);
}

void lsm_robust_calibrate(lsm_robust *self, size_t count, const double *r, const double *times,
                          bool tunes)
{
    const lsm_weight_function *function = self->function;
    if (!tunes || function->most == 0) {
        take_means(self, count, r, times);
        return;
    }
    lsm_robust trial = *self;
    for (int k = 0; k < CONSTANTS; k++) {
        trial.constant =
            function->least * pow(function->most / function->least, k / (CONSTANTS - 1.0));
        take_means(&trial, count, r, times);
        *self = k == 0 || trial.variance < self->variance ? trial : *self;
    }
}
