/* One trial of the search: a fit at given bandwidths, at its best gamma where that is cheap. */
#include "base/minimise.h"
#include "base/vector.h"
#include "tune/loss.h"
#include "tune/tune.h"

enum { GAMMA_STEPS = 24, RETREAT = 100, SMALL_ROWS = 1000 };

bool lsm_is_dear(const lsm_scoring *scoring)
{
    const bool reads_rows = !lsm_loss_is_square(scoring) || scoring->criterion == &lsm_loo;
    return scoring->criterion->refits || scoring->criterion->start != NULL ||
           (reads_rows && lsm_store_frame(scoring->store)->rows > LSM_FEW_ROWS);
}

bool lsm_is_small(const lsm_tuning *tuning)
{
    return lsm_store_frame(tuning->scoring.store)->rows <= SMALL_ROWS;
}

bool lsm_profiles_gamma(const lsm_tuning *tuning)
{
    return tuning->tune_gamma &&
           tuning->spec->smoother->gamma_is_cheap(tuning->spec, tuning->scoring.store);
}

typedef struct profile {
    const lsm_scoring *scoring;
    lsm_fit *fit;
    double modest; /* a log gamma up to which df is known to be under half of the rows */
} profile;

static lissom_status score_gamma(const lsm_job *job, void *context, double log_gamma, double *score)
{
    profile *self = context;
    const lsm_fit *fit = self->fit;
    const double half = fit->summary->rows / 2;

    /* REML looks at df only above that half, and df - 1 grows at most as gamma does. */
    if (fit->df > 1 && fit->df < half && isfinite(fit->rss)) {
        self->modest = fmax(self->modest, log(fit->setting.gamma * (half - 1) / (fit->df - 1)));
    }
    fit->methods->set_gamma(self->fit, exp(log_gamma),
                            self->scoring->criterion != &lsm_reml ||
                                ((double)fit->rank > half && log_gamma > self->modest));
    return lsm_score(job, self->scoring, self->fit, score);
}

/*
 * The least score beyond the fit's gamma, going one way: rss only rises as gamma falls, and df as
 * it rises. `closest` is the least rss of any gamma.
 */
static double least_beyond(const profile *self, int way, double closest)
{
    const lsm_scoring *scoring = self->scoring;
    const lsm_fit *fit = self->fit;
    return scoring->criterion->least == NULL || !lsm_loss_is_square(scoring) || !isfinite(fit->rss)
               ? -INFINITY
               : scoring->criterion->least(scoring, fit->summary->rows,
                                           way < 0 ? fit->rss : closest, way < 0 ? 0 : fit->df);
}

/*
 * Leave the fit at its best gamma. A steady criterion is followed downhill from the hint, and
 * across the plateau of flat fits; any other is tried at every step that could win.
 */
static lissom_status profile_gamma(const lsm_job *job, profile *self, double *score)
{
    lissom_status status = LISSOM_OK;
    const double lowest = log(LSM_WEAKEST / self->fit->summary->rows);
    const double step = log(LSM_STRONGEST / LSM_WEAKEST) / GAMMA_STEPS;
    const double rise = self->scoring->criterion->steady ? 2 : INFINITY;
    const int start =
        (int)lsm_clamp((log(self->fit->setting.gamma) - lowest) / step, 1, GAMMA_STEPS);
    lsm_trial trials[GAMMA_STEPS + 1] = {{0}};
    int best = start;
    double closest = 0;

    self->modest = -INFINITY;
    if (self->scoring->criterion->least != NULL) {
        self->fit->methods->set_gamma(self->fit, exp(lowest + GAMMA_STEPS * step), true);
        closest = isfinite(self->fit->rss) ? self->fit->rss : 0;
    }
    for (int way = -1; way <= 1; way += 2) {
        for (int k = way < 0 ? start : start + 1; k >= 0 && k <= GAMMA_STEPS; k += way) {
            trials[k].at = lowest + k * step;
            LSM_TRY(score_gamma(job, self, trials[k].at, &trials[k].value));
            /* On a plateau the smaller gamma is the better conditioned. */
            best = trials[k].value <= trials[best].value - way * LSM_SLIGHT_GAIN / 30 ? k : best;
            if (trials[k].value > trials[best].value + rise ||
                (k != best && least_beyond(self, way, closest) > trials[best].value)) {
                break;
            }
        }
    }
    lsm_trial found = trials[best];
    if (best > 0 && best < GAMMA_STEPS && trials[best - 1].value >= found.value &&
        trials[best + 1].value >= found.value) {
        LSM_TRY(lsm_minimise_bracket(job, score_gamma, self, trials + best - 1,
                                     LSM_SLIGHT_GAIN / 30, &found));
    }
    self->fit->methods->set_gamma(self->fit, exp(found.at), true);
    *score = found.value;
out:
    return status;
}

