"""Tidies residual IR before reference counts go in, and checks it under `--verify`."""

from __future__ import annotations

from collections import Counter
from itertools import pairwise

from interp.jit.ir.kinds import EFFECTS, ENDS
from interp.jit.ir.ssa import UNDEFINED, Block, Op, Residual, statement
from interp.jit.ir.states import snapshot_of, state_of

_MOST_PARTS = 32
_CHECKS = ("failed", "raise_if_failed")


def operands(op: Op) -> list[Op]:
    """The ops whose values an op needs, its deoptimisation state's included."""
    found = [argument for argument in op.arguments if type(argument) is Op]
    return found + state_of(op).ops if op.exit else found


def _needless_if_unused(op: Op) -> Op | None:
    """For the guard that a total function has had enough memory, its call."""
    if op.name == "guard" and op.arguments[0].name == "failed":
        call = op.arguments[0].arguments[0]
        return call if call.name == "call_c" and call.info.is_total else None
    return None


def remove_dead_code(residual: Residual) -> None:
    pending, checks = [], {}
    for op in [op for block in residual.blocks for op in block.ops if op.name in EFFECTS]:
        if (call := _needless_if_unused(op)) is None:
            pending.append(op)
        else:
            checks[call] = op
    live, states = set(pending), set()
    while pending:
        op = pending.pop()
        needed = (*op.arguments, checks[op]) if op in checks else op.arguments
        if op.exit is not None and (state := state_of(op)) not in states:
            states.add(state)
            needed = (*needed, *state.ops)
        for operand in needed:
            if type(operand) is Op and operand not in live:
                live.add(operand)
                pending.append(operand)
    for block in residual.blocks:
        block.phis = [phi for phi in block.phis if phi in live]
        block.ops = [op for op in block.ops if op in live or op.name == "check_stack"]


def _only_jumps_to(block: Block) -> Block | None:
    return block.successors[0] if len(block.ops) == 1 and block.ops[0].name == "jump" and not block.phis else None


def remove_idle_branches(residual: Residual) -> bool:
    """Drops each branch whose sides do nothing and bring the same values to one place. Says whether there was any."""
    count = len(residual.blocks)
    for block in reversed(residual.blocks):
        if block.ops[-1].name != "branch":
            continue
        first, second = map(_way_through_idle, block.successors)
        if len(first) > 1 and len(second) > 1 and (target := first[-1]) is second[-1]:
            at, other = target.predecessors.index(first[-2]), target.predecessors.index(second[-2])
            if all(phi.arguments[at] is phi.arguments[other] for phi in target.phis):
                last, join = next(pair for pair in pairwise(second) if len(pair[1].predecessors) > 1)
                for phi in join.phis:
                    del phi.arguments[other]
                join.predecessors.remove(last)
                block.ops[-1] = statement("jump", (), block)
                block.successors = block.successors[:1]
    residual.reorder()
    return len(residual.blocks) < count


def _way_through_idle(block: Block) -> list[Block]:
    """Those from this one on that only jump, and the first that does more."""
    way = [block]
    while (following := _only_jumps_to(way[-1])) is not None:
        way.append(following)
    return way


def straighten(residual: Residual) -> None:
    """Makes a guard of each branch with a bare deoptimisation on one side, and joins blocks that follow each other."""
    absorbed: dict[Block | None, Block] = {}
    for block in residual.blocks:
        while block not in absorbed:
            end = block.ops[-1]
            leaving = [side for side in block.successors if side.ops[0].name == "deoptimize"]
            if end.name == "branch" and leaving:
                following = block.successors[leaving[0] is block.successors[0]]
                block.ops[-1] = guard = statement("guard", end.arguments, block, following is block.successors[0])
                guard.exit = leaving[0].ops[0].exit
            elif end.name == "jump" and len(block.successors[0].predecessors) == 1 and not block.successors[0].phis:
                following = block.successors[0]
                block.ops.pop()
            else:
                break
            block.ops += following.ops
            block.ops[-1].block, block.successors, absorbed[following] = block, following.successors, block
            for successor in block.successors:
                successor.predecessors[successor.predecessors.index(following)] = block
    residual.reorder()
    for block in residual.blocks:
        block.dominator = absorbed.get(block.dominator, block.dominator)


def _class_guard(op: Op) -> tuple[Op, frozenset[type], bool] | None:
    """The object that a guard tests, the classes, and whether it must be of one of them or of none."""
    return _class_test(op.arguments[0], op.info) if op.name == "guard" else None


def _class_test(condition: Op, truth: bool) -> tuple[Op, frozenset[type], bool] | None:
    if condition.name == "not":
        condition, truth = condition.arguments[0], not truth
    if condition.name == "has_base" and not truth:
        return condition.arguments[0], frozenset((condition.info,)), False
    return (condition.arguments[0], condition.info, truth) if condition.name == "has_key" else None


def _rules_out(classes: frozenset[type], unwanted: frozenset[type]) -> bool:
    return not any(issubclass(cls, tuple(unwanted)) for cls in classes)


