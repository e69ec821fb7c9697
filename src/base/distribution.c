#include "base/distribution.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_errno.h>
#include <math.h>
#include <pthread.h>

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
    for (int step = 0; step < 48; step++) {
        const double middle = sqrt(low * high);
        if (function(middle, context) > target) {
            low = middle;
        } else {
            high = middle;
        }
    }
    return high;
}
