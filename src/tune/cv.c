/*
 * v-fold cross-validation: the mean loss of each fold's rows under the fit to all the others. In
 * its robust form each training part is reweighted on its own, and held-out errors are not.
 */
#include "base/vector.h"
#include "reweight/weigher.h"
#include "tune/folds.h"
#include "tune/loss.h"
#include "tune/tune.h"

/* The stores of up to this many folds are kept from one score to the next. */
enum { KEPT_FOLDS = 32 };

/* Rounds of reweighting: at the start of a search, at each of its settings, and for the report. */
enum { START_ROUNDS = 4, SEARCH_ROUNDS = 2, FINAL_ROUNDS = 100 };

/* In robust scales: a round that moves the fit less than this is the last. */
static const double ROUGHLY = 0.02, CLOSELY = 1e-3;

typedef struct fold {
    lsm_split split;
    lsm_reweighted start; /* in the robust form; `training` then has its weights */
    lsm_store *training, *held_out;
} fold;

typedef struct validation {
    lsm_pool pool;
    lsm_folds folds;
    size_t kept_count;
    fold *kept;
} validation;

/* A setting that gives no fit is no failure: it has no score. */
static lissom_status reweigh(const lsm_job *job, const lsm_scoring *scoring, const fold *own,
                             const lsm_setting *setting, size_t rounds, lsm_reweighted *robust)
{
    const lissom_status status =
        lsm_reweigh(job, &own->split.training, &(lsm_recipe){*scoring->spec, *setting},
                    scoring->final ? LSM_EXACT : LSM_FOR_TUNING, rounds,
                    scoring->final ? CLOSELY : ROUGHLY, robust);
    return status == LISSOM_ERROR_NUMERIC ? LISSOM_OK : status;
}

static lissom_status open_fold(const lsm_job *job, const lsm_scoring *scoring, size_t index,
                               fold *self)
{
    lissom_status status = LISSOM_OK;
    const lsm_folds *folds = &((const validation *)scoring->prepared)->folds;
    lsm_folds_split(folds, index, &self->split);
    lsm_sample training = self->split.training;
    if (scoring->criterion->reweighs) {
        self->start.weigher = *scoring->weigher;
        if (scoring->start != NULL) {
            LSM_TRY(reweigh(job, scoring, self, scoring->start, START_ROUNDS, &self->start));
        }
        training = lsm_sample_adjusted(&self->split.training, lsm_weigh, &self->start.weigher);
    }
    LSM_TRY(lsm_store_create(job, &training, &self->training));
    LSM_TRY(lsm_store_create(job, &self->split.held_out, &self->held_out));
out:
    return status;
}

static void close_fold(fold *self)
{
    lsm_store_free(self->training);
    lsm_store_free(self->held_out);
    lsm_reweighted_free(&self->start);
}

static lissom_status keep_fold(const lsm_job *job, void *context, size_t index)
{
    const lsm_scoring *scoring = context;
    return open_fold(job, scoring, index, &((const validation *)scoring->prepared)->kept[index]);
}

