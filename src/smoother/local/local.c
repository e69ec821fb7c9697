/* Nadaraya-Watson, local polynomials and Priestley-Chao: the summary that each fit stands on. */
#include "base/vector.h"
#include "smoother/local/fit.h"

enum {
    MAX_DEGREE = 5,
    MAX_PRODUCTS = 20000,
    FEW_POINTS = 400,     /* cells would save nothing */
    SMOOTH_POINTS = 1000, /* they smooth away the kinks that a window's corners put in a score */
    EXACT_RANK = 2000,    /* of a Gaussian window that is summed exactly, however many the rows */
    UNBINNED_ROWS = 30000,
    ENOUGH_BINS = 2500,   /* to compare bandwidths on */
    MAX_REFINEMENTS = 10, /* of cells or bins */
    MAX_REFINED_NODES = 4096,
    MAX_SPACED_ROWS = 200000 /* whose own spacings Priestley-Chao keeps */
};

/* A Gaussian window is empty if it holds less than the lightest row would, this far away. */
static const double FARTHEST_SUPPORT = 5;

/* The squared bias, summed over the rows, in variances for each df. Tuning leaves about 1. */
static const double MOST_BIAS = 10;

/* Bins this narrow keep distinct x apart. */
static const double DISTINCT_WIDTH = 0x1p-40;

static size_t degree_of(const lsm_spec *spec)
{
    return spec->smoother == &lsm_local_poly ? (size_t)spec->degree : 0;
}

static lissom_status check(const lsm_job *job, lsm_spec *spec, const lsm_frame *frame)
{
    if (lsm_window_find(spec->kernel) == NULL) {
        return lsm_fail(job->error, LISSOM_ERROR_USAGE,
                        "kernel '%s' does not apply to %s, which takes gauss, gauss4, "
                        "epanechnikov, biweight or tricube",
                        spec->kernel, spec->smoother->name);
    }
    if (spec->smoother == &lsm_local_poly && spec->degree < 0) {
        spec->degree = 1;
    }
    if (degree_of(spec) > MAX_DEGREE ||
        lsm_monomials_up_to(frame->inputs, 2 * degree_of(spec)) > MAX_PRODUCTS) {
        return lsm_fail(job->error, LISSOM_ERROR_USAGE,
                        "option 'degree': %d is too high for %zu input%s", spec->degree,
                        frame->inputs, frame->inputs == 1 ? "" : "s");
    }
    return LISSOM_OK;
}

/* What is asked of open. */
typedef struct request {
    lsm_store *store;
    const lsm_setting *setting;
    lsm_sources sources; /* all but the summary and the masses */
    bool tuning, spaced;
} request;

/* Whether a mesh may stand in for the window. A window with corners needs many points for that. */
static bool is_meshed(const request *asked, const lsm_summary *summary)
{
    const lsm_sources *sources = &asked->sources;
    const bool binned = summary->tally->grain.form == LSM_BINS;
    const bool smooth = sources->window->gaussian != NULL;
    return lsm_mesh_serves(sources->window, sources->basis.inputs, sources->basis.degree) &&
           !asked->spaced && summary->points == summary->nodes.rows && (asked->tuning || binned) &&
           (smooth || (sources->basis.inputs > 1 && summary->points > SMOOTH_POINTS));
}

static double cell_width(const lsm_summary *summary, size_t j)
{
    return ldexp(1, -summary->tally->grain.level[j]);
}

/* Sums over the rows of w g(x) and w y g(x) are (R'R 1).g and (R'u).g at the nodes. */
static lissom_status set_masses(const lsm_job *job, lsm_local_fit *self, lsm_matrix masses)
{
    lsm_sources *sources = &self->sources;
    const lsm_summary *summary = sources->summary;
    double lightest = 1;

    for (size_t i = 0; i < masses.rows; i++) {
        sources->mass[i] = summary->one[i];
        sources->response[i] = summary->response[i];
        lightest = i < summary->points && summary->one[i] < lightest ? summary->one[i] : lightest;
    }
    if (sources->window->gaussian != NULL) {
        self->least_mass = lsm_square(lightest) * exp(-lsm_square(FARTHEST_SUPPORT) / 2);
    }
    for (size_t j = 0; summary->points < masses.rows && j < sources->basis.inputs; j++) {
        const double detail = sources->unit[j] * lsm_gaussian_detail(sources);
        sources->cell_error = fmax(
            sources->cell_error, lsm_interpolation_error(fmin(3, cell_width(summary, j) / detail)));
    }
    return lsm_summary_whiten(job, summary, LSM_TRANSPOSED, 0, masses);
}

