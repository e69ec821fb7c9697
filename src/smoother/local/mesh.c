/*
 * The moments of a window that is close to the one asked for, by way of an even mesh.
 *
 * Each node's moments about the middle of the range are spread over the nearest sites by quadratic
 * B-splines, convolved with the window, gathered at x by the same splines, and shifted to x. The
 * window on the mesh is narrowed by the variance that the splines add. Only the weights of the rows
 * are approximate, and none is negative, so polynomials are still reproduced exactly.
 */
#include "base/vector.h"
#include "linalg/convolve.h"
#include "smoother/local/sums.h"

enum { AXES = LSM_CELL_INPUTS, SPAN = 3, MAX_DEGREE = 3, MAX_WIDTH = 104, MAX_NUMBERS = 8000000 };
enum { RADII = 64 };

/* In the window's standard deviations: a Gaussian's weights are then good to 2e-3, or to 2e-4. */
static const double ROUGH_STEP = 0.6, FINE_STEP = 0.35;

/* In three inputs the cost goes as the fourth power of a step, and more weights average its errors.
 */
static const double CUBIC_STRETCH = 1.35;

/* Likewise, where a Gaussian is cut off: far below those errors. */
static const double ROUGH_REACH = 4.5, FINE_REACH = 5.25;

/* A final fit sums a window directly if it holds less than this many rows' weight. */
static const double THIN = 4;

/* moments[to] += shift[input] * moments[from] */
typedef struct move {
    size_t to, from, input;
} move;

typedef struct mesh {
    lsm_shortcut shortcut;
    const lsm_sources *sources;
    bool squared, corners;      /* a window with corners is served only at the nodes */
    size_t terms, width;        /* the moments of the response, and all at a site, in whole quads */
    size_t sites[AXES], reach;  /* along each input, and within the window to either side */
    double per_step[AXES];      /* steps in the whole range */
    double pitch, near[SPAN];   /* a step in the mesh's bandwidths; the window at 0, 1 and 2 */
    double least_mass, *values; /* by site, the first input fastest, then by moment */
    size_t move_count;
    move *moves;
} mesh;

bool lsm_mesh_serves(const lsm_window *window, size_t inputs, size_t degree)
{
    return !window->fourth_order && inputs <= AXES && degree <= MAX_DEGREE;
}

/* Replace each squared distance by the window there, or its square. */
static void weigh(const mesh *self, size_t count, double *values)
{
    lsm_window_profile(self->sources->window, self->sources->basis.inputs, count, values);
    for (size_t i = 0; self->squared && i < count; i++) {
        values[i] *= values[i];
    }
}

/* Of the window along one input, in bandwidths. */
static double deviation(const mesh *self)
{
    const size_t inputs = self->sources->basis.inputs;
    double window[RADII], mass = 0, squares = 0;

    if (self->sources->window->gaussian != NULL) {
        return self->squared ? M_SQRT1_2 : 1;
    }
    for (size_t i = 0; i < RADII; i++) {
        window[i] = lsm_square(((double)i + 0.5) / RADII);
    }
    weigh(self, RADII, window);
    for (size_t i = 0; i < RADII; i++) {
        const double radius = ((double)i + 0.5) / RADII;
        const double shell = window[i] * pow(radius, (double)inputs - 1);
        mass += shell;
        squares += shell * lsm_square(radius);
    }
    return sqrt(squares / mass / (double)inputs);
}

/* The first of the sites around x, and their weights along each input. */
LSM_INLINE double *locate(const mesh *self, size_t inputs, const double *x,
                          double weights[AXES][SPAN])
{
    size_t site = 0;
    for (size_t j = inputs; j-- > 0;) {
        const double steps = x[j] * self->per_step[j];
        const int nearest = (int)(steps + 0.5);
        const double rest = steps - nearest;
        weights[j][0] = lsm_square(0.5 - rest) / 2;
        weights[j][1] = 0.75 - lsm_square(rest);
        weights[j][2] = lsm_square(0.5 + rest) / 2;
        site = site * self->sites[j] + (size_t)nearest;
    }
    return self->values + site * self->width;
}

