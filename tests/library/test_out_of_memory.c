/*
 * Allocations fail one at a time. A call must then say so or give its usual answer, and under
 * AddressSanitizer it must leak nothing. The linker sends the library's allocations here.
 */
#include "pieces.h"

#include <errno.h>
#include <execinfo.h>
#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <zlib.h>

enum { MAX_FRAMES = 32, MAX_PATHS = 1 << 14, GROUPED_ROWS = 16, COPIED_ROWS = 11 };

/*
 * Tuning repeats a few allocations thousands of times, and failing every one would take the square
 * of that. So a first run notes each chain of calls that allocates, and each chain fails in turn.
 */
static struct {
    bool noting;
    size_t made, failing, paths;
    uLong chain[MAX_PATHS];
    size_t first[MAX_PATHS]; /* the allocation at which each chain was first met */
} heap;

static void note_chain(void)
{
    void *frames[MAX_FRAMES];
    const size_t depth = (size_t)backtrace(frames, MAX_FRAMES);
    size_t k = 0;

    assert_true(heap.paths < MAX_PATHS);
    heap.chain[heap.paths] = crc32_z(0, (const Bytef *)frames, depth * sizeof *frames);
    while (heap.chain[k] != heap.chain[heap.paths]) {
        k++;
    }
    if (k == heap.paths) {
        heap.first[heap.paths++] = heap.made;
    }
}

static bool fails(void)
{
    heap.made++;
    if (heap.noting) {
        note_chain();
    }
    errno = heap.made == heap.failing ? ENOMEM : errno;
    return heap.made == heap.failing;
}

#define WRAP(name, parameters, arguments)                                                          \
    void *__real_##name parameters;                                                                \
    void *__wrap_##name parameters                                                                 \
    {                                                                                              \
        return fails() ? NULL : __real_##name arguments;                                           \
    }

WRAP(malloc, (size_t size), (size))
WRAP(calloc, (size_t count, size_t size), (count, size))
WRAP(realloc, (void *old, size_t size), (old, size))
WRAP(reallocarray, (void *old, size_t count, size_t size), (old, count, size))
WRAP(strdup, (const char *text), (text))

typedef struct subject {
    simulated sample;
    lissom_options *fit, *band, *plain, *opening;
    lissom_model *model;
    char *saved;
    const void *question;
    size_t question_size;
} subject;

/* One call of the library. It sums up its answer in `answer`, with failures switched off. */
typedef lissom_status (*action)(const subject *on, uLong *answer, lissom_error *error);

static lissom_status of_text(lissom_status status, char **text, uLong *answer)
{
    assert_true((*text != NULL) == (status == LISSOM_OK));
    *answer = *text != NULL ? crc32_z(0, (const Bytef *)*text, strlen(*text)) : 0;
    lissom_text_free(*text);
    return status;
}

static lissom_status of_model(lissom_status status, lissom_model **model, uLong *answer)
{
    char *text = NULL;
    heap.noting = false;
    heap.failing = 0;
    assert_true((*model != NULL) == (status == LISSOM_OK));
    if (*model != NULL) {
        assert_ok(of_text(lissom_model_save(*model, NULL, &text, NULL), &text, answer));
    }
    lissom_model_free(*model);
    return status;
}

static lissom_status of_result(lissom_status status, lissom_result **result, uLong *answer)
{
    assert_true((*result != NULL) == (status == LISSOM_OK));
    *answer = 0;
    for (size_t j = 0; *result != NULL && j < lissom_result_columns(*result); j++) {
        *answer = crc32_z(*answer, (const Bytef *)lissom_result_values(*result, j),
                          lissom_result_rows(*result) * sizeof(double));
    }
    lissom_result_free(*result);
    return status;
}

static lissom_status fit(const subject *on, uLong *answer, lissom_error *error)
{
    lissom_model *model = NULL;
    return of_model(lissom_fit(on->sample.data, on->fit, &model, error), &model, answer);
}

