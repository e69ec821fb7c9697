#include "smoother/average/bumps.h"

#include "base/vector.h"

#include <string.h>

/* Gaussian bumps of two widths, each at even places from end to end. */
enum { NARROW = 28, BROAD = LSM_BUMPS - NARROW };
static const double NARROW_WIDTH = 0.025, BROAD_WIDTH = 0.05;

/* The number of bumps that a curve is expected to have, and their scale over its deviation. */
static const double EXPECTED = 2, HEIGHT = 3;

/* A bump whose scale is this many standard errors would have been seen, and is not weighed. */
static const double PLAIN = 40;

typedef struct bump {
    double centre, width, mass;
} bump;

static bump bump_at(size_t index)
{
    return index < NARROW
               ? (bump){(double)index * (1.0 / (NARROW - 1)), NARROW_WIDTH, 0.5 / NARROW}
               : (bump){(double)(index - NARROW) * (1.0 / (BROAD - 1)), BROAD_WIDTH, 0.5 / BROAD};
}

LSM_VECTORISED static void trace(bump own, size_t count, const double *x, double *values)
{
    const double rate = 0.5 / lsm_square(own.width);
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        values[i] = LSM_DECAY(rate * lsm_square(x[i] - own.centre));
    }
}

double lsm_bumps_at(const lsm_bumps *self, double x, double boost)
{
    double sum = 0, chance = 0;
    for (size_t j = 0; j < LSM_BUMPS; j++) {
        const bump own = bump_at(j);
        if (self->chance[j] > 0 && fabs(x - own.centre) < 4 * own.width) {
            const double reach = exp(-lsm_square((x - own.centre) / own.width));
            sum += reach * self->squares[j];
            chance += reach * self->chance[j];
        }
    }
    return boost * sum / (1 + boost * chance);
}

/* The bumps that are weighed, and what they owe to the rows alone. */
typedef struct scan {
    const lsm_summary *summary;
    double sigma; /* of the noise */
    double prior; /* the square of the heights' scale, over the noise's variance */
    size_t count, index[LSM_BUMPS];
    lsm_matrix pulls;                             /* R'R b: a column a bump */
    double whole[LSM_BUMPS], response[LSM_BUMPS]; /* of R b with itself, and with u */
} scan;

/* `visibility` turns the weight of the rows near a bump into the square of its standard score. */
static void choose_faint(double visibility, scan *self)
{
    const lsm_summary *summary = self->summary;
    double near[LSM_BUMPS] = {0};

    for (size_t node = 0; node < summary->nodes.rows; node++) {
        const double x = lsm_clamp(summary->nodes.values[node], 0, 1);
        near[(size_t)(x * (NARROW - 1) + 0.5)] += lsm_square(summary->one[node]);
        near[NARROW + (size_t)(x * (BROAD - 1) + 0.5)] += lsm_square(summary->one[node]);
    }
    for (size_t j = 0; j < LSM_BUMPS; j++) {
        if (visibility * near[j] < PLAIN * PLAIN) {
            self->index[self->count++] = j;
        }
    }
}

static lissom_status whiten_bumps(const lsm_job *job, lsm_pool *pool, lsm_wander wander, scan *self)
{
    lissom_status status = LISSOM_OK;
    const lsm_summary *summary = self->summary;
    const size_t nodes = summary->nodes.rows;
    double *response = LSM_NEW(pool, double, nodes);

    self->pulls = lsm_matrix_new(pool, nodes, self->count);
    LSM_TRY(lsm_pool_check(pool, job));
    for (size_t k = 0; k < self->count; k++) {
        trace(bump_at(self->index[k]), nodes, summary->nodes.values, lsm_column(self->pulls, k));
    }
    LSM_TRY(lsm_wander_response(job, wander, summary, response));
    LSM_TRY(lsm_wander_whiten(job, wander, summary, LSM_AS_IS, self->pulls));
    for (size_t k = 0; k < self->count; k++) {
        const double *white = lsm_column(self->pulls, k);
        self->whole[k] = lsm_dot(nodes, white, white);
        self->response[k] = lsm_dot(nodes, white, response);
    }
    LSM_TRY(lsm_wander_whiten(job, wander, summary, LSM_TRANSPOSED, self->pulls));
out:
    return status;
}

