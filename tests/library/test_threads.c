/* Inputs large enough that threads start, for ThreadSanitizer to watch. They must move no bit. */
#include "support.h"

#include <pthread.h>
#include <string.h>

enum { READERS = 2 };

typedef struct reading {
    const lissom_model *model;
    const lissom_data *data;
    lissom_options *band, *plain;
    lissom_result *curve, *residuals;
    char *saved;
} reading;

static lissom_options *with_threads(const char *text, const char *threads)
{
    lissom_options *options = options_from(text);
    assert_ok(lissom_options_set(options, "threads", threads, NULL));
    return options;
}

/* cmocka's assertions belong to the main thread: a failure here leaves a NULL. */
static void *read_model(void *context)
{
    reading *self = context;
    lissom_model_curve(self->model, NULL, self->band, &self->curve, NULL);
    lissom_model_residuals(self->model, self->data, self->plain, &self->residuals, NULL);
    lissom_model_save(self->model, NULL, &self->saved, NULL);
    return NULL;
}

static void assert_same(const lissom_result *found, const lissom_result *expected)
{
    assert_non_null(found);
    assert_non_null(expected);
    for (size_t j = 0; j < lissom_result_columns(expected); j++) {
        assert_memory_equal(lissom_result_values(found, j), lissom_result_values(expected, j),
                            lissom_result_rows(expected) * sizeof(double));
    }
}

static lissom_model *fit_with(const simulated *sample, const char *text, const char *threads)
{
    lissom_options *options = with_threads(text, threads);
    lissom_model *model = NULL;
    assert_ok(lissom_fit(sample->data, options, &model, NULL));
    lissom_options_free(options);
    return model;
}

/* One thread does all; then three fit, and two callers read that model at once. */
static void test_kind(void **state)
{
    const fit_case *of = *state;
    simulated sample = simulate(of->rows, of->inputs, 2);
    lissom_model *alone = fit_with(&sample, of->fit, "1"),
                 *shared = fit_with(&sample, of->fit, "3");
    reading readings[1 + READERS];
    pthread_t callers[1 + READERS];

    for (size_t k = 0; k <= READERS; k++) {
        readings[k] = (reading){.model = k == 0 ? alone : shared,
                                .data = sample.data,
                                .band = with_threads(of->band, k == 0 ? "1" : "3"),
                                .plain = with_threads("", k == 0 ? "1" : "3")};
        assert_int_equal(pthread_create(&callers[k], NULL, read_model, &readings[k]), 0);
    }
    for (size_t k = 0; k <= READERS; k++) {
        pthread_join(callers[k], NULL);
    }
    for (size_t k = 1; k <= READERS; k++) {
        assert_same(readings[k].curve, readings[0].curve);
        assert_same(readings[k].residuals, readings[0].residuals);
        assert_non_null(readings[k].saved);
        assert_string_equal(readings[k].saved, readings[0].saved);
    }
    for (reading *each = readings; each <= readings + READERS; each++) {
        lissom_text_free(each->saved);
        lissom_result_free(each->residuals);
        lissom_result_free(each->curve);
        lissom_options_free(each->plain);
        lissom_options_free(each->band);
    }
    lissom_model_free(shared);
    lissom_model_free(alone);
    simulated_free(&sample);
}

#define KIND(...) FIT_CASE("", test_kind, __VA_ARGS__)

int main(void)
{
    const struct CMUnitTest tests[] = {
        KIND(300000, 1, "", "grid=3000"),
        KIND(2000, 1, "robust=huber variance=varying correlation=serial", "deriv=1"),
        KIND(300, 1, "smoother=lssvm tune=cv folds=3", "bias=double-smooth"),
        KIND(100, 2, "", "grid=30"),
        KIND(6000, 3, "variance=varying", "grid=9 bias=none interval=pointwise"),
        KIND(60, 4, "smoother=lssvm bandwidths=shared", "grid=5"),
        KIND(700, 5, "", "grid=3 interval=prediction"),
        KIND(5100, 4, "variance=constant robust=none", "grid=3 interval=pointwise deriv=1"),
        KIND(5000, 2, "additive=true", "interval=pointwise"),
        KIND(70000, 1, "smoother=local-poly", "interval=prediction"),
        KIND(500, 2, "smoother=nadaraya-watson kernel=epanechnikov", "interval=pointwise"),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
