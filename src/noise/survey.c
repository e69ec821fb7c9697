#include "noise/survey.h"

#include "base/vector.h"

typedef struct surveying {
    lsm_yardstick yardstick;
    lsm_groups *groups; /* for each input; only their edges count */
} surveying;

/* The sums of an answer. */
typedef struct findings {
    lsm_histogram histogram;
    lsm_group groups[][LSM_MAX_GROUPS]; /* for each input */
} findings;

static const void *archive_terms(lsm_archive *archive, const lsm_setup *setup, const void *given)
{
    surveying *self = lsm_archive_thing(archive, given, sizeof *self);
    if (self == NULL) {
        return NULL;
    }
    lsm_yardstick *yardstick = &self->yardstick;
    yardstick->fitted = lsm_fitted_archive(archive, setup, yardstick->fitted);
    yardstick->fitted_under = lsm_variance_archive(archive, setup, yardstick->fitted_under);
    yardstick->variance = lsm_variance_archive(archive, setup, yardstick->variance);
    lsm_archive_doubles(archive, 1, &yardstick->sigma);
    self->groups = lsm_archive_thing(archive, self->groups, setup->inputs * sizeof *self->groups);
    for (size_t j = 0; self->groups != NULL && j < setup->inputs; j++) {
        lsm_groups *groups = &self->groups[j];
        groups->count = lsm_archive_size(archive, groups->count, 1, LSM_MAX_GROUPS);
        lsm_archive_doubles(archive, groups->count - 1, groups->edge);
    }
    return self;
}

static bool start_survey(const void *terms, size_t inputs, lsm_answer *answer)
{
    (void)terms;
    return lsm_answer_start_sums(
        answer, (sizeof(findings) + inputs * sizeof(lsm_group[LSM_MAX_GROUPS])) / sizeof(double));
}

/* A residual's variance is 1 - 2 L_ii + sum_j L_ij^2, and that sum is near L_ii (3 + L_ii) / 4. */
LSM_VECTORISED static void standardise(const lsm_rows_block *block, double sigma,
                                       const double *precision, const double *fitted_precision,
                                       const double *leverage, double *r)
{
    for (size_t i = 0; i < block->x.rows; i++) {
        const double own = lsm_clamp(leverage[i] * block->w[i] * fitted_precision[i], 0, 0.99);
        r[i] = (block->y[i] - r[i]) *
               sqrt(block->w[i] * precision[i] / ((1 - own) * (1 - own / 4))) / sigma;
    }
}

/* A binary search without branches, a step at a time across all the rows. */
LSM_VECTORISED static void find_groups(const lsm_groups *groups, size_t count, const double *x,
                                       size_t *group)
{
    memset(group, 0, count * sizeof *group);
    for (size_t left = groups->count - 1; left > 0; left /= 2) {
        const size_t half = left / 2, rest = left - half;
        for (size_t i = 0; i < count; i++) {
            group[i] += (size_t)(groups->edge[group[i] + half] <= x[i]) * rest;
        }
    }
}

static lissom_status survey_block(const lsm_job *job, const void *terms,
                                  const lsm_rows_block *block, lsm_answer *answer)
{
    lissom_status status = LISSOM_OK;
    const surveying *self = terms;
    const lsm_yardstick *yardstick = &self->yardstick;
    findings *found = (findings *)answer->sums;
    const size_t count = block->x.rows, inputs = block->x.columns;
    double r[LSM_BLOCK_ROWS], leverage[LSM_BLOCK_ROWS];
    double precision[LSM_BLOCK_ROWS], fitted_precision[LSM_BLOCK_ROWS];
    size_t group[LSM_BLOCK_ROWS];

    LSM_TRY(lsm_fitted_at(job, yardstick->fitted, block->x, r, leverage));
    lsm_variance_at(yardstick->variance, block->x, -1, precision);
    lsm_variance_at(yardstick->fitted_under, block->x, -1, fitted_precision);
    standardise(block, yardstick->sigma, precision, fitted_precision, leverage, r);
    lsm_histogram_add(&found->histogram, count, r);
    for (size_t j = 0; j < inputs; j++) {
        const double *x = lsm_column(block->x, j);
        lsm_group *sums = found->groups[j];
        find_groups(&self->groups[j], count, x, group);
        for (size_t i = 0; i < count; i++) {
            lsm_group *own = &sums[group[i]];
            const double square = r[i] * r[i];
            own->count += 1;
            own->x += x[i];
            own->absolute += fabs(r[i]);
            own->square += square;
            own->fourth += square * square;
        }
    }
out:
    return status;
}

const lsm_question lsm_ask_survey = {archive_terms, start_survey, .add = survey_block};

lissom_status lsm_survey_take(const lsm_job *job, const lsm_sample *sample,
                              const lsm_yardstick *yardstick, lsm_survey *self)
{
    lissom_status status = LISSOM_OK;
    lsm_answer answer;

    LSM_TRY(lsm_sample_ask(job, sample, &lsm_ask_survey, &(surveying){*yardstick, self->groups},
                           &answer));
    const findings *found = (const findings *)answer.sums;
    self->histogram = found->histogram;
    for (size_t j = 0; j < self->inputs; j++) {
        memcpy(self->groups[j].group, found->groups[j], sizeof found->groups[j]);
    }
out:
    lsm_answer_free(&answer);
    return status;
}

static bool start_histogram(const void *terms, size_t inputs, lsm_answer *answer)
{
    (void)terms;
    (void)inputs;
    return lsm_answer_start_sums(answer, sizeof(lsm_histogram) / sizeof(double));
}

static lissom_status count_block(const lsm_job *job, const void *terms, const lsm_rows_block *block,
                                 lsm_answer *answer)
{
    (void)job;
    (void)terms;
    lsm_histogram_add((lsm_histogram *)answer->sums, block->x.rows, block->y);
    return LISSOM_OK;
}

const lsm_question lsm_ask_histogram = {.start = start_histogram, .add = count_block};
