"""Joins the page's files and its data into one document."""

import base64
import hashlib
import json
from pathlib import Path
from string import Template

from pydantic_core import to_jsonable_python

GENERATOR = '<meta name="generator" content="rubric-miner browse">'

_HERE = Path(__file__).parent
_STYLES = ("theme", "layout", "parts", "lessons", "verdicts")
# They share one scope, so a file comes after those whose constants it reads while loading.
_SCRIPTS = (
    *("dom", "data", "routes", "parts", "filters", "charts", "bars", "intervals", "strips"),
    *("lessons", "lesson", "heatmap", "mining", "dropped", "versions"),
    *("results", "verdicts", "diffs", "verdict", "app"),
)


def as_html(data: object) -> str:
    style = "\n".join(_read(f"page/{name}.css") for name in _STYLES)
    script = '"use strict";\n' + "\n".join(_read(f"page/{name}.js") for name in _SCRIPTS)
    # Without its source map, which a browser's tools would try to fetch.
    charts = _read("vendor/chart.umd.min.js").partition("//# sourceMappingURL")[0]
    charts = f"/*\n{_read('vendor/chart.js-LICENSE.md')}*/\n{charts}"
    policy = (
        f"default-src 'none'; script-src {_hash(charts)} {_hash(script)}; style-src {_hash(style)}; "
        "img-src data:; base-uri 'none'; form-action 'none'"
    )
    plain = to_jsonable_python(data, inf_nan_mode="null")
    # With no "<" in it, no text can end the element that holds the data.
    text = json.dumps(plain, separators=(",", ":")).replace("<", r"\u003c")
    return Template(_read("page/page.html")).substitute(
        generator=GENERATOR, policy=policy, style=style, data=text, charts=charts, script=script
    )


def _read(name: str) -> str:
    return (_HERE / name).read_text(encoding="utf-8")


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
