// The heading, the times along the top, and the lines that run down through all rows.

const TICK_SIZES = [
  5 * MINUTE, 15 * MINUTE, 30 * MINUTE, HOUR, 2 * HOUR, 3 * HOUR, 6 * HOUR, 12 * HOUR,
  DAY, 2 * DAY, 7 * DAY, 14 * DAY, 28 * DAY, 56 * DAY,
];
const TICK_PIXELS = 84;
const NARROW_TICK_PIXELS = 46;
const NARROW_AXIS_PIXELS = 7 * TICK_PIXELS;

/** "Mon 4 Jan 2027, 10:00 – 11:00", or "Fri 1 Jan – Thu 7 Jan 2027". */
function rangeText({ start, end, zone }) {
  const [first, last, after] = [start, end - 1, end].map((at) => zone.wall(at));
  const isWholeDays = start === zone.dayStart(start) && end === zone.dayStart(end);
  const lastDay = `${dayText(last)} ${yearText(last)}`;
  if (isoDay(first) === isoDay(last)) return isWholeDays ? lastDay : `${lastDay}, ${timeText(first)} – ${timeText(after)}`;
  return `${dayText(first)}${yearText(first) === yearText(last) ? "" : ` ${yearText(first)}`} – ${lastDay}`;
}

function ticks({ start, end, zone }, leastSeconds) {
  const size = TICK_SIZES.find((size) => size >= leastSeconds) ?? TICK_SIZES.at(-1);
  const found = [];
  if (size >= DAY) {
    for (let days = 0; zone.dayStart(start, days) < end; days += size / DAY) found.push(zone.dayStart(start, days));
  } else {
    for (let at = start - (start % 300); at < end; at += 300) if (zone.wall(at) % size === 0) found.push(at);
  }
  return found.filter((at) => at >= start && end - at > 0.8 * leastSeconds);
}

function tickOf(at, view, isNarrow) {
  const wall = view.zone.wall(at);
  if (at !== view.zone.dayStart(at)) return element("div", "tick", timeText(wall));
  const [weekday, day, month] = dayText(wall).split(" ");
  const short = view.span > 14 * DAY ? `${day} ${month}` : `${weekday} ${day}`;
  return element("div", "tick day", isNarrow ? short : dayText(wall));
}

function drawAxis(view) {
  const { start, end, now, zone } = view;
  const width = byId("axis").clientWidth, isNarrow = width < NARROW_AXIS_PIXELS;
  const instants = ticks(view, ((isNarrow ? NARROW_TICK_PIXELS : TICK_PIXELS) * (end - start)) / width);
  const nowLine = (...children) =>
    start <= now && now < end ? [place(element("div", "now", ...children), view, now)] : [];
  byId("range").replaceChildren(element("b", "", rangeText(view)), " ", element("span", "", zone.name));
  byId("axis").replaceChildren(
    ...instants.map((at) => place(tickOf(at, view, isNarrow), view, at)),
    ...zone.changes(start, end).map((change) => changeMark(change, zone.name, view)),
    ...nowLine(element("b", "", minuteText(zone.wall(now)))),
  );
  document.querySelector("#grid .track").replaceChildren(
    ...(now > start ? [place(element("div", "gone"), view, start, now)] : []),
    ...instants.map((at) => place(element("div", "rule"), view, at)),
    ...nowLine(),
  );
  byId("load").querySelector(".now")?.remove();
  byId("load").append(...nowLine());
  byId("next-heading").textContent = looksAhead(view) ? "Next run" : "First run";
}
