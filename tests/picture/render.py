"""Draws a terminal's screen, as `tmux capture-pane -e` prints it, as a picture."""

from dataclasses import dataclass

from PIL import Image, ImageColor, ImageDraw, ImageFont
from rich.ansi import AnsiDecoder
from rich.cells import cell_len
from rich.console import Console

FONT_SIZE = 15
CELL_WIDTH = 9
CELL_HEIGHT = 18
MARGIN = 12
PALETTE_SIZE = 64


@dataclass
class Theme:
    text: str
    background: str
    # The terminal's eight named colours, from black to white.
    named: str


DARK = Theme(
    "#d8dce3", "#1b1e24", "#1b1e24 #ef7078 #8fca78 #e5c07b #68aef0 #c98ae0 #5cc0cb #d8dce3"
)


def rgb(colour, default, theme):
    if colour is None or colour.is_default:
        return ImageColor.getrgb(default)
    if colour.number is not None and colour.number < 16:
        return ImageColor.getrgb(theme.named.split()[colour.number % 8])
    return tuple(colour.get_truecolor())


def draw_cell(canvas, fonts, corner, character, style, theme):
    ink = rgb(style.color, theme.text, theme)
    paper = rgb(style.bgcolor, theme.background, theme)
    if style.dim:
        ink = tuple((3 * i + 2 * p) // 5 for i, p in zip(ink, paper, strict=True))
    if style.reverse:
        ink, paper = paper, ink
    left, top = corner
    right, bottom = left + CELL_WIDTH * max(cell_len(character), 1) - 1, top + CELL_HEIGHT - 1
    canvas.rectangle((left, top, right, bottom), paper)
    canvas.text(corner, character, ink, fonts[bool(style.bold)])
    if style.underline:
        canvas.line((left, bottom, right, bottom), ink)


def render(screen, columns, theme=DARK):
    rows = list(AnsiDecoder().decode(screen.removesuffix("\n")))
    size = (columns * CELL_WIDTH + 2 * MARGIN, len(rows) * CELL_HEIGHT + 2 * MARGIN)
    image = Image.new("RGB", size, theme.background)
    canvas = ImageDraw.Draw(image)
    fonts = [ImageFont.truetype(f"DejaVuSansMono{face}.ttf", FONT_SIZE) for face in ("", "-Bold")]
    console = Console()
    for number, row in enumerate(rows):
        left = MARGIN
        for offset, character in enumerate(row.plain):
            style = row.get_style_at_offset(console, offset)
            draw_cell(canvas, fonts, (left, MARGIN + number * CELL_HEIGHT), character, style, theme)
            left += CELL_WIDTH * cell_len(character)
    return image.quantize(PALETTE_SIZE, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
