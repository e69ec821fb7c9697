/* Seeded draws of the normals that a process's factors multiply. */
#ifndef LISSOM_BAND_NORMALS_H
#define LISSOM_BAND_NORMALS_H

#include "band/process.h"

#include <stdint.h>

/*
 * Fill each column z of `normals` so that unit' z is a draw of the process at the points whose
 * directions are `unit`. Those draws depend on the points' correlations alone, even where the
 * factors' basis can turn with a change in the last bit of the data.
 */
lissom_status lsm_draw_normals(const lsm_job *job, const lsm_process *process, lsm_matrix unit,
                               uint64_t seed, lsm_matrix normals);

#endif
