/*
 * REML by Newton's method in a trust region, with the average information for curvature. That costs
 * little beside the fit, and follows in a few steps the narrow ridge along which gamma and the
 * bandwidths trade against each other.
 */
#include "base/vector.h"
#include "smoother/lssvm/paths.h"
#include "tune/space.h"

enum { MOST_FITS = 60, MOST_SWEEPS = 3000, MEMORY = 3 };

/* The longest step in a log bandwidth. Gamma goes as a power of them, and may move further. */
static const double REACH = 1, GAMMA_REACH = 3;

/* If steps this much shorter fail too, the derivatives are rounding. */
static const double LEAST_TRUST = 0.01;

/* A search is given up when it lags by this many times the gain that its next step promises. */
static const double OPTIMISM = 5;

typedef struct search {
    lsm_space space;
    double at[LSM_MAX_PARAMETERS], gradient[LSM_MAX_PARAMETERS];
    lsm_matrix curvature;
    double jitter;
    size_t steps; /* taken so far; the last few are remembered, with the change of the gradient */
    double step[MEMORY][LSM_MAX_PARAMETERS], change[MEMORY][LSM_MAX_PARAMETERS];
} search;

bool lsm_has_derivatives(const lsm_tuning *tuning)
{
    return tuning->scoring.criterion == &lsm_reml &&
           lsm_lssvm_has_derivatives(tuning->spec, tuning->scoring.store);
}

/* The coordinate that moves a fit's parameter, or `size` if none does. */
static size_t coordinate_of(const lsm_space *space, size_t parameter)
{
    return parameter == space->frame->inputs ? space->bandwidths
           : space->bandwidths == 0          ? space->size
           : space->bandwidths == 1          ? 0
                                             : parameter;
}

static lissom_status take_derivatives(const lsm_job *job, const lsm_fit *fit, search *self)
{
    lissom_status status = LISSOM_OK;
    const size_t count = self->space.frame->inputs + 1, size = self->space.size;
    double gradient[LSM_MAX_PARAMETERS] = {0};
    lsm_pool pool = {0};
    lsm_derivatives found = {gradient, lsm_matrix_new(&pool, count, count), 0};

    LSM_TRY(lsm_pool_check(&pool, job));
    LSM_TRY(fit->methods->reml_derivatives(job, fit, &found));
    lsm_fill(size, 0, self->gradient);
    lsm_fill(size * size, 0, self->curvature.values);
    for (size_t j = 0; j < count; j++) {
        const size_t a = coordinate_of(&self->space, j);
        for (size_t k = 0; k < count && a < size; k++) {
            const size_t b = coordinate_of(&self->space, k);
            if (b < size) {
                LSM_AT(self->curvature, a, b) += LSM_AT(found.information, j, k);
            }
        }
        if (a < size) {
            self->gradient[a] += gradient[j];
        }
    }
    self->jitter = found.jitter;
out:
    lsm_pool_free(&pool);
    return status;
}

/*
 * The information leaves out the kernel's second derivatives, and so overstates the curvature along
 * a ridge. Correct it by the BFGS formula for a step, with Powell's damping to keep it positive.
 */
static void learn(search *self, const double *step, const double *change)
{
    const size_t size = self->space.size;
    double image[LSM_MAX_PARAMETERS], damped[LSM_MAX_PARAMETERS];

    lsm_apply(1, self->curvature, LSM_AS_IS, step, 0, image);
    const double expected = lsm_dot(size, step, image), seen = lsm_dot(size, step, change);
    const double along = fmax(seen, 0.6 * expected);
    const double share = seen < along ? (expected - along) / (expected - seen) : 1;
    for (size_t j = 0; j < size; j++) {
        damped[j] = share * change[j] + (1 - share) * image[j];
    }
    for (size_t j = 0; j < size && expected > 1e-9; j++) {
        lsm_add_scaled(size, -image[j] / expected, image, lsm_column(self->curvature, j));
        lsm_add_scaled(size, damped[j] / along, damped, lsm_column(self->curvature, j));
    }
}

/* Move to the point of a fit that is better, and make the quadratic model there. */
static lissom_status advance(const lsm_job *job, const lsm_fit *fit, const double *next,
                             search *self)
{
    lissom_status status = LISSOM_OK;
    const size_t size = self->space.size, slot = self->steps++ % MEMORY;

    for (size_t j = 0; j < size; j++) {
        self->step[slot][j] = next[j] - self->at[j];
        self->change[slot][j] = -self->gradient[j];
        self->at[j] = next[j];
    }
    LSM_TRY(take_derivatives(job, fit, self));
    lsm_add_scaled(size, 1, self->gradient, self->change[slot]);
    for (size_t k = self->steps - lsm_min(self->steps, MEMORY); k < self->steps; k++) {
        learn(self, self->step[k % MEMORY], self->change[k % MEMORY]);
    }
out:
    return status;
}

/*
 * Minimise the quadratic model in a box, by coordinates; gives the gain that it promises.
 *
 * An input that is switched off acts through 1 / h^2, so no short step in log h would find that it
 * matters after all. It may narrow by some standard errors, read as a step in 1 / h^2, but only
 * down to one spread: below that the kernel is far from linear in 1 / h^2, and promises are empty.
 */
