/*
 * The summary of an additive model's tally. A sum of one function an input is known by its values
 * on the axes through one anchor, so the nodes are each segment's Chebyshev nodes on its axis, and
 * last the anchor. They make up one cell, with a dense R.
 */
#ifndef LISSOM_SAMPLE_AXES_SUMMARY_H
#define LISSOM_SAMPLE_AXES_SUMMARY_H

#include "sample/summary.h"

lissom_status lsm_axes_summarise(const lsm_job *job, const lsm_tally *tally, lsm_summary *self);

/* Turn values at the nodes into each segment's coefficients, and last a constant. */
void lsm_axes_transform(lsm_matrix values);

/* The functions of these coefficients at the rows x; NaN at an x that is in no segment. */
void lsm_axes_interpolate(const lsm_axes *self, lsm_matrix coefficients, lsm_matrix x,
                          lsm_matrix values);

#endif
