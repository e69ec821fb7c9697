/*
 * REML for an additive model with a bandwidth for each input. A new bandwidth changes only its own
 * input's features, so each input can be scanned from flat to narrow at little cost. Such sweeps
 * find the basin, and BFGS on all the parameters finds its floor.
 */
#include "base/minimise.h"
#include "base/vector.h"
#include "kernel/basis.h"
#include "smoother/lssvm/paths.h"
#include "tune/tune.h"

#include <string.h>

enum { MAX_TERM_RANK = 400, MAX_SWEEPS = 5, MAX_REFINEMENTS = 8, GAMMA_RISE = 4 };

/* In spreads: the narrowest bandwidth that a scan tries without a sign of gain. */
static const double ALWAYS_SCANNED = 1.0 / 16;

/* A segment cannot show a kernel that is narrower than this share of it. */
static const double NARROWEST_SHARE = 1.0 / 16;

/* The step of a central difference, a gain that ends a descent, and one that calls for another. */
static const double DIFFERENCE = 0.05, SETTLED = 0.03, NEW_BASIN = 0.3;

/* Among many narrow bandwidths one will suit the noise, so a leap to one needs this gain. */
static const double LEAP_GAIN = 6;

typedef struct search {
    const lsm_tuning *tuning;
    const lsm_frame *frame;
    const lsm_summary *summary;
    size_t inputs;
    double lower[LISSOM_MAX_INPUTS + 1], upper[LISSOM_MAX_INPUTS + 1];
    double at[LISSOM_MAX_INPUTS + 1]; /* the logarithms of the bandwidths, then of gamma */

    /* The model at `at`: the terms' whitened and centred features, then the response. */
    lsm_pool pool;
    lsm_matrix design, gram;
    size_t first[LISSOM_MAX_INPUTS + 1];
    double score, *gradient;
} search;

static double log_spreads(const search *self, size_t input, double spreads)
{
    return log(spreads * lsm_axis_spread(&self->frame->input[input]));
}

static size_t design_rows(const lsm_summary *summary)
{
    return summary->tally->grain.form == LSM_AXES ? summary->rank : summary->nodes.rows;
}

static void centre(const lsm_summary *summary, lsm_matrix white)
{
    for (size_t k = 0; k < white.columns; k++) {
        double *column = lsm_column(white, k);
        lsm_add_scaled(white.rows, -lsm_dot(white.rows, summary->one, column) / summary->weight,
                       summary->one, column);
    }
}

/* On the axes an input's features vary only at its own nodes, and centring removes the rest. */
static lissom_status make_term(const lsm_job *job, const search *self, size_t input, double at,
                               lsm_pool *pool, lsm_matrix *white)
{
    lissom_status status = LISSOM_OK;
    const lsm_summary *summary = self->summary;
    const bool on_axes = summary->tally->grain.form == LSM_AXES;
    const lsm_cut *cut = on_axes ? lsm_axes_cut(&summary->tally->axes, input) : NULL;
    const size_t first = on_axes ? (size_t)cut->first * LSM_ORDER : 0;
    const size_t count = on_axes ? (size_t)cut->count * LSM_ORDER : summary->nodes.rows;
    const double bandwidth = exp(at), strength = exp(self->at[self->inputs]) * summary->rows;
    lsm_basis basis = {0};

    *white = (lsm_matrix){.rows = design_rows(summary)};
    if (at >= self->upper[input]) {
        return LISSOM_OK;
    }
    LSM_TRY(lsm_basis_build(job, lsm_kernel_find(self->tuning->spec->kernel), &bandwidth,
                            lsm_block(summary->nodes, first, input, count, 1),
                            lsm_clamp(2e-3 / strength, LSM_RESOLUTION, 1e-4), MAX_TERM_RANK,
                            &basis));
    *white = lsm_matrix_new(pool, white->rows, basis.rank);
    LSM_TRY(lsm_pool_check(pool, job));
    if (on_axes) {
        lsm_multiply(job, 1, lsm_block(summary->blocks, 0, first, white->rows, count), LSM_AS_IS,
                     basis.at_candidates, LSM_AS_IS, 0, *white);
    } else {
        lsm_copy(basis.at_candidates, *white);
        LSM_TRY(lsm_summary_whiten(job, summary, LSM_AS_IS, 0, *white));
    }
    centre(summary, *white);
out:
    lsm_basis_free(&basis);
    return status;
}

