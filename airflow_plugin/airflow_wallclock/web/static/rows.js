// The list of DAGs. Only the rows on and near the screen exist, so ten thousand cost as little as forty.

const SPARE_ROWS = 6; // beyond each edge, where Tab goes next

let listed = [];
const rowOfId = new Map();

/** Ids often differ only at the end, so a cut name keeps its last few words, or else ten characters. */
function nameOf(dag) {
  const split = (/[_.-].{5,12}$/.exec(dag.id) ?? /.{0,10}$/.exec(dag.id)).index;
  const parts = [dag.id.slice(0, split), dag.id.slice(split)].map((part) => element("span", "", part));
  const name = keyed(element(served ? "a" : "span", "name", ...parts), "name");
  if (served) Object.assign(name, { href: dagAddress(dag), ariaLabel: dag.id });
  return name;
}

function fillRow(row, dag, view) {
  const { schedule } = dag;
  const title = element("div", "title", nameOf(dag), ...badgesOf(dag));
  const label = element("div", "label", title, element("span", "summary", schedule?.summary ?? ""));
  withTip(label, () => [dag.id, dag.description, schedule?.summary, dag.broken ? brokenText(dag) : schedule?.problem]);
  row.className = dag.paused || dag.broken ? "line row halted" : "line row";
  refill(row, label, schedule && trackOf(dag, view), schedule && nextCell(dag, view));
}

/** A file shows a range's first run, unless the present is in that range. */
const looksAhead = (view) => served || (view.start <= view.now && view.now < view.end);

/** {text, note, isHeld}: when the next run starts, or what holds it. */
function nextRun(dag, view) {
  const { now, zone } = view;
  if (dag.broken) return { text: "Broken", note: "nothing is scheduled", isHeld: true };
  if (dag.paused) return { text: "Paused" };
  const at = served ? dag.next : firstStart(dag, looksAhead(view) ? now : view.start, Infinity);
  const when = at && zone.text(at) + (at - now > 300 * DAY ? ` ${yearText(zone.wall(at))}` : "");
  const isOwed = served && at && at <= now;
  // Airflow 3.1 stores no next time while the DAG is at its limit.
  if (dag.full && (isOwed || (!at && dag.schedule.starts.length))) {
    return { text: "Held back", note: "by max_active_runs", due: when, isHeld: true };
  }
  if (!at) return { text: "–" };
  if (isOwed && now - at >= LATE) return { text: when, note: "not created yet", isHeld: true };
  if (isOwed) return { text: when, note: "now" };
  return { text: when, note: dag.full ? "if a run ends by then" : at > now && `in ${durationText(at - now)}` };
}

function nextCell(dag, view) {
  const { text, note, due, isHeld } = nextRun(dag, view);
  const cell = element("div", isHeld ? "next held" : "next", element("b", "", text), " ", element("span", "", note || ""));
  cell.tabIndex = 0;
  return withTip(keyed(cell, "next"), () => [
    `${byId("next-heading").textContent}: ${text}`,
    note,
    due && `It was due ${due}.`,
    dag.full && !dag.paused && "The DAG is at max_active_runs.",
    `Times are in ${view.zone.name}.`,
  ]);
}

function listRows(dags, view) {
  listed = dags;
  byId("rows").style.setProperty("--rows", dags.length);
  return showNearRows(view, () => true);
}

/** Returns the DAGs that have rows. A row that exists is drawn again only if it `isOutdated`. */
function showNearRows(view, isOutdated = () => false) {
  const list = byId("rows"), { top, height } = list.getBoundingClientRect();
  const rowAt = (pixels) => Math.floor(((pixels - top) * listed.length) / height) || 0;
  const first = Math.max(0, rowAt(0) - SPARE_ROWS);
  const near = listed.slice(first, Math.max(0, rowAt(innerHeight) + 1 + SPARE_ROWS));
  const nearIds = new Set(near.map((dag) => dag.id));
  for (const [id, row] of rowOfId) if (!nearIds.has(id) && rowOfId.delete(id)) row.remove();
  let previous = null;
  near.forEach((dag, index) => {
    const isNew = !rowOfId.has(dag.id);
    if (isNew) rowOfId.set(dag.id, element("div", ""));
    const row = rowOfId.get(dag.id);
    if (isNew) list.insertBefore(row, previous ? previous.nextSibling : list.firstChild);
    if (isNew || isOutdated(dag)) fillRow(row, dag, view);
    row.style.setProperty("--row", first + index);
    previous = row;
  });
  return near;
}
