"""What a trail calls to bring the framework's nodes as far as they had got where a unit was compiled.

Each does only what running the program might have, and nothing to a node that has got further.
"""

from __future__ import annotations

from interp.framework.nodes import Uninitialized
from interp.framework.records import TAGS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FunctionType
    from typing import Any

    from interp.framework.calls import CallTarget, DirectCall, Signature
    from interp.framework.loops import Loop
    from interp.framework.nodes import ConditionProfile, InlineCache, Memo
    from interp.framework.records import Allocator, Family

_KINDS = sorted(TAGS, key=TAGS.__getitem__)


def tuple_of(*items: object) -> tuple[object, ...]:
    return items


def cell_of(function: FunctionType, index: int) -> object:
    return function.__closure__[index].cell_contents  # type: ignore[index]


def key_of(cache: InlineCache, index: int) -> type:
    """Only a worker's trail has this step, since another run may meet the classes in another order."""
    return [*cache][index]


def flagged(node: object, name: str) -> bool:
    setattr(node, name, True)
    return True


def unbuilt(parent: Any, name: str) -> Uninitialized:
    """One that has been replaced since does no more than pass calls on."""
    node = getattr(parent, name)
    return node if type(node) is Uninitialized else Uninitialized(parent, name, lambda: node)


def counted(profile: ConditionProfile, trues: int, falses: int) -> None:
    profile.trues, profile.falses = max(profile.trues, trues), max(profile.falses, falses)


def remembered(memo: Memo, listed: tuple[tuple[Any, ...], ...]) -> tuple[Any, ...]:
    return tuple([(arguments, memo.get(arguments)) for arguments in listed])


def layout_of(family: Family, tags: bytes) -> type | None:
    cls = family.layout(kinds := tuple([_KINDS[tag] for tag in tags]))
    return cls if len(kinds) == family.size and cls is family.layouts.get(kinds) else None


def attribute_of(family: Family, name: str) -> object:
    return family.attributes[name]


def allocating(allocator: Allocator, cls: Any) -> None:
    if allocator.cls is None and cls.family is allocator.family:
        allocator.cls, allocator.sole = cls, cls.sole


def signed(signature: Signature, arguments: bytes | None, result: int | None) -> None:
    if signature.arguments is None and arguments is not None:
        signature.expect(tuple([_KINDS[tag] for tag in arguments]))
    if signature.result is None and result is not None:
        signature.result = _KINDS[result]


def called(target: CallTarget, calls: int, base_cases: int, arguments: bytes | None, result: int | None) -> None:
    if target.calls < calls:
        target.calls, target.base_cases = calls, base_cases
    signed(target.signature, arguments, result)


def calling(call: DirectCall, target: CallTarget, count: int) -> CallTarget | None:
    if call.target.root.original is not target.root.original:
        return None
    if call.count < count:
        call.count, call.review_at = count, call.review_at and call.root.engine.next_review(count)
    if call.target.root is call.target.root.original and target is not call.target:
        call.target, call.review_at = target, 0
    return target


def unsplit_target(call: DirectCall) -> CallTarget:
    return call.target.root.original.target


def split_target(call: DirectCall) -> CallTarget | None:
    if call.target.root is call.target.root.original:
        call.split()
    return call.target if call.target.split_by is call else None


def loop_target(loop: Loop, skeletons: Any, name: str, location: Any) -> CallTarget:
    """A new one would be named after the calls under way, which are not its callers."""
    if skeletons not in loop.variants:
        root = loop.variant_for(skeletons).root
        root.name, root.location = name, location
    return loop.variants[skeletons]
