// Evaluations, and the precision of categories against the base rate.

const MEASURES = [
  ["auc", "AUC", { reference: 0.5, format: decimal, range: { max: 1 } }],
  ["best_of_n", "Best-of-n", { format: percent }],
  ["wrong_flagged", "Wrong patches flagged", { format: percent }],
  ["right_flagged", "Right patches flagged", { format: percent }],
  ["brier", "Brier score (lower is better)", { format: decimal }],
];
// The arm that an evaluation concludes from, and so the one to show first.
const TREATMENT = "task+library";
const STANDING_TONES = { better: "right", "no better": "wrong", unclear: "neutral" };

function resultsView({ version, params }) {
  return [
    data.evaluations.map((evaluation, place) => evaluationSection(evaluation, version, params, place || "")),
    data.precision.length > 0 && precisionSection(version, params),
  ];
}

function evaluationSection(evaluation, version, params, suffix) {
  const { arms, contrasts, library, conclusion, caveats } = evaluation;
  const [introduction, ...blocks] = evaluation.report;
  const tone = (each) => (each.ceiling ? "neutral" : "accent");
  function measured(place) {
    const [field, title, style] = MEASURES[place];
    const rows = arms.map((arm) => ({ label: arm.name, tone: tone(arm), ...arm[field] }));
    const gaps = contrasts.map((each) => ({
      label: `${each.arm} − ${each.baseline}`,
      tone: tone(each),
      ...each[field],
    }));
    return h(
      "div.columns",
      intervalChart(title, rows, { range: { min: 0, max: 1 }, ...style }),
      gaps.length > 0 && intervalChart("Paired difference", gaps, { format: style.format, reference: 0 }),
    );
  }
  const ceilings = arms.some((arm) => arm.ceiling)
    ? " Grey arms are ceilings, which saw a correct patch."
    : "";
  const byLibrary = sortedBy(arms, (arm) => arm.name !== TREATMENT);
  return [
    heading(library ? `Does ${library} help?` : "Evaluation", introduction),
    h(
      "section.card.callout",
      h("p", conclusion),
      caveats.map((caveat) => h("p.muted", caveat)),
    ),
    card(
      "Arms",
      `Compare arms by their paired difference: an interval that crosses zero leaves the question open.${ceilings}`,
      chosen(params, `measure${suffix}`, "Measure", MEASURES, measured),
      folded(
        "All figures",
        report(
          blocks.filter((block) => block.rows),
          version,
        ),
      ),
    ),
    card(
      "Calibration",
      "On the dashed line, a score is the chance that the patch resolves its task.",
      chosen(
        params,
        `arm${suffix}`,
        "Arm",
        byLibrary.map((arm) => [arm.name, arm.name]),
        (place) => {
          const bins = byLibrary[place].calibration;
          const rows = bins.map(({ low, high, mean_score, resolved }) => [
            `${decimal(low, 1)} to ${decimal(high, 1)}`,
            decimal(mean_score),
            [percent(resolved.value), " ", h("small", rateDetail(resolved))],
          ]);
          return h(
            "div.columns",
            calibrationChart(bins),
            h("div", table(["scores", "mean score", "resolved"], rows)),
          );
        },
      ),
    ),
  ];
}

function precisionSection(version, params) {
  const runs = sortedBy(data.precision, ({ run, library }) => (run === TREATMENT ? 0 : library ? 1 : 2));
  function show(place) {
    const { categories, base_rate, library, report: blocks } = runs[place];
    const rows = categories.map(({ name, unresolved, standing }) => ({
      label: name,
      tone: STANDING_TONES[standing],
      ...unresolved,
    }));
    const style = { reference: base_rate.value, format: percent, range: { min: 0, max: 1 } };
    // What to do comes before the long table of lessons.
    const ordered = sortedBy(blocks, (block) => block !== blocks[0] && Boolean(block.rows));
    return [
      rows.length
        ? intervalChart("Unresolved when flagged", rows, style)
        : h("p.empty", "Nothing was flagged."),
      report(ordered, versions.get(library) ?? version).map((block) => h("div", block)),
    ];
  }
  return [
    !data.evaluations.length && heading("Results"),
    card(
      "Which categories earn their place?",
      "A flag is worth having if flagged patches fail more often than the base rate, which is the dashed line.",
      chosen(
        params,
        "run",
        "Run",
        runs.map(({ run }) => [run, run]),
        show,
      ),
    ),
  ];
}
