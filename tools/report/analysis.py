"""Turns the student's Markdown into HTML that needs no other file."""

# mypy: disable-error-code="import-not-found"
import base64
import mimetypes
from pathlib import Path
from urllib.parse import unquote

from markdown_it import MarkdownIt

from .results import BadInput


def data_url(content: bytes, kind: str) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def embedded(source: str, analysis: Path) -> str:
    if source.startswith("data:"):
        return source
    path = analysis.parent / unquote(source)
    kind = mimetypes.guess_type(path.name)[0] or ""
    if not (kind.startswith("image/") and path.is_file()):
        raise BadInput(
            f"{analysis} shows {unquote(source)}, which is no image file here; the page holds its images"
        )
    return data_url(path.read_bytes(), kind)


def render_analysis(path: Path) -> str:
    try:
        text = path.read_text("utf-8-sig")
    except UnicodeDecodeError as error:
        raise BadInput(f"{path} is not UTF-8 (byte {error.start}); save it as that") from error
    markdown = MarkdownIt("js-default")  # tables, and HTML stays text
    tokens = markdown.parse(text)
    for token in tokens:
        if token.type in ("paragraph_open", "heading_open", "bullet_list_open", "ordered_list_open"):
            token.attrSet("dir", "auto")  # for languages that run from right to left
        if token.type in ("heading_open", "heading_close"):
            token.tag = f"h{min(int(token.tag[1]) + 1, 6)}"  # the page has the only h1
        for image in (child for child in token.children or [] if child.type == "image"):
            image.attrSet("src", embedded(str(image.attrs["src"]), path))
    return str(markdown.renderer.render(tokens, markdown.options, {}))
