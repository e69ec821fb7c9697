/* One call of the gateway, and the host's arrays. */
#ifndef LISSOM_MEX_CALL_H
#define LISSOM_MEX_CALL_H

#include "mex.h"

#include <lissom/lissom.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

enum { COMMAND, SAVED, PLUGIN, OPTIONS, DATA, AT, ARGUMENTS };
enum { MOST_RESULTS = 3 };

/* What one call holds. Memory from mxMalloc and its kin is the host's to release. */
typedef struct call {
    const mxArray *const *in;
    mxArray *out[MOST_RESULTS];
    int wanted;
    lissom_error error;
    lissom_options *options;
    lissom_progress *progress;
    lissom_data *data, *at;
    lissom_model *model, *own_model;
    lissom_result *result;
    char *text;
} call;

#define TRY(expression)                                                                            \
    do {                                                                                           \
        const lissom_status tried = (expression);                                                  \
        if (tried != LISSOM_OK) {                                                                  \
            return tried;                                                                          \
        }                                                                                          \
    } while (0)

static lissom_status refuse(call *self, const char *subject, const char *cause)
{
    snprintf(self->error.message, sizeof self->error.message, "'%s' %s", subject, cause);
    return LISSOM_ERROR_USAGE;
}

static bool is_numbers(const mxArray *array)
{
    return array != NULL && mxIsDouble(array) && !mxIsComplex(array) && !mxIsSparse(array);
}

static const char *text_or_null(const mxArray *array)
{
    return array != NULL && mxIsChar(array) ? mxArrayToString(array) : NULL;
}

static mxArray *matrix_of(size_t rows, size_t columns, const double *values)
{
    mxArray *array = mxCreateDoubleMatrix((mwSize)rows, (mwSize)columns, mxREAL);
    if (rows * columns > 0) {
        memcpy(mxGetPr(array), values, rows * columns * sizeof *values);
    }
    return array;
}

#endif
