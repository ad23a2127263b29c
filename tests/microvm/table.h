/* The microvm column of the table of backends, in real guests. */
#ifndef TESTS_MICROVM_TABLE_H
#define TESTS_MICROVM_TABLE_H

#define GUEST_RUNS "busybox ps -o args | grep -q \"$MSB [s]andbox\""

/* Returns the number of failures. */
int check_microvm_claims(void);

#endif
