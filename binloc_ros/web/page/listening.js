// Plays the speaker's separated speech. None is fetched until the button is pressed.

import { keepConnected } from "./socket.js";

const RATE_HZ = 16000;
const CUSHION_S = 0.15; // Against pieces that come unevenly.
const BACKLOG_S = 3; // A turn begins with a burst. Speech that would wait longer is left out.

const button = document.getElementById("listen");
let playing = null;

export function offerSpeech(isThere) {
  button.hidden = !isThere && !playing;
}

function start() {
  const audio = new AudioContext({ sampleRate: RATE_HZ });
  // A talker across the room is faint, and one beside the robot must not be too loud.
  const input = new GainNode(audio, { gain: 3 });
  input.connect(new DynamicsCompressorNode(audio)).connect(audio.destination);
  let end_s = 0;
  const link = keepConnected("speech", ({ data }) => {
    const samples = new Float32Array(data);
    if (!samples.length || end_s > audio.currentTime + BACKLOG_S) return;
    const buffer = new AudioBuffer({ length: samples.length, sampleRate: RATE_HZ });
    buffer.copyToChannel(samples, 0);
    if (end_s < audio.currentTime) end_s = audio.currentTime + CUSHION_S;
    const piece = new AudioBufferSourceNode(audio, { buffer });
    piece.connect(input);
    piece.start(end_s);
    end_s += buffer.duration;
  });
  return [link, audio];
}

button.onclick = () => {
  playing?.forEach((part) => part.close());
  playing = playing ? null : start();
  button.setAttribute("aria-pressed", Boolean(playing));
  button.textContent = playing ? "Stop listening" : "Listen to the speaker";
};
