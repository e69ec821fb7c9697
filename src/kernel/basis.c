#include "kernel/basis.h"

#include "base/golden.h"
#include "base/random.h"
#include "base/vector.h"

#include <stdlib.h>

enum { MAX_TRIED = 96 };

/* A pivot may be this much smaller than the largest, which keeps the factor stable. */
static const double PIVOT_SHARE = 0.05;

/* Drawn landmarks stop here, well clear of rounding. */
static const double LEAST_MEAN = 1e-12;

typedef struct growth {
    lsm_basis *basis;
    lsm_matrix candidates;
    double *left;      /* each candidate's variance that the features leave out */
    size_t *landmarks; /* among the candidates */
    lsm_list features; /* an item is a column */
} growth;

static lsm_matrix features_of(const growth *self)
{
    return lsm_matrix_over(self->features.items, self->candidates.rows, self->features.count);
}

/* The worst served candidate of each of `count` stretches. Neighbours in order lie close. */
static double nominate(const growth *self, size_t count, size_t *tried)
{
    const size_t total = self->candidates.rows;
    double largest = 0;
    for (size_t k = 0; k < count; k++) {
        size_t best = k * total / count;
        double most = self->left[best];
        for (size_t i = best + 1; i < (k + 1) * total / count; i++) {
            if (self->left[i] > most) {
                most = self->left[i];
                best = i;
            }
        }
        tried[k] = best;
        largest = fmax(largest, most);
    }
    return largest;
}

/* Systematic draws in proportion to what is left out. Gives its mean. */
static double draw(const growth *self, size_t count, size_t *tried)
{
    const size_t total = self->candidates.rows;
    const double offset = lsm_random_uniform(0, self->features.count);
    double sum = 0, passed = 0;
    for (size_t i = 0; i < total; i++) {
        sum += fmax(0, self->left[i]);
    }
    for (size_t k = 0, i = 0; k < count; k++) {
        const double mark = sum * ((double)k + offset) / (double)count;
        while (i + 1 < total && passed + fmax(0, self->left[i]) < mark) {
            passed += fmax(0, self->left[i++]);
        }
        tried[k] = i;
    }
    return sum / (double)total;
}

LSM_VECTORISED static void subtract_squares(lsm_matrix fresh, double *left)
{
    for (size_t k = 0; k < fresh.columns; k++) {
        const double *feature = lsm_column(fresh, k);
        for (size_t i = 0; i < fresh.rows; i++) {
            left[i] -= feature[i] * feature[i];
        }
    }
}

/* Take as landmarks those of the tried that stay above `floor` given the others taken. */
static lissom_status grow(const lsm_job *job, growth *self, const size_t *tried, size_t count,
                          double floor, size_t room)
{
    lissom_status status = LISSOM_OK;
    const lsm_basis *basis = self->basis;
    const size_t known = self->features.count;
    size_t order[MAX_TRIED], taken = 0, *fresh_landmarks = self->landmarks + known;
    lsm_pool pool = {0};
    lsm_matrix places = lsm_matrix_new(&pool, count, self->candidates.columns);
    lsm_matrix explained = lsm_matrix_new(&pool, count, known);
    const lsm_matrix among = lsm_matrix_new(&pool, count, count);

    LSM_TRY(lsm_pool_check(&pool, job));
    LSM_TRY(lsm_job_report(job, "choosing a basis"));
    lsm_pick_rows(self->candidates, tried, places);
    lsm_pick_rows(features_of(self), tried, explained);
    lsm_kernel_matrix(job, basis->kernel, basis->bandwidth, places, places, LSM_NO_SLOPE, among);
    lsm_add_square(job, -1, explained, LSM_AS_IS, among);
    for (size_t k = 0; k < count; k++) {
        self->left[tried[k]] = LSM_AT(among, k, k);
    }
    LSM_TRY(lsm_cholesky_pivoted(job, among, floor, order, &taken));
    taken = lsm_min(taken, room);
    if (taken == 0 || lsm_square(among.values[0]) < floor) {
        goto out;
    }
    for (size_t k = 0; k < taken; k++) {
        fresh_landmarks[k] = tried[order[k]];
    }
    places.rows = explained.rows = taken;
    lsm_pick_rows(self->candidates, fresh_landmarks, places);
    lsm_pick_rows(features_of(self), fresh_landmarks, explained);
    if (lsm_list_extend(&self->features, taken) == NULL) {
        LSM_TRY(lsm_fail_memory(job->error));
    }
    const lsm_matrix fresh = lsm_columns(features_of(self), known, taken);
    lsm_kernel_matrix(job, basis->kernel, basis->bandwidth, self->candidates, places, LSM_NO_SLOPE,
                      fresh);
    lsm_multiply(job, -1, lsm_columns(features_of(self), 0, known), LSM_AS_IS, explained,
                 LSM_TRANSPOSED, 1, fresh);
    lsm_solve_right(job, lsm_block(among, 0, 0, taken, taken), LSM_TRANSPOSED, fresh);
    subtract_squares(fresh, self->left);
    for (size_t k = 0; k < taken; k++) {
        self->left[fresh_landmarks[k]] = 0;
    }
out:
    lsm_pool_free(&pool);
    return status;
}

