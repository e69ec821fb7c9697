/*
 * Quicksort and quickselect on a partition without branches, which on noisy data is several times
 * as fast as GSL's routines. A run of bad pivots hands the rest to its heap sort.
 */
#include "base/index.h"
#include "base/vector.h"

#include <gsl/gsl_sort_double.h>

enum { FEW = 12, MOST_DEPTH = 64 };

static double lesser(double a, double b)
{
    return a < b ? a : b;
}

static double greater(double a, double b)
{
    return a < b ? b : a;
}

/* Insertion that carries each value all the way, so that no branch depends on the data. */
static void sort_few(size_t count, double *x)
{
    for (size_t i = 1; i < count; i++) {
        const double value = x[i];
        x[i] = greater(x[i - 1], value);
        for (size_t k = i - 1; k > 0; k--) {
            x[k] = greater(x[k - 1], lesser(x[k], value));
        }
        x[0] = lesser(x[0], value);
    }
}

/* Move the values below `bound` to the front, and count them. */
static size_t partition(size_t count, double *x, double bound)
{
    size_t below = 0;
    for (size_t i = 0; i < count; i++) {
        const double value = x[i];
        x[i] = x[below];
        x[below] = value;
        below += value < bound;
    }
    return below;
}

/* Put the places from `from` up to `to` as a whole sort would leave them. */
static void order(size_t count, double *x, const double *from, const double *to, int depth)
{
    for (; count > FEW && depth < MOST_DEPTH && x < to && x + count > from; depth++) {
        const double a = x[count / 4], b = x[count / 2], c = x[count - 1 - count / 4];
        const double pivot = greater(lesser(a, b), lesser(greater(a, b), c));
        size_t below = partition(count, x, pivot);
        if (below > 0) {
            order(below, x, from, to, depth + 1);
        } else {
            /* The pivot is the least, and its ties are then in place. */
            below = partition(count, x, nextafter(pivot, INFINITY));
        }
        x += below;
        count -= below;
    }
    if (x < to && x + count > from) {
        count > FEW ? gsl_sort(x, 1, count) : sort_few(count, x);
    }
}

void lsm_sort(size_t count, double *x)
{
    if (count > 1) {
        order(count, x, x, x + count, 0);
    }
}

double lsm_select(size_t count, double *x, size_t rank)
{
    order(count, x, x + rank, x + rank + 1, 0);
    return x[rank];
}

double lsm_median(size_t count, double *x)
{
    if (count == 0) {
        return 0;
    }
    const double *low = x + (count - 1) / 2, *high = x + count / 2;
    order(count, x, low, high + 1, 0);
    return low == high ? *low : (*low + *high) / 2;
}

void lsm_rough_order(size_t count, double *x)
{
    typedef union {
        double value;
        uint64_t bits;
    } key;
    uint64_t places = 1;

    while (places < count) {
        places = 2 * places + 1;
    }
    for (size_t i = 0; i < count; i++) {
        /* Every key is a normal number, so that no processor takes two of them for the same. */
        const key own = {x[i] > 1e-300 && x[i] < 1e300 ? x[i] : 1e-300};
        x[i] = (key){.bits = (own.bits & ~places) | i}.value;
    }
    lsm_sort(count, x);
    for (size_t i = 0; i < count; i++) {
        x[i] = (double)(int64_t)((key){x[i]}.bits & places);
    }
}

bool lsm_may_repeat(size_t count, const double *x, size_t times)
{
    enum { BITS = 8 };
    size_t alike[1 << BITS] = {0};
    for (size_t i = 0; i < count; i++) {
        if (++alike[lsm_hash(1, &(double){x[i] + 0.0}, 1) >> (64 - BITS)] > times) {
            return true;
        }
    }
    return false;
}
