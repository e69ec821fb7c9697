/* The lattice of candidates for the automatic smoother, its prior, and its exploration. */
#include "base/index.h"
#include "base/vector.h"
#include "tune/evidence.h"

#include <stdlib.h>

enum { SITE_WIDTH = sizeof(lsm_site) / sizeof(double), DEEPEST = 24, TALLEST = 20, EXPANSIONS = 3 };

/* The prior mass of each family, in the order of lsm_family. */
static const double FAMILY_MASS[] = {0.07, 0.11, 0.19, 0.04, 0.37, 0.22};

/* A stretch's width falls by 3 with each depth, and its height grows by 3 with each step. */
static const double WIDEST_STRETCH = 0.15, LOWEST_STRETCH = 4;

/* Between centres, in widths; and the widest bandwidth, in lengths of the warped range. */
static const double CENTRE_STEP = 0.8, WIDEST_BANDWIDTH = 2;

/* A trial is expanded while its deviance is within this of the best of its family. */
static const double REACH = 5;

/* The Gaussian trials of a first stage, for a curve with little detail. */
enum { BUDGET = 70 };

typedef struct lattice {
    lsm_ground ground;
    lsm_index sites;
    lsm_list trials;
    size_t weighed, gaussians;
    double step;    /* between bandwidths, in their logarithm */
    double spacing; /* of the splines' knots */
    lsm_trial_member settled[LSM_MAX_FOCI]
                            [2]; /* by stage: the best Gaussian and spline before it */
    bool failed;
} lattice;

static lsm_trial_member *trial_at(const lattice *self, size_t index)
{
    return lsm_list_at(&self->trials, index);
}

static double width_at(double depth)
{
    return WIDEST_STRETCH * pow(3, -depth);
}

/* The centres at a depth run from 0 to this, both at an end of the range. */
static double last_centre(double depth)
{
    return round(1 / (CENTRE_STEP * width_at(depth)));
}

/* The share of the rows below x. */
static double rank_of(const lsm_leads *leads, double x)
{
    const size_t count = leads->quantile_count, below = lsm_knots_below(leads->quantiles, count, x);
    const double from = below > 0 ? leads->quantiles[below - 1] : 0,
                 to = below < count ? leads->quantiles[below] : 1;
    return ((double)below + (to > from ? lsm_clamp((x - from) / (to - from), 0, 1) : 1)) /
           (double)(count + 1);
}

/* A centre is likely where the rows are, and more so at an end. Narrow and tall stretches are
 * rarer. */
static double stretch_mass(const lsm_leads *leads, const lsm_site *site, lsm_focus *stretch)
{
    const double last = last_centre(site->depth), centre = site->centre / last;
    const double rows = rank_of(leads, centre + 0.5 / last) - rank_of(leads, centre - 0.5 / last);
    const double at_end = site->centre == 0 || site->centre == last ? 0.2 : 0;

    *stretch = (lsm_focus){centre, width_at(site->depth), LOWEST_STRETCH * pow(3, site->height)};
    return (0.3 / last + 0.3 * rows + at_end) * 0.6 / pow(1 + site->depth, 1.5) * 0.6 /
           pow(1 + fabs(site->height - site->depth * 1.2), 1.5);
}

