/*
 * The one interface behind tuning, reweighting and bands.
 *
 * A linear smoother is fit(x) = sum over the rows of w_i y_i l(x, x_i), where l(x, .) is a smooth
 * function. It is opened on a store's summaries, and all its quantities are in the library's units.
 */
#ifndef LISSOM_SMOOTHER_SMOOTHER_H
#define LISSOM_SMOOTHER_SMOOTHER_H

#include "kernel/kernel.h"
#include "kernel/local.h"
#include "sample/store.h"

typedef struct lsm_smoother lsm_smoother;
typedef struct lsm_fit lsm_fit;

/* What is fitted. */
typedef struct lsm_spec {
    const lsm_smoother *smoother;
    const char *kernel;
    int degree; /* of a local polynomial; negative if it was not given, or does not apply */
    const struct lsm_ensemble *ensemble; /* of an average */
    const lsm_list *sums; /* while a saved model is opened: what its fit's `write_sums` gave */
    bool many_gammas;     /* a fit for tuning will be moved to many, which it may prepare for */
} lsm_spec;

/* What is tuned. Gamma is 0 for a smoother that has none. */
typedef struct lsm_setting {
    double bandwidth[LISSOM_MAX_INPUTS];
    double gamma;
} lsm_setting;

/* A smoother with its parameters. */
typedef struct lsm_recipe {
    lsm_spec spec;
    lsm_setting setting;
} lsm_recipe;

typedef enum lsm_accuracy {
    LSM_FOR_TUNING, /* enough to compare settings; the rank may be capped low */
    LSM_FOR_BAND,   /* errors are small against the standard error */
    LSM_EXACT       /* the textbook estimate, to 1e-6 of the response's deviation */
} lsm_accuracy;

/*
 * What a fit gives at some points. Each part is left out when it is NULL. At a point where the data
 * do not support the smoother, the value and the whole row are NaN.
 */
typedef struct lsm_evaluation {
    double *values;
    lsm_matrix rows; /* l(x, .), a column a point, as coefficients of the fit's span */
    double *doubt;   /* variance from the smoother's own prior, over sigma^2; needs `rows` */
} lsm_evaluation;

/* The points from `first` up to, but not with, `end`. */
typedef struct lsm_stretch {
    size_t first, end;
} lsm_stretch;

/* How the REML score changes with each log bandwidth, and then with log gamma. */
typedef struct lsm_derivatives {
    double *gradient;
    lsm_matrix information; /* a positive stand-in for the second derivatives */
    double jitter;          /* by about how much the score jumps between settings that lie close */
} lsm_derivatives;

typedef struct lsm_fit_methods {
    void (*close)(lsm_fit *self);

    /*
     * Move to another gamma at little cost; NULL if it has to be opened anew. Unless `needs_df`, it
     * may leave df at 0 and rss at `penalised`, and is then not ready for at_nodes.
     */
    void (*set_gamma)(lsm_fit *self, double gamma, bool needs_df);

    /* The fit and l(z, z) at each node z. */
    lissom_status (*at_nodes)(const lsm_job *job, lsm_fit *self, double *fitted, double *leverage);

    /*
     * On an exact summary: the fit at each point i without the points left_out[i]. NULL where the
     * errors on a set V that is left out are (I - L_VV)^-1 times its residuals.
     */
    lissom_status (*without)(const lsm_job *job, const lsm_fit *self, const lsm_stretch *left_out,
                             double *values);

    /* Fill in derivatives that start as zero; may be NULL. */
    lissom_status (*reml_derivatives)(const lsm_job *job, const lsm_fit *self,
                                      lsm_derivatives *out);

    /* Get ready for the methods below, which leave the fit unchanged. */
    lissom_status (*finish)(const lsm_job *job, lsm_fit *self);

    /* The function, or its slope along one input, at the rows of `points`. */
    lissom_status (*evaluate)(const lsm_job *job, const lsm_fit *self, lsm_matrix points, int slope,
                              const lsm_evaluation *out);

    /* Multiply rows by a root of the span's weighted products. NULL if the fit has `span_gram`. */
    void (*take_root)(const lsm_fit *self, lsm_matrix rows);

    /* The same values, and the posterior variance over sigma^2 without the rows. May be NULL. */
    lissom_status (*variance)(const lsm_job *job, const lsm_fit *self, lsm_matrix points, int slope,
                              double *values, double *variance);

    /* For one input: the posterior, over sigma^2, at a cost that is fixed. May be NULL. */
    void (*posterior)(const lsm_fit *self, const lsm_query *query, lsm_posterior *found);

    /*
     * Append doubles that spare a dear pass over the points when the fit is opened again, if they
     * are worth their room. False for want of memory. May be NULL.
     */
    bool (*write_sums)(const lsm_fit *self, lsm_list *sums);

    /*
     * The functions in which `rows` are written; the context is the fit. NULL when rows are simply
     * values at the nodes.
     */
    lsm_functions span;
} lsm_fit_methods;