/*
 * The posterior mean square of a height a that is 0 but for the given odds, and else has the
 * density a^2 / prior times that of N(0, prior): a bump far lower than the curve's own relief is no
 * threat. Its log likelihood is score a - information a^2 / 2.
 */
static double mean_square(double odds, double prior, double score, double information,
                          double *chance)
{
    const double variance = 1 / (information + 1 / prior), square = lsm_square(variance * score);
    const double second = square + variance,
                 fourth = square * square + 6 * square * variance + 3 * variance * variance;
    const double for_it = odds * sqrt(variance / prior) * second / prior;
    *chance = for_it / (for_it + exp(-square / variance / 2));
    return *chance * fourth / second;
}

/* The products of a bump with a member's features. Gives that with the constant. */
LSM_VECTORISED static double project(const lsm_local_design *design, const double *pull,
                                     double negligible, double *products)
{
    double total = 0;
    for (size_t node = 0; node < design->values.columns; node++) {
        const double *values = lsm_column(design->values, node);
        double *own = products + design->first[node];
        if (fabs(pull[node]) > negligible) {
            for (size_t k = 0; k < design->values.rows; k += 4) {
                *(lsm_quad *)(own + k) += pull[node] * *(const lsm_quad *)(values + k);
            }
            total += pull[node];
        }
    }
    return total;
}

/* `products` and `solved` are room for a vector of the system's. */
static void weigh_bump(const scan *work, size_t k, const lsm_banded *system,
                       const lsm_local_design *design, double *products, double *solved,
                       lsm_bumps *self)
{
    const size_t size = system->size, index = work->index[k];
    const double whole = work->whole[k], row_weight = system->weight / work->summary->rows;

    lsm_fill(size, 0, products);
    const double total = project(design, lsm_column(work->pulls, k), 1e-7 * row_weight, products);
    memcpy(solved, products, size * sizeof *solved);
    lsm_banded_divide(system, 0, solved);
    /* What the member can follow of a bump is in its own posterior already. */
    const double followed =
        lsm_dot(size, products, solved) +
        lsm_square(total - lsm_dot(size, products, system->mean)) / system->precision;
    const double information = fmax(0, whole - followed);
    const double score = work->response[k] - total * system->intercept -
                         lsm_dot(size, products, system->coefficients);
    /* Where there are no rows, the members' own doubt has the say. */
    const double odds = EXPECTED * bump_at(index).mass * -expm1(-whole / row_weight);

    if (whole > 1e-6 * row_weight) {
        self->squares[index] =
            lsm_square(information / whole) *
            mean_square(odds, work->prior, score / work->sigma, information, &self->chance[index]);
    }
}

lissom_status lsm_bumps_weigh(const lsm_job *job, const lsm_summary *summary,
                              const lsm_member *member, const lsm_member_system *own, double relief,
                              double noise_variance, lsm_bumps *self)
{
    lissom_status status = LISSOM_OK;
    const lsm_banded *system = &own->system;
    scan work = {.summary = summary,
                 .sigma = sqrt(noise_variance),
                 .prior = HEIGHT * HEIGHT * relief / noise_variance};
    lsm_pool pool = {0};
    lsm_local_design design;

    *self = (lsm_bumps){0};
    if (work.prior > 1e-12) {
        choose_faint(work.prior * system->weight / summary->weight, &work);
    }
    if (work.count == 0) {
        return LISSOM_OK;
    }
    double *products = lsm_banded_room(&pool, system, 1),
           *solved = lsm_banded_room(&pool, system, 1);
    LSM_TRY(whiten_bumps(job, &pool, member->wander, &work));
    LSM_TRY(lsm_member_design(job, &pool, member, own, summary, &design));
    for (size_t k = 0; k < work.count; k++) {
        weigh_bump(&work, k, system, &design, products, solved, self);
    }
out:
    lsm_pool_free(&pool);
    return status;
}
