/*
 * Every inner loop gathers into registers, four numbers at a time, from memory that was written
 * well before. Scattering into the band instead would wait on each store in turn.
 */
#include "linalg/banded.h"

#include "linalg/narrow.h"

/* A spline on a series has this width. With a constant in its place every loop is unrolled. */
enum { THIN = 8 };

#define QUAD(pointer) (*(lsm_quad *)(pointer))

double *lsm_banded_room(lsm_pool *pool, const lsm_banded *self, size_t width)
{
    return LSM_NEW(pool, double, (self->size + self->width) * width);
}

/* A column of the factor: its band, three zeros, its pivot and its two forward solutions. */
static size_t column_length(size_t width)
{
    return width + 8;
}

enum { PIVOT = 4, TARGET, SUMS };

lsm_banded lsm_banded_new(lsm_pool *pool, size_t size, size_t width)
{
    lsm_banded self = {.size = size, .width = width};
    const size_t length = size + width;
    double *room = lsm_banded_room(pool, &self, width + 2);
    if (room != NULL) {
        self.sums = room;
        self.target = room + length;
        self.gram = room + 2 * length;
    }
    return self;
}

void lsm_banded_equip(lsm_pool *pool, lsm_banded *self)
{
    const size_t length = self->size + self->width;
    double *room = lsm_banded_room(pool, self, column_length(self->width) + 2 * self->width + 2);
    if (room != NULL) {
        self->coefficients = room;
        self->mean = room + length;
        self->inverse = room + 2 * length;
        self->factor = self->inverse + 2 * self->width * length;
    }
}

#define TOTAL(quad) (((quad)[0] + (quad)[2]) + ((quad)[1] + (quad)[3]))

LSM_INLINE double short_dot(size_t count, const double *a, const double *b)
{
    lsm_quad sums = {0};
    for (size_t k = 0; k < count; k += 4) {
        sums += QUAD(a + k) * QUAD(b + k);
    }
    return TOTAL(sums);
}

/* Column j of the factor, from the columns before it. */
LSM_INLINE void eliminate(const lsm_banded *self, size_t width, size_t j, double penalty)
{
    const size_t length = column_length(width);
    double *column = self->factor + j * length, multipliers[LSM_WIDEST_BAND];
    double target = self->target[j], sums = self->sums[j], pivot = 0, inverse = 0;

    for (size_t k = lsm_min(width - 1, j); k > 0; k--) {
        const double *before = column - k * length;
        multipliers[k] = before[k] * before[width + PIVOT];
        target -= before[k] * before[width + TARGET];
        sums -= before[k] * before[width + SUMS];
    }
    for (size_t i = 0; i < lsm_min(width, self->size - j); i += 4) {
        lsm_quad entries = QUAD(self->gram + j * width + i);
        if (self->prior != NULL) {
            entries += penalty * QUAD(self->prior + j * width + i);
        }
        for (size_t k = lsm_min(width - 1 - i, j); k > 0; k--) {
            entries -= multipliers[k] * QUAD(column - k * length + k + i);
        }
        if (i == 0) {
            pivot = entries[0] + (self->prior == NULL ? penalty : 0);
            inverse = 1 / pivot;
            entries[0] = 1;
        }
        QUAD(column + i) = entries * inverse;
    }
    column[width + PIVOT] = pivot;
    column[width + TARGET] = target;
    column[width + SUMS] = sums;
}

LSM_INLINE void eliminate_narrow(const lsm_banded *self, size_t j, double penalty,
                                 lsm_narrow_front *front)
{
    double *column = self->factor + j * column_length(LSM_NARROW);
    const lsm_quad penalties = LSM_ALL(penalty);
    lsm_narrow_column own;

    lsm_narrow_eliminate(self, j, &penalties, front, &own);
    for (size_t k = 0; k < LSM_NARROW; k++) {
        column[k] = own.band[k][0];
    }
    column[LSM_NARROW + PIVOT] = own.pivot[0];
    column[LSM_NARROW + TARGET] = own.target[0];
    column[LSM_NARROW + SUMS] = own.sums[0];
}

