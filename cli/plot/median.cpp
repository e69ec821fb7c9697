#include "plot/median.h"

#include <algorithm>

double median_in_place(double *values, size_t count)
{
    double *const middle = values + count / 2;
    std::nth_element(values, middle, values + count);
    return count % 2 == 1 ? *middle : *std::max_element(values, middle) / 2 + *middle / 2;
}
