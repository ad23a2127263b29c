#include "sandbox/services/signature.h"

#include <string.h>

#include "base/file.h"
#include "base/file_real.h"
#include "base/path.h"
#include "base/shell_lexer.h"
#include "base/text.h"
#include "sandbox/boundary/storage.h"
#include "sandbox/services/host_program.h"

#define STATUS_PREFIX "[GNUPG:] "

enum {
    MAX_SIGNATURE_SIZE = 64 << 10,
};

/* Returns `text` without the lines that gpg writes for programs. The caller frees it. */
static char *without_status_lines(const char *text)
{
    AUTO(strings) lines = {0};
    strings_split(&lines, text, "\n");
    for (size_t i = lines.count; i-- > 0;) {
        if (text_after(lines.items[i], STATUS_PREFIX))
            strings_remove(&lines, i);
    }
    return strings_join(&lines, "\n");
}

static bool run(struct host_program *program, const struct service_call *call,
                const struct strings *argv, struct error *error)
{
    /* gpg's agent prompts on a terminal of its own unless it is given one, and the prompt would
     * wait for ever on /dev/null. So it gets one that cannot be opened. */
    AUTO(strings) variables = {0};
    strings_add(&variables, "GPG_TTY=/dev/null/none");
    const struct host_program_spec spec = {UNCONFINED_TOOL, strings_vector(argv),
                                           .variables = &variables, .keeps_answer_limit = true};
    AUTO(error) cause = {0};
    if (host_program_run(program, call, &spec, &cause))
        return true;
    AUTO_FREE char *said = without_status_lines(cause.message);
    return error_set(error, "%s%s", said,
                     program->name ? "\nIf the key needs a passphrase: dgc gives no terminal to "
                                     "ask on. The user must first unlock it in its agent, with "
                                     "ssh-add or by signing once with gpg outside."
                                   : "");
}

static bool sign_as_gpg(const struct service_call *call, const struct signer *signer,
                        const struct buffer *payload, struct buffer *signature, struct error *error)
{
    AUTO(strings) argv = {0};
    AUTO(host_program) program = {0};
    strings_add_each(&argv, signer->program, "--status-fd=2", "-bsau", signer->key, NULL);
    buffer_add(&program.input, payload->data, payload->length);
    if (!run(&program, call, &argv, error))
        return false;
    if (strstr(buffer_text(&program.errors), STATUS_PREFIX "SIG_CREATED "))
        buffer_add_text(signature, buffer_text(&program.output));
    return true;
}

/* Returns the public key that gpg.ssh.defaultKeyCommand prints first. The caller frees it. */
static char *ask_for_key(const struct service_call *call, const char *command, struct error *error)
{
    AUTO(shell_line) line = {0};
    AUTO(strings) argv = {0};
    AUTO(host_program) program = {0};
    shell_lex(command, &line);
    for (size_t i = 0; line.count == 1 && i < line.commands[0].word_count; i++)
        strings_add(&argv, line.commands[0].words[i].text);
    if (argv.count && !run(&program, call, &argv, error))
        return NULL;
    const char *key = signer_key_text(buffer_text(&program.output));
    if (!key)
        error_set(error, "gpg.ssh.defaultKeyCommand is not one command that prints a key.");
    return key ? xstrndup(key, strcspn(key, "\n")) : NULL;
}

/* Returns the path of the key's file, which is made in `directory` if need be. The caller frees it.
 */
static char *find_key_file(const struct service_call *call, const struct signer *signer,
                           const char *directory, struct error *error)
{
    static const char name[] = "key";
    if (signer->key_kind == SIGNER_KEY_FILE)
        return xstrdup(signer->key);
    AUTO_FREE char *text = signer->key_kind == SIGNER_KEY_TEXT
                               ? xstrdup(signer->key)
                               : ask_for_key(call, signer->key, error);
    if (!text || !file_create_lines(directory, name, 0600, text, error))
        return NULL;
    return path_join(directory, name);
}

/* Programs that stand in for ssh-keygen take only what git gives them, which is files. They go in
 * storage that no boundary has, so that no command can change them meanwhile. */
static bool sign_as_ssh_keygen(const struct service_call *call, const struct signer *signer,
                               const struct buffer *payload, struct buffer *signature,
                               struct error *error)
{
    AUTO(storage) storage = {0};
    if (!storage_open(&storage, call->host, call->policy, error))
        return false;
    AUTO_FREE char *key = find_key_file(call, signer, storage.path, error);
    AUTO_FREE char *file = path_join(storage.path, "payload");
    AUTO_FREE char *result = xformat("%s.sig", file);
    if (!key || !file_create_real(file, 0600, payload, error))
        return false;
    AUTO(strings) argv = {0};
    AUTO(host_program) program = {0};
    strings_add_each(&argv, signer->program, "-Y", "sign", "-n", "git", "-f", key, file, NULL);
    if (!run(&program, call, &argv, error))
        return false;
    file_read_real(result, MAX_SIGNATURE_SIZE, signature, NULL);
    return true;
}

bool signature_make(const struct service_call *call, const struct signer *signer,
                    const struct buffer *payload, struct buffer *signature, struct error *error)
{
    bool has_run = signer->format->is_ssh
                       ? sign_as_ssh_keygen(call, signer, payload, signature, error)
                       : sign_as_gpg(call, signer, payload, signature, error);
    return has_run && (text_after(buffer_text(signature), "-----BEGIN ") ||
                       error_set(error, "%s gave no signature.", signer->program));
}
