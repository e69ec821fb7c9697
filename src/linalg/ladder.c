#include "linalg/ladder.h"

#include "linalg/narrow.h"

/* Pivots are multiplied up for this many columns at a time. */
enum { STRIDE = 4 };

/* A column of the factor: its pivot, its two forward solutions, its band and three zeros. */
enum { PIVOT, TARGET, SUMS, BAND, EXTRA = BAND + 3 };

typedef unsigned long long words __attribute__((vector_size(sizeof(lsm_quad))));

/* Of a double. */
enum { FRACTION_BITS = 52, BIAS = 1023 };

/* What the columns add up to. */
typedef struct totals {
    lsm_quad gamma, product, sums_sums, sums_target, target_target;
    lsm_mask sound;
    words exponent; /* of 2, taken out of the product so that it stays in range */
} totals;

LSM_INLINE void add_column(size_t j, const lsm_quad *pivot, const lsm_quad *inverse,
                           const lsm_quad *target, const lsm_quad *sums, totals *self)
{
    const lsm_quad share = *sums * *inverse;
    self->sound &= *pivot > 0;
    self->sums_sums += *sums * share;
    self->sums_target += *target * share;
    self->target_target += *target * *target * *inverse;
    self->product *= *pivot * self->gamma;
    if (j % STRIDE == 0) {
        const words bits = (words)self->product, exponent = (bits >> FRACTION_BITS) - BIAS;
        self->exponent += exponent;
        self->product = (lsm_quad)(bits - (exponent << FRACTION_BITS));
    }
}

/* Column j into window[0], from window[k], which is column j - k. */
LSM_INLINE void eliminate(const lsm_banded *system, size_t j, const lsm_quad *penalty,
                          lsm_quad *const *window)
{
    const size_t width = system->width, length = lsm_min(width, system->size - j);
    const double *gram = system->gram + j * width;
    lsm_quad *column = window[0], multipliers[LSM_WIDEST_BAND], inverse = {0};
    lsm_quad target = LSM_ALL(system->target[j]), sums = LSM_ALL(system->sums[j]);
    size_t i = 0;

    for (size_t k = lsm_min(width - 1, j); k > 0; k--) {
        const lsm_quad *before = window[k];
        multipliers[k] = before[BAND + k] * before[PIVOT];
        target -= before[BAND + k] * before[TARGET];
        sums -= before[BAND + k] * before[SUMS];
    }
    do {
        lsm_quad entries[4];
        for (size_t a = 0; a < 4; a++) {
            entries[a] = LSM_ALL(gram[i + a]);
            if (system->prior != NULL) {
                entries[a] += *penalty * system->prior[j * width + i + a];
            }
        }
        for (size_t k = lsm_min(width - 1 - i, j); k > 0; k--) {
            for (size_t a = 0; a < 4; a++) {
                entries[a] -= multipliers[k] * window[k][BAND + k + i + a];
            }
        }
        if (i == 0) {
            column[PIVOT] = entries[0] + *penalty * (double)(system->prior == NULL);
            inverse = 1 / column[PIVOT];
        }
        for (size_t a = 0; a < 4; a++) {
            column[BAND + i + a] = entries[a] * inverse;
        }
        i += 4;
    } while (i < length);
    column[BAND] = inverse;
    column[BAND + i] = column[BAND + i + 1] = column[BAND + i + 2] = (lsm_quad){0};
    column[TARGET] = target;
    column[SUMS] = sums;
}

LSM_INLINE void climb_wide(const lsm_banded *system, totals *sum)
{
    const size_t width = system->width;
    const lsm_quad penalty = 1 / sum->gamma;
    _Alignas(32) lsm_quad room[LSM_WIDEST_BAND * (LSM_WIDEST_BAND + EXTRA)];
    lsm_quad *ring[2 * LSM_WIDEST_BAND];

    for (size_t k = 0; k < width; k++) {
        ring[k] = ring[width + k] = room + k * (width + EXTRA);
    }
    for (size_t j = 0, turn = 0; j < system->size; j++, turn = (turn > 0 ? turn : width) - 1) {
        eliminate(system, j, &penalty, ring + turn);
        const lsm_quad *own = ring[turn];
        add_column(j, own + PIVOT, own + BAND, own + TARGET, own + SUMS, sum);
    }
}

LSM_INLINE void climb_narrow(const lsm_banded *system, totals *sum)
{
    const lsm_quad penalty = 1 / sum->gamma;
    lsm_narrow_front front = {0};
    lsm_narrow_column own;

    for (size_t j = 0; j < system->size; j++) {
        lsm_narrow_eliminate(system, j, &penalty, &front, &own);
        add_column(j, &own.pivot, own.band, &own.target, &own.sums, sum);
    }
}

LSM_VECTORISED static void climb(const lsm_banded *system, const double *gamma, totals *found)
{
    totals sum = {.gamma = *(const lsm_quad *)gamma, .product = {1, 1, 1, 1}};
    sum.sound = 1 / sum.gamma > 0;
    system->width == LSM_NARROW ? climb_narrow(system, &sum) : climb_wide(system, &sum);
    *found = sum;
}

void lsm_ladder_climb(const lsm_banded *system, lsm_ladder *self)
{
    lsm_banded whole = *system;
    totals sum;

    climb(system, self->gamma, &sum);
    for (size_t r = 0; r < LSM_RUNGS; r++) {
        whole.log_det = M_LN2 * (double)(long long)sum.exponent[r] - system->prior_log_det;
        const bool solved =
            sum.sound[r] &&
            lsm_banded_conclude(&whole,
                                (lsm_banded_forward){sum.product[r], sum.sums_sums[r],
                                                     sum.sums_target[r], sum.target_target[r]});
        self->log_det[r] = solved ? whole.log_det : INFINITY;
        self->penalised[r] = whole.penalised;
    }
}

/* With s the smoother's eigenvalues, log_det is the sum of -log(1 - s), and its slope that of s. */
void lsm_ladder_df(const lsm_banded *system, const lsm_ladder *self, double df[LSM_RUNGS])
{
    const double step = 0.02;
    lsm_ladder above, below;

    for (size_t r = 0; r < LSM_RUNGS; r++) {
        above.gamma[r] = self->gamma[r] * exp(step);
        below.gamma[r] = self->gamma[r] * exp(-step);
    }
    lsm_ladder_climb(system, &above);
    lsm_ladder_climb(system, &below);
    for (size_t r = 0; r < LSM_RUNGS; r++) {
        df[r] = 1 + (above.log_det[r] - below.log_det[r]) / (2 * step);
    }
}
