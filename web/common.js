// What every page uses. Text reaches a page only as text nodes, never as markup.
"use strict";

const pageData = JSON.parse(document.getElementById("data").textContent);

function byId(id) {
  return document.getElementById(id);
}

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  for (const child of children.flat(Infinity))
    if (child !== null && child !== undefined && child !== false) element.append(child);
  return element;
}

function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function show(element, ...children) {
  element.replaceChildren();
  return fill(element, {}, children);
}

// A column is [title, function from an item to its cell, class].
function table(columns, items) {
  const head = columns.map(([title, , kind = ""]) => html("th", { class: kind }, title));
  const cells = (item) => columns.map(([, cell, kind = ""]) => html("td", { class: kind }, cell(item)));
  const body = html("tbody", {}, items.map((item) => html("tr", {}, cells(item))));
  return html("div", { class: "card" }, html("table", {}, html("thead", {}, html("tr", {}, head)), body));
}

function figure(number, decimals = 0) {
  if (number === null || number === undefined) return "–";
  return number.toLocaleString("en", { minimumFractionDigits: decimals, maximumFractionDigits: decimals });
}

function counted(number, noun) {
  return `${figure(number)} ${noun}${number === 1 ? "" : "s"}`;
}

const darkness = matchMedia("(prefers-color-scheme: dark)");
darkness.onchange = () => document.documentElement.classList.toggle("dark", darkness.matches);
darkness.onchange();

// Asks the server again and again, and hands each change to `update` until that returns false.
function follow(query, milliseconds, update, last = null) {
  setTimeout(async () => {
    const address = location.origin + location.pathname + query;
    const text = document.hidden ? last : await fetch(address).then((reply) => (reply.ok ? reply.text() : last), () => last);
    if (text === last || update(JSON.parse(text))) follow(query, milliseconds, update, text);
  }, milliseconds);
}
