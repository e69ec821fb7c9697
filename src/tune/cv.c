/* v-fold cross-validation: the mean loss of each fold's rows under the fit to all the others. */
#include "base/vector.h"
#include "tune/folds.h"
#include "tune/loss.h"

/* The stores of up to this many folds are kept from one score to the next. */
enum { KEPT_FOLDS = 32 };

typedef struct fold {
    lsm_split split;
    lsm_store *training, *held_out;
} fold;

typedef struct validation {
    lsm_pool pool;
    lsm_folds folds;
    size_t kept_count;
    fold *kept;
} validation;

static lissom_status open_fold(const lsm_job *job, const lsm_folds *folds, size_t index, fold *self)
{
    lissom_status status = LISSOM_OK;
    lsm_folds_split(folds, index, &self->split);
    LSM_TRY(lsm_store_create(job, &self->split.training, &self->training));
    LSM_TRY(lsm_store_create(job, &self->split.held_out, &self->held_out));
out:
    return status;
}

static void close_fold(fold *self)
{
    lsm_store_free(self->training);
    lsm_store_free(self->held_out);
}

static lissom_status keep_fold(const lsm_job *job, void *context, size_t index)
{
    const validation *self = context;
    return open_fold(job, &self->folds, index, &self->kept[index]);
}

static lissom_status prepare(const lsm_job *job, lsm_scoring *scoring)
{
    lissom_status status = LISSOM_OK;
    lsm_pool pool = {0};
    validation *self = LSM_NEW(&pool, validation, 1);

    if (self == NULL) {
        return lsm_fail_memory(job->error);
    }
    self->pool = pool;
    scoring->prepared = self;
    LSM_TRY(lsm_folds_deal(job, scoring->store, scoring->folds, scoring->seed, &self->folds));
    self->kept = LSM_NEW(&self->pool, fold, lsm_min(self->folds.count, KEPT_FOLDS));
    LSM_TRY(lsm_pool_check(&self->pool, job));
    self->kept_count = lsm_min(self->folds.count, KEPT_FOLDS);
    LSM_TRY(lsm_job_for(job, self->kept_count, keep_fold, self));
out:
    return status;
}

static void release(void *prepared)
{
    validation *self = prepared;
    for (size_t i = 0; i < self->kept_count; i++) {
        close_fold(&self->kept[i]);
    }
    lsm_folds_free(&self->folds);
    lsm_pool_free_owner(&self->pool);
}

/* A summary of the held-out rows that is as fine as the one which the fit needed. */
static lissom_status summarise_held_out(const lsm_job *job, const lsm_scoring *scoring,
                                        const lsm_fit *fit, lsm_store *store,
                                        const lsm_summary **summary)
{
    const lsm_tally *tally = fit->summary->tally;
    const lsm_summary *exact = lsm_store_exact(store);
    double width[LISSOM_MAX_INPUTS];

    *summary = exact;
    if (exact != NULL && (scoring->final || tally->grain.form == LSM_DISTINCT ||
                          exact->points <= fit->summary->nodes.rows)) {
        return LISSOM_OK;
    }
    for (size_t j = 0; j < tally->inputs; j++) {
        width[j] = tally->grain.form == LSM_DISTINCT ? fit->setting.bandwidth[j] / 4
                   : tally->grain.form == LSM_AXES   ? exp2(-lsm_axes_cut(&tally->axes, j)->level)
                                                     : ldexp(1, -tally->grain.level[j]);
    }
    if (fit->additive) {
        return lsm_store_axes(job, store, width, summary);
    }
    return tally->grain.form == LSM_BINS ? lsm_store_points(job, store, width, summary)
                                         : lsm_store_summary(job, store, width, summary);
}

typedef struct trial {
    const lsm_scoring *scoring;
    const lsm_setting *setting;
    double *losses; /* of each fold */
} trial;

static lissom_status score_fold(const lsm_job *job, void *context, size_t index)
{
    lissom_status status = LISSOM_OK;
    const trial *self = context;
    const lsm_scoring *scoring = self->scoring;
    const validation *shared = scoring->prepared;
    fold passing = {0};
    const fold *own = index < shared->kept_count ? &shared->kept[index] : &passing;
    const lsm_summary *held_out = NULL;
    lsm_fit *fit = NULL;
    lsm_pool pool = {0};

    if (shared->folds.first[index] == shared->folds.first[index + 1]) {
        return LISSOM_OK;
    }
    if (own == &passing) {
        LSM_TRY(open_fold(job, &shared->folds, index, &passing));
    }
    self->losses[index] = INFINITY;
    LSM_TRY(scoring->spec->smoother->open(job, scoring->spec, own->training, self->setting,
                                          scoring->final ? LSM_EXACT : LSM_FOR_TUNING, &fit));
    if (!isfinite(fit->rss)) {
        goto out;
    }
    LSM_TRY(fit->methods->finish(job, fit));
    LSM_TRY(summarise_held_out(job, scoring, fit, own->held_out, &held_out));
    const lsm_matrix fitted = lsm_matrix_new(&pool, held_out->nodes.rows, 1);
    LSM_TRY(lsm_pool_check(&pool, job));
    LSM_TRY(lsm_fit_values(job, fit, held_out->nodes, LSM_NO_SLOPE, fitted.values));
    /* A row that the other folds do not reach is predicted by the mean. */
    for (size_t i = 0; i < fitted.rows; i++) {
        fitted.values[i] = isnan(fitted.values[i]) ? 0 : fitted.values[i];
    }
    LSM_TRY(lsm_loss_total(job, scoring, own->held_out, held_out, fitted, &self->losses[index]));
out:
    lsm_fit_close(fit);
    close_fold(&passing);
    lsm_pool_free(&pool);
    return status;
}

static lissom_status cv_score(const lsm_job *job, const lsm_scoring *scoring, lsm_fit *fit,
                              double *score)
{
    lissom_status status = LISSOM_OK;
    const lsm_folds *folds = &((const validation *)scoring->prepared)->folds;
    const double rows = (double)folds->rows.rows;
    lsm_pool pool = {0};
    trial work = {scoring, &fit->setting, LSM_NEW(&pool, double, folds->count)};
    double total = 0;

    LSM_TRY(lsm_pool_check(&pool, job));
    LSM_TRY(lsm_job_for(job, folds->count, score_fold, &work));
    for (size_t i = 0; i < folds->count; i++) {
        total += work.losses[i];
    }
    *score = lsm_loss_score(scoring, rows, total / rows);
out:
    lsm_pool_free(&pool);
    return status;
}

const lsm_criterion lsm_cv = {.name = "cv",
                              .title = "v-fold cross-validation",
                              .refits = true,
                              .takes_folds = true,
                              .default_loss = "mse",
                              .prepare = prepare,
                              .release = release,
                              .score = cv_score,
                              .value = lsm_loss_value};
