#include "tune/lumps.h"

#include "base/vector.h"

#include <stdlib.h>

/* In bandwidths: where the window is cut off, and how wide a merged lump may be. */
static const double REACH = 5, MERGED_WIDTH = 1.0 / 12;

/* The share of the rows above which a cell is crowded. */
static const double CROWDED = 0.02;

static int compare_lumps(const void *first, const void *second)
{
    const lsm_lump *a = first, *b = second;
    return (a->x > b->x) - (a->x < b->x);
}

/* A cell's scatter is taken about its own polynomial, so that its slope does not pass for noise. */
static lsm_lump cell_lump(const lsm_summary *summary, size_t index)
{
    const lsm_cell *cell = lsm_list_at(&summary->tally->cells, index);
    const double weight = cell->moments[0], place = cell->moments[1] / weight;
    return (lsm_lump){ldexp(cell->key[0] + (1 + place) / 2, -summary->tally->grain.level[0]),
                      cell->count, weight, cell->moments[LSM_ORDER2] / weight,
                      summary->scatter[summary->points + index] * (cell->count - 1) /
                          fmax(1, cell->count - LSM_ORDER)};
}

/* Narrower cells would not thin out rows that are tied. */
static bool is_crowded(const lsm_summary *summary)
{
    for (size_t i = 0; i < summary->tally->cells.count; i++) {
        const lsm_cell *cell = lsm_list_at(&summary->tally->cells, i);
        const double *sums = cell->moments;
        const double variance = (1 + sums[2] / sums[0]) / 2 - lsm_square(sums[1] / sums[0]);
        if (cell->count > CROWDED * summary->rows &&
            (variance > 1e-2 || cell->count > summary->rows / 2)) {
            return true;
        }
    }
    return false;
}

lissom_status lsm_lumps_read(const lsm_job *job, lsm_pool *pool, lsm_store *store, double *width,
                             lsm_lumps *self)
{
    lissom_status status = LISSOM_OK;
    const lsm_summary *summary = lsm_store_exact(store);

    if (summary == NULL) {
        LSM_TRY(lsm_store_summary(job, store, width, &summary));
    }
    while (is_crowded(summary) && *width > ldexp(1, -LSM_MAX_LEVEL)) {
        *width /= 4;
        LSM_TRY(lsm_store_summary(job, store, width, &summary));
    }
    const size_t points = summary->points, count = points + summary->tally->cells.count;
    *self = (lsm_lumps){LSM_NEW(pool, lsm_lump, count), count, summary->rows};
    LSM_TRY(lsm_pool_check(pool, job));
    for (size_t i = 0; i < points; i++) {
        const lsm_point *point = lsm_list_at(&summary->tally->points, i);
        self->lump[i] =
            (lsm_lump){point->x[0], point->count, point->weight, point->mean, point->scatter};
    }
    for (size_t i = points; i < count; i++) {
        self->lump[i] = cell_lump(summary, i - points);
    }
    qsort(self->lump, count, sizeof *self->lump, compare_lumps);
out:
    return status;
}

void lsm_lumps_slice(const lsm_lumps *self, double from, double to, lsm_lumps *slice)
{
    double before = 0;
    slice->count = 0;
    slice->rows = to - from;
    for (size_t i = 0; i < self->count && before < to; i++) {
        const lsm_lump lump = self->lump[i];
        const double rows = fmin(to, before + lump.rows) - fmax(from, before);
        const double share = rows / lump.rows;
        if (rows > 0) {
            slice->lump[slice->count++] =
                (lsm_lump){lump.x, rows, share * lump.weight, lump.mean, share * lump.scatter};
        }
        before += lump.rows;
    }
}

void lsm_lumps_merge(const lsm_lumps *self, double bandwidth, lsm_lumps *merged)
{
    const double width = MERGED_WIDTH * fmin(bandwidth, lsm_lumps_range(self) / 4);
    merged->count = 0;
    for (size_t i = 0; i < self->count;) {
        const double start = self->lump[i].x;
        double weight = 0, offset = 0, total = 0;
        for (; i < self->count && self->lump[i].x - start <= width; i++) {
            weight += self->lump[i].weight;
            offset += self->lump[i].weight * (self->lump[i].x - start);
            total += self->lump[i].weight * self->lump[i].mean;
        }
        merged->lump[merged->count++] =
            (lsm_lump){.x = start + offset / weight, .weight = weight, .mean = total / weight};
    }
}

