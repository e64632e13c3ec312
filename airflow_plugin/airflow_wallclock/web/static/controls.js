// The controls in the header.

function drawZones(dags) {
  const zones = dags.map((dag) => dag.schedule?.zone);
  const used = [...new Set([choice.zone.name, browserZone, "UTC", ...zones])].filter(Boolean).sort();
  const select = byId("zone");
  const group = (label, names) =>
    Object.assign(element("optgroup", "", ...names.map((name) => new Option(name))), { label });
  if (select.dataset.used !== used.join()) { // new options would close an open list
    select.dataset.used = used.join();
    select.replaceChildren(group("In use", used), group("Other zones", ZONE_NAMES.filter((name) => !used.includes(name))));
  }
  select.value = choice.zone.name;
}

function drawControls(view) {
  drawZones(view.dags);
  if (document.activeElement !== byId("date")) byId("date").value = isoDay(view.zone.wall(view.start));
  if (byId("filter").value !== choice.filter) byId("filter").value = choice.filter;
  byId("span").value = choice.span;
  if (served) return;
  byId("earlier").disabled = view.start <= embedded.start;
  byId("later").disabled = view.end >= (choice.span > DAY ? embedded.start + embeddedLength : embedded.end);
  byId("date").min = isoDay(view.zone.wall(embedded.start));
  byId("date").max = isoDay(view.zone.wall(embedded.end - 1));
}

/** The page's own address, which also works for a user whose menu lacks the page. */
function copyLink() {
  rememberChoice();
  // Browsers offer `navigator.clipboard` only over HTTPS, and many an Airflow has none.
  const field = document.body.appendChild(element("textarea", "offstage", location.href));
  field.select();
  byId("copy").textContent = document.execCommand("copy") ? "Copied" : "Not copied";
  field.remove();
  byId("copy").focus();
  setTimeout(() => (byId("copy").textContent = "Copy link"), 2000);
}

byId("span").append(...[...SPANS].map(([span, label]) => new Option(label, span)));
byId("zone").onchange = ({ target }) => choose({ zone: Zone.firstOf(target.value) });
byId("span").onchange = ({ target }) => choose({ span: Number(target.value), minute: null });
byId("date").onchange = ({ target }) => {
  if (target.value && target.validity.valid) moveTo(choice.zone.instant(target.valueAsNumber / 1000));
};
byId("earlier").onclick = () => moveTo(shifted(chosenRange().start, -choice.span));
byId("later").onclick = () => moveTo(chosenRange().end);
byId("today").onclick = () => moveTo(null);
byId("copy").onclick = copyLink;
byId("filter").oninput = ({ target }) => narrow({ filter: target.value });

const moveTo = (start) => choose({ start, minute: null });
