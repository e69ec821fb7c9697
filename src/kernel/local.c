#include "kernel/local.h"

#include "base/vector.h"

#include <string.h>

size_t lsm_next_group(const lsm_summary *summary, size_t *point, size_t *cell, size_t *count)
{
    const size_t cell_node = summary->points + *cell * LSM_ORDER;
    const bool cells_left = cell_node < summary->nodes.rows;
    if (*point < summary->points &&
        (!cells_left || summary->nodes.values[*point] < summary->nodes.values[cell_node])) {
        *count = 1;
        return (*point)++;
    }
    *count = cells_left ? LSM_ORDER : 0;
    ++*cell;
    return cell_node;
}

/* Whitened observations of the same features. A quad of zeros follows each one's. */
typedef struct observations {
    double white[LSM_ORDER][LSM_WIDEST_BAND + 4];
    double one[LSM_ORDER], response[LSM_ORDER];
} observations;

/* Add the first `count` of them, whose features start at `first`. */
LSM_INLINE void observe(lsm_banded *system, size_t width, size_t first, size_t count,
                        const observations *restrict seen)
{
    double *gram = system->gram + first * width;
    for (size_t k = 0; k < width; k += 4) {
        lsm_quad sums = {0}, target = {0};
        for (size_t i = 0; i < count; i++) {
            sums += seen->one[i] * *(const lsm_quad *)(seen->white[i] + k);
            target += seen->response[i] * *(const lsm_quad *)(seen->white[i] + k);
        }
        *(lsm_quad *)(system->sums + first + k) += sums;
        *(lsm_quad *)(system->target + first + k) += target;
    }
    for (size_t k = 0; k < width; k++, gram += width) {
        double own[LSM_ORDER];
        for (size_t i = 0; i < count; i++) {
            own[i] = seen->white[i][k];
        }
        for (size_t below = 0; below < width - k; below += 4) {
            lsm_quad sum = *(lsm_quad *)(gram + below);
            for (size_t i = 0; i < count; i++) {
                sum += own[i] * *(const lsm_quad *)(seen->white[i] + k + below);
            }
            *(lsm_quad *)(gram + below) = sum;
        }
    }
}

/* In a series a point's observation also touches the features of the point before. */
LSM_INLINE size_t first_touched(const lsm_summary *summary, const lsm_local_design *design,
                                size_t point)
{
    return design->first[summary->carry != NULL && summary->carry[point] != 0 ? point - 1 : point];
}

LSM_INLINE void whiten_point(const lsm_summary *summary, const lsm_local_design *design,
                             size_t width, size_t point, double *white)
{
    const double carry = summary->carry != NULL ? summary->carry[point] : 0;
    const double scale = carry != 0 ? 1 / sqrt(1 - carry * carry) : 1;
    const double *values = lsm_column(design->values, point);
    const size_t own = design->values.rows;
    double *shifted = white + design->first[point] - first_touched(summary, design, point);

    for (size_t k = 0; k < width; k += 4) {
        *(lsm_quad *)(white + k) = (lsm_quad){0};
    }
    for (size_t k = 0; k < own; k += 4) {
        *(lsm_quad *)(shifted + k) =
            scale * summary->roots[point] * *(const lsm_quad *)(values + k);
    }
    for (size_t k = 0; carry != 0 && k < own; k += 4) {
        *(lsm_quad *)(white + k) -=
            scale * carry * summary->roots[point - 1] * *(const lsm_quad *)(values - own + k);
    }
}

/* Neighbours that touch the same features are added together, up to a cell's worth. */
LSM_INLINE void gather_points(const lsm_summary *summary, const lsm_local_design *design,
                              size_t width, observations *seen, lsm_banded *system)
{
    for (size_t point = 0; point < summary->points;) {
        const size_t first = first_touched(summary, design, point);
        size_t count = 1;
        while (count < LSM_ORDER && point + count < summary->points &&
               first_touched(summary, design, point + count) == first) {
            count++;
        }
        count = count == LSM_ORDER ? count : count >= 4 ? 4 : count >= 2 ? 2 : 1;
        for (size_t i = 0; i < count; i++, point++) {
            whiten_point(summary, design, width, point, seen->white[i]);
            seen->one[i] = summary->one[point];
            seen->response[i] = summary->response[point];
        }
        count == 1   ? observe(system, width, first, 1, seen)
        : count == 2 ? observe(system, width, first, 2, seen)
        : count == 4 ? observe(system, width, first, 4, seen)
                     : observe(system, width, first, LSM_ORDER, seen);
    }
}

