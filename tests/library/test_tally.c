/* Fits by questions and tallies, against the same fits in memory. */
#include "pieces.h"

#include <stdbool.h>
#include <string.h>

typedef enum twist { PLAIN, VARYING, OUTLIERS, SERIAL, COPIES, OUTCOMES, GAPS, LATE } twist;

static void apply(twist how, simulated *sample)
{
    unsigned short state[3] = {3, 5, 7};
    double *x = sample->x, *y = sample->y, wander = 0;
    for (size_t i = 0; i < sample->rows; i++) {
        const double noise = erand48(state) + erand48(state) - 1;
        if (how == VARYING) {
            y[i] += 2 * (x[i] + 1) * noise;
        } else if (how == OUTLIERS) {
            y[i] += i % 31 == 0 ? 40 + 20 * noise : 0;
        } else if (how == SERIAL) {
            x[i] = 3 * (double)i / (double)sample->rows;
            wander = 0.9 * wander + noise;
            y[i] = 3 * sin(2 * x[i]) + wander;
            sample->w[i] = 1;
        } else if (how == COPIES) {
            x[i] = x[i % 90];
            y[i] = y[i % 90];
            sample->w[i] = sample->w[i % 90];
        } else if (how == OUTCOMES) {
            y[i] = i > sample->rows / 7 && y[i] > 0;
        } else if (how == GAPS) {
            y[i] = i % 3 == 0 || i < sample->rows / 7 ? NAN : y[i];
            sample->w[i] *= i % 5 != 0;
        } else if (how == LATE) {
            x[i] = i + 20 < sample->rows ? x[i] : 30 + 9 * noise;
        }
    }
}

typedef struct kind {
    size_t rows, inputs;
    twist how;
    const char *options;
    const char *shows; /* in the summary */
    size_t most_rounds;
} kind;

static void test_kind(void **state)
{
    const kind *self = *state;
    simulated sample = simulate(self->rows, self->inputs, 1);
    lissom_options *options = options_from(self->options);
    lissom_options *band = options_from("interval=prediction grid=6");
    pieces source = {.sample = &sample, .seed = (unsigned)(self->how + self->inputs)};
    lissom_model *model[2] = {0};
    lissom_result *curve[2] = {0};
    double worst = 0;

    apply(self->how, &sample);
    assert_ok(lissom_fit(sample.data, options, &model[0], NULL));
    assert_ok(pieces_fit(&source, pieces_answer, options, &model[1], NULL));
    for (size_t k = 0; k < 2; k++) {
        char *text = NULL;
        assert_ok(lissom_model_curve(model[k], NULL, band, &curve[k], NULL));
        assert_ok(lissom_model_summary(model[k], NULL, LISSOM_FORMAT_TEXT, NULL, &text, NULL));
        if (strstr(text, self->shows) == NULL) {
            fail_msg("no '%s' in %s", self->shows, text);
        }
        lissom_text_free(text);
    }
    const double *se = lissom_result_find(curve[0], "se");
    for (size_t j = 0; j < lissom_result_columns(curve[0]); j++) {
        const double *a = lissom_result_values(curve[0], j), *b = lissom_result_values(curve[1], j);
        for (size_t i = 0; i < lissom_result_rows(curve[0]); i++) {
            assert_true(isnan(a[i]) == isnan(b[i]));
            worst = fmax(worst, fabs(a[i] - b[i]) / se[i]);
        }
    }
    assert_near(worst, 0, 0.01);
    assert_in_range(source.rounds, 4, self->most_rounds);
    for (size_t k = 0; k < 2; k++) {
        lissom_result_free(curve[k]);
        lissom_model_free(model[k]);
    }
    lissom_options_free(options);
    lissom_options_free(band);
    simulated_free(&sample);
}

static void answers_do_not_grow_with_the_rows(void **state)
{
    size_t bytes[2];
    (void)state;
    for (size_t k = 0; k < 2; k++) {
        simulated sample = simulate(k == 0 ? 60000 : 600000, 1, 2);
        lissom_options *options = options_from("smoother=lssvm");
        pieces source = {.sample = &sample};
        lissom_model *model = NULL;
        assert_ok(pieces_fit(&source, pieces_answer, options, &model, NULL));
        bytes[k] = source.largest_answer;
        lissom_model_free(model);
        lissom_options_free(options);
        simulated_free(&sample);
    }
    assert_true(bytes[1] < 2 * bytes[0]);
}

static struct {
    void *bytes;
    size_t size;
} last_answer;

/* Before each true answer: cut and altered bytes, and the answer of the round before. */
static lissom_status answer_after_mistakes(void *context, const void *question, size_t size,
                                           lissom_tally *answer, lissom_error *error)
{
    lissom_tally *other = NULL;
    char *copy = malloc(size);
    assert_non_null(copy);
    for (size_t at = 0; at < size; at += 1 + size / 7) {
        memcpy(copy, question, size);
        assert_int_equal(lissom_tally_create(copy, at, &other, NULL), LISSOM_ERROR_MODEL);
        copy[at] ^= 4;
        assert_int_equal(lissom_tally_create(copy, size, &other, NULL), LISSOM_ERROR_MODEL);
    }
    free(copy);
    assert_int_equal(lissom_tally_merge(answer, question, size, NULL), LISSOM_ERROR_MODEL);
    assert_int_equal(lissom_tally_merge(answer, last_answer.bytes, last_answer.size, NULL),
                     LISSOM_ERROR_MODEL);
    lissom_bytes_free(last_answer.bytes);

    assert_ok(pieces_answer(context, question, size, answer, error));
    assert_ok(lissom_tally_write(answer, &last_answer.bytes, &last_answer.size, NULL));
    assert_int_equal(lissom_tally_create(last_answer.bytes, last_answer.size, &other, NULL),
                     LISSOM_ERROR_MODEL);
    assert_int_equal(lissom_tally_merge(answer, last_answer.bytes, last_answer.size - 8, NULL),
                     LISSOM_ERROR_MODEL);
    return LISSOM_OK;
}

