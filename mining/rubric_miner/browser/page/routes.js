// The address holds all of a view's state, as #/VERSION/VIEW/ID?FILTERS, so that any view can be linked to.

function currentRoute() {
  const [path, query] = location.hash.slice(1).split(/\?(.*)/);
  const [, name, view, id] = path.split("/");
  return {
    version: versions.get(name || data.start),
    name,
    view,
    id,
    params: new URLSearchParams(query),
  };
}

/** Versions' names and lessons' ids need no escaping. A page without a library has "-" for a version. */
const address = (version, view, id) => ["#", version?.version ?? "-", view, id ?? []].flat().join("/");

/** Records a filter without adding a step to the history. */
function remember(params, name, value) {
  if (value) params.set(name, value);
  else params.delete(name);
  history.replaceState(history.state, "", location.hash.split("?")[0] + (params.size ? `?${params}` : ""));
}

function lessonLink(version, id, fallback = id) {
  if (!texts.has(id)) return fallback;
  return h("a", { href: address(version, "lesson", id) }, texts.get(id).title);
}