static lissom_status answer_by_halves(void *context, const void *question, size_t size,
                                      lissom_tally *answer, lissom_error *error)
{
    const simulated *sample = ((const pieces *)context)->sample;
    const lissom_status status = pieces_add(sample, 0, sample->rows / 2, answer, error);
    return status ? status
                  : pieces_merge(context, sample->rows / 2, sample->rows, question, size, answer,
                                 error);
}

static lissom_status fit_tallies(const subject *on, uLong *answer, lissom_error *error)
{
    lissom_model *model = NULL;
    pieces source = {.sample = &on->sample};
    return of_model(pieces_fit(&source, answer_by_halves, on->fit, &model, error), &model, answer);
}

static lissom_status one_round(const subject *on, uLong *answer, lissom_error *error)
{
    pieces source = {.sample = &on->sample};
    lissom_tally *tally = NULL;
    void *bytes = NULL;
    size_t size = 0;
    lissom_status status = lissom_tally_create(on->question, on->question_size, &tally, error);

    status =
        status ? status : answer_by_halves(&source, on->question, on->question_size, tally, error);
    status = status ? status : lissom_tally_write(tally, &bytes, &size, error);
    *answer = crc32_z(0, bytes, size);
    lissom_bytes_free(bytes);
    lissom_tally_free(tally);
    return status;
}

static lissom_status load(const subject *on, uLong *answer, lissom_error *error)
{
    lissom_model *model = NULL;
    return of_model(lissom_model_load(on->saved, strlen(on->saved), on->opening, &model, error),
                    &model, answer);
}

static lissom_status save(const subject *on, uLong *answer, lissom_error *error)
{
    char *text = NULL;
    return of_text(lissom_model_save(on->model, on->plain, &text, error), &text, answer);
}

static lissom_status summary(const subject *on, uLong *answer, lissom_error *error)
{
    char *text = NULL;
    return of_text(
        lissom_model_summary(on->model, NULL, LISSOM_FORMAT_JSON, on->plain, &text, error), &text,
        answer);
}

static lissom_status text_summary(const subject *on, uLong *answer, lissom_error *error)
{
    char *text = NULL;
    return of_text(
        lissom_model_summary(on->model, NULL, LISSOM_FORMAT_TEXT, on->plain, &text, error), &text,
        answer);
}

static lissom_status curve(const subject *on, uLong *answer, lissom_error *error)
{
    lissom_result *result = NULL;
    return of_result(lissom_model_curve(on->model, NULL, on->band, &result, error), &result,
                     answer);
}

static lissom_status terms(const subject *on, uLong *answer, lissom_error *error)
{
    lissom_result *result = NULL;
    return of_result(lissom_model_terms(on->model, NULL, on->band, &result, error), &result,
                     answer);
}

static lissom_status residuals(const subject *on, uLong *answer, lissom_error *error)
{
    lissom_result *result = NULL;
    return of_result(lissom_model_residuals(on->model, on->sample.data, on->plain, &result, error),
                     &result, answer);
}

#define FAIL_IN_TURN(act, on) fail_in_turn(#act, act, on)

static void fail_in_turn(const char *name, action act, const subject *on)
{
    uLong expected = 0, found = 0;
    size_t refused = 0;

    assert_ok(act(on, &expected, NULL)); /* fills whatever the model keeps between calls */
    heap.made = heap.paths = 0;
    heap.noting = true;
    assert_ok(act(on, &expected, NULL));
    heap.noting = false;
    for (size_t k = 0; k < heap.paths; k++) {
        lissom_error error = {.message = ""};
        heap.made = 0;
        heap.failing = heap.first[k];
        const lissom_status status = act(on, &found, &error);
        heap.failing = 0;
        refused += status != LISSOM_OK;
        if (status == LISSOM_OK
                ? found != expected
                : status != LISSOM_ERROR_MEMORY || strstr(error.message, "out of memory") == NULL) {
            fail_msg("%s, allocation %zu: status %d, '%s'", name, heap.first[k], status,
                     status == LISSOM_OK ? "another answer" : error.message);
        }
    }
    assert_true(refused > 0);
}

