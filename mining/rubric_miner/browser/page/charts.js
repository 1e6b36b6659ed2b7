// Charts, drawn by Chart.js in the theme's colours. Each has its figures in a table or a label too.

const charts = new Map();

/** `configure` is called again whenever the theme changes. */
function chart(label, height, configure) {
  const canvas = h("canvas", { role: "img", "aria-label": label });
  const frame = h("div.chart", canvas);
  frame.style.height = `${height}px`;
  charts.set(canvas, configure);
  return frame;
}

/** Draws the charts that are new on the page, and forgets those that have left it. */
function drawCharts({ again = false } = {}) {
  Object.assign(Chart.defaults, {
    animation: false,
    maintainAspectRatio: false,
    color: colour("muted"),
    borderColor: colour("faint"),
  });
  Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
  Object.assign(Chart.defaults.plugins.legend, { display: false, position: "bottom" });
  for (const [canvas, configure] of charts) {
    if (again || !canvas.isConnected) Chart.getChart(canvas)?.destroy();
    if (!canvas.isConnected) charts.delete(canvas);
    else if (!Chart.getChart(canvas)) new Chart(canvas, configure());
  }
}

/** A canvas cannot read a CSS variable. */
function colour(name) {
  const sample = document.body.appendChild(h("i"));
  sample.style.color = `var(--${name})`;
  const { color } = getComputedStyle(sample);
  sample.remove();
  return color;
}

const rowsHeight = (rows, row = 30) => 56 + row * rows;
const axisTitle = (text) => ({ display: true, text });

/** Labels down the side, cut to leave most of a narrow chart to the data. */
const labelAxis = (labels) => ({
  type: "category",
  labels,
  offset: true,
  grid: { display: false },
  ticks: {
    autoSkip: false,
    color: colour("text"),
    callback(place) {
      const room = Math.floor(this.chart.width / 12.5);
      return labels[place].length > room ? `${labels[place].slice(0, room - 1)}…` : labels[place];
    },
  },
});
