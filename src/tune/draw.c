/* The drawing of an ensemble from many candidates. */
#include "base/vector.h"
#include "tune/evidence.h"

#include <stdlib.h>

enum { DRAWS = 32, WARM_DRAWS = 10, ROUGH_DRAWS = 3 };

static const double WARM_SHARE = 0.2, ROUGH_SHARE = 0.05;

/* A curve is half blurred when its errors have this share of its own variance: a fifth in size. */
static const double HALF_BLURRED = 0.04;

/* Less blur than this is not worth members of their own. */
static const double SLIGHT_BLUR = 0.3;

/* The deviance by which the best trial must lead the constant for its blur to count in full. */
static const double CLEARLY_BENT = 8;

/* Like trials lie together in this order, so that evenly spaced draws cover the kinds evenly. */
static int compare_sites(const void *first, const void *second)
{
    const lsm_trial_member *a = first, *b = second;
    const double keys[2][6] = {{a->site.family, a->site.stage, a->site.depth, a->site.centre,
                                a->site.height, a->site.scale},
                               {b->site.family, b->site.stage, b->site.depth, b->site.centre,
                                b->site.height, b->site.scale}};
    for (size_t k = 0; k < 6; k++) {
        if (keys[0][k] != keys[1][k]) {
            return keys[0][k] < keys[1][k] ? -1 : 1;
        }
    }
    return 0;
}

typedef struct drawing {
    lsm_trial_member *trials;
    size_t count;
    bool rough_only;
    double temperature;
    double boldness; /* the deviations by which log gamma is raised, for the band alone */
    double best;
} drawing;

static double mass_of(const drawing *self, size_t i)
{
    const bool counts = !self->rough_only || self->trials[i].member.kind == LSM_SPLINE;
    return counts ? exp((self->best - self->trials[i].deviance) / (2 * self->temperature)) : 0;
}

static double total_mass(drawing *self)
{
    double total = 0;
    self->best = INFINITY;
    for (size_t i = 0; i < self->count; i++) {
        if (!self->rough_only || self->trials[i].member.kind == LSM_SPLINE) {
            self->best = fmin(self->best, self->trials[i].deviance);
        }
    }
    for (size_t i = 0; isfinite(self->best) && i < self->count; i++) {
        total += mass_of(self, i);
    }
    return total;
}

static double best_squares(drawing *self)
{
    total_mass(self);
    for (size_t i = 0; i < self->count; i++) {
        if (self->trials[i].deviance == self->best) {
            return self->trials[i].squares;
        }
    }
    return INFINITY;
}

/* Systematic sampling: a trial is drawn once for each even step that falls within its mass. */
static void draw(drawing *self, size_t draws, double weight, double band_weight,
                 lsm_ensemble *ensemble)
{
    const double total = total_mass(self);
    double passed = 0.5;
    for (size_t i = 0; total > 0 && i < self->count; i++) {
        const double before = floor(passed);
        passed += (double)draws * mass_of(self, i) / total;
        const double share = (floor(passed) - before) / (double)lsm_max(draws, 1);
        if (share > 0) {
            lsm_trial_member *trial = &self->trials[i];
            lsm_member *member = self->boldness > 0 ? NULL : trial->drawn;
            if (member == NULL) {
                member = &ensemble->members[ensemble->count++];
                *member = trial->member;
                member->gamma *= exp(self->boldness * trial->spread);
                trial->drawn = self->boldness > 0 ? trial->drawn : member;
            }
            member->weight += weight * share;
            member->band_weight += band_weight * share;
        }
    }
}

/*
 * From 0 to 1: how large the curve's errors are beside its own relief, if it has any. The less the
 * rows show of a curve, the more its smoothness is the prior's choice.
 */
static double blur(const lsm_ground *ground, drawing *all)
{
    const lsm_trial_member *flat = all->trials;
    const double squares = best_squares(all), relief = fmax(0, flat->squares - squares);
    const double errors = ground->leads->df * squares / (ground->rows - 1);
    const double bent = fmin(1, (flat->deviance - all->best) / CLEARLY_BENT);
    const double share = bent * errors / (errors + HALF_BLURRED * relief);
    return share > SLIGHT_BLUR ? (share - SLIGHT_BLUR) / (1 - SLIGHT_BLUR) : 0;
}

/*
 * The curve is the posterior mean. The band also hedges against a prior that is wrong: it gives a
 * share to the posterior at twice the temperature, and a share to the splines alone. Where the
 * curve is blurred, both reach further towards detail that was smoothed away.
 */
double lsm_evidence_draw(const lsm_ground *ground, lsm_trial_member *trials, size_t count,
                         lsm_ensemble *ensemble)
{
    drawing all = {trials, count, .temperature = 1};

    qsort(trials, count, sizeof *trials, compare_sites);
    ensemble->count = 0;
    const double doubt = blur(ground, &all);
    drawing warm = {trials, count, .temperature = 2 + 2 * doubt, .boldness = 1.5 * doubt};
    drawing rough = {trials, count, true, .temperature = 1, .boldness = 3 * doubt};
    /* Splines that leave far more noise have not read the same curve, and hedge nothing. */
    const double rough_share =
        best_squares(&rough) < 1.5 * best_squares(&all) ? ROUGH_SHARE * (1 + 2 * doubt) : 0;
    draw(&all, DRAWS, 1, 1 - WARM_SHARE - rough_share, ensemble);
    draw(&warm, WARM_DRAWS, 0, WARM_SHARE, ensemble);
    draw(&rough, rough_share > 0 ? ROUGH_DRAWS : 0, 0, rough_share, ensemble);
    const double total = total_mass(&all);
    return all.best - 2 * log(total);
}
