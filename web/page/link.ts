// Encodes the form fields as a URL fragment, which a browser does not send to the server.

import type { Fields } from "./protocol.js";

export function parseLink(hash: string): Fields {
  const pairs = Object.fromEntries(new URLSearchParams(hash.slice(1)));
  const { shape = "", format = "gif", "max-size": maxSize = "", ...options } = pairs;
  return { shape, options, format, maxSize };
}

export function formatLink({ shape, options, format, maxSize }: Fields) {
  const pairs = Object.entries({ shape, ...options, format, "max-size": maxSize });
  return `#${new URLSearchParams(pairs.filter(([, value]) => value !== ""))}`;
}