LSM_VECTORISED static void gather(const lsm_summary *summary, const lsm_local_design *design,
                                  lsm_banded *system)
{
    const size_t width = system->width;
    observations seen;

    for (size_t i = 0; i < LSM_ORDER; i++) {
        *(lsm_quad *)(seen.white[i] + width) = (lsm_quad){0};
    }
    gather_points(summary, design, width, &seen, system);
    for (size_t node = summary->points; node < summary->nodes.rows; node += LSM_ORDER) {
        const double *values = lsm_column(design->values, node);
        const double *block = lsm_column(summary->blocks, node - summary->points);
        for (size_t k = 0; k < width; k += 4) {
            for (size_t i = 0; i < LSM_ORDER; i++) {
                lsm_quad sum = {0};
                for (size_t a = 0; a < LSM_ORDER; a++) {
                    sum += block[a * LSM_ORDER + i] * *(const lsm_quad *)(values + a * width + k);
                }
                *(lsm_quad *)(seen.white[i] + k) = sum;
            }
        }
        memcpy(seen.one, summary->one + node, sizeof seen.one);
        memcpy(seen.response, summary->response + node, sizeof seen.response);
        observe(system, width, design->first[node], LSM_ORDER, &seen);
    }
}

double lsm_local_values(const lsm_local_basis *basis, size_t first, double x, bool slope,
                        double *values)
{
    const lsm_quad place = LSM_ALL(x);
    lsm_quad lanes[LSM_WIDEST_BAND], missed;

    basis->features(basis, first, &place, slope, lanes, &missed);
    for (size_t k = 0; k < basis->width; k++) {
        values[k] = lanes[k][0];
    }
    return missed[0];
}

/* The nodes from this one on, up to four, that have the same features. */
static size_t run_from(const lsm_local_design *design, size_t node)
{
    size_t count = 1;
    while (count < LSM_LANES && node + count < design->values.columns &&
           design->first[node + count] == design->first[node]) {
        count++;
    }
    return count;
}

LSM_VECTORISED static void fill_values(const lsm_local_basis *basis, const double *x,
                                       const lsm_local_design *design)
{
    lsm_quad places, lanes[LSM_WIDEST_BAND], missed;

    for (size_t node = 0, count; node < design->values.columns; node += count) {
        count = run_from(design, node);
        lsm_quad_load(count, x + node, &places);
        basis->features(basis, design->first[node], &places, false, lanes, &missed);
        for (size_t i = 0; i < count; i++) {
            const double *lane = (const double *)lanes + i;
            lsm_quad *values = (lsm_quad *)lsm_column(design->values, node + i);
            for (size_t k = 0; k < basis->width / 4; k++, lane += 16) {
                values[k] = (lsm_quad){lane[0], lane[4], lane[8], lane[12]};
            }
        }
    }
}

lissom_status lsm_local_design_fill(const lsm_job *job, lsm_pool *pool,
                                    const lsm_local_basis *basis, const lsm_summary *summary,
                                    const double *x, lsm_local_design *design)
{
    lissom_status status = LISSOM_OK;
    const size_t nodes = summary->nodes.rows;

    design->first = LSM_NEW(pool, size_t, nodes);
    design->values = lsm_matrix_new(pool, basis->width, nodes);

    LSM_TRY(lsm_pool_check(pool, job));
    for (size_t node = 0, count; node < nodes; node += count) {
        const size_t first = basis->first(basis, x[node]);
        count = node < summary->points ? 1 : LSM_ORDER;
        for (size_t i = 0; i < count; i++) {
            design->first[node + i] = first;
        }
    }
    fill_values(basis, x, design);
out:
    return status;
}

lissom_status lsm_local_gather(const lsm_job *job, lsm_pool *pool, const lsm_local_basis *basis,
                               const lsm_summary *summary, const lsm_local_design *design,
                               lsm_banded *system)
{
    lissom_status status = LISSOM_OK;
    const size_t nodes = summary->nodes.rows;

    size_t stride = 0;
    for (size_t node = 1; summary->carry != NULL && node < nodes; node++) {
        stride = lsm_max(stride, design->first[node] - design->first[node - 1]);
    }
    *system = lsm_banded_new(pool, basis->size, basis->width + 4 * lsm_pieces(stride, 4));
    LSM_TRY(lsm_pool_check(pool, job));
    gather(summary, design, system);
    system->weight = summary->weight;
    system->total = lsm_dot(nodes, summary->one, summary->response);
    system->squares = summary->leftover + lsm_dot(nodes, summary->response, summary->response);
out:
    return status;
}