bool lsm_banded_conclude(lsm_banded *self, lsm_banded_forward found)
{
    self->precision = self->weight - found.sums_sums;
    self->intercept = (self->total - found.sums_target) / self->precision;
    self->log_det += log(found.pivots * self->precision / self->weight);
    self->penalised =
        fmax(LSM_RESOLUTION * self->squares,
             self->squares - found.target_target - self->precision * lsm_square(self->intercept));
    return self->precision > 0;
}

LSM_INLINE bool factorise(lsm_banded *self, size_t width)
{
    const double gamma = self->gamma, penalty = 1 / gamma;
    double product = 1, sums_sums = 0, sums_target = 0, target_target = 0;
    lsm_narrow_front front = {0};

    self->log_det = -self->prior_log_det;
    for (size_t j = 0; j < self->size; j++) {
        width == LSM_NARROW ? eliminate_narrow(self, j, penalty, &front)
                            : eliminate(self, width, j, penalty);
        const double *column = self->factor + j * column_length(width), *own = column + width;
        const double pivot = own[PIVOT];
        if (!(pivot > 0)) {
            return false;
        }
        sums_sums += own[SUMS] * own[SUMS] * column[0];
        sums_target += own[SUMS] * own[TARGET] * column[0];
        target_target += own[TARGET] * own[TARGET] * column[0];
        product *= pivot * gamma;
        if (product > 1e100 || product < 1e-100) {
            self->log_det += log(product);
            product = 1;
        }
    }
    return lsm_banded_conclude(
        self, (lsm_banded_forward){product, sums_sums, sums_target, target_target});
}

LSM_VECTORISED static bool factorise_any(lsm_banded *self)
{
    return self->width == LSM_NARROW ? factorise(self, LSM_NARROW)
           : self->width == THIN     ? factorise(self, THIN)
                                     : factorise(self, self->width);
}

bool lsm_banded_factorise(lsm_banded *self, double gamma)
{
    self->gamma = gamma;
    return factorise_any(self);
}

/* Entry j of b = L'^-1 D^-1 b, from those after it. */
LSM_INLINE void substitute(const lsm_banded *self, size_t width, size_t j, double *b)
{
    const double *column = self->factor + j * column_length(width);
    double sum = b[j] * column[0];
    for (size_t k = width - 1; k > 0; k--) {
        sum -= column[k] * b[j + k];
    }
    b[j] = sum;
}

/* Row j of the inverse: entry i, for |i - j| < width, is at [i - j]. */
LSM_INLINE double *inverse_row(const lsm_banded *self, size_t j)
{
    return self->inverse + (2 * j + 1) * self->width;
}

/* Up to four quads, from entry `i` on, of v times the block of the inverse from `first` on. */
LSM_INLINE void block_times(const lsm_banded *self, size_t first, size_t count, const double *v,
                            size_t i, size_t quads, double *image)
{
    lsm_quad even[4] = {{0}}, odd[4] = {{0}};
    for (size_t k = count; k > 0; k -= 2) {
        for (size_t q = 0; q < quads; q++) {
            odd[q] += v[k - 1] * QUAD(inverse_row(self, first + k - 1) + i + 4 * q - (k - 1));
            even[q] += v[k - 2] * QUAD(inverse_row(self, first + k - 2) + i + 4 * q - (k - 2));
        }
    }
    for (size_t q = 0; q < quads; q++) {
        QUAD(image + i + 4 * q) = even[q] + odd[q];
    }
}

