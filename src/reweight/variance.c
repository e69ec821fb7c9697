#include "reweight/variance.h"

#include "base/vector.h"
#include "kernel/local.h"

enum { ROWS_A_GROUP = 4, BAND = 4, SCORING_ROUNDS = 6 };

/* Squares give way to absolute values when their estimate has this many times the variance (normal
 * noise has 0.88), unless there are rows enough to give it this precision. */
static const double LONG_TAIL = 1.5, AMPLE_PRECISION = 200;

static double term_at(const lsm_variance_term *term, double x)
{
    const size_t k = lsm_knots_below(term->centre + 1, term->count - 2, x);
    const double t = (x - term->centre[k]) / (term->centre[k + 1] - term->centre[k]);
    return term->log_variance[k] +
           lsm_clamp(t, 0, 1) * (term->log_variance[k + 1] - term->log_variance[k]);
}

LSM_VECTORISED static void exponentiate(size_t count, double power, double *values)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        values[i] = exp(power * values[i]);
    }
}

void lsm_variance_at(const lsm_variance *self, lsm_matrix x, double power, double *values)
{
    lsm_fill(x.rows, self->count == 0 ? 1 : 0, values);
    for (const lsm_variance_term *term = self->terms; term < self->terms + self->count; term++) {
        for (size_t i = 0; i < x.rows; i++) {
            values[i] += term_at(term, LSM_AT(x, i, term->input));
        }
    }
    if (self->count > 0) {
        exponentiate(x.rows, power, values);
    }
}

double lsm_variance_df(const lsm_variance *self)
{
    double df = 0;
    for (size_t k = 0; k < self->count; k++) {
        df += self->terms[k].df - 1;
    }
    return df;
}

double lsm_variance_mean(const lsm_variance *self)
{
    double product = 1;
    for (const lsm_variance_term *term = self->terms; term < self->terms + self->count; term++) {
        double sum = 0;
        for (size_t k = 0; k < term->count; k++) {
            sum += exp(term->log_variance[k]);
        }
        product *= sum / (double)term->count;
    }
    return product;
}

lissom_status lsm_weigh_by_variance(const lsm_job *job, const void *variance,
                                    const lsm_rows_block *block)
{
    double precision[LSM_BLOCK_ROWS];
    (void)job;
    lsm_variance_at(variance, block->x, -1, precision);
    for (size_t i = 0; i < block->x.rows; i++) {
        block->w[i] *= precision[i];
    }
    const double lean = ((const lsm_variance *)variance)->lean;
    for (size_t i = 0; lean != 0 && i < block->x.rows; i++) {
        block->y[i] += block->w[i] > 0 ? lean / sqrt(block->w[i]) : 0;
    }
    return LISSOM_OK;
}

const void *lsm_variance_archive(lsm_archive *archive, const lsm_setup *setup, const void *given)
{
    lsm_variance *self = lsm_archive_thing(archive, given, sizeof *self);
    if (self == NULL) {
        return NULL;
    }
    self->count = lsm_archive_size(archive, self->count, 0, LSM_MAX_VARIANCE_TERMS);
    for (lsm_variance_term *term = self->terms; term < self->terms + self->count; term++) {
        term->input = lsm_archive_size(archive, term->input, 0, setup->inputs - 1);
        term->count = lsm_archive_size(archive, term->count, 2, LSM_MAX_GROUPS);
        lsm_archive_doubles(archive, term->count, term->centre);
        lsm_archive_doubles(archive, term->count, term->log_variance);
    }
    lsm_archive_doubles(archive, 1, &self->lean);
    return self;
}

void lsm_groups_cut(size_t count, double *x, lsm_groups *self)
{
    const size_t wanted = lsm_max(2, lsm_min(LSM_MAX_GROUPS, count / ROWS_A_GROUP));
    *self = (lsm_groups){.count = 1};
    lsm_sort(count, x);
    for (size_t k = 1; k < wanted && count > 0; k++) {
        const double edge = x[k * count / wanted];
        if (edge > (self->count > 1 ? self->edge[self->count - 2] : x[0])) {
            self->edge[self->count++ - 1] = edge;
        }
    }
}

