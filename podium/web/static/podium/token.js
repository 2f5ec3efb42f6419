// Signs in with the token in a card's QR code. It comes in the fragment, which browsers send to no server or log.
const field = document.querySelector("#token");
if (location.hash.startsWith("#podium_")) {
  field.value = location.hash.slice(1);
  history.replaceState(null, "", location.pathname);
  // A link must not silently replace the team that this browser already has.
  if (!document.querySelector("#signed-in")) field.form.requestSubmit();
}
