/* How the trial job meets UCX's settings. It departs from a real job in three ways:
 *
 *   - It writes over no log. A path that a job could write leads to the trial's own output, and any
 *     other fails as it would for a job.
 *   - A crash ends it at once, where UCX_HANDLE_ERRORS could have it wait for a debugger.
 *   - Unless the site has set that time, UCX does not pause before each function that it patches.
 *     The pause is for other threads, of which there are none yet, and is most of a trial's time.
 */
#pragma once

#include "report.h"

void settings_before_load(const struct trial *trial);
void settings_after_load(void);
