"""Usage: c_pages.py FOLDER. Runs Doxygen on the public headers, and fails if the pages have a gap."""

import html
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from c_comments import COMMENT, is_for_readers, marked, text_of

HERE = Path(__file__).resolve().parent
HEADERS = sorted((HERE.parents[1] / "include/anysize").glob("*.h"))


def write_pages(folder):
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        copies = Path(scratch, "anysize")
        copies.mkdir()
        for header in HEADERS:
            (copies / header.name).write_text(marked(header.read_text()))
        places = f'INPUT = "{copies}"\nSTRIP_FROM_PATH = "{scratch}"\nOUTPUT_DIRECTORY = "{folder}"\n'
        subprocess.run(
            ["doxygen", "-"], input=(HERE / "Doxyfile").read_text() + places, text=True, check=True
        )


def letters(text):
    return re.sub(r"[\W_]", "", text)


def functions_of(source):
    code = re.sub(r"(?m)^#(.*\\\n)*.*", "", COMMENT.sub("", source))
    return re.findall(r"\b(asz_\w+)\((?!\*)", code)


def gaps_in(folder):
    pages = "".join(page.read_text() for page in folder.glob("*.html"))
    entries = set(re.findall(r'class="memtitle">.*?</span>(\w+)\(\)', pages))
    shown = letters(html.unescape(re.sub(r"<[^>]*>", "", pages)))
    for header in HEADERS:
        source = header.read_text()
        for function in functions_of(source):
            if function not in entries:
                yield f"{header.name}: the reference lacks {function}"
        for comment in filter(is_for_readers, COMMENT.finditer(source)):
            for sentence in re.split(r"\.\s", text_of(comment)):
                if letters(sentence) not in shown:
                    yield f"{header.name}: the reference lacks the words: {' '.join(sentence.split())}"


def main(folder):
    if shutil.which("doxygen") is None:
        sys.exit("the reference needs doxygen")
    write_pages(folder)
    if gaps := list(gaps_in(folder)):
        sys.exit("\n".join(gaps))
    functions = sum(len(functions_of(header.read_text())) for header in HEADERS)
    print(f"C: {functions} functions in {len(HEADERS)} headers")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
