"""Tables and the catalog. A statement changes a copy, so one that fails has changed nothing."""

import math
from bisect import bisect_left, insort

from values import Problem, unknown


class Table:
    def __init__(self, name, columns):
        self.name = name
        self.columns = []
        self.rows = {}
        self.indexes = {}  # by position: a sorted list of (value, row number), without NULL
        self.next_id = 1
        for column in columns:
            self.add_column(column, None)

    def copy(self):
        other = Table(self.name, [])
        other.columns, other.rows, other.next_id = self.columns.copy(), self.rows.copy(), self.next_id
        other.indexes = {position: index.copy() for position, index in self.indexes.items()}
        return other

    def column_names(self):
        return [column.name for column in self.columns]

    def position_of(self, name):
        names = self.column_names()
        if name not in names:
            raise unknown("column", name, names)
        return names.index(name)

    def primary_position(self):
        for position, column in enumerate(self.columns):
            if "PRIMARY KEY" in column.rules:
                return position
        raise unknown("key in table", self.name)

    def add_index(self, name):
        at = self.position_of(name)
        self.indexes[at] = sorted((row[at], id) for id, row in self.rows.items() if row[at] is not None)

    def add_column(self, column, value):
        if column.name in self.column_names():
            raise Problem(f"{column.name} exists already")
        self.columns.append(column)
        self.rows = {id: (*row, value) for id, row in self.rows.items()}
        if "PRIMARY KEY" in column.rules or "UNIQUE" in column.rules:
            self.add_index(column.name)

    def rows_between(self, position, low, high):
        index = self.indexes[position]
        start = 0 if low is None else bisect_left(index, (low, 0))
        end = len(index) if high is None else bisect_left(index, (high, math.inf))
        return [self.rows[id] for _, id in index[start:end]]

    def count_of(self, position, value):
        if position in self.indexes:
            return len(self.rows_between(position, value, value))
        return sum(row[position] == value for row in self.rows.values())

    def unindex(self, id):
        for position, index in self.indexes.items():
            if (value := self.rows[id][position]) is not None:
                del index[bisect_left(index, (value, id))]

    def put(self, id, row):
        self.rows[id] = row
        for position, index in self.indexes.items():
            if row[position] is not None:
                insort(index, (row[position], id))

    def append(self, row):
        self.put(self.next_id, row)
        self.next_id += 1

    def delete(self, id):
        self.unindex(id)
        del self.rows[id]

    def replace(self, id, row):
        self.unindex(id)
        self.put(id, row)


class Catalog:
    def __init__(self, entries):
        self.entries = entries

    def tables(self):
        return [entry for _, entry in sorted(self.entries.items()) if isinstance(entry, Table)]

    def lookup(self, name):
        if name not in self.entries:
            raise unknown("table", name, sorted(self.entries))
        return self.entries[name]

    def table(self, name):
        found = self.lookup(name)
        if not isinstance(found, Table):
            raise Problem(f"{name} is a view")
        return found

    def store(self, name, entry):
        return Catalog({**self.entries, name: entry})

    def create(self, name, entry):
        if name in self.entries:
            raise Problem(f"{name} exists already")
        return self.store(name, entry)

    def drop(self, name):
        self.lookup(name)
        return Catalog({key: entry for key, entry in self.entries.items() if key != name})
