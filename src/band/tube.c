#include "band/tube.h"

#include "band/direction.h"
#include "band/freedom.h"
#include "band/geometry.h"
#include "band/maximum.h"
#include "band/path.h"
#include "base/distribution.h"
#include "base/vector.h"

/* The formula is whole up to FORMULA_INPUTS. The third term costs inputs^3 at each point. */
enum { FORMULA_INPUTS = 3, THIRD_TERM_INPUTS = 12, ALL_TERMS = 4, FINEST = 6 };

/* Rules are made finer until two in a row agree this well, or the next would be too much work. */
typedef struct precision {
    double volume, tail; /* shares of kappa0 and zeta0, and of 1 - level */
    double work;
} precision;

static const precision FOR_CONSTANTS = {0.004, 0.01, 4e9}, FOR_CRITICAL = {INFINITY, 0.04, 1e9};

/* Gauss panels converge so fast that the finer rule's error is a small part of the difference. */
static const precision FOR_CRITICAL_ON_PANELS = {INFINITY, 0.12, 1e9};

/* When the last two rules differ by more than this share of 1 - level, neither is trusted. */
static const double UNSETTLED = 0.25;

typedef struct formula {
    const lsm_tube *tube;
    size_t inputs, terms;
} formula;

/* A constant that was not measured counts for nothing. */
static double known(double constant)
{
    return isnan(constant) ? 0 : constant;
}

static double exceedance(double c, const void *context)
{
    const formula *self = context;
    const lsm_tube *tube = self->tube;
    const double weights[ALL_TERMS] = {tube->kappa0, tube->zeta0 / 2,
                                       (known(tube->kappa2 + tube->zeta1) + known(tube->m0)) /
                                           (2 * M_PI),
                                       1 - tube->zeta0 / (4 * M_PI)};
    double sum = 0;
    for (size_t k = 0; k < self->terms && k <= self->inputs; k++) {
        const double order = (double)(self->inputs + 1 - k);
        const double tail = order == 2 ? exp(-tube->nu / 2 * log1p(c * c / tube->nu))
                                       : lsm_f_tail(c * c / order, order, tube->nu);
        sum += known(weights[k]) * tgamma(order / 2) / pow(M_PI, order / 2) * tail;
    }
    return sum;
}

/* NaN if the formula has no root above the pointwise value. */
static double find_root(const formula *self, double level)
{
    const double pointwise = lsm_t_critical(1 - level, self->tube->nu);
    return exceedance(pointwise, self) >= 1 - level
               ? lsm_solve_falling(exceedance, self, 1 - level, pointwise, 1e12)
               : NAN;
}

/* By what share of 1 - level other constants miss it at the formula's root; NaN without a root. */
static double disagreement(const formula *self, const lsm_tube *other, double level)
{
    const double c = find_root(self, level);
    return isnan(c)
               ? NAN
               : fabs(exceedance(c, &(formula){other, self->inputs, self->terms}) / (1 - level) -
                      1);
}

/* Where a window has corners, second differences can agree on a curvature that is not there. */
static bool is_plausible(const formula *self, double level)
{
    lsm_tube flat = *self->tube;
    flat.kappa2 = -3 * flat.kappa0;
    flat.zeta1 = 0;
    return self->inputs == 2 || disagreement(self, &flat, level) < UNSETTLED;
}