/* Two groups that can be fitted, and a third of one row that cannot. */
static void give_groups(simulated *sample, double *numbers)
{
    for (size_t i = 0; i < sample->rows; i++) {
        numbers[i] = i == 0 ? 2 : (double)(i % 2);
    }
    assert_ok(lissom_data_set_groups(sample->data, "g", (const char *[]){"a", "b", "c"}, 3, numbers,
                                     1, NULL));
}

static lissom_status weighted_means(void *context, const lissom_design *design, size_t count,
                                    const double *at, double *rows, lissom_error *error)
{
    (void)context, (void)error;
    for (double *row = rows; row < rows + count * design->points; row += design->points, at++) {
        double total = 0;
        for (size_t i = 0; i < design->points; i++) {
            row[i] = design->weights[i] / (1 + pow((design->x[i] - *at) / design->bandwidth[0], 4));
            total += row[i];
        }
        for (size_t i = 0; i < design->points; i++) {
            row[i] /= total;
        }
    }
    return LISSOM_OK;
}

/* It holds memory, so that a design which is never released shows as a leak. */
static lissom_status prepare(void *context, lissom_design *design, lissom_error *error)
{
    (void)context;
    design->prepared = malloc(1);
    if (design->prepared == NULL) {
        snprintf(error->message, sizeof error->message, "out of memory");
        return LISSOM_ERROR_MEMORY;
    }
    return LISSOM_OK;
}

static void release(void *context, void *prepared)
{
    (void)context;
    free(prepared);
}

static void fail_in_every_call(const fit_case *of, const lissom_plugin *plugin)
{
    subject on = {.sample = simulate(of->rows, of->inputs, 1),
                  .fit = options_from(of->fit),
                  .band = options_from(of->band),
                  .plain = options_from("threads=1"),
                  .opening = options_from("threads=1")};
    double numbers[GROUPED_ROWS];

    if (of->rows == GROUPED_ROWS) {
        give_groups(&on.sample, numbers);
    }
    assert_ok(lissom_options_set(on.fit, "threads", "1", NULL));
    if (plugin != NULL) {
        assert_ok(lissom_options_set_plugin(on.fit, plugin, NULL));
        assert_ok(lissom_options_set_plugin(on.opening, plugin, NULL));
    }
    assert_ok(lissom_options_set(on.band, "threads", "1", NULL));
    assert_ok(lissom_options_set(on.band, "grid", "3", NULL));
    assert_ok(lissom_fit(on.sample.data, on.fit, &on.model, NULL));
    assert_ok(lissom_model_save(on.model, NULL, &on.saved, NULL));
    FAIL_IN_TURN(fit, &on);
    FAIL_IN_TURN(curve, &on);
    if (lissom_model_is_additive(on.model)) {
        FAIL_IN_TURN(terms, &on);
    }
    FAIL_IN_TURN(residuals, &on);
    FAIL_IN_TURN(summary, &on);
    FAIL_IN_TURN(text_summary, &on);
    FAIL_IN_TURN(save, &on);
    FAIL_IN_TURN(load, &on);
    if (of->rows == GROUPED_ROWS) {
        /* The groups of a file are not kept solved. */
        lissom_model_free(on.model);
        assert_ok(lissom_model_load(on.saved, strlen(on.saved), on.opening, &on.model, NULL));
        FAIL_IN_TURN(curve, &on);
        FAIL_IN_TURN(text_summary, &on);
    }
    lissom_options_free(on.opening);
    lissom_text_free(on.saved);
    lissom_model_free(on.model);
    lissom_options_free(on.plain);
    lissom_options_free(on.band);
    lissom_options_free(on.fit);
    simulated_free(&on.sample);
}

