/* The result of a scan. */
#ifndef SANDBOX_BACKENDS_GATE_FINDING_H
#define SANDBOX_BACKENDS_GATE_FINDING_H

/* The verdicts are ordered from the mildest to the strictest. */
enum gate_verdict {
    GATE_ALLOW,
    /* The command may write somewhere that the scan cannot see. */
    GATE_ASK,
    GATE_DENY,
};

struct gate_finding {
    enum gate_verdict verdict;
    /* An owned clause such as "rm would write /etc/x, which is ...", or NULL with GATE_ALLOW. */
    char *reason;
};

void gate_finding_release(struct gate_finding *finding);

#endif
