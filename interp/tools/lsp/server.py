"""The protocol: documents and positions in, diagnostics, definitions, hovers and symbols out.

Every request is answered from a fresh `Snapshot`, so a change to any file shows at once.
"""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.workspace import TextDocument

import interp
from interp.ir.tree import Span
from interp.modules import LoadError
from interp.modules.navigation import Place, where
from interp.syntax import parse
from interp.syntax.layout import split_lines
from interp.tools.lsp.buffers import Snapshot, canonical
from interp.tools.reference import Entry, entries, flattened

_KINDS = {
    "type": types.SymbolKind.Class,
    "constructor": types.SymbolKind.Constructor,
    "method": types.SymbolKind.Method,
}


class Server(LanguageServer):
    def analyse(self, document: TextDocument) -> tuple[Snapshot, str]:
        documents = self.workspace.text_documents.values()
        snapshot = Snapshot({canonical(each.path): each.source.encode("utf-8", "replace") for each in documents})
        return snapshot, snapshot.module_at(canonical(document.path), document.source)

    def range_of(self, lines: list[str], span: Span) -> types.Range:
        def position(line: int, characters: int) -> types.Position:
            before = lines[line - 1][:characters] if line <= len(lines) else ""
            return types.Position(line - 1, self.workspace.position_codec.client_num_units(before))

        return types.Range(position(span[0], span[1] - 1), position(span[2], span[3]))

    def publish(self, document: TextDocument) -> None:
        lines, snapshot = split_lines(document.source), None
        try:
            snapshot, module = self.analyse(document)
            found = [(p.diagnostic.span, p.diagnostic.message, p.is_error) for p in snapshot.problems_in(module)]
        except LoadError as error:
            found = [((1, 1, 1, 1), str(error), True)]
        levels = (types.DiagnosticSeverity.Warning, types.DiagnosticSeverity.Error)
        diagnostics = [
            types.Diagnostic(self.range_of(lines, span), message, levels[is_error], source="interp")
            for span, message, is_error in found
        ]
        parameters = types.PublishDiagnosticsParams(document.uri, diagnostics, document.version)
        self.text_document_publish_diagnostics(parameters)
        if snapshot is not None:
            snapshot.keep_library()

    def definitions(self, uri: str, position: types.Position) -> list[tuple[str, str, Place, Entry | None]]:
        """Where the name at a position is defined: each place's document, its text, and any declaration there."""
        document = self.workspace.get_text_document(uri)
        at = document.position_from_client_units(position)
        try:
            snapshot, module = self.analyse(document)
            # A cursor just after a name is still on it.
            finding = where(snapshot, module, at.line + 1, at.character + 1)
            finding = finding or where(snapshot, module, at.line + 1, at.character)
            found = []
            for place in finding.places if finding else ():
                is_here = place.path in (module, canonical(document.path))
                if is_here or os.path.isfile(place.path):
                    source = snapshot.find(module if is_here else snapshot.open(place.path))
                    declared = flattened(entries(snapshot.workspace.syntax(source), source.text()))
                    entry = next((e for e in declared if e.node.name.span[:2] == (place.line, place.column)), None)
                    found.append((uri if is_here else Path(place.path).as_uri(), source.text(), place, entry))
            return found
        except LoadError:
            return []

    def symbol(self, lines: list[str], entry: Entry, name: str) -> types.DocumentSymbol:
        whole, own = entry.node.span, entry.node.name.span
        ends = [whole[2:], own[2:], *(member.node.span[2:] for member in entry.members)]
        return types.DocumentSymbol(
            name=name,
            kind=_KINDS[entry.kind],
            range=self.range_of(lines, (*min(whole[:2], own[:2]), *max(ends))),
            selection_range=self.range_of(lines, own),
            detail=entry.heading.rpartition("\n")[2].removeprefix("type ").removeprefix(entry.name).strip(),
            children=[self.symbol(lines, member, member.node.name.text) for member in entry.members],
        )


def make_server() -> Server:
    server = Server("interp", interp.__version__)

    def document(params: Any) -> TextDocument:
        return server.workspace.get_text_document(params.text_document.uri)

    @server.feature(types.TEXT_DOCUMENT_DID_OPEN)
    def opened(params: types.DidOpenTextDocumentParams) -> None:
        server.publish(document(params))

    @server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
    def changed(params: types.DidChangeTextDocumentParams) -> None:
        server.publish(document(params))

    @server.feature(types.TEXT_DOCUMENT_DID_SAVE)
    def saved(params: types.DidSaveTextDocumentParams) -> None:
        for each in server.workspace.text_documents.values():
            server.publish(each)

    @server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
    def closed(params: types.DidCloseTextDocumentParams) -> None:
        server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(params.text_document.uri, []))

    @server.feature(types.TEXT_DOCUMENT_DEFINITION)
    def definition(params: types.DefinitionParams) -> list[types.Location]:
        locations = []
        for uri, text, place, entry in server.definitions(params.text_document.uri, params.position):
            span = entry.node.name.span if entry else (place.line, place.column, place.line, place.column - 1)
            locations.append(types.Location(uri, server.range_of(split_lines(text), span)))
        return locations

    @server.feature(types.TEXT_DOCUMENT_HOVER)
    def hover(params: types.HoverParams) -> types.Hover | None:
        found = server.definitions(params.text_document.uri, params.position)
        text = "\n\n---\n\n".join(entry.markdown() for *_, entry in found if entry)
        return types.Hover(types.MarkupContent(types.MarkupKind.Markdown, text)) if text else None

    @server.feature(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
    def symbols(params: types.DocumentSymbolParams) -> list[types.DocumentSymbol]:
        text = document(params).source
        lines = split_lines(text)
        return [server.symbol(lines, entry, entry.name) for entry in entries(parse(text), text)]

    return server
