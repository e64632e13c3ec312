// Airflow shows the page in a frame of its own origin. The page shares that window's theme, zone and address.

const embedded = JSON.parse(byId("data").textContent); // the timeline, in a file
const served = !embedded;
const host = frameElement ? parent : null;
const outermost = host ?? window;

function followTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const hostRoot = host?.document.documentElement;
  const apply = () =>
    document.documentElement.classList.toggle("dark", hostRoot?.classList.contains("dark") ?? system.matches);
  system.addEventListener("change", apply);
  if (hostRoot) new MutationObserver(apply).observe(hostRoot, { attributeFilter: ["class"] });
  apply();
}

/** The zone chosen in Airflow's own user menu. */
const airflowsZone = () => served && currentName(localStorage.getItem("timezone")?.replaceAll('"', ""));

function followAirflowsZone(change) {
  addEventListener("storage", ({ key }) => key === "timezone" && airflowsZone() && change(airflowsZone()));
}

/** The choices are kept after the "#", in the address that the user sees. */
const readAddress = () => new URLSearchParams((outermost.location.hash || location.hash).slice(1));

/** Back undoes a change that `isStep`. */
function writeAddress(parameters, isStep) {
  for (const each of new Set([outermost, window])) {
    const address = Object.assign(new URL(each.location), { hash: parameters });
    each.history[isStep && each === outermost ? "pushState" : "replaceState"](each.history.state, "", address);
  }
}

function followAddress(change) {
  const whileShown = new AbortController();
  outermost.addEventListener("hashchange", change, { signal: whileShown.signal });
  if (host) addEventListener("pagehide", ({ persisted }) => persisted || whileShown.abort());
}

/** Airflow's sign-in, which then leads back to this view. */
function signIn() {
  if (host) return host.location.reload(); // its UI finds the way itself
  location.replace(`../api/v2/auth/login?${new URLSearchParams({ next: location.pathname + location.hash })}`);
}

// Followed as it is, a link would load a second Airflow UI inside the frame. Tell the UI's router instead.
addEventListener("click", (event) => {
  const link = event.target.closest("a[href]");
  if (!host || !link || event.defaultPrevented || opensElsewhere(event)) return;
  event.preventDefault();
  host.history.pushState(null, "", link.href);
  host.dispatchEvent(new PopStateEvent("popstate"));
});

const opensElsewhere = (click) => click.ctrlKey || click.metaKey || click.shiftKey;
