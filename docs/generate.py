"""Rewrites c-api.md from the headers, and settings.md from the library's table of settings.

Run `make shared` first. CLONAL_LIBRARY names a library other than the one under build/.
"""

import os
import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
HEADER_ORDER = ["status", "model", "dataset", "sampler", "cohort", "table"]
COMMENT = r"/\*((?:(?!\*/).)*)\*/"
DECLARATION = re.compile(
    rf"(?:^{COMMENT}\n)?^(CLONAL_API .*?;|typedef enum .*?}} \w+;|#define CLONAL_VERSION [^\n]*)",
    re.DOTALL | re.MULTILINE,
)

SETTINGS_INTRODUCTION = """\
No setting is needed for a good result. Each has the same name everywhere:

| From | Example |
|---|---|
| The programs | `--max-clones 5` |
| C | `clonal_model_set(model, "max-clones", "5")` |
| Python | `clonal.fit(path, max_clones=5)` |

An unknown name, or a value out of range, is an error."""
SCOPE_TITLES = {
    "common": "Every job",
    "input": "Reading files",
    "tumour": "One tumour",
    "cohort": "A cohort",
    "simulate": "Simulation",
}


def page(title: str, source: str, parts: list[str]) -> str:
    notice = f"<!-- docs/generate.py writes this page from {source}. -->"
    return "\n\n".join([f"# {title}", notice, *parts]) + "\n"


def prose(comment: str) -> str:
    """A C comment as Markdown, with the API's names as code."""
    text = re.sub(r"^ \* ?", "", comment, flags=re.MULTILINE).strip()
    return re.sub(r"(?<![`\w])((?:clonal|CLONAL)_\w+(?:\(\))?)", r"`\1`", text)


def opening_comment(header: str) -> str:
    return prose(re.findall(COMMENT, header, re.DOTALL)[0])


def describe_declaration(comment: str, code: str) -> list[str]:
    name = re.findall(r"(?:clonal|CLONAL)_\w+(?=[(;]| \")", code)[0]
    if code.startswith("CLONAL_API "):
        code = re.sub(r"(^CLONAL_API |(?<=\n) {11})", "", code)
    return [f"### {name}", f"```h\n{code}\n```", *([prose(comment)] if comment else [])]


def c_api_page() -> str:
    headers = {path.stem: path.read_text() for path in (ROOT / "include/clonal").glob("*.h")}
    parts = [opening_comment(headers.pop("clonal")).replace("this header", "`<clonal/clonal.h>`")]
    names = HEADER_ORDER + sorted(headers.keys() - HEADER_ORDER)
    parts.append(" · ".join(f"[{name}.h](#{name}h)" for name in names))
    for name in names:
        parts += [f"## {name}.h", opening_comment(headers[name])]
        for comment, code in DECLARATION.findall(headers[name]):
            parts += describe_declaration(comment, code)
    return page("C reference", "include/clonal", parts)


def settings_page() -> str:
    import clonal

    settings = clonal.settings()
    parts = [SETTINGS_INTRODUCTION]
    for scope, group in settings.groupby("scope", sort=False):
        rows = ["| Setting | Default | Values | Meaning |", "|---|---|---|---|"]
        for row in group.itertuples():
            name = row.Index.replace("_", "-")
            cells = [f"`{name}`", row.default, row.range.replace("|", ", ") or row.type, row.help]
            rows.append("| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |")
        parts += [f"## {SCOPE_TITLES[scope]}", "\n".join(rows)]
    return page("Settings", "lib/model/settings.def", parts)


PAGES = {"c-api.md": c_api_page, "settings.md": settings_page}

if __name__ == "__main__":
    os.environ.setdefault("CLONAL_LIBRARY", str(ROOT / "build/libclonal.so"))
    sys.path.insert(0, str(ROOT / "lib/python"))
    for file, make in PAGES.items():
        (ROOT / "docs" / file).write_text(make())
