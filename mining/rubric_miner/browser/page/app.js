// The frame: tabs, the version menu, the theme and the keyboard.

const hasLibrary = versions.size > 0;
const TABS = [
  hasLibrary && ["lessons", "Lessons", lessonsView],
  hasLibrary && ["heatmap", "Heat map", heatMapView],
  hasLibrary && ["mining", "Mining", miningView],
  hasLibrary && ["dropped", "Dropped", droppedView],
  hasLibrary && ["versions", "Versions", versionsView],
  data.evaluations.length + data.precision.length > 0 && ["results", "Results", resultsView],
  data.verdicts.length > 0 && ["verdicts", "Verdicts", verdictsView],
].filter(Boolean);
const VIEWS = new Map(TABS.map(([name, , view]) => [name, view]));
if (hasLibrary) VIEWS.set("lesson", lessonView);
VIEWS.set("verdict", verdictView);

const main = document.querySelector("main");
const [tabs, versionMenu, themeButton] = ["tabs", "version", "theme"].map((id) =>
  document.getElementById(id),
);
const prefersDark = matchMedia("(prefers-color-scheme: dark)");

function render() {
  const route = currentRoute();
  const version = route.version ?? versions.get(data.start);
  const name = route.view || TABS[0][0];
  if (hasLibrary && !route.version) fill(main, notFound(`version ${route.name}`));
  else fill(main, VIEWS.has(name) ? VIEWS.get(name)(route) : notFound(`view ${name}`));
  if (!route.name) history.replaceState(null, "", address(version, name));

  const tab = ([view, label]) =>
    h(
      "a",
      { href: address(version, view), "aria-current": [name, `${name}s`].includes(view) && "page" },
      label,
    );
  fill(tabs, TABS.map(tab));
  versionMenu.value = version?.version;
  document.title = `${main.querySelector("h1").textContent} · Rubric browser`;
  drawCharts();
}

const isDark = () => (document.documentElement.dataset.theme ?? (prefersDark.matches && "dark")) === "dark";

function showTheme() {
  themeButton.textContent = isDark() ? "Light" : "Dark";
  themeButton.ariaLabel = `${themeButton.textContent} theme`;
  drawCharts({ again: true });
}

themeButton.addEventListener("click", () => {
  document.documentElement.dataset.theme = isDark() ? "light" : "dark";
  showTheme();
});
prefersDark.addEventListener("change", showTheme);

fill(
  versionMenu,
  data.versions.map(({ version }) => h("option", version)),
).hidden = !hasLibrary;
versionMenu.addEventListener("change", () => {
  const { view, id, params } = currentRoute();
  location.hash =
    address(versions.get(versionMenu.value), view ?? "", id) + (params.size ? `?${params}` : "");
});

document.getElementById("skip").addEventListener("click", () => main.focus());

/** "/" goes to the search box, and from there the arrows walk through the first link of each row. */
function keyTarget({ key, target }) {
  const search = main.querySelector("input[type=search]");
  if (key === "/") return target !== search && search;
  const step = { ArrowDown: 1, ArrowUp: -1 }[key];
  if (!step || !search) return null;
  const rows = [...main.querySelectorAll(".rows > li")];
  const stops = [search, ...rows.flatMap((row) => row.querySelector("a") ?? [])];
  return stops.includes(target) && stops[stops.indexOf(target) + step];
}

addEventListener("keydown", (event) => {
  const target = !(event.ctrlKey || event.metaKey || event.altKey) && keyTarget(event);
  if (!target) return;
  event.preventDefault();
  target.focus();
});

// Going back returns to the same place in a list; a new view starts at its top.
const scrolled = new Map();
history.scrollRestoration = "manual";
addEventListener("hashchange", ({ oldURL, newURL }) => {
  scrolled.set(oldURL, scrollY);
  const returning = history.state?.seen;
  render();
  history.replaceState({ seen: true }, "");
  if (document.activeElement !== versionMenu) main.focus({ preventScroll: true });
  scrollTo(0, (returning && scrolled.get(newURL)) || 0);
});

showTheme();
render();
history.replaceState({ seen: true }, "");
