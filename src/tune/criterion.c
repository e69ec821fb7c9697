/* The table of criteria, and those that need only a fit's sums. */
#include "tune/criterion.h"

#include "base/vector.h"
#include "tune/serial.h"

#include <string.h>

static const lsm_criterion *const criteria[] = {&lsm_serial_cp, &lsm_reml, &lsm_gcv, &lsm_aicc,
                                                &lsm_loo};

/* Keeps the logarithm of a perfect fit finite. */
static const double TINY = 1e-300;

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

lissom_status lsm_score(const lsm_job *job, const lsm_scoring *scoring, lsm_fit *fit, double *score)
{
    lissom_status status = LISSOM_OK;
    *score = INFINITY;
    if (isfinite(fit->rss)) {
        status = scoring->criterion->score(job, scoring, fit, score);
    }
    if (!scoring->final && fit->setting.gamma * fit->summary->rows > WELL_CONDITIONED) {
        *score += lsm_square(log10(fit->setting.gamma * fit->summary->rows / WELL_CONDITIONED));
    }
    *score = isnan(*score) ? INFINITY : *score;
    return status;
}

/* What turns w e^2 into the user's units. */
static double log_square_unit(const lsm_frame *frame)
{
    return 2 * log(frame->unit) + log(frame->weight_unit);
}

double lsm_loss_score(double rows, double mean_loss)
{
    return rows * log(mean_loss + TINY);
}

double lsm_loss_value(const lsm_scoring *scoring, double score)
{
    const lsm_frame *frame = lsm_store_frame(scoring->store);
    return exp(score / (double)frame->rows + log_square_unit(frame));
}

/* Minus twice the log likelihood, with the intercept and the noise's scale taken out. */
static lissom_status reml_score(const lsm_job *job, const lsm_scoring *scoring, lsm_fit *fit,
                                double *score)
{
    const double freedom = fit->summary->rows - 1;
    (void)job;
    *score = freedom * log(fit->penalised / freedom + TINY) + fit->log_det;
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
    return score + (double)(frame->rows - 1) * (1 + log(2 * M_PI) + log_square_unit(frame));
}

const lsm_criterion lsm_reml = {.name = "reml",
                                .title = "REML",
                                .needs_prior = true,
                                .steady = true,
                                .score = reml_score,
                                .value = reml_value};

static lissom_status gcv_score(const lsm_job *job, const lsm_scoring *scoring, lsm_fit *fit,
                               double *score)
{
    const double rows = fit->summary->rows, left = 1 - fit->df / rows;
    (void)job;
    (void)scoring;
    /* Near interpolation the ratio is rounding over rounding. */
    *score = left > 1e-4 ? lsm_loss_score(rows, fit->rss / rows / (left * left)) : INFINITY;
    return LISSOM_OK;
}

const lsm_criterion lsm_gcv = {.name = "gcv",
                               .title = "generalised cross-validation",
                               .score = gcv_score,
                               .value = lsm_loss_value};

/* The corrected Akaike criterion of Hurvich, Simonoff and Tsai (1998). */
static lissom_status aicc_score(const lsm_job *job, const lsm_scoring *scoring, lsm_fit *fit,
                                double *score)
{
    const double rows = fit->summary->rows, left = rows - fit->df - 2;
    (void)job;
    (void)scoring;
    *score = left > 0
                 ? lsm_loss_score(rows, fit->rss / rows) + rows * (1 + 2 * (fit->df + 1) / left)
                 : INFINITY;
    return LISSOM_OK;
}

static double aicc_value(const lsm_scoring *scoring, double score)
{
    const lsm_frame *frame = lsm_store_frame(scoring->store);
    return score / (double)frame->rows + log_square_unit(frame);
}

const lsm_criterion lsm_aicc = {
    .name = "aicc", .title = "corrected AIC", .score = aicc_score, .value = aicc_value};
