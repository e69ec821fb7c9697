/*
 * The search along one multiple of the inputs' spreads.
 *
 * Wide bandwidths are cheap and narrow ones dear, so the scan runs from wide to narrow. Once fits
 * are dear it goes on only while they improve, or while the residuals show finer structure.
 */
#include "base/distribution.h"
#include "base/minimise.h"
#include "base/vector.h"
#include "sample/cell_factor.h"
#include "tune/tune.h"

enum { MAX_STEPS = 160, CHEAP_RANK = 64, MAX_RANK = 20000, MAX_TEST_RANK = 8000, RIVALS = 3 };

/* In standard deviations: about nine times the range of an even design. */
static const double WIDEST = 30;

/*
 * Among many narrow bandwidths, one will fit pure noise a little better by chance. So the
 * likelihood must rise by this much before a narrower minimum replaces a wider one.
 */
static const double RIVAL_MARGIN = 3;

/* So far above the best, only finer structure could bring the score down again. */
static const double CLEAR_LOSS = 20;

/*
 * Below a few spreads, the prior's variance is seldom above this many times the response's. The
 * gamma of a wider step is then far too large a hint, and would force fine cells and a high rank.
 */
static const double FEW_SPREADS = 3, MOST_PRIOR = 30;

typedef struct scan {
    const lsm_tuning *tuning;
    const lsm_frame *frame;
    const double *narrowest;
    lsm_candidate latest, best;
    double margin; /* by which a trial must beat the best */
    size_t count;
    lsm_trial trials[MAX_STEPS];
    double gammas[MAX_STEPS];
} scan;

static lissom_status try_multiple(const lsm_job *job, void *context, double log_multiple,
                                  double *score)
{
    lissom_status status = LISSOM_OK;
    scan *self = context;
    for (size_t j = 0; j < self->frame->inputs; j++) {
        const double bandwidth = exp(log_multiple) * lsm_axis_spread(&self->frame->input[j]);
        self->latest.setting.bandwidth[j] =
            self->tuning->shared ? bandwidth : fmax(bandwidth, self->narrowest[j]);
    }
    if (self->frame->inputs > 1 && self->count > 0 && log_multiple < log(FEW_SPREADS) &&
        lsm_profiles_gamma(self->tuning)) {
        self->latest.setting.gamma = fmin(
            self->latest.setting.gamma, MOST_PRIOR * (double)self->frame->rows / self->latest.rss);
    }
    LSM_TRY(lsm_try(job, self->tuning, &self->latest));
    *score = self->latest.score;
    if (self->latest.score < self->best.score - self->margin) {
        self->best = self->latest;
    }
out:
    return status;
}

/* What the finer cells gain, an octave at a time. */
typedef struct spectrum {
    double rss, df; /* after the last octave */
    double highest; /* mean square of any octave */
    bool peaked;
} spectrum;

/*
 * Serial noise has ever less in each octave, and leaves some at the finest scale. A cycle stands
 * out above the octaves before it, and a sharp feature far above the noise.
 */
static bool stands_out(const scan *self, double rows, lsm_saturated rival, spectrum *seen)
{
    const double df = (double)rival.df, added = df - seen->df;

    if (added > seen->df / 2) {
        const double octave = (seen->rss - rival.rss) / added;
        *seen = (spectrum){fmin(seen->rss, rival.rss), df, fmax(seen->highest, octave),
                           seen->peaked || (seen->highest > 0 &&
                                            octave > seen->highest * (1.2 + 8 / sqrt(added)))};
    }
    return seen->peaked || df <= 2 * CHEAP_RANK ||
           self->best.rss / rows > 10 * rival.rss / (rows - df);
}

/*
 * The log multiple that would resolve what the best fit leaves, or infinity if it leaves nothing.
 * Polynomials on ever finer cells are the rival models of an F test for lack of fit.
 */
