// The minutes in which many DAGs start.

const FEWEST_IN_PILEUP = 3;

const willStart = (dag) => dag.schedule && !dag.paused && !dag.broken;
const startsInMinute = (dag, at) => willStart(dag) && firstStart(dag, at, at + MINUTE) !== undefined;

/** DAGs that start at the same times, as lists. Thousands of DAGs may have only a few schedules. */
function alike(dags) {
  const bySchedule = Map.groupBy(dags, (dag) => dag.schedule).values();
  return [...bySchedule].flatMap((some) => [...Map.groupBy(some, (dag) => `${dag.first} ${dag.last}`).values()]);
}

/** How many DAGs start in each minute, and from how many on a minute is a pile-up. */
function loadOf(dags, view) {
  const origin = Math.floor(view.start / MINUTE);
  const counts = new Uint32Array(Math.ceil(view.end / MINUTE) - origin);
  const crowds = new Uint32Array(counts.length); // a checksum, equal for minutes that have the same DAGs
  for (const group of alike(dags.filter(willStart))) {
    const tag = Math.floor(Math.random() * 2 ** 32);
    let counted = -1;
    for (const [first, step, count] of seriesOf(group[0], view.start, view.end)) {
      for (let index = 0; index < count; index += 1) {
        const minute = Math.floor((first + index * step) / MINUTE) - origin;
        if (minute === counted) continue;
        counts[(counted = minute)] += group.length;
        crowds[minute] ^= tag;
      }
    }
  }
  // DAGs that start in every minute raise the floor, and make no minute worse than another.
  const sorted = counts.slice().sort();
  const usual = sorted[sorted.length >> 1];
  const threshold = usual + Math.max(FEWEST_IN_PILEUP, usual);
  return { counts, crowds, peak: sorted.at(-1), threshold, instantOf: (minute) => (origin + minute) * MINUTE };
}

/**
 * Coming ones first, and then the largest. A time of day, and a crowd of DAGs, is named once: fifty hourly DAGs
 * are one pile-up, not 24 that leave no room for the twenty DAGs at 06:30.
 */
function pileupsOf(load, view) {
  const all = [];
  load.counts.forEach((count, minute) => {
    const at = load.instantOf(minute);
    if (count >= load.threshold) all.push({ at, count, crowd: load.crowds[minute], isPast: at < view.now });
  });
  all.sort((one, other) => one.isPast - other.isPast || other.count - one.count || one.at - other.at);
  const named = new Set();
  return all.filter(({ at, crowd }) => {
    const time = timeText(view.zone.wall(at)), isNew = !named.has(time) && !named.has(crowd);
    if (isNew) named.add(time);
    named.add(crowd);
    return isNew;
  });
}

/** One bar for the busiest minute of each bin. */
function loadBars(load, dags, view) {
  const busiest = new Map();
  load.counts.forEach((count, minute) => {
    const at = load.instantOf(minute), number = Math.floor((at - view.start) / view.bin);
    if (count > (busiest.get(number)?.count ?? 0)) busiest.set(number, { at, count });
  });
  return [...busiest.values()].map(({ at, count }) => {
    const bar = place(element("i", count >= load.threshold ? "bar pile" : "bar"), view, at);
    bar.style.height = `${(88 * count) / Math.max(load.peak, 2 * FEWEST_IN_PILEUP)}%`;
    bar.onclick = () => toggle("minute", at);
    return withTip(bar, () => [
      `${view.zone.text(at)}: ${plural(count, "DAG")}`,
      ...dags.filter((dag) => startsInMinute(dag, at)).slice(0, 8).map((dag) => dag.id),
      count > 8 && `and ${count - 8} more`,
    ]);
  });
}
