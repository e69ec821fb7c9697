/* Status codes and error reports. */
#ifndef LISSOM_STATUS_H
#define LISSOM_STATUS_H

#include <stddef.h>

#if defined(__GNUC__)
#define LISSOM_API __attribute__((visibility("default")))
#else
#define LISSOM_API
#endif

/** What every call that can fail returns. */
typedef enum lissom_status {
    LISSOM_OK = 0,
    LISSOM_ERROR_USAGE,    /**< A wrong call: an unknown option, a bad value, options that clash. */
    LISSOM_ERROR_DATA,     /**< The data cannot be fitted or evaluated. */
    LISSOM_ERROR_MODEL,    /**< A saved model or a tally is cut, altered or too new. */
    LISSOM_ERROR_NUMERIC,  /**< A factorisation or a search broke down. */
    LISSOM_ERROR_MEMORY,   /**< An allocation failed. */
    LISSOM_ERROR_CANCELLED /**< lissom_progress_stop was called. */
} lissom_status;

/** The value of `lissom_error.row` when no single row is at fault. */
#define LISSOM_NO_ROW ((size_t)-1)

/**
 * Why a call failed. The caller owns it, usually on the stack; any call takes NULL in its place.
 * It is written only on failure.
 */
typedef struct lissom_error {
    /** One sentence with the place and the cause: "row 3, column 'y': the value is infinite". */
    char message[512];
    /** The row at fault, counted from 0, or LISSOM_NO_ROW. */
    size_t row;
    /** Where `message` goes on after "row N, ", for callers that name the row in their own way. */
    size_t after_row;
} lissom_error;

#endif
