/*
 * REML with many inputs. A fit costs up to the cube of its points, so the search climbs through
 * ever larger shares of them, and comes to the dear fits with few steps left to take.
 */
#include "base/vector.h"
#include "tune/tune.h"

/* The sizes of the rungs: at most, for the first; for cheap ones; and for fixed-size fits. */
enum { FIRST_POINTS = 600, CHEAP_POINTS = 1250, RACE_POINTS = 6000, LAST_POINTS = 24000 };
enum { MOST_RUNGS = 8 };

/* In twice the log likelihood: the prior odds for each step towards a smoother kernel. */
static const double SMOOTHER_ODDS = 2;

/* A kernel that lags by more than this is not tried on the next rung. */
static const double HOPELESS = 10;

static const lsm_kernel *const kernels[] = {&lsm_gauss, &lsm_matern52, &lsm_matern32};
enum { KERNELS = sizeof kernels / sizeof kernels[0] };

typedef struct race {
    lsm_tuning tuning; /* on the rung in hand */
    double narrowest[LISSOM_MAX_INPUTS];
    size_t count, leader;
    lsm_candidate runner[KERNELS];
    bool runs[KERNELS];
} race;

static double standing(const race *self, size_t k)
{
    return self->runner[k].score + SMOOTHER_ODDS * (double)k;
}

/* The race's tuning with a runner's kernel. It borrows `spec`. */
static lsm_tuning tuning_of(const race *self, const lsm_candidate *runner, lsm_spec *spec)
{
    lsm_tuning tuning = self->tuning;
    *spec = *tuning.spec;
    spec->kernel = runner->kernel != NULL ? runner->kernel : spec->kernel;
    tuning.spec = spec;
    return tuning;
}

static lissom_status score(const lsm_job *job, const race *self, lsm_candidate *runner)
{
    lsm_spec spec;
    lsm_tuning fixed = tuning_of(self, runner, &spec);
    fixed.tune_gamma = false;
    fixed.kept = NULL;
    return lsm_try(job, &fixed, runner);
}

/* The best of a few settings, whose bandwidths are multiples of the usual distance between rows. */
static lissom_status start(const lsm_job *job, const race *self, lsm_candidate *best)
{
    static const double multiples[] = {2, 0.7, 2, 0.7, 0.25}, gammas[] = {3, 3, 300, 100, 10};
    lissom_status status = LISSOM_OK;
    const lsm_frame *frame = lsm_store_frame(self->tuning.scoring.store);
    lsm_candidate trial = *best;

    best->score = INFINITY;
    for (size_t k = 0; k < sizeof multiples / sizeof multiples[0]; k++) {
        for (size_t j = 0; self->tuning.tune_bandwidths && j < frame->inputs; j++) {
            trial.setting.bandwidth[j] =
                multiples[k] * sqrt((double)frame->inputs) * lsm_axis_spread(&frame->input[j]);
        }
        trial.setting.gamma = self->tuning.tune_gamma ? gammas[k] : trial.setting.gamma;
        LSM_TRY(score(job, self, &trial));
        *best = k == 0 || trial.score < best->score ? trial : *best;
    }
out:
    return status;
}

static lissom_status run_from_start(const lsm_job *job, void *context, size_t k)
{
    lissom_status status = LISSOM_OK;
    race *self = context;
    lsm_spec spec;
    lsm_tuning tuning = tuning_of(self, &self->runner[k], &spec);

    tuning.kept = NULL;
    LSM_TRY(start(job, self, &self->runner[k]));
    LSM_TRY(lsm_newton(job, &tuning, self->narrowest, INFINITY, &self->runner[k]));
out:
    return status;
}

/* The leader goes first, so that the others can give up early. Only a lone runner's fit is kept. */
static lissom_status run_on(const lsm_job *job, race *self)
{
    lissom_status status = LISSOM_OK;
    double to_beat = INFINITY;
    size_t running = 0;

    for (size_t k = 0; k < self->count; k++) {
        running += self->runs[k];
    }
    for (size_t turn = 0; turn < self->count; turn++) {
        const size_t k = (self->leader + turn) % self->count;
        lsm_spec spec;
        lsm_tuning tuning = tuning_of(self, &self->runner[k], &spec);
        tuning.kept = running == 1 ? tuning.kept : NULL;
        if (self->runs[k]) {
            LSM_TRY(lsm_newton(job, &tuning, self->narrowest, to_beat - SMOOTHER_ODDS * (double)k,
                               &self->runner[k]));
            to_beat = fmin(to_beat, standing(self, k));
        }
    }
out:
    return status;
}

