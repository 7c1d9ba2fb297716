// Keeps the connection, and plays the moments that it brings. feed.py says what they hold.

import { drawDirections, drawTurns } from "./history.js";
import { offerSpeech } from "./listening.js";
import { showFacts, showState, showTalkers } from "./panels.js";
import { drawRoom } from "./room.js";
import { keepConnected } from "./socket.js";

const KEPT_MOMENTS = 780;
const LATE_S = 2; // Messages that are held up for longer are no longer live.
const DELAY_S = 0.12; // The pictures trail the newest moment, so that they move evenly.
const [FRAME_MS, IDLE_FRAME_MS] = [30, 500];

let moments = [];
let facts = {};
let quickest_s = Infinity; // The least that our clock has been ahead of a message's.
let sent_s = -Infinity;
let shown_s = 0;
let drawn_ms = 0;

const clock_s = () => performance.now() / 1000;
const isLate = () => clock_s() - quickest_s - sent_s > LATE_S;

function receive(event, isFirst) {
  const message = JSON.parse(event.data);
  if (isFirst) [moments, facts, quickest_s] = [[], {}, Infinity];
  sent_s = message.sent_s;
  quickest_s = Math.min(quickest_s, clock_s() - sent_s);
  moments = [...moments, ...message.moments].slice(-KEPT_MOMENTS);
  Object.assign(facts, message.facts);
  showFacts(message.facts, facts);
  offerSpeech(facts.separates);
  sayHowFresh();
}

function sayHowFresh() {
  const hasHeard = moments.length > 0;
  if (!("source" in facts)) showState("Connecting", "warning");
  else if (!link.isOpen() || isLate()) {
    showState("Offline", "error", "The connection is lost, so this picture is old. Trying again.");
  } else if (!hasHeard) showState("Waiting", "warning");
  else if (facts.stale_s !== null) {
    const text = `Nothing new has come for ${facts.stale_s} s, so this picture is old.`;
    showState("Stale", "error", text);
  } else showState("Live", "ok");
}

function draw(now_ms) {
  requestAnimationFrame(draw);
  const newest_s = moments.at(-1)?.time_s ?? 0;
  if (now_ms - drawn_ms < (shown_s === newest_s ? IDLE_FRAME_MS : FRAME_MS)) return;
  const elapsed_s = (now_ms - drawn_ms) / 1000;
  const behind_s = newest_s - DELAY_S - shown_s - elapsed_s;
  shown_s = Math.min(shown_s + elapsed_s + (behind_s > 1 ? 1 : 0.1) * behind_s, newest_s);
  drawn_ms = now_ms;
  const past = moments.filter((moment) => moment.time_s <= shown_s);
  showTalkers(past.at(-1));
  drawRoom(past, facts.truth_deg ?? []);
  drawDirections(past, shown_s);
  drawTurns(past, shown_s);
}

const link = keepConnected("live", receive);
setInterval(() => {
  // What a slow link still holds is old, and a new connection skips it.
  if (link.isOpen() && isLate()) link.renew();
  sayHowFresh();
}, 500);
requestAnimationFrame(draw);