/*
 * A smoother of one value a group, with known precisions. Its prior penalises second differences
 * and, over a quarter of the range, first ones: a trend is not carried on without end.
 */
static lsm_banded group_smoother(lsm_pool *pool, size_t count, const double *precision)
{
    lsm_banded self = lsm_banded_new(pool, count, BAND);
    lsm_banded_equip(pool, &self);
    const double first = lsm_square(4 / (double)count);

    self.prior = lsm_banded_room(pool, &self, BAND);
    if (pool->failed) {
        return self;
    }
    self.prior[0] = 1;
    for (size_t k = 0; k < count; k++) {
        const double slope[] = {1, -1, 0, 0, 1}, bend[] = {1, -2, 1, 0, 4, -2, 0, 0, 1};
        lsm_add_scaled(k + 1 < count ? 5 : 0, first, slope, self.prior + k * BAND);
        lsm_add_scaled(k + 2 < count ? 9 : 0, 1, bend, self.prior + k * BAND);
        self.gram[k * BAND] = self.sums[k] = precision[k];
        self.weight += precision[k];
    }
    return self;
}

/* Leave the smoother solved at the best gamma. Gives the evidence against a constant. */
static double smooth_groups(lsm_banded *self, const double *values)
{
    const double stiffest = 1e-3 / (self->weight * pow((double)self->size, 3) / 100);
    double flat = 0, best = INFINITY, best_gamma = stiffest;

    self->total = self->squares = 0;
    for (size_t k = 0; k < self->size; k++) {
        self->target[k] = self->sums[k] * values[k];
        self->total += self->target[k];
        self->squares += self->target[k] * values[k];
    }
    for (int step = 0; step < 40 && ldexp(stiffest, step) < 100; step++) {
        const double gamma = ldexp(stiffest, step);
        const double score =
            lsm_banded_factorise(self, gamma) ? self->penalised + self->log_det : INFINITY;
        flat = step == 0 ? score : flat;
        if (score < best) {
            best = score;
            best_gamma = gamma;
        } else if (score > best + 30) {
            break;
        }
    }
    lsm_banded_factorise(self, best_gamma);
    lsm_banded_solve(self);
    return isfinite(flat) ? flat - best : 0;
}

static lsm_group pool_groups(const lsm_groups *groups)
{
    lsm_group all = {0};
    for (size_t k = 0; k < groups->count; k++) {
        lsm_add_scaled(sizeof all / sizeof(double), 1, &groups->group[k].count, &all.count);
    }
    return all;
}

/*
 * By what factor neighbouring groups differ more than independent rows would make them, as under
 * serial correlation; 1 unless that is clear. The few large bends of a real change are clipped.
 */
static double excess_scatter(size_t count, const double *values, const double *precision)
{
    /* Of the square of a normal value: its median, and its mean once clipped at 3 deviations. */
    static const double MEDIAN = 0.455, CLIPPED_MEAN = 0.995;
    double bends[LSM_MAX_GROUPS], sum = 0;
    size_t known = 0;

    for (size_t k = 2; k < count; k++) {
        const double variance = 1 / precision[k - 2] + 4 / precision[k - 1] + 1 / precision[k];
        if (isfinite(variance)) {
            bends[known++] = lsm_square(values[k - 2] - 2 * values[k - 1] + values[k]) / variance;
        }
    }
    const double clip = 9 * lsm_median(known, bends) / MEDIAN;
    for (size_t k = 0; k < known; k++) {
        sum += fmin(bends[k], clip) / CLIPPED_MEAN / (double)known;
    }
    /* The mean of such overlapping squares has a deviation of about 2 / sqrt(their number). */
    return sum > 1 + 4 / sqrt((double)known) ? sum : 1;
}

