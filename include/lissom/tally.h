/*
 * Fitting rows that are never in memory at once.
 *
 * A fit makes a few passes over the rows. Each pass is a *question*, which is plain bytes, and its
 * answer is a *tally*: sums that add, whatever the order, and whose size does not grow with the
 * rows. Questions and tallies travel between copies of one release on machines of one byte order.
 */
#ifndef LISSOM_TALLY_H
#define LISSOM_TALLY_H

#include <lissom/model.h>

#ifdef __cplusplus
extern "C" {
#endif

/** An answer in the making. One thread at a time may use it. */
typedef struct lissom_tally lissom_tally;

/** An empty answer to a question. A damaged question gives LISSOM_ERROR_MODEL. */
LISSOM_API lissom_status lissom_tally_create(const void *question, size_t size,
                                             lissom_tally **tally, lissom_error *error);
LISSOM_API void lissom_tally_free(lissom_tally *tally);

/**
 * Add rows: they are rows first_row, first_row + 1, ... of the whole, and errors name them so.
 * Of the options only the threads and the progress count. If it fails among the rows, the tally is
 * spoilt, and can only be freed.
 */
LISSOM_API lissom_status lissom_tally_add(lissom_tally *tally, const lissom_data *rows,
                                          size_t first_row, const lissom_options *options,
                                          lissom_error *error);

/** About how many bytes its sums take now, for a caller that fills several at once. */
LISSOM_API size_t lissom_tally_memory(const lissom_tally *tally);

/** Serialise. Release the bytes with lissom_bytes_free. */
LISSOM_API lissom_status lissom_tally_write(const lissom_tally *tally, void **bytes, size_t *size,
                                            lissom_error *error);
LISSOM_API void lissom_bytes_free(void *bytes);

/**
 * Add a serialised answer to the same question. Bytes that are damaged, or that answer another,
 * give LISSOM_ERROR_MODEL and change nothing.
 */
LISSOM_API lissom_status lissom_tally_merge(lissom_tally *tally, const void *bytes, size_t size,
                                            lissom_error *error);

/**
 * Get every row into `answer` just once, by adding or by merging; they must be the same rows each
 * time. It is called once a round, never twice at once, perhaps on another thread than the fit's.
 * `error` is never NULL.
 */
typedef lissom_status (*lissom_ask)(void *context, const void *question, size_t size,
                                    lissom_tally *answer, lissom_error *error);

/**
 * lissom_fit, by asking. `columns` has no rows: it gives the names, the times, and whether there
 * are weights. `rows` counts all, dropped ones too. Its own work takes at most four threads, which
 * bounds the memory.
 */
LISSOM_API lissom_status lissom_fit_tallies(const lissom_data *columns, size_t rows, lissom_ask ask,
                                            void *context, const lissom_options *options,
                                            lissom_model **model, lissom_error *error);

/**
 * LISSOM_ERROR_USAGE, with the way out, if such a fit needs all rows in memory.
 * lissom_fit_tallies begins with this check.
 */
LISSOM_API lissom_status lissom_tallies_serve(const lissom_data *columns,
                                              const lissom_options *options, lissom_error *error);

#ifdef __cplusplus
}
#endif

#endif
