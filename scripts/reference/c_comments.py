"""Marks a header's plain comments for Doxygen, by where they stand."""

import re

COMMENT = re.compile(r"/\*(.*?)\*/", re.DOTALL)
INDENTED_LINES = re.compile(r"((?:^    .*\n?)+)", re.MULTILINE)
LONGEST_TITLE = 50


def text_of(comment):
    return re.sub(r"\n *\*? ?", "\n", comment[1]).strip()


def is_for_readers(comment):
    return not text_of(comment).startswith("NOLINT")


def marked_prose(prose):
    return re.sub(r"`(.*?)`", r"<tt>\1</tt>", re.sub(r'([@\\#<>%&"]|--+)', r"\\\1", prose))


def marked_text(text):
    pieces = INDENTED_LINES.split(text)
    return "".join(
        f"@verbatim\n{piece.rstrip()}\n@endverbatim\n" if place % 2 else marked_prose(piece)
        for place, piece in enumerate(pieces)
    )


def section(text):
    """A comment that stands alone opens a section, which its first sentence names if that is short."""
    title, _, rest = text.partition(". ")
    if len(title) > LONGEST_TITLE:
        title, rest = "Notes", text
    return f"/** @name {marked_prose(title)}\n{marked_text(rest)} */\n/** @{{ */"


def marked(header):
    in_section = False

    def mark(comment):
        nonlocal in_section
        text = text_of(comment)
        if not is_for_readers(comment):
            return ""
        if comment.start() == 0:
            return f"/** @file\n@brief {marked_text(text)} */"
        if header[: comment.start()].rpartition("\n")[2].strip():
            return f"/**< {marked_text(' '.join(text.split()))} */"
        if not header.startswith("\n\n", comment.end()):
            return f"/** {marked_text(text)} */"
        ending, in_section = "/** @} */\n" * in_section, True
        return ending + section(text)

    return COMMENT.sub(mark, header) + "/** @} */\n" * in_section