static lissom_status find_finer(const lsm_job *job, const scan *self, double log_multiple,
                                double *target)
{
    lissom_status status = LISSOM_OK;
    const size_t inputs = self->frame->inputs;
    spectrum seen = {.rss = self->best.rss, .df = self->best.df};
    double strongest = 0;

    *target = INFINITY;
    for (int halvings = -3; halvings < 12 && inputs <= LSM_CELL_INPUTS; halvings++) {
        const double multiple = ldexp(exp(log_multiple), -halvings);
        double width[LSM_CELL_INPUTS];
        const lsm_summary *cells = NULL;
        for (size_t j = 0; j < inputs; j++) {
            width[j] = multiple * lsm_axis_spread(&self->frame->input[j]);
        }
        LSM_TRY(lsm_store_outline(job, self->tuning->scoring.store, width, &cells));
        lsm_saturated rival;
        LSM_TRY(lsm_cells_saturate(job, cells, &rival));
        const double extra = (double)rival.df - self->best.df;
        const double left = cells->rows - (double)rival.df;
        if (left < 0.25 * cells->rows) {
            break;
        }
        const double ratio = (self->best.rss - rival.rss) / extra / (rival.rss / left);
        const bool counts =
            !self->tuning->shuns_noise || stands_out(self, cells->rows, rival, &seen);
        /* The floor keeps rounding from passing for structure in data without noise. */
        if (counts && extra >= 1 && ratio > 1 && self->best.rss > 1e-10 * cells->rows &&
            lsm_f_tail(fmin(ratio, 1e9), extra, left) < 1e-6 &&
            (ratio - 1) * sqrt(extra) > strongest) {
            strongest = (ratio - 1) * sqrt(extra);
            /* Bins show that there is finer structure, but not how fine. */
            *target =
                cells->tally->grain.form == LSM_BINS
                    ? -log(ldexp(lsm_axis_spread(self->frame->input), cells->tally->grain.level[0]))
                    : log(multiple / 8);
        }
        if ((inputs == 1 ? rival.df : cells->nodes.rows) << inputs > MAX_TEST_RANK ||
            cells->nodes.rows == cells->points) {
            break;
        }
    }
out:
    return status;
}

/* The log multiple at which one input (if shared) or every input is at its narrowest. */
static double lowest_multiple(const scan *self)
{
    double lowest = self->tuning->shared ? 0 : INFINITY;
    for (size_t j = 0; j < self->frame->inputs; j++) {
        const double own = self->narrowest[j] / lsm_axis_spread(&self->frame->input[j]);
        lowest = self->tuning->shared ? fmax(lowest, own) : fmin(lowest, own);
    }
    return log(lowest);
}

/*
 * Whether the next step, which in several inputs would be the dearest fit so far, is bound to lose:
 * this one lost, or it gained less than the next one's added degrees of freedom will cost.
 */
static bool is_spent(const scan *self, double gain, double wider_df)
{
    const double added = self->latest.df * (self->latest.df / wider_df - 1);
    return gain < -RIVAL_MARGIN ||
           (!self->tuning->shared && !lsm_is_small(self->tuning) && gain > 0 && gain < added);
}