/* Absolute residuals are used, since a single large square could pass for a change. */
lissom_status lsm_groups_evidence(const lsm_job *job, const lsm_groups *groups, bool may_be_serial,
                                  double *evidence)
{
    lissom_status status = LISSOM_OK;
    const lsm_group all = pool_groups(groups);
    const double mean = all.absolute / all.count;
    const double spread = all.square / all.count / (mean * mean) - 1;
    double precision[LSM_MAX_GROUPS], values[LSM_MAX_GROUPS];
    lsm_pool pool = {0};

    *evidence = 0;
    if (groups->count < 2 || !(spread > 1e-9)) {
        return LISSOM_OK;
    }
    for (size_t k = 0; k < groups->count; k++) {
        const lsm_group *group = &groups->group[k];
        precision[k] = group->count / spread;
        values[k] = group->count > 0 ? group->absolute / group->count / mean - 1 : 0;
    }
    if (may_be_serial) {
        lsm_scale(groups->count, 1 / excess_scatter(groups->count, values, precision), precision);
    }
    lsm_banded smoother = group_smoother(&pool, groups->count, precision);
    LSM_TRY(lsm_pool_check(&pool, job));
    *evidence = smooth_groups(&smoother, values);
out:
    lsm_pool_free(&pool);
    return status;
}

/* The variance of r^2 over its squared mean, pooled within the groups: 2 for normal noise. */
static double dispersion(const lsm_groups *groups)
{
    double found = 0, normal = 0;
    for (const lsm_group *group = groups->group; group < groups->group + groups->count; group++) {
        if (group->count > 1 && group->square > 0) {
            found += lsm_square(group->count / group->square) * group->fourth;
            normal += 3 * lsm_square(group->count) / (group->count + 2);
        }
    }
    return normal > 0 ? lsm_clamp(3 * found / normal - 1, 2, 20) : 2;
}

static lsm_variance_term *term_of(lsm_variance *self, size_t input)
{
    for (size_t k = 0; k < self->count; k++) {
        if (self->terms[k].input == input) {
            return &self->terms[k];
        }
    }
    return self->count < LSM_MAX_VARIANCE_TERMS ? &self->terms[self->count] : NULL;
}

/* A term's groups, with the term as it stood taken out: means of |r|, r^2 and r^4. */
typedef struct moments {
    size_t size;
    double rows, count[LSM_MAX_GROUPS];
    double absolute[LSM_MAX_GROUPS], square[LSM_MAX_GROUPS], fourth[LSM_MAX_GROUPS];
} moments;

/*
 * A gamma regression of the groups' means of |r|^power, whose rows have the squared coefficient of
 * variation `spread`. It gives the term its log variance, up to a constant, and its df.
 */
static lissom_status regress(const lsm_job *job, const moments *groups, int power, double spread,
                             double floor, lsm_variance_term *term)
{
    lissom_status status = LISSOM_OK;
    const double *means = power == 1 ? groups->absolute : groups->square;
    const double mean = lsm_dot(groups->size, groups->count, means) / groups->rows;
    double value[LSM_MAX_GROUPS], precision[LSM_MAX_GROUPS], working[LSM_MAX_GROUPS];
    lsm_pool pool = {0};

    for (size_t k = 0; k < groups->size; k++) {
        precision[k] = groups->count[k] / spread;
        value[k] = means[k] / mean + pow(floor, power / 2.0);
        working[k] = log(value[k]) + 0.5 / fmax(precision[k], 0.5);
    }
    lsm_banded smoother = group_smoother(&pool, groups->size, precision);
    LSM_TRY(lsm_pool_check(&pool, job));
    /* Fisher scoring from a smooth of the logarithms, with steps held short of overshooting. */
    for (int round = 0; round < SCORING_ROUNDS; round++) {
        smooth_groups(&smoother, working);
        for (size_t k = 0; k < groups->size; k++) {
            const double fitted = smoother.intercept + smoother.coefficients[k];
            term->log_variance[k] = fitted * 2 / power;
            working[k] = fitted + fmin(value[k] * exp(-fitted) - 1, 6);
        }
    }
    term->df = smoother.df;
    term->power = power;
out:
    lsm_pool_free(&pool);
    return status;
}