static lissom_status set_volumes(const lsm_job *job, const lsm_store *store, lsm_local_fit *self)
{
    lissom_status status = LISSOM_OK;
    const lsm_frame *frame = lsm_store_frame(store);
    const lsm_sample *sample = lsm_store_sample(store);
    const lsm_sources *sources = &self->sources;
    const lsm_summary *summary = sources->summary;

    if (summary->points < summary->nodes.rows) {
        LSM_TRY(lsm_fail(job->error, LISSOM_ERROR_DATA,
                         "priestley-chao needs the spacings of the rows, which were not kept"));
    }
    LSM_TRY(
        lsm_design_volumes(job, summary, sample != NULL && sample->adjust == NULL, sources->mass));
    self->offset = frame->origin / frame->unit;
    self->density = lsm_window_peak(sources->window, frame->inputs);
    for (size_t j = 0; j < frame->inputs; j++) {
        self->density = lsm_clamp(self->density / sources->bandwidth[j], 1e-150, 1e150);
    }
    for (size_t i = 0; i < summary->points; i++) {
        const lsm_point *point = lsm_list_at(&summary->tally->points, i);
        sources->response[i] = sources->mass[i] * (point->mean + self->offset);
    }
out:
    return status;
}

/* Replace `*fit` by a fit on this summary. */
static lissom_status open_on(const lsm_job *job, const request *asked, const lsm_summary *summary,
                             lsm_fit **fit)
{
    lissom_status status = LISSOM_OK;
    const lsm_monomials *basis = &asked->sources.basis;
    const bool spare = asked->sources.window->fourth_order && basis->inputs <= LSM_CELL_INPUTS;
    lsm_pool pool = {0};
    lsm_local_fit *self = LSM_NEW(&pool, lsm_local_fit, 1);

    lsm_fit_close(*fit);
    *fit = NULL;
    LSM_TRY(lsm_pool_check(&pool, job));
    *self = (lsm_local_fit){
        .fit = {.methods = &lsm_local_methods, .summary = summary, .setting = *asked->setting},
        .pool = pool,
        .sources = asked->sources,
        .tuning = asked->tuning,
        .meshed = is_meshed(asked, summary)};
    *fit = &self->fit;
    const lsm_matrix masses = lsm_matrix_new(&self->pool, summary->nodes.rows, 2);
    LSM_TRY(lsm_monomials_list(job, &self->pool, basis->inputs, basis->degree, spare ? 4 : 0,
                               &self->sources.basis));
    self->sources.summary = summary;
    self->sources.mass = lsm_column(masses, 0);
    self->sources.response = lsm_column(masses, 1);
    LSM_TRY(asked->spaced ? set_volumes(job, asked->store, self) : set_masses(job, self, masses));
    LSM_TRY(lsm_local_fit_solve(job, self));
    self->fit.approximate = !asked->tuning && (summary->tally->grain.form == LSM_BINS ||
                                               (self->shortcut != NULL && self->shortcut->coarse));
out:
    return status;
}

/* Whether the store gave the cells that were asked for, and not some that it happened to keep. */
static bool has_width(const lsm_summary *summary, const double *width)
{
    bool same = summary->tally->grain.form == LSM_CELLS;
    for (size_t j = 0; same && j < summary->nodes.columns; j++) {
        const double found = cell_width(summary, j);
        same = found < 1.001 * width[j] && found > 0.499 * width[j];
    }
    return same;
}

/*
 * Cells, for a Gaussian window. Where a window's rows fill only a sliver of their cells, its
 * moments are too rough for its pivots, and the cells are made finer.
 */
