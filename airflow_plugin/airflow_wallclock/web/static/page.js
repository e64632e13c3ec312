// The controls, the loading of data, and the parts of the page that all rows share.

const SPANS = new Map([
  [HOUR, "1 hour"], [6 * HOUR, "6 hours"], [DAY, "1 day"], [3 * DAY, "3 days"], [7 * DAY, "1 week"],
  [14 * DAY, "2 weeks"], [31 * DAY, "31 days"],
]);
const LONG_SPANS = [[92 * DAY, "3 months"], [183 * DAY, "6 months"], [368 * DAY, "1 year"]]; // for a file only
const TICK_SIZES = [
  5 * MINUTE, 15 * MINUTE, 30 * MINUTE, HOUR, 3 * HOUR, 6 * HOUR, 12 * HOUR,
  DAY, 2 * DAY, 7 * DAY, 14 * DAY, 28 * DAY, 56 * DAY,
];
const TICK_PIXELS = 84;
const DAGS_PER_REQUEST = 20;
const MOST_CHIPS = 4;
const REFRESH_SECONDS = 60;

const embedded = JSON.parse(byId("data").textContent);
const served = !embedded;
const embeddedLength = served ? 0 : embedded.end - embedded.start - HOUR - 1; // a week may have an hour more
for (const [span, label] of LONG_SPANS) if ([...SPANS.keys()].at(-1) < embeddedLength) SPANS.set(span, label);
const asked = new URLSearchParams(location.hash.slice(1));
const browserZone = Intl.DateTimeFormat().resolvedOptions().timeZone;

const choice = {
  zone: Zone.firstOf(asked.get("zone"), embedded?.zone, hostZone(), browserZone),
  span: SPANS.has(Number(asked.get("span"))) ? Number(asked.get("span")) : 7 * DAY,
  start: Number(asked.get("start")) || null, // null follows the present
  minute: null, // show only the DAGs that start in it
};
let view, dags = [], loading;
let pastRuns = new Map(); // by DAG id; fetched only for rows near the screen
const requested = new Set();
const dagOfRow = new WeakMap();
const nearRows = new Set();

// The range

/** Whole days are counted on the clock, since a day may have 23 or 25 hours. */
function shifted(instant, seconds) {
  const { zone, span } = choice;
  return span < DAY ? instant + seconds : zone.instant(zone.wall(instant) + seconds);
}

function chosenRange() {
  const { zone, span } = choice;
  const now = served ? Date.now() / 1000 : embedded.start;
  const lead = served ? span / 2 : 0;
  const unit = span < DAY ? span / 6 : HOUR;
  const around = span > DAY && served
    ? zone.dayStart(now, -Math.floor(lead / DAY))
    : Math.floor(now - lead - (zone.wall(now - lead) % unit));
  const start = choice.start ?? around;
  return { start, end: shifted(start, span) };
}

// Data

async function ask(path, parameters, signal) {
  const response = await fetch(`${path}?${new URLSearchParams(parameters)}`, { signal });
  if (response.ok) return response.json();
  if (response.status === 401) throw new Error("Your session has ended. Sign in to Airflow again.");
  const { detail } = await response.json().catch(() => ({}));
  throw new Error(typeof detail === "string" ? detail : `Airflow answered with status ${response.status}.`);
}

function report(error) {
  if (error?.name === "AbortError") return;
  byId("message").hidden = !error;
  byId("message").textContent = error ? `The timeline could not be loaded. ${error.message}` : "";
}

async function load() {
  loading?.abort();
  loading = new AbortController();
  const range = chosenRange();
  document.querySelector("main").ariaBusy = true;
  try {
    const timeline = embedded ?? (await ask("timeline", range, loading.signal));
    if (range.start !== view?.start || range.end !== view?.end) pastRuns = new Map();
    requested.clear();
    dags = timeline.dags.map((dag) => ({ ...dag, schedule: timeline.schedules[dag.schedule] }));
    view = { ...range, served, zone: choice.zone, bin: binSize(choice.span) };
    view.now = served ? timeline.now : Date.now() / 1000;
    report(null);
    draw();
  } catch (error) {
    if (error.name === "AbortError") return;
    report(error);
  }
  document.querySelector("main").ariaBusy = false;
}

function loadPastRuns() {
  const ids = [...nearRows].map((row) => dagOfRow.get(row).id).filter((id) => !requested.has(id));
  const { start, end, bin } = view;
  for (let index = 0; index < ids.length; index += DAGS_PER_REQUEST) {
    const batch = ids.slice(index, index + DAGS_PER_REQUEST);
    const parameters = [...Object.entries({ start, end, bin }), ...batch.map((id) => ["dag", id])];
    batch.forEach((id) => requested.add(id));
    ask("runs", parameters, loading.signal).then((answer) => {
      for (const [id, groups] of Object.entries(answer)) pastRuns.set(id, groups);
      for (const row of nearRows) if (batch.includes(dagOfRow.get(row).id)) drawRow(row);
    }, report);
  }
}

