/* Options, set by name from one table that every front end shares. */
#ifndef LISSOM_OPTIONS_H
#define LISSOM_OPTIONS_H

#include <lissom/status.h>

#ifdef __cplusplus
extern "C" {
#endif

/** A set of options. A new one holds the defaults; any call takes NULL for the defaults. */
typedef struct lissom_options lissom_options;

/** When an option is read. */
typedef enum lissom_stage {
    LISSOM_STAGE_FIT,  /**< By lissom_fit: it shapes the model. */
    LISSOM_STAGE_BAND, /**< By lissom_model_curve: it can change without a new fit. */
    LISSOM_STAGE_BOTH
} lissom_stage;

/** One row of the options table. */
typedef struct lissom_option_info {
    const char *name;     /**< "bandwidth" */
    const char *argument; /**< "H[,H...]", or "each|shared"; NULL for a switch. */
    const char *help;     /**< A sentence or two, with the default. */
    lissom_stage stage;
} lissom_option_info;

/** The table's row `index`, or NULL past its end. */
LISSOM_API const lissom_option_info *lissom_option_at(size_t index);

LISSOM_API lissom_status lissom_options_create(lissom_options **options, lissom_error *error);
LISSOM_API void lissom_options_free(lissom_options *options);

/**
 * Set an option from text, as on the command line: ("kernel", "matern52"), ("bandwidth", "2,0.5").
 * A switch takes "true" or "false". Numbers have a decimal point whatever the locale.
 * An unknown name or a bad value is LISSOM_ERROR_USAGE and changes nothing.
 */
LISSOM_API lissom_status lissom_options_set(lissom_options *options, const char *name,
                                            const char *value, lissom_error *error);

#ifdef __cplusplus
}
#endif

#endif