/* Fill in the constants. They are `trusted` if they settled, and the region is the whole box. */
static lissom_status measure_constants(const lsm_job *job, const lsm_process *process, int slope,
                                       double level, lsm_tube *tube, bool *trusted)
{
    lissom_status status = LISSOM_OK;
    const size_t inputs = process->summary->nodes.columns;
    const bool whole = inputs <= FORMULA_INPUTS;
    const precision *goal = process->fit != NULL || tube->terms > 0 ? &FOR_CONSTANTS
                            : inputs == 2                           ? &FOR_CRITICAL_ON_PANELS
                                                                    : &FOR_CRITICAL;
    const double affordable = lsm_affordable_points(process, goal->work);
    const formula now = {tube, inputs, whole ? ALL_TERMS : 1};
    lsm_geometry geometry = {.process = process,
                             .slope = slope,
                             .third = whole || (tube->terms == 3 && inputs <= THIRD_TERM_INPUTS)};
    double change = INFINITY;

    LSM_TRY(lsm_geometry_start(job, &geometry));
    for (unsigned fineness = 0; fineness <= FINEST; fineness++) {
        const lsm_tube before = *tube;
        lsm_constants found;
        /* Two rules are needed to tell whether the critical value can rest on them. */
        if (fineness > (whole ? 1 : 0) && lsm_geometry_cost(&geometry, fineness) > affordable) {
            break;
        }
        LSM_TRY(lsm_geometry_measure(job, &geometry, fineness, &found));
        tube->kappa0 = found.kappa0;
        tube->zeta0 = found.zeta0;
        tube->kappa2 = found.kappa2;
        tube->zeta1 = found.zeta1;
        tube->m0 = found.m0;
        if (fineness == 0) {
            continue;
        }
        change = known(disagreement(&now, &before, level));
        if (change < goal->tail &&
            fabs(before.kappa0 - tube->kappa0) <= goal->volume * (tube->kappa0 + 1e-3) &&
            fabs(before.zeta0 - tube->zeta0) <= goal->volume * (tube->zeta0 + 1e-3)) {
            break;
        }
    }
    *trusted = whole && !geometry.holed && change < UNSETTLED && is_plausible(&now, level);
    if (whole && !*trusted) {
        /* Second differences run wild at the rim of a hole, and the identity fails around one. */
        tube->kappa2 = tube->zeta1 = NAN;
    }
out:
    return status;
}

static lissom_status measure_box(const lsm_job *job, const lsm_process *process, int slope,
                                 double level, uint64_t seed, lsm_tube *tube)
{
    lissom_status status = LISSOM_OK;
    const size_t inputs = process->summary->nodes.columns;
    double nu = NAN, simulated = 0;
    const bool by_formula = inputs <= FORMULA_INPUTS && !process->additive;
    bool trusted = false;

    if (process->fit != NULL) {
        LSM_TRY(lsm_residual_freedom(job, process->fit, &nu));
    }
    tube->nu = isfinite(nu) && nu >= 1 ? nu : process->nu;
    if (process->size > 0 && (by_formula || tube->terms > 0)) {
        LSM_TRY(measure_constants(job, process, slope, level, tube, &trusted));
    }
    /* Of the values below, fmax passes over those that are NaN. */
    tube->critical = by_formula ? find_root(&(formula){tube, inputs, ALL_TERMS}, level) : NAN;
    if (!trusted || isnan(tube->critical)) {
        LSM_TRY(lsm_maximum_in_box(job, &(lsm_maximum){process, slope, level, tube->nu, seed},
                                   &simulated));
    }
    if (tube->terms > 0) {
        tube->critical =
            fmax(tube->critical, find_root(&(formula){tube, inputs, (size_t)tube->terms}, level));
    }
    tube->simulated = !(tube->critical >= simulated);
    tube->critical = fmax(tube->critical, simulated);
out:
    return status;
}

lissom_status lsm_tube_measure(const lsm_job *job, const lsm_process *process, int slope,
                               double level, uint64_t seed, lsm_tube *tube)
{
    lissom_status status = LISSOM_OK;

    *tube = (lsm_tube){.terms = tube->terms,
                       .kappa0 = NAN,
                       .zeta0 = NAN,
                       .kappa2 = NAN,
                       .zeta1 = NAN,
                       .m0 = NAN,
                       .nu = process->nu};
    if (process->summary->nodes.columns > 1) {
        return measure_box(job, process, slope, level, seed, tube);
    }
    /* With both terms positive, there is always a root, and it is at least the pointwise value. */
    tube->zeta0 = 2;
    LSM_TRY(lsm_path_length(job, process, slope, &tube->kappa0));
    tube->critical =
        lsm_solve_falling(exceedance, &(formula){tube, 1, ALL_TERMS}, 1 - level, 1e-9, 1e12);
out:
    return status;
}
