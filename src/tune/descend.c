/*
 * The search in several parameters at once, by BFGS on their logarithms. The gradient is by
 * differences, taken in parallel. Where the fits have derivatives, Newton's method takes over.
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
    const double *at;
    double *gradient;
} descent;

static lissom_status value_at(const lsm_job *job, void *context, const double *at, double *value)
{
    descent *self = context;
    lsm_candidate *latest = &self->latest;

    lsm_space_setting(&self->space, at, &latest->setting);
    const lissom_status status = lsm_try(job, &self->space.tuning, latest);
    *value = latest->score;
    self->best = latest->score < self->best.score ? *latest : self->best;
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
    descent *self = context;
    (void)value;
    self->at = at;
    self->gradient = gradient;
    return lsm_job_for(job, self->space.size, difference, self);
}

/* Chance moves a score by about the root of df. Where fits are dear, a sliver of that is enough. */
double lsm_worthwhile_gain(const lsm_tuning *tuning, const lsm_candidate *start)
{
    const double least = tuning->scoring.criterion->steady ? 0.05 : LSM_SLIGHT_GAIN;
    const bool cheap = lsm_has_derivatives(tuning) &&
                       !lsm_frame_is_scattered(lsm_store_frame(tuning->scoring.store));
    return lsm_is_small(tuning) ? least : fmax(least, (cheap ? 0.03 : 0.15) * sqrt(start->df));
}

lissom_status lsm_descend(const lsm_job *job, const lsm_tuning *tuning, const double *narrowest,
                          lsm_candidate *best)
{
    lissom_status status = LISSOM_OK;
    descent self = {
        .space = lsm_space_of(tuning, narrowest, false), .latest = *best, .best = *best};
    double at[LSM_MAX_PARAMETERS], value;

    if (lsm_has_derivatives(tuning)) {
        return lsm_newton(job, tuning, narrowest, INFINITY, best);
    }
    lsm_space_locate(&self.space, &best->setting, at);
    const lsm_surface surface = {self.space.size, self.space.lower, self.space.upper,
                                 &self,           value_at,         gradient_at};
    self.best.score = INFINITY;
    LSM_TRY(lsm_minimise_surface(job, &surface, lsm_worthwhile_gain(tuning, best), at, &value));
    *best = self.best;
out:
    return status;
}