/* The score from the lower triangle of the products of [features, response], which is lost. */
static lissom_status score_gram(const lsm_job *job, const search *self, lsm_matrix gram,
                                double log_gamma, double *score)
{
    lissom_status status = LISSOM_OK;
    const size_t rank = gram.rows - 1;
    const double gamma = exp(log_gamma);
    const double squares = LSM_AT(gram, rank, rank) + self->summary->leftover;
    const lsm_matrix factor = lsm_block(gram, 0, 0, rank, rank);
    const bool needs_df = 2 * (double)(rank + 1) > self->summary->rows;
    lsm_fit fit = {.summary = self->summary, .setting.gamma = gamma, .df = 1};
    lsm_pool pool = {0};
    const lsm_matrix target = lsm_matrix_new(&pool, rank, 1);
    const lsm_matrix inverse = lsm_matrix_new(&pool, needs_df ? rank : 0, needs_df ? rank : 0);

    *score = INFINITY;
    LSM_TRY(lsm_pool_check(&pool, job));
    for (size_t k = 0; k < rank; k++) {
        LSM_AT(gram, k, k) += 1 / gamma;
        target.values[k] = LSM_AT(gram, rank, k);
    }
    if (rank > 0) {
        if (!lsm_cholesky(job, factor)) {
            goto out;
        }
        lsm_solve_left(job, factor, LSM_AS_IS, target);
    }
    if (inverse.rows > 0) {
        lsm_cholesky_inverse(job, factor, inverse);
    }
    for (size_t k = 0; k < rank; k++) {
        fit.log_det += log(gamma * lsm_square(LSM_AT(factor, k, k)));
        fit.df += needs_df ? 1 - LSM_AT(inverse, k, k) / gamma : 0;
    }
    fit.penalised =
        fmax(LSM_RESOLUTION * squares, squares - lsm_dot(rank, target.values, target.values));
    LSM_TRY(lsm_score(job, &(lsm_scoring){.criterion = &lsm_reml}, &fit, score));
out:
    lsm_pool_free(&pool);
    return status;
}

static lissom_status try_gamma(const lsm_job *job, const search *self, double at, double *score)
{
    lissom_status status = LISSOM_OK;
    lsm_pool pool = {0};
    const lsm_matrix gram = lsm_matrix_new(&pool, self->gram.rows, self->gram.rows);

    LSM_TRY(lsm_pool_check(&pool, job));
    lsm_copy(self->gram, gram);
    LSM_TRY(score_gram(job, self, gram, at, score));
out:
    lsm_pool_free(&pool);
    return status;
}

/* The score with one parameter moved. A new term comes first, and the old one is left out. */
static lissom_status try_move(const lsm_job *job, const search *self, size_t parameter, double at,
                              double *score)
{
    if (parameter == self->inputs) {
        return try_gamma(job, self, at, score);
    }
    lissom_status status = LISSOM_OK;
    const size_t before = self->first[parameter], end = self->first[parameter + 1];
    const size_t after = self->gram.rows - end;
    lsm_pool pool = {0};
    lsm_matrix term;

    LSM_TRY(make_term(job, self, parameter, at, &pool, &term));
    const size_t own = term.columns, rest = own + before;
    const lsm_matrix gram = lsm_matrix_new(&pool, rest + after, rest + after);
    LSM_TRY(lsm_pool_check(&pool, job));
    if (own > 0) {
        lsm_add_square(job, 1, term, LSM_TRANSPOSED, lsm_block(gram, 0, 0, own, own));
        lsm_multiply(job, 1, lsm_columns(self->design, 0, before), LSM_TRANSPOSED, term, LSM_AS_IS,
                     0, lsm_block(gram, own, 0, before, own));
        lsm_multiply(job, 1, lsm_columns(self->design, end, after), LSM_TRANSPOSED, term, LSM_AS_IS,
                     0, lsm_block(gram, rest, 0, after, own));
    }
    lsm_copy(lsm_block(self->gram, 0, 0, before, before),
             lsm_block(gram, own, own, before, before));
    lsm_copy(lsm_block(self->gram, end, 0, after, before),
             lsm_block(gram, rest, own, after, before));
    lsm_copy(lsm_block(self->gram, end, end, after, after),
             lsm_block(gram, rest, rest, after, after));
    LSM_TRY(score_gram(job, self, gram, self->at[self->inputs], score));
out:
    lsm_pool_free(&pool);
    return status;
}

