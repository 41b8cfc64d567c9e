// The canvas: it plays the open scene, and orbits the camera on a drag or an arrow key.

import { getElement } from "./dom.js";
import type { Engine } from "./engine.js";
import type { Clip, OrbitOffset } from "./protocol.js";

/** Seconds for which a clip that plays once pauses, before it starts again. */
const REPLAY_DELAY_SECONDS = 1.5;
const KEY_OFFSETS: Record<string, OrbitOffset> = {
  ArrowLeft: [5, 0],
  ArrowRight: [-5, 0],
  ArrowUp: [0, -5],
  ArrowDown: [0, 5],
};

export class Player {
  /** Called when a drag or a key is released. The offset applies until the promise settles. */
  onOrbit = async (_turn: OrbitOffset) => {};
  onError = (_error: unknown) => {};
  #canvas = getElement("canvas", HTMLCanvasElement);
  #button = getElement("pause", HTMLButtonElement);
  #engine: Engine;
  #clip?: Clip;
  #orbitOffset: OrbitOffset = [0, 0];
  #seconds = 0;
  #lastTickTime = 0;
  #isPaused = false;
  #needsRedraw = false;
  #isDrawing = false;
  #isCommitting = false;

  constructor(engine: Engine) {
    this.#engine = engine;
    this.#setPaused(matchMedia("(prefers-reduced-motion: reduce)").matches);
    this.#button.onclick = () => this.#setPaused(!this.#isPaused);
    this.#addListeners(this.#canvas);
    requestAnimationFrame(this.#tick);
  }

  /** Plays the scene that the engine has open, or with no clip keeps the last frame. */
  play(clip?: Clip) {
    if (clip?.once && !this.#clip?.once) this.#seconds = this.#isPaused ? clip.seconds : 0;
    if (this.#isCommitting) this.#orbitOffset = [0, 0];
    this.#clip = clip;
    this.#needsRedraw = true;
  }

  #setPaused(isPaused: boolean) {
    this.#isPaused = isPaused;
    this.#button.textContent = isPaused ? "Play" : "Pause";
  }

  #addListeners(canvas: HTMLCanvasElement) {
    let lastEvent: PointerEvent;
    canvas.onpointerdown = (event) => {
      if (!event.isPrimary || event.button !== 0) return;
      canvas.setPointerCapture(event.pointerId);
      lastEvent = event;
    };
    canvas.onpointermove = (event) => {
      if (!canvas.hasPointerCapture(event.pointerId)) return;
      const degrees = 180 / Math.min(canvas.clientWidth, canvas.clientHeight);
      this.#addOrbitOffset([(lastEvent.x - event.x) * degrees, (event.y - lastEvent.y) * degrees]);
      lastEvent = event;
    };
    canvas.onkeydown = (event) => {
      const turn = KEY_OFFSETS[event.key];
      if (turn) this.#addOrbitOffset(turn);
      else if (event.key === " ") this.#setPaused(!this.#isPaused);
      else return;
      event.preventDefault();
    };
    canvas.onpointerup = canvas.onpointercancel = canvas.onkeyup = () => this.#commitOrbit();
  }

  #addOrbitOffset([azimuth, elevation]: OrbitOffset) {
    if (!this.#clip || this.#isCommitting) return;
    this.#orbitOffset = [this.#orbitOffset[0] + azimuth, this.#orbitOffset[1] + elevation];
    this.#needsRedraw = true;
  }

  async #commitOrbit() {
    if (this.#isCommitting || this.#orbitOffset.every((degrees) => degrees === 0)) return;
    this.#isCommitting = true;
    await this.onOrbit(this.#orbitOffset).catch(this.onError);
    this.#isCommitting = false;
    this.#orbitOffset = [0, 0];
  }

  #tick = (now: number) => {
    requestAnimationFrame(this.#tick);
    if (this.#clip?.moves && !this.#isPaused) {
      this.#seconds += (now - this.#lastTickTime) / 1000;
      this.#needsRedraw = true;
    }
    this.#lastTickTime = now;
    if (!this.#clip || !this.#needsRedraw || this.#isDrawing || this.#isCommitting) return;
    this.#needsRedraw = false;
    this.#isDrawing = true;
    this.#draw(this.#clip)
      .catch((error) => {
        this.#clip = undefined;
        this.onError(error);
      })
      .finally(() => {
        this.#isDrawing = false;
      });
  };

  async #draw({ seconds, once }: Clip) {
    this.#seconds %= seconds + (once ? REPLAY_DELAY_SECONDS : 0);
    const fraction = Math.min(this.#seconds / seconds, 1);
    const { value, bytes } = await this.#engine.request("draw", {
      loopFraction: fraction,
      turn: this.#orbitOffset,
    });
    const [width, height] = value;
    const canvas = this.#canvas;
    if (canvas.width !== width || canvas.height !== height)
      Object.assign(canvas, { width, height });
    const image = new ImageData(new Uint8ClampedArray(bytes), width, height);
    canvas.getContext("2d")?.putImageData(image, 0, 0);
  }
}
