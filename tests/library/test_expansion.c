/* The Gaussian kernel's series, against the kernel. */
#include "support.h"

#include "base/vector.h"
#include "kernel/expansion.h"

enum { POINTS = 41, MOST_RANK = 256 };

/* The range of the features' products less the kernel, over all pairs. */
static double spread_of_errors(const lsm_expansion *series, const double *x)
{
    static double values[POINTS * MOST_RANK];
    const lsm_matrix features = lsm_matrix_over(values, POINTS, series->rank);
    double least = INFINITY, greatest = -INFINITY;

    lsm_expansion_rows(series, x, features);
    for (size_t i = 0; i < POINTS; i++) {
        for (size_t j = 0; j <= i; j++) {
            double error = -exp(-lsm_square((x[i] - x[j]) / series->bandwidth) / 2);
            for (size_t k = 0; k < series->rank; k++) {
                error += LSM_AT(features, i, k) * LSM_AT(features, j, k);
            }
            assert_true(isfinite(error));
            least = fmin(least, error);
            greatest = fmax(greatest, error);
        }
    }
    return greatest - least;
}

static void products_are_the_kernel_less_a_constant(void **state)
{
    static const double bandwidths[] = {0.01, 0.05, 0.2, 0.5, 3, 1e4}, tolerances[] = {1e-4, 1e-12};
    double x[POINTS];
    lsm_expansion series;
    (void)state;
    for (size_t i = 0; i < POINTS; i++) {
        x[i] = 0.2 + 0.7 * lsm_square((double)i / (POINTS - 1));
    }
    for (size_t k = 0; k < sizeof bandwidths / sizeof bandwidths[0]; k++) {
        for (size_t t = 0; t < 2; t++) {
            assert_true(
                lsm_expansion_plan(0.2, 0.9, bandwidths[k], tolerances[t], MOST_RANK, &series));
            assert_near(spread_of_errors(&series, x), 0, 3 * tolerances[t]);
        }
    }
}

static void a_series_that_is_too_long_is_declined(void **state)
{
    lsm_expansion series;
    (void)state;
    assert_false(lsm_expansion_plan(0, 1, 1e-9, 1e-6, MOST_RANK, &series));
    assert_false(lsm_expansion_plan(0, 1, 0.5, 1e-6, 2, &series));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(products_are_the_kernel_less_a_constant),
        cmocka_unit_test(a_series_that_is_too_long_is_declined),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
