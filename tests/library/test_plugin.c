/* Plug-ins given as descriptors, and the rows l(x). */
#include "support.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

typedef struct behaviour {
    double gain; /* what each row sums to */
    bool fails;
    pthread_t caller;
    atomic_int strays, held; /* calls from other threads; designs prepared and not released */
} behaviour;

static lissom_status weighted_means(void *context, const lissom_design *design, size_t count,
                                    const double *at, double *rows, lissom_error *error)
{
    behaviour *self = context;
    self->strays += !pthread_equal(pthread_self(), self->caller);
    if (self->fails) {
        snprintf(error->message, sizeof error->message, "out of ink");
        return LISSOM_ERROR_NUMERIC;
    }
    for (size_t place = 0; place < count; place++) {
        double *row = rows + place * design->points, total = 0;
        for (size_t i = 0; i < design->points; i++) {
            double square = 0;
            for (size_t j = 0, inputs = design->inputs; j < inputs; j++) {
                square += pow(
                    (design->x[i * inputs + j] - at[place * inputs + j]) / design->bandwidth[j], 2);
            }
            row[i] = design->weights[i] * exp(-square / 2);
            total += row[i];
        }
        for (size_t i = 0; i < design->points; i++) {
            row[i] *= self->gain / total;
        }
    }
    return LISSOM_OK;
}

static lissom_status prepare(void *context, lissom_design *design, lissom_error *error)
{
    (void)error;
    ((behaviour *)context)->held++;
    design->prepared = context;
    return LISSOM_OK;
}

static void release(void *context, void *prepared)
{
    (void)context;
    ((behaviour *)prepared)->held--;
}

static lissom_plugin plugin_of(behaviour *how)
{
    how->caller = pthread_self();
    return (lissom_plugin){.version = LISSOM_PLUGIN_VERSION,
                           .name = "means",
                           .context = how,
                           .rows = weighted_means,
                           .prepare = prepare,
                           .release = release};
}

static lissom_options *options_with(const char *text, behaviour *how)
{
    lissom_options *options = options_from(text);
    const lissom_plugin plugin = plugin_of(how);
    assert_ok(lissom_options_set_plugin(options, &plugin, NULL));
    return options;
}

static void rows_need_not_sum_to_one_and_stay_on_the_callers_thread(void **state)
{
    const size_t n = 400;
    behaviour how = {.gain = 0.9};
    simulated sample = simulate(n, 2, 1);
    lissom_options *options = options_with("bandwidth=0.2,0.3 threads=4", &how);
    lissom_model *model = NULL;
    lissom_result *found = NULL;
    double *rows = calloc(n * n, sizeof *rows);

    (void)state;
    assert_ok(lissom_fit(sample.data, options, &model, NULL));
    assert_ok(lissom_model_residuals(model, sample.data, options, &found, NULL));
    assert_ok(lissom_model_rows(model, sample.data, NULL, options, rows, NULL));
    for (size_t p = 0; p < n; p++) {
        double total = 0, mean = 0, product = 0;
        for (size_t i = 0; i < n; i++) {
            const double k =
                sample.w[i] * exp(-pow((sample.x[i] - sample.x[p]) / 0.2, 2) / 2 -
                                  pow((sample.x[n + i] - sample.x[n + p]) / 0.3, 2) / 2);
            total += k;
            mean += k * sample.y[i];
            product += rows[p * n + i] * sample.y[i];
        }
        assert_near(lissom_result_find(found, "fit")[p], 0.9 * mean / total, 1e-9);
        assert_near(product, 0.9 * mean / total, 1e-9);
    }
    free(rows);
    lissom_result_free(found);
    lissom_model_free(model);
    lissom_options_free(options);
    simulated_free(&sample);
    assert_int_equal(how.strays, 0);
    assert_int_equal(how.held, 0);
}

static void a_saved_model_needs_its_plugin_and_failures_come_back(void **state)
{
    behaviour how = {.gain = 1};
    simulated sample = simulate(80, 1, 2);
    lissom_options *options = options_with("threads=2", &how);
    lissom_model *model = NULL, *opened = NULL;
    lissom_result *curve = NULL;
    lissom_error error;
    char *json = NULL;

    (void)state;
    assert_ok(lissom_fit(sample.data, options, &model, NULL));
    assert_ok(lissom_model_save(model, NULL, &json, NULL));
    lissom_model_free(model);
    assert_int_equal(lissom_model_load(json, strlen(json), NULL, &opened, NULL),
                     LISSOM_ERROR_USAGE);
    assert_ok(lissom_model_load(json, strlen(json), options, &opened, NULL));
    how.fails = true;
    assert_int_equal(lissom_model_curve(opened, NULL, NULL, &curve, NULL), LISSOM_ERROR_NUMERIC);
    assert_int_equal(lissom_fit(sample.data, options, &model, &error), LISSOM_ERROR_NUMERIC);
    assert_string_equal(error.message, "plug-in 'means': out of ink");
    assert_int_equal(lissom_model_load(json, strlen(json), options, &model, &error),
                     LISSOM_ERROR_NUMERIC);
    assert_string_equal(error.message, "plug-in 'means': out of ink");
    lissom_text_free(json);
    lissom_model_free(opened);
    lissom_options_free(options);
    simulated_free(&sample);
    assert_int_equal(how.held, 0);
}

static void a_bad_descriptor_is_refused(void **state)
{
    behaviour how = {0};
    lissom_plugin bad[] = {plugin_of(&how), plugin_of(&how), plugin_of(&how), plugin_of(&how)};
    lissom_options *options = options_from("threads=1");

    (void)state;
    bad[0].version++;
    bad[1].name = "lssvm";
    bad[2].name = "two words";
    bad[3].rows = NULL;
    for (size_t i = 0; i < sizeof bad / sizeof bad[0]; i++) {
        assert_int_equal(lissom_options_set_plugin(options, &bad[i], NULL), LISSOM_ERROR_USAGE);
    }
    lissom_options_free(options);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_need_not_sum_to_one_and_stay_on_the_callers_thread),
        cmocka_unit_test(a_saved_model_needs_its_plugin_and_failures_come_back),
        cmocka_unit_test(a_bad_descriptor_is_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
