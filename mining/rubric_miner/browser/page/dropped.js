// What went in the making of a version and its ancestors, and why.

function droppedView({ version, params }) {
  const entries = sortedBy(departures(version), (entry) => !entry.lesson);
  const row = ({ lesson, source, stage, reason, into, version: where }) => [
    lesson ? lessonLink(where, lesson.id) : `No lesson from ${source?.instance_id ?? "a failure"}`,
    " ",
    tag(stage),
    h(
      "p",
      `${where.version}: ${reason}`,
      into && into !== lesson?.id && ["; went into ", lessonLink(where, into)],
    ),
  ];
  return [
    heading("Dropped", `Lessons that went on the way to ${version.version}, and failures that gave none.`),
    finder({
      params,
      noun: "dropped lessons",
      items: entries,
      words: ({ lesson, source, stage, reason }) => [
        stage,
        reason,
        lesson && `${lesson.id} ${unlabelled(lesson.prompt)}`,
        ...(lesson?.sources ?? [source].filter(Boolean)).map(sourceWords),
      ],
      filters: [
        byValue("stage", "All stages", entries, (entry) => entry.stage),
        byValue("version", "All versions", entries, (entry) => entry.version.version),
      ],
      show: (found) => list(found, row),
    }),
  ];
}
