/*
 * The noise: what it is like, and how it is found.
 *
 * Finding it also gives the working rows: the same rows, changed so that their noise is constant,
 * independent and free of outliers. A fit to those has a posterior that can be trusted as a band.
 */
#ifndef LISSOM_NOISE_NOISE_H
#define LISSOM_NOISE_NOISE_H

#include "noise/outcomes.h"
#include "noise/serial.h"
#include "noise/survey.h"
#include "reweight/weigher.h"
#include "tune/evidence.h"

typedef enum lsm_wish { LSM_IF_FOUND, LSM_NEVER, LSM_ALWAYS } lsm_wish;

typedef struct lsm_noise_wishes {
    lsm_wish varying, serial, outliers;
    bool trusts_runs;  /* the smoother is automatic: a run of far rows is part of the curve */
    lsm_robust robust; /* if outliers are LSM_ALWAYS: the function, and its constant or 0 */
} lsm_noise_wishes;

typedef struct lsm_noise {
    double sigma, nu; /* of a working row of weight 1 */
    lsm_variance variance;

    double row_sigma; /* of one of the user's rows, which a series may have merged with others */
    lsm_shape shape;  /* of such a row's noise, over row_sigma and the variance function's root */
    lsm_outcomes outcomes;

    size_t series_points; /* 0 unless the noise is serial */
    double rho;           /* of the AR(1) model of those points */
    double
        white; /* the share of white noise beside it, if the average's members take it so; or 0 */
    size_t neighbours; /* the values, or runs of them, among which the next was measured */
    double lag_one;    /* the correlation of neighbouring residuals */

    lsm_robust robust;
    bool scale_is_local; /* the robust scale follows the variance function */
    size_t aside;
} lsm_noise;

static inline bool lsm_noise_is_faint(const lsm_noise *self)
{
    return self->row_sigma <= LSM_FAINTEST;
}

static inline bool lsm_noise_is_plain(const lsm_noise *self)
{
    return self->variance.count == 0 && self->series_points == 0 && self->robust.function == NULL;
}

/* The search, with all that the working rows refer to. It must not move once it has begun. */
typedef struct lsm_inquiry {
    lsm_pool pool;
    lsm_noise noise;
    lsm_scout scout;
    lsm_candidate first_tuned; /* the scout's Gaussian fit to the raw rows; of rank 0 if none */

    lsm_store *raw;     /* borrowed */
    lsm_store *working; /* `raw` if the noise is plain */
    lsm_fitted fitted;  /* the scout's, on the working rows */
    lsm_survey survey;
    bool straight; /* the rows lie on a line */
    bool discrete; /* one value makes up much of the response */
    double step;   /* then, how far from it the next values lie */

    /* A curve with a sharp feature leaves residuals that pass for noise, unless the scout can
     * adapt. */
    bool adapts;
    bool searched;         /* it does, or the next was wanted for another reason */
    lsm_findings found;    /* the average on the working rows */
    double trend_deviance; /* of cycles on a trend, on the last rows that were not a series */
    bool hedges_memory;    /* its band allows for the error in rho */

    lsm_variance weighted_by;
    lsm_guide guide;
    lsm_reweighted reweighted; /* its weigher has no function unless there are outliers */
    lsm_weigher pseudo_by;
    lsm_sample pseudo;
} lsm_inquiry;

/* `raw` and `scout` must be set. */
lissom_status lsm_inquire(const lsm_job *job, const lsm_noise_wishes *wishes, lsm_inquiry *self);

/* Free all but the raw store, and the working one too unless `working` was set to NULL. */
void lsm_inquiry_free(lsm_inquiry *self);

/* Where a search for an average starts, for one input. It borrows from the inquiry. */
lsm_leads lsm_inquiry_leads(const lsm_inquiry *self, const lsm_scout *scout);

/* A fit to a series of runs knows none of the rows; make it quick to evaluate at them. */
lissom_status lsm_inquiry_reach_rows(const lsm_job *job, const lsm_inquiry *self,
                                     lsm_fitted *fitted);

/* The rest serves the files of this folder. */

/* Note what needs no scout: the groups of each input, a discrete response, an exact line. */
lissom_status lsm_inquiry_look(const lsm_job *job, lsm_inquiry *self);

static inline bool lsm_inquiry_is_robust(const lsm_inquiry *self)
{
    return self->reweighted.weigher.robust.function != NULL;
}

/* Among outliers the variance is read from clipped residuals, unless the `whole` is asked for. */
lissom_status lsm_inquiry_survey(const lsm_job *job, bool whole, lsm_inquiry *self);

/* Make the working rows anew from what is known so far, tune the scout there and survey it. */
lissom_status lsm_inquiry_rework(const lsm_job *job, bool warm, lsm_inquiry *self);

/* Add to the variance function or, if it has terms, fit them again. The survey must be fresh. */
lissom_status lsm_inquiry_variance(const lsm_job *job, lsm_wish wish, lsm_inquiry *self);

/* With no regard to outliers: tune the scout, and find the variance. */
lissom_status lsm_inquiry_plain(const lsm_job *job, lsm_wish varying, lsm_inquiry *self);

/* The same, robustly where that is wished or where outliers are found. */
lissom_status lsm_inquiry_outliers(const lsm_job *job, const lsm_noise_wishes *wishes,
                                   lsm_inquiry *self);

/*
 * Outliers were judged against a curve that followed the slow part of the noise. Judge them again
 * against the series' curve: take the scale from there or, if none is far, start over without.
 */
lissom_status lsm_inquiry_outliers_in_series(const lsm_job *job, const lsm_noise_wishes *wishes,
                                             lsm_inquiry *self);

/* Go on with a series as the working rows, where that is wished or where correlation is found. */
lissom_status lsm_inquiry_serial(const lsm_job *job, const lsm_noise_wishes *wishes,
                                 lsm_inquiry *self);

/* Twice the log likelihood ratio at which the averages' verdict of serial noise is believed. */
#define LSM_SERIAL_BELIEF 8.0

/* Find the average on the working rows, unless it is known. */
lissom_status lsm_inquiry_search(const lsm_job *job, lsm_inquiry *self);

/* The deviance of independent noise on working rows that have been searched. */
static inline double lsm_inquiry_deviance(const lsm_inquiry *self)
{
    return fmin(self->found.deviance, self->trend_deviance);
}

/* Go on with the wandering noise that the average's members have. */
lissom_status lsm_inquiry_wander(const lsm_job *job, lsm_inquiry *self);

/* A series at one rho, with the scout and the average that were found there. */
typedef struct lsm_reading {
    lsm_store *store; /* NULL if there is no reading */
    lsm_scout scout;
    lsm_findings found;
} lsm_reading;

/*
 * Go on with a series as the working rows. A reading of it, unless NULL, saves finding all that
 * again, and gives up its store.
 */
lissom_status lsm_inquiry_adopt(const lsm_job *job, const lsm_series *series, lsm_reading *reading,
                                lsm_inquiry *self);

/* Let the scout adapt from now on. False if it cannot, or does already. */
bool lsm_inquiry_adapt(lsm_inquiry *self);

/* Whether there are enough rows, and enough noise, to find a pattern in it. */
bool lsm_inquiry_is_telling(const lsm_inquiry *self);

#endif
