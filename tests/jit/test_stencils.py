"""Stencils serve every site, so one site's unusual values must not cost the others."""

import pytest

import interp
from interp.jit.base import tier
from interp.jit.runtime.shared import runtime

BIG = 2**70


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("v.map e-> e", [1, BIG, 2]),
        ("v.filter (> 1)", [BIG, 2]),
        ("v.flat_map e-> [e, 0]", [1, 0, BIG, 0, 2, 0]),
        ("v.fold Dictionary.empty (d-> e-> d.insert e e) . values", [1, BIG, 2]),
    ],
)
def test_a_big_integer_fails_no_stencil(monkeypatch, expression, expected):
    failed = []
    monkeypatch.setattr(tier.Stencil, "note_failure", lambda stencil, _: failed.append(stencil.key))
    with interp.Context(base_threshold=1, top_tier=False) as context:
        function = context.eval(f"v-> {expression}")
        assert [list(function([1, BIG, 2])) for _ in range(3)] == [expected] * 3
    assert not failed


@pytest.mark.parametrize(("seconds_apart", "is_given_up"), [(0.0001, True), (0.01, False)])
def test_a_stencil_gives_way_to_python_only_if_it_fails_often(monkeypatch, seconds_apart, is_given_up):
    with interp.Context(base_threshold=1, top_tier=False) as context:
        assert context.eval("[1].map (+ 1) . first") == 2
    base, now = runtime().base, [0.0]
    stencil = base.stencils[0]
    monkeypatch.setattr(tier, "perf_counter", lambda: now[0])
    monkeypatch.setattr(stencil, "failures", 0)
    monkeypatch.setitem(base.addresses, stencil.key, stencil.address)
    for _ in range(2000):
        now[0] += seconds_apart
        stencil.note_failure(None)
    assert (base.addresses[stencil.key] == tier.IN_PYTHON) == is_given_up
