// What the user has chosen to see, and the range of time that follows from it.

const SPANS = new Map([
  [HOUR, "1 hour"], [6 * HOUR, "6 hours"], [DAY, "1 day"], [3 * DAY, "3 days"], [7 * DAY, "1 week"],
  [14 * DAY, "2 weeks"], [31 * DAY, "31 days"],
]);
const LONG_SPANS = [[92 * DAY, "3 months"], [183 * DAY, "6 months"], [368 * DAY, "1 year"]]; // for a file only
const NEEDS = ["overdue", "failed", "missed", "broken"];
const YEAR_2200 = 7258118400;

const embeddedLength = served ? 0 : embedded.end - embedded.start - HOUR - 1; // a week may have an hour more
for (const [span, label] of LONG_SPANS) if ([...SPANS.keys()].at(-1) < embeddedLength) SPANS.set(span, label);
const browserZone = currentName(Intl.DateTimeFormat().resolvedOptions().timeZone);

const choice = choiceInAddress();

/** Anything that an address lacks, or has wrong, is as on a first visit. */
function choiceInAddress() {
  const asked = readAddress();
  const number = (name) => Math.floor(Number(asked.get(name)));
  const instant = (name) => (number(name) > 0 && number(name) < YEAR_2200 ? number(name) : null);
  const usualSpan = served ? 7 * DAY : [...SPANS.keys()].find((span) => span >= embeddedLength);
  return {
    zone: Zone.firstOf(asked.get("zone"), embedded?.zone, airflowsZone(), browserZone),
    span: SPANS.has(number("span")) ? number("span") : usualSpan,
    start: instant("start"), // null follows the present
    filter: asked.get("filter") ?? "",
    need: served && NEEDS.includes(asked.get("need")) ? asked.get("need") : null,
    minute: instant("minute"), // show only the DAGs that start in it
  };
}

function rememberChoice(isStep = false) {
  const stated = Object.entries({ ...choice, zone: choice.zone.name }).filter(([, value]) => value);
  writeAddress(new URLSearchParams(stated), isStep);
}

/** Whole days are counted on the clock, since a day may have 23 or 25 hours. */
function shifted(instant, seconds) {
  const { zone, span } = choice;
  return span < DAY ? instant + seconds : zone.instant(zone.wall(instant) + seconds);
}

/** The round start of a range that has this instant near its middle. */
function startAround(instant, span) {
  const { zone } = choice;
  if (span > DAY) return zone.dayStart(instant, -Math.floor(span / 2 / DAY));
  return roundedDown(instant - span / 2, span);
}

const roundedDown = (instant, span) =>
  Math.round(instant - (choice.zone.wall(instant) % (span < DAY ? span / 6 : HOUR)));

function chosenRange() {
  const { span } = choice;
  const start = choice.start ?? (served ? startAround(Date.now() / 1000, span) : roundedDown(embedded.start, span));
  return { start, end: shifted(start, span) };
}

/** The shortest range that holds these times, or null if the present one is no longer. */
function closerLook({ first, last }) {
  const span = [...SPANS.keys()].find((span) => {
    const start = startAround((first + last) / 2, span);
    return start <= first && last < start + span;
  });
  return span < choice.span ? { span, start: startAround((first + last) / 2, span) } : null;
}
