/* Each criterion and search on each kind of summary: the tuned fit is close to the default one. */
#include "support.h"

static const struct {
    size_t rows, inputs;
    const char *options;
} kinds[] = {
    {200, 1, "tune=cv loss=huber"},
    {200, 1, "tune=cv folds=40 smoother=local-poly"},
    {200, 1, "tune=gcv loss=mae search=csa"},
    {200, 1, "tune=plugin smoother=local-poly kernel=biweight"},
    {6000, 1, "tune=cv folds=3"},
    {6000, 1, "tune=plugin smoother=local-poly"},
    {6000, 1, "tune=loo loss=mae smoother=local-poly kernel=epanechnikov"},
    {120, 2, "tune=loo smoother=local-poly"},
};

static double mean_square_error(const simulated *rows, const char *text)
{
    lissom_options *options = options_from(text);
    lissom_model *model = NULL;
    lissom_result *residuals = NULL;
    double sum = 0;

    assert_ok(lissom_fit(rows->data, options, &model, NULL));
    assert_ok(lissom_model_residuals(model, rows->data, NULL, &residuals, NULL));
    for (size_t i = 0; i < rows->rows; i++) {
        sum += pow(lissom_result_find(residuals, "residual")[i], 2);
    }
    lissom_result_free(residuals);
    lissom_model_free(model);
    lissom_options_free(options);
    return sum / (double)rows->rows;
}

static void criteria_agree_on_the_noise(void **state)
{
    (void)state;
    for (unsigned k = 0; k < sizeof kinds / sizeof kinds[0]; k++) {
        simulated rows = simulate(kinds[k].rows, kinds[k].inputs, k);
        const double ratio =
            mean_square_error(&rows, kinds[k].options) / mean_square_error(&rows, "tune=reml");
        assert_near(ratio, 1, 4 / sqrt((double)rows.rows));
        simulated_free(&rows);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(criteria_agree_on_the_noise)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
