// Every version, what changed between two of them, and how one was made.

const CHANGES = ["added", "dropped", "merged", "edited", "remeasured"];

function versionsView({ version, params }) {
  const rows = data.versions.map((each) => [
    h(
      "a.figure",
      { href: address(each, "versions") },
      each === version ? h("b", each.version) : each.version,
    ),
    count(each.lessons.length),
    h("span.figure", each.parent ?? "–"),
    each.reason,
  ]);
  return [
    heading("Versions", "A version never changes. Each one names its parent and its reason."),
    card(null, null, table(["version", "lessons", "parent", "reason"], rows)),
    comparison(version, params),
    recipeCard(version),
  ];
}

function comparison(version, params) {
  const nearest = (each) => (each.old === version.parent && each.new === version.version ? 0 : 1);
  const choices = sortedBy(
    data.differences.filter((each) => [each.old, each.new].includes(version.version)),
    nearest,
  );
  if (!choices.length) return null;
  const options = choices.map((each) => [
    each.old === version.version ? each.new : each.old,
    `${each.old} → ${each.new}`,
  ]);
  return card(
    "What changed",
    null,
    chosen(params, "with", "Compare", options, (place) => changes(choices[place])),
  );
}

function changes(difference) {
  const [old, now] = [difference.old, difference.new].map((name) => versions.get(name));
  const row = (kind) => (change) => [
    lessonLink(now.kept.has(change.id) ? now : old, change.id),
    " ",
    tag(texts.get(change.id).category),
    kind === "remeasured" && h("p", `applicability ${percent(change.before)} → ${percent(change.after)}`),
    change.reason && h("p", change.reason, change.into && ["; now ", lessonLink(now, change.into)]),
    kind === "edited" &&
      change.into &&
      textChange(texts.get(change.id).prompt, texts.get(change.into).prompt),
  ];
  return [
    tiles(...CHANGES.map((kind) => [capitalised(kind), count(difference[kind].length)])),
    CHANGES.filter((kind) => difference[kind].length).map((kind) =>
      h(
        "section",
        { "data-change": kind },
        h("h3", capitalised(kind)),
        list(difference[kind], row(kind), 20),
      ),
    ),
  ];
}

/** The lines that only one of two texts has. */
function textChange(before, after) {
  const [old, now] = [before, after].map((text) => text.split("\n"));
  return h(
    "div.diff",
    old.filter((line) => !now.includes(line)).map((line) => h("div.removed", `− ${line}`)),
    now.filter((line) => !old.includes(line)).map((line) => h("div.added", `+ ${line}`)),
  );
}

function recipeCard(version) {
  function plain(value) {
    if (Array.isArray(value)) return value.map(plain).join(", ");
    if (value && typeof value === "object")
      return pairs(value)
        .map((pair) => pair.join(": "))
        .join("\n");
    return String(value ?? "");
  }
  const pairs = (fields) =>
    Object.entries(fields).map(([name, value]) => [name.replaceAll("_", " "), plain(value)]);
  const { reason, note, model_written, models, checksum, settings } = version;
  return card(
    `How ${version.version} was made`,
    null,
    facts(pairs({ reason, note, model_written, ...models, checksum })),
    pairs(settings).length > 0 && folded("Settings", facts(pairs(settings))),
  );
}
