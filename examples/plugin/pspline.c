/*
 * A plug-in: the penalised spline of Eilers and Marx.
 *
 * With B the cubic B-splines on equal segments, W the weights and D the second differences,
 *
 *     l(x) = W B (B' W B + lambda D' D)^-1 b(x),   lambda = sum(w) / SEGMENTS * (h / segment)^4.
 *
 * That lambda makes h the width of the equivalent kernel, where the data are evenly spread.
 */
#include <lissom/plugin.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { SEGMENTS = 40, ORDER = 4, SIZE = SEGMENTS + ORDER - 1 };

/* The B-splines that are not 0 at some x. */
typedef struct basis {
    int first;
    double value[ORDER];
} basis;

typedef struct spline {
    double factor[SIZE][SIZE]; /* the system's lower triangle, then its Cholesky factor */
    basis weighted[];          /* the rows of W B */
} spline;

static basis basis_at(const lissom_design *design, double x, double weight)
{
    const double place = SEGMENTS * (x - *design->lower) / (*design->upper - *design->lower);
    const int first = place < SEGMENTS ? (int)place : SEGMENTS - 1;
    const double t = place - first, s = 1 - t, w = weight / 6;
    return (basis){first,
                   {w * s * s * s, w * (4 - 3 * t * t * (1 + s)), w * (4 - 3 * s * s * (1 + t)),
                    w * t * t * t}};
}

static void add_product(spline *self, int first, int count, const double *a, const double *b,
                        double scale)
{
    for (int i = 0; i < count; i++) {
        for (int j = 0; j <= i; j++) {
            self->factor[first + i][first + j] += scale * a[i] * b[j];
        }
    }
}

static int band_start(int row)
{
    return row < ORDER ? 0 : row - ORDER + 1;
}

/* A singular system leaves NaN behind, and so marks every row as unsupported. */
static void factorise(double a[SIZE][SIZE])
{
    for (int i = 0; i < SIZE; i++) {
        for (int j = band_start(i); j <= i; j++) {
            double rest = a[i][j];
            for (int k = band_start(i); k < j; k++) {
                rest -= a[i][k] * a[j][k];
            }
            a[i][j] = j < i ? rest / a[j][j] : rest > 1e-12 * a[i][i] ? sqrt(rest) : NAN;
        }
    }
}

static void solve(const spline *self, double *b)
{
    for (int i = 0; i < SIZE; i++) {
        for (int k = band_start(i); k < i; k++) {
            b[i] -= self->factor[i][k] * b[k];
        }
        b[i] /= self->factor[i][i];
    }
    for (int i = SIZE - 1; i >= 0; i--) {
        b[i] /= self->factor[i][i];
        for (int k = band_start(i); k < i; k++) {
            b[k] -= self->factor[i][k] * b[i];
        }
    }
}

static lissom_status prepare(void *context, lissom_design *design, lissom_error *error)
{
    static const double difference[] = {1, -2, 1};
    spline *self = calloc(1, sizeof *self + design->points * sizeof(basis));
    double total = 0;

    (void)context;
    if (self == NULL) {
        snprintf(error->message, sizeof error->message, "out of memory");
        return LISSOM_ERROR_MEMORY;
    }
    for (size_t i = 0; i < design->points; i++) {
        const basis b = basis_at(design, design->x[i], design->weights[i]);
        add_product(self, b.first, ORDER, b.value, b.value, 1 / design->weights[i]);
        self->weighted[i] = b;
        total += design->weights[i];
    }
    /* A bandwidth as wide as the data gives all but a line; a wider one would only lose digits. */
    const double share = fmin(1, *design->bandwidth / (*design->upper - *design->lower));
    const double lambda = total / SEGMENTS * pow(SEGMENTS * share, 4);
    for (int k = 0; k + 3 <= SIZE; k++) {
        add_product(self, k, 3, difference, difference, lambda);
    }
    factorise(self->factor);
    design->prepared = self;
    return LISSOM_OK;
}

static void release(void *context, void *prepared)
{
    (void)context;
    free(prepared);
}

static lissom_status rows_at(void *context, const lissom_design *design, size_t count,
                             const double *at, double *rows, lissom_error *error)
{
    const spline *self = design->prepared;
    (void)context;
    (void)error;
    for (size_t place = 0; place < count; place++) {
        double *row = rows + place * design->points, solution[SIZE] = {0};
        if (at[place] < *design->lower || at[place] > *design->upper) {
            row[0] = NAN; /* The spline ends at its outer knots. */
            continue;
        }
        const basis b = basis_at(design, at[place], 1);
        for (int k = 0; k < ORDER; k++) {
            solution[b.first + k] = b.value[k];
        }
        solve(self, solution);
        for (size_t i = 0; i < design->points; i++) {
            const double *a = self->weighted[i].value, *c = solution + self->weighted[i].first;
            row[i] = a[0] * c[0] + a[1] * c[1] + a[2] * c[2] + a[3] * c[3];
        }
    }
    return LISSOM_OK;
}

const lissom_plugin lissom_smoother_plugin = {.version = LISSOM_PLUGIN_VERSION,
                                              .name = "pspline",
                                              .max_inputs = 1,
                                              .thread_safe = 1,
                                              .rows = rows_at,
                                              .prepare = prepare,
                                              .release = release};
