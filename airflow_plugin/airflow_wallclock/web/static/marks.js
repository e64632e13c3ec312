// The marks on one DAG's track. Each stands for some times: {first, last, count}.

const LATE = MINUTE;
const STATES = ["failed", "running", "queued", "success"]; // a shared mark shows the first that it holds
const STATE_WORDS = { failed: "failed", running: "running", queued: "queued", success: "succeeded" };

// The page is served one level below Airflow's root.
const dagAddress = (dag) => `../dags/${encodeURIComponent(dag.id)}`;

function trackOf(dag, view) {
  const { schedule, runs = [], finding } = dag;
  const declared = binned(seriesOf(dag, view.start, view.end), view);
  const coming = binned(seriesOf(dag, served ? Math.max(view.start, view.now) : view.start, view.end), view);
  const shownRuns = runs.filter(({ first, last }) => last >= view.start && first < view.end);
  const past = [
    ...shownRuns.map((group) => runMark(dag, group, view)),
    ...(finding?.holes ?? []).flatMap((hole) => holeMarks(dag, hole, view)),
    ...(finding?.overdue ?? []).flatMap((overdue) => overdueMarks(dag, overdue, view)),
  ].sort((one, other) => one.dataset.at - other.dataset.at);
  if (past.length) past.at(-1).tabIndex = 0; // one stop for each row; the arrow keys go on from there
  return element(
    "div",
    [...declared.keys()].some((number) => declared.has(number + 1) && declared.has(number + 2)) ? "track dense" : "track",
    ...holidayMarks(schedule, view),
    ...schedule.changes
      .filter(({ at }) => view.start <= at && at < view.end)
      .map((change) => changeMark(change, schedule.zone, view)),
    ...[...coming.values()].map((times) => comingMark(dag, times, view)),
    ...shownRuns.filter((group) => group.lateness >= LATE).map((group) => lateMark(group, view)),
    ...past,
    ...(schedule.problem ? [element("span", "problem", schedule.problem)] : []),
  );
}

function holidayMarks(schedule, view) {
  return schedule.holidays
    .filter(({ start, end }) => start < view.end && end > view.start)
    .map(({ start, end, date, name }) =>
      withTip(place(element("i", "holiday", name), view, start, end), () => [
        name,
        `${dayText(Date.parse(date) / 1000)} in ${schedule.zone}`,
      ]),
    );
}

function changeMark(change, zoneName, view) {
  return withTip(place(element("i", "change"), view, change.at), () => [
    `Clock change in ${zoneName}`,
    `${dayText(change.at + change.before)}, ${changeText(change)}`,
  ]);
}

function whenText({ first, last, count }, { zone }) {
  if (count === 1) return zone.text(first);
  const isOneDay = isoDay(zone.wall(first)) === isoDay(zone.wall(last));
  return `${zone.text(first)} to ${isOneDay ? timeText(zone.wall(last)) : zone.text(last)}`;
}

/** A lone run's time on its schedule's own clock, where that differs. */
function ownTimeText({ schedule }, { first, count }, view) {
  const own = Zone.firstOf(schedule.zone, view.zone.name);
  return count === 1 && own.offset(first) !== view.zone.offset(first) && `${own.text(first)} in ${own.name}`;
}

/** Within its bin, with a gap to the next. */
function placeInBin(node, { first, last, count }, view) {
  const step = count > 1 ? (last - first) / (count - 1) : 0;
  return place(node, view, first, Math.min(last + step, first + view.bin * 0.8));
}

/** Give a mark its tooltip and, if it is shared, let a click zoom in. */
function explain(mark, dag, times, view, ...lines) {
  const closer = () => times.count > 1 && closerLook(times);
  mark.onclick = (click) => {
    if (!closer() || opensElsewhere(click)) return;
    click.preventDefault();
    choose(closer(), true);
  };
  mark.classList.toggle("shared", times.count > 1 && view.span > HOUR);
  return withTip(mark, () => [
    whenText(times, view),
    ownTimeText(dag, times, view),
    ...lines,
    closer() && "Click to zoom in",
  ]);
}

/** A mark that the arrow keys reach. */
function pastMark(tag, className, times, view, what) {
  const mark = keyed(element(tag, `mark ${className}`), `${times.first} ${tag}`);
  mark.dataset.at = times.first;
  mark.ariaLabel = `${whenText(times, view)}: ${what}`;
  mark.tabIndex = -1;
  return mark;
}

function comingMark(dag, times, view) {
  const hindrance = dag.broken ? "Will not run until the DAG is mended" : dag.paused && "Will not run while it is paused";
  const mark = placeInBin(element("i", "mark coming"), times, view);
  return explain(mark, dag, times, view, times.count > 1 && plural(times.count, "run"), hindrance);
}

function runMark(dag, group, view) {
  const states = STATES.filter((state) => group.states[state]);
  const outcome = states.map((state) => `${group.count > 1 ? `${group.states[state]} ` : ""}${STATE_WORDS[state]}`);
  const what = [...outcome, group.kind !== "scheduled" && group.kind, latenessText(group)].filter(Boolean).join(", ");
  const triggered = group.kind === "triggered";
  const mark = pastMark("a", `${states[0]}${triggered ? " unscheduled" : ""}`, group, view, what);
  mark.href = `${dagAddress(dag)}/runs/${encodeURIComponent(group.run_id)}`;
  const placed = triggered ? place(mark, view, group.first) : placeInBin(mark, group, view);
  return explain(placed, dag, group, view, what, group.count === 1 && group.run_id);
}

const latenessText = ({ lateness, count }) =>
  lateness !== null && `${count > 1 ? "up to " : ""}${durationText(lateness)} late`;

function lateMark(group, view) {
  const mark = place(element("i", "late"), view, group.first, group.first + group.lateness);
  return withTip(mark, () => [whenText(group, view), latenessText(group)]);
}

const bandsOf = ({ starts }, view) => bands(cut(starts, view.start, view.end), view);

/** It reaches half a mark beyond its first time and its last. */
function placeBand(mark, { first, last }, view) {
  place(mark, view, first, last);
  if (last > first) mark.style.width = `calc(${mark.style.width} + var(--mark))`;
  return mark;
}

function holeMarks(dag, hole, view) {
  const binOf = ({ first }) => Math.floor((first - view.start) / view.bin);
  const withRuns = new Set((dag.runs ?? []).filter(({ kind }) => kind !== "triggered").map(binOf));
  return bandsOf(hole, view).map((band) => {
    const what = `No run${band.count > 1 ? ` for ${plural(band.count, "time")}` : ""}: ${hole.reason}`;
    const isAmongRuns = band.numbers.some((number) => withRuns.has(number));
    const className = `${hole.is_fault ? "missed" : "excused"}${isAmongRuns ? " among-runs" : ""}`;
    const mark = placeBand(pastMark("button", className, band, view, what), band, view);
    return explain(mark, dag, band, view, what, ...(hole.is_fault ? dag.finding.notes : []));
  });
}

function overdueMarks(dag, overdue, view) {
  return bandsOf(overdue, view).map((band) => {
    const what = `${band.count > 1 ? `${plural(band.count, "time")} overdue` : "Overdue"}: ${overdue.reason}`;
    const mark = placeBand(pastMark("button", "overdue", band, view, what), band, view);
    return explain(keyed(mark, `${band.first} overdue`), dag, band, view, what);
  });
}

addEventListener("keydown", ({ key, target }) => {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
  if (!step || !target.matches(".mark")) return;
  const marks = [...target.parentElement.querySelectorAll(".mark[tabindex]")];
  marks[marks.indexOf(target) + step]?.focus();
});
