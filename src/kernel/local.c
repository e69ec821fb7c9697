#include "kernel/local.h"

#include "base/vector.h"

size_t lsm_knots_below(const double *knots, size_t count, double x)
{
    size_t low = 0;
    for (; count > 0; count /= 2) {
        low += (size_t)(knots[low + count / 2] <= x) * (count - count / 2);
    }
    return low;
}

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

/* Add `count` whitened observations, each with `width` features from `first` on. */
static inline __attribute__((always_inline)) void observe(lsm_banded *system, size_t width,
                                                          size_t first, size_t count,
                                                          const double *restrict white,
                                                          const double *one, const double *response)
{
    for (size_t k = 0; k < width; k++) {
        double *restrict column = system->gram + (first + k) * width;
        double own[LSM_ORDER], sums = 0, target = 0;
        for (size_t i = 0; i < count; i++) {
            own[i] = white[i * width + k];
            sums += own[i] * one[i];
            target += own[i] * response[i];
        }
        system->sums[first + k] += sums;
        system->target[first + k] += target;
#pragma omp simd
        for (size_t below = 0; below < width - k; below++) {
            double sum = 0;
            for (size_t i = 0; i < count; i++) {
                sum += own[i] * white[i * width + k + below];
            }
            column[below] += sum;
        }
    }
}

LSM_VECTORISED static void gather(const lsm_summary *summary, const lsm_local_design *design,
                                  lsm_banded *system)
{
    const size_t width = system->width, own = design->values.rows;
    double white[LSM_ORDER * LSM_WIDEST_BAND];

    for (size_t node = 0; node < summary->points; node++) {
        const double carry = summary->carry != NULL ? summary->carry[node] : 0;
        const double scale = carry != 0 ? 1 / sqrt(1 - carry * carry) : 1;
        const size_t first = design->first[carry != 0 ? node - 1 : node];
        for (size_t k = 0; k < width; k++) {
            white[k] = 0;
        }
        for (size_t k = 0; k < own; k++) {
            white[design->first[node] - first + k] =
                scale * summary->roots[node] * LSM_AT(design->values, k, node);
        }
        for (size_t k = 0; carry != 0 && k < own; k++) {
            white[k] -=
                scale * carry * summary->roots[node - 1] * LSM_AT(design->values, k, node - 1);
        }
        observe(system, width, first, 1, white, summary->one + node, summary->response + node);
    }
    for (size_t node = summary->points; node < summary->nodes.rows; node += LSM_ORDER) {
        const double *values = lsm_column(design->values, node);
        const double *block = lsm_column(summary->blocks, node - summary->points);
        for (size_t i = 0; i < LSM_ORDER; i++) {
#pragma omp simd
            for (size_t k = 0; k < width; k++) {
                double sum = 0;
                for (size_t a = 0; a < LSM_ORDER; a++) {
                    sum += block[a * LSM_ORDER + i] * values[a * width + k];
                }
                white[i * width + k] = sum;
            }
        }
        observe(system, width, design->first[node], LSM_ORDER, white, summary->one + node,
                summary->response + node);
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
        basis->values(basis, first, count, x + node, false, lsm_column(design->values, node));
        for (size_t i = 0; i < count; i++) {
            design->first[node + i] = first;
        }
    }
out:
    return status;
}

lissom_status lsm_local_gather(const lsm_job *job, lsm_pool *pool, const lsm_local_basis *basis,
                               const lsm_summary *summary, const lsm_local_design *design,
                               lsm_banded *system)
{
    lissom_status status = LISSOM_OK;
    const size_t nodes = summary->nodes.rows;

    /* In a series each observation also touches the features of the point before. */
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

lsm_posterior lsm_local_posterior(const lsm_local_basis *basis, const lsm_banded *system, double x,
                                  bool slope, double step)
{
    const size_t first = basis->first(basis, x), width = basis->width;
    double here[2 * LSM_WIDEST_BAND], *change = step != 0 ? here + width : NULL;

    basis->values(basis, first, step != 0 ? 2 : 1, (double[]){x, x + step}, slope, here);
    for (size_t k = 0; change != NULL && k < width; k += 4) {
        *(lsm_quad *)(change + k) -= *(lsm_quad *)(here + k);
    }
    const lsm_banded_moments found =
        lsm_banded_posterior(system, first, width, here, !slope, change);
    return (lsm_posterior){.mean = found.mean[0],
                           .variance = found.variance[0] > 0 ? found.variance[0] : 0,
                           .missed = system->gamma * basis->missed(basis, first, x, slope, here),
                           .change = found.mean[1],
                           .change_variance = found.variance[1],
                           .covariance = found.covariance};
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
