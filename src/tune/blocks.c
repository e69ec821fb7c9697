/* What a fit would predict without a block of its points, with no refit. */
#include "tune/blocks.h"

#include "base/vector.h"
#include "sample/interpolate.h"
#include "tune/loss.h"

enum { BATCH_POINTS = 256, BATCH_WORK = 4000000 };

/* A pivot below this means that nothing outside the block says anything of it. */
static const double LEAST_PIVOT = 1e-9;

lissom_status lsm_blocks_gather(const lsm_job *job, lsm_pool *pool, const lsm_store *store,
                                lsm_blocks *self)
{
    lissom_status status = LISSOM_OK;
    const lsm_frame *frame = lsm_store_frame(store);

    *self =
        (lsm_blocks){.points = lsm_store_exact(store),
                     .tally = lsm_tally_start(frame->inputs, (lsm_grain){.form = LSM_DISTINCT})};
    if (self->points == NULL) {
        LSM_TRY(lsm_tally_distinct(job, lsm_store_sample(store), SIZE_MAX, &self->tally));
        LSM_TRY(lsm_summary_outline(job, &self->tally, &self->own));
        self->points = &self->own;
    }
    const size_t count = self->points->points;
    const double *x = self->points->nodes.values;
    self->first = LSM_NEW(pool, size_t, count + 1);
    self->weight = LSM_NEW(pool, double, count);
    self->mean = LSM_NEW(pool, double, count);
    LSM_TRY(lsm_pool_check(pool, job));
    for (size_t i = 0; i < count; i++) {
        const lsm_point *point = lsm_list_at(&self->points->tally->points, i);
        self->weight[i] = point->weight;
        self->mean[i] = point->mean;
        self->groups += i == 0 || x[i] != x[i - 1];
        self->first[self->groups] = i + 1;
    }
out:
    return status;
}

void lsm_blocks_free(lsm_blocks *self)
{
    lsm_summary_free(&self->own);
    lsm_tally_free(&self->tally);
}

size_t lsm_blocks_widest(const lsm_blocks *self, size_t reach)
{
    size_t widest = 0;
    for (size_t group = 0; group < self->groups; group++) {
        const lsm_stretch block = lsm_blocks_around(self, group, reach);
        widest = lsm_max(widest, block.end - block.first);
    }
    return widest;
}

typedef struct solving {
    const lsm_blocks *blocks;
    const lsm_fit *fit;
    const double *fitted;
    size_t widest;   /* block */
    lsm_matrix near; /* column i: l(x_i, x_j), for j from i - widest to i + widest */
    double *values;
} solving;

/* Enough to be worth a thread. */
static size_t batch_groups(const solving *self)
{
    return 1 + BATCH_WORK / (self->widest * self->widest * self->widest);
}

static lissom_status fill_near(const lsm_job *job, void *context, size_t index)
{
    lissom_status status = LISSOM_OK;
    const solving *self = context;
    const lsm_matrix x = self->blocks->points->nodes;
    const size_t first = index * BATCH_POINTS, count = lsm_min(BATCH_POINTS, x.rows - first);
    const size_t low = first - lsm_min(first, self->widest);
    const size_t end = lsm_min(x.rows, first + count + self->widest);
    lsm_pool pool = {0};
    lsm_interpolant between = {0};
    const lsm_matrix at_nodes = lsm_matrix_new(&pool, self->fit->summary->nodes.rows, count);
    lsm_matrix found = lsm_matrix_new(&pool, end - low, count);

    LSM_TRY(lsm_pool_check(&pool, job));
    LSM_TRY(lsm_fit_rows(job, self->fit, lsm_rows(x, first, count), NULL, at_nodes));
    if (self->fit->summary == self->blocks->points) {
        found = lsm_rows(at_nodes, low, end - low);
    } else {
        LSM_TRY(lsm_interpolant_build(job, self->fit->summary, at_nodes, &between));
        lsm_interpolate(&between, lsm_rows(x, low, end - low), found);
    }
    for (size_t i = first; i < first + count; i++) {
        for (size_t j = i - lsm_min(i, self->widest); j < lsm_min(x.rows, i + self->widest); j++) {
            LSM_AT(self->near, self->widest + j - i, i) = LSM_AT(found, j - low, i - first);
        }
    }
out:
    lsm_interpolant_free(&between);
    lsm_pool_free(&pool);
    return status;
}

