// A client for the worker, whose requests can be awaited and cancelled.

import type { Calls, Files, Reply } from "./protocol.js";

export class Cancelled extends Error {}

interface PendingRequest {
  resolve(response: { value: never; bytes: ArrayBuffer }): void;
  reject(error: Error): void;
}

export class Engine {
  onProgress = (_fraction: number) => {};
  onStop = () => {};
  #worker?: Worker;
  #pendingRequests: PendingRequest[] = [];
  #sentFiles?: { files: Files; shape: string | null };

  request<K extends keyof Calls>(kind: K, parameters: Calls[K][0]) {
    return new Promise<{ value: Calls[K][1]; bytes: ArrayBuffer }>((resolve, reject) => {
      this.#worker ??= this.#start();
      this.#pendingRequests.push({ resolve, reject });
      this.#worker.postMessage({ kind, ...parameters });
    });
  }

  /** Sends `files` to the worker, unless it has them. Returns the path of the shape's file. */
  async sendFiles(files: Files) {
    if (this.#sentFiles?.files !== files) {
      this.#sentFiles = { files, shape: (await this.request("files", { files })).value };
    }
    return this.#sentFiles.shape;
  }

  /** Terminates the worker, the only way to interrupt it. The next request starts another. */
  stop(reason: Error = new Cancelled()) {
    this.#worker?.terminate();
    this.#worker = this.#sentFiles = undefined;
    for (const call of this.#pendingRequests.splice(0)) call.reject(reason);
    this.onStop();
  }

  #start() {
    const worker = new Worker("worker.js", { type: "module" });
    const reportCrash = (cause: string) =>
      this.stop(new Error(`the page could not finish this, but the command may (${cause})`));
    worker.onerror = () => reportCrash("its worker did not start");
    worker.onmessage = ({ data }: MessageEvent<Reply>) => {
      if (worker !== this.#worker) return;
      if ("progress" in data) this.onProgress(data.progress);
      else if ("crash" in data) reportCrash(data.crash);
      else if ("error" in data) this.#pendingRequests.shift()?.reject(new Error(data.error));
      else
        this.#pendingRequests.shift()?.resolve({ value: data.value as never, bytes: data.bytes });
    };
    return worker;
  }
}
