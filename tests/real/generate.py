"""generate.py NAME: prints the input file of that name, the same every time."""

import json
import random
import string
import sys

chance = random.Random(1)
VOCABULARY = [
    "".join(chance.choices(string.ascii_lowercase, k=chance.randint(2, 9))) for _ in range(20000)
]


def words(count: int) -> str:
    return " ".join(chance.choices(VOCABULARY, k=count))


def page() -> None:
    print("<html><body>")
    for section in range(500):
        print(f"<h2>{words(3)}</h2><p>{words(40)}</p><table border=1>")
        for row in range(8):
            print(f"<tr><td><b>{words(2)}</b><td>{words(8)}")
            print(f"<td><table><tr><td>{words(2)}<td><i>{words(2)}</i></table>")
            print(f'<td><ul><li>{words(3)}<li><a href="{section}-{row}.html">{words(1)}</a></ul>')
        print("</table>")
    print("</body></html>")


def text() -> None:
    for _ in range(40000):
        print(words(chance.randint(1, 15)))


def records() -> None:
    rows = [
        {"id": n, "group": chance.randrange(200), "name": words(2), "tags": words(4).split()}
        for n in range(15000)
    ]
    json.dump(rows, sys.stdout)


if __name__ == "__main__":
    {"page.html": page, "words.txt": text, "records.json": records}[sys.argv[1]]()
