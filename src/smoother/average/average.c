/*
 * The automatic smoother on one input: a weighted average of LS-SVM fits.
 *
 * Its posterior is their mixture, whose variance takes in the spread between them. With the weights
 * held fixed it is also a linear smoother, which the textbook bands use.
 */
#include "base/vector.h"
#include "smoother/average/bumps.h"

/*
 * A member's posterior variance is its sampling variance, about four fifths of it, and an allowance
 * for bias that is spread evenly. The spread between the members shows where the bias really lies,
 * though only a part of it, so it takes that allowance's place and counts several times.
 */
static const double WITHIN = 0.8, BETWEEN = 3.3;

/*
 * The entries that the members' bands may have in all, so that a forged model cannot ask for memory
 * out of proportion to its size. Fitted averages take up to about 30 a node.
 */
enum { FREE_ENTRIES = 1 << 21, ENTRIES_A_NODE = 512 };

typedef struct solved {
    lsm_pool pool;
    lsm_member member;
    lsm_member_system own;
    bool factored;
    double scale; /* its noise's variance over the average's, if it reads the noise otherwise */
} solved;

typedef struct average {
    lsm_fit fit;
    lsm_pool pool;
    lsm_store *store;
    double variance; /* of the noise */
    lsm_wander wander;
    lsm_bumps bumps;
    size_t count;
    solved members[LSM_MAX_MEMBERS];
    lsm_member_system spline; /* whose sums the splines share */
    atomic_llong allowance;
} average;

static void close_fit(lsm_fit *fit)
{
    average *self = (average *)fit;
    for (size_t k = 0; k < self->count; k++) {
        lsm_pool_free(&self->members[k].pool);
    }
    lsm_pool_free_owner(&self->pool);
}

LSM_VECTORISED static void posterior(const lsm_fit *fit, const lsm_query *query,
                                     lsm_posterior *found)
{
    const average *self = (const average *)fit;
    const double between = BETWEEN / self->variance;
    lsm_posterior each[LSM_MAX_MEMBERS], sum = {0};

    for (size_t k = 0; k < self->count; k++) {
        const solved *own = &self->members[k];
        if (own->member.weight > 0 || query->extent != LSM_MEAN) {
            lsm_member_posterior(&own->member, &own->own, query, &each[k]);
            sum.mean += own->member.weight * each[k].mean;
            sum.change += own->member.weight * each[k].change;
        }
    }
    for (size_t k = 0; query->extent != LSM_MEAN && k < self->count; k++) {
        const double weight = self->members[k].member.band_weight;
        const double scale = self->members[k].scale, within = WITHIN * scale;
        const lsm_quad gap = each[k].mean - sum.mean, turn = each[k].change - sum.change;
        sum.variance += weight * (within * each[k].variance + between * gap * gap);
        sum.missed += weight * scale * each[k].missed;
        sum.change_variance += weight * (within * each[k].change_variance + between * turn * turn);
        sum.covariance += weight * (within * each[k].covariance + between * gap * turn);
    }
    /* A change is asked for by the tube formula, which reads no missed variance. */
    for (size_t i = 0; !query->slope && query->extent == LSM_WITH_VARIANCE && i < LSM_LANES; i++) {
        sum.missed[i] += lsm_bumps_at(&self->bumps, query->x[i], BETWEEN);
    }
    *found = sum;
}

/* The posterior's mean at any number of places and, unless `variance` is NULL, its variance. */
static void posterior_along(const lsm_fit *fit, size_t count, const double *x, bool slope,
                            double *mean, double *variance)
{
    lsm_query query = {.slope = slope, .extent = variance != NULL ? LSM_WITH_VARIANCE : LSM_MEAN};
    lsm_posterior found;

    for (size_t first = 0; first < count; first += LSM_LANES) {
        lsm_quad_load(count - first, x + first, &query.x);
        posterior(fit, &query, &found);
        for (size_t i = 0; i < lsm_min(LSM_LANES, count - first); i++) {
            mean[first + i] = found.mean[i];
            if (variance != NULL) {
                variance[first + i] = found.variance[i];
            }
        }
    }
}

static lissom_status at_nodes(const lsm_job *job, lsm_fit *fit, double *fitted, double *leverage)
{
    (void)job;
    posterior_along(fit, fit->summary->nodes.rows, fit->summary->nodes.values, false, fitted,
                    leverage);
    return LISSOM_OK;
}

static lissom_status finish(const lsm_job *job, lsm_fit *fit)
{
    (void)job;
    /* As for a spline; only textbook bands ask, and only for a sum of n - 2 df + df_squared. */
    fit->df_squared = 1 + 0.75 * (fit->df - 1);
    fit->span_size = fit->summary->nodes.rows;
    return LISSOM_OK;
}

