"""The protocol: documents and positions in; diagnostics, definitions, completions and the rest out.

Every request is answered from a fresh `Snapshot`, so a change to any file shows at once.
"""

from __future__ import annotations

import asyncio
import functools
import gc
import os
from collections.abc import Callable
from pathlib import Path
from time import perf_counter
from typing import Any

from lsprotocol import types
from pygls.capabilities import get_capability
from pygls.lsp.server import LanguageServer
from pygls.workspace import TextDocument

import interp
from interp.modules import LoadError
from interp.modules.navigation.definitions import where
from interp.modules.navigation.references import references
from interp.syntax import parse
from interp.tools.lsp import completion, tokens
from interp.tools.lsp.buffers import Snapshot, canonical
from interp.tools.lsp.cursor import Cursor
from interp.tools.lsp.documents import Document, Positions, units
from interp.tools.reference import Entry, entries, flattened

_KINDS = {
    "type": types.SymbolKind.Class,
    "constructor": types.SymbolKind.Constructor,
    "method": types.SymbolKind.Method,
}
_OFFSETS = "text_document.signature_help.signature_information.parameter_information.label_offset_support"
_SHORT_PAUSE, _LONG_PAUSE = 0.02, 0.5
_SLOW_CHECK = 0.1
"""A check that takes this many seconds would hold up typing, and so waits for the long pause."""


class Server(LanguageServer):
    def __init__(self) -> None:
        super().__init__("interp", interp.__version__)
        self.was_shut_down = False
        self._checks: dict[str, asyncio.TimerHandle] = {}
        self._slow: set[str] = set()

    def analyse(self, document: TextDocument) -> tuple[Snapshot, str]:
        documents = self.workspace.text_documents.values()
        snapshot = Snapshot({canonical(each.path): each.source.encode("utf-8", "replace") for each in documents})
        return snapshot, snapshot.module_at(canonical(document.path), document.source)

    def positions(self, text: str) -> Positions:
        return Positions(text, self.workspace.position_codec)

    def cursor(self, document: TextDocument, position: types.Position) -> Cursor:
        positions = self.positions(document.source)
        return Cursor(*self.analyse(document), positions.lines, *positions.cursor(position))

    def check_soon(self, document: TextDocument) -> None:
        """After a pause, so that the completion that follows a keystroke is answered first."""
        self.cancel_check(document.uri)
        pause = _LONG_PAUSE if document.uri in self._slow else _SHORT_PAUSE
        self._checks[document.uri] = asyncio.get_running_loop().call_later(pause, self.check, document)

    def cancel_check(self, uri: str) -> None:
        if uri in self._checks:
            self._checks.pop(uri).cancel()

    def check(self, document: TextDocument, is_first: bool = False) -> None:
        self.cancel_check(document.uri)
        start, positions, snapshot = perf_counter(), self.positions(document.source), None
        try:
            snapshot, module = self.analyse(document)
            found = [(p.diagnostic.span, p.diagnostic.message, p.is_error) for p in snapshot.problems_in(module)]
            if is_first:
                snapshot.prepare_completion(module)
        except LoadError as error:
            found = [((1, 1, 1, 1), str(error), True)]
        levels = (types.DiagnosticSeverity.Warning, types.DiagnosticSeverity.Error)
        diagnostics = [
            types.Diagnostic(positions.range(span), message, levels[is_error], source="interp")
            for span, message, is_error in found
        ]
        (self._slow.add if perf_counter() - start > _SLOW_CHECK else self._slow.discard)(document.uri)
        if snapshot is not None:
            snapshot.keep_library()
        if is_first:
            del snapshot
            gc.collect()
            gc.freeze()  # or a search of every tree for cycles would fall on some keystroke
        parameters = types.PublishDiagnosticsParams(document.uri, diagnostics, document.version)
        self.text_document_publish_diagnostics(parameters)

    def definitions(self, document: TextDocument, at: types.Position) -> list[tuple[types.Location, Entry | None]]:
        """Where the name at a position is defined, and any declaration there."""
        line, before = self.positions(document.source).cursor(at)
        snapshot, module = self.analyse(document)
        # A cursor just after a name is still on it.
        finding = where(snapshot, module, line, before + 1) or where(snapshot, module, line, before)
        found = []
        for place in finding.places if finding else ():
            is_here = place.path in (module, canonical(document.path))
            if is_here or os.path.isfile(place.path):
                source = snapshot.find(module if is_here else snapshot.open(place.path))
                declared = flattened(entries(snapshot.workspace.syntax(source), source.text()))
                entry = next((e for e in declared if e.node.name.span[:2] == (place.line, place.column)), None)
                span = entry.node.name.span if entry else (place.line, place.column, place.line, place.column - 1)
                uri = document.uri if is_here else Path(place.path).as_uri()
                text = document.source if is_here else source.text()
                found.append((types.Location(uri, self.positions(text).range(span)), entry))
        return found

    def references(self, document: TextDocument, params: types.ReferenceParams) -> list[types.Location]:
        line, before = self.positions(document.source).cursor(params.position)
        snapshot, module = self.analyse(document)
        project = snapshot.find(module).project
        others = [source.name for source in (*project.modules(), *project.tests())] if project else []
        found = references(snapshot, module, line, before + 1, others)
        found = found or references(snapshot, module, line, before, others)
        places = {snapshot.find(module): (document.uri, self.positions(document.source))}
        for source in {reference.source for reference in found} - places.keys():
            places[source] = Path(source.path or "").as_uri(), self.positions(source.text())
        return [
            types.Location(places[source][0], places[source][1].range(span))
            for source, span, is_definition in found
            if params.context.include_declaration or not is_definition
        ]


