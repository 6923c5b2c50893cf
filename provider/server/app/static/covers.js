// Cover art, asked for once per picture and apart from the polls, which it must not hold up.

import { callTool } from "./host.js";

const COVERS_AT_ONCE = 8;
const COVERS_KEPT = 200;
const COVER_PATIENCE = 20_000;
const covers = new Map();
let isLoadingCovers = false;

export function showCover(image, id) {
  const source = covers.get(id);
  image.hidden = !source;
  if (source && image.getAttribute("src") !== source) image.src = source;
}

/** Load some of the pictures that a state names, and say whether any more are known now. */
export async function loadCovers({ player, queue, items }) {
  const named = new Set([player?.current_item, ...items].map((item) => item?.cover));
  const missing = [...named].filter((id) => id && !covers.has(id)).slice(0, COVERS_AT_ONCE);
  if (isLoadingCovers || !missing.length) return false;
  isLoadingCovers = true;
  try {
    const view = { player_id: player.player_id, offset: queue.items_start_index };
    const reply = await callTool("ma_app_state", { ...view, covers: missing }, COVER_PATIENCE);
    for (const id of covers.keys()) {
      if (covers.size > COVERS_KEPT && !named.has(id)) covers.delete(id);
    }
    for (const [id, source] of Object.entries(reply.covers)) covers.set(id, source);
    return missing.some((id) => covers.has(id));
  } catch {
    return false; // The next poll reports the cause, and tries again.
  } finally {
    isLoadingCovers = false;
  }
}
