/* Named columns of numbers: a curve with its band, or residuals. */
#ifndef LISSOM_RESULT_H
#define LISSOM_RESULT_H

#include <lissom/data.h>

#ifdef __cplusplus
extern "C" {
#endif

/** It owns its values. NaN stands for "not available"; a flag column holds 0 or 1. */
typedef struct lissom_result lissom_result;

LISSOM_API void lissom_result_free(lissom_result *result);
LISSOM_API size_t lissom_result_rows(const lissom_result *result);
LISSOM_API size_t lissom_result_columns(const lissom_result *result);

/** A column's name and its values; NULL past the last column. */
LISSOM_API const char *lissom_result_name(const lissom_result *result, size_t column);
LISSOM_API const double *lissom_result_values(const lissom_result *result, size_t column);

/** Whether a column holds times, in seconds, and of what kind. */
LISSOM_API lissom_time lissom_result_time(const lissom_result *result, size_t column);

/** The last column of that name, so that an input called "fit" hides nothing; NULL if none. */
LISSOM_API const double *lissom_result_find(const lissom_result *result, const char *name);

#ifdef __cplusplus
}
#endif

#endif
