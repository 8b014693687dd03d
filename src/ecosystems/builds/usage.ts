import { posix } from 'node:path';
import type { Capsule } from '../../capsule/schema.js';
import { recordOf } from '../../support/shapes.js';
import { allWords } from '../../support/shell-words.js';
import type { ProjectFiles } from '../ecosystem.js';
import { parseManifest } from '../node/manifest.js';
import { scriptsReached } from '../node/scripts.js';
import { ancestorsOf, programName } from '../paths.js';
import { MAKEFILES, reachedText } from './makefile.js';

/** The signs that a command runs one build tool. */
export interface BuildTool {
  /** Matches shell text that runs it. */
  call: RegExp;
  manifests: string[];
  /** A call counts only in those of a Makefile's rules, or a package.json's scripts, that the command reaches. */
  mustBeReached?: boolean;
}

export interface CommandLine {
  argv: string[];
  /** From the repository root. */
  cwd: string;
}

export interface Usage {
  /** Whether the command, or a script that it runs, calls the tool. */
  called: boolean;
  /** The folders with a manifest that the command may build, from the repository root, which is `.`. */
  folders: string[];
}

const MOST_FOLDERS = 16;
const RUNNER_FILES: [RegExp, string[]][] = [
  [/^g?make$/, MAKEFILES],
  [/^just$/, ['justfile', 'Justfile']],
  [/^task$/, ['Taskfile.yml', 'Taskfile.yaml']],
  [/^(?:npm|pnpm|yarn|bun)$/, ['package.json']],
  [/^(?:python[\d.]*|pytest|uv|poetry|tox|nox)$/, ['pyproject.toml', 'setup.py', 'tox.ini', 'noxfile.py']],
];
const FOLDER_OPTION =
  /(?:^|[\s"(;&])(?:cd|-C|-f|--file|-p|--project-dir|--manifest-path)[ =]["']?([\w./@+-]+)/g;
const NOT_BUILT = /(?:^|\/)(?:\.[^/]+|node_modules|vendor|target|testdata|_*fixtures_*|examples?|docs?)\//;

export async function findUsage(command: CommandLine, files: ProjectFiles, tool: BuildTool): Promise<Usage> {
  const cwd = posix.normalize(command.cwd || '.');
  const line = command.argv.join(' ').replaceAll('\\', '/');
  const direct = tool.call.test(line);
  const text = direct ? line : await scriptsOf({ ...command, cwd }, files, tool);
  const called = tool.call.test(text);
  const hasManifest = (folder: string): boolean =>
    tool.manifests.some((name) => files.has(posix.join(folder, name)));
  const nearest = ancestorsOf(cwd).find(hasManifest);
  const named = [...(called ? `${line}\n${text}` : '').matchAll(FOLDER_OPTION)]
    .map(([, word = '']) => posix.join(cwd, word, '.').replace(/\/$/, ''))
    .map((path) => (files.has(path) && !hasManifest(path) ? posix.dirname(path) : path))
    .filter((folder) => !folder.startsWith('..') && hasManifest(folder));
  const folders = nearest && !(direct && named.length > 0) ? [nearest, ...named] : named;
  const found = called && !direct && folders.length === 0 ? outermostBelow(cwd, files, tool) : folders;
  return { called, folders: [...new Set(found)].slice(0, MOST_FOLDERS) };
}

/** A manifest alone is not enough when the reporter ran the command without that language installed. */
export function isUsed(usage: Usage, capsule: Capsule, runtime: string): boolean {
  const installed = runtime in capsule.runtimes || capsule.origin === 'sandbox';
  return usage.called || (usage.folders.length > 0 && installed);
}

/** A pattern for shell text that runs one of the programs. */
export function callOf(programs: string, rest = String.raw`(?:\s|$)`): RegExp {
  return new RegExp(String.raw`(?:^|[\s"'(;&|/@=])(?:${programs})(?:\.exe|\.cmd|\.bat)?${rest}`);
}

async function scriptsOf({ argv, cwd }: CommandLine, files: ProjectFiles, tool: BuildTool): Promise<string> {
  const words = argv.flatMap((word) => allWords(word.replaceAll('\\', '/'))).slice(0, 64);
  const recipes = RUNNER_FILES.flatMap(([runner, names]) =>
    words.some((word) => runner.test(programName(word))) ? names : [],
  );
  const scripts = words.filter((word) => /^\.(?:sh|bash|)$/.test(posix.extname(word) || '.'));
  const paths = [...recipes, ...scripts]
    .map((path) => posix.join(cwd, path))
    .filter((path) => files.has(path));
  const texts = await Promise.all(
    paths.map(async (path) => {
      const text = (await files.read(path)) ?? '';
      return tool.mustBeReached ? reachedPart(posix.basename(path), text, words) : text;
    }),
  );
  return texts.join('\n').replace(/^[ \t]*#.*/gm, '');
}

function reachedPart(fileName: string, text: string, words: string[]): string {
  if (MAKEFILES.includes(fileName)) return reachedText(text, words);
  if (fileName !== 'package.json') return text;
  return [words.join(' '), ...scriptsReached(words, [recordOf(parseManifest(text)?.scripts)])].join('\n');
}

function outermostBelow(cwd: string, files: ProjectFiles, tool: BuildTool): string[] {
  const folders = filesNamed(files, tool.manifests)
    .filter((path) => (cwd === '.' || path.startsWith(`${cwd}/`)) && !NOT_BUILT.test(path))
    .map((path) => posix.dirname(path));
  return folders.filter((folder) => !folders.some((other) => folder.startsWith(`${other}/`)));
}

export function filesNamed(files: ProjectFiles, names: string[]): string[] {
  return files.paths.filter((path) => names.includes(path.slice(path.lastIndexOf('/') + 1)));
}
