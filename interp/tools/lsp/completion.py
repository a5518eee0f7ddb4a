"""Completion items and signatures, made from the candidates at a cursor."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator

from lsprotocol import types

from interp.syntax import tree
from interp.tools.lsp.buffers import Snapshot
from interp.tools.lsp.candidates import Candidate, Candidates
from interp.tools.lsp.cursor import Cursor, descendants
from interp.tools.lsp.skimming import WORD
from interp.tools.reference import Entry, entry_of

_MOST_ITEMS = 200
_MOST_SIGNATURES = 8
_MOST_OWNERS = 4
_KINDS = {
    "type": types.CompletionItemKind.Class,
    "constructor": types.CompletionItemKind.Constructor,
    "method": types.CompletionItemKind.Method,
    "function": types.CompletionItemKind.Function,
    "variable": types.CompletionItemKind.Variable,
    "field": types.CompletionItemKind.Field,
    "module": types.CompletionItemKind.Module,
    "keyword": types.CompletionItemKind.Keyword,
}


def completions(cursor: Cursor, uri: str) -> types.CompletionList:
    """The names that start with the word typed, in either case. A list that was cut is asked for again."""
    prefix = cursor.word.lower()
    candidates = Candidates(cursor, lambda name: name.lower().startswith(prefix))
    by_name: defaultdict[str, list[Candidate]] = defaultdict(list)
    named = (Candidate(name, "variable", 1) for name in _parameter_names(cursor) if name.lower().startswith(prefix))
    found = [*candidates.at_cursor(), *named] if cursor.is_in_code else []
    for candidate in sorted(found, key=lambda each: (each.rank, each.name)):
        by_name[candidate.name].append(candidate)
    by_name.pop(cursor.filled_word, None)
    names = list(filter(WORD.fullmatch, by_name))
    items = [_item(by_name[name], candidates, uri) for name in names[:_MOST_ITEMS]]
    return types.CompletionList(is_incomplete=len(names) > _MOST_ITEMS, items=items)


def _parameter_names(cursor: Cursor) -> Iterator[str]:
    """For a named argument. With nothing typed they would only be noise."""
    if cursor.word and cursor.before.endswith((" ", "(")) and not cursor.before.rstrip().endswith("."):
        if call := cursor.enclosing_call():
            for entry in _callees(cursor, call.function):
                yield from (each.name.text for each in entry.parameters if each.name.text != "self")


def _item(namesakes: list[Candidate], candidates: Candidates, uri: str) -> types.CompletionItem:
    first = namesakes[0]
    kind = _KINDS.get(first.kind, types.CompletionItemKind.Method)
    item = types.CompletionItem(first.name, kind=kind, sort_text=f"{first.rank:d}{first.name}")
    if first.module and first.declared:
        owners = list(dict.fromkeys(each.declared.owner for each in namesakes if each.declared and each.declared.owner))
        listed = ", ".join(owners[:_MOST_OWNERS] + ["..."] * (len(owners) > _MOST_OWNERS))
        item.detail = candidates.skim(first.module).heading(first.declared) + (f"  ({listed})" if owners else "")
        item.data = {"uri": uri, "module": first.module.name, "path": [first.declared.owner, first.declared.name]}
    return item


def documented(item: types.CompletionItem, snapshot: Snapshot) -> types.CompletionItem:
    """Only the item that the user is looking at is worth parsing."""
    assert item.data is not None
    skim = snapshot.skim(snapshot.find(item.data["module"]))
    declared = next((each for each in skim.declared if [each.owner, each.name] == item.data["path"]), None)
    if declared and (entry := skim.entry(declared)):
        item.documentation = markdown(entry.markdown())
    return item


def markdown(text: str) -> types.MarkupContent:
    return types.MarkupContent(types.MarkupKind.Markdown, text)


def signatures(cursor: Cursor, width: Callable[[str], int] | None) -> types.SignatureHelp | None:
    """`width` measures text in the editor's units, if it takes parameters as offsets and not as substrings."""
    call = cursor.enclosing_call()
    found = [_signature(entry, call, cursor, width) for entry in _callees(cursor, call.function)] if call else []
    return types.SignatureHelp(found, 0, found[0].active_parameter) if found else None


def _callees(cursor: Cursor, function: tree.Expr) -> Iterator[Entry]:
    name = _name_of(function)
    mention = cursor.world.mention_at(*function.span[2:])
    if name is None:
        return
    if mention and mention.local:
        for node in descendants(cursor.tree):
            if isinstance(node, tree.Definition) and node.name.span == mention.local.span and node.parameters:
                yield entry_of(node, [], cursor.lines)
        return
    candidates = Candidates(cursor, name.__eq__)
    if isinstance(function, tree.Name):
        found = candidates.names(mention)
    elif isinstance(function, tree.Autoscope):
        found = candidates.constructors()
    else:
        found = candidates.members(mention, _receiver_name(function)[:1].isupper())
    for candidate in sorted(found, key=lambda each: each.rank)[:_MOST_SIGNATURES]:
        if candidate.module and candidate.declared and candidate.kind != "field":
            if (entry := candidates.skim(candidate.module).entry(candidate.declared)) and entry.parameters:
                yield entry


def _name_of(expression: tree.Expr) -> str | None:
    name = expression if isinstance(expression, tree.Name) else getattr(expression, "name", None)
    return name.text if isinstance(name, tree.Name) else name


def _receiver_name(function: tree.Expr) -> str:
    return (_name_of(function.receiver) or "") if isinstance(function, tree.Access) else ""


def _signature(
    entry: Entry, call: tree.Call, cursor: Cursor, width: Callable[[str], int] | None
) -> types.SignatureInformation:
    label, parameters = entry.name, []
    for text in entry.written_parameters:
        label += " "
        parameters.append(types.ParameterInformation((width(label), width(label + text)) if width else text))
        label += text
    names = [parameter.name.text for parameter in entry.parameters]
    is_on_type = _receiver_name(call.function) == entry.name.partition(".")[0]
    open_names = [name for name in names if name != "self" or is_on_type]
    active = None
    for argument in call.arguments:
        inner = argument.inner if isinstance(argument, tree.Group) else argument
        active = inner.name.text if isinstance(inner, tree.Named) else next(iter(open_names), None)
        open_names = [name for name in open_names if name != active]
        if cursor.place <= argument.span[2:]:
            break
    index = names.index(active) if active in names else len(names)
    return types.SignatureInformation(label, markdown(entry.doc) if entry.doc else None, parameters, index)
