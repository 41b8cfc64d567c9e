// A control for each option that the library declares.

import { createElement, getElement } from "./dom.js";
import type { Catalog, OptionDescriptor, Options } from "./protocol.js";

/** The options that are always visible. The others are in a collapsible section for each group. */
const MAIN_OPTIONS = ["motion", "glyphs", "paint", "theme", "size", "caption"];
const BOTH_THEMES = "github-dark,github-light";

interface Control {
  element: HTMLElement;
  /** `effectiveValue` is the value in effect, even if `userValue` is empty. */
  update(userValue: string, effectiveValue: string): void;
}

/** An empty value restores the shape's default. */
type ChangeHandler = (value: string, file?: File) => void;

export class Controls {
  #controls = new Map<string, Control>();

  constructor(catalog: Catalog, onChange: (name: string, value: string, file?: File) => void) {
    const sections = new Map<string, HTMLElement>();
    for (const option of catalog.options) {
      const control = createControl(option, catalog, (...change) =>
        onChange(option.name, ...change),
      );
      this.#controls.set(option.name, control);
      if (MAIN_OPTIONS.includes(option.name)) continue;
      const section =
        sections.get(option.group) ??
        createElement("details", {}, createElement("summary", {}, option.group));
      sections.set(option.group, section);
      section.append(control.element);
      control.element.append(createElement("small", {}, option.help));
    }
    const main = MAIN_OPTIONS.flatMap((name) => this.#controls.get(name)?.element ?? []);
    getElement("main-options", HTMLElement).append(...main);
    getElement("more-options", HTMLElement).append(...sections.values());
  }

  update(userOptions: Options, effectiveOptions: Options) {
    for (const [name, { update }] of this.#controls)
      update(userOptions[name] ?? "", effectiveOptions[name] ?? "");
  }
}

function createControl(option: OptionDescriptor, catalog: Catalog, change: ChangeHandler): Control {
  const { name, choices } = option;
  if (name === "motion" || name === "glyphs") return createRadioGroup(option, choices, change);
  if (name === "paint") return createSwatches(option, catalog, change);
  if (name === "theme") return createSelect(option, [...choices, BOTH_THEMES], change);
  if (option.isSwitch) return createCheckbox(option, change);
  if (option.placeholder === "FILE") return createFileInput(option, change);
  if (choices.length > 0) return createSelect(option, choices, change);
  if (name === "size") return createTextInput(option, ["auto", "40", "60", "80", "120"], change);
  return createTextInput(option, name === "ramp" ? catalog.ramps : [], change);
}

function formatTitle({ name }: OptionDescriptor) {
  return name.charAt(0).toUpperCase() + name.slice(1).replaceAll("-", " ");
}

function wrapWithLabel(option: OptionDescriptor, input: HTMLElement) {
  input.id = `option-${option.name}`;
  input.title = option.help;
  const label = createElement("label", { htmlFor: input.id }, formatTitle(option));
  return createElement("div", { className: "field" }, label, input);
}

function createRadioGroup(option: OptionDescriptor, choices: string[], change: ChangeHandler) {
  const radios = ["", ...choices].map((value) =>
    createElement("input", {
      type: "radio",
      name: option.name,
      value,
      onchange: () => change(value),
    }),
  );
  const labels = radios.map((radio) =>
    createElement("label", {}, radio, createElement("span", {}, radio.value || "auto")),
  );
  const legend = createElement("legend", { title: option.help }, formatTitle(option));
  const element = createElement("fieldset", { className: "chips" }, legend, ...labels);
  const update = (userValue: string) => {
    for (const radio of radios) radio.checked = radio.value === userValue;
  };
  return { element, labels, update };
}

function createSwatches(
  option: OptionDescriptor,
  { paints }: Catalog,
  change: ChangeHandler,
): Control {
  const names = paints.map((paint) => paint.name);
  const { element, labels, update } = createRadioGroup(option, names, change);
  for (const [index, { name, stops }] of paints.entries()) {
    const label = labels[index + 1];
    if (!label) continue;
    Object.assign(label, { className: "swatch", title: name });
    label.style.background = `linear-gradient(135deg, ${stops.join()})`;
  }
  const colorInput = createElement("input", {
    type: "color",
    value: "#ff8800",
    ariaLabel: "A colour of your own",
  });
  colorInput.oninput = () => change(colorInput.value);
  element.append(colorInput);
  return { element, update };
}

function createSelect(option: OptionDescriptor, choices: string[], change: ChangeHandler): Control {
  const auto = new Option("auto", "");
  const formatChoice = (value: string) =>
    value === BOTH_THEMES ? "GitHub, dark and light" : value;
  const select = createElement(
    "select",
    {},
    auto,
    ...choices.map((choice) => new Option(formatChoice(choice), choice)),
  );
  select.onchange = () => change(select.value);
  const update = (userValue: string, effectiveValue: string) => {
    auto.text = userValue || !effectiveValue ? "auto" : `auto (${effectiveValue})`;
    // A link may have a value that is not in the list, such as another list of themes.
    if (![...select.options].some((entry) => entry.value === userValue))
      select.add(new Option(userValue, userValue));
    select.value = userValue;
  };
  return { element: wrapWithLabel(option, select), update };
}

function createCheckbox(option: OptionDescriptor, change: ChangeHandler): Control {
  const checkbox = createElement("input", { type: "checkbox" });
  let hasUserValue = false;
  checkbox.onchange = () => change(hasUserValue ? "" : String(checkbox.checked));
  const update = (userValue: string, effectiveValue: string) => {
    hasUserValue = userValue !== "";
    checkbox.checked = (userValue || effectiveValue) === "true";
  };
  return { element: wrapWithLabel(option, checkbox), update };
}

function createFileInput(option: OptionDescriptor, change: ChangeHandler): Control {
  const input = createElement("input", { type: "file" });
  input.onchange = () => change(input.files?.[0]?.name ?? "", input.files?.[0]);
  const update = (userValue: string) => {
    if (!userValue) input.value = "";
  };
  return { element: wrapWithLabel(option, input), update };
}

function createTextInput(
  option: OptionDescriptor,
  suggestions: string[],
  change: ChangeHandler,
): Control {
  const input = createElement("input", { type: "text", spellcheck: false, autocapitalize: "off" });
  input.oninput = () => change(input.value);
  const element = wrapWithLabel(option, input);
  if (suggestions.length > 0) {
    const id = `offers-${option.name}`;
    element.append(
      createElement("datalist", { id }, ...suggestions.map((suggestion) => new Option(suggestion))),
    );
    input.setAttribute("list", id);
  }
  const update = (userValue: string, effectiveValue: string) => {
    if (input.value !== userValue) input.value = userValue;
    input.placeholder = effectiveValue || option.placeholder.toLowerCase();
  };
  return { element, update };
}
