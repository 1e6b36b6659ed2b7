// One lesson: its text, its measurements and where it came from.

const LABEL = /^(Applies when:|Failure it prevents:|Check:|Not a violation when:)/gm;

/** Without the labels that every lesson has, which would match any search for them. */
const unlabelled = (prompt) => prompt.replace(LABEL, "");

function lessonView({ version: asked, id }) {
  const found = findLesson(id, asked);
  if (!found) return notFound(`lesson ${id}`);
  const { lesson, version, entry } = found;
  const standing = entry
    ? fate(entry, version)
    : version !== asked && `Not in ${asked.version}; shown as in ${version.version}.`;
  return [
    h("a", { href: address(asked, "lessons") }, `← Lessons of ${asked.version}`),
    heading(lesson.title, [tag(lesson.category), " ", h("code", lesson.id)]),
    standing && h("p.card.callout", standing),
    h(
      "div.sidebar",
      h(
        "div.stack",
        card("As the judge sees it", null, promptText(lesson.prompt)),
        mergedCard(lesson, version),
      ),
      h(
        "div.stack",
        probesCard(lesson, version),
        flagsCard(lesson, asked),
        sourcesCard(lesson),
        keptCard(lesson),
      ),
    ),
  ];
}

const fate = (entry, version) => [
  entry.into ? ["Went into ", lessonLink(version, entry.into)] : "Dropped",
  ` in ${version.version} (${entry.stage}): ${entry.reason}`,
];

/** The exact text, with only its labels in bold. */
const promptText = (prompt) =>
  h(
    "div.prompt",
    prompt.split("\n").map((line) => {
      const [, label, rest] = line.split(LABEL);
      return label ? h("p.labelled", h("b", label), rest) : h(line.startsWith("- ") ? "p.step" : "p", line);
    }),
  );

function probesCard(lesson, version) {
  if (!lesson.results) {
    const known = lesson.applicability != null;
    const note = known
      ? `${percent(lesson.applicability)}, with no result for single probes.`
      : "Not measured.";
    return card("Applicability", note);
  }
  const answers = columnsOf(version)
    .filter(Boolean)
    .map((probe) => [probe.instance_id, probe.kind, ANSWERS[lesson.results[probe.place]]]);
  return card(
    "Applicability",
    "How often its situation arises, violated or not.",
    tiles(
      rateTile("Wrong probes", rateOn(lesson, "wrong")),
      rateTile("Right probes", rateOn(lesson, "right")),
      rateTile("All probes", rateOn(lesson, "all")),
    ),
    strip(version, lesson),
    stripLegend(version, [lesson]),
    folded("Each probe", table(["task", "patch", "lesson"], answers)),
  );
}

function flagsCard({ id }, version) {
  const flagged = data.verdicts.filter((verdict) =>
    violationsOf(verdict).some((each) => each.criterion === id),
  );
  const link = h(
    "a",
    { href: `${address(version, "verdicts")}?q=${id}` },
    counted(flagged.length, "verdict"),
  );
  return flagged.length > 0 && card("Flags", null, h("p", "It is violated in ", link, "."));
}

function sourcesCard({ sources }) {
  const checked = (result, yes, no) =>
    result != null && [" ", h(`span.tag.${result ? "good" : "bad"}`, result ? yes : no)];
  const row = (source) => [
    source.instance_id || source.attempt,
    checked(source.flagged, "flags the failure", "misses the failure"),
    checked(source.spared, "spares the fix", "flags the fix"),
    h("p", [source.repo, source.curator && `drafted by ${source.curator}`].filter(Boolean).join(", ")),
  ];
  const note = sources.length
    ? `Mined from ${counted(sources.length, "failed attempt")}.`
    : "None is recorded.";
  return card("Sources", note, list(sources, row, 10));
}

function mergedCard(lesson, version) {
  const replaced = new Set(lesson.replaces);
  const entries = departures(version).filter(
    (entry) =>
      entry.lesson &&
      entry.lesson.id !== lesson.id &&
      (entry.into === lesson.id || replaced.has(entry.lesson.id)),
  );
  const drafts = new Map(entries.map((entry) => [entry.lesson.id, entry]));
  const rows = [
    ...[...drafts.values()].map((entry) => [
      [lessonLink(entry.version, entry.lesson.id), " ", tag(entry.stage)],
      h("p", entry.lesson.applies_when),
      h("p", `${entry.version.version}: ${entry.reason}`),
    ]),
    ...lesson.replaces.filter((id) => !drafts.has(id)).map((id) => lessonLink(version, id, h("code", id))),
  ];
  return card(
    "Merged into it",
    rows.length ? null : "Nothing.",
    rows.length > 0 && list(rows, (row) => row, 10),
  );
}

function keptCard({ id }) {
  const rows = data.versions
    .filter((version) => version.kept.has(id))
    .map((version) => [
      h("a", { href: address(version, "lesson", id) }, version.version),
      percent(version.kept.get(id).applicability),
    ]);
  return rows.length > 1 && card("In each version", null, table(["version", "applicability"], rows));
}
