/* The inside of lissom_options, and the frame around each public call. */
#ifndef LISSOM_MODEL_OPTIONS_H
#define LISSOM_MODEL_OPTIONS_H

#include "smoother/plugin.h"

#include <lissom/data.h>
#include <locale.h>

typedef struct lsm_word {
    char text[24]; /* empty when the option was not set */
} lsm_word;

typedef struct lsm_text {
    char text[1024];
} lsm_text;

typedef struct lsm_numbers {
    size_t count;
    double values[LISSOM_MAX_INPUTS];
} lsm_numbers;

/* A number that was not set is 0, unless the table gives a default. */
struct lissom_options {
    lsm_word smoother, kernel, bandwidths, tune, loss, search, robust, variance, correlation,
        interval, bias, time_unit;
    bool additive;
    lsm_text along;
    lsm_numbers bandwidth;
    double gamma, robust_constant, degree, folds, lag, seed, deriv, tube_terms, level, grid,
        threads;
    lsm_plugin_source plugin; /* when it is given, `smoother` is empty */
    lissom_progress *progress;
};

bool lsm_word_is(const lsm_word *self, const char *text);

/* The word, or `otherwise` if it was not set. */
const char *lsm_word_or(const lsm_word *self, const char *otherwise);

/* One public call: BLAS on one thread, and numbers with a decimal point on this thread alone. */
typedef struct lsm_call {
    lsm_job job;
    const lissom_options *options; /* never NULL */
    locale_t plain, callers;
} lsm_call;

lsm_call lsm_call_begin(const lissom_options *options, lissom_error *error);

/* A call that was stopped ends as cancelled whatever its status, for it has left work undone. */
lissom_status lsm_call_end(lsm_call *self, lissom_status status);

#endif
