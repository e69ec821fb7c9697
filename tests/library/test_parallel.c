#include "support.h"

#include "base/parallel.h"

#include <stdatomic.h>
#include <unistd.h>

enum { TASKS = 9 };

static void count_call(void *context, size_t index)
{
    ((size_t *)context)[index]++;
}

static void run_inner_loop(void *context, size_t index)
{
    lsm_parallel_hold();
    lsm_parallel_for(2, TASKS, count_call, (size_t *)context + index * TASKS);
    lsm_parallel_release();
}

static void held_helpers_run_each_task_once(void **state)
{
    size_t calls[TASKS * TASKS] = {0};
    (void)state;
    lsm_parallel_hold();
    for (size_t round = 0; round < 200; round++) {
        lsm_parallel_for(1 + round % 5, (size_t)TASKS * TASKS, count_call, calls);
        if (round % 50 == 0) {
            usleep(2000); /* the helpers fall asleep */
        }
    }
    lsm_parallel_for(3, TASKS, run_inner_loop, calls);
    lsm_parallel_release();
    for (size_t k = 0; k < (size_t)TASKS * TASKS; k++) {
        assert_int_equal(calls[k], 201);
    }
}

/* It ends only once as many threads are in it as there are tasks. */
static void meet(void *context, size_t index)
{
    atomic_int *absent = context;
    (void)index;
    --*absent;
    while (*absent > 0) {
        usleep(100);
    }
}

static void sleeping_helpers_wake_for_the_next_loop(void **state)
{
    (void)state;
    alarm(60);
    lsm_parallel_hold();
    for (size_t threads = 2; threads < 8; threads++) {
        atomic_int absent = (int)(2 + threads % 3);
        lsm_parallel_for(2 + threads % 3, 2 + threads % 3, meet, &absent);
        assert_int_equal(absent, 0);
        usleep(2000);
    }
    lsm_parallel_release();
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(held_helpers_run_each_task_once),
                                       cmocka_unit_test(sleeping_helpers_wake_for_the_next_loop)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
