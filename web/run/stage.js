// Draws the graph. Edges go on a canvas. Only the thoughts in view become elements, and when
// they are too small to read, the canvas has them as boxes.
const ZOOM = { least: 0.002, legible: 0.3, reading: 0.8, most: 2.5 };
const MARGIN = 24;
const LOOK_COLOURS = { kept: "--faint", pruned: "--line", merged: "--merge", invalid: "--bad", faulty: "--warn" };

class Stage {
  constructor(view) {
    this.view = view;
    this.element = byId("stage");
    this.camera = { x: 0, y: 0, scale: 1 };
    this.cards = new Map();
    new ResizeObserver(() => this.redraw()).observe(this.element);
  }

  redraw(hasChanged = false) {
    this.isStale ||= hasChanged;
    this.frame ??= requestAnimationFrame(() => {
      this.frame = null;
      this.draw();
    });
  }

  pan(dx, dy) {
    this.camera.x += dx;
    this.camera.y += dy;
    this.redraw();
  }

  zoom(factor, x = this.element.clientWidth / 2, y = this.element.clientHeight / 2) {
    const { camera } = this;
    const change = Math.min(Math.max(camera.scale * factor, ZOOM.least), ZOOM.most) / camera.scale;
    camera.scale *= change;
    this.pan((x - camera.x) * (1 - change), (y - camera.y) * (1 - change));
  }

  // Centres these thoughts, as large as they fit but no smaller than `least`.
  fit(nodes, least = ZOOM.least, most = 1.1) {
    const extreme = (pick, key) => nodes.reduce((value, node) => pick(value, node[key]), nodes[0][key]);
    const [left, top] = [extreme(Math.min, "x"), extreme(Math.min, "y")];
    const [width, height] = [extreme(Math.max, "x") + CARD.width - left, extreme(Math.max, "y") + CARD.height - top];
    const { clientWidth, clientHeight } = this.element;
    const fitting = Math.min((clientWidth - 2 * MARGIN) / width, (clientHeight - 2 * MARGIN) / height, most);
    const scale = Math.max(fitting, least);
    this.camera = { scale, x: clientWidth / 2 - (left + width / 2) * scale, y: clientHeight / 2 - (top + height / 2) * scale };
    this.redraw();
    return fitting >= least;
  }

  bringIntoView(node) {
    const reach = 2 * CARD.column;
    const isFar = this.width && !this.shows(node.x - reach, node.y - reach, node.x + reach, node.y + reach);
    if (isFar || this.camera.scale < ZOOM.legible) this.fit([node], ZOOM.reading, ZOOM.reading);
    const { x, y, scale } = this.camera;
    const shift = (start, size, room) => Math.max(MARGIN - start, Math.min(0, room - MARGIN - start - size));
    this.pan(shift(x + node.x * scale, CARD.width * scale, this.element.clientWidth),
      shift(y + node.y * scale, CARD.height * scale, this.element.clientHeight));
  }

  // Whether any of that rectangle of the graph is on the screen.
  shows(left, top, right, bottom) {
    const { x, y, scale } = this.camera;
    return x + right * scale > 0 && x + left * scale < this.width && y + bottom * scale > 0 && y + top * scale < this.height;
  }

  nodeAt(screenX, screenY) {
    const { x, y, scale } = this.camera;
    const [left, top] = [(screenX - x) / scale, (screenY - y) / scale];
    return this.view.shown().find((node) => left >= node.x && left <= node.x + CARD.width && top >= node.y && top <= node.y + CARD.row);
  }

  draw() {
    [this.width, this.height] = [this.element.clientWidth, this.element.clientHeight];
    const { x, y, scale } = this.camera;
    const canvas = Object.assign(byId("lines"), { width: this.width * devicePixelRatio, height: this.height * devicePixelRatio });
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.transform(scale, 0, 0, scale, x, y);
    const style = getComputedStyle(this.element);
    const colour = (name) => style.getPropertyValue(name);
    const nodes = this.view.shown();
    const inView = nodes.filter((node) => this.shows(node.x, node.y, node.x + CARD.column, node.y + CARD.height));
    this.drawEdges(pen, nodes.filter((node) => !node.wins), colour("--faint"), 0.5);
    this.drawEdges(pen, nodes.filter((node) => node.wins), colour("--path"), 2.5);
    this.drawCards(scale < ZOOM.legible ? [] : inView);
    for (const node of scale < ZOOM.legible ? inView : []) {
      pen.fillStyle = this.view.matches.has(node.id) ? "#f2c230" : colour(node.wins ? "--path" : LOOK_COLOURS[node.look]);
      pen.fillRect(node.x, node.y, Math.max(CARD.width, 2 / scale), Math.max(CARD.height, 2 / scale));
    }
    byId("cards").style.transform = `translate(${x}px, ${y}px) scale(${scale})`;
  }

  drawEdges(pen, nodes, colour, pixels) {
    Object.assign(pen, { strokeStyle: colour, lineWidth: pixels / Math.min(this.camera.scale, 1) });
    const edges = nodes.flatMap((node) => node.sources
      .map((parent) => [parent.x + CARD.width, parent.y + CARD.height / 2, node.x, node.y + CARD.height / 2])
      .filter(([x1, y1, x2, y2]) => this.shows(x1, Math.min(y1, y2), x2, Math.max(y1, y2))));
    const endsInView = ([x1, y1, x2, y2]) => this.shows(x1, y1, x1, y1) + this.shows(x2, y2, x2, y2);
    const thinning = Math.ceil(edges.length / 600); // more than these only make a smear
    edges.forEach((edge, index) => {
      if (index % thinning && (endsInView(edge) < 2 || this.camera.scale < ZOOM.legible)) return;
      const [x1, y1, x2, y2] = edge;
      pen.beginPath();
      pen.moveTo(x1, y1);
      const bend = x2 - (CARD.column - CARD.width);
      pen.lineTo(bend, y1);
      pen.bezierCurveTo(bend + 30, y1, x2 - 30, y2, x2, y2);
      pen.stroke();
    });
  }

  drawCards(nodes) {
    const wanted = new Set(nodes);
    for (const [node, card] of this.cards) {
      if (wanted.has(node) && !this.isStale) continue;
      card.remove();
      this.cards.delete(node);
    }
    this.isStale = false;
    for (const node of nodes) {
      if (!this.cards.has(node)) this.cards.set(node, byId("cards").appendChild(this.card(node)));
      this.cards.get(node).setAttribute("aria-selected", node.id === this.view.selected);
    }
    this.element.setAttribute("aria-activedescendant", `thought-${this.view.selected}`);
  }

  card(node) {
    const isFolded = this.view.folded.has(node.id);
    const classes = ["thought", node.look, node.wins && "wins", this.view.matches.has(node.id) && "match"];
    return html("div", {
      id: `thought-${node.id}`, "data-id": node.id, role: "treeitem", "aria-level": node.layer + 1,
      ...(node.children.length ? { "aria-expanded": !isFolded } : {}),
      class: classes.filter(Boolean).join(" "), style: `left: ${node.x}px; top: ${node.y}px`,
    },
    html("div", { class: "text" }, (node.kind === "answer" && !node.state && node.answer ? gistOf(node.answer) : node.text).slice(0, 200)),
    html("div", { class: "facts" },
      html("span", {}, `#${node.id} ${node.status === "kept" ? node.kind : node.status}`), html("span", {}, scoreText(node))),
    node.children.length > 0 && html("button", { class: "fold", tabindex: -1, "aria-label": isFolded ? "Unfold" : "Fold" },
      isFolded ? `+${node.children.length}` : "−"));
  }
}
