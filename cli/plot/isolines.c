/*
 * Each cell of the grid is two triangles, within which the values are linear. An edge is named by
 * its first node and its direction. A line is followed from edge to edge with the higher values on
 * its left, so each edge that it crosses leads to at most one other.
 */
#include "plot/isolines.h"

#include "failure.h"

#include <math.h>
#include <stdlib.h>

enum { ACROSS, UP, DIAGONAL, DIRECTIONS };

typedef struct edge {
    unsigned next;
    bool leads_on, is_led_to;
} edge;

typedef struct search {
    const field *grid;
    const double *values;
    double level;
    edge *edges;
} search;

/* Corners run anticlockwise, and side k follows corner k. Returns whether the level crosses. */
static bool link_triangle(const search *self, const size_t corner[3], const size_t side[3])
{
    size_t in = 0, out = 0;
    for (size_t k = 0; k < 3; k++) {
        const double own = self->values[corner[k]], next = self->values[corner[(k + 1) % 3]];
        if (!isfinite(own) || self->grid->presence[corner[k]] < 0.5) {
            return false;
        }
        in = own >= self->level && next < self->level ? side[k] : in;
        out = own < self->level && next >= self->level ? side[k] : out;
    }
    if (in != out) {
        self->edges[in].next = (unsigned)out;
        self->edges[in].leads_on = self->edges[out].is_led_to = true;
    }
    return in != out;
}

static size_t link_cell(const search *self, size_t node)
{
    const size_t above = node + self->grid->steps, own = DIRECTIONS * node;
    const int low = (self->values[node] < self->level) + (self->values[node + 1] < self->level) +
                    (self->values[above] < self->level) + (self->values[above + 1] < self->level);
    if (low == 0 || low == 4) {
        return 0;
    }
    return (size_t)link_triangle(self, (size_t[]){node, node + 1, above + 1},
                                 (size_t[]){own + ACROSS, own + DIRECTIONS + UP, own + DIAGONAL}) +
           link_triangle(self, (size_t[]){node, above + 1, above},
                         (size_t[]){own + DIAGONAL, DIRECTIONS * above + ACROSS, own + UP});
}

static place crossing(const search *self, size_t at)
{
    const size_t steps = self->grid->steps, node = at / DIRECTIONS, row = node / steps;
    const size_t across = at % DIRECTIONS != UP, up = at % DIRECTIONS != ACROSS;
    const double first = self->values[node], second = self->values[node + across + up * steps];
    const double share = (self->level - first) / (second - first), last = (double)(steps - 1);
    return (place){((double)(node % steps) + share * (double)across) / last,
                   ((double)row + share * (double)up) / last};
}

static void follow(const search *self, size_t at, isolines *found)
{
    found->places[found->count++] = crossing(self, at);
    while (self->edges[at].leads_on) {
        self->edges[at].leads_on = false;
        at = self->edges[at].next;
        found->places[found->count++] = crossing(self, at);
    }
    found->places[found->count++] = (place){NAN, NAN};
}

lissom_status isolines_find(const field *grid, const double *values, double level, isolines *found,
                            lissom_error *error)
{
    const size_t steps = grid->steps, edges = DIRECTIONS * steps * steps;
    const search self = {grid, values, level, calloc(edges, sizeof(edge))};
    *found = (isolines){0};
    if (!self.edges) {
        return FAIL_MEMORY(error);
    }
    size_t links = 0;
    for (size_t row = 0; row + 1 < steps; row++) {
        for (size_t column = 0; column + 1 < steps; column++) {
            links += link_cell(&self, row * steps + column);
        }
    }
    found->places = calloc(3 * links + 1, sizeof(place));
    /* The lines that have a start come first. What is then left is loops. */
    for (int loops = 0; found->places && loops < 2; loops++) {
        for (size_t at = 0; at < edges; at++) {
            if (self.edges[at].leads_on && (loops || !self.edges[at].is_led_to)) {
                follow(&self, at, found);
            }
        }
    }
    free(self.edges);
    return found->places ? LISSOM_OK : FAIL_MEMORY(error);
}