/* Takahashi's recurrence. Gives the trace of A^-1 P. */
LSM_INLINE double invert(const lsm_banded *self, size_t width)
{
    double trace = 0;
    for (size_t j = self->size; j-- > 0;) {
        const double *column = self->factor + j * column_length(width);
        double *row = inverse_row(self, j), image[LSM_WIDEST_BAND];
        const size_t count = lsm_min(width, 4 * lsm_pieces(self->size - j, 4));
        size_t i = count;
        for (; i >= 16; i -= 16) {
            block_times(self, j + 1, count, column + 1, i - 16, 4, image);
        }
        for (; i >= 8; i -= 8) {
            block_times(self, j + 1, count, column + 1, i - 8, 2, image);
        }
        if (i > 0) {
            block_times(self, j + 1, count, column + 1, 0, 1, image);
        }
        row[0] = column[0] + short_dot(count, column + 1, image);
        trace += row[0] * (self->prior != NULL ? self->prior[j * width] : 1);
        for (size_t k = 1; k < count; k++) {
            row[k] = *(inverse_row(self, j + k) - k) = -image[k - 1];
            trace += self->prior != NULL ? 2 * row[k] * self->prior[j * width + k] : 0;
        }
    }
    return trace;
}

/* The same a number at a time, since in a thin band each vector would wait on the last stores. */
LSM_INLINE double invert_thin(const lsm_banded *self, size_t width)
{
    double trace = 0;
    for (size_t j = self->size; j-- > 0;) {
        const double *column = self->factor + j * column_length(width);
        double *row = self->inverse + (2 * j + 1) * width, diagonal = column[0], beside = 0;
#pragma GCC unroll 8
        for (size_t i = width - 1; i > 0; i--) {
            double sum = 0;
#pragma GCC unroll 8
            for (size_t k = width - 1; k > 0; k--) {
                sum -= column[k] * row[2 * width * lsm_min(i, k) + (i > k ? i - k : k - i)];
            }
            row[i] = row[2 * width * i - i] = sum;
            diagonal -= column[i] * sum;
            beside += self->prior != NULL ? sum * self->prior[j * width + i] : 0;
        }
        row[0] = diagonal;
        trace += diagonal * (self->prior != NULL ? self->prior[j * width] : 1) + 2 * beside;
    }
    return trace;
}

LSM_INLINE double roughness(const lsm_banded *self, size_t width, const double *a)
{
    if (self->prior == NULL) {
        return lsm_dot(self->size, a, a);
    }
    double sum = 0;
    for (size_t j = 0; j < self->size; j++) {
        const double *column = self->prior + j * width;
        double below = 0;
        for (size_t k = 1; k < width; k++) {
            below += column[k] * a[j + k];
        }
        sum += (column[0] * a[j] + 2 * below) * a[j];
    }
    return fmax(0, sum);
}

LSM_INLINE void solve(lsm_banded *self, size_t width, bool thin)
{
    for (size_t j = self->size; j-- > 0;) {
        const double *own = self->factor + j * column_length(width) + width;
        self->mean[j] = own[SUMS];
        self->coefficients[j] = own[TARGET] - self->intercept * own[SUMS];
        substitute(self, width, j, self->coefficients);
        substitute(self, width, j, self->mean);
    }
    const double trace = (thin ? invert_thin(self, width) : invert(self, width)) +
                         roughness(self, width, self->mean) / self->precision;
    self->df = fmax(1, 1 + (double)self->size - trace / self->gamma);
    self->rss = fmax(LSM_RESOLUTION * self->squares,
                     self->penalised - roughness(self, width, self->coefficients) / self->gamma);
}

LSM_VECTORISED static void solve_any(lsm_banded *self)
{
    self->width == LSM_NARROW ? solve(self, LSM_NARROW, true)
    : self->width == THIN     ? solve(self, THIN, true)
                              : solve(self, self->width, false);
}

void lsm_banded_solve(lsm_banded *self)
{
    solve_any(self);
}

LSM_INLINE void divide(const lsm_banded *self, size_t width, size_t first, double *b)
{
    const size_t length = column_length(width);
    for (size_t j = first + 1; j < self->size; j++) {
        double sum = b[j];
        for (size_t k = lsm_min(width - 1, j); k > 0; k--) {
            sum -= self->factor[(j - k) * length + k] * b[j - k];
        }
        b[j] = sum;
    }
    for (size_t j = self->size; j-- > 0;) {
        substitute(self, width, j, b);
    }
}

