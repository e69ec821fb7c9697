/* Temporary files that an interrupt removes. They are used from the main thread alone. */
#ifndef LISSOM_CLI_TEMPORARY_H
#define LISSOM_CLI_TEMPORARY_H

#include <stdbool.h>
#include <sys/types.h>

typedef struct temporary temporary;

/* Create a hidden file in the folder of `target`, an absolute path; or NULL, with errno set. */
temporary *temporary_create(const char *target, int *descriptor);

/* Each of these ends the temporary, unless the rename fails. NULL may be removed. */
bool temporary_rename(temporary *self, const char *target);

/*
 * The same, and as atomic. But ext4 starts the disk before it renames one file over another, which
 * takes milliseconds and guards against a power cut; this leaves the writing for later.
 */
bool temporary_swap(temporary *self, const char *target);
void temporary_remove(temporary *self);

/* From now on an interrupt also calls `tidy`, before it ends the process. */
void interrupts_catch(void (*tidy)(void));

/* From now on an interrupt also kills this process group; 0 for none. */
void interrupts_kill(pid_t group);

/* Put off an interrupt until the matching release, so that files are renamed all together. */
void interrupts_hold(void);
void interrupts_release(void);

#endif
