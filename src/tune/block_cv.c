/* Leave-(2l+1)-out cross-validation (Chu and Marron, 1991), for correlated errors. */
#include "base/vector.h"
#include "tune/blocks.h"
#include "tune/loss.h"
#include "tune/runs.h"
#include "tune/tune.h"

/* The most multiplications that the exact form may take: in a scan, in a simplex, and once. */
static const double FOR_SCAN = 1e6, FOR_SIMPLEX = 1e8, FOR_REPORT = 2e10;

/* Of a row of the smoother, for each point. */
static const double ROW_COST = 16;

typedef struct validation {
    lsm_pool pool;
    lsm_blocks blocks;
    lsm_runs runs;
} validation;

static lissom_status adapt(const lsm_job *job, lsm_scoring *scoring)
{
    lissom_status status = LISSOM_OK;
    validation *self = scoring->prepared;

    if (!scoring->lag_is_given) {
        LSM_TRY(lsm_blocks_find_lag(job, &self->blocks, scoring, &scoring->lag));
    } else if (2 * scoring->lag + 1 >= self->blocks.groups) {
        LSM_TRY(
            lsm_fail(job->error, LISSOM_ERROR_USAGE,
                     "option 'lag': blocks of %zu leave none of the %zu distinct values of '%s'",
                     2 * scoring->lag + 1, self->blocks.groups,
                     lsm_store_frame(scoring->store)->input[0].name));
    }
    self->blocks.lag = scoring->lag;
    LSM_TRY(lsm_runs_gather(job, &self->pool, &self->blocks, &self->runs));
out:
    return status;
}

static lissom_status prepare(const lsm_job *job, lsm_scoring *scoring)
{
    lissom_status status = LISSOM_OK;
    validation *self = LSM_NEW_OWNER(validation);

    if (self == NULL) {
        return lsm_fail_memory(job->error);
    }
    scoring->prepared = self;
    LSM_TRY(lsm_blocks_gather(job, &self->pool, scoring->store, &self->blocks));
    /* A search may start on a share of the rows, where a block holds fewer of them. */
    const double share = self->blocks.points->rows / (double)lsm_store_frame(scoring->store)->rows;
    const bool thinned = lsm_store_sample(scoring->store) == NULL;
    self->blocks.lag = thinned ? (size_t)ceil(share * (double)scoring->lag) : scoring->lag;
out:
    return status;
}

static void release(void *prepared)
{
    validation *self = prepared;
    lsm_blocks_free(&self->blocks);
    lsm_pool_free_owner(&self->pool);
}

static bool can_be_exact(const lsm_blocks *blocks, double budget)
{
    const double points = (double)blocks->points->points;
    return points <= LSM_EXACT_POINTS &&
           ROW_COST * points * points + (double)blocks->groups *
                                            pow((double)lsm_blocks_widest(blocks, blocks->lag), 3) /
                                            3 <=
               budget;
}

static lissom_status score_within(const lsm_job *job, const lsm_scoring *scoring, lsm_fit *fit,
                                  double budget, double *score)
{
    lissom_status status = LISSOM_OK;
    const validation *self = scoring->prepared;
    const lsm_blocks *blocks = &self->blocks;
    const double rows = blocks->points->rows;
    lsm_pool pool = {0};
    double total = 0;

    if (self->runs.x.rows > 0 && !scoring->final && lsm_loss_is_square(scoring)) {
        LSM_TRY(lsm_runs_total(job, &self->runs, fit, &total));
    } else {
        const lsm_matrix values = lsm_matrix_new(&pool, blocks->points->points, 1);
        LSM_TRY(lsm_pool_check(&pool, job));
        LSM_TRY(can_be_exact(blocks, budget)
                    ? lsm_blocks_predict(job, blocks, scoring, fit, values.values)
                    : lsm_blocks_predict_running(job, blocks, fit, values.values));
        LSM_TRY(lsm_loss_total(job, scoring, scoring->store, blocks->points, values, &total));
    }
    *score = lsm_loss_score(scoring, rows, total / rows);
out:
    lsm_pool_free(&pool);
    return status;
}

static lissom_status scan_score(const lsm_job *job, const lsm_scoring *scoring, lsm_fit *fit,
                                double *score)
{
    return score_within(job, scoring, fit, FOR_SCAN, score);
}

static lissom_status block_score(const lsm_job *job, const lsm_scoring *scoring, lsm_fit *fit,
                                 double *score)
{
    return score_within(job, scoring, fit, scoring->final ? FOR_REPORT : FOR_SIMPLEX, score);
}

/* The whole search by a cheaper form: coarser, and by squares, where the rows are many. */
static lissom_status start(const lsm_job *job, const lsm_tuning *tuning, lsm_candidate *best)
{
    const bool many = lsm_store_frame(tuning->scoring.store)->rows > LSM_FEW_ROWS;
    const lsm_criterion cheaper = {.title = lsm_block_cv.title,
                                   .steady = many,
                                   .takes_lag = true,
                                   .prepare = prepare,
                                   .release = release,
                                   .score = scan_score,
                                   .least = lsm_loo.least};
    lsm_tuning first = *tuning;

    first.scoring.criterion = &cheaper;
    first.scoring.loss = many ? NULL : tuning->scoring.loss;
    first.anneal = false;
    return lsm_tune(job, &first, best);
}

const lsm_criterion lsm_block_cv = {.name = "block-cv",
                                    .title = "block cross-validation",
                                    .takes_lag = true,
                                    .default_loss = "mse",
                                    .adapt = adapt,
                                    .start = start,
                                    .prepare = prepare,
                                    .release = release,
                                    .score = block_score,
                                    .value = lsm_loss_value};
