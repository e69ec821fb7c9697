/* Satterthwaite's degrees of freedom for the residual variance of a linear smoother. */
#ifndef LISSOM_BAND_FREEDOM_H
#define LISSOM_BAND_FREEDOM_H

#include "smoother/smoother.h"

/* tr(M)^2 / tr(M^2) for M = (I - L)(I - L)'. NaN if the fit has no residuals, or lacks a row. */
lissom_status lsm_residual_freedom(const lsm_job *job, const lsm_fit *fit, double *nu);

#endif
