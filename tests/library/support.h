/* What the library's tests share. cmocka's own float assertion is single precision. */
#ifndef LISSOM_TESTS_SUPPORT_H
#define LISSOM_TESTS_SUPPORT_H

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>
#include <lissom/lissom.h>

#define assert_near(found, expected, tolerance)                                                    \
    do {                                                                                           \
        if (!(fabs((found) - (expected)) <= (tolerance))) {                                        \
            fail_msg("%s is %.17g, not %.17g", #found, (double)(found), (double)(expected));       \
        }                                                                                          \
    } while (0)

#define assert_ok(call) assert_int_equal(call, LISSOM_OK)

/* Seeded rows: skewed inputs, a smooth response with noise, and uneven weights. */
typedef struct simulated {
    size_t rows, inputs;
    double *x; /* an input after another */
    double *y, *w;
    lissom_data *data;
} simulated;

simulated simulate(size_t rows, size_t inputs, unsigned seed);
void simulated_free(simulated *self);

/* Options from "name=value name=value". */
lissom_options *options_from(const char *text);

/* The state of a test in a table: the size of its simulated rows, and its options as text. */
typedef struct fit_case {
    size_t rows, inputs;
    const char *fit, *band;
} fit_case;

#define FIT_CASE(title, test, rows, inputs, fit, band)                                             \
    {                                                                                              \
        .name = #inputs " inputs" title ": " fit, .test_func = (test),                             \
        .initial_state = &(fit_case)                                                               \
        {                                                                                          \
            rows, inputs, fit, band                                                                \
        }                                                                                          \
    }

#endif
