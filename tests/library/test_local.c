/* Local smoothers on each way of summing: a polynomial of their degree comes back unchanged. */
#include "support.h"

static const struct {
    size_t rows, inputs;
    const char *options;
} kinds[] = {
    {400, 1, "smoother=local-poly"},
    {400, 1, "smoother=local-poly degree=5 kernel=tricube"},
    {6000, 1, "smoother=local-poly degree=2"},
    {6000, 1, "smoother=local-poly kernel=biweight bandwidth=1"},
    {600, 2, "smoother=local-poly degree=2 bandwidth=10"},
    {600, 2, "smoother=local-poly kernel=gauss4 bandwidth=10"},
    {300, 2, "smoother=local-poly kernel=epanechnikov bandwidth=10"},
    {600, 3, "smoother=local-poly bandwidth=10"},
    {100, 5, "smoother=local-poly bandwidth=10"},
};

static void planes_are_reproduced(void **state)
{
    (void)state;
    for (unsigned k = 0; k < sizeof kinds / sizeof kinds[0]; k++) {
        simulated rows = simulate(kinds[k].rows, kinds[k].inputs, k);
        lissom_options *options = options_from(kinds[k].options);
        lissom_options *slopes = options_from("deriv=1 bias=none interval=pointwise");
        lissom_model *model = NULL;
        lissom_result *residuals = NULL, *curve = NULL;

        for (size_t i = 0; i < rows.rows; i++) {
            rows.y[i] = 3 + 2 * rows.x[i];
        }
        assert_ok(lissom_fit(rows.data, options, &model, NULL));
        assert_ok(lissom_model_residuals(model, rows.data, NULL, &residuals, NULL));
        assert_ok(lissom_model_curve(model, rows.data, slopes, &curve, NULL));
        for (size_t i = 0; i < rows.rows; i++) {
            assert_near(lissom_result_find(residuals, "residual")[i], 0, 1e-5);
            assert_near(lissom_result_find(curve, "fit")[i], 2, 1e-4);
        }
        lissom_result_free(curve);
        lissom_result_free(residuals);
        lissom_model_free(model);
        lissom_options_free(slopes);
        lissom_options_free(options);
        simulated_free(&rows);
    }
}

/* On a mesh, and after a search on bins. */
static void planes_of_many_rows_are_reproduced(void **state)
{
    static const char *const many[] = {"smoother=local-poly bandwidth=0.1",
                                       "smoother=local-poly kernel=tricube"};
    (void)state;
    for (unsigned k = 0; k < sizeof many / sizeof many[0]; k++) {
        simulated rows = simulate(5200, 2, k);
        lissom_options *options = options_from(many[k]);
        lissom_model *model = NULL;
        lissom_result *residuals = NULL;

        for (size_t i = 0; i < rows.rows; i++) {
            rows.y[i] = 3 + 2 * rows.x[i];
        }
        assert_ok(lissom_fit(rows.data, options, &model, NULL));
        assert_ok(lissom_model_residuals(model, rows.data, NULL, &residuals, NULL));
        for (size_t i = 0; i < rows.rows; i++) {
            assert_near(lissom_result_find(residuals, "residual")[i], 0, 1e-5);
        }
        lissom_result_free(residuals);
        lissom_model_free(model);
        lissom_options_free(options);
        simulated_free(&rows);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(planes_are_reproduced),
                                       cmocka_unit_test(planes_of_many_rows_are_reproduced)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
