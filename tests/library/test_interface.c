/* The public interface: every kind of model through its whole life, refusals, and threads. */
#include "support.h"

#include <pthread.h>
#include <string.h>

static const struct {
    size_t rows, inputs;
    const char *options;
} kinds[] = {
    {3, 1, ""},
    {300, 1, ""},
    {9000, 1, "tune=loo"},
    {200, 1, "kernel=gauss4 tune=gcv"},
    {200, 1, "kernel=matern52"},
    {200, 2, "kernel=linear"},
    {300, 2, "bandwidths=shared"},
    {200, 3, "bandwidth=1 gamma=3"},
    {120, 5, ""},
    {300, 1, "smoother=lssvm"},
    {300, 1, "variance=varying"},
    {300, 1, "correlation=serial"},
    {300, 1, "robust=myriad"},
    {9000, 1, "variance=varying robust=hampel correlation=serial"},
    {200, 2, "variance=varying robust=huber correlation=serial"},
    {300, 1, "smoother=lssvm variance=varying robust=hampel correlation=serial"},
    {9000, 1, "smoother=local-poly robust=huber correlation=serial"},
    {200, 2, "smoother=lssvm variance=varying robust=myriad correlation=serial"},
};

static lissom_result *curve_of(const lissom_model *model, const char *text)
{
    lissom_options *options = options_from(text);
    lissom_result *curve = NULL;
    assert_ok(lissom_model_curve(model, NULL, options, &curve, NULL));
    lissom_options_free(options);
    return curve;
}

static void assert_same(lissom_result *a, lissom_result *b)
{
    for (size_t j = 0; j < lissom_result_columns(a); j++) {
        assert_memory_equal(lissom_result_values(a, j), lissom_result_values(b, j),
                            lissom_result_rows(a) * sizeof(double));
    }
    lissom_result_free(a);
    lissom_result_free(b);
}

static void every_kind_survives_saving(void **state)
{
    (void)state;
    for (unsigned k = 0; k < sizeof kinds / sizeof kinds[0]; k++) {
        simulated rows = simulate(kinds[k].rows, kinds[k].inputs, k);
        lissom_options *options = options_from(kinds[k].options);
        lissom_model *model = NULL, *opened = NULL;
        lissom_result *residuals = NULL;
        char *json = NULL, *text = NULL;

        assert_ok(lissom_fit(rows.data, options, &model, NULL));
        assert_ok(lissom_model_residuals(model, rows.data, NULL, &residuals, NULL));
        assert_near(lissom_result_find(residuals, "fit")[1] +
                        lissom_result_find(residuals, "residual")[1],
                    rows.y[1], 1e-12);
        simulated_free(&rows);
        assert_ok(lissom_model_save(model, NULL, &json, NULL));
        assert_ok(lissom_model_load(json, strlen(json), NULL, &opened, NULL));
        assert_same(curve_of(model, "grid=5"), curve_of(opened, "grid=5"));
        assert_same(curve_of(model, "grid=5 bias=none"), curve_of(opened, "grid=5 bias=none"));
        assert_same(curve_of(model, "grid=5 bias=double-smooth interval=prediction"),
                    curve_of(opened, "grid=5 bias=double-smooth interval=prediction"));
        assert_same(curve_of(model, "grid=5 deriv=1"), curve_of(opened, "grid=5 deriv=1"));
        assert_ok(lissom_model_summary(opened, residuals, LISSOM_FORMAT_TEXT, NULL, &text, NULL));
        assert_non_null(strstr(text, "rows used"));
        lissom_text_free(text);
        lissom_text_free(json);
        lissom_result_free(residuals);
        lissom_model_free(opened);
        lissom_model_free(model);
        lissom_options_free(options);
    }
}

static void the_noise_is_found_unasked(void **state)
{
    static const char *const words[] = {"changes with", "serially correlated", "outliers:"};
    enum { ROWS = 600 };

    (void)state;
    for (unsigned kind = 0; kind < sizeof words / sizeof words[0]; kind++) {
        simulated rows = simulate(ROWS, 1, kind);
        unsigned short seed[3] = {1, 2, 3};
        lissom_model *model = NULL;
        char *text = NULL;
        double noise = 0;

        for (size_t i = 0; i < ROWS; i++) {
            const double x = (double)i / ROWS, draw = erand48(seed) + erand48(seed) - 1;
            noise = kind == 0   ? (0.1 + 2 * x) * draw
                    : kind == 1 ? 0.6 * noise + draw
                                : (i % 20 == 0 ? 50 : 1) * draw;
            rows.x[i] = x;
            rows.w[i] = 1;
            rows.y[i] = sin(6 * x) + noise;
        }
        assert_ok(lissom_fit(rows.data, NULL, &model, NULL));
        assert_ok(lissom_model_summary(model, NULL, LISSOM_FORMAT_TEXT, NULL, &text, NULL));
        assert_non_null(strstr(text, words[kind]));
        lissom_result_free(curve_of(model, "grid=5 interval=prediction"));
        lissom_text_free(text);
        lissom_model_free(model);
        simulated_free(&rows);
    }
}

static void bad_values_are_named(void **state)
{
    simulated rows = simulate(50, 1, 0);
    lissom_model *model = NULL;
    lissom_error error;

    (void)state;
    rows.w[40] = -1;
    assert_int_equal(lissom_fit(rows.data, NULL, &model, &error), LISSOM_ERROR_DATA);
    assert_string_equal(error.message, "row 41, column 'w': the weight -1 is negative");
    rows.y[7] = INFINITY;
    assert_int_equal(lissom_fit(rows.data, NULL, &model, &error), LISSOM_ERROR_DATA);
    assert_int_equal(error.row, 7);
    assert_string_equal(error.message + error.after_row, "column 'y': the value is infinite");
    assert_null(model);
    simulated_free(&rows);
}

static void bad_options_are_refused(void **state)
{
    static const char *const bad[][2] = {
        {"colour", "red"}, {"kernel", "gaus"},  {"level", "1"},  {"bandwidth", "0"},
        {"gamma", "1,5"},  {"bandwidth", "1,"}, {"grid", "2.5"}, {"gamma", "nan"}};
    lissom_options *options = options_from("kernel=RBF");
    lissom_error error;

    (void)state;
    for (size_t k = 0; k < sizeof bad / sizeof bad[0]; k++) {
        assert_int_equal(lissom_options_set(options, bad[k][0], bad[k][1], &error),
                         LISSOM_ERROR_USAGE);
        assert_non_null(strstr(error.message, bad[k][0]));
    }
    lissom_options_free(options);
}

static void *fit_alone(void *data)
{
    lissom_model *model = NULL;
    lissom_fit(data, NULL, &model, NULL);
    return model;
}

static void threads_fit_side_by_side(void **state)
{
    simulated rows = simulate(500, 2, 0);
    pthread_t thread;
    void *other = NULL;

    (void)state;
    assert_int_equal(pthread_create(&thread, NULL, fit_alone, rows.data), 0);
    lissom_model *model = fit_alone(rows.data);
    assert_int_equal(pthread_join(thread, &other), 0);
    assert_true(model != NULL && other != NULL);
    assert_same(curve_of(model, ""), curve_of(other, ""));
    lissom_model_free(model);
    lissom_model_free(other);
    simulated_free(&rows);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_survives_saving), cmocka_unit_test(the_noise_is_found_unasked),
        cmocka_unit_test(bad_values_are_named), cmocka_unit_test(bad_options_are_refused),
        cmocka_unit_test(threads_fit_side_by_side)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