static void test_kind(void **state)
{
    fail_in_every_call(*state, NULL);
}

static void test_plugin(void **state)
{
    fail_in_every_call(*state, &(lissom_plugin){.version = LISSOM_PLUGIN_VERSION,
                                                .name = "means",
                                                .rows = weighted_means,
                                                .prepare = prepare,
                                                .release = release});
}

static lissom_status fail_in_each_round(void *context, const void *question, size_t size,
                                        lissom_tally *answer, lissom_error *error)
{
    const subject on = {
        .sample = *((const pieces *)context)->sample, .question = question, .question_size = size};
    FAIL_IN_TURN(one_round, &on);
    return answer_by_halves(context, question, size, answer, error);
}

/* Rows enough for cells make a whole fit too slow to repeat, so there each round fails alone. */
static void test_tallies(void **state)
{
    const fit_case *of = *state;
    subject on = {.sample = simulate(of->rows, of->inputs, 1), .fit = options_from(of->fit)};

    for (size_t i = COPIED_ROWS; of->rows == 3 * COPIED_ROWS && i < of->rows; i++) {
        on.sample.x[i] = on.sample.x[i % COPIED_ROWS];
        on.sample.y[i] = on.sample.y[i % COPIED_ROWS];
        on.sample.w[i] = on.sample.w[i % COPIED_ROWS];
    }
    assert_ok(lissom_options_set(on.fit, "threads", "1", NULL));
    if (of->rows < 100) {
        FAIL_IN_TURN(fit_tallies, &on);
    } else {
        assert_ok(pieces_fit(&(pieces){.sample = &on.sample}, fail_in_each_round, on.fit, &on.model,
                             NULL));
    }
    lissom_model_free(on.model);
    lissom_options_free(on.fit);
    simulated_free(&on.sample);
}

#define TALLIES(rows, inputs, fit) FIT_CASE(", by tallies", test_tallies, rows, inputs, fit, "")
#define PLUGGED(...) FIT_CASE(", by a plug-in", test_plugin, __VA_ARGS__)
#define KIND(...) FIT_CASE("", test_kind, __VA_ARGS__)

int main(void)
{
    const struct CMUnitTest tests[] = {
        KIND(30, 1, "", ""),
        KIND(30, 1, "correlation=serial", "deriv=1"),
        KIND(30, 1, "smoother=lssvm robust=huber variance=varying", "interval=prediction"),
        KIND(20, 1, "smoother=lssvm kernel=matern32 bandwidth=1 gamma=9 tune=cv",
             "bias=double-smooth"),
        KIND(20, 1, "smoother=lssvm bandwidth=1 tune=block-cv", "bias=undersmooth"),
        KIND(5000, 1, "smoother=lssvm bandwidth=1 gamma=1", "interval=pointwise"),
        KIND(20, 2, "smoother=lssvm bandwidths=shared tune=loo", ""),
        KIND(200, 2, "robust=none variance=constant", "bias=none interval=pointwise"),
        KIND(20, 2, "additive=true", ""),
        KIND(30, 1, "smoother=local-poly tune=plugin", ""),
        KIND(20, 2, "smoother=nadaraya-watson kernel=epanechnikov", "interval=pointwise"),
        KIND(GROUPED_ROWS, 1, "smoother=lssvm", ""),
        KIND(20, 1, "smoother=priestley-chao", "bias=none"),
        PLUGGED(20, 1, "", "deriv=1"),
        PLUGGED(GROUPED_ROWS, 1, "bandwidth=1", "bias=none"),
        TALLIES(3 * COPIED_ROWS, 1, ""),
        TALLIES(14, 1, "smoother=lssvm kernel=linear robust=hampel correlation=none"),
        TALLIES(5100, 1, "smoother=nadaraya-watson kernel=epanechnikov bandwidth=1"),
        TALLIES(5100, 2, "additive=true"),
    };
    json_set_alloc_funcs(__wrap_malloc, free);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
