/* What SGR sequences have set so far. */
#ifndef TUI_SCREEN_PEN_H
#define TUI_SCREEN_PEN_H

/* There is no effect for blinking or for hidden text. */
enum pen_effect {
    PEN_BOLD = 1 << 0,
    PEN_DIM = 1 << 1,
    PEN_ITALIC = 1 << 2,
    PEN_UNDERLINE = 1 << 3,
    PEN_REVERSE = 1 << 4,
};

enum {
    PEN_DEFAULT = -1
};

struct pen {
    unsigned effects;
    /* A colour is one of xterm's 256, or PEN_DEFAULT. */
    int foreground;
    int background;
};

#define PEN_PLAIN ((struct pen){0, PEN_DEFAULT, PEN_DEFAULT})

/* `sequence` starts at its ESC. */
void pen_apply(struct pen *pen, const char *sequence);
/* Returns the nearest colour on a terminal that has `count` of them. */
int pen_colour_among(int colour, int count);

#endif
