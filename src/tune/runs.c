#include "tune/runs.h"

#include "base/vector.h"
#include "tune/loss.h"

enum { RUNS = 4096, SHORTEST_RUN = 8, FEWEST_BLOCKS = 512, PARTS = 3 };

/* A point, and its block's mean, are each the parts (y - level, 1, x - middle). */
typedef struct lsm_run {
    double level, groups, block_weight;
    double mixed[PARTS][PARTS], blocks[PARTS][PARTS]; /* sums of w point block', w block block' */
} run;

/* The sums of w, w x and w y over a block, as it moves along the points. */
typedef struct window {
    lsm_stretch held;
    double weight, x, y;
} window;

static void move_to(const lsm_blocks *blocks, size_t group, window *self)
{
    const lsm_stretch block = lsm_blocks_around(blocks, group, blocks->lag);
    while (self->held.end < block.end || self->held.first < block.first) {
        const bool enters = self->held.end < block.end;
        const size_t i = enters ? self->held.end++ : self->held.first++;
        const double w = enters ? blocks->weight[i] : -blocks->weight[i];
        self->weight += w;
        self->x += w * blocks->points->nodes.values[i];
        self->y += w * blocks->mean[i];
    }
}

/* With one input a group is a point. Gives the run's middle. */
static double sum_run(const lsm_blocks *blocks, size_t first, size_t end, window *block, run *self)
{
    const double *x = blocks->points->nodes.values, middle = x[(first + end) / 2];

    self->level = blocks->mean[(first + end) / 2];
    self->groups = (double)(end - first);
    for (size_t i = first; i < end; i++) {
        move_to(blocks, i, block);
        const double point[PARTS] = {blocks->mean[i] - self->level, 1, x[i] - middle};
        const double mean[PARTS] = {block->y / block->weight - self->level, 1,
                                    block->x / block->weight - middle};
        self->block_weight += block->weight / self->groups;
        for (size_t a = 0; a < PARTS; a++) {
            for (size_t b = 0; b < PARTS; b++) {
                self->mixed[a][b] += blocks->weight[i] * point[a] * mean[b];
                self->blocks[a][b] += blocks->weight[i] * mean[a] * mean[b];
            }
        }
    }
    return middle;
}

lissom_status lsm_runs_gather(const lsm_job *job, lsm_pool *pool, const lsm_blocks *blocks,
                              lsm_runs *self)
{
    lissom_status status = LISSOM_OK;
    const size_t groups = blocks->groups;
    window block = {0};

    if (blocks->points->nodes.columns > 1 || groups <= (size_t)SHORTEST_RUN * RUNS ||
        (2 * blocks->lag + 1) * FEWEST_BLOCKS > groups) {
        return LISSOM_OK;
    }
    self->x = lsm_matrix_new(pool, RUNS, 1);
    self->sums = LSM_NEW(pool, run, RUNS);
    self->groups = (double)groups;
    LSM_TRY(lsm_pool_check(pool, job));
    for (size_t k = 0; k < RUNS; k++) {
        self->x.values[k] =
            sum_run(blocks, k * groups / RUNS, (k + 1) * groups / RUNS, &block, &self->sums[k]);
    }
out:
    return status;
}

lissom_status lsm_runs_total(const lsm_job *job, const lsm_runs *self, lsm_fit *fit, double *total)
{
    lissom_status status = LISSOM_OK;
    lsm_pool pool = {0};
    const lsm_matrix at_middles = lsm_matrix_new(&pool, RUNS, 2);
    double freedom = 0;

    LSM_TRY(lsm_pool_check(&pool, job));
    LSM_TRY(lsm_fit_at_points(job, fit, self->x, at_middles));
    const double *x = self->x.values, *fitted = at_middles.values;
    double *gain = lsm_column(at_middles, 1);
    for (size_t k = 0; k < RUNS; k++) {
        gain[k] *= self->sums[k].block_weight;
        freedom += gain[k] * self->sums[k].groups;
    }
    lsm_blocks_gains(RUNS, gain);
    *total = freedom > LSM_MOST_FREEDOM * self->groups ? INFINITY : fit->rss;
    for (size_t k = 0; k < RUNS; k++) {
        const run *own = &self->sums[k];
        const size_t before = k - (k > 0), after = k + (k + 1 < RUNS);
        const double slope = (fitted[after] - fitted[before]) / (x[after] - x[before]);
        const double residual[PARTS] = {1, own->level - fitted[k], -slope};
        for (size_t a = 0; a < PARTS; a++) {
            for (size_t b = 0; b < PARTS; b++) {
                *total += residual[a] * residual[b] * gain[k] *
                          (2 * own->mixed[a][b] + gain[k] * own->blocks[a][b]);
            }
        }
    }
out:
    lsm_pool_free(&pool);
    return status;
}
