// Added to pages by `liftlog serve` alone: reloads after a build, or shows why it failed.
(() => {
  const shown = document.currentScript.dataset.version;
  const panel = document.createElement("pre");
  panel.id = "liftlog-problems";
  panel.setAttribute("role", "alert");
  panel.style.cssText =
    "position:fixed;inset:auto 0 0;z-index:99;max-height:60vh;margin:0;padding:1rem 1.5rem;" +
    "overflow:auto;white-space:pre-wrap;font:14px/1.5 ui-monospace,monospace;" +
    "color:#fff;background:#262a33;border-top:6px solid #990f3d";

  let events;
  function listen() {
    // A browser allows six connections to one server, so hidden tabs give theirs up.
    events?.close();
    if (document.hidden) return;
    events = new EventSource("/.liftlog/events");
    events.onmessage = ({ data }) => {
      const { version, problems } = JSON.parse(data);
      if (version !== shown) return location.reload();
      panel.textContent = ["The build failed. Fix this and save:", ...problems].join("\n\n");
      if (problems.length) document.body.append(panel);
      else panel.remove();
    };
  }
  document.addEventListener("visibilitychange", listen);
  listen();
})();
