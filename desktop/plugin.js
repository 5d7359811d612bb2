// Built with `make ui`. The source is in ui/src.
// src/hosts/desktop.tsx
import {
  host,
  PALETTE_AREA,
  PANES_AREA,
  ROUTES_AREA,
  SIDEBAR_NAV_AREA,
  STATUSBAR_AREAS,
  useValue
} from "@hermes/plugin-sdk";

// src/api/client.ts
var Client = class {
  constructor(request) {
    this.request = request;
  }
  request;
  results = /* @__PURE__ */ new Map();
  listeners = /* @__PURE__ */ new Set();
  polling = !1;
  stamp = "";
  /** Never rejects: a request that fails is an `error` result like any other. */
  async run(command, given = {}, more = {}) {
    try {
      let path = `/run/${command.replace(" ", "/")}`;
      return await this.request(path, { arguments: given, ...more });
    } catch (error) {
      return { status: "error", error: explain(error) };
    }
  }
  /** So that a view that is opened again shows at once, while it is brought up to date. */
  recall(key) {
    return this.results.get(key);
  }
  remember(key, result) {
    this.results.delete(key), this.results.set(key, result);
    for (let old of [...this.results.keys()].slice(0, -50)) this.results.delete(old);
  }
  /** Polls only while someone listens. Returns the way to stop. */
  onChange(listener) {
    return this.listeners.add(listener), this.polling || this.poll(), () => {
      this.listeners.delete(listener);
    };
  }
  changed() {
    for (let listener of this.listeners) listener();
  }
  async poll() {
    for (this.polling = !0; this.listeners.size; ) {
      let stamp = await this.request("/stamp").then(JSON.stringify, () => "unreachable");
      stamp !== this.stamp && this.changed(), this.stamp = stamp, await new Promise(
        (resolve) => setTimeout(resolve, 400 * (stamp === "unreachable" ? 5 : 1))
      );
    }
    this.polling = !1;
  }
};
function explain(error) {
  let [, status, detail] = /(\d{3}): \{"detail":\s*(".*")\}\s*$/s.exec(String(error)) ?? [];
  if (status === "401") return "Hermes no longer accepts this page. Reload it.";
  let reason = detail ? JSON.parse(detail) : "";
  return /^(Plugin )?not found$|^No such API/i.test(reason) ? `Hermes has not loaded the suite. Restart it, or run:
  hermes suite doctor` : reason || `Hermes did not answer. Check that it is running. (${error})`;
}

// src/shell/App.tsx
import { useState as useState10 } from "react";

// src/api/actions.tsx
import { createContext as createContext2, useContext as useContext2, useEffect as useEffect3, useRef as useRef2, useState as useState5 } from "react";

// src/kit/controls.tsx
import { useState } from "react";
import { jsx, jsxs } from "react/jsx-runtime";
function useBusy() {
  let [busy, setBusy] = useState(!1);
  async function run(work) {
    if (!busy) {
      setBusy(!0);
      try {
        await work();
      } finally {
        setBusy(!1);
      }
    }
  }
  return [busy, run];
}
function Button({ onClick, children, primary, quiet, disabled, label }) {
  let [busy, run] = useBusy();
  return /* @__PURE__ */ jsx(
    "button",
    {
      type: "button",
      className: `button ${primary ? "primary" : quiet ? "quiet" : ""}`,
      "aria-label": label,
      "aria-busy": busy,
      disabled,
      onClick: () => run(onClick),
      children
    }
  );
}
function Switch(props) {
  let [busy, run] = useBusy();
  return /* @__PURE__ */ jsx(
    "button",
    {
      type: "button",
      role: "switch",
      className: "switch",
      "aria-label": props.label,
      "aria-checked": props.on,
      "aria-busy": busy,
      onClick: () => run(() => props.onChange(!props.on))
    }
  );
}
function Choice({ label, value, options, onChange }) {
  return /* @__PURE__ */ jsx("select", { "aria-label": label, value, onChange: (event) => onChange(event.target.value), children: options.map(([value2, title]) => /* @__PURE__ */ jsx("option", { value: value2, children: title }, value2)) });
}
function Entry({ label, verb, onSubmit, search }) {
  let [text, setText] = useState(""), [busy, run] = useBusy();
  return /* @__PURE__ */ jsxs(
    "form",
    {
      className: "entry",
      onSubmit: (event) => {
        event.preventDefault(), run(async () => await onSubmit(text.trim()) && setText(""));
      },
      children: [
        /* @__PURE__ */ jsx(
          "input",
          {
            type: search ? "search" : "text",
            "aria-label": label,
            placeholder: label,
            required: !search,
            value: text,
            onChange: ({ target }) => {
              setText(target.value), search && !target.value && onSubmit("");
            }
          }
        ),
        /* @__PURE__ */ jsx("button", { type: "submit", className: "button", "aria-busy": busy, children: verb })
      ]
    }
  );
}

// src/kit/Diff.tsx
import { Fragment as Fragment2, useMemo } from "react";

// src/kit/parts.tsx
import { Fragment } from "react";
import { jsx as jsx2, jsxs as jsxs2 } from "react/jsx-runtime";
function Badge({ tone = "plain", children }) {
  return /* @__PURE__ */ jsx2("span", { className: `badge ${tone}`, children });
}
function Section({ title, aside, children }) {
  return /* @__PURE__ */ jsxs2("section", { className: "stack", "aria-label": title, children: [
    /* @__PURE__ */ jsxs2("div", { className: "row spread", children: [
      /* @__PURE__ */ jsx2("h2", { children: title }),
      aside && /* @__PURE__ */ jsx2("div", { className: "row", children: aside })
    ] }),
    children
  ] });
}
function Card({ title, aside, children }) {
  return /* @__PURE__ */ jsxs2("article", { className: "card stack", "aria-label": title, children: [
    /* @__PURE__ */ jsxs2("div", { className: "row spread", children: [
      /* @__PURE__ */ jsx2("h3", { dir: "auto", children: title }),
      aside && /* @__PURE__ */ jsx2("div", { className: "row", children: aside })
    ] }),
    children
  ] });
}
function Text({ children }) {
  return /* @__PURE__ */ jsx2("p", { className: "words", dir: "auto", children });
}
function Scroller(props) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: for the arrow keys
    /* @__PURE__ */ jsx2("div", { className: `scroller ${props.className}`, tabIndex: 0, children: props.children })
  );
}
function Code({ children }) {
  return /* @__PURE__ */ jsx2(Scroller, { className: "code", children: /* @__PURE__ */ jsx2("pre", { children }) });
}
function Facts({ of }) {
  return /* @__PURE__ */ jsx2("dl", { className: "facts", children: Object.entries(of).filter(([, value]) => value || value === 0).map(([label, value]) => /* @__PURE__ */ jsxs2(Fragment, { children: [
    /* @__PURE__ */ jsx2("dt", { children: label }),
    /* @__PURE__ */ jsx2("dd", { children: value })
  ] }, label)) });
}

