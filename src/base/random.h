/*
 * Seeded random numbers. Each is a function of a seed and a counter (SplitMix64), so that they do
 * not depend on the order or the thread in which they are drawn.
 */
#ifndef LISSOM_BASE_RANDOM_H
#define LISSOM_BASE_RANDOM_H

#include <stdint.h>

/* The result serves as the seed of a further stream. */
static inline uint64_t lsm_random_bits(uint64_t seed, uint64_t counter)
{
    uint64_t bits = seed + (counter + 1) * 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

/* Strictly between 0 and 1. */
static inline double lsm_random_uniform(uint64_t seed, uint64_t counter)
{
    return ((double)(int64_t)(lsm_random_bits(seed, counter) >> 12) + 0.5) * 0x1p-52;
}

#endif
