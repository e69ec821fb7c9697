/* A progress callback that only watches a flag. */
#include <lissom/stop.h>

static int is_raised(const char *step, void *flag)
{
    (void)step;
    return __atomic_load_n((const int *)flag, __ATOMIC_RELAXED);
}

void lissom_options_set_stop_flag(lissom_options *options, int *flag)
{
    lissom_options_set_progress(options, is_raised, flag);
}
