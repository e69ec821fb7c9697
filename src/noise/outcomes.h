/* A response that takes just two values, such as 0 and 1. Its mean fixes its whole distribution. */
#ifndef LISSOM_NOISE_OUTCOMES_H
#define LISSOM_NOISE_OUTCOMES_H

#include <stdbool.h>

/* In the user's units, so that a limit is the value to the bit. Both are 0 for other responses. */
typedef struct lsm_outcomes {
    double low, high;
} lsm_outcomes;

static inline bool lsm_outcomes_are_two(lsm_outcomes self)
{
    return self.low < self.high;
}

/* The least and greatest value whose chance exceeds `tail`, given a mean with a normal error. */
lsm_outcomes lsm_outcomes_likely(lsm_outcomes self, double mean, double se, double tail);

#endif
