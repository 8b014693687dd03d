import { chmod, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa, execaNode } from 'execa';

// Tests run the built command line and guest programs, and keep their files under one scratch folder.
export default async function setup(project) {
  await execaNode('scripts/build.mjs', { stdio: 'inherit' });
  const scratchRoot = await mkdtemp(join(tmpdir(), 'twin-'));
  await chmod(scratchRoot, 0o755);
  project.provide('scratchRoot', scratchRoot);
  return async () => {
    // Overlay work folders and Go's module cache are not writable by their owner.
    if (process.platform !== 'win32') await execa('chmod', ['-R', 'u+rwX', scratchRoot], { reject: false });
    await rm(scratchRoot, { recursive: true, force: true, maxRetries: 3 });
  };
}
