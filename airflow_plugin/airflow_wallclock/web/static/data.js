// What the page knows, and how it asks Airflow. The rows on the screen come first, and all DAGs follow.

const DAGS_PER_REQUEST = 25;
const PATIENCE_SECONDS = 180;

class SignedOut extends Error {}

async function ask(path, parameters = {}) {
  const signal = AbortSignal.timeout(PATIENCE_SECONDS * 1000);
  const response = await fetch(`${path}?${new URLSearchParams(parameters)}`, { signal }).catch(() => {
    throw new Error("Airflow does not answer.");
  });
  if (response.ok) return response.json();
  // Airflow answers 403 to a token that it did not sign, as after a change of its secret.
  if ([401, 403].includes(response.status)) throw new SignedOut("Your session has ended.");
  const { detail } = await response.json().catch(() => ({}));
  throw new Error(typeof detail === "string" ? detail : `Airflow answered with status ${response.status}.`);
}

/**
 * One range of time, as of one moment. A DAG is {id, broken}, and gains the fields of a timeline's row, its `runs`
 * and its `finding` as they arrive.
 */
class View {
  #askedFor = new Set();
  #clockLead; // of the browser, over the server

  static async of(range, zone, span, previous) {
    const listing = served ? await ask("dags") : { dags: embedded.dags.map((dag) => dag.id), broken: [] };
    const view = new View(range, zone, span, listing);
    if (!served) view.#takeWhole(embedded);
    else if (previous?.span === span && Math.abs(previous.start - range.start) < span / 4) view.#inherit(previous);
    return view;
  }

  constructor({ start, end }, zone, span, listing) {
    Object.assign(this, { start, end, zone, span, bin: binSize(span), now: listing.now ?? Date.now() / 1000 });
    this.asOf = this.now; // of the oldest answer that is shown
    this.#clockLead = Date.now() / 1000 - this.now;
    const broken = new Set(listing.broken);
    this.dags = listing.dags.map((id) => ({ id, broken: broken.has(id) }));
    this.byId = new Map(this.dags.map((dag) => [dag.id, dag]));
    this.isWhole = false; // whether every DAG has its schedule
    this.audited = null; // of how many DAGs the findings are, once they are known
  }

  get age() {
    return Date.now() / 1000 - this.#clockLead - this.asOf;
  }

  /** So that a refresh shows the last answers until the new ones come. */
  #inherit(previous) {
    for (const dag of this.dags) {
      const { broken, ...known } = previous.byId.get(dag.id) ?? {};
      Object.assign(dag, known, { broken: dag.broken || Boolean(broken && known.schedule?.problem) });
    }
    Object.assign(this, { isWhole: previous.isWhole, audited: previous.audited, asOf: previous.asOf });
  }

  #take(timeline, isWanted = () => true) {
    for (const row of timeline.dags.filter(isWanted)) {
      Object.assign(this.byId.get(row.id) ?? {}, row, { schedule: timeline.schedules[row.schedule] });
    }
  }

  #takeWhole(timeline) {
    // The server shares this answer for some seconds, so a row's own is newer.
    this.#take(timeline, (row) => !this.#askedFor.has(row.id));
    this.isWhole = true;
  }

  /** One promise for each batch of these DAGs that has not been asked for, which gives their ids. */
  loadRows(dags) {
    const ids = served ? dags.map((dag) => dag.id).filter((id) => !this.#askedFor.has(id)) : [];
    ids.forEach((id) => this.#askedFor.add(id));
    const batches = [];
    while (ids.length) batches.push(this.#loadBatch(ids.splice(0, DAGS_PER_REQUEST)));
    return batches;
  }

  async #loadBatch(ids) {
    const { start, end, bin } = this;
    const parameters = [...Object.entries({ start, end }), ...ids.map((id) => ["dag", id])];
    const [timeline, runs] = await Promise.all([ask("timeline", parameters), ask("runs", [...parameters, ["bin", bin]])]);
    this.#take(timeline);
    for (const id of ids) this.byId.get(id).runs = Object.hasOwn(runs, id) ? runs[id] : [];
    return ids;
  }

  async loadFindings() {
    const { start, end } = this;
    const { dags, audited } = start < this.now ? await ask("findings", { start, end }) : { dags: {} };
    const byId = new Map(Object.entries(dags));
    for (const dag of this.dags) dag.finding = byId.get(dag.id);
    this.audited = audited ?? this.dags.length;
    this.asOf = this.now;
  }

  async loadWhole() {
    this.#takeWhole(await ask("timeline", { start: this.start, end: this.end }));
  }
}