// src/kit/patch.ts
var HUNK = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/;
function parse(patch) {
  let lines = [], at = { old: 0, new: 0 }, end = { old: 0, new: 0 }, before = "";
  for (let raw of patch.split(`
`)) {
    let text = raw.slice(1), inside = at.old < end.old || at.new < end.new, hunk = HUNK.exec(raw);
    if (inside && raw[0] === "-") lines.push({ kind: "removed", text, old: at.old++ });
    else if (inside && raw[0] === "+") lines.push({ kind: "added", text, new: at.new++ });
    else if (inside && raw[0] === " ")
      lines.push({ kind: "same", text, old: at.old++, new: at.new++ });
    else if (hunk)
      at.old = Number(hunk[1]), at.new = Number(hunk[3]), end.old = at.old + Number(hunk[2] ?? 1), end.new = at.new + Number(hunk[4] ?? 1), lines.length && lines.at(-1)?.kind !== "file" && lines.push({ kind: "gap", text: "⋯" });
    else if (raw.startsWith("--- ")) before = raw;
    else if (raw.startsWith("+++ ")) {
      let name = raw === "+++ /dev/null" ? before : raw;
      lines.push({ kind: "file", text: name.slice(4).replace(/^[ab]\//, "") });
    } else raw && lines.push({ kind: "note", text: raw });
  }
  return lines;
}
function paired(lines) {
  let pairs = [], free = 0;
  for (let line of lines)
    line.kind === "removed" ? pairs.push([line, void 0]) : line.kind !== "added" ? free = pairs.push([line, line]) : (pairs[free] = [pairs[free]?.[0], line], free++);
  return pairs;
}

// src/kit/Diff.tsx
import { jsx as jsx3, jsxs as jsxs3 } from "react/jsx-runtime";
var SIGNS = { removed: "−", added: "+", same: " " };
function Diff({ patch, sides }) {
  let lines = useMemo(() => parse(patch), [patch]);
  return sides ? /* @__PURE__ */ jsxs3(Scroller, { className: "diff sides", children: [
    /* @__PURE__ */ jsx3("div", { className: "side", children: sides[0] }),
    /* @__PURE__ */ jsx3("div", { className: "side", children: sides[1] }),
    paired(lines.filter(({ kind }) => kind !== "file")).map(([left, right], index) => /* @__PURE__ */ jsxs3(Fragment2, { children: [
      left ? /* @__PURE__ */ jsx3(Row, { line: left, number: left.old }) : /* @__PURE__ */ jsx3("div", {}),
      right ? right.kind in SIGNS && /* @__PURE__ */ jsx3(Row, { line: right, number: right.new }) : /* @__PURE__ */ jsx3("div", {})
    ] }, index))
  ] }) : /* @__PURE__ */ jsx3(Scroller, { className: "diff", children: lines.map((line, index) => /* @__PURE__ */ jsx3(Row, { line, number: line.new ?? line.old }, index)) });
}
function Row({ line: { kind, text }, number: number2 }) {
  return kind in SIGNS ? /* @__PURE__ */ jsxs3("div", { className: `line ${kind}`, children: [
    /* @__PURE__ */ jsx3("span", { className: "at", children: number2 }),
    /* @__PURE__ */ jsx3("span", { className: "sign", children: SIGNS[kind] }),
    /* @__PURE__ */ jsx3("span", { children: text })
  ] }) : /* @__PURE__ */ jsx3("div", { className: `whole ${kind}`, children: text });
}
function Preview({ text, sides }) {
  return /* @__PURE__ */ jsx3("div", { className: "preview", children: text.split(/^( {2}--- .*\n {2}\+\+\+ .*(?:\n {2}.*)*)\n?/m).map(
    (part, index) => index % 2 ? /* @__PURE__ */ jsx3(Diff, { patch: part.replace(/^ {2}/gm, ""), sides }, index) : part && /* @__PURE__ */ jsx3(Prose, { text: part.trimEnd() }, index)
  ) });
}
function Prose({ text }) {
  return /* @__PURE__ */ jsx3("div", { children: text.split(`
`).map((line, index) => {
    let words = line.trimStart(), indent = line.length - words.length, kind = indent < 4 ? "" : { "+": "added", "-": "removed" }[words.charAt(0)];
    return /* @__PURE__ */ jsx3(
      "p",
      {
        className: `${indent ? "quoted" : ""} ${kind ?? ""}`,
        style: { marginLeft: `${indent / 2}em` },
        children: words
      },
      index
    );
  }) });
}

// src/kit/Split.tsx
import { Fragment as Fragment4, useLayoutEffect, useRef } from "react";

// src/kit/keys.ts
var STEPS = {
  ArrowRight: 1,
  ArrowDown: 1,
  ArrowLeft: -1,
  ArrowUp: -1,
  Home: -1 / 0,
  End: 1 / 0
};
function moveFocus(event, selector) {
  let step = STEPS[event.key];
  if (!step || event.altKey || event.metaKey) return;
  event.preventDefault();
  let items = [...event.currentTarget.querySelectorAll(selector)], wanted = items.indexOf(event.target) + step, item = items[Math.max(0, Math.min(wanted, items.length - 1))];
  return item?.focus(), item;
}

// src/kit/states.tsx
import { Component } from "react";
import { Fragment as Fragment3, jsx as jsx4, jsxs as jsxs4 } from "react/jsx-runtime";
function Loading() {
  return /* @__PURE__ */ jsx4("p", { className: "loading", "aria-busy": "true", children: "Loading…" });
}
function Empty({ title, children }) {
  return /* @__PURE__ */ jsxs4("div", { className: "empty", children: [
    /* @__PURE__ */ jsx4("h3", { children: title }),
    children
  ] });
}
function Failure({ message, retry }) {
  return /* @__PURE__ */ jsxs4("div", { role: "alert", className: "notice bad", children: [
    /* @__PURE__ */ jsx4(Text, { children: message }),
    retry && /* @__PURE__ */ jsx4(Button, { onClick: retry, children: "Try again" })
  ] });
}
function Loaded(props) {
  let { data, error, reload } = props.query;
  return /* @__PURE__ */ jsxs4(Fragment3, { children: [
    error && /* @__PURE__ */ jsx4(Failure, { message: error, retry: reload }),
    data ? props.children(data) : !error && /* @__PURE__ */ jsx4(Loading, {})
  ] });
}
var Boundary = class extends Component {
  state = {};
  static getDerivedStateFromError = (error) => ({ error });
  render() {
    if (!this.state.error) return this.props.children;
    let message = `This could not be shown (${this.state.error}). If the suite was updated, restart Hermes.`;
    return /* @__PURE__ */ jsx4(Failure, { message, retry: () => this.setState({ error: void 0 }) });
  }
};

// src/kit/Split.tsx
import { jsx as jsx5, jsxs as jsxs5 } from "react/jsx-runtime";
function Split({ children, open: open2, onClose, detail, broad }) {
  let list = useRef(null), pane = useRef(null), opener = useRef(null);
  return useLayoutEffect(() => {
    if (!open2) return opener.current?.focus();
    pane.current?.scrollTo(0, 0), !list.current?.offsetParent && (pane.current?.focus({ preventScroll: !0 }), pane.current?.firstElementChild?.scrollIntoView({ block: "nearest" }));
  }, [open2]), /* @__PURE__ */ jsxs5("div", { className: `split ${open2 ? "opened" : ""} ${broad ? "broad" : ""}`, children: [
    /* @__PURE__ */ jsx5(
      "div",
      {
        ref: list,
        className: "stack",
        onClickCapture: ({ target }) => {
          opener.current = target.closest("button");
        },
        children
      }
    ),
    detail && /* @__PURE__ */ jsxs5(
      "section",
      {
        ref: pane,
        "aria-label": "Details",
        className: "detail stack",
        tabIndex: -1,
        onKeyDown: ({ key }) => key === "Escape" && onClose(),
        children: [
          /* @__PURE__ */ jsx5("div", { className: "back", children: /* @__PURE__ */ jsx5(Button, { quiet: !0, onClick: onClose, children: "← Back" }) }),
          /* @__PURE__ */ jsx5(Boundary, { children: detail }, open2)
        ]
      }
    )
  ] });
}
function List({
  label,
  items,
  id,
  current,
  onOpen,
  group,
  children
}) {
  let stop = items.find((item) => id(item) === current) ?? items[0], groups = items.map((item) => group?.(item));
  return /* @__PURE__ */ jsx5("ul", { "aria-label": label, className: "items", onKeyDown: (event) => moveFocus(event, "button"), children: items.map((item, index) => /* @__PURE__ */ jsxs5(Fragment4, { children: [
    groups[index] !== groups[index - 1] && /* @__PURE__ */ jsx5("li", { className: "heading", children: groups[index] }),
    /* @__PURE__ */ jsx5("li", { children: /* @__PURE__ */ jsx5(
      "button",
      {
        type: "button",
        "aria-current": id(item) === current,
        tabIndex: item === stop ? 0 : -1,
        onClick: () => onOpen(id(item)),
        children: children(item)
      }
    ) })
  ] }, id(item))) });
}

// src/kit/Table.tsx
import { isValidElement, useState as useState3 } from "react";

// src/kit/words.tsx
import { useEffect, useState as useState2 } from "react";
import { jsx as jsx6 } from "react/jsx-runtime";
var NUMBER = new Intl.NumberFormat("en", { maximumSignificantDigits: 21 }), DAY = new Intl.DateTimeFormat("en-GB", { dateStyle: "full" }), CLOCK = new Intl.DateTimeFormat("en-GB", { timeStyle: "short" }), RELATIVE = new Intl.RelativeTimeFormat("en", { numeric: "auto" }), UNITS = { year: 31536e3, month: 2592e3, day: 86400, hour: 3600, minute: 60 }, date = (time) => new Date(typeof time == "number" ? time * 1e3 : time), number = (value) => NUMBER.format(value), day = (time) => DAY.format(date(time)), clock = (time) => CLOCK.format(date(time)), counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`, sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);
function Ago({ time }) {
  let [, tick] = useState2(0);
  useEffect(() => {
    let timer = setInterval(() => tick(Date.now()), 6e4);
    return () => clearInterval(timer);
  }, []);
  let seconds = (Date.now() - date(time).getTime()) / 1e3, [unit, size] = Object.entries(UNITS).find(([, size2]) => seconds >= size2) ?? [];
  return /* @__PURE__ */ jsx6("time", { dateTime: date(time).toISOString(), title: `${day(time)}, ${clock(time)}`, children: size ? RELATIVE.format(-Math.floor(seconds / size), unit) : "just now" });
}

// src/kit/Table.tsx
import { Fragment as Fragment5, jsx as jsx7, jsxs as jsxs6 } from "react/jsx-runtime";
var PAGE = 50;
function Table({ label, columns, rows, sortable }) {
  let [shown, setShown] = useState3(PAGE), [order, setOrder] = useState3(), kinds = columns.map((_, at) => kindOf(rows.map((row) => row[at]))), sorted = order ? rows.toSorted((a, b) => compare(a[order.by], b[order.by], order.sign)) : rows, direction = order?.sign === 1 ? "ascending" : "descending", sort = (by) => setOrder({ by, sign: order?.by === by ? -order.sign : 1 }), align = (at) => kinds[at] === "text" ? void 0 : "figure";
  return /* @__PURE__ */ jsxs6(Fragment5, { children: [
    /* @__PURE__ */ jsx7(Scroller, { className: "rows", children: /* @__PURE__ */ jsxs6("table", { "aria-label": label, children: [
      /* @__PURE__ */ jsx7("thead", { children: /* @__PURE__ */ jsx7("tr", { children: columns.map((column, at) => /* @__PURE__ */ jsx7(
        "th",
        {
          className: align(at),
          "aria-sort": order?.by === at ? direction : void 0,
          children: sortable && column ? /* @__PURE__ */ jsx7("button", { type: "button", onClick: () => sort(at), children: column }) : column
        },
        at
      )) }) }),
      /* @__PURE__ */ jsx7("tbody", { children: sorted.slice(0, shown).map((row, index) => /* @__PURE__ */ jsx7("tr", { children: row.map((value, at) => /* @__PURE__ */ jsx7("td", { className: align(at), children: cell(value, kinds[at] === "amount") }, at)) }, index)) })
    ] }) }),
    rows.length > shown && /* @__PURE__ */ jsxs6("div", { className: "row spread muted", children: [
      number(shown),
      " of ",
      number(rows.length),
      " rows",
      /* @__PURE__ */ jsx7(Button, { onClick: () => setShown(shown * 4), children: "Show more" })
    ] })
  ] });
}
function kindOf(values) {
  let numbers = values.filter((value) => value !== null);
  return !numbers.length || !numbers.every((value) => typeof value == "number") ? "text" : numbers.some((value) => Math.abs(value) >= 1e4) ? "amount" : "number";
}
function cell(value, grouped) {
  return value === null ? /* @__PURE__ */ jsx7("span", { className: "muted", children: "–" }) : isValidElement(value) ? value : typeof value == "number" && grouped ? number(value) : typeof value == "object" ? JSON.stringify(value) : String(value);
}
function compare(a, b, sign) {
  return a === null || b === null ? +(a === null) - +(b === null) : typeof a == "number" && typeof b == "number" ? sign * (a - b) : sign * String(a).localeCompare(String(b));
}

// src/kit/Tabs.tsx
import { Fragment as Fragment6, jsx as jsx8, jsxs as jsxs7 } from "react/jsx-runtime";
function Tabs({ label, tabs, current, onSelect, children, main }) {
  return /* @__PURE__ */ jsxs7("div", { className: "stack", children: [
    /* @__PURE__ */ jsx8(
      "div",
      {
        role: "tablist",
        "aria-label": label,
        className: main ? "tabs main" : "tabs",
        onKeyDown: (event) => moveFocus(event, "[role=tab]")?.click(),
        children: tabs.map(({ name, title, count }) => /* @__PURE__ */ jsxs7(
          "button",
          {
            type: "button",
            role: "tab",
            "aria-selected": name === current,
            tabIndex: name === current ? 0 : -1,
            onClick: () => onSelect(name),
            children: [
              title,
              count ? /* @__PURE__ */ jsxs7(Fragment6, { children: [
                " ",
                /* @__PURE__ */ jsx8("span", { className: "count", children: count })
              ] }) : null
            ]
          },
          name
        ))
      }
    ),
    /* @__PURE__ */ jsx8(
      "div",
      {
        role: "tabpanel",
        "aria-label": tabs.find(({ name }) => name === current)?.title,
        className: main ? "stack roomy" : "stack",
        children
      }
    )
  ] });
}

// src/api/useCommand.ts
import { createContext, useContext, useEffect as useEffect2, useState as useState4 } from "react";
var Connection = createContext(void 0);
function useCommand(command, given = {}, { once = !1, every = 1e4, keep = !1 } = {}) {
  let { client, visible } = useContext(Connection), [state, setState] = useState4({ key: "" }), [attempt, setAttempt] = useState4(0), key = command ? JSON.stringify([command, given]) : "", active = visible || once;
  useEffect2(() => {
    if (!key || !active) return;
    let wanted = !0, load = oneAtATime(async () => {
      let result = wanted && await client.run(...JSON.parse(key));
      !result || !wanted || (!once && !isFailure(result) && client.remember(key, result), setState((old) => next(old, key, result)));
    });
    load();
    let stop = once ? void 0 : client.onChange(load), timer = once ? void 0 : setInterval(load, every);
    return () => {
      wanted = !1, stop?.(), clearInterval(timer);
    };
  }, [client, key, active, once, every, attempt]);
  let current = state.key === key;
  return {
    data: current ? state.data : client.recall(key) ?? (keep ? state.data : void 0),
    error: current ? state.error : void 0,
    reload: () => setAttempt(attempt + 1)
  };
}
function isFailure(result) {
  let said = ["status", "error", "usage"];
  return result.status === "error" && Object.keys(result).every((field) => said.includes(field));
}
function next(old, key, result) {
  let data = old.key === key ? old.data : void 0, state = isFailure(result) ? { key, data, error: result.error } : { key, data: result };
  return JSON.stringify(state) === JSON.stringify(old) ? old : state;
}
function oneAtATime(work) {
  let due = 0;
  return async () => {
    if (!due++)
      for (; due; )
        due = 1, await work(), due--;
  };
}

// src/api/actions.tsx
import { jsx as jsx9, jsxs as jsxs8 } from "react/jsx-runtime";
var NOTICE_MS = 8e3, Acting = createContext2(void 0), useAct = () => useContext2(Acting);
function Actions({ children }) {
  let { client } = useContext2(Connection), [question, setQuestion] = useState5(), [notice, setNotice] = useState5();
  async function act(command, given = {}, how = {}) {
    let { verb = "Go ahead", download, done, undo } = how, confirm = how.confirm, result = await client.run(command, given, { confirm, download });
    for (; result.preview !== void 0; ) {
      let asked = { preview: result.preview, verb, again: !!confirm }, yes = await new Promise((answer) => setQuestion({ ...asked, answer }));
      if (setQuestion(void 0), !yes) return;
      confirm = result.digest, result = await client.run(command, given, { confirm, download });
    }
    if (client.changed(), result.status === "error") return void setNotice({ text: result.error ?? "", tone: "bad" });
    download && result.file !== void 0 && save(download, result.file);
    let own = typeof done == "function" ? done(result) : done, whole = result.status !== "partial", text = whole ? own ?? result.summary : result.summary ?? own;
    return setNotice(text ? { text, tone: whole ? "good" : "warn", undo } : void 0), result;
  }
  return useEffect3(() => {
    if (notice?.tone !== "good" || notice.undo) return;
    let timer = setTimeout(setNotice, NOTICE_MS, void 0);
    return () => clearTimeout(timer);
  }, [notice]), /* @__PURE__ */ jsxs8(Acting.Provider, { value: act, children: [
    children,
    question && /* @__PURE__ */ jsx9(Confirmation, { ...question }),
    /* @__PURE__ */ jsx9("div", { role: "status", className: "notices", children: notice && /* @__PURE__ */ jsxs8("div", { className: `notice ${notice.tone}`, children: [
      /* @__PURE__ */ jsx9(Text, { children: notice.text }),
      notice.undo && /* @__PURE__ */ jsx9(Button, { onClick: notice.undo, children: "Undo" }),
      /* @__PURE__ */ jsx9(Button, { quiet: !0, label: "Dismiss", onClick: () => setNotice(void 0), children: "✕" })
    ] }) })
  ] });
}
function Confirmation({ preview, verb, again, answer }) {
  let dialog = useRef2(null);
  useEffect3(() => dialog.current?.showModal(), []);
  let close = (value) => dialog.current?.close(value);
  return /* @__PURE__ */ jsx9(
    "dialog",
    {
      ref: dialog,
      "aria-label": verb,
      onClose: (event) => answer(event.currentTarget.returnValue === "yes"),
      children: /* @__PURE__ */ jsxs8("div", { className: "stack", children: [
        /* @__PURE__ */ jsx9("h2", { children: again ? "This has changed since you saw it" : "Nothing has changed yet" }),
        /* @__PURE__ */ jsx9(Preview, { text: preview }),
        /* @__PURE__ */ jsxs8("div", { className: "row end", children: [
          /* @__PURE__ */ jsx9(Button, { onClick: () => close("no"), children: "Cancel" }),
          /* @__PURE__ */ jsx9(Button, { primary: !0, onClick: () => close("yes"), children: verb })
        ] })
      ] })
    }
  );
}
function save(name, base64) {
  let bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0)), link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([bytes])), link.download = name, link.click(), setTimeout(URL.revokeObjectURL, 6e4, link.href);
}

// src/views/checkpoints/index.tsx
import { useState as useState6 } from "react";

// src/views/changes.tsx
import { Fragment as Fragment7, jsx as jsx10, jsxs as jsxs9 } from "react/jsx-runtime";
var TONES = {
  added: "good",
  appeared: "good",
  deleted: "bad",
  disappeared: "bad"
};
function Changed({ change, path, files }) {
  return /* @__PURE__ */ jsxs9("span", { children: [
    /* @__PURE__ */ jsx10(Badge, { tone: TONES[change.replace(/ .*/, "")], children: change }),
    " ",
    /* @__PURE__ */ jsx10("code", { children: path }),
    files ? /* @__PURE__ */ jsxs9("span", { className: "muted", children: [
      " (",
      counted(files, "file"),
      ")"
    ] }) : null
  ] });
}
function Entries(props) {
  let { removed = [], added = [] } = props.of;
  return /* @__PURE__ */ jsxs9(Fragment7, { children: [
    removed.map((entry, index) => /* @__PURE__ */ jsxs9("div", { className: "notice removed", children: [
      /* @__PURE__ */ jsxs9("p", { className: "words", children: [
        "− ",
        entry
      ] }),
      props.aside?.(entry)
    ] }, `-${index}`)),
    added.map((entry, index) => /* @__PURE__ */ jsx10("div", { className: "notice added", children: /* @__PURE__ */ jsxs9("p", { className: "words", children: [
      "+ ",
      entry
    ] }) }, `+${index}`))
  ] });
}

// src/views/checkpoints/log.ts
function who({ cause }) {
  return cause.startsWith("tool ") ? `The agent, with its ${cause.slice(5)} tool` : cause.startsWith("restore ") ? "You, with a restore" : cause === "undo" ? "You, with an undo" : sentence(cause);
}

// src/views/checkpoints/Detail.tsx
import { jsx as jsx11, jsxs as jsxs10 } from "react/jsx-runtime";
var MOST_CHANGES = 100;
function useUndo() {
  let act = useAct();
  return () => act("checkpoints undo", {}, { verb: "Undo", done: "The restore is undone." });
}
function Detail({ entry }) {
  let act = useAct(), undo = useUndo(), { id, before, time, conversation, label, pinned, changes } = entry, diff = useCommand(
    "checkpoints diff",
    { checkpoint: before, to: id },
    { once: !0 }
  );
  function restore(paths, entry2) {
    return act("checkpoints restore", { checkpoint: before, paths, entry: entry2 }, { verb: "Restore", done: ({ changes: changes2 }) => changes2.length ? "Restored." : "It is already as it was, so nothing was changed.", undo });
  }
  let pin = () => act("checkpoints pin", { checkpoint: id, off: pinned });
  return /* @__PURE__ */ jsxs10(Section, { title: who(entry), aside: /* @__PURE__ */ jsx11(Button, { onClick: pin, children: pinned ? "Unpin" : "Pin" }), children: [
    /* @__PURE__ */ jsx11(
      Facts,
      {
        of: {
          When: `${day(time)}, ${clock(time)}`,
          Conversation: conversation && /* @__PURE__ */ jsx11("code", { children: conversation }),
          Checkpoint: /* @__PURE__ */ jsx11("code", { children: id }),
          Label: label
        }
      }
    ),
    changes.slice(0, MOST_CHANGES).map((change) => /* @__PURE__ */ jsxs10("div", { className: "card stack", children: [
      /* @__PURE__ */ jsxs10("div", { className: "row spread", children: [
        /* @__PURE__ */ jsx11(Changed, { ...change }),
        /* @__PURE__ */ jsx11(Button, { label: `Restore ${change.path}`, onClick: () => restore([change.path]), children: "Restore" })
      ] }),
      /* @__PURE__ */ jsx11(
        Entries,
        {
          of: change,
          aside: (text) => /* @__PURE__ */ jsx11(Button, { onClick: () => restore([change.path], text), children: "Bring back" })
        }
      )
    ] }, change.path)),
    changes.length > MOST_CHANGES && /* @__PURE__ */ jsxs10("p", { children: [
      "And ",
      changes.length - MOST_CHANGES,
      " more."
    ] }),
    /* @__PURE__ */ jsx11(Loaded, { query: diff, children: ({ diff: diff2, cut }) => diff2 && /* @__PURE__ */ jsx11(Diff, { patch: cut ? `${diff2}
${cut}` : diff2 }) }),
    /* @__PURE__ */ jsx11("div", { className: "row", children: /* @__PURE__ */ jsx11(Button, { onClick: () => restore([]), children: "Restore everything to before this" }) })
  ] });
}

// src/views/checkpoints/index.tsx
import { Fragment as Fragment8, jsx as jsx12, jsxs as jsxs11 } from "react/jsx-runtime";
var PAGE2 = 25, KINDS = [
  ["", "Everything"],
  ["memories", "Memory"],
  ["skills", "Skills"],
  ["soul", "Soul"],
  ["config", "Config"],
  ["cron", "Cron"]
];
function Checkpoints() {
  let [kind, setKind] = useState6(""), [text, setText] = useState6(""), [last, setLast] = useState6(PAGE2), [open2, setOpen] = useState6(), query = useCommand("checkpoints log", { paths: kind ? [kind] : [], text, last, stored: !0 }, {
    keep: last > PAGE2,
    once: !!text
  }), log = query.data?.log ?? [], opened = log.find(({ id }) => id === open2), shown = opened ?? log[0];
  return /* @__PURE__ */ jsxs11(
    Split,
    {
      open: opened?.id,
      onClose: () => setOpen(void 0),
      detail: shown && /* @__PURE__ */ jsx12(Detail, { entry: shown }, shown.id),
      children: [
        /* @__PURE__ */ jsx12(Commands, {}),
        /* @__PURE__ */ jsxs11("div", { className: "row", children: [
          /* @__PURE__ */ jsx12(Choice, { label: "What to show", value: kind, options: KINDS, onChange: setKind }),
          /* @__PURE__ */ jsx12(Entry, { search: !0, label: "Search", verb: "Find", onSubmit: setText })
        ] }),
        /* @__PURE__ */ jsx12(Loaded, { query, children: () => log.length ? /* @__PURE__ */ jsx12(
          List,
          {
            label: "Changes",
            items: log,
            id: ({ id }) => id,
            group: ({ time }) => day(time),
            current: shown?.id,
            onOpen: setOpen,
            children: (entry) => /* @__PURE__ */ jsx12(Summary, { entry })
          }
        ) : /* @__PURE__ */ jsx12(Empty, { title: kind || text ? "No such change is on record" : "No changes yet", children: /* @__PURE__ */ jsx12("p", { children: "Each change to the agent's memory and skills shows here, with the way back." }) }) }),
        log.length >= last && /* @__PURE__ */ jsx12("div", { className: "row", children: /* @__PURE__ */ jsx12(Button, { onClick: () => setLast(last * 2), children: "Show older" }) })
      ]
    }
  );
}
function Commands() {
  let act = useAct(), done = (result) => [
    result.new ? "Checkpoint taken." : "Nothing has changed since the last one.",
    ...result.warnings
  ].join(`
`);
  return /* @__PURE__ */ jsxs11("div", { className: "row", children: [
    /* @__PURE__ */ jsx12(Button, { onClick: () => act("checkpoints create", {}, { done }), children: "Checkpoint now" }),
    /* @__PURE__ */ jsx12(Button, { onClick: useUndo(), children: "Undo last restore" })
  ] });
}
function Summary({ entry }) {
  let [first, ...others] = entry.changes, [went, came] = [first?.removed?.[0], first?.added?.[0]];
  return /* @__PURE__ */ jsxs11(Fragment8, { children: [
    /* @__PURE__ */ jsxs11("span", { className: "row spread", children: [
      /* @__PURE__ */ jsx12("b", { children: who(entry) }),
      /* @__PURE__ */ jsx12("span", { className: "muted small", children: clock(entry.time) })
    ] }),
    /* @__PURE__ */ jsxs11("span", { children: [
      first && /* @__PURE__ */ jsx12(Changed, { ...first }),
      others.length > 0 && /* @__PURE__ */ jsxs11("span", { className: "muted", children: [
        " and ",
        others.length,
        " more"
      ] })
    ] }),
    (went ?? came) && /* @__PURE__ */ jsx12("span", { className: "clipped muted", children: went ? `− ${went}` : `+ ${came}` })
  ] });
}
var checkpoints = { name: "checkpoints", title: "Checkpoints", Body: Checkpoints };

// src/views/home/index.tsx
import { useState as useState8 } from "react";

// src/views/inbox.tsx
import { jsx as jsx13, jsxs as jsxs12 } from "react/jsx-runtime";
var useInbox = () => useCommand("inbox");
function Decision({ item, title = item.summary, aside, verbs, sides, children }) {
  let act = useAct(), given = { item: item.id }, query = useCommand("approve", given, { once: !0 }), [approve, reject] = verbs ?? ["Approve", "Reject"], confirm = query.data?.digest, preview = /* @__PURE__ */ jsx13(Loaded, { query, children: ({ preview: preview2 = "" }) => /* @__PURE__ */ jsx13(Preview, { text: preview2.replace(item.summary, "").replace(/^\n/, ""), sides }) });
  return /* @__PURE__ */ jsxs12(Card, { title, aside, children: [
    children,
    children && !query.error ? /* @__PURE__ */ jsxs12("details", { children: [
      /* @__PURE__ */ jsx13("summary", { children: "In full" }),
      preview
    ] }) : preview,
    /* @__PURE__ */ jsxs12("div", { className: "row", children: [
      /* @__PURE__ */ jsx13(
        Button,
        {
          primary: !0,
          disabled: !confirm,
          onClick: async () => await act("approve", given, { confirm, verb: approve }) || query.reload(),
          children: approve
        }
      ),
      /* @__PURE__ */ jsx13(Button, { onClick: () => act("reject", given, { done: verbs ? "Settled." : "Rejected." }), children: reject })
    ] })
  ] });
}

// src/views/home/Features.tsx
import { useState as useState7 } from "react";
import { Fragment as Fragment9, jsx as jsx14, jsxs as jsxs13 } from "react/jsx-runtime";
function Features() {
  let status = useCommand("status"), [asked, setAsked] = useState7(0);
  return /* @__PURE__ */ jsxs13(
    Section,
    {
      title: "Features",
      aside: /* @__PURE__ */ jsx14(Button, { onClick: () => setAsked(asked + 1), children: "Run checks" }),
      children: [
        asked > 0 && /* @__PURE__ */ jsx14(Checks, {}, asked),
        /* @__PURE__ */ jsx14(Loaded, { query: status, children: ({ features, version, profile }) => /* @__PURE__ */ jsxs13(Fragment9, { children: [
          /* @__PURE__ */ jsx14("div", { className: "cards", children: features.map((feature) => /* @__PURE__ */ jsx14(FeatureCard, { ...feature }, feature.name)) }),
          /* @__PURE__ */ jsxs13("p", { className: "muted small", children: [
            "Hermes Suite ",
            version,
            ", profile ",
            profile
          ] })
        ] }) })
      ]
    }
  );
}
function FeatureCard({ name, on, summary, ok, detail }) {
  let act = useAct(), title = sentence(name);
  return /* @__PURE__ */ jsxs13(Card, { title, aside: /* @__PURE__ */ jsx14(Switch, { label: title, on, onChange: (on2) => {
    let done = `${title} is ${on2 ? "on" : "off"}. Its tools ${on2 ? "appear in" : "are gone fro\x6d"} new conversations.`;
    return act(on2 ? "on" : "off", { feature: name }, { done });
  } }), children: [
    /* @__PURE__ */ jsx14("p", { className: "muted", children: summary }),
    on && detail && /* @__PURE__ */ jsx14("p", { className: ok ? "" : "bad toned", children: sentence(detail) })
  ] });
}
function Checks() {
  return /* @__PURE__ */ jsx14(Loaded, { query: useCommand("doctor", {}, { once: !0 }), children: ({ checks, error }) => /* @__PURE__ */ jsxs13(Card, { title: error ?? "Every check passed", children: [
    checks.filter(({ ok }) => !ok).map(({ name, detail }) => /* @__PURE__ */ jsx14("div", { className: "notice bad", children: /* @__PURE__ */ jsx14(Text, { children: `${sentence(name)}: ${detail}` }) }, name)),
    /* @__PURE__ */ jsx14("ul", { className: "row", children: checks.map(({ name, ok, detail }) => /* @__PURE__ */ jsx14("li", { title: detail, children: /* @__PURE__ */ jsxs13(Badge, { tone: ok ? "good" : "bad", children: [
      ok ? "✓" : "✕",
      " ",
      name
    ] }) }, name)) })
  ] }) });
}

// src/views/home/Jobs.tsx
import { jsx as jsx15, jsxs as jsxs14 } from "react/jsx-runtime";
var isRunning = ({ state }) => state === "starting" || state === "running";
function Jobs() {
  let act = useAct(), all = useCommand("jobs").data?.jobs ?? [], isLast = (job) => job === all.find((j) => j.feature === job.feature && j.name === job.name), jobs = all.filter(
    (job) => isRunning(job) || ["failed", "crashed"].includes(job.state) && isLast(job)
  );
  return jobs.length ? /* @__PURE__ */ jsx15(Section, { title: "In the background", children: jobs.map((job) => /* @__PURE__ */ jsxs14("div", { className: `notice ${isRunning(job) ? "busy" : "bad"}`, children: [
    /* @__PURE__ */ jsxs14("p", { children: [
      /* @__PURE__ */ jsx15("b", { children: sentence(`${job.feature} ${job.name}`) }),
      ", started ",
      /* @__PURE__ */ jsx15(Ago, { time: job.at }),
      job.detail && `: ${job.detail}`
    ] }),
    isRunning(job) ? /* @__PURE__ */ jsx15(Button, { onClick: () => act("jobs", { cancel: job.id }), children: "Cancel" }) : /* @__PURE__ */ jsx15(Badge, { children: job.state })
  ] }, job.id)) }) : null;
}

// src/views/home/index.tsx
import { Fragment as Fragment10, jsx as jsx16, jsxs as jsxs15 } from "react/jsx-runtime";
var AT_FIRST = 5;
function Inbox() {
  let [all, setAll] = useState8(!1);
  return /* @__PURE__ */ jsx16(Section, { title: "Inbox", children: /* @__PURE__ */ jsx16(Loaded, { query: useInbox(), children: ({ items }) => /* @__PURE__ */ jsxs15(Fragment10, { children: [
    items.length === 0 && /* @__PURE__ */ jsx16(Empty, { title: "Nothing is waiting for you", children: /* @__PURE__ */ jsx16("p", { children: "What the agent proposes, and what a feature holds back, comes here first." }) }),
    items.slice(0, all ? void 0 : AT_FIRST).map((item) => /* @__PURE__ */ jsx16(Decision, { item, aside: /* @__PURE__ */ jsx16(Badge, { children: item.feature }) }, item.id)),
    !all && items.length > AT_FIRST && /* @__PURE__ */ jsx16("div", { className: "row", children: /* @__PURE__ */ jsxs15(Button, { onClick: () => setAll(!0), children: [
      "Show ",
      items.length - AT_FIRST,
      " more"
    ] }) })
  ] }) }) });
}
var home = {
  name: "home",
  title: "Home",
  Body: () => /* @__PURE__ */ jsxs15(Fragment10, { children: [
    /* @__PURE__ */ jsx16(Inbox, {}),
    /* @__PURE__ */ jsx16(Features, {}),
    /* @__PURE__ */ jsx16(Jobs, {})
  ] })
};

// src/views/sync/Decisions.tsx
import { Fragment as Fragment11, jsx as jsx17, jsxs as jsxs16 } from "react/jsx-runtime";
function useItems(kind) {
  return (useInbox().data?.items ?? []).filter(({ feature, request }) => feature === "sync" && kind in request);
}
function Conflicts() {
  let items = useItems("conflict");
  return items.length ? /* @__PURE__ */ jsx17(Section, { title: "Conflicts", children: items.map((item) => /* @__PURE__ */ jsx17(
    Decision,
    {
      item,
      title: item.summary.split(" Approve to ")[0],
      sides: ["In use", "The other version"],
      verbs: ["Take the other", "Keep the one in use"]
    },
    item.id
  )) }) : null;
}
function Held({ changes }) {
  let act = useAct(), items = useItems("held");
  if (!changes.length) return null;
  let pull = () => act("sync pull", {}, { verb: "Get it back", done: "It is back." }), rows = changes.map(({ path, direction, reason }) => [
    path,
    direction === "in" ? "incoming" : "outgoing",
    reason
  ]);
  return /* @__PURE__ */ jsxs16(Section, { title: "Held for you", children: [
    items.map((item) => /* @__PURE__ */ jsx17(Decision, { item }, item.id)),
    items.length === 0 && /* @__PURE__ */ jsxs16(Fragment11, { children: [
      /* @__PURE__ */ jsx17(Table, { label: "Held changes", columns: ["Path", "Way", "Why"], rows }),
      /* @__PURE__ */ jsx17("p", { className: "muted", children: "The next sync offers these again." })
    ] }),
    changes.some(({ direction }) => direction === "out") && /* @__PURE__ */ jsxs16("div", { className: "notice warn", children: [
      /* @__PURE__ */ jsx17("p", { children: "If this device lost that by mistake, the remote still has it." }),
      /* @__PURE__ */ jsx17(Button, { onClick: pull, children: "Get it back" })
    ] })
  ] });
}

// src/views/sync/Moving.tsx
import { jsx as jsx18, jsxs as jsxs17 } from "react/jsx-runtime";
var MOST = 30;
function Moving() {
  let query = useCommand(
    "sync diff",
    {},
    { once: !0 }
  );
  return /* @__PURE__ */ jsx18(Section, { title: "Next sync", aside: /* @__PURE__ */ jsx18(Button, { onClick: query.reload, children: "Check again" }), children: /* @__PURE__ */ jsx18(Loaded, { query, children: ({ incoming, outgoing }) => /* @__PURE__ */ jsxs17("div", { className: "cards filling", children: [
    /* @__PURE__ */ jsx18(Changes, { title: "Incoming", changes: incoming, none: "Nothing new on the remote." }),
    /* @__PURE__ */ jsx18(Changes, { title: "Outgoing", changes: outgoing, none: "Nothing new on this device." })
  ] }) }) });
}
function Changes({ title, changes, none }) {
  return /* @__PURE__ */ jsxs17(Card, { title, children: [
    changes.length === 0 && /* @__PURE__ */ jsx18("p", { className: "muted", children: none }),
    changes.slice(0, MOST).map((change) => /* @__PURE__ */ jsxs17("div", { className: "stack close", children: [
      /* @__PURE__ */ jsx18(Changed, { ...change }),
      /* @__PURE__ */ jsx18(Entries, { of: change })
    ] }, change.path)),
    changes.length > MOST && /* @__PURE__ */ jsxs17("p", { className: "muted", children: [
      "And ",
      changes.length - MOST,
      " more."
    ] })
  ] });
}

// src/views/sync/index.tsx
import { Fragment as Fragment12, jsx as jsx19, jsxs as jsxs18 } from "react/jsx-runtime";
function Sync() {
  return /* @__PURE__ */ jsx19(Loaded, { query: useCommand("sync status"), children: (status) => status.url ? /* @__PURE__ */ jsxs18(Fragment12, { children: [
    /* @__PURE__ */ jsx19(Remote, { ...status }),
    /* @__PURE__ */ jsx19(Conflicts, {}),
    /* @__PURE__ */ jsx19(Held, { changes: status.held }),
    /* @__PURE__ */ jsx19(Moving, {}, JSON.stringify([status.last_success, status.held, status.conflicts])),
    status.devices.length > 0 && /* @__PURE__ */ jsx19(Devices, { ...status })
  ] }) : /* @__PURE__ */ jsxs18(Empty, { title: "Sync is not set up", children: [
    /* @__PURE__ */ jsx19("p", { children: "Keep the agent the same on every machine, through a folder, S3 or git. Setting it up asks for a passphrase, so it is done in a terminal." }),
    /* @__PURE__ */ jsx19(Code, { children: "hermes suite sync init ~/Dropbox/hermes" })
  ] }) });
}
function Remote({ url, last_success, failure, automatic, waiting_for = [] }) {
  let act = useAct(), done = ({ incoming, outgoing, notes }) => [`Sent ${counted(outgoing.length, "change")}, and took ${incoming.length}.`, ...notes].join(
    `
`
  );
  return /* @__PURE__ */ jsxs18(
    Section,
    {
      title: "Remote",
      aside: /* @__PURE__ */ jsxs18(Fragment12, { children: [
        /* @__PURE__ */ jsx19(Button, { primary: !0, onClick: () => act("sync now", {}, { verb: "Sync", done }), children: "Sync now" }),
        /* @__PURE__ */ jsx19(Button, { onClick: () => act("sync undo", {}, { verb: "Undo", done: "The last sync is undone here." }), children: "Undo last sync" })
      ] }),
      children: [
        failure && /* @__PURE__ */ jsx19(Failure, { message: `The last try failed. ${failure}` }),
        /* @__PURE__ */ jsx19(
          Facts,
          {
            of: {
              Address: /* @__PURE__ */ jsx19("code", { children: url }),
              "Last success": last_success ? /* @__PURE__ */ jsx19(Ago, { time: last_success }) : "never",
              Automatic: automatic ? "on" : "off",
              "On their way": waiting_for.length > 0 && `files of ${waiting_for.join(", ")}`
            }
          }
        )
      ]
    }
  );
}
function Devices({ devices }) {
  return /* @__PURE__ */ jsx19(Section, { title: "Devices", children: /* @__PURE__ */ jsx19("ul", { className: "cards", children: devices.map((device) => /* @__PURE__ */ jsxs18("li", { className: "card stack close", children: [
    /* @__PURE__ */ jsxs18("span", { className: "row spread", children: [
      /* @__PURE__ */ jsx19("b", { children: device.name }),
      device.this && /* @__PURE__ */ jsx19(Badge, { tone: "busy", children: "this device" })
    ] }),
    /* @__PURE__ */ jsxs18("span", { className: "muted", children: [
      /* @__PURE__ */ jsx19("code", { children: device.id }),
      ", last sent ",
      /* @__PURE__ */ jsx19(Ago, { time: device.sent })
    ] })
  ] }, device.id)) }) });
}
var sync = { name: "sync", title: "Sync", Body: Sync };

// src/views/index.ts
var VIEWS = [home, checkpoints, sync];

// src/views/view.ts
import { createContext as createContext3, useContext as useContext3 } from "react";
var Navigation = createContext3(() => {
});

// src/shell/Frame.tsx
import { useEffect as useEffect4, useMemo as useMemo2, useRef as useRef3, useState as useState9 } from "react";
import { jsx as jsx20, jsxs as jsxs19 } from "react/jsx-runtime";
function Frame({ client, className, children }) {
  let element = useRef3(null), [visible, setVisible] = useState9(!document.hidden);
  useEffect4(() => {
    let onScreen = !0, update = () => setVisible(onScreen && !document.hidden), observer = new IntersectionObserver((entries) => {
      onScreen = entries.at(-1)?.isIntersecting ?? !0, update();
    });
    return element.current && observer.observe(element.current), document.addEventListener("visibilitychange", update), () => {
      observer.disconnect(), document.removeEventListener("visibilitychange", update);
    };
  }, []);
  let connection = useMemo2(() => ({ client, visible }), [client, visible]);
  return /* @__PURE__ */ jsxs19("div", { ref: element, className: `hermes-suite ${className}`, children: [
    /* @__PURE__ */ jsx20("style", { children: ".hermes-suite{.stack{display:flex;flex-direction:column;gap:.8em;min-width:0;>*{flex-shrink:0}&.roomy{gap:1.5em}&.close{gap:.3em}}.row{display:flex;flex-wrap:wrap;align-items:center;gap:.5em;min-width:0;&.spread{justify-content:space-between}&.end{justify-content:flex-end}}.cards{display:grid;grid-template-columns:repeat(auto-fill,minmax(min(100%,20em),1fr));gap:.8em;&.filling{grid-template-columns:repeat(auto-fit,minmax(min(100%,20em),1fr))}}.card{padding:.9em 1em;border:1px solid var(--line);border-radius:var(--corner);>.row:first-child>h3{flex:1 1 9em}}.good{--tone: var(--good)}.warn{--tone: var(--warn)}.bad{--tone: var(--bad)}.busy{--tone: var(--busy)}.plain{--tone: var(--muted)}.toned{color:var(--tone)}.muted{color:var(--muted)}.small{font-size:.9em}.words{white-space:pre-wrap}.clipped{display:block;max-width:100%;overflow:hidden;text-overflow:ellipsis;white-space:nowrap}.badge{flex:none;display:inline-block;max-width:100%;padding:.05em .55em;border-radius:var(--corner);background:color-mix(in srgb,var(--tone) 10%,transparent);box-shadow:inset 0 0 0 1px color-mix(in srgb,var(--tone) 28%,transparent);color:var(--tone);font-size:.82em;font-weight:500;&.plain{color:var(--text)}}.facts{display:grid;grid-template-columns:max-content minmax(0,1fr);gap:.25em 1.2em;dt{color:var(--muted)}}.meter{display:flex;height:6px;overflow:hidden;border-radius:var(--corner);background:var(--line);span{background:var(--tone);transition:width .3s}}.scroller{overflow:auto;border:1px solid var(--line);border-radius:var(--corner)}.code{max-height:22em;padding:.6em .8em;background:var(--faint);pre{white-space:pre-wrap}}summary{color:var(--muted)}details[open]>summary{margin-bottom:.5em}.button,input,select,textarea{min-height:30px;max-width:100%;padding:.2em .7em;border:1px solid var(--edge);border-radius:var(--corner)}option{background:var(--ground)}::placeholder{color:var(--muted);opacity:1}select{text-overflow:ellipsis}.button{flex:none;padding-inline:.9em;font-weight:500;&:hover:enabled{background:var(--wash)}&.primary,&.primary:hover:enabled{border-color:var(--text);background:var(--text);color:var(--ground)}&.quiet{border-color:transparent;padding-inline:.5em}&:disabled{opacity:.5;cursor:default}}button[aria-busy=true]{opacity:.6;cursor:progress;transition:opacity .2s .15s}.link{text-decoration:underline;text-underline-offset:.2em}.switch{flex:none;display:flex;width:40px;height:24px;padding:3px;border:1px solid var(--edge);border-radius:calc(var(--corner) * 2);&:before{content:\"\";width:16px;border-radius:inherit;background:var(--edge)}&[aria-checked=true]{justify-content:flex-end;background:var(--wash);&:before{background:var(--accent)}}}.entry{display:flex;gap:.5em;.row>&{flex:1 1 11em}input{flex:1;width:0}}.tabs{display:flex;flex-wrap:wrap;gap:0 1.2em;box-shadow:inset 0 -1px var(--line);button{padding:.45em 0;border-bottom:2px solid transparent;color:var(--muted);letter-spacing:inherit;text-transform:inherit}button:hover,[aria-selected=true]{color:var(--text)}[aria-selected=true]{border-color:var(--accent)}&.main{margin-bottom:.4em;column-gap:clamp(1.1em,2.6cqi,2em);font-size:.92em;font-weight:600}.count{margin-left:.15em;padding:0 .45em;border-radius:var(--corner);background:var(--text);color:var(--ground);font:700 .9em var(--mono)}}.items{button{display:grid;grid-template-columns:minmax(0,1fr);gap:.15em;width:100%;padding:.55em .75em;border-left:2px solid var(--line);outline-offset:-2px;&:hover{background:var(--faint)}}li+li{margin-top:2px}.heading{padding:.9em 0 .3em;color:var(--muted);font-size:.9em;font-weight:600;&:first-child{padding-top:0}}}.split{display:grid;grid-template-columns:minmax(0,1fr);align-items:start;gap:1.5em;.detail{outline:none}@container (width < 760px){&.opened>:first-child,&:not(.opened)>.detail{display:none}}@container (width >= 760px){grid-template-columns:minmax(0,2fr) minmax(0,3fr);&.broad{grid-template-columns:minmax(0,3fr) minmax(0,2fr)}&:not(:has(>.detail)){grid-template-columns:minmax(0,1fr)}>.detail{position:sticky;top:0;max-height:calc(100vh - 7em);overflow:auto;padding:2px}>.detail>.back{display:none}.items [aria-current=true]{border-color:var(--accent);background:var(--wash)}}}.rows{max-height:28em;table{width:100%;border-collapse:collapse;overflow-wrap:break-word;font-size:.95em}th,td{max-width:28em;padding:.35em .7em;text-align:start;vertical-align:top}th{position:sticky;top:0;background:color-mix(in srgb,var(--text) 5%,var(--ground));font-weight:600;white-space:nowrap;&[aria-sort=ascending]:after{content:\" ↑\"}&[aria-sort=descending]:after{content:\" ↓\"}}td{border-top:1px solid var(--line)}.figure{text-align:end;font-variant-numeric:tabular-nums;white-space:nowrap}}.loading{padding:1.5em;color:var(--muted);text-align:center}.empty{display:grid;justify-items:center;gap:.6em;padding:2.2em 1em;border:1px dashed var(--line);border-radius:var(--corner);text-align:center;p{max-width:36em;color:var(--muted)}.code{max-width:100%;text-align:start}}.notice{display:flex;flex-wrap:wrap;align-items:center;gap:.4em .6em;padding:.5em .8em;border-left:3px solid var(--tone);border-radius:var(--corner);&:not(.added,.removed){background:color-mix(in srgb,var(--tone) 11%,var(--ground))}>:first-child{flex:1 1 11em}}.notices{position:sticky;bottom:.5em;z-index:2;.notice{max-width:46em;max-height:40vh;overflow:auto;margin:1em auto 0;box-shadow:0 0 0 1px var(--line),0 4px 18px #0004}}dialog{width:min(46em,100vw - 1.5em);max-width:none;margin:auto;padding:1.2em;border:1px solid var(--edge);border-radius:var(--corner);background:var(--ground);color:inherit;&::backdrop{background:#0008}}}.hermes-suite{.added{--tone: var(--good);background:#22b45522}.removed{--tone: var(--bad);background:#ff3c3c22}.diff{max-height:32em;font:.88em / 1.55 var(--mono);white-space:pre-wrap;tab-size:4;.line{display:grid;grid-template-columns:3.2em 1.4em 1fr;padding-right:.5em}.at,.sign{color:var(--muted);text-align:center;user-select:none}.at{text-align:right}.whole,.side{padding:.25em .7em}.whole{grid-column:1 / -1}.file,.side{background:var(--faint);border-bottom:1px solid var(--line);font-weight:600}.gap,.note{color:var(--muted)}&.sides{display:grid;grid-template-columns:1fr 1fr;column-gap:2px}@container (width < 480px){.line{grid-template-columns:1.4em 1fr}.at{display:none}}}.preview{display:grid;grid-template-columns:minmax(0,1fr);gap:.6em;p{min-height:.7em;white-space:pre-wrap}.quoted{padding:0 .3em;font:.88em / 1.65 var(--mono)}}}.hermes-suite{--dark: clamp(0, (l - .62) * 100, 1);--readable: calc(.45 + .36 * var(--dark));--good: oklch(from var(--ink) var(--readable) .12 155);--warn: oklch(from var(--ink) var(--readable) .115 72);--bad: oklch(from var(--ink) var(--readable) calc(.17 - .06 * var(--dark)) 25);--busy: oklch(from var(--ink) var(--readable) calc(.17 - .08 * var(--dark)) 250);--faint: color-mix(in srgb, var(--text) 4%, transparent);--wash: color-mix(in srgb, var(--accent) 10%, transparent);--muted: color-mix(in srgb, var(--text) 76%, transparent);--edge: color-mix(in srgb, var(--text) 38%, transparent);color:var(--text);&.in-dashboard{--ink: var(--color-card-foreground);--text: oklch( from var(--ink) calc(.3 + (l - .3) * var(--dark)) calc(c * (.45 + .55 * var(--dark))) h );--accent: var(--color-primary);--ground: var(--background-base);--line: color-mix(in srgb, var(--accent) 20%, transparent);--corner: 0;--mono: var(--theme-font-mono);font-family:var(--theme-font-sans);font-size:.9rem;h2,.tabs.main{font-family:var(--font-rules-expanded);font-weight:700;text-transform:uppercase;letter-spacing:.04em}h2{color:var(--accent)}.button{font-family:var(--mono);font-size:.84em;font-weight:700;letter-spacing:.06em;text-transform:uppercase}.button.primary{background:var(--accent);border-color:var(--accent)}}&.in-desktop{--ink: var(--ui-text-primary);--text: var(--ink);--accent: var(--ui-accent);--ground: oklch(from var(--ink) calc(.99 - .77 * var(--dark)) 0 0 / 1);--line: var(--ui-stroke-secondary);--corner: 6px;--mono: ui-monospace, \"SF Mono\", Menlo, Consolas, monospace;&.app{height:100%;overflow:auto;padding:10px 12px;font-size:13px}}&.app{box-sizing:border-box;container-type:inline-size;width:100%;line-height:1.5;letter-spacing:normal;text-transform:none;overflow-wrap:anywhere;user-select:text}&.status-item button{display:flex;gap:.7em;padding:0 .5em;color:var(--ui-text-secondary);white-space:nowrap;.waiting{color:var(--warn)}}:where(*){box-sizing:border-box;scrollbar-width:thin;scrollbar-color:var(--edge) transparent}:where(h2,h3,h4,p,ul,ol,dl,dd,pre,figure,blockquote,fieldset){margin:0;padding:0;border:0;list-style:none}:where(h2,h3,h4){font-size:1em;font-weight:600}:where(button,input,select,textarea){color:inherit;font:inherit;background:none;border:0;padding:0}:where(button,summary){cursor:pointer;text-align:start}:where(code,pre){padding:0;background:none;color:inherit;font:.9em / 1.5 var(--mono)}:focus-visible{outline:2px solid var(--accent);outline-offset:1px}}" }),
    /* @__PURE__ */ jsx20(Connection.Provider, { value: connection, children: /* @__PURE__ */ jsx20(Boundary, { children }) })
  ] });
}

// src/shell/status.ts
var useStatus = () => useCommand("status", { brief: !0 });

// src/shell/App.tsx
import { jsx as jsx21, jsxs as jsxs20 } from "react/jsx-runtime";
var LAST_VIEW = "hermes-suite.view";
function App({ client, host: host2, only }) {
  return /* @__PURE__ */ jsx21(Frame, { client, className: `app in-${host2}`, children: /* @__PURE__ */ jsx21(Actions, { children: /* @__PURE__ */ jsx21(Views, { only }) }) });
}
function Views({ only }) {
  let status = useStatus(), [name, setName] = useState10(only ?? sessionStorage.getItem(LAST_VIEW)), view = VIEWS.find((view2) => view2.name === name) ?? VIEWS[0], feature = status.data?.features.find((feature2) => feature2.name === view.name);
  function open2(name2) {
    sessionStorage.setItem(LAST_VIEW, name2), setName(name2);
  }
  let ready = status.data || status.error, body = /* @__PURE__ */ jsxs20(Boundary, { children: [
    status.error && /* @__PURE__ */ jsx21(Failure, { message: status.error, retry: status.reload }),
    ready ? feature?.on === !1 ? /* @__PURE__ */ jsx21(Off, { view, feature }) : /* @__PURE__ */ jsx21(view.Body, {}) : /* @__PURE__ */ jsx21(Loading, {})
  ] }, view.name);
  if (only) return /* @__PURE__ */ jsx21("div", { className: "stack", children: body });
  let tabs = VIEWS.map(({ name: name2, title }) => ({
    name: name2,
    title,
    count: name2 === "home" ? status.data?.inbox : 0
  }));
  return /* @__PURE__ */ jsx21(Navigation.Provider, { value: open2, children: /* @__PURE__ */ jsx21(Tabs, { main: !0, label: "Suite", tabs, current: view.name, onSelect: open2, children: body }) });
}
function Off({ view, feature }) {
  let act = useAct();
  return /* @__PURE__ */ jsxs20(Empty, { title: `${view.title} is off`, children: [
    /* @__PURE__ */ jsx21("p", { children: feature.summary }),
    /* @__PURE__ */ jsx21(Button, { primary: !0, onClick: () => act("on", { feature: feature.name }), children: "Turn on" })
  ] });
}

// src/shell/StatusItem.tsx
import { Fragment as Fragment13, jsx as jsx22, jsxs as jsxs21 } from "react/jsx-runtime";
function StatusItem({ client, onOpen }) {
  return /* @__PURE__ */ jsx22(Frame, { client, className: "in-desktop status-item", children: /* @__PURE__ */ jsxs21("button", { type: "button", title: "Open Suite", onClick: onOpen, children: [
    "Suite",
    /* @__PURE__ */ jsx22(Glances, {})
  ] }) });
}
function Glances() {
  let { data, error } = useStatus();
  if (!data || error) return null;
  let isOn = (name) => data.features.some((f) => f.name === name && f.on);
  return /* @__PURE__ */ jsxs21(Fragment13, { children: [
    data.inbox > 0 && /* @__PURE__ */ jsxs21("span", { className: "waiting", children: [
      data.inbox,
      " waiting"
    ] }),
    VIEWS.map(({ name, Glance }) => Glance && isOn(name) && /* @__PURE__ */ jsx22(Glance, {}, name))
  ] });
}

// src/hosts/desktop.tsx
import { jsx as jsx23 } from "react/jsx-runtime";
var PATH = "/suite", LONGEST_COMMAND = 6e5, open = () => host.navigate(PATH);
function Pane({ connect, only }) {
  let profile = useValue(host.state.profile);
  return /* @__PURE__ */ jsx23(App, { client: connect(profile), host: "desktop", only }, profile);
}
function Status({ connect }) {
  let profile = useValue(host.state.profile);
  return /* @__PURE__ */ jsx23(StatusItem, { client: connect(profile), onOpen: open }, profile);
}
function connector(ctx) {
  let clients = /* @__PURE__ */ Object.create(null);
  return (profile) => (clients[profile] ??= new Client(
    (path, body) => ctx.rest(path, body && { method: "POST", body, timeoutMs: LONGEST_COMMAND })
  ), clients[profile]);
}
function register(ctx) {
  let connect = connector(ctx), data = { placement: "right", width: "420px" };
  ctx.register({
    id: "suite",
    area: PANES_AREA,
    title: "Suite",
    data,
    render: () => /* @__PURE__ */ jsx23(Pane, { connect })
  }), ctx.register({
    id: "plan",
    area: PANES_AREA,
    title: "Plan",
    data,
    render: () => /* @__PURE__ */ jsx23(Pane, { connect, only: "canvas" })
  }), ctx.register({
    id: "page",
    area: ROUTES_AREA,
    data: { path: PATH },
    render: () => /* @__PURE__ */ jsx23(Pane, { connect })
  }), ctx.register({
    id: "link",
    area: SIDEBAR_NAV_AREA,
    data: { path: PATH, label: "Suite", codicon: "shield" }
  }), ctx.register({
    id: "status",
    area: STATUSBAR_AREAS.right,
    render: () => /* @__PURE__ */ jsx23(Status, { connect })
  }), ctx.register({
    id: "open",
    area: PALETTE_AREA,
    data: { id: "hermes-suite.open", label: "Open Suite", keywords: ["inbox", "plan"], run: open }
  });
}
var desktop_default = { id: "hermes-suite", name: "Suite", register };
export {
  desktop_default as default
};