/* The first member of each smoother's own state. */
struct lsm_fit {
    const lsm_fit_methods *methods;
    const lsm_summary *summary;
    lsm_setting setting;
    size_t rank;      /* about how many functions it works with: a measure of its cost */
    bool approximate; /* it fell short of the accuracy asked */
    bool additive;    /* it is a sum of one term an input */
    bool averaged;    /* it is a mixture of dozens of fits */

    /* An infinite rss marks a setting at which the smoother is not defined. */
    double rss, df;
    double penalised, log_det; /* the two parts of REML, for smoothers that have a prior */

    /* Set by finish. */
    double df_squared;    /* the trace of L'L, weighted */
    size_t span_size;     /* the length of a row */
    lsm_matrix span_gram; /* the span's weighted products, if it has a span and no take_root */
};

struct lsm_smoother {
    const char *name, *title;
    const char *criterion; /* its default */

    /* Fill in its defaults, and refuse a spec that it cannot fit. */
    lissom_status (*check)(const lsm_job *job, lsm_spec *spec, const lsm_frame *frame);

    /* The library's gamma over the user's; NULL for a smoother without gamma. */
    double (*gamma_unit)(const lsm_spec *spec, const lsm_frame *frame);

    /* Whether fits opened for tuning will have set_gamma; NULL without gamma. */
    bool (*gamma_is_cheap)(const lsm_spec *spec, const lsm_store *store);

    /* Give bandwidths that are not to be tuned, if there are such; may be NULL. */
    bool (*own_bandwidths)(const lsm_spec *spec, const lsm_frame *frame, bool gamma_is_fixed,
                           double *bandwidth);

    /* In bandwidths: the widest bins that a search may take for the rows, or 0. May be NULL. */
    double (*widest_bin)(const lsm_spec *spec, size_t inputs);

    /* On failure `*fit` is NULL or still has to be closed. */
    lissom_status (*open)(const lsm_job *job, const lsm_spec *spec, lsm_store *store,
                          const lsm_setting *setting, lsm_accuracy accuracy, lsm_fit **fit);
};

extern const lsm_smoother lsm_lssvm, lsm_spline;
extern const lsm_smoother lsm_nadaraya_watson, lsm_local_poly, lsm_priestley_chao;

/* NULL if there is none of that name. */
const lsm_smoother *lsm_smoother_find(const char *name);

/* Takes NULL. */
void lsm_fit_close(lsm_fit *self);

/* Open and finish a fit, or say why the setting gives none. */
lissom_status lsm_fit_solve(const lsm_job *job, const lsm_spec *spec, lsm_store *store,
                            const lsm_setting *setting, lsm_accuracy accuracy, lsm_fit **fit);

/* The noise's deviation at weight 1, from a finished fit's residuals. */
double lsm_fit_sigma(const lsm_fit *self);

/* The fit alone at any number of points, in parallel. */
lissom_status lsm_fit_values(const lsm_job *job, const lsm_fit *self, lsm_matrix points, int slope,
                             double *values);

/* l(x, .) at the fit's nodes, a column a point, and unless `values` is NULL the fit itself. */
lissom_status lsm_fit_rows(const lsm_job *job, const lsm_fit *fit, lsm_matrix points,
                           double *values, lsm_matrix rows);

/* How many points to evaluate at a time, so that `width` numbers for each stay near the cache. */
static inline size_t lsm_batch_points(size_t width)
{
    return lsm_max(128, lsm_min(1024, 65536 / (width + 1)));
}

#endif
