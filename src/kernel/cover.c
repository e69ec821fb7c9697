#include "kernel/cover.h"

#include "base/golden.h"
#include "base/vector.h"

enum { MAX_CANDIDATES = 16384, SAMPLED = 4096, MOST_BOXES = 4096 };

/* A term's share is its mean over the box, and a landmark's is at the worst node. */
static const double TERM_SHARE = 0.3, LEAST_TERM = 5e-16;

/* Where the nodes fill the box, landmarks are this many times a product's terms. */
static const double LANDMARKS_A_TERM = 1.35;

/* Nodes that fill this much of it are served best by a product, even one that is cut short. */
static const double FULL = 0.6;

/* The share of the boxes, each about a bandwidth wide, that hold a node. */
static double filled_share(lsm_matrix nodes, const double *bandwidth)
{
    const size_t count = lsm_min(nodes.rows, SAMPLED);
    double across[LSM_CELL_INPUTS] = {0}, boxes = INFINITY;
    bool filled[MOST_BOXES] = {0};
    size_t found = 0;

    for (double widths = 1; boxes > MOST_BOXES; widths *= 1.25) {
        boxes = 1;
        for (size_t j = 0; j < nodes.columns; j++) {
            boxes *= across[j] = fmax(1, ceil(1 / (widths * bandwidth[j])));
        }
    }
    for (size_t i = 0; i < count; i++) {
        const size_t node = count < nodes.rows ? lsm_golden_pick(i, count, nodes.rows) : i;
        double box = 0, place;
        for (size_t j = 0; j < nodes.columns; j++) {
            box = box * across[j] +
                  lsm_cell_locate(across[j], lsm_clamp(LSM_AT(nodes, node, j), 0, 1), &place);
        }
        found += !filled[(size_t)box];
        filled[(size_t)box] = true;
    }
    return (double)found / boxes;
}

/* A product fills the whole box, where landmarks follow the nodes and are never more than they. */
static bool product_is_better(const lsm_cover *self, const lsm_product *product, lsm_matrix nodes,
                              const double *bandwidth)
{
    const double filled = filled_share(nodes, bandwidth), terms = (double)product->rank;
    const double landmarks = fmin((double)nodes.rows, LANDMARKS_A_TERM * filled * terms);
    if (product->rank > self->max_rank) {
        return landmarks > (double)self->max_rank && filled > FULL;
    }
    return self->solving * pow(terms, 3) <
           (self->solving * landmarks + (double)nodes.rows) * lsm_square(landmarks);
}

lissom_status lsm_cover_build(const lsm_job *job, const lsm_cover *cover, const double *bandwidth,
                              lsm_matrix nodes, lsm_basis *basis)
{
    lissom_status status = LISSOM_OK;
    const double least = cover->tolerance > LSM_EXACT_TOLERANCE
                             ? TERM_SHARE * fmin(cover->tolerance, 3e-5)
                             : LEAST_TERM;
    lsm_pool pool = {0};
    lsm_product *product = NULL;

    if (nodes.columns > 1 && nodes.columns <= LSM_CELL_INPUTS &&
        cover->kernel->profile == lsm_gauss.profile) {
        LSM_TRY(lsm_product_plan(job, &pool, nodes.columns, bandwidth, least, nodes.rows / 2,
                                 &product));
    }
    if (product != NULL && product_is_better(cover, product, nodes, bandwidth)) {
        LSM_TRY(lsm_product_list(job, &pool, cover->max_rank, product));
        *basis = (lsm_basis){.pool = pool,
                             .kernel = cover->kernel,
                             .bandwidth = bandwidth,
                             .rank = product->rank,
                             .product = product,
                             .missed = cover->tolerance * (product->tolerance / least)};
        return LISSOM_OK;
    }
    const lsm_matrix candidates = lsm_basis_candidates(&pool, nodes, MAX_CANDIDATES);
    LSM_TRY(lsm_pool_check(&pool, job));
    LSM_TRY(lsm_basis_build(job, cover->kernel, bandwidth, candidates, cover->tolerance,
                            cover->max_rank, basis));
out:
    lsm_pool_free(&pool);
    return status;
}

void lsm_cover_features(const lsm_job *job, const lsm_basis *basis, lsm_matrix nodes, size_t first,
                        lsm_matrix features)
{
    if (basis->at_candidates.rows == nodes.rows) {
        lsm_copy(lsm_rows(basis->at_candidates, first, features.rows), features);
    } else {
        lsm_basis_rows(job, basis, lsm_rows(nodes, first, features.rows), features);
    }
}

bool lsm_cover_is_by_moments(const lsm_basis *basis, const lsm_summary *summary)
{
    return basis->product != NULL && lsm_product_sums_pay(basis->product, summary->tally);
}

static lissom_status sum_at_nodes(const lsm_job *job, const lsm_summary *summary,
                                  lsm_stage features, lsm_matrix gram)
{
    const lissom_status status = lsm_summary_gram(job, summary, features, (lsm_stage){0}, gram);
    LSM_AT(gram, gram.rows - 1, gram.rows - 1) += status == LISSOM_OK ? summary->leftover : 0;
    return status;
}

lissom_status lsm_cover_gram(const lsm_job *job, const lsm_basis *basis, const lsm_summary *summary,
                             lsm_stage features, lsm_matrix gram)
{
    lissom_status status = LISSOM_OK;

    if (!lsm_cover_is_by_moments(basis, summary)) {
        return sum_at_nodes(job, summary, features, gram);
    }
    lsm_tally points = *summary->tally, by_moments = *summary->tally;
    points.cells.count = 0;
    /* The points between cells may be too few to be worth moments of their own. */
    if (summary->points > 0 && !lsm_product_sums_pay(basis->product, &points)) {
        const lsm_summary alone = lsm_summary_of_points(summary);
        LSM_TRY(sum_at_nodes(job, &alone, features, gram));
        by_moments.points.count = 0;
    }
    LSM_TRY(lsm_product_gram(job, basis->product, &by_moments, gram));
out:
    return status;
}
