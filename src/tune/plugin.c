/*
 * The direct plug-in bandwidth of Ruppert, Sheather and Wand (1995), for local linear fits.
 *
 * Quartics on a few blocks give a bandwidth for the curvature, by local cubics; that gives one for
 * the noise, by local lines; and the two give the asymptotic error as a function of h.
 */
#include "base/vector.h"
#include "tune/loss.h"
#include "tune/lumps.h"

#include <string.h>

enum { MAX_BLOCKS = 5, BLOCK_ROWS = 20, QUARTIC = 5, CUBIC = 4, LINE = 2 };

/* The share of the rows left out at each end, and of the range left out of the curvature. */
static const double TRIM = 0.01, MARGIN = 0.05;

/* In ranges: a bandwidth at which a local fit is the global one. */
static const double WIDEST = 10;

/* Keeps data without noise or without curvature from giving 0 over 0. */
static const double LEAST_VARIANCE = 1e-16;

typedef struct window {
    const char *name;
    double roughness, spread; /* the integrals of K^2 and of u^2 K */
} window;

static const window windows[] = {{"gauss", M_2_SQRTPI / 4, 1},
                                 {"epanechnikov", 3.0 / 5, 1.0 / 5},
                                 {"biweight", 5.0 / 7, 1.0 / 7},
                                 {"tricube", 175.0 / 247, 35.0 / 243}};

typedef struct quartics {
    double rss, freedom;
    double product; /* the sum of w m'' m'''' */
} quartics;

static quartics fit_blocks(const lsm_lumps *data, size_t blocks, lsm_lumps *block)
{
    const double size = floor(data->rows / (double)blocks);
    quartics all = {.freedom = data->rows};

    for (size_t k = 0; k < blocks; k++) {
        lsm_lumps_slice(data, (double)k * size,
                        k + 1 < blocks ? (double)(k + 1) * size : data->rows, block);
        const double half = lsm_lumps_range(block) / 2, centre = block->lump[0].x + half;
        const double unit = half > 0 ? half : 1;
        lsm_polynomial fit = {.terms = QUARTIC};
        for (size_t i = 0; i < block->count; i++) {
            const lsm_lump *lump = &block->lump[i];
            lsm_polynomial_add(&fit, (lump->x - centre) / unit, lump->weight, lump->mean);
        }
        all.freedom -= (double)lsm_polynomial_solve(&fit, 1e-11);
        for (size_t i = 0; i < block->count; i++) {
            const lsm_lump *lump = &block->lump[i];
            const double t = (lump->x - centre) / unit, *c = fit.coefficients;
            const double value = c[0] + t * (c[1] + t * (c[2] + t * (c[3] + t * c[4])));
            const double second = 2 * c[2] + t * (6 * c[3] + 12 * t * c[4]);
            all.rss += lump->scatter + lump->weight * lsm_square(lump->mean - value);
            all.product += lump->weight * second * 24 * c[4] / pow(unit, 6);
        }
    }
    return all;
}

/* The number of blocks is that of the least Mallows' Cp. */
static quartics choose_blocks(const lsm_lumps *data, lsm_lumps *room)
{
    const size_t most = (size_t)lsm_clamp(data->rows / BLOCK_ROWS, 1, MAX_BLOCKS);
    quartics best = fit_blocks(data, most, room);
    const double variance = fmax(LEAST_VARIANCE, best.rss / fmax(1, best.freedom));

    for (size_t blocks = most - 1; blocks > 0; blocks--) {
        const quartics other = fit_blocks(data, blocks, room);
        if (other.rss / variance - 2 * other.freedom <= best.rss / variance - 2 * best.freedom) {
            best = other;
        }
    }
    return best;
}

/* The sum of w m''^2. Where a cubic has too few points, as beside a gap, its window is widened. */
static double sum_curvature(const lsm_lumps *data, double bandwidth, lsm_lumps *merged)
{
    const double range = lsm_lumps_range(data), low = data->lump[0].x + MARGIN * range;
    const double high = low + (1 - 2 * MARGIN) * range;
    double sum = 0;

    lsm_lumps_merge(data, bandwidth, merged);
    for (size_t i = 0; i < data->count; i++) {
        const lsm_lump *lump = &data->lump[i];
        if (lump->x < low - 1e-9 * range || lump->x > high + 1e-9 * range) {
            continue;
        }
        lsm_polynomial fit = {.terms = CUBIC};
        double h = bandwidth;
        while (lsm_lumps_fit(merged, lump->x, h, &fit, NULL) < CUBIC && h < range) {
            h *= 1.5;
        }
        sum += lump->weight * lsm_square(2 * fit.coefficients[2] / (h * h));
    }
    return sum;
}

/* The residual sum of squares over n - 2 tr L + tr L'L, or `otherwise` if that leaves too little.
 */
