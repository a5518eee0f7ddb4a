"""Every function that the evaluator may read is within the subset of `docs/subset.md`."""

import gc
import importlib
import pkgutil

import pytest

import interp
from interp.framework.directives import inline
from interp.jit.frontend import stored
from interp.jit.frontend.flow import Graph, graph_of
from interp.jit.frontend.instructions import SubsetError, is_inline
from interp.modules.cache.archives import Archive


def compiled_functions():
    for module in pkgutil.walk_packages(interp.__path__, "interp."):
        if module.name.split(".")[1] not in ("__main__", "tools", "syntax"):
            importlib.import_module(module.name)
    # Decorators and factories keep functions where no walk over names would find them.
    return [found for found in gc.get_objects() if is_inline(found) and found.__module__.startswith("interp.")]


def test_every_compiled_function_lowers():
    functions, slips = compiled_functions(), []
    for function in functions:
        try:
            graph_of(function)
        except SubsetError as error:
            slips.append(str(error))
    assert not slips, "\n".join(sorted(slips))
    assert len(functions) > 300


def test_a_stored_graph_is_the_one_that_the_source_gives(tmp_path, monkeypatch):
    functions = [one for one in compiled_functions() if one.__code__.co_name != "<lambda>"][::7]
    monkeypatch.setattr(stored, "_modules", {})
    monkeypatch.setattr(stored, "_archives", [])
    fresh = [vars(Graph(function, is_profiling)) for function in functions for is_profiling in (False, True)]
    stored.store(functions, archive := Archive(str(tmp_path / "graphs"), lambda _: None))
    stored.use(archive)
    monkeypatch.setattr(stored, "_lower", None)
    assert [vars(Graph(function, is_profiling)) for function in functions for is_profiling in (False, True)] == fresh


def test_a_slip_is_reported_with_its_file_and_line():
    @inline
    def squares(numbers):
        return [number * number for number in numbers]

    with pytest.raises(SubsetError, match=rf"test_subset\.py:{squares.__code__.co_firstlineno + 2}: "):
        graph_of(squares)
