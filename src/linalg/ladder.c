#include "linalg/ladder.h"

#include "base/vector.h"

#include <string.h>

#define INLINE static inline __attribute__((always_inline))

/* Splines have this width. Pivots are multiplied up for this many columns between checks. */
enum { NARROW = 4, STRIDE = 4 };

/* A column of the factor: its pivot, its two forward solutions, its band and three zeros. */
enum { PIVOT, TARGET, SUMS, BAND, EXTRA = BAND + 3 };

typedef long long lanes __attribute__((vector_size(sizeof(lsm_quad))));

/* Column j into window[0], from window[k], which is column j - k. */
INLINE void eliminate(const lsm_banded *system, size_t width, size_t j, const lsm_quad *penalty,
                      lsm_quad *const *window)
{
    const double *gram = system->gram + j * width;
    lsm_quad *column = window[0], multipliers[LSM_WIDEST_BAND], inverse = {0};
    lsm_quad target = system->target[j] + (lsm_quad){0}, sums = system->sums[j] + (lsm_quad){0};

    for (size_t k = width - 1; k > 0; k--) {
        const lsm_quad *before = window[k];
        multipliers[k] = before[BAND + k] * before[PIVOT];
        target -= before[BAND + k] * before[TARGET];
        sums -= before[BAND + k] * before[SUMS];
    }
    for (size_t i = 0; i < width; i += 4) {
        lsm_quad entries[4];
        for (size_t a = 0; a < 4; a++) {
            entries[a] = gram[i + a] + (lsm_quad){0};
            if (system->prior != NULL) {
                entries[a] += *penalty * system->prior[j * width + i + a];
            }
        }
        for (size_t k = width - 1 - i; k > 0; k--) {
            for (size_t a = 0; a < 4 && (width > NARROW || k + a < NARROW); a++) {
                entries[a] -= multipliers[k] * window[k][BAND + k + i + a];
            }
        }
        if (i == 0) {
            column[PIVOT] = entries[0] + *penalty * (double)(system->prior == NULL);
            inverse = 1 / column[PIVOT];
            entries[0] = 1 + (lsm_quad){0};
        }
        for (size_t a = 0; a < 4; a++) {
            column[BAND + i + a] = entries[a] * inverse;
        }
    }
    column[TARGET] = target;
    column[SUMS] = sums;
}

INLINE void climb(const lsm_banded *system, size_t width, lsm_quad *room, lsm_ladder *self)
{
    const lsm_quad gamma = *(const lsm_quad *)self->gamma, penalty = 1 / gamma;
    lsm_quad *ring[2 * LSM_WIDEST_BAND], product = 1 + (lsm_quad){0};
    lsm_quad sums_sums = {0}, sums_target = {0}, target_target = {0};
    lanes sound = penalty > 0;

    memset(room, 0, width * (width + EXTRA) * sizeof *room);
    for (size_t k = 0; k < width; k++) {
        ring[k] = ring[width + k] = room + k * (width + EXTRA);
    }
    lsm_fill(LSM_RUNGS, -system->prior_log_det, self->log_det);
    for (size_t j = 0, turn = 0; j < system->size; j++, turn = (turn > 0 ? turn : width) - 1) {
        eliminate(system, width, j, &penalty, ring + turn);
        const lsm_quad *own = ring[turn];
        sound &= own[PIVOT] > 0;
        sums_sums += own[SUMS] * own[SUMS] * own[BAND];
        sums_target += own[SUMS] * own[TARGET] * own[BAND];
        target_target += own[TARGET] * own[TARGET] * own[BAND];
        product *= own[PIVOT] * gamma;
        for (size_t r = 0; j % STRIDE == 0 && r < LSM_RUNGS; r++) {
            if (product[r] > 1e50 || product[r] < 1e-50) {
                self->log_det[r] += sound[r] ? log(product[r]) : 0;
                product[r] = 1;
            }
        }
    }
    for (size_t r = 0; r < LSM_RUNGS; r++) {
        lsm_banded whole = *system;
        whole.log_det = self->log_det[r];
        const bool solved =
            sound[r] &&
            lsm_banded_conclude(&whole, (lsm_banded_forward){product[r], sums_sums[r],
                                                             sums_target[r], target_target[r]});
        self->log_det[r] = solved ? whole.log_det : INFINITY;
        self->penalised[r] = whole.penalised;
    }
}

LSM_VECTORISED static void climb_any(const lsm_banded *system, lsm_ladder *self)
{
    _Alignas(32) lsm_quad room[LSM_WIDEST_BAND * (LSM_WIDEST_BAND + EXTRA)];
    system->width == NARROW ? climb(system, NARROW, room, self)
                            : climb(system, system->width, room, self);
}

void lsm_ladder_climb(const lsm_banded *system, lsm_ladder *self)
{
    climb_any(system, self);
}
