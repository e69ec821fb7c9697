/* Everything that a call writes: the files asked for, the summary, and the terminal's plot. */
#ifndef LISSOM_CLI_REPORT_H
#define LISSOM_CLI_REPORT_H

#include "dataset.h"
#include "output.h"
#include "plot/plot.h"

/* What there is to report. */
typedef struct findings {
    const lissom_model *model;
    const dataset *fitted; /* NULL for a saved model */
    const dataset *at;     /* NULL for a grid */
} findings;

typedef enum product {
    PRODUCT_CURVE,
    PRODUCT_TERMS,
    PRODUCT_RESIDUALS,
    PRODUCT_MODEL,
    PRODUCT_PLOT,
    PRODUCT_COUNT
} product;

typedef struct report {
    const arguments *call;
    output outputs[PRODUCT_COUNT];
    output summary;
    plotter plot;
    bool plot_is_unasked;
} report;

/* Settle and check every destination, before any long work. Free the report whatever the status. */
lissom_status report_plan(report *self, const arguments *call, lissom_error *error);

/* The rest of the plan, as soon as the number of inputs, and the kind of model, are known. */
lissom_status report_plan_inputs(report *self, size_t inputs, bool additive, bool grouped,
                                 lissom_error *error);

/* No file appears or changes unless all of the report succeeds. */
lissom_status report_write(report *self, const findings *found, lissom_error *error);
void report_free(report *self);

#endif
