import { cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { execa } from 'execa';
import { timed } from './measure.mjs';
import { captured, commitAll, inCheckout, newFolder, OFFLINE } from './workspace.mjs';

/** Each project in bench/projects has a test that fails west of Greenwich, and a one-line `fix`. */
export const projects = {
  node: {
    title: 'Node',
    folder: 'node',
    ignored: 'node_modules',
    install: 'npm ci --no-audit --no-fund',
    env: (caches) => ({ npm_config_cache: join(caches, 'npm'), npm_config_update_notifier: 'false' }),
    argv: ['npm', 'test'],
    file: 'src/due-date.js',
    fix: ['new Date(issued)', 'issued'],
    edit: (n) => `export const edit = ${n};`,
  },
  python: {
    title: 'Python',
    folder: 'python',
    ignored: '.venv\n*.egg-info\n__pycache__',
    install: 'python3 -m venv .venv; .venv/bin/pip install -e ".[test]"',
    env: (caches, cwd) => ({
      PIP_CACHE_DIR: join(caches, 'pip'),
      PIP_DISABLE_PIP_VERSION_CHECK: '1',
      PATH: [join(cwd, '.venv/bin'), process.env.PATH].join(delimiter),
    }),
    argv: ['pytest'],
    file: 'src/invoices/__init__.py',
    fix: ['T00:00Z', 'T00:00'],
    edit: (n) => `EDIT = ${n}`,
  },
  go: {
    title: 'Go',
    folder: 'go',
    ignored: '*.test',
    install: 'go mod download',
    env: (caches) => ({ GOCACHE: join(caches, 'build'), GOMODCACHE: join(caches, 'modules') }),
    argv: ['go', 'test', '-count=1', './...'],
    file: 'invoice.go',
    fix: ['.Local()', ''],
    edit: (n) => `var Edit = ${n}`,
  },
};

/** The same with a bug that shows everywhere, from a reporter in UTC. No other zone has to be tried. */
export const plainBugs = {
  node: inUtc(projects.node, 'add(days,', 'add(days - 1,'),
  python: inUtc(projects.python, 'days=30', 'days=29'),
  go: inUtc(projects.go, '0, 0, 30', '0, 0, 29'),
};

/** Test files for the Node project that pass with its bug and without. */
export function moreNodeTests(count) {
  const source = (n) =>
    `import { dueDate } from '../src/due-date';\ntest('has a year', () => expect(dueDate('2024-01-10', ${n})).toMatch(/^2024/));\n`;
  return Object.fromEntries(
    Array.from({ length: count }, (_, n) => [`test/due-${n}.test.js`, source(n + 1)]),
  );
}

function inUtc(project, right, wrong) {
  const env = (...folders) => ({ ...project.env(...folders), TZ: 'UTC' });
  return { ...project, env, bug: [right, wrong], fix: [wrong, right] };
}

const staged = new Map();
// Of a steady length, since Python tells a source from its last version by time and size.
let edits = 1000;

/** The project as a reporter has it: committed, installed and captured. All parts share it. */
export async function stage(project) {
  if (staged.has(project)) return staged.get(project);
  const cwd = newFolder('project');
  if (project.folder) cpSync(inCheckout(`bench/projects/${project.folder}`), cwd, { recursive: true });
  for (const [path, text] of Object.entries(project.files ?? {})) {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    writeFileSync(join(cwd, path), text);
  }
  writeFileSync(join(cwd, '.gitignore'), `${project.ignored}\n`);
  writeFileSync(join(cwd, project.file), sourceOf(project));
  const clone = new Clone(project, cwd);
  await commitAll(cwd);
  await clone.shell(project.install);
  staged.set(project, { clone, capsule: await clone.capture() });
  return staged.get(project);
}

function sourceOf({ folder, files, file, bug = ['', ''] }) {
  if (files?.[file]) return files[file];
  return readFileSync(inCheckout(`bench/projects/${folder}/${file}`), 'utf8').replace(...bug);
}

/** A work tree of a project, with caches of its own that start empty. */
export class Clone {
  constructor(project, cwd) {
    const caches = newFolder('caches');
    this.project = project;
    this.cwd = cwd;
    this.options = { cwd, env: { TMPDIR: caches, ...project.env(caches, cwd) } };
  }

  async shell(script) {
    return (await execa('sh', ['-ec', script], this.options)).stdout;
  }

  capture(env) {
    return captured(this.project.argv, { ...this.options, env: { ...this.options.env, ...env } });
  }

  /** Gives the source a content that it has never had, with the bug or without. */
  edit({ fixed }) {
    const { file, fix, edit } = this.project;
    const source = sourceOf(this.project);
    writeFileSync(join(this.cwd, file), `${fixed ? source.replace(...fix) : source}\n${edit(++edits)}\n`);
  }

  /** The time of one run of the test with no sandbox, after a fresh edit. */
  bareRun({ fixed, argv = this.project.argv, isEdited = true }) {
    if (isEdited) this.edit({ fixed });
    return timed(async () => {
      if (isEdited && this.project.build) await this.shell(this.project.build);
      const [file, ...args] = argv;
      const { failed, all } = await execa(file, args, {
        cwd: this.cwd,
        env: { ...this.options.env, ...OFFLINE },
        reject: false,
        all: true,
      });
      if (failed === fixed) throw new Error(`The test should ${fixed ? 'pass' : 'fail'}:\n${all}`);
    });
  }

  async newPatch({ fixed = true } = {}) {
    this.edit({ fixed });
    return `${await this.shell('git diff --no-color --no-ext-diff HEAD')}\n`;
  }

  newFixCommit() {
    this.edit({ fixed: true });
    return this.shell('git add -u; git commit-tree --no-gpg-sign -p HEAD -m Fix "$(git write-tree)"');
  }

  /** A capsule of the bug at a new commit, which leaves the clone where it was. */
  async captureLater(env) {
    await this.shell('git reset -q --hard');
    writeFileSync(join(this.cwd, 'NEWS'), `${++edits}\n`);
    await commitAll(this.cwd);
    const capsule = await this.capture(env);
    await this.shell('git reset -q --hard HEAD~');
    return capsule;
  }
}