size_t lsm_polynomial_solve(lsm_polynomial *self, double least)
{
    double system[LSM_MOST_TERMS][LSM_MOST_TERMS] = {{0}}, *c = self->coefficients;
    size_t terms = 0;

    for (size_t i = 0; i < self->terms; i++) {
        c[i] = self->products[i];
        for (size_t j = 0; j < self->terms; j++) {
            system[i][j] = self->moments[i + j];
        }
    }
    for (; terms < self->terms && system[terms][terms] > least * self->moments[2 * terms];
         terms++) {
        for (size_t i = terms + 1; i < self->terms; i++) {
            const double factor = system[i][terms] / system[terms][terms];
            for (size_t j = terms; j < self->terms; j++) {
                system[i][j] -= factor * system[terms][j];
            }
            c[i] -= factor * c[terms];
        }
    }
    lsm_fill(self->terms - terms, 0, c + terms);
    for (size_t i = terms; i-- > 0;) {
        for (size_t j = i + 1; j < terms; j++) {
            c[i] -= system[i][j] * c[j];
        }
        c[i] /= system[i][i];
    }
    return terms;
}

/* How many lumps lie below x. */
static size_t count_below(const lsm_lumps *self, double x)
{
    size_t first = 0;
    for (size_t end = self->count; first < end;) {
        const size_t middle = (first + end) / 2;
        if (self->lump[middle].x < x) {
            first = middle + 1;
        } else {
            end = middle;
        }
    }
    return first;
}

enum { PIECE = 64 };

/* As lsm_polynomial_add, for a piece of the lumps at once. `weights` are lost. */
LSM_INLINE void add_piece(lsm_polynomial *self, size_t count, const double *t, const double *y,
                          double *weights)
{
    for (size_t k = 0; k + 1 < 2 * self->terms; k++) {
        double moment = 0, product = 0;
#pragma omp simd reduction(+ : moment, product)
        for (size_t i = 0; i < count; i++) {
            moment += weights[i];
            product += weights[i] * y[i];
            weights[i] *= t[i];
        }
        self->moments[k] += moment;
        if (k < self->terms) {
            self->products[k] += product;
        }
    }
}

LSM_VECTORISED static void add_window(const lsm_lump *lumps, size_t count, double x,
                                      double bandwidth, lsm_polynomial *fit,
                                      lsm_polynomial *squared)
{
    const size_t padded = 4 * lsm_pieces(count, 4);
    double t[PIECE], y[PIECE], once[PIECE], twice[PIECE];

    for (size_t i = 0; i < padded; i++) {
        const lsm_lump *lump = lumps + lsm_min(i, count - 1);
        t[i] = (lump->x - x) / bandwidth;
        y[i] = lump->mean;
        once[i] = i < count ? lump->weight : 0;
    }
#pragma omp simd
    for (size_t i = 0; i < padded; i++) {
        const double height = exp(-t[i] * t[i] / 2);
        once[i] *= height;
        twice[i] = once[i] * height;
    }
    add_piece(fit, padded, t, y, once);
    if (squared != NULL) {
        add_piece(squared, padded, t, y, twice);
    }
}

size_t lsm_lumps_fit(const lsm_lumps *self, double x, double bandwidth, lsm_polynomial *fit,
                     lsm_polynomial *squared)
{
    const size_t end = count_below(self, x + REACH * bandwidth);

    *fit = (lsm_polynomial){.terms = fit->terms};
    for (size_t i = count_below(self, x - REACH * bandwidth); i < end; i += PIECE) {
        add_window(self->lump + i, lsm_min(PIECE, end - i), x, bandwidth, fit, squared);
    }
    return lsm_polynomial_solve(fit, 1e-6);
}
