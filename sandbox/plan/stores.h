/* Tells how a path stands to the credential stores, for whoever would propose or grant it. */
#ifndef SANDBOX_PLAN_STORES_H
#define SANDBOX_PLAN_STORES_H

#include "sandbox/host.h"

/* The entries of dgc's state that decide what later launches allow, wherever a link puts them. */
#define OWN_SETTINGS "config.json", "project-settings", "trust.json", "hooks"

/*
 * Returns static words for what the store holds that the absolute `path` is, lies in or leads to,
 * such as "your SSH keys". Returns NULL if there is no such store.
 */
const char *stores_content_at(const struct host *host, const char *path);
/* Returns true if `path` is in a store or above one, so that no note may propose to grant it. */
bool stores_are_near(const struct host *host, const char *path);

#endif
