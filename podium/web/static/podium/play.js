// Starts an HTML artifact, on a click and not before. It is no module, so that an export works from a disk too.

document.addEventListener("click", ({ target }) => {
  const stage = target.closest(".stage");
  if (!stage || !target.closest("button")) return;
  const playing = stage.querySelector("iframe");
  if (playing) {
    playing.remove();
  } else {
    const frame = Object.assign(document.createElement("iframe"), { title: "An entrant's artifact" });
    frame.setAttribute("sandbox", "allow-scripts");
    frame.referrerPolicy = "no-referrer";
    frame.src = stage.dataset.play;
    stage.querySelector(".screen").append(frame);
    frame.focus();
  }
  stage.querySelector("button").textContent = playing ? "Play" : "Stop";
});
