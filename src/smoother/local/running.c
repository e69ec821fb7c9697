/*
 * Running sums, for one input and a window that is a polynomial on each side of its centre.
 *
 * Sums of powers over the whole range would cancel badly. So they restart in each stretch of at
 * most a bandwidth, about that stretch's own middle, and a window shifts the few that it meets.
 */
#include "base/vector.h"
#include "smoother/local/sums.h"

enum { MAX_POWERS = 32, FEW_NODES = 24 };

typedef double pair __attribute__((vector_size(2 * sizeof(double)), aligned(8), may_alias));

typedef struct stretch {
    size_t first, end;
    double middle, half; /* the half-width is in units of t */
} stretch;

typedef struct running {
    lsm_shortcut shortcut;
    const lsm_sources *sources;
    size_t power, exponent, powers;
    double coefficient[MAX_POWERS]; /* of |t|^(power k) in the window */
    stretch *stretches;
    size_t *stretch_of;
    pair *sums; /* of w t^k and w y t^k, from the stretch's first point up to each point */
} running;

/* Add the points from `first` up to `end` in one stretch, where t has the given sign. */
LSM_VECTORISED static void add_piece(const running *self, const stretch *part, size_t first,
                                     size_t end, double x, double sign, lsm_moments *out)
{
    const lsm_monomials *basis = &self->sources->basis;
    const size_t powers = self->powers;
    const double shift = (part->middle - x) / self->sources->unit[0];
    const double radius = fabs(shift) + part->half;
    const pair *last = self->sums + (end - 1) * powers;
    pair sums[MAX_POWERS];

    for (size_t k = 0; k < powers; k++) {
        sums[k] = last[k];
        if (first > part->first) {
            sums[k] -= self->sums[(first - 1) * powers + k];
        }
    }
    for (size_t round = 1; round < powers; round++) {
        for (size_t k = powers - 1; k >= round; k--) {
            sums[k] += shift * sums[k - 1];
        }
    }
    const double growth = radius * radius * (self->power == 3 ? radius : 1);
    double side = 1, size = 1e-15 * last[0][0];
    for (size_t term = 0; term <= self->exponent; term++) {
        const double coefficient = side * self->coefficient[term];
        for (size_t k = 0; k < basis->products; k++) {
            const pair part_sum = coefficient * sums[k + term * self->power];
            out->design[k] += part_sum[0];
            out->response[k] += part_sum[1];
        }
        out->noise += fabs(coefficient) * size;
        size *= growth;
        side *= sign;
    }
    out->radius = radius > out->radius ? radius : out->radius;
}

static void add_range(const running *self, size_t first, size_t end, double x, double sign,
                      lsm_moments *out)
{
    while (first < end) {
        const stretch *part = &self->stretches[self->stretch_of[first]];
        add_piece(self, part, first, lsm_min(end, part->end), x, sign, out);
        first = part->end;
    }
}

static bool sum(const lsm_shortcut *shortcut, const double *x, size_t node, lsm_moments *out)
{
    const running *self = (const running *)shortcut;
    const lsm_sources *sources = self->sources;
    const double *z = sources->summary->nodes.values, h = sources->bandwidth[0];
    const size_t first = lsm_count_below(sources->summary->points, z, *x - h);
    const size_t end = lsm_count_below(sources->summary->points, z, *x + h);

    (void)node;
    if (end - first < FEW_NODES) {
        return false;
    }
    const size_t centre =
        self->power % 2 == 1 ? first + lsm_count_below(end - first, z + first, *x) : first;
    for (size_t k = 0; k < sources->basis.products; k++) {
        out->design[k] = out->response[k] = 0;
    }
    out->noise = out->radius = 0;
    add_range(self, first, centre, *x, -1, out);
    add_range(self, centre, end, *x, 1, out);
    return true;
}

static void accumulate(running *self)
{
    const lsm_sources *sources = self->sources;
    const double *z = sources->summary->nodes.values, unit = sources->unit[0];
    const size_t points = sources->summary->points;

    for (size_t first = 0, end = 0, index = 0; first < points; first = end, index++) {
        while (end < points && z[end] - z[first] <= unit) {
            end++;
        }
        const double middle = (z[first] + z[end - 1]) / 2;
        pair totals[MAX_POWERS] = {0};
        self->stretches[index] = (stretch){first, end, middle, (middle - z[first]) / unit};
        for (size_t i = first; i < end; i++) {
            const double t = (z[i] - middle) / unit;
            pair term = {sources->mass[i], sources->response[i]};
            self->stretch_of[i] = index;
            for (size_t k = 0; k < self->powers; k++) {
                totals[k] += term;
                self->sums[i * self->powers + k] = totals[k];
                term *= t;
            }
        }
    }
}

lissom_status lsm_running_sums(const lsm_job *job, lsm_pool *pool, const lsm_sources *sources,
                               bool squared, const lsm_shortcut **made)
{
    lissom_status status = LISSOM_OK;
    const size_t points = sources->summary->points;
    const int power = sources->window->power;
    const int exponent = sources->window->exponent * (squared ? 2 : 1);
    const size_t powers = sources->basis.products + (size_t)(power * exponent);

    if (points < FEW_NODES || powers > MAX_POWERS) {
        return LISSOM_OK;
    }
    running *self = LSM_NEW(pool, running, 1);
    LSM_TRY(lsm_pool_check(pool, job));
    *self = (running){.shortcut = {.sum = sum, .tolerance = 1e-7, .own_nodes = points},
                      .sources = sources,
                      .power = (size_t)power,
                      .exponent = (size_t)exponent,
                      .powers = powers};
    self->stretches =
        LSM_NEW(pool, stretch, (size_t)fmin((double)points, 2 + 1 / sources->unit[0]));
    self->stretch_of = LSM_NEW(pool, size_t, points);
    self->sums = LSM_NEW(pool, pair, (points * powers));
    LSM_TRY(lsm_pool_check(pool, job));
    for (int k = 0; k <= exponent; k++) {
        self->coefficient[k] = lsm_window_coefficient(exponent, k) *
                               pow(sources->unit[0] / sources->bandwidth[0], power * k);
    }
    accumulate(self);
    *made = &self->shortcut;
out:
    return status;
}
