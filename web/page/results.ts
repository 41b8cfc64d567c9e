// The page's output: messages, progress, text to copy, and downloads.

import { createElement, getElement } from "./dom.js";
import type { Recipes } from "./protocol.js";

const recipe = getElement("recipe", HTMLElement);
const kinds = getElement("recipe-kinds", HTMLFieldSetElement);
const copyButton = getElement("copy", HTMLButtonElement);
let texts: Record<string, string> = {};

export function showRecipes(recipes: Recipes, link: string) {
  texts = { ...recipes, link };
  showRecipe();
}

function showRecipe() {
  const text = texts[kinds.querySelector<HTMLInputElement>(":checked")?.value ?? ""];
  recipe.textContent = text?.trimEnd() || "A README shows a GIF, an SVG or a PNG.";
  copyButton.textContent = "Copy";
  copyButton.disabled = !text;
}

kinds.onchange = showRecipe;
copyButton.onclick = async () => {
  try {
    await navigator.clipboard.writeText(recipe.textContent);
    copyButton.textContent = "Copied";
  } catch {
    // The clipboard API needs a secure context.
    getSelection()?.selectAllChildren(recipe);
    copyButton.textContent = "Selected";
  }
};

export function showError(message: string) {
  getElement("error", HTMLElement).textContent = message && `error: ${message}`;
}

export function showLines(id: "remarks" | "saved", lines: string[]) {
  getElement(id, HTMLElement).replaceChildren(...lines.map((line) => createElement("p", {}, line)));
}

/** Without `fraction`, the bar is indeterminate. */
export function showProgress(fraction?: number) {
  const bar = getElement("progress", HTMLProgressElement);
  if (fraction === undefined) bar.removeAttribute("value");
  else bar.value = fraction;
}

export function showBusy(label: string) {
  getElement("busy", HTMLElement).hidden = !label;
  getElement("doing", HTMLElement).textContent = label;
  showProgress();
}

export function downloadFile(name: string, bytes: ArrayBuffer) {
  // The opaque media type keeps an SVG or HTML file from opening in this site's origin.
  const href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
  createElement("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
