/* The command that a user types to change a setting, for messages that know only its key. */
#ifndef SANDBOX_REPORT_REMEDY_H
#define SANDBOX_REPORT_REMEDY_H

/* Returns the start of the slash command, which is static, or `key` itself where there is none. */
const char *remedy_command(const char *key);

#endif
