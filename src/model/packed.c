#include "model/packed.h"

#include <endian.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

static const char DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/* Byte i of the little-endian doubles is byte i ^ SWAP of this machine's. */
enum { SWAP = BYTE_ORDER == LITTLE_ENDIAN ? 0 : sizeof(double) - 1 };

/* Three bytes make four digits, and the last four are filled up with '='. */
static size_t length_of(size_t count)
{
    return 4 * lsm_pieces(count * sizeof(double), 3);
}

static size_t padding_of(size_t count)
{
    return length_of(count) / 4 * 3 - count * sizeof(double);
}

json_t *lsm_packed_json(size_t count, const double *values)
{
    const unsigned char *bytes = (const unsigned char *)values;
    const size_t size = count * sizeof *values, length = length_of(count);
    char *text = malloc(length + 1), *end = text;

    if (text == NULL) {
        return NULL;
    }
    for (size_t i = 0; i < size; i += 3, end += 4) {
        const uint32_t bits = (uint32_t)bytes[i ^ SWAP] << 16 |
                              (i + 1 < size ? (uint32_t)bytes[(i + 1) ^ SWAP] << 8 : 0) |
                              (i + 2 < size ? bytes[(i + 2) ^ SWAP] : 0);
        end[0] = DIGITS[bits >> 18];
        end[1] = DIGITS[bits >> 12 & 63];
        end[2] = DIGITS[bits >> 6 & 63];
        end[3] = DIGITS[bits & 63];
    }
    memset(end - padding_of(count), '=', padding_of(count));
    json_t *json = json_stringn_nocheck(text, length);
    free(text);
    return json;
}

static size_t count_of(const json_t *json)
{
    return json_is_string(json) ? json_string_length(json) / 4 * 3 / sizeof(double)
                                : json_array_size(json);
}

/* `text` has the length that so many numbers take. */
static bool decode(const char *text, size_t count, double *values)
{
    const size_t size = count * sizeof *values, digits = length_of(count) - padding_of(count);
    const unsigned char *next = (const unsigned char *)text;
    unsigned char *bytes = (unsigned char *)values, meaning[256];
    uint32_t seen = 0;

    memset(meaning, 64, sizeof meaning);
    for (unsigned char k = 0; k < 64; k++) {
        meaning[(unsigned char)DIGITS[k]] = k;
    }
    for (size_t i = 0; i < size; i += 3, next += 4) {
        const uint32_t a = meaning[next[0]], b = meaning[next[1]];
        const uint32_t c = i + 1 < size ? meaning[next[2]] : 0;
        const uint32_t d = i + 2 < size ? meaning[next[3]] : 0;
        seen |= a | b | c | d;
        bytes[i ^ SWAP] = (unsigned char)(a << 2 | b >> 4);
        if (i + 1 < size) {
            bytes[(i + 1) ^ SWAP] = (unsigned char)(b << 4 | c >> 2);
        }
        if (i + 2 < size) {
            bytes[(i + 2) ^ SWAP] = (unsigned char)(c << 6 | d);
        }
    }
    return seen < 64 && strspn(text + digits, "=") == padding_of(count);
}

static bool read_numbers(const json_t *json, size_t count, double *values)
{
    if (!json_is_string(json)) {
        return lsm_json_read_numbers(json, count, values);
    }
    bool valid = json_string_length(json) == length_of(count) &&
                 decode(json_string_value(json), count, values);
    for (size_t i = 0; valid && i < count; i++) {
        valid = isfinite(values[i]);
    }
    return valid;
}

lissom_status lsm_packed_read(const lsm_job *job, const json_t *json, const char *part,
                              lsm_list *list)
{
    const size_t width = list->size / sizeof(double), count = count_of(json) / width;
    if (lsm_list_extend(list, count) == NULL) {
        return lsm_fail_memory(job->error);
    }
    return read_numbers(json, count * width, list->items) ? LISSOM_OK : lsm_json_damaged(job, part);
}
