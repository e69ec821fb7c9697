#include "pieces.h"

static lissom_status view(const simulated *sample, size_t first, size_t end, lissom_data **data,
                          lissom_error *error)
{
    lissom_status status = lissom_data_create(end - first, sample->inputs, data, error);
    for (size_t j = 0; !status && j < sample->inputs; j++) {
        status =
            lissom_data_set_input(*data, j, NULL, sample->x + j * sample->rows + first, 1, error);
    }
    status = status ? status : lissom_data_set_response(*data, NULL, sample->y + first, 1, error);
    return status ? status : lissom_data_set_weights(*data, NULL, sample->w + first, 1, error);
}

lissom_status pieces_add(const simulated *sample, size_t first, size_t end, lissom_tally *tally,
                         lissom_error *error)
{
    lissom_data *rows = NULL;
    lissom_status status = view(sample, first, end, &rows, error);
    status = status ? status : lissom_tally_add(tally, rows, first, NULL, error);
    lissom_data_free(rows);
    return status;
}

lissom_status pieces_merge(pieces *self, size_t first, size_t end, const void *question,
                           size_t size, lissom_tally *answer, lissom_error *error)
{
    lissom_tally *own = NULL;
    void *bytes = NULL;
    size_t length = 0;
    lissom_status status = lissom_tally_create(question, size, &own, error);

    status = status ? status : pieces_add(self->sample, first, end, own, error);
    status = status ? status : lissom_tally_write(own, &bytes, &length, error);
    status = status ? status : lissom_tally_merge(answer, bytes, length, error);
    self->largest_answer = length > self->largest_answer ? length : self->largest_answer;
    lissom_bytes_free(bytes);
    lissom_tally_free(own);
    return status;
}

lissom_status pieces_answer(void *context, const void *question, size_t size, lissom_tally *answer,
                            lissom_error *error)
{
    pieces *self = context;
    const size_t rows = self->sample->rows;
    const size_t cuts[] = {0, 1, rows / 7, rows / 7, 2 * rows / 3, rows};
    lissom_status status = LISSOM_OK;

    self->rounds++;
    for (size_t turn = 0; !status && turn < 5; turn++) {
        const size_t k = (self->seed + self->rounds + turn * (1 + self->seed % 4)) % 5;
        status = turn % 2 == 1
                     ? pieces_add(self->sample, cuts[k], cuts[k + 1], answer, error)
                     : pieces_merge(self, cuts[k], cuts[k + 1], question, size, answer, error);
    }
    return status;
}

lissom_status pieces_fit(pieces *self, lissom_ask ask, const lissom_options *options,
                         lissom_model **model, lissom_error *error)
{
    lissom_data *columns = NULL;
    *model = NULL;
    lissom_status status = view(self->sample, 0, 0, &columns, error);
    if (!status) {
        status = lissom_fit_tallies(columns, self->sample->rows, ask, self, options, model, error);
    }
    lissom_data_free(columns);
    return status;
}
