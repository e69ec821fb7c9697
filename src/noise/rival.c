#include "noise/rival.h"

#include "base/vector.h"
#include "noise/blemish.h"

enum { MOST_POINTS = 2048, MOST_MOVES = 12, RIVAL_DRAWS = 8 };

/*
 * Twice the log likelihood ratio at which the splines' look at a first guess is followed up:
 * against independent noise, and against an AR(1) whose rho has been fitted. The third is worth
 * another search.
 */
static const double HINT = 2, HINT_IF_HELD = -2, WORTH_A_SEARCH = 1;

/*
 * A rival counts as if at twice the temperature, as the warm members of an average do. A longer
 * memory counts for a little more: it is judged on a curve that has taken up the slowest noise.
 */
static const double TEMPERATURE = 2, TEMPERATURE_IF_LONGER = 2.5;

/* A rho below this may be all that a rough curve has left of slower noise. */
static const double LOW_RHO = 0.4;

/* A step of this in atanh(rho) nearly doubles the noise's memory. */
static const double MEMORY_STEP = 0.3, STRENGTH_STEP = 0.5;

/* Noise with a smaller white share is as good as AR(1), which has been judged already. */
static const double LEAST_WHITE = 0.1;

/* A rival with a smaller share of the band is not worth a search. */
static const double LEAST_SHARE = 0.03;

/*
 * A reading, in coordinates that the likelihood keeps apart: atanh(rho), and the log of the
 * wandering part's innovation variance over the white part's variance.
 */
typedef struct place {
    double memory, strength;
} place;

static lsm_wander wander_at(place at)
{
    const double rho = tanh(at.memory);
    return (lsm_wander){rho, 1 / (1 + exp(at.strength) / (1 - rho * rho))};
}

/* The strength of pure AR(1) is infinite. */
static place place_of(lsm_wander wander)
{
    return (place){atanh(wander.rho), log((1 / wander.white - 1) * (1 - lsm_square(wander.rho)))};
}

/* Minus twice the log of the reference prior, 1 / sqrt(1 - rho^2), on the scale of atanh(rho). */
static double prior_of(lsm_wander wander)
{
    return -log1p(-lsm_square(wander.rho));
}

/* The faintest noise that could have made the finest wiggles of the scout: see docs/noise.md. */
static place first_guess(const lsm_inquiry *inquiry, const lsm_summary *points)
{
    const double cutoff = fmin(1, M_PI * fmax(inquiry->scout.tuned.df, 8) / (double)points->points);
    const double slow = 2.5 * cutoff * (double)points->points / points->rows;
    return place_of((lsm_wander){exp(-cutoff / 2), 1 / (1 + slow)});
}

typedef struct reading {
    place at;
    lsm_probe probe;
    double score;
} reading;

/* `own` comes with the probe of a reading nearby. */
static lissom_status weigh(const lsm_job *job, const lsm_inquiry *inquiry, reading *own)
{
    const lsm_leads leads = lsm_inquiry_leads(inquiry, &inquiry->scout);
    const lsm_wander wander = wander_at(own->at);
    const lissom_status status =
        lsm_evidence_probe(job, inquiry->working, &leads, wander, &own->probe);
    own->score = lsm_probe_deviance(&own->probe) + prior_of(wander);
    return status;
}

/* Step along each coordinate in turn, for as long as that gains. */
static lissom_status descend(const lsm_job *job, const lsm_inquiry *inquiry, double points,
                             reading *best)
{
    static const place steps[] = {
        {0, STRENGTH_STEP}, {MEMORY_STEP, 0}, {0, -STRENGTH_STEP}, {-MEMORY_STEP, 0}};
    lissom_status status = LISSOM_OK;
    /* A memory of over a tenth of the range is a trend. */
    const double longest = atanh(exp(-10 / points));

    for (size_t way = 0, failures = 0, moves = 0; failures < 4 && moves < MOST_MOVES;) {
        reading next = *best;
        next.at =
            (place){best->at.memory + steps[way].memory, best->at.strength + steps[way].strength};
        next.score = INFINITY;
        if (next.at.memory > MEMORY_STEP && (steps[way].memory <= 0 || next.at.memory < longest)) {
            LSM_TRY(weigh(job, inquiry, &next));
        }
        if (next.score < best->score) {
            *best = next;
            moves++;
            failures = 0;
        } else {
            failures++;
            way = (way + 1) % 4;
        }
    }
out:
    return status;
}

/* The plain spline's gamma, apart from the spacing of its knots. */
static double roughness(const lsm_probe *probe)
{
    return probe->trials[0].member.gamma / pow(probe->trials[0].member.bandwidth, 3);
}

/* The whole average under the noise of a probe, which shows how much smoother its members will be.
 */
static lissom_status search(const lsm_job *job, const lsm_inquiry *inquiry, const lsm_probe *probe,
                            const lsm_warp *known, lsm_findings *found)
{
    const lsm_probe *before = &inquiry->found.probe;
    const double change = roughness(probe) / roughness(before);
    const double detail = fmin(1, pow(change * probe->weight / before->weight, 0.25));
    lsm_leads leads = lsm_inquiry_leads(inquiry, &inquiry->scout);

    leads.wander = probe->trials[0].member.wander;
    leads.known = known;
    leads.df = fmax(2, leads.df * detail);
    leads.gaussian.bandwidth[0] /= detail;
    leads.spline.gamma *= change;
    return lsm_evidence_search(job, inquiry->working, &leads, found);
}

static lsm_wander wander_of(const lsm_findings *found)
{
    return found->ensemble.members[0].wander;
}

/*
 * Splines would soon take a regular wave for noise. So the curve is found first, under the faint
 * noise of the guess. If that is halfway to belief, the noise then grows as far as that curve lets
 * it.
 */
