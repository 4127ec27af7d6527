// The charts over time. Each legend gives the newest figures, or those under the pointer.

import {byId, bytes, clockTime, count, duration, element, fill, roughly} from "./common.js";

const multiples = (base, steps) => Array.from({length: 13}, (_, power) => steps.map(step => step * base ** power)).flat();
const DECIMAL_STEPS = multiples(10, [1, 2, 5]);
const BINARY_STEPS = multiples(1024, [1, 2, 5, 10, 20, 50, 100, 256, 512]);
const CLOCK_STEPS = [5, 10, 15, 30, 60, 120, 300, 600];
const TIME_STEPS = [1, 2, 5, 10, 20, 50, 100, 200, 500, 1e3, 2e3, 5e3, 1e4, 3e4, ...multiples(10, [6e4, 12e4, 3e5])];

/** A server that has just started fills the width with what history it has. */
const LEAST_SPAN_SECONDS = 30;

const GAP_MILLIS = 2500;

const CHARTS = [
  {id: "keys-chart", format: count, tick: roughly, steps: DECIMAL_STEPS, series: [
    {field: "live", label: "Live", tone: "live"},
    {field: "ghosts", label: "Ghosts", tone: "ghost"}]},
  {id: "memory-chart", format: bytes, tick: bytes, steps: BINARY_STEPS, series: [
    {field: "ghostBytes", label: "All keys", tone: "ghost"}]},
  {id: "rate-chart", format: rate => `${roughly(rate)}/s`, tick: roughly, steps: DECIMAL_STEPS, series: [
    {field: "expiredPerSecond", label: "All databases", tone: "rate"}]},
  {id: "lag-chart", format: duration, tick: millis => duration(millis).replace(/ 0 \w$/, ""), steps: TIME_STEPS, series: [
    {field: "medianLagMillis", label: "p50", tone: "rate"},
    {field: "p99LagMillis", label: "p99", tone: "lag"}]},
];

const style = getComputedStyle(document.body);
const colour = name => style.getPropertyValue(`--${name}`).trim();

class Chart {
  #window = [0, 1];

  constructor(spec) {
    this.spec = spec;
    this.legend = byId(spec.id).querySelector(".legend");
    const area = byId(spec.id).querySelector(".plot");
    const size = () => ({width: area.clientWidth, height: area.clientHeight});
    this.plot = new uPlot({...size(), ...this.#options()}, [[], ...spec.series.map(() => [])], area);
    new ResizeObserver(() => this.plot.setSize(size())).observe(area);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.plot.redraw());
  }

  show(samples, seconds, window) {
    this.#window = window;
    this.plot.setData([seconds, ...this.spec.series.map(({field}) => samples.map(sample => sample[field] ?? null))]);
    this.#showLegend();
  }

  #options() {
    const axis = {font: `11px ${style.fontFamily}`, stroke: () => colour("quiet"), ticks: {show: false}};
    return {
      padding: [8, 6, 0, 0],
      legend: {show: false},
      cursor: {y: false, drag: {x: false}, sync: {key: "time"}},
      hooks: {setCursor: [() => this.#showLegend()]},
      scales: {x: {range: () => this.#window}, y: {range: (plot, least, most) => [0, Math.max(4, most * 1.15)]}},
      axes: [
        {...axis, size: 24, space: 76, incrs: CLOCK_STEPS, grid: {show: false}, values: timeLabels},
        {...axis, size: 54, space: (plot, index, least, most, height) => height / 6, incrs: this.spec.steps,
          grid: {stroke: () => colour("line"), width: 1}, values: (plot, ticks) => ticks.map(this.spec.tick)},
      ],
      series: [{}, ...this.spec.series.map(({tone}) => ({
        width: 1.75,
        stroke: () => colour(tone),
        fill: plot => fade(plot, colour(tone)),
        points: {show: false, size: 4, fill: () => colour(tone), filter: lonePoints},
      }))],
    };
  }

  #showLegend() {
    const {cursor, data} = this.plot;
    const index = cursor.idx ?? data[0].length - 1;
    const entries = this.spec.series.map(({label, tone}, series) => {
      const value = data[series + 1][index] ?? null;
      return element("span", `key ${tone}`, `${label} `, element("b", "", value === null ? "–" : this.spec.format(value)));
    });
    const pointedAt = cursor.idx != null && index < data[0].length && this.spec === CHARTS[0];
    fill(this.legend, pointedAt ? [element("span", "", clockTime(data[0][index] * 1000)), ...entries] : entries);
  }
}

/** A label that would be cut off at the right edge is left out. */
function timeLabels(plot, ticks, axis, space, step) {
  return ticks.map(seconds => plot.valToPos(seconds, "x") > plot.bbox.width / devicePixelRatio - 18
    ? ""
    : clockTime(seconds * 1000).slice(0, step < 60 ? 8 : 5));
}

/** A value between two gaps draws no line. */
function lonePoints(plot, series) {
  const values = plot.data[series];
  return [...values.keys()].filter(at => values[at] !== null && values[at - 1] == null && values[at + 1] == null);
}

function fade(plot, hex) {
  const gradient = plot.ctx.createLinearGradient(0, 0, 0, plot.ctx.canvas.height);
  gradient.addColorStop(0, `${hex}38`);
  gradient.addColorStop(1, `${hex}04`);
  return gradient;
}

const charts = CHARTS.map(spec => new Chart(spec));

/** A server that was paused took no samples, and a line across that time would make some up. */
function withGaps(history) {
  return history.flatMap((sample, at) => (history[at + 1]?.uptimeMillis - sample.uptimeMillis > GAP_MILLIS
    ? [sample, {uptimeMillis: (sample.uptimeMillis + history[at + 1].uptimeMillis) / 2}]
    : [sample]));
}

/** Samples go by the server's uptime, which never steps, and are placed back from its present time. */
export function showCharts(history, state, rangeSeconds) {
  const samples = withGaps(history).filter(sample => sample.uptimeMillis >= state.uptimeMillis - (rangeSeconds + 1) * 1000);
  const seconds = samples.map(sample => (state.nowMillis - state.uptimeMillis + sample.uptimeMillis) / 1000);
  const end = state.nowMillis / 1000;
  const span = Math.min(rangeSeconds, Math.max(LEAST_SPAN_SECONDS, state.uptimeMillis / 1000));
  charts.forEach(chart => chart.show(samples, seconds, [end - span, end]));
}
