/* Pixels as the bytes of a PNG file. */
#ifndef LISSOM_CLI_PLOT_PNG_ENCODE_H
#define LISSOM_CLI_PLOT_PNG_ENCODE_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

typedef struct raster {
    uint32_t *pixels; /* 0x..RRGGBB, by rows from the top */
    size_t width, height;
    bool has_gradients;
} raster;

/* Needs libraries_open. False for want of memory. */
bool encode_png(const raster *image, size_t threads, FILE *file);

#endif
