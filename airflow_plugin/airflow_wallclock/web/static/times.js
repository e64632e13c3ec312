// A schedule's start times come as series, [first, step, count], so that a week of minutes is three numbers.

const MOST_MARKS = 200;
const BIN_SIZES = [30, 120, 600, 1800, HOUR, 2 * HOUR, 6 * HOUR, 12 * HOUR, DAY, 2 * DAY];

/** Runs that start within one bin share a mark. */
const binSize = (span) => BIN_SIZES.find((size) => span / size <= MOST_MARKS);

/** The part of a DAG's series from `start` up to `end`. */
function* seriesOf(dag, start, end) {
  start = Math.max(start, dag.first ?? start);
  end = Math.min(end, (dag.last ?? end) + 1);
  for (const [first, step, count] of dag.schedule.starts) {
    const from = Math.max(0, Math.ceil((start - first) / step));
    const to = Math.min(count, Math.ceil((end - first) / step));
    if (from < to) yield [first + from * step, step, to - from];
  }
}

const firstStart = (dag, start, end) => seriesOf(dag, start, end).next().value?.[0];

/** Bin number to {first, last, count}. */
function binnedStarts(dag, view, start, end) {
  const bins = new Map();
  for (const [first, step, count] of seriesOf(dag, start, end)) {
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
