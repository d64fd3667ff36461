// Ties buttons, keys and the pointer to the view.
const PAN_PIXELS = 120;
const PLAY_MS = 250;
const LIVE_MS = 500;

const view = new View(pageData);
const { stage } = view;
const currentStep = () => Number(byId("step").value);
let player = null;

function togglePlay() {
  clearInterval(player);
  if (!player && view.step === Infinity) view.stepTo(0);
  player = player ? null : setInterval(() => (view.step === Infinity ? togglePlay() : view.stepTo(view.step + 1)), PLAY_MS);
  show(byId("play"), player ? "Pause" : "Play");
}

// Each is its keys, its button and what it does.
const actions = [
  ["+=", "zoom-in", () => stage.zoom(1.4)],
  ["-", "zoom-out", () => stage.zoom(1 / 1.4)],
  ["0", "fit", () => stage.fit(view.shown())],
  ["f", "fold-all", () => view.toggleAllFolds()],
  ["t", "theme", () => stage.redraw(document.documentElement.classList.toggle("dark"))],
  ["[", "back", () => view.stepTo(currentStep() - 1)],
  ["]", "forward", () => view.stepTo(currentStep() + 1)],
  ["p", "play", togglePlay],
  ["/", null, () => byId("search").select()],
  ["nN", null, (event) => view.nextMatch(event.shiftKey)],
  ["w", null, () => view.goTo(view.run.answer_thought ?? 0)],
];
for (const [, button, act] of actions) if (button) byId(button).onclick = act;

function actOnStage(event) {
  const direction = event.key.startsWith("Arrow") && event.key.slice("Arrow".length);
  const [dx, dy] = { Left: [1, 0], Right: [-1, 0], Up: [0, 1], Down: [0, -1] }[direction] ?? [];
  if (direction && event.shiftKey) return () => stage.pan(dx * PAN_PIXELS, dy * PAN_PIXELS);
  if (direction) return () => view.move(direction);
  if (event.key === "Home") return () => view.goTo(0);
  return [" ", "Enter"].includes(event.key) && (() => view.toggleFold(view.selected));
}

document.onkeydown = (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target === byId("search")) {
    if (event.key === "Enter") view.nextMatch(event.shiftKey);
    if (event.key === "Escape") stage.element.focus();
    return;
  }
  const isOnStage = event.target === stage.element || event.target === document.body;
  const act = (isOnStage && actOnStage(event)) || actions.find(([keys]) => [...keys].includes(event.key))?.[2];
  if (!act) return;
  event.preventDefault();
  act(event);
};

byId("search").oninput = () => view.mark(byId("search").value);
byId("step").oninput = () => view.stepTo(currentStep());
darkness.addEventListener("change", () => stage.redraw());

function placeOnStage(event) {
  const { left, top } = stage.element.getBoundingClientRect();
  return [event.clientX - left, event.clientY - top];
}

let dragged = 0;
stage.element.onpointerdown = (start) => {
  let last = start;
  dragged = 0;
  window.onpointermove = (event) => {
    dragged += Math.abs(event.clientX - last.clientX) + Math.abs(event.clientY - last.clientY);
    stage.pan(event.clientX - last.clientX, event.clientY - last.clientY);
    last = event;
  };
};
window.onpointerup = window.onpointercancel = () => (window.onpointermove = null);

stage.element.onclick = (event) => {
  if (dragged > 6) return;
  const card = event.target.closest(".thought");
  const box = !card && stage.nodeAt(...placeOnStage(event));
  if (event.target.matches(".fold")) view.toggleFold(Number(card.dataset.id));
  else if (card) view.select(Number(card.dataset.id));
  else if (box) view.goTo(box.id);
  stage.element.focus();
};

stage.element.addEventListener("wheel", (event) => {
  event.preventDefault();
  stage.zoom(Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : 0.0015)), ...placeOnStage(event));
}, { passive: false });

// Until the reader takes a hand, a live run stays in the picture.
let isFollowing = true;
for (const kind of ["pointerdown", "keydown", "wheel"]) addEventListener(kind, () => (isFollowing = false));
if (!pageData.status && location.protocol.startsWith("http")) {
  follow("?format=json", LIVE_MS, (run) => {
    view.load(run);
    if (isFollowing && run.status) view.showOverview();
    else if (isFollowing) stage.fit(view.shown());
    return !run.status;
  });
}
