/*
 * The derivatives of a fixed-size fit's REML bound, with the landmarks held where they are.
 *
 * Let A be the whitened kernel between rows and landmarks, and Q that among the landmarks. The
 * rows' covariance is I + gamma A Q^-1 A'. With P = A Q^-1 and F the centred whitened features,
 *
 *     d log det = 2 <F B^-1 L^-1, dA> - <L'^-1 (I - B^-1 / gamma) L^-1, dQ>
 *     d missed  = <P'P, dQ> - 2 <P, dA>
 *
 * and the covariance's change times the residuals e is v = a + features c, where a = dA alpha and
 * c = L^-1 (gamma dA' e - dQ alpha). Cost: twice that of the fit.
 */
#include "base/vector.h"
#include "smoother/lssvm/cholesky.h"
#include "smoother/lssvm/paths.h"

enum { PIECE = 256, MOST_PARTS = 16 };

/* Fresh landmarks move the score by about this share of what is missed. */
static const double JITTER = 0.05;

/* Sums over the rows. Each has a row for each input, and then one for gamma. */
typedef struct sums {
    lsm_matrix all;         /* the others, side by side */
    lsm_matrix own;         /* a'a */
    lsm_matrix on_features; /* a'F */
    lsm_matrix pulled;      /* e' dA */
    double *total, *pull;   /* a' times the whitened 1, and a'e */
    double *log_det, *missed;
} sums;

typedef struct changing {
    const lsm_cholesky_fit *fit;
    lsm_matrix divider; /* L'^-1 B^-1 */
    size_t parts;
    sums part[MOST_PARTS];
} changing;

static sums sums_new(lsm_pool *pool, size_t size, size_t rank)
{
    const lsm_matrix all = lsm_matrix_new(pool, size, 4 + size + 2 * rank);
    if (all.values == NULL) {
        return (sums){0};
    }
    return (sums){.all = all,
                  .own = lsm_columns(all, 4, size),
                  .on_features = lsm_columns(all, 4 + size, rank),
                  .pulled = lsm_columns(all, 4 + size + rank, rank),
                  .total = lsm_column(all, 0),
                  .pull = lsm_column(all, 1),
                  .log_det = lsm_column(all, 2),
                  .missed = lsm_column(all, 3)};
}

/* `room` has three columns a row, and `a` one. */
static void add_piece(const lsm_job *job, const changing *work, size_t first, lsm_matrix room,
                      lsm_matrix a, const sums *into)
{
    const lsm_cholesky_fit *self = work->fit;
    const lsm_basis *basis = &self->basis;
    const lsm_summary *summary = self->fit.summary;
    const size_t count = a.columns, rank = basis->rank;
    const lsm_matrix points = lsm_rows(summary->nodes, first, count);
    const lsm_matrix features = lsm_columns(room, 0, count), p = lsm_columns(room, count, count);
    const lsm_matrix divided = lsm_columns(room, 2 * count, count);
    const double *one = summary->one + first;
    double errors[PIECE], weighted[PIECE];

    lsm_basis_columns(job, basis, points, LSM_NO_SLOPE, features);
    lsm_copy(features, p);
    lsm_solve_left(job, basis->factor, LSM_TRANSPOSED, p);
    for (size_t i = 0; i < count; i++) {
        double *phi = lsm_column(features, i);
        lsm_add_scaled(rank, -1, self->mean, phi);
        lsm_scale(rank, one[i], phi);
        errors[i] = summary->response[first + i] - one[i] * self->level -
                    lsm_dot(rank, phi, self->coefficients);
        weighted[i] = one[i] * errors[i];
    }
    lsm_multiply(job, 1, work->divider, LSM_AS_IS, features, LSM_AS_IS, 0, divided);
    for (size_t i = 0; i < count; i++) {
        const lsm_change changes[] = {{2 * one[i], lsm_column(divided, i), into->log_det},
                                      {-2 * lsm_square(one[i]), lsm_column(p, i), into->missed},
                                      {one[i], self->alpha, lsm_column(a, i)}};
        lsm_fill(a.rows, 0, lsm_column(a, i));
        lsm_kernel_changes(basis->kernel, basis->bandwidth, basis->landmarks, points, i, 3,
                           changes);
    }
    for (size_t k = 0; k < rank; k++) {
        lsm_kernel_changes(basis->kernel, basis->bandwidth, points, basis->landmarks, k, 1,
                           &(lsm_change){1, weighted, lsm_column(into->pulled, k)});
    }
    lsm_multiply(job, 1, a, LSM_AS_IS, a, LSM_TRANSPOSED, 1, into->own);
    lsm_multiply(job, 1, a, LSM_AS_IS, features, LSM_TRANSPOSED, 1, into->on_features);
    lsm_apply(1, a, LSM_AS_IS, one, 1, into->total);
    lsm_apply(1, a, LSM_AS_IS, errors, 1, into->pull);
}

static lissom_status add_part(const lsm_job *job, void *context, size_t part)
{
    lissom_status status = LISSOM_OK;
    const changing *work = context;
    const size_t points = work->fit->fit.summary->points, end = (part + 1) * points / work->parts;
    lsm_pool pool = {0};
    const lsm_matrix room = lsm_matrix_new(&pool, work->fit->fit.rank, 3 * (size_t)PIECE);
    const lsm_matrix a = lsm_matrix_new(&pool, work->part->all.rows, PIECE);

    LSM_TRY(lsm_pool_check(&pool, job));
    for (size_t first = part * points / work->parts; first < end; first += PIECE) {
        LSM_TRY(lsm_job_report(job, "tuning"));
        add_piece(job, work, first, room, lsm_columns(a, 0, lsm_min(PIECE, end - first)),
                  &work->part[part]);
    }
out:
    lsm_pool_free(&pool);
    return status;
}

