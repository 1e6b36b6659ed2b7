// Pieces that several views are made of.

const PAGE_SIZE = 100;

const heading = (title, ...lines) =>
  h(
    "div.heading",
    h("h1", title),
    lines.filter(Boolean).map((line) => h("p", line)),
  );

const card = (title, note, ...body) =>
  h("section.card", title && h("h2", title), note ? h("p.muted", note) : null, body);

const folded = (summary, ...body) => h("details", h("summary", summary), body);

const TONES = new Map([
  ...["resolved", "met", "better", "added"].map((word) => [word, ".good"]),
  ...["unresolved", "violated", "no better"].map((word) => [word, ".bad"]),
]);
const tag = (text) => h("span.tag", text);
const status = (word) => h(`span.tag${TONES.get(word) ?? ""}`, word);
const outcome = (resolved) => (resolved == null ? null : status(resolved ? "resolved" : "unresolved"));

/** Each is [label, value, detail], or false. */
const tiles = (...items) =>
  h(
    "dl.tiles",
    items
      .filter(Boolean)
      .map(([label, value, detail]) =>
        h("div", h("dt", label), h("dd", value, detail && h("small", detail))),
      ),
  );

const rateDetail = ({ count: some, n, low, high }) =>
  n ? `${count(some)} of ${count(n)} (${Math.round(low * 100)}–${percent(high)})` : "not measured";
const rateTile = (label, rate) => [label, percent(rate.value), rateDetail(rate)];

const facts = (pairs) =>
  h(
    "dl.facts",
    pairs.map(([name, value]) => (value ? [h("dt", name), h("dd", value)] : null)),
  );

/** Fills `container` a page at a time, so that thousands of items cost no more than a hundred. */
function paged(container, items, render, size = PAGE_SIZE) {
  const more = h("button.more", { type: "button", onclick: () => showMore()?.querySelector("a")?.focus() });
  function showMore() {
    const shown = container.children.length;
    container.append(...items.slice(shown, shown + size).map(render));
    const left = items.length - container.children.length;
    more.hidden = !left;
    more.textContent = `Show ${count(Math.min(left, size))} more of ${count(left)}`;
    return container.children[shown];
  }
  showMore();
  return more;
}

function list(items, render, size) {
  const rows = h("ul.rows");
  return [rows, paged(rows, items, (item) => h("li", render(item)), size)];
}

function table(headers, rows) {
  const body = h("tbody");
  const more = paged(body, rows, (cells) =>
    h(
      "tr",
      cells.map((cell) => h("td", cell)),
    ),
  );
  const head = h(
    "thead",
    h(
      "tr",
      headers.map((name) => h("th", { scope: "col" }, name)),
    ),
  );
  return [h("div.scroll", { tabindex: 0 }, h("table", head, body)), more];
}

/** The tables, sentences and commands that `evaluate` and `analyze` print. */
function report(blocks, version) {
  function cell(text) {
    if (texts.has(text)) return lessonLink(version, text);
    if (TONES.has(text) || text === "unclear") return status(text);
    const [, value, interval] = text.match(/^(\S+) \((.*n=\d+)\)$/) ?? [];
    return value ? [value, " ", h("small.figure", `(${interval})`)] : text;
  }
  return blocks.map((block) => {
    if (typeof block === "string") return h("p.muted", block);
    if (block.text) return h("pre.command", block.text);
    return [
      h("h3", block.title),
      table(
        block.headers,
        block.rows.map((row) => row.map(cell)),
      ),
    ];
  });
}

const notFound = (what) =>
  heading("Not on this page", [`This page has no ${what}. `, h("a", { href: "#" }, "Go to the start.")]);
