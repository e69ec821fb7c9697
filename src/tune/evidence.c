/* The evidence of one candidate. */
#include "tune/evidence.h"

#include "base/vector.h"

#include "tune/tune.h"

enum { MOST_STEPS = 24, KNOTS_A_BEND = 12 };

/* So few may lie on a line by chance. */
enum { FEW_ROWS = 5 };

/* The step in log gamma, and the length of the range over which its prior is spread. */
static const double STEP = 1.1, LOG_RANGE = 12;

/* A member's system at gammas that are whole steps apart, found four at a time. */
typedef struct walk {
    const lsm_ground *ground;
    const lsm_member *member;
    lsm_member_system *own;
    double origin; /* the log gamma of step 0 */
    int first;     /* the step of the ladder's lowest rung */
    lsm_ladder ladder;
    bool has_df;
    double df[LSM_RUNGS];
    double squares; /* at the step that was scored last */
} walk;

static void climb_from(walk *self, int first)
{
    self->first = first;
    self->has_df = false;
    for (int rung = 0; rung < LSM_RUNGS; rung++) {
        self->ladder.gamma[rung] = exp(self->origin + STEP * (first + rung));
    }
    lsm_member_climb(self->member, self->own, &self->ladder);
}

static walk walk_from(const lsm_ground *ground, const lsm_member *member, lsm_member_system *own,
                      double log_gamma)
{
    walk self = {.ground = ground, .member = member, .own = own, .origin = log_gamma};
    climb_from(&self, -1);
    return self;
}

/*
 * By what share of the rows the degrees of freedom at a rung pass half of them. They are 1 plus the
 * slope of the determinant, which is convex and whose slope grows at most as gamma does, so two
 * rungs mostly show that they do not.
 */
static double excess_df(walk *self, int rung)
{
    const double rows = self->ground->rows, *log_det = self->ladder.log_det;
    const int lower = rung + 1 < LSM_RUNGS ? rung : rung - 1;
    const double rise =
        log_det[lower + 1] - log_det[lower] + (self->member->kind == LSM_SPLINE ? STEP : 0);

    if (isfinite(rise) && 1 + rise / (lower == rung ? STEP : -expm1(-STEP)) < rows / 2) {
        return 0;
    }
    if (!self->has_df) {
        lsm_ladder_df(&self->own->system, &self->ladder, self->df);
        self->has_df = true;
    }
    return isfinite(self->df[rung]) ? fmax(0, self->df[rung] / rows - 0.5) : INFINITY;
}

/* Minus twice the log of the likelihood times the prior density of log gamma. */
static double score_at(walk *self, int step)
{
    const lsm_ground *ground = self->ground;
    const lsm_member *member = self->member;
    lsm_member_system *own = self->own;
    const double log_gamma = self->origin + STEP * step;

    if (step < self->first || step >= self->first + LSM_RUNGS) {
        climb_from(self, step < self->first ? step + 1 - LSM_RUNGS : step);
    }
    const double log_det = self->ladder.log_det[step - self->first];
    if (!isfinite(log_det)) {
        return INFINITY;
    }
    self->squares = self->ladder.penalised[step - self->first];
    const double variance = self->squares / (ground->rows - 1) + LSM_TINY_LOSS;
    const double signal = ground->response_variance / variance;
    /* A fit that leaves far less noise than the scout did is likelier to have swallowed it. */
    const double swallowed =
        fmax(0, log(lsm_square(ground->leads->sigma) / variance + LSM_TINY_LOSS) - 1);
    double score = (ground->rows - 1) * log(variance) + log_det + 3 * swallowed;
    /* So is one that nearly interpolates; the determinant shows cheaply when that could be. */
    if (log_det - own->wander_log_det > ground->rows &&
        2 * (double)own->basis.size > ground->rows) {
        score += 4 * ground->rows * lsm_square(excess_df(self, step - self->first));
    }
    if (member->kind == LSM_SPLINE) {
        /* Its first slope has a prior deviation of a few of the response's over the range. */
        return score + log(30 * fmax(signal, 1) * lsm_square(own->basis.scale));
    }
    /* A prior variance far above the response's own is less likely. */
    return score + 0.7 * fmax(0, log_gamma - log(4 * fmax(signal, 1)));
}