// Drawing

function drawRow(row) {
  const dag = dagOfRow.get(row);
  fillRow(row, dag, view, pastRuns.get(dag.id));
}

// A row that is far from the screen holds only its name, which the browser's own search can still find.
const rowWatcher = new IntersectionObserver(
  (entries) => {
    for (const { target: row, isIntersecting } of entries) {
      if (isIntersecting && row.isConnected) {
        nearRows.add(row);
        drawRow(row);
      } else if (nearRows.delete(row)) {
        row.lastChild.remove();
        row.lastChild.remove();
      }
    }
    if (served) loadPastRuns();
  },
  { root: document.querySelector("main"), rootMargin: "200px" },
);

function drawRows(shown) {
  rowWatcher.disconnect();
  nearRows.clear();
  const rows = document.createDocumentFragment();
  for (const dag of shown) {
    const label = element("div", "label", element("span", "name", dag.id));
    const row = rows.appendChild(element("div", dag.paused ? "line row paused" : "line row", label));
    dagOfRow.set(row, dag);
    rowWatcher.observe(row);
  }
  byId("rows").replaceChildren(rows);
  byId("empty").hidden = shown.length > 0;
  byId("empty").textContent = dags.length ? "No DAG matches the filter." : "There are no DAGs to show.";
  const all = plural(dags.length, "DAG");
  byId("count").textContent = shown.length === dags.length ? all : `${shown.length} of ${all}`;
}

function ticks() {
  const { start, end, zone } = view;
  const secondsPerPixel = (end - start) / byId("axis").clientWidth;
  const size = TICK_SIZES.find((size) => size >= TICK_PIXELS * secondsPerPixel) ?? TICK_SIZES.at(-1);
  const found = [];
  if (size >= DAY) {
    for (let days = 0; zone.dayStart(start, days) < end; days += size / DAY) found.push(zone.dayStart(start, days));
  } else {
    for (let at = start - (start % 300); at < end; at += 300) if (zone.wall(at) % size === 0) found.push(at);
  }
  return found.filter((at) => at >= start && end - at > 0.7 * TICK_PIXELS * secondsPerPixel);
}

function drawAxis() {
  const { start, end, now, zone } = view;
  const instants = ticks();
  const nowLine = (...children) =>
    start <= now && now < end ? [place(element("div", "now", ...children), view, now)] : [];
  const [first, last] = [start, end - 1].map((at) => zone.wall(at));
  const year = (wall) => ` ${isoDay(wall).slice(0, 4)}`;
  const firstYear = year(first) === year(last) ? "" : year(first);
  byId("range").textContent = `${dayText(first)}${firstYear} – ${dayText(last)}${year(last)}`;
  byId("axis").replaceChildren(
    ...instants.map((at) => {
      const isDay = at === zone.dayStart(at);
      return place(element("div", isDay ? "tick day" : "tick", (isDay ? dayText : timeText)(zone.wall(at))), view, at);
    }),
    ...zone.changes(start, end).map((change) => changeMark(change, zone.name, view)),
    ...nowLine(element("b", "", timeText(zone.wall(now)).slice(0, 5))),
  );
  document.querySelector("#grid .track").replaceChildren(
    ...(now > start ? [place(element("div", "gone"), view, start, now)] : []),
    ...instants.map((at) => place(element("div", "rule"), view, at)),
    ...nowLine(),
  );
  return nowLine();
}

/** Each entry is [bold text, plain text] and, for a button, the minute that it chooses. */
function drawChips(id, entries) {
  const chips = entries.slice(0, MOST_CHIPS).map(([bold, text, minute]) => {
    const chip = element(minute ? "button" : "span", "chip", element("b", "", bold), " ", text);
    if (!minute) return chip;
    chip.ariaPressed = minute === choice.minute;
    chip.onclick = () => chooseMinute(minute);
    return withTip(chip, () => [view.zone.text(minute), minute === choice.minute ? "Show all DAGs" : "Show only these DAGs"]);
  });
  const rest = entries.slice(MOST_CHIPS).map(([bold, text]) => `${bold} ${text}`);
  if (rest.length) chips.push(withTip(element("span", "chip", `+${rest.length}`), () => ["Also", ...rest.slice(0, 24)]));
  byId(id).hidden = !chips.length;
  byId(id).lastChild.replaceChildren(...chips.map((chip) => element("li", "", chip)));
}