def _symbol(positions: Positions, entry: Entry, name: str) -> types.DocumentSymbol:
    whole, own = entry.node.span, entry.node.name.span
    ends = [whole[2:], own[2:], *(member.node.span[2:] for member in entry.members)]
    return types.DocumentSymbol(
        name=name,
        kind=_KINDS[entry.kind],
        range=positions.range((*min(whole[:2], own[:2]), *max(ends))),
        selection_range=positions.range(own),
        detail=entry.heading.rpartition("\n")[2].removeprefix("type ").removeprefix(entry.name).strip(),
        children=[_symbol(positions, member, member.node.name.text) for member in entry.members],
    )


def make_server() -> Server:
    server = Server()
    _follow_documents(server)
    _answer_requests(server)
    return server


def _follow_documents(server: Server) -> None:
    @server.feature(types.TEXT_DOCUMENT_DID_OPEN)
    def opened(params: types.DidOpenTextDocumentParams) -> None:
        documents = server.workspace.text_documents
        key = next(key for key, document in documents.items() if document.uri == params.text_document.uri)
        documents[key] = Document(documents[key])
        server.check(documents[key], is_first=True)

    @server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
    def changed(params: types.DidChangeTextDocumentParams) -> None:
        server.check_soon(server.workspace.get_text_document(params.text_document.uri))

    @server.feature(types.TEXT_DOCUMENT_DID_SAVE)
    def saved(params: types.DidSaveTextDocumentParams) -> None:
        for each in server.workspace.text_documents.values():
            server.check(each)

    @server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
    def closed(params: types.DidCloseTextDocumentParams) -> None:
        server.cancel_check(params.text_document.uri)
        server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(params.text_document.uri, []))

    @server.feature(types.SHUTDOWN)
    def shut_down(params: None) -> None:
        server.was_shut_down = True


def _answer_requests(server: Server) -> None:
    def request(method: str, options: Any = None, failing: Any = None) -> Callable[[Callable[..., Any]], Any]:
        """Gives the handler the document too. A broken project has its diagnostic, so here it has no answer."""

        def register(answer: Callable[[TextDocument, Any], Any]) -> Any:
            def handler(params: Any) -> Any:
                try:
                    return answer(server.workspace.get_text_document(params.text_document.uri), params)
                except (LoadError, OSError, UnicodeError):
                    return failing

            return server.feature(method, options)(handler)

        return register

    @request(types.TEXT_DOCUMENT_DEFINITION, failing=[])
    def definition(document: TextDocument, params: types.DefinitionParams) -> list[types.Location]:
        return [location for location, _ in server.definitions(document, params.position)]

    @request(types.TEXT_DOCUMENT_HOVER)
    def hover(document: TextDocument, params: types.HoverParams) -> types.Hover | None:
        found = server.definitions(document, params.position)
        text = "\n\n---\n\n".join(entry.markdown() for _, entry in found if entry)
        return types.Hover(completion.markdown(text)) if text else None

    @request(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL, failing=[])
    def symbols(document: TextDocument, params: types.DocumentSymbolParams) -> list[types.DocumentSymbol]:
        text = document.source
        positions = server.positions(text)
        return [_symbol(positions, entry, entry.name) for entry in entries(parse(text), text)]

    request(types.TEXT_DOCUMENT_REFERENCES, failing=[])(server.references)

    @request(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(["."], resolve_provider=True))
    def complete(document: TextDocument, params: types.CompletionParams) -> types.CompletionList:
        return completion.completions(server.cursor(document, params.position), document.uri)

    @server.feature(types.COMPLETION_ITEM_RESOLVE)
    def resolve(item: types.CompletionItem) -> types.CompletionItem:
        try:
            snapshot = item.data and server.analyse(server.workspace.get_text_document(item.data["uri"]))[0]
            return completion.documented(item, snapshot) if snapshot else item
        except (LoadError, OSError, UnicodeError):
            return item

    @request(types.TEXT_DOCUMENT_SIGNATURE_HELP, types.SignatureHelpOptions([" "]))
    def signature(document: TextDocument, params: types.SignatureHelpParams) -> types.SignatureHelp | None:
        takes_offsets = get_capability(server.client_capabilities, _OFFSETS, False)
        width = functools.partial(units, server.workspace.position_codec) if takes_offsets else None
        return completion.signatures(server.cursor(document, params.position), width)

    @request(types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, types.SemanticTokensLegend(tokens.LEGEND, []))
    def semantic_tokens(document: TextDocument, params: types.SemanticTokensParams) -> types.SemanticTokens:
        positions = server.positions(document.source)
        return types.SemanticTokens(tokens.semantic_tokens(*server.analyse(document), positions))
