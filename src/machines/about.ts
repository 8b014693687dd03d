// What a browser terminal says of its machine. It is kept on the machine, since any computer may share that.
import type { Upload } from '../backends/backend.js';
import type { Capsule } from '../capsule/schema.js';
import { Collector } from '../support/collector.js';
import { guestPaths } from '../support/guest-paths.js';
import { printable } from '../support/printable.js';
import { shellCommand } from '../support/shell.js';
import { type OpenMachine, plainEnv } from './open.js';
import type { MachineRecord } from './records.js';

export const defaultIdleSeconds = 15 * 60;

const aboutPath = `${guestPaths.root}/about`;
const maxLength = 1000;

interface About {
  project: string;
  /** The failing command, as shell text. */
  command: string;
  idleSeconds: number;
}

type Subject = Pick<MachineRecord, 'capsule' | 'options' | 'argv'>;

export function aboutFile(subject: Subject, idleSeconds: number): Upload {
  const content = [idleSeconds, ...namesOf(subject)].join('\n');
  return { files: [{ path: aboutPath, content }] };
}

export async function readAbout({ connection, record }: OpenMachine): Promise<About> {
  const output = new Collector(8 * maxLength);
  await connection.run({
    argv: ['head', '-c', String(8 * maxLength), aboutPath],
    cwd: '/',
    env: plainEnv,
    timeoutMs: 60_000,
    onOutput: output.add,
    onStderr: () => {},
  });
  const [idleSeconds, ...names] = output.text().split('\n');
  const [project, command = ''] = record ? namesOf(record) : names.map(oneLine);
  return { project: project || 'Project', command, idleSeconds: Number(idleSeconds) || defaultIdleSeconds };
}

function namesOf({ capsule, options, argv }: Subject): string[] {
  return [projectName(capsule, options.repo ?? options.cwd), shellCommand(argv)].map(oneLine);
}

function projectName({ repo, command }: Capsule, clone: string | undefined): string {
  const lastPart = (place: string | null | undefined): string | undefined =>
    /([^/\\:~]+?)(?:\.git)?[/\\]*$/.exec(place?.slice(-maxLength) ?? '')?.[1];
  return lastPart(repo?.remote) ?? lastPart(command.root) ?? lastPart(clone) ?? '';
}

function oneLine(text: string): string {
  return printable(text).replaceAll('\n', ' ').slice(0, maxLength);
}
