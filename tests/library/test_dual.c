/* alpha and b solve LS-SVM's system, written out here for the rbf kernel. */
#include "support.h"

enum { ROWS = 150 };

static lissom_status dual_of(const simulated *rows, const char *settings, double *alpha, double *b)
{
    lissom_options *options = options_from(settings);
    lissom_model *model = NULL;
    assert_ok(lissom_fit(rows->data, options, &model, NULL));
    const lissom_status status = lissom_model_dual(model, rows->data, NULL, alpha, b, NULL);
    lissom_model_free(model);
    lissom_options_free(options);
    return status;
}

static void check_system(const char *settings, double gamma)
{
    simulated rows = simulate(ROWS, 1, 3);
    double alpha[ROWS], b = 0, sum = 0;

    rows.w[7] = 0;
    assert_ok(dual_of(&rows, settings, alpha, &b));
    for (size_t i = 0; i < ROWS; i++) {
        double fit = b;
        for (size_t k = 0; k < ROWS; k++) {
            fit += alpha[k] * exp(-pow((rows.x[i] - rows.x[k]) / 0.2, 2) / 2);
        }
        assert_near(alpha[i] / gamma, rows.w[i] * (rows.y[i] - fit), 1e-6);
        sum += alpha[i];
    }
    assert_near(sum / gamma, 0, 1e-9);
    simulated_free(&rows);
}

static void solves_the_system_for_small_and_large_gamma(void **state)
{
    (void)state;
    check_system("kernel=rbf bandwidth=0.2 gamma=0.5", 0.5);
    check_system("kernel=rbf bandwidth=0.2 gamma=1e6", 1e6);
}

static void other_smoothers_are_refused(void **state)
{
    simulated rows = simulate(ROWS, 1, 3);
    double alpha[ROWS], b = 0;
    (void)state;
    assert_int_equal(dual_of(&rows, "smoother=local-poly", alpha, &b), LISSOM_ERROR_USAGE);
    assert_int_equal(dual_of(&rows, "smoother=auto", alpha, &b), LISSOM_ERROR_USAGE);
    simulated_free(&rows);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(solves_the_system_for_small_and_large_gamma),
        cmocka_unit_test(other_smoothers_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
