// The mining runs behind a version: the funnel, and what each curator cost.

function miningView({ version }) {
  const mined = lineage(version)
    .filter((each) => each.mining)
    .reverse();
  if (!mined.length) return heading("Mining", `No mining run on this page lies behind ${version.version}.`);
  return mined.map((each) => [
    heading(`Mining ${each.version}`, each !== version && `${version.version} descends from this run.`),
    miningTiles(each.mining),
    funnelCard(each),
    costCard(each),
  ]);
}

const miningTiles = ({ funnel, covered, costs }) =>
  tiles(
    ["Failures", count(funnel.failures), `shown to ${counted(funnel.curators.length, "curator")}`],
    ["Drafts", count(funnel.drafts)],
    ["Kept lessons", count(funnel.kept)],
    covered && rateTile("Failures covered", covered),
    [
      "Cost",
      dollars(costs.cost),
      costs.cost_per_kept == null ? null : `${dollars(costs.cost_per_kept)} a kept lesson`,
    ],
  );

function funnelCard(version) {
  const { funnel } = version.mining;
  const asked = funnel.curators.reduce((sum, curator) => sum + curator.failures, 0);
  const stages = [{ name: "curate", entered: asked, left: funnel.drafts }, ...funnel.stages];
  const fewer = (stage) => Math.max(0, stage.entered - stage.left);
  const explained = new Set(version.dropped.map((entry) => entry.stage));
  const why = (name) =>
    h("a", { href: `${address(version, "dropped")}?${new URLSearchParams({ stage: name })}` }, "reasons");
  return card(
    "Funnel",
    "What each stage passed on. A lesson that went may live on in a rewritten or merged one.",
    h(
      "div.sidebar",
      barChart(
        "Lessons",
        stages.map((stage) => stage.name),
        [
          { label: "passed on", values: stages.map((stage) => stage.left), tone: "accent" },
          { label: "went", values: stages.map(fewer), tone: "neutral" },
        ],
      ),
      h(
        "div",
        table(
          ["stage", "in", "out", "what went"],
          stages.map(({ name, entered, left }) => [
            name,
            count(entered),
            count(left),
            explained.has(name) && why(name),
          ]),
        ),
      ),
    ),
  );
}

function costCard(version) {
  const priced = version.mining.costs.curators.filter((curator) => curator.cost_per_kept);
  const series = { label: "a kept lesson", values: priced.map((each) => each.cost_per_kept), tone: "accent" };
  return card(
    "Cost by curator",
    "A lesson merged from two curators' drafts counts for both.",
    priced.length > 0 &&
      barChart(
        "Dollars for each kept lesson",
        priced.map((each) => each.curator),
        [series],
        { format: dollars },
      ),
    report(version.mining.report, version),
  );
}
