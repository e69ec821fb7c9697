#include "noise/serial.h"

#include "base/minimise.h"
#include "base/vector.h"

#include <stdint.h>
#include <string.h>

/* Enough points for a curve of some hundred degrees of freedom, and few enough to be quick. */
enum { USUAL_POINTS = 2048, FIRST_LEVEL = 9, RUN = 3, FEWEST_RUNS = 40 };

/* A curve with more needs more, or no noise would be left between its bends. */
enum { POINTS_A_BEND = 10, MOST_POINTS = 1 << 15 };

/* Cells that a pass has filled already give bins without another. */
static lissom_status bin_cells(const lsm_job *job, const lsm_summary *summary, lsm_tally *bins)
{
    const lsm_tally *tally = summary->tally;
    const double width = ldexp(1, -tally->grain.level[0]);

    if (lsm_list_extend(&bins->points, tally->points.count + tally->cells.count) == NULL) {
        return lsm_fail_memory(job->error);
    }
    for (size_t i = 0; i < tally->points.count; i++) {
        memcpy(lsm_list_at(&bins->points, i), lsm_list_at(&tally->points, i), bins->points.size);
    }
    for (size_t i = 0; i < tally->cells.count; i++) {
        const lsm_cell *cell = lsm_list_at(&tally->cells, i);
        lsm_point *bin = lsm_list_at(&bins->points, tally->points.count + i);
        const double weight = cell->moments[0], mean = cell->moments[LSM_ORDER2] / weight;
        *bin =
            (lsm_point){cell->count, weight, mean, fmax(0, cell->squares - weight * mean * mean)};
        bin->x[0] = width * (cell->key[0] + lsm_clamp((1 + cell->moments[1] / weight) / 2, 0, 1));
    }
    lsm_tally_sort_points(bins);
    return LISSOM_OK;
}

/* Merge runs of neighbours until at most `most` points are left. */
static void merge_runs(lsm_list *points, size_t most)
{
    const size_t run = lsm_pieces(points->count, most);
    for (size_t i = 0; run > 1 && i < points->count; i++) {
        lsm_point *merged = lsm_list_at(points, i / run);
        const lsm_point *point = lsm_list_at(points, i);
        if (i % run == 0) {
            memmove(merged, point, points->size);
        } else {
            lsm_point_merge(merged, point);
            merged->x[0] += (point->x[0] - merged->x[0]) * point->weight / merged->weight;
        }
    }
    points->count = run > 1 ? lsm_pieces(points->count, run) : points->count;
}

static lissom_status gather_bins(const lsm_job *job, lsm_store *store, size_t most, lsm_tally *bins)
{
    lissom_status status = LISSOM_OK;
    const lsm_summary *summary = NULL;

    /* A skewed input needs finer cells before its rows spread over enough of them. */
    for (int level = most > USUAL_POINTS ? (int)ceil(log2((double)most)) : FIRST_LEVEL;
         level <= LSM_MAX_LEVEL; level += 4) {
        LSM_TRY(lsm_store_summary(job, store, (double[]){ldexp(1, -level)}, &summary));
        if (summary->tally->cells.count >= 128 || summary->points > 4 * (size_t)USUAL_POINTS) {
            break;
        }
    }
    LSM_TRY(bin_cells(job, summary, bins));
out:
    return status;
}

/* Each point is one observation; what lies within it is kept apart. */
static void count_once(lsm_series *self)
{
    for (size_t i = 0; i < self->tally.points.count; i++) {
        lsm_point *point = lsm_list_at(&self->tally.points, i);
        self->within += point->scatter;
        self->within_freedom += point->count - 1;
        point->count = 1;
        point->scatter = 0;
    }
}

void lsm_series_merge(lsm_series *self, size_t most)
{
    merge_runs(&self->tally.points, most);
    count_once(self);
}

