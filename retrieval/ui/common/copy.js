// By selection, since a browser offers navigator.clipboard only on HTTPS and on localhost.
window.copyText ??= (event) => {
  const text = event.target.closest("button")?.closest("[class*=st-key-copyable-]")?.querySelector("code");
  if (!text) return;
  getSelection().selectAllChildren(text);
  document.execCommand("copy");
  getSelection().removeAllRanges();
};
document.addEventListener("click", window.copyText, true);