/* Add one member's share of the rows. */
static lissom_status add_member(const lsm_job *job, const lsm_fit *fit, const solved *self,
                                lsm_matrix points, bool slope, lsm_matrix rows)
{
    lissom_status status = LISSOM_OK;
    const lsm_local_basis *basis = &self->own.basis;
    const lsm_banded *system = &self->own.system;
    lsm_pool pool = {0};
    double *u = LSM_NEW(&pool, double, rows.rows), phi[LSM_WIDEST_BAND], rate = 1;
    double *row = lsm_banded_room(&pool, system, 1);
    lsm_local_design design;

    LSM_TRY(lsm_member_design(job, &pool, &self->member, &self->own, fit->summary, &design));
    for (size_t i = 0; i < points.rows; i++) {
        const double place =
            lsm_member_place(&self->member, points.values[i], slope ? &rate : NULL);
        const size_t first = basis->first(basis, place);
        lsm_local_values(basis, first, place, slope, phi);
        lsm_local_row(&design, system, first, phi, slope, row, u);
        lsm_add_scaled(rows.rows, self->member.weight * rate, u, lsm_column(rows, i));
    }
out:
    lsm_pool_free(&pool);
    return status;
}

/* Rows are taken against the summary's weights, so they must carry the rest of the noise's
 * precision. */
static lissom_status decorrelate(const lsm_job *job, const average *self, lsm_matrix rows)
{
    lissom_status status = LISSOM_OK;
    const lsm_summary *summary = self->fit.summary;

    LSM_TRY(lsm_wander_whiten(job, self->wander, summary, LSM_AS_IS, rows));
    LSM_TRY(lsm_wander_whiten(job, self->wander, summary, LSM_TRANSPOSED, rows));
    for (size_t i = 0; i < rows.columns; i++) {
        for (size_t node = 0; node < rows.rows; node++) {
            LSM_AT(rows, node, i) /= lsm_square(summary->roots[node]);
        }
    }
out:
    return status;
}

static lissom_status evaluate(const lsm_job *job, const lsm_fit *fit, lsm_matrix points, int slope,
                              const lsm_evaluation *out)
{
    lissom_status status = LISSOM_OK;
    const average *self = (const average *)fit;

    posterior_along(fit, out->values != NULL ? points.rows : 0, points.values,
                    slope != LSM_NO_SLOPE, out->values, NULL);
    lsm_fill(out->doubt != NULL ? points.rows : 0, 0, out->doubt);
    for (size_t i = 0; out->rows.values != NULL && i < points.rows; i++) {
        lsm_fill(out->rows.rows, 0, lsm_column(out->rows, i));
    }
    for (size_t k = 0; out->rows.values != NULL && k < self->count; k++) {
        if (self->members[k].member.weight > 0) {
            LSM_TRY(
                add_member(job, fit, &self->members[k], points, slope != LSM_NO_SLOPE, out->rows));
        }
    }
    if (out->rows.values != NULL && self->wander.rho != 0) {
        LSM_TRY(decorrelate(job, self, lsm_columns(out->rows, 0, points.rows)));
    }
out:
    return status;
}

static const lsm_fit_methods methods = {.close = close_fit,
                                        .at_nodes = at_nodes,
                                        .finish = finish,
                                        .evaluate = evaluate,
                                        .posterior = posterior};

static lissom_status solve_member(const lsm_job *job, void *context, size_t k)
{
    lissom_status status = LISSOM_OK;
    average *self = context;
    solved *own = &self->members[k];

    LSM_TRY(lsm_member_assemble(job, &own->pool, self->store, &own->member, &self->spline,
                                &self->allowance, &own->own));
    lsm_banded_equip(&own->pool, &own->own.system);
    LSM_TRY(lsm_pool_check(&own->pool, job));
    for (int tries = 0; tries < 8 && !own->factored; tries++) {
        own->factored = lsm_banded_factorise(
            &own->own.system, own->member.gamma * pow(4, tries % 2 == 1 ? -tries : tries));
    }
    if (own->factored) {
        lsm_banded_solve(&own->own.system);
    }
out:
    return status;
}

