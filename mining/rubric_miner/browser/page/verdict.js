// One verdict beside the diff that it judged.

const OPEN = ["violated", "unsettled", "needs a person", "failed"];
const STATUSES = [...OPEN, "met", "not applicable"];

function verdictView({ version, id }) {
  const verdict = data.verdicts[Number(id) - 1];
  if (!verdict) return notFound(`verdict ${id}`);
  const judged = data.cases[verdict.case];
  const { elements, starts } = markedDiff(judged?.files ?? [], verdict.findings);
  const library = versions.get(verdict.library) ?? version;
  const findings = sortedBy(verdict.findings, (finding) => STATUSES.indexOf(finding.status));
  const shown = (...statuses) => findings.filter((finding) => statuses.includes(finding.status));
  const rows = (some) => list(some, (finding) => findingRow(finding, library, starts.get(finding)));
  const [open, rest] = [shown(...OPEN), shown("met", "not applicable")];
  const judges = verdict.judges.length > 0 && ` Model-labelled by ${verdict.judges.join(", ")}.`;
  return [
    h("a", { href: address(version, "verdicts") }, "← Verdicts"),
    heading(verdict.task, [verdictTags(verdict), judges]),
    verdict.error && h("p.card.callout", `Unscored: ${verdict.error}`),
    h(
      "div.sidebar.verdict",
      card(
        "Findings",
        null,
        tiles(["Score", decimal(verdict.score)], ["Reward", decimal(verdict.reward)]),
        rows(open),
        rest.length > 0 &&
          h(
            "details",
            { open: !open.length },
            h("summary", `${rest.length} met or not applicable`),
            rows(rest),
          ),
      ),
      h(
        "div.stack",
        card("Diff", diffNote(verdict, judged, starts), elements),
        judged && card("Task", null, h("div.task", { tabindex: 0 }, judged.task)),
      ),
    ),
  ];
}

function diffNote(verdict, judged, starts) {
  if (!judged) {
    return data.cases.length
      ? "The patch that this verdict judged is not among the attempts."
      : "Write the page with --attempts to see the patch here.";
  }
  if (!judged.files.length) return "The patch is empty.";
  if (verdict.from_agent)
    return "This is the submitted patch, which the agent may have edited after its last verdict.";
  return starts.size > 0 && "The lines that the judge quoted are highlighted.";
}

function findingRow(finding, library, line) {
  function reveal() {
    line.element.closest("details").open = true;
    line.element.focus();
  }
  return h(
    "div.finding",
    h("div", lessonLink(library, finding.criterion, titleOf(finding))),
    h("div", status(finding.status), finding.risk != null && h("small", ` risk ${decimal(finding.risk)}`)),
    [finding.reason, finding.error].map((text) => text && h("p", text)),
    finding.location && h("p", h("code", finding.location)),
    finding.evidence && h("blockquote", h("pre", finding.evidence)),
    line && h("button", { type: "button", onclick: reveal }, "Show in the diff"),
  );
}
