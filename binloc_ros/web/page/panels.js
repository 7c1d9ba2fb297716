// The parts of the page that are words. Whatever the robot says goes in as text, never as markup.

const METER_DB = 80;

const byId = (id) => document.getElementById(id);
const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);
const angle = (degrees) => `${Math.round(degrees)}°`.replace("-", "−");

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

// Only what differs is replaced, so that the rest can be selected, clicked and read aloud.
function fill(parent, children) {
  children.forEach((child, index) => {
    const old = parent.children[index];
    if (!old) parent.append(child);
    else if (!old.isEqualNode(child)) old.replaceWith(child);
  });
  while (parent.children.length > children.length) parent.lastChild.remove();
}

function say(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

const notice = (level, title, text) => element("p", level, element("b", "", title), text);
let problems = [];

export function showState(name, level, explanation) {
  say(byId("state"), name);
  byId("state").className = level;
  document.body.className = name.toLowerCase();
  const notices = problems.map(({ level, title, text }) => notice(level, title, capitalised(text)));
  if (name === "Offline") notices.length = 0; // They may be long over.
  if (explanation) notices.unshift(notice(level, name, explanation));
  fill(byId("alerts"), notices);
}

export function showFacts(changed, facts) {
  if (changed.source) {
    say(byId("source"), facts.source);
    document.title = `binloc: ${facts.source}`;
  }
  if (changed.levels_db) showLevels(facts.levels_db);
  if (changed.statuses) showStatuses(facts.statuses);
  if (changed.story) fill(byId("story"), facts.story.map(newsItem).reverse());
}

function showLevels(levels_db) {
  ["left", "right"].forEach((ear, index) => {
    const level = levels_db[index];
    const text = level < -120 ? "no signal" : `${level} dBFS`.replace("-", "−");
    say(byId(`${ear}-db`), level === undefined ? "unknown" : text);
    byId(ear).style.width = `${100 * Math.max(1 + (level ?? -METER_DB) / METER_DB, 0)}%`;
  });
}

function showStatuses(statuses) {
  problems = statuses.filter((status) => status.level !== "ok");
  const head = statuses.find((status) => status.is_head);
  say(byId("head"), head ? `Head: ${head.text}` : "");
  const list = byId("statuses");
  while (list.children.length > statuses.length) list.lastChild.remove();
  statuses.forEach(({ level, title, text, details }, index) => {
    const empty = () => element("details", "", element("summary", ""), element("dl", ""));
    const row = list.children[index] ?? list.appendChild(empty());
    const pairs = details.flatMap(([key, value]) => [element("dt", "", key), element("dd", "", value)]);
    row.className = details.length ? `${level} has-details` : level;
    fill(row.firstChild, [element("b", "", title), element("span", "", capitalised(text))]);
    fill(row.lastChild, pairs);
  });
}

function newsItem([time_s, sentence]) {
  const clock = `${Math.floor(time_s / 60)}:${`${Math.floor(time_s % 60)}`.padStart(2, "0")}`;
  return element("li", "", element("time", "", clock), element("span", "", capitalised(sentence)));
}

export function showTalkers(moment) {
  const talkers = moment?.talkers ?? [];
  const speaker = talkers.find((talker) => talker.id === moment.current);
  say(byId("headline"), headline(speaker, talkers));
  fill(byId("talkers"), talkers.map((talker) => talkerItem(talker, talker === speaker)));
}

function headline(speaker, talkers) {
  if (!speaker) return talkers.length ? "Nobody has the floor" : "Nobody is heard";
  if (speaker.mirror_deg !== null) return `Talker ${speaker.id}: in front or behind?`;
  return `Talker ${speaker.id} has the floor`;
}

function talkerItem(talker, hasFloor) {
  const doing = talker.speaking ? "speaking" : "silent";
  const doubt = element("small", "", ` ±${angle(talker.sigma_deg)}`);
  const item = element(
    "li",
    doing,
    element("span", "badge", talker.id),
    element("span", "bearing", angle(talker.azimuth_deg), doubt),
    element("span", "doing", hasFloor ? "has the floor" : doing),
    element("span", "particulars", talker.particulars.join(", ")),
  );
  item.style.setProperty("--colour", talker.colour);
  return item;
}