static lissom_status open_on_cells(const lsm_job *job, const request *asked, lsm_fit **fit)
{
    lissom_status status = LISSOM_OK;
    const size_t inputs = asked->sources.basis.inputs;
    const lsm_summary *exact = lsm_store_exact(asked->store), *summary = NULL;
    const double share = asked->tuning ? (inputs == 1 ? 1.2 : 2.5) : (inputs == 1 ? 0.4 : 1.2);
    const size_t most =
        asked->tuning && inputs > 1 ? MAX_REFINED_NODES / lsm_power(4, inputs) : MAX_REFINED_NODES;
    double width[LSM_CELL_INPUTS];

    for (size_t j = 0; j < inputs; j++) {
        width[j] = share * asked->sources.unit[j] * lsm_gaussian_detail(&asked->sources);
    }
    for (size_t round = 0; round <= MAX_REFINEMENTS; round++, lsm_scale(inputs, 0.25, width)) {
        LSM_TRY(lsm_store_summary(job, asked->store, width, &summary));
        /* A loaded model has kept only the cells of the round at which its fit stopped. */
        if (!has_width(summary, width) && round < MAX_REFINEMENTS) {
            continue;
        }
        if (exact != NULL && summary->nodes.rows >= exact->points) {
            return open_on(job, asked, exact, fit);
        }
        LSM_TRY(open_on(job, asked, summary, fit));
        if (((const lsm_local_fit *)*fit)->cell_error < (asked->tuning ? 1e-2 : 1e-5)) {
            return LISSOM_OK;
        }
        if (summary->nodes.rows > most) {
            break;
        }
    }
    (*fit)->approximate = !asked->tuning;
out:
    return status;
}

/*
 * Bins, for windows with corners. The trend within a bin counts as residual, so a search must not
 * change the grain with the bandwidth: it takes the first that has enough bins with rows in them.
 * Only one input can afford to go finer for a bandwidth that needs it.
 */
static lissom_status open_on_bins(const lsm_job *job, const request *asked, lsm_fit **fit)
{
    static const double first[] = {0x1p-12, 0x1p-6, 0x1p-4}, per_bandwidth[] = {256, 12, 4};
    lissom_status status = LISSOM_OK;
    const size_t inputs = asked->sources.basis.inputs;
    const double step = inputs == 1 ? 0.25 : 0.5, *h = asked->sources.bandwidth;
    const bool distinct = asked->spaced &&
                          (inputs > 1 || lsm_store_frame(asked->store)->rows <= MAX_SPACED_ROWS) &&
                          (inputs > 1 || !asked->tuning);
    const lsm_summary *summary = NULL;
    double width[LSM_CELL_INPUTS];
    bool narrow = false;

    const size_t kind = inputs == 1 ? 0 : inputs == 2 ? 1 : 2;
    lsm_fill(inputs, distinct ? DISTINCT_WIDTH : first[kind], width);
    LSM_TRY(lsm_store_points(job, asked->store, width, &summary));
    for (size_t round = 0; round < 2 * (size_t)MAX_REFINEMENTS && summary->points < ENOUGH_BINS;
         round++) {
        lsm_scale(inputs, step, width);
        LSM_TRY(lsm_store_points(job, asked->store, width, &summary));
    }
    for (size_t j = 0; j < inputs; j++) {
        const double bins = !asked->tuning ? per_bandwidth[kind] : inputs == 1 ? 8 : 0;
        while (width[j] * bins > h[j] && width[j] > DISTINCT_WIDTH) {
            width[j] *= step;
        }
        narrow = narrow || h[j] < 2 * width[j];
    }
    LSM_TRY(lsm_store_points(job, asked->store, width, &summary));
    LSM_TRY(open_on(job, asked, summary, fit));
    (*fit)->approximate = (*fit)->approximate || narrow;
out:
    return status;
}

/* A Gaussian window needs about 1.7 / h + 4 functions along each input for six digits. */
static bool is_narrow(const lsm_sources *sources)
{
    double rank = 1;
    for (size_t j = 0; j < sources->basis.inputs; j++) {
        rank *= 1.7 / sources->unit[j] + 4;
    }
    return rank > EXACT_RANK;
}

/*
 * Not if the noise is so slight that the trend within them adds to it. And they change the bias by
 * a hundredth or two, which is too much where that is many standard errors.
 */