/* The guide's gamma may be too large for a score, as when it gives a far row a leverage of 1. */
static lissom_status score_guided(const lsm_job *job, const lsm_scoring *scoring, lsm_fit *fit,
                                  double *score)
{
    lissom_status status = LISSOM_OK;

    LSM_TRY(lsm_score(job, scoring, fit, score));
    while (!isfinite(*score) && fit->setting.gamma * fit->summary->rows > RETREAT) {
        fit->methods->set_gamma(fit, fit->setting.gamma / RETREAT, true);
        LSM_TRY(lsm_score(job, scoring, fit, score));
    }
out:
    return status;
}

void lsm_candidate_note(lsm_candidate *self, const lsm_fit *fit)
{
    self->setting.gamma = fit->setting.gamma;
    self->rss = fit->rss;
    self->penalised = fit->penalised;
    self->df = fit->df;
    self->rank = fit->rank;
    self->capped = fit->approximate;
}

lissom_status lsm_try(const lsm_job *job, const lsm_tuning *tuning, lsm_candidate *candidate)
{
    lissom_status status = LISSOM_OK;
    lsm_spec spec = *tuning->spec;
    const bool profiled = lsm_profiles_gamma(tuning);
    const double rows = (double)lsm_store_frame(tuning->scoring.store)->rows;
    lsm_setting opened = candidate->setting;
    const bool guided = profiled && lsm_is_dear(&tuning->scoring);
    /* Among few rows, single leverages matter to the folds, and GCV does not see them. */
    const bool by_loo = tuning->scoring.criterion == &lsm_cv && lsm_is_small(tuning);
    const lsm_scoring guide = {.criterion = by_loo ? &lsm_loo : &lsm_gcv,
                               .store = tuning->scoring.store};
    profile work = {.scoring = guided ? &guide : &tuning->scoring};

    spec.many_gammas = profiled;
    if (profiled) {
        /* An unsteady criterion may have a second minimum at a gamma far above the hint. */
        opened.gamma = fmax(opened.gamma, (tuning->scoring.criterion->steady ? 1e2 : 1e7) / rows);
    }
    LSM_TRY(lsm_job_report(job, "tuning"));
    while (true) {
        LSM_TRY(spec.smoother->open(job, &spec, tuning->scoring.store, &opened, LSM_FOR_TUNING,
                                    &work.fit));
        LSM_TRY(profiled ? profile_gamma(job, &work, &candidate->score)
                         : lsm_score(job, work.scoring, work.fit, &candidate->score));
        /* A fit is accurate up to a few times the gamma at which it was opened. */
        if (work.fit->setting.gamma <= 4 * opened.gamma || work.fit->approximate) {
            break;
        }
        opened.gamma = work.fit->setting.gamma;
        lsm_fit_close(work.fit);
    }
    if (guided) {
        LSM_TRY(score_guided(job, &tuning->scoring, work.fit, &candidate->score));
    }
    lsm_candidate_note(candidate, work.fit);
    if (tuning->kept != NULL) {
        *tuning->kept = work.fit;
        work.fit = NULL;
    }
out:
    lsm_fit_close(work.fit);
    return status;
}