static lissom_status refine(const lsm_job *job, const lsm_inquiry *inquiry, double points,
                            const reading *guess, lsm_findings *found)
{
    lissom_status status = LISSOM_OK;

    LSM_TRY(search(job, inquiry, &guess->probe, NULL, found));
    if (found->deviance > lsm_inquiry_deviance(inquiry) - LSM_SERIAL_BELIEF / 2) {
        goto out;
    }
    const double score = lsm_probe_deviance(&found->probe) + prior_of(wander_at(guess->at));
    reading best = {guess->at, found->probe, score};
    LSM_TRY(descend(job, inquiry, points, &best));
    if (best.score < score - WORTH_A_SEARCH) {
        LSM_TRY(search(job, inquiry, &best.probe, NULL, found));
    }
out:
    return status;
}

/* The posterior probability of a rival that is this much less likely. */
static double share_of(double deviance, double temperature)
{
    return 1 / (1 + exp(deviance / (2 * temperature)));
}

/* Give a few members that stand for the rival a share of the band, and none of the curve. */
static void hedge(const lsm_ensemble *rival, double share, lsm_ensemble *ensemble)
{
    const size_t own = ensemble->count;
    double passed = 0.49;

    for (size_t k = 0; k < own; k++) {
        ensemble->members[k].band_weight *= 1 - share;
    }
    for (size_t k = 0; k < rival->count; k++) {
        const double before = floor(passed);
        passed += RIVAL_DRAWS * rival->members[k].weight;
        if (floor(passed) > before) {
            lsm_member *member = &ensemble->members[ensemble->count++];
            *member = rival->members[k];
            member->weight = 0;
            member->band_weight = share * (floor(passed) - before) / RIVAL_DRAWS;
        }
    }
}

lissom_status lsm_rival_wander(const lsm_job *job, const lsm_series *series, bool held,
                               lsm_inquiry *inquiry, bool *believed)
{
    lissom_status status = LISSOM_OK;
    const lsm_summary *points = lsm_store_exact(inquiry->working);
    const double rho = series->tally.grain.rho;
    lsm_findings found;

    *believed = false;
    /* Runs have dealt with a white part already, and slow noise leaves no zigzag. */
    if (points == NULL || points->points > MOST_POINTS || (held && series->within_freedom > 0) ||
        rho <= 0) {
        return LISSOM_OK;
    }
    LSM_TRY(lsm_inquiry_search(job, inquiry));
    const lsm_leads leads = lsm_inquiry_leads(inquiry, &inquiry->scout);
    lsm_probe probe = inquiry->found.probe;
    reading guess = {first_guess(inquiry, points), probe, 0};
    /* The Gaussian that suits independent noise is too narrow to serve any other. */
    probe.count = guess.probe.count = LSM_PROBE_SPLINES;
    if (held) {
        LSM_TRY(lsm_evidence_probe(job, inquiry->working, &leads, (lsm_wander){rho, 0}, &probe));
    }
    LSM_TRY(weigh(job, inquiry, &guess));
    if (!(lsm_probe_deviance(&probe) - lsm_probe_deviance(&guess.probe) >
          (held ? HINT_IF_HELD : HINT))) {
        goto out;
    }
    LSM_TRY(refine(job, inquiry, (double)points->points, &guess, &found));
    if (wander_of(&found).white < LEAST_WHITE) {
        goto out;
    }
    const double evidence =
        lsm_inquiry_deviance(inquiry) - found.deviance - prior_of(wander_of(&found));
    if (evidence > LSM_SERIAL_BELIEF) {
        bool blemish = false;
        LSM_TRY(lsm_is_blemish(job, inquiry->working, &found.ensemble, 0, &blemish));
        *believed = !blemish;
        inquiry->found = *believed ? found : inquiry->found;
    } else if (!held) {
        const double share = share_of(LSM_SERIAL_BELIEF - evidence, TEMPERATURE);
        if (share > LEAST_SHARE) {
            hedge(&found.ensemble, share, &inquiry->found.ensemble);
        }
    }
out:
    return status;
}

lissom_status lsm_rival_longer(const lsm_job *job, lsm_inquiry *inquiry)
{
    lissom_status status = LISSOM_OK;
    const lsm_wander own = {inquiry->noise.rho, inquiry->noise.white};
    lsm_findings found;

    inquiry->hedges_memory = true;
    LSM_TRY(lsm_inquiry_search(job, inquiry));
    reading best = {place_of(own), inquiry->found.probe, 0};
    best.at.memory += MEMORY_STEP;
    LSM_TRY(weigh(job, inquiry, &best));
    if (own.white == 0 && own.rho < LOW_RHO) {
        reading slow = {first_guess(inquiry, lsm_store_exact(inquiry->working)),
                        inquiry->found.probe, 0};
        LSM_TRY(weigh(job, inquiry, &slow));
        best = slow.score < best.score ? slow : best;
    }
    if (share_of(best.score - lsm_probe_deviance(&inquiry->found.probe) - prior_of(own),
                 TEMPERATURE_IF_LONGER) > LEAST_SHARE) {
        /* More noise shows no stretch that less did not. */
        const lsm_warp *known = &best.probe.trials[LSM_PROBE_SPLINES - 1].member.warp;
        LSM_TRY(search(job, inquiry, &best.probe, known, &found));
        const double behind =
            found.deviance + prior_of(wander_of(&found)) - inquiry->found.deviance - prior_of(own);
        /* The reading that the curve rests on keeps at least half. */
        hedge(&found.ensemble, share_of(fmax(0, behind), TEMPERATURE_IF_LONGER),
              &inquiry->found.ensemble);
    }
out:
    return status;
}
