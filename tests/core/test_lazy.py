import json

import pytest

from screensr.core.lazy import LazyTable


def test_only_a_lookup_imports():
    table = LazyTable({"decoder": ".decoder:JSONDecoder", "broken": "no_such_module:x"}, "json")
    assert list(table) == ["decoder", "broken"] and "broken" in table and "other" not in table
    assert table["decoder"] is json.JSONDecoder
    with pytest.raises(ModuleNotFoundError):
        table["broken"]
