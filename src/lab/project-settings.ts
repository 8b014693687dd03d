import { z } from 'zod';
import type { Capsule } from '../capsule/schema.js';
import type { AnyOptions } from '../runs/options.js';
import { readOwnFile } from '../source/own-file.js';
import { messageOf, TwinError } from '../support/errors.js';
import { guestPaths } from '../support/guest-paths.js';

export const SETTINGS_FILE = 'twin.json';
const MAX_CHARACTERS = 64_000;

export const projectSettingsSchema = z.strictObject({
  $schema: z.string().optional(),
  command: z
    .union([z.string().min(1), z.array(z.string()).min(1)])
    .optional()
    .describe("The project's tests, for a verdict with no capsule."),
  setup: z.string().optional().describe('Runs after the install, and again after a fix.'),
  before: z.string().optional().describe("Runs in each attempt's fork, before the command."),
  also: z.string().optional().describe('A wider command that verify runs without and with the fix.'),
  conda: z.array(z.string()).optional().describe('conda-forge packages to put on every machine.'),
  allowHost: z
    .union([z.array(z.string()), z.string()])
    .optional()
    .describe('Hosts that machines may reach.'),
});

/** Fills in what the options leave open from the `twin.json` of the user's current clone. */
export async function withProjectSettings<T extends AnyOptions>(
  capsule: Capsule,
  options: T,
): Promise<{ options: T; notes: string[] }> {
  const { text, isChangedByFix } = await readOwnFile(SETTINGS_FILE, capsule, options);
  const applied = applyProjectSettings(capsule, options, text);
  if (isChangedByFix) {
    applied.notes.push(
      options.fix?.kind === 'package'
        ? `The library's own ${SETTINGS_FILE} is not read: it is part of the fix. Pass those options yourself.`
        : `The fix changes ${SETTINGS_FILE}, and a fix may not choose how it is judged. Pass those options yourself, or use --base.`,
    );
  }
  return applied;
}

/** An option that was given wins, even an empty one. Hosts and packages add up. */
export function applyProjectSettings<T extends AnyOptions>(
  capsule: { command: Pick<Capsule['command'], 'cwd'> },
  options: T,
  text: string | null,
): { options: T; notes: string[] } {
  if (text === null) return { options, notes: [] };
  const { command: tests, setup, before, also, allowHost = [], conda = [] } = parse(text);
  const projectCommand =
    options.isChange && !options.command && (typeof tests === 'string' ? ['sh', '-c', tests] : tests);
  // The file speaks for the whole project, wherever the captured command ran.
  const atRoot = (command: string | undefined): string | undefined =>
    command && (capsule.command.cwd !== '.' || options.isChange)
      ? `cd ${guestPaths.repo}; ${command}`
      : command;
  const commands = Object.entries({
    projectCommand,
    setup,
    before: atRoot(before),
    also: options.fix && atRoot(also),
  });
  const taken = commands.filter(([name, command]) => command && Reflect.get(options, name) === undefined);
  const hosts = [allowHost].flat();
  const names = [
    ...taken.map(([name]) => (name === 'projectCommand' ? 'command' : name)),
    ...(hosts.length > 0 ? ['allowHost'] : []),
    ...(conda.length > 0 ? ['conda'] : []),
  ];
  return {
    options: {
      ...options,
      ...Object.fromEntries(taken),
      allowHost: [...new Set([...(options.allowHost ?? []), ...hosts])],
      ...(conda.length > 0 && { conda: [...new Set([...(options.conda ?? []), ...conda])] }),
    },
    notes: names.length > 0 ? [`Taken from ${SETTINGS_FILE}: ${names.join(', ')}.`] : [],
  };
}

function parse(text: string): z.infer<typeof projectSettingsSchema> {
  if (text.length > MAX_CHARACTERS) throw invalid('it is over 64 KB');
  if (text.includes('\0')) throw invalid('it is UTF-16, not UTF-8');
  let json: unknown;
  try {
    json = JSON.parse(text.replace(/^\ufeff/, ''));
  } catch (error) {
    throw invalid(messageOf(error));
  }
  const { data, error } = projectSettingsSchema.safeParse(json);
  if (data) return data;
  throw invalid(error.issues.map(({ path, message }) => [...path, message].join(': ')).join('; '));
}

function invalid(why: string): TwinError {
  return new TwinError('invalid-settings', `${SETTINGS_FILE} cannot be used: ${why}`, {
    hint: 'It is a JSON object with command, setup, before, also, conda and allowHost.',
  });
}
