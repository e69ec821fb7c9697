#include "base/distribution.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_errno.h>
#include <math.h>
#include <pthread.h>
#include <stdbool.h>

static void silence_gsl(void)
{
    /* A handler that the host program set is its own to keep. */
    gsl_error_handler_t *hosts = gsl_set_error_handler_off();
    if (hosts != NULL) {
        gsl_set_error_handler(hosts);
    }
}

void lsm_gsl_start(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, silence_gsl);
}

double lsm_f_tail(double value, double upper, double lower)
{
    /* Past this many, F is chi-squared to within 1e-4, and GSL's continued fraction is not sure. */
    if (lower > 1e5) {
        return gsl_cdf_chisq_Q(value * upper, upper);
    }
    return gsl_cdf_fdist_Q(value, upper, lower);
}

static double t_tail(double c, const void *freedom)
{
    return lsm_f_tail(c * c, 1, *(const double *)freedom);
}

double lsm_t_critical(double tail, double freedom)
{
    return lsm_solve_falling(t_tail, &freedom, tail, 1e-9, 1e12);
}

double lsm_solve_falling(double (*function)(double, const void *), const void *context,
                         double target, double low, double high)
{
    /* The logarithms of function / target at the ends, once they are known. */
    double above = NAN, below = NAN;
    int last_side = 0;

    /* Halve the range of log x until it is short; then false position, by the Illinois rule. */
    for (int step = 0; step < 100 && high > low * (1 + 1e-13); step++) {
        const double share = above / (above - below);
        const bool short_range = high < 2 * low && share > 0 && share < 1;
        const double x = low * pow(high / low, short_range ? share : 0.5);
        const double value = function(x, context), excess = log(value / target);
        const int side = value > target ? 1 : -1;
        if (fabs(excess) < 1e-13) {
            return x;
        }
        *(side > 0 ? &low : &high) = x;
        *(side > 0 ? &above : &below) = excess;
        *(side > 0 ? &below : &above) /= short_range && side == last_side ? 2 : 1;
        last_side = short_range ? side : 0;
    }
    return high;
}
