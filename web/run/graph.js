// The thoughts as a graph, and where each is drawn. Parents always have smaller ids.
const CARD = { width: 216, height: 54, column: 272, row: 62 };

function buildGraph(run) {
  const thoughts = run.graph ?? [{ id: 0, parents: [], kind: "input", status: "kept", text: run.input }];
  const nodes = thoughts.map((thought) => ({ ...thought, children: [] }));
  for (const node of nodes) {
    node.parents = node.parents.filter((id) => id < node.id).map((id) => nodes[id]);
    node.layer = node.parents.reduce((layer, parent) => Math.max(layer, parent.layer + 1), 0);
    node.look = ["kept", "pruned", "merged", "invalid"].includes(node.status) ? node.status : "faulty";
    for (const parent of node.parents) parent.children.push(node);
  }
  for (const node of [...nodes].reverse())
    node.wins = node.id === run.answer_thought || node.children.some((child) => child.wins);
  return nodes;
}

// Each as near its wish as the others allow: neighbours that would overlap move as one block.
function spread(layer) {
  const blocks = [];
  layer.forEach((node, index) => {
    const block = { sum: node.wish - index * CARD.row, count: 1 };
    while (blocks.length && blocks.at(-1).sum / blocks.at(-1).count > block.sum / block.count) {
      const above = blocks.pop();
      block.sum += above.sum;
      block.count += above.count;
    }
    blocks.push(block);
  });
  let index = 0;
  for (const { sum, count } of blocks)
    for (const end = index + count; index < end; index++) layer[index].y = sum / count + index * CARD.row;
}

// Returns the layers of the thoughts that are neither folded away nor of a hidden look.
function layOut(nodes, folded, hiddenLooks) {
  const layers = [];
  for (const node of nodes) {
    node.sources = node.parents.filter((parent) => parent.isLaidOut && !folded.has(parent.id));
    node.isLaidOut = node.id === 0 || (node.sources.length > 0 && (node.wins || !hiddenLooks.has(node.look)));
    if (node.isLaidOut) (layers[node.layer] ??= []).push(node);
  }
  layers.forEach((layer, depth) => {
    for (const node of layer) {
      node.x = depth * CARD.column;
      node.wish = node.sources.reduce((sum, parent) => sum + parent.y / node.sources.length, 0);
    }
    spread(layer.sort((a, b) => a.wish - b.wish || a.id - b.id));
  });
  return layers;
}
