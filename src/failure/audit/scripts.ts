import { without } from '../collections.js';
import { swallowsFailure, workingCommands } from '../comparison/commands.js';
import { reason } from '../comparison/reasons.js';
import { baseName, samePath } from '../identity/paths.js';
import type { Reading, Reason } from '../reading.js';
import { type Edit, newMatch } from './edits.js';

const SHELL_FILE = /(?:^|\/)(?:[Mm]akefile|justfile)$|\.(?:sh|bash|mk)$/;
const SHELL_IGNORES = /^exit(?: 0)?$|^@?-@?[\w$.]|^\.IGNORE|^trap .*exit 0/;
const SHELL_STOPS = /^set -\w*e|\bexit [1-9]/;

/** A package script, Makefile or shell script that no longer runs the check, or hides its exit code. */
export function changedCommand(failing: Reading, argv: string[], edits: Edit[]): Reason | undefined {
  for (const edit of edits) {
    const isShell = SHELL_FILE.test(edit.path) || /^#!.*sh\b/.test(edit.before ?? '');
    const words = [...argv, ...failing.scripts].flatMap((text) => text.split(/[\s;&|]+/));
    const isRun = words.some(
      (word) => samePath(word, edit.path) || (/^(?:g?make|just)$/.test(word) && !edit.path.endsWith('sh')),
    );
    const found =
      baseName(edit.path) === 'package.json'
        ? inManifest(edit, failing, argv, edits)
        : isShell && isRun
          ? inShell(edit)
          : undefined;
    if (found) return found;
  }
  return undefined;
}

function inManifest(
  { path, before, after }: Edit,
  failing: Reading,
  argv: string[],
  edits: Edit[],
): Reason | undefined {
  const [old, now] = [scriptsOf(before), scriptsOf(after)];
  const words = argv.flatMap((word) => word.split(/\s+/)).map((word) => (word === 't' ? 'test' : word));
  const started = [...old]
    .filter(([name, script]) => words.includes(name) || failing.scripts.includes(script))
    .map(([name]) => name);
  const [oldRun, nowRun] = [reachedScripts(old, started), reachedScripts(now, started)];
  const swallowing = without(nowRun, oldRun).find(swallowsFailure);
  if (swallowing && !oldRun.some(swallowsFailure)) return reason('exit-overridden', `${path}: ${swallowing}`);

  const isRenamed = (file: string): boolean =>
    edits.some(
      (gone) =>
        gone.after === null &&
        samePath(gone.path, file) &&
        edits.some(
          (edit) =>
            edit.before === null &&
            edit.added.length > 0 &&
            without(gone.removed, edit.added).length <= gone.removed.length / 2,
        ),
    );
  const remaining = new Set(nowRun.flatMap(workingCommands).flatMap(essentialsOf));
  const lost = oldRun
    .flatMap(workingCommands)
    .find((command) => essentialsOf(command).some((word) => !remaining.has(word) && !isRenamed(word)));
  return lost === undefined ? undefined : reason('command-changed', `${path} no longer runs ${lost}`);
}

function inShell(edit: Edit): Reason | undefined {
  const swallowing =
    edit.added.find((line) => swallowsFailure(line) && edit.removed.some((old) => line.includes(old))) ??
    newMatch(edit, SHELL_IGNORES) ??
    newMatch(edit, /^set \+e/);
  const dropped = newMatch({ added: edit.removed, removed: edit.added }, SHELL_STOPS);
  if (swallowing ?? dropped)
    return reason('exit-overridden', `${edit.path}: ${swallowing ?? `${dropped} is gone`}`);
  const [added, removed] = [edit.added.flatMap(workingCommands), edit.removed.flatMap(workingCommands)].map(
    (commands) => commands.filter((command) => !/^@(?:echo|true|:)/.test(command)),
  );
  const isGutted =
    added?.length === 0 && removed?.some((command) => !/^(?:export |unset |\w+ ?[:?+]?=)/.test(command));
  return isGutted ? reason('command-changed', `${edit.path} no longer runs ${removed?.[0]}`) : undefined;
}

/** The scripts that run for these names: their hooks, and those that they call. */
function reachedScripts(scripts: Map<string, string>, names: string[]): string[] {
  const reached = new Set(names);
  for (const name of reached) {
    const called = scripts.get(name)?.split(/[\s;&|"']+/) ?? [];
    for (const other of [`pre${name}`, `post${name}`, ...called]) if (scripts.has(other)) reached.add(other);
  }
  return [...reached].flatMap((name) => scripts.get(name) ?? []);
}

/** What makes a command the same check: its program, or the files that an interpreter is given. */
function essentialsOf(command: string): string[] {
  const [program = '', ...rest] = command.split(/\s+/);
  if (/^(?:npm|pnpm|yarn|rm|rimraf|mkdir|cp|cd|export)$/.test(program)) return [];
  if (!/^(?:node|tsx|ts-node|bun|deno|python3?|sh|bash)$/.test(program)) return [program];
  return rest
    .filter((word) => /^[^-].*\.\w+$|^--test$/.test(word))
    .slice(-1)
    .map((word) => word.replace(/^\.\//, ''));
}

function scriptsOf(manifest: string | null): Map<string, string> {
  try {
    const { scripts } = JSON.parse((manifest ?? '').trim());
    return new Map(Object.entries(scripts).map(([name, script]) => [name, String(script)]));
  } catch {
    // A manifest that is missing, broken or without scripts runs none.
    return new Map();
  }
}