/* a = L'^-1 a L^-1 */
static void unwind(const lsm_job *job, const lsm_cholesky_fit *self, lsm_matrix a)
{
    lsm_solve_left(job, self->basis.factor, LSM_TRANSPOSED, a);
    lsm_solve_right(job, self->basis.factor, LSM_AS_IS, a);
}

/* Add the terms in dQ, and make `pulled` into c' / gamma. `inverse` is B^-1; both are lost. */
static void add_landmarks(const lsm_job *job, const lsm_cholesky_fit *self, lsm_matrix inverse,
                          lsm_matrix room, const sums *into)
{
    const lsm_basis *basis = &self->basis;
    const size_t rank = basis->rank, inputs = basis->landmarks.columns;
    const double gamma = self->fit.setting.gamma;

    lsm_copy(self->gram, room);
    lsm_mirror(room);
    for (size_t k = 0; k < rank; k++) {
        lsm_add_scaled(rank, self->fit.summary->weight * self->mean[k], self->mean,
                       lsm_column(room, k));
        LSM_AT(inverse, k, k) -= gamma;
    }
    unwind(job, self, room);
    unwind(job, self, inverse);
    for (size_t k = 0; k < rank; k++) {
        const lsm_change changes[] = {{1 / gamma, lsm_column(inverse, k), into->log_det},
                                      {1, lsm_column(room, k), into->missed},
                                      {-1 / gamma, self->alpha, lsm_column(into->pulled, k)}};
        lsm_kernel_changes(basis->kernel, basis->bandwidth, basis->landmarks, basis->landmarks, k,
                           3, changes);
    }
    lsm_solve_right(job, basis->factor, LSM_TRANSPOSED, into->pulled);
    for (size_t k = 0; k < rank; k++) {
        LSM_AT(into->pulled, inputs, k) = self->coefficients[k] / gamma;
    }
    into->log_det[inputs] = self->fit.df - 1;
    into->missed[inputs] = self->missed;
}

/*
 * With z = F'a - c / gamma, v'C v is the centred a'a, less z' B^-1 z, plus c'c / gamma. What is
 * missed is taken to follow a power law, which gives its curvature.
 */
static void combine(const lsm_job *job, const lsm_cholesky_fit *self, const sums *found,
                    lsm_derivatives *out)
{
    const size_t size = found->all.rows;
    const double gamma = self->fit.setting.gamma;
    const lsm_matrix z = found->on_features, c = found->pulled;

    lsm_add_scaled(size * z.columns, -1, c.values, z.values);
    lsm_solve_right(job, self->factor, LSM_TRANSPOSED, z);
    lsm_copy(found->own, out->information);
    lsm_multiply(job, -1, z, LSM_AS_IS, z, LSM_TRANSPOSED, 1, out->information);
    lsm_multiply(job, gamma, c, LSM_AS_IS, c, LSM_TRANSPOSED, 1, out->information);
    lsm_apply(1, c, LSM_AS_IS, self->coefficients, 1, found->pull);
    for (size_t j = 0; j < size; j++) {
        lsm_add_scaled(size, -found->total[j] / self->fit.summary->weight, found->total,
                       lsm_column(out->information, j));
        out->gradient[j] = found->log_det[j] + gamma * found->missed[j];
    }
    lsm_lssvm_inform(&self->fit, found->pull, out);
    for (size_t j = 0; j < size && self->missed > 0; j++) {
        lsm_add_scaled(size, gamma * found->missed[j] / self->missed, found->missed,
                       lsm_column(out->information, j));
    }
    out->jitter = JITTER * gamma * self->missed;
}

lissom_status lsm_fixed_derivatives(const lsm_job *job, const lsm_fit *fit, lsm_derivatives *out)
{
    lissom_status status = LISSOM_OK;
    const lsm_cholesky_fit *self = (const lsm_cholesky_fit *)fit;
    const size_t rank = fit->rank, size = out->information.rows;
    lsm_pool pool = {0};
    const lsm_matrix inverse = lsm_matrix_new(&pool, rank, rank);
    changing work = {.fit = self,
                     .divider = lsm_matrix_new(&pool, rank, rank),
                     .parts = lsm_min(MOST_PARTS, lsm_pieces(fit->summary->points, PIECE))};

    for (size_t part = 0; part < work.parts; part++) {
        work.part[part] = sums_new(&pool, size, rank);
    }
    LSM_TRY(lsm_pool_check(&pool, job));
    lsm_add_square(job, 1, self->root, LSM_TRANSPOSED, inverse);
    lsm_mirror(inverse);
    lsm_copy(inverse, work.divider);
    lsm_solve_left(job, self->basis.factor, LSM_TRANSPOSED, work.divider);
    LSM_TRY(lsm_job_for(job, work.parts, add_part, &work));
    for (size_t part = 1; part < work.parts; part++) {
        lsm_add_scaled(size * work.part->all.columns, 1, work.part[part].all.values,
                       work.part->all.values);
    }
    add_landmarks(job, self, inverse, work.divider, work.part);
    combine(job, self, work.part, out);
out:
    lsm_pool_free(&pool);
    return status;
}
