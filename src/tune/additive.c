/*
 * REML for an additive model with a bandwidth for each input. Sweeps that scan each input from flat
 * to narrow find the basin, and BFGS on all the parameters finds its floor.
 */
#include "base/minimise.h"
#include "base/vector.h"
#include "smoother/lssvm/paths.h"
#include "tune/design.h"
#include "tune/tune.h"

#include <string.h>

enum { MAX_TRIALS = 64, MAX_SWEEPS = 5, MAX_REFINEMENTS = 8, GAMMA_RISE = 4 };

/* In spreads: the narrowest bandwidth that a scan tries without a sign of gain. */
static const double ALWAYS_SCANNED = 1.0 / 16;

/* A segment cannot show a kernel that is narrower than this share of it. */
static const double NARROWEST_SHARE = 1.0 / 16;

/* The step of a central difference, a gain that ends a descent, and one that calls for another. */
static const double DIFFERENCE = 0.05, SETTLED = 0.03, NEW_BASIN = 0.3;

/* Among many narrow bandwidths one will suit the noise, so a leap to one needs this gain. */
static const double LEAP_GAIN = 6;

typedef struct search {
    const lsm_tuning *tuning;
    const lsm_frame *frame;
    size_t inputs;
    double lower[LISSOM_MAX_INPUTS + 1], upper[LISSOM_MAX_INPUTS + 1];
    double at[LISSOM_MAX_INPUTS + 1]; /* the logarithms of the bandwidths, then of gamma */
    lsm_design design;                /* the model at `at` */
    double score, *gradient;
} search;

static double log_spreads(const search *self, size_t input, double spreads)
{
    return log(spreads * lsm_axis_spread(&self->frame->input[input]));
}

static double strength_of(const search *self)
{
    return exp(self->at[self->inputs]) * self->design.summary->rows;
}

static lsm_design_move move_to(const search *self, size_t input, double at)
{
    return (lsm_design_move){input, at >= self->upper[input] ? INFINITY : exp(at),
                             exp(self->at[self->inputs])};
}

/* The score with one parameter moved. */
static lissom_status try_move(const lsm_job *job, const search *self, size_t parameter, double at,
                              double *score)
{
    return parameter == self->inputs
               ? lsm_design_score(job, &self->design, exp(at), score)
               : lsm_design_try(job, &self->design, move_to(self, parameter, at), INFINITY, score);
}

/* Build and score the model at self->at. Only the terms from `from` up to `to` have changed. */
static lissom_status rebuild(const lsm_job *job, search *self, size_t from, size_t to)
{
    lissom_status status = LISSOM_OK;
    lsm_design_move moves[LISSOM_MAX_INPUTS];

    for (size_t j = from; j < to; j++) {
        moves[j - from] = move_to(self, j, self->at[j]);
    }
    LSM_TRY(lsm_job_report(job, "tuning"));
    LSM_TRY(lsm_design_change(job, &self->design, to - from, moves));
    LSM_TRY(try_move(job, self, self->inputs, self->at[self->inputs], &self->score));
out:
    return status;
}

typedef struct scan {
    const search *search;
    size_t input, count;
    double spreads; /* of the next trial */
    lsm_trial trials[MAX_TRIALS];
} scan;

static const lsm_trial *last_trial(const scan *self)
{
    return &self->trials[self->count - 1];
}

/* Add a narrower trial, if there is room for one. */
static bool extend(scan *self)
{
    const double lowest = self->search->lower[self->input];
    if (last_trial(self)->at <= lowest || self->count == MAX_TRIALS) {
        return false;
    }
    self->trials[self->count++].at =
        fmax(lowest, log_spreads(self->search, self->input, self->spreads));
    self->spreads /= self->spreads > 16 ? 4 : 2;
    return true;
}

/* The narrowest cost most, so they are counted from the last. */
static lissom_status judge_trial(const lsm_job *job, void *context, size_t from_last)
{
    scan *self = context;
    const search *whole = self->search;
    const size_t input = self->input;
    const double leap = fmin(whole->at[input] - 1, log_spreads(whole, input, 0.7));
    lsm_trial *trial = &self->trials[self->count - 1 - from_last];
    /* A flat term wins a tie. */
    const double handicap = trial->at >= whole->upper[input] ? -SETTLED
                            : trial->at < leap               ? LEAP_GAIN
                                                             : 0;
    const lissom_status status =
        lsm_design_try(job, &whole->design, move_to(whole, input, trial->at),
                       whole->score - handicap, &trial->value);
    trial->value += handicap;
    return status;
}

