// The page's state, and the event handlers that update it.

import { Controls } from "./controls.js";
import { getElement } from "./dom.js";
import { onFiles } from "./drop.js";
import { Cancelled, Engine } from "./engine.js";
import { formatLink, parseLink } from "./link.js";
import { Player } from "./player.js";
import type { Calls, Fields, Files, Options } from "./protocol.js";
import {
  downloadFile,
  showBusy,
  showError,
  showLines,
  showProgress,
  showRecipes,
} from "./results.js";

interface State extends Fields {
  files: Files;
}

const form = getElement("export", HTMLFormElement);
const format = form.elements.namedItem("format") as RadioNodeList;
const shape = getElement("shape", HTMLInputElement);
const maxSize = getElement("max-size", HTMLInputElement);
const download = getElement("download", HTMLButtonElement);
const examples = [...getElement("examples", HTMLElement).querySelectorAll("a")];
const lightSchemeQuery = matchMedia("(prefers-color-scheme: light)");

const engine = new Engine();
const player = new Player(engine);
const { value: catalog } = await engine.request("catalog", {}).catch((error) => {
  showBusy("");
  showError(error.message);
  throw error;
});
const controls = new Controls(catalog, setOption);
const fileOptions = catalog.options
  .filter((option) => option.placeholder === "FILE")
  .map((option) => option.name);

let state: State = { ...parseLink(""), files: new Map() };
/** The last state that opened without an error, and its result. */
let displayed: ({ state: State } & Calls["open"][1]) | undefined;
/** The options set by an example or a drag. They are removed when a file replaces the shape. */
let transientOptions: string[] = [];
/** The tail of the job queue. Jobs run sequentially. */
let jobQueue = Promise.resolve();

function omitOptions(options: Options, names: string[]): Options {
  return Object.fromEntries(Object.entries(options).filter(([name]) => !names.includes(name)));
}

function reportError(error: unknown) {
  if (!(error instanceof Cancelled)) showError(error instanceof Error ? error.message : `${error}`);
}

function enqueueJob(label: string, job: () => Promise<void>) {
  jobQueue = jobQueue.then(async () => {
    showBusy(label);
    await job().catch(reportError);
    showBusy("");
  });
  return jobQueue;
}

function updateState(changes: Partial<State>) {
  const requested = { ...state, ...changes };
  state = requested;
  showFields();
  // Of many changes that come while the engine is busy, only the last is opened.
  return enqueueJob("Loading", async () =>
    state === requested ? openScene(requested) : undefined,
  );
}

function showFields() {
  if (shape.value !== state.shape) shape.value = state.shape;
  if (maxSize.value !== state.maxSize) maxSize.value = state.maxSize;
  format.value = state.format;
  maxSize.disabled = !["gif", "png", "svg"].includes(state.format);
  download.textContent = `Download ${state.format.toUpperCase()}`;
  controls.update(state.options, displayed?.clip.values ?? {});
}

async function openScene(requested: State) {
  const { files, ...fields } = requested;
  if (!fields.shape.trim()) return;
  await engine.sendFiles(files);
  const { value } = await engine.request("open", { fields, isLight: lightSchemeQuery.matches });
  const { clip, recipes, alt, isFile } = value;
  displayed = { state: requested, ...value };
  player.play(clip);

  const options = omitOptions(fields.options, fileOptions);
  history.replaceState(
    null,
    "",
    formatLink({ ...fields, options, shape: isFile ? "" : fields.shape }),
  );
  const stage = getElement("stage", HTMLElement);
  stage.style.setProperty("--paper", clip.background);
  stage.classList.toggle("clear", !clip.background);
  getElement("canvas", HTMLElement).ariaLabel = `${alt}, in characters. Arrow keys turn it.`;
  const frames = clip.moves ? `${clip.frames} frames` : "still";
  const facts = [`${clip.grid.join("×")} cells`, `${clip.pixels.join("×")} px`, frames];
  getElement("facts", HTMLElement).textContent = facts.join(" · ");
  showFields();
  showError("");
  showLines("remarks", clip.remarks);
  showLines("saved", []);
  showRecipes(recipes, location.href);
}

function setOption(name: string, value: string, file?: File) {
  // A motion is a whole pose, which these would override.
  const replaced = name === "motion" ? [name, "spin", "rotate"] : [name];
  const options = { ...omitOptions(state.options, replaced), ...(value ? { [name]: value } : {}) };
  transientOptions = transientOptions.filter((other) => other !== name);
  updateState({ options, files: file ? new Map(state.files).set(file.name, file) : state.files });
}

async function loadLink(hash: string) {
  const linked = parseLink(hash);
  const firstExample = parseLink(examples[0]?.hash ?? "");
  const fields = hash.length > 1 ? linked : firstExample;
  const isExample = fields === firstExample || examples.some((example) => example.hash === hash);
  transientOptions = isExample ? Object.keys(fields.options) : [];
  // An option that has no control could not be unset.
  const isKnown = (name: string) => catalog.options.some((option) => option.name === name);
  const unknown = Object.keys(fields.options).filter((name) => !isKnown(name));
  const options = omitOptions(fields.options, [...unknown, ...fileOptions]);
  await updateState({
    ...fields,
    options,
    shape: fields.shape || firstExample.shape,
    files: new Map(),
  });
  const remarks = unknown.map((name) => `The link's option \`${name}\` is unknown, and left out.`);
  if (!fields.shape) remarks.push("The link holds options for a file. Drop the file here.");
  if (remarks.length > 0) showLines("remarks", remarks);
}

async function exportFiles() {
  // Opening it again also reports its error, if there is one.
  if (displayed?.state !== state) await openScene(state);
  if (displayed?.state !== state) throw new Error("type a shape, or drop a file");
  const { value, bytes } = await engine.request("export", {});
  let start = 0;
  for (const { name, length } of value.files) {
    downloadFile(name, bytes.slice(start, start + length));
    start += length;
  }
  const lines = value.files.map(({ name, note }) => `${name}: ${note}`);
  showLines("saved", lines);
  showRecipes(value.recipes, location.href);
}

onFiles((dropped) =>
  enqueueJob("Reading", async () => {
    const files = await dropped;
    const shape = await engine.sendFiles(files);
    if (shape === null) throw new Error("the directory contains no model, logo or scene file");
    updateState({
      shape,
      files,
      options: omitOptions(state.options, [...transientOptions, ...fileOptions]),
    });
    transientOptions = [];
  }),
);

player.onError = reportError;
player.onOrbit = async (turn) => {
  await jobQueue;
  const { value } = await engine.request("keep", { turn });
  transientOptions.push(...Object.keys(value));
  await updateState({ options: { ...state.options, ...value } });
};
engine.onStop = () => {
  player.play();
  // A new state object forces the next worker to open the scene again.
  state = { ...state };
};
engine.onProgress = showProgress;
shape.oninput = () => updateState({ shape: shape.value });
form.oninput = () => updateState({ format: format.value, maxSize: maxSize.value });
form.onsubmit = (event) => {
  event.preventDefault();
  enqueueJob("Recording", exportFiles);
};
getElement("reset", HTMLButtonElement).onclick = () => updateState({ options: {} });
getElement("cancel", HTMLButtonElement).onclick = () => {
  engine.stop();
  updateState(displayed?.state ?? { shape: "" });
};
lightSchemeQuery.onchange = () => updateState({});
window.onhashchange = () => loadLink(location.hash);
getElement("builtins", HTMLElement).append(...catalog.builtins.map((name) => new Option(name)));
loadLink(location.hash);
