import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hardwon.base import quick_json

LEAVES = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text()
VALUES = st.recursive(LEAVES, lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner), max_leaves=10)


@given(VALUES)
def test_it_agrees_with_the_json_package(value):
    assert quick_json.dumps(value) == json.dumps(value)
    assert quick_json.loads(f"\n{json.dumps(value, indent=1, ensure_ascii=False)}\r\n".encode()) == value


@pytest.mark.parametrize("text", ["", "{", '{"a": }', '"a', '{"a": 1} x', "[1,]", '"\\x"'])
def test_what_is_no_json_is_a_value_error_even_without_the_package(text):
    script = f"from hardwon.base.quick_json import loads\ntry: loads({text!r})\nexcept ValueError: print('refused')"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "refused\n"
