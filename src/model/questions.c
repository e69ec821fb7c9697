#include "model/questions.h"

#include "noise/noise.h"
#include "reweight/spread.h"
#include "sample/frame.h"
#include "sample/glimpse.h"
#include "sample/repeats.h"

static const lsm_question *const questions[] = {
    &lsm_ask_extents, &lsm_ask_glimpse,   &lsm_ask_distinct, &lsm_ask_repeats,
    &lsm_ask_cells,   &lsm_ask_bins,      &lsm_ask_segments, &lsm_ask_axes,
    &lsm_ask_spread,  &lsm_ask_histogram, &lsm_ask_survey};

static const struct {
    lsm_adjustment adjust;
    lsm_archiver archive; /* of its context */
} adjustments[] = {{lsm_without_repeats, lsm_repeats_archive},
                   {lsm_weigh_by_variance, lsm_variance_archive},
                   {lsm_weigh, lsm_weigher_archive},
                   {lsm_pseudo, lsm_weigher_archive},
                   {lsm_clip, lsm_weigher_archive},
                   {lsm_standardise, lsm_weigher_archive}};

enum {
    QUESTIONS = sizeof questions / sizeof questions[0],
    ADJUSTMENTS = sizeof adjustments / sizeof adjustments[0],
    LONGEST_CHAIN = 8
};

/* From the last adjustment back to the first. */
static void archive_chain(lsm_archive *archive, const lsm_setup *setup, lsm_sample *link)
{
    for (size_t length = 1; link != NULL && lsm_archive_check(archive, length <= LONGEST_CHAIN);
         length++) {
        size_t k = 0;
        while (k < ADJUSTMENTS && adjustments[k].adjust != link->adjust) {
            k++;
        }
        if (lsm_archive_flag(archive, link->adjust != NULL)) {
            k = lsm_archive_size(archive, k, 0, ADJUSTMENTS - 1);
            link->adjust = adjustments[k].adjust;
            link->context = adjustments[k].archive(archive, setup, link->context);
        }
        lsm_sample *parent = lsm_archive_flag(archive, link->parent != NULL)
                                 ? lsm_archive_thing(archive, link->parent, sizeof *parent)
                                 : NULL;
        link->parent = parent;
        link = parent;
    }
}

void lsm_posed_archive(lsm_archive *archive, struct lsm_store *raw, lsm_posed *self)
{
    size_t k = 0;
    while (k < QUESTIONS && questions[k] != self->question) {
        k++;
    }
    self->question = questions[lsm_archive_size(archive, k, 0, QUESTIONS - 1)];
    self->inputs = lsm_archive_size(archive, self->inputs, 1, LISSOM_MAX_INPUTS);
    self->weighted = lsm_archive_flag(archive, self->weighted);

    const lsm_setup setup = {self->inputs, raw};
    if (lsm_archive_flag(archive, self->sample.frame != NULL)) {
        self->sample.frame = lsm_frame_archive(archive, &setup, self->sample.frame);
    }
    archive_chain(archive, &setup, &self->sample);
    if (self->question->archive != NULL) {
        self->terms = self->question->archive(archive, &setup, self->terms);
    }
}