lissom_status lsm_series_gather(const lsm_job *job, lsm_store *store, double df, lsm_series *self)
{
    lissom_status status = LISSOM_OK;
    const size_t most = (size_t)lsm_clamp(POINTS_A_BEND * df, USUAL_POINTS, MOST_POINTS);
    const size_t inputs = lsm_store_frame(store)->inputs;
    const lsm_summary *exact = lsm_store_exact(store);
    lsm_list *points = &self->tally.points;

    *self = (lsm_series){.tally = lsm_tally_start(inputs, (lsm_grain){.form = LSM_DISTINCT})};
    LSM_TRY(exact != NULL ? lsm_tally_thin(job, exact->tally, SIZE_MAX, &self->tally)
            : inputs > 1  ? lsm_tally_distinct(job, lsm_store_sample(store), SIZE_MAX, &self->tally)
                          : gather_bins(job, store, most, &self->tally));
    if (inputs == 1) {
        merge_runs(points, most);
    }
    self->tally.grain.form = LSM_SERIES;
    count_once(self);
out:
    return status;
}

lissom_status lsm_series_store(const lsm_job *job, const lsm_frame *frame, const lsm_series *self,
                               lsm_store **store)
{
    lissom_status status = LISSOM_OK;
    lsm_tally copy;
    *store = NULL;
    LSM_TRY(lsm_tally_thin(job, &self->tally, SIZE_MAX, &copy));
    LSM_TRY(lsm_store_adopt(job, frame, &copy, 1, store));
out:
    return status;
}

typedef struct search {
    const lsm_frame *frame;
    lsm_series *series;
    const lsm_spec *spec;
    lsm_candidate fit;
    bool declared;
    lsm_candidate best; /* the fit of the least score so far */
} search;

/* REML at rho = tanh(at), and at the best gamma. */
static lissom_status score_rho(const lsm_job *job, void *context, double at, double *score)
{
    lissom_status status = LISSOM_OK;
    search *self = context;
    lsm_tuning tuning = {
        .spec = self->spec, .scoring = {.criterion = &lsm_reml}, .tune_gamma = true};

    self->series->tally.grain.rho = tanh(at);
    LSM_TRY(lsm_series_store(job, self->frame, self->series, &tuning.scoring.store));
    LSM_TRY(lsm_try(job, &tuning, &self->fit));
    *score = self->fit.score + lsm_store_exact(tuning.scoring.store)->log_det;
    if (at != 0 || self->declared) {
        *score += 3 * fmax(0, self->fit.df - (double)self->series->tally.points.count / 4);
    }
    if (self->best.rank == 0 || *score < self->best.score) {
        self->best = self->fit;
        self->best.score = *score;
    }
out:
    lsm_store_free(tuning.scoring.store);
    return status;
}

double lsm_series_scale_evidence(const lsm_series *self, double between)
{
    const double freedom = (double)self->tally.points.count - 1, inside = self->within_freedom;
    if (!(self->within > 0 && between / freedom > self->within / inside)) {
        return 0;
    }
    return (freedom + inside) * log((between + self->within) / (freedom + inside)) -
           freedom * log(between / freedom) - inside * log(self->within / inside);
}

/* The knots of a scout's spline serve its pilot on all the rows. Runs do with half as many. */
static lsm_setting start_from(const lsm_recipe *curve, const lsm_series *series)
{
    lsm_setting start = curve->setting;
    if (curve->spec.smoother == &lsm_spline && series->within_freedom > 0 &&
        start.bandwidth[0] < 1.0 / 64) {
        start.bandwidth[0] *= 2;
        start.gamma *= 8;
    }
    return start;
}

