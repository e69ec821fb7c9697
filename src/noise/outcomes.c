#include "noise/outcomes.h"

#include <math.h>

static bool is_used(const lissom_data *data, size_t row)
{
    bool used = data->weights.values == NULL || lsm_data_value(&data->weights, row) > 0;
    for (size_t j = 0; j < data->inputs; j++) {
        used = used && !isnan(lsm_data_value(&data->input[j], row));
    }
    return used;
}

lsm_outcomes lsm_outcomes_find(const lissom_data *data)
{
    lsm_outcomes self = {INFINITY, -INFINITY};
    for (size_t row = 0; row < data->rows; row++) {
        const double y = lsm_data_value(&data->response, row) + 0.0;
        if (y == self.low || y == self.high || isnan(y) || !is_used(data, row)) {
            continue;
        }
        if (lsm_outcomes_are_two(self)) {
            return (lsm_outcomes){0};
        }
        self = (lsm_outcomes){fmin(self.low, y), fmax(self.high, y)};
    }
    return lsm_outcomes_are_two(self) ? self : (lsm_outcomes){0};
}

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
