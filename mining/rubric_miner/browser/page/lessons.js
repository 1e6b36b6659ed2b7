// A version's lessons.

const atLeast = (share) => (lesson) => lesson.applicability != null && lesson.applicability >= share;
const wrongLead = (lesson) => {
  const [wrong, right] = ["wrong", "right"].map((kind) => rateOn(lesson, kind).value);
  return wrong == null || right == null ? -Infinity : wrong - right;
};

const APPLICABILITIES = [
  ["", "Any applicability"],
  ["high", "Applies to 75% or more", atLeast(0.75)],
  ["half", "Applies to 50% or more", atLeast(0.5)],
  ["low", "Applies to under 50%", (lesson) => atLeast(0)(lesson) && !atLeast(0.5)(lesson)],
  ["unknown", "Not measured", (lesson) => lesson.applicability == null],
];
const LESSON_ORDERS = [
  ["most", "Most applicable first", (lesson) => -(lesson.applicability ?? -1)],
  ["least", "Least applicable first", (lesson) => lesson.applicability ?? Infinity],
  ["wrong", "More on wrong than right", (lesson) => -wrongLead(lesson)],
  ["sources", "Most sources first", (lesson) => -lesson.sources.length],
  ["category", "By category", (lesson) => lesson.category.toLowerCase()],
  ["title", "By title", (lesson) => lesson.title.toLowerCase()],
];

const sourceWords = (source) => `${source.instance_id} ${source.repo} ${source.curator}`;

const lessonFinder = (version, params, show) =>
  finder({
    params,
    noun: "lessons",
    items: version.lessons,
    words: (lesson) => [lesson.id, unlabelled(lesson.prompt), ...lesson.sources.map(sourceWords)],
    filters: [
      byValue("category", "All categories", version.lessons, (lesson) => lesson.category),
      { name: "applicability", options: APPLICABILITIES },
    ],
    orders: LESSON_ORDERS,
    show: (lessons) => [stripLegend(version, lessons), show(lessons)],
  });

function lessonsView({ version, params }) {
  const row = (lesson) =>
    h(
      "div.lesson-row",
      h("div", lessonLink(version, lesson.id), " ", tag(lesson.category), h("p", lesson.applies_when)),
      strip(version, lesson),
      h("span.share", percent(lesson.applicability)),
    );
  const written = version.model_written.length > 0 && `model-written: ${version.model_written.join(" and ")}`;
  return [
    heading(version.version, [version.reason, written].filter(Boolean).map(sentence).join(" "), version.note),
    h("section.card.overview", summary(version), overviewCharts(version)),
    lessonFinder(version, params, (lessons) => list(lessons, row)),
  ];
}

function overviewCharts({ lessons }) {
  const all = tally(lessons.map((lesson) => lesson.category));
  const categories = all.slice(0, 8);
  const title = all.length > 8 ? "Lessons in the largest categories" : "Lessons by category";
  const series = { label: "lessons", values: categories.map(([, n]) => n), tone: "accent" };
  const shares = lessons.flatMap((lesson) => lesson.applicability ?? []);
  return [
    lessons.length > 0 &&
      barChart(
        title,
        categories.map(([name]) => name),
        [series],
        { row: 20 },
      ),
    shares.length > 0 && histogram("Lessons by applicability", shares),
  ];
}

function summary({ lessons, probes }) {
  const shares = lessons.flatMap((lesson) => lesson.applicability ?? []);
  const mean = shares.length ? shares.reduce((sum, share) => sum + share) / shares.length : null;
  const sources = lessons.flatMap((lesson) => lesson.sources);
  const distinct = (items, field) => new Set(items.map((item) => item[field]).filter(Boolean)).size;
  const categories = distinct(lessons, "category");
  const repos = distinct(sources, "repo");
  const labelled = tally(probes.map(kindOf)).map(([kind, n]) => `${count(n)} ${kind}`);
  return tiles(
    ["Lessons", count(lessons.length), `in ${categories} ${categories === 1 ? "category" : "categories"}`],
    ["Mean applicability", percent(mean), `of ${count(shares.length)} measured`],
    ["Probes", count(probes.length), labelled.sort().reverse().join(", ")],
    [
      "Source failures",
      count(distinct(sources, "attempt")),
      `in ${repos} ${repos === 1 ? "repository" : "repositories"}`,
    ],
  );
}