/* From where the term begins to bend the fit, down past the usual range for as long as it gains. */
static lissom_status scan_input(const lsm_job *job, search *self, size_t input)
{
    lissom_status status = LISSOM_OK;
    const double always =
        log_spreads(self, input, fmax(ALWAYS_SCANNED, 12 / self->design.summary->rows));
    scan own = {.search = self,
                .input = input,
                .count = 1,
                .spreads = exp2(ceil(log2(fmax(strength_of(self), 4)) / 2)),
                .trials = {{.at = self->upper[input]}}};
    lsm_trial best = {self->at[input], self->score};

    for (bool more = true; more;) {
        more = last_trial(&own)->at >= always + 0.1 && extend(&own);
    }
    LSM_TRY(lsm_job_for(job, own.count, judge_trial, &own));
    while (own.count > 1 && last_trial(&own)->value < last_trial(&own)[-1].value - LEAP_GAIN &&
           extend(&own)) {
        LSM_TRY(judge_trial(job, &own, 0));
    }
    for (size_t k = 0; k < own.count; k++) {
        best = own.trials[k].value < best.value - LSM_SLIGHT_GAIN ? own.trials[k] : best;
    }
    if (best.at != self->at[input]) {
        self->at[input] = best.at;
        LSM_TRY(rebuild(job, self, input, input + 1));
    }
out:
    return status;
}

/*
 * Follow gamma downhill, in steps of a factor e. It rises only so far, or it would strain a wide
 * kernel to follow a wiggle that the sweep is about to find.
 */
static lissom_status walk_gamma(const lsm_job *job, search *self)
{
    lissom_status status = LISSOM_OK;
    const size_t last = self->inputs;
    const double highest = fmin(self->upper[last], self->at[last] + GAMMA_RISE);
    for (int way = -1; way <= 1; way += 2) {
        while (self->at[last] + way >= self->lower[last] && self->at[last] + way <= highest) {
            double score;
            LSM_TRY(try_move(job, self, last, self->at[last] + way, &score));
            if (!(score < self->score - NEW_BASIN)) {
                break;
            }
            self->at[last] += way;
            self->score = score;
        }
    }
    LSM_TRY(rebuild(job, self, 0, self->inputs));
out:
    return status;
}

static lissom_status value_at(const lsm_job *job, void *context, const double *at, double *value)
{
    search *self = context;
    memcpy(self->at, at, (self->inputs + 1) * sizeof *at);
    const lissom_status status = rebuild(job, self, 0, self->inputs);
    *value = self->score;
    return status;
}

static lissom_status difference(const lsm_job *job, void *context, size_t parameter)
{
    lissom_status status = LISSOM_OK;
    const search *self = context;
    const double at = self->at[parameter];
    double below = 0, above = 0;

    if (parameter < self->inputs ? at < self->upper[parameter] : self->tuning->tune_gamma) {
        LSM_TRY(try_move(job, self, parameter, at - DIFFERENCE, &below));
        LSM_TRY(try_move(job, self, parameter, at + DIFFERENCE, &above));
    }
    self->gradient[parameter] = isfinite(above - below) ? (above - below) / (2 * DIFFERENCE) : 0;
out:
    return status;
}

static lissom_status gradient_at(const lsm_job *job, void *context, const double *at, double value,
                                 double *gradient)
{
    search *self = context;
    (void)at;
    (void)value;
    self->gradient = gradient;
    return lsm_job_for(job, self->inputs + 1, difference, self);
}

static bool can_refine(const search *self)
{
    const lsm_tally *tally = self->design.summary->tally;
    return tally->grain.form == LSM_AXES && !lsm_axes_fall_short(&tally->axes);
}

/* Whether a term is so narrow for its segments that a descent on them would be wasted. */
static bool is_cramped(const search *self)
{
    bool cramped = false;
    for (size_t j = 0; can_refine(self) && j < self->inputs; j++) {
        const double level = lsm_axes_cut(&self->design.summary->tally->axes, j)->level;
        cramped |= exp(self->at[j]) < 3 * NARROWEST_SHARE * exp2(-level);
    }
    return cramped;
}

