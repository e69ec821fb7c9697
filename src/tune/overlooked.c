/*
 * Fine structure along only some of the inputs, which no multiple of all their spreads can afford.
 *
 * The residuals of a glimpse of the rows are summed over boxes, cut along each set of inputs at
 * each width. Boxes whose means differ by more than chance name the bandwidths to try.
 */
#include "base/distribution.h"
#include "base/vector.h"
#include "sample/glimpse.h"
#include "tune/tune.h"

enum { COARSEST = 2, FINEST = 7, MOST_BOXES = 1 << 12, MOST_LOOKS = 2 };

/* In robust scales. Clipped there, neither outliers nor a varying noise pass for structure. */
static const double CLIP = 2;

static const double CHANCE = 1e-6;

/* The boxes that show a wave best are a quarter to an eighth of its length. */
static const double BOXES_A_BANDWIDTH = 1.4;

/* In spreads: an input that is not cut starts no wider, so that one gamma suits them all. */
static const double WIDE = 4;

/* In twice the log likelihood: more than chance gives to one of many narrow bandwidths. */
static const double CLEAR_GAIN = 10;

typedef struct cut {
    unsigned inputs; /* a bit for each */
    int level;
    double strength; /* in standard deviations; 0 if there is no structure */
} cut;

/* The analysis of variance of the residuals over the boxes. */
static void test_cut(lsm_matrix x, const double *residuals, double *sums, cut *self)
{
    const size_t boxes = (size_t)1 << self->level * __builtin_popcount(self->inputs);
    const double across = ldexp(1, self->level), rows = (double)x.rows;
    double *counts = sums + boxes, filled = 0, between = 0, total = 0, place;

    lsm_fill(2 * boxes, 0, sums);
    for (size_t i = 0; i < x.rows; i++) {
        double box = 0;
        for (size_t j = 0; j < x.columns; j++) {
            box = self->inputs >> j & 1
                      ? box * across +
                            lsm_cell_locate(across, lsm_clamp(LSM_AT(x, i, j), 0, 1), &place)
                      : box;
        }
        sums[(ptrdiff_t)box] += residuals[i];
        counts[(ptrdiff_t)box] += 1;
    }
    for (size_t box = 0; box < boxes; box++) {
        filled += counts[box] > 0;
        total += sums[box];
        between += lsm_square(sums[box]) / fmax(1, counts[box]);
    }
    const double within = lsm_dot(x.rows, residuals, residuals) - between;
    const double ratio =
        (between - total * total / rows) / (filled - 1) / (within / (rows - filled));
    const double strength = (ratio - 1) * sqrt((filled - 1) * (1 - filled / rows) / 2);
    if (filled > 1 && 1.5 * filled < rows && strength > 4 &&
        lsm_f_tail(fmin(ratio, 1e9), filled - 1, rows - filled) < CHANCE) {
        self->strength = strength;
    }
}

static lissom_status find_residuals(const lsm_job *job, const lsm_tuning *tuning,
                                    const lsm_setting *setting, lsm_matrix rows, double *residuals)
{
    lissom_status status = LISSOM_OK;
    const size_t inputs = rows.columns - 2;
    lsm_fit *fit = NULL;
    double deviation = 0;

    LSM_TRY(lsm_fit_solve(job, tuning->spec, tuning->scoring.store, setting, LSM_FOR_TUNING, &fit));
    LSM_TRY(lsm_fit_values(job, fit, lsm_columns(rows, 0, inputs), LSM_NO_SLOPE, residuals));
    for (size_t i = 0; i < rows.rows; i++) {
        residuals[i] = (LSM_AT(rows, i, inputs) - residuals[i]) * sqrt(LSM_AT(rows, i, inputs + 1));
    }
    LSM_TRY(lsm_median_deviation(job, rows.rows, residuals, &deviation));
    const double limit = CLIP * LSM_MAD_TO_SIGMA * deviation;
    for (size_t i = 0; i < rows.rows; i++) {
        residuals[i] = lsm_clamp(residuals[i], -limit, limit);
    }
out:
    lsm_fit_close(fit);
    return status;
}

/* Of the cuts that are finer than the fit along every input that they cut. */
static cut strongest_cut(lsm_matrix x, const double *residuals, const double *bandwidth,
                         double *room)
{
    cut best = {0};
    for (unsigned inputs = 1; inputs < 1U << x.columns; inputs++) {
        double narrowest = INFINITY;
        for (size_t j = 0; j < x.columns; j++) {
            narrowest = inputs >> j & 1 ? fmin(narrowest, bandwidth[j]) : narrowest;
        }
        for (int level = COARSEST;
             level <= FINEST && 1 << level * __builtin_popcount(inputs) <= MOST_BOXES; level++) {
            cut own = {inputs, level, 0};
            if (ldexp(2, -level) < narrowest) {
                test_cut(x, residuals, room, &own);
            }
            best = own.strength > best.strength ? own : best;
        }
    }
    return best;
}

lissom_status lsm_find_overlooked(const lsm_job *job, const lsm_tuning *tuning,
                                  const double *narrowest, lsm_candidate *best)
{
    lissom_status status = LISSOM_OK;
    const lsm_sample *sample = lsm_store_sample(tuning->scoring.store);
    lsm_pool pool = {0};
    lsm_matrix rows;

    /* What a fit at the limit of gamma leaves is its own error. */
    if (sample == NULL || !isfinite(best->score) ||
        best->setting.gamma * (double)sample->frame->rows > LSM_STRONGEST / 2) {
        return LISSOM_OK;
    }
    LSM_TRY(lsm_sample_glimpse(job, &pool, sample, &rows));
    const lsm_matrix x = lsm_columns(rows, 0, sample->frame->inputs);
    double *residuals = LSM_NEW(&pool, double, rows.rows);
    double *room = LSM_NEW(&pool, double, 2 * (size_t)MOST_BOXES);
    LSM_TRY(lsm_pool_check(&pool, job));
    for (int look = 0; look < MOST_LOOKS; look++) {
        lsm_candidate rival = *best;
        LSM_TRY(find_residuals(job, tuning, &best->setting, rows, residuals));
        const cut found = strongest_cut(x, residuals, best->setting.bandwidth, room);
        if (found.strength == 0) {
            break;
        }
        for (size_t j = 0; j < x.columns; j++) {
            const double widest = found.inputs >> j & 1
                                      ? ldexp(BOXES_A_BANDWIDTH, -found.level)
                                      : WIDE * lsm_axis_spread(&sample->frame->input[j]);
            rival.setting.bandwidth[j] =
                fmax(narrowest[j], fmin(widest, best->setting.bandwidth[j]));
        }
        rival.setting.gamma =
            tuning->tune_gamma ? fmin(rival.setting.gamma, 1) : rival.setting.gamma;
        LSM_TRY(lsm_try(job, tuning, &rival));
        if (!(rival.score < best->score - CLEAR_GAIN)) {
            break;
        }
        *best = rival;
        LSM_TRY(lsm_descend(job, tuning, narrowest, best));
    }
out:
    lsm_pool_free(&pool);
    return status;
}
