/*
 * The search in several parameters at once, by BFGS on their logarithms. The gradient is the fit's
 * own where it has one, and otherwise by differences, taken in parallel.
 */
#include "base/minimise.h"
#include "base/vector.h"
#include "tune/tune.h"

#include <string.h>

enum { MAX_PARAMETERS = LISSOM_MAX_INPUTS + 1 };

/* In spreads: wide enough to switch an input off. */
static const double WIDEST = 1e4;

/* Long enough to stand clear of the error of a fit opened for tuning. */
static const double DIFFERENCE = 0.02;

typedef struct descent {
    const lsm_tuning *tuning;
    const lsm_frame *frame;
    size_t bandwidths; /* how many of the parameters are bandwidths; gamma may follow */
    size_t size;
    lsm_candidate latest, best;
    lsm_fit *fit; /* the latest, kept open when it has a gradient */
    bool analytic;
    const double *at;
    double *gradient;
} descent;

static void set_parameters(const descent *self, const double *at, lsm_setting *setting)
{
    for (size_t j = 0; self->bandwidths > 0 && j < self->frame->inputs; j++) {
        setting->bandwidth[j] =
            exp(at[self->bandwidths > 1 ? j : 0]) * lsm_axis_spread(&self->frame->input[j]);
    }
    if (self->size > self->bandwidths) {
        setting->gamma = exp(at[self->bandwidths]);
    }
}

static lissom_status value_at(const lsm_job *job, void *context, const double *at, double *value)
{
    lissom_status status = LISSOM_OK;
    descent *self = context;
    const lsm_tuning *tuning = self->tuning;
    lsm_candidate *latest = &self->latest;

    set_parameters(self, at, &latest->setting);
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
    double at[MAX_PARAMETERS];

    memcpy(at, self->at, self->size * sizeof *at);
    at[parameter] += DIFFERENCE;
    set_parameters(self, at, &moved.setting);
    const lissom_status status = lsm_try(job, self->tuning, &moved);
    self->gradient[parameter] =
        isfinite(moved.score) ? (moved.score - self->latest.score) / DIFFERENCE : 0;
    return status;
}

static lissom_status gradient_at(const lsm_job *job, void *context, const double *at, double value,
                                 double *gradient)
{
    lissom_status status = LISSOM_OK;
    descent *self = context;
    double whole[MAX_PARAMETERS];

    (void)value;
    if (!self->analytic) {
        self->at = at;
        self->gradient = gradient;
        return lsm_job_for(job, self->size, difference, self);
    }
    LSM_TRY(self->fit->methods->reml_gradient(job, self->fit, whole));
    lsm_fill(self->size, 0, gradient);
    for (size_t j = 0; self->bandwidths > 0 && j < self->frame->inputs; j++) {
        gradient[self->bandwidths > 1 ? j : 0] += whole[j];
    }
    if (self->size > self->bandwidths) {
        gradient[self->bandwidths] = whole[self->frame->inputs];
    }
out:
    return status;
}

lissom_status lsm_descend(const lsm_job *job, const lsm_tuning *tuning, const double *narrowest,
                          lsm_candidate *best)
{
    lissom_status status = LISSOM_OK;
    const lsm_frame *frame = lsm_store_frame(tuning->scoring.store);
    const lsm_smoother *smoother = tuning->spec->smoother;
    descent self = {.tuning = tuning, .frame = frame, .latest = *best, .best = *best};
    double at[MAX_PARAMETERS], lower[MAX_PARAMETERS], upper[MAX_PARAMETERS], value;

    self.analytic = tuning->scoring.criterion == &lsm_reml &&
                    !smoother->gamma_is_cheap(tuning->spec, tuning->scoring.store);
    self.size = self.bandwidths = !tuning->tune_bandwidths ? 0 : tuning->shared ? 1 : frame->inputs;
    for (size_t j = 0; j < self.bandwidths; j++) {
        const double spread = lsm_axis_spread(&frame->input[j]);
        lower[j] = log(narrowest[j] / spread);
        upper[j] = log(WIDEST);
        at[j] = log(best->setting.bandwidth[j] / spread);
    }
    if (tuning->tune_gamma && !lsm_profiles_gamma(tuning)) {
        lower[self.size] = log(LSM_WEAKEST / (double)frame->rows);
        upper[self.size] = log(LSM_STRONGEST / (double)frame->rows);
        at[self.size++] = log(best->setting.gamma);
    }
    const lsm_surface surface = {self.size, lower, upper, &self, value_at, gradient_at};
    self.best.score = INFINITY;
    LSM_TRY(lsm_minimise_surface(
        job, &surface, tuning->scoring.criterion->steady ? 0.05 : LSM_SLIGHT_GAIN, at, &value));
    *best = self.best;
out:
    lsm_fit_close(self.fit);
    return status;
}
