#include "base/draws.h"

#include "base/vector.h"

#include <gsl/gsl_randist.h>

static gsl_rng *start_generator(uint64_t seed)
{
    gsl_rng *generator = gsl_rng_alloc(gsl_rng_taus2);
    if (generator != NULL) {
        /* GSL keeps 32 bits of a seed, and reads 0 as 1. */
        gsl_rng_set(generator, (uint32_t)(((seed + 1) * 0x9e3779b97f4a7c15U) >> 32));
    }
    return generator;
}

lissom_status lsm_normal_draws(const lsm_job *job, uint64_t seed, size_t draws, size_t size,
                               double *normals)
{
    gsl_rng *generator = start_generator(seed);
    if (generator == NULL) {
        return lsm_fail_memory(job->error);
    }
    for (size_t i = 0; i < size; i++) {
        double squares = 0;
        for (size_t k = 0; k < draws; k++) {
            normals[k * size + i] = gsl_ran_gaussian_ziggurat(generator, 1);
            squares += lsm_square(normals[k * size + i]);
        }
        const double scale = sqrt((double)draws / squares);
        for (size_t k = 0; k < draws; k++) {
            normals[k * size + i] *= scale;
        }
    }
    gsl_rng_free(generator);
    return LISSOM_OK;
}

lissom_status lsm_chi_squared_draws(const lsm_job *job, uint64_t seed, size_t draws, double freedom,
                                    double *chi_squared)
{
    gsl_rng *generator = start_generator(seed);
    if (generator == NULL) {
        return lsm_fail_memory(job->error);
    }
    for (size_t k = 0; k < draws; k++) {
        chi_squared[k] = gsl_ran_chisq(generator, freedom);
    }
    gsl_rng_free(generator);
    return LISSOM_OK;
}
