/* A view of the caller's columns. */
#ifndef LISSOM_DATA_H
#define LISSOM_DATA_H

#include <lissom/status.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * Rows to fit, or points at which to evaluate. Values are not copied: the arrays must stay
 * unchanged during each call that is given the view. No model refers to them afterwards.
 *
 * NaN is a missing value. A fit drops and counts each row with a missing value or a weight of 0;
 * an infinite value or a negative weight is an error.
 */
typedef struct lissom_data lissom_data;

/** The most inputs that a model can have. */
#define LISSOM_MAX_INPUTS 100

LISSOM_API lissom_status lissom_data_create(size_t rows, size_t inputs, lissom_data **data,
                                            lissom_error *error);
LISSOM_API void lissom_data_free(lissom_data *data);

/**
 * Attach a column: row i is values[i * stride]. The name (UTF-8) is copied, and shows in messages,
 * summaries and results; NULL gives "x" (or "x1", "x2", ...), "y" and "w".
 */
LISSOM_API lissom_status lissom_data_set_input(lissom_data *data, size_t input, const char *name,
                                               const double *values, ptrdiff_t stride,
                                               lissom_error *error);
LISSOM_API lissom_status lissom_data_set_response(lissom_data *data, const char *name,
                                                  const double *values, ptrdiff_t stride,
                                                  lissom_error *error);

/** What the values of an input stand for. Every day has 86,400 seconds. */
typedef enum lissom_time {
    LISSOM_TIME_NONE,  /**< Plain numbers. */
    LISSOM_TIME_CIVIL, /**< Dates and times with no zone, as seconds since 1970-01-01 00:00. */
    LISSOM_TIME_UTC,   /**< Instants, as seconds since 1970-01-01 00:00 UTC. */
    LISSOM_TIME_OF_DAY /**< Seconds since midnight, up to 86,400. */
} lissom_time;

/**
 * Mark an input, once it is attached, as a time within the years 0 to 9999. Summaries then speak
 * dates, and bandwidths and slopes are in the option `time-unit`; results keep the seconds.
 * The points at which a model is evaluated must be marked as its inputs were.
 */
LISSOM_API lissom_status lissom_data_set_time(lissom_data *data, size_t input, lissom_time kind,
                                              lissom_error *error);

/** Optional precision weights: a row's noise variance is sigma^2 / w. */
LISSOM_API lissom_status lissom_data_set_weights(lissom_data *data, const char *name,
                                                 const double *values, ptrdiff_t stride,
                                                 lissom_error *error);

#ifdef __cplusplus
}
#endif

#endif
