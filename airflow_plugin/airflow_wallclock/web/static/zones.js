// Instants are epoch seconds. A `wall` is what a zone's clock shows, counted in the same way.

const MINUTE = 60, HOUR = 3600, DAY = 86400;
const WEEKDAYS = ["Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"];
const MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

const wallDate = (wall) => new Date(wall * 1000);
const isoDay = (wall) => wallDate(wall).toISOString().slice(0, 10);
const timeText = (wall) => wallDate(wall).toISOString().slice(11, Math.floor(wall) % MINUTE ? 19 : 16);

function dayText(wall) {
  const date = wallDate(wall);
  return `${WEEKDAYS[date.getUTCDay()]} ${date.getUTCDate()} ${MONTHS[date.getUTCMonth()]}`;
}

const yearText = (wall) => isoDay(wall).slice(0, 4);
const minuteText = (wall) => timeText(wall).slice(0, 5);

function durationText(seconds) {
  const whole = Math.round(seconds);
  const pair = (size, unit, smallSize, smallUnit) => {
    const rest = Math.floor((whole % size) / smallSize);
    return `${Math.floor(whole / size)} ${unit}${rest ? ` ${rest} ${smallUnit}` : ""}`;
  };
  if (whole < MINUTE) return `${whole} s`;
  if (whole < HOUR) return `${Math.floor(whole / MINUTE)} min`;
  return whole < DAY ? pair(HOUR, "h", MINUTE, "min") : pair(DAY, "d", HOUR, "h");
}

class Zone {
  static #known = new Map();
  #format;
  #offsets = new Map();

  /** The first of these names that the browser knows. */
  static firstOf(...names) {
    for (const name of names.filter(Boolean)) {
      try {
        if (!Zone.#known.has(name)) Zone.#known.set(name, new Zone(name));
        return Zone.#known.get(name);
      } catch {}
    }
    return new Zone("UTC");
  }

  constructor(name) {
    this.name = name;
    this.#format = new Intl.DateTimeFormat("en", { timeZone: name, timeZoneName: "longOffset" });
  }

  get browsersName() {
    return this.#format.resolvedOptions().timeZone;
  }

  offset(instant) {
    const quarter = Math.floor(instant / 900); // Intl is slow, and clocks change on the quarter hour
    if (!this.#offsets.has(quarter)) {
      const [, sign, hours, minutes] = /GMT(?:(\D)(\d+):(\d+))?/.exec(this.#format.format(quarter * 900000));
      this.#offsets.set(quarter, sign ? (sign === "+" ? 1 : -1) * (hours * HOUR + minutes * MINUTE) : 0);
    }
    return this.#offsets.get(quarter);
  }

  wall(instant) {
    return instant + this.offset(instant);
  }

  /** The earliest instant at which the clock shows this, or has jumped over it. */
  instant(wall) {
    const early = wall - this.offset(wall - DAY), late = wall - this.offset(wall + DAY);
    return this.wall(early) !== wall && this.wall(late) === wall ? late : early;
  }

  /** The start of the day that is `days` after the one that holds the instant. */
  dayStart(instant, days = 0) {
    return this.instant((Math.floor(this.wall(instant) / DAY) + days) * DAY);
  }

  text(instant) {
    return `${dayText(this.wall(instant))} ${timeText(this.wall(instant))}`;
  }

  changes(start, end) {
    const found = [];
    for (let day = Math.floor(start / DAY) * DAY; day < end; day += DAY) {
      const before = this.offset(day), after = this.offset(day + DAY);
      if (before === after) continue;
      let at = day;
      while (this.offset(at) === before) at += 900;
      if (start <= at && at < end) found.push({ at, before, after });
    }
    return found;
  }
}

const changeText = ({ at, before, after }) => `${timeText(at + before)} → ${timeText(at + after)}`;

const ZONE_NAMES = JSON.parse(byId("zones").textContent);

/** Today's name for a zone that the browser has named: Asia/Kolkata for Asia/Calcutta. */
function currentName(name) {
  if (!name || name === "UTC" || ZONE_NAMES.includes(name)) return name;
  const region = name.slice(0, name.indexOf("/") + 1);
  return ZONE_NAMES.find((each) => each.startsWith(region) && Zone.firstOf(each).browsersName === name) ?? name;
}
