import { join } from 'node:path';
import { execa } from 'execa';
import { expect } from 'vitest';
import { hostToolchains, reportOn, stageCase } from './cases.js';
import { patchFor, scratch, writeFiles } from './twin.js';

const poetries = new Map();

/** `hostToolchains`, with Poetry too: twin installs that on a machine, so no provider has a folder for it. */
export async function pythonToolchains({ poetry, ...versions }) {
  const env = await hostToolchains(versions);
  if (!poetry) return env;
  if (!poetries.has(poetry)) {
    const [tools, bin] = [scratch(), scratch()];
    const { PATH } = await hostToolchains({ ...versions, uv: '0.9.9' });
    await execa('uv', ['tool', 'install', '--python', 'python', `poetry==${poetry}`], {
      env: { PATH, UV_TOOL_DIR: tools, UV_TOOL_BIN_DIR: bin },
    });
    poetries.set(poetry, bin);
  }
  return { ...env, PATH: `${poetries.get(poetry)}:${env.PATH}` };
}

/** Fails with the installed versions, so that a report shows what a machine held. */
const SHOW_PACKAGES = `from importlib.metadata import distributions
found = sorted({d.metadata["Name"].lower().replace("_", "-") + "=" + d.version for d in distributions()})
raise RuntimeError(" ".join(found))
`;

/** Commits `files`, runs `setup` beside a new `.venv`, and captures a command; by default, one that lists packages. */
export async function stagePython({
  files,
  setup,
  command = ['.venv/bin/python', 'show.py'],
  cwd = '.',
  tools = {},
  python = '3.12.15',
}) {
  const side = { python, env: {} };
  const spec = {
    tools: { uv: '0.9.9', ...tools },
    setup: ['uv venv -q -p python', ...setup],
    drift: [],
    cwd,
    command,
  };
  const repo = {
    '.gitignore': '.venv\n__pycache__\n*.egg-info\n.tox\nbuild\n',
    'show.py': SHOW_PACKAGES,
    ...files,
  };
  const folder = writeFiles(scratch(), {
    'case.json': JSON.stringify({ ...spec, bad: side, failureContains: 'Error' }),
  });
  writeFiles(join(folder, 'repo'), repo);
  return stageCase(folder, { toolchains: pythonToolchains });
}

export async function verifyWith(staged, files, ...args) {
  return reportOn(staged, 'verify', '--patch', await patchFor(staged.repo, files), ...args);
}

/** The versions that the default command saw in a report's first attempt. */
export function packagesIn(report) {
  const line = report.attempts[0]?.keyLines.find((text) => text.startsWith('RuntimeError: '));
  expect(line, JSON.stringify(report, null, 1)).toBeDefined();
  return Object.fromEntries(
    line
      .split(' ')
      .slice(1)
      .map((entry) => entry.split('=')),
  );
}