/* The gammas between a fit that cannot be told from a simpler one, and the limit of precision. */
static void gamma_range(const lsm_ground *ground, const lsm_member *member, double *low,
                        double *high)
{
    const double peak = lsm_warp_rate(&member->warp, 0, 1);
    *low = member->kind == LSM_SPLINE
               ? log(300 * pow(member->bandwidth, 3) / lsm_square(peak) / ground->weight)
               : log(2 * (member->kind == LSM_GAUSSIAN ? fmax(1, 0.4 / member->bandwidth) : 1) /
                     ground->weight);
    *high = log(LSM_STRONGEST / 10 / ground->weight);
}

/* Walk downhill, and take Laplace's integral from the parabola through the last three steps. */
static void integrate_gamma(const lsm_ground *ground, lsm_member_system *own,
                            lsm_trial_member *trial)
{
    lsm_member *member = &trial->member;
    double low, high;
    int step = 0, turn = 1;

    gamma_range(ground, member, &low, &high);
    walk path = walk_from(ground, member, own, lsm_clamp(log(member->gamma), low, high));
    double here = score_at(&path, 0), ahead = score_at(&path, 1), behind;
    if (ahead < here) {
        behind = here;
        here = ahead;
        step = 1;
    } else {
        behind = ahead;
        turn = -1;
    }
    const double way = turn * STEP;
    double at = path.origin + step * STEP;
    for (int steps = 0;; steps++) {
        ahead = score_at(&path, step + turn);
        if (steps == MOST_STEPS || at + way < low || at + way > high ||
            (!(ahead < here) && isfinite(here))) {
            break;
        }
        behind = here;
        here = ahead;
        step += turn;
        at += way;
    }
    trial->squares = path.squares;
    const double bend = ahead - 2 * here + behind;
    const bool inside = ahead >= here && isfinite(bend) && bend > 0;
    const double shift = inside ? (behind - ahead) / (2 * bend) : 0;
    trial->spread = inside ? fmin(1.5, STEP * sqrt(2 / bend)) : 0.8;
    member->gamma = exp(at + shift * way + (inside || way > 0 ? 0 : trial->spread));
    trial->deviance = here - (inside ? bend * shift * shift / 2 : 0) -
                      2 * log(sqrt(2 * M_PI) * trial->spread / LOG_RANGE);
}

lissom_status lsm_evidence_weigh(const lsm_job *job, const lsm_ground *ground,
                                 lsm_trial_member *trial)
{
    lissom_status status = LISSOM_OK;
    lsm_member *member = &trial->member;
    lsm_pool pool = {0};
    lsm_member_system own;

    LSM_TRY(lsm_job_report(job, "averaging"));
    for (int round = 0; round < 3; round++) {
        const double opened = member->gamma;
        LSM_TRY(
            lsm_member_assemble(job, &pool, ground->store, member, &ground->spline, NULL, &own));
        if (trial->site.family == LSM_FLAT) {
            walk path = walk_from(ground, member, &own, log(member->gamma));
            trial->deviance = score_at(&path, 0);
            trial->squares = path.squares;
            break;
        }
        integrate_gamma(ground, &own, trial);
        if (member->kind != LSM_GAUSSIAN || member->gamma < 100 * opened) {
            break;
        }
    }
    trial->deviance = isfinite(trial->deviance) ? trial->deviance + trial->prior : INFINITY;
out:
    lsm_pool_free(&pool);
    return status;
}

/* Wandering noise leaves less detail in the curve, and makes a spline's cost the cube of its knots.
 */
double lsm_evidence_spacing(const lsm_leads *leads, lsm_wander wander)
{
    const double scouts = leads->spline.bandwidth[0];
    /* A warp needs more knots than the scout, unless a skewed input has given that plenty. */
    const double finest = KNOTS_A_BEND * leads->df < 256 ? 1.0 / 256 : 1.0 / 512;
    return (wander.white > 0 ? 2 : 1) * lsm_clamp(scouts / 2, fmin(scouts, finest), 1.0 / 64);
}