/* False for a site beyond the lattice. */
static bool place(const lattice *self, const lsm_site *site, lsm_trial_member *trial)
{
    const lsm_leads *leads = self->ground.leads;
    const lsm_family family = (lsm_family)site->family;
    const bool smooth = family == LSM_SMOOTH || family == LSM_WARPED_SMOOTH;
    const lsm_trial_member *base = &self->settled[(size_t)site->stage][smooth ? 0 : 1];
    lsm_member *member = &trial->member;
    double mass = site->stage > 0 ? 0.5 : FAMILY_MASS[family];

    *trial = (lsm_trial_member){
        .site = *site, .member = base->member, .prior = site->stage > 0 ? base->prior : 0};
    if (family <= LSM_STRAIGHT) {
        *member = (lsm_member){.kind = LSM_LINE,
                               .wander = leads->wander,
                               .bandwidth = 0.3,
                               .gamma = family == LSM_FLAT ? 1e-12 / self->ground.weight : 1};
    }
    if (family >= LSM_WARPED_SMOOTH) {
        if (site->depth < 0 || site->depth > DEEPEST || site->height < 0 ||
            site->height > TALLEST || site->centre < 0 || site->centre > last_centre(site->depth)) {
            return false;
        }
        lsm_focus *stretch = &member->warp.stretch[member->warp.count];
        mass *= stretch_mass(leads, site, stretch);
        /* The detail at the centre grows a little, and that far from it falls a lot. */
        const double gain =
            1 + stretch->height / lsm_warp_rate(&member->warp, stretch->centre, stretch->centre);
        member->warp.count++;
        member->bandwidth *= smooth ? pow(gain, site->stage > 0 ? 0.3 : 0.7) : 1;
        member->gamma /= smooth ? 1 : pow(gain, site->stage > 0 ? 1 : 2);
        if (!smooth && 3 * stretch->width < self->spacing) {
            return false;
        }
    }
    if (smooth) {
        double ends[2];
        lsm_warp_apply(&member->warp, 2, (double[]){0, 1}, ends);
        member->bandwidth *= exp(site->scale * self->step);
        /* Narrow bandwidths are less likely, since most of them only pass for noise. */
        mass *=
            site->stage > 0
                ? 1
                : self->step / 3 * pow(fmin(1, 3 * member->bandwidth / (ends[1] - ends[0])), 0.4);
        if (member->bandwidth > WIDEST_BANDWIDTH * (ends[1] - ends[0]) ||
            member->bandwidth < 1e-12) {
            return false;
        }
    }
    trial->prior -= 2 * log(mass);
    return true;
}

/* Queue a site that is new. Its gamma starts from that of a neighbour of its family, if it has one.
 */
static void propose(lattice *self, lsm_site site, const lsm_trial_member *from)
{
    lsm_trial_member trial;
    lsm_add_scaled(SITE_WIDTH, 1, (double[SITE_WIDTH]){0}, &site.family); /* turns -0 into 0 */
    if (lsm_index_find(&self->sites, SITE_WIDTH, &site.family) != LSM_ABSENT ||
        !place(self, &site, &trial)) {
        return;
    }
    if (from != NULL && from->site.family == site.family && trial.member.kind == LSM_GAUSSIAN) {
        trial.member.gamma = from->member.gamma;
    }
    lsm_trial_member *room = lsm_list_extend(&self->trials, 1);
    if (room == NULL || lsm_index_add(&self->sites, &site.family) == LSM_ABSENT) {
        self->failed = true;
        return;
    }
    *room = trial;
    self->gaussians += trial.member.kind == LSM_GAUSSIAN;
}

static lsm_site at_depth(lsm_site site, double depth, double x)
{
    site.depth = depth;
    site.centre = round(x * last_centre(depth));
    return site;
}

static void expand(lattice *self, size_t index)
{
    trial_at(self, index)->expanded = true;
    const lsm_trial_member from = *trial_at(self, index);
    const lsm_site site = from.site;
    const double x = site.centre / last_centre(site.depth);

    for (int way = -1; way <= 1; way += 2) {
        lsm_site moved[5] = {site, site, site, at_depth(site, site.depth + way, x),
                             at_depth(site, site.depth + way, x)};
        moved[0].scale += way;
        moved[1].centre += way;
        moved[2].height += way;
        moved[4].height += way;
        for (size_t k = from.member.kind == LSM_GAUSSIAN ? 0 : 1;
             k < (site.family >= LSM_WARPED_SMOOTH ? 5 : 1); k++) {
            propose(self, moved[k], &from);
        }
    }
    if (site.family == LSM_WARPED_ROUGH) {
        propose(self,
                (lsm_site){LSM_WARPED_SMOOTH, site.stage, site.depth, site.centre, site.height, 0},
                NULL);
    }
}

static lissom_status weigh_one(const lsm_job *job, void *context, size_t k)
{
    lattice *self = context;
    return lsm_evidence_weigh(job, &self->ground, trial_at(self, self->weighed + k));
}

static lissom_status weigh_queue(const lsm_job *job, lattice *self)
{
    const lissom_status status =
        self->failed ? lsm_fail_memory(job->error)
                     : lsm_job_for(job, self->trials.count - self->weighed, weigh_one, self);
    self->weighed = self->trials.count;
    return status;
}

