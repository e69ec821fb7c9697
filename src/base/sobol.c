#include "base/sobol.h"

#include "base/vector.h"

#include <gsl/gsl_qrng.h>
#include <gsl/gsl_randist.h>
#include <lissom/data.h>
#include <math.h>

enum { SOBOL_DIMENSIONS = 40 };

static unsigned next_prime(unsigned after)
{
    unsigned candidate = after + 1;
    for (unsigned divisor = 2; divisor * divisor <= candidate; divisor++) {
        if (candidate % divisor == 0) {
            candidate++;
            divisor = 1;
        }
    }
    return candidate;
}

static uint32_t fraction_bits(double x)
{
    return (uint32_t)((x - floor(x)) * 0x1p32);
}

lissom_status lsm_sobol_points(const lsm_job *job, size_t count, size_t dimensions, double *points)
{
    const size_t own = lsm_min(dimensions, SOBOL_DIMENSIONS);
    gsl_qrng *sequence = gsl_qrng_alloc(gsl_qrng_sobol, (unsigned)lsm_max(own, 1));
    uint32_t shift[LISSOM_MAX_INPUTS];
    /* GSL leaves out the origin, without which no run of 2^k points is balanced. */
    double point[SOBOL_DIMENSIONS] = {0};

    if (sequence == NULL) {
        return lsm_fail_memory(job->error);
    }
    for (unsigned j = 0, prime = 2; j < dimensions; j++, prime = next_prime(prime)) {
        shift[j] = fraction_bits(sqrt(prime));
    }
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < dimensions; j++) {
            const uint32_t bits =
                j < own ? fraction_bits(point[j]) ^ shift[j] : (uint32_t)(i + 1) * shift[j];
            points[j * count + i] = (bits + 0.5) * 0x1p-32;
        }
        gsl_qrng_get(sequence, point);
    }
    gsl_qrng_free(sequence);
    return LISSOM_OK;
}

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
