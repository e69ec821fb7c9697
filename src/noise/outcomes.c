#include "noise/outcomes.h"

#include <math.h>

/* The mean of max(0, X), for a normal X. */
static double positive_part(double mean, double se)
{
    if (!(se > 0)) {
        return fmax(mean, 0);
    }
    const double z = mean / se;
    return mean * erfc(-z * M_SQRT1_2) / 2 + se * exp(-z * z / 2) / sqrt(2 * M_PI);
}

lsm_outcomes lsm_outcomes_likely(lsm_outcomes self, double mean, double se, double tail)
{
    /* The true mean lies between the two values, so its estimate is clipped to them. */
    const double gap = self.high - self.low, share = (mean - self.low) / gap;
    const double chance = positive_part(share, se / gap) - positive_part(share - 1, se / gap);
    return (lsm_outcomes){1 - chance <= tail ? self.high : self.low,
                          chance <= tail ? self.low : self.high};
}
