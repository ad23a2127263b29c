/* The settings of the backends that have a guest. */
#ifndef CONFIG_GUESTS_H
#define CONFIG_GUESTS_H

#include "config/reading.h"

bool read_microvm(const struct reading *reading);
bool read_kubernetes(const struct reading *reading);

#endif
