import type { Capsule } from '../capsule/schema.js';
import { isLocation } from '../ecosystems/variables.js';
import { listSome } from '../support/list-some.js';
import { isReporterPath, mapPaths } from './reporter-paths.js';

type Env = Record<string, string>;

const preload = /(?<=^|\s)(?:--require|-r|--import|--(?:experimental-)?loader)[= ]("[^"]*"|\S+)/g;

/** The variables of an attempt: the values that the capsule holds, then the user's own. */
export function capturedEnv(capsule: Capsule, overrides: Env = {}): { env: Env; notes: string[] } {
  const env: Env = {};
  const notes: string[] = [];
  const replaced: string[] = [];
  const redacted: string[] = [];
  for (const [name, { state, value }] of Object.entries(capsule.env)) {
    if (Object.hasOwn(overrides, name) || state === 'absent') continue;
    if (isLocation(name)) {
      if (value !== undefined) replaced.push(name);
    } else if (state === 'empty') env[name] = '';
    else if (value !== undefined) {
      if (value.includes('<redacted:')) redacted.push(name);
      if (!/^<redacted:[^>]*>$/.test(value)) env[name] = forMachine(name, value, capsule);
    }
  }
  if (env.NODE_OPTIONS) env.NODE_OPTIONS = withoutForeignPreloads(env.NODE_OPTIONS, notes);
  if (replaced.length > 0) notes.push(`The machine uses its own ${listSome(replaced)}, not the reporter's.`);
  if (redacted.length > 0) {
    notes.push(
      `A secret was removed from ${listSome(redacted)}. If the command needs it, supply a value with --env NAME=value.`,
    );
  }
  const lang = capsule.os.platform === 'linux' || env.LANG || env.LC_ALL ? null : langOf(capsule);
  if (lang && !Object.hasOwn(overrides, 'LANG')) {
    env.LANG = lang;
    notes.push(`LANG is set to ${lang}, for the language setting of the reporter's system.`);
  }
  return { env: { ...env, ...overrides }, notes };
}

function forMachine(name: string, value: string, capsule: Capsule): string {
  const { platform } = capsule.os;
  // macOS accepts a bare character set, where Linux wants a locale.
  if (platform === 'darwin' && name === 'LC_CTYPE' && value === 'UTF-8') return 'C.UTF-8';
  if (!/PATH$/.test(name)) return mapPaths(value, capsule);
  const folders = value.split(platform === 'win32' ? ';' : ':').map((folder) => mapPaths(folder, capsule));
  return platform === 'win32' ? folders.join(':').replaceAll('\\', '/') : folders.join(':');
}

/** Editors add their debugger this way, and Node does not start without the file. */
function withoutForeignPreloads(options: string, notes: string[]): string {
  const kept = options.replace(preload, (option, path: string) =>
    isReporterPath(path.replace(/^"?(file:\/\/)?/, '')) ? '' : option,
  );
  if (kept === options) return options;
  notes.push('NODE_OPTIONS loaded a file from outside the repository, which is left out.');
  return kept.trim();
}

function langOf({ locale }: Capsule): string | null {
  try {
    const { language, region } = new Intl.Locale(locale.locale ?? '').maximize();
    return region ? `${language}_${region}.UTF-8` : null;
  } catch {
    return null;
  }
}
