// Runs the module off the main thread, one request at a time.

import type { Reply, Request } from "./protocol.js";

/** The exports of `src/lib.rs`. */
interface Module {
  memory: WebAssembly.Memory;
  resize(buffer: number, length: number): number;
  length(buffer: number): number;
  call(): void;
}

const TEXT_BUFFER = 0;
const BYTES_BUFFER = 1;

function postReply(message: Reply, transfer: Transferable[] = []) {
  postMessage(message, { transfer });
}

async function loadModule(): Promise<Module> {
  const response = await fetch("ascii3d.wasm");
  const page = { progress: (progress: number) => postReply({ progress }) };
  const { instance } = await WebAssembly.instantiate(await response.arrayBuffer(), { page });
  return instance.exports as unknown as Module;
}

/** A view is valid only until the next call, which may move the memory. */
function getBufferView(module: Module, buffer: number, length = module.length(buffer) >>> 0) {
  const address = module.resize(buffer, length) >>> 0;
  return new Uint8Array(module.memory.buffer, address, length);
}

async function handleRequest(module: Module, request: Request) {
  const files = request.kind === "files" ? [...request.files] : [];
  const bytes = await new Blob(files.map(([, file]) => file)).arrayBuffer();
  const lengths = files.map(([path, file]) => [path, file.size]);
  const text = new TextEncoder().encode(JSON.stringify({ ...request, files: lengths }));
  getBufferView(module, TEXT_BUFFER, text.length).set(text);
  getBufferView(module, BYTES_BUFFER, bytes.byteLength).set(new Uint8Array(bytes));
  module.call();
  const { buffer } = getBufferView(module, BYTES_BUFFER).slice();
  postReply(
    { ...JSON.parse(new TextDecoder().decode(getBufferView(module, TEXT_BUFFER))), bytes: buffer },
    [buffer],
  );
}

const modulePromise = loadModule();
let queue = Promise.resolve();
self.onmessage = ({ data }: MessageEvent<Request>) => {
  queue = queue
    .then(async () => handleRequest(await modulePromise, data))
    .catch((error) => postReply({ crash: String(error) }));
};
