#include "support.h"

#include <string.h>

enum { ROWS = 150 };
static const char *const labels[] = {"b", "a", "lone"};

/* Rows take turns between the first two groups, but for one of the third and one of none. */
static lissom_model *fit_groups(simulated *rows, double *numbers, const lissom_options *options)
{
    lissom_model *model = NULL;
    for (size_t i = 0; i < ROWS; i++) {
        numbers[i] = i == ROWS - 1 ? NAN : i == ROWS - 2 ? 2 : (double)(i % 2);
    }
    assert_ok(lissom_data_set_groups(rows->data, "g", labels, 3, numbers, 1, NULL));
    assert_ok(lissom_fit(rows->data, options, &model, NULL));
    return model;
}

static void a_group_is_fitted_as_if_alone(void **state)
{
    (void)state;
    simulated rows = simulate(ROWS, 1, 4);
    double numbers[ROWS];
    lissom_options *options = options_from("threads=3");
    lissom_model *all = fit_groups(&rows, numbers, options), *alone = NULL, *opened = NULL;
    lissom_data *odd = NULL;
    lissom_result *together = NULL, *apart = NULL;
    char *json = NULL;

    assert_ok(lissom_data_create(ROWS / 2 - 1, 1, &odd, NULL));
    assert_ok(lissom_data_set_input(odd, 0, NULL, rows.x + 1, 2, NULL));
    assert_ok(lissom_data_set_response(odd, NULL, rows.y + 1, 2, NULL));
    assert_ok(lissom_data_set_weights(odd, NULL, rows.w + 1, 2, NULL));
    assert_ok(lissom_fit(odd, NULL, &alone, NULL));
    assert_ok(lissom_model_save(all, NULL, &json, NULL));
    assert_ok(lissom_model_load(json, strlen(json), options, &opened, NULL));
    assert_ok(lissom_model_curve(opened, rows.data, options, &together, NULL));
    assert_ok(lissom_model_curve(alone, odd, NULL, &apart, NULL));
    for (size_t i = 0; i < ROWS / 2 - 1; i++) {
        assert_near(lissom_result_find(together, "upper")[2 * i + 1],
                    lissom_result_find(apart, "upper")[i], 0);
        assert_near(lissom_result_values(together, 0)[2 * i + 1], 1, 0);
    }
    assert_true(isnan(lissom_result_find(together, "fit")[ROWS - 2]));
    assert_true(isnan(lissom_result_values(together, 0)[ROWS - 1]));

    lissom_text_free(json);
    lissom_result_free(together);
    lissom_result_free(apart);
    lissom_data_free(odd);
    lissom_model_free(all);
    lissom_model_free(alone);
    lissom_model_free(opened);
    lissom_options_free(options);
    simulated_free(&rows);
}

static void failures_name_their_group_or_row(void **state)
{
    (void)state;
    simulated rows = simulate(ROWS, 1, 5);
    double numbers[ROWS];
    lissom_model *all = fit_groups(&rows, numbers, NULL), *own = NULL;
    lissom_error error;
    char *text = NULL;

    assert_int_equal(lissom_model_group(all, 2, NULL, &own, &error), LISSOM_ERROR_DATA);
    assert_non_null(strstr(error.message, "group 'lone'"));
    assert_int_equal(lissom_model_group(all, 3, NULL, &own, &error), LISSOM_ERROR_USAGE);
    assert_ok(lissom_model_summary(all, NULL, LISSOM_FORMAT_TEXT, NULL, &text, NULL));
    assert_non_null(strstr(text, "148 rows used, 2 dropped (1 with no g)"));

    numbers[7] = 1.5;
    assert_int_equal(lissom_fit(rows.data, NULL, &own, &error), LISSOM_ERROR_DATA);
    assert_int_equal(error.row, 7);
    assert_ok(
        lissom_data_set_groups(rows.data, "g", (const char *[]){"a", "a"}, 2, numbers, 1, NULL));
    assert_int_equal(lissom_fit(rows.data, NULL, &own, &error), LISSOM_ERROR_USAGE);

    lissom_text_free(text);
    lissom_model_free(all);
    simulated_free(&rows);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_group_is_fitted_as_if_alone),
                                       cmocka_unit_test(failures_name_their_group_or_row)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