lissom_status lsm_evidence_ground(const lsm_job *job, lsm_pool *pool, lsm_store *store,
                                  const lsm_leads *leads, const lsm_member *spline,
                                  lsm_ground *ground)
{
    lissom_status status = LISSOM_OK;
    const lsm_banded *sums = &ground->spline.system;
    const lsm_summary *whole = NULL;

    *ground = (lsm_ground){.store = store, .leads = leads};
    LSM_TRY(lsm_member_assemble(job, pool, store, spline, NULL, NULL, &ground->spline));
    LSM_TRY(lsm_store_summary(job, store, (double[]){1}, &whole));
    ground->rows = whole->rows;
    ground->weight = sums->weight;
    ground->response_variance =
        fmax(0, sums->squares - lsm_square(sums->total) / sums->weight) / sums->weight;
out:
    return status;
}

lissom_status lsm_evidence_line(const lsm_job *job, lsm_store *store, lsm_member *line, bool *exact)
{
    lissom_status status = LISSOM_OK;
    const double rows = (double)lsm_store_frame(store)->rows;
    lsm_pool pool = {0};
    lsm_member_system own;
    lsm_ladder ladder;

    *line = (lsm_member){
        .kind = LSM_LINE, .bandwidth = 1, .gamma = LSM_STRONGEST, .weight = 1, .band_weight = 1};
    LSM_TRY(lsm_member_assemble(job, &pool, store, line, NULL, NULL, &own));
    lsm_fill(LSM_RUNGS, lsm_square(LSM_STRONGEST), ladder.gamma);
    lsm_member_climb(line, &own, &ladder);
    const lsm_banded *sums = &own.system;
    /* Over many rows the rounding of the sums alone comes to the square of the faintest noise. */
    const double faint = 10 * lsm_square(LSM_FAINTEST) * sums->weight;
    *exact = rows > FEW_ROWS && ladder.penalised[0] <= faint &&
             sums->squares - lsm_square(sums->total) / sums->weight > faint;
out:
    lsm_pool_free(&pool);
    return status;
}

lissom_status lsm_evidence_probe(const lsm_job *job, lsm_store *store, const lsm_leads *leads,
                                 lsm_wander wander, lsm_probe *probe)
{
    lissom_status status = LISSOM_OK;
    lsm_pool pool = {0};
    lsm_ground ground;

    for (size_t k = 0; k < probe->count; k++) {
        lsm_member *member = &probe->trials[k].member;
        member->wander = wander;
        if (member->kind == LSM_SPLINE) {
            const double spacing = lsm_evidence_spacing(leads, wander);
            member->gamma *= pow(spacing / member->bandwidth, 3);
            member->bandwidth = spacing;
        }
    }
    LSM_TRY(lsm_evidence_ground(job, &pool, store, leads, &probe->trials[0].member, &ground));
    probe->weight = ground.weight;
    for (size_t k = 0; k < probe->count; k++) {
        if (k > 0 && probe->trials[k].site.family == LSM_ROUGH) {
            probe->trials[k] = probe->trials[0];
        } else {
            LSM_TRY(lsm_evidence_weigh(job, &ground, &probe->trials[k]));
        }
    }
out:
    lsm_pool_free(&pool);
    return status;
}

const lsm_trial_member *lsm_probe_best(const lsm_probe *self)
{
    const lsm_trial_member *best = self->trials;
    for (size_t k = 1; k < self->count; k++) {
        best = self->trials[k].deviance < best->deviance ? &self->trials[k] : best;
    }
    return best;
}

lissom_status lsm_evidence_search(const lsm_job *job, lsm_store *store, const lsm_leads *leads,
                                  lsm_findings *found)
{
    lissom_status status = LISSOM_OK;
    lsm_member line;
    bool exact = false;

    LSM_TRY(lsm_lattice_search(job, store, leads, found));
    LSM_TRY(lsm_evidence_line(job, store, &line, &exact));
    if (exact && leads->wander.rho == 0) {
        found->ensemble = (lsm_ensemble){.count = 1, .members = {line}};
    }
out:
    return status;
}
