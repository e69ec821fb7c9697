/* A model of two inputs as values on a square grid, and how far the data reach on it. */
#ifndef LISSOM_CLI_PLOT_FIELD_H
#define LISSOM_CLI_PLOT_FIELD_H

#include "plot/page.h"
#include "plot/scene.h"

/* A place in the data's bounding box, from 0 to 1 along each input. */
typedef struct place {
    double u, v;
} place;

/* Each array has steps * steps nodes, the first input fastest. */
typedef struct field {
    size_t steps;
    const double *fit;
    double *reach;    /* half the band's width; NULL without a band */
    double *presence; /* 1 among the data, falling to 0 away from them; 0 where there is no fit */
    char *subtitle;   /* the caption, and the rule behind `presence` if it fades anything */
    char reach_name[96];

    size_t dots, *dot_rows; /* the rows that are drawn */
    char dots_name[64];
} field;

/* From a scene that holds a grid. Free the field whatever the status. */
lissom_status field_create(field *self, const scene *shown, size_t most_dots, lissom_error *error);
void field_free(field *self);

/* Between the nodes, bilinearly. */
double field_at(const field *self, const double *values, place where);

/* The range of the values where the data are present. */
range field_range(const field *self, const double *values);

place field_place(const scene *shown, size_t row);

#endif
