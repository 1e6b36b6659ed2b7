// A lesson's probe results as a row of cells: wrong patches on the left, right ones on the right.

const PROBE_KINDS = { wrong: "a wrong patch", right: "a right patch", unlabelled: "an unlabelled patch" };
const ANSWERS = { 1: "applies", 0: "does not apply", "?": "unknown" };

const kindOf = (probe) => (probe.resolved == null ? "unlabelled" : probe.resolved ? "right" : "wrong");

/** The probes in drawing order: by kind with a gap between, and then by how many lessons apply. */
function columnsOf(version) {
  if (version.columns) return version.columns;
  const probes = version.probes.map((probe, place) => ({
    ...probe,
    place,
    kind: kindOf(probe),
    reach: version.lessons.reduce((n, lesson) => n + (lesson.results[place] === "1"), 0),
  }));
  version.columns = Object.keys(PROBE_KINDS)
    .map((kind) =>
      sortedBy(
        probes.filter((probe) => probe.kind === kind),
        (probe) => -probe.reach,
      ),
    )
    .filter((group) => group.length)
    .flatMap((group, place) => (place ? [null, ...group] : group));
  return version.columns;
}

function strip(version, lesson) {
  if (!lesson.results) return h("small", "not probed");
  const columns = columnsOf(version);
  const cells = { off: "", wrong: "", right: "", unlabelled: "" };
  columns.forEach((probe, x) => {
    const answer = probe && lesson.results[probe.place];
    if (answer && answer !== "?") cells[answer === "1" ? probe.kind : "off"] += `M${x} 0h.8v1h-.8z`;
  });
  const [wrong, right] = ["wrong", "right"].map((kind) => rateOn(lesson, kind));
  const drawing = h(
    "svg.strip",
    {
      viewBox: `0 0 ${columns.length} 1`,
      preserveAspectRatio: "none",
      role: "img",
      "aria-label": `Applies to ${wrong.count} of ${wrong.n} wrong patches and ${right.count} of ${right.n} right ones`,
    },
    Object.entries(cells).map(([kind, d]) => d !== "" && h(`path.${kind}`, { d })),
  );
  function namePointedProbe({ clientX, currentTarget }) {
    const { left, width } = drawing.getBoundingClientRect();
    const probe = columns[Math.floor(((clientX - left) / width) * columns.length)];
    currentTarget.title = probe
      ? `${probe.instance_id}, ${PROBE_KINDS[probe.kind]}: ${ANSWERS[lesson.results[probe.place]]}`
      : "";
  }
  return h("div", { onpointermove: namePointedProbe }, drawing);
}

function stripLegend(version, lessons) {
  if (!lessons.some((lesson) => lesson.results)) return null;
  const kinds = new Set(version.probes.map(kindOf));
  return h(
    "div.legend",
    Object.entries(PROBE_KINDS).map(
      ([kind, name]) => kinds.has(kind) && h(`span.${kind}`, `applies to ${name}`),
    ),
    h("span.off", "does not apply"),
    lessons.some((lesson) => lesson.results.includes("?")) && h("span.unknown", "unknown"),
  );
}
