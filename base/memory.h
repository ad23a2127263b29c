/* Allocation, and the one clean-up idiom: a variable marked AUTO* is released with its scope. */
#ifndef BASE_MEMORY_H
#define BASE_MEMORY_H

#include <stdarg.h>
#include <stddef.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#define AUTO_FREE __attribute__((cleanup(free_pointer)))
#define AUTO_CLOSE __attribute__((cleanup(fd_close)))
/* Declares a `struct type` that `type_release` cleans up. A zeroed struct is always valid. */
#define AUTO(type) __attribute__((cleanup(type##_release))) struct type

/* These abort when memory runs out. The caller frees the result. */
void *xcalloc(size_t count, size_t size) __attribute__((returns_nonnull));
void *xrealloc(void *memory, size_t count, size_t size) __attribute__((returns_nonnull));
char *xstrndup(const char *text, size_t length) __attribute__((returns_nonnull));
char *xformat(const char *format, ...) PRINTF_LIKE(1) __attribute__((returns_nonnull));
char *xvformat(const char *format, va_list arguments) __attribute__((format(printf, 1, 0)));
/* Copies as `xstrndup` does, except that NULL gives NULL. */
char *xstrdup(const char *text);

/* Returns `items` with room for element number `count`, zeroed. Only this may size the array. */
void *array_grow(void *items, size_t count, size_t size) __attribute__((returns_nonnull));

/* Frees `*slot` and stores `text`, which the slot then owns. */
void replace_text(char **slot, char *text);

/* These move ownership out of a variable, leaving NULL or -1 behind. */
char *take_text(char **slot);
int take_fd(int *slot);

/* Both keep errno and leave NULL or -1 behind. */
void free_pointer(void *address_of_pointer);
void fd_close(int *fd);

#endif
