/* The stop flag. */
#include "support.h"

#include <math.h>

enum { ROWS = 50 };

static void a_raised_flag_cancels_a_fit(void **state)
{
    (void)state;
    double x[ROWS], y[ROWS];
    for (int i = 0; i < ROWS; i++) {
        x[i] = i;
        y[i] = sin(0.1 * i) + 0.1 * sin(i * i);
    }
    lissom_data *data = NULL;
    lissom_options *options = NULL;
    lissom_model *model = NULL;
    int flag = 1;
    assert_int_equal(lissom_data_create(ROWS, 1, &data, NULL), LISSOM_OK);
    assert_int_equal(lissom_data_set_input(data, 0, NULL, x, 1, NULL), LISSOM_OK);
    assert_int_equal(lissom_data_set_response(data, NULL, y, 1, NULL), LISSOM_OK);
    assert_int_equal(lissom_options_create(&options, NULL), LISSOM_OK);
    lissom_options_set_stop_flag(options, &flag);

    assert_int_equal(lissom_fit(data, options, &model, NULL), LISSOM_ERROR_CANCELLED);
    flag = 0;
    assert_int_equal(lissom_fit(data, options, &model, NULL), LISSOM_OK);

    lissom_model_free(model);
    lissom_options_free(options);
    lissom_data_free(data);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_raised_flag_cancels_a_fit)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
