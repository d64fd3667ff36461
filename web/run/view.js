// What the reader has chosen: the selection, folds, hidden looks, the search and the step.
class View {
  constructor(run) {
    Object.assign(this, { selected: 0, step: Infinity, folded: new Set(), hiddenLooks: new Set(), matches: new Set() });
    this.stage = new Stage(this);
    this.load(run);
    this.showOverview();
  }

  load(run) {
    this.run = run;
    this.nodes = buildGraph(run);
    this.stage.element.classList.toggle("solved", run.status === "solved");
    drawSummary(run);
    this.drawLegend();
    this.arrange();
    this.setStep(this.step);
    this.mark(byId("search").value);
    this.select(Math.min(this.selected, this.nodes.length - 1));
  }

  showOverview() {
    const answer = this.nodes[this.run.answer_thought ?? 0];
    this.showAround(answer, this.nodes.filter((node) => node.wins || node === answer));
  }

  // All of the graph if that can be read, and otherwise the way to this thought.
  showAround(node, way) {
    if (!this.stage.fit(this.shown(), 0.6)) this.stage.fit(way, 0.6);
    this.goTo(node.id);
  }

  shown() {
    return this.nodes.filter((node) => node.isLaidOut && node.id <= this.step);
  }

  // Lays the graph out anew, with the selection where it was on the screen.
  arrange() {
    const anchor = this.nodes[this.selected];
    const before = anchor?.y;
    this.layers = layOut(this.nodes, this.folded, this.hiddenLooks);
    if (before !== undefined) this.stage.pan(0, (before - anchor.y) * this.stage.camera.scale);
    this.stage.redraw(true);
  }

  drawLegend() {
    const buttons = Object.keys(LOOK_COLOURS).map((look) => {
      const count = this.nodes.filter((node) => node.look === look).length;
      const button = html("button", { class: look, title: "Show or hide these", "aria-pressed": !this.hiddenLooks.has(look) },
        `${figure(count)} ${look === "faulty" ? "unusable" : look}`);
      button.onclick = () => {
        if (!this.hiddenLooks.delete(look)) this.hiddenLooks.add(look);
        button.setAttribute("aria-pressed", !this.hiddenLooks.has(look));
        this.arrange();
      };
      return count > 0 && button;
    });
    show(byId("legend"), buttons);
  }

  select(id) {
    this.selected = id;
    drawDetails(this.run, this.nodes[id], (other) => this.goTo(other));
    this.stage.redraw();
  }

  // Selects it, whatever was hiding it.
  goTo(id) {
    const node = this.nodes[id];
    if (!node.isLaidOut) {
      for (let at = node; !at.isLaidOut; at = at.parents[0]) {
        this.hiddenLooks.delete(at.look);
        this.folded.delete(at.parents[0].id);
      }
      this.drawLegend();
      this.arrange();
    }
    if (id > this.step) this.setStep(id);
    this.select(id);
    this.stage.bringIntoView(node);
  }

  move(direction) {
    const node = this.nodes[this.selected];
    const isShown = (other) => other.isLaidOut && other.id <= this.step;
    const layer = (this.layers[node.layer] ?? []).filter(isShown);
    const next = {
      Left: node.parents[0],
      Right: node.children.find((child) => child.wins) ?? node.children.find(isShown) ?? node.children[0],
      Up: layer[layer.indexOf(node) - 1],
      Down: layer[layer.indexOf(node) + 1],
    }[direction];
    if (next) this.goTo(next.id);
  }

  toggleFold(id) {
    if (!this.folded.delete(id) && this.nodes[id].children.length) this.folded.add(id);
    this.select(id);
    this.arrange();
  }

  toggleAllFolds() {
    const folds = byId("fold-all").getAttribute("aria-pressed") === "false";
    byId("fold-all").setAttribute("aria-pressed", folds);
    const open = new Set([this.nodes[this.selected]]);
    for (const node of open) node.parents.forEach((parent) => open.add(parent));
    this.folded = new Set(this.nodes.filter((node) => folds && !open.has(node) && !node.wins && node.children.length).map((node) => node.id));
    this.arrange();
    this.showAround(this.nodes[this.selected], [...open]);
  }

  setStep(step) {
    const last = this.nodes.length - 1;
    this.step = step >= last ? Infinity : Math.max(step, 0);
    Object.assign(byId("step"), { max: last, value: Math.min(this.step, last) });
    show(byId("step-count"), `${figure(Math.min(this.step, last) + 1)} of ${figure(last + 1)}`);
    this.stage.redraw();
  }

  stepTo(step) {
    this.setStep(step);
    this.goTo(Number(byId("step").value));
  }

  mark(query) {
    const sought = query.trim().toLowerCase();
    const fits = (node) => sought === `#${node.id}` || [node.text, node.reason, node.state].some((text) => text?.toLowerCase().includes(sought));
    this.matches = new Set(sought ? this.nodes.filter(fits).map((node) => node.id) : []);
    show(byId("found"), sought && `${figure(this.matches.size)} found`);
    this.stage.redraw(true);
  }

  nextMatch(goesBack) {
    const ids = goesBack ? [...this.matches].reverse() : [...this.matches];
    if (ids.length) this.goTo(ids.find((id) => (goesBack ? id < this.selected : id > this.selected)) ?? ids[0]);
  }
}
