/*
 * Draws are made given that |t| passes c at one point, an anchor. If S points then pass, the chance
 * that any does is P(|t| > c) times the number of points times the mean of 1 / S.
 * Unlike a count of plain draws, this is as accurate at a level of 0.9999 as at 0.95.
 */
#include "band/maximum.h"

#include "band/direction.h"
#include "band/normals.h"
#include "base/distribution.h"
#include "base/draws.h"
#include "base/golden.h"
#include "base/random.h"
#include "base/sobol.h"
#include "base/vector.h"

/* An anchor and a path each cost a product with every point; a trial, one pass over the points. */
enum { ANCHORS = 160, PATHS = 128, SCALES = 1024 };
enum { TASK_TRIALS = 2 * PATHS, ROUGH_TASKS = 2, TASKS = 16, MOST_ROUGH_ROUNDS = 8 };
enum { FEWEST_POINTS = 512, USUAL_LIMIT = 1024, MOST_POINTS = 2048, POINTS_PER_DF = 16 };

/* Rough rounds end once c moves by less than this share. */
static const double ROUGHLY = 0.015;

/* How far past each face Sobol points are spread before they are put back on it. */
static const double OVERHANG = 0.1;

/* Points that are worth this share of as many separate tests are as good as independent. */
static const double INDEPENDENT = 0.85;

typedef struct simulation {
    double nu, critical;
    size_t anchors[ANCHORS];
    lsm_matrix correlation; /* of every point with each anchor */
    lsm_matrix paths;       /* plain draws of the Gaussian process, one a column */
    double chi_squared[SCALES];
    size_t tasks;
    double shares[TASKS], weights[TASKS];
} simulation;

LSM_VECTORISED static size_t count_passing(size_t count, double scale, const double *path,
                                           double pull, const double *correlation, double critical)
{
    size_t passing = 0;
#pragma omp simd reduction(+ : passing)
    for (size_t i = 0; i < count; i++) {
        passing += fabs(scale * path[i] + pull * correlation[i]) > critical;
    }
    return passing;
}

/*
 * Values of t past c. The radius of a bivariate t has a tail that inverts; the weight makes it that
 * of t. Given t, the noise's scale is a chi on nu + 1 degrees.
 */
LSM_VECTORISED static void draw_excesses(const simulation *self, size_t first, double *restrict t,
                                         double *restrict weight, double *restrict scale)
{
    const double nu = self->nu, c = self->critical;
    for (size_t i = 0; i < TASK_TRIALS; i++) {
        t[i] = lsm_golden_fraction((double)(first + i) + 0.5);
        scale[i] = self->chi_squared[(first + i) % SCALES];
    }
#pragma omp simd
    for (size_t i = 0; i < TASK_TRIALS; i++) {
        const double square = c * c + (nu + c * c) * (exp(-2 / nu * log(t[i])) - 1);
        t[i] = sqrt(square);
        weight[i] = sqrt(1 + nu / square);
        scale[i] = sqrt((nu + square) / scale[i]);
    }
}

static lissom_status run_trials(const lsm_job *job, void *context, size_t task)
{
    simulation *self = context;
    double t[TASK_TRIALS], weight[TASK_TRIALS], scale[TASK_TRIALS], shares = 0, weights = 0;

    draw_excesses(self, task * TASK_TRIALS, t, weight, scale);
    for (size_t i = 0; i < TASK_TRIALS; i++) {
        const size_t anchor =
            (task * TASK_TRIALS + i) * self->correlation.columns / (self->tasks * TASK_TRIALS);
        /* Each path serves with both signs, and meets other anchors in each task. */
        const double *path = lsm_column(self->paths, i / 2 % PATHS);
        const double signed_scale = i % 2 ? -scale[i] : scale[i];
        const size_t passing = count_passing(self->paths.rows, signed_scale, path,
                                             t[i] - signed_scale * path[self->anchors[anchor]],
                                             lsm_column(self->correlation, anchor), self->critical);
        shares += weight[i] / (double)lsm_max(passing, 1);
        weights += weight[i];
    }
    self->shares[task] = shares;
    self->weights[task] = weights;
    return lsm_job_report(job, "calibrating the band");
}

/* Move c to the Bonferroni value for as many separate tests as the points are worth at c. */
static lissom_status improve(const lsm_job *job, simulation *self, double level, size_t tasks)
{
    lissom_status status = LISSOM_OK;
    double shares = 0, weights = 0;

    self->tasks = tasks;
    LSM_TRY(lsm_job_count(job, "calibrating the band", tasks, run_trials, self));
    for (size_t task = 0; task < tasks; task++) {
        shares += self->shares[task];
        weights += self->weights[task];
    }
    const double tests = fmax(1, (double)self->paths.rows * shares / weights);
    self->critical = lsm_t_critical((1 - level) / tests, self->nu);
out:
    return status;
}

/* The columns that are not NaN, moved to the front. */
static lsm_matrix keep_supported(lsm_matrix unit)
{
    size_t kept = 0;
    for (size_t i = 0; i < unit.columns; i++) {
        if (unit.rows == 0 || !isfinite(LSM_AT(unit, 0, i))) {
            continue;
        }
        if (kept < i) {
            lsm_copy(lsm_columns(unit, i, 1), lsm_columns(unit, kept, 1));
        }
        kept++;
    }
    return lsm_columns(unit, 0, kept);
}

