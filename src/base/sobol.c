#include "base/sobol.h"

#include <gsl/gsl_qrng.h>
#include <lissom/data.h>
#include <math.h>
#include <stdint.h>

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