/* At the limit of precision a member can be singular. The others then share its weight. */
static lissom_status drop_singular(const lsm_job *job, average *self)
{
    double weight = 0, band_weight = 0;
    size_t kept = 0;

    for (solved *own = self->members; own < self->members + self->count; own++) {
        if (own->factored) {
            weight += own->member.weight;
            band_weight += own->member.band_weight;
            self->members[kept++] = *own;
        } else {
            lsm_pool_free(&own->pool);
        }
    }
    self->count = kept;
    if (!(band_weight > 0)) {
        return lsm_fail(job->error, LISSOM_ERROR_NUMERIC,
                        "every member of the average is singular");
    }
    for (solved *own = self->members; own < self->members + kept; own++) {
        own->member.band_weight /= band_weight;
        own->member.weight = weight > 0 ? own->member.weight / weight : own->member.band_weight;
    }
    return LISSOM_OK;
}

/* The variance of the curve along the range, less what the noise alone would give it. */
static double relief(const average *self)
{
    enum { PLACES = 16 };
    double x[PLACES], values[PLACES], mean = 0, squares = 0;

    for (size_t j = 0; j < PLACES; j++) {
        x[j] = ((double)j + 0.5) / PLACES;
    }
    posterior_along(&self->fit, PLACES, x, false, values, NULL);
    for (size_t j = 0; j < PLACES; j++) {
        mean += values[j] / PLACES;
    }
    for (size_t j = 0; j < PLACES; j++) {
        squares += lsm_square(values[j] - mean) / PLACES;
    }
    return squares - (self->fit.df - 1) * self->variance / self->fit.summary->weight;
}

/* The members are in the lattice's order, so the one at the middle of their weight is typical. */
static lissom_status weigh_bumps(const lsm_job *job, average *self)
{
    const solved *base = self->members;
    for (double passed = base->member.weight;
         passed < 0.49 && base + 1 < self->members + self->count; passed += base->member.weight) {
        base++;
    }
    return lsm_bumps_weigh(job, self->fit.summary, &base->member, &base->own, relief(self),
                           self->variance, &self->bumps);
}

static lissom_status open_fit(const lsm_job *job, const lsm_spec *spec, lsm_store *store,
                              const lsm_setting *setting, lsm_accuracy accuracy, lsm_fit **fit)
{
    lissom_status status = LISSOM_OK;
    average *self = LSM_NEW_OWNER(average);

    *fit = (lsm_fit *)self;
    if (self == NULL) {
        return lsm_fail_memory(job->error);
    }
    self->fit = (lsm_fit){.averaged = true, .methods = &methods, .setting = *setting};
    self->store = store;
    self->count = spec->ensemble->count;
    for (size_t k = 0; k < self->count; k++) {
        lsm_member *member = &self->members[k].member;
        *member = spec->ensemble->members[k];
        member->bandwidth *= member->kind == LSM_GAUSSIAN ? setting->bandwidth[0] : 1;
        member->gamma *= setting->gamma;
        member->gamma /= member->kind == LSM_SPLINE ? pow(setting->bandwidth[0], 4) : 1;
        if (member->kind == LSM_SPLINE && self->spline.basis.size == 0) {
            LSM_TRY(
                lsm_member_assemble(job, &self->pool, store, member, NULL, NULL, &self->spline));
        }
    }
    LSM_TRY(lsm_ensemble_summary(job, spec->ensemble, store, &self->fit.summary));
    self->allowance = FREE_ENTRIES + ENTRIES_A_NODE * (long long)self->fit.summary->nodes.rows;
    LSM_TRY(lsm_job_for(job, self->count, solve_member, self));
    LSM_TRY(drop_singular(job, self));
    for (const solved *own = self->members; own < self->members + self->count; own++) {
        self->fit.df += own->member.weight * own->own.system.df;
        self->fit.rss += own->member.weight * own->own.system.rss;
        self->fit.penalised += own->member.weight * own->own.system.penalised;
        self->wander = own->member.weight > 0 ? own->member.wander : self->wander;
    }
    self->fit.rank = self->count;
    self->variance = fmax(1e-200, self->fit.penalised / (self->fit.summary->rows - 1));
    for (solved *own = self->members; own < self->members + self->count; own++) {
        own->scale =
            lsm_wander_equals(own->member.wander, self->wander)
                ? 1
                : own->own.system.penalised / (self->fit.summary->rows - 1) / self->variance;
    }
    if (accuracy != LSM_FOR_TUNING) {
        LSM_TRY(weigh_bumps(job, self));
    }
out:
    return status;
}

static lissom_status check(const lsm_job *job, lsm_spec *spec, const lsm_frame *frame)
{
    return frame->inputs == 1 && spec->ensemble != NULL
               ? LISSOM_OK
               : lsm_fail(job->error, LISSOM_ERROR_USAGE,
                          "an average needs one input, and members");
}

const lsm_smoother lsm_average = {.name = "average",
                                  .title = "Average of LS-SVM fits",
                                  .criterion = "aicc",
                                  .check = check,
                                  .open = open_fit};