static lissom_status walk(const lsm_job *job, scan *self)
{
    lissom_status status = LISSOM_OK;
    const bool steady = self->tuning->scoring.criterion->steady, alone = self->frame->inputs == 1;
    /* With a bandwidth alone to tune, many rows leave any criterion one smooth dip. */
    const bool brisk = steady || (self->tuning->spec->smoother->gamma_unit == NULL &&
                                  self->frame->rows > LSM_EXACT_POINTS);
    const double step = log(steady || !alone ? 1.6 : 1.25), lowest = lowest_multiple(self);
    const size_t cheap = brisk ? CHEAP_RANK : 3 * CHEAP_RANK, patience = brisk || !alone ? 2 : 4;
    const lsm_summary *exact = lsm_store_exact(self->tuning->scoring.store);
    double at = log(WIDEST), target = NAN;

    for (size_t idle = 0; self->count < MAX_STEPS;) {
        const double before = self->best.score, wider_df = self->latest.df;
        lsm_trial *trial = &self->trials[self->count];
        trial->at = at;
        self->margin = steady && idle > 0 ? RIVAL_MARGIN : LSM_SLIGHT_GAIN / 30;
        LSM_TRY(try_multiple(job, self, at, &trial->value));
        self->gammas[self->count++] = self->latest.setting.gamma;
        /* Among dear fits only a real gain counts: noise offers endless slight ones. */
        idle = self->best.score < before - (self->latest.rank > cheap ? 1 : 0) ? 0 : idle + 1;

        const bool saturated = !alone && exact != NULL && self->latest.rank >= exact->points;
        const bool undefined = isfinite(before) && !isfinite(trial->value);
        if (at <= lowest || self->latest.rank > MAX_RANK || (self->latest.capped && idle > 0) ||
            (undefined && idle >= 2)) {
            break;
        }
        /* A clear loss needs no second look. */
        const double loss = isfinite(trial->value) ? trial->value - before : 0;
        const bool stale =
            idle >= patience || (steady && trial->value > before + CLEAR_LOSS) ||
            (!alone && at < log(FEW_SPREADS) && is_spent(self, before - trial->value, wider_df));
        if (stale && (self->latest.rank > (loss > CLEAR_LOSS ? CHEAP_RANK : cheap) || saturated)) {
            if (isnan(target)) {
                LSM_TRY(find_finer(job, self, at, &target));
            }
            if (at <= target) {
                break;
            }
        }
        const bool strides = at > 1.5 || (!steady && alone && loss > CLEAR_LOSS / 2);
        at -= strides ? 2 * step : step;
        /* Without a gamma to trade against, fits far wider than the rows' spread hardly differ. */
        at = fmax(lowest, brisk && !steady ? fmin(at, log(FEW_SPREADS)) : at);
    }
out:
    return status;
}

/* Close in on the lowest dips of the scan, while they might beat the best. */
static lissom_status refine(const lsm_job *job, scan *self)
{
    lissom_status status = LISSOM_OK;
    const lsm_trial *trials = self->trials;
    const bool steady = self->tuning->scoring.criterion->steady;
    double done = steady ? nextafter(self->best.score, -INFINITY) : -INFINITY;

    self->margin = LSM_SLIGHT_GAIN / 30;

    for (size_t rival = 0; rival < (steady ? 1 : RIVALS); rival++) {
        size_t dip = 0;
        for (size_t k = 1; k + 1 < self->count; k++) {
            const double value = trials[k].value;
            if (value < trials[k - 1].value - LSM_SLIGHT_GAIN / 30 &&
                value <= trials[k + 1].value && value > done &&
                (dip == 0 || value < trials[dip].value)) {
                dip = k;
            }
        }
        if (dip == 0 || trials[dip].value > self->best.score + 2) {
            break;
        }
        lsm_trial found;
        done = trials[dip].value;
        self->latest.setting.gamma = self->gammas[dip];
        LSM_TRY(lsm_minimise_bracket(job, try_multiple, self, trials + dip - 1, LSM_SLIGHT_GAIN,
                                     &found));
    }
out:
    return status;
}

lissom_status lsm_scan(const lsm_job *job, const lsm_tuning *tuning, const double *narrowest,
                       lsm_candidate *best)
{
    lissom_status status = LISSOM_OK;
    scan self = {.tuning = tuning,
                 .frame = lsm_store_frame(tuning->scoring.store),
                 .narrowest = narrowest,
                 .latest = *best,
                 .best = {.score = INFINITY}};

    LSM_TRY(walk(job, &self));
    if (self.frame->inputs == 1 || tuning->shared) {
        LSM_TRY(refine(job, &self));
    }
    *best = isfinite(self.best.score) ? self.best : self.latest;
out:
    return status;
}