static lissom_status answer_one_half_twice(void *context, const void *question, size_t size,
                                           lissom_tally *answer, lissom_error *error)
{
    const simulated *sample = ((const pieces *)context)->sample;
    (void)question;
    (void)size;
    assert_ok(pieces_add(sample, 0, sample->rows / 2, answer, error));
    return pieces_add(sample, 0, sample->rows / 2, answer, error);
}

static lissom_status answer_with_two_inputs(void *context, const void *question, size_t size,
                                            lissom_tally *answer, lissom_error *error)
{
    simulated other = simulate(9, 2, 1);
    (void)context;
    (void)question;
    (void)size;
    const lissom_status status = pieces_add(&other, 0, other.rows, answer, error);
    simulated_free(&other);
    return status;
}

static void mistakes_give_a_status(void **state)
{
    simulated sample = simulate(200, 1, 3);
    pieces source = {.sample = &sample};
    lissom_model *model = NULL;
    lissom_error error;
    (void)state;

    assert_ok(pieces_fit(&source, answer_after_mistakes, NULL, &model, NULL));
    lissom_bytes_free(last_answer.bytes);
    lissom_model_free(model);
    assert_int_equal(pieces_fit(&source, answer_one_half_twice, NULL, &model, &error),
                     LISSOM_ERROR_USAGE);
    assert_non_null(strstr(error.message, "each of the 200 rows once"));
    assert_int_equal(pieces_fit(&source, answer_with_two_inputs, NULL, &model, &error),
                     LISSOM_ERROR_USAGE);
    assert_non_null(strstr(error.message, "with 1 input,"));
    sample.y[170] = INFINITY;
    assert_int_equal(pieces_fit(&source, pieces_answer, NULL, &model, &error), LISSOM_ERROR_DATA);
    assert_int_equal(error.row, 170);
    simulated_free(&sample);
}

static void modes_that_need_all_rows_are_refused_unasked(void **state)
{
    static const struct {
        size_t inputs;
        const char *options;
    } modes[] = {{4, ""},
                 {1, "tune=cv"},
                 {1, "tune=loo"},
                 {1, "tune=block-cv"},
                 {1, "tune=robust-cv"},
                 {2, "correlation=serial"}};
    (void)state;
    for (size_t k = 0; k < sizeof modes / sizeof modes[0]; k++) {
        simulated sample = simulate(50, modes[k].inputs, 4);
        lissom_options *options = options_from(modes[k].options);
        pieces source = {.sample = &sample};
        lissom_model *model = NULL;
        lissom_error error;
        assert_int_equal(pieces_fit(&source, pieces_answer, options, &model, &error),
                         LISSOM_ERROR_USAGE);
        assert_non_null(strstr(error.message, "needs all rows in memory; "));
        assert_int_equal(source.rounds, 0);
        lissom_options_free(options);
        simulated_free(&sample);
    }
}

#define KIND(rows, inputs, how, options, shows, most_rounds)                                       \
    {                                                                                              \
        .name = #rows " rows of " #inputs ", " #how " " options, .test_func = test_kind,           \
        .initial_state = &(kind)                                                                   \
        {                                                                                          \
            rows, inputs, how, options, shows, most_rounds                                         \
        }                                                                                          \
    }

int main(void)
{
    const struct CMUnitTest tests[] = {
        KIND(20000, 1, PLAIN, "", "", 5),
        KIND(20000, 1, VARYING, "", "changes with", 11),
        KIND(20000, 1, OUTLIERS, "", "aside", 30),
        KIND(300, 1, OUTLIERS, "", "aside", 30),
        KIND(20000, 1, SERIAL, "", "serial", 10),
        KIND(900, 1, COPIES, "", "810", 6),
        KIND(20000, 1, OUTCOMES, "", "", 11),
        KIND(20000, 1, GAPS, "", "dropped", 6),
        KIND(20000, 1, LATE, "", "", 6),
        KIND(9000, 1, OUTLIERS, "smoother=lssvm robust=hampel", "aside", 40),
        KIND(9000, 1, PLAIN, "smoother=local-poly tune=plugin", "", 6),
        KIND(9000, 1, OUTLIERS, "smoother=local-poly kernel=epanechnikov robust=huber", "aside",
             50),
        KIND(9000, 1, PLAIN, "smoother=priestley-chao", "", 12),
        KIND(9000, 2, OUTLIERS, "", "aside", 30),
        KIND(9000, 2, PLAIN, "smoother=nadaraya-watson", "", 12),
        KIND(6000, 3, PLAIN, "kernel=linear", "", 18),
        KIND(9000, 4, VARYING, "additive=true", "changes with", 12),
        KIND(9000, 2, OUTLIERS, "additive=true", "aside", 30),
        KIND(9000, 2, LATE, "additive=true", "", 7),
        cmocka_unit_test(answers_do_not_grow_with_the_rows),
        cmocka_unit_test(mistakes_give_a_status),
        cmocka_unit_test(modes_that_need_all_rows_are_refused_unasked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
