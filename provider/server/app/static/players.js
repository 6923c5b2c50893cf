// The player picker.

import { byId, reconcile, setText } from "./dom.js";
import { select } from "./remote.js";

let shownPlayerId;

export function bindPlayers() {
  byId("players").addEventListener("change", ({ target }) => select(target.value));
}

export function drawPlayers(players, selected) {
  const list = byId("players");
  reconcile(list, "chip", players, (player) => player.player_id, (chip, player) => {
    const input = chip.querySelector("input");
    input.value = player.player_id;
    input.checked = player.player_id === selected;
    chip.title = player.name;
    chip.dataset.state = player.available ? player.playback_state : "offline";
    setText(chip.querySelector(".name"), player.name);
    setText(chip.querySelector("small"), player.available ? "" : " offline");
  });
  const chip = list.querySelector(":checked")?.parentElement;
  if (chip && selected !== shownPlayerId) {
    // Not scrollIntoView, which would also scroll the conversation.
    const [left, room] = [chip.offsetLeft - list.scrollLeft, list.clientWidth - chip.offsetWidth];
    if (left < 0 || left > room) list.scrollLeft = chip.offsetLeft - room / 2;
  }
  shownPlayerId = chip && selected;
}
