#include "model/document.h"

#include "model/json.h"
#include "model/json_reader.h"

#include <endian.h>
#include <lissom/model.h>
#include <stdint.h>
#include <string.h>
#include <zlib.h>

static const char FORMAT_NAME[] = "lissom-model";
enum { FORMAT_VERSION = 2, CHECKSUM_SIZE = sizeof "01234567" };

/* Carry a CRC-32 over a letter and a little-endian double. Zero has no sign. */
static uint32_t digest_mark(uint32_t crc, char letter, double number)
{
    unsigned char bytes[1 + sizeof number] = {(unsigned char)letter};
    uint64_t bits = 0;
    if (number != 0) {
        memcpy(&bits, &number, sizeof bits);
    }
    bits = htole64(bits);
    memcpy(bytes + 1, &bits, sizeof bits);
    return (uint32_t)crc32_z(crc, bytes, sizeof bytes);
}

static uint32_t digest_text(uint32_t crc, const char *text)
{
    const size_t length = strlen(text);
    return (uint32_t)crc32_z(digest_mark(crc, 's', (double)length), (const Bytef *)text, length);
}

/* Over values, not bytes: spacing, the order of keys and the spelling of numbers do not count. */
static uint32_t digest(uint32_t crc, json_t *json)
{
    if (json_is_number(json)) {
        return digest_mark(crc, 'n', json_number_value(json));
    }
    if (json_is_string(json)) {
        return digest_text(crc, json_string_value(json));
    }
    if (json_is_array(json)) {
        const size_t count = json_array_size(json);
        crc = digest_mark(crc, 'a', (double)count);
        for (size_t i = 0; i < count; i++) {
            crc = digest(crc, json_array_get(json, i));
        }
        return crc;
    }
    if (json_is_object(json)) {
        uint32_t sum = 0;
        for (void *at = json_object_iter(json); at != NULL; at = json_object_iter_next(json, at)) {
            sum += digest(digest_text(0, json_object_iter_key(at)), json_object_iter_value(at));
        }
        return digest_mark(crc, 'o', sum);
    }
    return digest_mark(crc, json_is_null(json) ? 'z' : 'b', json_is_true(json));
}

static void write_checksum(json_t *root, char checksum[CHECKSUM_SIZE])
{
    snprintf(checksum, CHECKSUM_SIZE, "%08x", digest(0, root));
}

static lissom_status check_size(const lsm_job *job, size_t length)
{
    return length <= LISSOM_MAX_MODEL_BYTES
               ? LISSOM_OK
               : lsm_fail(job->error, LISSOM_ERROR_MODEL,
                          "the model is larger than the limit of %d MiB",
                          LISSOM_MAX_MODEL_BYTES >> 20);
}

lissom_status lsm_document_write(const lsm_job *job, json_t *body, char **text)
{
    lissom_status status = LISSOM_OK;
    json_t *root = json_pack("{ss si}", "format", FORMAT_NAME, "version", FORMAT_VERSION);
    char checksum[CHECKSUM_SIZE];

    if (json_object_update_new(root, body) != 0) {
        json_decref(root);
        root = NULL;
    }
    write_checksum(root, checksum);
    root = lsm_json_set(root, "checksum", json_string(checksum));
    LSM_TRY(lsm_json_write(job, root, JSON_COMPACT, text));
    status = check_size(job, strlen(*text));
out:
    return lsm_text_deliver(text, status);
}

static lissom_status check_version(const lsm_job *job, const json_t *root)
{
    const char *format = json_string_value(json_object_get(root, "format"));
    const json_int_t version = json_integer_value(json_object_get(root, "version"));

    if (format == NULL || strcmp(format, FORMAT_NAME) != 0 || version < 1) {
        return lsm_fail(job->error, LISSOM_ERROR_MODEL, "this is not a Lissom model");
    }
    if (version > FORMAT_VERSION) {
        return lsm_fail(job->error, LISSOM_ERROR_MODEL,
                        "the model has format version %" JSON_INTEGER_FORMAT
                        ", and this release reads up to %d: upgrade Lissom",
                        version, FORMAT_VERSION);
    }
    return LISSOM_OK;
}

/* Takes the checksum out of the object, since it covers all but itself. */
static lissom_status check_checksum(const lsm_job *job, json_t *root)
{
    json_t *stated = json_incref(json_object_get(root, "checksum"));
    char found[CHECKSUM_SIZE];

    json_object_del(root, "checksum");
    write_checksum(root, found);
    const char *fault = !json_is_string(stated)                         ? "is missing"
                        : strcmp(json_string_value(stated), found) != 0 ? "does not match"
                                                                        : NULL;
    json_decref(stated);
    return fault == NULL
               ? LISSOM_OK
               : lsm_fail(job->error, LISSOM_ERROR_MODEL,
                          "the model was altered after it was saved: its checksum %s", fault);
}

lissom_status lsm_document_read(const lsm_job *job, const char *text, size_t length, json_t **body)
{
    lissom_status status = LISSOM_OK;

    *body = NULL;
    LSM_TRY(check_size(job, length));
    LSM_TRY(lsm_json_parse(job, text, length, body));
    LSM_TRY(check_version(job, *body));
    LSM_TRY(check_checksum(job, *body));
out:
    if (status != LISSOM_OK) {
        json_decref(*body);
        *body = NULL;
    }
    return status;
}