void lsm_local_leverage(const lsm_local_design *design, const lsm_banded *system, double *leverage)
{
    const size_t width = design->values.rows;
    lsm_quad lanes[LSM_WIDEST_BAND];
    lsm_banded_moments found;

    for (size_t node = 0, count; node < design->values.columns; node += count) {
        count = run_from(design, node);
        for (size_t i = 0; i < LSM_LANES; i++) {
            const double *values = lsm_column(design->values, node + lsm_min(i, count - 1));
            for (size_t k = 0; k < width; k++) {
                lanes[k][i] = values[k];
            }
        }
        lsm_banded_posterior(system, &(lsm_functionals){design->first[node], width, lanes, NULL, 1},
                             true, &found);
        for (size_t i = 0; i < count; i++) {
            leverage[node + i] = found.variance[0][i];
        }
    }
}

/* The posterior in the lanes that are chosen, whose features start at `first`. */
LSM_INLINE void posterior_from(const lsm_local_basis *basis, const lsm_banded *system,
                               const lsm_query *query, size_t first, const lsm_mask *chosen,
                               lsm_posterior *found)
{
    const bool changes = query->extent == LSM_WITH_CHANGE;
    lsm_quad here[LSM_WIDEST_BAND], change[LSM_WIDEST_BAND], missed;
    lsm_banded_moments own;

    if (changes) {
        const lsm_quad there = query->x + query->step;
        basis->features(basis, first, &there, query->slope, change, &missed);
    }
    basis->features(basis, first, &query->x, query->slope, here, &missed);
    for (size_t k = 0; changes && k < basis->width; k++) {
        change[k] -= here[k];
    }
    lsm_banded_posterior(
        system,
        &(lsm_functionals){first, basis->width, here, changes ? change : NULL, !query->slope},
        query->extent != LSM_MEAN, &own);
    found->mean = LSM_CHOOSE(*chosen, own.mean[0], found->mean);
    found->variance = LSM_CHOOSE(*chosen, LSM_POSITIVE(own.variance[0]), found->variance);
    found->missed = LSM_CHOOSE(*chosen, system->gamma * missed, found->missed);
    found->change = LSM_CHOOSE(*chosen, own.mean[1], found->change);
    found->change_variance = LSM_CHOOSE(*chosen, own.variance[1], found->change_variance);
    found->covariance = LSM_CHOOSE(*chosen, own.covariance, found->covariance);
}

LSM_VECTORISED static void posterior(const lsm_local_basis *basis, const lsm_banded *system,
                                     const lsm_query *query, lsm_posterior *found)
{
    const double *x = (const double *)&query->x;
    const size_t low = basis->first(basis, x[0]), high = basis->first(basis, x[3]);
    const bool together = low == high && x[0] <= x[1] && x[1] <= x[2] && x[2] <= x[3];
    const size_t first[] = {low, together ? low : basis->first(basis, x[1]),
                            together ? low : basis->first(basis, x[2]), high};
    const lsm_mask firsts = {(long long)first[0], (long long)first[1], (long long)first[2],
                             (long long)first[3]};
    lsm_posterior sum = {0};
    lsm_mask done = {0};

    for (size_t i = 0; i < (together ? 1 : LSM_LANES); i++) {
        if (!done[i]) {
            const lsm_mask chosen = firsts == (long long)first[i];
            posterior_from(basis, system, query, first[i], &chosen, &sum);
            done |= chosen;
        }
    }
    *found = sum;
}

void lsm_local_posterior(const lsm_local_basis *basis, const lsm_banded *system,
                         const lsm_query *query, lsm_posterior *found)
{
    posterior(basis, system, query, found);
}

LSM_VECTORISED static void combine(const lsm_local_design *design, const double *coefficients,
                                   double constant, double *at_nodes)
{
    const size_t width = design->values.rows;
    for (size_t node = 0; node < design->values.columns; node++) {
        const double *values = lsm_column(design->values, node);
        const double *own = coefficients + design->first[node];
        lsm_quad sums = {constant, 0, 0, 0};
        for (size_t k = 0; k < width; k += 4) {
            sums += *(const lsm_quad *)(values + k) * *(const lsm_quad *)(own + k);
        }
        at_nodes[node] = (sums[0] + sums[2]) + (sums[1] + sums[3]);
    }
}

void lsm_local_combine(const lsm_local_design *design, const double *coefficients, double constant,
                       double *at_nodes)
{
    combine(design, coefficients, constant, at_nodes);
}

void lsm_local_row(const lsm_local_design *design, const lsm_banded *system, size_t first,
                   const double *phi, bool slope, double *row, double *at_nodes)
{
    const size_t width = design->values.rows;
    const double constant =
        (!slope - lsm_dot(width, phi, system->mean + first)) / system->precision;
    lsm_fill(system->size, 0, row);
    lsm_add_scaled(width, 1, phi, row + first);
    lsm_banded_divide(system, first, row);
    lsm_add_scaled(system->size, -constant, system->mean, row);
    combine(design, row, constant, at_nodes);
}
