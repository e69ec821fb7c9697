#include "noise/scout.h"

#include "base/vector.h"

#include <string.h>

/*
 * In one input the pilot is a cubic spline, which follows corners and steep ends that a Gaussian
 * kernel rounds off. Its gamma is this many times what REML asks.
 */
static const double GAMMA_FACTOR = 8;

/* In several inputs so rough a kernel costs too much, and the Gaussian one is narrowed instead. */
static const double NARROWING = 0.65;

/* The least gamma times the rows: a curve too faint for REML to find must still be in the band. */
static const double LEAST_STRENGTH = 200, LEAST_SPLINE_STRENGTH = 2e4;

/* In twice the log likelihood: more than chance gives among many bandwidths. */
static const double CLEAR_GAIN = 20;

/* A curve with fewer points to a degree of freedom cannot be told from noise. */
enum { POINTS_A_BEND = 5 };

enum { MAX_SPLINE_RANK = 16384 };

static bool is_line(const lsm_spec *spec)
{
    return strcmp(spec->kernel, lsm_linear.name) == 0;
}

lsm_scout lsm_scout_start(const lsm_spec *model, bool automatic)
{
    return (lsm_scout){.family = {.smoother = &lsm_lssvm,
                                  .kernel = is_line(model) ? lsm_linear.name : lsm_gauss.name,
                                  .degree = -1},
                       .tunes_kernel = automatic};
}

bool lsm_scout_shares(const lsm_scout *self, const lsm_tuning *tuning)
{
    return tuning->spec->smoother == self->family.smoother &&
           strcmp(tuning->spec->kernel, self->family.kernel) == 0 &&
           tuning->scoring.criterion == &lsm_reml && tuning->tune_bandwidths &&
           tuning->tune_gamma && !tuning->shared && !tuning->anneal;
}

static double heaviest_cell(const lsm_summary *summary, double spacing)
{
    double heaviest = 2 * summary->weight * spacing;
    for (size_t i = 0; i < summary->tally->cells.count; i++) {
        const lsm_cell *cell = lsm_list_at(&summary->tally->cells, i);
        heaviest = fmax(heaviest, cell->moments[0]);
    }
    return heaviest;
}

/* Halve the knots' spacing until, even where the data are densest, the pilot bends little between.
 */
static lissom_status tune_spline(const lsm_job *job, lsm_store *store, lsm_scout *self)
{
    lissom_status status = LISSOM_OK;
    const lsm_spec spline = {.smoother = &lsm_spline, .kernel = lsm_matern32.name, .degree = -1};
    lsm_tuning tuning = {
        .spec = &spline, .scoring = {.criterion = &lsm_reml, .store = store}, .tune_gamma = true};
    const double start = exp2(floor(log2(fmin(self->tuned.setting.bandwidth[0], 0.125))));
    /* The gamma at which a spline on even data has the Gaussian fit's degrees of freedom. */
    const double matched =
        pow(start * self->tuned.df / 0.35, 4) / start / (double)lsm_store_frame(store)->rows;
    lsm_candidate best = {.setting = {.bandwidth = {start}, .gamma = matched}};
    double *spacing = best.setting.bandwidth;
    const lsm_summary *summary = NULL;

    while (true) {
        LSM_TRY(lsm_try(job, &tuning, &best));
        /* A regular cycle suits a spline so ill that it may rather call all of it noise. */
        if (tuning.tune_gamma && best.penalised > 1.3 * self->tuned.penalised &&
            2 * best.df < self->tuned.df) {
            tuning.tune_gamma = false;
            best.setting.gamma = matched * pow(*spacing / start, 3);
            LSM_TRY(lsm_try(job, &tuning, &best));
        }
        LSM_TRY(lsm_store_summary(job, store, spacing, &summary));
        /* With next to no noise a spline interpolates, and only the Gaussian fit sees the noise. */
        const double squares =
            tuning.tune_gamma ? fmax(best.penalised, self->tuned.penalised) : self->tuned.penalised;
        self->sigma = sqrt(squares / (summary->rows - 1));
        self->pilot = (lsm_recipe){spline, best.setting};
        self->pilot.setting.gamma =
            fmax(GAMMA_FACTOR * best.setting.gamma * (squares > 0 ? best.penalised / squares : 1),
                 LEAST_SPLINE_STRENGTH * pow(*spacing, 3) / summary->weight);
        if (self->pilot.setting.gamma * heaviest_cell(summary, *spacing) < 16 ||
            2 * best.rank > MAX_SPLINE_RANK || (double)best.rank > 3 * summary->rows ||
            *spacing <= ldexp(1, -LSM_MAX_LEVEL)) {
            break;
        }
        *spacing /= 2;
        best.setting.gamma /= 8;
    }
    self->flexible = (lsm_recipe){spline, best.setting};
    self->flexible_df = best.df;
    if (2 * best.df < summary->rows && tuning.tune_gamma) {
        self->best = self->flexible;
    }
out:
    return status;
}

