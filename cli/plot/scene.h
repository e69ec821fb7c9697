/* What a plot shows: the fitted rows, the model on slices or on a grid, and captions. */
#ifndef LISSOM_CLI_PLOT_SCENE_H
#define LISSOM_CLI_PLOT_SCENE_H

#include "dataset.h"
#include "plot/axis.h"

typedef struct scene {
    const lissom_model *model;
    size_t inputs;
    range extent[LISSOM_MAX_INPUTS];

    size_t rows;     /* 0 when there is no data */
    bool is_thinned; /* the rows are a sample of a spooled table */
    size_t rows_used;
    bool *used; /* whether each row took part in the fit */
    size_t rows_aside;
    bool *kept, *aside; /* the used rows, split by whether a robust fit set them aside */
    const double *input[LISSOM_MAX_INPUTS];
    const double *response, *truth; /* each may be NULL, and both are for a slope */

    /* Slices: `steps` rows for each input in turn, the others held still. A grid: steps * steps. */
    size_t steps;
    lissom_result *curve;
    bool is_slope;

    /* For the slices of an additive model; each may be NULL. */
    lissom_result *residuals;
    double *partial;       /* room for a value a row */
    double *lower, *upper; /* each term's own band, laid around its slice */

    char *caption;
    char *quantity; /* what the curve is: "y", or "slope of y along x" */
    char band[64];  /* "95% simultaneous band"; empty for none */
} scene;

typedef struct scene_request {
    const dataset *data; /* may be NULL */
    size_t group;        /* whose rows are shown, if the data have groups */
    size_t grid_steps;   /* 0 for slices; a grid needs two inputs */
    bool is_small;       /* one of many, for which fewer points will do */
} scene_request;

/* Free the scene whatever the status. */
lissom_status scene_create(scene *self, const lissom_model *model, const scene_request *asked,
                           const lissom_options *options, lissom_error *error);
void scene_free(scene *self);

#endif
