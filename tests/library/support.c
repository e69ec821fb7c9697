#include "support.h"

#include <string.h>

simulated simulate(size_t rows, size_t inputs, unsigned seed)
{
    unsigned short state[3] = {(unsigned short)seed, 7, 11};
    simulated self = {.rows = rows, .inputs = inputs};

    self.x = calloc(rows * (inputs + 2), sizeof(double));
    assert_non_null(self.x);
    self.y = self.x + rows * inputs;
    self.w = self.y + rows;
    for (size_t i = 0; i < rows; i++) {
        for (size_t j = 0; j < inputs; j++) {
            self.x[j * rows + i] = 3 * pow(erand48(state), 2) - 1;
            self.y[i] += sin(2 * self.x[j * rows + i]);
        }
        self.w[i] = 0.5 + erand48(state);
        self.y[i] += (erand48(state) + erand48(state) - 1) / sqrt(self.w[i]);
    }
    assert_ok(lissom_data_create(rows, inputs, &self.data, NULL));
    for (size_t j = 0; j < inputs; j++) {
        assert_ok(lissom_data_set_input(self.data, j, NULL, self.x + j * rows, 1, NULL));
    }
    assert_ok(lissom_data_set_response(self.data, NULL, self.y, 1, NULL));
    assert_ok(lissom_data_set_weights(self.data, NULL, self.w, 1, NULL));
    return self;
}

void simulated_free(simulated *self)
{
    lissom_data_free(self->data);
    free(self->x);
}

lissom_options *options_from(const char *text)
{
    lissom_options *options = NULL;
    char *copy = strdup(text), *rest = copy;

    assert_ok(lissom_options_create(&options, NULL));
    while (rest != NULL && *rest != '\0') {
        const char *name = strsep(&rest, "=");
        assert_ok(lissom_options_set(options, name, strsep(&rest, " "), NULL));
    }
    free(copy);
    return options;
}
