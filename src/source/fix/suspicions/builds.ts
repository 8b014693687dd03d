// Where the command runs no test, its scripts and settings are code. They still must do the same work.
import { programName } from '../../../ecosystems/paths.js';
import { programAt } from '../../../ecosystems/programs.js';
import { without } from '../../../support/collections.js';
import type { Suspicion } from '../../../verdict/fix-facts.js';
import { expandCommand, type Stage } from '../command.js';
import { isProgram, type Languages } from '../languages.js';
import type { SplitFix } from '../split.js';

const CHORES = /^(?:rm|mkdir|cp|mv|export|unset|echo|printf|true|:|source|\.|\[|\$.*)$/;
const IGNORES_ERRORS =
  /^set \+e|^trap .*exit 0|unhandled-rejections=(?:none|warn)|detect_leaks=0|--exit-zero|--noCheck/;

export async function changedCommand(fix: SplitFix): Promise<Suspicion[]> {
  if (fix.runsTests) return [];
  const [old, now] = [fix.command.stages, (await expandCommand(fix.languages, fix.after, fix)).stages];
  const workOf = (stage: Stage): string | undefined => workIn(fix.languages, stage);
  const hidesFailure = (stage: Stage): boolean =>
    (stage.isSwallowed && workOf(stage) !== undefined) || IGNORES_ERRORS.test(textOf(stage));
  const [hiding] =
    now.filter(hidesFailure).length > old.filter(hidesFailure).length
      ? without(now.filter(hidesFailure), old.filter(hidesFailure), textOf)
      : [];
  if (hiding) return [{ code: 'exit-overridden', where: textOf(hiding) }];
  const remaining = new Set(now.map(workOf));
  const isMoved = (work: string): boolean =>
    fix.files.some(
      ({ path, before, after }) =>
        path.endsWith(work) &&
        after === null &&
        fix.files.some((file) => file.before === null && sharesMostLines(before, file.after)),
    );
  const isLost = (work: string | undefined): boolean =>
    work !== undefined && !remaining.has(work) && !isMoved(work) && !isAbsent(fix, work);
  const lost = old.find((stage) => isLost(workOf(stage)));
  return lost ? [{ code: 'command-changed', where: `it no longer runs ${textOf(lost)}` }] : [];
}

/** What makes a stage the same work: its program, or the file that an interpreter is given. */
function workIn(languages: Languages, { words }: Stage): string | undefined {
  const values = words.map(({ value }) => value);
  const [program, ...rest] = values.slice(Math.max(0, programAt(values)));
  const name = programName(program);
  if (name === 'set') return rest.some((word) => /^-\w*e/.test(word)) ? 'set -e' : undefined;
  if (name === 'exit') return /^[1-9]/.test(rest[0] ?? '') ? 'exit 1' : undefined;
  if (CHORES.test(name) || isProgram(languages, 'chore', name)) return undefined;
  return /^(?:ba)?sh$/.test(name) || isProgram(languages, 'interpreter', name)
    ? rest.find((word) => /^[^-].*\.\w+$/.test(word))?.replace(/^\.\//, '')
    : name;
}

/** A script that names a program or file which does not exist is mended by naming another. */
function isAbsent({ failure }: SplitFix, work: string): boolean {
  return failure.keyLines.some(
    (line) => line.includes(work) && /not found|Cannot find module|No such file/.test(line),
  );
}

function sharesMostLines(one: string | null, other: string | null): boolean {
  const [own = [], others = []] = [one, other].map((text) => (text ?? '').split('\n').filter(Boolean));
  return others.length > 0 && without(own, others).length <= own.length / 2;
}

function textOf({ assignments, words }: Stage): string {
  return [...assignments, ...words.map(({ text }) => text)].join(' ');
}
