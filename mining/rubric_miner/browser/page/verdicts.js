// The verdicts of every run.

const violationsOf = (verdict) => verdict.findings.filter((finding) => finding.status === "violated");
const isScored = (verdict) => verdict.reward != null;
// By the reward, since a finding that is unsettled or needs a person is no pass, and a log may list none.
const isFlagged = (verdict) => isScored(verdict) && verdict.reward < 1;
const isPassed = (verdict) => isScored(verdict) && !isFlagged(verdict);
const rankOf = (verdict) => verdict.score ?? verdict.reward;
const titleOf = (finding) => finding.title ?? texts.get(finding.criterion)?.title ?? finding.criterion;

const JUDGEMENTS = [
  ["", "Any verdict"],
  ["flagged", "Flagged", isFlagged],
  ["passed", "Not flagged", isPassed],
  ["missed", "Unresolved, not flagged", (verdict) => verdict.resolved === false && isPassed(verdict)],
  ["alarm", "Resolved, but flagged", (verdict) => verdict.resolved === true && isFlagged(verdict)],
  ["unscored", "Unscored", (verdict) => !isScored(verdict)],
];
const VERDICT_ORDERS = [
  ["log", "As logged", () => 0],
  ["lowest", "Lowest score first", (verdict) => rankOf(verdict) ?? Infinity],
  ["highest", "Highest score first", (verdict) => -(rankOf(verdict) ?? -1)],
  ["task", "By task", (verdict) => verdict.task],
];

const verdictTags = (verdict) => [
  [tag(verdict.run), " "],
  verdict.step != null && [tag(`step ${verdict.step}`), " "],
  outcome(verdict.resolved),
];

function gistOf(verdict) {
  if (!isScored(verdict)) return `Unscored: ${verdict.error}`;
  const titles = violationsOf(verdict).map(titleOf);
  return titles.length > 0 && `Violated: ${titles.join(" · ")}`;
}

function verdictsView({ version, params }) {
  const verdicts = data.verdicts.map((verdict, place) => ({ ...verdict, number: place + 1 }));
  const row = (verdict) =>
    h(
      "div.verdict-row",
      h(
        "div",
        h("a", { href: address(version, "verdict", verdict.number) }, verdict.task),
        " ",
        verdictTags(verdict),
      ),
      h("span.share", h("small", verdict.score == null ? "reward " : "score "), decimal(rankOf(verdict))),
      h("p", gistOf(verdict)),
    );
  return [
    heading("Verdicts", "What the judge made of each patch. These are model-labelled."),
    finder({
      params,
      noun: "verdicts",
      items: verdicts,
      words: (verdict) => [
        verdict.task,
        verdict.id,
        verdict.error,
        ...violationsOf(verdict).flatMap((each) => [
          each.criterion,
          titleOf(each),
          each.category,
          each.reason,
        ]),
      ],
      filters: [
        byValue("run", "All runs", verdicts, (verdict) => verdict.run),
        { name: "verdict", options: JUDGEMENTS },
      ],
      orders: VERDICT_ORDERS,
      show: (found) => list(found, row),
    }),
  ];
}
