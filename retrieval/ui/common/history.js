// Streamlit adds an entry to the history for each change of the query, so Back would land on a half-filled address,
// which the page fills in again. Only what follows the user's own click or key gets an entry, and only one.
if (!window.ownHistory) {
  const push = history.pushState.bind(history);
  window.ownHistory = { acted: false };
  for (const kind of ["pointerdown", "keydown"]) addEventListener(kind, () => (ownHistory.acted = true), true);
  addEventListener("popstate", () => (ownHistory.acted = false));
  history.pushState = (state, title, url) => {
    const moves = new URL(url ?? "", location.href).href !== location.href;
    if (ownHistory.acted && moves) push(state, title, url);
    else history.replaceState(state, title, url);
    ownHistory.acted &&= !moves;
  };
}
