// The chips above the timeline: pile-ups, holidays and clock changes.

const FEW_CHIPS = 3;
const MOST_CHIPS = 40;

const unfolded = new Set(); // the ids of the lists that show more than a few

function chipOf([bold, text, minute]) {
  const chip = element(minute ? "button" : "span", "chip", element("b", "", bold), " ", text);
  if (!minute) return withTip(chip, () => [bold, text]);
  chip.ariaPressed = minute === choice.minute;
  chip.onclick = () => toggle("minute", minute);
  return withTip(keyed(chip, minute), () => [minute === choice.minute ? "Show all DAGs" : "Show only these DAGs"]);
}

/** Each entry is [bold text, plain text] and, for a button, the minute that it chooses. */
function drawChips(id, entries) {
  const isFolded = !unfolded.has(id);
  const chips = entries.slice(0, isFolded ? FEW_CHIPS : MOST_CHIPS).map(chipOf);
  if (entries.length > FEW_CHIPS) {
    const more = Math.min(entries.length, MOST_CHIPS) - FEW_CHIPS;
    const fold = keyed(element("button", "chip fold", isFolded ? `${more} more` : "Fewer"), "fold");
    fold.onclick = () => {
      unfolded[isFolded ? "add" : "delete"](id);
      drawChips(id, entries);
    };
    chips.push(fold);
  }
  byId(id).hidden = !chips.length;
  refill(byId(id).lastChild, ...chips.map((chip) => element("li", "", chip)));
}

function pileupEntries(dags, load, view) {
  let pileups = pileupsOf(load, view);
  const { minute } = choice;
  if (minute && view.isWhole && !pileups.slice(0, FEW_CHIPS).some(({ at }) => at === minute)) {
    const count = dags.filter((dag) => startsInMinute(dag, minute)).length;
    pileups = [{ at: minute, count }, ...pileups.filter(({ at }) => at !== minute)];
  }
  return pileups.map(({ at, count }) => [view.zone.text(at), plural(count, "DAG"), at]);
}

/** `dags` have their schedules. */
function drawNotes(dags, view) {
  const { start, end } = view, load = loadOf(dags, view);
  const holidays = new Map(), changes = new Map();
  for (const schedule of new Set(dags.map((dag) => dag.schedule))) {
    for (const day of schedule.holidays.filter((day) => day.start < end && day.end > start)) {
      holidays.set(day.date + day.name, [dayText(Date.parse(day.date) / 1000), day.name]);
    }
    for (const change of schedule.changes.filter(({ at }) => start <= at && at < end)) {
      changes.set(change.at + schedule.zone, [dayText(change.at + change.before), `${schedule.zone} ${changeText(change)}`]);
    }
  }
  const inOrder = (map) => [...map.keys()].sort().map((key) => map.get(key));
  drawChips("pileups", pileupEntries(dags, load, view));
  drawChips("holidays", inOrder(holidays));
  drawChips("changes", inOrder(changes));
  byId("notes").hidden = [...byId("notes").children].every((list) => list.hidden);
  byId("load").replaceChildren(...loadBars(load, dags, view));
  byId("peak").textContent = view.isWhole ? `at most ${load.peak.toLocaleString("en")}` : "counting…";
}
