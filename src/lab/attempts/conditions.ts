import { posix } from 'node:path';
import { type NetworkPolicy, offline, type SuppliedLayer } from '../../backends/backend.js';
import type { Capsule } from '../../capsule/schema.js';
import { guestPaths } from '../../support/guest-paths.js';
import { provideLocales } from '../../toolchains/system/index.js';
import { capturedEnv, localesOf, translateCommand } from '../fidelity/index.js';
import type { Lab } from '../lab.js';

const DEFAULT_TIMEOUT_MINUTES = 15;

/** How the command is run. Plain data, so that equal conditions have equal keys. */
export interface Conditions {
  argv: string[];
  cwd: string;
  /** The captured values. */
  env: Record<string, string>;
  timeZone: string | undefined;
  cpus: number | undefined;
  umask: number | undefined;
  /** The OS locales that the values name. */
  locales: { layers: SuppliedLayer[]; env: Record<string, string> };
  /** The ISO time at which each attempt starts, or null for the real clock. */
  clock: string | null;
  terminal: boolean;
  before: string | undefined;
  /** The failing tests that count, where the caller chose some. */
  tests: string[] | undefined;
  timeoutMs: number;
  network: NetworkPolicy;
}

/** The reporter's conditions, with the user's options on top. */
export async function conditionsFor(
  lab: Lab,
  capsule: Capsule,
  overrides = lab.options.env ?? {},
): Promise<Conditions> {
  const { options, system } = lab;
  const command = translateCommand(capsule);
  const values = capturedEnv(capsule, overrides);
  const step = { id: 'build-locales', title: 'build the locales' };
  const { notes, ...locales } = await lab.journal.orFailStep(step, () =>
    provideLocales(localesOf(capsule, values.env), lab),
  );
  for (const note of [...command.notes, ...values.notes, ...notes]) lab.journal.note(note);
  const { cpus, umask } = capsule.os;
  return {
    argv: command.argv,
    cwd: posix.join(guestPaths.repo, capsule.command.cwd),
    env: values.env,
    timeZone: capsule.locale.timeZone ?? undefined,
    cpus: cpus !== undefined && cpus < system.cpus ? cpus : undefined,
    umask,
    locales,
    clock: chosenClock(options.clock ?? 'auto', capsule),
    terminal: false,
    before: options.before,
    tests: options.tests?.length ? options.tests : undefined,
    timeoutMs: (options.timeoutMinutes ?? DEFAULT_TIMEOUT_MINUTES) * 60_000,
    network: { ...offline, allowedHosts: options.allowHost ?? [] },
  };
}

function chosenClock(choice: string, capsule: Capsule): string | null {
  if (choice === 'auto' || choice === 'now') return null;
  return new Date(choice === 'capture' ? capsule.createdAt : choice).toISOString();
}
