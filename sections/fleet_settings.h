/* The fleet section's lines for the settings that vary among like nodes. */
#ifndef SECTIONS_FLEET_SETTINGS_H
#define SECTIONS_FLEET_SETTINGS_H

#include "sections/table.h"

/* Returns 1 if any setting varies, 0 if none does, or a negative errno. */
int fleet_add_settings(gpureport *report, gpureport_block *out, bool names_models);

#endif
