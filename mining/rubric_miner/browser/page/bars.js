// Charts of counts and amounts.

/** Horizontal bars. A series is {label, values, tone}; several are stacked. */
function barChart(title, labels, series, { format = count, row } = {}) {
  const summary = labels.map((label, place) => `${label} ${format(series[0].values[place])}`).join(", ");
  return chart(`${title}: ${summary}`, rowsHeight(labels.length + series.length - 1, row), () => ({
    type: "bar",
    data: {
      labels,
      datasets: series.map(({ label, values, tone }) => ({
        label,
        data: values,
        backgroundColor: colour(tone),
        maxBarThickness: 18,
        borderRadius: 2,
      })),
    },
    options: {
      indexAxis: "y",
      scales: {
        x: {
          stacked: true,
          title: axisTitle(title),
          ticks: { precision: format === count ? 0 : undefined, maxRotation: 0 },
        },
        y: { ...labelAxis(labels), stacked: true },
      },
      plugins: {
        legend: { display: series.length > 1, labels: { boxWidth: 10, boxHeight: 10 } },
        tooltip: { callbacks: { label: ({ dataset, raw }) => `${dataset.label}: ${format(raw)}` } },
      },
    },
  }));
}

/** How many of the shares fall in each tenth. */
function histogram(title, shares) {
  const counts = Array(10).fill(0);
  for (const share of shares) counts[Math.min(9, Math.floor(share * 10))] += 1;
  const range = (tenth) => `${tenth * 10}–${tenth * 10 + 10}%`;
  return chart(`${title}: ${counts.map((n, tenth) => `${range(tenth)} ${n}`).join(", ")}`, 176, () => ({
    type: "bar",
    data: {
      datasets: [
        {
          data: counts.map((y, tenth) => ({ x: (tenth + 0.5) / 10, y })),
          backgroundColor: colour("accent"),
          categoryPercentage: 1,
          borderRadius: 2,
        },
      ],
    },
    options: {
      scales: {
        x: {
          type: "linear",
          min: 0,
          max: 1,
          offset: false,
          grid: { display: false },
          title: axisTitle(title),
          ticks: { stepSize: 0.2, callback: percent, maxRotation: 0 },
        },
        y: { ticks: { precision: 0, maxTicksLimit: 5 } },
      },
      plugins: { tooltip: { callbacks: { title: ([item]) => range(item.dataIndex) } } },
    },
  }));
}
