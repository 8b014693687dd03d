import { posix } from 'node:path';
import { type NetworkPolicy, offline } from '../../backends/backend.js';
import type { Capsule } from '../../capsule/schema.js';
import { capturedEnv } from '../../factors/captured-env.js';
import { firstSituationOf } from '../../factors/index.js';
import type { Situation } from '../../factors/situation.js';
import type { Failure } from '../../failure/index.js';
import { guestPaths } from '../../support/guest-paths.js';
import { translateCommand } from '../fidelity/command.js';
import type { Lab } from '../lab.js';

const DEFAULT_TIMEOUT_MINUTES = 15;

/** How the command is run. Plain data, so that equal conditions have equal keys. */
export interface Conditions extends Situation {
  argv: string[];
  cwd: string;
  before: string | undefined;
  /** The failing tests that count, where the caller chose some. */
  tests: string[] | undefined;
  /** With `tests`: what fails beside the tests at a change's base too, as a linter may. */
  excused?: Failure[] | undefined;
  timeoutMs: number;
  network: NetworkPolicy;
}

/** The reporter's conditions, with the user's options on top. */
export function conditionsFor({ options, journal }: Lab, capsule: Capsule): Conditions {
  const command = translateCommand(capsule);
  const values = capturedEnv(capsule, options.env);
  for (const note of [...command.notes, ...values.notes]) journal.note(note);
  return {
    ...firstSituationOf(capsule),
    env: values.env,
    clock: chosenClock(options.clock ?? 'auto', capsule),
    argv: command.argv,
    cwd: posix.join(guestPaths.repo, capsule.command.cwd),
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
