/*
 * libpng, which gnuplot uses, tries five filters on each row and compresses by zlib: 70 ms for a
 * page. Here one filter serves all rows, and ISA-L compresses strips of them side by side in 2 ms.
 * Each strip ends on a whole byte and refers to no other, so together they are one zlib stream.
 */
#include "plot/png/encode.h"

#include "base/job.h"
#include "base/vector.h"
#include "plot/png/libraries.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum { STRIP_ROWS = 48, FILTER_NONE = 0, FILTER_UP = 2, BITS = 8, TRUE_COLOUR = 2 };

typedef struct strip {
    uint8_t *bytes; /* NULL if it failed */
    size_t length;
    size_t plain_length;
    uint32_t plain_sum; /* Adler's */
} strip;

typedef struct encoding {
    const raster *image;
    strip *strips;
} encoding;

typedef struct compressor {
    struct isal_zstream stream;
    uint8_t tables[ISAL_DEF_LVL2_DEFAULT];
    uint8_t rows[];
} compressor;

static void put_number(uint8_t *place, size_t number)
{
    const uint32_t ordered = htobe32((uint32_t)number);
    memcpy(place, &ordered, sizeof ordered);
}

static void write_chunk(FILE *file, const char *type, const uint8_t *data, size_t length)
{
    uint8_t head[8], check[4];
    put_number(head, length);
    memcpy(head + 4, type, 4);
    put_number(check, crc32_z(crc32_z(0, head + 4, 4), data, length));
    fwrite(head, 1, sizeof head, file);
    fwrite(data, 1, length, file);
    fwrite(check, 1, sizeof check, file);
}

/* Flat colours pack best as they are, and gradients as differences from the row above. */
LSM_VECTORISED static void filter_row(const raster *image, size_t row, uint8_t *restrict bytes)
{
    const size_t width = image->width;
    const bool differs = image->has_gradients && row > 0;
    const uint32_t *pixels = image->pixels + row * width, *above = pixels - (differs ? width : 0);
    const uint32_t mask = differs ? UINT32_MAX : 0;
    *bytes++ = differs ? FILTER_UP : FILTER_NONE;
    for (size_t i = 0; i < width; i++) {
        const uint32_t own = pixels[i], other = above[i] & mask;
        bytes[3 * i] = (uint8_t)((own >> 16U) - (other >> 16U));
        bytes[3 * i + 1] = (uint8_t)((own >> 8U) - (other >> 8U));
        bytes[3 * i + 2] = (uint8_t)(own - other);
    }
}

static void compress_strip(void *context, size_t index)
{
    const raster *image = ((const encoding *)context)->image;
    const size_t first = index * STRIP_ROWS, rows = lsm_min(STRIP_ROWS, image->height - first);
    const size_t row_bytes = 1 + 3 * image->width, plain = rows * row_bytes;
    const size_t room = compressBound(plain);
    compressor *self = malloc(sizeof *self + plain + room);
    if (!self) {
        return;
    }
    for (size_t k = 0; k < rows; k++) {
        filter_row(image, first + k, self->rows + k * row_bytes);
    }
    struct isal_zstream *stream = &self->stream;
    uint8_t *packed = self->rows + plain;
    memset(stream, 0, sizeof *stream); /* ISA-L reads a field that it does not set. */
    libraries.isal_deflate_stateless_init(stream);
    stream->level = 2;
    stream->level_buf = self->tables;
    stream->level_buf_size = sizeof self->tables;
    stream->end_of_stream = first + rows == image->height;
    stream->flush = stream->end_of_stream ? NO_FLUSH : FULL_FLUSH;
    stream->next_in = self->rows;
    stream->avail_in = (uint32_t)plain;
    stream->next_out = packed;
    stream->avail_out = (uint32_t)room;
    if (libraries.isal_deflate_stateless(stream) == COMP_OK) {
        strip *own = &((encoding *)context)->strips[index];
        *own = (strip){malloc(stream->total_out), stream->total_out, plain,
                       libraries.isal_adler32(1, self->rows, plain)};
        if (own->bytes) {
            memcpy(own->bytes, packed, own->length);
        }
    }
    free(self);
}

bool encode_png(const raster *image, size_t threads, FILE *file)
{
    const size_t count = lsm_pieces(image->height, STRIP_ROWS);
    encoding self = {image, calloc(count, sizeof(strip))};
    if (!self.strips) {
        return false;
    }
    lsm_parallel_for(threads ? threads : lsm_parallel_cores(), count, compress_strip, &self);

    uint8_t header[13] = {[8] = BITS, TRUE_COLOUR}, end[4];
    put_number(header, image->width);
    put_number(header + 4, image->height);
    fputs("\x89PNG\r\n\x1a\n", file);
    write_chunk(file, "IHDR", header, sizeof header);
    write_chunk(file, "IDAT", (const uint8_t[]){0x78, 0x01}, 2); /* the start of a zlib stream */
    bool whole = true;
    uLong sum = 1;
    for (strip *own = self.strips; own < self.strips + count; own++) {
        whole = whole && own->bytes;
        if (whole) {
            write_chunk(file, "IDAT", own->bytes, own->length);
            sum = adler32_combine(sum, own->plain_sum, (z_off_t)own->plain_length);
        }
        free(own->bytes);
    }
    put_number(end, sum);
    write_chunk(file, "IDAT", end, sizeof end);
    write_chunk(file, "IEND", end, 0);
    free(self.strips);
    return whole;
}
