/* Probability distributions, from GSL. */
#ifndef LISSOM_BASE_DISTRIBUTION_H
#define LISSOM_BASE_DISTRIBUTION_H

/* GSL aborts on an error unless told not to. Call this before anything that reaches it. */
void lsm_gsl_start(void);

/* P(F > value) on `upper` and `lower` degrees of freedom. */
double lsm_f_tail(double value, double upper, double lower);

/* The c with P(|t| > c) = tail. */
double lsm_t_critical(double tail, double freedom);

/* The c in [low, high] at which a falling function meets `target`; an end if it does not. */
double lsm_solve_falling(double (*function)(double, const void *), const void *context,
                         double target, double low, double high);

#endif
