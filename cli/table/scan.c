#include "table/scan.h"

#include "base/parallel.h"

#include <pthread.h>

typedef struct scan {
    const selection *chosen;
    piece_sink sink;
    void *context;

    pthread_mutex_t reading; /* guards the next five */
    source *input;
    size_t taken;
    bool stopped;
    lissom_progress *counted;
    size_t bytes_counted;

    pthread_mutex_t handing_over; /* guards the rest */
    pthread_cond_t turn_passed;
    size_t turn;
    size_t line;
    size_t total_line; /* of the last row so far, if it is labelled as a total; else 0 */
    lissom_status status;
    lissom_error *error;
} scan;

/* Move the next whole records from the source into `text`. */
static lissom_status cut_piece(source *input, char separator, buffer *text, lissom_error *error)
{
    span rest;
    for (size_t size = PIECE_BYTES;; size = input->text.size + PIECE_BYTES) {
        lissom_status status = source_fill(input, size, error);
        if (status != LISSOM_OK) {
            return status;
        }
        span all = buffer_span(&input->text);
        rest =
            (span){source_ended(input) ? all.end : record_last_boundary(all, separator), all.end};
        if (rest.start > all.start || source_ended(input)) {
            break;
        }
        if (span_size(all) > MAX_RECORD_BYTES + 1) {
            rest.start = all.end; /* The parser refuses the record, and knows its line. */
            break;
        }
    }
    /* The buffers change places, so that only the unfinished record is copied. */
    buffer spare = *text;
    spare.size = 0;
    if (!buffer_append(&spare, rest)) {
        return TABLE_NO_MEMORY(error, input->name);
    }
    *text = input->text;
    text->size -= span_size(rest);
    input->text = spare;
    return LISSOM_OK;
}

static lissom_status deliver(scan *self, piece *parsed, lissom_status status)
{
    const char *file = self->input->name;
    if (status == LISSOM_OK) {
        status = piece_number_labels(parsed, self->chosen);
    }
    if (status == LISSOM_ERROR_DATA) {
        bool is_first_row = self->turn == 0 && parsed->rows == 0;
        return TABLE_BAD_DATA(self->error, file, self->line + parsed->lines, "%s%s", parsed->fault,
                              is_first_row ? "; if the table starts lower, give --skip" : "");
    }
    if (status != LISSOM_OK || !self->sink(self->context, parsed, self->line)) {
        return TABLE_NO_MEMORY(self->error, file);
    }
    if (parsed->rows > 0) {
        self->total_line = parsed->ends_in_total
                               ? self->line + line_map_find(&parsed->row_lines, parsed->rows - 1)
                               : 0;
    }
    self->line += parsed->lines;
    return LISSOM_OK;
}

/* The place in the file, which a pipe does not have. */
static void count_bytes(scan *self)
{
    const z_off_t offset = self->counted != NULL ? gzoffset(self->input->file) : 0;
    const size_t bytes = offset > 0 ? (size_t)offset : 0;
    lissom_progress_advance(self->counted, bytes - self->bytes_counted);
    self->bytes_counted = bytes;
}

/* Cut, parse and hand over one piece. False when there is no more to do. */
static bool scan_piece(scan *self, piece *current)
{
    lissom_error read_error;
    pthread_mutex_lock(&self->reading);
    if (self->stopped) {
        pthread_mutex_unlock(&self->reading);
        return false;
    }
    size_t ticket = self->taken++;
    lissom_status read_status =
        cut_piece(self->input, self->chosen->layout->separator, &current->text, &read_error);
    self->stopped = read_status != LISSOM_OK || source_ended(self->input);
    count_bytes(self);
    pthread_mutex_unlock(&self->reading);

    lissom_status status =
        read_status == LISSOM_OK ? piece_parse(current, self->chosen) : read_status;

    pthread_mutex_lock(&self->handing_over);
    while (self->turn != ticket) {
        pthread_cond_wait(&self->turn_passed, &self->handing_over);
    }
    if (self->status == LISSOM_OK && read_status == LISSOM_OK) {
        self->status = deliver(self, current, status);
    } else if (self->status == LISSOM_OK) {
        self->status = read_status;
        if (self->error != NULL) {
            *self->error = read_error;
        }
    }
    bool goes_on = self->status == LISSOM_OK;
    self->turn++;
    pthread_cond_broadcast(&self->turn_passed);
    pthread_mutex_unlock(&self->handing_over);
    return goes_on;
}

static void scan_pieces(void *context, size_t thread)
{
    (void)thread;
    piece current = {0};
    while (scan_piece(context, &current)) {
    }
    piece_free(&current);
}

lissom_status scan_rows(source *input, const selection *chosen, size_t threads, piece_sink sink,
                        void *context, lissom_error *error)
{
    scan self = {.chosen = chosen,
                 .sink = sink,
                 .context = context,
                 .reading = PTHREAD_MUTEX_INITIALIZER,
                 .input = input,
                 .counted = lissom_progress_begin(input->progress, "reading", input->file_size),
                 .handing_over = PTHREAD_MUTEX_INITIALIZER,
                 .turn_passed = PTHREAD_COND_INITIALIZER,
                 .line = chosen->layout->first_line,
                 .error = error};
    if (source_ended(input)) {
        threads = 1;
    } else if (threads == 0) {
        threads = lsm_parallel_cores();
    }
    lsm_parallel_for(threads, threads, scan_pieces, &self);
    lissom_progress_end(self.counted);
    pthread_cond_destroy(&self.turn_passed);
    pthread_mutex_destroy(&self.handing_over);
    pthread_mutex_destroy(&self.reading);
    if (self.status == LISSOM_OK && self.total_line > 0) {
        return TABLE_BAD_DATA(error, input->name, self.total_line,
                              "the last row is labelled as a total; remove it, or rename it if "
                              "it is data");
    }
    return self.status;
}
