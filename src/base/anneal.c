#include "base/anneal.h"

#include "base/pool.h"
#include "base/random.h"
#include "base/vector.h"

#include <string.h>

enum { CHAINS = 5 };

typedef struct annealing {
    const lsm_surface *surface;
    size_t round;
    uint64_t seed;       /* of this round */
    double *at, *probes; /* a chain after another */
    double costs[CHAINS], probe_costs[CHAINS];
} annealing;

/* A Cauchy step of the box's width over the round, reflected at the sides; at first, any point. */
static lissom_status probe(const lsm_job *job, void *context, size_t chain)
{
    annealing *self = context;
    const lsm_surface *surface = self->surface;
    const size_t first = chain * surface->size;

    for (size_t i = 0; i < surface->size; i++) {
        const double lower = surface->lower[i], width = surface->upper[i] - lower;
        double share = lsm_random_uniform(self->seed, CHAINS + first + i);
        if (self->round > 0 && width > 0) {
            const double step = tan(M_PI * (share - 0.5)) / (double)self->round;
            share = fabs(remainder((self->at[first + i] - lower) / width + step, 2));
        }
        self->probes[first + i] = lower + share * width;
    }
    return surface->value(job, surface->context, self->probes + first, &self->probe_costs[chain]);
}

/* Each chain's chance of taking a worse point: the worst chains roam. Gives their variance. */
static double couple(const double *costs, double temperature, double *chances)
{
    double worst = -INFINITY, sum = 0;
    for (size_t chain = 0; chain < CHAINS; chain++) {
        worst = fmax(worst, costs[chain]);
    }
    for (size_t chain = 0; chain < CHAINS; chain++) {
        chances[chain] = costs[chain] < worst ? exp((costs[chain] - worst) / temperature) : 1;
        sum += chances[chain];
    }
    lsm_scale(CHAINS, 1 / sum, chances);
    return (lsm_dot(CHAINS, chances, chances) - 1.0 / CHAINS) / CHAINS;
}

lissom_status lsm_minimise_annealing(const lsm_job *job, const lsm_surface *surface, size_t rounds,
                                     uint64_t seed, double *at)
{
    lissom_status status = LISSOM_OK;
    const size_t size = surface->size;
    const double wanted_variance = 0.99 * (CHAINS - 1) / (CHAINS * CHAINS);
    lsm_pool pool = {0};
    annealing self = {.surface = surface,
                      .at = LSM_NEW(&pool, double, size *CHAINS),
                      .probes = LSM_NEW(&pool, double, size *CHAINS)};
    double temperature = 1, lowest = INFINITY, chances[CHAINS];

    LSM_TRY(lsm_pool_check(&pool, job));
    lsm_fill(CHAINS, INFINITY, self.costs);
    for (; self.round <= rounds; self.round++) {
        self.seed = lsm_random_bits(seed, self.round);
        LSM_TRY(lsm_job_for(job, CHAINS, probe, &self));
        temperature *= couple(self.costs, temperature, chances) < wanted_variance ? 0.95 : 1.05;
        for (size_t chain = 0; chain < CHAINS; chain++) {
            const double cost = self.probe_costs[chain], *point = self.probes + chain * size;
            if (cost <= self.costs[chain] ||
                lsm_random_uniform(self.seed, chain) < chances[chain]) {
                self.costs[chain] = cost;
                memcpy(self.at + chain * size, point, size * sizeof *at);
            }
            if (cost <= lowest) {
                lowest = cost;
                memcpy(at, point, size * sizeof *at);
            }
        }
    }
out:
    lsm_pool_free(&pool);
    return status;
}
