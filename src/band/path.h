/* The tube's one constant for one input: the length of the path T. */
#ifndef LISSOM_BAND_PATH_H
#define LISSOM_BAND_PATH_H

#include "band/process.h"

lissom_status lsm_path_length(const lsm_job *job, const lsm_process *process, int slope,
                              double *kappa0);

#endif
