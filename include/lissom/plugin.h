/* A smoother of your own. It gives the rows l(x); tuning, slopes and bands are the library's. */
#ifndef LISSOM_PLUGIN_H
#define LISSOM_PLUGIN_H

#include <lissom/options.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Later versions only add members at the ends of these structures. */
#define LISSOM_PLUGIN_VERSION 1

/**
 * The points to smooth and a bandwidth, all in the data's own units. Rows at the same x come as one
 * point with the sum of their weights. The points are in rising order, by the first input first.
 */
typedef struct lissom_design {
    size_t points, inputs;
    const double *x;             /**< Input j of point i is x[i * inputs + j]. */
    const double *weights;       /**< Precision weights, all above 0. */
    const double *bandwidth;     /**< One for each input. */
    const double *lower, *upper; /**< The data's bounding box, the same in every fold. */
    void *prepared;              /**< What `prepare` left here, or NULL. */
} lissom_design;

/**
 * A callback that fails returns a status other than LISSOM_OK and writes the cause into
 * error->message; `error` is never NULL. That ends the library's call, with the same status.
 */
typedef struct lissom_plugin {
    int version;       /**< LISSOM_PLUGIN_VERSION */
    const char *name;  /**< Up to 63 letters, digits and "-_."; a saved model records it. */
    size_t max_inputs; /**< 0 for any number. */

    /**
     * Non-zero if callbacks may run on several threads at once, also with the same design.
     * With 0 they run only on the thread that called the library.
     */
    int thread_safe;

    void *context; /**< Handed to each callback. It must outlive the models that use it. */

    /**
     * For each of `count` places, laid out in `at` as design->x is, write the row l such that the
     * fit there is the sum of l[i] y[i] over the points: l[i] goes to rows[place * points + i].
     * The rows start as 0. A NaN anywhere in a row says that the data do not support that place.
     */
    lissom_status (*rows)(void *context, const lissom_design *design, size_t count,
                          const double *at, double *rows, lissom_error *error);

    /** Optional: work that all the rows of one design share, to be left in design->prepared. */
    lissom_status (*prepare)(void *context, lissom_design *design, lissom_error *error);

    /** Optional: called once for each design->prepared that is not NULL. */
    void (*release)(void *context, void *prepared);
} lissom_plugin;

/** A shared object for the option `smoother` defines this descriptor. The library does not. */
extern LISSOM_API const lissom_plugin lissom_smoother_plugin;

/**
 * Make a plug-in the smoother, for lissom_fit, or for lissom_model_load to open a model that was
 * fitted with it. The descriptor and its name are copied.
 */
LISSOM_API lissom_status lissom_options_set_plugin(lissom_options *options,
                                                   const lissom_plugin *plugin,
                                                   lissom_error *error);

#ifdef __cplusplus
}
#endif

#endif
