/* The key `sandbox_limits`. Internal to the config. */
#ifndef CONFIG_LIMITS_H
#define CONFIG_LIMITS_H

#include "config/reading.h"

/* Reads into a `struct limit_settings`. A member that is not given stays as it is. */
bool read_limits(const struct reading *reading);

#endif
