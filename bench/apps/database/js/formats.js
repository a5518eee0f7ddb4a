// Reading CSV, and the ways of printing a result.
const { display } = require("./values.js");

const readRecord = (line) => [...`${line},`.matchAll(/(?:"((?:[^"]|"")*)"|([^,]*)),/g)]
  .map(([, quoted, plain]) => (quoted?.replaceAll('""', '"') ?? plain) || null);
const readCsv = (text) => text.split("\n").filter(Boolean).map(readRecord);
const countOf = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

function grid(headings, rows) {
  const widths = headings.map((heading, at) => Math.max(heading.length, ...rows.map((row) => display(row[at]).length)));
  const cell = (value, at) => (typeof value === "number" ? display(value).padStart(widths[at]) : display(value).padEnd(widths[at]));
  const line = (values) => values.map(cell).join(" | ").trimEnd();
  return [line(headings), widths.map((width) => "-".repeat(width)).join("-+-"), ...rows.map(line), `(${countOf(rows.length, "row")})`];
}

function csvField(value) {
  const text = value === null ? "" : display(value);
  return /[,"]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

const csv = (headings, rows) => [headings, ...rows].map((row) => row.map(csvField).join(","));
const jsonValue = (value) => (typeof value === "number" ? display(value) : JSON.stringify(value));
const json = (headings, rows) =>
  rows.map((row) => `{${row.map((value, at) => `${JSON.stringify(headings[at])}: ${jsonValue(value)}`).join(", ")}}`);

module.exports = { FORMATS: { grid, csv, json }, countOf, readCsv };
