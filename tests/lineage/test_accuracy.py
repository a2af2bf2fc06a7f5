from benchmarks import accuracy
from tests.support import shared


def measured(*, use_compiled):
    shared("corpus")
    folders = accuracy.corpus_sets()
    tally = accuracy.total(accuracy.measure(it, use_compiled=use_compiled) for it in folders)
    assert tally.checked > 100
    return tally


def test_compiled_models_are_exact_and_right():
    tally = measured(use_compiled=True)
    assert tally.exact >= 0.95 * tally.models
    assert tally.right >= 0.99 * tally.checked


def test_rendered_models_get_columns_and_are_right_when_exact():
    tally = measured(use_compiled=False)
    assert tally.with_columns >= 0.90 * tally.models
    assert tally.right >= 0.98 * tally.checked
