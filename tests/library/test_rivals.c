/* Slow noise under white noise, through a fit, its saved form and each kind of band. */
#include "support.h"

#include <string.h>

enum { ROWS = 600 };

static void slow_noise_is_not_taken_for_curve(void **state)
{
    (void)state;
    static const char *const bands[] = {"grid=50", "grid=50 bias=none", "grid=50 deriv=1"};
    unsigned short seed[3] = {1, 2, 3};
    simulated rows = simulate(ROWS, 1, 1);
    lissom_model *model = NULL, *opened = NULL;
    char *json = NULL;
    double slow = 0;

    /* A line of slope 1, in noise that is four fifths white. */
    for (size_t i = 0; i < ROWS; i++) {
        slow = 0.95 * slow + 0.156 * (erand48(seed) - 0.5);
        rows.x[i] = (double)i / ROWS;
        rows.y[i] = rows.x[i] + (slow + erand48(seed) - 0.5) / sqrt(rows.w[i]);
    }
    assert_ok(lissom_fit(rows.data, NULL, &model, NULL));
    assert_ok(lissom_model_save(model, NULL, &json, NULL));
    const char *white = strstr(json, "\"white\":");
    assert_non_null(white);
    assert_near(strtod(strchr(white, ':') + 1, NULL), 0.8, 0.15);
    assert_ok(lissom_model_load(json, strlen(json), NULL, &opened, NULL));
    for (size_t k = 0; k < sizeof bands / sizeof bands[0]; k++) {
        lissom_options *options = options_from(bands[k]);
        lissom_result *band = NULL, *again = NULL;
        assert_ok(lissom_model_curve(model, NULL, options, &band, NULL));
        assert_ok(lissom_model_curve(opened, NULL, options, &again, NULL));
        for (size_t i = 0; i < lissom_result_rows(band); i++) {
            const double truth = strstr(bands[k], "deriv") ? 1 : lissom_result_values(band, 0)[i];
            assert_true(lissom_result_find(band, "lower")[i] < truth);
            assert_true(lissom_result_find(band, "upper")[i] > truth);
            assert_near(lissom_result_find(again, "se")[i], lissom_result_find(band, "se")[i], 0);
        }
        lissom_result_free(again);
        lissom_result_free(band);
        lissom_options_free(options);
    }
    lissom_text_free(json);
    lissom_model_free(opened);
    lissom_model_free(model);
    simulated_free(&rows);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(slow_noise_is_not_taken_for_curve)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