/* Build and score the model at self->at. Only the terms from `from` up to `to` have changed. */
static lissom_status rebuild(const lsm_job *job, search *self, size_t from, size_t to)
{
    lissom_status status = LISSOM_OK;
    const size_t rows = design_rows(self->summary);
    lsm_pool old = self->pool;
    lsm_matrix terms[LISSOM_MAX_INPUTS] = {{0}};
    size_t rank = 0;

    self->pool = (lsm_pool){0};
    LSM_TRY(lsm_job_report(job, "tuning"));
    for (size_t j = 0; j < self->inputs; j++) {
        if (j >= from && j < to) {
            LSM_TRY(make_term(job, self, j, self->at[j], &old, &terms[j]));
        } else {
            terms[j] =
                lsm_columns(self->design, self->first[j], self->first[j + 1] - self->first[j]);
        }
        rank += terms[j].columns;
    }
    self->design = lsm_matrix_new(&self->pool, rows, rank + 1);
    self->gram = lsm_matrix_new(&self->pool, rank + 1, rank + 1);
    LSM_TRY(lsm_pool_check(&self->pool, job));
    for (size_t j = 0; j < self->inputs; j++) {
        lsm_copy(terms[j], lsm_columns(self->design, self->first[j], terms[j].columns));
        self->first[j + 1] = self->first[j] + terms[j].columns;
    }
    memcpy(lsm_column(self->design, rank), self->summary->response, rows * sizeof(double));
    centre(self->summary, lsm_columns(self->design, rank, 1));
    lsm_add_square(job, 1, self->design, LSM_TRANSPOSED, self->gram);
    LSM_TRY(try_gamma(job, self, self->at[self->inputs], &self->score));
out:
    lsm_pool_free(&old);
    return status;
}

/* From where the term begins to bend the fit, down past the usual range for as long as it gains. */
static lissom_status scan_input(const lsm_job *job, search *self, size_t input)
{
    lissom_status status = LISSOM_OK;
    const double strength = exp(self->at[self->inputs]) * self->summary->rows;
    const double always = log_spreads(self, input, fmax(ALWAYS_SCANNED, 12 / self->summary->rows));
    const double leap = fmin(self->at[input] - 1, log_spreads(self, input, 0.7));
    double spreads = exp2(ceil(log2(fmax(strength, 4)) / 2)), last = INFINITY;
    lsm_trial best = {self->at[input], self->score}, trial = {self->upper[input], 0};

    while (true) {
        LSM_TRY(try_move(job, self, input, trial.at, &trial.value));
        /* A flat term wins a tie. */
        trial.value += trial.at >= self->upper[input] ? -SETTLED : trial.at < leap ? LEAP_GAIN : 0;
        best = trial.value < best.value - LSM_SLIGHT_GAIN ? trial : best;
        if (trial.at <= self->lower[input] ||
            (trial.at < always + 0.1 && !(trial.value < last - LEAP_GAIN))) {
            break;
        }
        last = trial.value;
        trial.at = fmax(self->lower[input], log_spreads(self, input, spreads));
        spreads /= spreads > 16 ? 4 : 2;
    }
    if (best.at != self->at[input]) {
        self->at[input] = best.at;
        LSM_TRY(rebuild(job, self, input, input + 1));
    }
out:
    return status;
}

/*
 * Follow gamma downhill, in steps of a factor e. It rises only so far, or it would strain a wide
 * kernel to follow a wiggle that the sweep is about to find.
 */
static lissom_status walk_gamma(const lsm_job *job, search *self)
{
    lissom_status status = LISSOM_OK;
    const size_t last = self->inputs;
    const double highest = fmin(self->upper[last], self->at[last] + GAMMA_RISE);
    for (int way = -1; way <= 1; way += 2) {
        while (self->at[last] + way >= self->lower[last] && self->at[last] + way <= highest) {
            double score;
            LSM_TRY(try_gamma(job, self, self->at[last] + way, &score));
            if (!(score < self->score - NEW_BASIN)) {
                break;
            }
            self->at[last] += way;
            self->score = score;
        }
    }
    LSM_TRY(rebuild(job, self, 0, self->inputs));
out:
    return status;
}

static lissom_status value_at(const lsm_job *job, void *context, const double *at, double *value)
{
    search *self = context;
    memcpy(self->at, at, (self->inputs + 1) * sizeof *at);
    const lissom_status status = rebuild(job, self, 0, self->inputs);
    *value = self->score;
    return status;
}

static lissom_status difference(const lsm_job *job, void *context, size_t parameter)
{
    lissom_status status = LISSOM_OK;
    const search *self = context;
    const double at = self->at[parameter];
    double below = 0, above = 0;

    if (parameter < self->inputs ? at < self->upper[parameter] : self->tuning->tune_gamma) {
        LSM_TRY(try_move(job, self, parameter, at - DIFFERENCE, &below));
        LSM_TRY(try_move(job, self, parameter, at + DIFFERENCE, &above));
    }
    self->gradient[parameter] = isfinite(above - below) ? (above - below) / (2 * DIFFERENCE) : 0;
out:
    return status;
}

static lissom_status gradient_at(const lsm_job *job, void *context, const double *at, double value,
                                 double *gradient)
{
    search *self = context;
    (void)at;
    (void)value;
    self->gradient = gradient;
    return lsm_job_for(job, self->inputs + 1, difference, self);
}

