import { createHmac } from 'node:crypto';
import type { Capsule } from '../capsule/schema.js';
import { isVariableName } from '../capsule/variables.js';
import { isScriptVariable, recordedVariables } from '../ecosystems/variables.js';
import type { Redactor } from '../redaction/index.js';
import { usageError } from '../support/errors.js';
import type { Environment } from './options.js';

interface EnvOptions {
  includeEnv?: string[];
  salt?: string;
}

const loginNoise =
  /^((SSH|XDG|DBUS|GPG|GNOME|KDE|XPC|WT|ITERM|VSCODE)_\w*|__CF\w*|HOME(DRIVE|PATH)?|USER(NAME|PROFILE|DOMAIN\w*)?|LOGNAME|LOGONSERVER|COMPUTERNAME|(OLD)?PWD|SHLVL|MAIL|XAUTHORITY|WINDOWID|TMUX(_PANE)?|_)$/i;

export function checkEnvOptions({ includeEnv = [], salt }: EnvOptions): void {
  if (salt === '') throw usageError('the salt is empty', 'Give --salt a private text that both sides know.');
  if (!includeEnv.every(isVariableName)) {
    throw usageError('--include-env takes the name of one variable', 'For example: --include-env PAGE_SIZE');
  }
}

/** Windows ignores the case of names, and Linux programs expect the upper one. */
export function normaliseEnv(env: Environment, platform: NodeJS.Platform): Environment {
  return Object.fromEntries(Object.entries(env).map(([name, value]) => [spell(name, platform), value]));
}

export function recordEnv(
  env: Environment,
  { includeEnv = [], salt, platform }: EnvOptions & { platform: NodeJS.Platform },
  redactor: Redactor,
): Capsule['env'] {
  const values = new Map(Object.entries(env));
  const chosen = new Set([...recordedVariables, ...includeEnv.map((name) => spell(name, platform))]);
  const present = Object.keys(env).filter(
    (name) =>
      env[name] !== undefined && isVariableName(name) && !loginNoise.test(name) && !isScriptVariable(name),
  );
  const describe = (name: string): Capsule['env'][string] => {
    const value = values.get(name);
    if (!value) return { state: value === undefined ? 'absent' : 'empty' };
    if (chosen.has(name) || name.startsWith('LC_'))
      return { state: 'set', value: redactor.variable(name, value) };
    if (!salt) return { state: 'set' };
    return { state: 'set', hash: createHmac('sha256', salt).update(value).digest('hex').slice(0, 32) };
  };
  return Object.fromEntries(
    [...new Set([...chosen, ...present])].sort().map((name) => [name, describe(name)]),
  );
}

function spell(name: string, platform: NodeJS.Platform): string {
  return platform === 'win32' ? name.toUpperCase() : name;
}
