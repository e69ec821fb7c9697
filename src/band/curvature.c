#include "band/curvature.h"

#include "base/vector.h"

/*
 * The surface measured is (T, THICKNESS x). Its metric has an inverse even where an input is idle,
 * and its constants tend to those of the surface of fewer dimensions that T then traces.
 */
static const double THICKNESS = 2e-3;

size_t lsm_stencil_size(const lsm_stencil *self)
{
    return self->curved ? (self->inputs + 1) * (self->inputs + 2) / 2 : self->inputs + 1;
}

void lsm_stencil_spread(const lsm_stencil *self, lsm_matrix points)
{
    size_t pair = 1 + 2 * self->inputs;
    for (size_t j = 0; j < self->inputs; j++) {
        LSM_AT(points, 1 + j, j) += self->step[j];
        if (!self->curved) {
            continue;
        }
        LSM_AT(points, 1 + self->inputs + j, j) -= self->step[j];
        for (size_t i = 0; i < j; i++, pair++) {
            LSM_AT(points, pair, i) += self->step[i];
            LSM_AT(points, pair, j) += self->step[j];
        }
    }
}

lsm_curvature lsm_curvature_new(lsm_pool *pool, const lsm_stencil *stencil, size_t size)
{
    const size_t inputs = stencil->inputs, pairs = stencil->curved ? inputs * inputs : 0;
    return (lsm_curvature){.tangents = lsm_matrix_new(pool, size, inputs),
                           .factor = lsm_matrix_new(pool, inputs, inputs),
                           .inverse = lsm_matrix_new(pool, inputs, inputs),
                           .second = lsm_matrix_new(pool, size, pairs),
                           .raised = lsm_matrix_new(pool, lsm_max(size, inputs), pairs),
                           .christoffel = lsm_matrix_new(pool, inputs, pairs),
                           .tangential = lsm_matrix_new(pool, inputs, pairs)};
}

/* out = scale (a - b) */
LSM_VECTORISED static void difference(size_t count, double scale, const double *a, const double *b,
                                      double *out)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        out[i] = scale * (a[i] - b[i]);
    }
}

/* out = scale (a - b - c + d) */
LSM_VECTORISED static void second_difference(size_t count, double scale, const double *a,
                                             const double *b, const double *c, const double *d,
                                             double *out)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        out[i] = scale * ((a[i] - b[i]) - (c[i] - d[i]));
    }
}

static void differentiate(const lsm_curvature *self, const lsm_stencil *stencil, lsm_matrix unit)
{
    const size_t inputs = stencil->inputs, size = unit.rows;
    const double *centre = unit.values, *step = stencil->step;
    size_t pair = 1 + 2 * inputs;

    for (size_t j = 0; j < inputs; j++) {
        const double *ahead = lsm_column(unit, 1 + j);
        if (!stencil->curved) {
            difference(size, 1 / step[j], ahead, centre, lsm_column(self->tangents, j));
            continue;
        }
        const double *behind = lsm_column(unit, 1 + inputs + j);
        difference(size, 0.5 / step[j], ahead, behind, lsm_column(self->tangents, j));
        second_difference(size, 1 / lsm_square(step[j]), ahead, centre, centre, behind,
                          lsm_column(self->second, j + j * inputs));
        for (size_t i = 0; i < j; i++, pair++) {
            second_difference(size, 1 / (step[i] * step[j]), lsm_column(unit, pair), ahead,
                              lsm_column(unit, 1 + i), centre,
                              lsm_column(self->second, i + j * inputs));
            lsm_copy(lsm_columns(self->second, i + j * inputs, 1),
                     lsm_columns(self->second, j + i * inputs, 1));
        }
    }
}

/* |g^ij V_ij|^2 - g^ik g^jl V_ij . V_kl, for the vectors V_ij in column i + j d. */
static double contract(const lsm_job *job, const lsm_curvature *self, lsm_matrix vectors)
{
    const size_t inputs = self->inverse.rows, size = vectors.rows;
    const lsm_matrix raised = lsm_matrix_over(self->raised.values, size, vectors.columns);
    double sum = 0;

    lsm_multiply(job, 1, lsm_matrix_over(vectors.values, size * inputs, inputs), LSM_AS_IS,
                 self->inverse, LSM_AS_IS, 0,
                 lsm_matrix_over(raised.values, size * inputs, inputs));
    for (size_t j = 0; j < inputs; j++) {
        for (size_t i = 0; i < j; i++) {
            sum += lsm_dot(size, lsm_column(raised, i + i * inputs),
                           lsm_column(raised, j + j * inputs)) -
                   lsm_dot(size, lsm_column(raised, i + j * inputs),
                           lsm_column(raised, j + i * inputs));
        }
    }
    return 2 * sum;
}

