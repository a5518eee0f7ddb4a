"""Evaluates a loop again and again, until the shapes of its variables settle."""

from __future__ import annotations

from collections.abc import Callable, Hashable

from interp.framework.directives import Stable
from interp.framework.loops import Loop, LoopRoot
from interp.jit.escape import mutables
from interp.jit.escape.heap import EscapesInLoop, Heap
from interp.jit.escape.merge_plans import Merge, Plan, integers_in
from interp.jit.escape.merges import make_phi
from interp.jit.evaluator.frames import Activation, Bailout, Frames, Registers
from interp.jit.ir.paths import LoopScope, Outcomes, Path, Snapshot
from interp.jit.ir.ssa import Block, Op
from interp.jit.ir.values import Value, Virtual

_MOST_PASSES = 24
_PASSES_OF_GROWTH = 3

Body = Callable[[Activation, Path, Registers, int], None]
"""Evaluates all the paths from a position to the activation's `end`."""


class Loops:
    def __init__(self, frames: Frames, heap: Heap) -> None:
        self.frames = frames
        self.heap = heap
        self.ir = heap.ir
        self.scope: LoopScope | None = None
        self._plans: dict[Hashable, Plan] = {}
        """An inner loop starts from the shapes that it had in the last pass over the outer one."""
        self._expected: tuple[Value, list[tuple[int, int]]] = (self, [])

    def expect_changes(self, state: tuple[Value, ...], least: list[tuple[int, int]]) -> None:
        """Of a tuple that the next loop carries: the indices of some items, and how low each will go."""
        self._expected = (state, least)

    def evaluate(self, activation: Activation, header: int, end: int, body: Body) -> None:
        ir, heap, frames = self.ir, self.heap, self.frames
        frames.stop_peeling(ir.path)
        graph, outer_end, outer_scope = activation.graph, activation.end, self.scope
        live, given = graph.live[header], activation.registers
        name = (graph, header, given[0] if isinstance(given[0], Stable) else None, frames.call_nodes())
        start = tuple([given[at] for at in live])
        call, (variables, viewed) = frames.call, mutables.into_loop(heap, start)
        plan = self._first_plan(name, start + (None,) * len(viewed))
        before = (ir.size, heap.virtual_objects, len(call.children), len(call.boundaries))
        back_edges: Outcomes = []
        entry = ir.path
        for passes in range(_MOST_PASSES):
            merge = Merge(heap, entry.block.depth, entry, name[:3])
            merge.may_grow = passes < _PASSES_OF_GROWTH
            if not back_edges:
                viewed = [one for one in viewed if heap.identity_of(one, entry) is None]
                start = variables + mutables.views_on(heap, entry, viewed)
                merge.bounds = integers_in(start)
                merge.plan(plan, [(entry, start)])
                plan.is_planned()
            scope = self.scope = LoopScope(entry)
            ir.size, heap.virtual_objects = before[:2]
            del call.children[before[2] :], call.boundaries[before[3] :]
            try:
                phis, block = self._open(activation, merge, plan, scope, header, viewed)
                activation.end = end
                body(activation, ir.path, activation.registers, header + 1)
                activation.position = header
                carried = [
                    (path, (*[registers[at] for at in live], *mutables.views_on(heap, path, viewed)))
                    for path, registers in scope.back_edges
                ]
                back_edges = [(merge.separate_shared(path, value), value) for path, value in carried]
                merge.changed, merge.fresh_bounds, merge.bounds = False, False, integers_in(start)
                merge.plan(plan, [(entry, start), *back_edges])
                if not merge.changed:
                    self._rehearse_entry(merge, plan, entry, start, viewed)
                    return self._close(merge, plan, phis, block, [(entry, start), *back_edges])
            except EscapesInLoop as escape:
                if escape.virtual.block.depth <= (entry.scope.entry.block.depth if entry.scope else -1):
                    raise
                frames.top, frames.call, self.scope, ir.path = activation, activation.call, outer_scope, entry
                for position in [position for position in activation.waiting if position < end]:
                    del activation.waiting[position]
                heap.materialize_if_it_exists(escape.virtual, escape.virtual.exists_if)
                entry, back_edges = ir.path, []
                plan.forget()
            finally:
                activation.end, self.scope = outer_end, outer_scope
            scope.discarded = True
        raise Bailout(f"a loop in {graph.name} does not settle")

    def _first_plan(self, name: Hashable, start: tuple[Value, ...]) -> Plan:
        plan = self._plans.setdefault(name, Plan())
        plan.forget()
        state, changes = self._expected
        for at, value in enumerate(start):
            if value is state and type(value) is tuple:
                for index, least in changes:
                    plan.expect(len(start), at).expect(len(value), index).least = least
        return plan

    def _open(
        self, activation: Activation, merge: Merge, plan: Plan, scope: LoopScope, header: int, viewed: list[Virtual]
    ) -> tuple[list[Op], Block]:
        """Starts the path and the registers of one pass. Gives the header's phis, and its block."""
        ir, entry, graph = self.ir, scope.entry, activation.graph
        block = Block(entry.block, scope.depth)
        node = activation.registers[0]
        block.runs_long = type(node) is LoopRoot or (isinstance(node, Loop) and bool(node.variants))
        phis = [make_phi(block, [], shape) for shape in merge.layout(plan)]
        activation.registers = registers = graph.template[:]
        variables = merge.build(plan, iter(phis), block)
        assert type(variables) is tuple
        for at, value in zip(graph.live[header], variables, strict=False):
            registers[at] = value
        views = dict(zip(viewed, variables[len(graph.live[header]) :], strict=True))
        stored = {**entry.stored, **views} if views else entry.stored
        ir.path = path = Path(block, entry.facts.copy(), entry.made, stored, None, scope)
        path.resume = Snapshot(activation.save(header + 1, graph.live[header]), path)
        self.heap.forget_contents()
        if header not in graph.bounded:
            poll = ir.emit("poll", (), info=self.frames.call_nodes())
            if activation.catcher is not None or graph.handlers[header]:
                poll.exit = ir.new_guard("interrupted")
                poll.exit.throws = True
        return phis, block

    def _rehearse_entry(self, merge: Merge, plan: Plan, entry: Path, start: Value, viewed: list[Virtual]) -> None:
        """Entering the loop may allocate a variable for a phi, and then the loop could reach it by two ways."""
        if viewed:
            size, unlinked = self.ir.size, entry.fork(Block(entry.block, entry.block.loop_depth))
            for end, _ in self.ir.attempt(unlinked, merge.operands, plan, start):
                for one in viewed:
                    if self.heap.identity_of(one, end) is not None:
                        raise EscapesInLoop(one)
            self.ir.size = size

    def _close(self, merge: Merge, plan: Plan, phis: list[Op], header: Block, edges: Outcomes) -> None:
        # The back edges go first: feeding them may still hoist something into the entry's block.
        rows = []
        for path, value in [*edges[1:], edges[0]]:
            fed = self.ir.attempt(
                path if path is not merge.entry else path.fork(path.block), merge.operands, plan, value
            )
            rows += [(operands, end.block) for end, operands in fed]
            if path is merge.entry and fed:
                path.made = fed[0][0].made  # what has been allocated to enter the loop is still that object after it
        for operands, block in rows[::-1]:
            block.jump_to(header)
            for phi, operand in zip(phis, operands, strict=True):
                phi.arguments.append(operand)
        if len(edges) == 1 and header.ops[0].name == "poll":
            del header.ops[0]