/* Add `moments` to the sites around a point, or those sites to `moments`. */
LSM_INLINE void exchange(const mesh *self, size_t inputs, size_t quads, bool spreads,
                         double *corner, double weights[AXES][SPAN], lsm_quad *moments)
{
    const size_t sites = self->sites[0], lines = self->sites[1];
    for (size_t c = 0; c < (inputs > 2 ? SPAN : 1); c++) {
        for (size_t b = 0; b < (inputs > 1 ? SPAN : 1); b++) {
            const double share =
                (inputs > 2 ? weights[2][c] : 1) * (inputs > 1 ? weights[1][b] : 1);
            const double left = share * weights[0][0], middle = share * weights[0][1];
            const double right = share * weights[0][2];
            lsm_quad *line = (lsm_quad *)corner + (c * lines + b) * sites * quads;
#pragma GCC unroll 4
            for (size_t k = 0; k < quads; k++) {
                if (spreads) {
                    const lsm_quad own = moments[k];
                    line[k] += left * own;
                    line[quads + k] += middle * own;
                    line[2 * quads + k] += right * own;
                } else {
                    moments[k] +=
                        left * line[k] + middle * line[quads + k] + right * line[2 * quads + k];
                }
            }
        }
    }
}

LSM_INLINE void spread_nodes(const mesh *self, size_t inputs, size_t quads, lsm_matrix nodes)
{
    const lsm_sources *sources = self->sources;
    const lsm_monomials *basis = &sources->basis;
    double moments[MAX_WIDTH] = {0}, *response = moments + basis->products;
    double x[AXES] = {0}, offset[AXES] = {0}, weights[AXES][SPAN] = {{0}};

    for (size_t i = 0; i < nodes.rows; i++) {
        for (size_t j = 0; j < inputs; j++) {
            x[j] = LSM_AT(nodes, i, j);
            offset[j] = (x[j] - 0.5) / sources->unit[j];
        }
        moments[0] = sources->mass[i];
        for (size_t k = 1; k < basis->products; k++) {
            moments[k] = moments[basis->parent[k]] * offset[basis->input[k]];
        }
        for (size_t k = 0; k < self->terms; k++) {
            response[k] =
                k > 0 ? response[basis->parent[k]] * offset[basis->input[k]] : sources->response[i];
        }
        exchange(self, inputs, quads, true, locate(self, inputs, x, weights), weights,
                 (lsm_quad *)moments);
    }
}

/* Constant sizes let the compiler unroll each case; those of a local plane are the usual ones. */
#define UNROLLED(function, self, ...)                                                              \
    ((self)->sources->basis.inputs == 1 ? function(self, 1, (self)->width / 4, __VA_ARGS__)        \
     : (self)->sources->basis.inputs == 2                                                          \
         ? ((self)->width == 12 ? function(self, 2, 3, __VA_ARGS__)                                \
                                : function(self, 2, (self)->width / 4, __VA_ARGS__))               \
     : (self)->width == 16 ? function(self, 3, 4, __VA_ARGS__)                                     \
                           : function(self, 3, (self)->width / 4, __VA_ARGS__))

LSM_VECTORISED static void spread(const mesh *self)
{
    UNROLLED(spread_nodes, self, self->sources->summary->nodes);
}

