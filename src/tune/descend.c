/*
 * The search in several parameters at once, by BFGS on their logarithms. The gradient is the fit's
 * own where it has one, and otherwise by differences, taken in parallel.
 */
#include "base/minimise.h"
#include "base/vector.h"
#include "tune/space.h"

#include <string.h>

/* Long enough to stand clear of the error of a fit opened for tuning. */
static const double DIFFERENCE = 0.02;

typedef struct descent {
    lsm_space space;
    lsm_candidate latest, best;
    lsm_fit *fit; /* the latest, kept open when it has a gradient */
    bool analytic;
    const double *at;
    double *gradient;
} descent;

static lissom_status value_at(const lsm_job *job, void *context, const double *at, double *value)
{
    lissom_status status = LISSOM_OK;
    descent *self = context;
    const lsm_tuning *tuning = &self->space.tuning;
    lsm_candidate *latest = &self->latest;

    lsm_space_setting(&self->space, at, &latest->setting);
    if (self->analytic) {
        lsm_fit_close(self->fit);
        LSM_TRY(tuning->spec->smoother->open(job, tuning->spec, tuning->scoring.store,
                                             &latest->setting, LSM_FOR_TUNING, &self->fit));
        LSM_TRY(lsm_score(job, &tuning->scoring, self->fit, &latest->score));
        latest->df = self->fit->df;
        latest->rss = self->fit->rss;
        latest->penalised = self->fit->penalised;
    } else {
        LSM_TRY(lsm_try(job, tuning, latest));
    }
    *value = latest->score;
    self->best = latest->score < self->best.score ? *latest : self->best;
out:
    return status;
}

static lissom_status difference(const lsm_job *job, void *context, size_t parameter)
{
    const descent *self = context;
    lsm_candidate moved = self->latest;
    double at[LSM_MAX_PARAMETERS];

    memcpy(at, self->at, self->space.size * sizeof *at);
    at[parameter] += DIFFERENCE;
    lsm_space_setting(&self->space, at, &moved.setting);
    const lissom_status status = lsm_try(job, &self->space.tuning, &moved);
    self->gradient[parameter] =
        isfinite(moved.score) ? (moved.score - self->latest.score) / DIFFERENCE : 0;
    return status;
}

static lissom_status gradient_at(const lsm_job *job, void *context, const double *at, double value,
                                 double *gradient)
{
    lissom_status status = LISSOM_OK;
    descent *self = context;
    double whole[LSM_MAX_PARAMETERS];

    (void)value;
    if (!self->analytic) {
        self->at = at;
        self->gradient = gradient;
        return lsm_job_for(job, self->space.size, difference, self);
    }
    LSM_TRY(self->fit->methods->reml_gradient(job, self->fit, whole));
    lsm_fill(self->space.size, 0, gradient);
    for (size_t j = 0; self->space.bandwidths > 0 && j < self->space.frame->inputs; j++) {
        gradient[self->space.bandwidths > 1 ? j : 0] += whole[j];
    }
    if (self->space.size > self->space.bandwidths) {
        gradient[self->space.bandwidths] = whole[self->space.frame->inputs];
    }
out:
    return status;
}

/* Chance moves a score by about the root of df. Where fits are dear, a sliver of that is enough. */
static double worthwhile_gain(const lsm_tuning *tuning, const lsm_candidate *start)
{
    const double least = tuning->scoring.criterion->steady ? 0.05 : LSM_SLIGHT_GAIN;
    return lsm_is_small(tuning) ? least : fmax(least, 0.15 * sqrt(start->df));
}

lissom_status lsm_descend(const lsm_job *job, const lsm_tuning *tuning, const double *narrowest,
                          lsm_candidate *best)
{
    lissom_status status = LISSOM_OK;
    const lsm_smoother *smoother = tuning->spec->smoother;
    descent self = {
        .space = lsm_space_of(tuning, narrowest, false), .latest = *best, .best = *best};
    double at[LSM_MAX_PARAMETERS], value;

    self.analytic = tuning->scoring.criterion == &lsm_reml &&
                    !smoother->gamma_is_cheap(tuning->spec, tuning->scoring.store);
    lsm_space_locate(&self.space, &best->setting, at);
    const lsm_surface surface = {self.space.size, self.space.lower, self.space.upper,
                                 &self,           value_at,         gradient_at};
    self.best.score = INFINITY;
    LSM_TRY(lsm_minimise_surface(job, &surface, worthwhile_gain(tuning, best), at, &value));
    *best = self.best;
out:
    lsm_fit_close(self.fit);
    return status;
}