static lissom_status settle(const lsm_job *job, search *self)
{
    lissom_status status = LISSOM_OK;
    const lsm_surface surface = {self->inputs + 1, self->lower, self->upper, self,
                                 value_at,         gradient_at};
    double at[LISSOM_MAX_INPUTS + 1], value;

    LSM_TRY(rebuild(job, self, 0, self->inputs));
    LSM_TRY(walk_gamma(job, self));
    for (int sweep = 0; sweep < MAX_SWEEPS; sweep++) {
        const double before = self->score;
        for (size_t j = 0; j < self->inputs; j++) {
            LSM_TRY(scan_input(job, self, j));
        }
        if (is_cramped(self) || (sweep > 0 && !(self->score < before - NEW_BASIN))) {
            break;
        }
        memcpy(at, self->at, sizeof at);
        LSM_TRY(lsm_minimise_surface(job, &surface, SETTLED, at, &value));
        LSM_TRY(value_at(job, self, at, &value));
    }
out:
    return status;
}

/* Take a summary with segments no wider than `width`, and keep the search to what it can show. */
static lissom_status summarise(const lsm_job *job, search *self, const double *width,
                               const double *narrowest)
{
    lissom_status status = LISSOM_OK;
    const lsm_summary *summary = NULL;

    lsm_design_free(&self->design);
    LSM_TRY(lsm_store_axes(job, self->tuning->scoring.store, width, &summary));
    LSM_TRY(lsm_design_start(job, summary, &self->design));
    for (size_t j = 0; j < self->inputs; j++) {
        const lsm_tally *tally = self->design.summary->tally;
        const double finest = tally->grain.form == LSM_AXES
                                  ? NARROWEST_SHARE * exp2(-lsm_axes_cut(&tally->axes, j)->level)
                                  : 0;
        self->lower[j] = log(fmax(narrowest[j], finest));
        self->upper[j] = log_spreads(self, j, LSM_FLAT_TERM);
        self->at[j] = fmax(self->at[j], self->lower[j]);
    }
out:
    return status;
}

/* Narrow the widths that the bandwidths have outgrown. Gives whether there were any. */
static bool refine(const search *self, double *width)
{
    const double share = lsm_lssvm_cell_share(&lsm_gauss, 1, strength_of(self), LSM_FOR_TUNING);
    bool refined = false;
    for (size_t j = 0; j < self->inputs; j++) {
        while (width[j] > share * exp(self->at[j])) {
            width[j] /= 2;
            refined = true;
        }
    }
    return refined;
}

lissom_status lsm_search_additive(const lsm_job *job, const lsm_tuning *tuning,
                                  const double *narrowest, lsm_setting *setting)
{
    lissom_status status = LISSOM_OK;
    const lsm_frame *frame = lsm_store_frame(tuning->scoring.store);
    const size_t inputs = frame->inputs;
    const double rows = (double)frame->rows;
    search self = {.tuning = tuning, .frame = frame, .inputs = inputs};
    double width[LISSOM_MAX_INPUTS] = {0};

    for (size_t j = 0; j < inputs; j++) {
        self.at[j] = log_spreads(&self, j, 1.5);
        width[j] = ldexp(1, -lsm_axes_first_level(frame, j));
    }
    self.at[inputs] = tuning->tune_gamma ? 0 : log(setting->gamma);
    self.lower[inputs] = tuning->tune_gamma ? log(LSM_WEAKEST / rows) : self.at[inputs];
    self.upper[inputs] = tuning->tune_gamma ? log(LSM_STRONGEST / rows) : self.at[inputs];
    for (int round = 0; round < MAX_REFINEMENTS; round++) {
        LSM_TRY(summarise(job, &self, width, narrowest));
        LSM_TRY(settle(job, &self));
        if (!can_refine(&self) || !refine(&self, width)) {
            break;
        }
    }
    for (size_t j = 0; j < inputs; j++) {
        setting->bandwidth[j] = exp(self.at[j]);
    }
    setting->gamma = tuning->tune_gamma ? exp(self.at[inputs]) : setting->gamma;
out:
    lsm_design_free(&self.design);
    return status;
}
