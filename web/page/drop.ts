// Files and directories that are dropped on the page, pasted or chosen.

import { getElement } from "./dom.js";
import type { Files } from "./protocol.js";

type PathAndFile = [path: string, file: File];

export function onFiles(handleFiles: (files: Promise<Files>) => void) {
  const picker = getElement("picker", HTMLInputElement);
  const pairWithNames = (files: FileList) =>
    [...files].map((file): PathAndFile => [file.name, file]);
  const handleFileList = (files?: FileList | null) => {
    if (files?.length) handleFiles(Promise.resolve(new Map(pairWithNames(files))));
  };
  getElement("choose", HTMLButtonElement).onclick = () => picker.click();
  picker.onchange = () => {
    handleFileList(picker.files);
    picker.value = "";
  };
  document.onpaste = (event) => handleFileList(event.clipboardData?.files);

  const setDropHighlight = (isOver: boolean) => document.body.classList.toggle("dropping", isOver);
  document.ondragover = (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    setDropHighlight(true);
  };
  document.ondragleave = (event) => setDropHighlight(event.relatedTarget !== null);
  document.ondrop = (event) => {
    setDropHighlight(false);
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    const entries = [...event.dataTransfer.items].flatMap((item) => item.webkitGetAsEntry() ?? []);
    if (!entries.some((entry) => entry.isDirectory))
      return handleFileList(event.dataTransfer.files);
    handleFiles(collectFiles(entries).then((collected) => new Map(collected)));
  };
}

async function collectFiles(entries: FileSystemEntry[]): Promise<PathAndFile[]> {
  const collected: PathAndFile[] = [];
  for (const entry of entries.filter((candidate) => !candidate.name.startsWith("."))) {
    if (entry.isFile) {
      const file = await new Promise<File>((...callbacks) =>
        (entry as FileSystemFileEntry).file(...callbacks),
      );
      collected.push([entry.fullPath.slice(1), file]);
      continue;
    }
    // `readEntries` returns a directory in batches.
    const reader = (entry as FileSystemDirectoryEntry).createReader();
    const readBatch = () =>
      new Promise<FileSystemEntry[]>((...callbacks) => reader.readEntries(...callbacks));
    for (let batch = await readBatch(); batch.length > 0; batch = await readBatch()) {
      collected.push(...(await collectFiles(batch)));
    }
  }
  return collected;
}
