/* Multiples of the golden ratio: even shares that fall into step with no pattern of the data. */
#ifndef LISSOM_BASE_GOLDEN_H
#define LISSOM_BASE_GOLDEN_H

#include "base/job.h"
#include "base/vector.h"

/* The fraction that is left after so many steps. Successive ones fill [0, 1) evenly. */
LSM_INLINE double lsm_golden_fraction(double steps)
{
    const double turns = steps * 0.6180339887498949;
    return turns - floor(turns);
}

/* One of `total` things, from the k-th of `picks` equal stretches of them. */
LSM_INLINE size_t lsm_golden_pick(size_t k, size_t picks, size_t total)
{
    const double stretches = (double)k + lsm_golden_fraction((double)k);
    return lsm_min(total - 1, (size_t)(ptrdiff_t)(stretches * (double)total / (double)picks));
}

#endif
