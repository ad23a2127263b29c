/* The one line, on the first launch in a project, about ignored files that look like secrets. */
#ifndef TUI_APP_SECRETS_NOTICE_H
#define TUI_APP_SECRETS_NOTICE_H

#include "config/config.h"

/* Adds that line to the config's notices, unless an earlier launch has looked for such files. */
void secrets_notice_add(struct config *config);

#endif
