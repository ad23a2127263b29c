/* Makes one signature, by running the user's program on the host. */
#ifndef SANDBOX_SERVICES_SIGNATURE_H
#define SANDBOX_SERVICES_SIGNATURE_H

#include "sandbox/services/service_call.h"
#include "sandbox/services/signer.h"

/* Appends the armoured signature of `payload` to `signature`. Nothing of the call's request is
 * used. It blocks, for a minute at most while the program is silent. */
bool signature_make(const struct service_call *call, const struct signer *signer,
                    const struct buffer *payload, struct buffer *signature, struct error *error);

#endif
