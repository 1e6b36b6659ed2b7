// Diffs, with the lines that a judge quoted.

/** As the judge's evidence rule compares them: without white space or a diff's line marks. */
const bare = (text) => text.replace(/^[+-]/gm, "").replace(/\s+/g, "");

/** A file's lines, each with its kind. Before the first hunk, "---" and "+++" are no changes. */
function linesOf(file) {
  let inHunk = false;
  return file.text
    .replace(/\n$/, "")
    .split("\n")
    .map((text) => {
      inHunk ||= text.startsWith("@@");
      const kind = { "+": "added", "-": "removed", "@": "header" }[text[0]] ?? "context";
      return { text, kind: inHunk ? kind : "header" };
    });
}

/** The lines that hold a quote. Where it occurs several times, those of the first that is a change. */
function quotedLines(lines, quote) {
  const wanted = bare(quote);
  if (!wanted) return [];
  let whole = "";
  const spans = lines.map((line) => ({ line, start: whole.length, end: (whole += bare(line.text)).length }));
  let first = [];
  for (let at = whole.indexOf(wanted); at >= 0; at = whole.indexOf(wanted, at + wanted.length)) {
    const held = spans
      .filter(({ start, end }) => start < at + wanted.length && end > at)
      .map(({ line }) => line);
    if (held.some(({ kind }) => kind === "added" || kind === "removed")) return held;
    if (!first.length) first = held;
  }
  return first;
}

/** The diff's elements, and for each finding whose quote is in it, the first line that it quotes. */
function markedDiff(files, findings) {
  const parsed = files.map((file) => ({ ...file, lines: file.text ? linesOf(file) : [] }));
  const starts = new Map();
  for (const finding of findings.filter((each) => each.evidence)) {
    const named = (file) => finding.location?.split("::")[0] === file.path;
    for (const file of sortedBy(parsed, (each) => !named(each))) {
      const lines = quotedLines(file.lines, finding.evidence);
      for (const line of lines) line.quoted = true;
      if (lines.length && starts.set(finding, lines[0])) break;
    }
  }
  const lineElement = (line) =>
    (line.element = h(
      `div.${line.kind}${line.quoted ? ".quoted" : ""}`,
      { tabindex: line.quoted && -1 },
      line.text,
    ));
  const fileElement = ({ path, kind, lines, left_out }) =>
    h(
      "details",
      { open: (kind === "source" && lines.length < 1000) || lines.some((line) => line.quoted) },
      h("summary", h("code", path || "text outside any file"), kind !== "source" && [" ", tag(kind)]),
      lines.length > 0 && h("div.diff", lines.map(lineElement)),
      left_out > 0 && h("p.muted", `${counted(left_out, "character")} left out of this page.`),
    );
  return { elements: parsed.map(fileElement), starts };
}
