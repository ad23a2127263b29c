#include "tui/screen/pen.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

enum {
    FIRST_CUBE_COLOUR = 16,
    FIRST_GREY = 232,
    EXTENDED_COLOUR = 8,
    DEFAULT_COLOUR = 9,
    BY_INDEX = 5,
};

static const struct {
    int on;
    int off;
    unsigned effect;
} effects[] = {{1, 22, PEN_BOLD},
               {2, 22, PEN_DIM},
               {3, 23, PEN_ITALIC},
               {4, 24, PEN_UNDERLINE},
               {7, 27, PEN_REVERSE}};

/* Moves past the number and its separator. A missing number is 0. */
static int next_number(const char **at)
{
    long number = strtol(*at, NULL, 10);
    *at += strspn(*at, "0123456789");
    *at += **at == ';' || **at == ':';
    return number > 255 ? 255 : (int)number;
}

static int read_extended_colour(const char **at)
{
    if (next_number(at) == BY_INDEX)
        return next_number(at);
    /* With colons, an empty field for the colour space may come first. */
    *at += **at == ':';
    int index = 0;
    for (int channel = 0; channel < 3; channel++)
        index = index * 6 + (next_number(at) * 5 + 127) / 255;
    return FIRST_CUBE_COLOUR + index;
}

static void set_colour(int *colour, int choice, const char **at)
{
    if (choice == EXTENDED_COLOUR)
        *colour = read_extended_colour(at);
    else
        *colour = choice == DEFAULT_COLOUR ? PEN_DEFAULT : choice;
}

static void apply_code(struct pen *pen, int code, const char **at)
{
    int group = code / 10;
    int choice = code % 10;
    int underline_colour = 0;
    if (code == 0)
        *pen = PEN_PLAIN;
    else if (group == 3 || group == 4)
        set_colour(group == 3 ? &pen->foreground : &pen->background, choice, at);
    else if (code == 58)
        set_colour(&underline_colour, choice, at);
    else if ((group == 9 || group == 10) && choice < 8)
        *(group == 9 ? &pen->foreground : &pen->background) = 8 + choice;
    for (size_t i = 0; i < COUNT_OF(effects); i++) {
        if (code == effects[i].on)
            pen->effects |= effects[i].effect;
        else if (code == effects[i].off)
            pen->effects &= ~effects[i].effect;
    }
}

void pen_apply(struct pen *pen, const char *sequence)
{
    const char *at = sequence + strlen("\033[");
    do
        apply_code(pen, next_number(&at), &at);
    while (*at && strchr("0123456789;:", *at));
}

int pen_colour_among(int colour, int count)
{
    /* Terminals that take colours as numbers of 24 bits keep only the first eight as names. */
    int named = count > 256 ? 8 : count;
    if (colour < named)
        return colour;
    if (colour < FIRST_CUBE_COLOUR)
        return colour - 8;
    if (colour >= FIRST_GREY)
        return PEN_DEFAULT;
    int cube = colour - FIRST_CUBE_COLOUR;
    int basic = (cube / 36 > 1) | (cube / 6 % 6 > 1) << 1 | (cube % 6 > 1) << 2;
    return basic == 0 || basic == 7 ? PEN_DEFAULT : basic;
}
