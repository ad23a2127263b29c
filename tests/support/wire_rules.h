/* What Anthropic's Messages and OpenAI's Responses refuse, by their published rules. */
#ifndef TESTS_SUPPORT_WIRE_RULES_H
#define TESTS_SUPPORT_WIRE_RULES_H

/* Returns why the scripted server refuses that request, or NULL. Other APIs have no rules here. */
const char *wire_objection(int request);

#endif
