// One DAG's row. `view` is {start, end, bin, now, zone, served}.

const LATE = MINUTE;
const STATES = ["failed", "running", "queued", "success"]; // a shared mark shows the first that it holds
const STATE_WORDS = { failed: "failed", running: "running", queued: "queued", success: "succeeded" };

// The page is served one level below Airflow's root.
const dagAddress = (dag) => `../dags/${encodeURIComponent(dag.id)}`;

/** `past` is the DAG's groups of runs, or undefined while they are unknown. */
function fillRow(row, dag, view, past) {
  const { schedule } = dag;
  const name = element(view.served ? "a" : "span", "name", dag.id);
  if (view.served) name.href = dagAddress(dag);
  const label = element("div", "label", name, element("span", "summary", schedule.summary));
  withTip(label, () => [dag.id, dag.description, schedule.summary, schedule.problem]);

  const declared = binnedStarts(dag, view, view.start, view.end);
  const comingFrom = view.served ? Math.max(view.start, view.now + 1) : view.start;
  const track = element(
    "div",
    [...declared.keys()].some((number) => declared.has(number + 1)) ? "track dense" : "track",
    ...holidayMarks(schedule, view),
    ...schedule.changes.filter(({ at }) => view.start <= at && at < view.end).map((change) =>
      changeMark(change, schedule.zone, view),
    ),
    ...[...binnedStarts(dag, view, comingFrom, view.end).values()].map((bin) => comingMark(dag, bin, view)),
    ...(past ? [...absentMarks(dag, past, view), ...past.flatMap((group) => runMarks(dag, group, view))] : []),
  );
  if (schedule.problem) track.append(element("span", "problem", schedule.problem));
  const latest = [...track.querySelectorAll("a")].at(-1);
  if (latest) latest.tabIndex = 0;
  row.replaceChildren(label, track, element("div", "next", nextText(dag, view)));
}

function nextText(dag, view) {
  if (dag.paused) return "paused";
  const shown = view.start <= view.now ? firstStart(dag, view.now + 1, Infinity) : undefined;
  const next = shown ?? dag.next;
  return next > view.now ? `in ${durationText(next - view.now)}` : "";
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

function whenText({ first, last, count }, view) {
  const start = view.zone.text(first);
  return count > 1 ? `${start} to ${timeText(view.zone.wall(last))}` : start;
}

/** A lone run's time on its schedule's own clock, where that differs. */
function ownTimeText({ schedule }, { first, count }, view) {
  const own = Zone.firstOf(schedule.zone, view.zone.name);
  return count === 1 && own.offset(first) !== view.zone.offset(first) && `${own.text(first)} in ${own.name}`;
}

function placeMark(node, { first, last, count }, view) {
  const step = count > 1 ? (last - first) / (count - 1) : 0;
  return place(node, view, first, Math.min(last + step, first + view.bin * 0.8));
}

function comingMark(dag, bin, view) {
  return withTip(placeMark(element("i", "mark coming"), bin, view), () => [
    whenText(bin, view),
    ownTimeText(dag, bin, view),
    bin.count > 1 && plural(bin.count, "run"),
    dag.paused && "Will not run while the DAG is paused",
  ]);
}

/** For bins that hold fewer scheduled and backfilled runs than declared times. */
function absentMarks(dag, past, view) {
  const ran = new Map();
  for (const { kind, bin, count } of past) if (kind !== "triggered") ran.set(bin, (ran.get(bin) ?? 0) + count);
  return [...binnedStarts(dag, view, view.start, Math.min(view.end, view.now - LATE))]
    .filter(([number, bin]) => bin.count > (ran.get(number) ?? 0))
    .map(([number, bin]) =>
      withTip(placeMark(element("i", ran.has(number) ? "mark absent some" : "mark absent"), bin, view), () => [
        whenText(bin, view),
        bin.count > 1 ? `No run for ${bin.count - (ran.get(number) ?? 0)} of ${bin.count} times` : "No run",
        "“airflow-wallclock audit” tells a pause from a miss",
      ]),
    );
}

function runMarks(dag, group, view) {
  const states = STATES.filter((state) => group.states[state]);
  const outcome = states.map((state) => `${group.count > 1 ? `${group.states[state]} ` : ""}${STATE_WORDS[state]}`);
  const lateness = group.lateness !== null && `${group.count > 1 ? "up to " : ""}${durationText(group.lateness)} late`;
  const what = [...outcome, group.kind !== "scheduled" && group.kind, lateness].filter(Boolean).join(", ");
  const lines = () => [whenText(group, view), ownTimeText(dag, group, view), what, group.run_id];

  const triggered = group.kind === "triggered";
  const mark = element("a", `mark ${states[0]}${triggered ? " unscheduled" : ""}`);
  mark.href = `${dagAddress(dag)}/runs/${encodeURIComponent(group.run_id)}`;
  mark.ariaLabel = `${whenText(group, view)}: ${what}`;
  mark.tabIndex = -1; // one stop for each row; the arrow keys go on from there
  const marks = [triggered ? place(mark, view, group.first) : placeMark(mark, group, view)];
  if (group.lateness >= LATE) {
    marks.unshift(place(element("i", "late"), view, group.first, group.first + group.lateness));
  }
  return marks.map((node) => withTip(node, lines));
}

addEventListener("keydown", ({ key, target }) => {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
  if (!step || !target.matches("a.mark")) return;
  const marks = [...target.parentElement.querySelectorAll("a")];
  marks[marks.indexOf(target) + step]?.focus();
});
