"""Tables and columns as Python sees them."""

from __future__ import annotations

from interp.api.views import Value

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_ROWS_SHOWN, _CHARACTERS_SHOWN = 20, 200


class Table(Value):
    def _plain(self) -> Any:
        return {column.name(): list(column.to_vector()) for column in self.columns()}

    def _repr_html_(self) -> str:
        """What a notebook shows."""
        columns, count = self.take(_ROWS_SHOWN).columns(), self.row_count()
        rows = [_row("td", row) for row in zip(*[column.to_vector() for column in columns], strict=True)]
        rest = f"<p>The first {_ROWS_SHOWN} of {count:,} rows.</p>" if count > _ROWS_SHOWN else ""
        head = _row("th", [column.name() for column in columns])
        return f"<table><thead>{head}</thead><tbody>{''.join(rows)}</tbody></table>{rest}"


class Column(Value):
    def _plain(self) -> Any:
        return list(self.to_vector())

    def _repr_html_(self) -> str:
        return self.to_table()._repr_html_()


def _row(tag: str, values: Any) -> str:
    from html import escape

    texts = ["Nothing" if value is None else str(value) for value in values]
    shown = [text[:_CHARACTERS_SHOWN] + "…" * (len(text) > _CHARACTERS_SHOWN) for text in texts]
    return "<tr>" + "".join(f"<{tag}>{escape(text)}</{tag}>" for text in shown) + "</tr>"


VIEWS = {"Standard.Table.Table.Table": Table, "Standard.Table.Column.Column": Column}
