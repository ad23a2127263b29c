/*
 * Tells by its words whether a command line only reads. That says what it is for, and guarantees
 * nothing: git runs what a repository's config names. The boundary that it gets is the guarantee.
 */
#ifndef AGENT_PERMISSIONS_READING_COMMANDS_H
#define AGENT_PERMISSIONS_READING_COMMANDS_H

/* The kinds are in order, so that a line is of the highest kind among its commands. */
enum command_reach {
    READS_FILES,
    /* It may also print files from git's objects, where no mount hides them. */
    READS_HISTORY,
    MAY_DO_MORE,
};

enum command_reach reading_commands_classify(const char *script);

#endif
