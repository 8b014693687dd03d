import { appendFile, mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { execa } from 'execa';
import { cachePath } from '../support/home.js';
import { lazyStream } from '../support/lazy-stream.js';
import { workFolder } from '../support/work-folder.js';
import { GitError, type GitOptions, runGit, unlessGitRefuses } from './git.js';

// A tree's own attributes may not hide or rewrite its files, and scripts must start on Linux.
const ATTRIBUTES = '* -export-ignore -export-subst\n*.sh eol=lf\ngradlew eol=lf\nmvnw eol=lf\n';

/**
 * A bare repository of twin's own, which sees none of the user's git settings. It borrows the objects
 * of other repositories, so trees are put together without copying those or writing to them.
 */
export class ObjectStore {
  /** Files with the name of a manifest, which a patch made out of another file of the tree. */
  readonly disguisedBlobs = new Set<string>();
  private readonly borrowed = new Set<string>();
  private scratchFiles = 0;

  private constructor(
    readonly folder: string,
    private readonly signal: AbortSignal | undefined,
  ) {}

  static async temporary(signal?: AbortSignal): Promise<ObjectStore> {
    return ObjectStore.create(await workFolder(cachePath('trees')), signal);
  }

  /** Written by hand: `git init` would cost a process on every verdict. */
  static async create(folder: string, signal?: AbortSignal): Promise<ObjectStore> {
    await Promise.all(
      ['objects/info', 'refs', 'info'].map((name) => mkdir(join(folder, name), { recursive: true })),
    );
    await Promise.all([
      writeFile(join(folder, 'HEAD'), 'ref: refs/heads/main\n'),
      writeFile(join(folder, 'config'), '[core]\nbare = true\nfsync = none\n[gc]\nauto = 0\n'),
      writeFile(join(folder, 'info/attributes'), ATTRIBUTES),
    ]);
    return new ObjectStore(folder, signal);
  }

  get objects(): string {
    return join(this.folder, 'objects');
  }

  async borrow(objects: string): Promise<void> {
    if (this.borrowed.has(objects)) return;
    this.borrowed.add(objects);
    await appendFile(join(this.objects, 'info/alternates'), `${objects}\n`);
  }

  /** A new name inside the store, for an index or another file that goes with it. */
  scratchPath(): string {
    return join(this.folder, `scratch-${this.scratchFiles++}`);
  }

  async text(args: string[], options?: GitOptions): Promise<string> {
    return (await this.bytes(args, options)).toString().trimEnd();
  }

  bytes(args: string[], options: GitOptions = {}): Promise<Buffer> {
    return runGit(
      args,
      { cwd: this.folder, ...options, env: { ...this.env(), ...options.env } },
      this.signal,
    );
  }

  async succeeds(args: string[], options?: GitOptions): Promise<boolean> {
    return (await unlessGitRefuses(this.bytes(args, options))) !== null;
  }

  /** Ends only once git has succeeded, so that a cut archive is never taken for a whole one. */
  stream(args: string[]): Readable {
    return lazyStream(() => this.outputOf(args));
  }

  async remove(): Promise<void> {
    // A git that was just told to stop may still be writing.
    await rm(this.folder, { recursive: true, force: true, maxRetries: 3 });
  }

  private async *outputOf(args: string[]): AsyncIterable<Buffer> {
    const git = execa('git', args, {
      cwd: this.folder,
      env: this.env(),
      extendEnv: false,
      stdin: 'ignore',
      buffer: { stdout: false },
      cancelSignal: this.signal,
      reject: false,
    });
    try {
      yield* git.stdout;
      const { failed, stderr, shortMessage } = await git;
      if (failed) throw new GitError(String(stderr || shortMessage));
    } finally {
      git.kill();
    }
  }

  private env(): Record<string, string | undefined> {
    const { PATH, SystemRoot } = process.env;
    return {
      PATH,
      SystemRoot,
      HOME: this.folder,
      GIT_DIR: this.folder,
      GIT_CONFIG_NOSYSTEM: '1',
      GIT_ATTR_NOSYSTEM: '1',
      GIT_LITERAL_PATHSPECS: '1',
      GIT_TERMINAL_PROMPT: '0',
      LC_ALL: 'C',
    };
  }
}