static double noise_variance(const lsm_lumps *data, double bandwidth, double otherwise,
                             lsm_lumps *merged)
{
    double rss = 0, freedom = data->rows;

    lsm_lumps_merge(data, bandwidth, merged);
    for (size_t i = 0; i < data->count; i++) {
        const lsm_lump *lump = &data->lump[i];
        lsm_polynomial fit = {.terms = LINE}, squared = {.terms = LINE};
        const size_t terms = lsm_lumps_fit(merged, lump->x, bandwidth, &fit, &squared);
        const double *s = fit.moments, *q = squared.moments;
        const double lean = terms == LINE ? s[1] / s[2] : 0, own = 1 / (s[0] - lean * s[1]);
        rss += lump->scatter + lump->weight * lsm_square(lump->mean - fit.coefficients[0]);
        freedom += lump->weight * own * (own * (q[0] - lean * (2 * q[1] - lean * q[2])) - 2);
    }
    return freedom >= 1 ? fmax(LEAST_VARIANCE, rss / freedom) : otherwise;
}

static void estimate(const lsm_lumps *data, const window *shape, lsm_lumps *room,
                     lsm_scoring *scoring)
{
    const quartics rough = choose_blocks(data, room);
    const double range = lsm_lumps_range(data), root_pi = 2 / M_2_SQRTPI;
    const double least = 1e-9 * range, most = WIDEST * range;
    const double variance = fmax(LEAST_VARIANCE, rough.rss / fmax(1, rough.freedom));

    const double for_curvature = (rough.product < 0 ? 3.0 / 8 : 15.0 / 16) / root_pi;
    const double g = pow(for_curvature * variance * range / fabs(rough.product), 1.0 / 7);
    const double curvature = sum_curvature(data, lsm_clamp(g, least, most), room);

    const double for_noise = 4 * (0.5 + 2 * M_SQRT2 - 4 / sqrt(3)) / (M_SQRT2 * root_pi);
    const double lambda = pow(for_noise * range * lsm_square(variance / curvature), 1.0 / 9);
    const double noise = noise_variance(data, lsm_clamp(lambda, least, most), variance, room);

    scoring->bias = lsm_square(shape->spread) * curvature / (4 * data->rows);
    scoring->variance = shape->roughness * noise * range / data->rows;
}

static const window *find_window(const char *name)
{
    for (size_t i = 0; i < sizeof windows / sizeof windows[0]; i++) {
        if (strcmp(windows[i].name, name) == 0) {
            return &windows[i];
        }
    }
    return NULL;
}

static double solve(const lsm_scoring *scoring)
{
    return fmin(WIDEST, pow(scoring->variance / (4 * scoring->bias), 0.2));
}

/* One estimate, from cells no wider than `*width`, which is narrowed where the rows crowd. */
static lissom_status estimate_from(const lsm_job *job, const window *shape, double *width,
                                   lsm_scoring *scoring)
{
    lissom_status status = LISSOM_OK;
    lsm_pool pool = {0};
    lsm_lumps all;

    LSM_TRY(lsm_lumps_read(job, &pool, scoring->store, width, &all));
    lsm_lumps trimmed = {.lump = LSM_NEW(&pool, lsm_lump, all.count)};
    lsm_lumps room = {.lump = LSM_NEW(&pool, lsm_lump, all.count)};
    LSM_TRY(lsm_pool_check(&pool, job));
    lsm_lumps_slice(&all, floor(TRIM * all.rows), all.rows - floor(TRIM * all.rows), &trimmed);
    estimate(trimmed.count > 1 ? &trimmed : &all, shape, &room, scoring);
out:
    lsm_pool_free(&pool);
    return status;
}

static lissom_status request(const lsm_job *job, lsm_scoring *scoring)
{
    lissom_status status = LISSOM_OK;
    const lsm_spec *spec = scoring->spec;
    double width = 1.0 / 512;

    if (strcmp(spec->smoother->name, "local-poly") != 0 || spec->degree != 1 ||
        lsm_store_frame(scoring->store)->inputs != 1) {
        return lsm_fail(
            job->error, LISSOM_ERROR_USAGE,
            "option 'tune': plugin applies only to local-poly of degree 1 on one input");
    }
    const window *shape = find_window(spec->kernel);
    if (shape == NULL) {
        return lsm_fail(job->error, LISSOM_ERROR_USAGE,
                        "option 'tune': plugin does not apply to the kernel %s", spec->kernel);
    }
    LSM_TRY(estimate_from(job, shape, &width, scoring));
    /* Cells that are not well inside the window hide some of the curvature. */
    if (lsm_store_exact(scoring->store) == NULL &&
        solve(scoring) * sqrt(shape->spread) < 1.5 * width) {
        width /= 16;
        LSM_TRY(estimate_from(job, shape, &width, scoring));
    }
out:
    return status;
}

static lissom_status plugin_score(const lsm_job *job, const lsm_scoring *scoring, lsm_fit *fit,
                                  double *score)
{
    const double h = fit->setting.bandwidth[0];
    (void)job;
    *score = lsm_loss_score(scoring, fit->summary->rows,
                            scoring->bias * pow(h, 4) + scoring->variance / h);
    return LISSOM_OK;
}

const lsm_criterion lsm_direct_plugin = {.name = "plugin",
                                         .title = "the direct plug-in rule",
                                         .request = request,
                                         .solve = solve,
                                         .score = plugin_score,
                                         .value = lsm_loss_value};
