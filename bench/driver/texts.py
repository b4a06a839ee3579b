"""Repeatable text for real programs to work on."""

import random
import string


class Words:
    def __init__(self) -> None:
        self.random = random.Random(7)
        self.vocabulary = [
            "".join(self.random.choices(string.ascii_lowercase, k=2 + index % 7))
            for index in range(30000)
        ]

    def __call__(self, count: int) -> str:
        return " ".join(self.random.choices(self.vocabulary, k=count))


def prose(lines: int) -> str:
    words = Words()
    return "".join(f"{words(8)}\n" for _ in range(lines))


def web_page(sections: int) -> str:
    """Nested tables, lists and links."""
    words = Words()
    lines = ["<html><body>"]
    for section in range(sections):
        lines.append(f"<h2>{words(3)}</h2><p>{words(40)}</p><table border=1>")
        for row in range(8):
            inner = f"<table><tr><td>{words(2)}<td><i>{words(2)}</i></table>"
            items = f'<ul><li>{words(3)}<li><a href="p{section}_{row}.html">{words(1)}</a></ul>'
            lines.append(f"<tr><td><b>{words(2)}</b><td>{words(8)}<td>{inner}<td>{items}")
        lines.append("</table>")
    return "\n".join([*lines, "</body></html>\n"])
