// Teaching a folder of pictures or sounds, or only testing it.

import { post } from "../api.js";
import { button, h } from "../dom.js";
import { change } from "../notices.js";
import { answerText, bytes, count, percent, quoted } from "../words.js";
import { callout } from "./badge.js";
import { findings, PATIENCE } from "./job.js";

// The aggregator's limit. A browser cannot read a refusal while it is still sending.
const LARGEST = 256 * 2 ** 20;
const ENVELOPE = 500; // bytes that a form adds to a file
const SHOWN = 10;

/** A folder that has no folders in it is one class. */
function formOf(files) {
  const seen = files.filter((file) => !file.webkitRelativePath.includes("/."));
  const size = seen.reduce((sum, file) => sum + file.size + ENVELOPE, 0);
  if (size > LARGEST)
    throw new Error(
      `This folder has ${bytes(size)}, and the console takes ${bytes(LARGEST)}. ` +
        "Use `coview teach --from-folder` or `coview evaluate`.",
    );
  if (!seen.length) throw new Error("This folder has no files.");
  const paths = seen.map((file) => file.webkitRelativePath.split("/"));
  const first = paths.some((parts) => parts.length > 2) ? 1 : 0;
  const form = new FormData();
  seen.forEach((file, index) => {
    form.append("file", file, paths[index].slice(first).join("/"));
    form.append("modified", Math.max(0, file.lastModified / 1000));
  });
  return form;
}

async function teach(form, zone) {
  const describe = ({ classes, examples }) =>
    examples.length
      ? `Taught ${count(classes.length, "class", "classes")}: ${count(examples.length, "example")}.`
      : "Nothing was added, as these files have been taught already.";
  const report = await change("teach-folder", form, describe, {
    query: { zone },
    seconds: PATIENCE,
  });
  return [h("p", describe(report)), report.notes.map(callout)];
}

async function evaluate(form, zone) {
  const report = await post("evaluate", form, { zone }, PATIENCE);
  const { accuracy, right, files, classes } = report;
  const confusion = (row) => [
    `${quoted(row.label)} taken for ${quoted(answerText(row.answer))}`,
    `${row.files} of ${classes[row.label].files}`,
  ];
  const mistake = ({ file, answer }) => [file, quoted(answerText(answer))];
  const wrong = report.worst.filter(({ label, answer }) => label !== answer);
  return [
    h("p", h("strong", `${percent(accuracy)} right`), `: ${right} of ${files} held-out files.`),
    h("p.hint", "The zone was not changed."),
    findings("Confusions", report.confusions.slice(0, SHOWN).map(confusion)),
    findings("Worst files", wrong.slice(0, SHOWN).map(mistake)),
    report.notes.map(callout),
  ];
}

export function folderButtons(job, zone) {
  return Object.entries({ "Teach a folder": teach, "Test a folder": evaluate }).map(
    ([name, send]) => {
      const picker = h("input", { type: "file", webkitdirectory: true, hidden: true });
      picker.addEventListener("change", () => {
        const files = [...picker.files];
        picker.value = "";
        job.run(name, async () => send(formOf(files), zone));
      });
      return [button(name, () => picker.click()), picker];
    },
  );
}
