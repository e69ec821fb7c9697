/* Inputs that are marked as times. */
#include "support.h"

#include <string.h>

enum { ROWS = 40, DAY = 86400 };

static double seconds[ROWS], line[ROWS];

/* A response that rises by 2 a day from 2001-09-09, in steps of `step`. */
static lissom_data *rows_of(lissom_time kind, double step)
{
    lissom_data *data = NULL;
    for (size_t i = 0; i < ROWS; i++) {
        seconds[i] = 11574.0 * DAY + step * (double)i;
        line[i] = 2.0 * (double)i + (i % 2 ? 1e-6 : 0);
    }
    assert_ok(lissom_data_create(ROWS, 1, &data, NULL));
    assert_int_equal(lissom_data_set_time(data, 0, kind, NULL), LISSOM_ERROR_USAGE);
    assert_ok(lissom_data_set_input(data, 0, "when", seconds, 1, NULL));
    assert_ok(lissom_data_set_time(data, 0, kind, NULL));
    assert_ok(lissom_data_set_response(data, "y", line, 1, NULL));
    return data;
}

static void a_saved_model_keeps_its_times_and_their_unit(void **state)
{
    (void)state;
    lissom_data *data = rows_of(LISSOM_TIME_CIVIL, DAY);
    lissom_options *fitting = options_from("smoother=local-poly bandwidth=1 time-unit=week");
    lissom_options *asking = options_from("deriv=1 grid=7");
    lissom_model *fitted = NULL, *model = NULL;
    lissom_result *slope = NULL;
    char *saved = NULL, *summary = NULL;

    assert_ok(lissom_fit(data, fitting, &fitted, NULL));
    assert_ok(lissom_model_save(fitted, NULL, &saved, NULL));
    assert_ok(lissom_model_load(saved, strlen(saved), NULL, &model, NULL));
    assert_ok(lissom_model_curve(model, NULL, asking, &slope, NULL));
    assert_ok(lissom_model_summary(model, slope, LISSOM_FORMAT_TEXT, NULL, &summary, NULL));
    assert_int_equal(lissom_model_input_time(model, 0), LISSOM_TIME_CIVIL);
    assert_int_equal(lissom_result_time(slope, 0), LISSOM_TIME_CIVIL);
    assert_int_equal(lissom_result_time(slope, 1), LISSOM_TIME_NONE);
    for (size_t row = 0; row < lissom_result_rows(slope); row++) {
        assert_near(fmod(lissom_result_values(slope, 0)[row], DAY), 0, 0);
        assert_near(lissom_result_find(slope, "fit")[row], 14, 1e-4);
    }
    assert_non_null(strstr(summary, "from 2001-09-09 to 2001-10-18"));
    assert_non_null(strstr(summary, "per week"));

    lissom_result_free(slope);
    assert_ok(lissom_data_set_time(data, 0, LISSOM_TIME_NONE, NULL));
    assert_int_equal(lissom_model_curve(model, data, NULL, &slope, NULL), LISSOM_ERROR_DATA);
    lissom_text_free(summary);
    lissom_text_free(saved);
    lissom_model_free(model);
    lissom_model_free(fitted);
    lissom_options_free(asking);
    lissom_options_free(fitting);
    lissom_data_free(data);
}

static void values_that_are_not_seconds_are_refused(void **state)
{
    (void)state;
    for (lissom_time kind = LISSOM_TIME_CIVIL; kind <= LISSOM_TIME_OF_DAY; kind++) {
        lissom_data *data = rows_of(kind, 1e9 * DAY);
        lissom_model *model = NULL;
        lissom_error error;
        assert_int_equal(lissom_fit(data, NULL, &model, &error), LISSOM_ERROR_DATA);
        assert_non_null(strstr(error.message, "seconds"));
        lissom_data_free(data);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_saved_model_keeps_its_times_and_their_unit),
        cmocka_unit_test(values_that_are_not_seconds_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