static void judge(race *self)
{
    for (size_t k = 0; k < self->count; k++) {
        self->leader =
            self->runs[k] && standing(self, k) < standing(self, self->leader) ? k : self->leader;
    }
    for (size_t k = 0; k < self->count; k++) {
        self->runs[k] =
            self->runs[k] && !(standing(self, k) > standing(self, self->leader) + HOPELESS);
    }
}

/* Go on from an earlier result, where that is better than the leader. */
static lissom_status recall(const lsm_job *job, race *self, lsm_candidate earlier)
{
    lissom_status status = LISSOM_OK;
    lsm_candidate *leader = &self->runner[self->leader];

    LSM_TRY(score(job, self, leader));
    LSM_TRY(score(job, self, &earlier));
    *leader = earlier.score < leader->score ? earlier : *leader;
out:
    return status;
}

/* The points of each rung; gives their number. With an earlier result to recall, two are enough. */
static size_t plan(size_t points, bool recalls, size_t *rungs)
{
    const size_t top = points > LSM_EXACT_POINTS ? CHEAP_POINTS : points;
    size_t count = 0, halvings = 0;

    while (top >> halvings > FIRST_POINTS) {
        halvings++;
    }
    for (size_t k = halvings + 1; k-- > 0 && !(recalls && points > CHEAP_POINTS && count > 0);) {
        rungs[count++] = top >> k;
    }
    if (!recalls && points >= 2 * (size_t)RACE_POINTS) {
        rungs[count++] = RACE_POINTS;
    }
    if (rungs[count - 1] < points) {
        rungs[count++] = lsm_min(points, LAST_POINTS);
    }
    return count;
}

static lissom_status climb(const lsm_job *job, const lsm_tuning *tuning,
                           const lsm_candidate *earlier, race *self)
{
    lissom_status status = LISSOM_OK;
    lsm_store *whole = tuning->scoring.store, *part = NULL;
    const size_t points = lsm_store_exact(whole)->points;
    size_t rungs[MOST_RUNGS];
    const size_t count = plan(points, earlier != NULL, rungs);

    for (size_t rung = 0; rung < count; rung++) {
        const size_t size = rungs[rung];
        lsm_store_free(part);
        part = NULL;
        LSM_TRY(size < points ? lsm_store_thin(job, whole, size, &part) : LISSOM_OK);
        self->tuning.scoring.store = part != NULL ? part : whole;
        self->tuning.kept = part != NULL ? NULL : tuning->kept;
        if (size > CHEAP_POINTS) {
            /* A basis carries a smooth kernel best, which so has a new chance where bases begin. */
            const bool reopens = size > LSM_EXACT_POINTS && rungs[rung - 1] == CHEAP_POINTS;
            for (size_t k = 0; k < self->count; k++) {
                self->runs[k] = k == self->leader || (reopens && k == 0);
            }
            LSM_TRY(earlier != NULL ? recall(job, self, *earlier) : LISSOM_OK);
        }
        LSM_TRY(rung == 0 ? lsm_job_for(job, self->count, run_from_start, self)
                          : run_on(job, self));
        judge(self);
    }
out:
    lsm_store_free(part);
    self->tuning = *tuning;
    return status;
}

lissom_status lsm_climb(const lsm_job *job, const lsm_tuning *tuning, lsm_candidate *best)
{
    lissom_status status = LISSOM_OK;
    const size_t points = lsm_store_exact(tuning->scoring.store)->points;
    const bool has_earlier = best->rank > 0, warm = has_earlier && !tuning->tune_bandwidths;
    race self = {.tuning = *tuning, .count = tuning->tune_kernel ? KERNELS : 1};
    lsm_spec spec;

    for (size_t k = 0; k < self.count; k++) {
        self.runner[k] = *best;
        self.runner[k].kernel = tuning->tune_kernel ? kernels[k]->name : NULL;
        self.runs[k] = true;
    }
    LSM_TRY(lsm_narrowest(job, tuning->scoring.store, self.narrowest));
    if (!warm) {
        LSM_TRY(climb(job, tuning, has_earlier ? best : NULL, &self));
    } else if (points <= LSM_EXACT_POINTS) {
        LSM_TRY(run_on(job, &self));
    }
    *best = self.runner[self.leader];
    /* A fixed-size fit to all the points finds its own gamma at little further cost. */
    if (points > (warm ? LSM_EXACT_POINTS : LAST_POINTS)) {
        const lsm_tuning last = tuning_of(&self, best, &spec);
        LSM_TRY(lsm_try(job, &last, best));
    }
out:
    return status;
}
