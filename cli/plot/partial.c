#include "plot/partial.h"

#include <math.h>

/* The slice is read as it is drawn, so that a dot stands as far from the line as from the fit. */
void partial_values(const scene *shown, size_t input, const double *values, double *partial)
{
    const double *slice = lissom_result_find(shown->curve, "fit") + input * shown->steps;
    const double *fit = lissom_result_find(shown->residuals, "fit");
    const range extent = shown->extent[input];
    const double last = (double)(shown->steps - 1);
    for (size_t row = 0; row < shown->rows; row++) {
        const double share = (shown->input[input][row] - extent.low) / (extent.high - extent.low);
        const double place = last * fmin(fmax(share, 0), 1), step = fmin(floor(place), last - 1);
        const double *ends = slice + (size_t)step;
        partial[row] = values[row] - fit[row] + ends[0] + (place - step) * (ends[1] - ends[0]);
    }
}
