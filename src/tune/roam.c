/* The searches that need no gradient: the simplex, and the annealing that finds it a start. */
#include "base/anneal.h"
#include "base/simplex.h"
#include "base/vector.h"
#include "kernel/window.h"
#include "tune/loss.h"
#include "tune/space.h"

typedef struct roaming {
    lsm_space space;
    lsm_candidate start;
} roaming;

static lissom_status try_at(const lsm_job *job, const roaming *self, const double *at,
                            lsm_candidate *trial)
{
    *trial = self->start;
    lsm_space_setting(&self->space, at, &trial->setting);
    return lsm_try(job, &self->space.tuning, trial);
}

static lissom_status value_at(const lsm_job *job, void *context, const double *at, double *value)
{
    lsm_candidate trial;
    const lissom_status status = try_at(job, context, at, &trial);
    *value = trial.score;
    return status;
}

static roaming start_roaming(const lsm_tuning *tuning, const double *narrowest,
                             const lsm_candidate *start)
{
    return (roaming){lsm_space_of(tuning, narrowest, lsm_is_dear(&tuning->scoring)), *start};
}

/* A search of a smooth score that does not soon beat the best so far is bound for the same place.
 */
static double mark_to_beat(const lsm_tuning *tuning, const lsm_candidate *best)
{
    const lsm_window *window = lsm_window_find(tuning->spec->kernel);
    const bool kinked = lsm_is_dear(&tuning->scoring) || !lsm_loss_is_square(&tuning->scoring) ||
                        (window != NULL && window->exponent == 1);
    return kinked ? INFINITY : best->score;
}

static lissom_status polish(const lsm_job *job, const lsm_tuning *tuning, const double *narrowest,
                            double to_beat, lsm_candidate *best)
{
    lissom_status status = LISSOM_OK;
    roaming self = start_roaming(tuning, narrowest, best);
    const lsm_surface surface = {self.space.size, self.space.lower, self.space.upper,
                                 &self,           value_at,         NULL};
    double at[LSM_MAX_PARAMETERS];
    lsm_candidate found;

    if (surface.size == 0 || !isfinite(best->score)) {
        return LISSOM_OK;
    }
    lsm_space_locate(&self.space, &best->setting, at);
    LSM_TRY(lsm_minimise_simplex(job, &surface, 0.4, LSM_SLIGHT_GAIN, to_beat, at));
    LSM_TRY(try_at(job, &self, at, &found));
    *best = found.score < best->score ? found : *best;
out:
    return status;
}

lissom_status lsm_polish(const lsm_job *job, const lsm_tuning *tuning, const double *narrowest,
                         lsm_candidate *best)
{
    return polish(job, tuning, narrowest, mark_to_beat(tuning, best), best);
}

/* The chains keep to settings that are likely, and cheap enough; the simplex may leave them. */
static lissom_status anneal(const lsm_job *job, const lsm_tuning *tuning, const double *narrowest,
                            size_t rounds_each, double to_beat, lsm_candidate *best)
{
    lissom_status status = LISSOM_OK;
    roaming self = start_roaming(tuning, narrowest, best);
    lsm_space *box = &self.space;
    const double log_rows = log((double)box->frame->rows), inputs = (double)box->frame->inputs;
    const lsm_surface surface = {box->size, box->lower, box->upper, &self, value_at, NULL};
    double at[LSM_MAX_PARAMETERS] = {0};

    for (size_t j = 0; j < box->bandwidths; j++) {
        box->lower[j] = fmax(box->lower[j], log(0.3 * inputs) - log_rows / (inputs + 1));
        box->upper[j] = fmax(box->lower[j], log(10 * inputs));
    }
    if (box->size > box->bandwidths) {
        box->lower[box->bandwidths] = -log_rows;
        box->upper[box->bandwidths] = log(1e9) - log_rows;
    }
    if (box->size > 0) {
        LSM_TRY(lsm_minimise_annealing(job, &surface, rounds_each * (1 + lsm_min(box->size, 5)),
                                       tuning->scoring.seed, at));
    }
    LSM_TRY(try_at(job, &self, at, best));
    LSM_TRY(polish(job, tuning, narrowest, to_beat, best));
out:
    return status;
}

lissom_status lsm_anneal(const lsm_job *job, const lsm_tuning *tuning, const double *narrowest,
                         lsm_candidate *best)
{
    return anneal(job, tuning, narrowest, 10, INFINITY, best);
}

lissom_status lsm_look_around(const lsm_job *job, const lsm_tuning *tuning, const double *narrowest,
                              lsm_candidate *best)
{
    lsm_candidate rival = *best;
    const lissom_status status =
        anneal(job, tuning, narrowest, 2, mark_to_beat(tuning, best), &rival);
    *best = status == LISSOM_OK && rival.score < best->score - LSM_SLIGHT_GAIN ? rival : *best;
    return status;
}
