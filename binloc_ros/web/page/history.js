// The two pictures that scroll: directions over time, and who spoke when.

import { badge, begin, boldness, colour, paint, write } from "./canvas.js";

const MOMENT_S = 0.04;
const GAP_S = 0.3; // Nothing is drawn across a longer gap between moments.
const DIRECTIONS = 72;
const MOST_LANES = 6;
const ROWS = [[180, "behind", "180°"], [90, "left", "90°"], [0, "ahead", "0°"],
  [-90, "right", "−90°"], [-180, "behind", "180°"]];

const shading = document.createElement("canvas");

// The time axis, which both share.
function axis(width, now_s) {
  const isWide = width > 520;
  const [left, right, span_s] = [isWide ? 82 : 38, width - 24, isWide ? 30 : 15];
  const x = (time_s) => right - ((now_s - time_s) * (right - left)) / span_s;
  return { isWide, left, right, span_s, x, shows: (moment) => moment.time_s >= now_s - span_s };
}

// By talker's id, the moments in which they are known, each with the `talker`.
function tracksOf(moments) {
  const tracks = new Map();
  for (const { time_s, current, talkers } of moments) {
    for (const talker of talkers) {
      if (!tracks.has(talker.id)) tracks.set(talker.id, []);
      tracks.get(talker.id).push({ time_s, talker, hasFloor: talker.id === current });
    }
  }
  return [...tracks.values()];
}

// The unbroken runs of items that pass `test`.
function runsOf(items, test, isJump = () => false) {
  const runs = [];
  let last = null;
  for (const item of items) {
    const passes = test(item);
    if (passes && (!last || item.time_s - last.time_s > GAP_S || isJump(last, item))) runs.push([]);
    if (passes) runs.at(-1).push(item);
    last = passes ? item : null;
  }
  return runs;
}

export function drawDirections(all, now_s) {
  const { context, width, height } = begin("directions");
  const { isWide, left, right, span_s, x, shows } = axis(width, now_s);
  const [top, bottom, moments] = [8, height - 8, all.filter(shows)];
  const y = (degrees) => top + ((180 - degrees) * (bottom - top)) / 360;
  const line = (items, degrees, look) => {
    const isJump = (one, next) => Math.abs(degrees(one) - degrees(next)) > 25;
    paint(context, look, () => {
      for (const run of runsOf(items, (item) => degrees(item) !== null, isJump)) {
        context.moveTo(x(run[0].time_s), y(degrees(run[0])));
        for (const item of run) context.lineTo(x(item.time_s), y(degrees(item)));
      }
    });
  };

  paint(context, { ink: colour("well") }, () => context.rect(left, top, right - left, bottom - top));
  for (const [degrees, word, number] of ROWS) {
    paint(context, { ink: colour("line") }, () => context.rect(left, y(degrees), right - left, 1));
    write(context, isWide ? `${word} ${number}` : number, left - 8, y(degrees), { align: "right" });
  }
  shade(moments, now_s - span_s, span_s);
  // The first and the last row are both 180°, and only half of each is within the picture.
  context.drawImage(shading, 0, 0.5, shading.width, DIRECTIONS, left, top, right - left, bottom - top);

  const tracks = tracksOf(moments);
  for (const track of tracks) {
    const ink = track[0].talker.colour;
    const spoken = (key) => ({ talker }) => (talker.speaking ? talker[key] : null);
    line(track, ({ talker }) => talker.azimuth_deg, { ink, width: 1, alpha: 0.55 });
    line(track, spoken("mirror_deg"), { ink, width: 2.5, dash: [0.1, 5] });
    line(track, spoken("azimuth_deg"), { ink, width: 4 });
  }
  line(moments, (moment) => moment.head_deg, { ink: colour("ink"), width: 1.2 });
  for (const { id, azimuth_deg, speaking, colour: ink } of moments.at(-1)?.talkers ?? []) {
    const middle = Math.min(Math.max(y(azimuth_deg), 10), height - 10);
    badge(context, right + 12, middle, 9, `${id}`, ink, { solid: speaking });
  }
}

// The posterior as an image, with a column for each moment and a row for each direction.
function shade(moments, start_s, span_s) {
  const columns = Math.round(span_s / MOMENT_S);
  const image = new ImageData(columns, DIRECTIONS + 1);
  for (const { time_s, heard } of moments) {
    const column = Math.min(Math.floor((time_s - start_s) / MOMENT_S), columns - 1);
    for (let row = 0; row <= DIRECTIONS; row++) {
      const value = heard[(DIRECTIONS - row) % DIRECTIONS];
      const pixel = 4 * (row * columns + column) + 3;
      // Into the next column too, or uneven stamps would leave stripes.
      if (column + 1 < columns) image.data[pixel + 4] = value && 255 * boldness(value);
      image.data[pixel] = value && 255 * boldness(value);
    }
  }
  Object.assign(shading, { width: image.width, height: image.height });
  const context = shading.getContext("2d");
  context.putImageData(image, 0, 0);
  context.globalCompositeOperation = "source-in";
  paint(context, { ink: colour("heard") }, () => context.rect(0, 0, image.width, image.height));
}

export function drawTurns(all, now_s) {
  const { context, width, height } = begin("turns");
  const { left, right, span_s, x, shows } = axis(width, now_s);
  const bottom = height - 18;
  const lastSpoke = (track) => track.findLast(({ talker }) => talker.speaking)?.time_s ?? -1;
  const tracks = tracksOf(all.filter(shows))
    .sort((one, other) => lastSpoke(other) - lastSpoke(one))
    .slice(0, MOST_LANES)
    .sort((one, other) => one[0].talker.id - other[0].talker.id);
  const lane = bottom / Math.max(tracks.length, 3);

  paint(context, { ink: colour("well") }, () => context.rect(left, 0, right - left, bottom));
  for (let ago_s = 0; ago_s <= span_s; ago_s += 5) {
    paint(context, { ink: colour("line") }, () => context.rect(x(now_s - ago_s) - 0.5, 0, 1, bottom));
    write(context, ago_s ? `${ago_s} s ago` : "now", x(now_s - ago_s), height - 6);
  }
  let anyInterrupts = false;
  tracks.forEach((track, index) => {
    const [{ id, colour: ink }, middle] = [track[0].talker, (index + 0.5) * lane];
    const bars = (test, share, alpha) => paint(context, { ink, alpha }, () => {
      for (const run of runsOf(track, test)) {
        const [from, to] = [x(run[0].time_s), Math.min(x(run.at(-1).time_s + MOMENT_S), right)];
        context.roundRect(from, middle - (share * lane) / 2, to - from, share * lane, 4);
      }
    });
    bars((item) => item.hasFloor, 0.8, 0.25);
    bars((item) => item.talker.speaking, 0.36, 1);
    badge(context, left - 18, middle, Math.min(9, 0.45 * lane), `${id}`, ink, { solid: true });
    for (const { time_s } of track.filter(({ talker }) => talker.interrupts)) {
      anyInterrupts = true;
      paint(context, { ink: colour("ink") }, () => {
        for (const [dx, dy] of [[6, 0], [0, 6], [-6, 0], [0, -6]]) {
          context.lineTo(x(time_s) + dx, middle + dy);
        }
      });
    }
  });
  document.querySelector(".legend .interrupts").hidden = !anyInterrupts;
}
