/*
 * The files that editors, shells and other agents obey without asking. Whoever writes one can run
 * code outside the sandbox, as soon as the user opens the project in that program.
 */
#ifndef SANDBOX_OBEYED_H
#define SANDBOX_OBEYED_H

/*
 * Returns the static name of the program that obeys `path`, such as "VS Code", or NULL if none
 * does. The path is relative to the project. It counts at any depth and in any letter case, and a
 * folder counts with all that it holds. Nothing on the disk is examined.
 */
const char *obeyed_by(const char *path);

#endif
