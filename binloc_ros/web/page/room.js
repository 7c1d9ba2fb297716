// The room from above. The fixed frame's zero is up the page, and left is positive.

import { badge, begin, boldness, colour, paint, write } from "./canvas.js";

const TURN = 2 * Math.PI;
const SMOOTHED_MOMENTS = 5;
const MARKS = [[0, "0°"], [90, "90°"], [180, "180°"], [-90, "−90°"]];

// The canvas's own angle, and its point, for an azimuth in degrees.
const heading = (degrees) => -((degrees + 90) * Math.PI) / 180;
const at = (degrees, distance) => [Math.cos, Math.sin].map((f) => distance * f(heading(degrees)));

export function drawRoom(moments, truth_deg) {
  const { context, width, height } = begin("room");
  const radius = Math.max(Math.min(width, height) / 2 - 14, 40);
  const now = moments.at(-1) ?? { time_s: 0, head_deg: 0, talkers: [] };
  context.translate(width / 2, height / 2);
  drawDial(context, radius);
  drawGaze(context, radius, now.head_deg);
  drawHeard(context, radius, moments.slice(-SMOOTHED_MOMENTS));
  drawTruth(context, radius, truth_deg, [-width / 2, height / 2 - 14]);
  for (const talker of [...now.talkers].sort((one, other) => one.speaking - other.speaking)) {
    drawTalker(context, radius, talker, talker.id === now.current, now.time_s);
  }
  drawHead(context, 0.14 * radius, now.head_deg);
}

function drawDial(context, radius) {
  const circle = (share) => () => context.arc(0, 0, share * radius, 0, TURN);
  paint(context, { ink: colour("well") }, circle(1));
  paint(context, { ink: colour("line"), width: 1.5 }, circle(1));
  paint(context, { ink: colour("line"), width: 1, alpha: 0.6 }, circle(0.6));
  paint(context, { ink: colour("soft"), width: 1, alpha: 0.4 }, () => {
    for (let degrees = 0; degrees < 360; degrees += 10) {
      context.moveTo(...at(degrees, radius));
      context.lineTo(...at(degrees, radius - (degrees % 30 ? 4 : 9)));
    }
  });
  for (const [degrees, text] of MARKS) {
    write(context, text, ...at(degrees, radius - (degrees % 180 ? 27 : 21)));
  }
}

function drawGaze(context, radius, head_deg) {
  const ink = context.createRadialGradient(0, 0, 0, 0, 0, radius);
  ink.addColorStop(0, `${colour("ink")}30`);
  ink.addColorStop(1, `${colour("ink")}06`);
  paint(context, { ink }, () => {
    context.moveTo(0, 0);
    context.arc(0, 0, radius, heading(head_deg + 14), heading(head_deg - 14));
  });
}

// The posterior, as a ring that swells toward where speech comes from.
function drawHeard(context, radius, moments) {
  if (!moments.length) return;
  const points = moments[0].heard.map((_, index, all) => {
    const mean = moments.reduce((sum, moment) => sum + moment.heard[index], 0) / moments.length;
    return at((360 * index) / all.length - 180, radius * (0.25 + 0.45 * boldness(mean)));
  });
  const halfway = (index) => {
    const [one, next] = [points.at(index), points[(index + 1) % points.length]];
    return [(one[0] + next[0]) / 2, (one[1] + next[1]) / 2];
  };
  const outline = () => {
    context.moveTo(...halfway(-1));
    points.forEach((point, index) => context.quadraticCurveTo(...point, ...halfway(index)));
  };
  paint(context, { ink: colour("heard"), alpha: 0.16 }, outline);
  paint(context, { ink: colour("heard"), alpha: 0.7, width: 1.2 }, outline);
}

function drawTruth(context, radius, truth_deg, [left, bottom]) {
  const pointer = (degrees, distance, x = 0, y = 0) => {
    context.save();
    context.translate(x, y);
    context.rotate(heading(degrees));
    paint(context, { ink: colour("ink") }, () => {
      for (const [out, aside] of [[0, 0], [8, 4.5], [8, -4.5]]) context.lineTo(distance + out, aside);
    });
    context.restore();
  };
  for (const degrees of truth_deg) pointer(degrees, radius + 3);
  if (!truth_deg.length) return;
  pointer(0, -4, left + 5, bottom);
  write(context, "really there", left + 15, bottom, { align: "left" });
}

function drawTalker(context, radius, talker, hasFloor, time_s) {
  const { azimuth_deg, mirror_deg, sigma_deg, speaking, colour: ink } = talker;
  const [size, isOpen] = [Math.max(0.09 * radius, 11), mirror_deg !== null];
  for (const degrees of isOpen ? [mirror_deg, azimuth_deg] : [azimuth_deg]) {
    const [x, y] = at(degrees, radius - size - 9);
    const [from, to] = [2, -2].map((sigmas) => heading(degrees + sigmas * sigma_deg));
    paint(context, { ink, width: 4 }, () => context.arc(0, 0, radius, from, to));
    for (const wave of speaking ? [0, 1, 2] : []) {
      const age = (wave + ((2.5 * time_s) % 1)) / 3;
      const inward = heading(degrees + 180);
      const arc = () => context.arc(x, y, size * (1.3 + 3 * age), inward - 0.5, inward + 0.5);
      paint(context, { ink, width: 2.5, alpha: (1 - age) * (isOpen ? 0.6 : 1) }, arc);
    }
    if (hasFloor && !isOpen) {
      paint(context, { ink, alpha: 0.25 }, () => context.arc(x, y, size + 7, 0, TURN));
    }
    const look = { solid: speaking && !isOpen, dash: isOpen ? [3, 5] : [] };
    badge(context, x, y, size, `${talker.id}${isOpen ? "?" : ""}`, ink, look);
  }
}

function drawHead(context, size, head_deg) {
  context.rotate(heading(head_deg));
  context.scale(size, size);
  paint(context, { ink: colour("accent") }, () => context.roundRect(-0.36, -1.27, 0.72, 2.54, 0.22));
  paint(context, { ink: colour("ink") }, () => {
    context.arc(0, 0, 1, 0.4, TURN - 0.4);
    context.lineTo(1.45, 0);
  });
  for (const side of [1, -1]) {
    paint(context, { ink: colour("card") }, () => context.arc(0.5, 0.36 * side, 0.14, 0, TURN));
  }
}
