// What the languages, taken together, say of a variable.
import { ecosystems } from './index.js';

const all = ecosystems.map(({ variables = {} }) => variables);

/** Variables whose value, or absence, every capsule records. So is the value of any other `LC_*`. */
export const recordedVariables = [
  'CI',
  'TERM',
  'FORCE_COLOR',
  'NO_COLOR',
  'TZ',
  'LANG',
  'LANGUAGE',
  'LC_ALL',
  'LC_COLLATE',
  'LC_CTYPE',
  'LC_MESSAGES',
  'LC_MONETARY',
  'LC_NUMERIC',
  'LC_TIME',
  ...all.flatMap(({ recorded = [] }) => recorded),
];

// Set on most computers, or replaced by a machine's own, so their presence explains nothing.
const ambient = [
  /^(PATH|HOME|SHELL|SHLVL|EDITOR|VISUAL|PAGER|LESS\w*|MANPATH|INFOPATH|DISPLAY|HOSTNAME|HOSTTYPE|COLOR(TERM|FGBG)|LS_?COLORS|TMP|TEMP|TMPDIR|PS\d|TERM_\w+)$/i,
  /^TWIN_\w+$/i,
  ...all.flatMap(({ noise }) => noise ?? []),
  // macOS
  /^(Apple_\w+|COMMAND_MODE|HOMEBREW_\w+|LaunchInstanceID|SECURITYSESSIONID)$/,
  // Windows
  /^(PATHEXT|OS|COMSPEC|WINDIR|SYSTEM(ROOT|DRIVE)|(LOCAL)?APPDATA|(COMMON)?PROGRAM\w+|PROCESSOR_\w+|NUMBER_OF_PROCESSORS|PUBLIC|PROMPT|ALLUSERSPROFILE|DRIVERDATA|EFC_\w+|ONEDRIVE\w*|PSMODULEPATH|SESSIONNAME)$/i,
];

/** These say how output looks, or that it is a CI job, and every maintainer's own differ too. */
export const harmlessVariables = [
  'TERM',
  'CI',
  'NO_COLOR',
  'FORCE_COLOR',
  ...all.flatMap(({ harmless = [] }) => harmless),
];

/** Whether it says where things are on one computer, so that a machine has its own. */
export function isLocation(name: string): boolean {
  return (
    /^(PATH|HOME|PWD|TMP|TEMP|TMPDIR|LOCPATH|LD_PRELOAD|(HTTPS?|ALL|NO)_PROXY)$/i.test(name) ||
    isToolLocation(name)
  );
}

/** Whether a package manager sets it for each script that it starts. */
export function isScriptVariable(name: string): boolean {
  return all.some(({ ofScripts }) => ofScripts?.test(name));
}

/** The variables that were set and could matter, but whose values the capsule does not hold. */
export function nameOnlyVariables(
  env: Record<string, { state: string; value?: string | undefined }>,
): string[] {
  return Object.entries(env)
    .filter(([, { state, value }]) => state === 'set' && value === undefined)
    .map(([name]) => name)
    .filter((name) => !isToolLocation(name) && !ambient.some((pattern) => pattern.test(name)));
}

function isToolLocation(name: string): boolean {
  return all.some(({ locations }) => locations?.includes(name.toUpperCase()));
}
