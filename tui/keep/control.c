#include "tui/keep/control.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/os.h"
#include "base/path.h"
#include "base/peer.h"
#include "base/text.h"
#include "sandbox/project.h"
#include "tui/arguments.h"
#include "tui/keep/place.h"
#include "tui/keep/unheard.h"
#include "tui/keep/wire.h"
#include "tui/safe_text.h"

enum {
    /* A boundary that closes may have tools to save. */
    STOP_TIMEOUT_MS = 30000,
    LIST_TIMEOUT_MS = 2000,
    WORDS_PER_BOUNDARY = 4,
};

/* Takes `socket`, and returns false if the keeper had to be killed. */
static bool stop_keeper(int socket)
{
    AUTO(wire_end) wire = {0};
    struct peer peer = {0};
    wire_end_open(&wire, socket);
    if (peer_find(socket, &peer) && peer.process > 0)
        kill(peer.process, SIGCONT);
    wire_send(&wire, KEEP_STOP, NULL, NULL, 0);
    enum wire_progress progress = WIRE_FRAME;
    while ((progress = wire_await(&wire, STOP_TIMEOUT_MS)) == WIRE_FRAME) {
        if (wire.header.type == KEEP_NOTICE)
            complain("%s", wire_word(&wire, 0));
    }
    if (progress == WIRE_INCOMPLETE && peer.process > 0)
        kill(peer.process, SIGKILL);
    return progress == WIRE_ENDED;
}

static void show_unheard(const char *folder, const char *name)
{
    AUTO_FREE char *socket = path_join(folder, name);
    AUTO(strings) notices = {0};
    unheard_take(socket, &notices);
    for (size_t i = 0; i < notices.count; i++)
        complain("%s", notices.items[i]);
}

int keep_stop_main(void)
{
    AUTO(host) host = {0};
    AUTO(error) error = {0};
    if (!host_discover(&host, environ, ".", &error) && !host.project) {
        complain("%s", error.message);
        return STATUS_FAILED;
    }
    AUTO_FREE char *path = place_folder(&host);
    AUTO_FREE char *name = place_socket_name(&host);
    AUTO_CLOSE int folder = directory_open_real(path);
    int socket = folder < 0 ? -1 : place_connect(folder, name);
    if (socket < 0 && !file_is_missing(errno) && errno != ECONNREFUSED) {
        error_system(&error, "cannot reach the keeper in %s", path);
        complain("%s", error.message);
        return STATUS_FAILED;
    }
    show_unheard(path, name);
    if (socket >= 0 && !stop_keeper(socket)) {
        complain("the keeper did not stop within 30 seconds, and was killed");
        return STATUS_FAILED;
    }
    AUTO_FREE char *project = safe_text(host.project);
    printf("%s %s.\n", socket < 0 ? "No boundary is kept for" : "Stopped what was kept for",
           project);
    return STATUS_DONE;
}

/* Takes `socket`. */
static void list_keeper(int socket, json_t *list)
{
    AUTO(wire_end) wire = {0};
    wire_end_open(&wire, socket);
    if (!wire_send(&wire, KEEP_LIST, NULL, NULL, 0) ||
        wire_await(&wire, LIST_TIMEOUT_MS) != WIRE_FRAME || wire.header.type != KEEP_LIST)
        return;
    for (size_t i = 2; i + WORDS_PER_BOUNDARY <= wire.words.count; i += WORDS_PER_BOUNDARY)
        json_array_append_new(
            list, json_pack("{so si so so sb si}", "project", json_text(wire_word(&wire, 0)), "pid",
                            wire_number(&wire, 1), "backend", json_text(wire_word(&wire, i)),
                            "sandbox", json_text(wire_word(&wire, i + 1)), "network",
                            wire_number(&wire, i + 2), "jobs", wire_number(&wire, i + 3)));
}

json_t *keep_list(const struct host *host)
{
    json_t *list = json_array();
    AUTO_FREE char *path = host->state ? place_folder(host) : NULL;
    AUTO_CLOSE int folder = path ? directory_open_real(path) : -1;
    AUTO(strings) names = {0};
    if (folder >= 0)
        directory_list(folder, ".", &names);
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        int socket = text_ends_with(name, KEEP_SOCKET_SUFFIX) ? place_connect(folder, name) : -1;
        if (socket >= 0)
            list_keeper(socket, list);
    }
    return list;
}

void keep_write_list(const json_t *list, struct buffer *out)
{
    size_t index = 0;
    const json_t *kept = NULL;
    json_array_foreach (list, index, kept)
        buffer_format(out, "Kept boundary: %s (%s, sandbox %s, network %s, jobs %d, keeper %d)\n",
                      json_get_text(kept, "project"), json_get_text(kept, "backend"),
                      json_get_text(kept, "sandbox"),
                      json_is_true(json_object_get(kept, "network")) ? "on" : "off",
                      (int)json_get_integer(kept, "jobs"), (int)json_get_integer(kept, "pid"));
}
