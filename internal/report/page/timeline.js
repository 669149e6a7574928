const duration = Math.ceil(run.seconds * 10) / 10 || 0.1;
const leastBarShare = 0.008;
const percent = (time) => `${(100 * time) / duration}%`;

// While it plays, the time is `at` plus what has passed since `since`, at `speed`.
const player = { at: duration, since: null, speed: 1, frame: 0 };
const now = () => Math.min(duration, player.at + (player.since === null ? 0 : ((performance.now() - player.since) / 1000) * player.speed));

function deploymentBar({ group, start, deploymentSeconds }) {
  const bar = Object.assign(element("div", "deployment"), { title: `Deploying ${group}: ${seconds(deploymentSeconds)}` });
  Object.assign(bar.style, { left: percent(start - deploymentSeconds), width: percent(deploymentSeconds) });
  return bar;
}

function buildLane(process) {
  const bars = run.specs
    .filter((spec) => spec.process === process)
    .sort((a, b) => a.start - b.start)
    .map((spec, index) => {
      const bar = element("button", `bar ${spec.verdict}`);
      Object.assign(bar.style, { left: percent(spec.start), width: percent(Math.max(spec.seconds, duration * leastBarShare)) });
      Object.assign(bar, { title: `${spec.text}: ${spec.verdict}, ${seconds(spec.seconds)}`, tabIndex: index === 0 ? 0 : -1 });
      bar.addEventListener("click", () => visit(addressOf(spec), bar));
      bar.addEventListener("focus", () => (caption.textContent = `Process ${process}: ${bar.title}`));
      bar.addEventListener("keydown", (event) => bars[index + { ArrowLeft: -1, ArrowRight: 1 }[event.key]]?.bar.focus());
      return { spec, bar };
    });
  // Specs that start within a bar's least width of each other take turns over several rows, so that each can be hit.
  const rowEnds = [];
  for (const { spec, bar } of bars) {
    const free = rowEnds.findIndex((end) => end <= spec.start + 0.001);
    const row = free < 0 ? rowEnds.length : free;
    rowEnds[row] = spec.start + Math.max(spec.seconds, duration * leastBarShare);
    bar.style.setProperty("--row", row);
  }
  const deployments = bars.filter(({ spec }) => spec.deploymentSeconds).map(({ spec }) => deploymentBar(spec));
  const [caption, track] = [element("p"), element("div", "track", deployments, bars.map(({ bar }) => bar))];
  const lane = element("div", "lane", caption, track);
  lane.style.setProperty("--rows", Math.max(1, rowEnds.length));
  byId("lanes").append(lane);
  return { process, caption, bars };
}

const lanes = Array.from({ length: run.processes }, (_, index) => buildLane(index + 1));

function draw() {
  const time = now();
  if (time >= duration) Object.assign(player, { at: duration, since: null });
  byId("scrubber").value = time;
  byId("clock").textContent = `${seconds(time)} of ${seconds(duration)}`;
  byId("play").textContent = player.since === null ? "Play" : "Pause";
  byId("lanes").style.setProperty("--now", percent(time));
  for (const { process, caption, bars } of lanes) {
    let running = "";
    for (const { spec, bar } of bars) {
      bar.classList.toggle("later", time < spec.start);
      if (time < spec.start && time >= spec.start - spec.deploymentSeconds) running = `: deploying ${spec.group}`;
      if (bar.classList.toggle("running", time >= spec.start && time < spec.start + spec.seconds)) running = `: ${spec.text}`;
    }
    caption.textContent = `Process ${process}${running}`;
  }
  cancelAnimationFrame(player.frame);
  if (player.since !== null) player.frame = requestAnimationFrame(draw);
}

function seek(at, playing) {
  Object.assign(player, { at, since: playing ? performance.now() : null });
  draw();
}

byId("scrubber").max = duration;
byId("scrubber").addEventListener("input", (event) => seek(Number(event.target.value), false));
byId("play").addEventListener("click", () => seek(now() < duration ? now() : 0, player.since === null));
byId("restart").addEventListener("click", () => seek(0, player.since !== null));
byId("speed").addEventListener("change", (event) => {
  seek(now(), player.since !== null); // the time so far passed at the old speed
  player.speed = Number(event.target.value);
});
document.addEventListener("visibilitychange", () => document.hidden && seek(now(), false));

byId("expand").hidden = !document.fullscreenEnabled;
byId("expand").addEventListener("click", () => (document.fullscreenElement ? document.exitFullscreen() : byId("timeline").requestFullscreen()));
document.addEventListener("fullscreenchange", () => {
  byId("expand").textContent = document.fullscreenElement ? "Exit full screen" : "Full screen";
  if (!document.fullscreenElement && document.activeElement === document.body) byId("expand").focus();
});
window.addEventListener("pageshow", draw); // Back may bring the scrubber back elsewhere than the clock
draw();