LSM_INLINE bool gather(const mesh *self, size_t inputs, size_t quads, const double *x,
                       lsm_moments *out)
{
    const lsm_sources *sources = self->sources;
    double moments[MAX_WIDTH], weights[AXES][SPAN], shift[AXES], own = 1, farthest = 0;

    for (size_t j = 0; j < inputs; j++) {
        if (!(x[j] >= 0 && x[j] <= 1)) {
            return false;
        }
    }
    for (size_t k = 0; k < quads; k++) {
        ((lsm_quad *)moments)[k] = (lsm_quad){0};
    }
    exchange(self, inputs, quads, false, locate(self, inputs, x, weights), weights,
             (lsm_quad *)moments);
    for (size_t j = 0; j < inputs; j++) {
        const double *w = weights[j];
        own *= self->near[0] * (w[0] * w[0] + w[1] * w[1] + w[2] * w[2]) +
               2 * (self->near[1] * w[1] * (w[0] + w[2]) + self->near[2] * w[0] * w[2]);
        shift[j] = (0.5 - x[j]) / sources->unit[j];
        farthest = fabs(shift[j]) > farthest ? fabs(shift[j]) : farthest;
    }
    for (const move *next = self->moves; next < self->moves + self->move_count; next++) {
        moments[next->to] += shift[next->input] * moments[next->from];
    }
    /* A row at x itself must weigh 1, or its leverage would be wrong. */
    const double scale = 1 / own;
    for (size_t k = 0; k < sources->basis.products; k++) {
        out->design[k] = scale * moments[k];
    }
    for (size_t k = 0; k < self->terms; k++) {
        out->response[k] = scale * moments[sources->basis.products + k];
    }
    out->noise = 1e-15 * out->design[0];
    out->radius = 1 + 2 * farthest;
    return out->design[0] > self->least_mass;
}

LSM_VECTORISED static bool sum(const lsm_shortcut *shortcut, const double *x, size_t node,
                               lsm_moments *out)
{
    const mesh *self = (const mesh *)shortcut;
    return !(self->corners && node == LSM_ABSENT) && UNROLLED(gather, self, x, out);
}

/* A Gaussian is a product, and takes one pass for each input. Other windows take one in all. */
static size_t passes(const mesh *self)
{
    return self->sources->window->gaussian != NULL ? self->sources->basis.inputs : 1;
}

static lsm_convolution plan_pass(const mesh *self, size_t pass)
{
    lsm_convolution plan = {.width = self->width};
    for (size_t j = 0; j < AXES; j++) {
        plan.sites[j] = self->sites[j];
        plan.reach[j] =
            passes(self) == 1 || j == pass ? lsm_min(self->reach, self->sites[j] - 1) : 0;
    }
    return plan;
}

static size_t numbers_kept(const mesh *self)
{
    return self->sites[0] * self->sites[1] * self->sites[2] * self->width;
}

/* The passes go to and fro between the values and a spare copy, and end in the values. */
static lissom_status fill(const lsm_job *job, mesh *self)
{
    lissom_status status = LISSOM_OK;

    lsm_pool pool = {0};
    double *copies[2] = {self->values, LSM_NEW(&pool, double, numbers_kept(self))};
    double *window =
        LSM_NEW(&pool, double, lsm_power(self->reach + 1, passes(self) > 1 ? 1 : AXES));
    LSM_TRY(lsm_pool_check(&pool, job));
    self->values = copies[passes(self) % 2];
    spread(self);
    for (size_t pass = 0; pass < passes(self); pass++) {
        lsm_convolution work = plan_pass(self, pass);
        size_t count = 0;
        for (size_t c = 0; c <= work.reach[2]; c++) {
            for (size_t b = 0; b <= work.reach[1]; b++) {
                for (size_t a = 0; a <= work.reach[0]; a++) {
                    window[count++] = (double)(a * a + b * b + c * c) * lsm_square(self->pitch);
                }
            }
        }
        weigh(self, count, window);
        work.window = window;
        work.from = self->values;
        work.to = self->values = copies[self->values == copies[0]];
        LSM_TRY(lsm_convolve(job, &work));
    }
out:
    lsm_pool_free(&pool);
    return status;
}

/* The shift along one input, by Horner's rule, of `count` moments that start at `first`. */
static void list_moves(mesh *self, size_t j, size_t first, size_t count)
{
    const lsm_monomials *basis = &self->sources->basis;
    const size_t top = count > 0 ? basis->order[count - 1] : 0;
    size_t power[MAX_WIDTH] = {0};

    for (size_t k = 1; k < count; k++) {
        power[k] = power[basis->parent[k]] + (basis->input[k] == j);
    }
    for (size_t round = 0; round < top; round++) {
        for (size_t k = count; k-- > 0;) {
            if (basis->order[k] < top && power[k] >= round) {
                self->moves[self->move_count++] =
                    (move){first + basis->times[k * basis->inputs + j], first + k, j};
            }
        }
    }
}

