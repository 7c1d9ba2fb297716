// What the pictures share.

const style = getComputedStyle(document.documentElement);

export const colour = (name) => style.getPropertyValue(`--${name}`).trim();

// From 0 to 1: how boldly to draw a direction in which this many thousandths of a talker are heard.
export const boldness = (heard) => Math.min(heard / 450, 1) ** 0.7;

// A cleared canvas that is as sharp as the screen, and its size in CSS pixels.
export function begin(id) {
  const canvas = document.getElementById(id);
  const { clientWidth: width, clientHeight: height } = canvas;
  const [across, down] = [width, height].map((size) => Math.round(size * devicePixelRatio));
  if (canvas.width !== across || canvas.height !== down) {
    Object.assign(canvas, { width: across, height: down });
  }
  const context = canvas.getContext("2d");
  context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  context.clearRect(0, 0, width, height);
  return { context, width, height };
}

// Fills the path that `trace` makes, or strokes it if there is a `width`.
export function paint(context, { ink, alpha = 1, width = 0, dash = [] }, trace) {
  context.beginPath();
  trace();
  Object.assign(context, { fillStyle: ink, strokeStyle: ink, globalAlpha: alpha });
  Object.assign(context, { lineWidth: width, lineCap: "round", lineJoin: "round" });
  context.setLineDash(dash);
  if (width) context.stroke();
  else context.fill();
  context.globalAlpha = 1;
}

export function write(context, text, x, y, options = {}) {
  const { ink = colour("soft"), size = 11.5, weight = 400, align = "center" } = options;
  context.font = `${weight} ${size}px ${style.fontFamily}`;
  Object.assign(context, { fillStyle: ink, textAlign: align, textBaseline: "middle" });
  context.fillText(text, x, y);
}

// A talker's disc: solid while they are surely speaking there.
export function badge(context, x, y, radius, label, ink, { solid = false, dash = [] } = {}) {
  const disc = () => context.arc(x, y, radius, 0, 2 * Math.PI);
  paint(context, { ink: solid ? ink : colour("card") }, disc);
  paint(context, { ink, width: radius > 10 ? 2.5 : 1.5, dash }, disc);
  const size = radius * Math.min(1.2, 2.3 / label.length);
  write(context, label, x, y + 0.5, { ink: solid ? "#fff" : colour("ink"), size, weight: 700 });
}
