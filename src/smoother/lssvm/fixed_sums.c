/* What a saved fixed-size fit keeps, so that opening it costs rank^3 and not rows x rank^2. */
#include "smoother/lssvm/fixed.h"

#include <string.h>

enum { SCALARS = 4 };

/* The sums are left out if they would take over so many times the room of the rows. */
enum { MOST_BULK = 3 };

static size_t count_for(size_t rank, size_t inputs)
{
    return SCALARS + rank * (2 + inputs + rank + 1);
}

/* Copy numbers to or from the list, and step past them. */
static void move(bool writing, size_t count, double *own, double **listed)
{
    memcpy(writing ? *listed : own, writing ? own : *listed, count * sizeof *own);
    *listed += count;
}

static void move_arrays(bool writing, const lsm_fixed *self, double *listed)
{
    const size_t rank = self->basis.rank;
    move(writing, rank, self->mean, &listed);
    move(writing, rank, self->target, &listed);
    for (size_t j = 0; j < self->basis.landmarks.columns; j++) {
        move(writing, rank, lsm_column(self->basis.landmarks, j), &listed);
    }
    for (size_t k = 0; k < rank; k++) {
        move(writing, rank - k, &LSM_AT(self->basis.factor, k, k), &listed);
        move(writing, rank - k, &LSM_AT(self->gram, k, k), &listed);
    }
}

bool lsm_fixed_write_sums(const lsm_fit *fit, lsm_list *sums)
{
    const lsm_fixed *self = (const lsm_fixed *)fit;
    const lsm_matrix nodes = fit->summary->nodes;
    const size_t count = count_for(fit->rank, nodes.columns);
    const double scalars[SCALARS] = {(double)fit->rank, self->level, self->squares, self->missed};

    if (count > MOST_BULK * nodes.rows * (nodes.columns + 1)) {
        return true;
    }
    double *listed = lsm_list_extend(sums, count);
    if (listed != NULL) {
        memcpy(listed, scalars, sizeof scalars);
        move_arrays(true, self, listed + SCALARS);
    }
    return listed != NULL;
}

lissom_status lsm_fixed_read_sums(const lsm_job *job, const lsm_list *sums, lsm_fixed *self)
{
    lissom_status status = LISSOM_OK;
    double *listed = sums->items;
    const size_t inputs = self->fit.summary->nodes.columns;
    bool valid = sums->count > SCALARS && listed[0] >= 1 && listed[0] <= (double)sums->count &&
                 count_for((size_t)listed[0], inputs) == sums->count && listed[2] >= 0 &&
                 listed[3] >= 0;
    const size_t rank = self->basis.rank = valid ? (size_t)listed[0] : 0;

    self->basis.landmarks = lsm_matrix_new(&self->pool, rank, inputs);
    self->basis.factor = lsm_matrix_new(&self->pool, rank, rank);
    self->gram = lsm_matrix_new(&self->pool, rank, rank);
    self->mean = LSM_NEW(&self->pool, double, rank);
    self->target = LSM_NEW(&self->pool, double, rank);
    LSM_TRY(lsm_pool_check(&self->pool, job));
    if (valid) {
        self->level = listed[1];
        self->squares = listed[2];
        self->missed = listed[3];
        move_arrays(false, self, listed + SCALARS);
    }
    for (size_t k = 0; k < rank; k++) {
        valid = valid && LSM_AT(self->basis.factor, k, k) > 0;
    }
    status = valid ? LISSOM_OK
                   : lsm_fail(job->error, LISSOM_ERROR_NUMERIC, "the saved sums are not valid");
out:
    return status;
}