static lissom_status estimate(const lsm_job *job, const lsm_frame *frame, const lsm_recipe *curve,
                              bool declared, lsm_series *self)
{
    static const double grid[] = {-1.5, -0.9, -0.4, 0, 0.4, 0.9, 1.5, 2.3};
    enum { COUNT = sizeof grid / sizeof grid[0], ZERO = 3 };
    lissom_status status = LISSOM_OK;
    const lsm_setting start = start_from(curve, self);
    search work = {.frame = frame, .series = self, .spec = &curve->spec, .declared = declared};
    lsm_trial trials[COUNT];
    double between = 0;
    int best = ZERO;
    bool settled = false;

    /* A wiggly curve and a high rho are rival readings, so the search goes on over a rise. */
    for (int way = 1; way >= -1; way -= 2) {
        work.fit.setting = start;
        for (int k = way > 0 ? ZERO : ZERO - 1; k >= 0 && k < COUNT; k += way) {
            trials[k].at = grid[k];
            LSM_TRY(score_rho(job, &work, grid[k], &trials[k].value));
            between = k == ZERO ? work.fit.penalised : between;
            best = trials[k].value < trials[best].value ? k : best;
            if (trials[k].value > trials[best].value + 15) {
                break;
            }
        }
    }
    lsm_trial found = trials[best];
    self->scale_evidence = self->evidence = lsm_series_scale_evidence(self, between);
    /* Most noise is independent: where the parabola promises next to nothing, that settles it. */
    if (!declared && best == ZERO && self->scale_evidence < 1) {
        const double up = trials[ZERO + 1].value - found.value,
                     down = trials[ZERO - 1].value - found.value;
        settled = lsm_square(up - down) < 8 * 3 * (up + down);
        found.at = settled ? grid[ZERO + 1] * (down - up) / (2 * (up + down)) : 0;
    }
    if (!settled && best > 0 && best < COUNT - 1) {
        work.fit.setting = start;
        LSM_TRY(lsm_minimise_bracket(job, score_rho, &work, trials + best - 1, 0.1, &found));
    }
    self->tally.grain.rho = tanh(found.at);
    self->variance = work.best.penalised / ((double)self->tally.points.count - 1);
    self->df = work.best.df;
    self->score = work.best.score;
    self->long_run = self->variance * exp(2 * found.at);
    self->evidence += trials[ZERO].value - found.value;
out:
    return status;
}

/*
 * Noise that is partly white, or that has a long memory, holds more at low frequencies than its
 * first lag tells. Runs of points are nearer to AR(1), and are taken when they show clearly more.
 */
lissom_status lsm_series_estimate(const lsm_job *job, const lsm_frame *frame,
                                  const lsm_recipe *curves, size_t count, bool declared,
                                  lsm_series *self)
{
    lissom_status status = LISSOM_OK;
    const lsm_recipe *curve = curves;
    lsm_series runs = {0};

    for (size_t k = 0; k < count; k++) {
        lsm_series own = *self;
        LSM_TRY(estimate(job, frame, &curves[k], declared, &own));
        if (k == 0 || own.score < self->score) {
            *self = own;
            curve = &curves[k];
        }
    }
    runs = *self;
    runs.tally = lsm_tally_start(frame->inputs, self->tally.grain);
    while (frame->inputs == 1 && self->tally.grain.rho > 0 && (declared || self->evidence > 4)) {
        const lsm_tally *last = runs.tally.points.count > 0 ? &runs.tally : &self->tally;
        lsm_tally merged;
        if (last->points.count < RUN * FEWEST_RUNS) {
            break;
        }
        LSM_TRY(lsm_tally_thin(job, last, SIZE_MAX, &merged));
        lsm_tally_free(&runs.tally);
        runs.tally = merged;
        lsm_series_merge(&runs, lsm_pieces(merged.points.count, RUN));
        LSM_TRY(estimate(job, frame, curve, false, &runs));
        /* A curve that interpolates these runs leaves no noise to be seen in longer ones. */
        if (runs.df > 0.9 * (double)runs.tally.points.count) {
            break;
        }
        const double error =
            sqrt(4 * exp(2 * atanh(runs.tally.grain.rho)) / (double)runs.tally.points.count);
        /* A run's mean cannot vary more than its points do, unless the curve was taken for noise.
         */
        const double length = (double)self->tally.points.count / (double)runs.tally.points.count;
        if (log(runs.long_run / self->long_run) > 0.15 + error &&
            runs.variance < 1.2 * length * self->variance) {
            const double evidence = fmax(self->evidence, runs.evidence);
            lsm_tally_free(&self->tally);
            *self = runs;
            self->evidence = evidence;
            runs.tally = lsm_tally_start(frame->inputs, self->tally.grain);
        }
    }
out:
    lsm_tally_free(&runs.tally);
    return status;
}
