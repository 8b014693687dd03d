// Task runners put a label before each line of a task, and mix the lines of tasks that run side by side.

import { GAPS, isGap } from '../../output/gaps.js';
import { groupBy } from '../../support/collections.js';
import { outputs, readers } from '../readers/index.js';

/** `[name]` of concurrently, npm-run-all and Yarn; `name:` of turbo, pnpm and lerna; `name |` of Compose. */
const LABEL =
  /^(?:(\[(?!gw\d+\]|[A-Z ]+\])[\w@:/. -]{1,80}\]):?|([\w@/.-]{1,80}(?:[: ][\w:.-]{1,60})?)(?::|(?=\$ ))|([\w.-]{1,80}) +\|)(?: |$|(?=\$ ))/;
const USUAL_TASK = String.raw`(?:test|lint|build|typecheck|check)[\w:-]{0,40}`;
const USUAL_LABEL = new RegExp(
  String.raw`^(?:\S+:${USUAL_TASK}|(?:\.|\S+/\S+) ${USUAL_TASK}|\[(?:\d|${USUAL_TASK}) *\]|\{.*)$`,
);
/** On a terminal pnpm draws this beside a task's lines instead. */
const BAR = '│';
const STARTS_TASK = /^(?:\$ \S|> \S+@\S* \S|cache (?:miss|bypass|hit), )/;
/** A runner's report is longer than this, and most lines that only look labelled stand alone. */
const SHORTEST_REPORT = 3;

interface Labelled {
  label: string;
  text: string;
}

/** The lines of each task together and without their labels, where that task began. */
export function untangled(lines: string[]): string[] {
  const parsed = lines.map(labelled);
  const labels = taskLabels(parsed);
  if (lines.some((line) => /^└─ (?:Done|Failed) in /.test(line))) labels.add(BAR);
  if (labels.size === 0) return lines;
  const parts: string[][] = [];
  const tasks = new Map<string, { lines: string[]; seenAt: number }>();
  let lostAt = -1;
  for (const [index, line] of lines.entries()) {
    const own = parsed[index];
    if (line === GAPS.failures) lostAt = index;
    if (!own || !labels.has(own.label)) {
      parts.push([line]);
      continue;
    }
    const task = tasks.get(own.label) ?? { lines: [], seenAt: index };
    if (task.lines.length === 0) parts.push(task.lines);
    // What an excerpt left out may have been any task's.
    if (task.seenAt < lostAt) task.lines.push(GAPS.failures);
    task.lines.push(own.text);
    tasks.set(own.label, { ...task, seenAt: index });
  }
  for (const task of tasks.values()) if (task.seenAt < lostAt) task.lines.push(GAPS.failures);
  return parts.flat();
}

/** A line's label and the rest, if it looks as if it had one. */
export function labelled(line: string): Labelled | undefined {
  if (line.startsWith('{"')) {
    const event = outputs.map(({ unwrap }) => unwrap?.(line)).find(Boolean);
    return event && { ...event, label: `{${event.label}` };
  }
  if (line.startsWith(BAR)) return { label: BAR, text: line.slice(2) };
  const isOwn = isGap(line) || readers.some(({ prefix }) => prefix && line.startsWith(prefix));
  const match = isOwn ? null : LABEL.exec(line);
  return match
    ? { label: match[1] ?? match[2] ?? match[3] ?? '', text: line.slice(match[0].length) }
    : undefined;
}

/** A label is a task's if it has a usual name, or if its lines start a script or hold a runner's report. */
function taskLabels(parsed: (Labelled | undefined)[]): Set<string> {
  const groups = groupBy(
    parsed.filter((line) => line !== undefined),
    ({ label }) => label,
  );
  const tasks = [...groups].filter(([label, own]) => USUAL_LABEL.test(label) || readsAsTask(own));
  return new Set(tasks.map(([label]) => label));
}

function readsAsTask(lines: Labelled[]): boolean {
  if (lines.length < SHORTEST_REPORT) return false;
  const texts = lines.map(({ text }) => text);
  return texts.some((text) => STARTS_TASK.test(text)) || readers.some((reader) => reader.read(texts)?.runner);
}