static lissom_status prepare(const lsm_job *job, lsm_scoring *scoring)
{
    lissom_status status = LISSOM_OK;
    validation *self = LSM_NEW_OWNER(validation);

    if (self == NULL) {
        return lsm_fail_memory(job->error);
    }
    scoring->prepared = self;
    LSM_TRY(lsm_folds_deal(job, scoring->store, scoring->folds, scoring->seed, &self->folds));
    self->kept = LSM_NEW(&self->pool, fold, lsm_min(self->folds.count, KEPT_FOLDS));
    LSM_TRY(lsm_pool_check(&self->pool, job));
    self->kept_count = lsm_min(self->folds.count, KEPT_FOLDS);
    LSM_TRY(lsm_job_for(job, self->kept_count, keep_fold, scoring));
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

/*
 * The fit to a fold's training part, which `made` owns; NULL if there is none. A search among many
 * rows keeps the weights that the part had at its start, and so makes no pass over it.
 */
static lissom_status train(const lsm_job *job, const trial *self, const fold *own,
                           lsm_reweighted *made, const lsm_fit **fit)
{
    lissom_status status = LISSOM_OK;
    const lsm_scoring *scoring = self->scoring;

    if (scoring->criterion->reweighs && (scoring->final || own->split.all.rows <= LSM_FEW_ROWS)) {
        made->weigher = own->start.weigher;
        LSM_TRY(reweigh(job, scoring, own, self->setting,
                        scoring->final ? FINAL_ROUNDS : SEARCH_ROUNDS, made));
        *fit = made->fitted.fit;
        goto out;
    }
    LSM_TRY(scoring->spec->smoother->open(job, scoring->spec, own->training, self->setting,
                                          scoring->final ? LSM_EXACT : LSM_FOR_TUNING,
                                          &made->fitted.fit));
    if (isfinite(made->fitted.fit->rss)) {
        LSM_TRY(made->fitted.fit->methods->finish(job, made->fitted.fit));
        *fit = made->fitted.fit;
    }
out:
    return status;
}

static lissom_status score_fold(const lsm_job *job, void *context, size_t index)
{
    lissom_status status = LISSOM_OK;
    const trial *self = context;
    const lsm_scoring *scoring = self->scoring;
    const validation *shared = scoring->prepared;
    fold passing = {0};
    const fold *own = index < shared->kept_count ? &shared->kept[index] : &passing;
    const lsm_summary *held_out = NULL;
    lsm_reweighted made = {0};
    const lsm_fit *fit = NULL;
    lsm_pool pool = {0};

    if (shared->folds.first[index] == shared->folds.first[index + 1]) {
        return LISSOM_OK;
    }
    if (own == &passing) {
        LSM_TRY(open_fold(job, scoring, index, &passing));
    }
    self->losses[index] = INFINITY;
    LSM_TRY(train(job, self, own, &made, &fit));
    if (fit == NULL) {
        goto out;
    }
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
    lsm_reweighted_free(&made);
    close_fold(&passing);
    lsm_pool_free(&pool);
    return status;
}

/* In losses of a usual error: on a log scale, one wild row would hide every difference. */
static double robust_deviance(const lsm_scoring *scoring, double total)
{
    const lsm_loss *loss = scoring->loss;
    const double square = lsm_square(scoring->weigher->robust.scale);
    return 2 / loss->power * total / loss->sum(1, &square, scoring->corner);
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
    *score = scoring->criterion->reweighs && !scoring->final
                 ? robust_deviance(scoring, total)
                 : lsm_loss_score(scoring, rows, total / rows);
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

static lissom_status check_loss(const lsm_job *job, lsm_scoring *scoring)
{
    return lsm_loss_is_square(scoring)
               ? lsm_fail(job->error, LISSOM_ERROR_USAGE,
                          "option 'loss': robust-cv takes mae or huber, not mse")
               : LISSOM_OK;
}

static lissom_status take_corner(const lsm_job *job, lsm_scoring *scoring)
{
    (void)job;
    scoring->corner = scoring->loss->corner * scoring->weigher->robust.scale;
    return LISSOM_OK;
}

/* The smoother's own criterion on pseudo-responses, whose gamma is ours times the mean of psi'. */
static lissom_status start_robustly(const lsm_job *job, const lsm_tuning *tuning,
                                    lsm_candidate *best)
{
    lissom_status status = LISSOM_OK;
    const lsm_weigher *weigher = tuning->scoring.weigher;
    const lsm_sample pseudo =
        lsm_sample_adjusted(lsm_store_sample(tuning->scoring.store), lsm_pseudo, weigher);
    const double given = best->setting.gamma, slope = weigher->robust.mean_slope;
    lsm_tuning first = *tuning;

    first.anneal = false;
    first.scoring = (lsm_scoring){
        .criterion = lsm_criterion_find(tuning->spec->smoother->criterion), .spec = tuning->spec};
    best->setting.gamma *= slope;
    LSM_TRY(lsm_store_create(job, &pseudo, &first.scoring.store));
    LSM_TRY(lsm_tune(job, &first, best));
    best->setting.gamma = tuning->tune_gamma ? best->setting.gamma / slope : given;
out:
    lsm_store_free(first.scoring.store);
    return status;
}

const lsm_criterion lsm_robust_cv = {.name = "robust-cv",
                                     .title = "robust cross-validation",
                                     .reweighs = true,
                                     .refits = true,
                                     .takes_folds = true,
                                     .default_loss = "mae",
                                     .request = check_loss,
                                     .adapt = take_corner,
                                     .start = start_robustly,
                                     .prepare = prepare,
                                     .release = release,
                                     .score = cv_score,
                                     .value = lsm_loss_value};
