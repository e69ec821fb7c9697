/* Iterative reweighting, for any smoother. */
#ifndef LISSOM_REWEIGHT_WEIGHER_H
#define LISSOM_REWEIGHT_WEIGHER_H

#include "reweight/fitted.h"
#include "reweight/guide.h"
#include "reweight/robust.h"
#include "reweight/variance.h"

/* What rows are weighed against. It borrows all that it points to. */
typedef struct lsm_weigher {
    lsm_robust robust;
    bool tunes_constant, keeps_scale;
    const lsm_fitted *around; /* NULL to weigh against the guide */
    const lsm_guide *guide;
    bool trusts_runs;             /* where the guide is far from the fit, the guide is right */
    const lsm_variance *variance; /* makes the scale local; may be NULL */
    size_t aside; /* rows set aside, as last measured; exact if nothing was renewed */
} lsm_weigher;

/*
 * Adjustments of a sample, whose context is a weigher. With r = sqrt(w) (y - centre) / scale:
 *
 * - weigh multiplies w by V(r);
 * - pseudo moves y to centre + V(r) (y - centre) / mean psi'. Least squares on those responses has
 *   the robust fit as its fixed point and the robust fit's variance, so that criteria and bands can
 *   be used on them unchanged. Its gamma is that of the reweighted fit times mean psi'.
 * - clip holds |r| to 3, which leaves a change of scale in sight;
 * - standardise replaces y by r.
 */
lissom_status lsm_weigh(const lsm_job *job, const void *weigher, const lsm_rows_block *block);
lissom_status lsm_pseudo(const lsm_job *job, const void *weigher, const lsm_rows_block *block);
lissom_status lsm_clip(const lsm_job *job, const void *weigher, const lsm_rows_block *block);
lissom_status lsm_standardise(const lsm_job *job, const void *weigher, const lsm_rows_block *block);
const void *lsm_weigher_archive(lsm_archive *archive, const lsm_setup *setup, const void *given);

/* Renew the scale, 1.483 times the residuals' median deviation, and what follows from it. */
lissom_status lsm_weigher_measure(const lsm_job *job, const lsm_sample *rows, lsm_weigher *self);

/* A weigher with the fit that it weighs against. It must not move. Starts as {.weigher = ...}. */
typedef struct lsm_reweighted {
    lsm_weigher weigher;
    lsm_fitted fitted;
    lsm_store *store; /* the fit's, with no rows behind it */
    double change;    /* the most that the last round moved the fit, in scales */
} lsm_reweighted;

/*
 * Rounds of weighing, fitting and measuring, until one moves the fit by less than `tolerance`
 * scales. The weigher must have been measured.
 */
lissom_status lsm_reweigh(const lsm_job *job, const lsm_sample *rows, const lsm_recipe *recipe,
                          lsm_accuracy accuracy, size_t rounds, double tolerance,
                          lsm_reweighted *self);
void lsm_reweighted_free(lsm_reweighted *self);

#endif