static bool bins_will_do(const lsm_fit *fit)
{
    const lsm_summary *bins = fit->summary;
    const double between = (double)bins->points, within = bins->rows - between;
    const double excess = (fit->rss - bins->leftover) / (bins->leftover / within) - between;
    const double chance = 4 * sqrt(2 * between * (1 + between / within));
    return within == 0 ||
           (lsm_noise_share(bins, fit->rss, fit->df) == 1 && excess < MOST_BIAS * fit->df + chance);
}

/* For a narrow Gaussian window in several inputs, whose cells cost far more than the rows. */
static lissom_status open_on_fine_bins(const lsm_job *job, const request *asked, lsm_fit **fit)
{
    lissom_status status = LISSOM_OK;
    const size_t inputs = asked->sources.basis.inputs;
    const bool few = lsm_store_frame(asked->store)->rows <= UNBINNED_ROWS;
    const lsm_summary *summary = NULL;
    double width[LSM_CELL_INPUTS];

    for (size_t j = 0; j < inputs; j++) {
        width[j] = few ? DISTINCT_WIDTH : asked->sources.unit[j] / (inputs == 2 ? 3 : 2);
    }
    LSM_TRY(lsm_store_points(job, asked->store, width, &summary));
    /* A loaded model has kept only the summary on which its fit ended. */
    if (summary->tally->grain.form == LSM_BINS) {
        LSM_TRY(open_on(job, asked, summary, fit));
    }
    if (*fit == NULL || !bins_will_do(*fit)) {
        LSM_TRY(open_on_cells(job, asked, fit));
    }
out:
    return status;
}

static double widest_bin(const lsm_spec *spec, size_t inputs)
{
    const lsm_window *window = lsm_window_find(spec->kernel);
    if (inputs == 1 || !lsm_mesh_serves(window, inputs, degree_of(spec))) {
        return 0;
    }
    return (inputs == 2 ? 0.75 : 1.25) * (window->gaussian != NULL ? 1 : 0.4);
}

static lissom_status open_fit(const lsm_job *job, const lsm_spec *spec, lsm_store *store,
                              const lsm_setting *setting, lsm_accuracy accuracy, lsm_fit **fit)
{
    const size_t inputs = lsm_store_frame(store)->inputs, degree = degree_of(spec);
    const lsm_summary *exact = lsm_store_exact(store);
    const lsm_window *window = lsm_window_find(spec->kernel);
    request asked = {.store = store,
                     .setting = setting,
                     .sources = {.window = window, .basis = {.inputs = inputs, .degree = degree}},
                     .tuning = accuracy == LSM_FOR_TUNING,
                     .spaced = spec->smoother == &lsm_priestley_chao};
    const bool smooth = window->gaussian != NULL && !asked.spaced;

    *fit = NULL;
    asked.sources.reach =
        window->gaussian == NULL ? 1 : (asked.tuning ? 6.5 : 9) + 0.25 * (double)degree;
    for (size_t j = 0; j < inputs; j++) {
        asked.sources.bandwidth[j] = setting->bandwidth[j];
        asked.sources.unit[j] = fmin(1, setting->bandwidth[j]);
    }
    if (exact != NULL && !(smooth && asked.tuning && inputs == 1 && exact->points > FEW_POINTS)) {
        return open_on(job, &asked, exact, fit);
    }
    if (lsm_store_only(store) != NULL) {
        return open_on(job, &asked, lsm_store_only(store), fit);
    }
    if (smooth && !asked.tuning && widest_bin(spec, inputs) > 0 && is_narrow(&asked.sources)) {
        return open_on_fine_bins(job, &asked, fit);
    }
    return smooth ? open_on_cells(job, &asked, fit) : open_on_bins(job, &asked, fit);
}

const lsm_smoother lsm_nadaraya_watson = {.name = "nadaraya-watson",
                                          .title = "Nadaraya-Watson",
                                          .criterion = "aicc",
                                          .check = check,
                                          .widest_bin = widest_bin,
                                          .open = open_fit};

const lsm_smoother lsm_local_poly = {.name = "local-poly",
                                     .title = "Local polynomial",
                                     .criterion = "aicc",
                                     .check = check,
                                     .widest_bin = widest_bin,
                                     .open = open_fit};

const lsm_smoother lsm_priestley_chao = {.name = "priestley-chao",
                                         .title = "Priestley-Chao",
                                         .criterion = "aicc",
                                         .check = check,
                                         .open = open_fit};