/* The best trial of each family, at the given stage or, if it is negative, at any. */
static void find_best(const lattice *self, double stage, const lsm_trial_member *best[LSM_FAMILIES],
                      double *least)
{
    *least = INFINITY;
    for (size_t family = 0; family < LSM_FAMILIES; family++) {
        best[family] = NULL;
    }
    for (size_t i = 0; i < self->weighed; i++) {
        const lsm_trial_member *trial = trial_at(self, i),
                               **own = &best[(size_t)trial->site.family];
        *least = fmin(*least, trial->deviance);
        if (trial->site.stage == stage && (*own == NULL || trial->deviance < (*own)->deviance)) {
            *own = trial;
        }
    }
}

/* A family's own best always climbs on; its others count less as the family falls behind. */
static size_t most_promising(const lattice *self, double stage)
{
    const lsm_trial_member *best[LSM_FAMILIES];
    double least, lowest = REACH;
    size_t chosen = LSM_ABSENT;

    find_best(self, stage, best, &least);
    for (size_t i = 0; i < self->weighed; i++) {
        const lsm_trial_member *trial = trial_at(self, i),
                               *leader = best[(size_t)trial->site.family];
        if (!trial->expanded && trial->site.stage == stage) {
            const double behind = trial == leader ? 0
                                                  : trial->deviance - leader->deviance +
                                                        (leader->deviance - least) / 3;
            chosen = behind < lowest ? i : chosen;
            lowest = fmin(lowest, behind);
        }
    }
    return chosen;
}

static lissom_status explore(const lsm_job *job, lattice *self, double stage, size_t budget)
{
    lissom_status status = LISSOM_OK;
    const size_t limit = self->gaussians + budget, most = self->trials.count + 4 * budget;

    for (bool found = true; found && self->gaussians < limit && self->trials.count < most;) {
        found = false;
        for (size_t k = 0; k < EXPANSIONS; k++) {
            const size_t chosen = most_promising(self, stage);
            if (chosen != LSM_ABSENT) {
                expand(self, chosen);
                found = true;
            }
        }
        LSM_TRY(weigh_queue(job, self));
    }
out:
    return status;
}

/* Splines are cheap, so they try a stretch everywhere: along the range, and along the ranks. */
static void sweep(lattice *self, double stage)
{
    const lsm_leads *leads = self->ground.leads;
    lsm_site site = {.family = LSM_WARPED_ROUGH, .stage = stage};

    for (int depth = 0; depth < (self->ground.rows > 3000 ? 3 : 2); depth++) {
        site.depth = depth;
        site.height = depth > 0;
        for (int centre = 0; centre <= (int)last_centre(depth); centre++) {
            site.centre = centre;
            propose(self, site, NULL);
        }
    }
    const size_t stride = 1 + leads->quantile_count / 12;
    for (size_t k = 0; k + stride < leads->quantile_count; k += stride) {
        const double from = leads->quantiles[k], to = leads->quantiles[k + stride];
        const double depth = ceil(log(WIDEST_STRETCH / (to - from)) / log(3) - 0.5);
        if (depth > 1) {
            site.height = 1;
            propose(self, at_depth(site, depth, (from + to) / 2), NULL);
        }
    }
}

/* In place of a sweep, the site of a stretch that another search found. */
static void recall(lattice *self, const lsm_warp *known, size_t stage)
{
    if (stage < known->count) {
        const lsm_focus *stretch = &known->stretch[stage];
        const lsm_site site = {.family = LSM_WARPED_ROUGH,
                               .stage = (double)stage,
                               .height = round(log(stretch->height / LOWEST_STRETCH) / log(3))};
        const double depth = round(log(WIDEST_STRETCH / stretch->width) / log(3));
        propose(self, at_depth(site, depth, stretch->centre), NULL);
    }
}

/* A tall stretch at an end is a logarithm, which suits an input that spans decades. */
static void propose_ends(lattice *self)
{
    const lsm_leads *leads = self->ground.leads;
    const size_t count = leads->quantile_count;
    for (int end = 0; end <= 1 && count > 0; end++) {
        const double near =
            fabs(leads->quantiles[end == 0 ? count / 5 : count - 1 - count / 5] - end);
        const double depth =
            lsm_clamp(round(log(WIDEST_STRETCH / (near + 1e-300)) / log(3)), 0, DEEPEST);
        const lsm_site site = {.family = LSM_WARPED_SMOOTH, .height = fmin(depth + 1, TALLEST)};
        propose(self, at_depth(site, depth, end), NULL);
    }
}

