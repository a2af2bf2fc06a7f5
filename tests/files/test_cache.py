from pathlib import Path

import msgspec
import pytest

from lintage.files.cache import Cache, digest

KEY = digest("key")


def opened(facts, folder="."):
    return Cache(folder, "things", facts.get, lambda name: name.startswith("private"))


def store(facts, result, key=KEY, folder="."):
    """Keep a result that was made from all of the facts."""
    cache = opened(facts, folder)
    cache.put(key, cache.pack(result, facts))
    cache.save()


def fetch(facts, key=KEY):
    result = opened(facts).get(key)
    return None if result is None else msgspec.msgpack.decode(result)


def files():
    return sorted(Path(".lintage/cache/things").iterdir())


@pytest.mark.parametrize("name", ["plain", "private"])
@pytest.mark.parametrize(("before", "after"), [("a", "b"), ("a", None), (None, "a"), ("", None)])
def test_a_result_holds_while_its_facts_do(name, before, after):
    store({name: before}, "result")
    assert fetch({name: before, "unread": "new"}) == "result"
    assert fetch({name: after}) is None
    assert fetch({name: before}, digest("another key")) is None


def test_results_under_the_last_three_sets_of_facts_are_kept():
    for branch in "abcd":
        store({"macro": branch}, branch)
    assert [fetch({"macro": branch}) for branch in "abcd"] == [None, "b", "c", "d"]


def test_a_result_that_read_a_private_fact_is_encrypted():
    store({"private": "hunter2", "named by hunter2": "x"}, "holds hunter2")
    [file] = files()
    assert b"hunter2" not in file.read_bytes()


def test_no_damage_to_a_file_gives_a_wrong_result():
    facts = {"plain": "a"}
    store(facts, "result")
    [file] = files()
    data = file.read_bytes()
    for position in range(len(data)):
        flipped = data[:position] + bytes([data[position] ^ 1]) + data[position + 1 :]
        for damaged in (flipped, data[:position]):
            file.write_bytes(damaged)
            assert fetch(facts) is None


def test_keys_that_no_run_uses_are_dropped_oldest_first():
    keys = [b"\0" + digest(number) for number in range(50)]
    for key in keys:
        store({}, "result", key)
    assert [key for key in keys if fetch({}, key)] == keys[-33:]


def test_with_no_folder_nothing_is_written():
    store({}, "result", folder=None)
    assert list(Path().iterdir()) == []