/* Each column is an equation, with its right side last; that becomes the solution, or NaN. */
LSM_VECTORISED static void eliminate(lsm_matrix system)
{
    const size_t size = system.columns;
    for (size_t k = 0; k < size; k++) {
        const double *pivot = lsm_column(system, k);
        const double inverse = fabs(pivot[k]) > LEAST_PIVOT ? 1 / pivot[k] : NAN;
        for (size_t i = k + 1; i < size; i++) {
            double *equation = lsm_column(system, i);
            const double factor = equation[k] * inverse;
#pragma omp simd
            for (size_t j = k + 1; j <= size; j++) {
                equation[j] -= factor * pivot[j];
            }
        }
        LSM_AT(system, k, k) = inverse;
    }
    for (size_t k = size; k-- > 0;) {
        double *equation = lsm_column(system, k);
        for (size_t j = k + 1; j < size; j++) {
            equation[size] -= equation[j] * LSM_AT(system, size, j);
        }
        equation[size] *= equation[k];
    }
}

/* The errors without a block V are (I - L_VV)^-1 times its residuals. */
static lissom_status solve_blocks(const lsm_job *job, void *context, size_t index)
{
    lissom_status status = LISSOM_OK;
    const solving *self = context;
    const lsm_blocks *blocks = self->blocks;
    const size_t end = lsm_min(blocks->groups, (index + 1) * batch_groups(self));
    lsm_pool pool = {0};
    const lsm_matrix room = lsm_matrix_new(&pool, self->widest + 1, self->widest);

    LSM_TRY(lsm_pool_check(&pool, job));
    for (size_t group = index * batch_groups(self); group < end; group++) {
        const lsm_stretch block = lsm_blocks_around(blocks, group, blocks->lag);
        const size_t size = block.end - block.first;
        for (size_t k = 0, i = block.first; k < size; k++, i++) {
            const double *row = &LSM_AT(self->near, self->widest - k, i);
            for (size_t j = 0; j < size; j++) {
                LSM_AT(room, j, k) = (j == k) - row[j] * blocks->weight[block.first + j];
            }
            LSM_AT(room, size, k) = blocks->mean[i] - self->fitted[i];
        }
        eliminate(lsm_block(room, 0, 0, size + 1, size));
        for (size_t i = blocks->first[group]; i < blocks->first[group + 1]; i++) {
            self->values[i] = blocks->mean[i] - LSM_AT(room, size, i - block.first);
        }
    }
out:
    lsm_pool_free(&pool);
    return status;
}

static lissom_status predict_by_identity(const lsm_job *job, const lsm_blocks *self, bool finished,
                                         lsm_fit *fit, double *values)
{
    lissom_status status = LISSOM_OK;
    const size_t count = self->points->points, widest = lsm_blocks_widest(self, self->lag);
    lsm_pool pool = {0};
    const lsm_matrix fitted = lsm_matrix_new(&pool, count, 2);
    solving work = {self,  fit, fitted.values, widest, lsm_matrix_new(&pool, 2 * widest, count),
                    values};

    LSM_TRY(lsm_pool_check(&pool, job));
    LSM_TRY(lsm_fit_at_points(job, fit, self->points->nodes, fitted));
    LSM_TRY(finished ? LISSOM_OK : fit->methods->finish(job, fit));
    LSM_TRY(lsm_job_for(job, lsm_pieces(count, BATCH_POINTS), fill_near, &work));
    LSM_TRY(lsm_job_for(job, lsm_pieces(self->groups, batch_groups(&work)), solve_blocks, &work));
out:
    lsm_pool_free(&pool);
    return status;
}

