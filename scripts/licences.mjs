import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';

/** The licence of each package that has code in esbuild's results, or files copied beside them. Most ask to be passed on with it. */
export async function licencesOf(root, results, copied) {
  const inputs = [...results.flatMap(({ metafile }) => Object.keys(metafile.inputs)), ...copied];
  const folders = new Set(inputs.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []));
  const notices = await Promise.all([...folders].map((folder) => noticeOf(join(root, folder))));
  return ['This folder holds code from the packages below.', ...new Set(notices.sort())].join('\n\n\n');
}

async function noticeOf(folder) {
  const { name, version, license } = JSON.parse(await readFile(join(folder, 'package.json'), 'utf8'));
  const files = (await readdir(folder)).filter((file) => /^(?:licen[cs]e|copying|notice)/i.test(file));
  const texts = await Promise.all(files.map((file) => readFile(join(folder, file), 'utf8')));
  return [`== ${name} ${version} (${license ?? 'see below'})`, ...texts.map((text) => text.trim())].join(
    '\n\n',
  );
}
