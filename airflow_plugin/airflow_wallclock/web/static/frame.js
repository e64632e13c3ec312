// Airflow shows the page in a frame of its own origin. The page takes its theme, and opens links in it.

const host = frameElement ? parent : null;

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
const hostZone = () => host?.localStorage.getItem("timezone")?.replaceAll('"', "");

// Followed as it is, a link would load a second Airflow UI inside the frame. Tell the UI's router instead.
addEventListener("click", (event) => {
  const link = event.target.closest("a[href]");
  if (!host || !link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  host.history.pushState(null, "", link.href);
  host.dispatchEvent(new PopStateEvent("popstate"));
});
