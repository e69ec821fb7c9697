/*
 * The search of a local smoother in several inputs, on bins in place of many rows.
 *
 * The trend within a bin counts as residual, so only scores on the same bins compare. A search
 * therefore keeps its bins, and is made again on finer ones if it ends too near their width.
 */
#include "base/vector.h"
#include "tune/loss.h"
#include "tune/tune.h"

enum { MOST_ROUNDS = 16, MANY_ROWS = 200000 };

/* A bandwidth goes by the sixth root of the noise's variance, or less. */
static const double CLOSE_SHARE = 0.85;

bool lsm_bins_serve(const lsm_tuning *tuning)
{
    const lsm_store *store = tuning->scoring.store;
    const lsm_criterion *criterion = tuning->scoring.criterion;
    const size_t inputs = lsm_store_frame(store)->inputs;
    return tuning->spec->smoother->widest_bin != NULL &&
           tuning->spec->smoother->widest_bin(tuning->spec, inputs) > 0 &&
           lsm_store_exact(store) == NULL && lsm_store_sample(store) != NULL &&
           (criterion == &lsm_aicc || criterion == &lsm_gcv || criterion == &lsm_loo) &&
           lsm_loss_is_square(&tuning->scoring);
}

static double widest_bin(const lsm_tuning *tuning, const lsm_candidate *best, size_t j)
{
    const size_t inputs = lsm_store_frame(tuning->scoring.store)->inputs;
    return tuning->spec->smoother->widest_bin(tuning->spec, inputs) * best->setting.bandwidth[j];
}

static bool is_too_wide(const lsm_tuning *tuning, const double *width, const lsm_candidate *best)
{
    bool found = false;
    for (size_t j = 0; j < lsm_store_frame(tuning->scoring.store)->inputs; j++) {
        found = found || width[j] > widest_bin(tuning, best, j);
    }
    return found;
}

/* Where the trend swells the scatter, the search is made again with the noise's share alone. */
static lissom_status tune_on(const lsm_job *job, const lsm_tuning *tuning, const double *width,
                             lsm_candidate *best)
{
    lissom_status status = LISSOM_OK;
    const lsm_frame *frame = lsm_store_frame(tuning->scoring.store);
    lsm_tuning binned = *tuning;
    const lsm_summary *given = NULL;
    lsm_summary bins;
    lsm_pool pool = {0};

    binned.scoring.store = NULL;
    LSM_TRY(lsm_store_points(job, tuning->scoring.store, width, &given));
    bins = *given;
    bins.scatter = LSM_NEW(&pool, double, bins.points);
    LSM_TRY(lsm_pool_check(&pool, job));
    lsm_add_scaled(bins.points, 1, given->scatter, bins.scatter);
    LSM_TRY(lsm_store_single(job, frame, &bins, &binned.scoring.store));
    for (size_t round = 0; round < MOST_ROUNDS; round++) {
        LSM_TRY(lsm_tune(job, &binned, best));
        const double share = lsm_noise_share(&bins, best->rss, best->df);
        if (share > CLOSE_SHARE || is_too_wide(tuning, width, best)) {
            break;
        }
        bins.leftover *= share;
        lsm_scale(bins.points, share, bins.scatter);
    }
out:
    lsm_store_free(binned.scoring.store);
    lsm_pool_free(&pool);
    return status;
}

lissom_status lsm_tune_on_bins(const lsm_job *job, const lsm_tuning *tuning, lsm_candidate *best)
{
    lissom_status status = LISSOM_OK;
    const lsm_frame *frame = lsm_store_frame(tuning->scoring.store);
    const int level =
        frame->inputs == 2 ? 6 + (frame->rows > MANY_ROWS) : 4 + (frame->rows > MANY_ROWS / 4);
    double width[LSM_CELL_INPUTS] = {0};

    /* Bins go by an input's spread, which for an even one is 0.29 of its range. */
    for (size_t j = 0; j < frame->inputs; j++) {
        width[j] = exp2(round(log2(lsm_axis_spread(&frame->input[j]) / 0.29)) - level);
    }
    LSM_TRY(tune_on(job, tuning, width, best));
    for (size_t round = 0; round < MOST_ROUNDS && is_too_wide(tuning, width, best); round++) {
        for (size_t j = 0; j < frame->inputs; j++) {
            const double wanted = widest_bin(tuning, best, j) / 1.25;
            width[j] = lsm_clamp(exp2(floor(log2(wanted))), width[j] / 8, width[j]);
        }
        LSM_TRY(tune_on(job, tuning, width, best));
    }
out:
    return status;
}
