"""Reading the files that define macros and docs blocks."""

import re

from jinja2 import TemplateSyntaxError

from lintage.platforms.dbt.jinja.blocks import Block, BrokenBlock, as_macro, blocks_in
from lintage.platforms.dbt.jinja.reasons import one_line
from lintage.platforms.dbt.jinja.scope import joined
from lintage.platforms.dbt.jinja.tags import TAG, has_tags
from lintage.platforms.dbt.parsing.engine import Engine, Fault
from lintage.platforms.dbt.parsing.records import Definition, Parsed, Problem, plain

_STRING = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_CALL = re.compile(
    rf"""(?sx)
      \badapter\.dispatch \s*\( \s* (?:macro_name\s*=\s*)? ['"](?P<dispatched>\w+)['"]
      (?: \s*,\s* (?:macro_namespace\s*=\s*)? ['"](?P<namespace>\w+)['"] )?
    | {_STRING}
    | \b(?:macro|test) \s+ \w+
    | (?<![\w.]) (?P<called> \w++ (?:\.\w++)? ) \s*+ \(
    """
)


def read_macros(
    text: str, keywords: tuple[str, ...], engine: Engine, *, check_syntax: bool
) -> Parsed:
    parsed = Parsed()
    try:
        for block in blocks_in(text, keywords):
            parsed.definitions.append(_macro(block))
            if check_syntax and (problem := _syntax_problem(block, engine)):
                parsed.problems.append(problem)
    except BrokenBlock as broken:
        parsed.problems.append(Problem(broken.line, f"its Jinja is not valid: {broken}"))
    return parsed


def read_docs(text: str, engine: Engine) -> Parsed:
    parsed = Parsed()
    try:
        for block in blocks_in(text, ("docs",)):
            try:
                body = _rendered(block.body, engine)
            except Fault as fault:
                offset = getattr(fault.__cause__, "lineno", 1) - 1
                parsed.problems.append(fault.at(block.body_line + offset))
                body = block.body
            parsed.definitions.append(Definition(block.name, block.line, body.strip()))
    except BrokenBlock as broken:
        parsed.problems.append(Problem(broken.line, f"its Jinja is not valid: {broken}"))
    return parsed


def _macro(block: Block) -> Definition:
    calls: dict[str, None] = {}
    dispatches: dict[tuple[str, str], None] = {}
    for tag in TAG.finditer(block.body):
        if tag.lastgroup in ("expression", "statement") and "(" in tag[0]:
            for dispatched, namespace, called in _CALL.findall(tag[0]):
                if called:
                    calls[called] = None
                elif dispatched:
                    dispatches[dispatched, namespace] = None
    return Definition(block.name, block.line, block.whole, tuple(calls), tuple(dispatches))


def _syntax_problem(block: Block, engine: Engine) -> Problem | None:
    try:
        with engine.attempt():
            engine.code.sandbox.read(as_macro(block.whole.lstrip()))
    except Fault as fault:
        error = fault.__cause__
        offset = error.lineno - 1 if isinstance(error, TemplateSyntaxError) else 0
        return Problem(block.line + offset, one_line(f"macro {block.name}: {fault}"), fault.is_ours)
    return None


def _rendered(body: str, engine: Engine) -> str:
    """A docs block is a template that is given no names."""
    if not has_tags(body):
        return body
    with engine.attempt():
        return str(plain(joined(engine.code.template(body).generate())))
