/**
 * @typedef {[glyph: string, ink: number, paper: number]} Cell
 * @typedef {[across: number, down: number, bits: number, opacity: number, radius: number]} Figure
 *   The tiles of a braille or block glyph. A dot's radius is in hundredths of its tile.
 * @typedef {object} Clip
 * @property {number} cols
 * @property {number} rows
 * @property {number} frames
 * @property {number} fps
 * @property {number} duration
 * @property {number} loops
 * @property {number} still
 * @property {string[]} palette
 * @property {Cell[]} cells
 * @property {Record<string, Figure | undefined>} figures
 */

/** @param {string} selector */
const find = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));
const text = find("pre");
const button = find("button");
const slider = /** @type {HTMLInputElement} */ (find("input"));
const canvas = /** @type {HTMLCanvasElement} */ (find("canvas"));
const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));

/** @type {Clip} */
const clip = JSON.parse(find("#clip").textContent);
const { cols, rows, frames, fps, duration, loops, still, palette, cells, figures } = clip;
const numbers = await unpack(find("#frames").textContent);

let shown = 0;
/** Seconds played, over all loops. */
let time = 0;
/** The pending animation frame, or 0 while paused. */
let request = 0;

/** The number of each cell of each frame. @param {string} base64 */
async function unpack(base64) {
  const packed = new Blob([Uint8Array.from(atob(base64), (c) => c.charCodeAt(0))]);
  const stream = packed.stream().pipeThrough(new DecompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  if (cells.length <= 128) return bytes;
  const numbers = new Uint32Array(frames * rows * cols);
  for (let from = 0, to = 0, shift = 0; from < bytes.length; from++) {
    numbers[to] |= (bytes[from] & 127) << shift;
    shift = bytes[from] & 128 ? shift + 7 : 0;
    if (!shift) to++;
  }
  return numbers;
}

/**
 * Draws tiles on whole pixels, so that neighbours meet with no seam.
 * @param {Figure} figure @param {number} color @param {number} col @param {number} row
 */
function draw([across, down, bits, opacity, radius], color, col, row) {
  const [width, height] = [canvas.width / cols / across, canvas.height / rows / down];
  pen.fillStyle = palette[color];
  pen.globalAlpha = opacity / 255;
  pen.beginPath();
  for (let i = 0; bits >> i; i++) {
    if (!((bits >> i) & 1)) continue;
    const x = (col * across + (i % across)) * width;
    const y = (row * down + Math.floor(i / across)) * height;
    if (radius) {
      pen.moveTo(x + width / 2, y + height / 2);
      pen.arc(x + width / 2, y + height / 2, (width * radius) / 100, 0, 2 * Math.PI);
    } else {
      const [left, top, right, bottom] = [x, y, x + width, y + height].map(Math.round);
      pen.rect(left, top, right - left, bottom - top);
    }
  }
  pen.fill();
}

/** Figures are drawn on the canvas, under invisible text. @param {number} index */
function show(index) {
  shown = index;
  slider.valueAsNumber = index;
  canvas.width = Math.round(text.clientWidth * devicePixelRatio);
  canvas.height = Math.round(text.clientHeight * devicePixelRatio);
  const lines = document.createDocumentFragment();
  for (let row = 0; row < rows; row++) {
    /** @type {{ text: string, width: number, color: string, open: boolean }[]} */
    const runs = [];
    for (let col = 0; col < cols; col++) {
      const [glyph, ink, paper] = cells[numbers[(index * rows + row) * cols + col]];
      const figure = figures[glyph];
      if (paper) draw([1, 1, 1, 255, 0], paper, col, row);
      if (figure?.[2]) draw(figure, ink, col, row);
      const color = figure ? "transparent" : palette[ink];
      // Beyond ASCII a glyph may come from a font of another width, so it ends its run.
      const open = !!figure || glyph < "\x7f";
      const run = runs.at(-1);
      if (run?.open && run.color === color) {
        Object.assign(run, { text: run.text + glyph, width: run.width + 1, open });
      } else {
        runs.push({ text: glyph, width: 1, color, open });
      }
    }
    for (const run of runs) {
      const span = lines.appendChild(document.createElement("span"));
      span.textContent = run.text;
      span.style.color = run.color;
      span.style.width = `${(100 * run.width) / cols}%`;
    }
    lines.append("\n");
  }
  text.replaceChildren(lines);
}

const hasEnded = () => loops > 0 && time >= loops * duration;

function pause() {
  cancelAnimationFrame(request);
  request = 0;
  button.textContent = "Play";
}

function play() {
  if (hasEnded()) time = 0;
  /** @type {number | undefined} */
  let start;
  /** @param {number} now */
  const tick = (now) => {
    start ??= now / 1000 - time;
    time = now / 1000 - start;
    const due = hasEnded() ? frames : Math.floor((time % duration) * fps + 1e-6);
    const index = Math.min(due, frames - 1);
    if (index !== shown) show(index);
    if (hasEnded()) pause();
    else request = requestAnimationFrame(tick);
  };
  request = requestAnimationFrame(tick);
  button.textContent = "Pause";
}

button.addEventListener("click", () => (request ? pause() : play()));
slider.addEventListener("input", () => {
  pause();
  time = slider.valueAsNumber / fps;
  show(slider.valueAsNumber);
});
// The next frame would take the selection with it.
text.addEventListener("mousedown", pause);
addEventListener("resize", () => show(shown));

slider.max = String(frames - 1);
find("nav").hidden = frames === 1;
const rests = frames === 1 || matchMedia("(prefers-reduced-motion: reduce)").matches;
show(rests ? still : 0);
if (rests) pause();
else play();
