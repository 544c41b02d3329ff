// Each page takes its data, the address's parameters, the model's state and a way to change rules.

import { histogram, sensePlot } from "./charts.js";
import { counted, h, percent, section, senseLabel, table } from "./elements.js";

const pairLink = ([a, b], ...content) => h("a", { href: `#pair?a=${a.id}&b=${b.id}` }, content);

function filters(page, params, fields) {
  const onsubmit = (event) => {
    event.preventDefault();
    location.hash = `${page}?${new URLSearchParams(new FormData(event.target))}`;
  };
  const inputs = fields.map(([label, input]) =>
    h("label", {}, label, h("input", { ...input, value: params.get(input.name) })));
  return h("form", { onsubmit }, inputs, h("button", {}, "Filter"));
}

const SEARCH = ["Search", { name: "q", type: "search", placeholder: "acronym or long form" }];
const DISTANCE = { type: "number", min: 0, max: 2, step: "any" };

function pager(page, params, { total, page_size: size }, noun) {
  const now = Number(params.get("page") ?? 0);
  const link = (number, text) => {
    const changed = new URLSearchParams({ ...Object.fromEntries(params), page: number });
    return h("a", { class: "button", href: `#${page}?${changed}` }, text);
  };
  const shown = total > size ? `${now * size + 1}–${Math.min(total, (now + 1) * size)} of ` : "";
  return h("p", { class: "actions" },
    h("span", { id: "found" }, total ? shown + counted(total, noun) : `No ${noun} matches.`),
    now > 0 && link(now - 1, "Previous"), (now + 1) * size < total && link(now + 1, "Next"));
}

function pairs(data, params, state) {
  const rows = data.rows.map(({ distance, senses }) => [
    distance.toFixed(3), pairLink(senses, h("strong", {}, senses[0].short)),
    ...senses.map((sense) => pairLink(senses, senseLabel(sense))),
  ]);
  return section("Pairs of long forms",
    "The closer two senses of an acronym lie, the likelier they are one thing, or hard to tell apart.",
    h("div", { class: "toolbar" },
      filters("pairs", params, [
        SEARCH,
        ["Distance from", { ...DISTANCE, name: "low", placeholder: "0" }],
        ["to", { ...DISTANCE, name: "high", placeholder: "2" }],
        ["Notes, at least", { name: "notes", type: "number", min: 1, placeholder: "1" }],
      ]),
      histogram(state.histogram, Number(params.get("low")), Number(params.get("high") || 2))),
    table(["#Distance", "Acronym", "Long form", "Other long form"], rows),
    pager("pairs", params, data, "pair"));
}

function lacking(data, params) {
  const rows = data.rows.map(({ senses }) => [
    pairLink(senses, h("strong", {}, senses[0].short)),
    ...[senses[1], senses[0]].map((sense) => pairLink(senses, senseLabel(sense))),
  ]);
  return section("Senses that lack examples",
    `Fewer than ${data.few} notes define each of these. Mine more text on its subject, or delete it.`,
    h("div", { class: "toolbar" }, filters("lacking", params, [SEARCH])),
    table(["Acronym", "Sense", "Its commonest rival"], rows),
    pager("lacking", params, data, "sense"));
}

function effect(before, { held_out: after, refused }) {
  if (refused) return "would make a circle";
  if (!before.notes || !after.notes) return "no held-out notes";
  const change = 100 * (after.right / after.notes - before.right / before.notes);
  const text = `${percent(after)} (${change < 0 ? "−" : "+"}${Math.abs(change).toFixed(1)})`;
  return after.notes === before.notes ? text : `${text} of ${after.notes}`;
}

function pair(data, params, state, change) {
  const { senses, held_out: held } = data;
  const coloured = (sense) => h("span", { class: sense === senses[0].sense ? "first" : "second" }, sense);
  const choices = data.choices.map((choice) => {
    const { short, sense, to } = choice;
    const { ruled } = senses.find((each) => each.sense === sense);
    const onclick = () => change({ add: { short, sense, to } }, "The rule is saved.");
    const made = ruled && ruled.to === to;
    return [
      h("button", { onclick, disabled: made || Boolean(choice.refused) }, to ? "Rewrite" : "Delete"),
      [coloured(sense), ...(to ? [" → ", coloured(to)] : [])],
      made ? `made: ${ruled.name}` : effect(held, choice),
    ];
  });
  const [ours, theirs] = senses.map(({ nearest }) => new Set(nearest.map(([word]) => word)));
  const both = [...ours].filter((word) => theirs.has(word));
  const nearest = senses.map((sense) => h("div", {},
    h("h3", {}, coloured(sense.sense)),
    table(["Word", "#Distance"], sense.nearest.map(([word, distance]) =>
      [h(both.includes(word) ? "mark" : "span", {}, word), distance.toFixed(3)]))));
  const examples = senses.map((sense) => h("div", {},
    h("h3", {}, coloured(sense.sense)),
    sense.few && h("p", { class: "warning" },
      `Only ${counted(sense.notes, "note")}: its vector is uncertain, and more text would help.`),
    sense.examples.map(({ left, short, right }) =>
      h("blockquote", {}, left, h("strong", {}, short), right))));
  const now = held.notes
    ? `${senses[0].short} is now right in ${percent(held)} of its ${counted(held.notes, "held-out note")}. `
    : "";
  return [
    h("h1", {}, senses[0].short, h("span", { class: "quiet" }, ` cosine distance ${data.distance.toFixed(3)}`)),
    h("p", { class: "columns senses" },
      senses.map((sense, i) => h("span", { class: i ? "second" : "first" }, senseLabel(sense)))),
    h("div", { class: "columns" },
      section("Rules", `${now}Joining two senses raises this even when they differ, so read the evidence first.`,
        table(["", "Rule", "#Held-out accuracy"], choices)),
      section("Senses", "Area grows with the number of notes. Click a sense to compare it with the first.",
        sensePlot(data.plot, senses))),
    section("Examples", "", h("div", { class: "columns" }, examples)),
    h("div", { class: "columns words" },
      section("Shared context words", "Notes with the word near the acronym.",
        h("h3", {}, data.shared.length ? "Near both" : "None"),
        table(["Word", "#First", "#Second"], data.shared)),
      section("Nearest words", `${both.length} of ${ours.size} are near both, and are marked.`,
        h("div", { class: "columns" }, nearest))),
  ];
}

function rules(data, params, state, change) {
  const rows = state.rules.map(({ name, short, sense, to, ends_at: end }) => [
    name, h("strong", {}, short), sense,
    [to ?? h("em", {}, "deleted"), end !== to && h("span", { class: "tag rule" }, `then ${end ?? "deleted"}`)],
    h("button", { onclick: () => change({ remove: name }, `${name} is removed.`) }, "Remove"),
  ]);
  const accuracy = state.before.notes && state.after.notes
    ? `Held-out accuracy on ambiguous acronyms: ${percent(state.before)} of ${counted(state.before.notes, "note")}`
      + ` with no rules, ${percent(state.after)} of ${state.after.notes.toLocaleString("en")} with these.`
    : "";
  return section("Rules", `Saved to ${state.file}. Give that file to expand with --rules.`,
    accuracy && h("p", {}, accuracy),
    rows.length
      ? table(["Name", "Acronym", "Sense", "Becomes", ""], rows)
      : h("p", {}, "There are no rules yet. Open a pair to make one."));
}

export const PAGES = { pairs, lacking, pair, rules };
