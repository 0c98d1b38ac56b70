// Files that a person picks or drops. Each comes as `{file, path}`, and the path as a list of names.

import { button, h } from "../dom.js";

const named = (file) => ({ file, path: (file.webkitRelativePath || file.name).split("/") });

export function pickButton(name, attributes, picked) {
  const picker = h("input", { type: "file", hidden: true, ...attributes });
  picker.addEventListener("change", () => {
    const files = [...picker.files].map(named);
    picker.value = "";
    if (files.length) picked(files);
  });
  return [button(name, () => picker.click()), picker];
}

async function walk(entry) {
  const promised = (call) => new Promise(call);
  if (entry.isFile) {
    return {
      file: await promised(entry.file.bind(entry)),
      path: entry.fullPath.split("/").slice(1),
    };
  }
  const [reader, entries] = [entry.createReader(), []];
  for (let more; (more = await promised(reader.readEntries.bind(reader))).length;)
    entries.push(...more);
  return (await Promise.all(entries.map(walk))).flat();
}

export function onDrop(element, dropped) {
  element.addEventListener("dragover", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    element.classList.add("dropping");
  });
  element.addEventListener("dragleave", () => element.classList.remove("dropping"));
  element.addEventListener("drop", async (event) => {
    const items = [...event.dataTransfer.items].filter(({ kind }) => kind === "file");
    if (!items.length) return;
    event.preventDefault();
    element.classList.remove("dropping");
    const read = (item) =>
      item.webkitGetAsEntry()?.isDirectory
        ? walk(item.webkitGetAsEntry())
        : named(item.getAsFile());
    dropped((await Promise.all(items.map(read))).flat());
  });
}
