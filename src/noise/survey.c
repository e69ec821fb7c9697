#include "noise/survey.h"

#include "base/vector.h"

typedef struct surveying {
    const lsm_yardstick *yardstick;
    const lsm_survey *survey;
    lsm_group *groups; /* by part, input and group */
    lsm_histogram *histograms;
} surveying;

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

static lissom_status survey_block(const lsm_job *job, void *context, size_t part,
                                  const lsm_rows_block *block, bool *enough)
{
    lissom_status status = LISSOM_OK;
    const surveying *self = context;
    const lsm_yardstick *yardstick = self->yardstick;
    const size_t count = block->x.rows, inputs = self->survey->inputs;
    double r[LSM_BLOCK_ROWS], leverage[LSM_BLOCK_ROWS];
    double precision[LSM_BLOCK_ROWS], fitted_precision[LSM_BLOCK_ROWS];
    size_t group[LSM_BLOCK_ROWS];

    (void)enough;
    LSM_TRY(lsm_fitted_at(job, yardstick->fitted, block->x, r, leverage));
    lsm_variance_at(yardstick->variance, block->x, -1, precision);
    lsm_variance_at(yardstick->fitted_under, block->x, -1, fitted_precision);
    standardise(block, yardstick->sigma, precision, fitted_precision, leverage, r);
    lsm_histogram_add(&self->histograms[part], count, r);
    for (size_t j = 0; j < inputs; j++) {
        const double *x = lsm_column(block->x, j);
        lsm_group *sums = self->groups + (part * inputs + j) * LSM_MAX_GROUPS;
        find_groups(&self->survey->groups[j], count, x, group);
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

lissom_status lsm_survey_take(const lsm_job *job, const lsm_sample *sample,
                              const lsm_yardstick *yardstick, lsm_survey *self)
{
    lissom_status status = LISSOM_OK;
    const size_t parts = lsm_sample_parts(sample->data), inputs = self->inputs;
    lsm_pool pool = {0};
    surveying work = {yardstick, self, LSM_NEW(&pool, lsm_group, parts * inputs * LSM_MAX_GROUPS),
                      LSM_NEW(&pool, lsm_histogram, parts)};

    LSM_TRY(lsm_pool_check(&pool, job));
    LSM_TRY(lsm_sample_visit(job, sample, survey_block, &work));
    self->histogram = (lsm_histogram){0};
    for (size_t j = 0; j < inputs; j++) {
        memset(self->groups[j].group, 0, sizeof self->groups[j].group);
    }
    for (size_t part = 0; part < parts; part++) {
        lsm_histogram_merge(&self->histogram, &work.histograms[part]);
        for (size_t j = 0; j < inputs; j++) {
            lsm_add_scaled(LSM_MAX_GROUPS * (sizeof(lsm_group) / sizeof(double)), 1,
                           &work.groups[(part * inputs + j) * LSM_MAX_GROUPS].count,
                           &self->groups[j].group[0].count);
        }
    }
out:
    lsm_pool_free(&pool);
    return status;
}
