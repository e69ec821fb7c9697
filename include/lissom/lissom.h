/*
 * Lissom: nonparametric regression with honest uncertainty.
 *
 * Describe the columns (data.h), choose options (options.h), fit and evaluate (model.h), and read
 * the columns that come back (result.h). The library never prints, exits or changes the locale.
 * Threads may work at once on separate handles.
 *
 * SPDX-License-Identifier: GPL-3.0-or-later
 */
#ifndef LISSOM_LISSOM_H
#define LISSOM_LISSOM_H

#include <lissom/data.h>
#include <lissom/groups.h>
#include <lissom/model.h>
#include <lissom/options.h>
#include <lissom/plugin.h>
#include <lissom/progress.h>
#include <lissom/result.h>
#include <lissom/status.h>
#include <lissom/tally.h>

#define LISSOM_VERSION "0.1.0"

#ifdef __cplusplus
extern "C" {
#endif

/** The version of the library in use, which may be newer than these headers. */
LISSOM_API const char *lissom_version(void);

#ifdef __cplusplus
}
#endif

#endif
