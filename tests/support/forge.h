/*
 * Real git servers on loopback, for the repositories in ~/forge. The credentials for them are in
 * the scene's home, where commands cannot see them, and the password is CANARY.
 */
#ifndef TESTS_SUPPORT_FORGE_H
#define TESTS_SUPPORT_FORGE_H

#include "tests/support/process.h"

/* Each starts a server, and returns the URL that a repository's name follows. */
const char *forge_serve_ssh(void);
const char *forge_serve_http(void);
const char *forge_serve_https(void);

/* Copies the project to ~/forge/NAME.git, and makes that its remote NAME. Returns the URL. */
const char *forge_add_remote(const char *server, const char *name);
/* Runs git in ~/forge/NAME.git, and returns its output. */
const char *forge_git(const char *name, const char *arguments);
/* Adds a commit to main there, and returns its id as a line. */
const char *forge_commit(const char *name);

#endif
