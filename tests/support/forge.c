#include "tests/support/forge.h"

#include <unistd.h>

#include "tests/support/model.h"

/* It is built in, since the test programs are run away from the sources. */
__asm__(".data\n.globl forge_py\nforge_py:\n.incbin \"tests/support/forge.py\"\n.byte 0\n.text\n");
extern const char forge_py[] __asm__("forge_py");

/* The server gets an account of its own, so that it uses nothing of the one that runs the tests. */
const char *forge_serve_ssh(void)
{
    int port = 0;
    close(listen_on_loopback(&port));
    const char *passwd = put("~/sshd/passwd", fmt("git:*:4242:4242::%s:/bin/sh\n", at("~/forge")));
    on_host("mkdir -p ~/forge ~/.ssh; cd ~/.ssh; ssh-keygen -q -t ed25519 -N '' -f id_forge; "
            "ssh-keygen -q -t ed25519 -N '' -f ../sshd/key; "
            "echo \"forge $(cat ../sshd/key.pub)\" > known; "
            "git config --global core.sshCommand \"ssh -F $PWD/forge\"");
    put("~/.ssh/forge",
        fmt("Host *\nHostName 127.0.0.1\nPort %d\nHostKeyAlias forge\nIdentityFile %s\n"
            "IdentitiesOnly yes\nIdentityAgent none\nUserKnownHostsFile %s\n"
            "KexAlgorithms curve25519-sha256\n",
            port, at("~/.ssh/id_forge"), at("~/.ssh/known")));
    const char *config =
        put("~/sshd/config",
            fmt("ListenAddress 127.0.0.1:%d\nHostKey %s\nAuthorizedKeysFile %s\nStrictModes no\n"
                "PidFile none\nAcceptEnv GIT_PROTOCOL\nSetEnv PATH=%s:/usr/bin:/bin\n",
                port, at("~/sshd/key"), at("~/.ssh/id_forge.pub"), at("~/sshd")));
    expect(start(ARGS("/usr/bin/bwrap", "--unshare-user", "--unshare-pid", "--uid", "4242", "--gid",
                      "4242", "--die-with-parent", "--dev-bind", "/", "/", "--ro-bind", passwd,
                      "/etc/passwd", "/usr/sbin/sshd", "-D", "-e", "-f", config)),
           "listening");
    return "git@forge.invalid:";
}

static const char *serve_web(const char *certificate)
{
    on_host("mkdir -p ~/forge; git config --global credential.helper store");
    const char *line =
        expect(start(ARGS("/usr/bin/python3", "-c", forge_py, at("~/forge"), CANARY, certificate)),
               "listens");
    const char *url = fmt("%.*s/", (int)strcspn(line, " "), line);
    const char *host = strstr(url, "//") + 2;
    put("~/.git-credentials", fmt("%.*stester:" CANARY "@%s\n", (int)(host - url), url, host));
    return url;
}

const char *forge_serve_http(void)
{
    return serve_web(NULL);
}

const char *forge_serve_https(void)
{
    on_host("cd ~/private; openssl req -x509 -newkey ed25519 -nodes -subj /CN=forge -keyout key "
            "-addext subjectAltName=IP:127.0.0.1 -out certificate; cat certificate key > both; "
            "git config --global http.sslCAInfo $PWD/certificate");
    return serve_web(at("~/private/both"));
}

const char *forge_add_remote(const char *server, const char *name)
{
    const char *url = fmt("%s%s.git", server, name);
    on_host(fmt("git clone -q --bare --template= . ~/forge/%s.git && git remote add %s %s", name,
                name, url));
    return url;
}

const char *forge_git(const char *name, const char *arguments)
{
    return on_host(fmt("cd ~/forge/%s.git && git %s", name, arguments));
}

const char *forge_commit(const char *name)
{
    return forge_git(name, "update-ref refs/heads/main $(git commit-tree -p main -m news "
                           "main^{tree}) && git rev-parse main");
}