/* Half of what the scalar curvature, by Gauss's equation, has over that of the sphere. */
static double inner_curvature(const lsm_job *job, const lsm_curvature *self)
{
    const double inputs = (double)self->inverse.rows;
    lsm_copy(self->christoffel, self->tangential);
    lsm_solve_left(job, self->factor, LSM_AS_IS, self->tangential);
    const double scalar = contract(job, self, self->second) - contract(job, self, self->tangential);
    return (scalar - inputs * (inputs - 1)) / 2;
}

/* f^ij T_ij . N, for the face's metric f and its unit normal N along rising `input`. */
static double face_curvature(const lsm_curvature *self, size_t input)
{
    const size_t inputs = self->inverse.rows;
    const double *normal = lsm_column(self->inverse, input);
    double sum = 0;
    for (size_t j = 0; j < inputs; j++) {
        for (size_t i = 0; i < inputs; i++) {
            sum += (LSM_AT(self->inverse, i, j) - normal[i] * normal[j] / normal[input]) *
                   lsm_dot(inputs, normal, lsm_column(self->christoffel, i + j * inputs));
        }
    }
    return sum / sqrt(normal[input]);
}

/* Factor and invert the metric, and give the root of its determinant; NaN if there is none. */
static double find_metric(const lsm_job *job, const lsm_curvature *self)
{
    const lsm_matrix tangents = self->tangents;
    double volume = 1;
    for (size_t j = 0; j < tangents.columns; j++) {
        for (size_t i = j; i < tangents.columns; i++) {
            LSM_AT(self->factor, i, j) =
                lsm_dot(tangents.rows, lsm_column(tangents, i), lsm_column(tangents, j));
        }
        LSM_AT(self->factor, j, j) += lsm_square(THICKNESS) + 1e-12 * LSM_AT(self->factor, j, j);
    }
    if (!lsm_cholesky(job, self->factor)) {
        return NAN;
    }
    lsm_cholesky_inverse(job, self->factor, self->inverse);
    for (size_t j = 0; j < tangents.columns; j++) {
        volume *= LSM_AT(self->factor, j, j);
    }
    return volume;
}

bool lsm_curvature_add(const lsm_job *job, const lsm_curvature *self, const lsm_stencil *stencil,
                       const lsm_part *part, lsm_matrix unit, double weight, lsm_constants *sums)
{
    for (size_t k = 0; k < unit.columns; k++) {
        if (!isfinite(LSM_AT(unit, 0, k))) {
            return false;
        }
    }
    differentiate(self, stencil, unit);
    const double volume = weight * find_metric(job, self);
    if (isnan(volume)) {
        return false;
    }
    if (stencil->curved) {
        lsm_multiply(job, 1, self->tangents, LSM_TRANSPOSED, self->second, LSM_AS_IS, 0,
                     self->christoffel);
    }
    /* A face's determinant is the whole one times a minor of the inverse. */
    const size_t a = part->input[0], b = part->input[1];
    if (part->fixed == 0) {
        sums->kappa0 += volume;
        sums->kappa2 += stencil->curved ? volume * inner_curvature(job, self) : 0;
    } else if (part->fixed == 1) {
        const double area = volume * sqrt(LSM_AT(self->inverse, a, a));
        sums->zeta0 += area;
        if (stencil->curved) {
            sums->zeta1 += (part->upper[0] ? -area : area) * face_curvature(self, a);
        }
    } else {
        const double along =
            (part->upper[0] == part->upper[1] ? 1 : -1) * LSM_AT(self->inverse, a, b);
        const double across = sqrt(
            fmax(0, LSM_AT(self->inverse, a, a) * LSM_AT(self->inverse, b, b) - along * along));
        sums->m0 += volume * across * atan2(across, along);
    }
    return true;
}
