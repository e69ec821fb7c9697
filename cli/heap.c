#include "heap.h"

#include <malloc.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { HUGE_PAGE = 2 << 20 };

/* Never touched: it fills the heap up to the edge of a huge page. */
static void *volatile filler;

/*
 * A small fit spends a sixth of its time in page faults, and one huge page costs less than a tenth
 * of those. So the allocations that follow are steered into one.
 */
static void start_on_a_huge_page(void)
{
    char *room = malloc(2 * (size_t)HUGE_PAGE - 4096);
    if (room != NULL) {
        const size_t gap = -(uintptr_t)room % HUGE_PAGE;
        (void)madvise(room + gap, HUGE_PAGE, MADV_HUGEPAGE);
        free(room);
        filler = malloc(gap);
    }
}

void heap_prepare(void)
{
    /* Tuning frees and takes the same few megabytes many times, so they are not returned. */
    mallopt(M_TRIM_THRESHOLD, 16 << 20);
    mallopt(M_MMAP_THRESHOLD, 4 << 20);
    start_on_a_huge_page();
}

void heap_be_frugal(void)
{
    mallopt(M_TRIM_THRESHOLD, 1 << 20);
    mallopt(M_MMAP_THRESHOLD, 1 << 18);
    malloc_trim(0);
}
