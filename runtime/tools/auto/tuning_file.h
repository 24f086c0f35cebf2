/* The tuning file on disk. It is only ever replaced whole, so reading needs no lock. */
#ifndef HYC_TUNING_FILE_H
#define HYC_TUNING_FILE_H

#include "tools/auto/choices.h"

/* Adds its choices. A file that does not exist has none. */
hyc_status hyc_read_tuning_file(hyc_choices *choices, const char *path);

/* Records the choice for the bound call, and keeps every other byte of a sound file. */
hyc_status hyc_update_tuning_file(const hyc_subject *subject, const char *path,
                                  const hyc_side *sides);

#endif