def remove_implied_guards(residual: Residual) -> None:
    """Drops a guard that rules classes out if another names the class: earlier, or later with the same state."""
    proved: dict[Block | None, dict[Op, frozenset[type]]] = {None: {}}
    for block in residual.blocks:
        known = proved[block] = dict(proved.get(block.dominator, ()))
        excluding: dict[Op, list[Op]] = {}
        implied = set()
        for op in block.ops:
            if (test := _class_guard(op)) is None or test[0].kind is not object:
                continue
            subject, classes, is_positive = test
            if is_positive:
                known[subject] = classes
                for earlier in excluding.pop(subject, ()):
                    if snapshot_of(earlier) is snapshot_of(op) and _rules_out(classes, _class_guard(earlier)[1]):  # type: ignore[index]
                        implied.add(earlier)
            elif subject in known and _rules_out(known[subject], classes):
                implied.add(op)
            elif subject.stamp.classes is None and subject not in known:
                excluding.setdefault(subject, []).append(op)
        block.ops = [op for op in block.ops if op not in implied]


def _last_class_guard(block: Block) -> Op | None:
    """What follows it in the block is pure work on other values, class tests, and guards that resume where it does."""
    snapshots, used = set(), set[Op]()
    for op in reversed(block.ops[:-1]):
        if op.name == "guard":
            snapshots.add(snapshot_of(op))
            if (test := _class_guard(op)) is not None:
                return op if len(snapshots) == 1 and test[0] not in used else None
        elif op.name in EFFECTS:
            break
        elif op.name != "has_key":
            used.update(operands(op))
    return None


def sink_class_guards(residual: Residual) -> None:
    """Where classes are told apart just after a guard that lists them, only the last arm needs the guard."""
    for block in residual.blocks:
        end = block.ops[-1]
        if end.name != "branch":
            continue
        guard, test = _last_class_guard(block), _class_test(end.arguments[0], True)
        if guard is None or test is None or test[0].kind is not object:
            continue
        listed = _class_guard(guard)
        if listed is not None and listed[0] is test[0] and listed[2] and test[1] < listed[1]:
            block.ops.remove(guard)
            guard.block = others = block.successors[test[2]]
            guard.arguments = (Op("has_key", (test[0],), bool, end.arguments[0].stamp, listed[1] - test[1], others),)
            guard.info = True
            others.ops[:0] = (*guard.arguments, guard)


def fuse_texts(residual: Residual) -> None:
    """Joins in one step the parts of a text that is made only to be joined to more."""
    if not any(op.name == "join_texts" for op in residual):
        return
    uses = Counter(operand for op in residual if op.name not in _CHECKS for operand in operands(op))
    for block in residual.blocks:
        made: set[Op] = set()
        fused: set[Op] = set()
        for op in block.ops:
            if op.name == "join_texts":
                inner = {part for part in op.arguments if type(part) is Op and part in made and uses[part] == 1}
                parts = [one for part in op.arguments for one in (part.arguments if part in inner else (part,))]
                if len(parts) <= _MOST_PARTS:
                    op.arguments = tuple(parts)
                    fused |= inner
                made.add(op)
        for op in block.ops:
            if op.name in (*_CHECKS, "guard") and op.arguments[0] in fused:
                fused.add(op)
        block.ops = [op for op in block.ops if op not in fused]


def simplify(residual: Residual, is_sampled: bool = False) -> None:
    remove_dead_code(residual)
    straighten(residual)
    remove_implied_guards(residual)
    remove_dead_code(residual)
    while remove_idle_branches(residual):
        remove_dead_code(residual)
    sink_class_guards(residual)
    remove_dead_code(residual)
    fuse_texts(residual)
    if any(op.name in ("call", "call_python") for op in residual):
        return
    if is_sampled:  # or the time in a leaf would all go to its caller, and never earn it a better unit
        for block in residual.blocks:
            block.ops[-1:-1] = [statement("poll", (), block, ())] * (block.ops[-1].name == "return")
    else:
        del residual.blocks[0].ops[0]  # a leaf needs no more stack than its caller's check has left


def verify(residual: Residual) -> None:
    """Every block ends once, every phi has an operand for each way in, and every use is dominated by its definition."""
    defined: dict[Block, set[Op]] = {}
    for block in residual.blocks:
        forward = [defined[other] for other in block.predecessors if other in defined]
        available = set.intersection(*forward) if forward else set(residual.parameters)
        available.update(block.phis)
        assert [op.name in ENDS for op in block.ops] == [False] * (len(block.ops) - 1) + [True], (
            "a block's end is wrong"
        )
        for op in block.ops:
            assert not any(argument is UNDEFINED for argument in op.arguments), f"{op.name} uses an undefined value"
            for operand in operands(op):
                assert operand in available, (
                    f"{op.name} in b{block.number} uses a {operand.name} that does not reach it"
                )
            available.add(op)
        defined[block] = available
    for block in residual.blocks:
        for phi in block.phis:
            for way, operand in zip(block.predecessors, phi.arguments, strict=True):
                if type(operand) is Op:
                    assert operand in defined[way], (
                        f"a phi of b{block.number} uses a {operand.name} that does not reach it"
                    )
                    assert operand.kind == phi.kind, f"a phi of b{block.number} mixes {phi.kind} and {operand.kind}"
