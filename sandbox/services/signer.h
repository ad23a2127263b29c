/* The program and the key with which the user's git signs, as the host's configuration has them. */
#ifndef SANDBOX_SERVICES_SIGNER_H
#define SANDBOX_SERVICES_SIGNER_H

#include "sandbox/git/host_config.h"

/* A value of gpg.format. */
struct signature_format {
    const char *name;
    /* The setting that names its program, another name for that setting or NULL, and its default.
     */
    const char *program_key;
    const char *program_alias;
    const char *program;
    /* Its program is called as ssh-keygen is. The others are called as gpg is. */
    bool is_ssh;
};

/* The table ends with a zeroed row. */
extern const struct signature_format signature_formats[];

/* What git inside has for user.signingKey when gpg.ssh.defaultKeyCommand picks the key. */
#define SIGNER_DEFAULT_KEY "key-chosen-on-the-host"

enum signer_key_kind {
    SIGNER_KEY_NONE,
    /* The key is named for gpg, by user.signingKey or else by the user's name and address. */
    SIGNER_KEY_NAME,
    SIGNER_KEY_IDENTITY,
    /* For SSH it is an absolute path, a public key's text, or a command that prints such a text. */
    SIGNER_KEY_FILE,
    SIGNER_KEY_TEXT,
    SIGNER_KEY_COMMAND,
};

/* A zeroed signer is empty. It owns its text. */
struct signer {
    const struct signature_format *format;
    char *program;
    enum signer_key_kind key_kind;
    char *key;
    /* Why it must not be used, with the fix: a command could have chosen a part of it. */
    struct error doubt;
};

/* Returns the format called `name`, or NULL. */
const struct signature_format *signature_format_find(const char *name);
/* Returns the public key that a value of user.signingKey spells out, borrowed, or NULL. */
const char *signer_key_text(const char *value);
/* Fills in `signer`, which starts zeroed. A doubt is no failure. */
bool signer_find(struct signer *signer, const struct host_config *config, struct error *error);
void signer_release(struct signer *signer);

#endif