lissom_status lsm_blocks_predict(const lsm_job *job, const lsm_blocks *self,
                                 const lsm_scoring *scoring, lsm_fit *fit, double *values)
{
    lissom_status status = LISSOM_OK;
    lsm_pool pool = {0};
    lsm_fit *exact = NULL;

    if (fit->methods->without == NULL) {
        return predict_by_identity(job, self, scoring->final, fit, values);
    }
    lsm_stretch *left_out = LSM_NEW(&pool, lsm_stretch, self->points->points);
    LSM_TRY(lsm_pool_check(&pool, job));
    for (size_t group = 0; group < self->groups; group++) {
        for (size_t i = self->first[group]; i < self->first[group + 1]; i++) {
            left_out[i] = lsm_blocks_around(self, group, self->lag);
        }
    }
    if (fit->summary != self->points) {
        LSM_TRY(scoring->spec->smoother->open(job, scoring->spec, scoring->store, &fit->setting,
                                              LSM_EXACT, &exact));
    }
    LSM_TRY(fit->methods->without(job, exact != NULL ? exact : fit, left_out, values));
out:
    lsm_fit_close(exact);
    lsm_pool_free(&pool);
    return status;
}

/*
 * A block shorter than the bandwidth has one large eigenvalue s in L_VV, so leaving it out moves
 * the fit by s / (1 - s) times its mean residual. With t = tr L_VV, 1 / (1 - s) = exp(t + t^2 / 2)
 * is right to second order for any smoother, and close up to t = 2 for an ideal low-pass filter.
 */
LSM_VECTORISED static void gains(size_t count, double *freedom)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        const double t = lsm_clamp(freedom[i], 0, LSM_MOST_FREEDOM);
        freedom[i] = exp(t + t * t / 2) - 1;
    }
}

void lsm_blocks_gains(size_t count, double *freedom)
{
    gains(count, freedom);
}

lissom_status lsm_blocks_predict_running(const lsm_job *job, const lsm_blocks *self, lsm_fit *fit,
                                         double *values)
{
    lissom_status status = LISSOM_OK;
    const size_t count = self->points->points;
    lsm_pool pool = {0};
    const lsm_matrix at_points = lsm_matrix_new(&pool, count, 2);
    double *gain = LSM_NEW(&pool, double, self->groups);
    double weight = 0, residual = 0, freedom = 0, all_freedom = 0;
    lsm_stretch held = {0};

    LSM_TRY(lsm_pool_check(&pool, job));
    LSM_TRY(lsm_fit_at_points(job, fit, self->points->nodes, at_points));
    const double *fitted = at_points.values, *leverage = lsm_column(at_points, 1);
    for (size_t group = 0; group < self->groups; group++) {
        const lsm_stretch block = lsm_blocks_around(self, group, self->lag);
        while (held.end < block.end || held.first < block.first) {
            const bool enters = held.end < block.end;
            const size_t i = enters ? held.end++ : held.first++;
            const double w = enters ? self->weight[i] : -self->weight[i];
            weight += w;
            residual += w * (self->mean[i] - fitted[i]);
            freedom += w * leverage[i];
        }
        values[self->first[group]] = residual / weight;
        gain[group] = freedom;
        all_freedom += freedom;
    }
    lsm_blocks_gains(self->groups, gain);
    for (size_t group = 0; group < self->groups; group++) {
        const double shift = gain[group] * values[self->first[group]];
        for (size_t i = self->first[group]; i < self->first[group + 1]; i++) {
            values[i] = fitted[i] - shift;
        }
    }
    if (all_freedom > LSM_MOST_FREEDOM * (double)self->groups) {
        lsm_fill(count, NAN, values);
    }
out:
    lsm_pool_free(&pool);
    return status;
}