/* Gives the cost in about nanoseconds, which is infinite for a mesh that is too large. */
static double lay_out(mesh *self, bool fine, bool narrows)
{
    const lsm_sources *sources = self->sources;
    const size_t inputs = sources->basis.inputs;
    const bool stretches = inputs == 3 && !self->corners;
    const double step = (fine ? FINE_STEP : ROUGH_STEP) * (stretches ? CUBIC_STRETCH : 1);
    const double share = step * deviation(self);
    double numbers = (double)self->width, taps = 0;

    self->pitch = narrows ? share / sqrt(1 - lsm_square(step) / 2) : share;
    const double reach =
        sources->window->gaussian != NULL ? (fine ? FINE_REACH : ROUGH_REACH) * deviation(self) : 1;
    self->reach = (size_t)(reach / self->pitch);
    for (size_t j = 0; j < AXES; j++) {
        self->per_step[j] = j < inputs ? 1 / (share * sources->bandwidth[j]) : 0;
        const double sites = j < inputs ? floor(self->per_step[j] + 0.5) + SPAN : 1;
        numbers *= sites;
        if (numbers > MAX_NUMBERS) {
            return INFINITY;
        }
        self->sites[j] = (size_t)sites;
    }
    for (size_t pass = 0; pass < passes(self); pass++) {
        const lsm_convolution plan = plan_pass(self, pass);
        taps += (double)lsm_convolution_taps(&plan);
    }
    return numbers * (2 + taps / 12) +
           (double)(sources->summary->points * self->width * lsm_power(SPAN, inputs)) / 4;
}

lissom_status lsm_moment_mesh(const lsm_job *job, lsm_pool *pool, const lsm_sources *sources,
                              bool squared, bool final, const lsm_shortcut **made)
{
    lissom_status status = LISSOM_OK;
    const lsm_monomials *basis = &sources->basis;
    const lsm_summary *summary = sources->summary;
    const bool smooth = sources->window->gaussian != NULL;
    const bool unbinned = (double)summary->points == summary->rows;
    const bool fine =
        basis->inputs == 1 || (smooth ? final && unbinned && !squared : basis->inputs == 2);
    mesh plan = {.shortcut = {.sum = sum,
                              .tolerance = final ? 1e-6 : 1e-4,
                              .own_nodes = summary->points,
                              .coarse = true,
                              .alters_window = true},
                 .sources = sources,
                 .squared = squared,
                 .corners = !smooth,
                 .terms = squared ? 0 : basis->terms,
                 .least_mass = final ? THIN * summary->weight / summary->rows : 0};

    plan.width = 4 * lsm_pieces(basis->products + plan.terms, 4);
    /* Narrowing a flat top keeps the bias, which a search needs, but not the df that a fit reports.
     */
    const double cost = lay_out(&plan, fine, smooth || !final);
    /* With corners the mesh shows in a score, so a search should seldom leave it. */
    if (cost > (smooth ? 1 : 4) * lsm_direct_cost(sources)) {
        return LISSOM_OK;
    }
    mesh *self = LSM_NEW(pool, mesh, 1);
    plan.values = LSM_NEW(pool, double, numbers_kept(&plan));
    plan.moves = LSM_NEW(pool, move, (plan.width * 2 * basis->degree * basis->inputs));
    LSM_TRY(lsm_pool_check(pool, job));
    *self = plan;
    for (size_t k = 0; k < SPAN; k++) {
        self->near[k] = lsm_square((double)k * self->pitch);
    }
    weigh(self, SPAN, self->near);
    for (size_t j = 0; j < basis->inputs; j++) {
        list_moves(self, j, 0, basis->products);
        list_moves(self, j, basis->products, self->terms);
    }
    LSM_TRY(fill(job, self));
    *made = &self->shortcut;
out:
    return status;
}
