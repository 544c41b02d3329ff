import { counted } from "./elements.js";
import { PAGES } from "./pages.js";

const find = (selector) => document.querySelector(selector);
let latestRender = 0;

function say(text, kind) {
  Object.assign(find("#message"), { textContent: text, className: kind, hidden: !text });
}

async function request(path, options) {
  const response = await fetch(path, options).catch(() => {
    throw new Error("The server does not answer. Is unabbr explore still running?");
  });
  const data = await response.json();
  if (!response.ok) throw new Error(data.error);
  return data;
}

async function change(body, done) {
  try {
    const headers = { "Content-Type": "application/json" };
    await request("api/rules", { method: "POST", headers, body: JSON.stringify(body) });
  } catch (error) {
    return say(error.message, "warning");
  }
  if (await render()) say(done, "done");
}

async function render() {
  const [name, query] = location.hash.slice(1).split("?");
  const page = Object.hasOwn(PAGES, name) ? name : "pairs";
  const params = new URLSearchParams(query);
  const thisRender = ++latestRender;
  try {
    const [state, data] = await Promise.all([
      request("api/state"), page !== "rules" && request(`api/${page}?${params}`),
    ]);
    if (thisRender !== latestRender) return false;
    const rewrites = state.rules.filter((rule) => rule.to).length;
    find("#model").textContent =
      `${state.model}: ${counted(state.senses, "sense")} of ${counted(state.shorts, "acronym")}`;
    find("#totals").textContent =
      `${counted(rewrites, "rewrite")}, ${counted(state.rules.length - rewrites, "deletion")}`;
    find("#undo").disabled = !state.can_undo;
    for (const link of document.querySelectorAll("nav a")) {
      link.ariaCurrent = link.hash.startsWith(`#${page}`) ? "page" : null;
    }
    find("main").replaceChildren(...[PAGES[page](data, params, state, change)].flat());
    return true;
  } catch (error) {
    say(error.message, "warning");
    return false;
  }
}

find("#undo").addEventListener("click", () => change({ undo: true }, "The last change is undone."));
find("#import").addEventListener("click", () => find("#file").click());
find("#file").addEventListener("change", async ({ target }) => {
  const text = await target.files[0].text();
  target.value = "";
  await change({ import: text }, "The rules are imported and saved.");
});
addEventListener("hashchange", async () => {
  say("");
  if (await render()) scrollTo(0, 0);
});
render();
