// Loading, drawing and keeping fresh.

const REFRESH_SECONDS = 60;
const STALE_SECONDS = 3 * REFRESH_SECONDS;

let view;
let shownChoice; // what `view` was loaded for
let latestLoad = 0, failure = null, askedAt = 0;
let background = Promise.resolve();

// Choosing

/** A change that needs other data. */
function choose(changes, isStep = false) {
  Object.assign(choice, changes);
  rememberChoice(isStep);
  hideTip();
  document.querySelector("main").ariaBusy = true;
  load();
}

/** A change of which rows are shown. */
function narrow(changes) {
  Object.assign(choice, changes);
  rememberChoice();
  hideTip();
  document.querySelector("main").scrollTop = 0;
  if (view) draw();
}

const toggle = (name, value) => narrow({ [name]: choice[name] === value ? null : value });

// Loading

async function load() {
  const thisLoad = (latestLoad += 1), { zone, span, start } = choice;
  askedAt = Date.now() / 1000;
  try {
    const loaded = await View.of(chosenRange(), zone, span, view);
    if (thisLoad !== latestLoad) return;
    [view, shownChoice, failure] = [loaded, { zone, span, start }, null];
    const firstScreen = draw();
    // One at a time, so that ten quick clicks on "Earlier" do not queue ten audits.
    if (served) background = background.then(() => firstScreen).then(() => loadAllDags(loaded));
  } catch (error) {
    if (thisLoad !== latestLoad) return;
    if (error instanceof SignedOut && !view) return signIn();
    Object.assign(choice, shownChoice); // the controls go on describing what is shown
    if (view) drawControls(view);
    fail(error);
  }
  rememberChoice();
  document.querySelector("main").ariaBusy = false;
}

async function loadAllDags(loaded) {
  try {
    if (loaded === view) await loaded.loadFindings();
    if (loaded === view) draw();
    if (loaded === view) await loaded.loadWhole();
    if (loaded === view) draw();
  } catch (error) {
    if (loaded === view) fail(error);
  }
}

function loadRows(near) {
  const asked = view;
  const show = (ids) => asked === view && showNearRows(view, (dag) => ids.includes(dag.id));
  return Promise.all(asked.loadRows(near).map((batch) => batch.then(show, (error) => asked === view && fail(error))));
}

function fail(error) {
  failure = error;
  drawFreshness();
}

/** The next refresh waits for the last, which in a large Airflow may take a while. */
async function keepFresh() {
  drawFreshness();
  await background;
  if (!document.hidden && Date.now() / 1000 - askedAt >= REFRESH_SECONDS) load();
}

// Drawing

function drawFreshness() {
  if (!served) return;
  const isStale = view?.age > STALE_SECONDS;
  const since = view && minuteText(view.zone.wall(view.asOf));
  const text = [
    view ? `Not up to date: this is how things stood at ${since}, ${durationText(view.age)} ago.` : "Nothing could be loaded.",
    failure?.message,
  ].filter(Boolean).join(" ");
  byId("updated").textContent = view ? `Updated ${since}.` : "";
  byId("message").hidden = !failure && !isStale;
  if (byId("message").hidden || byId("message").firstChild?.textContent === text) return;
  const isSignedOut = failure instanceof SignedOut;
  const remedy = keyed(element("button", "", isSignedOut ? "Sign in again" : "Try again"), "remedy");
  remedy.onclick = isSignedOut ? signIn : load;
  refill(byId("message"), element("span", "", text), " ", remedy);
}

function drawMade({ zone }) {
  const dated = (at) => `${dayText(zone.wall(at))} ${yearText(zone.wall(at))}, ${minuteText(zone.wall(at))}`;
  byId("made").textContent =
    `Made ${dated(embedded.now)}, for the time until ${dated(embedded.end)}. It shows what the schedules declared ` +
    "then, as if no DAG were paused or held back. It knows nothing of real runs.";
}

function emptyText() {
  if (!view.dags.length) return "There are no DAGs to show.";
  if ((choice.minute && !view.isWhole) || (choice.need && view.audited === null)) return "Loading…";
  return choice.need ? `No DAG here counts as ${choice.need}.` : "No DAG matches the filter.";
}

/** Gives a promise for the data of the rows on the screen. */
function draw() {
  const words = choice.filter.toLowerCase().split(/\s+/);
  const matching = view.dags.filter((dag) => words.every((word) => dag.id.toLowerCase().includes(word)));
  const shown = matching
    .filter((dag) => !choice.need || NEED_TESTS[choice.need](dag))
    .filter((dag) => !choice.minute || startsInMinute(dag, choice.minute));
  const all = plural(view.dags.length, "DAG");
  byId("count").textContent = shown.length === view.dags.length ? all : `${shown.length.toLocaleString("en")} of ${all}`;
  byId("empty").hidden = shown.length > 0;
  byId("empty").textContent = emptyText();
  drawControls(view);
  if (served) drawNeeds(matching, view);
  else drawMade(view);
  drawFreshness();
  drawNotes(view.isWhole ? matching.filter((dag) => dag.schedule) : [], view);
  drawAxis(view);
  return loadRows(listRows(shown, view));
}

// Start

let scrolled;

function followScreen() {
  if (!view) return;
  const near = showNearRows(view);
  clearTimeout(scrolled); // rows that only fly past are not asked for
  scrolled = setTimeout(() => loadRows(near.filter((dag) => view.byId.has(dag.id))), 60);
}

addEventListener("scroll", followScreen, true);
addEventListener("resize", () => {
  if (view) drawAxis(view);
  followScreen();
});
followTheme();
followAddress(() => choose(choiceInAddress()));
if (served) {
  followAirflowsZone((name) => choose({ zone: Zone.firstOf(name) }));
  setInterval(keepFresh, 5000);
  document.addEventListener("visibilitychange", keepFresh);
  byId("home").hidden = Boolean(host);
} else {
  document.body.classList.add("standalone");
  byId("today").textContent = "Start";
  byId("made").hidden = false;
}
load();