static double propose(const search *self, double trust, double *next)
{
    const lsm_space *space = &self->space;
    double step[LSM_MAX_PARAMETERS] = {0}, slope[LSM_MAX_PARAMETERS], gain = 0;
    double low[LSM_MAX_PARAMETERS], high[LSM_MAX_PARAMETERS], own[LSM_MAX_PARAMETERS];

    for (size_t j = 0; j < space->size; j++) {
        const bool bandwidth = j < space->bandwidths;
        const double reach = trust * (bandwidth ? REACH : GAMMA_REACH);
        own[j] = fmax(fabs(LSM_AT(self->curvature, j, j)), 1e-30);
        const double to_one_spread = reach + expm1(2 * (self->at[j] - reach)) / 2;
        const double back = bandwidth ? fmin(to_one_spread, trust * trust / sqrt(own[j])) : 0;
        low[j] = back > reach ? -back : fmax(-reach, space->lower[j] - self->at[j]);
        high[j] = fmin(reach, space->upper[j] - self->at[j]);
        slope[j] = self->gradient[j];
    }
    for (int sweep = 0; sweep < MOST_SWEEPS; sweep++) {
        const double before = gain;
        for (size_t j = 0; j < space->size; j++) {
            const double move = lsm_clamp(step[j] - slope[j] / own[j], low[j], high[j]) - step[j];
            gain -= move * (slope[j] + own[j] * move / 2);
            step[j] += move;
            lsm_add_scaled(space->size, move, lsm_column(self->curvature, j), slope);
        }
        if (!(gain - before > 1e-7 * gain)) {
            break;
        }
    }
    for (size_t j = 0; j < space->size; j++) {
        const double beyond = j < space->bandwidths ? fmax(0, -step[j] - trust * REACH) : 0;
        next[j] = lsm_clamp(self->at[j] + step[j] + beyond - log1p(2 * beyond) / 2, space->lower[j],
                            space->upper[j]);
    }
    return gain;
}

static lissom_status open_at(const lsm_job *job, const lsm_space *space, const double *at,
                             lsm_candidate *candidate, lsm_fit **fit)
{
    lissom_status status = LISSOM_OK;
    const lsm_tuning *tuning = &space->tuning;

    lsm_fit_close(*fit);
    lsm_space_setting(space, at, &candidate->setting);
    LSM_TRY(tuning->spec->smoother->open(job, tuning->spec, tuning->scoring.store,
                                         &candidate->setting, LSM_FOR_TUNING, fit));
    LSM_TRY(lsm_score(job, &tuning->scoring, *fit, &candidate->score));
    lsm_candidate_note(candidate, *fit);
out:
    return status;
}

lissom_status lsm_newton(const lsm_job *job, const lsm_tuning *tuning, const double *narrowest,
                         double to_beat, lsm_candidate *best)
{
    lissom_status status = LISSOM_OK;
    search self = {.space = lsm_space_of(tuning, narrowest, true)};
    const size_t size = self.space.size;
    double next[LSM_MAX_PARAMETERS], trust = 1;
    lsm_pool pool = {0};
    lsm_fit *fit = NULL;
    bool moved = true;

    self.curvature = lsm_matrix_new(&pool, size, size);
    LSM_TRY(lsm_pool_check(&pool, job));
    lsm_space_locate(&self.space, &best->setting, self.at);
    for (size_t j = 0; j < size; j++) {
        self.at[j] = lsm_clamp(self.at[j], self.space.lower[j], self.space.upper[j]);
    }
    LSM_TRY(open_at(job, &self.space, self.at, best, &fit));
    LSM_TRY(isfinite(best->score) ? take_derivatives(job, fit, &self) : LISSOM_OK);
    for (int fits = 1; fits < MOST_FITS && isfinite(best->score) && trust > LEAST_TRUST; fits++) {
        lsm_candidate trial = *best;
        const double promised = propose(&self, trust, next);
        const double least = fmax(lsm_worthwhile_gain(tuning, best), self.jitter);
        if (!(promised > least) || best->score - OPTIMISM * promised > to_beat) {
            break;
        }
        LSM_TRY(open_at(job, &self.space, next, &trial, &fit));
        const double gained = best->score - trial.score;
        double longest = 0;
        moved = gained > 0;
        for (size_t j = 0; j < size; j++) {
            longest = fmax(longest, fabs(next[j] - self.at[j]) /
                                        (j < self.space.bandwidths ? REACH : GAMMA_REACH));
        }
        /* A step that fails shows that the jumps are larger than was thought. */
        self.jitter *= moved ? 1 : 3;
        if (moved) {
            *best = trial;
            LSM_TRY(advance(job, fit, next, &self));
        }
        trust = gained > promised / 4 ? fmin(1, 1.5 * trust) : fmin(trust, longest) / 2.5;
    }
    if (tuning->kept != NULL && moved) {
        *tuning->kept = fit;
        fit = NULL;
    }
out:
    lsm_fit_close(fit);
    lsm_pool_free(&pool);
    return status;
}
