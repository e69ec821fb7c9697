#include "kernel/window.h"

#include "base/vector.h"

#include <string.h>

static const lsm_window windows[] = {
    {.name = "gauss", .gaussian = &lsm_gauss},
    {.name = "gauss4", .gaussian = &lsm_gauss4, .fourth_order = true},
    {.name = "epanechnikov", .power = 2, .exponent = 1},
    {.name = "biweight", .power = 2, .exponent = 2},
    {.name = "tricube", .power = 3, .exponent = 3},
};

const lsm_window *lsm_window_find(const char *name)
{
    for (size_t i = 0; i < sizeof windows / sizeof windows[0]; i++) {
        if (strcmp(windows[i].name, name) == 0) {
            return &windows[i];
        }
    }
    return NULL;
}

/* (1 - s^(power / 2))^exponent within the window, for exponents up to 3. */
static inline double taper(int power, int exponent, double s)
{
    const double base = 1 - (power == 3 ? s * sqrt(s) : s);
    const double value =
        (exponent > 0 ? base : 1) * (exponent > 1 ? base : 1) * (exponent > 2 ? base : 1);
    return s < 1 ? value : 0;
}

LSM_VECTORISED static void taper_all(int power, int exponent, size_t count, double *s)
{
    for (size_t i = 0; i < count; i++) {
        s[i] = taper(power, exponent, s[i]);
    }
}

void lsm_window_profile(const lsm_window *self, size_t inputs, size_t count, double *s)
{
    if (self->gaussian != NULL) {
        self->gaussian->profile(inputs, count, s);
    } else {
        taper_all(self->power, self->exponent, count, s);
    }
}

void lsm_window_derivative(const lsm_window *self, size_t inputs, size_t count, double *s)
{
    if (self->gaussian != NULL) {
        self->gaussian->derivative(inputs, count, s);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        const double inner = self->power == 3 ? 1.5 * sqrt(s[i]) : 1;
        s[i] = -self->exponent * inner * taper(self->power, self->exponent - 1, s[i]);
    }
}

double lsm_window_coefficient(int exponent, int k)
{
    double coefficient = 1;
    for (int i = 0; i < k; i++) {
        coefficient = coefficient * (i - exponent) / (i + 1);
    }
    return coefficient;
}

double lsm_window_peak(const lsm_window *self, size_t inputs)
{
    if (self->gaussian != NULL) {
        return self->gaussian->peak(inputs);
    }
    const double d = (double)inputs, ball = pow(M_PI, d / 2) / tgamma(d / 2 + 1);
    double mean = 0;
    for (int k = 0; k <= self->exponent; k++) {
        mean += lsm_window_coefficient(self->exponent, k) * d / (d + self->power * k);
    }
    return 1 / (ball * mean);
}
