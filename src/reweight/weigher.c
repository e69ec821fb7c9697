#include "reweight/weigher.h"

#include "base/vector.h"
#include "reweight/spread.h"

/* Keeps r finite when most residuals are 0. */
static const double LEAST_SCALE = 1e-9;

/* A weight below this is 0 for every purpose, and would only harm the conditioning. */
static const double NEGLIGIBLE = 1e-14;

/* In scales: how far the guide must be from the fit to overrule it, and where residuals are
 * clipped. */
static const double RUN = 5, CLIP = 3;

/* Each row's centre, and what turns its distance from there into r. */
typedef struct bearings {
    double centre[LSM_BLOCK_ROWS], per_scale[LSM_BLOCK_ROWS];
} bearings;

static lissom_status take_bearings(const lsm_job *job, const lsm_weigher *self,
                                   const lsm_rows_block *block, bearings *found)
{
    lissom_status status = LISSOM_OK;
    const size_t count = block->x.rows;
    const bool runs = self->trusts_runs && self->guide->count > 1;

    lsm_fill(count, 1, found->per_scale);
    if (self->variance != NULL) {
        lsm_variance_at(self->variance, block->x, -0.5, found->per_scale);
    }
    for (size_t i = 0; i < count; i++) {
        found->per_scale[i] *= sqrt(block->w[i]) / self->robust.scale;
    }
    if (self->around != NULL) {
        LSM_TRY(lsm_fitted_at(job, self->around, block->x, found->centre, NULL));
    } else {
        lsm_fill(count, NAN, found->centre);
    }
    for (size_t i = 0; i < count; i++) {
        const double own = found->centre[i], y = block->y[i], per_scale = found->per_scale[i];
        if (isnan(own) || (runs && fabs(y - own) * per_scale > CLIP)) {
            const double guide = lsm_guide_at(self->guide, block->x.values[i]);
            const bool overruled =
                fabs(guide - own) * per_scale > RUN && fabs(y - guide) < fabs(y - own);
            found->centre[i] = isnan(own) || overruled ? guide : own;
        }
    }
out:
    return status;
}

typedef enum treatment { WEIGH, PSEUDO, CLIP_RESIDUAL, STANDARDISE } treatment;

static lissom_status treat(const lsm_job *job, const lsm_weigher *self, treatment how,
                           const lsm_rows_block *block)
{
    bearings at;
    for (size_t i = 0; self->around == NULL && i < block->x.rows; i++) {
        block->w[i] = lsm_clamp(block->w[i], 0, self->guide->most_weight);
    }
    const lissom_status status = take_bearings(job, self, block, &at);
    for (size_t i = 0; status == LISSOM_OK && i < block->x.rows; i++) {
        const double error = block->y[i] - at.centre[i], r = error * at.per_scale[i];
        if (how == STANDARDISE) {
            block->y[i] = r;
        } else if (how == CLIP_RESIDUAL) {
            block->y[i] = at.centre[i] + lsm_clamp(r, -CLIP, CLIP) / at.per_scale[i];
        } else if (how == PSEUDO) {
            block->y[i] = at.centre[i] +
                          error * lsm_robust_weight(&self->robust, r) / self->robust.mean_slope;
        } else {
            const double weight = lsm_robust_weight(&self->robust, r);
            block->w[i] *= weight > NEGLIGIBLE ? weight : 0;
        }
    }
    return status;
}

lissom_status lsm_weigh(const lsm_job *job, const void *weigher, const lsm_rows_block *block)
{
    const lsm_weigher *self = weigher;
    const lissom_status status = treat(job, self, WEIGH, block);
    return status == LISSOM_OK && self->variance != NULL
               ? lsm_weigh_by_variance(job, self->variance, block)
               : status;
}

lissom_status lsm_pseudo(const lsm_job *job, const void *weigher, const lsm_rows_block *block)
{
    return treat(job, weigher, PSEUDO, block);
}

lissom_status lsm_clip(const lsm_job *job, const void *weigher, const lsm_rows_block *block)
{
    return treat(job, weigher, CLIP_RESIDUAL, block);
}

lissom_status lsm_standardise(const lsm_job *job, const void *weigher, const lsm_rows_block *block)
{
    return treat(job, weigher, STANDARDISE, block);
}

const void *lsm_weigher_archive(lsm_archive *archive, const lsm_setup *setup, const void *given)
{
    lsm_weigher *self = lsm_archive_thing(archive, given, sizeof *self);
    lsm_guide *guide = self != NULL ? lsm_archive_thing(archive, self->guide, sizeof *guide) : NULL;
    if (guide == NULL) {
        return NULL;
    }
    lsm_robust_archive(archive, &self->robust);
    self->trusts_runs = lsm_archive_flag(archive, self->trusts_runs);
    if (lsm_archive_flag(archive, self->around != NULL)) {
        self->around = lsm_fitted_archive(archive, setup, self->around);
    }
    if (lsm_archive_flag(archive, self->variance != NULL)) {
        self->variance = lsm_variance_archive(archive, setup, self->variance);
    }
    guide->count = lsm_archive_size(archive, guide->count, 1, SIZE_MAX);
    guide->x = lsm_archive_array(archive, guide->count, guide->x);
    guide->y = lsm_archive_array(archive, guide->count, guide->y);
    lsm_archive_doubles(archive, 1, &guide->most_weight);
    self->guide = guide;
    return self;
}

