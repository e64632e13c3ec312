// The minutes in which many DAGs start.

const FEWEST_IN_PILEUP = 3;

/** How many unpaused DAGs start in each minute, and from how many on a minute is a pile-up. */
function loadOf(dags, view) {
  const origin = Math.floor(view.start / MINUTE);
  const counts = new Uint32Array(Math.ceil(view.end / MINUTE) - origin);
  for (const dag of dags.filter((dag) => !dag.paused)) {
    let counted = -1;
    for (const [first, step, count] of seriesOf(dag, view.start, view.end)) {
      for (let index = 0; index < count; index += 1) {
        const minute = Math.floor((first + index * step) / MINUTE) - origin;
        if (minute !== counted) counts[(counted = minute)] += 1;
      }
    }
  }
  // DAGs that start in every minute raise the floor, and make no minute worse than another.
  const sorted = counts.slice().sort();
  const usual = sorted[sorted.length >> 1], peak = sorted.at(-1);
  const threshold = usual + Math.max(FEWEST_IN_PILEUP, Math.ceil((peak - usual) / 2));
  return { counts, peak, threshold, instantOf: (minute) => (origin + minute) * MINUTE };
}

/** The pile-ups by time of day, worst first, each with its worst minute. */
function pileupsOf(load, zone) {
  const byTime = new Map();
  load.counts.forEach((count, minute) => {
    if (count < load.threshold) return;
    const at = load.instantOf(minute), time = timeText(zone.wall(at));
    if (count > (byTime.get(time)?.count ?? 0)) byTime.set(time, { time, at, count });
  });
  return [...byTime.values()].sort((one, other) => other.count - one.count || one.at - other.at);
}

const startsInMinute = (dag, at) => !dag.paused && firstStart(dag, at, at + MINUTE) !== undefined;

/** One bar for the busiest minute of each bin. */
function loadBars(load, dags, view, choose) {
  const busiest = new Map();
  load.counts.forEach((count, minute) => {
    const at = load.instantOf(minute), number = Math.floor((at - view.start) / view.bin);
    if (count > (busiest.get(number)?.count ?? 0)) busiest.set(number, { at, count });
  });
  return [...busiest.values()].map(({ at, count }) => {
    const bar = place(element("i", count >= load.threshold ? "bar pile" : "bar"), view, at);
    bar.style.height = `${(88 * count) / Math.max(load.peak, 2 * FEWEST_IN_PILEUP)}%`;
    bar.onclick = () => choose(at);
    return withTip(bar, () => [
      `${view.zone.text(at)}: ${plural(count, "DAG")}`,
      ...dags.filter((dag) => startsInMinute(dag, at)).slice(0, 8).map((dag) => dag.id),
      count > 8 && `and ${count - 8} more`,
    ]);
  });
}
