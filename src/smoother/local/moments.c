#include "smoother/local/moments.h"

#include "base/vector.h"

/* A pivot below this share of its diagonal entry is mostly rounding. */
static const double PIVOT_FLOOR = 1e-11;

/* The square of an offset that is no more than the rounding of x. */
static const double SAME_PLACE = 1e-24;

size_t lsm_monomials_up_to(size_t inputs, size_t degree)
{
    double count = 1;
    for (size_t k = 1; k <= degree; k++) {
        count = count * (double)(inputs + k) / (double)k;
    }
    return count < 1e9 ? (size_t)count : 1000000000;
}

lissom_status lsm_monomials_list(const lsm_job *job, lsm_pool *pool, size_t inputs, size_t degree,
                                 size_t spare, lsm_monomials *self)
{
    lissom_status status = LISSOM_OK;
    const size_t top = 2 * degree + spare, count = lsm_monomials_up_to(inputs, top);
    const size_t terms = lsm_monomials_up_to(inputs, degree);
    const size_t parents = top > 0 ? lsm_monomials_up_to(inputs, top - 1) : 0;

    *self = (lsm_monomials){.inputs = inputs,
                            .degree = degree,
                            .terms = terms,
                            .products = lsm_monomials_up_to(inputs, 2 * degree),
                            .count = count};
    self->parent = LSM_NEW(pool, size_t, count);
    self->input = LSM_NEW(pool, size_t, count);
    self->order = LSM_NEW(pool, size_t, count);
    self->times = LSM_NEW(pool, size_t, (parents * inputs));
    self->product = LSM_NEW(pool, size_t, (terms * terms));
    LSM_TRY(lsm_pool_check(pool, job));

    /* A monomial is made from its inputs in rising order, so that each is made once. */
    for (size_t k = 0, made = 1; k < parents; k++) {
        for (size_t j = self->input[k]; j < inputs; j++, made++) {
            self->parent[made] = k;
            self->input[made] = j;
            self->order[made] = self->order[k] + 1;
            self->times[k * inputs + j] = made;
        }
    }
    for (size_t k = 1; k < parents; k++) {
        for (size_t j = 0; j < self->input[k]; j++) {
            const size_t sibling = self->times[self->parent[k] * inputs + j];
            self->times[k * inputs + j] = self->times[sibling * inputs + self->input[k]];
        }
    }
    for (size_t a = 0; a < terms; a++) {
        size_t *row = self->product + a * terms;
        row[0] = a;
        for (size_t b = 1; b < terms; b++) {
            row[b] = self->times[row[self->parent[b]] * inputs + self->input[b]];
        }
    }
out:
    return status;
}

lsm_moments lsm_moments_new(lsm_pool *pool, const lsm_monomials *basis)
{
    double *design = LSM_NEW(pool, double, basis->count);
    return (lsm_moments){.design = design, .response = LSM_NEW(pool, double, basis->count)};
}

lsm_local_system lsm_local_system_new(lsm_pool *pool, const lsm_monomials *basis)
{
    lsm_local_system self = {.factor = LSM_NEW(pool, double, (basis->terms * basis->terms))};
    self.inverse = LSM_NEW(pool, double, basis->terms);
    self.weights = LSM_NEW(pool, double, basis->terms);
    return self;
}

/* b = L'^-1 D^-1 b */
LSM_INLINE void substitute_back(size_t terms, const lsm_local_system *self, double *b)
{
    for (size_t k = terms; k-- > 0;) {
        double sum = b[k] * self->inverse[k];
        for (size_t i = k + 1; i < terms; i++) {
            sum -= self->factor[i * terms + k] * b[i];
        }
        b[k] = sum;
    }
}

LSM_INLINE void solve(const lsm_monomials *basis, size_t terms, const lsm_moments *moments,
                      lsm_local_system *self)
{
    double *z = self->weights, leverage = 0, noise = moments->noise;

    self->deficient = false;
    self->estimable = true;
    self->error = 0;
#pragma GCC unroll 4
    for (size_t k = 0; k < terms; k++) {
        const size_t *product = basis->product + k * terms;
        const double diagonal = moments->design[product[k]];
        double *row = self->factor + k * terms, pivot = diagonal, rest = k == 0;
        for (size_t b = 0; b < k; b++) {
            double sum = moments->design[product[b]];
            for (size_t c = 0; c < b; c++) {
                sum -= row[c] * self->factor[b * terms + c];
            }
            row[b] = sum;
        }
        for (size_t b = 0; b < k; b++) {
            pivot -= row[b] * row[b] * self->inverse[b];
            row[b] *= self->inverse[b];
            rest -= row[b] * z[b];
        }
        z[k] = rest;
        noise *= k > 0 && basis->order[k] > basis->order[k - 1] ? lsm_square(moments->radius) : 1;
        const double least = PIVOT_FLOOR * fabs(diagonal) + noise + 1e-290;
        if (fabs(pivot) > least) {
            self->inverse[k] = 1 / pivot;
            leverage += rest * rest * fabs(self->inverse[k]);
            self->error += noise * fabs(self->inverse[k]);
        } else {
            /* `rest` is the value at the centre of a polynomial that vanishes on the points. */
            self->inverse[k] = 0;
            self->deficient = true;
            self->estimable = self->estimable && rest * rest <= 100 * least * leverage + SAME_PLACE;
            self->error += noise > 0;
        }
    }
    substitute_back(terms, self, z);
}

/* Constant sizes let the compiler unroll the usual cases. */
LSM_VECTORISED static void solve_any(const lsm_monomials *basis, const lsm_moments *moments,
                                     lsm_local_system *self)
{
    const size_t terms = basis->terms;
    terms == 2   ? solve(basis, 2, moments, self)
    : terms == 3 ? solve(basis, 3, moments, self)
    : terms == 4 ? solve(basis, 4, moments, self)
                 : solve(basis, terms, moments, self);
}

void lsm_local_solve(const lsm_monomials *basis, const lsm_moments *moments, lsm_local_system *self)
{
    solve_any(basis, moments, self);
}

void lsm_local_divide(const lsm_monomials *basis, const lsm_local_system *self, double *b)
{
    for (size_t k = 1; k < basis->terms; k++) {
        b[k] -= lsm_dot(k, self->factor + k * basis->terms, b);
    }
    substitute_back(basis->terms, self, b);
}
