/* A web server on loopback, which ends with the scene. */
#ifndef TESTS_SUPPORT_WEB_H
#define TESTS_SUPPORT_WEB_H

#include "tests/support/process.h"

/* Serves the files below `directory`, and logs each request's head to `web_log`. Returns the port.
 */
int web_serve(const char *directory);
const char *web_log(void);
/* Makes ~/key and ~/cert, which signs itself and names only 127.0.0.1. */
void web_make_certificate(void);

#endif
