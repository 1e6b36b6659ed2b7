// Search, filters and sorting for any list.

/** A menu whose value lives in the address. `options` are [value, label], and the first is the default. */
function menu(params, name, label, options, changed) {
  const select = h(
    "select",
    { name, "aria-label": label },
    options.map(([value, text]) => h("option", { value }, text)),
  );
  select.selectedIndex = Math.max(
    0,
    options.findIndex(([value]) => value === params.get(name)),
  );
  select.addEventListener("change", () => {
    remember(params, name, select.selectedIndex ? select.value : "");
    changed();
  });
  return select;
}

/** A menu, and below it what `show` makes of the chosen place. */
function chosen(params, name, label, options, show) {
  const body = h("div.stack");
  const update = () => fill(body, show(picker.selectedIndex));
  const picker = menu(params, name, label, options, () => {
    update();
    drawCharts();
  });
  update();
  return [h("label.choice", label, picker), body];
}

/** A filter with an option for each value that `read` finds among the items. */
const byValue = (name, everything, items, read) => ({
  name,
  options: [
    ["", everything],
    ...tally(items.map(read)).map(([value, n]) => [
      value,
      `${value} (${count(n)})`,
      (item) => read(item) === value,
    ]),
  ],
});

const searchable = (text) => text.normalize("NFKC").toLowerCase();

/**
 * A search box and menus above a card that `show` fills. A filter's option is [value, label, test], and an
 * order is [value, label, key], lowest key first. Every word of a search must occur in an item's `words`.
 */
function finder({ params, noun, items, words, filters, orders, show }) {
  const entries = items.map((item) => ({ item, text: searchable(words(item).join("\n")) }));
  const search = h("input", {
    type: "search",
    placeholder: `Search ${noun}`,
    "aria-label": `Search ${noun}`,
    value: params.get("q"),
    oninput() {
      update();
      remember(params, "q", search.value);
    },
  });
  const menus = filters.map(({ name, options }) => menu(params, name, capitalised(name), options, update));
  const order = orders && menu(params, "sort", "Sort", orders, update);
  const [found, results] = [h("output"), h("section.card")];

  function update() {
    const terms = searchable(search.value).split(/\s+/);
    const tests = menus.flatMap((select, place) => filters[place].options[select.selectedIndex][2] ?? []);
    const matches = entries
      .filter(({ item, text }) => terms.every((term) => text.includes(term)) && tests.every((t) => t(item)))
      .map(({ item }) => item);
    found.value = `${count(matches.length)} of ${count(items.length)}`;
    const sorted = order ? sortedBy(matches, orders[order.selectedIndex][2]) : matches;
    fill(results, sorted.length ? show(sorted) : h("p.empty", `No ${noun}${items.length ? " match" : ""}.`));
  }
  update();
  return [h("div.filters", { role: "search" }, search, menus, order, found), results];
}

function sortedBy(items, key) {
  return items
    .map((item) => ({ item, key: key(item) }))
    .sort((a, b) => (a.key < b.key ? -1 : Number(a.key > b.key)))
    .map(({ item }) => item);
}
