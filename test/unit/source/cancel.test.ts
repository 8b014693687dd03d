import { buffer } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { gitFolderUpload } from '../../../src/source/git-folder.js';
import { ObjectStore } from '../../../src/source/object-store.js';
import { commitFrom } from '../../../src/source/snapshot.js';
import { treeUpload } from '../../../src/source/transfer.js';
import { makeRepo, scratch } from '../../support/twin.js';

test('an archive that waits its turn through a cancel fails only once it is read', async () => {
  const [cwd, stopper] = [await makeRepo({ a: 'a' }), new AbortController()];
  const store = await ObjectStore.create(scratch(), stopper.signal);
  const snapshot = await commitFrom({ store }, 'HEAD', [{ kind: 'clone', folder: cwd }], null);
  const uploads = [await gitFolderUpload(snapshot, false), treeUpload(snapshot.tree, false)];
  stopper.abort();
  await store.remove();
  for (const { archive } of uploads) {
    expect(archive.tar.errored).toBeNull();
    await expect(buffer(archive.tar)).rejects.toThrow();
  }
});
