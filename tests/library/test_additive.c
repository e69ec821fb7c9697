/* Additive models on points and on axes: the terms add up to the curve, also when loaded. */
#include "support.h"

#include <string.h>

static const struct {
    size_t rows, inputs;
    const char *options;
} kinds[] = {
    {100, 1, "additive=true"},
    {100, 4, "additive=true robust=huber"},
    {100, 2, "additive=true correlation=serial"},
    {6000, 2, "additive=true tune=cv folds=2"},
    {6000, 4, "additive=true tune=loo bandwidth=0.2,1,1,5"},
};

static double sum_of_terms(const lissom_result *terms, size_t row)
{
    double sum = 0;
    for (size_t column = 1; column < lissom_result_columns(terms); column += 5) {
        sum += lissom_result_values(terms, column)[row];
    }
    return sum;
}

static void terms_add_up(void **state)
{
    (void)state;
    for (unsigned k = 0; k < sizeof kinds / sizeof kinds[0]; k++) {
        simulated rows = simulate(kinds[k].rows, kinds[k].inputs, k);
        lissom_options *options = options_from(kinds[k].options);
        lissom_model *model = NULL, *loaded = NULL;
        lissom_result *terms = NULL, *residuals = NULL;
        char *json = NULL, *summary = NULL;

        assert_ok(lissom_fit(rows.data, options, &model, NULL));
        assert_ok(lissom_model_save(model, NULL, &json, NULL));
        assert_ok(lissom_model_load(json, strlen(json), NULL, &loaded, NULL));
        assert_ok(lissom_model_terms(loaded, rows.data, NULL, &terms, NULL));
        assert_ok(lissom_model_residuals(model, rows.data, NULL, &residuals, NULL));
        assert_ok(lissom_model_summary(loaded, NULL, LISSOM_FORMAT_TEXT, NULL, &summary, NULL));
        assert_non_null(strstr(summary, "Terms"));
        const double *fit = lissom_result_find(residuals, "fit");
        for (size_t i = 1; i < rows.rows; i++) {
            assert_near(sum_of_terms(terms, i) - sum_of_terms(terms, 0), fit[i] - fit[0], 1e-9);
        }
        lissom_text_free(summary);
        lissom_text_free(json);
        lissom_result_free(residuals);
        lissom_result_free(terms);
        lissom_model_free(loaded);
        lissom_model_free(model);
        lissom_options_free(options);
        simulated_free(&rows);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(terms_add_up)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
