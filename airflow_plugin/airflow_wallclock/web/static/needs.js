// "What needs me?" The counts at the top, and each row's badges.

const faultsOf = (dag) => (dag.finding?.holes ?? []).filter((hole) => hole.is_fault);

const NEED_TESTS = {
  overdue: (dag) => dag.finding?.overdue.length > 0,
  failed: (dag) => dag.finding?.failed,
  missed: (dag) => faultsOf(dag).length > 0,
  broken: (dag) => dag.broken,
};

const NEED_MEANINGS = {
  overdue: "DAGs with no successful run by their finish_by",
  failed: "DAGs with a failed run",
  missed: "DAGs with a time that should have had a run, and has none",
  broken: "DAGs whose file fails to import, or whose timetable cannot be loaded",
};

/** Such as "3 times: missed", one line for each reason. */
function reasonLines(entries) {
  return [...Map.groupBy(entries, (entry) => entry.reason)].map(
    ([reason, some]) => `${plural(countOf(some.flatMap((entry) => entry.starts)), "time")}: ${reason}`,
  );
}

function needLines(dag, need) {
  if (need === "overdue") return ["Overdue", ...reasonLines(dag.finding.overdue)];
  if (need === "missed") return ["No run", ...reasonLines(faultsOf(dag)), ...dag.finding.notes];
  if (need === "broken") return ["Broken", brokenText(dag)];
  return ["A run in this range has failed"];
}

const brokenText = (dag) => dag.schedule?.problem ?? "Its file fails to import, so nothing is scheduled.";

function badgesOf(dag) {
  const badges = NEEDS.filter((need) => NEED_TESTS[need](dag)).map((need) =>
    withTip(element("span", `badge is-${need}`, need), () => needLines(dag, need)),
  );
  if (dag.finding?.problem && !dag.broken) {
    badges.push(withTip(element("span", "badge", "not audited"), () => ["Not audited", dag.finding.problem]));
  }
  return badges;
}

function periodText({ start, end, now, zone, dags, audited }) {
  if (start >= now) return "This range has not begun.";
  if (audited === null) return "Auditing…";
  const period = end > now ? `Since ${zone.text(start)}.` : "In this range.";
  const unread = dags.length - audited, failed = dags.filter((dag) => dag.finding?.problem && !dag.broken).length;
  return [
    period,
    unread > 0 && `You may not read the runs of ${plural(unread, "DAG")}.`,
    failed > 0 && `${plural(failed, "DAG")} could not be audited.`,
  ].filter(Boolean).join(" ");
}

function drawNeeds(matching, view) {
  for (const need of NEEDS) {
    const button = byId(need), isKnown = need === "broken" || view.audited !== null;
    const count = matching.filter(NEED_TESTS[need]).length;
    button.firstChild.textContent = isKnown ? count.toLocaleString("en") : "…";
    button.className = count ? `is-${need}` : "";
    button.ariaPressed = choice.need === need;
  }
  byId("period").textContent = periodText(view);
}

for (const need of NEEDS) {
  byId(need).onclick = () => toggle("need", need);
  withTip(byId(need), () => [NEED_MEANINGS[need], choice.need === need ? "Show all DAGs" : "Show only these"]);
}
