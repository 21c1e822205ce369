import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hardwon.clients.settings.file import JsonDocument

VALUES = st.recursive(
    st.none() | st.integers() | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=8,
)


@given(st.dictionaries(st.text(max_size=3), VALUES), VALUES, st.sampled_from([None, 0, 2, "\t"]))
def test_remove_undoes_add(fields, value, indent):
    text = json.dumps(fields, indent=indent)
    document = JsonDocument(text)
    document.add((), value, "added")
    assert json.loads(document.text) == {**fields, "added": value}
    document.remove(("added",))
    assert document.text == text


@pytest.mark.parametrize(
    ("text", "index", "left"),
    [("[1, 2, 3]", 0, [2, 3]), ("[1, 2, 3]", 1, [1, 3]), ("[1, // one\n 2]", 1, [1]), ("[1, /* , */ 2,]", 1, [1])],
)
def test_removing_leaves_the_rest_readable(text, index, left):
    document = JsonDocument(text)
    document.remove((index,))
    assert document.get() == left
