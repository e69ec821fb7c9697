/* Fitting a model, and what can be asked of one. */
#ifndef LISSOM_MODEL_H
#define LISSOM_MODEL_H

#include <lissom/data.h>
#include <lissom/options.h>
#include <lissom/result.h>

#ifdef __cplusplus
extern "C" {
#endif

/** A fitted model. It never changes, so several threads may read one at a time. */
typedef struct lissom_model lissom_model;

/** Tune and fit. The same data and options give the same model, whatever the threads. */
LISSOM_API lissom_status lissom_fit(const lissom_data *data, const lissom_options *options,
                                    lissom_model **model, lissom_error *error);
LISSOM_API void lissom_model_free(lissom_model *model);

LISSOM_API size_t lissom_model_inputs(const lissom_model *model);
/** The names of the fitted columns; they live as long as the model. */
LISSOM_API const char *lissom_model_input_name(const lissom_model *model, size_t input);
LISSOM_API const char *lissom_model_response_name(const lissom_model *model);
/** What lissom_data_set_time said of an input. */
LISSOM_API lissom_time lissom_model_input_time(const lissom_model *model, size_t input);

/**
 * The curve and its band at the rows of `at`, whose inputs are in the model's order, or, when `at`
 * is NULL, on a grid over the data's bounding box (first input fastest).
 *
 * Columns: the inputs, `fit`, `se`, `lower`, `upper`, then flags such as `outside`. A row with a
 * missing input is NaN; so are `se`, `lower` and `upper` when the option `interval` is "none".
 */
LISSOM_API lissom_status lissom_model_curve(const lissom_model *model, const lissom_data *at,
                                            const lissom_options *options, lissom_result **curve,
                                            lissom_error *error);

/** Whether the model was fitted with the option `additive`. */
LISSOM_API int lissom_model_is_additive(const lissom_model *model);

/**
 * The terms of an additive model, each less its weighted mean over the fitted rows and with a band
 * of its own: at the rows of `at` or, when that is NULL, at even steps over each input's range.
 *
 * Columns, for each input NAME in turn: `NAME`, `NAME_fit`, `NAME_se`, `NAME_lower`, `NAME_upper`.
 */
LISSOM_API lissom_status lissom_model_terms(const lissom_model *model, const lissom_data *at,
                                            const lissom_options *options, lissom_result **terms,
                                            lissom_error *error);

/**
 * For each row of `data`: `fit`, `residual`, and `weight`, the final weight (0 for a dropped row).
 * A robust model adds the flag `aside`, for a row that keeps under a tenth of its weight.
 */
LISSOM_API lissom_status lissom_model_residuals(const lissom_model *model, const lissom_data *data,
                                                const lissom_options *options,
                                                lissom_result **residuals, lissom_error *error);

/**
 * The smoother's rows l(x): the fit at point p of `at` is the sum over the n rows i of `data` of
 * rows[p * n + i] * y[i]. `rows` needs room for n values a point. With `at` NULL the points are the
 * rows of `data`, which gives the smoother matrix.
 *
 * `data` holds the rows that were fitted, in any order. A dropped row gets 0. At a point that has a
 * missing input, or that the data do not support, the whole row is NaN.
 */
LISSOM_API lissom_status lissom_model_rows(const lissom_model *model, const lissom_data *data,
                                           const lissom_data *at, const lissom_options *options,
                                           double *rows, lissom_error *error);

/**
 * For the smoother "lssvm", the solution of its linear system with the rows' final weights: the fit
 * at x is b plus the sum of alpha[i] K(x, x_i) over the rows of `data`, which are those that were
 * fitted, in any order. A dropped row gets 0.
 *
 * Past 5,000 rows, alpha[i] is gamma w[i] times the residual, so gamma magnifies the fit's
 * rounding.
 */
LISSOM_API lissom_status lissom_model_dual(const lissom_model *model, const lissom_data *data,
                                           const lissom_options *options, double *alpha, double *b,
                                           lissom_error *error);

typedef enum lissom_format {
    LISSOM_FORMAT_TEXT,   /**< A few lines for a person. */
    LISSOM_FORMAT_JSON,   /**< One object for a program. */
    LISSOM_FORMAT_CAPTION /**< One line for a plot: the smoother and its parameters. */
} lissom_format;

/**
 * Describe the model and, unless `curve` is NULL, the band that lissom_model_curve made of it.
 * Release the text with lissom_text_free. The options give the threads and the progress.
 */
LISSOM_API lissom_status lissom_model_summary(const lissom_model *model, const lissom_result *curve,
                                              lissom_format format, const lissom_options *options,
                                              char **text, lissom_error *error);

/** The longest text of a saved model: 1 GiB. */
#define LISSOM_MAX_MODEL_BYTES (1 << 30)

/** The model as versioned JSON. Release the text with lissom_text_free. */
LISSOM_API lissom_status lissom_model_save(const lissom_model *model, const lissom_options *options,
                                           char **json, lissom_error *error);

/**
 * Open what lissom_model_save wrote. Its curves and bands are the same, bit for bit. The text never
 * causes code to be loaded: a model of a plug-in opens only if `options` name that plug-in again.
 */
LISSOM_API lissom_status lissom_model_load(const char *json, size_t length,
                                           const lissom_options *options, lissom_model **model,
                                           lissom_error *error);

LISSOM_API void lissom_text_free(char *text);

#ifdef __cplusplus
}
#endif

#endif
