"""The parts of an HTML page. Every argument is text and is escaped here, unless named `*markup`."""

from __future__ import annotations

from .text import escape_markup, isolate_rtl, text_width

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from .chart import Picture

_LONG_TABLE_ROWS = 20  # A longer table may break across printed pages.
_PAGE_STYLE = """
:root{color-scheme:light}
body{font:16px/1.5 system-ui,sans-serif;color:#1c2430;background:#fff;max-width:900px;
margin:0 auto;padding:24px 16px 48px;overflow-wrap:anywhere;-webkit-text-size-adjust:100%}
h1{font-size:1.7em;line-height:1.25;margin:.4em 0}
h2{font-size:1.3em;margin:2em 0 .5em;padding-bottom:.2em;border-bottom:2px solid #0072b2}
h3{font-size:1.05em;margin:1.4em 0 .4em}
p,ul{margin:.6em 0}
ul{padding-left:1.3em}
li{white-space:pre-wrap}
.aside,figcaption,footer,small,dt{color:#566170;font-size:.875em;font-weight:400}
small{display:block}
footer{margin-top:3em;border-top:1px solid #e6e9ee;padding-top:.6em}
.caution{border-left:4px solid #d55e00;background:#fdf3ea;padding:.3em 1em;margin:1em 0}
.tiles{display:grid;grid-template-columns:repeat(auto-fit,minmax(150px,1fr));gap:10px}
.tiles div{border:1px solid #d5dae1;border-radius:6px;padding:10px 14px}
.tiles small{font-size:.53em}
.tiles dd{margin:0;font-size:1.6em;font-weight:600;line-height:1.35}
.scroll{overflow:auto;margin:.8em 0;max-width:100%}
table{border-collapse:collapse;font-size:.9em;font-variant-numeric:tabular-nums}
th,td{padding:.3em .7em;border-bottom:1px solid #e6e9ee;text-align:right;vertical-align:top}
td{white-space:nowrap}
thead th{background:#eef1f5;overflow-wrap:normal;vertical-align:bottom}
tr>:first-child{text-align:left}
.wordy tbody th{overflow-wrap:anywhere;min-width:10em}
tbody th{font-weight:400;overflow-wrap:normal}
.marked>*{background:#e3f0f9;font-weight:600}
.beside{display:flex;flex-wrap:wrap;gap:0 20px}
figure{margin:.7em 0;max-width:100%}
figure div{overflow-x:auto}
figure svg{display:block;width:100%;height:auto}
figcaption{padding:0 10px}
@media screen and (max-width:600px){
body{font-size:15px;padding:12px 10px 32px}
table{font-size:.85em}
th,td{padding:.3em .45em}
figure svg{mix-blend-mode:multiply}
.scroll,figure div{background:
linear-gradient(to left,#fff 50%,#fff0) right/40px 100% no-repeat local,
linear-gradient(to left,#0004,#0000) right/14px 100% no-repeat}
}
@page{margin:16mm}
@media print{
body{font-size:10pt;max-width:none;padding:0;print-color-adjust:exact}
h2,h3{break-after:avoid}
figure,tr,.tiles,.caution,.scroll:not(.long){break-inside:avoid}
.scroll,figure div{overflow:visible}
table{font-size:.85em}
th,td{padding:.25em .5em}
figure{zoom:.76}
figure svg{min-width:0!important}
figcaption{font-size:1.15em}
}
"""


def html_text(text: object) -> str:
    """Return text as markup."""
    return isolate_rtl(escape_markup(text), "<bdi>", "</bdi>")


def html_element(tag: str, text: object, css_class: str = "") -> str:
    """Return a heading, paragraph or cell that holds this text."""
    opening = f'{tag} class="{css_class}"' if css_class else tag
    return f"<{opening}>{html_text(text)}</{tag}>"


def html_list(sentences: Iterable[str]) -> str:
    """Return a list, or nothing if there are no sentences."""
    items = "".join(html_element("li", sentence) for sentence in sentences)
    return items and f"<ul>{items}</ul>"


def html_caution(lead: str, sentences: Iterable[str] = ()) -> str:
    """Return a box that the reader must not miss."""
    return f'<div class="caution"><p>{html_element("strong", lead)}</p>{html_list(sentences)}</div>'


def html_tiles(tiles: Iterable[tuple[str, str, str]]) -> str:
    """Return headline figures, each given as (name, figure, remark)."""
    markup = "".join(
        f"<div>{html_element('dt', name)}"
        f"<dd>{html_text(figure)} {html_element('small', remark)}</dd></div>"
        for name, figure, remark in tiles
    )
    return f'<dl class="tiles">{markup}</dl>'


def html_table(
    head: Sequence[str],
    rows: Sequence[Sequence[str]],
    marked: int | None = None,
    remarks: Sequence[str] = (),
) -> str:
    """Return a table whose rows are a name and then figures. A remark goes under a row's name."""
    lines = [
        ('<tr class="marked">' if i == marked else "<tr>")
        + f"<th>{html_text(name)}{html_element('small', remarks[i]) if remarks else ''}</th>"
        + "".join(html_element("td", cell) for cell in cells)
        + "</tr>\n"
        for i, (name, *cells) in enumerate(rows)
    ]
    wordy = any(text_width(row[0], 1) > 8 for row in rows)
    classes = "scroll" + " long" * (len(rows) > _LONG_TABLE_ROWS) + " wordy" * wordy
    names = "".join(html_element("th", name) for name in head)
    return (
        f'<div class="{classes}"><table><thead><tr>{names}</tr></thead>\n'
        f"<tbody>{''.join(lines)}</tbody></table></div>"
    )


def html_beside(blocks_markup: Iterable[str]) -> str:
    """Set tables or figures side by side, where there is room."""
    return f'<div class="beside">{"".join(blocks_markup)}</div>'


def html_figures(*figures: tuple[Picture, str]) -> str:
    """Return (picture, caption) figures.

    On a narrow screen a picture shrinks only while it can be read, and then scrolls.
    """
    return html_beside(
        f'<figure style="width:{picture.width}px"><div>'
        + picture.svg.replace("<svg", f'<svg style="min-width:{0.72 * picture.width:.0f}px"', 1)
        + f"</div>{html_element('figcaption', caption)}</figure>"
        for picture, caption in figures
    )


def html_page(title: str, body_markup: Iterable[str]) -> str:
    """Return a page that loads nothing and runs nothing."""
    return "\n".join(
        [
            '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
            '<meta name="viewport" content="width=device-width,initial-scale=1">',
            '<meta http-equiv="Content-Security-Policy" '
            "content=\"default-src 'none'; style-src 'unsafe-inline'\">",
            f"<title>{escape_markup(title)}</title>",
            f"<style>{_PAGE_STYLE}</style>\n</head>\n<body>",
            html_element("h1", title),
            *filter(None, body_markup),
            "<footer>Made with minilogreg. This page holds no rows of the data.</footer>",
            "</body>\n</html>\n",
        ]
    )
