#include "sandbox/supervisor/client.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/file.h"
#include "base/strings.h"
#include "sandbox/supervisor/protocol.h"

enum {
    STATUS_FAILED = 1,
    STATUS_NOT_FOUND = 127,
};

/* Returns the connection, which the caller closes, or -1 with errno. */
static int place_call(char *const *words)
{
    static const struct sockaddr_un address = {.sun_family = AF_UNIX,
                                               .sun_path = CLIENT_DIRECTORY "/" CLIENT_SOCKET};
    static const int standard[] = {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO};
    AUTO(buffer) bytes = {0};
    for (; *words; words++)
        buffer_add_with_nul(&bytes, *words);
    if (bytes.length > CLIENT_MAX_WORDS_SIZE) {
        errno = E2BIG;
        return -1;
    }
    AUTO_CLOSE int fd = socket(AF_UNIX, SOCK_STREAM, 0);
    const struct message call = {CLIENT_CALL, (int32_t)bytes.length};
    bool is_placed = fd >= 0 && fcntl(fd, F_SETFD, FD_CLOEXEC) == 0 &&
                     connect(fd, (const struct sockaddr *)&address, sizeof(address)) == 0 &&
                     message_send(fd, call, standard, COUNT_OF(standard)) &&
                     fd_write_all(fd, bytes.data, bytes.length);
    return is_placed ? take_fd(&fd) : -1;
}

static bool read_words(int connection, int32_t size, struct strings *words)
{
    if (size <= 0 || size > CLIENT_MAX_WORDS_SIZE)
        return false;
    AUTO_FREE char *bytes = xcalloc((size_t)size, 1);
    if (fd_read_all(connection, bytes, (size_t)size))
        strings_split_at_nul(words, bytes, (size_t)size);
    return words->count > 0;
}

static void send_file(int connection, const char *path, int flags)
{
    AUTO_CLOSE int fd = open(path, flags | O_CLOEXEC | O_NOCTTY | O_NONBLOCK, 0666);
    message_send(connection, (struct message){CLIENT_FILE, fd < 0 ? errno : 0}, &fd, fd >= 0);
}

int client_run(char *const *words)
{
    AUTO_CLOSE int connection = place_call(words);
    if (connection < 0) {
        fprintf(stderr, "dgc: the service \"%s\" cannot be called here: %s.\n", words[0],
                strerror(errno));
        return STATUS_FAILED;
    }
    struct message order;
    while (fd_read_all(connection, &order, sizeof(order))) {
        AUTO(strings) given = {0};
        if (order.type == CLIENT_ORDER_EXIT)
            return order.value;
        if (!read_words(connection, order.value, &given))
            break;
        if (order.type == CLIENT_ORDER_EXECUTE) {
            execvp(given.items[0], strings_vector(&given));
            fprintf(stderr, "dgc: cannot run %s: %s.\n", given.items[0], strerror(errno));
            return STATUS_NOT_FOUND;
        }
        send_file(connection, given.items[0],
                  order.type == CLIENT_ORDER_CREATE ? O_WRONLY | O_CREAT | O_TRUNC : O_RDONLY);
    }
    fprintf(stderr, "dgc: the service \"%s\" was stopped before it had finished.\n", words[0]);
    return STATUS_FAILED;
}
