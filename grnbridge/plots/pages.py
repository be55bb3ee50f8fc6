"""Render the HTML pages. Every value is escaped, and a page needs no other file."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from grnbridge.version import __version__

_TEMPLATES = Environment(loader=PackageLoader("grnbridge.plots", "."), autoescape=True, undefined=StrictUndefined)
_TEMPLATES.policies["json.dumps_kwargs"] = {"separators": (",", ":")}


def render(template: str, **values: Any) -> str:
    return _TEMPLATES.get_template(template).render(version=__version__, **values)
