// Starts the remote, and redraws it when anything changes.

import { loadCovers } from "./covers.js";
import { bindDeck, drawDeck } from "./deck.js";
import { byId, setText } from "./dom.js";
import { connect } from "./host.js";
import { bindNotice, drawNotice } from "./notice.js";
import { bindPlayers, drawPlayers } from "./players.js";
import { bindQueue, drawQueue } from "./queue.js";
import { noteTouch, poll, remote, select, view } from "./remote.js";

const INPUT_WAIT = 500; // for the player that the model named, before showing the default one
let isClosed = false;
let hasStarted = false;

function redraw() {
  const { state, fault, isBusy } = remote;
  drawNotice();
  drawPlayers(state?.players ?? [], view.player_id);
  byId("panes").hidden = !state?.player;
  // Until the player that was picked is shown, a click would reach the one before it.
  byId("panes").inert = view.player_id !== state?.selected_player_id;
  byId("panes").setAttribute("aria-busy", isBusy);
  byId("panes").classList.toggle("stale", Boolean(fault));
  byId("glow").hidden = true;
  byId("placeholder").hidden = Boolean(state ? state.player : fault);
  if (!state) return;
  setText(byId("placeholder"), "There is no player that this client may see.");
  if (!state.player) return;
  drawDeck(state);
  drawQueue(state);
  if (!isClosed && !fault) loadCovers(state).then((hasMore) => hasMore && redraw());
}

function start(playerId) {
  if (!hasStarted || playerId) select(playerId ?? null);
  hasStarted = true;
}

// A conversation keeps its old remotes. Only those on the screen ask for news.
function pollOnlyInSight() {
  let isInView = true;
  function update() {
    const wasWatched = remote.isWatched;
    remote.isWatched = isInView && !document.hidden && !isClosed;
    if (remote.isWatched && !wasWatched) poll();
  }
  document.addEventListener("visibilitychange", update);
  new IntersectionObserver((entries) => {
    isInView = entries.at(-1).isIntersecting;
    update();
  }).observe(document.body);
}

remote.onChange = redraw;
for (const bind of [bindPlayers, bindDeck, bindQueue, bindNotice]) bind();
for (const type of ["pointermove", "pointerdown", "keydown"]) addEventListener(type, noteTouch);
for (const button of document.querySelectorAll("button[aria-label]")) {
  button.title = button.getAttribute("aria-label");
}
try {
  await connect({
    "ui/notifications/tool-input": (input) => start(input.arguments?.player_id),
    "ui/resource-teardown": () => {
      isClosed = true;
      remote.isWatched = false;
    },
  });
  setTimeout(start, INPUT_WAIT);
  pollOnlyInSight();
} catch (error) {
  setText(byId("placeholder"), `This client could not start the remote: ${error.message}`);
}
