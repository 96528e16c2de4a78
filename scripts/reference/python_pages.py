"""Usage: python_pages.py FOLDER. Runs pdoc on the package, and fails if a public name is missing or bare."""

import inspect
import re
import sys
import warnings
from functools import cached_property
from pathlib import Path

import pdoc.doc
import pdoc.render

import anysize

MODULES = [anysize, *filter(inspect.ismodule, (getattr(anysize, name) for name in anysize.__all__))]


def add_comments_of_fields(page):
    """pdoc reads only docstrings, and a field has a comment at the end of its line."""
    for record in page.classes:
        for name, comment in re.findall(r"(?m)^    (\w+): .*?  # (.*)$", record.source):
            if name in record.members and not record.members[name].docstring:
                record.members[name].docstring = comment


def write_pages(folder):
    # The extension's handles have types only in its stub.
    warnings.filterwarnings("ignore", "Error parsing type annotation _native")
    pdoc.render.configure(show_source=False, search=False)
    pages = {module.__name__: pdoc.doc.Module(module) for module in MODULES}
    for module in MODULES:
        add_comments_of_fields(pages[module.__name__])
        path = path_of(folder, module)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(pdoc.render.html_module(pages[module.__name__], pages))


def path_of(folder, module):
    return folder / f"{module.__name__.replace('.', '/')}.html"


def public_names(module):
    """Its functions and classes, and their methods and properties. Submodules have their own pages."""
    for name in module.__all__:
        thing = getattr(module, name)
        if not inspect.ismodule(thing):
            yield name, thing
        for member, value in vars(thing).items() if inspect.isclass(thing) else ():
            if not member.startswith("_") and is_code(value):
                yield f"{name}.{member}", value


def is_code(thing):
    return callable(thing) or isinstance(thing, property | cached_property | classmethod)


def has_docstring(name, thing):
    """A dataclass or a named tuple without one is given its signature."""
    return bool(thing.__doc__) and not thing.__doc__.startswith(f"{name}(")


def gaps_in(folder):
    for module in MODULES:
        page = path_of(folder, module).read_text()
        if not module.__doc__:
            yield f"{module.__name__} has no docstring"
        for name, thing in public_names(module):
            if f'id="{name}"' not in page:
                yield f"the reference lacks {module.__name__}.{name}"
            if is_code(thing) and not has_docstring(name, thing):
                yield f"{module.__name__}.{name} has no docstring"


def main(folder):
    write_pages(folder)
    if gaps := list(gaps_in(folder)):
        sys.exit("\n".join(gaps))
    names = sum(len(list(public_names(module))) for module in MODULES)
    print(f"Python: {names} names in {len(MODULES)} modules")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
