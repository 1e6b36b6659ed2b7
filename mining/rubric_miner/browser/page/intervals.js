// Charts of estimates with their intervals.

/** A dashed line across the chart at one value of x. */
const referenceLine = (value) => ({
  id: "reference",
  beforeDatasetsDraw({ ctx, chartArea, scales }) {
    const x = scales.x.getPixelForValue(value);
    ctx.save();
    ctx.strokeStyle = colour("muted");
    ctx.setLineDash([4, 4]);
    ctx.stroke(new Path2D(`M${x} ${chartArea.top}V${chartArea.bottom}`));
    ctx.restore();
  },
});

/** A dot and its interval for each row, which is {label, value, low, high, n, tone}. */
function intervalChart(title, rows, { reference, format, range }) {
  const labels = rows.map((row) => row.label);
  const told = ({ value, low, high, n }) =>
    `${format(value)} (${low == null ? "" : `${format(low)} to ${format(high)}, `}n=${n})`;
  const summary = rows.map((row) => `${row.label} ${told(row)}`).join(", ");
  return chart(`${title}: ${summary}`, rowsHeight(rows.length), () => {
    const backgroundColor = rows.map((row) => colour(row.tone ?? "accent"));
    const dots = { type: "line", data: rows.map((row) => row.value), showLine: false, pointRadius: 5 };
    const ends = rows.map((row) => (row.low == null ? null : [row.low, row.high]));
    return {
      data: {
        labels,
        datasets: [
          { ...dots, backgroundColor, borderWidth: 0, pointHoverRadius: 6, clip: false },
          { type: "bar", data: ends, barThickness: 2, backgroundColor },
        ],
      },
      options: {
        indexAxis: "y",
        interaction: { mode: "index", axis: "y", intersect: false },
        scales: {
          x: {
            beginAtZero: false,
            suggestedMin: reference,
            suggestedMax: reference,
            ...range,
            title: axisTitle(title),
            ticks: { callback: (value) => format(value), maxTicksLimit: 7, maxRotation: 0 },
          },
          y: labelAxis(labels),
        },
        plugins: {
          tooltip: {
            filter: (item) => item.datasetIndex === 0,
            callbacks: { label: (item) => told(rows[item.dataIndex]) },
          },
        },
      },
      plugins: reference == null ? [] : [referenceLine(reference)],
    };
  });
}

/** The resolved share, with its interval, against the mean score of each range of scores. */
function calibrationChart(bins) {
  const told = ({ mean_score, resolved }) =>
    `score ${decimal(mean_score)}: ${percent(resolved.value)} resolved (n=${resolved.n})`;
  const line = (points, tone, style) => ({
    data: points.map(([x, y]) => ({ x, y })),
    borderColor: colour(tone),
    backgroundColor: colour(tone),
    borderWidth: 1.5,
    showLine: true,
    pointRadius: 0,
    clip: false,
    ...style,
  });
  return chart(`Calibration: ${bins.map(told).join(", ")}`, 280, () => ({
    type: "scatter",
    data: {
      datasets: [
        line(
          bins.map((bin) => [bin.mean_score, bin.resolved.value]),
          "accent",
          { pointRadius: 4, showLine: false },
        ),
        ...bins.map(({ mean_score: x, resolved }) =>
          line(
            [
              [x, resolved.low],
              [x, resolved.high],
            ],
            "accent",
          ),
        ),
        line(
          [
            [0, 0],
            [1, 1],
          ],
          "neutral",
          { borderDash: [4, 4] },
        ),
      ],
    },
    options: {
      scales: {
        x: { min: 0, max: 1, title: axisTitle("Mean score"), ticks: { stepSize: 0.2 } },
        y: { min: 0, max: 1, title: axisTitle("Resolved"), ticks: { stepSize: 0.25, callback: percent } },
      },
      plugins: {
        tooltip: {
          filter: (item) => item.datasetIndex === 0,
          callbacks: { label: (item) => told(bins[item.dataIndex]) },
        },
      },
    },
  }));
}
