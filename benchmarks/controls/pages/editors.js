import "quill/dist/quill.snow.css";
import { javascript } from "@codemirror/lang-javascript";
import { EditorView, basicSetup } from "codemirror";
import * as monaco from "monaco-editor";
import Quill from "quill";
import { control, publish } from "./data.js";

const CODE = 'function total(rows) {\n  if (rows) {\n    return sum(rows, "net");\n  }\n}';
const LONG = Array.from({ length: 200 }, (_, at) => `limit${at} = ${at};`).join("\n");
const edit = (old, replacement) => ({ action: "edit_text", old, new: replacement });
const append = (text) => ({ action: "fill", text, append: true });

function inMonaco(box, value, set) {
  box.style.height = "120px";
  const editor = monaco.editor.create(box, { value, language: "java" });
  editor.onDidChangeModelContent(() => set(editor.getValue()));
}

function inCodeMirror(parent, doc, set) {
  const listener = EditorView.updateListener.of(({ state }) => set(state.doc.toString()));
  new EditorView({ parent, doc, extensions: [basicSetup, javascript(), listener, EditorView.theme({ "&": { height: "120px" } })] });
}

function inQuill(box, html, set) {
  box.innerHTML = html;
  const editor = new Quill(box, { theme: "snow" });
  editor.on("text-change", () => set(editor.root.innerHTML));
}

const controls = [
  control("Handler", "old()", CODE, CODE, inMonaco),
  control("Limits", LONG, edit("limit150 = 150", "limit150 = (7)"), LONG.replace("limit150 = 150", "limit150 = (7)"), inMonaco),
  control("Footer", "a();", append("\nif (b) {\n  c();\n}"), "a();\nif (b) {\n  c();\n}", inMonaco),
  control("Filter", "old()", CODE, CODE, inCodeMirror),
  control("Quotas", LONG, edit("limit150 = 150", "limit150 = (7)"), LONG.replace("limit150 = 150", "limit150 = (7)"), inCodeMirror),
  control("Summary", "<p>Old</p>", "First\nSecond", "<p>First</p><p>Second</p>", inQuill),
  control("Notice", "<p>Closed on <strong>Monday</strong> at noon</p>", edit("noon", "ten"), "<p>Closed on <strong>Monday</strong> at ten</p>", inQuill),
  control("Minutes", "<p><em>Agreed</em> by all.</p>", append(" Next: May."), "<p><em>Agreed</em> by all. Next: May.</p>", inQuill),
];
self.MonacoEnvironment = { getWorker: () => new Worker("data:text/javascript,") };
publish(controls);
for (const { label, start, draw } of controls) {
  const section = document.querySelector("main").appendChild(document.createElement("section"));
  section.innerHTML = `<p>${label}</p><div></div>`;
  draw(section.lastChild, start, (value) => (window.state[label] = value));
}
