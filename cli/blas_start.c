/*
 * Keeps OpenBLAS from starting its thread pool. The library runs BLAS on one thread inside its own
 * parallel loop, so the pool would only slow the start and spin on the other cores.
 */
#include <stdlib.h>

/* The lowest priority open to a program: it runs before the constructor of a linked-in OpenBLAS. */
__attribute__((constructor(101))) static void keep_blas_on_one_thread(void)
{
    setenv("OPENBLAS_NUM_THREADS", "1", 1);
}
