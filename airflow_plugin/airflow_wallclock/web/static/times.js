// Start times come as series, [first, step, count], so that a week of minutes is three numbers.

const MOST_MARKS = 200;
const BIN_SIZES = [30, 120, 600, 1800, HOUR, 2 * HOUR, 6 * HOUR, 12 * HOUR, DAY, 2 * DAY];

/** Runs that start within one bin share a mark. */
const binSize = (span) => BIN_SIZES.find((size) => span / size <= MOST_MARKS);

function* cut(series, start, end) {
  for (const [first, step, count] of series) {
    const from = Math.max(0, Math.ceil((start - first) / step));
    const to = Math.min(count, Math.ceil((end - first) / step));
    if (from < to) yield [first + from * step, step, to - from];
  }
}

/** The part of a DAG's series from `start` up to `end`. */
const seriesOf = (dag, start, end) =>
  cut(dag.schedule.starts, Math.max(start, dag.first ?? start), Math.min(end, (dag.last ?? end) + 1));

const firstStart = (dag, start, end) => seriesOf(dag, start, end).next().value?.[0];
const countOf = (series) => series.reduce((sum, [, , count]) => sum + count, 0);

/** Bin number to {first, last, count}. */
function binned(series, view) {
  const bins = new Map();
  for (const [first, step, count] of series) {
    for (let at = first; at < first + step * count; at += step) {
      const number = Math.floor((at - view.start) / view.bin);
      if (!bins.has(number)) bins.set(number, { first: at, count: 0 });
      const bin = bins.get(number);
      bin.last = at;
      bin.count += 1;
    }
  }
  return bins;
}

/** Neighbouring bins joined, each band as {first, last, count, numbers}. */
function bands(series, view) {
  const found = [];
  for (const [number, bin] of binned(series, view)) {
    const band = found.at(-1);
    if (band?.numbers.at(-1) === number - 1) {
      band.last = bin.last;
      band.count += bin.count;
      band.numbers.push(number);
    } else {
      found.push({ ...bin, numbers: [number] });
    }
  }
  return found;
}
