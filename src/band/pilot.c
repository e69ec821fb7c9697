#include "band/pilot.h"

#include "base/vector.h"

#include <string.h>

/*
 * In one input the pilot is a cubic spline, which follows corners and steep ends that a Gaussian
 * kernel rounds off. Its gamma is this many times what REML asks.
 */
static const double GAMMA_FACTOR = 8;

enum { MAX_SPLINE_RANK = 16384 };

/* In several inputs so rough a kernel costs too much, and the Gaussian one is narrowed instead. */
static const double NARROWING = 0.65;

/* The least gamma times the rows: a curve too faint for REML to find must still be in the band. */
static const double LEAST_STRENGTH = 200;

/* Whoever asks for a line gets the band of a line, which without the penalty has no bias. */
static void choose_line(const lsm_frame *frame, lsm_pilot *self)
{
    for (size_t j = 0; j < frame->inputs; j++) {
        self->setting.bandwidth[j] = lsm_axis_spread(&frame->input[j]);
    }
    self->setting.gamma = 1e7 / (double)frame->rows;
}

/* REML's estimate. Its degrees of freedom stay well above 0 even for a fit that interpolates. */
static double noise_variance(const lsm_candidate *fit, double rows)
{
    return fit->penalised / (rows - 1);
}

static double noise_freedom(const lsm_candidate *fit, double rows)
{
    return fmax(rows - fit->df, (rows - 1) / 2);
}

static double heaviest_cell(const lsm_summary *summary)
{
    double heaviest = fmin(LSM_ORDER, summary->rows * ldexp(2, -summary->tally->grain.level[0]));
    for (size_t i = 0; i < summary->tally->cells.count; i++) {
        heaviest =
            fmax(heaviest, ((const lsm_cell *)lsm_list_at(&summary->tally->cells, i))->moments[0]);
    }
    return heaviest;
}

/* Halve the knots' spacing until, even where the data are densest, the spline bends little between.
 */
static lissom_status choose_spline(const lsm_job *job, lsm_tuning *tuning,
                                   const lsm_candidate *gaussian, lsm_pilot *self)
{
    lissom_status status = LISSOM_OK;
    const double rows = (double)lsm_store_frame(tuning->scoring.store)->rows;
    lsm_candidate best = {
        .setting = {.bandwidth = {exp2(floor(log2(fmin(gaussian->setting.bandwidth[0], 0.125))))}}};
    double *spacing = best.setting.bandwidth;

    self->spec.smoother = &lsm_spline;
    tuning->tune_bandwidths = false;
    while (true) {
        const lsm_summary *summary = NULL;
        LSM_TRY(lsm_try(job, tuning, &best));
        LSM_TRY(lsm_store_summary(job, tuning->scoring.store, spacing, &summary));
        /* With next to no noise a spline interpolates, and only the Gaussian fit sees the noise. */
        const double own = noise_variance(&best, rows),
                     variance = fmax(own, noise_variance(gaussian, rows));
        self->sigma = sqrt(variance);
        self->setting = best.setting;
        self->setting.gamma =
            fmax(GAMMA_FACTOR * best.setting.gamma * (variance > 0 ? own / variance : 1),
                 100 * LEAST_STRENGTH * pow(*spacing, 3) / rows);
        if (self->setting.gamma * heaviest_cell(summary) < 16 || 2 * best.rank > MAX_SPLINE_RANK ||
            *spacing <= ldexp(1, -LSM_MAX_LEVEL) || (double)best.rank > 3 * rows) {
            break;
        }
        *spacing /= 2;
        best.setting.gamma /= 8;
    }
out:
    return status;
}

lissom_status lsm_pilot_choose(const lsm_job *job, const lsm_tuning *tuning,
                               const lsm_candidate *tuned, lsm_pilot *self)
{
    lissom_status status = LISSOM_OK;
    const lsm_frame *frame = lsm_store_frame(tuning->scoring.store);
    const double rows = (double)frame->rows;
    lsm_candidate best = *tuned;
    lsm_tuning usual = {.spec = &self->spec,
                        .scoring = {.criterion = &lsm_reml, .store = tuning->scoring.store},
                        .tune_bandwidths = true,
                        .tune_gamma = true};

    if (strcmp(tuning->spec->kernel, lsm_linear.name) == 0) {
        self->spec = *tuning->spec;
        choose_line(frame, self);
        best.setting = self->setting;
        usual.tune_bandwidths = usual.tune_gamma = false;
        LSM_TRY(lsm_try(job, &usual, &best));
        self->nu = fmax(1, rows - best.df);
        self->sigma = sqrt(best.rss / self->nu);
        return LISSOM_OK;
    }
    self->spec = (lsm_spec){.smoother = &lsm_lssvm, .kernel = lsm_gauss.name};
    if (tuning->spec->smoother != &lsm_lssvm || strcmp(tuning->spec->kernel, lsm_gauss.name) != 0 ||
        tuning->scoring.criterion != &lsm_reml || !tuning->tune_bandwidths || !tuning->tune_gamma ||
        (tuning->shared && frame->inputs > 1)) {
        best = (lsm_candidate){0};
        LSM_TRY(lsm_tune(job, &usual, &best));
    }
    self->sigma = sqrt(noise_variance(&best, rows));
    self->nu = noise_freedom(&best, rows);
    if (frame->inputs == 1) {
        return choose_spline(job, &usual, &best, self);
    }
    lsm_scale(frame->inputs, NARROWING, best.setting.bandwidth);
    best.setting.gamma = fmax(best.setting.gamma, LEAST_STRENGTH / (double)frame->rows);
    self->setting = best.setting;
out:
    return status;
}