/* The squared coefficients of variation of |r| and r^2, once a term is divided out. */
typedef struct spreads {
    double absolute, square;
} spreads;

static spreads spreads_under(const moments *groups, const lsm_variance_term *term)
{
    double absolute = 0, square = 0, fourth = 0;
    for (size_t k = 0; k < groups->size; k++) {
        const double precision = exp(-term->log_variance[k]);
        const double share = groups->count[k] / groups->rows;
        absolute += share * groups->absolute[k] * sqrt(precision);
        square += share * groups->square[k] * precision;
        fourth += share * groups->fourth[k] * precision * precision;
    }
    return (spreads){fmax(square / (absolute * absolute) - 1, M_PI_2 - 1),
                     fourth / (square * square) - 1};
}

/*
 * A fit to squares follows the few largest of a long tail, and so hides the kurtosis that should
 * have held it smooth. A fit to |r| does not. It is kept if it shows that squares are much the
 * noisier measure of scale, and too few to be trusted: only they stay right where the noise's shape
 * changes too.
 */
static lissom_status try_absolute(const lsm_job *job, const moments *groups, double floor,
                                  lsm_variance_term *term, bool *kept)
{
    lissom_status status = LISSOM_OK;

    LSM_TRY(regress(job, groups, 1, spreads_under(groups, term).absolute, floor, term));
    /* An error in log |r| counts twice in the log variance, so its spread counts four times. The
     * groups' means are far from normal, and the kurtosis sets the smoothness if it asks for more.
     */
    spreads found = spreads_under(groups, term);
    LSM_TRY(regress(job, groups, 1, fmax(found.absolute, found.square / 4), floor, term));
    found = spreads_under(groups, term);
    *kept = found.square > LONG_TAIL * 4 * found.absolute &&
            groups->rows < AMPLE_PRECISION * found.square;
out:
    return status;
}

lissom_status lsm_variance_refit(const lsm_job *job, lsm_variance *self, size_t input,
                                 const lsm_groups *groups, double floor, bool squares_only)
{
    lissom_status status = LISSOM_OK;
    lsm_variance_term *old = term_of(self, input), term = {.input = input};
    const bool fresh = old == self->terms + self->count;
    const lsm_group all = pool_groups(groups);
    /* Small groups hide a long tail; all the rows show it, with whatever change is not yet fitted.
     */
    const double within = dispersion(groups);
    const double spread = lsm_clamp(all.fourth * all.count / (all.square * all.square + 1e-300) - 1,
                                    within, (fresh ? 1.5 : 4) * within);
    moments own = {0};
    double mean_precision = 0;
    bool long_tailed = false;

    for (size_t k = 0; old != NULL && k < groups->count; k++) {
        const lsm_group *group = &groups->group[k];
        const double centre = group->x / group->count;
        if (group->count > 0 && (own.size == 0 || centre > term.centre[own.size - 1])) {
            const size_t last = own.size++;
            term.centre[last] = centre;
            term.log_variance[last] = fresh ? 0 : term_at(old, centre);
            const double variance = exp(term.log_variance[last]);
            own.rows += own.count[last] = group->count;
            own.absolute[last] = group->absolute / group->count * sqrt(variance);
            own.square[last] = group->square / group->count * variance;
            own.fourth[last] = group->fourth / group->count * variance * variance;
        }
    }
    term.count = own.size;
    if (term.count < 2 || !(lsm_dot(own.size, own.count, own.square) > 0)) {
        return LISSOM_OK;
    }
    if (!squares_only) {
        LSM_TRY(try_absolute(job, &own, floor, &term, &long_tailed));
    }
    if (!long_tailed) {
        LSM_TRY(regress(job, &own, 2, spread, floor, &term));
    }

    /* The reference level keeps the mean weight at 1. */
    for (size_t k = 0; k < term.count; k++) {
        mean_precision += own.count[k] * exp(-term.log_variance[k]) / own.rows;
    }
    for (size_t k = 0; k < term.count; k++) {
        term.log_variance[k] += log(mean_precision);
    }
    *old = term;
    self->count += fresh;
out:
    return status;
}