/* Settle the best warps so far, and say whether a further stretch is worth looking for. */
static bool settle(lattice *self, size_t stage)
{
    const lsm_trial_member *best[LSM_FAMILIES];
    double least;

    find_best(self, (double)stage - 1, best, &least);
    if (best[LSM_WARPED_SMOOTH] == NULL || best[LSM_WARPED_ROUGH] == NULL) {
        return false;
    }
    self->settled[stage][0] = *best[LSM_WARPED_SMOOTH];
    self->settled[stage][1] = *best[LSM_WARPED_ROUGH];
    return fmin(best[LSM_WARPED_SMOOTH]->deviance, best[LSM_WARPED_ROUGH]->deviance) < least + 2;
}

static bool stage_pays(const lattice *self, size_t stage)
{
    const lsm_trial_member *best[LSM_FAMILIES];
    double least;
    find_best(self, (double)stage, best, &least);
    return best[LSM_WARPED_ROUGH] != NULL &&
           best[LSM_WARPED_ROUGH]->deviance < self->settled[stage][1].deviance + 4;
}

static lsm_probe choose_probe(const lattice *self)
{
    const lsm_trial_member *plain = trial_at(self, 0), *other = plain;
    while (plain->site.family != LSM_ROUGH) {
        plain++;
    }
    const lsm_trial_member *spline = plain;
    for (size_t i = 0; i < self->trials.count; i++) {
        const lsm_trial_member *trial = trial_at(self, i);
        const lsm_trial_member **best = trial->member.kind == LSM_SPLINE ? &spline : &other;
        *best = trial->deviance < (*best)->deviance ? trial : *best;
    }
    return (lsm_probe){LSM_PROBE_SPLINES + 1, {*plain, *spline, *other}, self->ground.weight};
}

lissom_status lsm_lattice_search(const lsm_job *job, lsm_store *store, const lsm_leads *leads,
                                 lsm_findings *found)
{
    lissom_status status = LISSOM_OK;
    lattice self = {.sites = lsm_index_start(SITE_WIDTH),
                    .trials = {.size = sizeof(lsm_trial_member)},
                    .step = lsm_clamp(1.2 / sqrt(leads->df), 0.08, 0.42),
                    .spacing = lsm_evidence_spacing(leads, leads->wander)};
    /* Fits with much detail are dear, and leave less to average over. */
    const size_t budget = (size_t)(BUDGET / sqrt(fmax(1, leads->df / 40)));
    const double gaussian = fmin(leads->gaussian.bandwidth[0], 0.6);
    lsm_member *rough = &self.settled[0][1].member;
    lsm_pool pool = {0};

    self.settled[0][0].member =
        (lsm_member){.kind = LSM_GAUSSIAN,
                     .wander = leads->wander,
                     .bandwidth = gaussian,
                     .gamma = fmin(leads->gaussian.gamma, 100 / lsm_square(leads->sigma + 1e-7))};
    *rough = (lsm_member){.kind = LSM_SPLINE,
                          .wander = leads->wander,
                          .bandwidth = self.spacing,
                          .gamma = leads->spline.gamma *
                                   pow(self.spacing / leads->spline.bandwidth[0], 3)};
    LSM_TRY(lsm_evidence_ground(job, &pool, store, leads, rough, &self.ground));

    for (int family = 0; family < LSM_WARPED_SMOOTH; family++) {
        propose(&self, (lsm_site){.family = family}, NULL);
    }
    propose_ends(&self);
    for (size_t stage = 0; stage < LSM_MAX_FOCI && (stage == 0 || settle(&self, stage)); stage++) {
        leads->known != NULL ? recall(&self, leads->known, stage) : sweep(&self, (double)stage);
        LSM_TRY(weigh_queue(job, &self));
        if (stage > 0 && !stage_pays(&self, stage)) {
            break;
        }
        LSM_TRY(explore(job, &self, (double)stage, stage == 0 ? budget : budget / 2));
    }
    found->probe = choose_probe(&self);
    found->deviance =
        lsm_evidence_draw(&self.ground, self.trials.items, self.trials.count, &found->ensemble);
    if (!isfinite(found->deviance)) {
        status =
            lsm_fail(job->error, LISSOM_ERROR_NUMERIC, "no curve could be fitted to these rows");
    }
out:
    lsm_index_free(&self.sites);
    free(self.trials.items);
    lsm_pool_free(&pool);
    return status;
}