function drawNotes(matching, counted) {
  const { start, end, zone } = view;
  const pileups = pileupsOf(counted, zone);
  if (choice.minute && !pileups.slice(0, MOST_CHIPS).some(({ at }) => at === choice.minute)) {
    const count = matching.filter((dag) => startsInMinute(dag, choice.minute)).length;
    pileups.unshift({ time: zone.text(choice.minute), at: choice.minute, count });
  }
  drawChips("pileups", pileups.map(({ time, at, count }) => [time, plural(count, "DAG"), at]));

  const holidays = new Map(), changes = new Map();
  for (const schedule of new Set(matching.map((dag) => dag.schedule))) {
    for (const day of schedule.holidays.filter((day) => day.start < end && day.end > start)) {
      holidays.set(day.date + day.name, [dayText(Date.parse(day.date) / 1000), day.name]);
    }
    for (const change of schedule.changes.filter(({ at }) => start <= at && at < end)) {
      changes.set(change.at + schedule.zone, [dayText(change.at + change.before), `${schedule.zone} ${changeText(change)}`]);
    }
  }
  const inOrder = (map) => [...map.keys()].sort().map((key) => map.get(key));
  drawChips("holidays", inOrder(holidays));
  drawChips("changes", inOrder(changes));
  byId("notes").hidden = !(pileups.length || holidays.size || changes.size);
}

function drawControls() {
  const { zone, span } = choice;
  const used = [...new Set([zone.name, browserZone, "UTC", ...dags.map((dag) => dag.schedule.zone)])].filter(Boolean);
  const group = (label, names) =>
    Object.assign(element("optgroup", "", ...names.map((name) => new Option(name))), { label });
  if (document.activeElement !== byId("zone")) {
    const others = Intl.supportedValuesOf("timeZone").filter((name) => !used.includes(name));
    byId("zone").replaceChildren(group("In use", used.sort()), group("Other zones", others));
    byId("zone").value = zone.name;
  }
  if (document.activeElement !== byId("date")) byId("date").value = isoDay(zone.wall(view.start));
  byId("span").value = span;
  if (!served) {
    byId("earlier").disabled = view.start <= embedded.start;
    byId("later").disabled = view.end >= (span > DAY ? embedded.start + embeddedLength : embedded.end);
  }
}

function draw() {
  const words = byId("filter").value.toLowerCase().split(/\s+/);
  const matching = dags.filter((dag) => words.every((word) => dag.id.toLowerCase().includes(word)));
  const counted = loadOf(matching, view);
  drawControls();
  drawNotes(matching, counted);
  drawRows(choice.minute ? matching.filter((dag) => startsInMinute(dag, choice.minute)) : matching);
  byId("load").replaceChildren(...loadBars(counted, matching, view, chooseMinute), ...drawAxis());
  byId("peak").textContent = `at most ${counted.peak.toLocaleString("en")}`;
  if (!served && view.end > embedded.end + DAY) {
    byId("count").append(`, until ${view.zone.text(embedded.end - (embedded.end % 60))}`);
  }
}

// Controls

/** The address holds the choices, so that a reload or a shared link shows the same. */
function remember() {
  const kept = { zone: choice.zone.name, span: choice.span, start: choice.start, filter: byId("filter").value };
  history.replaceState(null, "", `#${new URLSearchParams(Object.entries(kept).filter(([, value]) => value))}`);
}

function choose(changes) {
  Object.assign(choice, { minute: null }, changes);
  remember();
  load();
}

function chooseMinute(minute) {
  choice.minute = minute === choice.minute ? null : minute;
  byId("tip").hidden = true;
  draw();
}

byId("zone").onchange = ({ target }) => choose({ zone: Zone.firstOf(target.value) });
byId("span").onchange = ({ target }) => choose({ span: Number(target.value) });
byId("date").onchange = ({ target }) => {
  if (target.value && target.validity.valid) choose({ start: choice.zone.instant(target.valueAsNumber / 1000) });
};
byId("earlier").onclick = () => choose({ start: shifted(chosenRange().start, -choice.span) });
byId("later").onclick = () => choose({ start: chosenRange().end });
byId("today").onclick = () => choose({ start: null });
byId("filter").oninput = () => {
  remember();
  if (view) draw();
};
addEventListener("resize", () => view && drawAxis());

followTheme();
byId("filter").value = asked.get("filter") ?? "";
byId("span").append(...[...SPANS].map(([span, label]) => new Option(label, span)));
if (served) {
  setInterval(() => document.hidden || document.activeElement.matches("a") || load(), REFRESH_SECONDS * 1000);
} else {
  document.body.classList.add("standalone");
  byId("today").textContent = "Start";
  byId("date").min = isoDay(choice.zone.wall(embedded.start));
  byId("date").max = isoDay(choice.zone.wall(embedded.end - 1));
  if (!asked.has("span")) choice.span = [...SPANS.keys()].find((span) => span >= embeddedLength);
}
load();
