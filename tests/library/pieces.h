/* Simulated rows, fitted by answering questions a piece at a time. */
#ifndef LISSOM_TESTS_PIECES_H
#define LISSOM_TESTS_PIECES_H

#include "support.h"

typedef struct pieces {
    const simulated *sample;
    unsigned seed; /* of the order of the pieces */
    size_t rounds, largest_answer;
} pieces;

/* Add rows `first` up to `end`. */
lissom_status pieces_add(const simulated *sample, size_t first, size_t end, lissom_tally *tally,
                         lissom_error *error);

/* The same, by way of a tally of their own and its bytes. */
lissom_status pieces_merge(pieces *self, size_t first, size_t end, const void *question,
                           size_t size, lissom_tally *answer, lissom_error *error);

/* A lissom_ask. Its pieces are uneven, one is empty, and some are added and others merged. */
lissom_status pieces_answer(void *context, const void *question, size_t size, lissom_tally *answer,
                            lissom_error *error);

lissom_status pieces_fit(pieces *self, lissom_ask ask, const lissom_options *options,
                         lissom_model **model, lissom_error *error);

#endif
