/* How the command's memory comes from the system. */
#ifndef LISSOM_CLI_HEAP_H
#define LISSOM_CLI_HEAP_H

/* Call it once, before the work. It changes nothing but the number of page faults. */
void heap_prepare(void);

/* From now on, give back what is freed: otherwise every thread keeps the most that it has had. */
void heap_be_frugal(void);

#endif