lissom_status lsm_weigher_measure(const lsm_job *job, const lsm_sample *rows, lsm_weigher *self)
{
    lissom_status status = LISSOM_OK;
    const lsm_sample standard = lsm_sample_adjusted(rows, lsm_standardise, self);
    lsm_robust *robust = &self->robust;
    bool tunes = self->tunes_constant;
    const bool stays = self->keeps_scale && !tunes;
    lsm_spread spread;

    robust->scale = robust->scale > 0 ? robust->scale : 1;
    LSM_TRY(lsm_spread_measure(job, &standard, stays ? robust : NULL, &spread));
    if (!self->keeps_scale) {
        const double deviation = spread.deviation;
        /* A local scale is relative to the quietest rows, and can be far below that of most. */
        const double typical = self->variance != NULL ? sqrt(lsm_variance_mean(self->variance)) : 1;
        const double scale = fmax(fmax(LEAST_SCALE, self->guide->least_scale / typical),
                                  LSM_MAD_TO_SIGMA * deviation * robust->scale);
        /* A small constant would seek the commonest value all the same. */
        if (tunes && scale > LSM_MAD_TO_SIGMA * deviation * robust->scale) {
            robust->constant = robust->function->most;
            tunes = false;
        }
        lsm_scale(spread.count, robust->scale / scale, spread.r);
        robust->scale = scale;
    }
    lsm_robust_calibrate(robust, spread.count, spread.r, spread.times, tunes);
    for (size_t i = 0; !stays && i < spread.count; i++) {
        spread.aside += lsm_robust_weight(robust, spread.r[i]) < LSM_ASIDE ? spread.times[i] : 0;
    }
    self->aside = (size_t)spread.aside;
out:
    lsm_pool_free(&spread.pool);
    return status;
}

/* The most that a new fit differs from the weigher's centre, at a sample of its nodes. */
static lissom_status find_change(const lsm_job *job, const lsm_weigher *weigher,
                                 const lsm_fitted *next, double *change)
{
    lissom_status status = LISSOM_OK;
    const lsm_matrix nodes = next->fit->summary->nodes;
    const size_t count = lsm_min(nodes.rows, LSM_BLOCK_ROWS);
    double before[LSM_BLOCK_ROWS], after[LSM_BLOCK_ROWS];
    size_t chosen[LSM_BLOCK_ROWS];
    lsm_pool pool = {0};
    const lsm_matrix points = lsm_matrix_new(&pool, count, nodes.columns);

    *change = weigher->around == NULL ? INFINITY : 0;
    LSM_TRY(lsm_pool_check(&pool, job));
    if (weigher->around == NULL) {
        goto out;
    }
    for (size_t i = 0; i < count; i++) {
        chosen[i] = i * nodes.rows / count;
    }
    lsm_pick_rows(nodes, chosen, points);
    LSM_TRY(lsm_fitted_at(job, weigher->around, points, before, NULL));
    LSM_TRY(lsm_fitted_at(job, next, points, after, NULL));
    for (size_t i = 0; i < count; i++) {
        *change = fmax(*change, fabs(after[i] - before[i]) / weigher->robust.scale);
    }
out:
    lsm_pool_free(&pool);
    return status;
}

static lissom_status take_round(const lsm_job *job, const lsm_sample *rows,
                                const lsm_recipe *recipe, lsm_accuracy accuracy,
                                lsm_reweighted *self)
{
    lissom_status status = LISSOM_OK;
    const lsm_sample weighed = lsm_sample_adjusted(rows, lsm_weigh, &self->weigher);
    lsm_reweighted next = {0};

    LSM_TRY(lsm_store_create(job, &weighed, &next.store));
    LSM_TRY(lsm_fitted_solve(job, recipe, next.store, accuracy, &next.fitted));
    lsm_store_keep(next.store, &next.fitted.fit->summary, 1);
    LSM_TRY(find_change(job, &self->weigher, &next.fitted, &next.change));

    const lsm_reweighted last = *self;
    next.weigher = last.weigher;
    next.weigher.around = &self->fitted;
    *self = next;
    next = last;
    LSM_TRY(lsm_weigher_measure(job, rows, &self->weigher));
out:
    lsm_reweighted_free(&next);
    return status;
}

lissom_status lsm_reweigh(const lsm_job *job, const lsm_sample *rows, const lsm_recipe *recipe,
                          lsm_accuracy accuracy, size_t rounds, double tolerance,
                          lsm_reweighted *self)
{
    lissom_status status = LISSOM_OK;
    self->change = INFINITY;
    for (size_t round = 0; round < rounds && self->change >= tolerance; round++) {
        LSM_TRY(lsm_job_report(job, "reweighting"));
        LSM_TRY(take_round(job, rows, recipe, accuracy, self));
    }
out:
    return status;
}

void lsm_reweighted_free(lsm_reweighted *self)
{
    lsm_fitted_free(&self->fitted);
    lsm_store_free(self->store);
    self->store = NULL;
}