LSM_VECTORISED static void divide_any(const lsm_banded *self, size_t first, double *b)
{
    self->width == LSM_NARROW ? divide(self, LSM_NARROW, first, b)
                              : divide(self, self->width, first, b);
}

void lsm_banded_divide(const lsm_banded *self, size_t first, double *b)
{
    divide_any(self, first, b);
}

double lsm_banded_roughness(const lsm_banded *self, const double *a)
{
    return self->width == LSM_NARROW ? roughness(self, LSM_NARROW, a)
                                     : roughness(self, self->width, a);
}

LSM_INLINE void combine(size_t count, const double *factors, const lsm_quad *v, lsm_quad *sum)
{
    lsm_quad even = {0}, odd = {0};
    for (size_t k = 0; k < count; k += 2) {
        even += factors[k] * v[k];
        odd += factors[k + 1] * v[k + 1];
    }
    *sum = even + odd;
}

/* Four rows of the inverse, from `row` on, times the entries of v from `from` up to `to`. */
LSM_INLINE void rows_times(const lsm_banded *self, size_t first, size_t row, size_t from, size_t to,
                           const lsm_quad *v, lsm_quad image[4])
{
    const double *entries = inverse_row(self, first + row) - row;
    image[0] = image[1] = image[2] = image[3] = (lsm_quad){0};
    for (size_t k = from; k < to; k++) {
        for (size_t r = 0; r < 4; r++) {
            image[r] += entries[r * (2 * self->width - 1) + k] * v[k];
        }
    }
}

/* The inverse is symmetric, so a block beside the diagonal stands also for its mirror image. */
LSM_INLINE void spread(const lsm_banded *self, const lsm_functionals *of, size_t count,
                       const lsm_quad *b, lsm_banded_moments *found)
{
    const lsm_quad *a = of->a;
    lsm_quad a_a = {0}, a_b = {0}, b_b = {0}, a_free, b_free = {0}, own[4], beside[4];

    for (size_t i = 0; i < count; i += 4) {
        rows_times(self, of->first, i, i, i + 4, a, own);
        rows_times(self, of->first, i, i + 4, count, a, beside);
        for (size_t r = 0; r < 4; r++) {
            a_a += a[i + r] * (own[r] + 2 * beside[r]);
        }
        if (b == NULL) {
            continue;
        }
        for (size_t r = 0; r < 4; r++) {
            a_b += b[i + r] * (own[r] + beside[r]);
        }
        rows_times(self, of->first, i, i, i + 4, b, own);
        rows_times(self, of->first, i, i + 4, count, b, beside);
        for (size_t r = 0; r < 4; r++) {
            a_b += a[i + r] * beside[r];
            b_b += b[i + r] * (own[r] + 2 * beside[r]);
        }
    }
    combine(count, self->mean + of->first, a, &a_free);
    a_free -= of->constant;
    found->mean[1] = (lsm_quad){0};
    if (b != NULL) {
        combine(count, self->mean + of->first, b, &b_free);
        combine(count, self->coefficients + of->first, b, &found->mean[1]);
    }
    const double share = 1 / self->precision;
    found->variance[0] = a_a + a_free * a_free * share;
    found->variance[1] = b_b + b_free * b_free * share;
    found->covariance = a_b + a_free * b_free * share;
}

LSM_VECTORISED static void moments(const lsm_banded *self, const lsm_functionals *of, bool whole,
                                   lsm_banded_moments *found)
{
    combine(of->count, self->coefficients + of->first, of->a, &found->mean[0]);
    found->mean[0] += of->constant * self->intercept;
    if (!whole) {
        found->mean[1] = found->variance[0] = found->variance[1] = found->covariance =
            (lsm_quad){0};
    } else if (of->b != NULL) {
        spread(self, of, of->count, of->b, found);
    } else if (of->count == LSM_NARROW) {
        spread(self, of, LSM_NARROW, NULL, found);
    } else {
        spread(self, of, of->count, NULL, found);
    }
}

void lsm_banded_posterior(const lsm_banded *self, const lsm_functionals *of, bool whole,
                          lsm_banded_moments *found)
{
    moments(self, of, whole, found);
}
