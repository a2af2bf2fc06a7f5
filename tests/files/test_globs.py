from fnmatch import fnmatchcase

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lintage.files.globs import path_pattern


def joined(parts, glue, most):
    return st.lists(parts, min_size=1, max_size=most).map(glue.join)


# As in dbt, a negated class can match a slash, so the one here leaves that out.
names = joined(st.sampled_from(["a", "b", "?", "*a", "b*", "[ab]", "[!+-a]"]), "", 3)


def slowly(globs, parts):
    if not globs:
        return True
    if globs[0] == "**":
        return any(slowly(globs[1:], parts[at:]) for at in range(len(parts)))
    return bool(parts) and fnmatchcase(parts[0], globs[0]) and slowly(globs[1:], parts[1:])


@settings(max_examples=300)
@given(joined(names | st.just("**"), "/", 4), joined(st.text("ab", min_size=1, max_size=3), "/", 5))
def test_it_matches_what_trying_every_way_matches(glob, path):
    globs = glob.split("/") if "/" in glob else ["**", glob]
    assert bool(path_pattern(glob).match(path)) == slowly(globs, path.split("/"))


@pytest.mark.parametrize(
    ("glob", "path", "by_git", "by_code_owners"),
    [
        ("docs/*", "docs/a/b.md", True, False),
        ("[old]/", "models/[old]/a.sql", False, True),
        ("a/", "a", False, False),
        ("/a", "b/a", False, False),
        ("my\\ models", "my models/a.sql", True, True),
        ("cafe\u0301/", "caf\u00e9/a.sql", True, True),
        ("[z-a]", "b", False, False),
        ("a\\", "a", False, False),
        ("!a", "a", False, False),
        ("*/", "a/b", True, True),
        ("/*", "a/b", True, False),
        ("**/*", "a/b", True, True),
        ("*a" * 40 + "b", "a" * 200, False, False),
        ("**/a/" * 40 + "b", "a/" * 200, False, False),
    ],
)
def test_edges(glob, path, by_git, by_code_owners):
    assert bool(path_pattern(glob).match(path)) == by_git
    assert bool(path_pattern(glob, code_owners=True).match(path)) == by_code_owners
