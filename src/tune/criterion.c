/* The table of criteria, and those that need no further fit. */
#include "tune/criterion.h"

#include "base/vector.h"
#include "tune/loss.h"
#include "tune/serial.h"

#include <string.h>

static const lsm_criterion *const criteria[] = {&lsm_reml,      &lsm_gcv,       &lsm_aicc,
                                                &lsm_loo,       &lsm_cv,        &lsm_direct_plugin,
                                                &lsm_serial_cp, &lsm_robust_cv, &lsm_block_cv};

/*
 * Past this gamma times the rows, the system starts to lose digits. A search pays a small toll to
 * go there, so that it does so for data with next to no noise, and not for a sliver of score.
 */
static const double WELL_CONDITIONED = 1e9;

const lsm_criterion *lsm_criterion_find(const char *name)
{
    for (size_t i = 0; i < sizeof criteria / sizeof criteria[0]; i++) {
        if (strcmp(criteria[i]->name, name) == 0) {
            return criteria[i];
        }
    }
    return NULL;
}

lissom_status lsm_scoring_begin(const lsm_job *job, const lsm_scoring *given, lsm_scoring *ready)
{
    *ready = *given;
    return given->prepared == NULL && given->criterion->prepare != NULL
               ? given->criterion->prepare(job, ready)
               : LISSOM_OK;
}

void lsm_scoring_end(const lsm_scoring *given, lsm_scoring *ready)
{
    if (given->prepared == NULL && ready->prepared != NULL) {
        given->criterion->release(ready->prepared);
    }
}

lissom_status lsm_score(const lsm_job *job, const lsm_scoring *scoring, lsm_fit *fit, double *score)
{
    lissom_status status = LISSOM_OK;
    lsm_scoring ready;

    *score = INFINITY;
    if (!isfinite(fit->rss)) {
        return LISSOM_OK;
    }
    LSM_TRY(lsm_scoring_begin(job, scoring, &ready));
    LSM_TRY(scoring->criterion->score(job, &ready, fit, score));
    if (!scoring->final && fit->setting.gamma * fit->summary->rows > WELL_CONDITIONED) {
        *score += lsm_square(log10(fit->setting.gamma * fit->summary->rows / WELL_CONDITIONED));
    }
    *score = isnan(*score) ? INFINITY : *score;
out:
    lsm_scoring_end(scoring, &ready);
    return status;
}

double lsm_log_square_unit(const lsm_scoring *scoring)
{
    const lsm_frame *frame = lsm_store_frame(scoring->store);
    return 2 * log(frame->unit) + log(frame->weight_unit);
}

/* Minus twice the log likelihood, with the intercept and the noise's scale taken out. */
static lissom_status reml_score(const lsm_job *job, const lsm_scoring *scoring, lsm_fit *fit,
                                double *score)
{
    const double freedom = fit->summary->rows - 1;
    (void)job;
    *score = freedom * log(fit->penalised / freedom + LSM_TINY_LOSS) + fit->log_det;
    /* A narrow kernel can pass for the noise itself. A search takes that reading only on evidence.
     */
    if (!scoring->final) {
        *score += 30 * lsm_square(fmax(0, fit->df / fit->summary->rows - 0.5));
    }
    return LISSOM_OK;
}

static double reml_value(const lsm_scoring *scoring, double score)
{
    const lsm_frame *frame = lsm_store_frame(scoring->store);
    return score + (double)(frame->rows - 1) * (1 + log(2 * M_PI) + lsm_log_square_unit(scoring));
}

const lsm_criterion lsm_reml = {.name = "reml",
                                .title = "REML",
                                .needs_prior = true,
                                .steady = true,
                                .score = reml_score,
                                .value = reml_value};

static double gcv_of(const lsm_scoring *scoring, double rows, double total, double df)
{
    const double left = 1 - df / rows;
    /* Near interpolation the ratio has a false minimum, and then is rounding over rounding. */
    return left > (scoring->final ? 1e-4 : 0.1)
               ? lsm_loss_score(scoring, rows, total / rows / (left * left))
               : INFINITY;
}

static lissom_status gcv_score(const lsm_job *job, const lsm_scoring *scoring, lsm_fit *fit,
                               double *score)
{
    lissom_status status = LISSOM_OK;
    double total = fit->rss;

    if (!lsm_loss_is_square(scoring)) {
        LSM_TRY(lsm_loss_of_fit(job, scoring, fit, false, &total));
    }
    *score = gcv_of(scoring, fit->summary->rows, total, fit->df);
out:
    return status;
}

const lsm_criterion lsm_gcv = {.name = "gcv",
                               .title = "generalised cross-validation",
                               .default_loss = "mse",
                               .score = gcv_score,
                               .least = gcv_of,
                               .value = lsm_loss_value};

/* The mean loss of e / (1 - L_ii), which needs no refit. */
static lissom_status loo_score(const lsm_job *job, const lsm_scoring *scoring, lsm_fit *fit,
                               double *score)
{
    double total = INFINITY;
    const lissom_status status = lsm_loss_of_fit(job, scoring, fit, true, &total);
    *score = lsm_loss_score(scoring, fit->summary->rows, total / fit->summary->rows);
    return status;
}

static double loo_least(const lsm_scoring *scoring, double rows, double rss, double df)
{
    (void)df;
    return lsm_loss_score(scoring, rows, rss / rows);
}

const lsm_criterion lsm_loo = {.name = "loo",
                               .title = "leave-one-out cross-validation",
                               .default_loss = "mse",
                               .score = loo_score,
                               .least = loo_least,
                               .value = lsm_loss_value};

/* The corrected Akaike criterion of Hurvich, Simonoff and Tsai (1998). */
static double aicc_of(const lsm_scoring *scoring, double rows, double rss, double df)
{
    const double left = rows - df - 2;
    return left > 0 ? lsm_loss_score(scoring, rows, rss / rows) + rows * (1 + 2 * (df + 1) / left)
                    : INFINITY;
}

static lissom_status aicc_score(const lsm_job *job, const lsm_scoring *scoring, lsm_fit *fit,
                                double *score)
{
    (void)job;
    *score = aicc_of(scoring, fit->summary->rows, fit->rss, fit->df);
    return LISSOM_OK;
}

static double aicc_value(const lsm_scoring *scoring, double score)
{
    const lsm_frame *frame = lsm_store_frame(scoring->store);
    return score / (double)frame->rows + lsm_log_square_unit(scoring);
}

const lsm_criterion lsm_aicc = {.name = "aicc",
                                .title = "corrected AIC",
                                .score = aicc_score,
                                .least = aicc_of,
                                .value = aicc_value};
