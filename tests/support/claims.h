/* Checks a backend's column of the program's own table, with one test for each cell. */
#ifndef TESTS_SUPPORT_CLAIMS_H
#define TESTS_SUPPORT_CLAIMS_H

#include <stdbool.h>

/* Where a backend is tried. All but its name is optional. */
struct bench {
    const char *backend;
    /* The highest Landlock ABI that the kernel seems to have. */
    const char *landlock_abi;
    /* Readies the scene, which all the tests share. */
    void (*open)(void);
    void (*close)(void);
    /* Returns further members of the config, in js() form, each after a comma. */
    const char *(*settings)(void);
    /* Commands run below a driver, with no supervisor of dgc's that they could reach. */
    bool is_remote;
    /* Where the host cannot see a guest's processes, a script that succeeds while a guest runs. */
    const char *guest_runs;
    /* Runs after a cell's probes, to check more or to skip for what the bench cannot show. */
    void (*conclude)(const char *row, const char *word);
};

/* Returns the number of failures. The tests are named "table: BACKEND ROW is WORD". */
int check_claims(const struct bench *bench);

#endif
