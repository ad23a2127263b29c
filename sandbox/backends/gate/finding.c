#include "sandbox/backends/gate/finding.h"

#include "base/memory.h"

void gate_finding_release(struct gate_finding *finding)
{
    free_pointer(&finding->reason);
    finding->verdict = GATE_ALLOW;
}
