/* Criteria for tuning. Each scores a fit on the scale of a deviance: 1 is a slight difference. */
#ifndef LISSOM_TUNE_CRITERION_H
#define LISSOM_TUNE_CRITERION_H

#include "smoother/smoother.h"

typedef struct lsm_criterion lsm_criterion;

typedef struct lsm_scoring {
    const lsm_criterion *criterion;
    lsm_store *store;
    bool final; /* the score is to be reported, and so takes no short cut */

    const struct lsm_weigher *weigher; /* for a criterion that reweighs: where to start from */
    struct {
        double rho, points, variance;
    } serial; /* the noise, for a criterion that is told it */
} lsm_scoring;

struct lsm_criterion {
    const char *name, *title;
    bool needs_prior; /* only for smoothers with a gamma */
    bool steady;      /* seldom has rival minima, so a coarse scan will do */
    bool reweighs;    /* it makes robust fits of its own, and so is given the raw rows */
    lissom_status (*score)(const lsm_job *job, const lsm_scoring *scoring, lsm_fit *fit,
                           double *score);
    /* The criterion's textbook value, in the user's units. */
    double (*value)(const lsm_scoring *scoring, double score);
};

extern const lsm_criterion lsm_reml, lsm_gcv, lsm_aicc, lsm_loo;

/* NULL if there is none of that name. */
const lsm_criterion *lsm_criterion_find(const char *name);

/* Infinite where the fit is not defined. */
lissom_status lsm_score(const lsm_job *job, const lsm_scoring *scoring, lsm_fit *fit,
                        double *score);

/* For criteria that are a mean loss: its score, and back. */
double lsm_loss_score(double rows, double mean_loss);
double lsm_loss_value(const lsm_scoring *scoring, double score);

#endif
