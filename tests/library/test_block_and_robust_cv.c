/* block-cv and robust-cv on each of their paths: the tuned fit leaves little of a plane. */
#include "support.h"

static const struct {
    size_t rows, inputs;
    const char *options;
} kinds[] = {
    {80, 1, "tune=block-cv"},
    {300, 1, "tune=block-cv smoother=local-poly kernel=tricube lag=3 loss=mae"},
    {5200, 1, "tune=block-cv lag=6"},
    {33000, 1, "tune=block-cv lag=6 correlation=none variance=constant"},
    {60, 2, "tune=block-cv robust=huber"},
    {80, 1, "tune=robust-cv loss=huber"},
    {50, 1, "tune=robust-cv smoother=local-poly folds=35"},
    {5200, 1, "tune=robust-cv folds=2"},
};

static void a_plane_is_found(void **state)
{
    (void)state;
    for (unsigned k = 0; k < sizeof kinds / sizeof kinds[0]; k++) {
        simulated rows = simulate(kinds[k].rows, kinds[k].inputs, k);
        lissom_options *options = options_from(kinds[k].options);
        lissom_model *model = NULL;
        lissom_result *residuals = NULL;

        for (size_t i = 0; i < rows.rows; i++) {
            rows.y[i] = 2 * rows.x[i] + 0.01 * sin((double)(i * i));
        }
        assert_ok(lissom_fit(rows.data, options, &model, NULL));
        assert_ok(lissom_model_residuals(model, rows.data, NULL, &residuals, NULL));
        for (size_t i = 0; i < rows.rows; i++) {
            assert_near(lissom_result_find(residuals, "fit")[i], 2 * rows.x[i], 0.05);
        }
        lissom_result_free(residuals);
        lissom_model_free(model);
        lissom_options_free(options);
        simulated_free(&rows);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_plane_is_found)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
