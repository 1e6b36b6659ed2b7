// Every lesson against every probe.

function heatMapView({ version, params }) {
  if (!version.probes.length) {
    return heading("Heat map", `${version.version} has no probes. Measure it with rubric-miner validate.`);
  }
  const row = (lesson) =>
    h(
      "div.heat-row",
      h("a", { href: address(version, "lesson", lesson.id), title: lesson.title }, lesson.title),
      strip(version, lesson),
      h("span.share", percent(lesson.applicability)),
    );
  return [
    heading(
      "Heat map",
      `A row for each lesson and a column for each of ${counted(version.probes.length, "probe")}; those that ` +
        "most lessons apply to come first. Point at a cell to name its probe. Applicability on the probes " +
        "that chose the lessons is optimistic.",
    ),
    lessonFinder(version, params, (lessons) => h("div.heat", list(lessons, row, 2 * PAGE_SIZE))),
  ];
}
