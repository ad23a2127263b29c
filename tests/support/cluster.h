/*
 * A stand-in for a cluster, which ends with the scene. It needs bubblewrap, so use CONFINED.
 * It has one pool, "dgc". Its pods really run commands, each in directories of its own.
 */
#ifndef TESTS_SUPPORT_CLUSTER_H
#define TESTS_SUPPORT_CLUSTER_H

#include "tests/support/process.h"

/* Also puts its kubectl on the scene's PATH. `kubectl evict CLAIM` replaces a pod by a new one. */
void cluster_open(void);
/* Starts cluster/proxy.py, which leads to `server`, and returns its HOST:PORT. */
const char *cluster_start_proxy(const char *server, const char *certificate, const char *key);
/* The cluster's entry in the kubeconfig, in js() form. */
void cluster_set_entry(const char *entry);
/* The template's spec, in js() form. At first it allows no network. */
void cluster_set_template(const char *spec);
/* Whom `kubectl auth whoami` names. */
void cluster_set_user(const char *name);

/*
 * Holds until it is set to NULL.
 *   kubectl: context, whoami, pool, template, claim, create, sandbox, pod, forward, patch, delete
 *            take "fail" and "hang"; those that reach the server also "lose", for its answer
 *            forward is the start of the proxy, and also takes "forbid", for a missing right,
 *            and "unreachable", for a server that only a proxy reaches
 *   sandboxd: Start, WriteStdin and SendSignal take "fail", "hang" and "garble"
 *   expiry: any fault keeps claims past their time, so that a short one survives a slow start
 *   waiting: keeps claims from being ready, with the fault as the reason
 */
void cluster_fault(const char *step, const char *fault);

/* A line for each call of kubectl so far: "STEP: PID ARGUMENTS". */
const char *cluster_log(void);
void cluster_await_step(const char *step);
/* Kills the newest `kubectl proxy`. */
void cluster_break_forward(void);
/* Their names, one on each line. */
const char *cluster_claims(void);
/* On the host: "claims/CLAIM" is its JSON, and "pods/CLAIM/workspace" its pod's /workspace. */
const char *cluster_path(const char *name);

#endif
