"""A function's description is often a docstring, whose reference sections say nothing of when to use it."""

import re

_HEADINGS = "Args|Arguments|Keyword Args|Kwargs|Params|Parameters|Returns?|Yields|Raises|Throws"
_SECTION = re.compile(
    rf"""^([ \t]*+)
    (?: [#* ]*+(?:{_HEADINGS.replace(" ", "[ ]")})\**+ (?: :.* | \n[ \t]*-{{3,}}.*\n.* | $ )
      | [:@](?:param|type|returns?|rtype|raises?|throws)\b.* )
    # Its lines: deeper, empty, listed, or of the form `name (type): text`.
    (?: \n (?: \1[ \t].* | [ \t]*$ | \1(?:[-*][ ]|[a-z_]\w*+(?:[ ]\(.*?\))?[ ]?:).* ) )*""",
    re.M | re.X,
)


def without_reference_sections(docstring: str) -> str:
    """The prose before, between and after them. A docstring with nothing else stays whole."""
    return _SECTION.sub("", docstring).strip() or docstring
