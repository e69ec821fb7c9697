/* Following work, drawing its bar and stopping it. */
#include "support.h"

#include "base/job.h"
#include "base/progress.h"

#include <string.h>
#include <unistd.h>

static lissom_progress *progress_aged(double seconds)
{
    lissom_progress *progress = NULL;
    assert_ok(lissom_progress_create(&progress, NULL));
    progress->created -= seconds;
    return progress;
}

static void stop_at_zero(lissom_progress *progress, void *checks_left)
{
    if (--*(long *)checks_left <= 0) {
        lissom_progress_stop(progress);
    }
}

/* A stop leaves products half made, so it is tried all along a fit and its band. */
static void stop_all_along(size_t rows, size_t inputs, const char *chosen)
{
    simulated data = simulate(rows, inputs, 0);
    lissom_options *options = options_from(chosen);
    lissom_status status = LISSOM_ERROR_CANCELLED;
    int stops = 0;

    for (long checks = 0; status == LISSOM_ERROR_CANCELLED; checks += 1 + checks / 3, stops++) {
        lissom_progress *progress = progress_aged(0);
        lissom_model *model = NULL;
        lissom_result *curve = NULL;
        long left = checks;
        lissom_progress_watch(progress, stop_at_zero, &left, 0);
        lissom_options_set_progress(options, progress);
        status = lissom_fit(data.data, options, &model, NULL);
        assert_int_equal(model != NULL, status == LISSOM_OK);
        if (status == LISSOM_OK) {
            status = lissom_model_curve(model, NULL, options, &curve, NULL);
        }
        assert_int_equal(curve != NULL, status == LISSOM_OK);
        assert_int_equal(status, left <= 0 ? LISSOM_ERROR_CANCELLED : LISSOM_OK);
        lissom_result_free(curve);
        lissom_model_free(model);
        lissom_progress_free(progress);
    }
    assert_true(stops > 5);
    lissom_options_free(options);
    simulated_free(&data);
}

static void work_can_be_stopped_anywhere(void **state)
{
    (void)state;
    stop_all_along(300, 1, "threads=1");
    stop_all_along(200, 1, "threads=2 smoother=local-poly robust=huber");
    stop_all_along(200, 2, "threads=2 additive=true");
    stop_all_along(300, 4, "threads=2 kernel=matern32 bandwidth=1 interval=pointwise grid=3");
}

typedef struct meeting {
    pthread_t caller;
    atomic_bool other_began, caller_ended;
} meeting;

/* The caller's task ends once another thread has one, which ends only if it is stopped. */
static lissom_status outlast_the_caller(const lsm_job *job, void *context, size_t index)
{
    meeting *self = context;
    (void)index;
    if (pthread_equal(pthread_self(), self->caller)) {
        while (!self->other_began) {
            usleep(1000);
        }
        self->caller_ended = true;
        return LISSOM_OK;
    }
    self->other_began = true;
    while (lsm_job_check(job) == LISSOM_OK) {
        usleep(1000);
    }
    return LISSOM_ERROR_CANCELLED;
}

static void stop_once_waiting(lissom_progress *progress, void *context)
{
    const meeting *self = context;
    assert_true(pthread_equal(pthread_self(), self->caller));
    if (self->caller_ended) {
        lissom_progress_stop(progress);
    }
}

static void a_waiting_caller_watches_and_other_threads_stop(void **state)
{
    meeting self = {.caller = pthread_self()};
    const lsm_job job = {.threads = 2, .progress = progress_aged(0)};

    (void)state;
    lissom_progress_watch(job.progress, stop_once_waiting, &self, 0);
    assert_int_equal(lsm_job_for(&job, 2, outlast_the_caller, &self), LISSOM_ERROR_CANCELLED);
    lissom_progress_free(job.progress);
}

static void the_outermost_count_is_drawn_and_erased(void **state)
{
    lissom_progress *progress = progress_aged(0);
    const lsm_job job = {.threads = 1, .progress = progress};
    int ends[2];

    (void)state;
    unsetenv("LISSOM_PROGRESS");
    assert_string_equal(lissom_progress_draw(progress, LISSOM_CONSOLE), "");
    assert_string_equal(lissom_progress_erase(progress), "");
    lissom_progress *outer = lissom_progress_begin(progress, "reading", 200);
    assert_null(lissom_progress_begin(progress, "inner", 2));
    assert_ok(lsm_job_report(&job, "tuning"));
    lissom_progress_advance(outer, 100);
    progress->created -= 62;
    assert_string_equal(lissom_progress_draw(progress, LISSOM_CONSOLE),
                        "\r1:02 reading                   50% [###########           ]     ");
    lissom_progress_end(outer);
    assert_string_equal(lissom_progress_read(progress).step, "tuning");
    assert_true(isnan(lissom_progress_read(progress).share));

    const char *erasure = lissom_progress_erase(progress);
    assert_true(strspn(erasure + 1, " ") >= LSM_BAR_LETTERS);
    assert_int_equal(pipe(ends), 0);
    assert_string_equal(lissom_progress_draw(progress, ends[1]), "");
    setenv("LISSOM_PROGRESS", "0", 1);
    assert_string_equal(lissom_progress_draw(progress, LISSOM_CONSOLE), "");
    assert_string_equal(lissom_progress_erase(progress), "");
    close(ends[0]);
    close(ends[1]);
    lissom_progress_free(progress);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(work_can_be_stopped_anywhere),
        cmocka_unit_test(a_waiting_caller_watches_and_other_threads_stop),
        cmocka_unit_test(the_outermost_count_is_drawn_and_erased)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
