import { readFileSync, writeFileSync } from 'node:fs';
import { parse } from 'yaml';
import { assembleCapsule } from '../../src/capture/assemble.js';
import { normaliseEnv, recordEnv } from '../../src/capture/environment.js';
import { nameSystem } from '../../src/capture/host.js';
import { createRecorder } from '../../src/capture/recorder.js';
import { createRedactor } from '../../src/redaction/index.js';
import { captureIn } from './bug.js';
import { describeLocale } from './probes.js';
import { scratch, writeFiles } from './twin.js';

/** What real macOS and Windows computers printed. */
export const facts = parse(
  readFileSync(new URL('../unit/capture/fixtures/recorded.yaml', import.meta.url), 'utf8'),
);

export const systemOf = (platform) => (platform === 'win32' ? 'windows' : 'macos');

export function recordedEnv(platform) {
  const lines = facts.environments[systemOf(platform)].text.trim().split('\n');
  return normaliseEnv(Object.fromEntries(lines.map((line) => line.split(/=(.*)/))), platform);
}

/**
 * The file of a capsule whose system, variables and output are recorded ones, passed through capture's own
 * code. The source and the versions are those of `files`, a stand-in project captured here with `here`.
 */
export async function capsuleOfRecorded(failure, { files, here, argv = here }) {
  const { platform, home, root = 'C:\\project', text } = failure;
  const folder = writeFiles(scratch(), files);
  const path = await captureIn(folder, { argv: here, options: ['--bundle'] });
  const local = JSON.parse(readFileSync(path, 'utf8'));
  const env = recordedEnv(platform);
  const redactor = createRedactor({ env, home });
  const recorder = createRecorder(redactor);
  recorder.channel()(Buffer.from(platform === 'win32' ? text.replaceAll('\n', '\r\n') : text));
  const system = nameSystem({ platform, identity: facts.systems[systemOf(platform)].identity });
  const capsule = assembleCapsule(
    {
      origin: 'shell',
      startedAt: new Date(),
      run: { ...local.command, argv, root, output: recorder.end() },
      os: { platform, arch: local.os.arch, release: '', ...system, caseInsensitive: true },
      installed: local,
      source: local,
      env: recordEnv(env, { platform }, redactor),
      probed: { locale: await describeLocale(env, platform), command: { terminal: false } },
    },
    redactor,
  );
  writeFileSync(path, JSON.stringify(capsule));
  return path;
}