/*
 * A term that REML left flat or straight must still have room in the band. A parabola's signal is
 * the strength times (spread / bandwidth)^4, so no term is left too wide to follow one.
 */
static void unflatten(const lsm_frame *frame, double weight, lsm_setting *pilot)
{
    const double widest = NARROWING * pow(pilot->gamma * weight, 0.25);
    for (size_t j = 0; j < frame->inputs; j++) {
        pilot->bandwidth[j] = fmin(pilot->bandwidth[j], widest * lsm_axis_spread(&frame->input[j]));
    }
}

/*
 * Whitened, a fast cycle gives the scan no sign that narrower bandwidths would pay. So for a series
 * the steps between an earlier scout's bandwidth and the new one are tried too.
 */
static lissom_status try_finer(const lsm_job *job, lsm_store *store, lsm_candidate earlier,
                               lsm_scout *self)
{
    lissom_status status = LISSOM_OK;
    const lsm_tuning tuning = {.spec = &self->family,
                               .scoring = {.criterion = &lsm_reml, .store = store},
                               .tune_gamma = true};
    const double found = self->tuned.setting.bandwidth[0],
                 points = (double)lsm_store_exact(store)->points;

    for (double last = INFINITY; 4 * earlier.setting.bandwidth[0] < found;
         earlier.setting.bandwidth[0] *= 1.4) {
        LSM_TRY(lsm_try(job, &tuning, &earlier));
        if (earlier.score < self->tuned.score - CLEAR_GAIN && POINTS_A_BEND * earlier.df < points) {
            self->tuned = earlier;
        }
        if (earlier.score > last) {
            break;
        }
        last = earlier.score;
    }
out:
    return status;
}

lissom_status lsm_scout_tune(const lsm_job *job, lsm_store *store, bool warm, lsm_scout *self,
                             lsm_fit **fit)
{
    lissom_status status = LISSOM_OK;
    const lsm_frame *frame = lsm_store_frame(store);
    const bool line = is_line(&self->family);
    const lsm_tuning tuning = {.spec = &self->family,
                               .scoring = {.criterion = &lsm_reml, .store = store},
                               .tune_bandwidths = !line && !warm,
                               .tune_gamma = !line,
                               .shuns_noise = self->shuns_noise,
                               .tune_kernel = self->tunes_kernel && !warm,
                               .kept = line ? NULL : fit};
    const lsm_summary *summary = NULL;
    lsm_setting *setting = &self->tuned.setting;
    const lsm_candidate earlier = self->tuned;
    const lsm_summary *exact = lsm_store_exact(store);

    /* Whoever asks for a line gets the band of a line, which without the penalty has no bias. */
    for (size_t j = 0; line && j < frame->inputs; j++) {
        setting->bandwidth[j] = lsm_axis_spread(&frame->input[j]);
        setting->gamma = 1e7 / (double)frame->rows;
    }
    LSM_TRY(line ? lsm_try(job, &tuning, &self->tuned) : lsm_tune(job, &tuning, &self->tuned));
    self->family.kernel = self->tuned.kernel != NULL ? self->tuned.kernel : self->family.kernel;
    if (tuning.tune_bandwidths && frame->inputs == 1 && exact != NULL && exact->carry != NULL &&
        earlier.rank > 0) {
        LSM_TRY(try_finer(job, store, earlier, self));
    }
    LSM_TRY(lsm_store_outline(job, store, (double[]){1, 1, 1}, &summary));
    const double rows = summary->rows;
    self->best = self->flexible = self->pilot = (lsm_recipe){self->family, *setting};
    /* REML's estimate keeps some degrees of freedom even if the fit interpolates. */
    self->nu = fmax(rows - self->tuned.df, line ? 1 : (rows - 1) / 2);
    self->sigma = sqrt(line ? self->tuned.rss / self->nu : self->tuned.penalised / (rows - 1));
    if (!line) {
        lsm_scale(frame->inputs, NARROWING, self->pilot.setting.bandwidth);
        self->pilot.setting.gamma = fmax(setting->gamma, LEAST_STRENGTH / summary->weight);
    }
    if (frame->additive) {
        unflatten(frame, summary->weight, &self->pilot.setting);
    }
    self->slope_pilot = self->pilot;
    if (!line && frame->inputs == 1 && !frame->additive) {
        /* A spline's slope is too rough to say much. */
        self->slope_pilot.setting.bandwidth[0] = fmin(self->pilot.setting.bandwidth[0], 0.3);
        LSM_TRY(tune_spline(job, store, self));
    }
out:
    return status;
}

lissom_status lsm_scout_follow(const lsm_job *job, lsm_store *store, const lsm_candidate *lead,
                               lsm_scout *self)
{
    self->tuned = *lead;
    return tune_spline(job, store, self);
}