static bool can_refine(const search *self)
{
    const lsm_tally *tally = self->summary->tally;
    return tally->grain.form == LSM_AXES && !lsm_axes_fall_short(&tally->axes);
}

/* Whether a term is so narrow for its segments that a descent on them would be wasted. */
static bool is_cramped(const search *self)
{
    bool cramped = false;
    for (size_t j = 0; can_refine(self) && j < self->inputs; j++) {
        const double level = lsm_axes_cut(&self->summary->tally->axes, j)->level;
        cramped |= exp(self->at[j]) < 3 * NARROWEST_SHARE * exp2(-level);
    }
    return cramped;
}

static lissom_status settle(const lsm_job *job, search *self)
{
    lissom_status status = LISSOM_OK;
    const lsm_surface surface = {self->inputs + 1, self->lower, self->upper, self,
                                 value_at,         gradient_at};
    double at[LISSOM_MAX_INPUTS + 1], value;

    LSM_TRY(rebuild(job, self, 0, self->inputs));
    LSM_TRY(walk_gamma(job, self));
    for (int sweep = 0; sweep < MAX_SWEEPS; sweep++) {
        const double before = self->score;
        for (size_t j = 0; j < self->inputs; j++) {
            LSM_TRY(scan_input(job, self, j));
        }
        if (is_cramped(self) || (sweep > 0 && !(self->score < before - NEW_BASIN))) {
            break;
        }
        memcpy(at, self->at, sizeof at);
        LSM_TRY(lsm_minimise_surface(job, &surface, SETTLED, at, &value));
        LSM_TRY(value_at(job, self, at, &value));
    }
out:
    return status;
}

/* Take a summary with segments no wider than `width`, and keep the search to what it can show. */
static lissom_status summarise(const lsm_job *job, search *self, const double *width,
                               const double *narrowest)
{
    lissom_status status = LISSOM_OK;
    LSM_TRY(lsm_store_axes(job, self->tuning->scoring.store, width, &self->summary));
    for (size_t j = 0; j < self->inputs; j++) {
        const lsm_tally *tally = self->summary->tally;
        const double finest = tally->grain.form == LSM_AXES
                                  ? NARROWEST_SHARE * exp2(-lsm_axes_cut(&tally->axes, j)->level)
                                  : 0;
        self->lower[j] = log(fmax(narrowest[j], finest));
        self->upper[j] = log_spreads(self, j, LSM_FLAT_TERM);
        self->at[j] = fmax(self->at[j], self->lower[j]);
    }
out:
    return status;
}

/* Narrow the widths that the bandwidths have outgrown. Gives whether there were any. */
static bool refine(const search *self, double *width)
{
    const double share = lsm_lssvm_cell_share(
        &lsm_gauss, 1, exp(self->at[self->inputs]) * self->summary->rows, LSM_FOR_TUNING);
    bool refined = false;
    for (size_t j = 0; j < self->inputs; j++) {
        while (width[j] > share * exp(self->at[j])) {
            width[j] /= 2;
            refined = true;
        }
    }
    return refined;
}

lissom_status lsm_search_additive(const lsm_job *job, const lsm_tuning *tuning,
                                  const double *narrowest, lsm_setting *setting)
{
    lissom_status status = LISSOM_OK;
    const lsm_frame *frame = lsm_store_frame(tuning->scoring.store);
    const size_t inputs = frame->inputs;
    const double rows = (double)frame->rows;
    search self = {.tuning = tuning, .frame = frame, .inputs = inputs};
    double width[LISSOM_MAX_INPUTS] = {0};

    for (size_t j = 0; j < inputs; j++) {
        self.at[j] = log_spreads(&self, j, 1.5);
        width[j] = ldexp(1, -lsm_axes_first_level(frame, j));
    }
    self.at[inputs] = tuning->tune_gamma ? 0 : log(setting->gamma);
    self.lower[inputs] = tuning->tune_gamma ? log(LSM_WEAKEST / rows) : self.at[inputs];
    self.upper[inputs] = tuning->tune_gamma ? log(LSM_STRONGEST / rows) : self.at[inputs];
    for (int round = 0; round < MAX_REFINEMENTS; round++) {
        LSM_TRY(summarise(job, &self, width, narrowest));
        LSM_TRY(settle(job, &self));
        if (!can_refine(&self) || !refine(&self, width)) {
            break;
        }
    }
    for (size_t j = 0; j < inputs; j++) {
        setting->bandwidth[j] = exp(self.at[j]);
    }
    setting->gamma = tuning->tune_gamma ? exp(self.at[inputs]) : setting->gamma;
out:
    lsm_pool_free(&self.pool);
    return status;
}
