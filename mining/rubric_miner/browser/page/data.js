// The page's data, and the questions that the views ask of it.

const data = JSON.parse(document.getElementById("data").textContent);
const texts = new Map(Object.entries(data.texts));
const versions = new Map(data.versions.map((version) => [version.version, version]));

for (const version of versions.values()) {
  const drafts = version.dropped.flatMap((entry) => entry.lesson ?? []);
  for (const lesson of [...version.lessons, ...drafts]) Object.assign(lesson, texts.get(lesson.id));
  version.kept = new Map(version.lessons.map((lesson) => [lesson.id, lesson]));
}

/** Its ancestors on this page, oldest first, and then the version itself. */
const lineage = (version) => [...version.ancestors.flatMap((name) => versions.get(name) ?? []), version];

/** Everything that went in the making of a version or its ancestors, newest version first. */
const departures = (version) =>
  lineage(version)
    .reverse()
    .flatMap((each) => each.dropped.map((entry) => ({ ...entry, version: each })));

/** A lesson as it last stood in this version or an ancestor, or else wherever it is known. */
function findLesson(id, near) {
  for (const version of [...lineage(near).reverse(), ...versions.values()]) {
    if (version.kept.has(id)) return { lesson: version.kept.get(id), version };
    const entry = version.dropped.findLast((each) => each.lesson?.id === id);
    if (entry) return { lesson: entry.lesson, version, entry };
  }
  return null;
}

/** `all`, `wrong` or `right`: the share of such probes that a lesson applies to, with its interval. */
const rateOn = (lesson, probes) => data.rates[lesson.rates[probes]];

/** Each distinct value with its count, the commonest first. */
function tally(values) {
  const counts = new Map();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1]);
}