static lissom_status begin(const lsm_job *job, const lsm_kernel *kernel, const double *bandwidth,
                           lsm_matrix candidates, size_t max_rank, lsm_basis *self, growth *work)
{
    lissom_status status = LISSOM_OK;
    const size_t total = candidates.rows;

    *self = (lsm_basis){.kernel = kernel, .bandwidth = bandwidth};
    *work = (growth){.basis = self,
                     .candidates = candidates,
                     .left = LSM_NEW(&self->pool, double, total),
                     .features = {.size = total * sizeof(double)}};
    work->landmarks = LSM_NEW(&self->pool, size_t, max_rank);
    if (lsm_list_extend(&work->features, 0) == NULL) {
        self->pool.failed = true;
    }
    LSM_TRY(lsm_pool_check(&self->pool, job));
    for (size_t i = 0; i < total; i++) {
        work->left[i] = lsm_kernel_variance(kernel, bandwidth, candidates, i, LSM_NO_SLOPE);
    }
out:
    return status;
}

static lissom_status keep_landmarks(const lsm_job *job, const growth *work)
{
    lissom_status status = LISSOM_OK;
    lsm_basis *self = work->basis;

    self->rank = work->features.count;
    self->landmarks = lsm_matrix_new(&self->pool, self->rank, work->candidates.columns);
    self->factor = lsm_matrix_new(&self->pool, self->rank, self->rank);
    LSM_TRY(lsm_pool_check(&self->pool, job));
    lsm_pick_rows(work->candidates, work->landmarks, self->landmarks);
    lsm_pick_rows(features_of(work), work->landmarks, self->factor);
out:
    return status;
}

lissom_status lsm_basis_build(const lsm_job *job, const lsm_kernel *kernel, const double *bandwidth,
                              lsm_matrix candidates, double tolerance, size_t max_rank,
                              lsm_basis *self)
{
    lissom_status status = LISSOM_OK;
    const size_t total = candidates.rows;
    const size_t count = lsm_min(total, lsm_min(MAX_TRIED, 8 + total / 16));
    growth work;
    size_t tried[MAX_TRIED];

    max_rank = lsm_min(max_rank, total);
    LSM_TRY(begin(job, kernel, bandwidth, candidates, max_rank, self, &work));
    const double whole = nominate(&work, count, tried);
    double largest = whole;
    while (largest > tolerance * whole && work.features.count < max_rank) {
        LSM_TRY(grow(job, &work, tried, count,
                     fmax(tolerance * whole, PIVOT_SHARE * largest) * 0.99,
                     max_rank - work.features.count));
        largest = nominate(&work, count, tried);
    }
    self->missed = whole > 0 ? largest / whole : 0;
    LSM_TRY(keep_landmarks(job, &work));
out:
    self->at_candidates = features_of(&work);
    return status;
}

lissom_status lsm_basis_draw(const lsm_job *job, const lsm_kernel *kernel, const double *bandwidth,
                             lsm_matrix candidates, double tolerance, size_t max_rank,
                             lsm_basis *self)
{
    lissom_status status = LISSOM_OK;
    growth work;
    size_t tried[MAX_TRIED];

    max_rank = lsm_min(max_rank, candidates.rows);
    LSM_TRY(begin(job, kernel, bandwidth, candidates, max_rank, self, &work));
    self->missed = draw(&work, MAX_TRIED, tried);
    while (self->missed > fmax(LEAST_MEAN, tolerance * (double)work.features.count) &&
           work.features.count < max_rank) {
        LSM_TRY(
            grow(job, &work, tried, MAX_TRIED, self->missed / 2, max_rank - work.features.count));
        self->missed = draw(&work, MAX_TRIED, tried);
    }
    LSM_TRY(keep_landmarks(job, &work));
out:
    free(work.features.items);
    return status;
}

lsm_matrix lsm_basis_candidates(lsm_pool *pool, lsm_matrix nodes, size_t most)
{
    if (nodes.rows <= most) {
        return nodes;
    }
    const lsm_matrix candidates = lsm_matrix_new(pool, most, nodes.columns);
    for (size_t i = 0; candidates.values != NULL && i < most; i++) {
        const size_t node = lsm_golden_pick(i, most, nodes.rows);
        lsm_copy(lsm_rows(nodes, node, 1), lsm_rows(candidates, i, 1));
    }
    return candidates;
}

void lsm_basis_free(lsm_basis *self)
{
    free(self->at_candidates.values);
    lsm_pool_free(&self->pool);
    *self = (lsm_basis){0};
}

void lsm_basis_columns(const lsm_job *job, const lsm_basis *self, lsm_matrix points, int slope,
                       lsm_matrix features)
{
    if (self->product != NULL) {
        lsm_product_features(self->product, points, slope, LSM_TRANSPOSED, features);
        return;
    }
    lsm_kernel_matrix(job, self->kernel, self->bandwidth, self->landmarks, points, slope, features);
    lsm_solve_left(job, self->factor, LSM_AS_IS, features);
}

void lsm_basis_rows(const lsm_job *job, const lsm_basis *self, lsm_matrix points,
                    lsm_matrix features)
{
    if (self->product != NULL) {
        lsm_product_features(self->product, points, LSM_NO_SLOPE, LSM_AS_IS, features);
        return;
    }
    lsm_kernel_matrix(job, self->kernel, self->bandwidth, points, self->landmarks, LSM_NO_SLOPE,
                      features);
    lsm_solve_right(job, self->factor, LSM_TRANSPOSED, features);
}

lissom_status lsm_basis_change(const lsm_job *job, const lsm_basis *self, size_t input,
                               lsm_matrix change)
{
    if (self->product != NULL) {
        return lsm_product_change(job, self->product, input, change);
    }
    lsm_kernel_widening(job, self->kernel, self->bandwidth, self->landmarks, input, change);
    lsm_solve_left(job, self->factor, LSM_AS_IS, change);
    lsm_solve_right(job, self->factor, LSM_TRANSPOSED, change);
    return lsm_job_check(job);
}
