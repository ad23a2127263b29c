#include "sandbox/secret_names.h"

#include "base/glob.h"
#include "base/memory.h"
#include "base/text.h"

const char *secret_file_pattern(const char *name)
{
    static const char *const patterns[] = {".env",
                                           ".env.*",
                                           "*.env",
                                           ".envrc",
                                           ".dev.vars",
                                           "*.pem",
                                           "*.key",
                                           "*.p12",
                                           "*.pfx",
                                           "*.jks",
                                           "*.keystore",
                                           "*.kdbx",
                                           "id_rsa",
                                           "id_ecdsa",
                                           "id_ed25519",
                                           ".netrc",
                                           ".npmrc",
                                           ".pypirc",
                                           ".pgpass",
                                           ".git-credentials",
                                           "*.tfvars",
                                           "*.tfstate",
                                           "secrets",
                                           ".secrets",
                                           "secrets.*",
                                           "*.secret",
                                           "credentials",
                                           "credentials.*",
                                           "service-account*.json",
                                           "kubeconfig"};
    static const char *const harmless[] = {"*.example", "*.sample", "*.template", "*.dist",
                                           "*.o",       "*.d",      "*.pyc"};
    for (size_t i = 0; i < COUNT_OF(harmless); i++) {
        if (glob_match_text(harmless[i], name))
            return NULL;
    }
    for (size_t i = 0; i < COUNT_OF(patterns); i++) {
        if (glob_match_text(patterns[i], name))
            return patterns[i];
    }
    return NULL;
}

bool secret_is_mentioned(const char *text)
{
    static const char *const parts[] = {"key",        "token",  "secret",  "pass",  "auth",
                                        "credential", "cookie", "session", "login", NULL};
    AUTO_FREE char *lowered = text_lowered(text);
    return text_holds_any(lowered, parts);
}
