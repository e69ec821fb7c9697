/* Criteria for tuning. Each scores a fit on the scale of a deviance: 1 is a slight difference. */
#ifndef LISSOM_TUNE_CRITERION_H
#define LISSOM_TUNE_CRITERION_H

#include "smoother/smoother.h"

#include <stdint.h>

typedef struct lsm_criterion lsm_criterion;
typedef struct lsm_loss lsm_loss;
typedef struct lsm_tuning lsm_tuning;
typedef struct lsm_candidate lsm_candidate;

/* Only the criterion and the store are always needed; the rest may start as zero. */
typedef struct lsm_scoring {
    const lsm_criterion *criterion;
    lsm_store *store;
    bool final; /* the score is to be reported, and so takes no short cut */

    const struct lsm_weigher *weigher; /* for a criterion that reweighs: where to start from */
    struct {
        double rho, points, variance, df; /* df is that of a generalised least-squares fit */
    } serial;                             /* the noise, for a criterion that is told it */
    const lsm_loss *loss;                 /* NULL for squares */
    double corner;                        /* of a loss that has one */

    const lsm_spec *spec; /* for criteria that refit */
    size_t folds;
    uint64_t seed;
    size_t lag;
    bool lag_is_given;
    const lsm_setting *start; /* what the criterion's `start` gave, during a search */
    void *prepared;           /* by the criterion, for this store */

    double bias, variance; /* the plug-in's estimate of the error is bias h^4 + variance / h */
} lsm_scoring;

struct lsm_criterion {
    const char *name, *title;
    bool needs_prior; /* only for smoothers with a gamma */
    bool steady;      /* seldom has rival minima, so a coarse scan will do */
    bool reweighs;    /* it makes robust fits of its own, and so is given the raw rows */
    bool refits;      /* a score costs several fits */
    bool takes_folds, takes_lag;
    const char *default_loss; /* NULL if it takes none */

    /* Refuse a spec that it does not serve, and fill in its part of the scoring. May be NULL. */
    lissom_status (*request)(const lsm_job *job, lsm_scoring *scoring);

    /* Fill in what depends on the rows to be scored, once outliers are dealt with. Unless it
     * reweighs, the scoring is already prepared. May be NULL. */
    lissom_status (*adapt)(const lsm_job *job, lsm_scoring *scoring);

    /* For a dear criterion: tune by a cheaper one, and leave only a simplex to do. May be NULL. */
    lissom_status (*start)(const lsm_job *job, const lsm_tuning *tuning, lsm_candidate *best);

    /* Set and free `prepared`, which the scores of a search share among threads. May be NULL. */
    lissom_status (*prepare)(const lsm_job *job, lsm_scoring *scoring);
    void (*release)(void *prepared);

    /* The best bandwidth, where a formula gives it; otherwise NULL. */
    double (*solve)(const lsm_scoring *scoring);

    lissom_status (*score)(const lsm_job *job, const lsm_scoring *scoring, lsm_fit *fit,
                           double *score);
    /* By squares: the least score of a fit with at least this rss and df. May be NULL. */
    double (*least)(const lsm_scoring *scoring, double rows, double rss, double df);
    /* The criterion's textbook value, in the user's units. */
    double (*value)(const lsm_scoring *scoring, double score);
};

extern const lsm_criterion lsm_reml, lsm_gcv, lsm_aicc, lsm_loo, lsm_cv, lsm_direct_plugin;
extern const lsm_criterion lsm_robust_cv, lsm_block_cv;

/* NULL if there is none of that name. */
const lsm_criterion *lsm_criterion_find(const char *name);

/* Infinite where the fit is not defined. */
lissom_status lsm_score(const lsm_job *job, const lsm_scoring *scoring, lsm_fit *fit,
                        double *score);

/* Make `ready` a copy of `given` that is prepared. End it also after a failure. */
lissom_status lsm_scoring_begin(const lsm_job *job, const lsm_scoring *given, lsm_scoring *ready);
void lsm_scoring_end(const lsm_scoring *given, lsm_scoring *ready);

/* The logarithm of what turns w e^2 into the user's units. */
double lsm_log_square_unit(const lsm_scoring *scoring);

/* Keeps the logarithm of a perfect fit finite. */
#define LSM_TINY_LOSS 1e-300

#endif