/* All that the trials draw on. An anchor comes from each of equal stretches of the points. */
static lissom_status prepare(const lsm_job *job, const lsm_maximum *asked, lsm_matrix unit,
                             lsm_pool *pool, simulation *self)
{
    lissom_status status = LISSOM_OK;
    const size_t count = unit.columns, anchors = lsm_min(count, ANCHORS);
    const lsm_matrix vectors = lsm_matrix_new(pool, unit.rows, anchors + PATHS);
    const lsm_matrix products = lsm_matrix_new(pool, count, anchors + PATHS);

    LSM_TRY(lsm_pool_check(pool, job));
    for (size_t k = 0; k < anchors; k++) {
        self->anchors[k] = (k * count + lsm_random_bits(asked->seed, k) % count) / anchors;
        lsm_copy(lsm_columns(unit, self->anchors[k], 1), lsm_columns(vectors, k, 1));
    }
    LSM_TRY(lsm_draw_normals(job, asked->process, unit, asked->seed,
                             lsm_columns(vectors, anchors, PATHS)));
    LSM_TRY(lsm_chi_squared_draws(job, ~asked->seed, SCALES, self->nu + 1, self->chi_squared));
    lsm_multiply(job, 1, unit, LSM_TRANSPOSED, vectors, LSM_AS_IS, 0, products);
    self->correlation = lsm_columns(products, 0, anchors);
    self->paths = lsm_columns(products, anchors, PATHS);
out:
    return status;
}

lissom_status lsm_maximum_at(const lsm_job *job, const lsm_maximum *self, lsm_matrix points,
                             double *critical)
{
    lissom_status status = LISSOM_OK;
    lsm_pool pool = {0};
    lsm_matrix unit = lsm_matrix_new(&pool, self->process->size, points.rows);
    simulation work = {.nu = self->nu};

    *critical = lsm_t_critical(1 - self->level, self->nu);
    LSM_TRY(lsm_pool_check(&pool, job));
    LSM_TRY(lsm_directions(job, self->process, points, self->slope, unit));
    unit = keep_supported(unit);
    if (unit.columns < 2) {
        goto out;
    }
    LSM_TRY(prepare(job, self, unit, &pool, &work));

    /* The number of tests changes slowly with c, so each round takes most of the error away. */
    work.critical = lsm_t_critical((1 - self->level) / (double)unit.columns, self->nu);
    for (int round = 0; round < MOST_ROUGH_ROUNDS; round++) {
        const double before = work.critical;
        LSM_TRY(improve(job, &work, self->level, ROUGH_TASKS));
        if (fabs(work.critical - before) < ROUGHLY * before) {
            break;
        }
    }
    LSM_TRY(improve(job, &work, self->level, TASKS));
    *critical = work.critical;
out:
    lsm_pool_free(&pool);
    return status;
}

/* Over `spread` Sobol points, and as many of the nodes. */
static lissom_status simulate_box(const lsm_job *job, const lsm_maximum *self, size_t spread,
                                  double *critical)
{
    lissom_status status = LISSOM_OK;
    const lsm_matrix nodes = self->process->summary->nodes;
    const size_t rows = lsm_min(nodes.rows, spread);
    lsm_pool pool = {0};
    const lsm_matrix sobol = lsm_matrix_new(&pool, spread, nodes.columns);
    const lsm_matrix points = lsm_matrix_new(&pool, rows + spread, nodes.columns);

    LSM_TRY(lsm_pool_check(&pool, job));
    LSM_TRY(lsm_sobol_points(job, spread, nodes.columns, sobol.values));
    for (size_t j = 0; j < nodes.columns; j++) {
        for (size_t i = 0; i < rows; i++) {
            LSM_AT(points, i, j) = LSM_AT(nodes, (2 * i + 1) * nodes.rows / (2 * rows), j);
        }
        /* Maxima lie on the boundary far more often than its volume would have it. */
        for (size_t i = 0; i < spread; i++) {
            LSM_AT(points, rows + i, j) =
                lsm_clamp((1 + 2 * OVERHANG) * LSM_AT(sobol, i, j) - OVERHANG, 0, 1);
        }
    }
    LSM_TRY(lsm_maximum_at(job, self, points, critical));
out:
    lsm_pool_free(&pool);
    return status;
}

static double bonferroni(const lsm_maximum *self, size_t spread, double share)
{
    const size_t points = spread + lsm_min(self->process->summary->nodes.rows, spread);
    return lsm_t_critical((1 - self->level) / (share * (double)points), self->nu);
}

/*
 * In many inputs the points lie so far apart that simulation may only confirm Bonferroni's value,
 * which is never too small. Where it is dear, a quarter of the points are asked first.
 */
lissom_status lsm_maximum_in_box(const lsm_job *job, const lsm_maximum *self, double *critical)
{
    lissom_status status = LISSOM_OK;
    const double affordable = lsm_affordable_points(self->process, 2e9);
    const double limit = lsm_clamp(affordable, USUAL_LIMIT, MOST_POINTS);
    const double wanted = lsm_clamp(POINTS_PER_DF * self->process->df, FEWEST_POINTS, limit);
    const size_t spread = (size_t)exp2(floor(log2(wanted)));

    if (affordable < (double)spread && self->process->summary->nodes.columns > LSM_CELL_INPUTS) {
        LSM_TRY(simulate_box(job, self, spread / 4, critical));
        if (*critical > bonferroni(self, spread / 4, INDEPENDENT)) {
            *critical = bonferroni(self, spread, 1);
            goto out;
        }
    }
    LSM_TRY(simulate_box(job, self, spread, critical));
out:
    return status;
}
