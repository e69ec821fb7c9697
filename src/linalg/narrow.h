/*
 * The elimination of a band of width 4, as splines have, at four gammas at once.
 *
 * All that the columns so far take from those to come fits in registers, so a column costs little
 * more than the wait for its one division.
 */
#ifndef LISSOM_LINALG_NARROW_H
#define LISSOM_LINALG_NARROW_H

#include "base/vector.h"
#include "linalg/banded.h"

enum { LSM_NARROW = 4 };

/*
 * What is to be taken from the next three columns. The next pivot also loses square times inverse,
 * which is kept apart so that one step alone lies between two divisions. Starts as {0}.
 */
typedef struct lsm_narrow_front {
    lsm_quad first[3], second[2], third;
    lsm_quad target[3], sums[3];
    lsm_quad square, inverse;
} lsm_narrow_front;

/* A column of L, with 1 / D in place of its diagonal, and of the two forward solutions. */
typedef struct lsm_narrow_column {
    lsm_quad pivot, target, sums, band[LSM_NARROW];
} lsm_narrow_column;

LSM_INLINE void lsm_narrow_eliminate(const lsm_banded *system, size_t j, const lsm_quad *penalty,
                                     lsm_narrow_front *front, lsm_narrow_column *column)
{
    static const double identity[LSM_NARROW] = {1};
    const double *gram = system->gram + j * LSM_NARROW;
    const double *prior = system->prior != NULL ? system->prior + j * LSM_NARROW : identity;
    const lsm_quad pivot = gram[0] + *penalty * prior[0] - front->first[0] -
                           front->square * front->inverse,
                   one = gram[1] + *penalty * prior[1] - front->first[1],
                   two = gram[2] + *penalty * prior[2] - front->first[2],
                   three = gram[3] + *penalty * prior[3];
    const lsm_quad target = system->target[j] - front->target[0],
                   sums = system->sums[j] - front->sums[0];
    const lsm_quad inverse = 1 / pivot, a = one * inverse, b = two * inverse, c = three * inverse;

    *column = (lsm_narrow_column){pivot, target, sums, {inverse, a, b, c}};
    *front = (lsm_narrow_front){
        {front->second[0], front->second[1] + a * two, a * three},
        {front->third + b * two, b * three},
        c * three,
        {front->target[1] + a * target, front->target[2] + b * target, c * target},
        {front->sums[1] + a * sums, front->sums[2] + b * sums, c * sums},
        one * one,
        inverse};
}

#endif
